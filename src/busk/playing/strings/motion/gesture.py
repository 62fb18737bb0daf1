"""From a string player's strokes to their gesture."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from busk.body.hands import BareRig
from busk.body.string_arms import CHEST
from busk.core.pianism import POSE_S, POSE_TICKS
from busk.core.pose import Y, Z
from busk.core.spline import Spline
from busk.core.stringing import STOP, StringGesture
from busk.core.units import Array
from busk.instruments.strings.bowed import Bowed
from busk.instruments.strings.holds import Hold
from busk.playing.gaze import HEAD
from busk.playing.life import STEP_S, Life, Occasion, life_of
from busk.playing.plan import Stroke
from busk.playing.resting import rests_of
from busk.playing.resting_arms import lower_bow
from busk.playing.seat import KNEES_GIVE_M
from busk.playing.smoothing import even_spline, smooth
from busk.playing.strings.motion.arms import pose_left_arm, pose_right_arm
from busk.playing.strings.motion.beats import Beat, beats_of, keyed
from busk.playing.strings.motion.bowing import bow_path
from busk.playing.strings.motion.picking import pick_path
from busk.playing.strings.motion.stopping import stop_strings
from busk.playing.strings.part import left_hand
from busk.scene.scene import StringPlayer
from busk.scene.station import Station

_TUCK_S = 0.35
_N_BACK = CHEST + 1  # of the trunk's joints; the rest are the neck's


def string_gesture(
    station: Station, body: BareRig, strokes: Sequence[Stroke], start_s: float, occasion: Occasion
) -> StringGesture:
    """The gesture's clock reads 0 at the strokes' time `start_s`."""
    (placed, piece), hand, player = station.strung_piece(), left_hand(station), station.player
    assert isinstance(player, StringPlayer)
    time_s, hold = np.arange(occasion.n_ticks // POSE_TICKS + 4) * POSE_S, piece.hold()
    strokes = [replace(stroke, time_s=stroke.time_s - start_s) for stroke in strokes]
    beats = beats_of(strokes)
    stops, hush_per_s = (np.zeros((len(time_s), len(piece.tuning)), kind) for kind in (STOP, np.float32))
    bowed, plucked = ([beat for beat in beats if beat.is_bowed == is_bowed] for is_bowed in (True, False))
    bow = bow_path(bowed, piece, time_s, stops, hush_per_s) if isinstance(piece, Bowed) else None
    tip_m = pick_path(plucked, hand.stringing, time_s, stops, hush_per_s)
    tuck = keyed(time_s, _tucks(beats, is_bowing=isinstance(piece, Bowed) and not piece.pizzicato))[:, 0]
    fingers = stop_strings(beats, hand, player.vibrato_cents, time_s, stops)
    np.maximum(stops["damping_per_s"], hush_per_s, out=stops["damping_per_s"])
    angle_rad = np.tile(
        np.radians([hinge.easy_deg for hinge in body.rig.hinges], dtype=np.float32), (len(time_s), 1)
    )
    life, is_chinned = life_of(station, strokes, occasion), hold.is_carried and bow is not None
    sway_rad = _sway_rad(body, life, time_s, fingers.hand_m / piece.length_m, hold, is_chinned=is_chinned)
    if not hold.is_carried:
        angle_rad[:, : body.rig.n_trunk] += sway_rad
    root = placed.pose.inverse() @ station.pelvis
    pose_right_arm(
        body, root, piece, bow, tip_m, tuck, np.interp(time_s, life.time_s, life.vigour), angle_rad
    )
    pose_left_arm(body, root, piece, fingers, angle_rad)
    if hold.is_carried:
        angle_rad[:, : body.rig.n_trunk] += sway_rad
    rests = rests_of(strokes, occasion) if bow and strokes else []
    lowered = lower_bow(body, rests, angle_rad, is_seated=hold.is_seated)
    lift_m = bow.lift_m if bow else 0 * tuck
    return StringGesture(
        angle_rad=angle_rad,
        stops=stops,
        lift_m=lift_m.astype(np.float32),
        tuck=tuck.astype(np.float32),
        lowered=lowered.astype(np.float32),
        stance=_stance(station, life, hold),
    )


def _tucks(beats: list[Beat], *, is_bowing: bool) -> list[tuple[float, float]]:
    """Keys of 0 for the bow and 1 for plucking. The hand changes over just before it must."""
    keys = [(-2.0, float(not (beats[0].is_bowed if beats else is_bowing)))]
    for beat, later in pairwise(beats):
        if beat.is_bowed != later.is_bowed:
            stop_s = later.ready_s - 0.01
            start_s = max(min(stop_s - 0.15, max(beat.end_s, stop_s - _TUCK_S)), beat.time_s + 0.03)
            keys += [(start_s, float(later.is_bowed)), (stop_s, float(beat.is_bowed))]
    return keys


def _sway_rad(
    body: BareRig, life: Life, time_s: Array, hand: Array, hold: Hold, *, is_chinned: bool
) -> Array:
    """(n_poses, n_trunk). They glance along the neck to where the hand is going, unless the jaw holds it."""
    joints, slow_s = [hinge.name for hinge in body.rig.hinges[: body.rig.n_trunk]], life.time_s
    sway_rad = life.trunk_rad(joints, is_standing=hold.is_carried)
    ahead = smooth(np.interp(slow_s + HEAD.lead_s + HEAD.width_s, time_s, hand), HEAD.width_s / STEP_S)
    sway_rad[:, joints.index("look")] += 0.7 * (ahead - 0.8) * hold.is_carried
    if is_chinned:  # the violin nods with the head, so the back does it for both
        sway_rad[:, 0] += 0.3 * sway_rad[:, -1]
        sway_rad[:, _N_BACK:] *= 0.1
    elif not hold.is_carried:  # the arms must make up for the back, and the head keeps clear of the neck
        sway_rad[:, :_N_BACK] *= (0.4, 0.4, 0.4, 1)
        sway_rad[:, _N_BACK:] *= 0.6
    return even_spline(slow_s, sway_rad)(time_s)


def _stance(station: Station, life: Life, hold: Hold) -> Spline:
    """One who stands tips about their feet, or with a double bass about its spike."""
    if hold.is_seated:
        return Spline.constant(np.zeros(6))
    held, hips_m = station.pose.inverse() @ station.strung_piece()[0].pose, life.hips_m()
    along, height_m = held.direction(Y), (station.pose.inverse() @ station.pelvis).position_m[2]
    pivot_m = 0 * Y if hold.is_carried else held.position_m - along * held.position_m[2] / along[2]
    tip_rad = np.cross(Z, hips_m) / height_m * (1 if hold.is_carried else 0.6)
    sunk_m = np.outer(hips_m[:, 2] * hold.is_carried - KNEES_GIVE_M / 2, Z)
    return even_spline(life.time_s, np.column_stack([sunk_m - np.cross(tip_rad, pivot_m), tip_rad]))
