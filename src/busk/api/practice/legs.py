"""A leg: one stretch of a piece, simulated with a run-up, so that it joins whatever was played before it.

Legs share no state. That is why the app can start anywhere in a long song, loop, and change speed at once.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Annotated, NamedTuple

import msgspec
from msgspec import Meta

from busk.api.measuring.matching import WINDOW_S, Matches, why_missed
from busk.api.performing.perform import start_performance
from busk.api.practice.feed import Feed
from busk.api.practice.passage import Passage, notes_between, plan_passage, without
from busk.core.units import TICK_RATE_HZ, TICK_S, Array, Limb
from busk.engine.recording import Performance
from busk.export.glb import glb_bytes
from busk.export.lesson.records import Clock, Record
from busk.export.packets import OVERLAP_TICKS, Span, Tracks
from busk.export.stage import build_stage
from busk.export.stage.nodes import Track
from busk.playing.plan import Plan, Status, Stroke
from busk.playing.resting import LONG_REST_S
from busk.scene.scene import Scene
from busk.scene.station import Station
from busk.score.score import LONGEST_S

SHORTEST_LOOP_S = 0.05
LOOP_LEAD_S = 0.05  # a loop is joined this far ahead of its bar line, where its first note hides the joint
_FULL_RUN_UP_S = 4.0  # what was struck before this has faded under what follows; an estimate
_HASTY_RUN_UP_S = 0.6
_LONGEST_HOLD_S = 10.0  # a key that is still down lengthens the run-up, to this at most
_LOOK_AHEAD_S = 2.5  # a limb sets off for its next note within this
_FIRST_SPAN_TICKS, _LONGEST_SPAN_TICKS = 400, 3200

Moment = Annotated[float, Meta(ge=-1, le=2 * LONGEST_S)]


class Leg(Record, frozen=True, kw_only=True):
    """Its times are on the lesson's clock. With a loop they may lie beyond it, in later laps."""

    from_s: Moment
    to_s: Moment
    speed: Annotated[float, Meta(ge=0.1, le=2)] = 1.0
    loop_s: tuple[Moment, Moment] | None = None
    muted: tuple[Limb, ...] = ()
    # The strokes of full speed, seen slowly and struck further apart. Else the player takes a slower tempo.
    is_slow_motion: bool = False
    is_hasty: bool = False  # it is wanted at once, even without the ring of earlier notes


class Outcome(NamedTuple):
    note: int  # its index in the lesson
    status: Status
    reason: str
    contact_s: float | None  # measured, on the lesson's clock


@dataclass(frozen=True, kw_only=True, eq=False)
class Piece:
    scene: Scene
    stations: list[Station]
    plan: Plan
    clock: Clock


def stage_glb(scene: Scene, stations: list[Station]) -> bytes:
    """The players at rest, for spans to move."""
    return glb_bytes(start_performance(scene, stations, {}, start_s=0.0, duration_s=0.05).finish())


