"""Fits the fingers to the stick and rewrites src/busk/body/fingers.json. It is run by hand, not by the hook.

    python -m build_support.fit_fingers

Run it after changing a grip or the figure. Each pose is a least-squares compromise: named parts of the
skin touch the stick, no skin enters it or another finger, and the joints stay near a pose set by eye.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from scipy.optimize import least_squares

from busk.body import fingers
from busk.body.figure import load_figure
from busk.body.fingers import FINGERS, STICK_ANGLES_DEG, finger_axes, finger_rotations
from busk.body.grips import STICK_LENGTH_M, STICK_RADIUS_M, STICK_REACH_M, GripStyle, grip
from busk.core.mesh import Mesh
from busk.core.pose import Pose, rotate, turn, unit
from busk.core.units import Array

# Spread, roll and three bends, in degrees: for the thumb, and for the other fingers.
LOWEST_DEG = np.array([(-45, -45, -35, -15, -20)] + 4 * [(-22, -12, -25, -8, -5)])
HIGHEST_DEG = np.array([(45, 45, 50, 60, 60)] + 4 * [(22, 12, 92, 105, 80)])
# What is as bad as a millimetre between the stick and skin that should touch it.
DEPTH_M, CROWDING_M, STRAY_RAD = 0.0003, 0.001, np.radians(14)
FINGER_WIDTH_M = 0.0175
CHOKE_COCK_RAD, CHOKE_DROP_M = (
    np.radians(28),
    0.021,
)  # the stick's slope, and the fulcrum's height, over a plate


@dataclass(frozen=True)
class Intent:
    """A pose set by eye, and the phalanges that touch the stick, with the side that does and a weight."""

    angles_deg: list[tuple[int, int, int, int, int]]
    touches: dict[str, tuple[str, float]] = field(default_factory=dict)
    extra: Callable[["Hand", Array], Array] | None = None  # more faults of the skin's points, in metres


class Hand:
    """The right hand's skin and its stick, in the frame of the figure at rest."""

    def __init__(self, style: GripStyle) -> None:
        figure = load_figure()
        self.skeleton, skin = figure.skeleton, figure.meshes["skin"]
        assert skin.bones is not None and skin.weights is not None
        self.grip = grip(self.skeleton, "RH", style)
        self.bones = [f"{finger}{k}_R" for finger in FINGERS for k in (1, 2, 3)]
        indices = [self.skeleton.names.index(bone) for bone in self.bones]
        weights = np.column_stack([(skin.weights * (skin.bones == index)).sum(axis=1) for index in indices])
        pairs = _sample_pairs(skin, self.skeleton.joint_m("middle1_R"))
        self.rest_m = skin.positions_m[pairs].mean(axis=1, dtype=float)
        self.normals, self.weights = skin.normals[pairs].mean(axis=1), weights[pairs].mean(axis=1).T

    def posed(self, angles_rad: Array) -> tuple[Array, Array]:
        """For n poses: the skin's points, and each finger's three joints and its tip as (n, 5, 4, 3)."""
        points_m, joints_m = np.tile(self.rest_m, (len(angles_rad), 1, 1)), []
        for row, finger in enumerate(FINGERS):
            pose, rotations = Pose(), finger_rotations(self.skeleton, "RH", finger, angles_rad[:, row, None])
            rests_m = [self.skeleton.joint_m(bone) for bone in rotations]
            for k, (rest_m, rotation) in enumerate(zip(rests_m, rotations.values(), strict=True)):
                pose = pose @ Pose(rest_m - rotate(rotation, rest_m), rotation)
                own = np.flatnonzero(weights := self.weights[3 * row + k])
                moves_m = self.rest_m[own] @ (pose.direction(np.eye(3)) - np.eye(3)) + pose.position_m
                points_m[:, own] += weights[own, None] * moves_m
                joints_m.append(pose.point(rest_m))
            joints_m.append(pose.point(rests_m[2] + 0.7 * (rests_m[2] - rests_m[1])))
        return points_m, np.concatenate(joints_m, axis=1).reshape(-1, 5, 4, 3)

    def gaps_m(self, points_m: Array, stick_rad: float) -> Array:
        """From the stick's surface."""
        direction = rotate(turn(self.grip.hinge, stick_rad), self.grip.direction)
        offsets_m = points_m - self.grip.fulcrum_m
        along_m = np.clip(offsets_m @ direction, STICK_REACH_M - STICK_LENGTH_M, STICK_REACH_M)
        return np.asarray(
            np.linalg.norm(offsets_m - along_m[..., None] * direction, axis=-1) - STICK_RADIUS_M
        )

    def patch(self, phalanx: str, side: str) -> Array:
        """Which points are on a phalanx, or only on its pad."""
        pad = finger_axes(self.skeleton, "RH", phalanx[:-1])[2]
        is_on_it = self.weights[self.bones.index(f"{phalanx}_R")] > 0.7
        return np.asarray(is_on_it & (self.normals @ pad > (0.8 if side == "pad" else -2)))


