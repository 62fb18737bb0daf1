"""Bending a score's time, so that its notes, its pedals and its bars stay together."""

from bisect import bisect_right
from dataclasses import replace

import msgspec

from busk.score.score import TIME_DECIMALS, Controller, Note, Score, Strike
from busk.score.tempo import Tempo, TempoMap


def warp(score: Score, knots: list[tuple[float, float]]) -> Score:
    """`knots` are rising pairs of an old time and its new one. Beyond them, time runs as it did."""
    clock = _Clock(knots)
    return replace(
        score,
        notes=[clock.note(note) for note in score.notes],
        pedals={
            part: {
                pedal: Controller(time_s=list(map(clock.rounded, moves.time_s)), value=moves.value)
                for pedal, moves in own.items()
            }
            for part, own in score.pedals.items()
        },
        tempo_map=score.tempo_map and clock.tempo_map(score.tempo_map),
    )


class _Clock:
    def __init__(self, knots: list[tuple[float, float]]) -> None:
        self._knots, self._olds_s = knots, [old_s for old_s, _ in knots]

    def _slope(self, count: int) -> float:
        """After so many knots."""
        if not 0 < count < len(self._knots):
            return 1.0
        (old_s, new_s), (next_old_s, next_new_s) = self._knots[count - 1 : count + 1]
        return (next_new_s - new_s) / (next_old_s - old_s)

    def _new_s(self, time_s: float) -> float:
        count = bisect_right(self._olds_s, time_s)
        old_s, new_s = self._knots[max(count - 1, 0)]
        return new_s + (time_s - old_s) * self._slope(count)

    def rounded(self, time_s: float) -> float:
        return round(self._new_s(time_s), TIME_DECIMALS)

    def _span_s(self, start_s: float, length_s: float) -> float:
        return round(self.rounded(start_s + length_s) - self.rounded(start_s), TIME_DECIMALS)

    def note(self, note: Note) -> Note:
        start_s = note.time_s
        return msgspec.structs.replace(
            note,
            time_s=self.rounded(start_s),
            duration_s=self._span_s(start_s, note.duration_s),
            strikes=tuple(
                Strike(self._span_s(start_s, after_s), self._span_s(start_s + after_s, length_s), step)
                for after_s, length_s, step in note.strikes
            ),
        )

    def tempo_map(self, old: TempoMap) -> TempoMap:
        starts_s = [tempo.time_s for tempo in old.tempos]
        tempos = []
        for time_s in sorted({*starts_s, *(old_s for old_s in self._olds_s if old_s > starts_s[0])}):
            quarter_s = old.tempos[bisect_right(starts_s, time_s) - 1].quarter_s
            slope = self._slope(bisect_right(self._olds_s, time_s))
            tempos.append(Tempo(self._new_s(time_s), old.quarter_at(time_s), quarter_s * slope))
        return replace(old, tempos=tempos)
