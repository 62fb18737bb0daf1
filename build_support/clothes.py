"""A T-shirt and trousers, cut from MakeHuman's tights, and a pair of shoes."""

from dataclasses import replace

import numpy as np

from build_support.makehuman import Array
from build_support.rig import FINGERS, Rig
from build_support.surface import Surface, join, ramp, rgb, tubes, unit

SHIRT, TROUSERS = rgb(0x4A7885), rgb(0x41454F)
UPPER, SOLE = rgb(0x6A6560), rgb(0xE2DDD2)
SLEEVE_M = 0.16  # from the shoulder joint
SOLE_M = 0.018


def under_shirt_m(surface: Surface, rig: Rig) -> Array:
    """How far each point is inside the shirt's neck and sleeves. Below the shirt it stays positive."""
    mirrored_m = np.column_stack([abs(surface.points_m[:, 0]), surface.points_m[:, 1:]])
    shoulder_m = rig.joint_m("upperarm_R")
    along_m = (mirrored_m - shoulder_m) @ unit(rig.joint_m("forearm_R") - shoulder_m)
    is_arm = surface.weights @ rig.share("upperarm", "forearm", "wrist", "hand", *FINGERS) > 0.5
    x_m, y_m, z_m = (mirrored_m - rig.joint_m("neck")).T
    neckline_m = -0.024 - 0.46 * y_m + 2.5 * x_m**2 - z_m
    is_head = surface.weights @ rig.share("head", "eye") > 0.5
    return np.where(is_arm, SLEEVE_M - along_m, np.where(is_head, -0.1, neckline_m))


def shirt(tights: Surface, rig: Rig) -> Surface:
    loose = _draped(tights, passes=90).inflated(0.007)
    loose = loose.inflated(0.006 * ramp(loose.points_m[:, 2], 1.15, 1.0))  # to hang over the trousers
    above_hem_m = loose.points_m[:, 2] - rig.joint_m("pelvis")[2] - 0.035
    cloth = loose.cut(np.minimum(under_shirt_m(loose, rig), above_hem_m)).painted(SHIRT)
    cloth = cloth.shaded(1 - 0.3 * ramp(under_shirt_m(cloth, rig), 0.016, 0.010))  # ribbing
    return join([cloth, cloth.hem(0.018)])


def trousers(tights: Surface, rig: Rig) -> Surface:
    loose = _straight_legged(_draped(tights, passes=25).inflated(0.003), rig)
    z_m, ankle_m, hip_m = loose.points_m[:, 2], rig.joint_m("foot_R")[2], rig.joint_m("pelvis")[2]
    cloth = loose.cut(np.minimum(z_m - ankle_m - 0.012, hip_m + 0.075 - z_m)).painted(TROUSERS)
    cloth = cloth.inflated(-0.008 * ramp(cloth.points_m[:, 2], hip_m + 0.035, hip_m + 0.075))
    return join([cloth, cloth.hem(0.03)])


