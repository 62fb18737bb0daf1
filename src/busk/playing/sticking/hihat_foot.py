"""The foot that opens and shuts the hi-hat, between its own notes."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from math import inf

from busk.core.units import Limb
from busk.playing.plan import Fate, Stroke, StrokeKind
from busk.playing.sticking.reasons import LIMB_NAMES
from busk.score.score import TIME_DECIMALS, Controller, Note

_SHUT_VALUE = 90  # Roland's pedal sends 0 when it is up and 90 when it is shut; more is pressure
_AJAR = 0.2  # the least opening for a note that the kit itself called open
_NOTICEABLE = 0.15  # a smaller change of opening is not worth a move
_APART_S = 0.040  # between the foot's strokes on this pedal
_CLOSING_S = 0.040  # the plates are shut this long before the stick arrives
_LEEWAY_S = 0.060  # a move any further from its time is no longer for that note

HiHatNotes = list[tuple[Note, Fate]]  # the sticks' notes on one hi-hat, in time order


def follow_controller(pedal: Controller, notes: HiHatNotes) -> None:
    """Put how far and how long each open note is open into its fate, so that a note table can say it too."""
    for (note, fate), until_s in zip(notes, [*(note.time_s for note, _ in notes[1:]), inf], strict=True):
        now = bisect_right(pedal.time_s, note.time_s)
        if fate.openness == 1 and now:
            fate.openness = round(max(1 - pedal.value[now - 1] / _SHUT_VALUE, _AJAR), 2)
            coming = range(now, bisect_left(pedal.time_s, until_s))
            shut = next((at for at in coming if pedal.value[at] >= _SHUT_VALUE), None)
            if shut is not None:
                fate.choke_s = round(pedal.time_s[shut] - note.time_s, TIME_DECIMALS)


class HiHatFoot:
    """Fits moves in between the strokes that the foot already has, on this pedal and on any other."""

    def __init__(self, limb: Limb, pedal: str, strokes: list[Stroke], step_s: Callable[[str], float]) -> None:
        """`step_s` gives the time that it takes to step between this pedal and another target's."""
        self._limb, self._pedal, self._strokes, self._step_s = limb, pedal, strokes, step_s
        self._passed = 0  # how many of its strokes are over
        self._free_from_s = -inf
        self._openness = 0.0
        self._moves: list[Stroke] = []

    def serve(self, notes: HiHatNotes, speed: float) -> list[Stroke]:
        """The moves that give each played note the opening that it asks for, as far as there is time."""
        played = [(note, fate) for note, fate in notes if fate.status == "played"]
        for (note, fate), until_s in zip(
            played, [*(note.time_s for note, _ in played[1:]), inf], strict=False
        ):
            openness = fate.openness or 0.0
            if not self._set(openness, note.time_s / speed, early_s=0.0 if openness else _CLOSING_S):
                fate.explain(
                    f"the {LIMB_NAMES[self._limb]} is too busy to {'open' if openness else 'shut'} it"
                )
            if fate.choke_s is not None and note.time_s + fate.choke_s < until_s:
                self._set(0.0, (note.time_s + fate.choke_s) / speed, early_s=0.0)
        return self._moves

    def _set(self, openness: float, time_s: float, *, early_s: float) -> bool:
        """The answer is whether the plates end up open, or shut, as asked."""
        coming = self._catch_up(time_s)
        is_right = (self._openness == 0) == (openness == 0)
        if is_right and abs(self._openness - openness) < _NOTICEABLE:
            return True
        if coming and not openness and self._shuts(coming) and coming.time_s <= time_s + _LEEWAY_S:
            return True
        latest_s = min(coming.time_s - self._margin_s(coming) if coming else inf, time_s + _LEEWAY_S)
        move_s = min(max(time_s - early_s, self._free_from_s), latest_s)
        if move_s < max(self._free_from_s, time_s - early_s - _LEEWAY_S):
            return is_right
        kind: StrokeKind = "open" if openness else "close"
        self._moves.append(
            Stroke(time_s=move_s, limb=self._limb, target=self._pedal, kind=kind, openness=openness)
        )
        self._openness, self._free_from_s = openness, move_s + _APART_S
        return True

    def _catch_up(self, time_s: float) -> Stroke | None:
        """Pass the foot's strokes up to this time, and give the next."""
        while self._passed < len(self._strokes):
            stroke = self._strokes[self._passed]
            if stroke.time_s > time_s:
                return stroke
            self._openness = 0.0 if self._shuts(stroke) else 1.0  # a splash lets go, and so does leaving
            self._free_from_s = stroke.time_s + self._margin_s(stroke)
            self._passed += 1
        return None

    def _shuts(self, stroke: Stroke) -> bool:
        return stroke.target == self._pedal and stroke.kind == "hit"

    def _margin_s(self, stroke: Stroke) -> float:
        return _APART_S if stroke.target == self._pedal else max(self._step_s(stroke.target), _APART_S)
