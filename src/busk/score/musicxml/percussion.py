"""Which drum an unpitched note is, how it is struck, and by which hand."""

import re
from functools import lru_cache
from xml.etree.ElementTree import Element

from busk.core.units import Limb
from busk.score.musicxml.page import Head, Part
from busk.score.musicxml.values import text
from busk.score.score import Articulation

_SNARE, _CROSS_STICK, _CLOSED_HIHAT, _OPEN_HIHAT, _RIDE, _BELL, _COWBELL = 38, 37, 42, 46, 51, 53, 56
_FEET = {35, 36, 44}
_CYMBALS = {42, 46, 49, 51, 52, 53, 55, 57, 59}

# General MIDI's numbers. The first that fits a name is taken.
_NAMED = [
    (pitch, re.compile(words))
    for pitch, words in (
        (44, r"(pedal|foot).{0,3}hi.?hat|hi.?hat.{0,4}(pedal|foot)"),
        (46, r"open.{0,3}hi.?hat|hi.?hat.{0,4}open"),
        (42, r"hi.?hat|charleston"),
        (37, r"side.?stick|cross.?stick|rim.?click"),
        (38, r"snare|side drum|field drum|kleine trommel|caisse claire|rullante"),
        (36, r"kick|bass.?drum|gro(ss|ß)e trommel|grosse caisse|gran ?cassa"),
        (43, r"floor.?tom"),
        (45, r"low.{0,3}tom|tenor.?drum"),
        (48, r"hi(gh)?.{0,5}tom"),
        (47, r"\btom"),
        (56, r"cow.?bell"),
        (53, r"ride.{0,10}bell"),
        (51, r"\bride"),
        (55, r"splash"),
        (52, r"chin(a|ese)|tam.?tam|gong"),
        (49, r"crash|cymbal|becken|piatti"),
        (54, r"tambourin"),
        (81, r"triang"),
        (76, r"(wood|temple).?block"),
        (75, r"claves"),
        (85, r"castanet"),
        (39, r"\bclap|hand.?clap"),
        (60, r"bongo"),
        (63, r"conga"),
        (65, r"timbale"),
        (67, r"agogo"),
        (69, r"cabasa"),
        (70, r"maraca|shaker"),
        (73, r"guiro"),
    )
]
_WHOLE_KIT = re.compile(r"drum.?(set|kit)|drum\.group|\bkit\b")
# Where a kit's pieces stand on five lines, named as in the treble clef (after Weinberg 1998, from memory).
DRUMS_AT = {"E4": 35, "F4": 36, "G4": 41, "A4": 43, "B4": 45, "C5": 38, "D5": 47, "E5": 48, "F5": 50}
CROSSES_AT = {"D4": 44, "C5": 37, "F5": 51, "G5": 42, "A5": 49, "B5": 57, "C6": 55, "D6": 52}
_HIHAT_WORDS: dict[str, Articulation] = {
    "open": "open",
    "open-string": "open",
    "harmonic": "open",  # the same small circle
    "half-muted": "half",
    "stopped": "closed",
}
_STICKING = re.compile(r"[RL](?:[\s/]?[RL])?", re.IGNORECASE)
_HANDS: dict[str, Limb] = {"R": "RH", "L": "LH"}


def staff_degree(place: str) -> int:
    """Lines and spaces up from C0, of a place such as "F4"."""
    return "CDEFGAB".index(place[0]) + 7 * int(place[1:])


_DRUMS_AT = {staff_degree(place): pitch for place, pitch in DRUMS_AT.items()} | {staff_degree("F4") - 1: 36}
_CROSSES_AT = {staff_degree(place): pitch for place, pitch in CROSSES_AT.items()}
_CROSSES_AT |= {staff_degree("E5"): _CLOSED_HIHAT}


def drum_of(note: Element, part: Part, degree: int | None, lines: int) -> int:
    """By its instrument's number, or its instrument's name, or its part's, or its place and its head."""
    named = note.find("instrument")
    instrument = None if named is None else part.instruments.get(named.get("id", ""))
    if instrument is None and len(part.instruments) == 1:
        instrument = next(iter(part.instruments.values()))
    if instrument and instrument.drum is not None:
        return instrument.drum
    head = text(note, "notehead")
    for words in (instrument.words if instrument else "", part.name.lower()):
        if pitch := _drum_named(words):
            return _CROSS_STICK if pitch == _SNARE and head == "x" else pitch
    return _SNARE if lines <= 1 or degree is None else _drum_at(degree, head)


@lru_cache(maxsize=256)
def _drum_named(words: str) -> int | None:
    found = next((pitch for pitch, pattern in _NAMED if pattern.search(words)), None)
    return None if _WHOLE_KIT.search(words) and found in (None, 49) else found


def _drum_at(degree: int, head: str) -> int:
    if head in ("triangle", "inverted triangle"):
        return _COWBELL
    is_cross = head in ("x", "cross", "circle-x", "diamond") or degree > max(_DRUMS_AT)
    places = _CROSSES_AT if is_cross else _DRUMS_AT
    pitch = places[min(places, key=lambda place: abs(place - degree))]
    if head == "circle-x" and pitch == _CLOSED_HIHAT:
        return _OPEN_HIHAT
    return _BELL if head == "diamond" and pitch == _RIDE else pitch


def drum_words(note: Element, pitch: int, signs: list[Element]) -> tuple[Articulation, ...]:
    """`signs` are the note's technical marks and articulations."""
    head, words = note.find("notehead"), list[Articulation]()
    if head is not None and head.get("parentheses") == "yes":
        words.append("ghost")
    if text(head) in ("slashed", "back slashed") and pitch not in _CYMBALS | _FEET:
        words.append("rimshot")
    if pitch in (_CLOSED_HIHAT, _OPEN_HIHAT):
        words += [_HIHAT_WORDS[sign.tag] for sign in signs if sign.tag in _HIHAT_WORDS][:1]
    elif pitch in _CYMBALS and any(sign.tag in ("breath-mark", "stopped") for sign in signs):
        words.append("choke")
    return tuple(words)


def hands_in(words: str) -> list[Limb]:
    """Of a sticking such as "R", or "RL" under two notes; none if it is other text."""
    letters = words.upper() if _STICKING.fullmatch(words) else ""
    return [_HANDS[letter] for letter in letters if letter in _HANDS]


def stick(chord: list[Head], hands: list[Limb]) -> None:
    """Letters under a chord are for its drums before its cymbals, and never for its pedals."""
    free = [head for head in chord if head.limb is None and not (head.is_drum and head.pitch in _FEET)]
    free.sort(key=lambda head: head.is_drum and head.pitch in _CYMBALS)
    for head, hand in zip(free, hands, strict=False):
        head.limb = hand
