"""The foot that opens and shuts the hi-hat, between its own notes."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from math import inf
from typing import NamedTuple

from busk.core.units import Limb
from busk.playing.plan import Stroke
from busk.score.score import TIME_DECIMALS, Controller

# Roland's pedal sends 0 when it is up and 90 when it is shut; more is pressure.
_SHUT_VALUE = 90
_AJAR = 0.2  # the least opening for a note that the kit itself called open
_NOTICEABLE = 0.15  # a smaller change of opening is not worth a move
_APART_S = 0.040  # between the foot's strokes on this pedal
_CLOSING_S = 0.040  # the plates are shut this long before the stick arrives
_LATE_S = 0.060  # a move any later than this after its note is no longer for that note


class Wish(NamedTuple):
    time_s: float
    openness: float
    note: int | None  # the stick's note that needs it; None where the foot shuts off a ringing one


def openness_at(pedal: Controller, time_s: float) -> float:
    """For an open note. With no controller it is wide open."""
    at = bisect_right(pedal.time_s, time_s) - 1
    return round(max(1 - pedal.value[at] / _SHUT_VALUE, _AJAR), 2) if at >= 0 else 1.0


def shut_after_s(pedal: Controller, time_s: float, until_s: float) -> float | None:
    """How long after an open note the controller shuts the plates, if it does so before `until_s`."""
    for at in range(bisect_right(pedal.time_s, time_s), bisect_left(pedal.time_s, until_s)):
        if pedal.value[at] >= _SHUT_VALUE:
            return round(pedal.time_s[at] - time_s, TIME_DECIMALS)
    return None


class HiHatFoot:
    """Fits moves in between the strokes that the foot already has, on this pedal and on any other."""

    def __init__(
        self, limb: Limb, target: str, strokes: list[Stroke], crossing_s: Callable[[str], float]
    ) -> None:
        self._limb, self._target, self._fixed, self._crossing_s = limb, target, strokes, crossing_s
        self._next = 0  # in `_fixed`
        self._free_from_s = -inf
        self._openness = 0.0
        self.moves: list[Stroke] = []

    def grant(self, wish: Wish) -> bool:
        """Wishes come in time order. The answer is whether the plates are open, or shut, as it asks."""
        self._catch_up(wish.time_s)
        is_right = (self._openness == 0) == (wish.openness == 0)
        if is_right and abs(self._openness - wish.openness) < _NOTICEABLE:
            return True
        coming = self._fixed[self._next] if self._next < len(self._fixed) else None
        if coming and wish.openness == 0 and self._shuts(coming) and coming.time_s <= wish.time_s + _LATE_S:
            return True
        wanted_s = wish.time_s - _CLOSING_S * (wish.openness == 0 and wish.note is not None)
        time_s = min(
            max(wanted_s, self._free_from_s), coming.time_s - self._margin_s(coming) if coming else inf
        )
        if time_s < self._free_from_s or abs(time_s - wish.time_s) > _LATE_S + _CLOSING_S * (
            time_s < wish.time_s
        ):
            return is_right
        self._move(time_s, wish.openness)
        return True

    def _catch_up(self, time_s: float) -> None:
        while self._next < len(self._fixed) and (stroke := self._fixed[self._next]).time_s <= time_s:
            self._openness = 0.0 if self._shuts(stroke) else 1.0  # a splash lets go, and so does leaving
            self._free_from_s = stroke.time_s + self._margin_s(stroke)
            self._next += 1

    def _move(self, time_s: float, openness: float) -> None:
        self.moves.append(
            Stroke(
                time_s=time_s,
                limb=self._limb,
                target=self._target,
                kind="open" if openness else "close",
                openness=openness,
            )
        )
        self._openness, self._free_from_s = openness, time_s + _APART_S

    def _shuts(self, stroke: Stroke) -> bool:
        return stroke.target == self._target and stroke.kind == "hit"

    def _margin_s(self, stroke: Stroke) -> float:
        return _APART_S if stroke.target == self._target else max(self._crossing_s(stroke.target), _APART_S)
