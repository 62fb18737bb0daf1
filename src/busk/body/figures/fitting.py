"""The skeleton that is simulated for a user's figure, and how the figure's bones ride on it.

It has the figure's own proportions, in the pose of busk's figure, for which the joints' axes and ranges are
known. Its hands are busk's, at the figure's size, so that the grips and the fingerings hold.
"""

from dataclasses import dataclass, replace
from itertools import pairwise, product
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from busk.body.figure import load_skeleton
from busk.body.figures.armature import Armature
from busk.body.figures.naming import SPINE, has_fingers, lineage
from busk.body.fingers import FINGERS, finger_axes
from busk.body.grips import hand_axes
from busk.body.skeleton import Skeleton
from busk.core.errors import BuskError
from busk.core.mesh import Mesh
from busk.core.pose import Pose, X, Y, Z, unit
from busk.core.units import HANDS, Array

_Z_UP = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])  # from glTF's and X3D's axes; writing undoes it
_UNITS_M = (1.0, 0.01, 0.001, 0.0254, 0.1, 100.0)
_ARMS_M, _LEGS_M = (0.40, 0.72), (0.62, 1.1)  # from shoulder to wrist, and hip to ankle, of one who can play
_ANKLE_M, _HAND_SCALES = (0.05, 0.14), (0.75, 1.2)
_FARTHEST_M = 1e4  # at which single precision still holds a millimetre
_CHAINS = (("upperarm", "forearm", "hand"), ("thigh", "shin", "foot"))


@dataclass(frozen=True, kw_only=True, eq=False)
class OwnFigure:
    names: list[str]
    parents: list[int]
    rests: Pose  # (n_bones,) in the world, in metres, as the file has them but with z up
    meshes: list[Mesh]
    skeleton: Skeleton
    riders: dict[int, tuple[str, Pose]]  # for some of its bones: one of the skeleton's, and its pose in that
    bones: dict[str, int]  # by the skeleton's names
    height_m: float
    hand_scale: float
    has_fingers: bool
    remarks: list[str]
    links: dict[str, bytes]  # the files beside it that it uses, by name
    linked_paths: tuple[Path, ...]  # where those are


def fit(armature: Armature, named: dict[str, list[int]]) -> OwnFigure:
    bones, matrices = {name: own[0] for name, own in named.items()}, np.array(armature.rests)
    places = matrices[:, :3, 3] @ _Z_UP.T
    if not np.isfinite(matrices).all() or not all(
        np.isfinite(each.positions_m).all() for each in armature.meshes
    ):
        raise ValueError("a position is not finite")
    scale, remarks = _scale(armature, {name: places[bone] for name, bone in bones.items()})
    rests = Pose(scale * places, _rotations(_Z_UP @ matrices[:, :3, :3] @ _Z_UP.T))
    meshes = [replace(mesh, positions_m=scale * mesh.positions_m).placed(_Z_UP.T) for mesh in armature.meshes]
    if max(abs(each).max() for each in (rests.position_m, *(m.positions_m for m in meshes))) > _FARTHEST_M:
        raise ValueError(f"a part of it is over {_FARTHEST_M:,.0f} m from its origin")
    upright = _upright({name: rests.position_m[bone] for name, bone in bones.items()})
    stood = upright @ rests
    own = {name: stood.position_m[bone] for name, bone in bones.items()}
    heights_m = np.concatenate(
        [stood.position_m[list(bones.values())], *(upright.point(m.positions_m) for m in meshes)]
    )[:, 2]
    skeleton, hand_scale = _skeleton(own, float(np.clip(own["foot_R"][2] - heights_m.min(), *_ANKLE_M)))
    turns, riders = _turns(own, skeleton), {}
    for name, bone in _carriers(armature, named, stood.position_m):
        at_m = skeleton.joint_m(name) if name in turns else skeleton.joint_m("pelvis") + own[name]
        turned = Pose(at_m, turns[name]) if name in turns else Pose(at_m)
        posed = turned @ Pose(stood.position_m[bone] - own[name], stood.rotation[bone])
        leader = _leader(name, bones)
        riders[bone] = leader, Pose(posed.position_m - skeleton.joint_m(leader), posed.rotation)
    return OwnFigure(
        names=armature.names,
        parents=armature.parents,
        rests=rests,
        meshes=meshes,
        skeleton=skeleton,
        riders=riders,
        bones=bones,
        height_m=float(skeleton.joint_m("neck")[2] / load_skeleton().joint_m("neck")[2] * 1.76),
        hand_scale=hand_scale,
        has_fingers=has_fingers(bones),
        remarks=[*armature.remarks, *remarks],
        links={path.name: data for path, data in armature.links.items()},
        linked_paths=tuple(armature.links),
    )


