"""What the loop cannot be given. Its kernels check nothing, and an edit may have come from a file."""

import math

import numpy as np

from busk.core.errors import BuskError
from busk.core.mesh import MOST_TRIANGLES
from busk.rigid.solids import MOST_SOLIDS, Box, HeightMap, Noise, Shape, Solid, Sphere, TriangleMesh

LEAST_ACROSS, MOST_ACROSS = 4, 128


def check_slot(slot: int) -> None:
    if not 0 <= slot < MOST_SOLIDS:
        raise BuskError(f"There is no slot {slot} for a solid. Give one from 0 to {MOST_SOLIDS - 1}.")


def check_numbers(what: str, *numbers: float, least: float = -math.inf) -> None:
    if not math.isfinite(sum(numbers)) or min(numbers) < least:
        wanted = "finite numbers" + (f" of at least {least:g}" if least > -math.inf else "")
        raise BuskError(f"{what} is {' '.join(f'{number:g}' for number in numbers)}. Give {wanted}.")


def check_solid(solid: Solid) -> None:
    if not solid.parts:
        raise BuskError("it has no parts. Give it a shape.")
    check_numbers("its mass", solid.mass_kg, least=1e-15)
    check_numbers(
        "its stiffness or friction",
        solid.stiffness_n_per_m,
        solid.static_friction,
        solid.dynamic_friction,
        least=0,
    )
    if solid.inertia_kg_m2 is not None:
        if len(solid.inertia_kg_m2) != 9:
            raise BuskError(f"its inertia has {len(solid.inertia_kg_m2)} numbers. Give 9, row by row.")
        check_numbers("its inertia or its centre", *solid.inertia_kg_m2, *solid.center_m or ())


def check_shape(shape: Shape) -> None:
    if isinstance(shape, Sphere):
        check_numbers("its radius", shape.radius_m, least=1e-9)
    elif isinstance(shape, TriangleMesh):
        _check_mesh(shape)
    else:
        check_numbers("its size", *shape.size_m, least=1e-9)
        if not isinstance(shape, Box):
            check_numbers("its sheet's stiffness", shape.stiffness_n_per_m, least=1e-6)
            check_numbers("its sheet's damping or plasticity", shape.damping_ratio, shape.plasticity, least=0)
            if not LEAST_ACROSS <= shape.n_across <= MOST_ACROSS:
                raise BuskError(
                    f"its sheet is {shape.n_across} masses across. Give {LEAST_ACROSS} to {MOST_ACROSS}."
                )


def _check_mesh(mesh: TriangleMesh) -> None:
    if (
        len(mesh.vertices_m) % 12
        or len(mesh.triangles) % 12
        or not 0 < len(mesh.triangles) <= 12 * MOST_TRIANGLES
    ):
        raise BuskError(
            f"its mesh has {len(mesh.triangles) / 12:,g} triangles. Give from 1 to {MOST_TRIANGLES:,}."
        )
    corners, numbers = np.frombuffer(mesh.triangles, "<u4"), np.frombuffer(mesh.vertices_m, "<f4")
    if corners.max() >= len(numbers) // 3 or not np.isfinite(numbers).all():
        raise BuskError("its mesh has a corner that is missing or not a number. Export the mesh again.")


def check_texture(texture: HeightMap | Noise, level: float) -> None:
    check_numbers("its texture's level", level)
    if isinstance(texture, Noise):
        check_numbers("its texture's grain", texture.grain_m, least=1e-6)
    elif not 0 < texture.n_columns <= len(texture.heights) or len(texture.heights) % texture.n_columns:
        raise BuskError(
            f"its map has {len(texture.heights)} heights in {texture.n_columns} columns. Give whole rows."
        )
