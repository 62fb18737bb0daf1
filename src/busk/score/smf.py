"""The bytes of a Standard MIDI File, taken apart into tracks of events."""

import re
from array import array
from dataclasses import dataclass, field

from busk.core.errors import BuskError
from busk.score.score import MOST_NOTES

DRUM_CHANNEL = 9  # General MIDI's channel 10
NOTE_OFF, NOTE_ON, KEY_PRESSURE, CONTROLLER, PROGRAM, CHANNEL_PRESSURE, PITCH_BEND = range(0x80, 0xF0, 0x10)
TRACK_NAME, END_OF_TRACK, TEMPO, TIME_SIGNATURE = 0x03, 0x2F, 0x51, 0x58
SYSEX, _ESCAPE, _META = 0xF0, 0xF7, 0xFF

_KEPT = {TRACK_NAME, TEMPO, TIME_SIGNATURE, SYSEX}
_COMMON_BYTES = {
    0xF1: 1,
    0xF2: 2,
    0xF3: 1,
}  # live messages that some recorders leave in; the others have none
_MOST_TICKS = 2**39  # what fits above a message's three bytes
_MOST_TRACKS = 2**16 - 1  # that a header can count
_CHUNK_TYPE = re.compile(rb"[ -~]{4}")
_CURE = "Export or download it again."


@dataclass(kw_only=True)
class Track:
    # Channel messages, packed so that millions stay small: tick << 24 | status << 16 | first << 8 | second.
    messages: "array[int]" = field(default_factory=lambda: array("q"))
    metas: list[tuple[int, int, bytes]] = field(default_factory=list)  # tick, type (or SYSEX), content
    end_tick: int = 0
    notes: int = 0


@dataclass(frozen=True, kw_only=True)
class MidiFile:
    is_sequential: bool  # type 2: its tracks follow one another
    ticks_per_quarter: int  # 0 in SMPTE time
    ticks_per_s: float  # 0 in musical time
    tracks: list[Track]


class _FaultError(Exception):
    """What is wrong, and at which byte."""


def is_midi(data: bytes) -> bool:
    return _start(data) >= 0


def parse_smf(data: bytes, name: str) -> MidiFile:
    try:
        return _parse(data)
    except _FaultError as fault:
        at, what = fault.args
        raise BuskError(f"{name}, byte {at}: {what}") from None


def _start(data: bytes) -> int:
    """Where the header chunk is, or -1."""
    if data.startswith(b"RIFF") and data[8:12] == b"RMID":
        at = 12
        while at + 8 <= len(data) and data[at : at + 4] != b"data":
            size = int.from_bytes(data[at + 4 : at + 8], "little")
            at += 8 + size + size % 2
        return at + 8
    # Files from classic Macs keep a MacBinary header of 128 bytes.
    return next((at for at in (0, 128) if data.startswith(b"MThd", at) and not (at and data[0])), -1)


def _parse(data: bytes) -> MidiFile:
    at = _start(data)
    if len(data) < at + 14:
        raise _FaultError(len(data), f"the file is cut off inside its header. {_CURE}")
    size = int.from_bytes(data[at + 4 : at + 8])
    kind, count, division = (int.from_bytes(data[at + i : at + i + 2]) for i in (8, 10, 12))
    if not data.startswith(b"MThd", at) or size < 6:
        raise _FaultError(at, f"the MIDI header is damaged. {_CURE}")
    if kind > 2:
        raise _FaultError(at + 8, f"there is no MIDI file type {kind}. Export it as type 0 or 1.")
    ticks_per_quarter, ticks_per_s = _clock(division, at + 12)
    return MidiFile(
        is_sequential=kind == 2,
        ticks_per_quarter=ticks_per_quarter,
        ticks_per_s=ticks_per_s,
        tracks=_tracks(data, at + 8 + size, count),
    )