class Runner:
    """`check` is called often, and may raise to stop the work."""

    def __init__(self, piece: Piece, leg: Leg, check: Callable[[], None] = lambda: None) -> None:
        self._piece, self._leg, self._check = piece, leg, check
        self._pace = 1.0 if leg.is_slow_motion else leg.speed  # at which the player moves
        self._run_up = round(_run_up_s(piece, leg) * TICK_RATE_HZ)  # in ticks of the sound, as is the next
        self._end = self._run_up + math.ceil((leg.to_s - leg.from_s) / leg.speed * TICK_RATE_HZ - 1e-6)
        self._first_s = leg.from_s - self._run_up * TICK_S * leg.speed
        self._passage = self._plan()
        self._strokes = {
            station.name: without(self._passage.plan.strokes.get(station.name, ()), leg.muted, station)
            for station in piece.stations
        }
        self._seen = self._start(self._strokes, self._pace)
        self._heard = self._seen
        if self._pace != leg.speed:
            spaced = {name: [_spaced(each, leg.speed) for each in own] for name, own in self._strokes.items()}
            self._heard = self._start(spaced, leg.speed)

    def spans(self, first_ticks: int = _FIRST_SPAN_TICKS) -> Iterator[Span]:
        """The first is short, so that it is soon there."""
        first, length, leg = self._run_up, first_ticks, self._leg
        while first < self._end:
            stop = min(first + length, self._end)
            seen = sound = self._heard.read(first, stop + OVERLAP_TICKS)
            if self._seen is not self._heard:
                seen_ticks = math.floor(first * leg.speed), math.ceil((stop + OVERLAP_TICKS) * leg.speed) + 10
                seen = self._seen.read(*seen_ticks)
            from_s, to_s = (self._first_s + tick * TICK_S * leg.speed for tick in (first, stop))
            yield Span(from_s=from_s, to_s=to_s, sound=sound, tracks=self._tracks(seen.performances))
            first, length = stop, min(2 * length, max(first_ticks, _LONGEST_SPAN_TICKS))

    def outcomes(self) -> list[Outcome]:
        """What became of the leg's notes. Call it after `spans`."""
        piece, leg, plan, matches = self._piece, self._leg, self._passage.plan, Matches()
        after = math.ceil(self._end * leg.speed / self._pace + 2 * WINDOW_S * TICK_RATE_HZ)
        self._seen.read(after, after + 1)
        for station in piece.stations:
            matches.add(station, self._strokes[station.name], self._seen.contacts[station.name], 0.0)
        outcomes = []
        for place, (note, fate) in enumerate(zip(plan.score.notes, plan.notes, strict=True)):
            index, since_s = self._passage.origins[place], note.time_s / piece.clock.speed
            planned = piece.plan.notes[index]
            if not leg.from_s <= self._first_s + since_s < leg.to_s or planned.limb in leg.muted:
                continue
            if place in matches.notes:
                late_s = matches.notes[place][0].time_s * self._pace - since_s
                contact_s = piece.clock.at(piece.plan.score.notes[index].time_s) + float(late_s)
                outcomes.append(Outcome(index, "played", planned.reason, round(contact_s, 6)))
            elif fate.status == "played":
                outcomes.append(Outcome(index, "missed", why_missed(fate.limb, fate.target), None))
            else:
                why = "at this speed" if self._pace > 1 or not leg.loop_s else "as the loop comes round"
                outcomes.append(Outcome(index, fate.status, f"{why}, {fate.reason}", None))
        return outcomes

    def _plan(self) -> Passage:
        clock, loop_s = self._piece.clock, self._leg.loop_s
        ahead_s = (_LOOK_AHEAD_S if self._leg.is_hasty else LONG_REST_S) * self._pace
        span = clock.score_s(self._first_s), clock.score_s(self._leg.to_s + ahead_s)
        loop = (clock.score_s(loop_s[0]), clock.score_s(loop_s[1])) if loop_s else None
        return plan_passage(self._piece.plan, self._piece.stations, span, loop, clock.speed * self._pace)

    def _start(self, strokes: dict[str, list[Stroke]], speed: float) -> Feed:
        scene = self._piece.scene
        still = replace(scene, listener=msgspec.structs.replace(scene.listener, path=()))
        ends_s = [stroke.time_s for own in strokes.values() for stroke in own]
        duration_s = max([(self._leg.to_s - self._first_s) / speed, *ends_s]) + 1
        first_s, last_s = self._leg.loop_s or (0.0, 0.0)
        self._check()
        return Feed(
            start_performance(
                still,
                self._piece.stations,
                strokes,
                start_s=0.0,
                duration_s=duration_s,
                progress=self._tell,
                clock_s=self._first_s / speed,
                lap_s=(last_s - first_s) / speed,
            )
        )

    def _tell(self, _share: float) -> None:
        self._check()

    def _tracks(self, performances: list[Performance]) -> Tracks:
        """Tracks that share their times still do."""
        clocks: dict[int, Array] = {}
        tracks: Tracks = {}
        nodes = [node for root in build_stage(performances) for node in root.walk()]
        for node in nodes:
            for channel, track in node.tracks.items():
                time_s = clocks.setdefault(id(track.time_s), self._first_s + track.time_s * self._pace)
                tracks[node.name, channel] = Track(time_s, track.values)
        return tracks


def _run_up_s(piece: Piece, leg: Leg) -> float:
    """In seconds of the sound."""
    run_up_s, notes, clock = (
        _HASTY_RUN_UP_S if leg.is_hasty else _FULL_RUN_UP_S,
        piece.plan.score.notes,
        piece.clock,
    )
    now_s = clock.score_s(leg.from_s)
    for index in () if leg.is_hasty else notes_between(notes, now_s - _LONGEST_HOLD_S * leg.speed, now_s):
        if notes[index].time_s + notes[index].duration_s > now_s:
            run_up_s = max(run_up_s, (leg.from_s - clock.at(notes[index].time_s)) / leg.speed + 0.1)
    return run_up_s if leg.loop_s else min(run_up_s, max(leg.from_s, 0.0) / leg.speed)


def _spaced(stroke: Stroke, speed: float) -> Stroke:
    """A stick bounces no longer for being watched slowly."""
    duration_s = stroke.duration_s if stroke.kind == "buzz" else stroke.duration_s / speed
    return replace(stroke, time_s=stroke.time_s / speed, duration_s=duration_s)
