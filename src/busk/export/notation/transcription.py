"""Plain sheet music for notes that came with none: a part for each player, and one voice on each staff."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from xml.sax.saxutils import escape

from busk.core.errors import BuskError
from busk.core.text import printable
from busk.export.notation.grid import TICKS, Grid, GridBar, best_key, note_values, spell
from busk.export.notation.marks import fingering_of
from busk.export.table import NoteRow
from busk.score.musicxml.percussion import CROSSES_AT, DRUMS_AT
from busk.score.musicxml.route import MOST_BARS
from busk.score.musicxml.staves import key_alters
from busk.score.programs import program_named
from busk.score.score import TIMPANI_PROGRAM, Score

_MIDDLE_C = 60
_LOWEST = 13  # MusicXML's octaves start at 0, and C0 may be spelt as the B sharp below
_ACCIDENTALS = {-2: "flat-flat", -1: "flat", 0: "natural", 1: "sharp", 2: "double-sharp"}
_FROM_ROLAND = {22: 42, 26: 46, 40: 38, 50: 48, 47: 45, 58: 43, 55: 49, 52: 57, 59: 51}
_PLACES = (
    {pitch: (place, "normal") for place, pitch in DRUMS_AT.items()}
    | {pitch: (place, "x") for place, pitch in CROSSES_AT.items()}
    | {
        40: ("C5", "normal"),
        46: ("G5", "circle-x"),
        53: ("F5", "diamond"),
        56: ("E5", "triangle"),
        59: ("F5", "x"),
    }
)
_OTHER_PLACE = ("B4", "triangle")
_CLEFS = {
    "G": "<sign>G</sign><line>2</line>",
    "F": "<sign>F</sign><line>4</line>",
    "": "<sign>percussion</sign>",
}


def transcribe(score: Score, rows: list[NoteRow]) -> bytes:
    players: dict[str, list[NoteRow]] = {}
    for row in rows:
        if row.player and row.status != "merged" and (row.map != "pitched" or row.pitch >= _LOWEST):
            players.setdefault(row.player, []).append(row)
    if not players:
        raise BuskError(
            f"{score.name}: nobody in the scene plays it, so there is nothing to write. Try another --on."
        )
    grid = Grid(score.tempo_map, sorted(row.time_s for own in players.values() for row in own))
    parts = [_Part(f"P{n}", name, own, grid) for n, (name, own) in enumerate(players.items(), 1)]
    staves = [staff for part in parts for staff in part.staves if staff.starts]
    bars = []
    for bar in grid.bars(min(staff.starts[0] for staff in staves), max(staff.ends[-1] for staff in staves)):
        bars.append(bar)
        if len(bars) > MOST_BARS:
            raise BuskError(
                f"{score.name}: it would take over {MOST_BARS:,} bars. Check its tempo and metre."
            )
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<score-partwise version="4.0">',
        f"<movement-title>{escape(printable(Path(score.name).stem))}</movement-title>",
        f"<part-list>{''.join(part.entry() for part in parts)}</part-list>",
        *(line for part in parts for line in part.lines(bars, grid.tempo_at(bars[0].start))),
        "</score-partwise>\n",
    ]
    return "\n".join(lines).encode()


def drum_pitch(row: NoteRow) -> int:
    """In General MIDI."""
    return _FROM_ROLAND.get(row.pitch, row.pitch) if row.map == "roland" else row.pitch


def drum_head(pitch: int) -> tuple[str, str]:
    """The element that places it on the staff, and its shape."""
    place, shape = _PLACES.get(pitch, _OTHER_PLACE)
    shown = f"<display-step>{place[0]}</display-step><display-octave>{place[1]}</display-octave>"
    return f"<unpitched>{shown}</unpitched>", shape


def _program(rows: list[NoteRow]) -> int:
    """In General MIDI, from 0. A target is named after its instrument, and a piano's after none."""
    target = next((row.target for row in rows if row.target), "")
    return program_named(target.replace("_", " ")) or 0


