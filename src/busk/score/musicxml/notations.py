"""What is attached to a note: ties, slurs, articulations, fingers and ornaments."""

import re
from collections.abc import Callable
from xml.etree.ElementTree import Element

from busk.score.musicxml.page import NOTE_QUARTERS, Grace, Head, Ornament
from busk.score.musicxml.values import number, text
from busk.score.score import Mark

# The semitones to the next note up (1) or down (-1), with an accidental's if one is written.
Neighbour = Callable[[int, int | None], int]

_MARKS: dict[str, tuple[Mark, ...]] = {
    "staccato": ("staccato",),
    "staccatissimo": ("staccatissimo",),
    "spiccato": ("staccatissimo",),
    "tenuto": ("tenuto",),
    "detached-legato": ("staccato", "tenuto"),
    "accent": ("accent",),
    "strong-accent": ("marcato",),
    "breath-mark": ("breath",),
    "caesura": ("breath",),
}
_FIGURES = {  # 1 is the note above, and -1 the note below
    "mordent": (0, -1, 0),
    "inverted-mordent": (0, 1, 0),
    "shake": (0, 1, 0, 1, 0),
    "turn": (1, 0, -1, 0),
    "vertical-turn": (1, 0, -1, 0),
    "haydn": (1, 0, -1, 0),
    "inverted-turn": (-1, 0, 1, 0),
    "inverted-vertical-turn": (-1, 0, 1, 0),
    "delayed-turn": (0, 1, 0, -1, 0),
    "delayed-inverted-turn": (0, -1, 0, 1, 0),
    "schleifer": (-1, 0),
}
_ALTERS = {"sharp": 1, "natural": 0, "flat": -1, "double-sharp": 2, "sharp-sharp": 2, "flat-flat": -2}
_TRILL_STEPS = {"whole": 2, "half": 1, "unison": 0}
_FINGER = re.compile(r"(?<!\d)[1-5]")


def attach(head: Head, note: Element, signs: list[Element]) -> None:
    """`signs` are all the elements within the note's `notations`."""
    ties = [each.get("type") for each in (*note.findall("tie"), *signs) if each.tag in ("tie", "tied")]
    head.ties_on, head.is_tied = "start" in ties or "continue" in ties, "stop" in ties or "continue" in ties
    for sign in signs:
        if sign.tag == "slur" and sign.get("type") == "start":
            head.slurs_on = (*head.slurs_on[-7:], sign.get("number", "1"))
        elif sign.tag == "slur" and sign.get("type") == "stop":
            head.slurs_off = (*head.slurs_off[-7:], sign.get("number", "1"))
        elif sign.tag in _MARKS:
            head.marks = tuple(dict.fromkeys(head.marks + _MARKS[sign.tag]))
        elif sign.tag == "arpeggiate":
            head.arpeggio = sign.get("number", "1"), sign.get("direction") == "down"


def read_fingers(signs: list[Element]) -> tuple[int, ...]:
    """Of "4-3" or "43", a change of finger, only the first. A column of figures is a chord's."""
    lines = [
        line
        for sign in signs
        if sign.tag == "fingering" and "yes" not in (sign.get("substitution"), sign.get("alternate"))
        for line in text(sign).split()
    ]
    return tuple(int(match[0]) for line in lines if (match := _FINGER.search(line)))


def read_grace(grace: Element, note: Element) -> Grace:
    percent = number(grace.get("steal-time-following"), 0, 100)
    share = 0.0 if grace.get("steal-time-previous") else None if percent is None else percent / 100
    return Grace(NOTE_QUARTERS.get(text(note, "type"), 0.25), grace.get("slash") == "yes", share)


def read_ornament(note: Element, signs: list[Element], neighbour: Neighbour) -> Ornament | None:
    for sign in signs:
        if sign.tag == "tremolo":
            return _tremolo(sign, note)
        if sign.tag == "trill-mark" or (sign.tag == "wavy-line" and sign.get("type") != "stop"):
            above = _TRILL_STEPS.get(sign.get("trill-step", ""), _steps(signs, neighbour, (1,))[1])
            return Ornament("trill", (above, 0) if sign.get("start-note") == "upper" else (0, above))
        if figure := _FIGURES.get(sign.tag):
            figure = figure[:2] + figure if sign.get("long") == "yes" else figure
            steps = _steps(signs, neighbour, figure)
            notes = tuple(steps[way] for way in figure)
            return Ornament("late figure" if sign.tag.startswith("delayed") else "figure", notes)
        if "buzz" in f"{sign.get('smufl', '')} {sign.text or ''}".lower():
            return Ornament("buzz")
    return None


def _steps(signs: list[Element], neighbour: Neighbour, figure: tuple[int, ...]) -> dict[int, int]:
    """A turn's accidental is for the upper note, unless it is the second one or is placed below."""
    ways = [way for way in (1, -1) if way in figure]
    alters: dict[int, int | None] = {}
    for sign in signs:
        if sign.tag == "accidental-mark":
            is_lower = sign.get("placement") == "below" or (
                ways[0] in alters and "placement" not in sign.attrib
            )
            alters[ways[-1] if is_lower else ways[0]] = _ALTERS.get(text(sign))
    return {0: 0} | {way: neighbour(way, alters.get(way)) for way in ways}


def _tremolo(sign: Element, note: Element) -> Ornament:
    """Each slash halves the strokes, as the note's own beams do."""
    kind, slashes = sign.get("type", "single"), int(number(text(sign), 0, 8) or 0)
    if kind == "unmeasured":
        return Ornament("buzz")
    slashes = slashes or (3 if kind == "single" else 0)
    quarters = min(NOTE_QUARTERS.get(text(note, "type"), 1.0), 1.0) / 2**slashes
    tuplet = note.find("time-modification")
    actual, normal = (number(text(tuplet, tag), 1, 1000) or 1 for tag in ("actual-notes", "normal-notes"))
    if kind == "single":
        return Ornament("tremolo", (), quarters * normal / actual, slashes)
    share = min(2 * normal / actual, 1)  # each of the two is written as lasting half of its value
    return Ornament("first" if kind == "start" else "second", (), quarters * share, slashes)
