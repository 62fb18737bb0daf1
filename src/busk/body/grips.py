"""Where a stick lies in a hand."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from busk.body.skeleton import Skeleton
from busk.core.pose import unit
from busk.core.units import Array, Limb

GripStyle = Literal["matched", "traditional"]

STICK_LENGTH_M = 0.406  # a 5A
STICK_REACH_M = 0.28  # from the fulcrum to the bead's centre
STICK_RADIUS_M = 0.0072

# The fulcrum from the index's knuckle in metres, the stick's direction, and the way that its tip lifts,
# in the axes of `hand_axes`. After changing one, fit the fingers again: python -m build_support.fit_fingers
HOLDS = {
    "matched": ((0.016, 0.008, 0.032), (0.78, 0.62, -0.04), (-0.3, 0.3, -0.9)),
    "traditional": ((-0.037, 0.023, 0.017), (0.5, -0.73, 0.46), (0.1, 0.58, 0.8)),
}


@dataclass(frozen=True, kw_only=True, eq=False)
class Grip:
    """The stick in the hand of the skeleton at rest. `fingers.py` closes the fingers round it."""

    fulcrum_m: Array
    direction: Array  # from butt to tip
    hinge: Array  # a positive turn about it lifts the tip
    palm_normal: Array  # out of the palm


def style_of(hand: Limb, traditional_hand: Limb | None) -> GripStyle:
    return "traditional" if hand == traditional_hand else "matched"


def grip(skeleton: Skeleton, limb: Limb, style: GripStyle) -> Grip:
    axes = hand_axes(skeleton, limb)
    fulcrum_m, direction, lift = np.array(HOLDS[style]) @ axes
    return Grip(
        fulcrum_m=skeleton.joint_m(f"index1_{limb[0]}") + fulcrum_m,
        direction=unit(direction),
        hinge=unit(np.cross(direction, lift)),
        palm_normal=axes[2],
    )


def thumb_up_hinge(limb: Limb, direction: Array, hinge: Array) -> Array:
    """The hinge of a hand that has rolled a quarter turn outward round its stick."""
    return np.asarray(np.cross(hinge, direction) * (1 if limb[0] == "R" else -1))


def hand_axes(skeleton: Skeleton, limb: Limb) -> Array:
    """Rows: along the hand, towards the thumb, and out of the palm. The two hands' are mirror images."""
    wrist_m, index_m, middle_m, little_m = (
        skeleton.joint_m(f"{bone}_{limb[0]}") for bone in ("hand", "index1", "middle1", "little1")
    )
    along = unit(middle_m - wrist_m)
    thumbward = unit(index_m - little_m - along * ((index_m - little_m) @ along))
    return np.array([along, thumbward, np.cross(thumbward, along) * (1 if limb == "RH" else -1)])
