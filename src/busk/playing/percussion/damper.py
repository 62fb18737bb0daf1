"""A vibraphonist's foot, which holds the felt off the bars for as long as notes are to ring."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

import numpy as np

from busk.body.rig import Tool
from busk.core.gesture import N_CHANNELS, PITCH, TUNER_RAD
from busk.core.spline import Spline
from busk.playing.plan import Stroke
from busk.playing.timpani.legs import foot_paths
from busk.scene.station import Station
from busk.score.score import Score

DOWN = 0.42  # of a tuner's travel, which a pedal that is worked from the heel has
# Estimates.
MOVE_S = 0.06
_DAB_S = 0.075  # the least time for which the felt lies on the bars, to clear them
_LEAST_RING_S, _USUAL_RING_S = 0.14, 2.0  # the second where a note has no length
_BLUR_S = 0.7  # a run is cleared about this often
_LEGATO_S = 0.05  # notes that overlap by less are not meant to ring together
_HALF_DOWN = 64


def pedalling(score: Score, hits: Sequence[Stroke], speed: float) -> list[Stroke]:
    """Each stroke has the pedal at its `depth` by its time."""
    spans: list[list[float]] = []
    last_s = -np.inf
    for start_s, end_s in _rings_s(score, hits, speed):
        if spans:
            down_s, ends_s = spans[-1]
            up_s = min(ends_s, start_s - MOVE_S - _DAB_S)
            is_due = up_s - last_s >= _LEAST_RING_S or start_s - down_s > _BLUR_S > up_s - last_s > -0.03
            if ends_s > start_s + _LEGATO_S or not is_due:
                spans[-1][1], last_s = max(ends_s, end_s), start_s
                continue
            spans[-1][1] = up_s
        spans.append([start_s, end_s])
        last_s = start_s
    return [
        Stroke(time_s=time_s, limb="RF", target="sustain", kind="pedal", depth=depth)
        for down_s, up_s in spans
        for time_s, depth in ((down_s, 1.0), (up_s + MOVE_S, 0.0))
    ]


def _rings_s(score: Score, hits: Sequence[Stroke], speed: float) -> Iterator[tuple[float, float]]:
    """When each blow falls, and when its note ends or the score's own pedal lets it go."""
    lifts = {  # by part: the changes that let notes go, and the last
        part: [*(n for n, value in enumerate(pedal.value) if value < _HALF_DOWN), len(pedal.value) - 1]
        for part, own in score.pedals.items()
        if (pedal := own.get("sustain"))
    }
    for hit in hits:
        if hit.note is None:
            yield hit.time_s, hit.time_s + _LEAST_RING_S
            continue
        note = score.notes[hit.note]
        has_length = note.duration_s > 0 and "ring" not in note.articulations
        end_s = note.time_s + (note.duration_s if has_length else _USUAL_RING_S * speed)
        if pedal := score.pedals.get(note.part, {}).get("sustain"):
            now = bisect_right(pedal.time_s, end_s) - 1
            if now >= 0 and pedal.value[now] >= _HALF_DOWN:
                lift = lifts[note.part][bisect_left(lifts[note.part], now)]
                end_s = max(end_s, pedal.time_s[lift]) + _USUAL_RING_S * speed * (
                    pedal.value[lift] >= _HALF_DOWN
                )
        yield hit.time_s, max(end_s / speed, hit.time_s + _LEAST_RING_S)


def pedal_path(station: Station, tool: Tool, strokes: Sequence[Stroke]) -> Spline:
    assert station.damper
    resting = foot_paths(station, dict.fromkeys(("RF", "LF"), tool), [])[0]["RF"](0.0)[0]
    resting[:3] = station.damper.pose.position_m
    knots = [(-1e3, 0.0)]
    for stroke in (stroke for stroke in strokes if stroke.kind == "pedal"):
        knots += [(stroke.time_s - MOVE_S, knots[-1][1]), (stroke.time_s, stroke.depth)]
    time_s, depth = np.transpose(knots)
    slope_rad = np.interp(DOWN * depth, (0, 1), TUNER_RAD)
    return Spline.through(time_s, resting + np.outer(slope_rad, np.eye(N_CHANNELS)[PITCH]))