class _Staff:
    """Its chords, each of which lasts until the next at most."""

    def __init__(self, rows: list[NoteRow], grid: Grid, clef: str) -> None:
        self.clef = clef
        chords: dict[int, dict[int, NoteRow]] = {}
        for row in rows:
            chords.setdefault(grid.tick(row.time_s), {}).setdefault(row.pitch, row)
        self.starts, self.ends = sorted(chords), list[int]()
        self.chords = [[chords[start][pitch] for pitch in sorted(chords[start])] for start in self.starts]
        for n, (start, chord) in enumerate(zip(self.starts, self.chords, strict=True)):
            held = max(grid.tick(row.time_s + row.duration_s) for row in chord) - start
            room = self.starts[n + 1] - start if n + 1 < len(self.starts) else held or TICKS
            if not clef or not held:  # a blow has no length of its own
                held = next(note_values(start, min(room, TICKS - start % TICKS)))[0]
            self.ends.append(start + (room if 2 * held >= room and clef else min(held, room)))


class _Part:
    def __init__(self, key: str, name: str, rows: list[NoteRow], grid: Grid) -> None:
        self._key, self._name = key, escape(printable(name))
        self._drums = sorted({drum_pitch(row) for row in rows if row.map != "pitched"})
        self._fifths = 0 if self._drums else best_key([row.pitch for row in rows])
        self._program = _program(rows)
        if not self._program and not self._drums:
            is_left = [row.limb == "LH" if row.limb else row.pitch < _MIDDLE_C for row in rows]
            hands = (
                [row for row, left in zip(rows, is_left, strict=True) if left == side] for side in (0, 1)
            )
            self.staves = [_Staff(own, grid, clef) for own, clef in zip(hands, "GF", strict=True)]
        else:
            is_high = self._program != TIMPANI_PROGRAM and median(row.pitch for row in rows) >= _MIDDLE_C
            self.staves = [_Staff(rows, grid, "" if self._drums else "G" if is_high else "F")]

    def entry(self) -> str:
        sounds = {
            pitch: f"<midi-channel>10</midi-channel><midi-unpitched>{pitch + 1}</midi-unpitched>"
            for pitch in self._drums
        }
        sounds = sounds or {0: f"<midi-program>{1 + self._program}</midi-program>"}
        named = f"<instrument-name>{self._name}</instrument-name>"
        return "".join(
            [
                f'<score-part id="{self._key}"><part-name>{self._name}</part-name>',
                *(f'<score-instrument id="{self._key}-{n}">{named}</score-instrument>' for n in sounds),
                *(
                    f'<midi-instrument id="{self._key}-{n}">{midi}</midi-instrument>'
                    for n, midi in sounds.items()
                ),
                "</score-part>",
            ]
        )

    def lines(self, bars: list[GridBar], tempo: float) -> Iterator[str]:
        yield f'<part id="{self._key}">'
        for number, bar in enumerate(bars, 1):
            yield f'<measure number="{number}">'
            metre = f"<time><beats>{bar.beats}</beats><beat-type>{bar.beat_type}</beat-type></time>"
            if number == 1:
                yield self._opening(metre, tempo)
            elif bar[2:] != bars[number - 2][2:]:
                yield f"<attributes>{metre}</attributes>"
            for order, staff in enumerate(self.staves, 1):
                yield from [f"<backup><duration>{bar.end - bar.start}</duration></backup>"] * (order > 1)
                yield from self._voice(staff, order, bar)
            yield "</measure>"
        yield "</part>"

    def _opening(self, metre: str, tempo: float) -> str:
        clefs = "".join(
            f'<clef number="{n}">{_CLEFS[each.clef]}</clef>' for n, each in enumerate(self.staves, 1)
        )
        return (
            f"<attributes><divisions>{TICKS}</divisions><key><fifths>{self._fifths}</fifths></key>{metre}"
            f"<staves>{len(self.staves)}</staves>{clefs}</attributes>\n"
            '<direction placement="above"><direction-type><metronome><beat-unit>quarter</beat-unit>'
            f"<per-minute>{tempo:.0f}</per-minute></metronome></direction-type>"
            f'<sound tempo="{tempo:.3f}"/></direction>'
        )

    def _voice(self, staff: _Staff, order: int, bar: GridBar) -> Iterator[str]:
        at, alters = bar.start, dict[tuple[str, int], int]()
        for n in range(bisect_right(staff.ends, bar.start), bisect_left(staff.starts, bar.end)):
            yield from _rests(at - bar.start, staff.starts[n] - at, order)
            at = max(at, staff.starts[n])
            for ticks, kind, is_dotted in note_values(at - bar.start, min(staff.ends[n], bar.end) - at):
                ties = ["stop"] * (at > staff.starts[n]) + ["start"] * (at + ticks < staff.ends[n])
                value = f"<voice>{order}</voice><type>{kind}</type>{'<dot/>' * is_dotted}"
                beam = _beam(staff, n, bar) if ticks < TICKS and not ties else ""
                for place, row in enumerate(staff.chords[n]):
                    pitch, instrument, sign = self._head(row, alters, is_tied="stop" in ties)
                    yield (
                        f"<note>{'<chord/>' * (place > 0)}{pitch}<duration>{ticks}</duration>"
                        + "".join(f'<tie type="{tie}"/>' for tie in ties)
                        + f"{instrument}{value}{sign}<staff>{order}</staff>{beam * (not place)}"
                        + f"{_notations(row, ties)}</note>"
                    )
                at += ticks
        yield from _rests(at - bar.start, bar.end - at, order)

    def _head(
        self, row: NoteRow, alters: dict[tuple[str, int], int], *, is_tied: bool
    ) -> tuple[str, str, str]:
        """Its pitch, its instrument, and its accidental or its shape."""
        if self._drums:
            unpitched, shape = drum_head(drum_pitch(row))
            instrument = f'<instrument id="{self._key}-{drum_pitch(row)}"/>'
            return (unpitched, instrument, f"<stem>up</stem><notehead>{shape}</notehead>")
        step, alter, octave = spell(row.pitch, self._fifths)
        is_new = not is_tied and alters.get((step, octave), key_alters(self._fifths)[step]) != alter
        alters.update({(step, octave): alter} if is_new else {})
        pitch = f"<pitch><step>{step}</step><alter>{alter}</alter><octave>{octave}</octave></pitch>"
        return pitch, "", f"<accidental>{_ACCIDENTALS[alter]}</accidental>" * is_new


