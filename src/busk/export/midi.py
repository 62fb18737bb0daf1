"""Standard MIDI Files, with the score's tempo map."""

import math
import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from busk.score import smf
from busk.score.smf import DRUM_CHANNEL
from busk.score.tempo import Metre, Tempo, TempoMap

TICKS_PER_QUARTER = 9600  # 50 microseconds at 120 beats a minute, so that a player's timing survives
_USUAL = TempoMap(tempos=[Tempo(0.0, 0.0, 0.5)], metres=[Metre(0.0, 4, 1.0)])
_CHANNELS = [channel for channel in range(16) if channel != DRUM_CHANNEL]
_SHORTEST_S = 0.06  # for a note with no length of its own
_MOST_MICROSECONDS, _MOST_DELTA = 2**24 - 1, 2**28 - 1
_TEXT = 0x01
_WHOLE_CLOCKS = 96  # MIDI clocks in a whole note


class MidiNote(NamedTuple):
    time_s: float
    duration_s: float
    pitch: int
    velocity: int


@dataclass(frozen=True, kw_only=True)
class MidiTrack:
    name: str
    notes: list[MidiNote]
    program: int | None = None  # General MIDI's, from 0; None for drums
    controllers: dict[int, list[tuple[float, int]]] = field(default_factory=dict)  # times and values


class Midi(NamedTuple):
    tracks: list[MidiTrack]
    tempo_map: TempoMap | None


def midi_bytes(tracks: Sequence[MidiTrack], tempo_map: TempoMap | None = None) -> bytes:
    """Type 1. Tracks have a channel each; past the fifteenth, they share one that has their program."""
    tempo_map = _writable(tempo_map or _USUAL)
    programs: dict[int, int] = {}
    chunks = [_chunk(_conductor(tempo_map))]
    for track in tracks:
        channel = DRUM_CHANNEL if track.program is None else _channel(track.program, programs)
        chunks.append(_chunk(_events(track, channel, tempo_map)))
    return struct.pack(">4sIHHH", b"MThd", 6, 1, len(chunks), TICKS_PER_QUARTER) + b"".join(chunks)


def _channel(program: int, programs: dict[int, int]) -> int:
    free = [channel for channel in _CHANNELS if channel not in programs]
    channel = free[0] if free else min(programs, key=lambda channel: abs(programs[channel] - program))
    programs.setdefault(channel, program)
    return channel


def _writable(tempo_map: TempoMap) -> TempoMap:
    """With its changes on ticks and its beats in whole microseconds, as a reader will have them."""
    tempos: list[Tempo] = []
    for tempo in tempo_map.tempos:
        quarter = round(tempo.quarter * TICKS_PER_QUARTER) / TICKS_PER_QUARTER
        time_s = tempos[-1].time_s + (quarter - tempos[-1].quarter) * tempos[-1].quarter_s if tempos else 0.0
        microseconds = min(max(round(tempo.quarter_s * 1e6), 1), _MOST_MICROSECONDS)
        tempos.append(Tempo(time_s, quarter, microseconds / 1e6))
    return TempoMap(tempos=tempos, metres=tempo_map.metres)


def _conductor(tempo_map: TempoMap) -> Iterable[tuple[int, bytes]]:
    for metre in tempo_map.metres:
        power = max(round(math.log2(4 / metre.beat_quarters)), 0)
        felt = 3 if metre.beats % 3 == 0 and metre.beats > 3 and power > 2 else 1  # 6/8 has two clicks
        signature = bytes([min(metre.beats, 255), power, max(felt * _WHOLE_CLOCKS >> power, 1), 8])
        yield round(metre.quarter * TICKS_PER_QUARTER), _meta(smf.TIME_SIGNATURE, signature)
    for tempo in tempo_map.tempos:
        microseconds = round(tempo.quarter_s * 1e6).to_bytes(3)
        yield round(tempo.quarter * TICKS_PER_QUARTER), _meta(smf.TEMPO, microseconds)


def _events(track: MidiTrack, channel: int, tempo_map: TempoMap) -> Iterable[tuple[int, bytes]]:
    def tick(time_s: float) -> int:
        return max(round(tempo_map.quarter_at(time_s) * TICKS_PER_QUARTER), 0)

    yield 0, _meta(smf.TRACK_NAME, track.name.encode(errors="replace"))
    if track.program is not None:
        yield 0, bytes([smf.PROGRAM | channel, track.program])
    for number, changes in track.controllers.items():
        for time_s, value in changes:
            yield tick(time_s), bytes([smf.CONTROLLER | channel, number, value])
    notes, next_ticks, ends = sorted(track.notes), dict[int, int](), []
    for note in reversed(notes):  # each ends by the time that its key is struck again
        end = tick(note.time_s + (note.duration_s or _SHORTEST_S))
        ends.append(min(max(end, tick(note.time_s) + 1), next_ticks.get(note.pitch, end + 1)))
        next_ticks[note.pitch] = tick(note.time_s)
    for note, end in zip(notes, reversed(ends), strict=True):
        yield tick(note.time_s), bytes([smf.NOTE_ON | channel, note.pitch, min(max(note.velocity, 1), 127)])
        yield end, bytes([smf.NOTE_OFF | channel, note.pitch, 64])


def _chunk(events: Iterable[tuple[int, bytes]]) -> bytes:
    data, last = bytearray(), 0
    for tick, event in sorted(events, key=lambda each: each[0]):
        while tick - last > _MOST_DELTA:
            data += _quantity(_MOST_DELTA) + _meta(_TEXT, b"")
            last += _MOST_DELTA
        data += _quantity(tick - last) + event
        last = tick
    data += b"\0" + _meta(smf.END_OF_TRACK, b"")
    return struct.pack(">4sI", b"MTrk", len(data)) + data


def _meta(kind: int, content: bytes) -> bytes:
    return bytes([0xFF, kind]) + _quantity(len(content)) + content


def _quantity(number: int) -> bytes:
    """Seven bits a byte, with the top bit set on all but the last."""
    shifts = range((max(number.bit_length(), 1) - 1) // 7 * 7, -1, -7)
    return bytes(number >> shift & 0x7F | 0x80 * (shift > 0) for shift in shifts)
