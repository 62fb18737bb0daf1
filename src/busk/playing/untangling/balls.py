"""A hand, its forearm and its tool as balls, and how each moves when the tool's path is bent.

A bend has five parts, along the tool's own axes: the tip's ahead, right and up, and the hand's right and up.
"""

from typing import NamedTuple

import numpy as np

from busk.body.fingers import FINGERS, finger_angles_rad, finger_rotations
from busk.body.grips import STICK_LENGTH_M, STICK_RADIUS_M, STICK_REACH_M, GripStyle, hand_axes, style_of
from busk.body.rig import Rig
from busk.core.gesture import FLICK, PITCH, YAW, aim
from busk.core.pose import Pose
from busk.core.units import Array, Limb

N_PARTS = 5
HAND_RIGHT, HAND_UP = 3, 4
AXES = [0, 1, 2, 1, 2]  # of each part
# Each radius has room to spare, since the body only nearly follows its gesture. A flam's beads have little.
_SHAFT = np.linspace(1 - STICK_LENGTH_M / STICK_REACH_M, 1, 22)  # in reaches, from the fulcrum
_SHAFT_RADII_M = np.interp(_SHAFT, (0.6, 1), (STICK_RADIUS_M + 0.006, 0.0075))
_FOREARM = np.array([0.45, 0.62, 0.8, 1.0])  # from the elbow
_FOREARM_RADII_M = np.array([0.05, 0.045, 0.04, 0.037])
_PALM_RADIUS_M, _FINGER_RADIUS_M, _EDGE_RADIUS_M = 0.033, 0.023, 0.018
# A bare hand is its own tool. Its edges are in reaches from the wrist, and in metres towards the thumb.
_BARE_SHAFT = np.array([0.0, 0.2, 0.4, 0.6, 0.8, 1.0])
_BARE_EDGES = np.array([(0.3, 0.043), (0.6, 0.045), (0.95, 0.018), (0.5, -0.04), (0.8, -0.038)])


class Balls(NamedTuple):
    """The tool's come first, and end with its tip."""

    reach_m: float
    shaft: Array  # the tool's, in reaches from the fulcrum
    outer_fingers: Array  # the balls that stand out furthest from the stick
    fulcrum_m: Array  # from the wrist, at rest
    tip_m: Array  # likewise, with no flick
    hand_m: Array  # (n, 3) likewise
    forearm_m: Array  # (n, 3) from the elbow
    radii_m: Array  # (n_balls,)
    shares: Array  # (n_balls, N_PARTS) how far each goes with each part of a bend

    def placed_m(self, forearm: Pose, hand: Pose, poses: Array) -> Array:
        """(n_times, n_balls, 3), for the poses of the tool's path."""
        fulcrum_m = hand.point(self.fulcrum_m)[:, None]
        tip_m = poses[:, :3] + self.reach_m * aim(poses[:, YAW], poses[:, PITCH] + poses[:, FLICK])
        flesh_m = (
            pose.position_m[:, None] + local_m @ pose.direction(np.eye(3)[:, None]).transpose(1, 0, 2)
            for pose, local_m in ((hand, self.hand_m), (forearm, self.forearm_m))
        )
        return np.concatenate(
            [fulcrum_m + self.shaft[:, None] * (tip_m[:, None] - fulcrum_m), *flesh_m], axis=1
        )


def balls_of(rig: Rig, hand: Limb, head_m: float) -> Balls:
    """`head_m` is the radius of the end that strikes."""
    skeleton, tool, wrist_m = rig.skeleton, rig.tools[hand], rig.skeleton.joint_m(f"hand_{hand[0]}")
    fulcrum_m = rig.pivots_m[tool.joints[-1]] - wrist_m
    if tool.is_flat:
        shaft, tool_m, outer = (
            _BARE_SHAFT,
            [_PALM_RADIUS_M] * (len(_BARE_SHAFT) - 1),
            np.arange(len(_BARE_EDGES)),
        )
        hand_m = _BARE_EDGES @ [tool.reach_m * tool.direction, hand_axes(skeleton, hand)[1]]
        flesh_m = [_EDGE_RADIUS_M] * len(hand_m)
    else:
        shaft, tool_m, outer = _SHAFT, list(_SHAFT_RADII_M[:-1]), 4 + np.array([1, 2, 5, 6, 7, 8])
        hand_m, flesh_m = _fist_m(rig, hand), [_PALM_RADIUS_M] * 4 + [_FINGER_RADIUS_M] * 10
    along = np.r_[shaft, (hand_m - fulcrum_m) @ tool.direction / tool.reach_m, [-0.4] * len(_FOREARM)]
    shares = np.column_stack([np.ones(len(along)), along, along, 1 - along, 1 - along])
    shares[-len(_FOREARM) :] *= _FOREARM[:, None]
    return Balls(
        reach_m=tool.reach_m,
        shaft=shaft,
        outer_fingers=len(shaft) + outer,
        fulcrum_m=fulcrum_m,
        tip_m=fulcrum_m + tool.reach_m * tool.direction,
        hand_m=hand_m,
        forearm_m=np.outer(_FOREARM, wrist_m - skeleton.joint_m(f"forearm_{hand[0]}")),
        radii_m=np.r_[tool_m, head_m + 0.002, flesh_m, _FOREARM_RADII_M],
        shares=shares,
    )


def _fist_m(rig: Rig, hand: Limb) -> Array:
    """From the wrist: four balls in the palm, and two in each finger."""
    skeleton, wrist_m = rig.skeleton, rig.skeleton.joint_m(f"hand_{hand[0]}")
    style = style_of(hand, rig.traditional_hand)
    knuckles_m = np.array(
        [skeleton.joint_m(f"{finger}1_{hand[0]}") - wrist_m for finger in ("index", "little")]
    )
    palm_m = np.vstack([0.45 * knuckles_m, 0.85 * knuckles_m]) + 0.004 * hand_axes(skeleton, hand)[2]
    return np.vstack([palm_m, *(_curled_m(rig, hand, style, finger) for finger in FINGERS)])


def _curled_m(rig: Rig, hand: Limb, style: GripStyle, finger: str) -> Array:
    """A gripping finger's second joint, and the middle of its last bone, from the wrist."""
    skeleton, zero = rig.skeleton, np.zeros(1)
    rotations = finger_rotations(
        skeleton, hand, finger, finger_angles_rad(style, finger, zero, zero, zero)[0]
    )
    joints_m = [skeleton.joint_m(bone) for bone in (f"hand_{hand[0]}", *rotations)]
    poses = [Pose()]
    for offset_m, rotation in zip(np.diff(joints_m, axis=0), rotations.values(), strict=True):
        poses.append(poses[-1] @ Pose(offset_m, rotation))
    return np.array([poses[2].position_m, poses[3].point(0.4 * (joints_m[3] - joints_m[2]))])
