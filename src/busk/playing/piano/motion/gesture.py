"""From a pianist's strokes to their gesture."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from busk.body.fingers import FINGERS
from busk.body.hands import BareRig
from busk.core.pianism import POSE_S, POSE_TICKS, PianoGesture
from busk.core.pose import Pose
from busk.core.units import FEET, HANDS, TICK_S, Array
from busk.playing.piano.motion.arms import Arm, pose_arms
from busk.playing.piano.motion.carriage import carry_hands
from busk.playing.piano.motion.fingertips import Moments
from busk.playing.piano.motion.legs import pose_leg
from busk.playing.piano.motion.placing import place_presses
from busk.playing.piano.motion.presses import SIDES, as_written, time_presses
from busk.playing.piano.motion.touch import Touch
from busk.playing.piano.motion.trunk import trunk_angles_rad
from busk.playing.plan import Stroke

_OUT_OF_REACH_M = 0.002, 0.006  # a finger that the pose leaves this far above its key gives up on it


def piano_gesture(
    body: BareRig,
    root: Pose,
    floor_m: float,
    strokes: Sequence[Stroke],
    touch: Touch,
    start_s: float,
    n_ticks: int,
) -> PianoGesture:
    """`root` is the pelvis in the piano's frame. The gesture's clock reads 0 at the strokes' `start_s`."""
    strokes = [replace(stroke, time_s=stroke.time_s - start_s) for stroke in strokes]
    time_s, scale = np.arange(n_ticks // POSE_TICKS + 4) * POSE_S, body.hand_scale
    presses = as_written([stroke for stroke in strokes if stroke.kind == "press"])
    time_presses(presses, touch, scale)
    right_m, left_m = carry_hands(presses, time_s, scale)
    place_presses(presses, right_m, left_m, scale)
    time_presses(presses, touch, scale)  # a key takes another stroke further in
    angle_rad = np.tile(
        np.radians([hinge.easy_deg for hinge in body.rig.hinges], dtype=np.float32), (len(time_s), 1)
    )
    trunk_rad = trunk_angles_rad(root, right_m, left_m, presses)
    for j, hinge in enumerate(body.rig.hinges[: body.rig.n_trunk]):
        angle_rad[:, j] = np.clip(trunk_rad[hinge.name], *np.radians(hinge.range_deg))
    for foot in FEET:
        pose_leg(body, foot, root, floor_m, strokes, angle_rad)
    height_m, resolve = np.empty((n_ticks + 2, 10), np.float32), np.empty((len(time_s), 10), np.float32)
    right, left = (
        Arm(body, hand, root, presses[presses["side"] == SIDES[hand]], carriage_m)
        for hand, carriage_m in zip(HANDS, (right_m, left_m), strict=True)
    )
    pose_arms(right, left, angle_rad)
    for h, arm in enumerate((right, left)):
        for finger in range(5):
            height_m[:, 5 * h + finger] = arm.height_m(finger, np.arange(n_ticks + 2) * TICK_S)
            resolve[:, 5 * h + finger] = _resolve(arm, finger, time_s)
    return PianoGesture(angle_rad=angle_rad, height_m=height_m, resolve=resolve)


def _resolve(arm: Arm, finger: int, time_s: Array) -> Array:
    short_m = arm.places_m[FINGERS[finger]][:, 2] - arm.height_m(finger, time_s)
    return np.asarray(
        Moments.of(arm.presses[finger], time_s).resolve() * np.interp(short_m, _OUT_OF_REACH_M, (1, 0))
    )
