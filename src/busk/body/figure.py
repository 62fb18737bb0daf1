"""The clothed human figure, which the build hook derives from MakeHuman's data."""

import io
from dataclasses import dataclass
from functools import cache

import numpy as np

from busk.body.skeleton import Skeleton
from busk.core.built import read_built
from busk.core.mesh import Material, Mesh

# The build colours each vertex, so a material only says how the light leaves it.
MATERIALS = (
    Material("skin", "#ffffff", roughness=0.62),
    Material("eyes", "#ffffff", roughness=0.12),
    Material("hair", "#ffffff", roughness=0.7),
    Material("cloth", "#ffffff", roughness=1.0),
    Material("shoes", "#ffffff", roughness=0.8),
)
FIELDS = ("positions_m", "normals", "triangles", "tints", "bones", "weights")


@dataclass(frozen=True, kw_only=True, eq=False)
class Figure:
    skeleton: Skeleton
    meshes: dict[str, Mesh]  # by material, at rest, skinned to the skeleton


@cache
def load_figure() -> Figure:
    with np.load(io.BytesIO(read_built("figure.npz"))) as data:
        names = tuple(data["names"].tolist())
        return Figure(
            skeleton=Skeleton(names=names, parents=data["parents"], joints_m=data["joints_m"]),
            meshes={
                material.name: Mesh(material=material, **{f: data[f"{material.name}_{f}"] for f in FIELDS})
                for material in MATERIALS
            },
        )
