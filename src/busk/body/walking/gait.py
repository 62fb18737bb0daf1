"""Walking over given marks. A foot that bears weight only ever rocks, on its heel or on its ball.

The timing within a step is about that of Winter's normal gait (from memory); the rest was set by eye.
"""

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from busk.body.walking.posture import Body, Posture
from busk.core.easing import ease
from busk.core.pose import NO_TURN, Pose, X, Y, Z, compose, rotate, turn
from busk.core.units import FEET, HANDS, Array, Limb

_LIFT_OFF, _LANDING = 0.18, 0.95  # within a step
_TOE_OFF_RAD, _HEEL_STRIKE_RAD, _TOEING_RAD = 0.75, 0.11, 0.09
_HEEL_SHARE = 0.33  # of the way from ankle to ball: how far behind the ankle the heel is
_STRAIGHTEST = 0.996
_RELAXED = 0.5  # the fingers' curl


def outward(limb: Limb) -> int:
    return 1 if limb[0] == "R" else -1


def standing(body: Body, mark: Array, n_frames: int = 1) -> Posture:
    return walking(body, np.array([mark]), 1, n_frames)


def walking(body: Body, marks: Array, side: int, n_frames: int) -> Posture:
    """`marks` and `side` are as in `footsteps`. It starts and ends at rest."""
    phase = np.linspace(0, len(marks) - 1, n_frames)
    posture = {bone: np.tile(NO_TURN, (n_frames, 1)) for bone in body.others}
    for foot in FEET:
        posture |= _foot(body, foot, marks, phase, goes_first=outward(foot) == side)
    middles = 0.54 * marks + 0.46 * np.vstack([marks[:1], marks[:-1]])
    way = _monotone(np.arange(-1, len(marks) + 2), middles[[0, *range(len(marks)), -1, -1]])
    heading_rad, half_m = way(phase).T[3:]
    heading, leg_m = turn(Z, heading_rad), body.lengths_m["RF"].sum()
    lead = ((posture["RF at"] - posture["LF at"]) * rotate(heading, Y)).sum(axis=1) / leg_m
    under_way = ease(phase, 0, 0.7) * ease(phase[-1] - phase, 0, 0.7)
    sway = -side * np.sin(np.pi * phase) * under_way  # towards the foot that bears the weight
    hips_m = body.skeleton.joint_m("foot_R")[2] + leg_m - body.offset_m("thigh_R", "pelvis")[2]
    posture["root"] = Pose(way(phase)[:, :3], heading).point(
        np.outer(0.24 * half_m * sway, X) + 0.015 * Y + hips_m * Z
    )
    posture["pelvis"] = compose(turn(Z, heading_rad + 0.12 * lead), turn(Y, -0.035 * sway))
    posture["spine1"] = compose(turn(Y, 0.045 * sway), turn(X, -0.05 * under_way))
    posture["spine2"] = posture["spine3"] = turn(Z, -0.1 * lead)
    ahead_rad = (way(phase + 1)[:, 3] - heading_rad) * under_way  # the head turns first
    posture["neck"] = posture["head"] = turn(Z, 0.04 * lead + 0.35 * ahead_rad)
    drop_m = body.lower(posture, _STRAIGHTEST)
    smooth_m = gaussian_filter1d(maximum_filter1d(drop_m, 3), 1.5, mode="nearest")
    posture["root"][:, 2] -= np.maximum(drop_m + under_way * (smooth_m - drop_m), drop_m - 0.002 * under_way)
    for foot in FEET:
        spread = outward(foot) * 2.2 * (half_m - marks[:, 4].min())  # knees go wide round a seat
        posture[f"{foot} bend"] = rotate(posture[f"{foot} bend"], Y) + rotate(heading, np.outer(spread, X))
    for hand in HANDS:
        posture |= hanging(body, posture, hand, -0.42 * outward(hand) * lead)
    return posture


