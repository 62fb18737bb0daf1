"""Keeping a moving stick out of the pieces that it is not playing."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from busk.core.gesture import N_CHANNELS, YAW, Z, aim
from busk.core.units import Array
from busk.playing.solids import MARGIN_M, gaps_m, solids_of, within_reach
from busk.playing.stance import LIFT, Stance, tips_m
from busk.scene.layout import Station

SOFTEST_LIFT_M = 0.012  # a route must be clear even for a quick, soft stroke that barely rises
_TIMES = np.linspace(0, 1, 19)[1:-1, None]  # through a move
_LIFTS_M = np.arange(0.05, 0.451, 0.04)
# Extra lift, and how far to draw the hand back and up: the cheapest first.
_DETOURS_M = np.array(
    sorted(
        product((0, 0.02, 0.045, 0.08, 0.12, 0.17, 0.23, 0.3), (0, 0.04, 0.09, 0.15, 0.23), (0, 0.06)),
        key=lambda detour: detour[0] + 2.5 * detour[1] + 2.5 * detour[2],
    )
)


@dataclass(frozen=True, kw_only=True, eq=False)
class Route:
    """What to add, half way, to the straight move from one stance to another."""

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
        straight = start.pose + _ease(_TIMES) * (end.pose - start.pose)
        bump, arc = _ease(1 - abs(2 * _TIMES - 1)), 4 * _TIMES * (1 - _TIMES)
        near = within_reach(self._solids, straight)
        ends_m = np.minimum(0.8 * gaps_m(near, np.array([start.pose, end.pose])), MARGIN_M)

        def trespass_m(poses: Array) -> Array:
            """Close to either end, a stick may be as near to things as it is there."""
            first_m, last_m = (
                own_m + 0.25 * np.linalg.norm(tips_m(poses) - stance.tip_m, axis=-1)[..., None, None]
                for own_m, stance in zip(ends_m, (start, end), strict=True)
            )
            wanted_m = np.minimum(np.minimum(first_m, last_m), MARGIN_M)
            return np.asarray(np.maximum(wanted_m - gaps_m(near, poses), 0).sum((-3, -2, -1)))

        lifts_m, backs_m, ups_m = _DETOURS_M.T
        swerves = np.zeros((len(lifts_m), N_CHANNELS))
        swerves[:, :3] = np.outer(-backs_m, aim((start.pose[YAW] + end.pose[YAW]) / 2, 0.0))
        swerves[:, Z] = ups_m
        paths = straight + bump * (swerves + np.outer(lifts_m, LIFT))[:, None] + arc * SOFTEST_LIFT_M * LIFT
        depths_m = trespass_m(paths[:6] if start is not end else paths[:1])  # one of the first usually does
        if depths_m.min() > 0 and start is not end:
            depths_m = trespass_m(paths)
        best = int(np.argmin(depths_m + 1e-4 * np.arange(len(depths_m))))
        ceilings_m = []
        for envelope in arc, np.minimum(_TIMES / 0.6, 1):
            raised = np.maximum(envelope * _LIFTS_M[:, None, None], bump * lifts_m[best]) * LIFT
            is_blocked = trespass_m(straight + bump * swerves[best] + raised) > depths_m[best] + 0.005
            highest_m = _LIFTS_M[max(int(np.argmax(is_blocked)) - 1, 0)] if is_blocked.any() else np.inf
            ceilings_m.append(float(highest_m))
        return Route(
            lift_m=lifts_m[best],
            swerve=swerves[best],
            ceiling_m=ceilings_m[0],
            late_ceiling_m=min(ceilings_m),
        )


def _ease(share: Array) -> Array:
    return np.asarray(share**2 * (3 - 2 * share))
