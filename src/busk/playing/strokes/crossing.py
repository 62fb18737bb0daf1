"""Keeping the hands out of each other's way.

Wherever one stick or forearm passes over the other, the lower stick lifts less. If that is not enough, the
upper hand rises between its own strokes. Which hand is the upper is decided before any lift, so a stick
never passes through the other to get over it.
"""

from itertools import pairwise

import numpy as np

from busk.body.grips import STICK_REACH_M
from busk.core.gesture import FLICK, N_CHANNELS, PITCH, YAW, Z, aim
from busk.core.pose import unit
from busk.core.spline import Spline
from busk.core.units import HANDS, Array, Limb
from busk.playing.seat import Seat, outward
from busk.playing.smoothing import smooth, widen
from busk.playing.strokes.clearance import Clearance
from busk.playing.strokes.hands import StickPath, stick_path
from busk.playing.strokes.itinerary import Visit
from busk.scene.station import Station

STEP_S = 0.0125
BATCH = 2000  # steps at a time, to bound the memory
N_LOWERINGS = 1
LOWEST_CEILING_M = 0.06
LOWERING = 1.8  # the tip must come down by more than the place at which the sticks cross
HIGHEST_RISE_M = 0.12
RISE_S = 0.09  # from a stroke to the full rise
# Balls that stand for the stick and the hand, by shares of their length, and the forearm, from the wrist.
_STICK = np.r_[-0.42, -0.25, np.linspace(0.15, 0.93, 8)]
_HAND = np.array([0.0, 0.5])
_FOREARM_M = np.array([0.0, 0.05, 0.1, 0.15])
_RADII_M = np.r_[[0.014] * 8, 0.011, 0.007, 0.042, 0.046, [0.04] * len(_FOREARM_M)].astype(np.float32)


def hand_paths(
    station: Station, seat: Seat, clearance: Clearance, visits: dict[Limb, list[Visit]]
) -> dict[Limb, Spline]:
    stops_s = {hand: np.array([visit.stop.arrive_s for visit in visits[hand]]) for hand in HANDS}
    ceilings_m = {hand: np.full(len(visits[hand]) - 1, np.inf) for hand in HANDS}
    time_s = np.arange(min(s[0] for s in stops_s.values()), max(s[-1] for s in stops_s.values()), STEP_S)
    for lowerings_left in range(N_LOWERINGS, -1, -1):
        paths = {hand: stick_path(hand, visits[hand], clearance, ceilings_m[hand]) for hand in HANDS}
        overlap_m, upper = _overlap_m(station, seat, paths, time_s)
        if not (lowerings_left and overlap_m.any()):
            break
        for hand in HANDS:
            at = (overlap_m > 0) & (upper != outward(hand))
            height_m = paths[hand].height(time_s[at])[:, 0]
            lowered_m = np.maximum(height_m - LOWERING * overlap_m[at], LOWEST_CEILING_M)
            between = np.clip(np.searchsorted(stops_s[hand], time_s[at]) - 1, 0, len(ceilings_m[hand]) - 1)
            helps = lowered_m < height_m
            np.minimum.at(ceilings_m[hand], between[helps], lowered_m[helps])
    rises = {
        hand: _rise(visits[hand], paths[hand], clearance, time_s, overlap_m * (upper == outward(hand)))
        for hand in HANDS
    }
    return {hand: paths[hand].whole + rises[hand] @ np.eye(N_CHANNELS)[Z] for hand in HANDS}


def _overlap_m(
    station: Station, seat: Seat, paths: dict[Limb, StickPath], time_s: Array
) -> tuple[Array, Array]:
    """How far the upper hand would have to rise to be clear, and which it is: 1 the right, -1 the left."""
    right_m, left_m = (paths[hand].carry.channels(Z)(time_s)[:, 0] for hand in HANDS)
    level_m = 0.01 if station.is_mirrored else -0.01  # at one height, the hi-hat's hand goes over
    upper = np.where(smooth(right_m - left_m, 0.08 / STEP_S) > level_m, 1, -1)
    overlap_m = np.zeros(len(time_s))
    for start in range(0, len(time_s), BATCH):
        batch = slice(start, start + BATCH)
        right, left = (_balls_m(station, seat, hand, paths[hand].whole(time_s[batch])) for hand in HANDS)
        x, y, z = right[..., None] - left[:, :, None]
        room = (_RADII_M + _RADII_M[:, None]) ** 2 - x * x - y * y
        needed_m = np.sqrt(np.maximum(room, 0)) - z * upper[batch, None, None].astype(np.float32)
        overlap_m[batch] = np.where(room > 0, needed_m, 0).max(axis=(1, 2))
    return overlap_m, upper


def _balls_m(station: Station, seat: Seat, hand: Limb, poses: Array) -> Array:
    """(3, n_times, n_balls)"""
    fulcrum_m, wrist_m = poses[:, :3], seat.wrists_m(hand, poses)
    stick_m = STICK_REACH_M * aim(poses[:, YAW], poses[:, PITCH] + poses[:, FLICK])
    hanging_m = np.array([0.08 * outward(hand), 0.04, -0.9 * seat.upper_arm_m])
    elbow_m = station.pose.point(seat.shoulder_m(hand) + hanging_m)
    runs = (
        (fulcrum_m, stick_m, _STICK),
        (fulcrum_m, wrist_m - fulcrum_m, _HAND),
        (wrist_m, unit(elbow_m - wrist_m), _FOREARM_M),
    )
    return np.concatenate(
        [start.T[..., None] + run.T[..., None] * shares for start, run, shares in runs], -1, dtype=np.float32
    )


def _rise(
    visits: list[Visit], path: StickPath, clearance: Clearance, time_s: Array, overlap_m: Array
) -> Spline:
    """A smooth curve that covers the overlap, but is flat at 0 wherever this hand meets a piece."""
    if not overlap_m.any():
        return Spline.constant(0.0)
    wanted_m = smooth(widen(np.minimum(overlap_m, HIGHEST_RISE_M), round(0.05 / STEP_S)), 0.03 / STEP_S)
    knots_s, values_m = [visits[0].stop.leave_s], [0.0]
    for last, visit in pairwise(visits):
        start, end = last.stop, visit.stop
        n_spans = max(round((end.arrive_s - start.leave_s) / RISE_S), 2)
        inner_s = np.linspace(start.leave_s, end.arrive_s, n_spans + 1)[1:-1]
        # A hand that has little time cannot rise far: the limit is that of a steady acceleration.
        most_m = (
            HIGHEST_RISE_M
            * (np.minimum(inner_s - start.leave_s, end.arrive_s - inner_s) / (1.3 * RISE_S)) ** 2
        )
        inner_m = np.minimum(
            wanted_m[np.minimum((inner_s - time_s[0]) / STEP_S, len(time_s) - 1).astype(int)], most_m
        )
        if inner_m.any():
            if np.isfinite(
                ceiling_m := clearance.route(last.stance, visit.stance).ceiling_m
            ):  # a cymbal is over it
                inner_m = np.minimum(inner_m, max(ceiling_m - path.height(inner_s).max(), 0.0))
            knots_s += [start.leave_s, *inner_s, end.arrive_s]
            values_m += [0.0, *inner_m, 0.0]
    return Spline.through(knots_s, values_m)
