"""A piece of music as notes in seconds, whatever file it came from."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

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
]  # fmt: skip
ARTICULATIONS: tuple[Articulation, ...] = get_args(Articulation)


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
    dynamic: Dynamic | None = None  # where a word gave the velocity
    staff: int = 0  # 1 or 2 where the source shows a right hand's notes or a left's; a hint, unlike `limb`
    element: int = -1  # which `<note>` of a MusicXML file it came from, counted from 0 in the file's order
    # What a table's row says became of it. Neither is obeyed; they are kept to notice an edit.
    target: str = ""
    player: str = ""


@dataclass(frozen=True, kw_only=True)
class Controller:
    """The changes of a MIDI controller."""

    time_s: list[float] = field(default_factory=list)
    value: list[int] = field(default_factory=list)  # 0 to 127


@dataclass(frozen=True, kw_only=True)
class Score:
    name: str  # the file's, for messages
    notes: list[Note]  # in time order
    tempo_map: TempoMap | None = None  # a note table and a file in SMPTE time have none
    hihat_controller: Controller = field(default_factory=Controller)
    pedals: dict[str, dict[PianoPedal, Controller]] = field(default_factory=dict)  # by part
    programs: dict[str, int] = field(default_factory=dict)  # General MIDI's, from 0, by pitched part
    remarks: tuple[str, ...] = ()  # what the reader had to guess or leave out

    @property
    def parts(self) -> list[str]:
        return list(dict.fromkeys(note.part for note in self.notes))

    def between(self, from_s: float, to_s: float) -> "Score":
        """The notes from `from_s` up to, but not at, `to_s`."""
        return replace(self, notes=[note for note in self.notes if from_s <= note.time_s < to_s])

    def place(self, time_s: float) -> str:
        """Where a moment is, in a musician's words where the file allows."""
        if self.tempo_map is None:
            return f"{self.name}, at {time_s:.3f} s"
        bar, beat = self.tempo_map.bar_and_beat(time_s)
        return f"{self.name}, bar {bar} beat {beat}"
