"""A solid's shape, as the loop needs it. Solids of one shape share it."""

import math
from collections.abc import Callable
from functools import cached_property
from itertools import product

import numpy as np

from busk.core.pose import Pose
from busk.core.units import Array, Vector
from busk.rigid.mass import Bulk, bulk_of, joint_bulk, slab_m
from busk.rigid.meshes import arrays_of
from busk.rigid.solids import Box, Quaternion, Shape, Solid, Sphere, TriangleMesh
from busk.rigid.touch.kernels.nearest import SKIN_M
from busk.rigid.touch.kernels.records import BOX, MESH, MOST_PROBES, PART, PROBE, SHEET, SPHERE
from busk.rigid.touch.tree import Tree

Layout = tuple[tuple[Shape, Vector, Quaternion], ...]  # a solid's parts, without their colours
_IN_PLACE = (0.0, 0.0, 0.0), (0.0, 0.0, 0.0, 1.0)
_CORNERS = np.array(list(product((-0.5, 0.5), repeat=3)))


def layout_of(solid: Solid) -> Layout:
    return tuple((part.shape, part.position_m, part.rotation) for part in solid.parts)


class Form:
    def __init__(self, layout: Layout, tree_of: Callable[[TriangleMesh], Tree]) -> None:
        self.layout, self._trees = layout, list[Tree]()
        rows = [self._row(*placed, tree_of) for placed in layout]
        self.parts, self.kinds = np.array(rows, PART), {row[0] for row in rows}
        self.address = self.parts.ctypes.data
        self.reach_m = max(math.hypot(*row[1]) + row[4] for row in rows)

    def _row(
        self, shape: Shape, position_m: Vector, rotation: Quaternion, tree_of: Callable[[TriangleMesh], Tree]
    ) -> tuple[int, Vector, Quaternion, Vector, float, int]:
        if isinstance(shape, Sphere):
            return SPHERE, position_m, rotation, (0, 0, 0), shape.radius_m, 0
        if isinstance(shape, TriangleMesh):
            self._trees.append(tree := tree_of(shape))
            return MESH, position_m, rotation, (0, 0, 0), tree.reach_m, tree.header.ctypes.data
        x_m, y_m, z_m = (side_m / 2 for side_m in slab_m(shape))
        if isinstance(shape, Box):
            return BOX, position_m, rotation, (x_m, y_m, z_m), math.hypot(x_m, y_m, z_m), 0
        # With room for a dent.
        return (SHEET, position_m, rotation, (x_m, y_m, z_m), 2 * math.hypot(x_m, y_m), 0)

    @cached_property
    def bulk(self) -> Bulk:
        """If it is uniform."""
        if len(self.layout) == 1 and self.layout[0][1:] == _IN_PLACE:
            return bulk_of(self.layout[0][0])
        bulks = [bulk_of(shape) for shape, _, _ in self.layout]
        return joint_bulk(bulks, [placed[1:] for placed in self.layout], [bulk.volume_m3 for bulk in bulks])

    @cached_property
    def inertia_m2(self) -> list[float]:
        """Row by row, for a mass of 1 kg."""
        return list(self.bulk.inertia_kg_m2(1.0).ravel().tolist())

    @cached_property
    def probes(self) -> Array:
        """Balls that stand for it as a tool: its spheres, and the corners that are furthest apart."""
        balls = np.concatenate([_balls(*placed) for placed in self.layout])
        away_m = np.linalg.norm(balls[:, :3] - balls[:, :3].mean(axis=0), axis=1) + 1
        chosen: list[int] = []
        while len(chosen) < MOST_PROBES and away_m.max() > 0:
            chosen.append(best := int((away_m * (1 + 1e3 * balls[:, 3])).argmax()))
            away_m = np.minimum(away_m, np.linalg.norm(balls - balls[best], axis=1))
        probes = balls[chosen]
        return np.ascontiguousarray(probes[probes[:, 3].argsort(kind="stable")]).view(PROBE)[
            :, 0
        ]  # least first


def _balls(shape: Shape, position_m: Vector, rotation: Quaternion) -> Array:
    """(n, 4) centres and radii."""
    if isinstance(shape, Sphere):
        return np.array([[*position_m, shape.radius_m + SKIN_M]])
    points_m = arrays_of(shape)[0] if isinstance(shape, TriangleMesh) else _CORNERS * slab_m(shape)
    points_m = Pose(np.array(position_m), np.array(rotation)).point(points_m[:: len(points_m) // 4096 + 1])
    return np.column_stack([points_m, np.full(len(points_m), SKIN_M)])
