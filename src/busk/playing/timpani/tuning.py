"""Which drum plays each note, and when a foot retunes it. A beam search, note by note."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from busk.core.units import Limb
from busk.playing.timpani.legs import STEP_S

_BEAM = 16
_LEAST_RING_S, _USUAL_RING_S = 0.08, 1.5  # before a drum is retuned; the second, for a note with no length
_SETTLE_S = 0.03  # a pedal is still for this long before its note
_ROCK_S, _ROCK_S_PER_SEMITONE, _EASY_ROCK_S = 0.06, 0.015, 0.35
# In changes of tuning. Each cost was set by reading the plans of made-up parts; none is fitted.
_LEFT_OUT, _CUT_SHORT, _HURRIED, _OFF_CENTRE, _BROKEN_GLIDE = 30.0, 3.0, 1.5, 0.25, 12.0


class Drum(NamedTuple):
    name: str
    low: float  # pitches, as in MIDI
    high: float
    foot: Limb

    def holds(self, pitch: float) -> bool:
        return self.low - 0.02 <= pitch <= self.high + 0.02

    def tuning(self, pitch: float) -> float:
        return min(max((pitch - self.low) / (self.high - self.low), 0.0), 1.0)


class Wanted(NamedTuple):
    time_s: float
    duration_s: float
    pitch: int
    is_rolled: bool  # its drum is struck all through it
    glides: bool  # to the next note
    drum: str = ""  # if it is settled


class Change(NamedTuple):
    time_s: float
    duration_s: float


class Choice(NamedTuple):
    drum: int | None  # None if no drum can be at its pitch in time
    change: Change | None = None
    is_glide: bool = False


@dataclass(slots=True)
class _Way:
    cost: float
    last: tuple[Wanted | None, ...]  # each drum's
    pedal: int | None  # the last that a foot worked,
    free_s: float  # and when it had finished
    choice: Choice
    before: "_Way | None"


def choose_drums(drums: Sequence[Drum], notes: Sequence[Wanted]) -> list[Choice]:
    ways = [_Way(0.0, (None,) * len(drums), None, -math.inf, Choice(None), None)]
    for note in notes:
        best: dict[object, _Way] = {}
        for way in sorted((w for old in ways for w in _onward(drums, old, note)), key=lambda w: w.cost):
            best.setdefault(
                (tuple(last and last.pitch for last in way.last), way.pedal, way.choice.drum), way
            )
        ways = list(best.values())[:_BEAM]
    choices, way = [], ways[0]
    while way.before:
        choices.append(way.choice)
        way = way.before
    return choices[::-1]


def _onward(drums: Sequence[Drum], way: _Way, note: Wanted) -> Iterator[_Way]:
    yield _Way(way.cost + _LEFT_OUT, way.last, way.pedal, way.free_s, Choice(None), way)
    played = way.choice.drum
    gliding = played if played is not None and (last := way.last[played]) and last.glides else None
    for index, drum in enumerate(drums):
        if not drum.holds(note.pitch) or note.drum not in ("", drum.name):
            continue
        cost = way.cost + _OFF_CENTRE * (2 * drum.tuning(note.pitch) - 1.2) ** 2  # a slack head sounds worst
        cost += _BROKEN_GLIDE * (gliding not in (None, index))
        last, now = way.last[index], (*way.last[:index], note, *way.last[index + 1 :])
        if last is None or last.pitch == note.pitch:
            yield _Way(cost, now, way.pedal, way.free_s, Choice(index), way)
        elif found := _change(last, note, way.free_s + _travel_s(drums, way.pedal, index), gliding == index):
            change, price = found
            choice = Choice(index, change, gliding == index)
            yield _Way(cost + price, now, index, change.time_s + change.duration_s, choice, way)


def _travel_s(drums: Sequence[Drum], start: int | None, end: int) -> float:
    """One foot must be back on the floor before the other leaves it."""
    if start is None or start == end:
        return 0.0
    return STEP_S * (1.2 if drums[start].foot == drums[end].foot else 2.0)


def _change(last: Wanted, note: Wanted, foot_s: float, is_glide: bool) -> tuple[Change, float] | None:
    """As soon as the last note is over, and as gently as the time allows; with its cost."""
    struck_s = last.time_s + last.duration_s * (last.is_rolled and not is_glide)
    earliest_s, latest_s = max(struck_s + _LEAST_RING_S, foot_s), note.time_s - _SETTLE_S
    least_s = _ROCK_S + _ROCK_S_PER_SEMITONE * abs(note.pitch - last.pitch)
    if latest_s - earliest_s < least_s:
        return None
    if is_glide:
        end_s = (
            min(max(last.time_s + last.duration_s, earliest_s + least_s), latest_s)
            if last.duration_s
            else latest_s
        )
        return Change(earliest_s, end_s - earliest_s), 0.0
    over_s = last.time_s + (last.duration_s or min(_USUAL_RING_S, (note.time_s - last.time_s) / 2))
    start_s = min(max(over_s + 0.15, earliest_s), latest_s - least_s)  # a hand damps it first
    rock_s = min(max(least_s, (latest_s - start_s) / 3), _EASY_ROCK_S, latest_s - start_s)
    cut = max(over_s - start_s, 0.0) / max(over_s - last.time_s, 1e-3)
    return Change(start_s, rock_s), 1 + _CUT_SHORT * cut + _HURRIED * least_s / (latest_s - earliest_s)
