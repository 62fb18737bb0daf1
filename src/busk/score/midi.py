"""A MIDI file as a score: its notes, which of them are drums, the pedals and the chokes."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from statistics import median

import numpy as np
from msgspec.structs import replace

from busk.core.errors import BuskError
from busk.core.keyboard import PianoPedal
from busk.core.text import decode, printable
from busk.score import smf
from busk.score.midi_channels import CONTROLLERS, RESET, Channel, follow_channel
from busk.score.midi_clock import Clock
from busk.score.midi_hands import staves_of_tracks
from busk.score.programs import is_drums_name
from busk.score.score import (
    LONGEST_S,
    PIANO_PROGRAMS,
    TIME_DECIMALS,
    Controller,
    Note,
    PedalMoves,
    Pedals,
    Score,
    pedals_of,
)
from busk.score.smf import DRUM_CHANNEL

_BANK, _FOOT = 0, 4  # controller numbers
_PIANO_PEDALS: dict[int, PianoPedal] = {64: "sustain", 66: "sostenuto", 67: "soft"}
_ALL_OFF = (120, *range(123, 128))  # all sound off, all notes off, and the changes of mode, which imply it
_GM2_DRUM_BANK, _XG_DRUM_BANK = 120, 127
_XG_ON = re.compile(rb"\x43[\x10-\x1f]\x4c\x00\x00\x7e")
_GS_RHYTHM_PART = re.compile(rb"\x41.\x42\x12\x40([\x10-\x1f])\x15[\x01\x02]", re.DOTALL)
_GS_CHANNELS = (9, *range(9), *range(10, 16))  # GS numbers its parts with the drums first
_RINGING_S = 8.0  # a grab later than this has nothing left to choke

GROOVE_NOTES = {22, 26, 35, 36, 37, 38, 40, 42, 44, 46, 51}  # kick, snare, hi-hat and ride
GROOVE_PIECES = ({35, 36}, {37, 38, 40}, {22, 26, 42, 46, 51})  # a groove has one of each
KIT_NOTES = GROOVE_NOTES | set(range(35, 60))
_DRUM_NOTE_S = 0.26  # editors give a drum's note an eighth at 120 beats a minute, or less


@dataclass(kw_only=True)
class _Part:
    """One channel of one track."""

    name: str
    channel: int
    notes: list[Note] = field(default_factory=list)
    foot: list[tuple[float, int]] = field(default_factory=list)
    pedals: list[tuple[PianoPedal, float, int]] = field(default_factory=list)
    grabs: dict[int, float] = field(default_factory=dict)  # from a note's index to how long it rang
    settings: list[tuple[float, int]] = field(default_factory=list)  # the messages for its whole channel
    bank: int = 0
    program: int = 0


def read_midi(data: bytes, name: str) -> Score:
    midi = smf.parse_smf(data, name)
    clock = Clock(midi, name)
    _check_length(midi, clock, name)
    parts = [part for index, track in enumerate(midi.tracks) for part in _parts(track, index, clock)]
    settings = _settle_channels(parts)
    drums, remarks = _find_drums(parts, midi, name)
    _tell_apart(parts, drums)
    pitched = [part for part in parts if part.notes and id(part) not in drums]
    _mark_staves(pitched, parts)
    notes = [note for part in parts for note in (_drum_notes(part) if id(part) in drums else part.notes)]
    notes.sort(key=lambda note: note.time_s)
    channels = {part.channel for part in drums.values()}
    foot = sorted(
        (move for part in parts if part.channel in channels for move in part.foot), key=lambda m: m[0]
    )
    return Score(
        name=name,
        notes=notes,
        tempo_map=clock.tempo_map(),
        hihat_controller=Controller(
            time_s=[time_s for time_s, _ in foot], value=[value for _, value in foot]
        ),
        pedals=_pedals(pitched, parts),
        programs={part.name: part.program for part in pitched},
        bends={part.name: bend for part in pitched if (bend := settings[part.channel].bend).time_s},
        swells={part.name: settings[part.channel].swell for part in parts if part.notes},
        remarks=remarks,
    )


def _check_length(midi: smf.MidiFile, clock: Clock, name: str) -> None:
    """Before any note is made, since there may be a million."""
    for index, track in enumerate(midi.tracks):
        packed = np.frombuffer(track.messages, np.int64)
        onsets = packed[(packed >> 16 & 0xF0 == smf.NOTE_ON) & (packed & 0xFF > 0)]
        if len(onsets) and (last_s := clock.seconds(index, onsets[-1:] >> 24)[0]) > LONGEST_S:
            where = _title(track) or f"channel {(onsets[-1] >> 16 & 0x0F) + 1}"
            raise BuskError(
                f"{name}: the last note, in {where}, comes after {last_s / 3600:,.1f} hours, and the limit "
                f"is {LONGEST_S / 3600:g}. Delete stray notes, check the tempo, or split the piece."
            )


def _title(track: smf.Track) -> str:
    return next((printable(decode(text)) for _, kind, text in track.metas if kind == smf.TRACK_NAME), "")


def _settle_channels(parts: list[_Part]) -> dict[int, Channel]:
    messages: dict[int, list[tuple[float, int]]] = defaultdict(list)
    for part in parts:
        messages[part.channel] += part.settings
    channels = {number: follow_channel(own) for number, own in messages.items()}
    for part in parts:
        # With several ports a channel's number is used again, so a track's own program comes first.
        own = follow_channel([each for each in part.settings if each[1] >> 16 == smf.PROGRAM])
        channel = own if own.programs.time_s else channels[part.channel]
        part.program = channel.program_for([note.time_s for note in part.notes])
    return channels


def _tell_apart(parts: list[_Part], drums: dict[int, _Part]) -> None:
    """Tracks of one name are one part, unless they are for different instruments."""
    instruments: dict[str, list[int | None]] = defaultdict(list)
    for part in parts:
        if part.notes:
            seen, own = instruments[part.name], None if id(part) in drums else part.program
            seen += [own] * (own not in seen)
            if number := seen.index(own):
                part.name = f"{part.name} ({number + 1})"
                part.notes = [replace(note, part=part.name) for note in part.notes]


def _mark_staves(pitched: list[_Part], parts: list[_Part]) -> None:
    others = {part.channel for part in parts if part.program not in PIANO_PROGRAMS}
    pianos = [part for part in pitched if part.channel not in others]
    for part, staff in zip(pianos, staves_of_tracks([part.notes for part in pianos]), strict=True):
        if staff:
            part.notes = [replace(note, staff=staff) for note in part.notes]


def _pedals(pitched: list[_Part], parts: list[_Part]) -> Pedals:
    """A pedal acts on its whole channel, whichever track it was put in."""
    names: dict[int, str] = {}
    for part in pitched:
        names.setdefault(part.channel, part.name)
    moves: PedalMoves = {}
    for part in parts:
        for pedal, time_s, value in part.pedals if part.channel in names else ():
            if time_s <= LONGEST_S:
                moves.setdefault(names[part.channel], {}).setdefault(pedal, []).append((time_s, value))
    return pedals_of(moves)


def _parts(track: smf.Track, index: int, clock: Clock) -> list[_Part]:
    packed = np.frombuffer(track.messages, np.int64)
    kinds, channels, firsts = packed >> 16 & 0xF0, packed >> 16 & 0x0F, packed >> 8 & 0xFF
    is_used = (kinds != smf.CHANNEL_PRESSURE) & (
        (kinds != smf.CONTROLLER) | np.isin(firsts, [_BANK, _FOOT, *_PIANO_PEDALS, *_ALL_OFF, *CONTROLLERS])
    )
    title = _title(track)
    is_shared = len(np.unique(channels[kinds == smf.NOTE_ON])) > 1
    end_s = float(clock.seconds(index, np.array([track.end_tick]))[0])
    parts = []
    for channel in np.unique(channels[is_used]).tolist():
        part = _Part(name=title if title and not is_shared else f"channel {channel + 1}", channel=channel)
        own = packed[is_used & (channels == channel)]
        _follow(part, clock.seconds(index, own >> 24).tolist(), (own & 0xF0FFFF).tolist(), end_s)
        parts.append(part)
    return parts


def _follow(part: _Part, times_s: list[float], messages: list[int], end_s: float) -> None:
    """Play one channel's messages into a part. Overlapping notes of one pitch end in the order they began."""
    onsets: list[tuple[float, int, int]] = []
    ends_s: dict[int, float] = {}
    held: dict[int, deque[int]] = defaultdict(deque)
    ringing: dict[int, int] = {}
    for time_s, message in zip(times_s, messages, strict=True):
        kind, key, value = message >> 16, message >> 8 & 0xFF, message & 0xFF
        if kind == smf.NOTE_ON and value:
            held[key].append(len(onsets))
            ringing[key] = len(onsets)
            onsets.append((time_s, key, value))
        elif kind in (smf.NOTE_ON, smf.NOTE_OFF) and held[key]:
            ends_s[held[key].popleft()] = time_s
        elif kind == smf.KEY_PRESSURE and value and key in ringing:  # how electronic kits send a choke
            index = ringing.pop(key)
            part.grabs[index] = _span_s(onsets[index][0], time_s)
        elif kind == smf.CONTROLLER and key == _FOOT:
            part.foot.append((time_s, value))
        elif kind == smf.CONTROLLER and key in _PIANO_PEDALS:
            part.pedals.append((_PIANO_PEDALS[key], time_s, min(value, 127)))
        elif kind == smf.CONTROLLER and key == _BANK:
            part.bank = value
        elif kind == smf.CONTROLLER and key in _ALL_OFF:
            ends_s |= dict.fromkeys(_let_go(held, onsets, time_s), time_s)
        elif kind in (smf.CONTROLLER, smf.PROGRAM, smf.PITCH_BEND):
            part.settings.append((time_s, message))
            if kind == smf.CONTROLLER and key == RESET and time_s:  # as RP-015 has it; at first they are up
                part.pedals += [(pedal, time_s, 0) for pedal in _PIANO_PEDALS.values()]
    part.notes = [
        Note(
            time_s=time_s,
            duration_s=_span_s(time_s, ends_s.get(index, end_s)),
            pitch=pitch,
            velocity=velocity,
            part=part.name,
            map="pitched",
        )
        for index, (time_s, pitch, velocity) in enumerate(onsets)
    ]


