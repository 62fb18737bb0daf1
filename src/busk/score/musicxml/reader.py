"""A MusicXML file as a score."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from xml.etree.ElementTree import Element

import msgspec

from busk.core.errors import BuskError
from busk.core.text import MEGABYTE, printable
from busk.score.midi_hands import staves_of_tracks
from busk.score.musicxml.bars import MOST_SLIPS, BarReader
from busk.score.musicxml.chords import find_hands
from busk.score.musicxml.document import Document, Walker, open_document
from busk.score.musicxml.events import Event, unfold_cues, unfold_notes, voices
from busk.score.musicxml.form import Stop, road_map
from busk.score.musicxml.graces import place_graces, spread_chords
from busk.score.musicxml.loudness import set_velocities
from busk.score.musicxml.notes import mark_doublings, note_of
from busk.score.musicxml.ornaments import realise
from busk.score.musicxml.outline import outline_of
from busk.score.musicxml.pace import USUAL_TEMPO, Pace
from busk.score.musicxml.page import Cue, Part
from busk.score.musicxml.part_list import read_part
from busk.score.musicxml.pedals import pedal_moves
from busk.score.musicxml.route import MOST_BARS, Route, Visit
from busk.score.musicxml.values import BarError
from busk.score.score import LONGEST_S, MOST_NOTES, PIANO_PROGRAMS, Note, PedalMoves, Score, pedals_of
from busk.score.warping import warp

_MOST_PARTS = 1000
_LARGE_BYTES = 8 * MEGABYTE  # which take up to three seconds to read
_VOICE = 52  # in General MIDI, from 0


def read_musicxml(data: bytes, name: str) -> Score:
    document = open_document(data, name)
    _check_at_once(document)
    parts = _Pages(document).read()
    if not any(bar.heads for part in parts for bar in part.bars):
        return Score(name=name, notes=[])
    stops = road_map(parts)
    visits = (route := Route(stops, name)).unfold()
    if not visits:
        return Score(name=name, notes=[])
    cues, pace = _paced(parts, visits, stops)
    _check_length(name, pace.time_s(pace.end))
    slurs, size = count(1), 0
    notes: dict[str, list[Note]] = {}
    moves: PedalMoves = {}
    for part, own in zip(parts, cues, strict=True):
        find_hands(part)
        events = unfold_notes(part, visits, stops, slurs)
        set_velocities(events, own)
        for strikes in _perform(events, pace, part):
            if (size := size + (strikes or 1)) > MOST_NOTES:
                raise BuskError(
                    f"{name}: with its ornaments, over the limit of {MOST_NOTES:,} notes. Split it."
                )
        notes[part.name] = [note_of(event, part) for event in events]
        moves[part.name] = pedal_moves(events, own, pace)
    programs = _programs(parts, notes)
    unmarked = (
        f"{name} gives no tempo, so it is played at {USUAL_TEMPO:g} quarters a minute; --speed changes it."
    )
    return _from_zero(
        Score(
            name=name,
            notes=mark_doublings(sorted(_with_hands(notes, programs), key=lambda note: note.time_s)),
            tempo_map=pace.tempo_map,
            pedals=pedals_of({part: own for part, own in moves.items() if part in programs}),
            programs=programs,
            remarks=(*_slips(parts, name), *route.remarks, *([] if pace.is_marked else [unmarked])),
        )
    )


def _slips(parts: list[Part], name: str) -> list[str]:
    """Each once, where it first comes."""
    found: dict[str, str] = {}
    for part in parts:
        for slip, bar in part.slips.items():
            found.setdefault(slip, f"{name}, {part.name}, bar {bar}: {slip}.")
    return list(found.values())[:MOST_SLIPS]


class _Pages:
    def __init__(self, document: Document) -> None:
        self._document, self._elements = document, count()
        self._readers: dict[str, BarReader] = {}
        self._names: Counter[str] = Counter()
        self._heads = self._bars = 0

    def read(self) -> list[Part]:
        Walker(self._document, self._take_header, self._take_bar).walk()
        return [reader.part for reader in self._readers.values() if reader.part.bars]

    def _take_header(self, element: Element) -> None:
        for each in element.findall("score-part"):
            self._add(each.get("id", ""), each)

    def _add(self, key: str, element: Element) -> None:
        if len(self._readers) >= _MOST_PARTS:
            raise BuskError(f"{self._document.name}: over the limit of {_MOST_PARTS:,} parts. Export fewer.")
        part = read_part(element, printable(key, most=40) or "part")
        name = part.name
        while self._names[part.name]:  # two violins are two parts
            self._names[name] += 1
            part.name = f"{name} {self._names[name]}"
        self._names[part.name] += 1
        self._readers[key] = BarReader(part, self._elements)

    def _take_bar(self, key: str, measure: Element) -> None:
        key = key or next(iter(self._readers), "")
        if key not in self._readers:
            self._add(key, Element("score-part"))
        reader, name = self._readers[key], self._document.name
        try:
            reader.read(measure)
        except BarError as error:
            number = printable(measure.get("number", ""), most=12) or len(reader.part.bars) + 1
            raise BuskError(f"{name}, {reader.part.name}, bar {number}: {error}") from None
        self._heads += len(reader.part.bars[-1].heads)
        self._bars += 1
        _check_notes(name, self._heads)
        if len(reader.part.bars) > MOST_BARS or self._bars > 5 * MOST_BARS:
            raise BuskError(
                f"{name}: over the limit of {MOST_BARS:,} bars, or {5 * MOST_BARS:,} in all parts. Split it."
            )


def _paced(parts: list[Part], visits: list[Visit], stops: list[Stop]) -> tuple[list[list[Cue]], Pace]:
    """With each part's cues."""
    cues = [unfold_cues(part, visits) for part in parts]
    return cues, Pace(
        parts, sorted((cue for own in cues for cue in own), key=lambda cue: cue.at), visits, stops
    )


