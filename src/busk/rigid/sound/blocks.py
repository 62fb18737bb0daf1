"""The sphere or block that a solid rings as."""

import math
from typing import NamedTuple

import numpy as np

from busk.core.pose import Pose
from busk.core.units import Array, Vector
from busk.rigid.mass import slab_m
from busk.rigid.meshes import arrays_of
from busk.rigid.solids import Shape, Sphere, TriangleMesh
from busk.rigid.touch.forms import Form


class Block(NamedTuple):
    center_m: Vector
    axes: Array  # (3, 3), a row for each, in the solid's frame
    span_m: Vector  # of the solid along those, the longest first
    size_m: Vector  # of the block, which is thinner if the solid is hollow
    is_sphere: bool = False


def block_of(form: Form) -> Block:
    (shape, position_m, rotation), *others = form.layout
    if others or isinstance(shape, TriangleMesh):
        return _equivalent(form)
    axes = Pose(np.zeros(3), np.array(rotation)).matrix().T if any(rotation[:3]) else np.eye(3)
    x_m, y_m, z_m = [2 * shape.radius_m] * 3 if isinstance(shape, Sphere) else slab_m(shape)
    order = sorted(range(3), key=lambda axis: -(x_m, y_m, z_m)[axis])
    a_m, b_m, c_m = sorted((x_m, y_m, z_m), reverse=True)
    return Block(position_m, axes[order], (a_m, b_m, c_m), (a_m, b_m, c_m), isinstance(shape, Sphere))


def _equivalent(form: Form) -> Block:
    """As long and wide as the solid, and so thick as to have its ratio of volume to area."""
    outlines = [_outline(shape) for shape, _, _ in form.layout]
    points_m = np.concatenate(
        [
            Pose(*map(np.array, placed[1:])).point(each)
            for placed, (each, _) in zip(form.layout, outlines, strict=True)
        ]
    )
    # Principal axes are arbitrary where two moments are equal, so its own are taken if they fit it better.
    choices = np.eye(3), np.linalg.eigh(form.bulk.spread_m2)[1].T
    axes = min(
        choices, key=lambda each: float(np.prod(np.ptp(points_m @ each.T, axis=0) + 1e-3 * form.reach_m))
    )
    axes = axes[np.argsort(-np.ptp(points_m @ axes.T, axis=0), kind="stable")]
    along_m = points_m @ axes.T
    ratio_m = form.bulk.volume_m3 / sum(area_m2 for _, area_m2 in outlines)
    a_m, b_m, c_m = np.maximum(np.ptp(along_m, axis=0), ratio_m).tolist()
    thickness_m = 2 * ratio_m / max(1 - 2 * ratio_m * (1 / a_m + 1 / b_m), 2 * ratio_m / c_m)
    x_m, y_m, z_m = ((along_m.min(axis=0) + along_m.max(axis=0)) / 2 @ axes).tolist()
    return Block((x_m, y_m, z_m), axes, (a_m, b_m, c_m), (a_m, b_m, thickness_m))


def _outline(shape: Shape) -> tuple[Array, float]:
    """Its outermost points, and its area."""
    if isinstance(shape, Sphere):
        return shape.radius_m * np.concatenate([np.eye(3), -np.eye(3)]), 4 * math.pi * shape.radius_m**2
    if isinstance(shape, TriangleMesh):
        vertices_m, triangles = arrays_of(shape)
        a_m, b_m, c_m = vertices_m[triangles.T]
        return vertices_m, float(np.linalg.norm(np.cross(b_m - a_m, c_m - a_m), axis=1).sum(dtype=float)) / 2
    x_m, y_m, z_m = size_m = slab_m(shape)
    return (np.indices((2, 2, 2)).reshape(3, -1).T - 0.5) * size_m, 2 * (x_m * y_m + y_m * z_m + z_m * x_m)