def _let_go(
    held: dict[int, deque[int]], onsets: list[tuple[float, int, int]], time_s: float
) -> Iterator[int]:
    """Every held note but those of this very tick, within which programs keep no order."""
    for waiting in held.values():
        while waiting and onsets[waiting[0]][0] < time_s:
            yield waiting.popleft()


def _span_s(start_s: float, end_s: float) -> float:
    return round(min(end_s - start_s, LONGEST_S), TIME_DECIMALS)


def _drum_notes(part: _Part) -> list[Note]:
    chokes_s = {index: rang_s for index, rang_s in part.grabs.items() if rang_s <= _RINGING_S}
    return [replace(note, map="auto", choke_s=chokes_s.get(index)) for index, note in enumerate(part.notes)]


def _find_drums(
    parts: list[_Part], midi: smf.MidiFile, name: str
) -> tuple[dict[int, _Part], tuple[str, ...]]:
    """The parts that are drums, by their identity, and a remark if that was a guess."""
    channels = _drum_channels(parts, midi)
    sounding = [part for part in parts if part.notes]
    if declared := {id(part): part for part in sounding if part.channel in channels}:
        return declared, ()
    pitched = {part.channel for part in parts if part.program}
    guessed = {id(part): part for part in sounding if _is_plainly_drums(part, part.channel in pitched)}
    names = ", ".join(dict.fromkeys(f'"{part.name}"' for part in guessed.values()))
    remark = f"{name} has nothing on channel 10, but {names} looks like drums and is played as drums."
    return guessed, (remark,) if guessed else ()


