"""A MIDI file's ticks as seconds."""

import numpy as np

from busk.core.errors import BuskError
from busk.core.units import Array
from busk.score.score import TIME_DECIMALS
from busk.score.smf import TEMPO, TIME_SIGNATURE, MidiFile
from busk.score.tempo import Metre, Tempo, TempoMap

_USUAL_QUARTER_S = 0.5  # the standard's default: 120 beats a minute, in 4/4
_MOST_BEAT_POWER = 7  # a beat of 128th notes; anything shorter is a damaged byte


class Clock:
    def __init__(self, midi: MidiFile, name: str) -> None:
        self._midi = midi
        lengths = [track.end_tick if midi.is_sequential else 0 for track in midi.tracks]
        self._starts: list[int] = np.cumsum([0, *lengths]).tolist()[:-1]
        tick_s = self._tick_lengths_s(name) if midi.ticks_per_quarter else {0: 1 / midi.ticks_per_s}
        self._change_ticks = np.array(sorted(tick_s))
        self._tick_s = np.array([tick_s[tick] for tick in sorted(tick_s)])
        self._change_s = np.append(0.0, np.cumsum(np.diff(self._change_ticks) * self._tick_s[:-1]))

    def seconds(self, track: int, ticks: Array) -> Array:
        ticks = ticks + self._starts[track]
        change = np.searchsorted(self._change_ticks, ticks, side="right") - 1
        time_s = self._change_s[change] + (ticks - self._change_ticks[change]) * self._tick_s[change]
        return np.asarray(np.round(time_s, TIME_DECIMALS))

    def tempo_map(self) -> TempoMap | None:
        per_quarter = self._midi.ticks_per_quarter
        if not per_quarter:
            return None
        metres = dict.fromkeys([0, *self._starts], (4, 1.0))
        for tick, content in self._events(TIME_SIGNATURE):
            if len(content) >= 2 and content[0] and content[1] <= _MOST_BEAT_POWER:
                metres[tick] = (content[0], 4 / 2 ** content[1])
        tempos = np.column_stack(
            [self._change_s, self._change_ticks / per_quarter, self._tick_s * per_quarter]
        )
        return TempoMap(
            tempos=[Tempo(*row) for row in tempos.tolist()],
            metres=[Metre(tick / per_quarter, *metres[tick]) for tick in sorted(metres)],
        )

    def _tick_lengths_s(self, name: str) -> dict[int, float]:
        """By the tick at which each begins. Each pattern of a type 2 file starts from the default."""
        quarter_s = dict.fromkeys([0, *self._starts], _USUAL_QUARTER_S)
        for tick, content in self._events(TEMPO):
            quarter_s[tick] = int.from_bytes(content[:3]) / 1e6
            if len(content) < 3 or not quarter_s[tick]:
                raise BuskError(
                    f"{name}, tick {tick}: a tempo gives the beat no length. Delete that tempo event."
                )
        return {tick: length_s / self._midi.ticks_per_quarter for tick, length_s in quarter_s.items()}

    def _events(self, kind: int) -> list[tuple[int, bytes]]:
        return [
            (start + tick, content)
            for start, track in zip(self._starts, self._midi.tracks, strict=True)
            for tick, found, content in track.metas
            if found == kind
        ]
