"""The rise and fall of a tip from one stop to the next: rebound, wait, lift and hit.

The tip falls as if at one steady acceleration, so its height before a stroke shows how loud that will be.
"""

from dataclasses import dataclass

import numpy as np

from busk.core.spline import Spline
from busk.core.units import Array

REBOUND = 0.55  # the share of its speed that a tip is expected to keep; the body corrects the rest
TAP_TO_BLOW_M_S = 1.2, 3.6  # an estimate
LEAST_GAP_S = 0.004  # between stops, whatever was written


@dataclass(frozen=True, kw_only=True, slots=True)
class Stop:
    """A tip at a surface, or at rest over it."""

    arrive_s: float
    leave_s: float
    speed_m_s: float = 0.0  # downward, on arriving; 0 if it strikes nothing
    level_m: float = 0.0


@dataclass(frozen=True, kw_only=True, slots=True)
class Manner:
    """How to spend the time between two stops."""

    hover_m: float  # where to wait, if there is time
    settle_s: float  # from the last stop to there
    prepare_s: float  # from there to the top of the stroke
    fall_s: float  # from the top to the hit, if there is time
    ceiling_m: float
    carried: float  # the share of the height that the limb gives; the fingers or the ankle give the rest


def arcs(stops: list[Stop], manners: list[Manner]) -> tuple[Spline, Spline]:
    """The tip's height, with a corner at each hit, and the smooth share of it that the limb carries."""
    knots = [[stops[0].leave_s, stops[0].level_m, 0.0, 0.0, manners[0].carried]]
    for start, end, manner in zip(stops, stops[1:], manners, strict=False):
        between = _between(start, end, manner)
        if start.speed_m_s and start.leave_s == start.arrive_s:
            # Within these bounds the rise neither overshoots nor lingers by the surface.
            mean_m_s = between[0][1] / (between[0][0] - start.leave_s)
            knots[-1][3] = min(max(REBOUND * start.speed_m_s, 1.5 * mean_m_s), 2.8 * mean_m_s)
        knots += [[time_s, height_m, 0.0, 0.0, manner.carried] for time_s, height_m in between]
        knots.append([end.arrive_s, end.level_m, -end.speed_m_s, 0.0, manner.carried])
        if end.leave_s > end.arrive_s:
            knots.append([end.leave_s, end.level_m, 0.0, 0.0, manner.carried])
    time_s, height_m, arrive_m_s, leave_m_s, carried = np.array(knots).T
    return Spline.through(time_s, height_m, arrive_m_s, leave_m_s), Spline.through(time_s, carried * height_m)


def by_the_arm(
    carried: Spline, stops: list[Stop], shares: tuple[float, float], least: Array | None = None
) -> Spline:
    """The part of `carried` that the forearm rises by. The shares are for a tap and for a blow.

    `least` has a share for the way to each stop.
    """
    coming = np.searchsorted([stop.arrive_s for stop in stops], carried.start_s).clip(max=len(stops) - 1)
    speeds_m_s = np.array([stop.speed_m_s for stop in stops])[coming]
    own = np.maximum(np.interp(speeds_m_s, TAP_TO_BLOW_M_S, shares), 0.0 if least is None else least[coming])
    return Spline.through(carried.start_s, carried.coefficients[:, 0, 0] * own)


def top_m(speed_m_s: float, gap_s: float, manner: Manner) -> float:
    """The height from which a stroke falls."""
    fall_s = min(manner.fall_s, gap_s / 2)
    if not speed_m_s:
        return min(manner.hover_m, 1.5 * fall_s)
    return min(max(speed_m_s * fall_s / 2, min(manner.hover_m, 0.8 * speed_m_s * fall_s)), manner.ceiling_m)


def _between(start: Stop, end: Stop, manner: Manner) -> list[tuple[float, float]]:
    """The times and heights at which the tip is still."""
    gap_s = end.arrive_s - start.leave_s
    height_m, fall_s = top_m(end.speed_m_s, gap_s, manner), min(manner.fall_s, gap_s / 2)
    if end.speed_m_s:
        fall_s = min(fall_s, 2 * height_m / end.speed_m_s)  # under a ceiling it falls later, not slower
    top = (end.arrive_s - fall_s, height_m)
    wait_s = gap_s - fall_s - manner.settle_s - manner.prepare_s
    if wait_s <= 0:
        return [top]
    settled_s, hover_m = start.leave_s + manner.settle_s, min(manner.hover_m, manner.ceiling_m)
    return [(settled_s, hover_m), (settled_s + wait_s, hover_m), top]
