"""The parts that stands are made of, in the world's frame."""

import numpy as np

from busk.core.mesh import Mesh
from busk.core.pose import Z, unit
from busk.core.shapes import around, ball, box, pipe, rod
from busk.core.units import Array
from busk.instruments.looks.materials import CHROME, RUBBER

COLUMN_RADIUS_M = 0.0125
ARM_RADIUS_M = 0.0065
FOOT_HEIGHT_M = 0.014


def tripod(base_m: Array, spread_m: float, turn_rad: float, bottom_m: float, collar_m: float) -> list[Mesh]:
    """Three legs from a collar, braced from the column's bottom. The first points along `turn_rad`."""
    top_m, foot_m = np.array([0.02, 0, collar_m]), np.array([spread_m, 0, FOOT_HEIGHT_M])
    low_m = bottom_m + 0.02
    leg = [
        rod(top_m + gap_m, foot_m + gap_m / 2, 0.004, CHROME, 6) for gap_m in np.outer([-1, 1], [0, 0.008, 0])
    ]
    leg += [rod((0.01, 0, low_m), (top_m + foot_m) / 2, 0.004, CHROME, 6), *rubber_foot(foot_m, top_m)]
    collars = [rod((0, 0, z_m - 0.016), (0, 0, z_m + 0.016), 0.022, CHROME) for z_m in (low_m, collar_m)]
    return [mesh.shifted(base_m) for mesh in around(leg, 3, phase=turn_rad * 3 / (2 * np.pi)) + collars]


def rubber_foot(foot_m: Array, towards_m: Array) -> list[Mesh]:
    return [
        rod(foot_m, foot_m + 0.04 * unit(towards_m - foot_m), 0.012, RUBBER),
        ball(foot_m, FOOT_HEIGHT_M, RUBBER),
    ]


def column(bottom_m: Array, top_m: Array) -> list[Mesh]:
    """Two telescoping tubes, and the clamp between them."""
    joint_m = bottom_m + 0.62 * (top_m - bottom_m)
    return [
        rod(bottom_m, joint_m, COLUMN_RADIUS_M, CHROME),
        rod(joint_m, top_m, 0.75 * COLUMN_RADIUS_M, CHROME),
        rod(joint_m - 0.018 * Z, joint_m + 0.018 * Z, 0.017, CHROME),
        *_wing_screw(joint_m),
        *_wing_screw(top_m),
    ]


def arm(points_m: Array, radius_m: float = ARM_RADIUS_M) -> list[Mesh]:
    """A rod through these points, with a ball joint at each."""
    is_new = np.append(True, np.linalg.norm(np.diff(points_m, axis=0), axis=1) > 0.01)
    joints = [ball(point_m, radius_m + 0.009, CHROME) for point_m in points_m[is_new]]
    return pipe(points_m[is_new], radius_m, CHROME) + joints


def _wing_screw(at_m: Array) -> list[Mesh]:
    end_m = at_m + np.array([0.032, 0, 0])
    return [rod(at_m, end_m, 0.003, CHROME, 6), box(end_m, (0.008, 0.005, 0.03), CHROME)]
