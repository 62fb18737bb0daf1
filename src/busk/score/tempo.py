"""Tempo and metre: from seconds to bars and beats."""

import math
from bisect import bisect_right
from dataclasses import dataclass, field
from typing import NamedTuple

# A player's note this far ahead of a beat still belongs to it: half of a thirty-second note.
_EARLY_QUARTERS = 1 / 16


class Tempo(NamedTuple):
    time_s: float
    quarter: float  # quarter notes from the start
    quarter_s: float  # the length of one


class Metre(NamedTuple):
    quarter: float  # where it begins, which is always on a new bar
    beats: int
    beat_quarters: float


@dataclass(frozen=True, kw_only=True)
class TempoMap:
    tempos: list[Tempo]  # in order, the first at 0
    metres: list[Metre]  # likewise
    bar_numbers: list[int] = field(default_factory=list)  # as printed, for each bar in the order of playing

    def quarter_at(self, time_s: float) -> float:
        tempo = self.tempos[max(bisect_right(self.tempos, time_s, key=lambda tempo: tempo.time_s) - 1, 0)]
        return tempo.quarter + (time_s - tempo.time_s) / tempo.quarter_s

    def bar_and_beat(self, time_s: float) -> tuple[int, int]:
        """Both counted from 1."""
        quarter = self.quarter_at(time_s) + _EARLY_QUARTERS
        bars, metre = 0, self.metres[0]
        for following in self.metres[1:]:
            if following.quarter > quarter:
                break
            bars += math.ceil(
                (following.quarter - metre.quarter) / (metre.beats * metre.beat_quarters) - 1e-9
            )
            metre = following
        bar, beat = divmod(int((quarter - metre.quarter) / metre.beat_quarters), metre.beats)
        bar += bars
        if self.bar_numbers:
            return self.bar_numbers[min(max(bar, 0), len(self.bar_numbers) - 1)], beat + 1
        return bar + 1, beat + 1


UNTIMED = TempoMap(tempos=[Tempo(0.0, 0.0, 0.5)], metres=[Metre(0.0, 4, 1.0)])  # as MIDI assumes
