"""Which hand plays each stroke on the timpani: they alternate, and do not cross if they can help it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from busk.core.units import HANDS, Limb

REPEAT_S = 0.075  # between one hand's strokes on one spot: a mallet is lifted, and does not bounce
S_PER_ROOT_M = 0.31  # at a limited acceleration, time goes as the root of distance
_BEAM, _WIDE_BEAM = 6, 48
_LONGEST_MOVE_S = 0.5  # `least_gap_s` from one end of the set to the other
_EASY_S, _CROSSING_S = 0.45, 0.6  # with this long a hand repeats with ease; and has left a drum
_DOUBLING, _CROSSING, _WRONG_SIDE, _LED_BY_OTHER = 0.4, 2.0, 0.03, 0.1
_WIDEST_RAD = 2.0  # between the two mallets at one time


class Beat(NamedTuple):
    time_s: float
    bearing_rad: float  # of its spot, to the left of ahead
    distance_m: float
    limb: Limb | None  # written, and so binding
    worth: float  # the cost of leaving it out
    is_spare: bool = False  # one of a roll's many, or a grace note


@dataclass(slots=True)
class _Way:
    cost: float
    last: tuple[Beat | None, Beat | None]  # each hand's
    hand: Limb | None
    before: "_Way | None"


def least_gap_s(start: Beat, end: Beat) -> float:
    arc_m = (start.bearing_rad - end.bearing_rad) * (start.distance_m + end.distance_m) / 2
    return max(REPEAT_S, S_PER_ROOT_M * math.sqrt(math.hypot(arc_m, start.distance_m - end.distance_m)))


def choose_hands(beats: Sequence[Beat], lead: Limb) -> list[Limb | None]:
    """None for a beat that neither hand can get to."""
    ways = [_Way(0.0, (None, None), None, None)]
    for beat, move_s in zip(beats, _moves_s(beats), strict=True):
        best: dict[tuple[int, ...], _Way] = {}
        for way in sorted((w for old in ways for w in _onward(old, beat, lead)), key=lambda w: w.cost):
            best.setdefault(tuple(map(id, way.last)), way)
        # A way in which one hand leaves a roll early looks dear until the next drum's note shows its use.
        is_leaving = beat.is_spare and move_s - beat.time_s < _LONGEST_MOVE_S
        ways = list(best.values())[: _WIDE_BEAM if is_leaving else _BEAM]
    hands, way = [], ways[0]
    while way.before:
        hands.append(way.hand)
        way = way.before
    return hands[::-1]


def _moves_s(beats: Sequence[Beat]) -> list[float]:
    """For each beat, when another drum is next struck."""
    moves_s = [math.inf] * len(beats)
    for n in reversed(range(len(beats) - 1)):
        is_move = beats[n + 1].bearing_rad != beats[n].bearing_rad
        moves_s[n] = beats[n + 1].time_s if is_move else moves_s[n + 1]
    return moves_s


def _onward(way: _Way, beat: Beat, lead: Limb) -> Iterator[_Way]:
    yield _Way(way.cost + beat.worth, way.last, None, way)
    for n, hand in enumerate(HANDS):
        own, other, leftward = way.last[n], way.last[1 - n], 2 * n - 1
        own_s, other_s = (beat.time_s - last.time_s if last else math.inf for last in (own, other))
        if beat.limb not in (None, hand) or (own and own_s < least_gap_s(own, beat)):
            continue
        cost = way.cost - _WRONG_SIDE * leftward * beat.bearing_rad
        cost += _LED_BY_OTHER * (min(own_s, other_s) > 4 * _EASY_S and hand != lead)
        if own and own_s < 6 * _EASY_S:
            cost += _DOUBLING * (own_s < other_s) + (least_gap_s(own, beat) / own_s) ** 2 * 3
        if other and other_s < 2 * _CROSSING_S:
            apart_rad = leftward * (beat.bearing_rad - other.bearing_rad)
            if other_s < REPEAT_S and not -0.05 < apart_rad < _WIDEST_RAD:
                continue
            # Wide arms take longer to uncross.
            gone_s = _CROSSING_S * min(1 + max(-apart_rad, 0) / _WIDEST_RAD, 2)
            cost += _CROSSING * max(-apart_rad, apart_rad - _WIDEST_RAD, 0) * max(1 - other_s / gone_s, 0)
        yield _Way(cost, (beat, other) if n == 0 else (other, beat), hand, way)
