"""The order in which the bars are played."""

from bisect import bisect_right
from collections import Counter
from typing import NamedTuple

from busk.core.errors import BuskError
from busk.score.musicxml.form import Stop
from busk.score.musicxml.page import Sign, SignKind
from busk.score.score import MOST_NOTES

MOST_BARS = 100_000  # nine a second, for the three hours that a piece may last
_MOST_WEIGHT = 4_000_000


class Visit(NamedTuple):
    bar: int  # its index
    quarter: float  # at which it starts
    time: int  # 1 the first time that the bar is played


class Route:
    """After a da capo or a dal segno, only last endings are played, unless the score asks for repeats."""

    def __init__(self, stops: list[Stop], name: str) -> None:
        self._stops, self._name = stops, name
        self._turns: Counter[int] = Counter()  # how often each passage, by its first bar, has gone back
        self._times: Counter[int] = Counter()
        self._taken: set[int] = set()
        self._jumped_from: int | None = None
        self._with_repeats = False
        self._movement = 0  # the bar that a da capo goes to
        self._steps = self._notes = self._weight = 0
        self._places: dict[tuple[SignKind, str | None], list[int]] = {}
        for index, stop in enumerate(stops):
            for sign in stop.signs.values():
                for label in (sign.label, None):
                    self._places.setdefault((sign.kind, label), []).append(index)
        self.remarks: list[str] = []

    def unfold(self) -> list[Visit]:
        visits: list[Visit] = []
        index, quarter, has_leapt = 0, 0.0, False
        while index < len(self._stops):
            stop = self._stops[index]
            self._check_size(stop)
            if stop.ending and self._skips(stop, index, has_leapt=has_leapt):
                index, has_leapt = self._leave(stop, stop.ending.last), False
                continue
            self._times[index] += 1
            visits.append(Visit(index, quarter, self._times[index]))
            quarter += stop.quarters
            self._notes, self._weight = self._notes + stop.notes, self._weight + stop.weight
            index = self._after(index)
            has_leapt = index != visits[-1].bar + 1
        self._check_size(self._stops[-1])
        return visits

    def _check_size(self, stop: Stop) -> None:
        self._steps += 1
        if self._notes > MOST_NOTES or self._steps > MOST_BARS or self._weight > _MOST_WEIGHT:
            what = f"{MOST_NOTES:,} notes" if self._notes > MOST_NOTES else f"{MOST_BARS:,} bars"
            what = f"{_MOST_WEIGHT:,} directions and parts' bars" if self._weight > _MOST_WEIGHT else what
            raise BuskError(
                f"{self._name}, bar {stop.bar.number}: with its repeats, it is over the limit of {what} "
                "and has not ended. Lower the repeats' counts, or split the piece."
            )

    def _skips(self, stop: Stop, index: int, *, has_leapt: bool) -> bool:
        """A last ending may also be a coda, or the start of the next repeat."""
        assert stop.ending
        is_goal = has_leapt and stop.ending is not stop.ending.group[0]
        return index == stop.ending.first and not is_goal and self._pass(stop) not in stop.ending.numbers

    def _skips_repeats(self, stop: Stop) -> bool:
        closing = self._stops[stop.ending.group[0].last] if stop.ending else stop
        return self._jumped_from is not None and not (
            closing.times and (self._with_repeats or closing.repeats_after_jump)
        )

    def _pass(self, stop: Stop) -> int:
        return self._passes(stop) if self._skips_repeats(stop) else self._turns[stop.back_to] + 1

    def _passes(self, stop: Stop) -> int:
        return stop.ending.passes if stop.ending else stop.times or 1

    def _after(self, index: int) -> int:
        stop = self._stops[index]
        if (coda := self._coda(index)) is not None:
            self._jumped_from = None
            self._turns.clear()
            return coda
        if stop.times is not None and self._pass(stop) < self._passes(stop):
            self._turns[stop.back_to] += 1
            return stop.back_to
        if self._jumped_from is not None and self._is_due(stop.signs.get("fine"), index, otherwise=True):
            self._movement, self._jumped_from = self._jumped_from + 1, None  # if more follows, it is another
            self._turns.clear()
            return self._movement
        if (target := self._jump(index)) is not None:
            return target
        if index == self._jumped_from:
            self._jumped_from = None
        return self._leave(stop, index)

    def _leave(self, stop: Stop, index: int) -> int:
        """Go on from that bar. If it ends a passage, an outer repeat may bring that round afresh."""
        is_last = index == stop.ending.group[-1].last if stop.ending else stop.times is not None
        if is_last:
            self._turns[stop.back_to] = 0
        return index + 1

    def _is_due(self, sign: Sign | None, index: int, *, otherwise: bool) -> bool:
        return sign is not None and (self._times[index] in sign.only if sign.only else otherwise)

    def _coda(self, index: int) -> int | None:
        sign = self._stops[index].signs.get("to coda")
        has_jump = ("da capo", None) in self._places or ("dal segno", None) in self._places
        is_time = self._jumped_from is not None if has_jump else self._times[index] == 2
        if sign is None or not self._is_due(sign, index, otherwise=is_time):
            return None
        for label in (sign.label, None):
            codas = self._places.get(("coda", label), [])
            if (place := bisect_right(codas, index)) < len(codas):
                return codas[place]
        # An unmarked coda follows the leap.
        return None if self._jumped_from is None else self._jumped_from + 1

    def _jump(self, index: int) -> int | None:
        stop = self._stops[index]
        sign = stop.signs.get("dal segno") or stop.signs.get("da capo")
        if sign is None or not self._is_due(sign, index, otherwise=index not in self._taken):
            return None
        self._taken.add(index)
        target = self._movement if sign.kind == "da capo" else self._segno(sign, index)
        if target is None:
            if not self.remarks:
                self.remarks.append(
                    f"{self._name}, bar {stop.bar.number}: dal segno, but no segno is before it."
                )
            return None
        self._jumped_from, self._with_repeats = index, sign.with_repeats
        self._turns.clear()
        return target

    def _segno(self, sign: Sign, index: int) -> int | None:
        for label in (sign.label, None):
            segnos = self._places.get(("segno", label), [])
            if place := bisect_right(segnos, index):
                return segnos[place - 1]
        return None
