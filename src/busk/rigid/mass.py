"""How the mass of a uniform solid is spread."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from busk.core.pose import Pose
from busk.core.units import Array, Vector
from busk.rigid.meshes import arrays_of, sides_of
from busk.rigid.solids import Box, Quaternion, Shape, Sheet, Sphere, TriangleMesh

SHEET_THICKNESS_M = 0.004  # to other bodies, a sheet is a flat slab of this thickness
_WALL_SHARE = 0.01  # an open mesh has walls as thick as this share of its diagonal; an estimate


class Bulk(NamedTuple):
    volume_m3: float
    center_m: Vector
    spread_m2: Array  # (3, 3) the mean of r rᵀ, with r from the centre

    def inertia_kg_m2(self, mass_kg: float) -> Array:
        return np.asarray(mass_kg * (self.spread_m2.trace() * np.eye(3) - self.spread_m2))


def bulk_of(shape: Shape) -> Bulk:
    if isinstance(shape, Sphere):
        return Bulk(4 / 3 * math.pi * shape.radius_m**3, (0, 0, 0), np.diag([shape.radius_m**2 / 5] * 3))
    if isinstance(shape, TriangleMesh):
        return _mesh_bulk(shape)
    size_m = slab_m(shape)
    return Bulk(math.prod(size_m), (0, 0, 0), np.diag([side_m**2 / 12 for side_m in size_m]))


def slab_m(shape: Box | Sheet) -> Vector:
    return shape.size_m if isinstance(shape, Box) else (*shape.size_m, SHEET_THICKNESS_M)


def thickness_m(shape: Shape) -> float:
    """The least side of its bounding box, or for a flat mesh, its wall."""
    if isinstance(shape, TriangleMesh):
        return max(min(sides_m := sides_of(shape)), _WALL_SHARE * max(sides_m))
    return 2 * shape.radius_m if isinstance(shape, Sphere) else min(slab_m(shape))


def joint_bulk(
    bulks: Sequence[Bulk], frames: Sequence[tuple[Vector, Quaternion]], masses_kg: Sequence[float]
) -> Bulk:
    """Of several, each in its frame, as one body, by the parallel axis theorem."""
    poses = [Pose(*map(np.array, frame)) for frame in frames]
    shares = np.divide(masses_kg, sum(masses_kg))
    centers_m = np.array([pose.point(bulk.center_m) for pose, bulk in zip(poses, bulks, strict=True)])
    arms_m = centers_m - shares @ centers_m
    spread_m2 = sum(
        share * (pose.matrix() @ bulk.spread_m2 @ pose.matrix().T + np.outer(arm_m, arm_m))
        for share, pose, bulk, arm_m in zip(shares, poses, bulks, arms_m, strict=True)
    )
    return Bulk(
        sum(bulk.volume_m3 for bulk in bulks), tuple((shares @ centers_m).tolist()), np.asarray(spread_m2)
    )


def _mesh_bulk(mesh: TriangleMesh) -> Bulk:
    """A closed mesh is filled. Real ones are often open or inside out in places, and those are shells."""
    vertices_m, triangles = arrays_of(mesh)
    middle_m = vertices_m.mean(axis=0, dtype=float)
    corners_m = (vertices_m - middle_m)[triangles]
    areas_m2 = np.cross(corners_m[:, 1] - corners_m[:, 0], corners_m[:, 2] - corners_m[:, 0]) / 2
    sizes_m2, cones_m3 = np.linalg.norm(areas_m2, axis=1), (areas_m2 * corners_m[:, 0]).sum(axis=1) / 3
    shell_m3 = sizes_m2.sum() * _WALL_SHARE * math.hypot(*np.ptp(vertices_m, axis=0))
    is_closed = np.linalg.norm(areas_m2.sum(axis=0)) < 1e-4 * sizes_m2.sum()
    if is_closed and abs(cones_m3.sum()) > 0.01 * shell_m3:
        filled = _simplices(corners_m, cones_m3, 4, middle_m)
        if np.linalg.eigvalsh(filled.spread_m2)[0] > 0:
            return filled
    return _simplices(corners_m, sizes_m2, 3, middle_m)._replace(volume_m3=float(shell_m3))


def _simplices(corners_m: Array, weights: Array, n_corners: int, middle_m: Array) -> Bulk:
    """Triangles (3 corners), or their cones from the middle (4).

    Over each, the mean of r rᵀ is (Σ c cᵀ + Σc Σcᵀ) / n(n + 1), where c are its n corners.
    """
    shares, sums_m = weights / weights.sum(), corners_m.sum(axis=1)
    center_m = shares @ sums_m / n_corners
    second_m2 = np.einsum("t,tci,tcj->ij", shares, corners_m, corners_m) + (shares * sums_m.T) @ sums_m
    spread_m2 = second_m2 / (n_corners * (n_corners + 1)) - np.outer(center_m, center_m)
    return Bulk(abs(float(weights.sum())), tuple((center_m + middle_m).tolist()), spread_m2)
