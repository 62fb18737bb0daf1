"""A player's build, as it bears on what they can reach. Everything here is in the station's frame."""

from dataclasses import dataclass

import numpy as np

from busk.body.grips import grip, style_of
from busk.body.physique import HEIGHT_M
from busk.body.skeleton import Skeleton
from busk.core.gesture import PITCH, YAW, aim
from busk.core.units import HANDS, Array, Limb
from busk.scene.scene import Player
from busk.scene.station import Station

KNEES_GIVE_M = 0.014  # one who stands does not lock them
TIMPANIST_GIVE_M = 0.035  # or a foot could not reach a pedal
UPRIGHT_LEAN_RAD = 0.10  # even an upright drummer tips towards the kit
UPRIGHT_STOOP_RAD = 0.08


def outward(limb: Limb) -> float:
    return 1.0 if limb.startswith("R") else -1.0


@dataclass(frozen=True, kw_only=True, eq=False)
class Seat:
    pelvis_m: Array
    right_shoulder_m: Array  # sitting upright
    right_hip_m: Array
    back_m: float  # from where the spine bends to the shoulders
    arm_m: float  # from shoulder to wrist, straight
    upper_arm_m: float
    leg_m: float  # from hip to ankle, straight
    wrist_offsets_m: dict[Limb, Array]  # from the fulcrum: along the stick, to its right, and up

    @classmethod
    def of(cls, station: Station, skeleton: Skeleton) -> "Seat":
        def length_m(start: str, end: str) -> float:
            return float(np.linalg.norm(skeleton.joint_m(f"{end}_R") - skeleton.joint_m(f"{start}_R")))

        if isinstance(station.player, Player):
            pelvis_m = station.pose.inverse().point(station.pelvis.position_m)
        else:
            stoop_m = 0.4 * max(station.player.height_m - HEIGHT_M, 0.0)  # a tall player bends to the drums
            give_m = TIMPANIST_GIVE_M if station.tuners else KNEES_GIVE_M
            pelvis_m = np.array([0.0, -0.02, skeleton.joint_m("pelvis")[2] - give_m - stoop_m])
        shift_m = pelvis_m - skeleton.joint_m("pelvis")
        back_m = float(skeleton.joint_m("upperarm_R")[2] - skeleton.joint_m("spine1")[2])
        ahead_m = back_m * (UPRIGHT_LEAN_RAD + 0.65 * UPRIGHT_STOOP_RAD)
        return cls(
            pelvis_m=pelvis_m,
            right_shoulder_m=skeleton.joint_m("upperarm_R") + shift_m + [0, ahead_m, -0.01],
            right_hip_m=skeleton.joint_m("thigh_R") + shift_m,
            back_m=back_m,
            arm_m=length_m("upperarm", "forearm") + length_m("forearm", "hand"),
            upper_arm_m=length_m("upperarm", "forearm"),
            leg_m=length_m("thigh", "shin") + length_m("shin", "foot"),
            wrist_offsets_m={hand: _wrist_offset_m(station, skeleton, hand) for hand in HANDS},
        )

    @property
    def elbow_height_m(self) -> float:
        return float(self.right_shoulder_m[2]) - self.upper_arm_m

    def shoulder_m(self, limb: Limb, twist_rad: Array | float = 0.0) -> Array:
        return twisted(self.right_shoulder_m * [outward(limb), 1, 1], twist_rad)

    def wrists_m(self, hand: Limb, poses: Array) -> Array:
        """Where the wrist is, in the poses' own frame, for poses of a stick."""
        ahead, right, up = self.wrist_offsets_m[hand]
        axes = np.moveaxis(stick_axes(poses), -2, 0)
        return np.asarray(poses[..., :3] + ahead * axes[0] + right * axes[1] + up * axes[2])


def _wrist_offset_m(station: Station, skeleton: Skeleton, hand: Limb) -> Array:
    hold = grip(skeleton, hand, style_of(hand, station.traditional_hand))
    axes = np.array([hold.direction, hold.hinge, np.cross(hold.hinge, hold.direction)])
    return np.asarray(axes @ (skeleton.joint_m(f"hand_{hand[0]}") - hold.fulcrum_m))


def stick_axes(poses: Array) -> Array:
    """(..., 3, 3) rows: ahead, right and up."""
    yaw_rad, pitch_rad = poses[..., YAW], poses[..., PITCH]
    ways = aim(yaw_rad, pitch_rad), aim(yaw_rad - np.pi / 2, 0.0), aim(yaw_rad, pitch_rad + np.pi / 2)
    return np.stack(ways, axis=-2)


def twisted(point_m: Array, twist_rad: Array | float) -> Array:
    """A point of the trunk, once that has turned about the vertical."""
    (x, y, z), cos, sin = point_m, np.cos(twist_rad), np.sin(twist_rad)
    return np.stack([x * cos - y * sin, x * sin + y * cos, z + 0 * cos], axis=-1)
