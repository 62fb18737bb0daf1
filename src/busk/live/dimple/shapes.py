"""Making objects, and the addresses that only one shape has."""

import math
from typing import Any

import numpy as np
from msgspec import structs

from busk.core.errors import BuskError
from busk.core.pose import compose
from busk.core.text import printable
from busk.core.units import Vector
from busk.live.dimple import motion, surfaces
from busk.live.dimple.body import Body, Meshes, free_address
from busk.live.dimple.book import Book, within
from busk.live.dimple.space import Space, place_m
from busk.rigid.mass import joint_bulk
from busk.rigid.meshes import arrays_of, coarsened, read_mesh, sides_of
from busk.rigid.solids import Box, Part, Sheet, Sphere
from busk.rigid.tuples import ZERO, minus, plus, times, turned

_LEAST_M, _MOST_M = 1e-4, 1e4  # DIMPLE gives the first to a side that is not positive
_MOST_HARD_TRIANGLES, _MOST_PARTS = 20_000, 256
ANY = motion.BOOK | surfaces.BOOK
sphere, prism, mesh, scaling = Book[Body](), Book[Body](), Book[Body](), Book[Body](origin="busk")
sheet = Book[Body](origin="busk")
dimple, added = Book[Space](), Book[Space](origin="busk")


def _length_m(length_m: float) -> float:
    return within(length_m, 1e-6, _MOST_M) if length_m >= 1e-6 else _LEAST_M


def _size_m(size_m: Vector) -> Vector:
    return _length_m(size_m[0]), _length_m(size_m[1]), _length_m(size_m[2])


sphere.value(
    "/radius",
    "f",
    "As in DIMPLE, it moves with its earlier mass until `/mass` or `/density` follows.",
    lambda body: body.shape.radius_m,
    lambda body, radius_m: body.reshape(Sphere(radius_m=_length_m(radius_m)), keeps_motion=True),
)
prism.value(
    "/size",
    "fff",
    "Its full lengths. The density is kept, so the mass changes.",
    lambda body: body.shape.size_m,
    lambda body, size_m: body.reshape(Box(size_m=_size_m(size_m))),
)


def stretch_mesh(space: Space, source: Meshes, size_m: Vector) -> Meshes:
    sides = sides_of(source[0])
    is_flat = np.less_equal(sides, 1e-6 * max(sides))  # then stretching would only magnify rounding
    scales = np.divide(_size_m(size_m), np.where(is_flat, max(sides), sides)).astype("<f4")
    fine, coarse = (structs.replace(m, vertices_m=(arrays_of(m)[0] * scales).tobytes()) for m in source)
    space.rehearse(fine)
    return fine, coarse


def scale_mesh(space: Space, source: Meshes, metres: float) -> tuple[Vector, Meshes]:
    size_m = times(sides_of(source[0]), within(metres, 1e-9, 1e9))
    return size_m, stretch_mesh(space, source, size_m)


def _resize(body: Body, size_m: Vector, meshes: Meshes | None = None) -> None:
    body.reshape(*meshes or body.space.errands.result(stretch_mesh, body.space, body.source, size_m))
    body.size_m = _size_m(size_m)


mesh.value("/size", "fff", "Stretches its bounding box to these lengths.", lambda body: body.size_m, _resize)


@scaling.command("/scale", "f", "Gives it the file's proportions, with this many metres to the file's unit.")
def _scale(body: Body, metres: float) -> None:
    _resize(body, *body.space.errands.result(scale_mesh, body.space, body.source, metres))


def _sheet_value(path: str, types: str, field: str, meaning: str, low: float, high: float) -> None:
    def write(body: Body, given: Any) -> None:
        checked = (
            tuple(within(part, low, high) for part in given) if len(types) > 1 else within(given, low, high)
        )
        body.reshape(structs.replace(body.shape, **{field: checked}))

    sheet.value(
        path, types, f"{meaning}, from {low:g} to {high:g}.", lambda body: getattr(body.shape, field), write
    )


_sheet_value("/size", "ff", "size_m", "Its lengths along x and y", 0.01, 100)
_sheet_value("/sheet/masses", "i", "n_across", "How many lie along each side", 4, 48)
_sheet_value("/sheet/stiffness", "f", "stiffness_n_per_m", "At its middle, in N/m", 1, 10_000)
_sheet_value("/sheet/damping", "f", "damping_ratio", "As a share of the critical", 0, 2)
_sheet_value("/sheet/plasticity", "f", "plasticity", "The share of a dent that stays", 0, 1)

