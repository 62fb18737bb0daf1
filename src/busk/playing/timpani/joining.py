"""Scales and retimes two strokes, and joins the rebound of one to the lift of the next."""

from dataclasses import dataclass

import numpy as np

from busk.body.grips import STICK_REACH_M
from busk.core.easing import least_jerk
from busk.core.spline import Spline
from busk.core.units import Array
from busk.playing.smoothing import smooth
from busk.playing.timpani.shapes import AHEAD, UP, Shape

FASTEST_M_S = 6.0
_HIGHEST = 1.25  # times a shape's own height: a louder stroke is quicker, and no higher
_SLOWEST = 1.35  # times its own length: with more time, the mallet waits
_FULL_SIZE = 0.6  # times that length: with less time the stroke is made smaller
_HURRIED, _ROUNDING_S = 0.8, 0.075
_ONE_ARC = (0.27, 0.44)  # times that length: with less time the two peaks become one, as in a roll
_KEPT_S = 0.2  # either side of a beat, a stroke keeps its own pace whatever the tempo
_READY_M = np.array([0.0, -0.02, 0.09])  # where a mallet sinks to in a long rest
_SINKING_S = 0.9
_FALL_S = 0.17  # of a single arc, at the longest


@dataclass(frozen=True, slots=True)
class End:
    """One end of a mallet's way: a stroke of some force, or with no shape a stop at which it is still."""

    shape: Shape | None = None
    force: float = 1.0  # its speed at the head, over the shape's own

    @property
    def speeds_m_s(self) -> tuple[float, float]:
        """Upward after it, and downward into it."""
        rebound_m_s, impact_m_s = self.shape.speeds_m_s if self.shape else (0.0, 0.0)
        return rebound_m_s * self.force, impact_m_s * self.force


def join(start: End, end: End, time_s: Array) -> Array:
    """(n, 3) from the spots, at these even times from 0 to the next beat."""
    gap_s = float(time_s[-1])
    natural_s = _length_s(start, is_rebound=True) + _length_s(end, is_rebound=False)
    share = least_jerk((gap_s / natural_s - _ONE_ARC[0]) / (_ONE_ARC[1] - _ONE_ARC[0]))
    whole = _two_peaks(start, end, time_s, gap_s / natural_s) if share > 0 else 0.0
    return np.asarray(whole if share == 1 else share * whole + (1 - share) * _one_arc(start, end, time_s))


def _length_s(end: End, *, is_rebound: bool) -> float:
    if end.shape is None:
        return 0.45
    landmarks_s = end.shape.landmarks_s
    return float(landmarks_s[2] if is_rebound else landmarks_s[4] - landmarks_s[2])


def _two_peaks(start: End, end: End, time_s: Array, stretch: float) -> Array:
    """Each half is its own stroke's. Where they wait differently, the tip passes over between the peaks."""
    gap_s, stretch = time_s[-1], min(stretch, _SLOWEST)
    after_s, before_s = (
        stretch * _length_s(start, is_rebound=True),
        stretch * _length_s(end, is_rebound=False),
    )
    leaving_m = _half(start, np.append(time_s, after_s), after_s, stretch, is_rebound=True)
    coming_m = _half(end, np.append(gap_s - time_s, before_s), before_s, stretch, is_rebound=False)
    (leaving_m, left_m), (coming_m, waits_m) = ((half[:-1], half[-1]) for half in (leaving_m, coming_m))
    passed = least_jerk((time_s - after_s / 2) / (gap_s - (after_s + before_s) / 2))[:, None]
    whole_m = leaving_m + coming_m - passed * left_m - (1 - passed) * waits_m
    if stretch < _HURRIED:  # the dip between the peaks would become a jerk, so it is rounded off
        rounded_m = np.column_stack([smooth(along, _ROUNDING_S / time_s[1]) for along in whole_m.T])
        midway = least_jerk((time_s - 0.08) / 0.12) * least_jerk((gap_s - time_s - 0.08) / 0.12)
        whole_m += (rounded_m - whole_m) * (midway * least_jerk((_HURRIED - stretch) / 0.3))[:, None]
    rest_s = gap_s - after_s - before_s
    resting = least_jerk((time_s - after_s) / _SINKING_S)
    resting *= least_jerk((gap_s - before_s - time_s) / _SINKING_S)
    resting *= least_jerk(rest_s / _SINKING_S - 1)
    return np.asarray(whole_m + (_READY_M - whole_m) * resting[:, None])


def _half(end: End, away_s: Array, length_s: float, stretch: float, *, is_rebound: bool) -> Array:
    """Where the tip is at these times away from the beat. Past `length_s` it is at its waiting place."""
    if end.shape is None:
        return np.asarray(np.outer(least_jerk(away_s / length_s), _READY_M / 3))
    size = min(end.force**0.75, _HIGHEST) * min(stretch / _FULL_SIZE, 1.0) ** 0.8
    own_s = _length_s(end, is_rebound=is_rebound)
    # The pace is what the speed at the head asks for, and tends from there to what fills the time.
    pace, kept_s = end.force / size, min(_KEPT_S, 0.5 * own_s * size / end.force)
    away_s = np.minimum(away_s, length_s)
    near_s, all_near_s = (kept_s * np.tanh(each / kept_s) for each in (away_s, length_s))
    shape_s = pace * near_s + (own_s - pace * all_near_s) * (away_s - near_s) / (length_s - all_near_s)
    return np.asarray(size * end.shape.curve(shape_s if is_rebound else end.shape.landmarks_s[4] - shape_s))


def _one_arc(start: End, end: End, time_s: Array) -> Array:
    gap_s, (rebound_m_s, _), (_, impact_m_s) = float(time_s[-1]), start.speeds_m_s, end.speeds_m_s
    fall_s = min(2 * _FALL_S, gap_s) * (end.shape.fall_share if end.shape else 0.5)
    top_m = impact_m_s * fall_s / 2 if end.shape else min(0.03, 0.2 * gap_s)
    mean_m_s = top_m / (gap_s - fall_s)
    # Within these bounds the rise neither overshoots nor lingers by the head.
    rebound_m_s = min(max(rebound_m_s, 1.5 * mean_m_s), 2.8 * mean_m_s) if start.shape else 0.0
    slopes = [rebound_m_s, 0.0, -impact_m_s]
    points_m = np.zeros((len(time_s), 3))
    points_m[:, UP] = Spline.through([0, gap_s - fall_s, gap_s], [0, top_m, 0], slopes, slopes)(time_s)[:, 0]
    points_m[:, AHEAD] = -0.15 * points_m[:, UP] ** 2 / STICK_REACH_M  # it turns about the hand
    return points_m
