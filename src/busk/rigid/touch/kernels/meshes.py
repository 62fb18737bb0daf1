"""The nearest point of a triangle mesh, through a tree of boxes. Both of its sides are felt."""

import math

import numpy as np

from busk.body.kernels.vectors import along, clip, cross, dot, minus, put, vec
from busk.core.jit import entry_kernel, kernel
from busk.core.kernels.addresses import array_at, bind
from busk.core.units import Array, Vector
from busk.rigid.touch.kernels.records import PACKAGES
from busk.rigid.touch.kernels.space import TINY, ZERO, direction, times

# A TREE is four integers: the address of its boxes, that of its triangles' corners, how many leaves it has,
# and how many triangles in each. The root is box 1, and the children of box n are 2 n and 2 n + 1.
MOST_DEPTH = 64


@entry_kernel(*PACKAGES)
def bind_mesh_query(parcel: int, arguments: tuple[Array, Array]) -> int:
    return bind(_answer, parcel, arguments)  # type: ignore[no-any-return]


@kernel
def _answer(_: int, queries: Array, stack: Array) -> None:
    query = queries[0]
    tree, point_m = array_at(query.data, 4, np.int64), vec(query.point_m)
    n_leaves, n_each = tree[2], tree[3]
    boxes_m, corners_m = (
        array_at(tree[0], 12 * n_leaves, np.float32),
        array_at(tree[1], 9 * n_leaves * n_each, np.float32),
    )
    least_m2, away_m, is_found = max(query.distance_m, 0.0) ** 2, ZERO, False
    stack[0], depth = 1, 1
    while depth:
        depth -= 1
        box = stack[depth]
        query.work += 1
        if _to_box_m2(boxes_m, box, point_m) >= least_m2:
            continue
        if box < n_leaves:  # the nearer child is taken first, so that it may rule out the other
            nearer = 2 * box + (
                _to_box_m2(boxes_m, 2 * box + 1, point_m) < _to_box_m2(boxes_m, 2 * box, point_m)
            )
            stack[depth], stack[depth + 1] = nearer ^ 1, nearer
            depth += 2
            continue
        query.work += n_each
        for triangle in range((box - n_leaves) * n_each, (box - n_leaves + 1) * n_each):
            from_m = _from_triangle_m(corners_m, 9 * triangle, point_m)
            if dot(from_m, from_m) < least_m2:
                least_m2, away_m, is_found = dot(from_m, from_m), from_m, True
    query.distance_m = math.sqrt(least_m2) if is_found else math.inf
    put(query.normal, direction(away_m))


@kernel
def _point(numbers: Array, at: int) -> Vector:
    return (np.float64(numbers[at]), np.float64(numbers[at + 1]), np.float64(numbers[at + 2]))


@kernel
def _to_box_m2(boxes_m: Array, box: int, point_m: Vector) -> float:
    under, over = minus(_point(boxes_m, 6 * box), point_m), minus(point_m, _point(boxes_m, 6 * box + 3))
    out_m = (max(under[0], over[0], 0.0), max(under[1], over[1], 0.0), max(under[2], over[2], 0.0))
    return dot(out_m, out_m)


@kernel
def _from_triangle_m(corners_m: Array, at: int, point_m: Vector) -> Vector:
    """From its nearest point. One that has no area is three edges."""
    a, b = minus(point_m, _point(corners_m, at)), minus(point_m, _point(corners_m, at + 3))
    c = minus(point_m, _point(corners_m, at + 6))
    normal = cross(minus(a, b), minus(a, c))
    if min(dot(cross(a, b), normal), dot(cross(b, c), normal), dot(cross(c, a), normal)) > TINY:
        return times(dot(a, normal) / dot(normal, normal), normal)
    return _shorter(_shorter(_from_edge_m(a, b), _from_edge_m(b, c)), _from_edge_m(c, a))


@kernel
def _from_edge_m(from_start_m: Vector, from_end_m: Vector) -> Vector:
    edge_m = minus(from_start_m, from_end_m)
    return along(
        from_start_m, -clip(dot(from_start_m, edge_m) / (dot(edge_m, edge_m) + TINY), 0.0, 1.0), edge_m
    )


@kernel
def _shorter(a: Vector, b: Vector) -> Vector:
    return a if dot(a, a) <= dot(b, b) else b
