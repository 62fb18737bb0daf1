"""The path of a stick: where the hand carries it, and how it rises and falls on the way."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from busk.body.grips import STICK_REACH_M
from busk.core.gesture import FLICK, N_CHANNELS, PINCH, PITCH, YAW, Z, aim
from busk.core.spline import Spline, total
from busk.core.units import Array, Limb
from busk.instruments.piece import Touch
from busk.playing.seat import outward
from busk.playing.strokes.arcs import Manner, arcs, by_the_arm
from busk.playing.strokes.clearance import Clearance
from busk.playing.strokes.itinerary import FAR_M, Visit
from busk.playing.strokes.stance import LIFT, Stance

LONGEST_MOVE_S = 0.42
CROSS_STICK_CEILING_M = 0.08  # the heel of the hand stays near the head
CROSS_STICK_RISE_M_S = 0.4  # its lift, over the time between strokes
# Of a lift. With less, a butt that is just over the head, or a thigh, would be tipped into it.
LOW_BUTT_ARM_SHARES: dict[Touch | None, float] = {"cross": 0.6, "rimshot": 0.6}
SPLAY_RAD_PER_M = 0.5  # the sticks part as they rise
ARM_SHARES = 0.18, 0.5  # of a lift: the wrist leads a tap, and the forearm joins in a blow
EDGEWISE_M, EDGEWISE_SHARE = 0.035, 0.22  # a hand is this far back from a choke, so far into its move
WIND_UP_S = 0.26
SOFT_M_S = 1.6  # a slower stroke is a tap, with no wind-up


@dataclass(frozen=True, kw_only=True, eq=False)
class StickPath:
    whole: Spline
    carry: Spline  # with no lift
    height: Spline  # of the lift, at the tip


def stick_path(hand: Limb, visits: list[Visit], clearance: Clearance, ceilings_m: Array) -> StickPath:
    """`ceilings_m` limits the lift between each visit and the next."""
    manners = [
        _manner(a, b, visits[0].stance, clearance, top_m)
        for (a, b), top_m in zip(pairwise(visits), ceilings_m, strict=True)
    ]
    height, carried = arcs([visit.stop for visit in visits], manners)
    flick, splay = np.eye(N_CHANNELS)[[FLICK, YAW]] * [
        [1 / STICK_REACH_M],
        [-outward(hand) * SPLAY_RAD_PER_M],
    ]
    carry = _carry(visits, clearance, height)
    rise, tilt = np.eye(N_CHANNELS)[[Z, PITCH]] * [[1], [1 / STICK_REACH_M]]
    least = np.array([LOW_BUTT_ARM_SHARES.get(visit.touch, 0.0) for visit in visits])
    arm = by_the_arm(
        carried, [visit.stop for visit in visits], ARM_SHARES, np.maximum(least, np.roll(least, 1))
    )
    whole = total(carry, carried @ (tilt + splay - flick), arm @ (rise - tilt), height @ flick)
    return StickPath(whole=whole, carry=carry, height=height)


def _manner(start: Visit, end: Visit, home: Stance, clearance: Clearance, ceiling_m: float) -> Manner:
    gap_s, speed_m_s = end.stop.arrive_s - start.stop.leave_s, end.stop.speed_m_s
    fall_s, hover_m = 0.085 + 0.011 * speed_m_s, min(max(0.025 * speed_m_s, 0.04), 0.11)
    route = clearance.route(start.stance, end.stance)
    if gap_s < 2.4 * fall_s:
        ceiling_m = min(ceiling_m, route.ceiling_m)
    elif _window_s(start, end, home)[1] > end.stop.arrive_s - fall_s - WIND_UP_S / 2:
        ceiling_m = min(ceiling_m, route.late_ceiling_m)
    else:  # the hand is there before the stick rises
        ceiling_m = min(ceiling_m, clearance.route(end.stance, end.stance).ceiling_m)
        hover_m = min(hover_m, route.late_ceiling_m)
    # The quicker the strokes, the less the hand joins in, until a double is all bounce and fingers.
    carried = min(max((gap_s - 0.05) / 0.22, 0.1), 0.82)
    if "cross" in (start.touch, end.touch):  # the fingers alone would tip the butt into the head
        carried, ceiling_m = 0.9, min(ceiling_m, CROSS_STICK_RISE_M_S * gap_s)
    if end.touch == "cross":
        ceiling_m = min(ceiling_m, CROSS_STICK_CEILING_M)
    is_soft, is_resting = speed_m_s < SOFT_M_S, not (speed_m_s or start.stop.speed_m_s)
    return Manner(
        hover_m=0.0 if is_resting else hover_m,
        settle_s=0.08 if is_soft else 0.13,
        prepare_s=0.08 if is_soft else WIND_UP_S,
        fall_s=fall_s,
        ceiling_m=ceiling_m,
        carried=carried,
    )


def _carry(visits: list[Visit], clearance: Clearance, height: Spline) -> Spline:
    """The moves from stance to stance, and the detours that keep them clear."""
    home = visits[0].stance
    moves = [(a, b) for a, b in pairwise(visits) if a.stance is not b.stance]
    if not moves:
        return Spline.constant(home.pose)
    windows_s = np.array([_window_s(start, end, home) for start, end in moves])
    routes = [clearance.route(start.stance, end.stance) for start, end in moves]
    peaks_s = windows_s[:, 0] + np.diff(windows_s)[:, 0] * [route.peak for route in routes]
    detours = np.zeros((len(moves), 3, N_CHANNELS))
    for route, lifted_m, detour in zip(routes, height(peaks_s)[:, 0], detours, strict=True):
        detour[1] = route.swerve + max(route.lift_m - 0.7 * lifted_m, 0.0) * LIFT
    straight = Spline.through(windows_s.ravel(), [visit.stance.pose for move in moves for visit in move])
    carry = straight + Spline.through(np.insert(windows_s, 1, peaks_s, axis=1).ravel(), detours)
    is_choking = any(visit.stance.pose[PINCH] for visit in visits)
    return carry + _edgewise(moves, windows_s) if is_choking else carry


def _edgewise(moves: list[tuple[Visit, Visit]], windows_s: Array) -> Spline:
    """Fingers that choke a cymbal are under its edge, so they come and go along the plate, not through it."""
    backs = np.zeros((len(moves), 4, N_CHANNELS))
    for move, back in zip(moves, backs, strict=True):
        for pose, own in zip((visit.stance.pose for visit in move), back[1:3], strict=True):
            own[:3] = -EDGEWISE_M * pose[PINCH] * aim(pose[YAW], 0.0)
    knots_s = windows_s[:, :1] + np.diff(windows_s) * [0, EDGEWISE_SHARE, 1 - EDGEWISE_SHARE, 1]
    return Spline.through(knots_s.ravel(), backs)


def _window_s(start: Visit, end: Visit, home: Stance) -> tuple[float, float]:
    """When to move: at once towards home, and as late as is comfortable away from it."""
    leave_s, arrive_s = start.stop.leave_s, end.stop.arrive_s
    spare_s = max(arrive_s - leave_s - LONGEST_MOVE_S, 0.0)
    if home.distance_m(end.stance) < max(home.distance_m(start.stance), FAR_M):
        before_s = min(spare_s / 2, 0.02)
    else:  # a stroke wants the hand there early; a choke, not before its time
        before_s = spare_s - (min(spare_s / 2, 0.08) if end.stop.speed_m_s else 0.0)
    return leave_s + before_s, arrive_s - (spare_s - before_s)
