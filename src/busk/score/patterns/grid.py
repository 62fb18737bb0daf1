"""Any drum score as bars of cells: each beat gets the plainest division that holds its notes."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from busk.core.errors import BuskError
from busk.score.patterns.pattern import (
    FASTEST_BPM,
    MOST_BEATS,
    MOST_PATTERN_BARS,
    SLOWEST_BPM,
    PatternBar,
    is_even,
)
from busk.score.score import Score
from busk.score.tempo import UNTIMED, TempoMap

_PLAIN, _RARE = (1, 2, 4, 3, 6, 8), (5, 12, 7, 16, 9, 10)  # divisions of a beat, from the plainest
_EXACT_SHARE = 0.75  # of the notes; about a third of a person's are on some cell by chance
_EXACT_QUARTERS = 0.004  # 2 ms at 120 beats a minute
_NEAR_QUARTERS = 0.07  # how far a person strays from a cell that they mean; an estimate
_TOGETHER_QUARTERS = 0.06  # two notes of one drum that are closer than this may share a cell


class Placed(NamedTuple):
    note: int  # its index in the score
    cell: int  # from the start of its bar
    shift: float  # how late it is, in cells


class GridBar(NamedTuple):
    unit: int  # the note that is a beat
    cells: tuple[int, ...]  # of each beat; 3 is a triplet
    bpm: float  # quarter notes a minute
    notes: list[Placed]

    @property
    def beats(self) -> int:
        return len(self.cells)


class _Frame(NamedTuple):
    quarter: float  # at which the bar starts
    beats: int
    unit: int


def grid_of(score: Score) -> list[GridBar]:
    """From the score's start to its end. Pitched notes are left out, and swing is undone."""
    tempo_map = score.tempo_map or UNTIMED
    quarters = {
        index: tempo_map.quarter_at(note.time_s)
        for index, note in enumerate(score.notes)
        if note.map != "pitched"
    }
    last = max(quarters.values(), default=0.0)
    end = tempo_map.quarter_at(score.length_s) - _EXACT_QUARTERS if score.length_s else last + _NEAR_QUARTERS
    frames = list(_frames(tempo_map, end, score.name))
    starts, within = [frame.quarter for frame in frames], [dict[int, float]() for _ in frames]
    fitter = _Fitter(score, list(quarters.values()))
    for index, quarter in quarters.items():
        bar = max(bisect_right(starts, quarter + fitter.early(quarter)) - 1, 0)
        within[bar][index] = quarter - starts[bar]
    return [fitter.bar(frame, own, _bpm(tempo_map, frame)) for frame, own in zip(frames, within, strict=True)]


