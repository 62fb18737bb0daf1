"""The bow's path, and its weight on each string.

Each stroke starts as Guettler (2002, from memory) found that a clean one must: from rest, with the weight
already on, at an acceleration in step with that weight and the note's period. The weight is then a share of
Schelleng's greatest for the bow's speed and place. The shares were fitted to a double bass's lowest notes.
"""

import math
from typing import NamedTuple

import numpy as np

from busk.core.easing import ease
from busk.core.pianism import POSE_S
from busk.core.stringing import Stringing
from busk.core.units import Array
from busk.instruments.strings.bowed import SLIDING_FRICTION, STATIC_FRICTION, Bowed
from busk.playing.strings.motion.beats import Beat, keyed, poses
from busk.playing.strings.motion.sweeps import RISE_PERIODS, Sweep, sweep_speeds, sweeps_of
from busk.playing.strings.right_hand import RETAKE_S

WEIGHT_SHARE = 0.62  # of the greatest
# Once a soft note speaks the weight eases, which rounds the string's corner and dulls the sound. These are
# the share that is left at velocity 1, and the time that it takes.
EASED, EASING_S, EASING_PERIODS = 0.25, 0.03, 10
BITE = 1.3  # the weight at the start, over that at full speed
STILLING_NEPERS = 2.5  # for each period: a finger stills the string as the bow turns
PLACES = 1.1, 0.92  # the bow's distance from the bridge at velocities 1 and 127, over the usual
PLACE_POWER = 0.75  # it comes in with the finger, but not in proportion
LIFT_M = 0.014


class BowPath(NamedTuple):
    frog_m: Array  # (n_poses, 3)
    slope_rad: Array  # rising to the frog
    lift_m: Array


def bow_path(beats: list[Beat], piece: Bowed, time_s: Array, stops: Array, hush_per_s: Array) -> BowPath:
    """It fills in each string's weight and damping, and says when each chord is wanted."""
    stringing, side, sweeps = piece.stringing(), piece.hold().frog_side, sweeps_of(beats, piece)
    speed_m_s, along_m = np.zeros(len(time_s)), [(-2.0, beats[0].first.bow_m[0] if beats else 0.25)]
    sounding = _sounding(beats)
    slope_rad, course, y_m = keyed(time_s, _crossings(beats, sounding, stringing, side)).T
    at_m, moved_m, lifts = along_m[0][1], 0.0, [(-2.0, 1.0)]
    for n, sweep in enumerate(sweeps):
        rest_s = sweep.begin_s - (sweeps[n - 1].end_s if n else -2.0)
        if rest_s > 0.6 * RETAKE_S:
            edge_s, start_m = min(0.3, 0.4 * rest_s), sweep.beats[0].first.bow_m[0]
            lifts += [
                (sweep.begin_s - rest_s + edge_s, min(rest_s, 1.0)),
                (sweep.begin_s - edge_s, min(rest_s, 1.0)),
            ]
            along_m += [
                (sweep.begin_s - min(rest_s, 1.0), at_m - moved_m),
                (sweep.begin_s - 0.03, start_m - moved_m),
            ]
            at_m = start_m
        lifts += [(sweep.begin_s - 0.02, 0.0), (sweep.end_s, 0.0)]
        span = poses(sweep.begin_s, sweep.end_s)
        if len(time_s[span]):
            wanted_m_s, rise, fall = sweep_speeds(sweep, time_s[span], at_m, piece.hold().bow_m)
            speed_m_s[span] = sweep.beats[0].first.way * wanted_m_s * rise * fall
            at_m, moved_m = (each + POSE_S * float(speed_m_s[span].sum()) for each in (at_m, moved_m))
            _weigh(
                sweep,
                sounding,
                piece,
                stringing,
                time_s,
                (wanted_m_s * fall / y_m[span], rise),
                stops,
                hush_per_s,
            )
    lift_m = LIFT_M * keyed(time_s, [*lifts, (lifts[-1][0] + 0.4, 1.0)])[:, 0]
    out_m = keyed(time_s, along_m)[:, 0] + POSE_S * (np.cumsum(speed_m_s) - speed_m_s / 2)
    return BowPath(_frog_m(stringing, side, slope_rad, course, y_m, out_m, lift_m), slope_rad, lift_m)


def _sounding(beats: list[Beat]) -> dict[int, dict[int, tuple[int, float]]]:
    """By each chord's number, and then by course: the stop and the end of each note under the bow."""
    sounding, held = {}, dict[int, tuple[int, float]]()
    for beat in beats:
        held = {course: each for course, each in held.items() if each[1] > beat.time_s + 0.03}
        held |= {each.course: (each.stop, stroke.time_s + stroke.duration_s) for stroke, each in beat.strokes}
        sounding[beat.first.chord] = held
    return sounding


