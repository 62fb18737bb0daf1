"""A plan or a take as MIDI: the notes that are to be played, or the contacts that were made."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from busk.api.arrays import sounded_pitches
from busk.api.measuring.matching import Matches
from busk.core.keyboard import LOWEST_PITCH, PIANO_PEDALS
from busk.core.kinds import kind_of
from busk.core.units import FEET, Array
from busk.export.midi import MidiNote, MidiTrack
from busk.export.table import NoteRow
from busk.playing.piano.motion.touch import hammer_speed_m_s
from busk.playing.plan import Plan
from busk.playing.sticking.drum_maps import DRUM_MAPS
from busk.playing.strokes.feet import BEATER_M_S, PLATES_M_S
from busk.playing.strokes.itinerary import stick_speed_m_s
from busk.scene.scene import Player
from busk.scene.station import Station
from busk.score.score import TIMPANI_PROGRAM

if TYPE_CHECKING:
    from busk.engine.recording import Contact, Performance

_VELOCITIES = np.arange(1, 128)
_USUAL_VELOCITY = 64
_PEDAL_CONTROLLERS = {"sustain": 64, "sostenuto": 66, "soft": 67}
_PEDAL_STEP = 8  # of a controller's 127
_SOUNDED = ("hit", "buzz", "splash", "press")


def planned_tracks(plan: Plan, stations: Sequence[Station], speed: float, from_s: float) -> list[MidiTrack]:
    """A track for each part, with every note of the source and the strokes of its ornaments."""
    score, parts = plan.score, defaultdict[tuple[str, bool], list[MidiNote]](list)
    for note in score.notes:
        parts[note.part, note.map == "pitched"] += [
            MidiNote((each.time_s - from_s) / speed, each.duration_s / speed, each.pitch, each.velocity)
            for each in (note.spelled_out() if note.map == "pitched" else [note])
        ]
    for station in stations:
        own = [
            (stroke, score.notes[stroke.note])
            for stroke in plan.strokes[station.name]
            if stroke.note is not None
        ]
        models = {stroke.target: note for stroke, note in own if note.map != "pitched"}
        for stroke in plan.strokes[station.name]:
            if stroke.note is None and stroke.kind in _SOUNDED and (model := models.get(stroke.target)):
                grace = MidiNote(stroke.time_s - from_s / speed, 0.0, model.pitch, round(stroke.velocity))
                parts[model.part, False].append(grace)
    return [
        MidiTrack(
            name=part or ("Notes" if is_pitched else "Drums"),
            notes=notes,
            program=score.programs.get(part, _program(stations[0]) or 0) if is_pitched else None,
            controllers={
                _PEDAL_CONTROLLERS[pedal]: [
                    ((time_s - from_s) / speed, value) for time_s, value in moves.changes()
                ]
                for pedal, moves in score.pedals.get(part, {}).items()
            },
        )
        for (part, is_pitched), notes in parts.items()
    ]


def heard_tracks(
    performances: Sequence["Performance"], matches: Matches, rows: list[NoteRow], speed: float
) -> list[MidiTrack]:
    """A track for each player, with a note for each contact but a hi-hat's quiet closing."""
    asked = {id(contact): rows[index] for index, (contact, _) in matches.notes.items()}
    closings, tracks = set(map(id, matches.closings)), []
    for performance in performances:
        if performance.station.strung:
            notes = _string_notes(performance, asked, speed)
        else:
            contacts = [contact for contact in performance.contacts if id(contact) not in closings]
            notes = list(_struck_notes(performance, contacts, asked, speed))
        station = performance.station
        tracks.append(
            MidiTrack(
                name=station.name, notes=notes, program=_program(station), controllers=_pedals(performance)
            )
        )
    return tracks


def _struck_notes(
    performance: "Performance", contacts: list["Contact"], asked: dict[int, NoteRow], speed: float
) -> Iterator[MidiNote]:
    for contact, model in zip(contacts, _models(contacts, asked), strict=True):
        written_s = asked[id(contact)].duration_s / speed if id(contact) in asked else 0.0
        yield MidiNote(
            contact.time_s,
            _held_s(performance, contact) if performance.piano else written_s,
            contact.pitch or (model.pitch if model else _usual_pitch(performance.station, contact)),
            _velocity(performance.station, contact, model),
        )


