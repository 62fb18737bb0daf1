"""What holds on a part's staves until it is changed: divisions, metre, keys, clefs and transposition."""

import re
from dataclasses import dataclass, field
from typing import Generic, TypeVar
from xml.etree.ElementTree import Element

from busk.score.musicxml.values import number, required, text

STEPS = "CDEFGAB"
_SEMITONES = (0, 2, 4, 5, 7, 9, 11)
SHARPS = "FCGDAEB"  # in the order that keys take them; the flats' is the reverse
MOST_STAVES = 16

Value = TypeVar("Value")


def natural_pitch(degree: int) -> int:
    """Of a white key, counted in lines and spaces from C0."""
    return 12 * (degree // 7 + 1) + _SEMITONES[degree % 7]


def key_alters(fifths: int) -> dict[str, int]:
    return {step: (fifths - order + 6) // 7 for order, step in enumerate(SHARPS)}


def staff_number(cell: str | None) -> int:
    """0 if there is none, which means all of them."""
    return int(number(cell, 1, MOST_STAVES) or 0)


class ByStaff(Generic[Value]):
    def __init__(self, usual: Value) -> None:
        self._values = {0: usual}

    def __getitem__(self, staff: int) -> Value:
        return self._values.get(staff, self._values[0])

    def __setitem__(self, staff: int, value: Value) -> None:
        self._values = self._values | {staff: value} if staff else {0: value}


@dataclass(kw_only=True)
class Staves:
    count: int = 1
    divisions: float = 1.0  # of a quarter note
    has_divisions: bool = False
    beats: int = 4
    beat_quarters: float = 1.0
    keys: ByStaff[dict[str, int]] = field(default_factory=lambda: ByStaff({}))
    clefs: ByStaff[str] = field(default_factory=lambda: ByStaff("G"))
    lines: ByStaff[int] = field(default_factory=lambda: ByStaff(5))
    semitones: ByStaff[int] = field(default_factory=lambda: ByStaff(0))  # from written to sounding
    repeated: dict[int, int] = field(default_factory=dict)  # by staff, how many bars a repeat sign stands for

    @property
    def felt_quarters(self) -> float:
        """The beat of 6/8 is a dotted quarter."""
        return self.beat_quarters * (3 if self.beats % 3 == 0 and self.beat_quarters < 1 else 1)

    def change(self, attributes: Element) -> None:
        for each in attributes:
            staff = staff_number(each.get("number"))
            if each.tag == "divisions":
                self.divisions = required(attributes, "divisions", 1e-3, 1e12)
                self.has_divisions = True
            elif each.tag == "staves":
                self.count = max(self.count, staff_number(text(each)))
            elif each.tag == "time":
                self._change_metre(each)
            elif each.tag == "key":
                self.keys[staff] = _key(each)
            elif each.tag == "clef":
                self.clefs[staff or 1] = text(each, "sign")
            elif (
                each.tag == "staff-details"
                and (lines := number(text(each, "staff-lines"), 0, 99)) is not None
            ):
                self.lines[staff] = int(lines)
            elif each.tag == "transpose":
                octaves = number(text(each, "octave-change"), -9, 9) or 0
                self.semitones[staff] = round((number(text(each, "chromatic"), -99, 99) or 0) + 12 * octaves)
            elif each.tag == "measure-style" and (sign := each.find("measure-repeat")) is not None:
                bars = 0 if sign.get("type") == "stop" else int(number(text(sign), 1, 16) or 1)
                self.repeated = self.repeated | {staff: bars} if staff else {0: bars}

    def _change_metre(self, time: Element) -> None:
        """Also "3+2" eighths, and two signatures side by side."""
        pairs = [
            (sum(map(int, re.findall(r"\d{1,3}", text(beats)))), number(text(kind), 1, 1024) or 4)
            for beats, kind in zip(time.findall("beats"), time.findall("beat-type"), strict=False)
        ]
        if any(beats for beats, _ in pairs):
            shortest = max(kind for _, kind in pairs)
            self.beats = round(sum(beats * shortest / kind for beats, kind in pairs))
            self.beat_quarters = 4 / shortest


def _key(key: Element) -> dict[str, int]:
    if (fifths := number(text(key, "fifths"), -14, 14)) is not None:
        return key_alters(int(fifths))
    pairs = zip(key.findall("key-step"), key.findall("key-alter"), strict=False)
    return {text(step): round(number(text(alter), -3, 3) or 0) for step, alter in pairs}
