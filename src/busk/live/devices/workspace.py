"""How a device's travel is laid over the scene, and what that does to its forces.

A position is multiplied by a scale s for each axis. DIMPLE divides the force by s, which leaves stiffness as
it was, but with unequal scales lets a sloping wall push sideways, and so gain energy. Here the force is
multiplied by s / max(s)^2, which is the same for equal scales, and is always the slope of a potential.
"""

import math
from collections.abc import Sequence

import numpy as np

from busk.core.errors import BuskError
from busk.core.units import Array, Vector
from busk.engine.live.edits import Limits
from busk.live.devices.device import ZERO, Ratings

STANDARD_M = (2.0, 2.0, 2.0)  # DIMPLE stretches the travel to -1 ... 1
LEAST_M, MOST_M = 1e-3, 1e4

# It may lie in memory that is shared with a driver's process.
SPACE = np.dtype(
    [
        # Written by `Workspace`, the count last.
        ("n_changes", "i8"),
        ("is_learning", "i8"),
        ("size_m", "f8", 3),  # of the device's travel
        ("center_m", "f8", 3),
        ("fit_center_m", "f8", 3),  # of the part of the scene that it covers
        ("fit_radius_m", "f8"),  # 0 for DIMPLE's -1 ... 1
        # Written by `Lens`.
        ("learned_size_m", "f8", 3),
        ("learned_center_m", "f8", 3),
        ("learned_after", "i8"),  # this many changes
    ]
)


class Workspace:
    """What the user sets."""

    def __init__(self, space: Array, ratings: Ratings, *, is_measured: bool) -> None:
        """Unless the travel `is_measured`, positions are the scene's own until it is given or learned."""
        self._space, self._ratings, self._is_measured = space[0], ratings, is_measured
        self._change(size_m=STANDARD_M, is_learning=is_measured)

    @property
    def is_learning(self) -> bool:
        return bool(self._space["is_learning"])

    @property
    def size_m(self) -> Vector:
        return self._latest("size_m")

    @property
    def center_m(self) -> Vector:
        return self._latest("center_m")

    def learn(self) -> None:
        """Forget the travel, and from now on stretch all that is seen of it to -1 ... 1."""
        self._change(is_learning=True, fit_radius_m=0.0)

    def freeze(self) -> None:
        if self.is_learning:
            self._settle()

    def standard(self) -> None:
        """A metre at the hand is a metre in the scene."""
        self._settle(size_m=STANDARD_M, center_m=ZERO, fit_radius_m=0.0)

    def resize(self, size_m: Sequence[float]) -> None:
        if not all(LEAST_M <= length <= MOST_M for length in size_m):
            raise BuskError(
                f"The workspace's size is {tuple(size_m)}. Give lengths of {LEAST_M:g} to {MOST_M:g} m."
            )
        self._settle(size_m=size_m)

    def recenter(self, center_m: Sequence[float]) -> None:
        if not math.hypot(*center_m) < MOST_M:
            raise BuskError(f"The workspace's centre is {tuple(center_m)}. Give a place within {MOST_M:g} m.")
        self._settle(center_m=center_m)

    def fit(self, center_m: Sequence[float], radius_m: float) -> None:
        """Cover this ball of the scene, with one scale for all axes and with forces at their true size."""
        if not (math.hypot(*center_m) < MOST_M and LEAST_M <= radius_m <= MOST_M):
            raise BuskError(f"The workspace cannot cover {radius_m:g} m around {tuple(center_m)}.")
        if self._is_measured:
            travel_m = (2 * self._ratings.radius_m,) * 3
            self._settle(size_m=travel_m, center_m=ZERO, fit_center_m=center_m, fit_radius_m=radius_m)
        elif self.size_m != STANDARD_M:
            self._settle(fit_center_m=center_m, fit_radius_m=radius_m)

    def limits(self) -> Limits:
        """The stiffness and damping in the scene that, once scaled, are the most that the device renders."""
        scales, gains, _ = _mapping(self._space, self.size_m)
        stiffening = round(max(scale * gain for scale, gain in zip(scales, gains, strict=True)), 9)
        return Limits(
            most_n_per_m=self._ratings.most_n_per_m / stiffening,
            most_n_s_per_m=self._ratings.most_n_s_per_m / stiffening,
        )

    def _latest(self, field: str) -> Vector:
        is_learned = self.is_learning and self._space["learned_after"] == self._space["n_changes"]
        return _vector(self._space[f"learned_{field}" if is_learned else field].tolist())

    def _settle(self, **fields: object) -> None:
        self._change(**{"size_m": self.size_m, "center_m": self.center_m, "is_learning": False} | fields)

    def _change(self, **fields: object) -> None:
        for name, value in fields.items():
            self._space[name] = value
        self._space["n_changes"] += 1


class Lens:
    """What applies it, to each position and each force."""

    def __init__(self, space: Array, least_m: float) -> None:
        """A learned travel is at least `least_m`, or the first tremor would cross the whole scene."""
        self._space, self._least_m, self._n_changes = space[0], least_m, -1
        self.refresh()

    def refresh(self) -> bool:
        """Take up the user's changes, and say whether there were any."""
        if (n_changes := self._space["n_changes"]) == self._n_changes:
            return False
        self._n_changes, self._is_learning = n_changes, bool(self._space["is_learning"])
        self._low_m, self._high_m = (math.inf,) * 3, (-math.inf,) * 3
        self._focus(self._space["size_m"].tolist(), self._space["center_m"].tolist())
        return True

    def to_scene(self, position_m: Sequence[float]) -> Vector:
        if self._is_learning and math.hypot(*position_m) < MOST_M:
            self._learn(position_m)
        (x, y, z), center, scale, origin = position_m, self._center_m, self._scales, self._origin_m
        return (
            origin[0] + (x - center[0]) * scale[0],
            origin[1] + (y - center[1]) * scale[1],
            origin[2] + (z - center[2]) * scale[2],
        )

    def to_device(self, force_n: Sequence[float]) -> Vector:
        return force_n[0] * self._gains[0], force_n[1] * self._gains[1], force_n[2] * self._gains[2]

    def _learn(self, position_m: Sequence[float]) -> None:
        box = _vector([*map(min, self._low_m, position_m)]), _vector([*map(max, self._high_m, position_m)])
        if box != (self._low_m, self._high_m):
            self._low_m, self._high_m = box
            size_m = [max(high - low, self._least_m) for low, high in zip(*box, strict=True)]
            center_m = [(low + high) / 2 for low, high in zip(*box, strict=True)]
            self._focus(size_m, center_m)
            self._space["learned_size_m"], self._space["learned_center_m"] = size_m, center_m
            self._space["learned_after"] = self._n_changes

    def _focus(self, size_m: Sequence[float], center_m: Sequence[float]) -> None:
        self._center_m = center_m
        self._scales, self._gains, self._origin_m = _mapping(self._space, size_m)


def _mapping(space: Array, size_m: Sequence[float]) -> tuple[Vector, Vector, Vector]:
    """Each axis's scale of position and gain of force, and the scene's place for the travel's middle."""
    if radius_m := float(space["fit_radius_m"]):
        return (2 * radius_m / max(size_m),) * 3, (1.0, 1.0, 1.0), _vector(space["fit_center_m"].tolist())
    scales = _vector([2 / length for length in size_m])
    return scales, _vector([scale / max(scales) ** 2 for scale in scales]), ZERO


def _vector(values: Sequence[float]) -> Vector:
    return values[0], values[1], values[2]
