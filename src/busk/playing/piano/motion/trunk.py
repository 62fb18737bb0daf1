"""The trunk and the head: they lean towards the register, into loud playing, and watch the busier hand."""

import numpy as np

from busk.core.pianism import POSE_S
from busk.core.pose import Pose
from busk.core.units import Array
from busk.playing.smoothing import smooth, widen

_EVERY = 8  # of the poses; the trunk is slow
_STEP_S = _EVERY * POSE_S
_BREATH_S = 4.2
_EASY_OUT_M = 0.36  # a hand further out than this, on its own side, takes the trunk with it
_EASY_ACROSS_M = 0.0  # and so does one that is across the body by more than this


def trunk_angles_rad(root: Pose, right_m: Array, left_m: Array, presses: Array) -> dict[str, Array]:
    """By joint, in each pose, from the two hands' carriages."""
    time_s = np.arange(0, len(right_m), _EVERY) * POSE_S
    right_x_m, left_x_m = (each[::_EVERY, 0] - root.position_m[0] for each in (right_m, left_m))
    pulls_m = (
        right_x_m - np.clip(right_x_m, -_EASY_ACROSS_M, _EASY_OUT_M),
        left_x_m - np.clip(left_x_m, -_EASY_OUT_M, _EASY_ACROSS_M),
    )
    aside_m = _blur(0.22 * (right_x_m + left_x_m) / 2 + 0.4 * _widen(pulls_m[0] + pulls_m[1], 0.3), 0.42)
    at = np.clip(presses["strike_s"] / _STEP_S, 0, len(time_s) - 1).astype(int)
    blows = np.bincount(at, (presses["velocity"] / 127) ** 3, len(time_s))
    effort, pulse = np.tanh(4 * _blur(blows, 0.7)), np.tanh(5 * (_blur(blows, 0.09) - _blur(blows, 0.3)))
    lean = 0.09 + 0.07 * effort + _blur(0.3 * _widen(np.maximum(right_x_m - left_x_m - 0.7, 0), 0.25), 0.3)
    # The eyes go ahead to the hand that travels.
    haste = [_blur(abs(np.gradient(x_m)), 0.3) + 0.002 for x_m in (right_x_m, left_x_m)]
    watched_m = _blur((haste[0] * right_x_m + haste[1] * left_x_m) / (haste[0] + haste[1]), 0.3)
    gaze = 0.55 * np.arctan2(aside_m - np.interp(time_s + 0.2, time_s, watched_m), 0.45)
    angles = {
        "lean": lean,
        "sway": aside_m / 0.42,
        "twist": -0.9 * aside_m,
        "stoop": 0.07 + 0.008 * np.sin(2 * np.pi * time_s / _BREATH_S) + 0.012 * pulse,
        "look": gaze + 0.9 * aside_m,
        "bow": 0.08 + 0.02 * pulse,
        "nod": 0.16 - 0.5 * (lean - 0.09) + 0.035 * pulse,
    }
    poses_s = np.arange(len(right_m)) * POSE_S
    return {name: smooth(np.interp(poses_s, time_s, rad), _EVERY) for name, rad in angles.items()}


def _blur(values: Array, width_s: float) -> Array:
    return smooth(values, width_s / _STEP_S)


def _widen(values: Array, width_s: float) -> Array:
    return widen(values, round(width_s / _STEP_S))
