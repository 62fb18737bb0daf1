"""Triangle meshes and what they are made of."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from busk.core.pose import Pose
from busk.core.units import Array, Vector

MOST_TRIANGLES = 1_000_000  # in a user's mesh or figure


@dataclass(frozen=True)
class Texture:
    slot: str  # as in glTF: baseColor, metallicRoughness, normal, occlusion or emissive
    image: bytes  # a PNG or a JPEG file
    wraps: tuple[int, int] = (10497, 10497)  # glTF's codes, across and down; these repeat


@dataclass(frozen=True)
class Grain:
    """One of the build's pictures, which shades a material. It is projected through a mesh with no `uvs`."""

    name: str
    across_per_m: Vector = (1, 0, 0)
    along_per_m: Vector = (0, 1, 0)


@dataclass(frozen=True)
class Material:
    """A surface in glTF's metallic-roughness model."""

    name: str
    color: str  # sRGB, as #rrggbb
    roughness: float
    metallic: float = 0.0
    clearcoat: float = 0.0
    anisotropy: float = 0.0  # how far highlights stretch along the mesh's tangents
    opacity: float = 1.0
    is_sheet: bool = False  # seen from both sides, and shaded facet by facet so that it may bend
    grain: Grain | None = None
    # The rest are for a user's own figure.
    textures: tuple[Texture, ...] = ()
    emissive: tuple[float, float, float] = (0.0, 0.0, 0.0)  # linear
    is_two_sided: bool = False
    is_blended: bool = False  # by its texture's alpha
    cutoff: float | None = None  # else whatever has less alpha than this is not drawn


@dataclass(frozen=True, kw_only=True, eq=False)
class Mesh:
    material: Material
    positions_m: Array  # (n_vertices, 3)
    normals: Array  # (n_vertices, 3)
    triangles: Array  # (n_triangles, 3) indices, anticlockwise from outside
    tints: Array | None = None  # (n_vertices, 3) linear, multiplying the material's colour
    tangents: Array | None = None  # (n_vertices, 3) for an anisotropic material
    uvs: Array | None = None  # (n_vertices, 2) for a textured material, from the image's top left
    bones: Array | None = None  # (n_vertices, 4) for a skin: indices into its skeleton
    weights: Array | None = None  # (n_vertices, 4) of those bones; rows sum to 1
    morphs_m: Array | None = None  # (n_morphs, n_vertices, 3) added by its node's weights; it is never merged

    def placed(self, axes: Array, origin_m: ArrayLike = 0.0) -> "Mesh":
        """Carried into another frame, in which the rows of `axes` are its own x, y and z."""
        return replace(
            self,
            positions_m=self.positions_m @ axes + np.asarray(origin_m),
            normals=self.normals @ axes,
            tangents=None if self.tangents is None else self.tangents @ axes,
        )

    def shifted(self, offset_m: ArrayLike) -> "Mesh":
        return replace(self, positions_m=self.positions_m + np.asarray(offset_m))


def place(meshes: Iterable[Mesh], pose: Pose) -> list[Mesh]:
    axes = pose.matrix().T
    return [mesh.placed(axes, pose.position_m) for mesh in meshes]


def merge(meshes: Iterable[Mesh]) -> list[Mesh]:
    """One mesh for each material, since each mesh costs a viewer a draw call."""
    groups: dict[Material, list[Mesh]] = defaultdict(list)
    for mesh in meshes:
        groups[mesh.material].append(mesh)
    return [_join(group) if len(group) > 1 else group[0] for group in groups.values()]


def _join(meshes: list[Mesh]) -> Mesh:
    def stacked(field: str) -> Array | None:
        """Only tints may be missing from some of the meshes, and are white there."""
        columns = [getattr(mesh, field) for mesh in meshes]
        if all(column is None for column in columns):
            return None
        pairs = zip(columns, meshes, strict=True)
        return np.concatenate([np.ones_like(m.normals) if c is None else c for c, m in pairs])

    starts = np.cumsum([0] + [len(mesh.positions_m) for mesh in meshes])
    return Mesh(
        material=meshes[0].material,
        positions_m=np.concatenate([mesh.positions_m for mesh in meshes]),
        normals=np.concatenate([mesh.normals for mesh in meshes]),
        triangles=np.concatenate([mesh.triangles + starts[i] for i, mesh in enumerate(meshes)]),
        tints=stacked("tints"),
        tangents=stacked("tangents"),
        uvs=stacked("uvs"),
        bones=stacked("bones"),
        weights=stacked("weights"),
    )


def linear_rgb(color: str) -> Array:
    """An sRGB colour, as #rrggbb, in the linear light that glTF wants."""
    coded = np.frombuffer(bytes.fromhex(color[1:]), np.uint8) / 255
    return np.where(coded <= 0.04045, coded / 12.92, ((coded + 0.055) / 1.055) ** 2.4)
