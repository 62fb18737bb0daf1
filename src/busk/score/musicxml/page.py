"""What stands on the page, before the repeats are unfolded. Places and lengths are in quarter notes."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from msgspec import Struct

from busk.core.units import Limb
from busk.score.score import PIANO_PROGRAMS, TIMPANI_PROGRAM, Articulation, Fretting, Mark

PLACES = 6  # decimals of a quarter: thirds that were added up in two ways then agree
NOTE_QUARTERS = {
    "maxima": 32.0, "long": 16.0, "breve": 8.0, "whole": 4.0, "half": 2.0, "quarter": 1.0, "eighth": 0.5,
    "16th": 1 / 4, "32nd": 1 / 8, "64th": 1 / 16, "128th": 1 / 32, "256th": 1 / 64, "512th": 1 / 128,
    "1024th": 1 / 256,
}  # fmt: skip

CueKind = Literal[
    "tempo", "metronome", "tempo word",  # quarters a minute, from the most exact to the least
    "ease", "shift",  # to this multiple of the tempo, gradually or at once
    "a tempo", "first tempo",
    "swing",  # the first note's share of a pair; its `label` is the notes' type
    "level", "stress",  # a velocity from here on; one for this instant alone, or 0 for an accent
    "hairpin", "hairpin end", "swell",  # 1 louder or -1 softer; a swell is in words, and has no end
    "sustain", "sostenuto", "soft",  # a pedal, from 0 to 127
    "with pedal",  # 1 or 0: it is left to the player
]  # fmt: skip
SignKind = Literal["segno", "coda", "coda mark", "to coda", "da capo", "dal segno", "fine"]


class Cue(NamedTuple):
    """A direction about how to play."""

    at: float
    kind: CueKind
    value: float = 0.0
    staff: int = 1
    label: str = ""
    only: frozenset[int] = frozenset()  # the times through on which it counts, if not on all


class Sign(NamedTuple):
    """A direction about where to go. A "coda mark" may be either end of the leap to the coda."""

    at: float
    kind: SignKind
    label: str = ""
    only: frozenset[int] = frozenset()
    with_repeats: bool = False


class Ornament(NamedTuple):
    kind: Literal["figure", "late figure", "trill", "tremolo", "first", "second", "buzz"]
    steps: tuple[int, ...] = ()  # a figure's notes, or a trill's pair, in semitones from the note
    quarters: float = 0.0  # between a tremolo's strokes; "first" and "second" are a two-note tremolo's
    slashes: int = 0


class Grace(NamedTuple):
    quarters: float  # as it is drawn
    is_slashed: bool
    share: float | None  # of the main note that it takes, if the file says; 0 puts it before the beat


class Head(Struct, kw_only=True, gc=False):
    """One note as it is written."""

    element: int
    at: float  # in its bar
    quarters: float
    pitch: int  # as it sounds, or General MIDI's drum
    staff: int
    voice: str
    slot: int = 0  # the same for a chord's notes, and rising through the bar
    run: int = 0  # the same for the notes that a voice has in a row, within one bar
    home: int = 0  # the staff on which its voice lives
    hand: int = 0  # 1 or 2, where the staves or a word show it
    is_drum: bool = False
    is_tablature: bool = False
    ties_on: bool = False
    is_tied: bool = False
    slurs_on: tuple[str, ...] = ()
    slurs_off: tuple[str, ...] = ()
    marks: tuple[Mark, ...] = ()
    words: tuple[Articulation, ...] = ()
    ornament: Ornament | None = None
    grace: Grace | None = None
    arpeggio: tuple[str, bool] | None = None  # its number, and whether it runs downward
    fingers: tuple[int, ...] = ()  # several may be the whole chord's
    fretting: Fretting | None = None
    limb: Limb | None = None
    velocity: float | None = None
    only: frozenset[int] = frozenset()


@dataclass(kw_only=True, slots=True)
class Bar:
    """One part's."""

    number: str
    beats: int = 4
    beat_quarters: float = 1.0
    reach: float = 0.0  # how far its notes and rests go
    rest_quarters: float = 0.0  # of a whole-bar rest, which programs often get wrong
    heads: list[Head] = field(default_factory=list)
    cues: list[Cue] = field(default_factory=list)
    signs: list[Sign] = field(default_factory=list)
    fermatas: list[tuple[float, float]] = field(default_factory=list)
    opens_repeat: bool = False
    next_opens_repeat: bool = False
    times: int | None = None  # that the passage is played, where a repeat closes here
    repeats_after_jump: bool = False
    ending: frozenset[int] | None = None  # the numbers of a bracket that starts here
    closes_ending: bool = False


class Instrument(NamedTuple):
    words: str  # its name and its sound's, in lower case
    drum: int | None


@dataclass(kw_only=True)
class Part:
    name: str
    program: int | None = None
    instruments: dict[str, Instrument] = field(default_factory=dict)
    is_on_drum_channel: bool = False
    staves: int = 1
    bars: list[Bar] = field(default_factory=list)
    slips: dict[str, str] = field(default_factory=dict)  # what is not read as written, and its first bar

    @property
    def is_timpani(self) -> bool:
        return self.program == TIMPANI_PROGRAM

    @property
    def may_be_keyboard(self) -> bool:
        return self.program is None or self.program in PIANO_PROGRAMS or self.staves > 1
