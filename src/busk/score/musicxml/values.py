"""Numbers and words out of elements."""

import math
import re
from xml.etree.ElementTree import Element

from busk.core.text import printable

_LONGEST_WORDS = 200  # a longer text is a preface, and no instruction
_LONGEST_RANGE = 16


class BarError(Exception):
    """What is wrong in a bar, and the cure."""


def text(element: Element | None, tag: str = "") -> str:
    found = element.find(tag) if tag and element is not None else element
    return "" if found is None else (found.text or "").strip()[:_LONGEST_WORDS]


def number(cell: str | None, low: float, high: float) -> float | None:
    """None unless it is a number within those bounds: what only adorns the music is no ground for refusal."""
    try:
        value = float(cell.replace(",", ".")) if cell else math.nan
    except ValueError:
        return None
    return value if low <= value <= high else None


def required(element: Element, tag: str, low: float, high: float) -> float:
    if (value := number(text(element, tag), low, high)) is None:
        raise BarError(
            f'<{tag}> is "{printable(text(element, tag), most=30)}". Give a number from {low:g} to {high:g}.'
        )
    return value


def counts(cell: str | None) -> frozenset[int]:
    """The whole numbers of a list such as "1, 2" or "1.-3."."""
    found: set[int] = set()
    for first, last in re.findall(
        r"(\d{1,3})(?:\.?\s?[-\u2013]\s?(\d{1,3}))?", (cell or "")[:_LONGEST_WORDS]
    ):
        found.update(range(int(first), min(int(last or first), int(first) + _LONGEST_RANGE) + 1))
    return frozenset(found - {0})
