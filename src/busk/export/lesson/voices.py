"""How a drummer's chords and a pianist's are spelled in ABC."""

from collections.abc import Sequence
from typing import NamedTuple

from busk.export.notation.grid import spell
from busk.export.table import NoteRow
from busk.playing.sticking.drum_maps import DRUM_MAPS, Sound
from busk.score.musicxml.staves import key_alters

# The places of Weinberg (1998), from memory, as pitches on a treble staff; and the noteheads.
_DRUMS = {
    "kick": "F",
    "snare": "c",
    "snare cross": "!style=x!c",
    "hihat": "!style=x!g",
    "hihat pedal": "!style=x!D",
    "ride": "!style=x!f",
    "ride bell": "!style=harmonic!f",
    "crash": "!style=x!a",
    "splash": "!style=x!c'",
    "china": "!style=x!b",
    "cowbell": "!style=triangle!e",
}
_TOMS = "eedBAG"  # from the smallest
_OTHER_DRUM = "!style=triangle!B"
_SIGNS = {
    "accent": "!accent!",
    "vertical_accent": "!marcato!",
    "marcato": "!marcato!",
    "staccato": ".",
    "staccatissimo": "!wedge!",
    "tenuto": "!tenuto!",
    "double": "!/!",
    "roll": "!///!",
    "open": "!open!",
    "half": '"^ø"',
    "buzz": '"^z"',
    "choke": '"^,"',
    "rimshot": '"^rim"',
    "ghost": '"<("">)"',
}
_GRACES = {"flam": 1, "drag": 2}
_ACCIDENTALS = {-2: "__", -1: "_", 0: "=", 1: "^", 2: "^^"}
_NO_SOUND = Sound("")


class Head(NamedTuple):
    """One note of a chord."""

    abc: str
    row: NoteRow
    words: frozenset[str]


def drum_sound(row: NoteRow) -> Sound:
    if row.map == "pitched":
        return _NO_SOUND
    return DRUM_MAPS["roland" if row.map == "roland" else "gm"].get(row.pitch, _NO_SOUND)


def drum_head(row: NoteRow) -> Head:
    sound, words = drum_sound(row), set(row.stroke.split())
    point = next((word for word in ("cross", "bell") if word in words), sound.point)
    abc = _DRUMS.get(f"{sound.kind} {point}") or _DRUMS.get(sound.kind, _OTHER_DRUM)
    if sound.kind == "tom":
        abc = _TOMS[round(sound.rank * (len(_TOMS) - 1))]
    if row.openness and "half" not in words:
        words.add("open")
    if point == "rim":
        words.add("rimshot")
    return Head(abc, row, frozenset(words))


class Speller:
    """Writes pitches on one staff through one bar, with each accidental where it is first needed."""

    def __init__(self, fifths: int) -> None:
        self._fifths, self._key, self._altered = fifths, key_alters(fifths), dict[tuple[str, int], int]()

    def __call__(self, pitch: int, *, is_struck: bool) -> str:
        step, alter, octave = spell(pitch, self._fifths)
        is_new = is_struck and self._altered.get((step, octave), self._key[step]) != alter
        if is_new:
            self._altered[step, octave] = alter
        letter = step.lower() + "'" * (octave - 5) if octave > 4 else step + "," * (4 - octave)
        return _ACCIDENTALS[alter] * is_new + letter


def graces(heads: Sequence[Head]) -> str:
    for head in heads:
        if count := sum(_GRACES.get(word, 0) for word in head.words):
            plain = head.abc.rpartition("!")[2]
            return f"{{/{plain}}}" if count == 1 else f"{{{plain * count}}}"
    return ""


def signs(heads: Sequence[Head]) -> str:
    words = frozenset[str]().union(*(head.words for head in heads))
    return "".join(dict.fromkeys(sign for word, sign in _SIGNS.items() if word in words))


def sticking(heads: Sequence[Head]) -> str:
    """Under the staff, from the highest note down. Grace notes are the other hand's, in small letters."""
    letters = []
    for head in heads:
        if head.row.status in ("unplayable", "unmapped"):
            letters.append("?")
        elif head.row.limb in ("RH", "LH"):
            own, count = head.row.limb[0], sum(_GRACES.get(word, 0) for word in head.words)
            letters.append(("l" if own == "R" else "r") * count + own * (1 + ("double" in head.words)))
    return "".join(f'"_{each}"' for each in letters)


def fingers(heads: Sequence[Head]) -> str:
    """A right hand's over the staff and a left hand's under it, from the highest note down."""
    return "".join(
        f'"{"_" if head.row.limb == "LH" else "^"}{head.row.finger}"' for head in heads if head.row.finger
    )
