"""A skeleton with joints and tools: the one description that the planner, the solver and MuJoCo share."""

from dataclasses import dataclass

import numpy as np

from busk.body import anatomy
from busk.body.anatomy import Hinge
from busk.body.grips import STICK_REACH_M, grip, style_of
from busk.body.skeleton import Skeleton
from busk.core.pose import NO_TURN, compose, turn, unit
from busk.core.units import LIMBS, Array, Limb


@dataclass(frozen=True, kw_only=True, eq=False)
class Tool:
    """A stick, or a foot from its ankle to the sole under its ball."""

    joints: range  # of its whole limb; the last is its fulcrum
    direction: Array  # from fulcrum to tip, in the rest pose
    reach_m: float
    is_flat: bool = False  # it is wide, and must land level
    heft: tuple[float, float, float] | None = (
        None  # if it is no stick: from where to where along it, what mass
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class Rig:
    skeleton: Skeleton
    hinges: list[Hinge]  # depth first: the trunk, then each limb
    parents: list[int]  # -1 is the pelvis
    pivots_m: Array  # (n_hinges, 3) in the rest pose
    tools: dict[Limb, Tool]
    traditional_hand: Limb | None
    is_standing: bool

    @property
    def n_trunk(self) -> int:
        return len(anatomy.trunk())

    def bone_rotations(self, angle_rad: Array) -> dict[str, Array]:
        """Each moving bone's rotation from its parent, for angles of shape (n_frames, n_hinges)."""
        rotations: dict[str, Array] = {}
        for hinge, angles in zip(self.hinges, angle_rad.T, strict=True):
            if hinge.bone in self.skeleton.names:
                own = turn(hinge.axis, angles - hinge.rest_rad)
                rotations[hinge.bone] = compose(rotations.get(hinge.bone, NO_TURN), own).astype(np.float32)
        return rotations


def build_rig(skeleton: Skeleton, traditional_hand: Limb | None = None, *, is_standing: bool = False) -> Rig:
    hinges, tools, fulcrums_m = anatomy.trunk(), {}, {}
    parents = list(range(-1, len(hinges) - 1))
    chest = max(j for j, hinge in enumerate(hinges) if hinge.bone.startswith("spine"))
    for limb in LIMBS:
        side, is_traditional = limb[0], limb == traditional_hand
        if limb.endswith("H"):
            hold = grip(skeleton, limb, style_of(limb, traditional_hand))
            own, parent = anatomy.arm(skeleton, side, hold, is_traditional=is_traditional), chest
            fulcrums_m[own[-1].bone], tool_m = hold.fulcrum_m, hold.direction * STICK_REACH_M
        else:
            own, parent = anatomy.leg(skeleton, side, is_standing=is_standing), -1
            tool_m = skeleton.joint_m(f"toes_{side}") * [1, 1, 0] - skeleton.joint_m(f"foot_{side}")
        joints = range(len(hinges), len(hinges) + len(own))
        tools[limb] = Tool(joints=joints, direction=unit(tool_m), reach_m=float(np.linalg.norm(tool_m)))
        hinges += own
        parents += [parent, *joints[:-1]]
    pivots_m = [fulcrums_m[h.bone] if h.bone in fulcrums_m else skeleton.joint_m(h.bone) for h in hinges]
    return Rig(
        skeleton=skeleton,
        hinges=hinges,
        parents=parents,
        pivots_m=np.array(pivots_m),
        tools=tools,
        traditional_hand=traditional_hand,
        is_standing=is_standing,
    )
