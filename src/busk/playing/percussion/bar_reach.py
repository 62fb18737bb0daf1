"""Where a player at bars can stand, and what each mallet reaches from there, in the station's frame."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from busk.core.spline import Spline
from busk.core.units import Array, Limb
from busk.instruments.percussion import Keyboard
from busk.playing.smoothing import even_spline, smooth
from busk.scene.station import Station, Target

# Estimates, which `benchmarks/mallets.py` checks.
SIDEWAYS_M: dict[Limb, tuple[float, float]] = {"RH": (-0.36, 0.6), "LH": (-0.6, 0.36)}  # from the hips
WALKING_M_S = 0.9
REPEAT_S, S_PER_ROOT_M = 0.06, 0.23  # at a limited acceleration, time goes as the root of distance
_AHEAD_M, _HEIGHTS_M = (0.4, 0.9), (0.72, 1.1)  # of a mallet's head from the hips, and over the floor
_SEAM_AHEAD_M, _SEAM_PER_LENGTH = 0.6, 0.27  # a player stands further back from longer bars
_MOST_WALKED_M, _MOST_PEDALLING_M = (1.3, 0.25), (0.24, 0.06)  # sideways, and forwards or back
_END_M = 0.3  # the hips stay this far inside the keyboard's ends
_GRID_S, _EASY_S = 0.04, 0.6


@dataclass(frozen=True, kw_only=True, eq=False)
class BarReach:
    targets: dict[int, Target]  # by pitch
    places_m: dict[int, Array]
    widths_m: dict[int, float]
    hips_m: tuple[float, float]  # the least and the most x
    depths_m: Array  # (2, n): for each x of the hips, their y

    def stances_m(self, hand: Limb, pitch: int) -> tuple[float, float]:
        """The least and the most x of the hips, from which the hand strikes this bar."""
        x_m, (left_m, right_m) = float(self.places_m[pitch][0]), SIDEWAYS_M[hand]
        return max(x_m - right_m, self.hips_m[0]), min(x_m - left_m, self.hips_m[1])

    def reaches(self, hand: Limb, pitch: int) -> bool:
        (x_m, y_m, z_m), (least_m, most_m) = self.places_m[pitch], self.stances_m(hand, pitch)
        ahead_m = y_m - np.interp(x_m, *self.depths_m)
        return bool(
            least_m <= most_m and _AHEAD_M[0] < ahead_m < _AHEAD_M[1] and _HEIGHTS_M[0] < z_m < _HEIGHTS_M[1]
        )

    def least_gap_s(self, start: int, end: int) -> float:
        return max(REPEAT_S, S_PER_ROOT_M * math.sqrt(math.dist(self.places_m[start], self.places_m[end])))

    def travel(self, blows: list[tuple[float, Limb, int]]) -> Spline:
        """The hips' way: towards the middle of the work, and always within reach of each blow in its time."""
        at_s = np.array([time_s for time_s, _, _ in blows] or [0.0])
        time_s = np.arange(min(at_s[0], 0.0) - 2.0, at_s[-1] + 2.0, _GRID_S)
        least_m, most_m = np.outer(self.hips_m, np.ones(len(time_s)))
        cells = np.searchsorted(time_s, at_s)
        if blows:
            lows_m, highs_m = np.transpose([self.stances_m(hand, pitch) for _, hand, pitch in blows])
            np.maximum.at(least_m, cells, lows_m)
            np.minimum.at(most_m, cells, highs_m)
        least_m, most_m = _in_time(least_m), -_in_time(-most_m)
        work_m = np.interp(time_s, at_s, [self.places_m[pitch][0] for _, _, pitch in blows] or [0.0])
        x_m = smooth(work_m, _EASY_S / _GRID_S)
        for width_s in (0.4, 0.3, 0.2, 0.15, 0.12):
            x_m = smooth((np.maximum(x_m, least_m) + np.minimum(x_m, most_m)) - x_m, width_s / _GRID_S)
        return even_spline(time_s, np.column_stack([x_m, np.interp(x_m, *self.depths_m), 0 * x_m]))


def _in_time(least_m: Array) -> Array:
    """A bound at one moment is also one before and after it, less what can be walked meanwhile."""
    walked_m = WALKING_M_S * _GRID_S * np.arange(len(least_m))
    after_m = np.maximum.accumulate(least_m + walked_m) - walked_m
    return np.asarray(np.maximum(after_m, np.maximum.accumulate((least_m - walked_m)[::-1])[::-1] + walked_m))


@lru_cache(maxsize=16)
def bar_reach(station: Station) -> BarReach:
    placed, into_station = station.keyboard, station.pose.inverse()
    assert placed and isinstance(placed.piece, Keyboard)
    bars = placed.piece.bars()
    targets = {bar.pitch: station.targets[f"{placed.name}_{name}"] for name, bar in bars.items()}
    places_m = {pitch: into_station.point(target.position_m) for pitch, target in targets.items()}
    most_x_m, most_y_m = _MOST_PEDALLING_M if station.damper else _MOST_WALKED_M
    xs_m, seam_m = (
        np.array([x_m for x_m, _, _ in places_m.values()]),
        into_station.point(placed.pose.position_m),
    )
    ys_m = seam_m[1] - _SEAM_AHEAD_M - _SEAM_PER_LENGTH * np.array([bar.length_m for bar in bars.values()])
    ends_m = min(xs_m[0] + _END_M, seam_m[0]), max(xs_m[-1] - _END_M, seam_m[0])
    least_m, most_m = np.clip(ends_m, -most_x_m, most_x_m).tolist()
    return BarReach(
        targets=targets,
        places_m=places_m,
        widths_m={bar.pitch: bar.width_m for bar in bars.values()},
        hips_m=(least_m, most_m),
        depths_m=np.array([xs_m, ys_m.clip(-most_y_m, most_y_m)]),
    )
