"""Which bodies are touching, and how."""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from busk.core.units import Array, Vector
from busk.rigid.rapier import Engine, Pair, State
from busk.rigid.tuples import cross, dot, minus, plus, times

Slots = tuple[int, int]  # the lesser first


class Contact(NamedTuple):
    """A row of CONTACT."""

    slots: Slots
    place_m: Vector
    normal: Vector
    impulse_n_s: float
    closing_m_s: float
    sliding_m_s: float
    rolling_m_s: float


class Contacts:
    def __init__(self, engine: Engine) -> None:
        self.new: list[Slots] = []  # those that touched on the last step and not on the one before
        self._engine = engine
        self._pairs: dict[Slots, set[Pair]] = {}
        self._partners: dict[int, set[Slots]] = defaultdict(set)
        self._reshaped: set[Slots] = set()

    def update(self) -> None:
        """After each step."""
        self.new, parted, self._reshaped, slots_of = [], self._reshaped, set(), self._engine.part_slots
        for has_begun, pair in self._engine.meetings():
            a, b = slots_of.get(pair[0]), slots_of.get(pair[1])
            if a is None or b is None:
                continue
            slots, pair = ((a, b), pair) if a < b else ((b, a), pair[::-1])
            if has_begun:
                if slots not in self._pairs:
                    self.new.append(slots)
                    self._partners[a].add(slots)
                    self._partners[b].add(slots)
                self._pairs.setdefault(slots, set()).add(pair)
            elif slots in self._pairs:
                self._pairs[slots].discard(pair)
                parted.add(slots)
        # Only now, since a ball that rolls from one part of a compound to the next never leaves it.
        self._drop([slots for slots in parted if self._pairs.get(slots) == set()])

    def renew(self, slot: int) -> None:
        """Its parts are new. Whatever they touch on the next step that it touched before is no news."""
        self._reshaped |= self._partners[slot]
        self._pairs |= {slots: set() for slots in self._partners[slot]}

    def forget(self, slot: int) -> None:
        self._drop(list(self._partners[slot]))

    def of(self, slots: Iterable[int]) -> set[Slots]:
        return {pair for slot in slots for pair in self._partners[slot]}

    def measure(self, slots: Slots, before: Array | None = None) -> Contact | None:
        """For a new contact, `before` has each slot's velocity and spin as the step began."""
        touches = [touch for pair in self._pairs.get(slots, ()) if (touch := self._engine.touch(pair))]
        if not touches:
            return None
        place_m, normal, _ = max(touches, key=lambda touch: touch.impulse_n_s)
        a, b = states = [self._state(slot, before) for slot in slots]
        arms_m = [minus(place_m, state.center_m) for state in states]
        surfaces_m_s = [
            plus(s.velocity_m_s, cross(s.spin_rad_s, r)) for s, r in zip(states, arms_m, strict=True)
        ]
        closing_m_s = dot(slip_m_s := minus(*surfaces_m_s), normal)
        # A round body's radius is about the distance from its centre, and the rounder of two is the smaller.
        radius_m = min(math.hypot(*arm_m) for arm_m in arms_m)
        return Contact(
            slots=slots,
            place_m=place_m,
            normal=normal,
            impulse_n_s=sum(touch.impulse_n_s for touch in touches),
            closing_m_s=0.0 if before is None else max(closing_m_s, 0.0),
            sliding_m_s=math.hypot(*minus(slip_m_s, times(normal, closing_m_s))),
            rolling_m_s=radius_m * math.hypot(*cross(minus(a.spin_rad_s, b.spin_rad_s), normal)),
        )

    def _state(self, slot: int, before: Array | None) -> State:
        state = self._engine.state(slot)
        return state if before is None else State(*state[:3], *map(tuple, before[slot].tolist()))

    def _drop(self, pairs: list[Slots]) -> None:
        for slots in pairs:
            del self._pairs[slots]
            for slot in slots:
                self._partners[slot].discard(slots)
