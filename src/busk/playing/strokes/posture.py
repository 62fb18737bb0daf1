"""What the trunk and head do: turn and lean towards the hands' work, and watch it.

The trunk is heavy, so it sets off before the hands and arrives with them. Each smoothing here looks less
than a second either way, so a repeated bar gets the same posture every time.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from busk.core.gesture import azimuth_rad
from busk.core.pose import Z
from busk.core.spline import Spline
from busk.core.units import Array, Limb
from busk.playing.gaze import HEAD, watched_m
from busk.playing.plan import Stroke
from busk.playing.seat import UPRIGHT_LEAN_RAD, UPRIGHT_STOOP_RAD, Seat, outward
from busk.playing.smoothing import even_spline, smooth, widen
from busk.playing.strokes.stance import tips_m
from busk.scene.station import Station

STEP_S = 0.04
TWIST_RAD_PER_M = 2.2
EASY_REACH = 0.96  # of a straight arm, which the shoulder blade keeps from locking; past it the trunk leans
TWIST_SHARE, GAZE_SHARE = 0.5, 0.7  # of the sticks' mean azimuth, and of that of what is watched
STANDING_TWIST_SHARE, SWIVEL_SHARE = 0.7, 0.42
EYES_OVER_SHOULDER_M = 0.24


def posture(
    station: Station,
    seat: Seat,
    paths: Mapping[Limb, Spline],
    strokes: Sequence[Stroke],
    joints: Sequence[str],
    footing: Spline | None = None,
) -> Spline:
    """One channel for each of the trunk's `joints`. `paths` are the hands'.

    One who stands also has a "swivel": the share of the turn that is made by the hips. `footing` is 1 while
    the right foot is on a pedal and -1 while the left is; the hips do not then turn far from that side.
    """
    first_s = min(path.start_s[0] for path in paths.values())
    last_s = max(*(path.start_s[-1] for path in paths.values()), *(stroke.time_s for stroke in strokes[-1:]))
    time_s = np.arange(first_s, last_s + 1.0, STEP_S)
    poses, into_station = {hand: path(time_s) for hand, path in paths.items()}, station.pose.inverse()
    work_m = np.array([into_station.point(tips_m(pose)) for pose in poses.values()]) - seat.pelvis_m
    azimuth = azimuth_rad(work_m).mean(axis=0)
    twist = _smooth((STANDING_TWIST_SHARE if station.is_standing else TWIST_SHARE) * azimuth, 0.16)
    # A shoulder that must go forward takes the chest round with it, before the back bends.
    ahead_m = sum(outward(h) * _shove_m(station, seat, h, pose, twist)[:, 1] for h, pose in poses.items())
    twist += _smooth(widen(np.clip(TWIST_RAD_PER_M * ahead_m, -0.3, 0.3), round(0.2 / STEP_S)), 0.14)
    shove_m = sum(_shove_m(station, seat, hand, pose, twist) for hand, pose in poses.items())
    sway, lean = (
        _smooth(widen(part, round(0.2 / STEP_S)), 0.12) / seat.back_m for part in np.transpose(shove_m)
    )
    swivel = SWIVEL_SHARE * station.is_standing * _smooth(twist, 0.25)
    if footing:
        side = footing(time_s)[:, 0]
        swivel -= np.sign(side) * np.maximum(side * swivel - 0.1 * abs(side), 0.0)
    sway, lean = sway * np.cos(swivel) + lean * np.sin(swivel), lean * np.cos(swivel) - sway * np.sin(swivel)
    eyes_m = seat.right_shoulder_m[2] + EYES_OVER_SHOULDER_M - seat.pelvis_m[2]
    gaze, down = _gaze_rad(
        station, seat.pelvis_m + eyes_m * Z, paths, strokes, time_s, work_m + seat.pelvis_m
    )
    angles = {
        "lean": UPRIGHT_LEAN_RAD + lean,
        "sway": sway,
        "swivel": swivel,
        "twist": twist - swivel,
        "stoop": np.full(len(time_s), UPRIGHT_STOOP_RAD),
        "look": (0.85 if station.is_standing else GAZE_SHARE) * gaze - twist,
        "bow": 0.15 * down - 0.5 * lean - 0.05,
        "nod": 0.25 * down - 0.4 * lean - 0.08,
    }
    return even_spline(time_s, np.column_stack([angles[joint] for joint in joints]))


def _gaze_rad(
    station: Station,
    eyes_m: Array,
    paths: Mapping[Limb, Spline],
    strokes: Sequence[Stroke],
    time_s: Array,
    tools_m: Array,
) -> tuple[Array, Array]:
    """To the left, and down. With nothing to aim at, they look over their tools."""
    hits = [stroke for stroke in strokes if stroke.limb in paths]
    seen_m = tools_m.mean(axis=0) * (1, 1, 0) + (0, 1, eyes_m[2] - 0.4)
    if hits and not station.shakers:
        struck_s, limbs = np.array([hit.time_s for hit in hits]), [hit.limb for hit in hits]
        places_m = sum(
            tips_m(path(struck_s)) * (np.array(limbs) == hand)[:, None] for hand, path in paths.items()
        )
        seen_m = watched_m(time_s, struck_s, station.pose.inverse().point(places_m), limbs, HEAD)
    x_m, y_m, z_m = (seen_m - eyes_m).T
    return _smooth(np.arctan2(-x_m, y_m), 0.09), _smooth(np.arctan2(-z_m, np.hypot(x_m, y_m)), 0.12)


def _shove_m(station: Station, seat: Seat, hand: Limb, poses: Array, twist_rad: Array) -> Array:
    """How far the shoulder must move, over the floor, for the arm to reach with ease."""
    arm_m = station.pose.inverse().point(seat.wrists_m(hand, poses)) - seat.shoulder_m(hand, twist_rad)
    level_m = np.maximum(np.hypot(arm_m[:, 0], arm_m[:, 1]), 1e-6)
    easy_m = np.sqrt(np.maximum((EASY_REACH * seat.arm_m) ** 2 - arm_m[:, 2] ** 2, 0.04))
    return np.asarray(arm_m[:, :2] * (np.clip(level_m - easy_m, 0, 0.25) / level_m)[:, None])


def _smooth(values: Array, width_s: float) -> Array:
    return smooth(values, width_s / STEP_S)
