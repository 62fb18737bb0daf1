"""Where the feet go, as rows of x, y, z, heading and half the distance between the ankles.

The first row is where both stand. The feet then take a row each in turn, and the last two are the same.
"""

import math

import numpy as np

from busk.body.skeleton import Skeleton
from busk.core.pose import wrapped
from busk.core.units import Array

STEP_S = 0.52  # about 115 steps a minute, an easy adult pace
HALF_STANCE_M = 0.095
_STEP_SHARE = 0.7  # of the leg's length
_TOE_OUT_RAD, _TOE_IN_RAD = 1.0, 0.4  # the most that one step turns: a foot can open far, and close little
_AHEAD_M, _SHUFFLE_M = 0.45, 0.34


def leg_m(skeleton: Skeleton) -> float:
    joints_m = [skeleton.joint_m(f"{bone}_R") for bone in ("thigh", "shin", "foot")]
    return float(np.linalg.norm(np.diff(joints_m, axis=0), axis=1).sum())


def along(route_m: Array, from_rad: float, to_rad: float | None, leg_length_m: float) -> tuple[Array, int]:
    """The marks along a route (n, 2), and 1 if the right foot goes first or else -1. Their z is 0."""
    gone_m = np.append(0, np.cumsum(np.hypot(*np.diff(route_m, axis=0).T)))
    length_m, stride_m = gone_m[-1], _STEP_SHARE * leg_length_m

    def at(distance_m: float) -> Array:
        return np.array([np.interp(distance_m, gone_m, column) for column in route_m.T])

    def wanted_rad(distance_m: float, heading_rad: float) -> float:
        """They turn to their goal during the last step, and shuffle to one that is very near."""
        if length_m - distance_m < _SHUFFLE_M:
            return heading_rad if to_rad is None else to_rad
        x_m, y_m = at(distance_m + _AHEAD_M) - at(distance_m)
        return math.atan2(-x_m, y_m)

    first = side = -1 if wrapped(wanted_rad(0, from_rad) - from_rad) > 0 else 1
    marks, distance_m, heading_rad, step_m = [(*route_m[0], from_rad)], 0.0, from_rad, 0.25 * stride_m
    while True:
        error_rad = wrapped(wanted_rad(distance_m, heading_rad) - heading_rad)
        if (left_m := length_m - distance_m) < 1e-6 and abs(error_rad) < 1e-6:
            break
        most_rad = _TOE_OUT_RAD if error_rad * side < 0 else _TOE_IN_RAD
        turn_rad = float(np.clip(error_rad, -most_rad, most_rad))
        ease = max(math.cos(1.3 * min(abs(error_rad - turn_rad), 1.3)), 0) * (1 - 0.4 * abs(turn_rad))
        step_m = min(ease * stride_m, step_m + 0.45 * stride_m) if left_m >= _SHUFFLE_M else _SHUFFLE_M
        if step_m and left_m < 2.5 * stride_m:  # the last few are evened out
            step_m = left_m / max(math.ceil(left_m / step_m - 1e-9), 1)
        while step_m > 0.2 and np.hypot(*(at(distance_m + step_m) - at(distance_m))) < 0.97 * step_m:
            step_m *= 0.8  # rather than cut a corner
        distance_m, heading_rad, side = distance_m + step_m, heading_rad + turn_rad, -side
        marks.append((*at(distance_m), heading_rad))
    rows = np.array([*marks, marks[-1]])
    return np.insert(rows, [2, 3], [0, HALF_STANCE_M], axis=1), first


def shuffle(start: Array, end: Array) -> tuple[Array, int]:
    """A short way without turning. Sideways, one foot leads and the other closes up to it."""
    (x_m, y_m), heading_rad = end[:2] - start[:2], start[3]
    aside_m = x_m * math.cos(heading_rad) + y_m * math.sin(heading_rad)
    shares = np.linspace(0, 1, max(math.ceil(math.hypot(x_m, y_m) / _SHUFFLE_M), 1) + 1)
    shares = np.repeat(shares, 2)[1:] if abs(aside_m) > 0.1 else np.append(shares, 1)
    change = end - start
    change[3] = wrapped(change[3])
    return start + np.outer(shares, change), -1 if aside_m < -0.1 else 1
