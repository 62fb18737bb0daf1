"""Meshes from users' files."""

import re
import struct
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from busk.core.errors import BuskError
from busk.core.mesh import MOST_TRIANGLES
from busk.core.text import read_bytes
from busk.core.units import Array, Vector
from busk.rigid.solids import TriangleMesh

SUFFIXES = (".obj", ".3ds", ".stl")
_FACE = re.compile(rb"\nf[ \t]([^\n#\\]{0,4000})")
_LIMIT_MB, _PATIENCE_S = 512, 120  # a million triangles take 260 MB as a text .stl


def mesh_of(vertices_m: ArrayLike, triangles: ArrayLike) -> TriangleMesh:
    return TriangleMesh(
        vertices_m=np.asarray(vertices_m, "<f4").tobytes(), triangles=np.asarray(triangles, "<i4").tobytes()
    )


def arrays_of(mesh: TriangleMesh) -> tuple[Array, Array]:
    vertices_m, triangles = np.frombuffer(mesh.vertices_m, "<f4"), np.frombuffer(mesh.triangles, "<i4")
    return vertices_m.reshape(-1, 3), triangles.reshape(-1, 3)


def sides_of(mesh: TriangleMesh) -> Vector:
    """Of its bounding box."""
    x, y, z = (float(np.ptp(column)) for column in arrays_of(mesh)[0].T)
    return x, y, z


def read_mesh(path: Path) -> TriangleMesh:
    """In the file's own axes and units."""
    if (suffix := path.suffix.lower()) not in SUFFIXES:
        raise BuskError(f"{path.name}: this is not a mesh that busk reads. Use {', '.join(SUFFIXES)}.")
    data = read_bytes(path, limit_mb=_LIMIT_MB)
    _check_count(path, _least_triangles(data, suffix))
    vertices, triangles = _run_reader(path, data, suffix)
    _check_count(path, len(triangles))
    if not (np.abs(vertices) < 1e12).all():
        raise BuskError(f"{path.name}: some of its vertices are huge, or not numbers. Export it again.")
    if suffix == ".3ds":  # Assimp turns these from z up to y up
        vertices = vertices[:, [0, 2, 1]] * np.array([1, -1, 1], np.float32)
    vertices, triangles = _welded(vertices, triangles, vertices + np.float32(0))
    if not len(triangles):
        raise BuskError(f"{path.name}: it has no triangles with any area. Export it again, with its faces.")
    return mesh_of(vertices, triangles)


def coarsened(mesh: TriangleMesh, most_triangles: int) -> TriangleMesh:
    """With the vertices in each cell of a grid made one (Rossignac and Borrel 1993, from memory)."""
    vertices_m, triangles = kept = arrays_of(mesh)
    n_cells, sides_m = most_triangles**0.5 / 2, np.ptp(vertices_m, axis=0)
    shares = (vertices_m - vertices_m.min(axis=0)) / np.where(sides_m, sides_m, 1)
    while len(kept[1]) > most_triangles:
        kept = _welded(vertices_m, triangles, np.floor(shares * n_cells).astype(np.float32))
        n_cells *= min(0.9, (most_triangles / max(len(kept[1]), 1)) ** 0.5)
    return mesh if len(kept[1]) in (0, len(triangles)) else mesh_of(*kept)


def _least_triangles(data: bytes, suffix: str) -> int:
    """Enough of a count to refuse a large file before reading it."""
    if suffix == ".obj":  # a face has two fewer than its corners
        return sum(len(face[1].split()) - 2 for face in _FACE.finditer(data))
    if suffix != ".stl":
        return 0
    stated = int.from_bytes(data[80:84], "little")
    return stated if len(data) == 84 + 50 * stated else data.count(b"endfacet")


def _check_count(path: Path, n_triangles: int) -> None:
    if n_triangles > MOST_TRIANGLES:
        raise BuskError(
            f"{path.name}: it has {n_triangles:,} triangles; the limit is {MOST_TRIANGLES:,}. Decimate it."
        )


def _run_reader(path: Path, data: bytes, suffix: str) -> tuple[Array, Array]:
    if find_spec("assimp_py") is None:
        raise BuskError(f"{path.name}: reading a mesh needs Assimp. Install it with: pip install assimp-py")
    command = [sys.executable, "-P", "-m", "busk.rigid.mesh_reader", suffix]
    try:
        output = subprocess.run(
            command, input=data, capture_output=True, timeout=_PATIENCE_S, check=True
        ).stdout
    except subprocess.SubprocessError:
        raise BuskError(
            f"{path.name}: it cannot be read as {suffix}. Export it again, with its faces."
        ) from None
    vertices, triangles = [np.zeros((0, 3), np.float32)], [np.zeros((0, 3), np.int32)]
    at = n_vertices = 0
    while at < len(output):
        first, second = struct.unpack_from("=QQ", output, at)
        vertices.append(np.frombuffer(output, np.float32, first // 4, at + 16).reshape(-1, 3))
        triangles.append(
            np.frombuffer(output, np.int32, second // 4, at + 16 + first).reshape(-1, 3) + n_vertices
        )
        at, n_vertices = at + 16 + first + second, n_vertices + len(vertices[-1])
    return np.concatenate(vertices), np.concatenate(triangles)


def _welded(vertices: Array, triangles: Array, keys: Array) -> tuple[Array, Array]:
    """Vertices with equal keys become their mean. Triangles without area go, as do unused vertices."""
    order = np.lexsort(keys.T)
    groups = np.zeros(len(keys), np.int32)
    groups[order[1:]] = np.cumsum((keys[order[1:]] != keys[order[:-1]]).any(axis=1))
    means = np.stack([np.bincount(groups, column) / np.bincount(groups) for column in vertices.T], axis=1)
    triangles = groups[triangles]
    a, b, c = (means[corner] for corner in triangles.T)
    used, triangles = np.unique(triangles[np.cross(b - a, c - a).any(axis=1)], return_inverse=True)
    return means[used], triangles.reshape(-1, 3)
