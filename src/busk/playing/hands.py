"""The path of each stick: where the hand carries it, and how it rises and falls on the way."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np

from busk.body.grips import STICK_REACH_M
from busk.core.gesture import FLICK, N_CHANNELS, Strike
from busk.core.spline import Spline, total
from busk.core.units import Limb
from busk.playing.arcs import Manner, Stop, arcs
from busk.playing.clearance import Clearance
from busk.playing.plan import Stroke
from busk.playing.seat import Seat
from busk.playing.stance import LIFT, Stance, choking, idle, striking
from busk.scene.layout import Station

SOFTEST_M_S, LOUDEST_M_S = 0.45, 5.4  # at the tip; timpanists' strokes run from 1.8 to 4.5 m/s
BUZZ_SHARE = 0.65  # a pressed stroke lands more gently than a hit of the same loudness
BUZZ_BOUNCES = 3.0  # 2 e / (1 - e) for a restitution e of 0.6: under a press a, bounces last this times v / a
LONGEST_MOVE_S = 0.42
REST_AFTER_S = 1.3  # with this long to wait, a hand leaves a far piece and comes home
FAR_M = 0.42  # from home, at the tip
READY_M = 0.07  # the height of a stick that is waiting
LEAST_GAP_S = 0.004  # between stops, whatever was written


@dataclass(frozen=True, kw_only=True, slots=True)
class Visit:
    stance: Stance
    stop: Stop


def stick_speed_m_s(velocity: float) -> float:
    return float(SOFTEST_M_S + (LOUDEST_M_S - SOFTEST_M_S) * (velocity / 127) ** 1.6)


def itinerary(station: Station, seat: Seat, hand: Limb, strokes: Sequence[Stroke]) -> list[Visit]:
    """Every place that a hand stops at, from home and back again."""

    @cache
    def stance(target: str, is_choke: bool) -> Stance:
        return (choking if is_choke else striking)(station, seat, hand, station.targets[target])

    home = _home(station, seat, hand)
    visits = [_resting(home, min(strokes[0].time_s if strokes else 0.0, 0.0) - 1.0)]
    for stroke, next_s in zip(strokes, [*(s.time_s for s in strokes[1:]), np.inf], strict=False):
        last, here = visits[-1], stance(stroke.target, stroke.kind == "choke")
        arrive_s = max(stroke.time_s, last.stop.leave_s + LEAST_GAP_S)
        is_far = max(_distance_m(home, here), _distance_m(home, last.stance)) > FAR_M
        if is_far and arrive_s - last.stop.leave_s > REST_AFTER_S * (2 if here is last.stance else 1):
            visits.append(_resting(home, last.stop.leave_s + 0.6))
        visits.append(Visit(stance=here, stop=_stop(stroke, arrive_s, next_s, here)))
    return [*visits, _resting(home, visits[-1].stop.leave_s + 0.9)]


def stick_path(visits: list[Visit], others: list[Visit], clearance: Clearance) -> Spline:
    """`others` are the other hand's visits."""
    other_times_s = [visit.stop.arrive_s for visit in others]
    manners = []
    for start, end in pairwise(visits):
        n = bisect(other_times_s, end.stop.arrive_s - 0.1)
        under_m = min(
            clearance.ceiling_under_m(end.stance, other.stance) for other in others[max(n - 1, 0) : n + 1]
        )
        manners.append(_manner(start, end, clearance, under_m))
    height, carried = arcs([visit.stop for visit in visits], manners)
    flick = np.eye(N_CHANNELS)[FLICK] / STICK_REACH_M
    return total(_carry(visits, clearance, height), carried @ (LIFT - flick), height @ flick)


def strikes(visits: list[Visit]) -> list[Strike]:
    found = []
    for visit in visits:
        stance, stop = visit.stance, visit.stop
        if stance.target and stance.normal is not None and stop.speed_m_s:
            press_s, speed_m_s = stop.leave_s - stop.arrive_s, stop.speed_m_s * stance.leverage
            found.append(
                Strike(
                    time_s=stop.arrive_s,
                    piece=stance.target.piece,
                    local_m=stance.target.local_m,
                    normal=stance.normal,
                    speed_m_s=speed_m_s,
                    press_s=press_s,
                    press_m_s2=BUZZ_BOUNCES * speed_m_s / max(press_s, 0.06) if press_s else 0.0,
                )
            )
    return found


