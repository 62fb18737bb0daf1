"""From the way of a mallet's tip alone to the way of the hand that carries it there."""

import numpy as np

from busk.body.grips import STICK_REACH_M
from busk.core.gesture import FLICK, N_CHANNELS, OPENING, PITCH, THUMB_UP, YAW, Z, aim, azimuth_rad
from busk.core.spline import Spline
from busk.core.techniques import MalletGrip
from busk.core.units import Array, Limb
from busk.playing.seat import Seat, outward
from busk.playing.smoothing import smooth, widen
from busk.playing.strokes.posture import STANDING_TWIST_SHARE
from busk.scene.station import Station

THUMBS_RAD: dict[MalletGrip, float] = {"german": 0.0, "french": 1.0}
LOOSEST_S = 0.025  # a timpanist lifts the mallet off, where a drummer lets the stick fly
# Of a hand that lies on the head, and of its mallet from that. Any higher, and the butt would be in the head.
DAMPING_PITCH_RAD, DAMPING_LIFT_RAD = -0.08, 0.28

_STEP_S = 0.004
# The times over which the arm rounds a beat, upright and level; and over which it turns the mallet.
_ARM_S, _LEVEL_S, _AIM_S = 0.033, 0.018, 0.12
_TILT_SHARE = 0.98  # of a small rise of the tip that is had by tilting the mallet
_STEEPEST_RAD = 1.1  # past this the arm gives the height
# Beats that swing less than the first of these, about their mean over this time, are the fingers' alone.
_FINGERED_M, _CALM_S = (0.035, 0.07), 0.1
_LEAST_BEAT_M = 0.004  # that the arm rounds off; a mallet that only waits has less
_MOST_FLICK_M = 0.085  # at the tip: 18 of the 22 degrees that the fingers have
# A mallet points away from a spot near the elbow. With the thumbs up, the elbows come in.
_PIVOTS_M = np.array([[0.40, 0.0], [0.24, -0.05]])
_NUDGE_S = 1e-4


def mallet_path(station: Station, seat: Seat, hand: Limb, tip: Spline, hold: Spline) -> Spline:
    """`tip` is in the world. `hold` has the thumb's angle, the hand's opening, and the height of a touch."""
    grid_s = np.arange(tip.start_s[0] - 1, tip.start_s[-1] + 1, _STEP_S)
    tips_m, (thumb_rad, opening, level_m) = tip(grid_s), hold(grid_s).T
    carried_m = _carried_m(tips_m[:, 2])
    arm = np.zeros((len(grid_s), N_CHANNELS))
    arm[:, THUMB_UP] = thumb_rad
    arm[:, OPENING] = 1 - (1 - opening) ** 3  # the fingers are flat before the hand is down
    arm[:, YAW] = _yaw_rad(station, seat, hand, _rounded(tips_m, _AIM_S), thumb_rad)
    pitch_rad = _pitch_rad(station, seat, level_m, carried_m - level_m)
    arm[:, PITCH] = pitch_rad + opening * (DAMPING_PITCH_RAD - pitch_rad)
    arm[:, Z] = carried_m - STICK_REACH_M * np.sin(arm[:, PITCH] + opening * DAMPING_LIFT_RAD)
    # The fingers make up the height that the arm rounds off. Only the arm can make up the rest, so it is
    # rounded less, and what the first rounding lost is put back.
    over_floor_m = (tips_m - STICK_REACH_M * aim(arm[:, YAW], _slope_rad(tips_m[:, 2] - arm[:, Z])))[:, :2]
    rounded_m = _rounded(over_floor_m, _LEVEL_S)
    arm[:, :2] = rounded_m + _rounded(over_floor_m - rounded_m, _LEVEL_S)
    slopes = np.gradient(arm, _STEP_S, axis=0)
    carry = Spline.through(grid_s, arm, slopes, slopes)

    def pose(time_s: Array) -> Array:
        channels = carry(time_s)
        channels[:, FLICK] = _slope_rad(tip(time_s)[:, 2] - channels[:, Z]) - channels[:, PITCH]
        return channels

    before, after = pose(tip.start_s - _NUDGE_S), pose(tip.start_s + _NUDGE_S)
    slopes = (after - before) / (2 * _NUDGE_S)
    return Spline.through(tip.start_s, (before + after) / 2, slopes, slopes)


def _carried_m(heights_m: Array) -> Array:
    """The tip's height as the arm gives it. A beat too sharp for the fingers to finish is rounded less."""
    wide_m, narrow_m = (smooth(heights_m, width_s / _STEP_S) for width_s in (_ARM_S, _ARM_S / 2))
    left_m = widen(np.maximum(wide_m - heights_m, 0.0), round(3 * _ARM_S / _STEP_S))
    share = smooth(np.clip(2 - 2 * _MOST_FLICK_M / np.maximum(left_m, 1e-6), 0, 1), _ARM_S / _STEP_S)
    return _left_to_fingers(heights_m, wide_m + share * (narrow_m - wide_m))


def _left_to_fingers(heights_m: Array, carried_m: Array) -> Array:
    """Through soft quick beats the arm keeps to their mean height."""
    calm_m, near = smooth(heights_m, _CALM_S / _STEP_S), round(1.5 * _CALM_S / _STEP_S)
    is_small = np.interp(widen(abs(heights_m - calm_m), near), _FINGERED_M, (1, 0))
    is_beating = widen(carried_m - heights_m, near) > _LEAST_BEAT_M
    return np.asarray(carried_m + smooth(is_small * is_beating, _CALM_S / _STEP_S) * (calm_m - carried_m))


def _slope_rad(rise_m: Array) -> Array:
    return np.asarray(np.arcsin((rise_m / STICK_REACH_M).clip(-0.99, 0.99)))


def _yaw_rad(station: Station, seat: Seat, hand: Limb, tips_m: Array, thumb_rad: Array) -> Array:
    tips_m = station.pose.inverse().point(tips_m)
    twist_rad = STANDING_TWIST_SHARE * azimuth_rad(tips_m - seat.pelvis_m)
    aside_m, ahead_m = (np.interp(thumb_rad, list(THUMBS_RAD.values()), each) for each in _PIVOTS_M.T)
    pivots_m = outward(hand) * aside_m[:, None] * aim(twist_rad - np.pi / 2, 0) + ahead_m[:, None] * aim(
        twist_rad, 0
    )
    return np.asarray(azimuth_rad(tips_m - pivots_m) + np.radians(station.player.turn_deg))


def _pitch_rad(station: Station, seat: Seat, level_m: Array, height_m: Array) -> Array:
    """The hand follows a low head part of the way down, and a rising tip part of the way up."""
    under_elbow_m = seat.elbow_height_m + station.pose.position_m[2] - level_m
    touching_rad = -np.clip(0.04 + 0.45 * under_elbow_m / STICK_REACH_M, 0.1, 0.5)
    room_rad = _STEEPEST_RAD - touching_rad
    return np.asarray(touching_rad + room_rad * np.tanh(_TILT_SHARE * height_m / STICK_REACH_M / room_rad))


def _rounded(values: Array, width_s: float) -> Array:
    return np.column_stack([smooth(column, width_s / _STEP_S) for column in values.T])
