"""Where a device leaves the hand's pose, and finds its force. Both are the scene's, not the device's."""

import math
from collections.abc import Sequence

import numpy as np

from busk.core.units import Array
from busk.engine.live.kernels.records import COUNTS, FORCE, INPUT, N_SLOTS

_LAYOUT = np.dtype([("counts", COUNTS, 1), ("poses", INPUT, N_SLOTS), ("forces", FORCE, N_SLOTS)])
N_BYTES = _LAYOUT.itemsize
FARTHEST_M = 1e4
UPRIGHT = (0.0, 0.0, 0.0, 1.0)


class Mailbox:
    """It can lie in memory that is shared with a driver's process. Only one device may write at a time."""

    def __init__(self, memory: memoryview | None = None) -> None:
        """`memory` is N_BYTES, which start as zeros."""
        whole = np.frombuffer(bytearray(N_BYTES) if memory is None else memory, _LAYOUT, 1)
        self.counts, self.poses, self.forces = (whole[name][0] for name in ("counts", "poses", "forces"))
        if not self.counts["n_poses"][0]:
            self.poses["rotation"] = UPRIGHT

    def move(
        self,
        position_m: Sequence[float],
        rotation: Sequence[float] = UPRIGHT,
        buttons: int = 0,
        smoothing_s: float = 0.0,
    ) -> bool:
        """False, and nothing changes, if it is no pose."""
        size = math.hypot(*rotation)
        if not (math.hypot(*position_m) < FARTHEST_M and 0.5 < size < 2):
            return False
        self._post((position_m, [part / size for part in rotation], smoothing_s, 0.0, buttons, 1))
        return True

    def leave(self) -> None:
        """The hand is gone, and touches nothing until it is moved again."""
        last = self.poses[self.counts["n_poses"][0] % N_SLOTS]
        self._post((last["position_m"], last["rotation"], 0.0, 0.0, 0, 0))

    def force(self) -> tuple[int, Array, Array]:
        """How many ticks have sent one, and the latest force and torque."""
        count = int(self.counts["n_forces"][0])
        latest = self.forces[count % N_SLOTS].copy()
        return count, latest["force_n"], latest["torque_n_m"]

    def _post(self, row: tuple[object, ...]) -> None:
        count = self.counts["n_poses"][0] + 1
        self.poses[count % N_SLOTS] = row
        self.counts["n_poses"] = count
