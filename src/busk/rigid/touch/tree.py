"""A triangle mesh, sorted into a balanced tree of boxes."""

import numpy as np

from busk.core.units import Array
from busk.rigid.meshes import arrays_of
from busk.rigid.solids import TriangleMesh

MOST_IN_LEAF = 4


class Tree:
    """`header` is the TREE of `kernels/meshes.py`."""

    def __init__(self, mesh: TriangleMesh) -> None:
        vertices_m, triangles = arrays_of(mesh)
        n_leaves = 1 << ((len(triangles) - 1) // MOST_IN_LEAF).bit_length()
        n_each = -(-len(triangles) // n_leaves)
        # A few are taken twice, so that every box is split evenly and a whole level can be split at once.
        triangles = triangles[np.arange(n_leaves * n_each) * len(triangles) // (n_leaves * n_each)]
        middles_m = sum(vertices_m.T[:, triangles[:, corner]] for corner in range(3))
        self.corners_m = vertices_m[triangles[_sorted(np.asarray(middles_m), n_leaves)]]
        self.boxes_m = _boxes(self.corners_m.reshape(n_leaves, -1, 3))
        self.header = np.array(
            [self.boxes_m.ctypes.data, self.corners_m.ctypes.data, n_leaves, n_each], np.int64
        )
        self.reach_m = float(np.sqrt(np.square(vertices_m, dtype=float).sum(axis=1).max()))


def _sorted(middles_m: Array, n_leaves: int) -> Array:
    """The order in which each box is halved across its longest side. `middles_m` is (3, n)."""
    order = np.arange(middles_m.shape[1])
    for level in range(n_leaves.bit_length() - 1):
        boxes = middles_m.reshape(3, 1 << level, -1)
        n_boxes, size = boxes.shape[1:]
        sample = boxes[:, :, :: max(size // 64, 1)]
        keys = boxes[np.ptp(sample, axis=2).argmax(axis=0), np.arange(n_boxes)]
        moved = (np.argpartition(keys, size // 2, axis=1) + size * np.arange(n_boxes)[:, None]).ravel()
        middles_m, order = middles_m.take(moved, axis=1), order[moved]
    return order


def _boxes(leaves_m: Array) -> Array:
    n = len(leaves_m)
    boxes_m = np.zeros((2 * n, 2, 3), np.float32)
    boxes_m[n:, 0], boxes_m[n:, 1] = leaves_m.min(axis=1), leaves_m.max(axis=1)
    while n := n // 2:
        left, right = boxes_m[2 * n : 4 * n : 2], boxes_m[2 * n + 1 : 4 * n : 2]
        boxes_m[n : 2 * n, 0] = np.minimum(left[:, 0], right[:, 0])
        boxes_m[n : 2 * n, 1] = np.maximum(left[:, 1], right[:, 1])
    return boxes_m
