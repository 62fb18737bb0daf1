"""Where the arm carries the hand: the smoothest path that has each finger over its key in time.

The path is that of the middle knuckle. It is found for the whole piece at once, so the hand sets off
before the notes that call for it.
"""

import numpy as np
from scipy.linalg import solveh_banded

from busk.core.easing import ease
from busk.core.keyboard import IS_BLACK
from busk.core.pianism import POSE_S
from busk.core.units import Array
from busk.playing.piano.motion.crossing import ABREAST_M, is_crossed, shortfall_m, stack_hands
from busk.playing.smoothing import smooth, widen

# Each fingertip of the usual hand at ease, from the middle knuckle: outward, and ahead.
EASY_OUT_M = np.array([-0.058, -0.028, 0.003, 0.029, 0.055])
EASY_AHEAD_M = np.array([0.024, 0.055, 0.060, 0.052, 0.034])
_STUBBORNNESS = np.array([0.2, 0.8, 1.5, 1.2, 0.7])  # how much each finger minds reaching aside
_OVER_BLACK_M = np.array([0.044, 0.006, 0.0, 0.008, 0.032])  # how far in the knuckle goes for a black key
OVER_WHITE_M = -0.016
KNUCKLE_HEIGHT_M = 0.064
_SMOOTHING_S = 0.035  # over which the path evens out the fingers' wishes
_DRIFT = 0.004  # the weight of where the hand would be with no finger down
_EARLY_S, _LEISURE_S = 0.4, 0.9
_TACT = 0.06  # the weight of keeping out of the other hand's way
_WINDING_M, _WINDING_S, _WINDING_VELOCITIES = 0.035, 0.09, (65, 115)  # at its highest, before a stroke
_ROUNDS = 3  # of each hand making way for the other
_FURTHEST_M = 0.66  # from the middle, with a thumb on the last key
RESTING_OUT_M = 0.2  # of a hand that has no notes


def carry_hands(presses: Array, time_s: Array, hand_scale: float) -> tuple[Array, Array]:
    """The right hand's path and the left's, each (n_poses, 3)."""
    right, left = (_Hand(presses[presses["side"] == side], side, time_s, hand_scale) for side in (1, -1))
    may_part, apart_m = ~is_crossed(right.x_m, left.x_m, hand_scale), ABREAST_M * hand_scale
    tact = np.zeros(len(time_s))
    for _ in range(_ROUNDS if (shortfall_m(right.x_m, left.x_m, hand_scale) * may_part).any() else 0):
        for hand, other in (right, left), (left, right):
            tact = np.maximum(tact, _TACT * may_part * (shortfall_m(right.x_m, left.x_m, hand_scale) > 0))
            hand.keep_beyond(other.x_m + hand.side * apart_m, tact)
    paths_m = right.path_m(), left.path_m()
    stack_hands(paths_m, np.array([right.is_free, left.is_free]), presses, hand_scale)
    return paths_m


class _Hand:
    def __init__(self, presses: Array, side: int, time_s: Array, hand_scale: float) -> None:
        self.side, self._presses, self._scale = side, presses, hand_scale
        wishes_m = presses["x_m"] - side * hand_scale * EASY_OUT_M[presses["finger"]]
        weights = _STUBBORNNESS[presses["finger"]]
        self._spans = _spans(presses["aimed_s"], presses["free_s"], len(time_s))
        firmness, pull_m = (_while(self._spans, each, len(time_s)) for each in (weights, weights * wishes_m))
        drift_m = _drift_m(presses, wishes_m, time_s) if len(presses) else side * RESTING_OUT_M
        self.is_free = firmness < 1e-3
        self._weight, self._weighted_m = firmness + _DRIFT, pull_m + _DRIFT * drift_m
        self.x_m = self._alone_m = _least_bent(self._weight, self._weighted_m)

    def keep_beyond(self, limit_m: Array, weight: Array) -> None:
        """As far as its fingers let it."""
        wish_m = self.side * np.maximum(self.side * limit_m, self.side * self._alone_m)
        wish_m = np.clip(wish_m, -_FURTHEST_M, _FURTHEST_M)
        self.x_m = _least_bent(self._weight + weight, self._weighted_m + weight * wish_m)

    def path_m(self) -> Array:
        in_m = _reach_in_m(self._presses, self._spans, len(self.x_m), self._scale)
        z_m = KNUCKLE_HEIGHT_M * self._scale + 0.12 * in_m + _lift_m(self._presses, self.x_m, self.is_free)
        return np.column_stack([self.x_m, OVER_WHITE_M + in_m, z_m])


