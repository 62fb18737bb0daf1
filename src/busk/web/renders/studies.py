"""Works that have been opened, kept so that any stretch of them can be played at once."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Generic, TypeVar

import msgspec

from busk.api.planning.prepare import RING_S, prepare
from busk.api.practice.fingerings import other_fingerings
from busk.api.practice.legs import Leg, Piece, Runner, stage_glb
from busk.api.take import Take, recording_of
from busk.core.errors import BuskError
from busk.export.glb import glb_bytes
from busk.export.lesson import build_lesson
from busk.export.lesson.records import Clock, Lesson
from busk.export.packets import Span, packet, span_packet
from busk.export.table import planned_rows
from busk.playing.plan import Plan
from busk.scene.layout import lay_out
from busk.scene.scene import Scene
from busk.scene.station import Station
from busk.web.renders.opening import LEAD_IN_S, Opened
from busk.web.renders.streaming import Listener

T = TypeVar("T")


class Recent(Generic[T]):
    """The last few things that were made. Two threads that want the same new one may both make it."""

    def __init__(self, most: int) -> None:
        self._most, self._items, self._lock = most, OrderedDict[object, T](), threading.Lock()

    def get(self, key: object, make: Callable[[], T]) -> T:
        with self._lock:
            if key in self._items:
                self._items.move_to_end(key)
                return self._items[key]
        item = make()
        with self._lock:
            self._items[key] = item
            while len(self._items) > self._most:
                self._items.popitem(last=False)
        return item


def digest(value: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(value, enc_hook=repr)).hexdigest()[:24]


@dataclass(frozen=True, eq=False)
class Stage:
    """What a drummer has worked out about a kit is kept with its stations, so those are kept too."""

    key: str
    scene: Scene
    stations: list[Station]
    making: threading.Lock = field(default_factory=threading.Lock)  # held while its picture is made

    @cached_property
    def glb(self) -> bytes:
        return stage_glb(self.scene, self.stations)


class ScoreStudy:
    """A score, which is played a leg at a time."""

    def __init__(self, opened: Opened, stages: Recent[Stage]) -> None:
        source, clock = opened.source, Clock(LEAD_IN_S)
        assert source and source.score
        plan, scene, remarks = Plan(score=source.score, drum_map="gm", notes=[], strokes={}), source.scene, []
        heard = scene
        if source.score.notes:
            prepared = prepare(opened.request, source)
            plan, scene, heard = prepared.plan, prepared.scene, prepared.heard_scene
            remarks = [each for each in prepared.report(planned_rows(plan))["remarks"] if "--on" not in each]
        key = digest(replace(scene, name=""))
        self._stage = stages.get(key, lambda: Stage(key, scene, lay_out(scene)))
        self._piece = Piece(scene=heard, stations=self._stage.stations, plan=plan, clock=clock)
        ends_s = [note.time_s + note.duration_s for note in plan.score.notes]
        duration_s = clock.at(max([plan.score.length_s or 0.0, *ends_s])) + RING_S
        self._lesson = build_lesson(scene, plan.score, planned_rows(plan), clock, duration_s, remarks)

    def describe(self, _listener: Listener) -> bytes:
        return packet("lesson", lesson=self._lesson, stage=self._stage.key, canSlow=True)

    def scene(self, _speed: float, _listener: Listener) -> bytes:
        with self._stage.making:
            return packet("scene", self._stage.glb)

    def play(self, leg: Leg, listener: Listener) -> Iterator[bytes]:
        runner = Runner(self._piece, leg, listener.check)
        for span in runner.spans():
            yield span_packet(span)
            with self._stage.making:  # nothing plays until there is a picture, so that comes first
                listener.check()
        yield packet("outcomes", outcomes=runner.outcomes())

    def fingerings(self, notes: list[int]) -> list[tuple[float, list[int]]]:
        return other_fingerings(self._piece.plan, self._piece.stations, notes)


class WholeStudy:
    """A hand's path, a capture or a take, whose picture can only be made whole: once for each speed."""

    def __init__(self, opened: Opened) -> None:
        self._opened, self._takes = opened, Recent[Take](2)

    def describe(self, listener: Listener) -> bytes:
        report = self._take(1.0, listener).report
        remarks = [remark for remark in report["remarks"] if "--on" not in remark]
        lesson = Lesson(
            title=self._opened.name,
            scene=report.get("scene", ""),
            duration_s=report["duration_s"],
            remarks=remarks,
        )
        return packet("lesson", lesson=lesson, stage=None, canSlow=self._opened.source is not None)

    def scene(self, speed: float, listener: Listener) -> bytes:
        return packet("scene", glb_bytes(recording_of(self._take(speed, listener))))

    def play(self, leg: Leg, listener: Listener) -> Iterator[bytes]:
        sound = recording_of(self._take(leg.speed, listener))
        yield span_packet(Span(from_s=0.0, to_s=leg.to_s, sound=sound, tracks={}))

    def fingerings(self, _notes: list[int]) -> list[tuple[float, list[int]]]:
        raise BuskError(f"{self._opened.name} has no notes to finger. Open a piano piece.")

    def _take(self, speed: float, listener: Listener) -> Take:
        return self._takes.get(speed, lambda: self._opened.play(LEAD_IN_S / speed, speed, listener.progress))
