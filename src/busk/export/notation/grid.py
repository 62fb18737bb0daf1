"""A performance's times on a grid of bars, and its pitches in a key."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from busk.score.musicxml.staves import SHARPS
from busk.score.tempo import Metre, Tempo, TempoMap

TICKS = 8  # to a quarter: the grid is of thirty-second notes at the finest
_CHORD_S = 0.025
_MOST_COLLIDING = 0.02  # of the gaps between chords, which a grid of sixteenths may lose
_SLOWEST_QUARTER_S = 0.8
_TYPES = {32: "whole", 16: "half", 8: "quarter", 4: "eighth", 2: "16th", 1: "32nd"}


class GridBar(NamedTuple):
    start: int  # in ticks
    end: int
    beats: int
    beat_type: int


class Grid:
    def __init__(self, tempo_map: TempoMap | None, times_s: list[float]) -> None:
        gaps = [(a, b) for a, b in pairwise(times_s) if b - a > _CHORD_S]
        self._map = tempo_map or _guess_tempo([b - a for a, b in gaps], times_s[0])
        self.step = 2
        if sum(self.tick(a) == self.tick(b) for a, b in gaps) > _MOST_COLLIDING * len(gaps):
            self.step = 1

    def tick(self, time_s: float) -> int:
        return max(round(self._map.quarter_at(time_s) * TICKS / self.step) * self.step, 0)

    def tempo_at(self, tick: int) -> float:
        tempos = self._map.tempos
        return 60 / tempos[max(bisect_right(tempos, tick / TICKS, key=lambda t: t.quarter) - 1, 0)].quarter_s

    def bars(self, first: int, last: int) -> Iterator[GridBar]:
        """Those from the one with the tick `first` to the one with the tick before `last`."""
        starts = [round(metre.quarter * TICKS) for metre in self._map.metres]
        for metre, start, limit in zip(self._map.metres, starts, [*starts[1:], math.inf], strict=True):
            length = max(round(metre.beats * metre.beat_quarters * TICKS), 1)
            start += max(first - start, 0) // length * length
            while start < min(limit, last):
                end = int(min(start + length, limit))
                if end > first:
                    yield GridBar(start, end, metre.beats, round(4 / metre.beat_quarters))
                start = end


def _guess_tempo(gaps_s: list[float], first_s: float) -> TempoMap:
    """The usual gap between chords is taken for a quarter, an eighth or a sixteenth."""
    usual_s = median(gaps_s) if gaps_s else 0.5
    near_s = [gap_s for gap_s in gaps_s if abs(gap_s / usual_s - 1) < 0.1] or [usual_s]
    usual_s = sum(near_s) / len(near_s)
    quarter_s = usual_s * 2 ** math.floor(math.log2(_SLOWEST_QUARTER_S / usual_s))
    return TempoMap(tempos=[Tempo(first_s, 0.0, quarter_s)], metres=[Metre(0.0, 4, 1.0)])


def note_values(at: int, ticks: int) -> Iterator[tuple[int, str, bool]]:
    """A length from that place in a bar, as ticks, type and dot of notes that hide no beat."""
    while ticks:
        plain = next(value for value in _TYPES if value <= ticks and at % min(value, TICKS) == 0)
        is_dotted = plain > 1 and ticks >= plain * 3 // 2 and at % min(2 * plain, TICKS) == 0
        value = plain * 3 // 2 if is_dotted else plain
        yield value, _TYPES[plain], is_dotted
        at, ticks = at + value, ticks - value


def best_key(pitches: list[int]) -> int:
    """The signature, in sharps, that leaves the fewest accidentals."""
    counts = Counter(pitch * 7 % 12 for pitch in pitches)  # by place in the circle of fifths
    return max(range(-6, 7), key=lambda key: (sum(counts[(key + n) % 12] for n in range(-1, 6)), -abs(key)))


def spell(pitch: int, fifths: int) -> tuple[str, int, int]:
    """Its letter, its accidental and its octave, as near to the key as the circle of fifths has it."""
    place = (pitch * 7 - fifths + 3) % 12 + fifths - 3
    step, alter = SHARPS[(place + 1) % 7], (place + 1) // 7
    return step, alter, (pitch - alter) // 12 - 1
