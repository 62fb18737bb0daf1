"""Each stroke of the bow: when it sets off and stops, and how fast it goes. `bowing.py` says why."""

import math
from dataclasses import dataclass

import numpy as np

from busk.core.easing import ease
from busk.core.pianism import POSE_S
from busk.core.units import Array
from busk.instruments.strings.bowed import Bowed
from busk.playing.smoothing import smooth
from busk.playing.strings.motion.beats import Beat

RISE_PERIODS, SPEAKING_PERIODS = 6.4, 3.9  # from rest to full speed, and to the first slip
SHORTEST_RISE_S, FALL_S, RELEASE_S = 0.025, 0.02, 0.06  # estimates; the last is before a rest
# A long note starts this much slower and lighter, and grows. Fitted to the rise of recorded violins.
BLOOM, BLOOM_S, BLOOMING_NOTE_S = 0.6, 0.15, 0.45


@dataclass(kw_only=True, slots=True)
class Sweep:
    """One stroke of the bow."""

    beats: list[Beat]
    period_s: float  # of its first chord's lowest note
    begin_s: float
    rise_s: float
    end_s: float = 0.0
    fall_s: float = FALL_S


def sweeps_of(beats: list[Beat], piece: Bowed) -> list[Sweep]:
    """A stroke sets off early, so that its string speaks on the note; with too little time, it is hurried."""
    sweeps: list[Sweep] = []
    for n, beat in enumerate(beats):
        period_s = float(1 / piece.pitch_hz(min(stroke.pitch for stroke, _ in beat.strokes)))
        if beat.first.is_slurred and sweeps:
            sweeps[-1].beats.append(beat)
            beat.ready_s = beat.time_s - period_s / 2
        else:
            lead_s = min(
                SPEAKING_PERIODS * period_s, 0.45 * (beat.time_s - beats[n - 1].time_s) if n else 1.0
            )
            rise_s = max(RISE_PERIODS * lead_s**2 / SPEAKING_PERIODS**2 / period_s, SHORTEST_RISE_S)
            sweeps.append(Sweep(beats=[beat], period_s=period_s, begin_s=beat.time_s - lead_s, rise_s=rise_s))
            beat.ready_s = beat.time_s - lead_s - 0.006
        sweeps[-1].end_s = max(sweeps[-1].end_s, beat.end_s)
    for sweep, later in zip(sweeps, [*sweeps[1:], None], strict=False):
        next_s = later.begin_s if later else math.inf
        sweep.fall_s = min(
            RELEASE_S if next_s > sweep.end_s + RELEASE_S else FALL_S,
            (sweep.end_s - sweep.beats[-1].time_s) / 3,
        )
        sweep.end_s = min(sweep.end_s, next_s)
    return sweeps


def sweep_speeds(
    sweep: Sweep, time_s: Array, at_m: float, hair_m: tuple[float, float]
) -> tuple[Array, Array, Array]:
    """The speed that the notes ask for, as far as the hair allows; and its shares in starting and ending."""
    wanted_m_s = np.empty(len(time_s))
    for n, beat in enumerate(sweep.beats):
        stop_s = (
            sweep.beats[n + 1].time_s if n + 1 < len(sweep.beats) else max(sweep.end_s, beat.time_s + 0.02)
        )
        own, (start_m, end_m) = (
            slice(np.searchsorted(time_s, beat.time_s) if n else 0, None),
            beat.first.bow_m,
        )
        swell = np.interp(time_s[own] - beat.time_s, *np.transpose(beat.first.swell or [(0, 1)])).clip(
            0.15, 4
        )
        mean = swell[: max(round((stop_s - beat.time_s) / POSE_S), 1)].mean() if len(swell) else 1.0
        wanted_m_s[own] = abs(end_m - start_m) / max(stop_s - beat.time_s, 0.02) * swell / mean
    if len(sweep.beats) > 1 or sweep.beats[0].first.swell:
        wanted_m_s = smooth(wanted_m_s, max(0.03, 4 * sweep.period_s) / POSE_S)
    depth = BLOOM * np.clip((sweep.beats[0].end_s - sweep.begin_s) / BLOOMING_NOTE_S - 1, 0, 1)
    depth *= np.interp(sweep.period_s, (0.004, 0.007), (1, 0))  # a low note would speak late
    wanted_m_s *= 1 - depth * np.exp(-np.maximum(time_s - sweep.begin_s, 0) / BLOOM_S)
    rise, fall = (
        np.clip((time_s - sweep.begin_s) / sweep.rise_s, 0, 1),
        ease((sweep.end_s - time_s) / sweep.fall_s),
    )
    way, travel_m = sweep.beats[0].first.way, POSE_S * float((wanted_m_s * rise * fall).sum()) + 1e-6
    share = np.clip(way * (sweep.beats[-1].first.bow_m[1] - at_m) / travel_m, 0.85, 1.15)
    room_m = max(hair_m[1] + 0.03 - at_m if way > 0 else at_m - hair_m[0] + 0.03, 0.003)
    return wanted_m_s * min(share, room_m / travel_m), rise, fall
