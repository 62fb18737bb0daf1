"""A body told where its pelvis, wrists and ankles are, and the bones' rotations that follow from that."""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import ArrayLike

from busk.body.fingers import FINGERS, finger_rotations
from busk.body.grips import hand_axes
from busk.body.skeleton import Skeleton
from busk.core.pose import NO_TURN, Pose, X, Y, Z, compose, invert, rotate, turn, unit
from busk.core.units import FEET, HANDS, LIMBS, Array, Limb

# Each channel has a row for each frame, and those of four columns are rotations:
#   "root"        the pelvis joint, in the world
#   a bone's name its rotation from its parent, unless it is one of a limb's three
#   "RH at"       the wrist or the ankle, in the world, and "RH turn" the hand's or the foot's rotation there
#   "RH bend"     the way that the elbow or the knee points
#   "RH roll"     how far each of the two long bones is turned about itself
Posture = dict[str, Array]

_BONES = {"H": ("upperarm", "forearm", "hand"), "F": ("thigh", "shin", "foot")}
_STRAIGHT_M = 0.004  # a joint that is this near the line points no clear way


def mixed(a: Array, b: Array, share: Array) -> Array:
    if a.shape[-1] != 4:
        return np.asarray(a + share[:, None] * (b - a))
    return unit(a + share[:, None] * (np.where((a * b).sum(-1, keepdims=True) < 0, -b, b) - a))


def blend(start: Posture, end: Posture, share: Array, keys: Iterable[str] | None = None) -> Posture:
    return {key: mixed(start[key], end[key], share) for key in (start if keys is None else keys)}


def turning(first: ArrayLike, second: ArrayLike, onto_first: ArrayLike, onto_second: ArrayLike) -> Array:
    """The rotations that take one direction onto another, and a second as near to another as they can."""
    return compose(_frame(onto_first, onto_second), invert(_frame(first, second)))


def _frame(first: ArrayLike, second: ArrayLike) -> Array:
    """The rotation that takes x along the first, and y as near to the second as it then can."""
    x, y, z = np.moveaxis(unit(first), -1, 0)
    pointing = compose(turn(Z, np.arctan2(y, x)), turn(Y, -np.arctan2(z, np.hypot(x, y))))
    _, ahead, up = np.moveaxis(rotate(invert(pointing), second), -1, 0)
    return compose(pointing, turn(X, np.arctan2(up, ahead)))