def _home(station: Station, seat: Seat, hand: Limb) -> Stance:
    """Ready over the nearest thing to a snare, so that the stick never waits inside a piece."""
    nowhere = idle(station, seat, hand)
    targets = [target for target in station.targets.values() if target.touch == "tip"]
    distances_m = [np.linalg.norm(target.position_m - nowhere.tip_m) for target in targets]
    if min(distances_m, default=np.inf) > 0.3:
        return nowhere.raised(READY_M)
    return striking(station, seat, hand, targets[int(np.argmin(distances_m))]).raised(READY_M)


def _resting(home: Stance, time_s: float) -> Visit:
    return Visit(stance=home, stop=Stop(arrive_s=time_s, leave_s=time_s))


def _distance_m(a: Stance, b: Stance) -> float:
    return float(np.linalg.norm(a.tip_m - b.tip_m))


def _stop(stroke: Stroke, arrive_s: float, next_s: float, stance: Stance) -> Stop:
    speed_m_s = stick_speed_m_s(stroke.velocity) / stance.leverage
    if stroke.kind == "hit":
        return Stop(arrive_s=arrive_s, leave_s=arrive_s, speed_m_s=speed_m_s)
    gap_s = next_s - arrive_s
    leave_s = arrive_s + max(min(stroke.duration_s, max(gap_s - 0.1, gap_s / 2)), 0.0)
    return Stop(
        arrive_s=arrive_s, leave_s=leave_s, speed_m_s=BUZZ_SHARE * speed_m_s * (stroke.kind == "buzz")
    )


def _manner(start: Visit, end: Visit, clearance: Clearance, under_m: float) -> Manner:
    gap_s, speed_m_s = end.stop.arrive_s - start.stop.leave_s, end.stop.speed_m_s
    is_on_the_move = gap_s < LONGEST_MOVE_S + 0.1
    ceiling_m = min(
        under_m, clearance.route(start.stance if is_on_the_move else end.stance, end.stance).ceiling_m
    )
    if end.stance.target and end.stance.target.touch == "cross":
        ceiling_m = min(ceiling_m, 0.1)  # the heel of the hand stays near the head
    is_soft, is_resting = speed_m_s < 1.6, not (speed_m_s or start.stop.speed_m_s)
    return Manner(
        hover_m=0.0 if is_resting else min(max(0.025 * speed_m_s, 0.04), 0.11),
        settle_s=0.08 if is_soft else 0.13,
        prepare_s=0.08 if is_soft else 0.26,
        fall_s=0.085 + 0.011 * speed_m_s,
        ceiling_m=ceiling_m,
        # The quicker the strokes, the less the hand joins in, until a double is all bounce and fingers.
        carried=min(max((gap_s - 0.05) / 0.22, 0.1), 0.82),
    )


def _carry(visits: list[Visit], clearance: Clearance, height: Spline) -> Spline:
    """The moves from stance to stance, and the detours that keep them clear."""
    moves = [
        (a, b, *_window_s(a, b, visits[0].stance)) for a, b in pairwise(visits) if a.stance is not b.stance
    ]
    if not moves:
        return Spline.constant(visits[0].stance.pose)
    times_s = np.array([(from_s, (from_s + to_s) / 2, to_s) for *_, from_s, to_s in moves])
    poses = [stance.pose for a, b, *_ in moves for stance in (a.stance, b.stance)]
    detours = np.zeros((len(moves), 3, N_CHANNELS))
    lifted_m = height(times_s[:, 1])[:, 0]
    for n, (a, b, *_) in enumerate(moves):
        route = clearance.route(a.stance, b.stance)
        detours[n, 1] = route.swerve + max(route.lift_m - 0.7 * lifted_m[n], 0.0) * LIFT
    return Spline.through(times_s[:, ::2].ravel(), poses) + Spline.through(times_s.ravel(), detours)


def _window_s(start: Visit, end: Visit, home: Stance) -> tuple[float, float]:
    """When to move: at once towards home, and as late as is comfortable away from it."""
    gap_s = end.stop.arrive_s - start.stop.leave_s
    spare_s = max(gap_s - LONGEST_MOVE_S, 0.0)
    if _distance_m(home, end.stance) < max(_distance_m(home, start.stance), FAR_M):
        from_s = start.stop.leave_s + min(spare_s / 2, 0.02)
        return from_s, from_s + gap_s - spare_s
    to_s = end.stop.arrive_s - min(spare_s / 2, 0.08)
    return to_s - gap_s + spare_s, to_s
