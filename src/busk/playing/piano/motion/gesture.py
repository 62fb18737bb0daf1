"""From a pianist's strokes to their gesture."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from busk.body.fingers import FINGERS
from busk.body.hands import BareRig
from busk.core.easing import ease
from busk.core.pianism import POSE_S, POSE_TICKS, PianoGesture
from busk.core.pose import Pose
from busk.core.units import FEET, HANDS, TICK_S, Array
from busk.playing.life import Occasion, life_of
from busk.playing.piano.motion.arms import Arm, pose_arms
from busk.playing.piano.motion.carriage import carry_hands
from busk.playing.piano.motion.crossing import in_turn
from busk.playing.piano.motion.fingertips import Moments
from busk.playing.piano.motion.keybed import keys_sunk_m
from busk.playing.piano.motion.legs import pose_leg
from busk.playing.piano.motion.placing import place_presses
from busk.playing.piano.motion.presses import SIDES, as_written, time_presses
from busk.playing.piano.motion.touch import Touch
from busk.playing.piano.motion.trunk import trunk_angles_rad
from busk.playing.plan import Stroke
from busk.playing.resting import rests_of
from busk.playing.resting_arms import hand_in_lap
from busk.scene.station import Station

_OUT_OF_REACH_M = 0.002, 0.006  # a finger that the pose leaves this far above its key gives up on it
# Posing takes about 3 kB a pose while it lasts, so a long piece is done in stretches.
_STRETCH_POSES = round(120 / POSE_S)
_MARGIN_POSES = round(2 / POSE_S)  # on each side of one, in which an arm forgets where it began
_SEAM_POSES = round(0.25 / POSE_S)  # over which one gives way to the next


def piano_gesture(
    station: Station,
    body: BareRig,
    root: Pose,
    floor_m: float,
    strokes: Sequence[Stroke],
    touch: Touch,
    start_s: float,
    occasion: Occasion,
) -> PianoGesture:
    """`root` is the pelvis in the piano's frame. The gesture's clock reads 0 at the strokes' `start_s`."""
    strokes = [replace(stroke, time_s=stroke.time_s - start_s) for stroke in strokes]
    n_ticks = occasion.n_ticks
    time_s, scale = np.arange(n_ticks // POSE_TICKS + 4) * POSE_S, body.hand_scale
    presses = as_written([stroke for stroke in strokes if stroke.kind == "press"])
    time_presses(presses, touch, scale)
    right_m, left_m = carry_hands(presses, time_s, scale)
    place_presses(presses, right_m, left_m, scale)
    time_presses(presses, touch, scale)  # a key takes another stroke further in
    angle_rad = np.tile(
        np.radians([hinge.easy_deg for hinge in body.rig.hinges], dtype=np.float32), (len(time_s), 1)
    )
    trunk_rad = trunk_angles_rad(root, right_m, left_m, presses, life_of(station, strokes, occasion))
    for j, hinge in enumerate(body.rig.hinges[: body.rig.n_trunk]):
        angle_rad[:, j] = np.clip(trunk_rad[hinge.name], *np.radians(hinge.range_deg))
    for foot in FEET:
        pose_leg(body, foot, root, floor_m, strokes, angle_rad)
    right, left = (
        Arm(body, hand, root, presses[presses["side"] == SIDES[hand]], carriage_m)
        for hand, carriage_m in zip(HANDS, (right_m, left_m), strict=True)
    )
    resolve = np.empty((len(time_s), 10), np.float32)
    for first in range(0, len(time_s), _STRETCH_POSES):
        _pose_stretch((right, left), first, time_s, angle_rad, resolve)
    rests = [rests_of([stroke for stroke in strokes if stroke.limb == hand], occasion) for hand in HANDS]
    for hand, own in zip(HANDS, in_turn(rests, (right_m, left_m), scale) if strokes else (), strict=False):
        hand_in_lap(body, hand, root, own, angle_rad)
    return PianoGesture(angle_rad=angle_rad, height_m=_heights_m((right, left), n_ticks + 2), resolve=resolve)


def _pose_stretch(arms: tuple[Arm, Arm], first: int, time_s: Array, angle_rad: Array, resolve: Array) -> None:
    """Fill in `angle_rad` and `resolve` from the pose `first`, fading from what the last stretch left."""
    poses = slice(max(first - _MARGIN_POSES, 0), first + _STRETCH_POSES + _MARGIN_POSES)
    own_rad, own_s = angle_rad[poses].copy(), time_s[poses]
    sunk_m = keys_sunk_m(np.concatenate([own for arm in arms for own in arm.presses]), own_s)
    for arm in arms:
        arm.turn_to(poses, time_s[first] if first else -np.inf, sunk_m)
    pose_arms(*arms, own_rad)
    own_resolve = np.column_stack([_resolve(arm, finger, own_s) for arm in arms for finger in range(5)])
    n_before = first - poses.start
    old = ease((n_before - np.arange(n_before)) / _SEAM_POSES)[:, None]
    for whole, own in ((angle_rad, own_rad), (resolve, own_resolve)):
        own[:n_before] += old * (whole[poses.start : first] - own[:n_before])
        whole[poses] = own


def _heights_m(arms: tuple[Arm, Arm], n_ticks: int) -> Array:
    height_m, n_at_once = np.empty((n_ticks, 10), np.float32), _STRETCH_POSES * POSE_TICKS
    for first in range(0, n_ticks, n_at_once):
        ticks = np.arange(first, min(first + n_at_once, n_ticks))
        height_m[ticks] = np.column_stack(
            [arm.height_m(finger, ticks * TICK_S) for arm in arms for finger in range(5)]
        )
    return height_m


def _resolve(arm: Arm, finger: int, time_s: Array) -> Array:
    short_m = arm.places_m[FINGERS[finger]][:, 2] - arm.height_m(finger, time_s)
    return np.asarray(
        Moments.of(arm.presses[finger], time_s).resolve() * np.interp(short_m, _OUT_OF_REACH_M, (1, 0))
    )