def _draped(tights: Surface, passes: int) -> Surface:
    """Cloth spans hollows but does not sink into the body: smoothing that may only move points outwards."""
    fine = tights.subdivided()
    fine = replace(fine, points_m=fine.averaged(fine.points_m, 3), weights=fine.averaged(fine.weights, 6))
    normals, points_m = fine.normals(), fine.points_m
    for _ in range(passes // 5):
        points_m = fine.averaged(points_m, 5)
        sunk_m = np.minimum(((points_m - fine.points_m) * normals).sum(axis=1, keepdims=True), 0)
        points_m = points_m - sunk_m * normals
    return fine.moved_to(fine.averaged(points_m, 2))


def _straight_legged(cloth: Surface, rig: Rig) -> Surface:
    """Below the knee a trouser leg keeps its width while the calf narrows."""
    points_m = cloth.points_m
    ankle_m, knee_m = rig.joint_m("foot_R"), rig.joint_m("shin_R")
    share = (points_m[:, 2:] - ankle_m[2]) / (knee_m[2] - ankle_m[2])
    axis_m = ankle_m + share * (knee_m - ankle_m) - [0, 0.008, 0]
    axis_m[:, 0] *= np.sign(points_m[:, 0])
    radius_m = np.linalg.norm(points_m - axis_m, axis=1, keepdims=True)
    slack_m = np.maximum(0.05 + 0.014 * share - radius_m, 0) * ramp(share, 1.2, 0.8)
    return cloth.moved_to(points_m + cloth.averaged(slack_m, 4) * unit(points_m - axis_m))


# A shoe's last, from heel to toe: the share of its length, half its width, and its height, in metres.
LAST = np.array(
    [
        (0.0, 0.0001, 0.06),
        (0.008, 0.015, 0.08),
        (0.04, 0.027, 0.112),
        (0.11, 0.036, 0.13),
        (0.25, 0.04, 0.134),
        (0.38, 0.043, 0.112),
        (0.5, 0.047, 0.092),
        (0.62, 0.051, 0.073),
        (0.74, 0.052, 0.06),
        (0.85, 0.047, 0.054),
        (0.93, 0.037, 0.049),
        (0.975, 0.024, 0.042),
        (0.995, 0.011, 0.034),
        (1.0, 0.0001, 0.028),
    ]
)


def shoe(rig: Rig, side: str) -> Surface:
    ankle_m, ball_m = rig.joint_m(f"foot_{side}"), rig.joint_m(f"toes_{side}")
    heel_m, toe_m = ankle_m[1] - 0.068, ball_m[1] + 0.074
    centres_m = np.column_stack([np.full(len(LAST), ball_m[0]), heel_m + LAST[:, 0] * (toe_m - heel_m)])
    parts = join([_upper(centres_m), _sole(centres_m), _laces(centres_m)])
    bend = ramp(parts.points_m[:, 1:2], ball_m[1] - 0.02, ball_m[1] + 0.02)
    return replace(parts, weights=bend * rig.share(f"toes_{side}") + (1 - bend) * rig.share(f"foot_{side}"))


def _upper(centres_m: Array) -> Surface:
    angles_rad = np.linspace(np.pi, 0, 13)
    across = np.sign(np.cos(angles_rad)) * abs(np.cos(angles_rad)) ** 0.8
    heights_m = SOLE_M / 2 + np.outer(LAST[:, 2] - SOLE_M / 2, abs(np.sin(angles_rad)) ** 0.8)
    return _along_last(centres_m, np.outer(LAST[:, 1], across), heights_m, UPPER)


def _sole(centres_m: Array) -> Surface:
    across = np.array([-0.9, -1, -1, -0.9, 0.9, 1, 1, 0.9])
    heights_m = (SOLE_M + 0.006) * np.array([0, 0.12, 0.88, 1, 1, 0.88, 0.12, 0])
    widths_m = np.where(LAST[:, 1] > 0.001, LAST[:, 1] + 0.003, 0.0001)
    longer_m = centres_m + np.outer(LAST[:, 0] - 0.5, [0, 0.006])
    return _along_last(longer_m, np.outer(widths_m, across), heights_m, SOLE)


def _laces(centres_m: Array) -> Surface:
    shares = np.linspace(0.44, 0.68, 5)
    y_m, z_m = (np.interp(shares, LAST[:, 0], column) for column in (centres_m[:, 1], LAST[:, 2]))
    eyelets_m = np.column_stack([np.full(len(shares), centres_m[0, 0]), y_m, z_m])
    arch_m = np.array(
        [(-0.024, 0, -0.012), (-0.013, 0, -0.002), (0, 0, 0), (0.013, 0, -0.002), (0.024, 0, -0.012)]
    )
    section_m = 0.0028 * np.array([(0, 1, 0), (0, 0, 1), (0, -1, 0), (0, 0, -1)])
    return tubes(eyelets_m[:, None, None] + arch_m[:, None] + section_m, np.zeros(1), SOLE)


def _along_last(centres_m: Array, x_m: Array, z_m: Array, colour: Array) -> Surface:
    rings_m = np.stack(np.broadcast_arrays(centres_m[:, :1] + x_m, centres_m[:, 1:], z_m), axis=-1)
    return tubes(rings_m[None], np.zeros(1), colour)
