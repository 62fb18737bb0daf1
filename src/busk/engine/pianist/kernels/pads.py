"""Fingertips on keys, and soles on pedals. Any pad presses whatever it is on, meant or not."""

import math

from busk.body.kernels.kinematics import velocity_at
from busk.body.kernels.records import BodyState, Record
from busk.body.kernels.vectors import clip, put
from busk.body.posing.kernels.solve import place_of
from busk.core.jit import kernel
from busk.core.units import Array
from busk.engine.pianist.kernels.records import Hands, Keyboard

N_FINGERS = 10
PAD_N_PER_M = 8000.0  # an estimate, for a fingertip's pulp that is already squeezed
SLACK_N_S_PER_M, BRACED_N_S_PER_M = 10.0, 28.0  # estimates of its loss: the finger idle, and at work
YIELD = 0.72  # of its radius is all that a fingertip needs to each side, since flesh gives way to an edge
SOLE_HALF_WIDTH_M = 0.062  # with half of the pedal's own
PEDAL_PRELOAD_N, PEDAL_SPRING_N = 15.0, 25.0  # estimates: to start it, and more at the bottom


@kernel
def find_pads(keyboard: Keyboard, hands: Hands, body: BodyState) -> None:
    for p in range(len(hands.pads)):
        pad, point = hands.pads[p], keyboard.points[p]
        place_m = place_of(point, body.frames)
        put(pad.place_m, place_m)
        pad.sinking_m_s, pad.force_n = -velocity_at(body.frames[point.joint], place_m)[2], 0.0


@kernel
def press_keys(keyboard: Keyboard, hands: Hands, keys: Array) -> None:
    for k in range(len(keys)):
        keys[k].force_n = hands.watches[k].force_n = 0.0
    for finger in range(N_FINGERS):
        pad = hands.pads[finger]
        for k in range(len(keys)):
            top, key, watch = keyboard.tops[k], keys[k], hands.watches[k]
            if abs(pad.place_m[0] - top.tail_m[0]) > 0.04:
                continue
            lever = lever_at(top, pad.place_m[1])
            squeeze_m = _squeeze_m(top, lever * key.depth_m, pad.place_m, keyboard.radius_m)
            force_n = pad_force_n(squeeze_m, pad.sinking_m_s - lever * key.speed_m_s, pad.resolve)
            pad.force_n += force_n
            key.force_n += lever * force_n
            if force_n > watch.force_n:
                watch.finger, watch.force_n = finger, force_n
                watch.peak_force_n = max(watch.peak_force_n, force_n)


@kernel
def lever_at(top: Record, y_m: float) -> float:
    """How far a key sinks at this place, for each metre at its front."""
    return float(1 - clip(y_m - top.along_m[0], 0.0, top.along_m[2]) / top.lever_m)


@kernel
def pad_force_n(squeeze_m: float, closing_m_s: float, resolve: float) -> float:
    loss_n_s_per_m = SLACK_N_S_PER_M + resolve * (BRACED_N_S_PER_M - SLACK_N_S_PER_M)
    return max(PAD_N_PER_M * squeeze_m + loss_n_s_per_m * closing_m_s, 0.0) if squeeze_m > 0 else 0.0


@kernel
def _squeeze_m(top: Record, sunk_m: float, place_m: Array, radius_m: float) -> float:
    """How far a fingertip is into a key. One that is beside the key only rubs on it."""
    head_m = _distance_m(place_m, top.head_m, top.along_m[0], top.along_m[1])
    aside = min(head_m, _distance_m(place_m, top.tail_m, top.along_m[1], top.along_m[2])) / (YIELD * radius_m)
    if aside >= 1:
        return 0.0
    under_m = top.height_m - sunk_m - place_m[2] + radius_m * math.sqrt(1 - aside**2)
    return float(min(under_m, 0.5 * radius_m * (1 - aside) / (aside + 1e-3)))


@kernel
def _distance_m(place_m: Array, across_m: Array, near_m: float, far_m: float) -> float:
    x_m, y_m = place_m[0], place_m[1]
    return math.hypot(x_m - clip(x_m, across_m[0], across_m[1]), y_m - clip(y_m, near_m, far_m))


@kernel
def press_pedals(keyboard: Keyboard, hands: Hands, pedals: Array) -> None:
    """A pedal is light, so it stays against the sole that is on it."""
    for n in range(len(pedals)):
        at_m, pedals[n] = keyboard.pedals_m[n], 0.0
        for p in range(N_FINGERS, len(hands.pads)):
            pad = hands.pads[p]
            depth = (at_m[2] - pad.place_m[2]) / keyboard.pedal_travel_m
            if (
                max(abs(pad.place_m[0] - at_m[0]), abs(pad.place_m[1] - at_m[1])) < SOLE_HALF_WIDTH_M
                and depth > 0
            ):
                pedals[n] = max(pedals[n], min(depth, 1.0))
                pad.force_n += PEDAL_PRELOAD_N + PEDAL_SPRING_N * depth
