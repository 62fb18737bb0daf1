"""Keeping a moving stick out of the pieces that it is not playing."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from busk.core.easing import ease
from busk.core.gesture import N_CHANNELS, YAW, aim
from busk.core.units import Array
from busk.playing.strokes.solids import MARGIN_M, SHARES, gaps_m, solids_of, within_reach
from busk.playing.strokes.stance import LIFT, Stance, tips_m
from busk.scene.station import Station

SOFTEST_LIFT_M = 0.012  # a route must be clear even for a quick, soft stroke that barely rises
_TIMES = np.linspace(0, 1, 19)[1:-1, None]  # through a move
_ARC, _LATE_ARC = 4 * _TIMES * (1 - _TIMES), np.minimum(_TIMES / 0.6, 1)  # a quick and a slow lift
_LIFTS_M = np.arange(0.05, 0.451, 0.04)
# Extra lift, how far to draw the hand back and up, and how far through the move: the least awkward first.
_DETOURS = np.array(
    sorted(
        product(
            (0, 0.02, 0.045, 0.08, 0.13, 0.2, 0.3), (0, 0.04, 0.09, 0.15, 0.23), (0, 0.06), (0.5, 0.3, 0.7)
        ),
        key=lambda detour: detour[0] + 2.5 * (detour[1] + detour[2]) + 1.5 * abs(detour[3] - 0.5),
    )
)
_BATCHES = np.split(np.arange(len(_DETOURS)), [1, 8, 40, 120])  # the search stops at the first that has a way
_GRAZE_M = 0.004  # of trespass into the margins, summed over a move, that is let pass


@dataclass(frozen=True, kw_only=True, eq=False)
class Route:
    """What to add to the straight move from one stance to another."""

    peak: float  # how far through the move the detour is widest
    lift_m: float  # at the least
    swerve: Array  # (N_CHANNELS,)
    ceiling_m: float  # the highest lift that is clear, if it peaks half way
    late_ceiling_m: float  # and if it peaks near the end


class Clearance:
    def __init__(self, station: Station) -> None:
        self._solids = solids_of(station)
        self._routes: dict[tuple[Stance, Stance], Route] = {}

    def route(self, start: Stance, end: Stance) -> Route:
        if (start, end) not in self._routes:
            self._routes[start, end] = self._find_route(start, end)
        return self._routes[start, end]

    def _find_route(self, start: Stance, end: Stance) -> Route:
        straight = start.pose + ease(_TIMES) * (end.pose - start.pose)
        near = within_reach(self._solids, straight)
        ends_m = gaps_m(near, np.array([start.pose, end.pose]))
        ends_m = np.minimum(ends_m - 0.2 * abs(ends_m), MARGIN_M)

        def trespass_m(poses: Array) -> Array:
            """Close to either end, a stick may be as near to things as it is there."""
            first_m, last_m = (
                own_m
                + _slopes(stance) * np.linalg.norm(tips_m(poses) - stance.tip_m, axis=-1)[..., None, None]
                for own_m, stance in zip(ends_m, (start, end), strict=True)
            )
            wanted_m = np.minimum(np.minimum(first_m, last_m), MARGIN_M)
            short_m = np.maximum(wanted_m - gaps_m(near, poses), 0)
            # Going through a plate is brief, and must still weigh more than a long near miss.
            return np.asarray((short_m * (1 + (short_m / (0.5 * MARGIN_M)) ** 4)).sum((-3, -2, -1)))

        away = aim((start.pose[YAW] + end.pose[YAW]) / 2, 0.0)
        lifts_m, backs_m, ups_m, peaks = _DETOURS.T
        swerves = np.zeros((len(_DETOURS), N_CHANNELS))
        swerves[:, :3] = np.outer(-backs_m, away) + np.outer(ups_m, [0, 0, 1])
        depths_m = np.full(len(_DETOURS), np.inf)
        for batch in _BATCHES if start is not end else _BATCHES[:1]:
            detours = _bump(peaks[batch]) * (swerves[batch] + np.outer(lifts_m[batch], LIFT))[:, None]
            depths_m[batch] = trespass_m(straight + detours + _ARC * SOFTEST_LIFT_M * LIFT)
            if depths_m.min() < _GRAZE_M:
                break
        best = int(np.argmin(np.maximum(depths_m, _GRAZE_M)))
        bump = _bump(peaks[best])

        def ceiling_m(envelope: Array) -> float:
            raised = np.maximum(envelope * _LIFTS_M[:, None, None], bump * lifts_m[best]) * LIFT
            is_blocked = trespass_m(straight + bump * swerves[best] + raised) > depths_m[best] + 2 * _GRAZE_M
            return float(_LIFTS_M[max(int(np.argmax(is_blocked)) - 1, 0)]) if is_blocked.any() else np.inf

        return Route(
            peak=peaks[best],
            lift_m=lifts_m[best],
            swerve=swerves[best],
            ceiling_m=(middle_m := ceiling_m(_ARC)),
            late_ceiling_m=min(middle_m, ceiling_m(_LATE_ARC)),
        )


def _slopes(stance: Stance) -> Array:
    """How steeply each point of a stick leaves what it is near. A hand that lay on a head may skim it."""
    is_lying = stance.target and stance.target.touch == "cross"
    return np.asarray(0.25 * (SHARES.clip(0.2, 1) ** 2 if is_lying else np.ones_like(SHARES))[:, None])


def _bump(peak: Array) -> Array:
    """From 0 to 1 and back over a move, (..., n_times, 1)."""
    peak = np.asarray(peak)[..., None, None]
    return ease(np.minimum(_TIMES / peak, (1 - _TIMES) / (1 - peak)))
