"""A part's pedal marks as moves in time, each exactly where it is written."""

import math
from bisect import bisect_left
from itertools import groupby

from busk.core.keyboard import PIANO_PEDALS, PianoPedal
from busk.score.musicxml.events import Event
from busk.score.musicxml.pace import Pace
from busk.score.musicxml.page import Cue
from busk.score.score import TIME_DECIMALS


def pedal_moves(
    events: list[Event], cues: list[Cue], pace: Pace
) -> dict[PianoPedal, list[tuple[float, int]]]:
    cues = sorted([*cues, *_left_to_player(events, cues)], key=lambda cue: cue.at)
    moves: dict[PianoPedal, list[tuple[float, int]]] = {}
    for pedal in PIANO_PEDALS:
        own, depth = moves.setdefault(pedal, []), 0
        for at, same in groupby((cue for cue in cues if cue.kind == pedal), key=lambda cue: cue.at):
            values, time_s = [round(cue.value) for cue in same], pace.time_s(min(at, pace.end))
            deepest = max(values)
            # A "Ped." while it is down is a change: the star before it is often left out.
            if min(values) == 0 or (deepest == depth == 127 and pedal == "sustain"):
                own.append((round(time_s, TIME_DECIMALS), 0))
            own.append((round(time_s, TIME_DECIMALS), depth := deepest))
        own.append((round(pace.time_s(pace.end), TIME_DECIMALS), 0))
    return moves


def _left_to_player(events: list[Event], cues: list[Cue]) -> list[Cue]:
    """Under "con pedale", a change at each bar, and on each beat that has a new bass note."""
    marks = [cue for cue in cues if cue.kind in ("with pedal", "sustain")]
    marks.sort(key=lambda cue: (cue.at, cue.kind == "with pedal"))
    added = []
    for mark, end in zip(marks, [*(cue.at for cue in marks[1:]), math.inf], strict=False):
        if mark.kind == "with pedal" and not mark.value:
            added.append(Cue(mark.at, "sustain", 0))
        elif mark.kind == "with pedal":
            first, last = (bisect_left(events, at, key=lambda event: event.quarter) for at in (mark.at, end))
            added += _changes(events[first:last])
    return added


def _changes(events: list[Event]) -> list[Cue]:
    changes, bass = [], None
    for at, together in groupby(events, key=lambda event: event.quarter):
        lowest = min(together, key=lambda event: event.head.pitch)
        if bass is None or lowest.stress == 1 or (lowest.stress and _replaces(lowest, bass)):
            changes.append(Cue(at, "sustain", 127))
            bass = lowest
    return changes


def _replaces(note: Event, bass: Event) -> bool:
    """A note that is a third or more over the bass is more likely of its chord."""
    step = note.head.pitch - bass.head.pitch
    return step < 3 and step % 12 != 0
