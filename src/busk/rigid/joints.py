"""DIMPLE's eight constraints, and their springs.

Each joins a body A to a body B or to the world. Angles and travel are A's, seen from B, and start at zero.
"""

import math
from typing import Literal

import numpy as np

from busk.core.units import Array, Vector
from busk.rigid.rapier import Engine, Frame, State
from busk.rigid.tuples import (
    ZERO,
    angle_about,
    cross,
    dot,
    minus,
    plus,
    rotation_of,
    square_to,
    stretched,
    times,
    turned,
    unturned,
)

Kind = Literal["fixed", "free", "ball", "hinge", "hinge2", "universal", "slide", "piston"]
Kick = tuple[int, Vector, Vector]  # a slot, an impulse at its centre of mass, and an angular one
Lightness = tuple[float, Array]  # a body's inverse mass, and its inverse inertia in its own frame

# The axes of each kind's frame that are locked, and those that have a spring: 0 to 2 are along x, y and z,
# and 3 to 5 about them. The joint's first axis is x, and its second y.
_AXES: dict[Kind, tuple[tuple[int, ...], tuple[int, ...]]] = {
    "fixed": ((0, 1, 2, 3, 4, 5), ()),
    "free": ((), (0, 1, 2)),
    "ball": ((0, 1, 2), ()),
    "hinge": ((0, 1, 2, 4, 5), (3,)),
    "hinge2": ((0, 1, 2, 5), (3, 4)),
    "universal": ((0, 1, 2, 5), (3, 4)),
    "slide": ((1, 2, 3, 4, 5), (0,)),
    "piston": ((1, 2, 4, 5), (0,)),
}
_MOST_HINGE_N_M = 1000.0  # DIMPLE's limit on a hinge's spring
_WORLD_AXES = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))


