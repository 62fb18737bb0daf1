"""Two hands in one place: whichever is free draws aside, and otherwise one goes over the other."""

import numpy as np

from busk.core.keyboard import IS_BLACK
from busk.core.pianism import POSE_S
from busk.core.units import Array
from busk.playing.resting import Rest, progress_of_all
from busk.playing.smoothing import smooth, widen

ABREAST_M = 0.155  # between the middle knuckles of two hands that lie side by side
_CROSSED_M = 0.05  # a hand that plays this far beyond the other has crossed over it
# These were tuned on performances, for the fewest frames with one hand inside the other.
_OVER_M, _UNDER_M = np.array([0.0, 0.022, 0.045]), np.array([0.0, -0.014, -0.012])
_DEEPER_M, _DEEPEST_M = 0.042, 0.078  # of the upper knuckle: than the lower, and at all
_TOUCHING_M = 0.03  # nearer than abreast, where one hand begins to go over
_LEAVING_S = 0.8  # for a hand to get out from under the other
_POISED_S = 0.06  # before and after its note, in which a finger is still at its key
_FINGER_M = 0.015  # its width
_FLYING_M = 0.045  # how much higher still the upper hand goes while it has no key


def shortfall_m(right_m: Array, left_m: Array, hand_scale: float) -> Array:
    """How much further apart the hands would have to be, to lie side by side."""
    return np.asarray(np.maximum(ABREAST_M * hand_scale - (right_m - left_m), 0))


def is_crossed(right_m: Array, left_m: Array, hand_scale: float) -> Array:
    """Throughout each meeting in which the hands change sides."""
    meeting = _meetings(shortfall_m(right_m, left_m, hand_scale) > 0)
    return np.isin(meeting, meeting[right_m - left_m < -_CROSSED_M])


def stack_hands(paths_m: tuple[Array, Array], is_free: Array, presses: Array, hand_scale: float) -> None:
    """Change the right carriage and the left where they are still too near. `is_free` has a row for each."""
    right_m, left_m = paths_m
    overlap = np.clip((shortfall_m(right_m[:, 0], left_m[:, 0], hand_scale) - _TOUCHING_M) / 0.04, 0, 1)
    overlap = np.maximum(overlap, _are_interlocked(presses, len(overlap)))
    above = _blur(overlap * _upper_side(presses, widen(overlap, round(0.15 / POSE_S)) > 0), 0.1)
    shares = np.maximum([above, -above], 0)
    for path_m, over, under in zip(paths_m, shares, shares[::-1], strict=True):
        path_m += np.outer(over, _OVER_M) + np.outer(under, _UNDER_M)
    for path_m, other_m, over, free in zip(paths_m, paths_m[::-1], shares, is_free, strict=True):
        deep_m = np.minimum(other_m[:, 1] + _DEEPER_M, _DEEPEST_M)
        path_m[:, 1] += over * np.maximum(deep_m - path_m[:, 1], 0)
        path_m[:, 2] += _FLYING_M * over * smooth(free, 0.035 / POSE_S) ** 3


def in_turn(rests: list[list[Rest]], paths_m: tuple[Array, Array], hand_scale: float) -> list[list[Rest]]:
    """Each hand's rests. One that is under the other does not leave until that has gone."""
    time_s, result = np.arange(len(paths_m[0])) * POSE_S, []
    is_crowded = shortfall_m(paths_m[0][:, 0], paths_m[1][:, 0], hand_scale) > _TOUCHING_M
    for own, theirs, path_m, other_m in zip(rests, rests[::-1], paths_m, paths_m[::-1], strict=True):
        is_under = is_crowded & (path_m[:, 2] < other_m[:, 2]) & (progress_of_all(theirs, time_s) < 0.5)
        ahead = round(_LEAVING_S / POSE_S)
        free_s = time_s[widen(np.roll(1.0 * is_under, -ahead // 2), ahead // 2) == 0] if own else time_s
        free_s = np.append(free_s, np.inf)
        starts_s = [free_s[np.searchsorted(free_s, s)] if s > 0 else s for s, _ in own]
        result.append([(s, to_s) for s, (_, to_s) in zip(starts_s, own, strict=True) if s < to_s])
    return result


def _are_interlocked(presses: Array, n_poses: int) -> Array:
    """Whether fingers of the two hands are on or near keys that are on each other's sides."""
    inmost_m = {1: np.full(n_poses, np.inf), -1: np.full(n_poses, np.inf)}
    times_s = np.array([presses["aimed_s"] - _POISED_S, presses["free_s"] + _POISED_S])
    spans = np.clip(times_s / POSE_S, 0, n_poses).astype(int).T.tolist()
    for (side, x_m), (first, stop) in zip(presses[["side", "x_m"]].tolist(), spans, strict=True):
        during_m = inmost_m[side][first:stop]
        np.minimum(during_m, side * x_m, out=during_m)
    return np.asarray(inmost_m[1] + inmost_m[-1] < _FINGER_M)


def _blur(values: Array, width_s: float) -> Array:
    """Smooth, and as high as it was."""
    return smooth(widen(values, round(width_s / POSE_S)), 0.6 * width_s / POSE_S)


def _meetings(is_crowded: Array) -> Array:
    """A number for each, and 0 between them."""
    return np.asarray(np.cumsum(np.diff(is_crowded.astype(int), prepend=0) > 0) * is_crowded)


def _upper_side(presses: Array, is_crowded: Array) -> Array:
    """Which hand is on top throughout each meeting: the visitor, or the one on the black keys."""
    meeting = _meetings(is_crowded)
    at = np.clip(presses["strike_s"] / POSE_S, 0, len(meeting) - 1).astype(int)
    claims = presses["side"] * np.where(IS_BLACK[presses["key"]], -0.2, -1.0)
    return np.where(np.bincount(meeting[at], claims, meeting.max() + 1)[meeting] > 0, 1, -1)
