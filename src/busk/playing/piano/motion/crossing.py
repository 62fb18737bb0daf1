"""Two hands in one place: an idle one draws aside, and otherwise one goes over the other."""

import numpy as np

from busk.core.keyboard import IS_BLACK
from busk.core.pianism import POSE_S
from busk.core.units import Array
from busk.playing.smoothing import smooth, widen

_ABREAST_M = 0.15  # between the middle knuckles of two hands that lie side by side
_FURTHEST_M = 0.66  # from the middle, with a thumb on the last key
_OVER_M, _UNDER_M = np.array([0.0, 0.022, 0.032]), np.array([0.0, -0.014, -0.012])


def make_room(right_m: Array, left_m: Array, presses: Array, hand_scale: float) -> None:
    """Change the two carriages."""
    hands = [
        (side, path_m, presses[presses["side"] == side]) for side, path_m in ((1, right_m), (-1, left_m))
    ]
    for side, path_m, own in hands:
        short_m = np.maximum(_ABREAST_M * hand_scale + 0.02 - (right_m - left_m)[:, 0], 0)
        path_m[:, 0] += side * _idleness(own, len(path_m)) * _blur(short_m, 0.3)
        path_m[:, 0] = np.clip(path_m[:, 0], -_FURTHEST_M, _FURTHEST_M)
    overlap = np.clip((_ABREAST_M * hand_scale - 0.03 - (right_m - left_m)[:, 0]) / 0.04, 0, 1)
    above = _blur(overlap * _upper_side(presses, widen(overlap, round(0.15 / POSE_S)) > 0), 0.1)
    for side, path_m, _ in hands:
        path_m += np.outer(np.maximum(side * above, 0), _OVER_M) + np.outer(
            np.maximum(-side * above, 0), _UNDER_M
        )


def _blur(values: Array, width_s: float) -> Array:
    """Smooth, and as high as it was."""
    return smooth(widen(values, round(width_s / POSE_S)), 0.6 * width_s / POSE_S)


def _idleness(presses: Array, n_poses: int) -> Array:
    """1 well away from any note, and 0 during one."""
    edges = np.clip(
        np.array([presses["start_s"] - 0.25, presses["free_s"] + 0.25]) / POSE_S, 0, n_poses
    ).astype(int)
    n_busy = np.cumsum(
        np.bincount(edges[0], minlength=n_poses + 1) - np.bincount(edges[1], minlength=n_poses + 1)
    )
    return smooth(n_busy[:-1] == 0, 0.09 / POSE_S)


def _upper_side(presses: Array, is_crowded: Array) -> Array:
    """Which hand is on top throughout each meeting: the visitor, or the one on the black keys."""
    meeting = np.cumsum(np.diff(is_crowded.astype(int), prepend=0) > 0) * is_crowded
    at = np.clip(presses["strike_s"] / POSE_S, 0, len(meeting) - 1).astype(int)
    claims = presses["side"] * np.where(IS_BLACK[presses["key"]], -0.2, -1.0)
    return np.where(np.bincount(meeting[at], claims, meeting.max() + 1)[meeting] > 0, 1, -1)
