"""Free objects as meshes."""

import numpy as np

from busk.core.mesh import Material, Mesh, place
from busk.core.pose import Pose, Z
from busk.core.shapes import box, circle, lathe
from busk.core.units import Array, Vector
from busk.rigid.solids import Box, Part, Sheet, Solid, Sphere, TriangleMesh

ROUGHNESS = 0.45


def solid_meshes(solid: Solid) -> list[Mesh]:
    """In the solid's frame. A sheet is flat."""
    return [
        mesh
        for part in solid.parts * solid.is_visible
        for mesh in place([_part_mesh(part)], Pose(np.array(part.position_m), np.array(part.rotation)))
    ]


def hex_color(color: Vector) -> str:
    return "#" + bytes(round(255 * min(max(part, 0), 1)) for part in color).hex()


def mesh_arrays(mesh: TriangleMesh) -> tuple[Array, Array]:
    """Its vertices and its triangles."""
    return np.frombuffer(mesh.vertices_m, "<f4").reshape(-1, 3), np.frombuffer(mesh.triangles, "<i4").reshape(
        -1, 3
    )


def _part_mesh(part: Part) -> Mesh:
    shape, color = part.shape, hex_color(part.color)
    material = Material(color, color, ROUGHNESS, is_sheet=isinstance(shape, Sheet | TriangleMesh))
    if isinstance(shape, Sphere):
        return lathe(shape.radius_m * circle(np.linspace(-np.pi / 2, np.pi / 2, 13))[:, :2], material, 24)
    if isinstance(shape, Box):
        return box((0, 0, 0), shape.size_m, material)
    if isinstance(shape, Sheet):
        points_m = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]) * [*shape.size_m, 0] / 2
        triangles = np.array([(0, 1, 2), (0, 2, 3)])
    else:
        points_m, triangles = mesh_arrays(shape)
    # Such a material is shaded facet by facet, and so has no use for true normals.
    return Mesh(
        material=material,
        positions_m=points_m,
        normals=np.broadcast_to(Z, points_m.shape),
        triangles=triangles,
    )
