"""What every address acts on: the stage, the rigid bodies, the device, and whatever has been named."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from busk.core.errors import BuskError
from busk.core.units import SAMPLE_RATE_HZ, Vector
from busk.engine.live.edits import Cursor, Edit, Grab, Look, RemoveSolids, Step
from busk.live.devices import Rig
from busk.live.dimple.complaints import Complaints
from busk.live.dimple.errands import Errands
from busk.live.dimple.files import Folders, Watcher
from busk.live.dimple.subscriptions import Send, Subscriptions
from busk.live.osc.router import Router, Table
from busk.live.stage import Stage
from busk.rigid.solids import Part, Shape, Solid, Sphere
from busk.rigid.tuples import ZERO
from busk.rigid.world import World

if TYPE_CHECKING:
    from busk.live.audio import Shaker
    from busk.live.dimple.body import Body
    from busk.live.dimple.constraints import Constraint
    from busk.live.dimple.instruments import Placed
    from busk.live.notes import Prompter

WORLD = "/world/"
_BALL = Sphere(radius_m=0.01)


@dataclass
class Settings:
    """These outlast /world/clear. The defaults are DIMPLE's."""

    gravity_m_s2: Vector = ZERO
    collide: float = 0.0
    contacts: float = 0.0
    cursor_collide: float = 0.0
    stiffness_n_per_m: float = 10_000.0
    grab_stiffness: float = 0.01
    grab_damping: float = 0.001
    grab_feedback: float = 1000.0
    audio_rate_hz: float = SAMPLE_RATE_HZ
    has_physics: bool = True
    may_force: bool = True  # a message may switch the motors on


class Space:
    address = ""  # it is the router's root

    def __init__(
        self,
        table: Table,
        stage: Stage,
        rig: Rig,
        world: World,
        folders: Folders,
        send: Send,
        complaints: Complaints,
    ) -> None:
        self.table, self.stage, self.rig, self.world = table, stage, rig, world
        self.folders, self.send, self.complaints = folders, send, complaints
        self.router, self.subscriptions = Router(self), Subscriptions(send, world.step_s)
        self.errands, self.watcher = Errands(), Watcher()
        self.settings, self.cursor, self.look, self.grab = Settings(), Cursor(), Look(), Grab(slot=-1)
        self.sent: dict[str, Vector] = {}
        self.now_s, self.tick = 0.0, 0  # the latter is how many of the loop's ticks have been reported
        self.bodies: dict[str, Body] = {}
        self.slots: dict[int, Body] = {}
        self.changed: dict[Body, None] = {}  # since the stage was last told
        self.constraints: dict[Constraint, None] = {}
        self.instruments: dict[str, Placed] = {}
        self.is_crowded = False
        self.warmed: set[str] = set()  # the parts of the loop that have been compiled
        self._edits: list[Edit] = []
        self._removed: list[int] = []

    @cached_property
    def shaker(self) -> "Shaker":
        from busk.live.audio import Shaker

        return Shaker(self.stage.loop)

    @cached_property
    def prompter(self) -> "Prompter":
        from busk.live.notes import Prompter

        return Prompter(self.stage, lambda error: self.complaints.reject("/note", error))

    def edit(self, *edits: Edit) -> None:
        """They go to the stage together, at the end of this turn."""
        self._edits += edits

    def remove_solid(self, slot: int) -> None:
        self._removed.append(slot)

    def settle(self) -> None:
        """Pass on what has changed. This is put off, since a patch sets one thing at a time."""
        if self._removed:
            self.edit(RemoveSolids(slots=tuple(self._removed)))
        self.edit(*(body.settled() for body in self.changed))
        self._removed, self.changed = [], {}

    def place(self) -> None:
        """Settle, and tell where everything is without waiting for a step."""
        self.settle()
        if len(motions := self.world.take_motions()):
            self.edit(Step(step_s=0.0, motions=motions.tobytes()))

    def publish(self) -> None:
        edits, self._edits = self._edits, []
        for edit, error in self.stage.apply(*edits) if edits else ():
            self.complaints.reject(WORLD + getattr(edit, "name", ""), error)

    def rehearse(self, shape: Shape = _BALL, **fields: Any) -> None:
        """On any thread: do the slow part of making such a solid, so that making it will be quick."""
        solid = Solid(
            parts=(Part(shape=shape),), mass_kg=1.0, inertia_kg_m2=(1, 0, 0, 0, 1, 0, 0, 0, 1), **fields
        )
        self.stage.solids.warm(solid)

    def insist(self, edit: Edit) -> None:
        """Apply an edit now, so that its refusal is the message's."""
        self.publish()
        for _, error in self.stage.apply(edit):
            raise error

    def forget(self, thing: "Body | Constraint | Placed") -> None:
        self.router.remove(thing)
        self.subscriptions.end(thing)
        self.watcher.forget(thing)


def address_of(name: str) -> str:
    if not 0 < len(name) <= 256:
        raise BuskError(f"the name has {len(name)} characters. Give from 1 to 256.")
    return WORLD + name


def place_m(coordinates: Sequence[float]) -> Vector:
    x, y, z = coordinates or ZERO
    if max(abs(x), abs(y), abs(z)) > 1e4:
        raise BuskError(f"{x:g} {y:g} {z:g} is too far away. Keep within 10,000 of the origin.")
    return x, y, z