def _check_at_once(document: Document) -> None:
    """A huge score is refused by its count of tags or by its outline, and not after all of it is read."""
    xml, length_s = document.xml, 0.0
    _check_notes(document.name, xml.count(b"</note>") - xml.count(b"<rest") - xml.count(b"<cue"))
    if len(xml) > _LARGE_BYTES and (outline := outline_of(document)):
        with suppress(BuskError):  # the whole reading will find the same fault, at its true line
            length_s = _length_s(_Pages(outline).read(), document.name)
    _check_length(document.name, length_s)


def _length_s(parts: list[Part], name: str) -> float:
    if not parts or not (visits := Route(stops := road_map(parts), name).unfold()):
        return 0.0
    _, pace = _paced(parts, visits, stops)
    return pace.time_s(pace.end)


def _check_notes(name: str, n_notes: int) -> None:
    if n_notes > MOST_NOTES:
        raise BuskError(f"{name}: over the limit of {MOST_NOTES:,} notes. Split the piece.")


def _check_length(name: str, length_s: float) -> None:
    if length_s > LONGEST_S:
        raise BuskError(
            f"{name}: with its repeats it lasts {length_s / 3600:,.1f} hours, and the limit is "
            f"{LONGEST_S / 3600:g}. Check its tempo and its repeats' counts, or split the piece."
        )


def _perform(events: list[Event], pace: Pace, part: Part) -> Iterator[int]:
    """Give the notes their times and their strikes, and say as it goes how many each has."""
    for event in events:
        event.time_s, event.end_s = pace.time_s(event.quarter), pace.time_s(min(event.end, pace.end))
    lines = voices(events)
    for chords in lines:
        place_graces(chords, pace, is_struck=part.is_timpani or chords[0][0].head.is_drum)
    spread_chords(events)
    for chords in lines:
        yield from realise(chords, is_timpani=part.is_timpani)


def _programs(parts: list[Part], notes: dict[str, list[Note]]) -> dict[str, int]:
    """A part that nothing is known of is a piano's, unless it is a single line beside a piano: a singer's."""
    pitched = [part for part in parts if any(note.map == "pitched" for note in notes[part.name])]
    has_piano = any(part.staves > 1 and (part.program or 0) in PIANO_PROGRAMS for part in pitched)
    return {
        part.name: part.program
        if part.program is not None
        else _VOICE
        if has_piano and part.staves == 1
        else 0
        for part in pitched
    }


def _with_hands(notes: dict[str, list[Note]], programs: dict[str, int]) -> Iterator[Note]:
    """A piano's staves may be written as two parts."""
    pianos = [name for name, program in programs.items() if program in PIANO_PROGRAMS]
    if not any(note.staff for name in pianos for note in notes[name]):
        tracks = [sorted(notes[name], key=lambda note: note.time_s) for name in pianos]
        for name, staff in zip(pianos, staves_of_tracks(tracks), strict=True):
            if staff:
                notes[name] = [msgspec.structs.replace(note, staff=staff) for note in notes[name]]
    return (note for own in notes.values() for note in own)


def _from_zero(score: Score) -> Score:
    """If something is played before the first beat, the whole piece waits for it."""
    early_s = -min(
        (note.time_s + (note.strikes[0].after_s if note.strikes else 0) for note in score.notes), default=0
    )
    return warp(score, [(0.0, early_s)]) if early_s > 0 else score