def _sample_pairs(skin: Mesh, knuckle_m: Array) -> Array:
    """Pairs of vertices whose middles sample the hand: each with itself, and the ends of each long edge."""
    near = np.flatnonzero(np.linalg.norm(skin.positions_m - knuckle_m, axis=1) < 0.14)
    edges = skin.triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
    edges = edges[np.isin(edges, near).all(axis=1) & (edges[:, 0] < edges[:, 1])]
    lengths_m = np.linalg.norm(np.diff(skin.positions_m[edges], axis=1)[:, 0], axis=1)
    return np.concatenate([np.column_stack([near, near]), edges[lengths_m > 0.007]])


def fit(hand: Hand, intent: Intent, stick_rad: float, start_rad: Array) -> Array:
    patches = [
        (hand.patch(phalanx, side), side, weight) for phalanx, (side, weight) in intent.touches.items()
    ]
    is_finger = hand.weights.sum(axis=0) > 0.5  # fingers would only twist in vain to pull the palm clear

    def faults(flat_rad: Array) -> Array:
        """One row for each row of angles, so that one call makes a whole Jacobian."""
        angles_rad = flat_rad.reshape(-1, 5, 5)
        points_m, joints_m = hand.posed(angles_rad)
        gaps_m = hand.gaps_m(points_m, stick_rad)
        bones_m = np.linspace(joints_m[:, :, :-1], joints_m[:, :, 1:], 4, axis=-2)
        terms = [
            np.minimum(gaps_m[:, is_finger], 0) / DEPTH_M,
            # The skin is hollow, so the bones must keep the stick from hiding inside a finger.
            np.minimum(hand.gaps_m(bones_m, stick_rad) - 0.006, 0) / DEPTH_M,
            *(weight * _nearness_m(gaps_m[:, patch], side) / 0.001 for patch, side, weight in patches),
            _crowding_m(joints_m) / CROWDING_M,
            (angles_rad - np.radians(intent.angles_deg)) * [2, 2, 1, 1, 1] / STRAY_RAD,
            (angles_rad - start_rad) / STRAY_RAD,
            2 * (angles_rad[:, 1:, 4] - 0.6 * angles_rad[:, 1:, 3]) / STRAY_RAD,  # one tendon bends both
            *([intent.extra(hand, points_m) / 0.001] if intent.extra else []),
        ]
        return np.hstack([term.reshape(len(angles_rad), -1) for term in terms])

    def jacobian(flat_rad: Array) -> Array:
        rows = faults(flat_rad + 1e-5 * np.eye(26, 25))
        return np.asarray((rows[:-1] - rows[-1]).T / 1e-5)

    bounds = np.radians([LOWEST_DEG, HIGHEST_DEG]).reshape(2, -1)
    start = start_rad.ravel().clip(*bounds)
    best = least_squares(lambda x: faults(x)[0], start, jacobian, bounds, x_scale=0.1, ftol=1e-3, max_nfev=40)
    return np.asarray(best.x.reshape(5, 5))


def _nearness_m(gaps_m: Array, side: str) -> Array:
    """A pad should lie on the stick; any other skin need only brush it."""
    count = gaps_m.shape[1] // 2 if side == "pad" else 3
    return np.asarray(np.sort(gaps_m)[:, :count].mean(axis=1))


def _crowding_m(joints_m: Array) -> Array:
    """How far each finger, from its middle joint on, overlaps the next."""
    cores_m = np.linspace(joints_m[:, :, 1:-1], joints_m[:, :, 2:], 3, axis=-2).reshape(
        len(joints_m), 5, -1, 3
    )
    apart_m = np.linalg.norm(cores_m[:, 1:, :, None] - cores_m[:, :-1, None], axis=-1)
    return np.asarray(np.minimum(apart_m - FINGER_WIDTH_M, 0))


def _into_the_drum_m(hand: Hand, points_m: Array) -> Array:
    """In a cross-stick the stick lies on the drum, so no finger may reach much below it."""
    down = np.cross(hand.grip.direction, hand.grip.hinge)
    return np.asarray(np.maximum((points_m - hand.grip.fulcrum_m) @ down - 0.009, 0))


def _off_the_cymbal_m(hand: Hand, points_m: Array) -> Array:
    """In a choke the stick is cocked up from the plate, whose edge is between the first two fingers."""
    inward = rotate(turn(hand.grip.hinge, -CHOKE_COCK_RAD), hand.grip.direction)
    offsets_m, up = points_m - hand.grip.fulcrum_m, np.cross(hand.grip.hinge, inward)
    over_m, under_m = (offsets_m[:, hand.patch(phalanx, "any")] for phalanx in ("index3", "middle3"))
    gaps_m = [(over_m @ up).min(axis=1) + CHOKE_DROP_M, (under_m @ up).max(axis=1) + CHOKE_DROP_M]
    shorts_m = [np.minimum((tip_m @ inward).max(axis=1) - 0.045, 0) / 3 for tip_m in (over_m, under_m)]
    return np.column_stack([*gaps_m, *shorts_m, _thumb_astray_m(hand, points_m)])


