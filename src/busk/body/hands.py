"""A rig whose every finger has joints of its own, for playing with bare hands.

Ranges and torques are round figures for a trained hand. The easy angles were set by eye, to give the arch
that piano teachers ask for. No joint past a knuckle bends backward.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from busk.body import anatomy
from busk.body.anatomy import Hinge, angle_about, limb_hinges
from busk.body.fingers import FINGERS, finger_axes
from busk.body.grips import grip, hand_axes
from busk.body.physique import Physique
from busk.body.rig import Rig
from busk.body.skeleton import Skeleton
from busk.core.pose import unit
from busk.core.units import LIMBS, Array, Limb

PAD_RADIUS_M = 0.0075  # a fingertip is a ball
# Its centre from the last joint, measured on the figure's skin: along the finger, aside, and towards the pad.
_PADS_M = {
    "thumb": (0.022, -0.0045, 0.0075),
    "index": (0.0215, 0.0, 0.0045),
    "middle": (0.021, 0.0007, 0.0035),
    "ring": (0.0225, -0.0005, 0.0035),
    "little": (0.0155, -0.0004, 0.0025),
}
_JOINT_RADII_M = np.array([0.012, 0.0095, 0.0085])
_BONE_TO_MIDDLE_M = 0.005  # the joints lie nearer the back of the finger than its pad
# Towards the little finger: the range of each finger's spread, and its easy angle.
_SPREADS_DEG = {"index": (-32, 18, -2), "middle": (-20, 24, 3), "ring": (-12, 32, 9), "little": (-8, 55, 19)}
_CURLS_DEG = {"index": (20, 42), "middle": (20, 48), "ring": (18, 42), "little": (22, 24)}  # knuckle, middle


@dataclass(frozen=True, kw_only=True, eq=False)
class Point:
    """A place on the body."""

    joint: int  # the last that carries it
    offset_m: Array  # from that joint's pivot, in the rest pose
    radius_m: float = 0.0  # of the flesh round it


@dataclass(frozen=True, kw_only=True, eq=False)
class BareRig:
    rig: Rig
    limbs: dict[Limb, range]  # of joints
    hand_scale: float

    def joint(self, name: str, limb: Limb) -> int:
        return [hinge.name for hinge in self.rig.hinges].index(f"{name}_{limb[0]}")

    def point(self, bone: str, limb: Limb, offset_m: ArrayLike = (0, 0, 0), radius_m: float = 0.0) -> Point:
        """A point of a bone, from its joint in the rest pose."""
        joint = max(j for j, hinge in enumerate(self.rig.hinges) if hinge.bone == f"{bone}_{limb[0]}")
        return Point(joint=joint, offset_m=np.asarray(offset_m, float), radius_m=radius_m)

    def pad(self, hand: Limb, finger: str) -> Point:
        offset_m = pad_m(self.rig.skeleton, hand, finger, self.hand_scale)
        return self.point(f"{finger}3", hand, offset_m, PAD_RADIUS_M * self.hand_scale)

    def flesh(self, hand: Limb) -> dict[str, Point]:
        """Balls that fill a hand and its wrist: `index2` is round that joint, and `index` is the tip."""
        skeleton, scale = self.rig.skeleton, self.hand_scale
        ahead, _, palm = hand_axes(skeleton, hand)
        forearm_m = skeleton.joint_m(f"hand_{hand[0]}") - skeleton.joint_m(f"forearm_{hand[0]}")
        points = {
            "forearm": self.point("forearm", hand, 0.78 * forearm_m, 0.03),
            "wrist": self.point("hand", hand, radius_m=0.025),
            "palm": self.point("hand", hand, scale * (0.055 * ahead + 0.006 * palm), 0.024 * scale),
        }
        for finger in FINGERS:
            inward_m = scale * _BONE_TO_MIDDLE_M * finger_axes(skeleton, hand, finger)[2]
            for k, radius_m in enumerate(_JOINT_RADII_M * (1.15 if finger == "thumb" else 1), 1):
                points[f"{finger}{k}"] = self.point(
                    f"{finger}{k}", hand, inward_m * (k > 1), scale * radius_m
                )
            points[finger] = self.pad(hand, finger)
        return points

    def sole(self, foot: Limb) -> Point:
        """Under the foot's ball."""
        ball_m, ankle_m = (self.rig.skeleton.joint_m(f"{bone}_{foot[0]}") for bone in ("toes", "foot"))
        return self.point("foot", foot, ball_m * [1, 1, 0] - ankle_m)


