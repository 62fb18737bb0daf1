"""Rigid poses and rotations. Quaternions are (x, y, z, w), as in glTF, along the last axis."""

from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from busk.core.units import Array

Angle = TypeVar("Angle", float, Array)

X, Y, Z = np.eye(3)
_NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])
NO_TURN = np.array([0.0, 0.0, 0.0, 1.0])


def unit(vector: ArrayLike) -> Array:
    vector = np.asarray(vector, float)
    return np.asarray(vector / np.linalg.norm(vector, axis=-1, keepdims=True))


def wrapped(angle_rad: Angle) -> Angle:
    """The same direction, from -pi to pi."""
    return (angle_rad + np.pi) % (2 * np.pi) - np.pi


def turn(axis: ArrayLike, angle_rad: ArrayLike) -> Array:
    """The quaternions that turn about a unit axis by each angle."""
    half = np.asarray(angle_rad, float)[..., None] / 2
    vector = np.sin(half) * np.asarray(axis, float)
    return np.concatenate([vector, np.broadcast_to(np.cos(half), (*vector.shape[:-1], 1))], axis=-1)


def aimed(along: ArrayLike, facing: ArrayLike) -> Array:
    """The rotation that takes y `along`, and z as near to `facing` as it then can."""
    x, y, z = unit(along)
    pointing = compose(turn(Z, np.arctan2(-x, y)), turn(X, np.arcsin(z)))
    aside, _, up = rotate(invert(pointing), facing)
    return compose(pointing, turn(Y, np.arctan2(aside, up)))


def compose(outer: Array, inner: Array) -> Array:
    """The rotation that applies `inner` and then `outer`."""
    u, a, v, b = outer[..., :3], outer[..., 3:], inner[..., :3], inner[..., 3:]
    return np.concatenate([a * v + b * u + _cross(u, v), a * b - (u * v).sum(-1, keepdims=True)], axis=-1)


def invert(rotation: Array) -> Array:
    return np.asarray(rotation * [-1.0, -1.0, -1.0, 1.0])


def rotate(rotation: Array, vector: ArrayLike) -> Array:
    vector = np.asarray(vector, float)
    twice = 2 * _cross(rotation[..., :3], vector)
    return np.asarray(vector + rotation[..., 3:] * twice + _cross(rotation[..., :3], twice))


def _cross(a: Array, b: Array) -> Array:
    """As `np.cross`, which spends most of its time on small arrays in checking its arguments."""
    return np.asarray(a[..., _NEXT] * b[..., _LAST] - a[..., _LAST] * b[..., _NEXT])


@dataclass(frozen=True, eq=False)
class Pose:
    """A frame, as seen from its parent."""

    position_m: Array = field(default_factory=lambda: np.zeros(3))
    rotation: Array = field(default_factory=NO_TURN.copy)

    def __matmul__(self, child: "Pose") -> "Pose":
        return Pose(self.point(child.position_m), compose(self.rotation, child.rotation))

    def point(self, local_m: ArrayLike) -> Array:
        return np.asarray(self.position_m + rotate(self.rotation, local_m))

    def direction(self, local: ArrayLike) -> Array:
        return rotate(self.rotation, local)

    def inverse(self) -> "Pose":
        back = invert(self.rotation)
        return Pose(-rotate(back, self.position_m), back)

    def matrix(self) -> Array:
        """The rotation as a matrix whose columns are the frame's axes."""
        return self.direction(np.eye(3)).T