def _string_notes(performance: "Performance", asked: dict[int, NoteRow], speed: float) -> list[MidiNote]:
    """A muted string that a strum rakes is no note, and nor is a bow's change within one."""
    contacts, notes, ends_s = performance.contacts, [], dict[int, float]()
    for contact, pitch, model in zip(
        contacts, sounded_pitches(performance), _models(contacts, asked), strict=True
    ):
        assert contact.string
        if row := asked.get(id(contact)):
            notes.append(MidiNote(contact.time_s, row.duration_s / speed, row.pitch, row.velocity))
            ends_s[row.pitch] = contact.time_s + row.duration_s / speed
        elif pitch and not (contact.string.bowed_s and contact.time_s < ends_s.get(pitch, 0.0)):
            velocity = model.velocity if model else _USUAL_VELOCITY
            notes.append(MidiNote(contact.time_s, contact.string.bowed_s, pitch, velocity))
    return notes


def _program(station: Station) -> int | None:
    """None for drums."""
    programs = (getattr(placed.piece, "PROGRAM", None) for placed in station.pieces.values())
    own = next((program for program in programs if program is not None), None)
    return 0 if station.piano else TIMPANI_PROGRAM if station.tuners else own


def _models(contacts: list["Contact"], asked: dict[int, NoteRow]) -> Iterator[NoteRow | None]:
    """Each contact's note, or else the nearest that was struck on its piece by a hand, or by a foot."""
    notes: dict[tuple[str, bool], list[Contact]] = defaultdict(list)
    for contact in contacts:
        if id(contact) in asked:
            notes[contact.piece, contact.limb in FEET].append(contact)
    for contact in contacts:
        own = notes[contact.piece, contact.limb in FEET]
        at = bisect_left(own, contact.time_s, key=lambda each: each.time_s)
        near = min(
            own[max(at - 1, 0) : at + 1], key=lambda each: abs(each.time_s - contact.time_s), default=None
        )
        yield asked.get(id(contact)) or asked.get(id(near))


def _usual_pitch(station: Station, contact: "Contact") -> int:
    kind = kind_of(piece := station.pieces[contact.piece].piece)
    is_foot = contact.limb in FEET and kind != "kick"
    own = (
        n
        for n, sound in DRUM_MAPS["gm"].items()
        if sound.kind == kind and (sound.point == "pedal") == is_foot
    )
    return int(
        min(own, key=lambda n: DRUM_MAPS["gm"][n].is_stand_in, default=getattr(piece, "low_pitch", 37))
    )


def _velocity(station: Station, contact: "Contact", model: NoteRow | None) -> int:
    """The one that would have asked for the measured speed. Where no one law holds, the note's."""
    speeds_m_s: Array
    if station.piano:
        speeds_m_s = hammer_speed_m_s(_VELOCITIES)
    elif model and not isinstance(station.player, Player):
        return model.velocity
    elif contact.limb in FEET:
        pedals = station.pieces[contact.piece].piece.pedals()
        softest, loudest = PLATES_M_S if any(pedal.lifts_piece for pedal in pedals) else BEATER_M_S
        speeds_m_s = softest + (loudest - softest) * (_VELOCITIES / 127) ** 1.5
    else:
        speeds_m_s = _STICK_M_S
    return round(float(np.interp(contact.speed_m_s, speeds_m_s, _VELOCITIES)))


_STICK_M_S = np.array([stick_speed_m_s(velocity) for velocity in _VELOCITIES.tolist()])


def _held_s(performance: "Performance", contact: "Contact") -> float:
    """Until its key has risen half way."""
    assert performance.piano
    time_s, depth = performance.time_s, performance.piano.keys[:, contact.pitch - LOWEST_PITCH]
    first = bisect_left(time_s, contact.time_s)
    for start in range(first, len(time_s), 256):
        if (is_up := depth[start : start + 256] < 0.5).any():
            return max(float(time_s[start + is_up.argmax()]) - contact.time_s, 0.0)
    return float(time_s[-1]) - contact.time_s


def _pedals(performance: "Performance") -> dict[int, list[tuple[float, int]]]:
    if performance.piano is None:
        return {}
    from busk.core.spool import in_blocks

    blocks = zip(
        in_blocks(performance.time_s, 10_000), in_blocks(performance.piano.pedals, 10_000), strict=True
    )
    moves: dict[int, list[tuple[float, int]]] = defaultdict(list)
    last = np.zeros((1, len(PIANO_PEDALS)))
    for time_s, depth in blocks:
        values = (np.rint(depth * 127 / _PEDAL_STEP) * _PEDAL_STEP).clip(0, 127)
        for frame, pedal in zip(*np.nonzero(np.diff(values, axis=0, prepend=last)), strict=True):
            moves[_PEDAL_CONTROLLERS[PIANO_PEDALS[pedal]]].append(
                (float(time_s[frame]), int(values[frame, pedal]))
            )
        last = values[-1:]
    return dict(moves)
