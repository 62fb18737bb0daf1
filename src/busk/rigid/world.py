"""Free bodies and their joints, stepped as DIMPLE steps them."""

import heapq
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from busk.core.errors import BuskError
from busk.core.pose import rotate
from busk.core.units import Array, Vector
from busk.rigid import crowds
from busk.rigid.contacts import Contact, Contacts
from busk.rigid.joints import Joint, Kind, Lightness
from busk.rigid.mass import Bulk, thickness_m
from busk.rigid.rapier import RESTITUTION, STICKING, Engine
from busk.rigid.solids import CONTACT, MOST_SOLIDS, MOTION, Part, Quaternion
from busk.rigid.tuples import UNTURNED, ZERO, cross, minus, plus, times

FARTHEST = 1e5  # m, m/s and rad/s. A body that passes it is stopped where it last was
_MOST_CONTACTS = 96  # that sound in one step, new ones first
_CENSUS_STEPS = 20
_IMMOVABLE: Lightness = (0.0, np.zeros((3, 3)))


class World:
    def __init__(self, step_s: float) -> None:
        self.step_s, self.engine = step_s, Engine(step_s)
        self.contacts = Contacts(self.engine)
        self.n_runaways = 0
        self.sounding: set[int] = set()
        self.ghosts: set[int] = set()  # they touch nothing, since too many are in one place
        self._thicknesses_m = np.zeros(MOST_SOLIDS)  # 0 in a free slot
        self._steps_to_census = 0  # it is taken when this is counted down from 1
        self.fixed: set[int] = set()
        self.before = np.zeros((MOST_SOLIDS, 2, 3), np.float32)  # velocity and spin, as the last step began
        self._rows = np.zeros((MOST_SOLIDS, 13), np.float32)  # as `Engine.read` gives them
        self._centers_m = np.zeros((MOST_SOLIDS, 3), np.float32)
        self._masses: dict[int, tuple[float, Array]] = {}
        self._free_slots = list(range(MOST_SOLIDS))  # a heap, so that those in use stay near the start
        self._kicks: dict[int, tuple[Vector, Vector]] = {}
        self._joints: dict[int | None, list[Joint]] = defaultdict(list)
        self._stepped_joints: dict[Joint, None] = {}  # in the order of their making
        self._untuned: dict[Joint, None] = {}
        self._awake: set[int] = set()
        self._untold: set[int] = set()

    def add(self, position_m: Vector) -> int:
        """Returns its slot. It needs parts and a mass before the next step."""
        if not self._free_slots:
            raise BuskError(f"there are {MOST_SOLIDS:,} objects, which is the limit. Destroy some first.")
        self.engine.add(slot := heapq.heappop(self._free_slots), position_m)
        self._rows[slot], self.before[slot] = (*position_m, *UNTURNED, *ZERO, *ZERO), 0
        self._awake.add(slot)
        self._untold.add(slot)
        return slot

    def remove(self, slot: int) -> None:
        """Its joints must be gone."""
        self.engine.remove(slot)
        self.contacts.forget(slot)
        for members in (self.sounding, self.ghosts, self.fixed, self._awake, self._untold):
            members.discard(slot)
        self._kicks.pop(slot, None)
        self._masses.pop(slot, None)
        self._thicknesses_m[slot] = 0
        heapq.heappush(self._free_slots, slot)

    def set_parts(
        self, slot: int, parts: Sequence[Part], friction: float = STICKING, restitution: float = RESTITUTION
    ) -> None:
        self.engine.set_parts(slot, parts)
        self.engine.set_surface(slot, friction, restitution)
        self.contacts.renew(slot)
        self.ghosts.discard(slot)
        self._thicknesses_m[slot], self._steps_to_census = max(thickness_m(part.shape) for part in parts), 1

    def set_mass(self, slot: int, mass_kg: float, bulk: Bulk) -> None:
        self._masses[slot], self._centers_m[slot] = (mass_kg, bulk.inertia_kg_m2(mass_kg)), bulk.center_m
        self.engine.set_mass(slot, mass_kg, bulk.center_m, self._masses[slot][1])
        self._untuned |= dict.fromkeys(self._joints[slot])

    def set_fixed(self, slot: int, is_fixed: bool) -> None:
        if is_fixed != (slot in self.fixed):
            self.fixed ^= {slot}
            self.engine.set_fixed(slot, is_fixed)
            self._untuned |= dict.fromkeys(self._joints[slot])
            self._note(slot)

    def place(self, slot: int, position_m: Vector | None = None, rotation: Quaternion | None = None) -> None:
        state = self.engine.state(slot)
        self.engine.place(slot, (position_m or state.position_m, rotation or state.rotation))
        self._steps_to_census = 1
        self._note(slot)

    def set_velocity(
        self, slot: int, velocity_m_s: Vector | None = None, spin_rad_s: Vector | None = None
    ) -> None:
        if slot not in self.fixed:
            state = self.engine.state(slot)
            self.engine.set_velocity(slot, velocity_m_s or state.velocity_m_s, spin_rad_s or state.spin_rad_s)
            self._note(slot)

    def kick(
        self, slot: int, impulse_n_s: Vector, place_m: Vector | None = None, twist_n_m_s: Vector = ZERO
    ) -> None:
        """In the next step, whatever its mass is by then. With no place, at its centre of mass."""
        if place_m is not None:
            twist_n_m_s = plus(
                twist_n_m_s, cross(minus(place_m, self.engine.state(slot).center_m), impulse_n_s)
            )
        earlier = self._kicks.get(slot, (ZERO, ZERO))
        self._kicks[slot] = plus(earlier[0], impulse_n_s), plus(earlier[1], twist_n_m_s)

    def forget_kicks(self, slot: int) -> None:
        self._kicks.pop(slot, None)

    def acceleration_m_s2(self, slot: int) -> Vector:
        """Over the last step."""
        if slot not in self._awake:
            return ZERO
        return times(tuple((self._rows[slot, 7:10] - self.before[slot, 0]).tolist()), 1 / self.step_s)

    def join(self, kind: Kind, slots: tuple[int, int | None], anchor_m: Vector, axes: list[Vector]) -> Joint:
        joint = Joint(self.engine, kind, slots, anchor_m, axes)
        for slot in slots:
            self._joints[slot].append(joint)
        self._untuned[joint] = None
        return joint

    def set_spring(self, joint: Joint, stiffness: float, damping: float) -> None:
        joint.stiffness, joint.damping, self._untuned[joint] = stiffness, damping, None

    def drive(self, joint: Joint, impulses: list[float]) -> None:
        """Along or about each of its axes, in the next step."""
        for slot, impulse_n_s, twist_n_m_s in joint.kicks(impulses):
            self.kick(slot, impulse_n_s, twist_n_m_s=twist_n_m_s)

    def unjoin(self, joint: Joint) -> None:
        joint.remove()
        for slot in joint.slots:
            self._joints[slot].remove(joint)
        self._stepped_joints.pop(joint, None)
        self._untuned.pop(joint, None)

    def step(self) -> None:
        known = list(self._awake | self._kicks.keys())
        self._thin_crowds()
        self._apply_forces()
        awake, lost = self.engine.step()
        slots = list(awake.union(known, lost))
        rows, self._awake, index = self.engine.read(slots), awake, np.array(slots, int)
        self.before[index] = self._rows[index, 7:].reshape(-1, 2, 3)
        if lost or not np.abs(rows).max(initial=0) < FARTHEST:
            self._stop_runaways(lost.union(index[~(np.abs(rows) < FARTHEST).all(axis=1)].tolist()))
            rows = self.engine.read(slots)
        self._rows[index] = rows
        self._untold.update(slots)
        self.contacts.update()

    def take_motions(self) -> Array:
        """A MOTION for each body that has moved since this was last called."""
        index, self._untold = np.array(sorted(self._untold), int), set()
        flat, centers_m = np.empty((len(index), 14), "<f4"), self._centers_m[index]
        flat[:, 1:] = self._rows[index]
        motions = flat.view(MOTION)[:, 0]
        motions["slot"] = index
        if centers_m.any():  # a MOTION's velocity is its origin's
            motions["velocity_m_s"] -= np.cross(motions["spin_rad_s"], rotate(motions["rotation"], centers_m))
        return motions

    def sounding_contacts(self) -> Array:
        """A CONTACT for each pair that pushed on each other in the last step, of which one can sound."""
        rows: list[Contact | None] = []
        if self.sounding:
            new = [slots for slots in self.contacts.new if not self.sounding.isdisjoint(slots)]
            old = [
                s for s in self.contacts.of(self.sounding).difference(new) if not self._awake.isdisjoint(s)
            ]
            rows += [self.contacts.measure(slots, self.before) for slots in new[:_MOST_CONTACTS]]
            rows += [self.contacts.measure(slots) for slots in sorted(old)[: _MOST_CONTACTS - len(rows)]]
        return np.array([tuple(row) for row in rows if row and 0 < row.impulse_n_s < np.inf], CONTACT)

    def _thin_crowds(self) -> None:
        self._steps_to_census -= 1
        if self._steps_to_census or not (self.ghosts or len(self._masses) ** 2 > 2 * crowds.MOST_PAIRS):
            return
        slots = np.flatnonzero(self._thicknesses_m)
        ghosts = set(slots[crowds.surplus(self._rows[slots, :3], self._thicknesses_m[slots])].tolist())
        for slot in ghosts ^ self.ghosts:
            self.engine.set_ghost(slot, slot in ghosts)
        self.ghosts, self._steps_to_census = ghosts, _CENSUS_STEPS if ghosts else 0

    def _apply_forces(self) -> None:
        """The springs go first, since they answer the velocities that the last step left."""
        fresh, self._untuned = self._untuned, {}
        for joint in fresh:
            joint.tune((self._lightness(joint.slots[0]), self._lightness(joint.slots[1])), self.step_s)
            self._stepped_joints[joint] = None
            if not joint.needs_steps:
                del self._stepped_joints[joint]
        moving = [j for j in self._stepped_joints if j in fresh or not self._awake.isdisjoint(j.slots)]
        for kicks in [joint.prepare(self.step_s) for joint in moving]:
            for slot, impulse_n_s, twist_n_m_s in kicks:
                self.engine.kick(slot, impulse_n_s, twist_n_m_s)
        kicks_by_slot, self._kicks = self._kicks, {}
        for slot, kick in kicks_by_slot.items():
            self.engine.kick(slot, *kick)

    def _lightness(self, slot: int | None) -> Lightness:
        if slot is None or slot in self.fixed:
            return _IMMOVABLE
        return 1 / self._masses[slot][0], np.linalg.pinv(self._masses[slot][1])

    def _note(self, slot: int) -> None:
        self._rows[slot] = self.engine.read([slot])
        self.before[slot] = self._rows[slot, 7:].reshape(2, 3)
        self._awake.add(slot)
        self._untold.add(slot)

    def _stop_runaways(self, slots: set[int]) -> None:
        for slot in slots:
            row = self._rows[slot].tolist()
            self.engine.place(slot, (tuple(row[:3]), tuple(row[3:7])))
            self.engine.set_velocity(slot, ZERO, ZERO)
        self.n_runaways += len(slots)
