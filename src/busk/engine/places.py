"""Where a performer's bones and sticks are in the world."""

import numpy as np

from busk.body.grips import STICK_REACH_M, Grip, grip, style_of, thumb_up_hinge
from busk.core.pose import NO_TURN, Pose, turn
from busk.core.units import Array, Limb
from busk.engine.recording import Performance


def bone_poses(performance: Performance, bone: str, frames: Array | slice = slice(None)) -> Pose:
    skeleton, rotations = performance.skeleton, performance.bone_rotation
    rotation = rotations[bone][frames] if bone in rotations else NO_TURN
    parent = skeleton.parents[skeleton.names.index(bone)]
    if parent < 0:
        position_m = performance.root_position_m[frames]
        return Pose(position_m, np.broadcast_to(rotation, (len(position_m), 4)))
    own = Pose(skeleton.joint_m(bone) - skeleton.joints_m[parent], rotation)
    return bone_poses(performance, skeleton.names[parent], frames) @ own


def hold_of(performance: Performance, hand: Limb) -> Grip:
    return grip(performance.skeleton, hand, style_of(hand, performance.station.traditional_hand))


def stick_poses(performance: Performance, hand: Limb) -> Pose:
    """Of a stick's fulcrum, in its hand."""
    hold, roll_rad = hold_of(performance, hand), np.reshape(performance.thumb_up_rad.get(hand, 0.0), (-1, 1))
    hinge = np.cos(roll_rad) * hold.hinge + np.sin(roll_rad) * thumb_up_hinge(
        hand, hold.direction, hold.hinge
    )
    fulcrum_m = hold.fulcrum_m - performance.skeleton.joint_m(f"hand_{hand[0]}")
    return Pose(fulcrum_m, turn(hinge, performance.stick_angle_rad[hand]))


def tips_m(performance: Performance, hand: Limb) -> Array:
    """(n_frames, 3): the centre of a stick's striking end, as it was simulated."""
    stick = bone_poses(performance, f"hand_{hand[0]}") @ stick_poses(performance, hand)
    return stick.point(STICK_REACH_M * hold_of(performance, hand).direction)
