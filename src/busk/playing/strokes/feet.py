"""The path of each foot: pumping a kick's beater, working a hi-hat, and moving between their pedals."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from busk.body.rig import Tool
from busk.core import gesture, pose
from busk.core.gesture import FLICK, N_CHANNELS, PITCH, YAW, Strike, aim, azimuth_rad
from busk.core.spline import Spline, total
from busk.core.units import Array, Limb
from busk.playing.plan import Stroke
from busk.playing.seat import Seat, outward
from busk.playing.strokes.arcs import LEAST_GAP_S, Manner, Stop, arcs
from busk.scene.station import PlacedPedal, Station

BEATER_M_S = (0.09, 4.8)  # softest and loudest
PLATES_M_S = (0.12, 0.55)
TOES_UP_RAD = np.radians(10)  # the slope of a board at contact
SHUT_M = 0.0003  # the plates' gap at which a shut hi-hat rests: touching, but with no clash
CHICK_S, CHICK_M_S2, CHICK_GRIP_PER_S = 0.05, 25.0, 150.0  # a foot leans on the plates that it has clashed
STEP_OVER_M = 0.065  # the height of a foot between pedals


@dataclass(frozen=True, kw_only=True, slots=True)
class Visit:
    pedal: PlacedPedal
    stop: Stop
    then_m: float  # where the foot waits afterwards


def reaches_pedal(station: Station, seat: Seat, pedal: PlacedPedal) -> bool:
    offset_m = station.pose.inverse().point(pedal.pose.position_m) - seat.right_hip_m * [
        outward(pedal.limb),
        1,
        1,
    ]
    splay_deg = -outward(pedal.limb) * np.degrees(azimuth_rad(offset_m))
    ankle_m = np.hypot(np.hypot(*offset_m[:2]) - 0.155, offset_m[2] + 0.065)
    return bool(-20 < splay_deg < 58 and np.hypot(*offset_m[:2]) > 0.3 and ankle_m < 0.97 * seat.leg_m)


def foot_gesture(
    station: Station, seat: Seat, foot: Limb, tool: Tool, strokes: Sequence[Stroke]
) -> tuple[Spline, list[Strike]]:
    own = [p for p in station.pedals.values() if p.limb == foot and reaches_pedal(station, seat, p)]
    if not own:
        floor_m = station.pose.point([0.3 * outward(foot), 0.5, 0.0])
        heading_rad = np.radians(station.player.turn_deg - 20 * outward(foot))
        return Spline.constant(_pose(tool, floor_m, heading_rad, 0.0)), []
    visits = _itinerary(station, own, strokes)
    height, carried = arcs([visit.stop for visit in visits], [_manner(a, b) for a, b in pairwise(visits)])
    rise, flick = np.eye(N_CHANNELS)[[gesture.Z, FLICK]]
    flick /= tool.reach_m * np.cos(np.arcsin(tool.direction[2]) + TOES_UP_RAD)
    path = total(_carry(station, tool, visits), carried @ (rise - flick), height @ flick)
    return path, [_strike(visit) for visit in visits if visit.stop.speed_m_s]


def _itinerary(station: Station, pedals: list[PlacedPedal], strokes: Sequence[Stroke]) -> list[Visit]:
    first = max(pedals, key=lambda placed: placed.pedal.lifts_piece)
    visits = [_waiting(first, min(strokes[0].time_s if strokes else 0.0, 0.0) - 1.0, _resting_m(first))]
    by_piece = {placed.piece: placed for placed in pedals}
    for stroke, next_s in zip(strokes, [*(s.time_s for s in strokes[1:]), np.inf], strict=False):
        if placed := by_piece.get(station.targets[stroke.target].piece):
            visits.append(
                _visit(placed, stroke, max(stroke.time_s, visits[-1].stop.leave_s + LEAST_GAP_S), next_s)
            )
    last = visits[-1]
    return [*visits, _waiting(last.pedal, last.stop.leave_s + 0.5, last.then_m)]


def _resting_m(placed: PlacedPedal) -> float:
    pedal = placed.pedal
    return SHUT_M / pedal.ratio if pedal.lifts_piece else 0.6 * pedal.travel_m


def _waiting(placed: PlacedPedal, time_s: float, level_m: float) -> Visit:
    return Visit(pedal=placed, stop=Stop(arrive_s=time_s, leave_s=time_s, level_m=level_m), then_m=level_m)


def _visit(placed: PlacedPedal, stroke: Stroke, time_s: float, next_s: float) -> Visit:
    pedal = placed.pedal
    if stroke.kind in ("open", "close"):
        # Squared, because all that is heard as "half open" lies in the first few millimetres.
        opened = stroke.openness**2 if stroke.kind == "open" else 0.0
        return _waiting(
            placed, time_s, _resting_m(placed) + opened * (0.95 * pedal.travel_m - _resting_m(placed))
        )
    softest, loudest = PLATES_M_S if pedal.lifts_piece else BEATER_M_S
    speed_m_s = (softest + (loudest - softest) * (stroke.velocity / 127) ** 1.5) / pedal.ratio
    is_chick = pedal.lifts_piece and stroke.kind == "hit"
    leave_s = time_s + (max(min(CHICK_S, (next_s - time_s) / 4), 0.0) if is_chick else 0.0)
    then_m = 0.8 * pedal.travel_m if stroke.kind == "splash" else _resting_m(placed)
    return Visit(
        pedal=placed, stop=Stop(arrive_s=time_s, leave_s=leave_s, speed_m_s=speed_m_s), then_m=then_m
    )


def _manner(start: Visit, end: Visit) -> Manner:
    pedal, is_stepping = end.pedal.pedal, start.pedal is not end.pedal
    gap_s = end.stop.arrive_s - start.stop.leave_s
    return Manner(
        hover_m=STEP_OVER_M if is_stepping else start.then_m,
        settle_s=0.09 if is_stepping else 0.04 if pedal.lifts_piece else 0.07,
        prepare_s=0.02 if is_stepping else 0.05 if pedal.lifts_piece else 0.1,
        fall_s=0.09 if is_stepping else 0.055 if pedal.lifts_piece else 0.075,
        ceiling_m=STEP_OVER_M if is_stepping else 0.98 * pedal.travel_m,
        carried=min(max((gap_s - 0.06) / 0.25, 0.1), 0.6),
    )


def _carry(station: Station, tool: Tool, visits: list[Visit]) -> Spline:
    def on(placed: PlacedPedal) -> Array:
        heading_rad = azimuth_rad(station.pose.inverse().direction(placed.pose.direction(pose.Y)))
        return _pose(
            tool, placed.pose.position_m, heading_rad + np.radians(station.player.turn_deg), TOES_UP_RAD
        )

    knots = [(visits[0].stop.leave_s, on(visits[0].pedal))]
    for start, end in pairwise(visits):
        if start.pedal is not end.pedal:
            gap_s = end.stop.arrive_s - start.stop.leave_s
            to_s = end.stop.arrive_s - 0.05 * min(gap_s / 0.4, 1)
            knots += [(to_s - min(0.8 * gap_s, 0.35), on(start.pedal)), (to_s, on(end.pedal))]
    return Spline.through([time_s for time_s, _ in knots], [place for _, place in knots])


def _pose(tool: Tool, ball_m: Array, heading_rad: float, slope_rad: float) -> Array:
    channels = np.zeros(N_CHANNELS)
    channels[YAW] = heading_rad + azimuth_rad(tool.direction)
    channels[PITCH] = np.arcsin(tool.direction[2]) + slope_rad
    channels[:3] = ball_m - tool.reach_m * aim(channels[YAW], channels[PITCH])
    return channels


def _strike(visit: Visit) -> Strike:
    press_s = visit.stop.leave_s - visit.stop.arrive_s
    return Strike(
        time_s=visit.stop.arrive_s,
        piece=visit.pedal.piece,
        local_m=np.zeros(3),
        normal=pose.Z,
        speed_m_s=visit.stop.speed_m_s,
        press_s=press_s,
        press_m_s2=CHICK_M_S2 if press_s else 0.0,
        grip_per_s=CHICK_GRIP_PER_S if press_s else 0.0,
    )