def _foot(body: Body, foot: Limb, marks: Array, phase: Array, *, goes_first: bool) -> Posture:
    own = np.arange(1 if goes_first else 2, len(marks), 2)  # its steps
    places = marks[[0, *own]].copy()
    places[:, :3] += rotate(turn(Z, places[:, 3]), np.outer(outward(foot) * places[:, 4], X))
    forward_m = (np.diff(places[:, :3], axis=0) * rotate(turn(Z, places[1:, 3]), Y)).sum(axis=1)
    efforts = np.clip(forward_m / (1.4 * body.lengths_m[foot].sum()), 0.1, 1)
    done = np.searchsorted(own - 1, phase, "right")  # how many it has begun
    swing = np.clip((phase - np.append(-9, own - 1)[done] - _LIFT_OFF) / (_LANDING - _LIFT_OFF), 0, 1)
    before, after = places[(done - 1).clip(0)], places[done]
    now = before + ease(swing, 0.04, 0.95)[:, None] * (after - before)
    lift_m = 0.025 + 0.015 * np.append(0, efforts)[done] + 0.6 * abs(after - before)[:, 2]
    now[:, 2] += lift_m * np.sin(np.pi * swing).round(12) ** 0.6
    pitch_rad = _pitches_rad(own, efforts, phase)
    ankle_m, ball_m = (
        body.skeleton.joint_m(f"foot_{foot[0]}")[2] * Z,
        body.offset_m(f"toes_{foot[0]}", f"foot_{foot[0]}"),
    )
    pivot_m = np.where(pitch_rad[:, None] < 0, ankle_m + ball_m, -_HEEL_SHARE * ball_m[1] * Y)
    floor = Pose(now[:, :3], turn(Z, now[:, 3] - outward(foot) * _TOEING_RAD))
    ankle = floor @ Pose(pivot_m, turn(X, pitch_rad)) @ Pose(ankle_m - pivot_m)
    is_bent = np.where(swing < 1, 1 - ease(swing, 0.15, 0.75), 1)
    return {
        f"{foot} at": ankle.position_m,
        f"{foot} turn": ankle.rotation,
        f"{foot} bend": floor.rotation,
        f"{foot} roll": np.zeros((len(phase), 2)),
        f"toes_{foot[0]}": turn(X, (-pitch_rad).clip(0) * is_bent),
    }


def _pitches_rad(steps: Array, efforts: Array, phase: Array) -> Array:
    """Toes up is positive. The heel peels off before a step, and strikes at its end."""
    keys = [(-2.0, 0.0), (-1.0, 0.0)]
    for step, effort in zip(steps - 1, efforts, strict=True):
        peel_rad = -_TOE_OFF_RAD * (effort if step else min(effort, 0.2))
        strike_rad = _HEEL_STRIKE_RAD * effort * (step + 1 < phase[-1])
        keys += [(max(step - 0.5, 0), 0), (step + _LIFT_OFF, peel_rad), (step + 0.33, 1.15 * peel_rad)]
        keys += [(step + 0.78, 0.1 * peel_rad), (step + _LANDING, strike_rad), (step + 1.15, 0)]
    return np.asarray(_monotone(*np.transpose([*keys, (phase[-1] + 2, 0)]))(phase))


def _monotone(phase: Array, values: Array) -> PchipInterpolator:
    # It divides by each step. Where one is too small for that, the infinity gives the right slope, 0.
    with np.errstate(over="ignore"):
        return PchipInterpolator(phase, values)


def upright(posture: Posture) -> Array:
    """The way that the pelvis faces, as a turn about z."""
    x, y, _ = rotate(posture["pelvis"], X).T
    return turn(Z, np.arctan2(y, x))


def hanging(body: Body, posture: Posture, hand: Limb, swing_rad: Array | float = 0.0) -> Posture:
    """An arm that hangs from its shoulder, swung forward by this. The elbow bends as it comes forward."""
    heading, out, n_frames = upright(posture), outward(hand), len(posture["root"])
    swing_rad = np.broadcast_to(swing_rad, n_frames) - 0.06
    elbow_rad = 0.36 + 0.5 * swing_rad + 1.2 * swing_rad**2
    upper, fore = (
        rotate(compose(heading, compose(turn(Y, -out * aside_rad), turn(X, angle_rad))), -Z)
        for aside_rad, angle_rad in ((0.17, swing_rad), (0.13, swing_rad + elbow_rad))
    )
    fingers = {bone: np.tile(each, (n_frames, 1)) for bone, each in body.fingers(hand, _RELAXED).items()}
    return fingers | {
        f"{hand} at": body.base_m(posture, hand)
        + body.lengths_m[hand][0] * upper
        + body.lengths_m[hand][1] * fore,
        f"{hand} turn": body.pointing(hand, fore, rotate(heading, (-0.3 * out, 1, 0.3))),
        f"{hand} bend": rotate(heading, (0.2 * out, -1, -0.2)),
        f"{hand} roll": np.zeros((n_frames, 2)),
    }
