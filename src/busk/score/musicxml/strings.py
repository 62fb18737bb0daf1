"""What is written for a string player: strings, frets, fingers, bends, and how to bow or pick."""

import re
from xml.etree.ElementTree import Element

from busk.score.musicxml.values import number, text
from busk.score.score import Articulation, Fretting

_WORDS: dict[str, Articulation] = {"down-bow": "down", "up-bow": "up", "snap-pizzicato": "pizz"}


def directed(words: str, sound: Element | None) -> Articulation | None:
    """What a direction says of the notes from there on. `words` are in lower case."""
    given = None if sound is None else sound.get("pizzicato")
    if given == "no" or re.search(r"\barco\b", words):
        return "arco"
    return "pizz" if given == "yes" or re.search(r"\bpizz", words) else None


def read_words(note: Element, signs: list[Element], bowing: Articulation | None) -> tuple[Articulation, ...]:
    """`signs` are all the elements within the note's `notations`."""
    words = [_WORDS[sign.tag] for sign in signs if sign.tag in _WORDS]
    for sign in signs:
        if sign.tag in ("slide", "glissando") and sign.get("type") == "start":
            words.append("gliss")
        elif sign.tag == "other-technical" and "vib" in text(sign).lower():
            words.append("vibrato")
        elif sign.tag == "tied" and sign.get("type") == "let-ring":
            words.append("ring")
    if any(bend.find("release") is not None for bend in _bends(signs)[1:]):
        words.append("release")
    if note.get("pizzicato") == "yes":
        words.append("pizz")
    if "down" in words:
        words = [word for word in words if word != "up"]
    return tuple(dict.fromkeys([*words, *([bowing] if bowing and "pizz" not in words else [])]))


def _semitones(bend: Element) -> float:
    return number(text(bend, "bend-alter"), -12, 12) or 0.0


def _bends(signs: list[Element]) -> list[Element]:
    """Those that are heard. A negative pre-bend says how far below its pitch a note is stopped."""
    bends = (sign for sign in signs if sign.tag == "bend")
    return [bend for bend in bends if bend.find("pre-bend") is None or _semitones(bend) > 0]


def read_fretting(signs: list[Element], *, has_fingers: bool) -> Fretting | None:
    def first(tag: str, low: float, high: float) -> float | None:
        values = (number(text(sign), low, high) for sign in signs if sign.tag == tag)
        return next((value for value in values if value is not None), None)

    string, fret = first("string", 1, 12), first("fret", 0, 36)
    bend = next((_semitones(bend) for bend in _bends(signs)), 0.0)
    finger = first("fingering", 0, 4) if has_fingers else None
    if any(sign.tag == "open-string" for sign in signs):
        finger = 0
    fretting = Fretting(
        string=int(string or 0),
        fret=None if fret is None else int(fret),
        finger=None if finger is None else int(finger),
        bend=bend,
    )
    return None if fretting == Fretting() else fretting
