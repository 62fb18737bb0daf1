"""What the page carries for practising: its lesson and, for a pattern, slower tempi and true loops."""

from collections.abc import Iterator, Mapping
from typing import Any

from busk.api.planning.prepare import RING_S, Prepared
from busk.api.practice.legs import LOOP_LEAD_S, SHORTEST_LOOP_S, Leg, Piece, Runner
from busk.core.units import TICK_RATE_HZ
from busk.export.lesson import build_lesson
from busk.export.lesson.records import Clock, Lesson
from busk.export.packets import packet, span_packet
from busk.export.table import NoteRow
from busk.scene.scene import Scene
from busk.score.score import LONGEST_S, Score

SPEEDS = (1.0, 0.75, 0.5)
# Each tempo is a performance of its own, and the page has to reach a phone.
LONGEST_PATTERN_S, LONGEST_LOOP_S = 60.0, 20.0


def practice_packets(
    scene: Scene, score: Score, rows: list[NoteRow], report: Mapping[str, Any], prepared: Prepared | None
) -> Iterator[bytes]:
    """A take from a file is not `prepared` to be played again, and has only its own tempo."""
    clock = Clock(report["lead_in_s"] - report["from_s"] / report["speed"], report["speed"])
    lesson = build_lesson(scene, score, rows, clock, report["duration_s"], [])
    yield packet("lesson", lesson=lesson)
    if prepared is None or report["from_s"] or report["to_s"] is not None:
        return
    piece = Piece(scene=prepared.heard_scene, stations=prepared.stations, plan=prepared.plan, clock=clock)
    for leg in _legs(lesson):
        yield packet("leg", leg=leg)
        for span in Runner(piece, leg).spans(first_ticks=round(LONGEST_S * TICK_RATE_HZ)):
            yield span_packet(span, is_stored=True)


def _legs(lesson: Lesson) -> Iterator[Leg]:
    if not (lesson.is_pattern and lesson.bars):
        return
    start_s, end_s = lesson.bars[0].start_s, lesson.bars[-1].end_s
    for speed in SPEEDS if end_s <= LONGEST_PATTERN_S else ():
        if speed != 1:  # which is the page's own take
            yield Leg(from_s=0.0, to_s=min(end_s + RING_S * speed, lesson.duration_s), speed=speed)
        if SHORTEST_LOOP_S <= end_s - start_s <= LONGEST_LOOP_S:
            from_s, to_s = start_s - LOOP_LEAD_S, end_s - LOOP_LEAD_S
            yield Leg(from_s=from_s, to_s=to_s, speed=speed, loop_s=(start_s, end_s))
