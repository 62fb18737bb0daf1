"""Meshes from a few numbers: turned, drawn and extruded, as a workshop would make them."""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from busk.core.mesh import Material, Mesh, merge
from busk.core.pose import unit
from busk.core.units import Array

CREASE_COSINE = math.cos(math.radians(50))  # a sharper bend in a profile is shaded as an edge


def lathe(profile_m: ArrayLike, material: Material, sides: int = 12, tints: ArrayLike | None = None) -> Mesh:
    """Rows of (radius, z) turned about z. They run up the outside: from the bottom's centre to the top's.

    `tints` has a grey or a colour for each row.
    """
    profile_m = np.asarray(profile_m, float)
    rows, outward = _profile_normals(profile_m)
    spokes = _spokes(sides)

    def turned(pairs: Array) -> Array:
        return np.asarray(pairs[:, None, :1] * spokes + pairs[:, None, 1:] * [0, 0, 1]).reshape(-1, 3)

    bands = _bands(len(rows), sides)[rows[1:] != rows[:-1]]
    if tints is not None:
        tints = np.repeat(np.reshape(tints, (len(profile_m), -1))[rows] * np.ones(3), sides, axis=0)
    return Mesh(
        material=material,
        positions_m=turned(profile_m[rows]),
        normals=turned(outward),
        triangles=bands.reshape(-1, 3),
        tints=tints,
        tangents=turned(outward[:, ::-1] * [1, -1]) if material.anisotropy else None,
    )


def rod(start_m: ArrayLike, end_m: ArrayLike, radius_m: float, material: Material, sides: int = 10) -> Mesh:
    span_m = np.subtract(end_m, start_m)
    length_m = max(math.hypot(*span_m), 1e-6)
    blank = _unit_rod(material, sides)
    sized = replace(blank, positions_m=blank.positions_m * [radius_m, radius_m, length_m])
    return sized.placed(axes_along(span_m), start_m)


def ball(centre_m: ArrayLike, radius_m: float, material: Material) -> Mesh:
    blank = _unit_ball(material)
    return replace(blank, positions_m=blank.positions_m * radius_m + np.asarray(centre_m))


def pipe(points_m: ArrayLike, radius_m: float, material: Material) -> list[Mesh]:
    """A rod bent at each of its points."""
    points_m = np.asarray(points_m, float)
    lengths = [rod(points_m[i], points_m[i + 1], radius_m, material) for i in range(len(points_m) - 1)]
    return lengths + [ball(bend_m, radius_m, material) for bend_m in points_m[1:-1]]


def loft(sections_m: ArrayLike, material: Material) -> Mesh:
    """Flat facets through convex sections (n_sections, n_corners, 3), closed at both ends.

    Each section runs anticlockwise as seen from the next.
    """
    sections_m = np.asarray(sections_m, float)
    count, corners, _ = sections_m.shape
    fan = np.array([(0, k, k + 1) for k in range(1, corners - 1)])
    facets = np.concatenate(
        [_bands(count, corners).reshape(-1, 3), fan[:, ::-1], fan + (count - 1) * corners]
    )
    points_m = sections_m.reshape(-1, 3)[facets]
    normals = unit(np.cross(points_m[:, 1] - points_m[:, 0], points_m[:, 2] - points_m[:, 0]))
    return Mesh(
        material=material,
        positions_m=points_m.reshape(-1, 3),
        normals=np.repeat(normals, 3, axis=0),
        triangles=np.arange(facets.size).reshape(-1, 3),
    )


def slab(outline_m: ArrayLike, bottom_m: float, top_m: float, material: Material) -> Mesh:
    """A convex, anticlockwise outline in x and y, extruded along z."""
    outline_m = np.asarray(outline_m, float)
    return loft([np.insert(outline_m, 2, z_m, axis=1) for z_m in (bottom_m, top_m)], material)


def box(centre_m: ArrayLike, size_m: tuple[float, float, float], material: Material) -> Mesh:
    blank = _unit_box(material)
    return replace(blank, positions_m=blank.positions_m * size_m + np.asarray(centre_m))


def around(meshes: Iterable[Mesh], count: int, phase: float = 0.5) -> list[Mesh]:
    """Copies spaced evenly about z, the first of them `phase` spaces round."""
    angles_rad = 2 * np.pi * (np.arange(count) + phase) / count
    turns = [np.array([[c, s, 0], [-s, c, 0], [0, 0, 1]]) for c, s, _ in circle(angles_rad)]
    return merge(mesh.placed(axes) for mesh in merge(meshes) for axes in turns)


def circle(angles_rad: ArrayLike) -> Array:
    """Level unit vectors, anticlockwise from x."""
    return np.stack([np.cos(angles_rad), np.sin(angles_rad), np.zeros(np.shape(angles_rad))], axis=-1)


def axes_along(direction: ArrayLike) -> Array:
    """Rows x, y and z of a frame whose z has this direction (Duff et al. 2017, with no special cases)."""
    x, y, z = np.asarray(direction, float).tolist()
    length = math.hypot(x, y, z)
    x, y, z = (x / length, y / length, z / length) if length else (0.0, 0.0, 1.0)
    sign = math.copysign(1.0, z)
    a = -1 / (sign + z)
    b = x * y * a
    return np.array([[1 + sign * x * x * a, sign * b, -sign * x], [b, sign + y * y * a, -y], [x, y, z]])


def _profile_normals(profile_m: Array) -> tuple[Array, Array]:
    """The profile's rows, with each crease twice, and a normal for each."""
    facing = unit(np.diff(profile_m, axis=0)[:, ::-1] * [1, -1])
    before, after = np.concatenate([facing[:1], facing]), np.concatenate([facing, facing[-1:]])
    is_crease = (before * after).sum(axis=1) < CREASE_COSINE
    rows = np.repeat(np.arange(len(profile_m)), 1 + is_crease)
    is_second = np.diff(rows, prepend=-1) == 0
    sharp = np.where(is_second[:, None], after[rows], before[rows])
    return rows, unit(np.where(is_crease[rows, None], sharp, (before + after)[rows]))


@cache
def _spokes(sides: int) -> Array:
    return circle(2 * np.pi * np.arange(sides) / sides)


@cache
def _bands(rings: int, sides: int) -> Array:
    """(rings - 1, sides, 6): the two triangles of each quad between neighbouring rings."""
    here = np.arange((rings - 1) * sides).reshape(-1, sides)
    beside = np.roll(here, -1, axis=1)
    return np.stack([here, beside, beside + sides, here, beside + sides, here + sides], axis=-1)


@cache
def _unit_rod(material: Material, sides: int) -> Mesh:
    return lathe([(0, 0), (1, 0), (1, 1), (0, 1)], material, sides)


@cache
def _unit_ball(material: Material) -> Mesh:
    return lathe(circle(np.linspace(-np.pi / 2, np.pi / 2, 7))[:, :2], material, 10)


@cache
def _unit_box(material: Material) -> Mesh:
    return slab([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)], -0.5, 0.5, material)