def _length(joints: dict[str, Array], start: str, end: str) -> float:
    """The mean of both sides."""
    return float(
        np.mean([np.linalg.norm(joints[f"{end}_{side}"] - joints[f"{start}_{side}"]) for side in "RL"])
    )


def _scale(armature: Armature, joints: dict[str, Array]) -> tuple[float, list[str]]:
    """To metres, and then no further than it takes to reach a drum and a pedal."""
    parts = [[_length(joints, *ends) for ends in pairwise(chain)] for chain in _CHAINS]
    arm, leg = map(sum, parts)
    if min(map(min, parts)) <= 0.05 * max(arm, leg) or np.array_equal(joints["thigh_R"], joints["thigh_L"]):
        raise BuskError(f"{armature.path}: a limb of it has no length. Give each joint its center.")
    scale = next((each for each in _UNITS_M if 0.4 < each * leg < 1.3), 0.86 / leg)
    least, most = max(_ARMS_M[0] / arm, _LEGS_M[0] / leg), min(_ARMS_M[1] / arm, _LEGS_M[1] / leg)
    fitted = max(min(scale, most), least)
    if fitted == scale and scale in _UNITS_M:
        return scale, [f"{armature.path}: its unit is taken to be {scale:g} m."] * (scale != 1)
    return fitted, [f"{armature.path} is scaled by {fitted:.3g}, so that its limbs can reach an instrument."]


def _rotations(linear: Array) -> Array:
    """The nearest to each matrix, which may stretch or mirror."""
    left, _, right = np.linalg.svd(linear)
    left[..., 2] *= np.sign(np.linalg.det(left @ right))[..., None]
    return np.asarray(Rotation.from_matrix(left @ right).as_quat())


def _upright(joints: dict[str, Array]) -> Pose:
    """What stands it on end, facing +y, with the middle of its hips at the origin."""
    hips_m, shoulders_m = ((joints[f"{bone}_R"] + joints[f"{bone}_L"]) / 2 for bone in ("thigh", "upperarm"))
    rising = shoulders_m - hips_m
    up = np.sign(rising) * (np.arange(3) == abs(rising).argmax())
    across = joints["thigh_R"] - joints["thigh_L"] + joints["upperarm_R"] - joints["upperarm_L"]
    turned = Pose(rotation=_turn((up, across), (Z, X)))
    return Pose(-turned.point(hips_m), turned.rotation)


def _turn(old: tuple[Array, Array], new: tuple[Array, Array]) -> Array:
    """The rotation that takes one direction onto another, and a second as near to its own as it can."""

    def axes(along: Array, beside: Array) -> Array:
        normal = np.cross(along, beside)
        if np.linalg.norm(normal) < 1e-9:
            raise ValueError("two of its joints lie at one place, or a limb points straight ahead")
        return np.column_stack([unit(along), unit(normal), unit(np.cross(along, normal))])

    return np.asarray(Rotation.from_matrix(axes(*new) @ axes(*old).T).as_quat())


def _skeleton(own: dict[str, Array], ankle_m: float) -> tuple[Skeleton, float]:
    usual = load_skeleton()
    at = dict(zip(usual.names, usual.joints_m, strict=True))
    shoulder_m, hip_m = ((own[f"{b}_R"] + own[f"{b}_L"] * [-1, 1, 1]) / 2 for b in ("upperarm", "thigh"))
    growth = shoulder_m[2] / (at["upperarm_R"] - at["pelvis"])[2]
    joints = {"pelvis": np.zeros(3), "thigh_R": hip_m, "upperarm_R": shoulder_m}
    for parent, bone in pairwise(("pelvis", *SPINE, "neck", "head")):
        likely_m = growth * (at[bone] - at["pelvis"]) if bone not in SPINE[1:] else joints[parent] + 0.03 * Z
        joints[bone] = own.get(bone, likely_m) * [0, 1, 1]
        joints[bone][2] = max(joints[bone][2], joints[parent][2] + 0.02)
    if shoulder_m[2] < joints["spine1"][2] + 0.02:
        raise ValueError("its shoulders are no higher than the lowest joint of its spine")
    inner_m = own["clavicle_R"] if "clavicle_R" in own else shoulder_m * [0.7, 1, 1]
    joints["clavicle_R"] = np.array([min(inner_m[0], 0.7 * shoulder_m[0]), *inner_m[1:]])
    for start, end in (ends for chain in _CHAINS for ends in pairwise(chain)):
        joints[f"{end}_R"] = joints[f"{start}_R"] + _length(own, start, end) * unit(
            at[f"{end}_R"] - at[f"{start}_R"]
        )
    joints["forearm_twist_R"], joints["wrist_twist_R"] = (
        (joints["forearm_R"] + joints["hand_R"]) / 2,
        joints["hand_R"],
    )
    hand_scale = _length(own, "forearm", "hand") / _length(at, "forearm", "hand")
    if all(f"middle{k}_{side}" in own for k in (1, 3) for side in "RL"):
        hand_scale = sum(_length(own, *ends) for ends in (("hand", "middle1"), ("middle1", "middle3")))
        hand_scale /= _length(at, "hand", "middle1") + _length(at, "middle1", "middle3")
    hand_scale = float(np.clip(hand_scale, *_HAND_SCALES))
    for name, parent in zip(usual.names, (usual.names[each] for each in usual.parents), strict=True):
        if name.endswith("_L"):
            continue
        size = (
            hand_scale
            if name.startswith(FINGERS)
            else [1, 1, ankle_m / at["foot_R"][2]]
            if name == "toes_R"
            else 1
        )
        joints[name] = joints[name] if name in joints else joints[parent] + size * (at[name] - at[parent])
    joints_m = np.array(
        [joints[name] if name in joints else joints[f"{name[:-1]}R"] * [-1, 1, 1] for name in usual.names]
    )
    return replace(usual, joints_m=joints_m + (ankle_m - joints["foot_R"][2]) * Z), hand_scale


