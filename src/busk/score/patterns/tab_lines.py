"""One line of a tab: a drum's lane, or a line that counts, repeats, accents or gives the sticking."""

import re
from typing import NamedTuple

from busk.score.patterns.tab_signs import piece_labelled

RESTS = "-_.= ~"
_BAR_LINES = "\xa6\u01c0\u2223\u2502\u2503\u2551\u2758\u2759\u275a\uff5c\uffe4"  # what pasting makes of "|"
_DASHES = "\u2010\u2011\u2013\u2014\u2212\u2500"
_GLYPHS = str.maketrans(
    f"{_BAR_LINES}{_DASHES}\xa0\xd7", f"{'|' * len(_BAR_LINES)}{'-' * len(_DASHES)} x", "\0"
)
_BARRED = re.compile(r" *+([A-Za-z0-9]{1,12}(?:[ /-][A-Za-z0-9]{1,12}){0,2})[ :.=]*+-?[ :]*+(?=\|)")
_UNBARRED = re.compile(r" *+([A-Za-z][A-Za-z0-9]{0,11}+)(?: *+: *+| ++|-)(?=[^ |]{4})")
_TIMES = re.compile(
    r"(?<![a-z0-9])(?:x ?([0-9]{1,18})|([0-9]{1,18}) ?(?:x|times)|(twice))(?![a-z0-9])", re.IGNORECASE
)
_COUNT = re.compile(r"(?:count\w?:?)?[ |(:]*+1[0-9 |()e&+a.tlriupn-]*+(?<=.{4})", re.IGNORECASE)
_STICKING = re.compile(r" *+(?:(?:stick\w{0,4}|hands?|st)[ :]*+)?([RLB |.-]++)", re.IGNORECASE)
_NARROWEST = 4  # columns of a lane; a legend's samples, such as |-x-|, have fewer


class Cells(NamedTuple):
    column: int  # of the first, on the page
    signs: str


class Lane(NamedTuple):
    line: int
    label: str
    bars: list[Cells]
    after: str  # the words that follow its last bar


def plain_lines(text: str) -> list[str]:
    return [line.expandtabs().rstrip() for line in text.translate(_GLYPHS).split("\n")]


def has_lanes(text: str) -> bool:
    return any((lane := read_lane(line, 0)) and piece_labelled(lane.label) for line in plain_lines(text))


def read_lane(text: str, line: int) -> Lane | None:
    """Whether or not its label is known."""
    starts = [start for pattern in (_BARRED, _UNBARRED) if (start := pattern.match(text))]
    if not starts:
        return None
    start = next((start for start in starts if piece_labelled(start[1])), starts[0])
    bars, end = [], start.end()
    for match in re.finditer(r"[^|]+", text[start.end() :]):
        column, signs = start.end() + match.start(), match[0]
        if column + len(signs) == len(text):  # no bar line closes it, so it may be words
            signs = signs.split(" ")[0]
            if len(signs) < _NARROWEST or not re.fullmatch(r"[xXoOg]+|[^-]*+-.*", signs) or times_in(signs):
                break
        end = column + len(signs)
        if signs.strip(": "):
            bars.append(Cells(column, signs))
    body = "".join(bar.signs for bar in bars)
    is_drawn = body.count("-") > 1 or not body.strip(f"xXoOgfdRL%:{RESTS}")
    if len(body) < _NARROWEST or not is_drawn or re.search("[0-9]", body):
        return None
    return Lane(line, start[1], bars, text[end:].strip("| "))


def times_in(text: str) -> int | None:
    """The number in "x4", "4x" or "4 times"."""
    match = _TIMES.search(text)
    return None if match is None else 2 if match[3] else int(match[1] or match[2])


def without_times(text: str) -> str:
    return _TIMES.sub(" ", text)


def brackets_in(text: str) -> list[tuple[int, int, int]]:
    """The first and last columns of each repeat that is drawn over bars, and its number."""
    return [
        (match.start(), match.end(), times)
        for match in re.finditer(r"[^|]+", text)
        if (times := times_in(match[0])) is not None
        and (re.search("[-=_]{2}", match[0]) or 0 < match.start() < match.end() < len(text))
    ]


def is_count(text: str) -> bool:
    match = _COUNT.match(text)
    return match is not None and "2" in match[0] and ("|" in match[0] or match.end() == len(text))


def sticking_in(text: str) -> str | None:
    """The line with only its letters left, each in its column."""
    match = _STICKING.fullmatch(text)
    if match is None or len(re.findall("[RLrl]", match[1])) < 2:
        return None
    return " " * match.start(1) + match[1]
