"""Strokes, cut from beat to beat."""

from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from busk.analysis.motion import Motion
from busk.capture.mallet import MalletPath
from busk.core.units import Array

STEP_S = 0.002
REACH_S = 0.16  # either side of a beat
BEAT_TIMES_S = STEP_S * np.arange(-round(REACH_S / STEP_S), round(REACH_S / STEP_S) + 1)
PHASES = np.linspace(0.0, 1.0, 201)  # of the time from one beat to the next
IMPACT_WINDOW_S = 0.120  # Bouënard et al. 2010, section 2.2.3; centred on the beat
IN_WINDOW = np.abs(BEAT_TIMES_S) <= IMPACT_WINDOW_S / 2 + 1e-9
_SMOOTHING_S = 0.004  # a Gaussian's deviation: a frame at 250 Hz, and half of a contact
_LEAST_REBOUND_S = 0.04  # that must be recorded


class Beat(NamedTuple):
    """The tip round a beat, smoothed, at BEAT_TIMES_S."""

    offset_m: Array  # (n, 3) from where it struck
    velocity_m_s: Array  # (n,) upward
    acceleration_m_s2: Array


@dataclass(frozen=True, kw_only=True, eq=False)
class Stroke:
    """A mallet's way from one impact to the next, which is its beat and gives it its labels."""

    motion: Motion
    mallet: MalletPath
    number: int  # from 1, for each mallet
    start_s: float
    beat_s: float
    labels: dict[str, str] = field(default_factory=dict)

    @cached_property
    def struck_m(self) -> Array:
        return np.asarray(self.mallet.at(np.array([self.beat_s]))[0])

    @cached_property
    def cycle_m(self) -> Array:
        """(len(PHASES), 3) from where it struck."""
        return np.asarray(
            self.mallet.at(self.start_s + PHASES * (self.beat_s - self.start_s)) - self.struck_m
        )

    @cached_property
    def beat(self) -> Beat:
        from scipy.ndimage import gaussian_filter1d

        time_s, last_s = self.beat_s + BEAT_TIMES_S, self.mallet.last_s
        # A recording that stops during the rebound is carried on at its last speed.
        earlier_m, last_m = self.mallet.at(np.array([last_s - 0.02, last_s]))
        beyond_m = np.outer((time_s - last_s).clip(min=0), (last_m - earlier_m) / 0.02)
        width = max(_SMOOTHING_S, 0.5 / self.mallet.rate_hz) / STEP_S
        offset_m = gaussian_filter1d(self.mallet.at(time_s) + beyond_m - self.struck_m, width, axis=0)
        velocity_m_s = np.gradient(offset_m[:, 2], STEP_S)
        return Beat(offset_m, velocity_m_s, np.gradient(velocity_m_s, STEP_S))


def cut_strokes(motion: Motion) -> list[Stroke]:
    """In order of time. Those that were not seen whole are left out, with a remark."""
    strokes, n_unseen = [], 0
    for mallet in motion.mallets:
        unseen_s = [*mallet.lost_s, (mallet.last_s, np.inf)]
        for number, (start_s, beat_s) in enumerate(pairwise(mallet.impacts_s.tolist()), 1):
            next_gap_s, _ = unseen_s[bisect_right(unseen_s, start_s, key=lambda gap_s: gap_s[1])]
            if next_gap_s < beat_s + _LEAST_REBOUND_S:
                n_unseen += 1
            else:
                strokes.append(
                    Stroke(motion=motion, mallet=mallet, number=number, start_s=start_s, beat_s=beat_s)
                )
    if n_unseen:
        motion.remarks.append(f"Strokes left out, since a long gap or the end cuts them: {n_unseen}.")
    elif not strokes:
        motion.remarks.append("It has no whole stroke: one runs from a mallet's impact to its next.")
    return sorted(strokes, key=lambda stroke: stroke.beat_s)
