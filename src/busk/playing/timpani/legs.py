"""A standing player's feet: on the floor, or one at a time on a kettledrum's pedal."""

from collections.abc import Iterator, Sequence

import numpy as np

from busk.body.rig import Tool
from busk.core.gesture import N_CHANNELS, PITCH, TUNER_RAD, YAW, aim, azimuth_rad
from busk.core.pose import Y
from busk.core.spline import Spline
from busk.core.units import FEET, Array, Limb, Vector
from busk.playing.plan import Stroke
from busk.playing.seat import outward
from busk.scene.station import Station

STEP_S = 0.3  # between the floor and a pedal, or from one pedal to the next
STAY_S = 2.0  # a foot that is needed on the same pedal within this long stays on it

_BALL_M, _TOES_OUT_RAD = (0.125, 0.1, 0.0), 0.2  # of a foot on the floor
_OVER_M = 0.035  # a foot comes down on a pedal from this height, already at its slope


def foot_paths(
    station: Station, tools: dict[Limb, Tool], strokes: Sequence[Stroke]
) -> tuple[dict[Limb, Spline], Spline]:
    """Each foot's path, and the footing: 1 while the right is off the floor, and -1 while the left is."""
    tunings = {_piece(station, s): s.tuning for s in strokes if s.kind == "preset"}
    homes = {foot: on_floor(station, foot, tools[foot], _BALL_M) for foot in FEET}
    knots: dict[Limb, list[tuple[float, Array]]] = {foot: [(-1e3, homes[foot])] for foot in FEET}
    footing = [(-1e3, 0.0)]
    for run in _runs([stroke for stroke in strokes if stroke.kind == "tune"]):
        foot, from_s = run[0].limb, run[0].time_s - STEP_S
        own = knots[foot]
        own.append((from_s, homes[foot]))
        for stroke, later in zip(run, [*run[1:], None], strict=True):
            piece, end_s = _piece(station, stroke), stroke.time_s + stroke.duration_s
            before, after = (
                _on_pedal(station, piece, tools[foot], at) for at in (tunings[piece], stroke.tuning)
            )
            if not np.array_equal(own[-1][1], before):
                own.append((stroke.time_s - STEP_S / 3, _raised(before)))
            own += [(stroke.time_s, before), (end_s, after)]
            if later is None or _piece(station, later) != piece:
                own.append((end_s + STEP_S / 3, _raised(after)))
            tunings[piece] = stroke.tuning
        own.append((end_s + STEP_S, homes[foot]))
        footing += [(from_s - STEP_S / 2, 0.0), (from_s + STEP_S / 2, outward(foot))]
        footing += [(end_s + STEP_S / 2, footing[-1][1]), (end_s + 1.5 * STEP_S, 0.0)]
    paths = {foot: Spline.through(*_rising(own)) for foot, own in knots.items()}
    return paths, Spline.through(*_rising(footing))


def _runs(strokes: list[Stroke]) -> Iterator[list[Stroke]]:
    """The changes that one foot makes without going back to the floor."""
    run: list[Stroke] = []
    for stroke in strokes:
        if run:
            idle_s = stroke.time_s - run[-1].time_s - run[-1].duration_s
            if stroke.limb != run[-1].limb or idle_s > (
                STAY_S if stroke.target == run[-1].target else 3 * STEP_S
            ):
                yield run
                run = []
        run.append(stroke)
    if run:
        yield run


def _rising(knots: Sequence[tuple[float, Array | float]]) -> tuple[Array, Array]:
    """Without those that a later one has overtaken."""
    time_s, values = map(np.array, zip(*knots, strict=True))
    is_kept = time_s < np.append(np.minimum.accumulate(time_s[::-1])[::-1][1:], np.inf) - 1e-3
    return time_s[is_kept], values[is_kept]


def _piece(station: Station, stroke: Stroke) -> str:
    return station.targets[stroke.target].piece


def on_floor(station: Station, foot: Limb, tool: Tool, right_ball_m: Vector) -> Array:
    channels = _aimed(tool, np.radians(station.player.turn_deg) - outward(foot) * _TOES_OUT_RAD, 0.0)
    ball_m = station.pose.point(np.multiply(right_ball_m, (outward(foot), 1, 1)))
    channels[:3] = ball_m - tool.reach_m * aim(channels[YAW], channels[PITCH])
    return channels


def _on_pedal(station: Station, piece: str, tool: Tool, tuning: float) -> Array:
    pose = station.tuners[piece].pose
    heading_rad = azimuth_rad(station.pose.inverse().direction(pose.direction(Y))) + np.radians(
        station.player.turn_deg
    )
    channels = _aimed(tool, float(heading_rad), float(np.interp(tuning, (0, 1), TUNER_RAD)))
    channels[:3] = pose.position_m
    return channels


def _aimed(tool: Tool, heading_rad: float, slope_rad: float) -> Array:
    channels = np.zeros(N_CHANNELS)
    channels[YAW], channels[PITCH] = (
        heading_rad + azimuth_rad(tool.direction),
        np.arcsin(tool.direction[2]) + slope_rad,
    )
    return channels


def _raised(channels: Array) -> Array:
    return np.asarray(channels + _OVER_M * np.eye(N_CHANNELS)[2])
