"""Vectors and quaternions as tuples, which stay in registers."""

import math

from busk.core.jit import kernel
from busk.core.units import Array, Vector

Quaternion = tuple[float, float, float, float]


@kernel
def vec(a: Array) -> Vector:
    return (a[0], a[1], a[2])


@kernel
def quat(a: Array) -> Quaternion:
    return (a[0], a[1], a[2], a[3])


@kernel
def put(out: Array, values: tuple[float, ...]) -> None:
    for i in range(len(values)):
        out[i] = values[i]


@kernel
def clip(x: float, low: float, high: float) -> float:
    return low if x < low else high if x > high else x


@kernel
def along(a: Vector, k: float, b: Vector) -> Vector:
    """a + k b"""
    return (a[0] + k * b[0], a[1] + k * b[1], a[2] + k * b[2])


@kernel
def minus(a: Vector, b: Vector) -> Vector:
    return (a[0] - b[0], a[1] - b[1], a[2] - b[2])


@kernel
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@kernel
def cross(a: Vector, b: Vector) -> Vector:
    return (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


@kernel
def rotate(q: Quaternion, v: Vector) -> Vector:
    axis = (q[0], q[1], q[2])
    t = cross(axis, v)
    return along(along(v, 2 * q[3], t), 2.0, cross(axis, t))


@kernel
def unrotate(q: Quaternion, v: Vector) -> Vector:
    return rotate((q[0], q[1], q[2], -q[3]), v)


@kernel
def turned(q: Quaternion, axis: Vector, angle_rad: float) -> Quaternion:
    """`q`, and then a turn about an axis of the world."""
    s, c = math.sin(angle_rad / 2), math.cos(angle_rad / 2)
    v = (q[0], q[1], q[2])
    x, y, z = along(along((c * v[0], c * v[1], c * v[2]), s * q[3], axis), s, cross(axis, v))
    return (x, y, z, c * q[3] - s * dot(axis, v))


@kernel
def aim_axes(yaw_rad: float, pitch_rad: float) -> tuple[Vector, Vector, Vector]:
    """Ahead, to the right and up, for something aimed by a yaw from +y and a pitch from level."""
    sin_yaw, cos_yaw, sin, cos = (
        math.sin(yaw_rad),
        math.cos(yaw_rad),
        math.sin(pitch_rad),
        math.cos(pitch_rad),
    )
    return (-sin_yaw * cos, cos_yaw * cos, sin), (cos_yaw, sin_yaw, 0.0), (sin_yaw * sin, -cos_yaw * sin, cos)
