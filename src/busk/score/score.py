"""A piece of music as notes in seconds, whatever file it came from."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple, get_args

import msgspec
from msgspec import Struct

from busk.core.keyboard import PianoPedal
from busk.core.techniques import Dynamic, MalletGrip, Spot
from busk.core.units import Limb
from busk.score.tempo import TempoMap

MOST_MEGABYTES = 64
MOST_NOTES = 1_000_000
LONGEST_S = 3 * 3600.0
TIME_DECIMALS = 6  # every time is a whole microsecond, so that a note table holds it exactly
TABLE_VERSION = 1  # of the note table's format; a table that names none is version 1

PIANO_PROGRAMS = range(8)  # in General MIDI, from 0: pianos, harpsichord and clavinet
TIMPANI_PROGRAM = 47

DrumMap = Literal["gm", "roland"]
# How to read a note's number: by a named drum map, by one yet to be worked out, or as a pitch.
NoteMap = Literal["gm", "roland", "auto", "pitched"]
UsualMap = Callable[[str], NoteMap]  # by its part, for a table's row that names no map
Articulation = Literal[
    "accent", "ghost",  # how loud
    "flam", "drag", "double", "buzz",  # how many contacts
    "cross", "rimshot", "bell", "edge",  # where
    "open", "half", "closed", "splash",  # the hi-hat's foot
    "choke",
    "legato", "tenuto", "vertical_accent", "staccato", "roll", "gliss", "ring",  # a timpanist's
    "arco", "pizz", "down", "up", "vibrato", "release",  # a string player's, who also has several of those
]  # fmt: skip
ARTICULATIONS: tuple[Articulation, ...] = get_args(Articulation)
Mark = Literal["staccatissimo", "staccato", "tenuto", "accent", "marcato", "breath", "grace", "doubling"]


class Strike(NamedTuple):
    """One of the blows that an ornament, a tremolo or a roll is played as."""

    after_s: float  # from the note's time. The note's own is at 0, and a turn begins before it
    duration_s: float
    step: int  # semitones above the note's pitch


class Written(Struct, frozen=True, kw_only=True, gc=False):
    """How a note stands on the page, which an interpretation goes by."""

    quarter: float  # from the start, with the repeats unfolded
    quarters: float  # its length; 0 for a grace note
    stress: float = 0.0  # 1 on a bar's first beat, less on its others, and 0 between them
    voice: str = ""
    marks: tuple[Mark, ...] = ()  # "doubling" is a note in tablature that another staff has too
    slur: int = 0  # the same for all the notes under one slur; 0 under none


class Fretting(Struct, frozen=True, kw_only=True, gc=False):
    """What is written for a string player, and so binding."""

    string: int = 0  # from 1 on the treble side; 0 if none is
    fret: int | None = None
    finger: int | None = None  # as in sheet music: 1 is the index, and 0 an open string
    bend: float = 0.0  # in semitones


class Note(Struct, frozen=True, kw_only=True, gc=False):
    time_s: float
    pitch: int  # the source's MIDI number
    velocity: int = 85  # 1 to 127
    duration_s: float = 0.0
    part: str = ""
    map: NoteMap = "auto"
    limb: Limb | None = None  # written, and so binding
    finger: int | None = None
    articulations: tuple[Articulation, ...] = ()
    openness: float | None = None  # of the hi-hat, 0 shut to 1 wide open
    choke_s: float | None = (
        None  # how long it rings until a hand grabs the cymbal, or the foot shuts the hi-hat
    )
    grip: MalletGrip | None = None
    spot: Spot | None = None
    drum: str = ""  # the kettledrum that a live timpanist is already heading for, and so binding
    hit_point: str = ""  # the target that a pattern's lane names: binding, if the kit has it
    dynamic: Dynamic | None = None  # where a word gave the velocity
    staff: int = 0  # 1 or 2 where the source shows a right hand's notes or a left's; a hint, unlike `limb`
    element: int = -1  # which note of a MusicXML or pattern file it is, counted from 0 in the file's order
    strikes: tuple[Strike, ...] = ()  # all of them, in order, if it is played as more than one
    fretting: Fretting | None = None
    written: Written | None = None  # only in a notated score
    # What a table's row says became of it. Neither is obeyed; they are kept to notice an edit.
    target: str = ""
    player: str = ""
    octaves: int | None = None  # by which that player moved it, if the row tells; a band then does so again

    @property
    def is_doubling(self) -> bool:
        return self.written is not None and "doubling" in self.written.marks

    def spelled_out(self) -> list["Note"]:
        """A plain note for each of its strikes."""
        return [
            msgspec.structs.replace(
                self,
                time_s=round(self.time_s + strike.after_s, TIME_DECIMALS),
                duration_s=strike.duration_s,
                pitch=self.pitch + strike.step,
                strikes=(),
            )
            for strike in self.strikes
        ] or [self]


@dataclass(frozen=True, kw_only=True)
class Controller:
    """The changes of a MIDI controller."""

    time_s: list[float] = field(default_factory=list)
    value: list[int] = field(default_factory=list)  # 0 to 127

    @classmethod
    def of(cls, changes: Iterable[tuple[float, int]]) -> "Controller":
        """From times and values in any order, keeping only those that change something."""
        controller = cls()
        for time_s, value in sorted(changes, key=lambda change: change[0]):
            if value != (controller.value[-1] if controller.value else 0):
                controller.time_s.append(time_s)
                controller.value.append(value)
        return controller

    def changes(self) -> list[tuple[float, int]]:
        return list(zip(self.time_s, self.value, strict=True))

    def between(self, from_s: float, to_s: float) -> "Controller":
        """It starts as it stood at `from_s`, and is let go at `to_s`."""
        first, last = bisect_right(self.time_s, from_s), bisect_left(self.time_s, to_s)
        start = [(from_s, self.value[first - 1])] if first else []
        return Controller.of([*start, *self.changes()[first:last], *([(to_s, 0)] if to_s < math.inf else [])])


@dataclass(frozen=True, kw_only=True)
class Steps:
    """A value that is `rest` until the first time, and keeps each value until the next."""

    rest: float
    time_s: list[float] = field(default_factory=list)
    value: list[float] = field(default_factory=list)

    def at(self, time_s: float) -> float:
        count = bisect_right(self.time_s, time_s)
        return self.value[count - 1] if count else self.rest

    def add(self, time_s: float, value: float) -> None:
        """After all the others. One that changes nothing is left out."""
        if value != (self.value[-1] if self.value else self.rest):
            self.time_s.append(time_s)
            self.value.append(value)


Pedals = dict[str, dict[PianoPedal, Controller]]  # by part
PedalMoves = dict[str, dict[PianoPedal, list[tuple[float, int]]]]  # the same as times and values


def pedals_of(moves: PedalMoves) -> Pedals:
    """Without the pedals that never go down."""
    pedals: Pedals = {}
    for part, own in moves.items():
        for pedal, changes in own.items():
            if (controller := Controller.of(changes)).time_s:
                pedals.setdefault(part, {})[pedal] = controller
    return pedals


class Swing(NamedTuple):
    """Of each pair of notes from a bar's start, the first lasts 1 + share and the second 1 - share."""

    share: float = 0.0
    note: int = 16  # 8 swings eighths

    def swung(self, quarter: float) -> float:
        unit = 4 / self.note
        within = quarter % (2 * unit)
        return quarter + self.share * min(within, 2 * unit - within)

    def straight(self, quarter: float) -> float:
        """The inverse of `swung`."""
        unit = 4 / self.note
        within, turn = quarter % (2 * unit), unit * (1 + self.share)
        late = within / turn if within <= turn else (2 * unit - within) / (2 * unit - turn)
        return quarter - self.share * unit * late


