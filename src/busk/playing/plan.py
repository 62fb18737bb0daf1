"""Who plays what: the fate of each note, and the strokes that follow from it."""

from dataclasses import dataclass
from typing import Literal

from busk.core.units import Limb

StrokeKind = Literal[
    "hit",  # one contact, of any loudness; a hi-hat's pedal then stays down
    "buzz",  # pressed into the head, to bounce for `duration_s`
    "choke",  # a hand holds the cymbal of `target` from `time_s`, for `duration_s`; it makes no sound
    "splash",  # a hi-hat's pedal clashes the plates and lets them ring
    "close",  # a hi-hat's pedal shuts the plates quietly by `time_s`, with no note of its own
    "open",  # a hi-hat's pedal has risen to `openness` by `time_s`
]


@dataclass(frozen=True, kw_only=True, slots=True)
class Stroke:
    """One thing that a limb does. Its time is the score's, after any change of speed."""

    time_s: float
    limb: Limb
    target: str
    kind: StrokeKind = "hit"
    velocity: float = 0.0  # as in MIDI, 1 to 127
    duration_s: float = 0.0
    openness: float = 0.0  # 0 shut to 1 wide open
    note: int | None = None  # the index of the note that it sounds; None for an ornament or a pedal's move
