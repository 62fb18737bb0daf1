"""A figure as its file has it, in the file's own axes and units."""

import io
import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import unquote

import numpy as np

from busk.core.errors import BuskError
from busk.core.mesh import MOST_TRIANGLES, Mesh
from busk.core.text import printable, read_bytes
from busk.core.units import Array

MOST_MEGABYTES = 200
MOST_BONES, MOST_NODES = 2_000, 100_000
_UP = (0.0, 1.0, 0.0)  # for a vertex that has no usable normal
_MOST_UV = 1e6  # widths of a picture, past which single precision tells no pixel from another


@dataclass(kw_only=True, eq=False)
class Armature:
    """It is built up by a reader. Every mesh is skinned, and lies as it does at rest."""

    path: Path
    is_hanim: bool = False
    names: list[str] = field(default_factory=list)  # a parent comes before its children
    parents: list[int] = field(default_factory=list)  # -1 for a root
    rests: list[Array] = field(default_factory=list)  # (4, 4) of each, in the world
    meshes: list[Mesh] = field(default_factory=list)
    roles: dict[str, int] = field(default_factory=dict)  # the bones that a VRM file names, in its own words
    links: dict[Path, bytes] = field(default_factory=dict)  # the other files that were read
    remarks: list[str] = field(default_factory=list)
    _n_triangles: int = 0

    def add_bone(self, name: str, parent: int, rest: Array) -> int:
        if len(self.names) >= MOST_BONES:
            raise BuskError(f"{self.path}: it has over {MOST_BONES} bones. Export only the deforming ones.")
        self.names.append(printable(name, most=100) or f"bone{len(self.names)}")
        self.parents.append(parent)
        self.rests.append(rest)
        return len(self.names) - 1

    def count(self, n_triangles: int) -> None:
        """Before they are made."""
        self._n_triangles += n_triangles
        if self._n_triangles > MOST_TRIANGLES:
            raise BuskError(f"{self.path}: it has over {MOST_TRIANGLES:,} triangles. Decimate its meshes.")

    def add_mesh(self, mesh: Mesh, matrices: Array) -> None:
        """`matrices` is (4, 4), or one for each vertex: from the mesh to the world."""
        linear = np.broadcast_to(matrices[..., :3, :3], (len(mesh.positions_m), 3, 3))
        columns = np.moveaxis(linear, 2, 0)
        cofactors = np.stack([np.cross(columns[n - 2], columns[n - 1]) for n in range(3)], axis=2)
        is_mirrored = np.linalg.det(linear[:1]).sum() < 0
        normals = np.einsum("vij,vj->vi", cofactors, mesh.normals) * (-1 if is_mirrored else 1)
        lengths = np.linalg.norm(normals, axis=1, keepdims=True)
        self.meshes.append(
            replace(
                mesh,
                positions_m=np.einsum("vij,vj->vi", linear, mesh.positions_m) + matrices[..., :3, 3],
                normals=np.where(
                    (lengths > 1e-30) & (lengths < np.inf), normals / np.maximum(lengths, 1e-30), _UP
                ),
                triangles=mesh.triangles[:, ::-1] if is_mirrored else mesh.triangles,
                tints=None if mesh.tints is None else np.nan_to_num(mesh.tints, nan=1.0).clip(0, 1),
                uvs=None if mesh.uvs is None else np.nan_to_num(mesh.uvs).clip(-_MOST_UV, _MOST_UV),
            )
        )

    def trimmed(self) -> "Armature":
        """With one root, and without a root that only held a mesh, a lamp or a camera."""
        clothed = {int(bone) for mesh in self.meshes for bone in np.unique(np.ravel(mesh.bones))}  # type: ignore[arg-type]
        kept = [
            n for n, parent in enumerate(self.parents) if parent >= 0 or n in clothed or n in self.parents
        ]
        n_added = int(sum(self.parents[n] < 0 for n in kept) > 1)
        places = np.full(len(self.names) + 1, n_added - 1)  # the last is a root's parent
        places[kept] = n_added + np.arange(len(kept))
        return replace(
            self,
            names=["armature"] * n_added + [self.names[n] for n in kept],
            parents=[-1] * n_added + [int(places[self.parents[n]]) for n in kept],
            rests=[np.eye(4)] * n_added + [self.rests[n] for n in kept],
            meshes=[replace(mesh, bones=places[mesh.bones]) for mesh in self.meshes],
            roles={role: int(places[n]) for role, n in self.roles.items() if n in kept},
        )

    def follow(self, addresses: list[str]) -> tuple[Path, bytes] | None:
        """The first that is a file in or below the figure's folder, or else a file of that name beside it."""
        home = Path(os.path.realpath(self.path)).parent
        for address in addresses:
            text = unquote(address.partition("#")[0]).replace("\\", "/").replace("\0", "")
            for name in (text, text.rpartition("/")[2]):
                path = Path(os.path.realpath(home / name))
                if path.is_relative_to(home) and os.path.isfile(path):  # noqa: PTH113 (it never raises)
                    if path not in self.links:
                        self.links[path] = read_bytes(path, limit_mb=MOST_MEGABYTES)
                    return path, self.links[path]
        for address in addresses[:1]:
            remark = f'{self.path}: "{printable(address, most=60)}" is not beside it, and is left out.'
            self.remarks += [remark] * (remark not in self.remarks)
        return None


def strongest(bones: Array, weights: Array) -> tuple[Array, Array]:
    """Of (n_vertices, 4 or more), the four that count most, adding up to 1."""
    order = np.argsort(-weights, axis=1, kind="stable")[:, :4]
    bones, weights = np.take_along_axis(bones, order, 1), np.take_along_axis(weights, order, 1).clip(0)
    weights[:, 0] += weights.sum(axis=1) <= 0
    return bones, weights / weights.sum(axis=1, keepdims=True)


def rigid(bone: int, n_vertices: int) -> dict[str, Array]:
    """The fields of a mesh that one bone carries."""
    return {"bones": np.full((n_vertices, 4), bone), "weights": np.tile([1.0, 0, 0, 0], (n_vertices, 1))}


def face_normals(positions_m: Array, triangles: Array) -> tuple[Array, Array]:
    """Each triangle's, and the mean of those at each vertex; both as long as their areas."""
    a, b, c = np.moveaxis(positions_m[triangles], 1, 0)
    faces, vertices = np.cross(b - a, c - a), np.zeros_like(positions_m, float)
    np.add.at(vertices, triangles.ravel(), np.repeat(faces, 3, axis=0))
    return faces, vertices


def hex_colour(coded: Array) -> str:
    return "#" + bytes(np.rint(255 * np.clip(coded[:3], 0, 1)).astype(np.uint8)).hex()


def as_picture(data: bytes) -> bytes | None:
    """glTF takes only PNG and JPEG."""
    if data.startswith((b"\x89PNG", b"\xff\xd8\xff")):
        return data
    from PIL import Image

    file = io.BytesIO()
    try:
        Image.open(io.BytesIO(data), formats=("GIF", "BMP", "WEBP", "TGA")).convert("RGBA").save(file, "PNG")
    except (OSError, ValueError, Image.DecompressionBombError):
        return None
    return file.getvalue()