def _drift_m(presses: Array, wishes_m: Array, time_s: Array) -> Array:
    """Through a rest the hand stays, and then moves at leisure to be early at its next note."""
    ahead = np.minimum(np.searchsorted(presses["strike_s"], time_s), len(presses) - 1)
    behind = np.maximum(ahead - 1, 0)
    rest_s = np.maximum(presses["aimed_s"][ahead] - presses["free_s"][behind], 0.01)
    early_s, moving_s = np.minimum(0.25 * rest_s, _EARLY_S), np.minimum(0.75 * rest_s, _LEISURE_S)
    moved = ease(1 + (time_s - presses["aimed_s"][ahead] + early_s) / moving_s)
    return np.asarray(wishes_m[behind] + moved * (wishes_m[ahead] - wishes_m[behind]))


def _spans(from_s: Array, to_s: Array, n_poses: int) -> Array:
    return np.asarray(np.clip(np.array([from_s, to_s + POSE_S]) / POSE_S, 0, n_poses), int)


def _while(spans: Array, values: Array, n_poses: int) -> Array:
    """In each pose, the sum of the values whose spans take it in."""
    changes = np.bincount(spans[0], values, n_poses + 1) - np.bincount(spans[1], values, n_poses + 1)
    return np.asarray(np.cumsum(changes)[:-1])


def _least_bent(weight: Array, weighted_m: Array) -> Array:
    """The x with the least sum of weight (x - wish)², and of its squared speed and acceleration."""
    bend, haste = (_SMOOTHING_S / POSE_S) ** 4, 0.25 * (_SMOOTHING_S / POSE_S) ** 2
    ones = np.ones(len(weight) - 2)
    bands = np.zeros((3, len(weight)))
    bands[0] = weight + bend * np.convolve(ones, [1, 4, 1]) + haste * np.convolve(np.append(ones, 1), [1, 1])
    bands[1, :-1] = -bend * np.convolve(ones, [2, 2]) - haste
    bands[2, :-2] = bend
    return np.asarray(solveh_banded(bands, weighted_m, lower=True))


def _reach_in_m(presses: Array, spans: Array, n_poses: int, hand_scale: float) -> Array:
    """A short finger on a black key takes the whole hand in among them."""
    needs_m = _OVER_BLACK_M - OVER_WHITE_M + (1 - hand_scale) * EASY_AHEAD_M
    each_m = [
        need_m
        * (_while(spans, 1.0 * (IS_BLACK[presses["key"]] & (presses["finger"] == finger)), n_poses) > 0.5)
        for finger, need_m in enumerate(needs_m)
    ]
    return smooth(widen(np.max(each_m, axis=0), round(0.12 / POSE_S)), 0.08 / POSE_S)


def _lift_m(presses: Array, x_m: Array, is_free: Array) -> Array:
    """The hand arcs over a leap, breathes in a rest, rises before a loud note and gives its weight to it."""
    freedom = smooth(is_free, 0.03 / POSE_S) ** 2
    arc_m = np.minimum(0.03 * smooth(abs(np.gradient(x_m, POSE_S)), 0.03 / POSE_S), 0.05) * freedom
    breath_m = 0.022 * smooth(is_free, 0.14 / POSE_S) ** 3
    at = np.clip((presses["strike_s"] + 0.02) / POSE_S, 0, len(x_m) - 1).astype(int)
    blows = np.bincount(at, presses["speed_m_s"], len(x_m))
    weight_m = 0.009 * np.tanh(14 * (smooth(blows, 0.035 / POSE_S) - smooth(blows, 0.11 / POSE_S)))
    return np.asarray(arc_m + breath_m + _winding_m(presses, len(x_m)) * freedom - weight_m)


def _winding_m(presses: Array, n_poses: int) -> Array:
    """Soft notes are left to the fingers, and for loud ones the arm joins in."""
    at = np.clip((presses["start_s"] - _WINDING_S) / POSE_S, 0, n_poses - 1).astype(int)
    heights_m = np.zeros(n_poses)
    np.maximum.at(heights_m, at, np.interp(presses["velocity"], _WINDING_VELOCITIES, (0, _WINDING_M)))
    return smooth(widen(heights_m, round(0.7 * _WINDING_S / POSE_S)), 0.4 * _WINDING_S / POSE_S)
