"""The piece's road map: its repeats, endings and signs, gathered from whichever parts carry them."""

from bisect import bisect_right
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import pairwise

from busk.score.musicxml.page import PLACES, Bar, Part, Sign, SignKind


@dataclass(kw_only=True, eq=False)
class Ending:
    first: int
    last: int
    numbers: Collection[int]
    group: list["Ending"] = field(default_factory=list)  # all the endings of its passage
    passes: int = 2  # through that passage
    start: int = 0  # the bar at which it begins


@dataclass(kw_only=True, slots=True)
class Stop:
    """One bar of all the parts."""

    bar: Bar  # the top part's, for its number and metre
    quarters: float
    notes: int
    weight: int  # how much there is to go through, each time that it is played
    opens_repeat: bool = False
    times: int | None = None
    repeats_after_jump: bool = False
    back_to: int = 0
    ending: Ending | None = None
    signs: dict[SignKind, Sign] = field(default_factory=dict)


def road_map(parts: list[Part]) -> list[Stop]:
    columns: list[list[Bar]] = [[] for _ in range(max(len(part.bars) for part in parts))]
    for part in parts:
        for column, bar in zip(columns, part.bars, strict=False):
            column.append(bar)
    stops = [_stop(column, len(parts)) for column in columns]
    for column, following in zip(columns, stops[1:], strict=False):
        following.opens_repeat |= any(bar.next_opens_repeat for bar in column)
    _place_signs(stops, columns)
    carrier = max(parts, key=lambda part: sum(bar.ending is not None for bar in part.bars))
    _group_endings(_endings(carrier.bars, stops), stops)
    _pair_repeats(stops)
    return stops


def _stop(column: list[Bar], parts: int) -> Stop:
    top, times = column[0], [bar.times for bar in column if bar.times is not None]
    full = top.beats * top.beat_quarters
    quarters = max(bar.reach for bar in column) or min(top.rest_quarters or full, full)
    return Stop(
        bar=top,
        quarters=full if abs(quarters - full) < 0.02 else round(quarters, PLACES + 3),  # tuplets, rounded off
        notes=sum(len(bar.heads) for bar in column),
        weight=parts + sum(len(bar.cues) + len(bar.fermatas) for bar in column),
        opens_repeat=any(bar.opens_repeat for bar in column),
        times=max(times, default=None),
        repeats_after_jump=any(bar.repeats_after_jump for bar in column),
    )


def _place_signs(stops: list[Stop], columns: list[list[Bar]]) -> None:
    """A place to leap to is at the start of a bar, and a leap is from the end of one."""
    marks: set[int] = set()  # the barlines with a bare coda sign
    for index, column in enumerate(columns):
        for sign in (sign for bar in column for sign in bar.signs):
            is_late = sign.at > 0 and sign.at >= stops[index].quarters - 1e-6
            if sign.kind == "coda mark":
                marks.add(index + (sign.at > stops[index].quarters / 2))
            elif (place := index + (is_late and sign.kind in ("segno", "coda"))) < len(stops):
                stops[place].signs.setdefault(sign.kind, sign)
    jumps = [index for index, stop in enumerate(stops) if stop.signs.keys() & {"da capo", "dal segno"}]
    has_exit = any("to coda" in stop.signs for stop in stops)
    for mark in sorted(marks):
        if mark and not has_exit and bisect_right(jumps, mark - 1) == 0 and jumps:
            stops[mark - 1].signs["to coda"], has_exit = Sign(0, "to coda"), True
        elif mark < len(stops) and jumps and mark > jumps[0]:
            stops[mark].signs.setdefault("coda", Sign(0, "coda"))


def _endings(bars: list[Bar], stops: list[Stop]) -> list[Ending]:
    """A bracket may be left open, or drawn shorter than its ending, which runs on to the repeat sign."""
    firsts = [index for index, bar in enumerate(bars) if bar.ending is not None]
    endings = []
    for first, limit in pairwise([*firsts, len(bars)] if firsts else []):
        span, numbers = range(first, limit), bars[first].ending or frozenset()
        repeat = next(
            (n for n in span if stops[n].times is not None or (n > first and stops[n].opens_repeat)), -1
        )
        closed = next((n for n in span if bars[n].closes_ending), None)
        is_followed = limit < len(bars) and min(bars[limit].ending or [1]) > min(numbers or [1])
        runs_on = repeat >= 0 and not (repeat > first and stops[repeat].opens_repeat)
        if runs_on and ((is_followed and repeat == limit - 1) or (closed is None and 1 in numbers)):
            closed = repeat
        endings.append(Ending(first=first, last=first if closed is None else closed, numbers=numbers))
    return endings


def _group_endings(endings: list[Ending], stops: list[Stop]) -> None:
    groups: list[list[Ending]] = []
    highest = 0
    for ending in endings:
        before = groups[-1][-1] if groups else None
        is_next = min(ending.numbers or [0]) > 1
        if not (before and before.last + 1 == ending.first and (is_next or stops[before.last].times)):
            groups.append([])
            highest = 0
        if not ending.numbers or (highest and 1 in ending.numbers):  # unnumbered, or misnumbered
            ending.numbers = frozenset([highest + 1])
        highest = max(highest, *ending.numbers)
        groups[-1].append(ending)
    has_jump = any(stop.signs.keys() & {"da capo", "dal segno"} for stop in stops)
    for group in groups:
        times = max(stops[ending.last].times or 0 for ending in group)
        if not times and not (has_jump and len(group) > 1):
            continue  # with nothing to bring the player round again, the bars are simply played
        highest = max(max(ending.numbers) for ending in group)
        for ending in group:
            ending.group, ending.passes = group, highest + (len(group) == 1)
            for index in range(ending.first, ending.last + 1):
                stops[index].ending = ending
        if len(group) <= 2 and times > group[0].passes:  # "three times", with a plain first and last ending
            for ending, numbers in zip(group, (range(1, times), [times]), strict=False):
                ending.numbers, ending.passes = numbers, times


def _pair_repeats(stops: list[Stop]) -> None:
    """A repeat with no opening sign goes back to the end of the one before it, the coda, or the start."""
    opened: list[int] = []
    after = 0
    for index, stop in enumerate(stops):
        ending = stop.ending
        if "coda" in stop.signs:
            opened, after = [], index
        if stop.opens_repeat:
            opened.append(index)
        if ending is None and stop.times is not None:
            stop.back_to, after = opened.pop() if opened else after, index + 1
        elif ending:
            if index == ending.group[0].first:
                start, after = opened.pop() if opened else after, ending.group[-1].last + 1
                for each in ending.group:
                    each.start = start
            stop.back_to = ending.start
