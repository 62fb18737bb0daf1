"""How a hand holds a stick."""

from dataclasses import dataclass

import numpy as np

from busk.body.skeleton import Skeleton
from busk.core.pose import unit
from busk.core.units import Array

STICK_LENGTH_M = 0.406
STICK_REACH_M = 0.28  # from the fulcrum to the bead's centre
STICK_RADIUS_M = 0.0072

# Fulcrum (from the index's knuckle), direction and lift, as (along the hand, to the thumb, out of the palm).
HOLDS = {
    "matched": ((0.012, 0.012, 0.036), (0.76, 0.64, 0.08), (-0.3, 0.36, -0.88)),
    "traditional": ((-0.035, 0.022, 0.018), (0.55, -0.62, 0.56), (0.2, 0.75, 0.63)),
}


@dataclass(frozen=True, kw_only=True, eq=False)
class Grip:
    """Where the stick lies in the hand of the skeleton at rest."""

    fulcrum_m: Array
    direction: Array  # from butt to tip
    hinge: Array  # a positive turn about it lifts the tip
    palm_normal: Array  # out of the palm


def grip(skeleton: Skeleton, limb: str, style: str) -> Grip:
    side = limb[0]
    wrist, index, middle, little = (
        skeleton.joint_m(f"{name}_{side}") for name in ("hand", "index1", "middle1", "little1")
    )
    along = unit(middle - wrist)
    thumbward = unit(index - little - along * ((index - little) @ along))
    palm = np.cross(thumbward, along) * (1 if side == "R" else -1)
    fulcrum, direction, lift = np.array(HOLDS[style]) @ np.array([along, thumbward, palm])
    return Grip(
        fulcrum_m=index + fulcrum,
        direction=unit(direction),
        hinge=unit(np.cross(direction, lift)),
        palm_normal=palm,
    )