@dataclass(frozen=True, kw_only=True)
class Score:
    name: str  # the file's, for messages
    notes: list[Note]  # in time order
    tempo_map: TempoMap | None = None  # a note table and a file in SMPTE time have none
    hihat_controller: Controller = field(default_factory=Controller)
    pedals: Pedals = field(default_factory=dict)
    programs: dict[str, int] = field(default_factory=dict)  # General MIDI's, from 0, by pitched part
    bends: dict[str, Steps] = field(default_factory=dict)  # in semitones, by each part that has any
    swells: dict[str, Steps] = field(default_factory=dict)  # MIDI's volume times expression, 0 to 1, by part
    remarks: tuple[str, ...] = ()  # what the reader had to guess or leave out
    has_pitch_names: bool = False  # a table's pitches are all written as C4 and the like
    # Only from a source that is written on a grid: a pattern, a link, a tab or a Hydrogen file.
    title: str = ""
    length_s: float | None = None  # where its last bar ends
    swing: Swing = Swing()  # noqa: RUF009 (a tuple)

    @property
    def parts(self) -> list[str]:
        return list(dict.fromkeys(note.part for note in self.notes))

    @property
    def is_notated(self) -> bool:
        """It says what to play, where a MIDI file or a note table says how it was played."""
        return bool(self.notes) and self.notes[0].written is not None

    def between(self, from_s: float, to_s: float) -> "Score":
        """The notes from `from_s` up to, but not at, `to_s`."""
        return replace(
            self,
            notes=[note for note in self.notes if from_s <= note.time_s < to_s],
            pedals={
                part: {pedal: controller.between(from_s, to_s) for pedal, controller in own.items()}
                for part, own in self.pedals.items()
            },
        )

    def keys_down(self, time_s: float) -> list[int]:
        """The pitches that fingers hold at that instant, from the lowest. A pedal holds no key."""
        return sorted(
            pitch
            for pitch, (starts_s, ends_s) in self._holds.items()
            if (count := bisect_right(starts_s, time_s)) and time_s < ends_s[count - 1]
        )

    @cached_property
    def _holds(self) -> dict[int, tuple[list[float], list[float]]]:
        """By pitch: when each of its notes starts, and when the last to end of those so far does."""
        holds: dict[int, tuple[list[float], list[float]]] = {}
        plain = (each for note in self.notes if note.map == "pitched" for each in note.spelled_out())
        for note in sorted(plain, key=lambda note: note.time_s):
            starts_s, ends_s = holds.setdefault(note.pitch, ([], []))
            starts_s.append(note.time_s)
            ends_s.append(max([round(note.time_s + note.duration_s, TIME_DECIMALS), *ends_s[-1:]]))
        return holds

    def place(self, time_s: float) -> str:
        """Where a moment is, in a musician's words where the file allows."""
        if self.tempo_map is None:
            return f"{self.name}, at {time_s:.3f} s"
        bar, beat = self.tempo_map.bar_and_beat(time_s)
        return f"{self.name}, bar {bar} beat {beat}"