def usual_cells(bars: list[GridBar], unit: int) -> int:
    """The division that most beats of that note can share, and that leaves room to add notes."""
    counts = Counter(count for bar in bars if bar.unit == unit for count in bar.cells)
    sixteenths = max(16 // unit, 1)
    shared = {
        cells: sum(n for count, n in counts.items() if cells % count == 0)
        for cells in (sixteenths, 3, 6, 2 * sixteenths)
    }
    return next(cells for cells, n in shared.items() if n >= 0.8 * max(shared.values()))


def _frames(tempo_map: TempoMap, end: float, name: str) -> Iterator[_Frame]:
    limits, count = [*(metre.quarter for metre in tempo_map.metres[1:]), math.inf], 0
    for metre, limit in zip(tempo_map.metres, limits, strict=True):
        quarter = metre.quarter
        while quarter < min(limit - _EXACT_QUARTERS, end) or not count:
            length = min(metre.beats * metre.beat_quarters, limit - quarter) or metre.beat_quarters
            beats, unit = _metre(length, metre.beat_quarters)
            for first in range(0, beats, MOST_BEATS):
                if (count := count + 1) > MOST_PATTERN_BARS:
                    raise BuskError(
                        f"{name}: it would take over {MOST_PATTERN_BARS:,} bars. Check its tempo and metre."
                    )
                yield _Frame(quarter + first * 4 / unit, min(beats - first, MOST_BEATS), unit)
            quarter += length


def _metre(quarters: float, beat_quarters: float) -> tuple[int, int]:
    """A bar that is cut short may need a smaller beat than its own."""
    for unit in (round(4 / beat_quarters), 4, 8, 16):
        beats = round(quarters * unit / 4)
        if beats and 1 <= unit <= 192 and abs(4 * beats / unit - quarters) < _EXACT_QUARTERS:
            return beats, unit
    whole = max(Fraction(quarters / 4).limit_denominator(192), Fraction(1, 192))
    return whole.numerator, whole.denominator


def _bpm(tempo_map: TempoMap, frame: _Frame) -> float:
    """The bar's mean, so that every bar starts when it did."""

    def time_s(quarter: float) -> float:
        tempos = tempo_map.tempos
        tempo = tempos[max(bisect_right(tempos, quarter, key=lambda tempo: tempo.quarter) - 1, 0)]
        return tempo.time_s + (quarter - tempo.quarter) * tempo.quarter_s

    quarters = 4 * frame.beats / frame.unit
    length_s = max(time_s(frame.quarter + quarters) - time_s(frame.quarter), 1e-6)
    return round(min(max(60 * quarters / length_s, SLOWEST_BPM), FASTEST_BPM), 4)


class _Fitter:
    """A person's timing would now and then fit a septuplet by chance, so only a machine's is given one."""

    def __init__(self, score: Score, quarters: list[float]) -> None:
        self._swing, self._notes = score.swing, score.notes
        self._is_exact = sum(map(self._is_on_a_cell, quarters)) >= _EXACT_SHARE * len(quarters)

    def early(self, quarter: float) -> float:
        """How far ahead of a beat this note may be, and still belong to it."""
        return _EXACT_QUARTERS if self._is_exact and self._is_on_a_cell(quarter) else _NEAR_QUARTERS

    def bar(self, frame: _Frame, quarters: dict[int, float], bpm: float) -> GridBar:
        """`quarters` has each note's place in the bar, by its index."""
        length, beats = 4 / frame.unit, [list[int]() for _ in range(frame.beats)]
        for index, quarter in quarters.items():
            beat = int((quarter + self.early(quarter)) / length)
            beats[min(max(beat, 0), frame.beats - 1)].append(index)
        cells = tuple(
            self._cells([(self._notes[n].pitch, quarters[n]) for n in own], length) for own in beats
        )
        spans, notes, first = list(PatternBar(unit=frame.unit, cells=cells).spans(self._swing)), [], 0
        for count, own in zip(cells, beats, strict=True):
            notes += [_place(index, quarters[index], spans, range(first, first + count)) for index in own]
            first += count
        return GridBar(frame.unit, cells, bpm, notes)

    def _is_on_a_cell(self, quarter: float) -> bool:
        return any(self._fits([(0, quarter % 1)], 1.0, count, _EXACT_QUARTERS) for count in _PLAIN + _RARE)

    def _cells(self, hits: list[tuple[int, float]], length: float) -> int:
        """Each hit is a pitch and its place. Loose playing gets four cells, if no drum needs more."""
        trials = [(count, _EXACT_QUARTERS) for count in _PLAIN + _RARE if self._is_exact]
        trials += [(count, _NEAR_QUARTERS) for count in _PLAIN[:4]]
        trials += [(4, math.inf), *((count, _NEAR_QUARTERS) for count in _PLAIN[4:])]
        fitting = (count for count, tolerance in trials if self._fits(hits, length, count, tolerance))
        return next(fitting, 8 * math.ceil(length))

    def _fits(self, hits: list[tuple[int, float]], length: float, count: int, tolerance: float) -> bool:
        step, taken = length / count, dict[tuple[int, int], float]()
        for pitch, quarter in hits:
            place = self._swing.straight(quarter) if is_even(count) else quarter
            beat = math.floor((place + min(tolerance, _NEAR_QUARTERS)) / length)
            cell = min(round(place / step), (beat + 1) * count - 1)
            is_shared = abs(taken.setdefault((pitch, cell), quarter) - quarter) > _TOGETHER_QUARTERS
            if abs(place - cell * step) > tolerance or is_shared:
                return False
        return True


def _place(index: int, quarter: float, spans: list[tuple[float, float]], cells: range) -> Placed:
    cell = min(cells, key=lambda cell: abs(spans[cell][0] - quarter))
    late = quarter - spans[cell][0]
    shift = 0.0 if abs(late) < _EXACT_QUARTERS / 100 else min(max(late / spans[cell][1], -1), 1)
    return Placed(index, cell, round(shift, 4))
