"""Lengths, turns and poses, beyond what the body's kernels need."""

import math

import numpy as np

from busk.body.kernels.records import Record
from busk.body.kernels.vectors import Quaternion, along, cross, dot, minus, put, quat, rotate, unrotate, vec
from busk.core.jit import kernel
from busk.core.units import Array, Vector

ZERO, UP = (0.0, 0.0, 0.0), (0.0, 0.0, 1.0)
TINY = 1e-30


@kernel
def doubled(a: Array) -> Vector:
    """From single precision."""
    return (np.float64(a[0]), np.float64(a[1]), np.float64(a[2]))


@kernel
def times(k: float, a: Vector) -> Vector:
    return (k * a[0], k * a[1], k * a[2])


@kernel
def length(a: Vector) -> float:
    return math.sqrt(dot(a, a))


@kernel
def direction(a: Vector) -> Vector:
    size = length(a)
    return times(1 / size, a) if size > TINY else UP


@kernel
def across(a: Vector, normal: Vector) -> Vector:
    """The part of `a` that lies along a surface."""
    return along(a, -dot(a, normal), normal)


@kernel
def product(a: Quaternion, b: Quaternion) -> Quaternion:
    """`b` and then `a`, at unit length."""
    u, v = (a[0], a[1], a[2]), (b[0], b[1], b[2])
    axis, w = along(along(cross(u, v), a[3], v), b[3], u), a[3] * b[3] - dot(u, v)
    scale = 1 / math.sqrt(dot(axis, axis) + w * w + TINY)
    return (scale * axis[0], scale * axis[1], scale * axis[2], scale * w)


@kernel
def spun(q: Quaternion, turn_rad: Vector) -> Quaternion:
    """`q`, and then a turn in the world."""
    half_rad = length(turn_rad) / 2 + TINY
    x, y, z = times(math.sin(half_rad) / (2 * half_rad), turn_rad)
    return product((x, y, z, math.cos(half_rad)), q)


@kernel
def turn_between(a: Quaternion, b: Quaternion) -> Vector:
    """The least turn in the world that takes `a` to `b`."""
    x, y, z, w = product(b, (-a[0], -a[1], -a[2], a[3]))
    sine = length((x, y, z)) + TINY
    return times(math.copysign(2.0, w) * math.atan2(sine, abs(w)) / sine, (x, y, z))


@kernel
def set_pose(pose: Record, position_m: Vector, rotation: Quaternion) -> None:
    put(pose.position_m, position_m)
    put(pose.rotation, rotation)


@kernel
def into(pose: Record, point_m: Vector) -> Vector:
    """From the world into the frame of anything that has a position and a rotation."""
    return unrotate(quat(pose.rotation), minus(point_m, vec(pose.position_m)))


@kernel
def out_of(pose: Record, point_m: Vector) -> Vector:
    return along(vec(pose.position_m), 1.0, rotate(quat(pose.rotation), point_m))


@kernel
def velocity_at(body: Record, place_m: Vector) -> Vector:
    arm_m = minus(place_m, vec(body.after.position_m))
    return along(vec(body.velocity_m_s), 1.0, cross(vec(body.spin_rad_s), arm_m))


@kernel
def scatter(key: int) -> float:
    """A number from -1 to 1 that looks random, and depends on the key alone (the mixer of SplitMix64)."""
    bits = np.uint64(key) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return float(bits >> np.uint64(11)) / 2.0**52 - 1