def _crossings(
    beats: list[Beat], sounding: dict[int, dict[int, tuple[int, float]]], stringing: Stringing, side: int
) -> list[tuple[float, float, float, float]]:
    """Keys of the slope, the course and the distance from the bridge. The hair crosses as a note begins."""
    keys = []
    for n, beat in enumerate(beats):
        own, velocity = sounding[beat.first.chord], max(stroke.velocity for stroke, _ in beat.strokes)
        course, stop = sum(own) / len(own), sum(stop for stop, _ in own.values()) / len(own)
        y_m = (
            stringing.tool_m
            * 2 ** (-PLACE_POWER * stop / 12)
            * (PLACES[0] + (PLACES[1] - PLACES[0]) * velocity / 127)
        )
        key = (_slope_rad(stringing, side, course, y_m), course, y_m)
        if n == 0:
            keys.append((beat.ready_s, *key))
            continue
        swing_m = abs(key[0] - keys[-1][1]) * beat.first.bow_m[0] + abs(y_m - keys[-1][3])
        rest_s = max(beat.ready_s - beats[n - 1].end_s, 0)
        move_s = min(
            max(0.3 * math.sqrt(swing_m), 0.05, min(rest_s, 0.5)), 0.8 * (beat.ready_s - beats[n - 1].ready_s)
        )
        late = 0.0 if len(own) > 1 or rest_s > 0.05 else 0.4 if abs(course - keys[-1][2]) <= 1 else 0.2
        keys += [(beat.ready_s - (1 - late) * move_s, *keys[-1][1:]), (beat.ready_s + late * move_s, *key)]
    return keys or [(0.0, 0.0, 1.5, stringing.tool_m)]


def _slope_rad(stringing: Stringing, side: int, course: float, y_m: float) -> float:
    """Along the line of two strings; on one, half way between its two neighbours' lines."""
    ends_m = (
        stringing.bridge_m[:2] + (stringing.nut_m[:2] - stringing.bridge_m[:2]) * y_m / stringing.length_m
    )
    x_m, _, z_m = ends_m[1] - ends_m[0]
    return side * math.atan2(z_m, x_m) * (1.5 - course)


def _weigh(
    sweep: Sweep,
    sounding: dict[int, dict[int, tuple[int, float]]],
    piece: Bowed,
    stringing: Stringing,
    time_s: Array,
    shape: tuple[Array, Array],
    stops: Array,
    hush_per_s: Array,
) -> None:
    """`shape` is the full speed over the distance from the bridge, and the share of it that is reached."""
    (per_s, rise), whole, impedances = shape, poses(sweep.begin_s, sweep.end_s), piece.impedances()
    for n, beat in enumerate(sweep.beats):
        next_s = sweep.beats[n + 1].ready_s if n + 1 < len(sweep.beats) else sweep.end_s
        eased = np.interp(max(stroke.velocity for stroke, _ in beat.strokes), (1, 127), (EASED, 1))
        for course, (stop, end_s) in sounding[beat.first.chord].items():
            span = poses(beat.ready_s if n else sweep.begin_s, next_s if end_s > next_s - 0.02 else end_s)
            own = slice(max(span.start - whole.start, 0), max(min(span.stop, whole.stop) - whole.start, 0))
            period_s = float(1 / piece.pitch_hz(stringing.pitches[course] + stop))
            bite = min(BITE * RISE_PERIODS * period_s / sweep.rise_s, BITE)
            most = (
                2
                * impedances[course]
                * stringing.length_m
                * 2 ** (-stop / 12)
                / (STATIC_FRICTION - SLIDING_FRICTION)
            )
            since = (time_s[whole][own] - beat.time_s) / max(EASING_S, EASING_PERIODS * period_s)
            share = WEIGHT_SHARE * (1 + (eased - 1) * ease((since - 0.5) / 2))
            weight_n = share * most * per_s[own] * (bite + (1 - bite) * rise[own])
            stops["weight_n"][whole][own, course] = weight_n
            if n == 0:
                stilling = poses(sweep.begin_s - 0.008 - period_s, sweep.begin_s + period_s)
                hush_per_s[stilling, course] = min(STILLING_NEPERS / period_s, 600.0)


def _frog_m(
    stringing: Stringing, side: int, slope_rad: Array, course: Array, y_m: Array, out_m: Array, lift_m: Array
) -> Array:
    """The hair rolls from string to string, so the frog makes up for how far its place of contact goes."""
    lower = np.clip(course.astype(int), 0, len(stringing.pitches) - 2)
    one_m, other_m = stringing.place_m(lower, y_m), stringing.place_m(lower + 1, y_m)
    # The hair turns about a string until it meets the next, and only then leaves the first.
    on_m = one_m + np.clip(0.5 + 8 * (course - lower - 0.5), 0, 1)[:, None] * (other_m - one_m)
    along = np.column_stack([side * np.cos(slope_rad), 0 * slope_rad, np.sin(slope_rad)])
    rolled_m = np.cumsum(
        (np.diff(on_m, axis=0, prepend=on_m[:1]) * (along + np.roll(along, 1, axis=0)) / 2).sum(axis=1)
    )
    return np.asarray(on_m + (out_m - rolled_m)[:, None] * along + lift_m[:, None] * [0, 0, 1])