class Joint:
    def __init__(
        self, engine: Engine, kind: Kind, slots: tuple[int, int | None], anchor_m: Vector, axes: list[Vector]
    ) -> None:
        """The anchor and the unit axes are in the world, as it is now."""
        self.kind, self.slots, self._engine = kind, slots, engine
        self._locked, self._sprung = _AXES[kind]
        self.stiffness = self.damping = 0.0
        self.outputs = [0.0] * len(self._sprung)  # of the spring, on the last step
        self._mobilities, self._is_stiff = [0.0] * len(self._sprung), False
        first = axes[0] if axes else _WORLD_AXES[0]
        second = axes[1] if len(axes) > 1 else square_to(first)
        states = a, b = self._states()
        self._anchors_m = [unturned(s.rotation, minus(anchor_m, s.position_m)) for s in states]
        self._firsts = [unturned(s.rotation, first) for s in states]
        self._seconds = [unturned(s.rotation, second) for s in states]
        self._cosine, self._gap_m = dot(first, second), minus(a.position_m, b.position_m)
        self._link = engine.link(*slots, self._locked, self._frames(a, b)) if self._locked else None

    def remove(self) -> None:
        if self._link is not None:
            self._engine.unlink(self._link)

    def coordinates(self) -> list[float]:
        """Its angles, within ±π, or its travel."""
        return self._measure(*self._states())[1]

    def kicks(self, impulses: list[float]) -> list[Kick]:
        """For an impulse along or about each axis that has a spring: on A, and oppositely on B."""
        states = self._states()
        return self._kicks(states, self._directions(*states), impulses)

    def tune(self, lightness: tuple[Lightness, Lightness], step_s: float) -> None:
        """After a change of the spring or of a mass.

        DIMPLE applies a spring as a force, a step late, which flies apart once (2 b + k h) h / m nears 4.
        From half of that, which leaves room for a chain, the spring is solved with the joint instead.
        """
        states = self._states()
        if self._sprung and self._sprung[0] < 3:
            self._mobilities = [lightness[0][0] + lightness[1][0]] * len(self._sprung)
        elif self._sprung:
            self._mobilities = self._turning_mobilities(states, lightness)
        strength = (2 * self.damping + self.stiffness * step_s) * step_s
        was_stiff, self._is_stiff = self._is_stiff, strength * max(self._mobilities, default=0) > 2
        if self._link is not None and (was_stiff or self._is_stiff):
            self._engine.unlink(self._link)  # which wakes the bodies, and forgets an earlier spring
            self._link = self._engine.link(*self.slots, self._locked, self._frames(*states))
            self._solve_springs([0.0] * len(self._sprung))
        self.outputs = [0.0] * len(self._sprung)

    @property
    def needs_steps(self) -> bool:
        return self._sprung == (3, 4) or bool(self._sprung and (self.stiffness or self.damping))

    def prepare(self, step_s: float) -> list[Kick]:
        """Before each step in which one of its bodies may move. Returns what its spring does in that step."""
        states = self._states()
        directions, coordinates, rates = self._measure(*states)
        self.outputs = [
            -self._stiffness_of(axis) * q - self.damping * rate
            for axis, q, rate in zip(self._sprung, coordinates, rates, strict=True)
        ]
        if self.kind == "hinge":
            self.outputs = [min(max(self.outputs[0], -_MOST_HINGE_N_M), _MOST_HINGE_N_M)]
        if self._sprung == (3, 4):
            self._engine.aim(self._link, self._frames(*states))
            self._solve_springs([-angle_rad for angle_rad in coordinates])
        if not self._is_stiff:
            return self._kicks(states, directions, [output * step_s for output in self.outputs])
        if self.kind == "free":  # backward Euler, allowing for as much again from a neighbouring spring
            give = 1 + 2 * self._mobilities[0] * (self.damping + self.stiffness * step_s) * step_s
            pulls = zip(self.outputs, rates, strict=True)
            impulses = [(force_n - self.stiffness * rate * step_s) * step_s / give for force_n, rate in pulls]
            return self._kicks(states, directions, impulses)
        return []

    def _stiffness_of(self, axis: int) -> float:
        return 0.0 if self.kind == "hinge2" and axis == 4 else self.stiffness  # that one is a wheel's axle

    def _solve_springs(self, rests: list[float]) -> None:
        for axis, rest in zip(self._sprung, rests, strict=True) if self._is_stiff else ():
            self._engine.spring(self._link, axis, rest, self._stiffness_of(axis), self.damping)

    def _states(self) -> tuple[State, State]:
        return self._engine.state(self.slots[0]), self._engine.state(self.slots[1])

    def _directions(self, a: State, b: State) -> list[Vector]:
        if self.kind == "free":
            return list(_WORLD_AXES)
        return [turned(a.rotation, self._firsts[0]), turned(b.rotation, self._seconds[1])][
            : len(self._sprung)
        ]

    def _measure(self, a: State, b: State) -> tuple[list[Vector], list[float], list[float]]:
        """For each axis that has a spring: its direction, its coordinate and the rate of that."""
        directions = self._directions(a, b)
        if self._sprung[0] >= 3:
            angles_rad = [angle_about(directions[0], *(self._carried(self._seconds, a, b)[::-1]))]
            if len(directions) > 1:
                angles_rad.append(angle_about(directions[1], *(self._carried(self._firsts, a, b)[::-1])))
            return directions, angles_rad, [dot(d, minus(a.spin_rad_s, b.spin_rad_s)) for d in directions]
        arms_m = (ZERO, self._gap_m) if self.kind == "free" else self._carried(self._anchors_m, a, b)
        gap_m = minus(plus(a.position_m, arms_m[0]), plus(b.position_m, arms_m[1]))
        closing_m_s = minus(a.velocity_m_s, b.velocity_m_s)
        return directions, [dot(d, gap_m) for d in directions], [dot(d, closing_m_s) for d in directions]

    @staticmethod
    def _carried(own: list[Vector], a: State, b: State) -> tuple[Vector, Vector]:
        return turned(a.rotation, own[0]), turned(b.rotation, own[1])

    def _frames(self, a: State, b: State) -> tuple[Frame, Frame]:
        """In each body. A cross joint's are aimed afresh each step, so that z stays square to both axes."""
        if self._sprung != (3, 4):
            pairs = zip(self._firsts, self._seconds, strict=True)
            rotations = [rotation_of(x, y, cross(x, y)) for x, y in pairs]
            return (self._anchors_m[0], rotations[0]), (self._anchors_m[1], rotations[1])
        first, second = self._directions(a, b)
        z = stretched(cross(first, second))
        wanted = plus(times(second, self._cosine), times(cross(second, z), math.sqrt(1 - self._cosine**2)))
        rotations = [
            rotation_of(*(unturned(state.rotation, axis) for axis in (x, cross(z, x), z)))
            for state, x in ((a, first), (b, wanted))
        ]
        return (self._anchors_m[0], rotations[0]), (self._anchors_m[1], rotations[1])

    def _kicks(
        self, states: tuple[State, State], directions: list[Vector], impulses: list[float]
    ) -> list[Kick]:
        total = ZERO
        for direction, impulse in zip(directions, impulses, strict=True):
            total = plus(total, times(direction, impulse))
        if self._sprung[0] >= 3:
            pushes = (ZERO, total), (ZERO, times(total, -1))
        else:  # both act midway between the two centres, as in ODE, so that they cannot set the pair spinning
            is_central = self.kind == "free" or self.slots[1] is None
            twist = (
                ZERO
                if is_central
                else cross(minus(states[1].center_m, states[0].center_m), times(total, 0.5))
            )
            pushes = (total, twist), (times(total, -1), twist)
        return [(slot, *push) for slot, push in zip(self.slots, pushes, strict=True) if slot is not None]

    def _turning_mobilities(
        self, states: tuple[State, State], lightness: tuple[Lightness, Lightness]
    ) -> list[float]:
        """The angular acceleration about each axis for a unit torque, with both pinned at the anchor."""
        turning, coupling, sliding = np.zeros((3, 3, 3))
        for state, anchor_m, (per_kg, own) in zip(states, self._anchors_m, lightness, strict=True):
            axes = np.array([turned(state.rotation, axis) for axis in _WORLD_AXES])
            arm_m = minus(plus(state.position_m, turned(state.rotation, anchor_m)), state.center_m)
            per_kg_m2, lever_m = axes.T @ own @ axes, np.cross(arm_m, np.eye(3))
            turning += per_kg_m2
            coupling += lever_m @ per_kg_m2
            sliding += per_kg * np.eye(3) + lever_m @ per_kg_m2 @ lever_m.T
        pinned = turning - coupling.T @ np.linalg.pinv(sliding) @ coupling
        return [float(np.dot(axis, pinned @ axis)) for axis in self._directions(*states)]