def _clock(division: int, at: int) -> tuple[int, float]:
    if 0 < division < 0x8000:
        return division, 0.0
    frames_per_s = {24: 24.0, 25: 25.0, 29: 30_000 / 1001, 30: 30.0}.get(256 - (division >> 8), 0.0)
    if not frames_per_s * (division & 0xFF):
        raise _FaultError(at, f"the time division {division:#06x} gives a tick no length. {_CURE}")
    return 0, frames_per_s * (division & 0xFF)


def _tracks(data: bytes, at: int, count: int) -> list[Track]:
    tracks: list[Track] = []
    notes = 0
    # Some writers count too few tracks, so go on while there are more. Anything else after them is padding.
    while len(tracks) < count or data.startswith(b"MTrk", at):
        if at + 8 > len(data):
            raise _FaultError(
                len(data), f"the file is cut off before track {len(tracks) + 1} of {count}. {_CURE}"
            )
        if len(tracks) == _MOST_TRACKS:
            raise _FaultError(at, f"it has more tracks than the {_MOST_TRACKS:,} that MIDI allows. {_CURE}")
        end = at + 8 + int.from_bytes(data[at + 4 : at + 8])
        if data.startswith(b"MTrk", at):
            tracks.append(
                _track(data[at + 8 : end], at + 8, is_whole=end <= len(data), room=MOST_NOTES - notes)
            )
            notes += tracks[-1].notes
        elif not _CHUNK_TYPE.match(data, at):  # chunks of other types are allowed, and skipped
            raise _FaultError(
                at, f"track {len(tracks) + 1} of {count} should begin here, and does not. {_CURE}"
            )
        at = end
    return tracks


def _track(data: bytes, offset: int, *, is_whole: bool, room: int) -> Track:
    """One loop with no calls on its usual path, since a file may hold millions of events."""
    track, at, tick, running, size = Track(), 0, 0, 0, len(data)
    try:
        while at < size or not is_whole:
            if data[at] < 0x80:
                tick, at = tick + data[at], at + 1
            else:
                delta, at = _varint(data, at, offset)
                tick += delta
            if tick >= _MOST_TICKS:
                raise _FaultError(offset + at, f"an event comes after {tick} ticks, far too late. {_CURE}")
            status = data[at]
            if (
                status >= SYSEX
            ):  # running status outlives these: real files rely on it, whatever the standard says
                kind, content, at = _system_event(data, at, offset)
                if kind == END_OF_TRACK:
                    break
                if kind in _KEPT:
                    track.metas.append((tick, kind, content))
                continue
            if status >= 0x80:
                running, at = status, at + 1
            if not running or data[at] >= 0x80:
                raise _FaultError(offset + at, f"{data[at]:#04x} is not part of any MIDI message. {_CURE}")
            if PROGRAM <= running < PITCH_BEND:
                first, second, at = data[at], 0, at + 1
            else:
                first, second, at = data[at], min(data[at + 1], 127), at + 2
            track.messages.append(tick << 24 | running << 16 | first << 8 | second)
            track.notes += second > 0 and running & 0xF0 == NOTE_ON
            if track.notes > room:
                raise _FaultError(offset + at, f"over the limit of {MOST_NOTES:,} notes. Split the piece.")
    except IndexError:
        raise _FaultError(offset + size, f"the file is cut off in the middle of a track. {_CURE}") from None
    track.end_tick = tick
    return track


def _system_event(data: bytes, at: int, offset: int) -> tuple[int, bytes, int]:
    """Its type, its content, and where the next event starts."""
    status = data[at]
    if status not in (_META, SYSEX, _ESCAPE):
        return status, b"", at + 1 + _COMMON_BYTES.get(status, 0)
    kind, at = (data[at + 1], at + 2) if status == _META else (status, at + 1)
    size, at = _varint(data, at, offset)
    if at + size > len(data):
        raise IndexError
    return kind, data[at : at + size], at + size


def _varint(data: bytes, at: int, offset: int) -> tuple[int, int]:
    value = 0
    for index in range(at, at + 4):
        value = value << 7 | data[index] & 0x7F
        if data[index] < 0x80:
            return value, index + 1
    raise _FaultError(offset + at, f"a time or a length runs over four bytes. {_CURE}")
