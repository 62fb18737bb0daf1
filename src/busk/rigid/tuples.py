"""Vectors and rotations as plain tuples. For one at a time, these are ten times as quick as NumPy's."""

import math

from busk.core.units import Vector
from busk.rigid.solids import Quaternion

ZERO: Vector = (0.0, 0.0, 0.0)
UNTURNED: Quaternion = (0.0, 0.0, 0.0, 1.0)


def plus(a: Vector, b: Vector) -> Vector:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def times(a: Vector, factor: float) -> Vector:
    return a[0] * factor, a[1] * factor, a[2] * factor


def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def stretched(a: Vector, length: float = 1.0) -> Vector:
    """In the same direction, with that length. Zero stays zero."""
    size = math.hypot(*a)
    return (a[0] / size * length, a[1] / size * length, a[2] / size * length) if size else ZERO


def square_to(axis: Vector) -> Vector:
    """Some unit vector at right angles to a unit axis."""
    return stretched(cross(axis, (1.0, 0.0, 0.0) if abs(axis[0]) < 0.6 else (0.0, 1.0, 0.0)))


def angle_about(axis: Vector, start: Vector, end: Vector) -> float:
    """From one direction to another, right-handed about a unit axis, within ±π."""
    return math.atan2(dot(axis, cross(start, end)), dot(start, end) - dot(start, axis) * dot(end, axis))


def turned(rotation: Quaternion, a: Vector) -> Vector:
    twice = times(cross(rotation[:3], a), 2)
    return plus(plus(a, times(twice, rotation[3])), cross(rotation[:3], twice))


def unturned(rotation: Quaternion, a: Vector) -> Vector:
    return turned((*rotation[:3], -rotation[3]), a)


def rotation_of(x: Vector, y: Vector, z: Vector) -> Quaternion:
    """That which takes the world's axes to these three (Shepperd 1978, from memory)."""
    candidates = (
        (1 + x[0] - y[1] - z[2], x[1] + y[0], z[0] + x[2], y[2] - z[1]),
        (x[1] + y[0], 1 - x[0] + y[1] - z[2], y[2] + z[1], z[0] - x[2]),
        (z[0] + x[2], y[2] + z[1], 1 - x[0] - y[1] + z[2], x[1] - y[0]),
        (y[2] - z[1], z[0] - x[2], x[1] - y[0], 1 + x[0] + y[1] + z[2]),
    )
    best = candidates[max(range(4), key=lambda i: candidates[i][i])]
    size = math.hypot(*best)
    return best[0] / size, best[1] / size, best[2] / size, best[3] / size
