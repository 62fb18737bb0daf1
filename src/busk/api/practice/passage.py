"""A stretch of a piece, planned again with the same limbs and fingers: at any speed, or in a loop."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, TypeVar

import msgspec

from busk.core.units import Limb
from busk.playing.plan import Fate, Plan, Stroke
from busk.playing.planner import plan_score
from busk.playing.spelling_out import plan_spelled_out
from busk.scene.station import Station
from busk.score.score import TIME_DECIMALS, Controller, Note, Steps

V = TypeVar("V", int, float)
Range = tuple[float, float]  # of the score's time
EARLY_S = 0.03  # a note this far ahead of a loop's bar line belongs to the bar after it; an estimate


class _Lap(NamedTuple):
    from_s: float
    to_s: float
    shift_s: float  # to the passage's time


@dataclass(frozen=True, kw_only=True)
class Passage:
    """Its time starts from 0, and runs on through a loop's laps."""

    plan: Plan
    origins: list[int]  # for each of its notes, which of the piece's it is


def plan_passage(
    whole: Plan, stations: list[Station], span: Range, loop: Range | None, speed: float
) -> Passage:
    """With a loop, `span` may reach beyond it on either side, into other laps."""
    laps = list(_laps(span, loop))
    found = [
        (index, _pinned(whole.score.notes[index], whole.notes[index], stations, lap.shift_s, loop))
        for lap in laps
        for index in notes_between(whole.score.notes, lap.from_s, lap.to_s)
        if whole.notes[index].status == "played"
    ]
    score = replace(
        whole.score,
        notes=[note for _, note in found],
        hihat_controller=_tiled(whole.score.hihat_controller, laps),
        pedals={
            part: {pedal: _tiled(controller, laps) for pedal, controller in own.items()}
            for part, own in whole.score.pedals.items()
        },
        bends={part: _tiled_steps(steps, laps) for part, steps in whole.score.bends.items()},
        swells={part: _tiled_steps(steps, laps) for part, steps in whole.score.swells.items()},
        tempo_map=None,
    )
    plan = Plan(score=score, drum_map=whole.drum_map, notes=[], strokes={})
    if found:
        plan = plan_spelled_out(
            score, partial(plan_score, stations=stations, speed=speed, drum_map=plan.drum_map)
        )
    return Passage(plan=plan, origins=[index for index, _ in found])


def notes_between(notes: list[Note], from_s: float, to_s: float) -> range:
    return range(*(bisect_left(notes, time_s, key=lambda note: note.time_s) for time_s in (from_s, to_s)))


def without(strokes: Sequence[Stroke], muted: Sequence[Limb], station: Station) -> list[Stroke]:
    """A muted foot still opens and shuts the hi-hat for the sticks, and tunes a kettledrum."""
    kept = []
    for stroke in strokes:
        if stroke.limb not in muted or stroke.kind in ("open", "close", "tune", "preset"):
            kept.append(stroke)
        elif stroke.kind == "hit" and _is_hihat_pedal(stroke, station):
            kept.append(replace(stroke, kind="close", note=None))
    return kept


def _is_hihat_pedal(stroke: Stroke, station: Station) -> bool:
    pedal = station.pedals.get(stroke.target)
    return pedal is not None and pedal.pedal.lifts_piece


def _laps(span: Range, loop: Range | None) -> Iterator[_Lap]:
    if loop is None:
        yield _Lap(*span, -span[0])
        return
    start_s, length_s = loop[0] - EARLY_S, loop[1] - loop[0]
    for lap in range(math.floor((span[0] - start_s) / length_s), math.ceil((span[1] - start_s) / length_s)):
        ahead_s = lap * length_s
        yield _Lap(
            max(span[0] - ahead_s, start_s), min(span[1] - ahead_s, start_s + length_s), ahead_s - span[0]
        )


def _pinned(note: Note, fate: Fate, stations: list[Station], shift_s: float, loop: Range | None) -> Note:
    station = next(station for station in stations if station.name == fate.player)
    is_rolled = bool(note.strikes) and not fate.finger  # a roll goes from hand to hand
    return msgspec.structs.replace(
        note,
        time_s=max(round(note.time_s + shift_s, TIME_DECIMALS), 0.0),
        duration_s=min(note.duration_s, loop[1] - note.time_s) if loop else note.duration_s,
        limb=note.limb if is_rolled else fate.limb,
        finger=fate.finger,
        player=fate.player,
        drum=station.targets[fate.target].piece if station.tuners else "",
    )


def _tiled(controller: Controller, laps: list[_Lap]) -> Controller:
    return Controller.of(_changes(controller.time_s, controller.value, 0, laps))


def _tiled_steps(steps: Steps, laps: list[_Lap]) -> Steps:
    tiled = Steps(rest=steps.rest)
    for time_s, value in _changes(steps.time_s, steps.value, steps.rest, laps):
        tiled.add(time_s, value)
    return tiled


def _changes(times_s: list[float], values: list[V], rest: V, laps: list[_Lap]) -> Iterator[tuple[float, V]]:
    """Each lap starts with the value as it stood there."""
    for from_s, to_s, shift_s in laps:
        first, stop = bisect_right(times_s, from_s), bisect_left(times_s, to_s)
        if first or len(laps) > 1:
            yield from_s + shift_s, values[first - 1] if first else rest
        yield from ((times_s[n] + shift_s, values[n]) for n in range(first, stop))
