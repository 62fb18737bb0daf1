"""An object of the scene, between its addresses and the rigid bodies."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from msgspec import structs

from busk.core.errors import BuskError
from busk.core.text import printable
from busk.core.units import Vector
from busk.engine.live.edits import PutSolid
from busk.live.dimple.space import Space, address_of
from busk.live.osc.router import Table
from busk.rigid.mass import bulk_of
from busk.rigid.rapier import RESTITUTION, STICKING, State
from busk.rigid.solids import Part, Shape, Sheet, Solid, TriangleMesh
from busk.rigid.tuples import ZERO

if TYPE_CHECKING:
    from busk.live.dimple.constraints import Constraint

Meshes = tuple[TriangleMesh, TriangleMesh]  # for the hand and the eye, and a coarser one for other bodies
DENSITY_KG_M3 = 100.0  # DIMPLE's
_LEAST_KG, _FALLBACK_KG, _MOST_KG = 1e-9, 1e-6, 1e9  # DIMPLE gives the second to a sphere under the first


class Body:
    def __init__(self, space: Space, name: str, table: Table, position_m: Vector) -> None:
        """It needs a shape and a mass at once."""
        self.address = free_address(space, name)
        self.space, self.name, self.table, self.subscriptions = space, name, table, space.subscriptions
        self.slot = space.world.add(position_m)
        self.solid = Solid(
            parts=(), mass_kg=0.0, stiffness_n_per_m=max(space.settings.stiffness_n_per_m, 0.0)
        )
        self.hard_parts: tuple[Part, ...] = ()  # as other bodies meet them, which may be coarser
        self.mass_kg, self.density_kg_m3 = 0.0, DENSITY_KG_M3  # as reported; `solid` has the mass that moves
        self.sent: dict[str, Vector] = {"/position": position_m, "/velocity": ZERO, "/acceleration": ZERO}
        self.force_n = ZERO  # the last that it was given
        self.friction, self.restitution = STICKING, RESTITUTION
        self.collide = self.contacts = 0.0
        self.is_switched_by_get = False
        self.cursor_frictions = {
            "static_friction": 1.0,
            "dynamic_friction": 0.5,
        }  # reported, but not yet felt
        self.image = self.model = ""
        self.source: Meshes | None = None  # as it was read
        self.size_m = ZERO  # of a mesh
        self.is_parked = False  # a mesh stays where it is put, as in DIMPLE, until it is asked to move
        self.constraints: list[Constraint] = []
        self._is_reshaped = False
        space.bodies[name] = space.slots[self.slot] = self
        space.router.add(self)

    @property
    def state(self) -> State:
        return self.space.world.engine.state(self.slot)

    @property
    def shape(self) -> Any:
        return self.solid.parts[0].shape

    def change(self, **fields: Any) -> None:
        self.solid, self.space.changed[self] = structs.replace(self.solid, **fields), None

    def set_parts(self, parts: Sequence[Part], hard_parts: Sequence[Part]) -> None:
        self.hard_parts, self._is_reshaped = tuple(hard_parts), True
        self.change(parts=tuple(parts))

    def reshape(self, shape: Shape, hard: Shape | None = None, *, keeps_motion: bool = False) -> None:
        """The density is kept. If it `keeps_motion`, the new mass is only reported."""
        part = structs.replace(self.solid.parts[0], shape=shape) if self.solid.parts else Part(shape=shape)
        self.set_parts([part], [Part(shape=hard or shape)])
        self.bulk = bulk_of(hard or shape)
        self.mass_kg = self.density_kg_m3 * self.bulk.volume_m3
        if not keeps_motion:
            self._move_as(self.mass_kg)

    def weigh(self, mass_kg: float) -> None:
        self._move_as(mass_kg)
        self.mass_kg, self.density_kg_m3 = self.solid.mass_kg, self.solid.mass_kg / self.bulk.volume_m3

    def set_surface(self, friction: float, restitution: float) -> None:
        self.friction, self.restitution = friction, restitution
        self.space.world.engine.set_surface(self.slot, self._friction_now(), restitution)

    def _friction_now(self) -> float:
        """A firmly held tool has its friction from the loop. With that of the bodies too, it would jam."""
        grab = self.space.grab
        return 0.0 if grab.slot == self.slot and grab.dimple is None else self.friction

    def unpark(self) -> None:
        if self.is_parked:
            self.is_parked = False
            self.update_fixing()

    def update_fixing(self) -> None:
        is_fixed = (
            self.is_parked or isinstance(self.shape, Sheet) or any(c.joint is None for c in self.constraints)
        )
        if is_fixed != self.solid.is_fixed:
            self.space.world.set_fixed(self.slot, is_fixed)
            self.change(is_fixed=is_fixed)

    def settled(self) -> PutSolid:
        if self._is_reshaped:
            self.space.world.set_parts(self.slot, self.hard_parts, self._friction_now(), self.restitution)
            self._is_reshaped = False
        sounding = self.space.world.sounding
        is_heard = self.solid.material or self.solid.model or isinstance(self.shape, Sheet)  # or dented
        (sounding.add if is_heard else sounding.discard)(self.slot)
        return PutSolid(slot=self.slot, name=self.name.encode(errors="replace").decode(), solid=self.solid)

    def remove(self) -> None:
        for constraint in list(self.constraints):
            constraint.remove()
        space = self.space
        space.world.remove(self.slot)
        space.remove_solid(self.slot)
        space.changed.pop(self, None)
        space.forget(self)
        del space.bodies[self.name], space.slots[self.slot]

    def _move_as(self, mass_kg: float) -> None:
        mass_kg = min(mass_kg, _MOST_KG) if mass_kg >= _LEAST_KG else _FALLBACK_KG
        self.space.world.set_mass(self.slot, mass_kg, self.bulk)
        inertia_kg_m2 = tuple(self.bulk.inertia_kg_m2(mass_kg).ravel().tolist())
        self.change(mass_kg=mass_kg, center_m=self.bulk.center_m, inertia_kg_m2=inertia_kg_m2)


def free_address(space: Space, name: str) -> str:
    if name in space.bodies or name in space.instruments:
        raise BuskError(
            f'the name "{printable(name)}" is in use. Destroy that object first, or choose another.'
        )
    return address_of(name)
