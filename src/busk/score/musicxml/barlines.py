"""Repeat signs and the brackets of endings, as a `barline` has them."""

from xml.etree.ElementTree import Element

from busk.core.text import printable
from busk.score.musicxml.page import Bar, Sign
from busk.score.musicxml.values import BarError, counts, number, text


def read_barline(barline: Element, bar: Bar, at: float) -> None:
    is_left = barline.get("location", "right") == "left" or not at
    for each in barline:
        if each.tag == "repeat" and each.get("direction") == "forward":
            bar.opens_repeat |= is_left
            bar.next_opens_repeat |= not is_left
        elif each.tag == "repeat":
            bar.times, bar.repeats_after_jump = _times(each), each.get("after-jump") == "yes"
        elif each.tag == "ending" and each.get("type") == "start":
            bar.ending = _passes(each)
        elif each.tag == "ending":
            bar.closes_ending = True
        elif each.tag == "segno":
            bar.signs.append(Sign(at, "segno", barline.get("segno", "")))
        elif each.tag == "coda":
            bar.signs.append(
                Sign(at, "coda" if "coda" in barline.attrib else "coda mark", barline.get("coda", ""))
            )


def _passes(ending: Element) -> frozenset[int]:
    """Its text is only what is shown, but Finale may give "1.-3." the number 1."""
    given, shown = counts(ending.get("number")), counts(text(ending))
    is_list = not any(map(str.isalpha, text(ending)))
    return shown if not given or (is_list and given <= shown) else given


def _times(repeat: Element) -> int:
    given = repeat.get("times") or "2"
    if (times := number(given, 0, 1e300)) is None:
        raise BarError(
            f'a repeat is to be played "{printable(given, most=30)}" times. Give a count, such as 2.'
        )
    return int(times)