def _drum_channels(parts: list[_Part], midi: smf.MidiFile) -> set[int]:
    """Channel 10, and any other that the file turns over to drums in the manner of GS, XG or GM2."""
    sysexes = [content for track in midi.tracks for _, kind, content in track.metas if kind == smf.SYSEX]
    banks = {_GM2_DRUM_BANK, _XG_DRUM_BANK} if any(map(_XG_ON.match, sysexes)) else {_GM2_DRUM_BANK}
    by_gs = {_GS_CHANNELS[match[1][0] & 0x0F] for match in map(_GS_RHYTHM_PART.match, sysexes) if match}
    return {DRUM_CHANNEL} | by_gs | {part.channel for part in parts if part.bank in banks}


def _is_plainly_drums(part: _Part, has_instrument: bool) -> bool:
    """DAWs export a drum clip on channel 1. Its name gives it away, or its few numbers and short notes."""

    def share(pitches: set[int]) -> float:
        return sum(note.pitch in pitches for note in part.notes) / len(part.notes)

    if is_drums_name(part.name):
        return share(KIT_NOTES) > 0.5
    if has_instrument or share(KIT_NOTES) < 0.95 or share(GROOVE_NOTES) < 0.6:
        return False
    is_groove = all(share(pitches) for pitches in GROOVE_PIECES)
    return is_groove or median(note.duration_s for note in part.notes) <= _DRUM_NOTE_S