def _thumb_astray_m(hand: Hand, points_m: Array) -> Array:
    """The thumb's pad belongs at the fulcrum, across the stick from the index's middle phalanx."""
    aside = unit(np.cross(hand.grip.direction, hand.grip.palm_normal))
    place_m = hand.grip.fulcrum_m - 0.008 * hand.grip.direction + 0.009 * aside
    return np.asarray(0.7 * (points_m[:, hand.patch("thumb3", "pad")].mean(axis=1) - place_m))


MATCHED = Intent(
    [(0, 0, 10, 5, 5), (0, 0, 14, 66, 50), (0, 0, 38, 58, 36), (6, 0, 55, 48, 32), (10, 0, 62, 35, 25)],
    {"thumb3": ("any", 1), "index2": ("pad", 0.7), "middle3": ("pad", 0.6), "ring3": ("pad", 0.4)}
    | {"little3": ("pad", 0.15)},
    _thumb_astray_m,
)
TRADITIONAL = Intent(
    [(0, 0, 0, 10, 10), (0, 0, 30, 48, 25), (6, 0, 22, 34, 18), (0, 0, 55, 65, 40), (0, 0, 60, 70, 42)],
    {"index2": ("any", 0.3), "middle3": ("any", 0.2), "ring2": ("any", 0.25), "thumb2": ("any", 0.5)},
)
FLAT = Intent(
    [(0, 0, 5, 5, 5), (0, 0, -15, 12, 8), (3, 0, -15, 0, 0), (8, 0, -18, 0, 0), (12, 0, -18, 0, 0)],
    {"thumb3": ("any", 0.6)},
    _into_the_drum_m,
)
# The back fingers keep the stick with the thumb, while the first two reach past it for the cymbal.
PINCHING = Intent(
    [(0, 0, 10, 5, 0), (0, 0, 12, 30, 15), (0, 0, 22, 40, 22), *MATCHED.angles_deg[3:]],
    {"thumb3": ("any", 1), "ring3": ("pad", 0.4), "little3": ("pad", 0.2)},
    _off_the_cymbal_m,
)
# Held from below, a stick leaves only the last two fingers free to lie on a drum or to reach a cymbal.
REACHING = Intent(
    [*TRADITIONAL.angles_deg[:3], (-12, 0, 50, 35, 20), (-14, 0, 35, 25, 15)],
    {"index2": ("any", 0.3), "thumb2": ("any", 0.5)},
)
INTENTS: dict[GripStyle, dict[str, Intent]] = {
    "matched": {"gripping": MATCHED, "flat": FLAT, "pinching": PINCHING},
    "traditional": {"gripping": TRADITIONAL, "flat": REACHING, "pinching": REACHING},
}


def fit_style(style: GripStyle) -> dict[str, Array]:
    """Each gripping pose starts from its neighbour's, so that the fingers stay on their side of the stick."""
    hand, intents = Hand(style), INTENTS[style]
    poses = {name: _closed(hand, intent) for name, intent in intents.items()}
    by_angle = {0: poses["gripping"]}
    for angle_deg in sorted(STICK_ANGLES_DEG, key=abs)[1:]:
        angles_rad = by_angle[done_deg := min(by_angle, key=lambda done_deg: abs(done_deg - angle_deg))]
        for step_deg in np.linspace(done_deg, angle_deg, 3)[1:]:
            angles_rad = fit(hand, intents["gripping"], np.radians(step_deg), angles_rad)
        by_angle[angle_deg] = angles_rad
    for angle_deg in STICK_ANGLES_DEG:
        print(
            f"{style} at {angle_deg:3} degrees: {_summary(hand, np.radians(angle_deg), by_angle[angle_deg])}"
        )
    return poses | {"gripping": np.array([by_angle[angle_deg] for angle_deg in STICK_ANGLES_DEG])}


def _closed(hand: Hand, intent: Intent) -> Array:
    """The index closes in from further open, since skin that starts inside the stick can be trapped there."""
    angles_rad = np.radians(intent.angles_deg)
    angles_rad[1] *= 0.6
    for _ in range(2):
        angles_rad = fit(hand, intent, 0.0, angles_rad)
    return angles_rad


def _summary(hand: Hand, stick_rad: float, angles_rad: Array) -> str:
    """The least gap to the stick of each finger and of the palm; a negative one is a depth."""
    gaps_mm = 1000 * hand.gaps_m(hand.posed(angles_rad[None])[0][0], stick_rad)
    shares = hand.weights.reshape(5, 3, -1).sum(axis=1)
    parts = dict(zip(FINGERS, shares > 0.5, strict=True)) | {"palm": shares.max(axis=0) <= 0.5}
    return ", ".join(f"{name} {gaps_mm[part].min():4.1f}" for name, part in parts.items()) + " mm"


def main() -> None:
    table = {
        style: {
            name: np.degrees(angles).round().astype(int).tolist() for name, angles in fit_style(style).items()
        }
        for style in INTENTS
    }
    text = json.dumps(table).replace("]], ", "]],\n").replace("[[[", "[\n[[").replace('}, "', '},\n"')
    Path(fingers.__file__).with_suffix(".json").write_text(text + "\n")


if __name__ == "__main__":
    main()