def _turns(own: dict[str, Array], skeleton: Skeleton) -> dict[str, Array]:
    """What takes each bone of a limb from the figure's rest pose to the skeleton's."""
    at, turns = dict(zip(skeleton.names, skeleton.joints_m, strict=True)), {}
    posed = replace(skeleton, joints_m=np.array([own.get(name, np.zeros(3)) for name in skeleton.names]))

    def along(joints: dict[str, Array], start: str, end: str) -> Array:
        return unit(joints[f"{end}_{side}"] - joints[f"{start}_{side}"])

    def elbow_axis(joints: dict[str, Array]) -> Array:
        """A straight arm would bend forwards."""
        upper, fore = along(joints, "upperarm", "forearm"), along(joints, "forearm", "hand")
        return np.asarray(np.cross(upper, fore if upper @ fore < 0.94 else Y))

    for hand in HANDS:
        side = hand[0]
        for start, end in (ends for chain in _CHAINS for ends in pairwise(chain)):
            is_arm = start in _CHAINS[0]
            old, new = ((along(each, start, end), elbow_axis(each) if is_arm else X) for each in (own, at))
            turns[f"{start}_{side}"] = _turn(old, new)
        turns[f"foot_{side}"] = turns[f"toes_{side}"] = Pose().rotation
        has_palm = all(f"{finger}1_{side}" in own for finger in ("index", "middle", "little"))
        # Thumbs forward.
        old_axes = hand_axes(posed, hand) if has_palm else (along(own, "forearm", "hand"), Y)
        turns[f"hand_{side}"] = _turn((old_axes[0], old_axes[1]), tuple(hand_axes(skeleton, hand)[:2]))
        for finger, k in product(FINGERS, (1, 2, 3)):
            turns[f"{finger}{k}_{side}"] = turns[f"hand_{side}"]
            if has_palm and all(f"{finger}{n}_{side}" in own for n in (1, 2, 3)):
                ends = f"{finger}{min(k, 2)}", f"{finger}{min(k, 2) + 1}"
                old, new = (
                    (along(j, *ends), finger_axes(s, hand, finger)[1])
                    for j, s in ((own, posed), (at, skeleton))
                )
                turns[f"{finger}{k}_{side}"] = _turn(old, new)
    return turns


def _leader(name: str, bones: dict[str, int]) -> str:
    """A bone moves for those after it that the figure lacks. A forearm takes half the wrist's roll."""
    if name in SPINE and not any(later in bones for later in SPINE[SPINE.index(name) + 1 :]):
        return SPINE[-1]
    if name == "neck" and "head" not in bones:
        return "head"
    return name.replace("forearm", "forearm_twist")


def _carriers(armature: Armature, named: dict[str, list[int]], places_m: Array) -> list[tuple[str, int]]:
    """Each bone that is moved, and by which. Skin that hangs from no such bone goes with the nearest."""
    carriers = {
        bone: name
        for name, own in named.items()
        for bone in own
        if np.allclose(places_m[bone], places_m[own[0]], atol=0.02)
    }
    clothed = {int(bone) for mesh in armature.meshes for bone in np.unique(mesh.bones[mesh.weights > 0])}  # type: ignore[index,operator]
    for bone in sorted(clothed):
        if carriers.keys().isdisjoint(lineage(armature, bone)):
            carriers[bone] = min(
                named, key=lambda name: float(np.linalg.norm(places_m[named[name][0]] - places_m[bone]))
            )
    return [(name, bone) for bone, name in carriers.items()]
