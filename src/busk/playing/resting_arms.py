"""An idle arm of one whose poses are solved beforehand: a pianist's in the lap, and a bow arm lowered."""

from collections.abc import Mapping

import numpy as np

from busk.body.hands import BareRig
from busk.body.posing.poser import Poser
from busk.core.pianism import POSE_S
from busk.core.pose import Pose, rotate, unit
from busk.core.units import Array, Limb, Vector
from busk.playing.resting import Rest, by_way_of, progress, progress_of_all
from busk.playing.seat import outward

_EVERY = 10  # of the poses, are solved; the arm is slow
_THIGH_SLOPE = -0.15  # the sine, for which the places below were set
_LIFT_RAD = 0.25  # of the elbow, which takes the hand off the keys before it goes anywhere
_UNCURLED = 0.45  # of their easy angles, the fingers that lie on a thigh
# By eye, from the pelvis: a right hand's wrist and its first and last knuckles, drawn back and in the lap.
_DRAWN_BACK_M = {"wrist": (0.21, 0.15, 0.27), "index1": (0.16, 0.23, 0.27), "little1": (0.215, 0.235, 0.255)}
_IN_LAP_M = {"wrist": (0.16, 0.18, 0.135), "index1": (0.1, 0.255, 0.131), "little1": (0.155, 0.27, 0.118)}
# By eye: a bow stood up clear of the instrument, and then hanging at the side or held on the knee.
_UPRIGHT_DEG = {"shrug": 4, "raise": 28, "abduction": 28, "rotation": -8, "elbow": 88, "pronation": 5}
_AT_SIDE_DEG = {"shrug": 0, "raise": 2, "abduction": 13, "rotation": 0, "elbow": 14, "pronation": 10}
_ON_KNEE_DEG = {"shrug": 2, "raise": 20, "abduction": 24, "rotation": -4, "elbow": 72, "pronation": 15}
_WRIST_DEG = {"flexion": 0, "deviation": -26}


def hand_in_lap(body: BareRig, hand: Limb, root: Pose, rests: list[Rest], angle_rad: Array) -> None:
    """Change the arm's columns. `root` is the pelvis."""
    time_s, arm = np.arange(len(angle_rad)) * POSE_S, body.limbs[hand]
    for rest in rests:
        during = np.arange(*np.searchsorted(time_s, rest))
        if len(during):
            clear, resting = (
                _reaching(body, hand, root, places_m, angle_rad[during])
                for places_m in (_DRAWN_BACK_M, _IN_LAP_M)
            )
            resting[:, body.joint("index_spread", hand) - arm.start :] *= _UNCURLED
            resting[:, body.joint("thumb_drop", hand) - arm.start] *= _UNCURLED
            own_rad, share = angle_rad[during, arm.start : arm.stop], progress(rest, time_s[during])
            angle_rad[during, arm.start : arm.stop] = by_way_of(own_rad, clear, resting, share)
            angle_rad[during, body.joint("elbow", hand)] += _LIFT_RAD * np.sin(
                np.pi * np.minimum(share / 0.75, 1)
            )


def lower_bow(body: BareRig, rests: list[Rest], angle_rad: Array, *, is_seated: bool) -> Array:
    """Change the right arm's columns, and return how far it is on its way in each pose."""
    time_s, arm = np.arange(len(angle_rad)) * POSE_S, body.limbs["RH"]
    share = progress_of_all(rests, time_s)
    clear, resting = (
        np.radians([(_WRIST_DEG | pose_deg)[body.rig.hinges[j].name[:-2]] for j in arm])
        for pose_deg in (_UPRIGHT_DEG, _ON_KNEE_DEG if is_seated else _AT_SIDE_DEG)
    )
    angle_rad[:, arm.start : arm.stop] = by_way_of(angle_rad[:, arm.start : arm.stop], clear, resting, share)
    return share


def _reaching(
    body: BareRig, hand: Limb, root: Pose, places_m: Mapping[str, Vector], angle_rad: Array
) -> Array:
    """The arm's angles with its hand there and its fingers at ease, wherever the trunk is."""
    flesh, arm, some_rad = body.flesh(hand), body.limbs[hand], angle_rad[::_EVERY].copy()
    some_rad[:, arm.start : arm.stop] = np.radians([body.rig.hinges[j].easy_deg for j in arm])
    poser = Poser(body, hand, root, {name: flesh[name] for name in places_m}, len(some_rad))
    hip, knee = (f"{bone}_{hand[0]}" for bone in ("thigh", "shin"))
    thigh_m = body.rig.skeleton.joint_m(knee) - body.rig.skeleton.joint_m(hip)
    slope = rotate(body.rig.bone_rotations(some_rad[:1])[hip][0], unit(thigh_m))[2] - _THIGH_SLOPE
    for name, (x_m, y_m, z_m) in places_m.items():
        for axis, at_m in enumerate(root.point((outward(hand) * x_m, y_m, z_m + slope * y_m))):
            poser.put(name, axis, at_m, 0.05)
    poser.solve(some_rad)
    every = np.arange(len(angle_rad))
    return np.column_stack([np.interp(every, every[::_EVERY], some_rad[:, j]) for j in arm])