class Body:
    def __init__(self, skeleton: Skeleton) -> None:
        self.skeleton = skeleton
        self.bones = {limb: [f"{bone}_{limb[0]}" for bone in _BONES[limb[1]]] for limb in LIMBS}
        self._spans_m = {
            limb: np.diff([skeleton.joint_m(bone) for bone in bones], axis=0)
            for limb, bones in self.bones.items()
        }
        self.lengths_m = {limb: np.linalg.norm(spans_m, axis=1) for limb, spans_m in self._spans_m.items()}
        self.others = [n for n in skeleton.names if not any(n in bones for bones in self.bones.values())]
        self.axes = {hand: hand_axes(skeleton, hand) for hand in HANDS}
        self.palm_m = {  # from the wrist to the middle of what the hand holds
            hand: 1.15 * self.offset_m(f"middle1_{hand[0]}", f"hand_{hand[0]}") + 0.03 * self.axes[hand][2]
            for hand in HANDS
        }
        self._curled: dict[tuple[Limb, float], Posture] = {}

    def offset_m(self, bone: str, origin: str) -> Array:
        return np.asarray(self.skeleton.joint_m(bone) - self.skeleton.joint_m(origin))

    def parent(self, bone: str) -> str:
        return self.skeleton.names[int(self.skeleton.parents[self.skeleton.names.index(bone)])]

    def pose(self, bones: Mapping[str, Array], bone: str) -> Pose:
        """In the world. `bones` has the root, and the rotations of all that lie between."""
        if bone == "pelvis":
            return Pose(bones["root"], bones["pelvis"])
        parent = self.parent(bone)
        return self.pose(bones, parent) @ Pose(self.offset_m(bone, parent), bones.get(bone, NO_TURN))

    def base_m(self, posture: Posture, limb: Limb) -> Array:
        """The shoulder or the hip."""
        return self.pose(posture, self.bones[limb][0]).position_m

    def pointing(self, hand: Limb, along: Array, thumbward: Array) -> Array:
        """The hand's rotation in the world."""
        return turning(self.axes[hand][0], self.axes[hand][1], along, thumbward)

    def keys(self, limb: Limb) -> list[str]:
        return [f"{limb} {part}" for part in ("at", "turn", "bend", "roll")]

    def fingers(self, hand: Limb, curl: float) -> Posture:
        """From 0, flat, to 1, closed round a book."""
        if (hand, curl) not in self._curled:
            posture = self._curled[hand, curl] = {}
            for rank, finger in enumerate(FINGERS):
                bends_rad = curl * np.array([0.1, 0.3, 0.3] if finger == "thumb" else [0.5, 0.7, 0.35])
                angles_rad = np.array([[0, 0, *(bends_rad * (0.85 + 0.08 * rank))]])
                posture |= finger_rotations(self.skeleton, hand, finger, angles_rad)
        return dict(self._curled[hand, curl])

    def lower(self, posture: Posture, straightest: float = 0.9999) -> Array:
        """(n_frames,) how far the pelvis must come down for both feet to be within reach."""
        drops_m = []
        for foot in FEET:
            x_m, y_m, z_m = (self.base_m(posture, foot) - posture[f"{foot} at"]).T
            leg_m = straightest * self.lengths_m[foot].sum()
            drops_m.append(z_m - np.sqrt((leg_m**2 - x_m**2 - y_m**2).clip(0.1 * leg_m**2)))
        return np.asarray(np.max(drops_m, axis=0).clip(0))

    def solve(self, posture: Posture) -> Posture:
        """The root, and every bone's rotation from its parent."""
        bones = {key: posture[key] for key in ("root", *self.others)}
        for limb in self.bones:
            bones |= self.solve_limb(posture, limb)
        return bones

    def solve_limb(self, posture: Posture, limb: Limb) -> Posture:
        names = self.bones[limb]
        world = [self.pose(posture, self.parent(names[0])).rotation, *self._aim(posture, limb)]
        for n, (span_m, roll_rad) in enumerate(
            zip(self._spans_m[limb], posture[f"{limb} roll"].T, strict=True)
        ):
            world[n + 1] = compose(world[n + 1], turn(unit(span_m), roll_rad))
        world.append(posture[f"{limb} turn"])
        return {name: compose(invert(world[n]), world[n + 1]) for n, name in enumerate(names)}

    def posture_of(self, bones: Posture) -> Posture:
        """The inverse of `solve`."""
        posture = {key: bones[key] for key in ("root", *self.others)}
        for limb, names in self.bones.items():
            base, middle, end = (self.pose(bones, name) for name in names)
            line, out_m = unit(end.position_m - base.position_m), middle.position_m - base.position_m
            out_m = out_m - line * (out_m * line).sum(-1, keepdims=True)
            usual = rotate(base.rotation, self._rest_bend(limb))
            is_clear = np.linalg.norm(out_m, axis=-1, keepdims=True) > _STRAIGHT_M
            posture[f"{limb} bend"] = unit(np.where(is_clear, out_m, usual))
            posture[f"{limb} at"], posture[f"{limb} turn"] = end.position_m, end.rotation
            rolls_rad = []
            for aimed, real, span_m in zip(
                self._aim(posture, limb), (base, middle), self._spans_m[limb], strict=True
            ):
                roll = compose(invert(aimed), real.rotation)
                rolls_rad.append(2 * np.arctan(roll[:, :3] @ unit(span_m) / roll[:, 3]))
            posture[f"{limb} roll"] = np.column_stack(rolls_rad)
        return posture

    def _rest_bend(self, limb: Limb) -> Array:
        upper, lower = unit(self._spans_m[limb])
        is_bent = limb in HANDS and upper @ lower < 0.97
        return np.asarray(unit(upper - lower) if is_bent else Y if limb in FEET else -Y)

    def _aim(self, posture: Posture, limb: Limb) -> list[Array]:
        """The two long bones' rotations in the world, by the law of cosines, with one hinge between them."""
        (upper_m, lower_m), spans_m = self.lengths_m[limb], self._spans_m[limb]
        reach_m = posture[f"{limb} at"] - self.base_m(posture, limb)
        far_m = np.linalg.norm(reach_m, axis=1, keepdims=True).clip(0.2 * upper_m, upper_m + lower_m)
        line = unit(reach_m)
        hinge = unit(np.cross(posture[f"{limb} bend"], line))
        along_m = (upper_m**2 - lower_m**2 + far_m**2) / (2 * far_m)
        joint_m = along_m * line + np.sqrt((upper_m**2 - along_m**2).clip(0)) * np.cross(line, hinge)
        rest_hinge = np.cross(self._rest_bend(limb), spans_m.sum(axis=0))
        now_m = joint_m, far_m * line - joint_m
        return [
            turning(rest_m, rest_hinge, each_m, hinge) for rest_m, each_m in zip(spans_m, now_m, strict=True)
        ]