def pad_m(skeleton: Skeleton, hand: Limb, finger: str, scale: float) -> Array:
    """From a finger's last joint to the centre of its tip, in the rest pose."""
    mirror = [1, 1 if hand == "RH" else -1, 1]
    return np.asarray(scale * np.multiply(_PADS_M[finger], mirror) @ finger_axes(skeleton, hand, finger))


def build_bare_rig(physique: Physique) -> BareRig:
    skeleton, hinges, limbs = physique.skeleton, anatomy.trunk(), {}
    for limb in LIMBS:
        own = (
            _arm(skeleton, limb) if limb.endswith("H") else anatomy.leg(skeleton, limb[0], is_standing=False)
        )
        limbs[limb] = range(len(hinges), len(hinges) + len(own))
        hinges += own
    rig = Rig(
        skeleton=skeleton,
        hinges=hinges,
        parents=_parents(skeleton, hinges),
        pivots_m=np.array([skeleton.joint_m(hinge.bone) for hinge in hinges]),
        tools={},
        traditional_hand=None,
        is_standing=False,
    )
    return BareRig(rig=rig, limbs=limbs, hand_scale=physique.hand_scale)


def _parents(skeleton: Skeleton, hinges: list[Hinge]) -> list[int]:
    parents, latest = [], {"pelvis": -1}
    for j, hinge in enumerate(hinges):
        bone = hinge.bone
        while bone not in latest:
            bone = skeleton.names[skeleton.parents[skeleton.names.index(bone)]]
        parents.append(latest[bone])
        latest[hinge.bone] = j
    return parents


def _arm(skeleton: Skeleton, hand: Limb) -> list[Hinge]:
    arm = anatomy.arm(skeleton, hand[0], grip(skeleton, hand, "matched"), is_traditional=False)
    fingers = [hinge for finger in FINGERS[1:] for hinge in _finger(skeleton, hand, finger)]
    return [*(hinge for hinge in arm if hinge.bone in skeleton.names), *_thumb(skeleton, hand), *fingers]


def _finger(skeleton: Skeleton, hand: Limb, finger: str) -> list[Hinge]:
    ahead, thumbward, _ = hand_axes(skeleton, hand)
    along, bend, _ = finger_axes(skeleton, hand, finger)
    first, second = np.diff([skeleton.joint_m(f"{finger}{k}_{hand[0]}") for k in (1, 2, 3)], axis=0)
    outward, (low, high, easy), (knuckle, middle) = (
        np.cross(thumbward, ahead),
        _SPREADS_DEG[finger],
        _CURLS_DEG[finger],
    )
    rows = [  # as for an arm
        (f"{finger}_spread", f"{finger}1", outward, (low, high), 1.5, easy, 0.08),
        (f"{finger}_knuckle", f"{finger}1", bend, (-25, 80), 3.5, knuckle, 0.04),
        (f"{finger}_middle", f"{finger}2", bend, (2, 100), 2.2, middle, 0.04),
        (f"{finger}_end", f"{finger}3", bend, (2, 70), 1.0, middle // 2, 0.02),
    ]
    level = along - outward * (along @ outward)
    rests_rad = (
        angle_about(ahead, along, outward),
        angle_about(level, first, bend),
        angle_about(first, second, bend),
    )
    return limb_hinges(hand[0], rows, {row[0]: rad for row, rad in zip(rows, rests_rad, strict=False)})


def _thumb(skeleton: Skeleton, hand: Limb) -> list[Hinge]:
    ahead, thumbward, palm = hand_axes(skeleton, hand)
    along, bend, _ = finger_axes(skeleton, hand, "thumb")
    away, down = np.cross(ahead, thumbward), unit(np.cross(along, palm))
    rows = [
        ("thumb_spread", "thumb1", away, (-30, 85), 4.0, 24, 0.025),
        ("thumb_drop", "thumb1", down, (-5, 65), 5.0, 28, 0.03),
        ("thumb_roll", "thumb1", along * (1 if hand == "RH" else -1), (-25, 25), 2.0, 0, 0.08),
        ("thumb_middle", "thumb2", bend, (-2, 50), 3.0, 8, 0.04),
        ("thumb_end", "thumb3", bend, (-2, 70), 1.5, 14, 0.03),
    ]
    rests_rad = {
        "thumb_spread": angle_about(ahead, along, away),
        "thumb_drop": float(np.arcsin(along @ palm)),
    }
    return limb_hinges(hand[0], rows, rests_rad)
