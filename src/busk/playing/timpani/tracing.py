"""The way of one mallet's tip through a timpanist's strokes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from busk.body.grips import STICK_REACH_M
from busk.core.easing import least_jerk
from busk.core.gesture import Strike, aim, azimuth_rad
from busk.core.pose import Z
from busk.core.spline import Spline
from busk.core.techniques import VELOCITIES, nearest_dynamic
from busk.core.units import Array, Limb
from busk.playing.plan import Stroke
from busk.playing.seat import outward
from busk.playing.strokes.itinerary import stick_speed_m_s
from busk.playing.timpani.joining import FASTEST_M_S, End, join
from busk.playing.timpani.library import Library, pick
from busk.playing.timpani.mallet import DAMPING_LIFT_RAD, DAMPING_PITCH_RAD, LOOSEST_S, THUMBS_RAD
from busk.playing.timpani.shapes import CONTACT_S
from busk.scene.station import Station, Target

SIDES: dict[Limb, str] = {"RH": "right", "LH": "left"}

_KNOT_S, _FEWEST_KNOTS = 0.012, 9
_MOVE_S = 0.6  # from one drum to another, at the longest
_FOLLOW_S = 0.5  # an idle hand goes with the other, when it has this long before and after
_BACK_S_PER_RAD = 0.12  # and this much more, for its way back
_DRAWING_BACK = (0.6, 0.66), (0.6, 1.0)  # by a spot's distance: a near one leaves the hand less room
_READY_M = 0.06
# The mallet's tip from the spot, while the fingers lie on the head there.
_DAMPING_M = (0.2, 0.007 + STICK_REACH_M * float(np.sin(DAMPING_LIFT_RAD + DAMPING_PITCH_RAD)))
_LOUD_POWER = 0.92  # above mf a mallet gains less speed than a stick: the arm is near its limit


@dataclass(frozen=True, kw_only=True, eq=False)
class Trace:
    """What `mallet_path` takes."""

    tip: Spline
    hold: Spline
    strikes: list[Strike]


@dataclass(frozen=True, kw_only=True, slots=True)
class _Visit:
    arrive_s: float
    leave_s: float
    polar: Array  # (3,) the tip's bearing, distance and height, at the station
    hold: tuple[float, float, float]
    end: End = field(default_factory=End)


def trace(station: Station, hand: Limb, strokes: Sequence[Stroke], manner: Library) -> Trace:
    """`strokes` are those of both hands."""
    own, others = ([s for s in strokes if (s.limb == hand) == is_own] for is_own in (True, False))
    visits, strikes = [], []
    for turn, stroke in enumerate(own):
        target = station.targets[stroke.target]
        visits.append(_visit(station, stroke, target, manner, turn))
        if stroke.kind == "hit":
            words = stroke.stroke, nearest_dynamic(stroke.velocity)
            strikes.append(strike_at(station, target, stroke.time_s, visits[-1].end.speeds_m_s[1], words))
    # The idle hand's place at the drum that the other is playing.
    beside = np.array([(s.time_s, *_beside(station, hand, s)) for s in others]).reshape(-1, 4)
    first_s, last_s = (strokes[0].time_s, strokes[-1].time_s) if strokes else (0.0, 0.0)
    nearest = own or strokes
    visits = [
        _waiting(station, hand, strokes[:1], nearest[:1], min(first_s, 0.0) - 2.0),
        *visits,
        _waiting(station, hand, strokes[-1:], nearest[-1:], last_s + 2.5),
    ]
    legs = [_leg(station, hand, start, end, beside) for start, end in pairwise(visits)]
    time_s, position_m, velocity_m_s = map(np.concatenate, zip(*legs, strict=True))
    hold_s = [each for start, end in pairwise(visits) for each in _window_s(start.leave_s, end.arrive_s)]
    holds = [visit.hold for pair in pairwise(visits) for visit in pair]
    tip = Spline.through(time_s, position_m, velocity_m_s, velocity_m_s)
    return Trace(tip=tip, hold=Spline.through(hold_s, holds), strikes=strikes)


def strike_at(
    station: Station, target: Target, time_s: float, speed_m_s: float, words: tuple[str, ...]
) -> Strike:
    return Strike(
        time_s=time_s,
        piece=target.piece,
        local_m=target.local_m,
        normal=station.pieces[target.piece].pose.direction(Z),
        speed_m_s=speed_m_s,
        loosest_s=LOOSEST_S,
        words=words,
    )


def _visit(station: Station, stroke: Stroke, target: Target, manner: Library, turn: int) -> _Visit:
    polar, level_m = _polar(station, target), float(target.position_m[2])
    if stroke.kind == "choke":
        leave_s, polar = stroke.time_s + stroke.duration_s, np.add(polar, (0.0, *_DAMPING_M))
        return _Visit(arrive_s=stroke.time_s, leave_s=leave_s, polar=polar, hold=(0.0, 1.0, level_m))
    shape = pick(manner, stroke.stroke, stroke.grip, turn)
    # Either grip plays a written dynamic equally loud.
    usual_m_s = pick(manner, stroke.stroke, "french", turn).speeds_m_s[1]
    ratio = stick_speed_m_s(stroke.velocity) / stick_speed_m_s(VELOCITIES["mf"])
    speed_m_s = usual_m_s * min(ratio, ratio**_LOUD_POWER)
    return _Visit(
        arrive_s=stroke.time_s,
        leave_s=stroke.time_s + CONTACT_S,
        polar=polar,
        hold=(THUMBS_RAD[stroke.grip], 0.0, level_m),
        end=End(shape, min(speed_m_s, FASTEST_M_S) / shape.speeds_m_s[1]),
    )


def _waiting(
    station: Station, hand: Limb, at: Sequence[Stroke], like: Sequence[Stroke], time_s: float
) -> _Visit:
    """Over the drum of the stroke `at`, in the grip of the stroke `like`; or else over the middle drum."""
    drums = list(station.tuners)
    piece = station.targets[at[0].target].piece if at else drums[len(drums) // 2]
    target = station.targets[f"{piece}_third_{SIDES[hand]}"]
    hold = THUMBS_RAD[like[0].grip] if like else 0.0, 0.0, float(target.position_m[2])
    return _Visit(arrive_s=time_s, leave_s=time_s, polar=_polar(station, target) + _READY_M * Z, hold=hold)


def _beside(station: Station, hand: Limb, stroke: Stroke) -> Array:
    return _polar(station, station.targets[f"{station.targets[stroke.target].piece}_third_{SIDES[hand]}"])


def _polar(station: Station, target: Target) -> Array:
    position_m = station.pose.inverse().point(target.position_m)
    return np.array([azimuth_rad(position_m), np.hypot(*position_m[:2]), position_m[2]])


def _window_s(leave_s: float, arrive_s: float) -> tuple[float, float]:
    """When to move: in the middle of the time, and not at either beat."""
    spare_s = max(0.05 * (arrive_s - leave_s), min((arrive_s - leave_s - _MOVE_S) / 2, 0.15))
    return leave_s + spare_s, arrive_s - spare_s


def _leg(
    station: Station, hand: Limb, start: _Visit, end: _Visit, beside: Array
) -> tuple[Array, Array, Array]:
    """The times, positions and velocities of the tip from one visit to the next."""
    gap_s = end.arrive_s - start.leave_s
    time_s = np.linspace(0, gap_s, max(int(gap_s / _KNOT_S), _FEWEST_KNOTS))
    polar = _across(start, _moves(start, end, beside), time_s)
    (bearing_rad, distance_m, level_m), (aside_m, ahead_m, up_m) = polar.T, join(start.end, end.end, time_s).T
    ahead_m = ahead_m * np.interp(distance_m, *_DRAWING_BACK)
    position_m = (
        (distance_m + ahead_m)[:, None] * aim(bearing_rad, 0.0)
        + (outward(hand) * aside_m)[:, None] * aim(bearing_rad - np.pi / 2, 0.0)
        + np.outer(level_m + up_m, Z)
    )
    position_m = station.pose.point(position_m)
    return start.leave_s + time_s, position_m, np.gradient(position_m, time_s, axis=0, edge_order=2)


def _across(start: _Visit, moves: Iterable[tuple[float, float, Array]], time_s: Array) -> Array:
    """(n, 3) of polar places. An idle hand may follow the other for long, so each move has only its span."""
    polar, n_done, reached = np.empty((len(time_s), 3)), 0, start.polar
    for from_s, to_s, step in moves:
        first, last = np.searchsorted(time_s, [from_s - start.leave_s, to_s - start.leave_s])
        stop = max(last + 1, n_done)
        polar[n_done:stop] = reached
        polar[first:stop] += np.outer(
            least_jerk((time_s[first:stop] + start.leave_s - from_s) / (to_s - from_s)), step
        )
        n_done, reached = stop, reached + step
    polar[n_done:] = reached
    return polar


def _moves(start: _Visit, end: _Visit, beside: Array) -> Iterator[tuple[float, float, Array]]:
    """When each move across the drums starts and ends, and how far it goes."""
    soonest_s, latest_s = start.leave_s + 1.5 * _FOLLOW_S, end.arrive_s - _FOLLOW_S
    low, high = np.searchsorted(beside[:, 0], [soonest_s, latest_s])
    stops = beside[low:high].tolist()
    if low and soonest_s < latest_s and beside[low - 1, 0] > start.leave_s:  # the other has already moved on
        stops.insert(0, [soonest_s, *beside[low - 1, 1:]])
    stops = [stop for stop in stops if stop[0] <= latest_s - _BACK_S_PER_RAD * abs(stop[1] - end.polar[0])]
    from_s, polar = start.leave_s, start.polar
    for time_s, *place in (*stops, (end.arrive_s, *end.polar)):
        if (step := place - polar).any():
            yield (
                *_window_s(max(min(from_s, time_s - _FOLLOW_S), start.leave_s, time_s - 2 * _MOVE_S), time_s),
                step,
            )
        from_s, polar = time_s, np.array(place)