def _beam(staff: _Staff, n: int, bar: GridBar) -> str:
    """Short chords that touch are beamed within a beat."""
    beat = 3 * TICKS // 2 if bar.beat_type == 8 and bar.beats % 3 == 0 else TICKS

    def is_short(m: int) -> bool:
        start, ticks = staff.starts[m] - bar.start, staff.ends[m] - staff.starts[m]
        is_within = (
            start >= 0 and staff.ends[m] <= bar.end and start // beat == (staff.starts[n] - bar.start) // beat
        )
        return is_within and ticks < TICKS and next(note_values(start, ticks))[0] == ticks

    before = n > 0 and staff.ends[n - 1] == staff.starts[n] and is_short(n - 1)
    after = n + 1 < len(staff.starts) and staff.ends[n] == staff.starts[n + 1] and is_short(n + 1)
    word = "continue" if before and after else "end" if before else "begin"
    return f'<beam number="1">{word}</beam>' if before or after else ""


def _rests(at: int, ticks: int, staff: int) -> Iterator[str]:
    for value, kind, is_dotted in note_values(at, max(ticks, 0)):
        yield (
            f"<note><rest/><duration>{value}</duration><voice>{staff}</voice><type>{kind}</type>"
            f"{'<dot/>' * is_dotted}<staff>{staff}</staff></note>"
        )


def _notations(row: NoteRow, ties: list[str]) -> str:
    inside = "".join(f'<tied type="{tie}"/>' for tie in ties)
    if "stop" not in ties and (mark := fingering_of(row)):
        inside += f"<technical>{mark}</technical>"
    if "roll" in row.stroke.split():
        inside += '<ornaments><tremolo type="single">3</tremolo></ornaments>'
    return f"<notations>{inside}</notations>" if inside else ""
