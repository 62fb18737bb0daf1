"""Keeping two hands and their sticks apart, by bending a gesture's paths between its strokes.

The gesture is rehearsed, so wrists and forearms are where the body will really put them. No bend moves a
tip at its stroke, though a hand may swing round the tip there.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from busk.body.rehearsal import Rehearsal
from busk.body.rig import Rig
from busk.core.gesture import N_CHANNELS, OPENING, PINCH, PITCH, YAW, Gesture, aim
from busk.core.pose import Pose
from busk.core.spline import Spline
from busk.core.units import HANDS, Array, Limb
from busk.playing.plan import Stroke
from busk.playing.seat import stick_axes
from busk.playing.smoothing import widen
from busk.playing.strokes.solids import Solid, level_of, solids_of
from busk.playing.untangling.balls import AXES, HAND_RIGHT, N_PARTS, Balls, balls_of
from busk.playing.untangling.bending import STEP_S, least_bends_m
from busk.playing.untangling.meetings import Meetings, are_met
from busk.playing.untangling.wishes import Arm, keeping_off, leaving
from busk.scene.station import Station

_BATCH = 1600  # steps at a time, to bound the memory
_SPREAD = 16  # steps before and after a meeting, in which a path may bend
_N_WAYS = 4, 2  # that are tried for each meeting; and then for each that is left, or has come of a bend
_SPARE_M_S2, _MOST_M, _SWING_M = 50.0, 0.16, 0.09  # what a hand can add to its work; estimates
_FLAT_OUT_M_S = 5.0  # a wrist that goes so fast across the pieces has nothing to spare
_STRETCHED_M = 0.015  # nor has an arm that falls twice this short of its goal
# The touches whose sound does not hang on the way that the stick points.
_SWINGS = ("tip", "dead", "shoulder")


def untangled(station: Station, rig: Rig, gesture: Gesture, strokes: Sequence[Stroke]) -> Gesture:
    """`strokes` are on the gesture's clock."""
    strokes = [stroke for stroke in strokes if stroke.limb in HANDS]
    if len(strokes) < 2:
        return gesture
    solids = [level_of(station.keyboard)] if station.keyboard else solids_of(station)
    balls = [balls_of(rig, hand, max(solid.face.tool_radius_m for solid in solids)) for hand in HANDS]
    stops = [_stops(station, [stroke for stroke in strokes if stroke.limb == hand]) for hand in HANDS]
    times_s = np.arange(strokes[0].time_s - 1.0, strokes[-1].time_s + 1.5, STEP_S)
    rehearsal, knots = Rehearsal(rig, gesture), []
    for time_s in np.array_split(times_s, len(times_s) // _BATCH + 1):
        poses, bones = [gesture.paths[hand](time_s) for hand in HANDS], rehearsal.arms(time_s)
        arms = [_arm(balls[n], poses[n], stops[n], bones[hand], time_s) for n, hand in enumerate(HANDS)]
        steps, bends_m = _bends_m(arms, solids, gesture.root(time_s)[:, :3])
        changes = (
            _changes(own[steps], each_m, balls[0].reach_m)
            for own, each_m in zip(poses, np.hsplit(bends_m, 2), strict=True)
        )
        knots.append((time_s[steps], *changes))
    time_s, *both = map(np.concatenate, zip(*knots, strict=True))
    if not len(time_s):
        return gesture
    bent: dict[Limb, Spline] = {
        hand: gesture.paths[hand] + _through(time_s, own) for hand, own in zip(HANDS, both, strict=True)
    }
    return replace(gesture, paths=gesture.paths | bent)


def _stops(station: Station, strokes: Sequence[Stroke]) -> Array:
    """(n, 3): when the hand comes to each, when it leaves, and whether it may swing round the tip."""
    rows = [
        (s.time_s, s.time_s + s.duration_s, s.kind != "choke" and station.targets[s.target].touch in _SWINGS)
        for s in strokes
    ]
    return np.array([(-np.inf, -np.inf, True), *rows, (np.inf, np.inf, True)])


def _arm(balls: Balls, poses: Array, stops: Array, bones: tuple[Pose, Pose], time_s: Array) -> Arm:
    freedom_m = np.repeat(_freedom_m(stops, time_s)[:, None], N_PARTS, axis=1)
    firm = stops[(stops[:, 2] == 0) | np.isinf(stops[:, 0])]
    freedom_m[:, HAND_RIGHT] = np.minimum(freedom_m[:, HAND_RIGHT] + _SWING_M, _freedom_m(firm, time_s))
    speeds_m_s = np.linalg.norm(np.gradient(bones[1].position_m[:, :2], STEP_S, axis=0), axis=1)
    freedom_m *= np.clip(1 - (widen(speeds_m_s, 6) / _FLAT_OUT_M_S) ** 2, 0, 1)[:, None]
    axes = stick_axes(poses)
    short_m = np.linalg.norm(bones[1].point(balls.tip_m) - poses[:, :3] - balls.reach_m * axes[:, 0], axis=1)
    freedom_m *= np.clip(2 - widen(short_m, _SPREAD) / _STRETCHED_M, 0, 1)[:, None]
    return Arm(
        balls=balls,
        centres_m=balls.placed_m(*bones, poses),
        axes=axes[:, AXES],
        freedom_m=freedom_m,
        is_touching=(poses[:, OPENING] > 0.9) | (poses[:, PINCH] > 0.02),
    )


def _freedom_m(stops: Array, time_s: Array) -> Array:
    """It is 0 at the steps on both sides of a stroke, so that the tip's speed is kept too."""
    after = np.searchsorted(stops[:, 0], time_s)
    away_s = np.minimum(stops[after, 0] - time_s, time_s - stops[after - 1, 1])
    return np.where(away_s < STEP_S, 0.0, np.minimum(_SPARE_M_S2 * away_s**2 / 2, _MOST_M))


def _bends_m(arms: list[Arm], solids: list[Solid], hips_m: Array) -> tuple[Array, Array]:
    """The steps that are near a meeting, and both hands' bends at each."""
    is_met = are_met(arms, *(arm.centres_m for arm in arms))
    is_met[(trespass := leaving(arms, solids, hips_m)).steps] = True
    steps = np.flatnonzero(np.convolve(is_met, np.ones(2 * _SPREAD + 1), "same"))
    bends_m, arms = np.zeros((len(steps), 2 * N_PARTS)), [arm.during(steps) for arm in arms]
    if not len(steps):
        return steps, bends_m
    padded = np.r_[-9, -9, steps, -9, -9]
    is_end = padded[4:] - padded[:-4] != 4
    freedom_m = np.hstack([arm.freedom_m for arm in arms]) * ~is_end[:, None]
    wishes = [*keeping_off(arms, solids), trespass._replace(steps=np.searchsorted(steps, trespass.steps))]
    bends_m = least_bends_m(freedom_m, wishes, bends_m, 3)
    for n_ways in _N_WAYS:
        if not (meetings := Meetings(arms, bends_m, n_ways)).count:
            break
        trials = [
            least_bends_m(freedom_m, [*wishes, meetings.parting(c)], bends_m, 2) for c in meetings.choices
        ]
        best = np.argmin([meetings.misery(each_m) for each_m in (bends_m, *trials)], axis=0)
        wishes.append(meetings.parting(np.choose(best, [-1, *meetings.choices])))
        bends_m = least_bends_m(freedom_m, wishes, bends_m, 5)
    return steps, bends_m


def _changes(poses: Array, bends_m: Array, reach_m: float) -> Array:
    """To the channels of a path."""
    tip_m, (right_m, up_m) = bends_m[:, :3], (bends_m[:, 1:3] - bends_m[:, 3:]).T
    changes, axes = np.zeros((len(poses), N_CHANNELS)), stick_axes(poses)
    changes[:, YAW] = -right_m / (reach_m * np.maximum(np.cos(poses[:, PITCH]), 0.7))
    changes[:, PITCH] = up_m / reach_m
    turned = aim(poses[:, YAW] + changes[:, YAW], poses[:, PITCH] + changes[:, PITCH])
    changes[:, :3] = np.einsum("np,npk->nk", tip_m, axes) + reach_m * (axes[:, 0] - turned)
    return changes


def _through(time_s: Array, values: Array) -> Spline:
    """It stays still wherever a channel is pinned."""
    slopes = np.where(abs(values) < 1e-12, 0.0, np.gradient(values, STEP_S, axis=0))
    return Spline.through(time_s, values, slopes, slopes)
