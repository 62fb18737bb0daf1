"""The one stage through which every force passes on its way to a motor."""

import math
from enum import IntEnum

from busk.core.units import Vector
from busk.live.devices.device import Ratings

SMALL_N, SMALL_N_M = 0.2, 0.01  # CHAI3D's threshold for force; the torque is that at 5 cm
CALM_S = 0.005  # the demand must stay small for this long, so that a zero crossing does not count
RAMP_S = 1.0  # an estimate: time enough to take a firmer hold
LOOP_STALE_S = 0.02  # as long as DIMPLE lets a remote force last

Wrench = tuple[Vector, Vector]  # a force and a torque


class Force(IntEnum):
    OFF = 0  # nobody has asked for it
    WAITING = 1  # for fresh state and a small demand
    ON = 2


class Guard:
    def __init__(self, ratings: Ratings) -> None:
        self.state = Force.OFF
        self.n_drops = 0  # of a force that was on, for a fault
        self._ratings = ratings
        self._poses, self._forces = _Pulse(ratings.stale_s), _Pulse(LOOP_STALE_S)
        self._calm_since_s, self._asked_s = math.inf, -math.inf

    def admit(
        self, now_s: float, demand: Wrench, *, is_wanted: bool, n_poses: int, n_forces: int
    ) -> Wrench | None:
        """What the motors may have of `demand`, or None. The counts show that device and loop live."""
        force_n, torque_n_m = demand
        size_n, size_n_m = math.hypot(*force_n), math.hypot(*torque_n_m)
        is_fresh = self._poses.beats(now_s, n_poses) & self._forces.beats(now_s, n_forces)
        is_fresh &= now_s - self._asked_s <= self._ratings.stale_s  # or the asker itself has stalled
        self._asked_s = now_s
        if not (is_wanted and is_fresh and math.isfinite(size_n + size_n_m)):
            self.n_drops += is_wanted and self.state == Force.ON
            self.begin_again()
            self.state = Force.WAITING if is_wanted else Force.OFF
            return None
        most_n, most_n_m = self._ratings.most_n, self._ratings.most_n_m
        if self.state != Force.ON:
            is_small = size_n < SMALL_N and min(size_n_m, most_n_m) < SMALL_N_M
            self._calm_since_s = min(self._calm_since_s, now_s) if is_small else math.inf
            self.state = Force.ON if now_s - self._calm_since_s >= CALM_S else Force.WAITING
            if self.state != Force.ON:
                return None
        share = min((now_s - self._calm_since_s - CALM_S) / RAMP_S, 1.0)
        return _clamp(force_n, size_n, most_n, share), _clamp(torque_n_m, size_n_m, most_n_m, share)

    def begin_again(self) -> None:
        """Wait for a small demand, and ramp up from there."""
        self.state, self._calm_since_s = min(self.state, Force.WAITING), math.inf

    def distrust_poses(self) -> None:
        """The device has given one that is no pose. It counts as stale until it gives another."""
        self._poses.rose_s = -math.inf


class _Pulse:
    """Watches a count that should keep rising."""

    def __init__(self, stale_s: float) -> None:
        self._stale_s, self._count, self.rose_s = stale_s, 0, -math.inf

    def beats(self, now_s: float, count: int) -> bool:
        if count != self._count:
            self._count, self.rose_s = count, now_s
        return now_s - self.rose_s <= self._stale_s


def _clamp(vector: Vector, size: float, most: float, share: float) -> Vector:
    """The direction is kept, which clamping each axis by itself would not do."""
    gain = share * most / size if size > most else share
    return vector[0] * gain, vector[1] * gain, vector[2] * gain
