"""Where a hand stops, and when: at each stroke, and at home in between."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from busk.core.gesture import Strike
from busk.instruments.piece import Touch
from busk.playing.plan import Stroke
from busk.playing.strokes.arcs import LEAST_GAP_S, Stop
from busk.playing.strokes.stance import Stance, Stances

SOFTEST_M_S, LOUDEST_M_S = 0.2, 5.4  # at the tip; timpanists' strokes run from 1.8 to 4.5 m/s
VELOCITY_EXPONENT = 1.6  # of the curve from one to the other
SLOWEST_SCRAPE_M_S, SLOWEST_SHOULDER_M_S = 0.45, 0.53  # a slower shoulder is late on a swinging cymbal
BUZZ_SHARE = 0.65  # a pressed stroke lands more gently than a hit of the same loudness
BUZZ_RESTITUTION = 0.7  # of a snare's head: under a press a, a stick that lands at v is back after 2 e v / a
BUZZ_FIRST_BOUNCE_S = (0.02, 0.04)  # the bounces last about three times the first
CATCH_S = 0.015  # a press ends this early, since the fingers need time to stop the last bounce
DEAD_M_S2, DEAD_GRIP_PER_S = 70.0, 600.0  # the fingers press a dead stroke in, and soak up its bounce
SCRAPE_SHARE, SCRAPE_GRIP_PER_S = 0.12, 120.0  # a scrape lands softly, and is left to hop
# A stick that flew freely off the hoop would have its butt in the head, or in a thigh.
LOOSEST_AFTER_S: dict[Touch | None, float] = {"cross": 0.015, "rimshot": 0.025}
LOOSEST_S, TRAVELLING_S = 0.12, 0.05  # after any other touch; and on the way to another piece
REST_AFTER_S = 1.3  # with this long to wait, a hand leaves a far piece and comes home
FAR_M = 0.36  # from home, at the tip


@dataclass(frozen=True, kw_only=True, slots=True)
class Visit:
    stance: Stance
    stop: Stop

    @property
    def touch(self) -> Touch | None:
        return self.stance.target.touch if self.stance.target else None


def stick_speed_m_s(velocity: float) -> float:
    return float(SOFTEST_M_S + (LOUDEST_M_S - SOFTEST_M_S) * (velocity / 127) ** VELOCITY_EXPONENT)


def stick_velocity(speed_m_s: float) -> int:
    """The inverse of `stick_speed_m_s`, from 1 to 127."""
    share = max(speed_m_s - SOFTEST_M_S, 0.0) / (LOUDEST_M_S - SOFTEST_M_S)
    return min(max(round(127 * share ** (1 / VELOCITY_EXPONENT)), 1), 127)


def itinerary(stances: Stances, strokes: Sequence[Stroke]) -> list[Visit]:
    """The first visit and the last are at home."""
    home = stances.home
    visits = [_resting(home, min(strokes[0].time_s if strokes else 0.0, 0.0) - 1.0)]
    for stroke, next_s in zip(strokes, [*(s.time_s for s in strokes[1:]), np.inf], strict=False):
        last, here = visits[-1], stances.at(stroke.target, is_choke=stroke.kind == "choke")
        arrive_s = max(stroke.time_s, last.stop.leave_s + LEAST_GAP_S)
        is_far = max(home.distance_m(here), home.distance_m(last.stance)) > FAR_M
        if is_far and arrive_s - last.stop.leave_s > REST_AFTER_S * (2 if here is last.stance else 1):
            visits.append(_resting(home, last.stop.leave_s + 0.6))
        visits.append(Visit(stance=here, stop=_stop(stroke, arrive_s, next_s, here)))
    return [*visits, _resting(home, visits[-1].stop.leave_s + 0.9)]


def strikes_of(visits: list[Visit]) -> list[Strike]:
    found = []
    for last, visit in pairwise(visits):
        stance, stop = visit.stance, visit.stop
        if stance.target and stance.normal is not None and stop.speed_m_s:
            press_s, speed_m_s = stop.leave_s - stop.arrive_s, stop.speed_m_s * stance.leverage
            bounce_s = min(max(press_s / 3, BUZZ_FIRST_BOUNCE_S[0]), BUZZ_FIRST_BOUNCE_S[1])
            press_m_s2, grip_per_s = {
                "dead": (DEAD_M_S2, DEAD_GRIP_PER_S),
                "scrape": (DEAD_M_S2, SCRAPE_GRIP_PER_S),
            }.get(stance.target.touch, (2 * BUZZ_RESTITUTION * speed_m_s / bounce_s, 0.0))
            is_travelling = last.stance.target and last.stance.target.piece != stance.target.piece
            found.append(
                Strike(
                    time_s=stop.arrive_s,
                    piece=stance.target.piece,
                    local_m=stance.target.local_m,
                    normal=stance.normal,
                    speed_m_s=speed_m_s,
                    press_s=press_s,
                    press_m_s2=press_m_s2 if press_s else 0.0,
                    grip_per_s=grip_per_s if press_s else 0.0,
                    loosest_s=LOOSEST_AFTER_S.get(last.touch, TRAVELLING_S if is_travelling else LOOSEST_S),
                )
            )
    return found


def _resting(home: Stance, time_s: float) -> Visit:
    return Visit(stance=home, stop=Stop(arrive_s=time_s, leave_s=time_s))


def _stop(stroke: Stroke, arrive_s: float, next_s: float, stance: Stance) -> Stop:
    speed_m_s = stick_speed_m_s(stroke.velocity) / stance.leverage
    if stroke.kind == "hit":
        if stance.target and stance.target.touch == "scrape":
            speed_m_s = max(SCRAPE_SHARE * speed_m_s, SLOWEST_SCRAPE_M_S)
        if stance.target and stance.target.touch == "shoulder":
            speed_m_s = max(speed_m_s, SLOWEST_SHOULDER_M_S / stance.leverage)
        stays_s = max(stroke.duration_s - CATCH_S, 0.0)
        return Stop(arrive_s=arrive_s, leave_s=arrive_s + stays_s, speed_m_s=speed_m_s)
    gap_s = next_s - arrive_s
    held_s = max(min(stroke.duration_s - CATCH_S, max(gap_s - 0.1, gap_s / 2)), 0.0)
    speed_m_s = BUZZ_SHARE * speed_m_s if stroke.kind == "buzz" else 0.0
    return Stop(arrive_s=arrive_s, leave_s=arrive_s + held_s, speed_m_s=speed_m_s)