OWN = {"sphere": sphere, "prism": prism, "mesh": mesh | scaling, "sheet": sheet}
_TABLES = {kind: ANY | book for kind, book in OWN.items()}


@dimple.command("/world/sphere/create", ["sfff", "s"], "A name and a position. Its radius is 0.01.")
def _create_sphere(space: Space, name: str, *position_m: float) -> None:
    Body(space, name, _TABLES["sphere"], place_m(position_m)).reshape(Sphere(radius_m=0.01))


@dimple.command("/world/prism/create", ["sfff", "s"], "A name and a position. Its sides are 0.01.")
def _create_prism(space: Space, name: str, *position_m: float) -> None:
    Body(space, name, _TABLES["prism"], place_m(position_m)).reshape(Box(size_m=(0.01, 0.01, 0.01)))


def load_mesh(space: Space, file: str) -> tuple[Meshes, Vector, Meshes]:
    """As it was read; and the size that DIMPLE gives it, with the meshes at that size."""
    fine = read_mesh(space.folders.allow(file))
    source = fine, coarsened(fine, _MOST_HARD_TRIANGLES)
    side_m = min(0.1 / math.hypot(*sides_of(fine)), _MOST_M)
    return source, (side_m, side_m, side_m), stretch_mesh(space, source, (side_m, side_m, side_m))


@dimple.command(
    "/world/mesh/create",
    ["ssfff", "ss"],
    "A name, an `.obj`, `.3ds` or `.stl` file, and a position. Follow it with `/size` or `/scale`.",
)
def _create_mesh(space: Space, name: str, file: str, *position_m: float) -> None:
    source, size_m, meshes = space.errands.result(load_mesh, space, file)
    body = Body(space, name, _TABLES["mesh"], place_m(position_m))
    body.source, body.is_parked = source, True
    _resize(body, size_m, meshes)
    body.update_fixing()


@added.command(
    "/world/sheet/create", ["sfff", "s"], "A name and a position: a fixed surface, 0.4 square, that dents."
)
def _create_sheet(space: Space, name: str, *position_m: float) -> None:
    body = Body(space, name, _TABLES["sheet"], place_m(position_m))
    body.reshape(Sheet(size_m=(0.4, 0.4)))
    body.update_fixing()


@added.command(
    "/world/compound/create",
    "sss+",
    "A name, then objects, which become its parts as they stand. Its position is their centre of mass.",
)
def _create_compound(space: Space, name: str, *names: str) -> None:
    members = _members(space, names)
    if name not in names:
        free_address(space, name)
    masses_kg = [member.mass_kg for member in members]
    bulk = joint_bulk([m.bulk for m in members], [m.state[:2] for m in members], masses_kg)
    parts = [_carried(part, m, bulk.center_m) for m in members for part in m.solid.parts]
    hard_parts = [_carried(part, m, bulk.center_m) for m in members for part in m.hard_parts]
    for member in members:
        motion.destroy(member)
    body = Body(space, name, ANY, bulk.center_m)
    body.bulk = bulk._replace(center_m=ZERO)
    body.set_parts(parts, hard_parts)
    body.weigh(sum(masses_kg))


def _members(space: Space, names: tuple[str, ...]) -> list[Body]:
    for name in names:
        if name not in space.bodies:
            raise BuskError(f'there is no object "{printable(name)}". Create each part first.')
        if space.bodies[name].constraints or isinstance(space.bodies[name].shape, Sheet):
            raise BuskError(
                f'"{printable(name)}" is a sheet or is constrained. Join free objects, then constrain them.'
            )
    members = [space.bodies[name] for name in dict.fromkeys(names)]
    if sum(len(member.hard_parts) for member in members) > _MOST_PARTS:
        raise BuskError(f"a compound has at most {_MOST_PARTS} parts. Use a mesh.")
    return members


def _carried(part: Part, owner: Body, origin_m: Vector) -> Part:
    state = owner.state
    return structs.replace(
        part,
        position_m=minus(plus(state.position_m, turned(state.rotation, part.position_m)), origin_m),
        rotation=tuple(compose(np.array(state.rotation), np.array(part.rotation)).tolist()),
    )


BOOK = dimple | added
