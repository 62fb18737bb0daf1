"""The bars that a score's notes lie in."""

import math
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate, islice

import numpy as np

from busk.export.lesson.records import Bar, Clock
from busk.score.score import Score
from busk.score.tempo import UNTIMED, Tempo, TempoMap

MOST_BARS = 20_000  # past this a score has none: its tempo or its metre cannot be meant
EARLY_QUARTERS = 0.06  # a player's note this far ahead of a beat still belongs to it; an estimate
# For guessing a tempo; all are estimates.
_TEMPI_BPM, _EASY_BPM, _MOST_HEARD, _ON_TIME_QUARTERS = np.arange(50, 181), 100, 400, 0.03
_WORTH = {1: 1.0, 2: 0.8, 4: 0.55, 3: 0.35}  # of a note that falls on a beat's division into so many


@dataclass(frozen=True, kw_only=True)
class Measure:
    timed: Bar
    metre: str
    groups: list[float]  # the lengths, in quarters, of the stretches whose notes are beamed together


def tempo_map_of(score: Score) -> TempoMap:
    """A score that has none is given the tempo, in 4/4, that puts the most of its notes on plain beats."""
    if score.tempo_map or not score.notes:
        return score.tempo_map or UNTIMED
    times_s = np.unique([note.time_s for note in score.notes[:_MOST_HEARD]]) - score.notes[0].time_s
    quarters = times_s * _TEMPI_BPM[:, None] / 60
    fits = np.max(
        [
            worth * (abs(quarters * cells - np.rint(quarters * cells)) < cells * _ON_TIME_QUARTERS)
            for cells, worth in _WORTH.items()
        ],
        axis=0,
    )
    bpm = _TEMPI_BPM[np.argmax(fits.mean(axis=1) * np.exp(-(np.log2(_TEMPI_BPM / _EASY_BPM) ** 2) / 2))]
    return TempoMap(tempos=[Tempo(score.notes[0].time_s, 0.0, 60 / float(bpm))], metres=UNTIMED.metres)


def time_at(tempo_map: TempoMap, quarter: float) -> float:
    tempos = tempo_map.tempos
    tempo = tempos[max(bisect_right(tempos, quarter, key=lambda tempo: tempo.quarter) - 1, 0)]
    return tempo.time_s + (quarter - tempo.quarter) * tempo.quarter_s


def bars_of(score: Score, tempo_map: TempoMap, clock: Clock) -> list[Measure]:
    """From the one in which the take begins, to the last that is played. A pattern keeps its empty ones."""
    ends = [
        tempo_map.quarter_at(note.time_s)
        + max(note.written.quarters if note.written else 0, 2 * EARLY_QUARTERS)
        for note in score.notes
    ]
    end = tempo_map.quarter_at(score.length_s) if score.length_s else max(ends, default=0.0)
    start = tempo_map.quarter_at(clock.score_s(0.0))
    if score.notes and not score.length_s:
        start = tempo_map.quarter_at(score.notes[0].time_s) + EARLY_QUARTERS
    frames = list(islice(_frames(tempo_map, end), MOST_BARS + 1))
    numbers = tempo_map.bar_numbers
    return [
        _measure(numbers[index] if index < len(numbers) else index + 1, *frame, tempo_map, clock)
        for index, frame in enumerate(frames if len(frames) <= MOST_BARS else [])
        if frame[0] + frame[1] > start
    ]


def _frames(tempo_map: TempoMap, end: float) -> Iterator[tuple[float, float, float]]:
    """Where each bar starts, how long it is, and how long its beat is, all in quarters."""
    limits = [*(metre.quarter for metre in tempo_map.metres[1:]), math.inf]
    for metre, limit in zip(tempo_map.metres, limits, strict=True):
        length, count = metre.beats * metre.beat_quarters, 0
        while (quarter := metre.quarter + count * length) < min(limit, end) - 1e-4:
            yield quarter, min(length, limit - quarter), metre.beat_quarters
            count += 1


def _measure(
    number: int, quarter: float, quarters: float, beat: float, tempo_map: TempoMap, clock: Clock
) -> Measure:
    whole = Fraction(quarters / 4).limit_denominator(192)
    unit = math.lcm(max(round(4 / beat), 1), whole.denominator)
    beats = max(round(whole * unit), 1)
    is_compound = unit == 8 and beats % 3 == 0
    pulse = 1.5 if is_compound and beats > 3 else max(4 / unit, quarters / 32)
    pulses = [quarter + n * pulse for n in range(math.ceil(quarters / pulse - 1e-6))]
    timed = Bar(
        number=number,
        start_s=clock.at(time_at(tempo_map, quarter)),
        end_s=clock.at(time_at(tempo_map, quarter + quarters)),
        quarter=round(quarter, 6),
        quarters=round(quarters, 6),
        beats_s=[clock.at(time_at(tempo_map, each)) for each in pulses],
    )
    return Measure(
        timed=timed, metre=f"{beats}/{unit}", groups=_groups(quarters, 1.5 if is_compound else 1.0)
    )


def _groups(quarters: float, usual: float) -> list[float]:
    """An eighth that is left over joins the last, as in 7/8."""
    groups = [usual] * min(int(quarters / usual + 1e-6), 256)
    rest = round(quarters - sum(groups), 6)
    if groups and rest == 0.5 and usual == 1:
        return [*groups[:-1], 1.5]
    return [*groups, rest] if rest > 0 else groups


def group_starts(measure: Measure) -> list[float]:
    return list(accumulate(measure.groups[:-1], initial=measure.timed.quarter))
