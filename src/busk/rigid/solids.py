"""What a free object is, to the hand, the ear and the eye. A `.take` stores these by their fields' names.

An object's frame has its origin at the position that it is given. Arrays are little-endian bytes.
"""

from typing import Literal

import numpy as np
from msgspec import Struct

from busk.core.units import Vector

MOST_SOLIDS = 10_000
Quaternion = tuple[float, float, float, float]  # x, y, z, w
FrictionLaw = Literal["coulomb", "viscous", "stribeck", "bow"]


class _Plain(Struct, frozen=True, kw_only=True, omit_defaults=True):
    pass


class Sphere(_Plain, frozen=True, tag="sphere"):
    radius_m: float


class Box(_Plain, frozen=True, tag="box"):
    size_m: Vector  # its full lengths


class TriangleMesh(_Plain, frozen=True, tag="mesh"):
    """It may be concave, open or thin."""

    vertices_m: bytes  # (n, 3) float32
    triangles: bytes  # (n, 3) int32


class Sheet(_Plain, frozen=True, tag="sheet"):
    """A surface of masses and links in the xy plane, held at its edges, which dents along z."""

    size_m: tuple[float, float]
    n_across: int = 24  # masses along each side
    stiffness_n_per_m: float = 300.0  # at its middle
    damping_ratio: float = 0.1
    plasticity: float = 0.0  # the share of a dent that stays


Shape = Sphere | Box | TriangleMesh | Sheet


class Part(_Plain, frozen=True):
    shape: Shape
    position_m: Vector = (0.0, 0.0, 0.0)  # in the object's frame
    rotation: Quaternion = (0.0, 0.0, 0.0, 1.0)
    color: Vector = (0.55, 0.75, 0.95)


class HeightMap(_Plain, frozen=True, tag="heights"):
    """It covers each face of a box once, and wraps round any other shape."""

    n_columns: int
    heights: bytes  # (n_rows, n_columns) uint8
    picture: bytes = b""  # a PNG or a JPEG, for the eye


class Noise(_Plain, frozen=True, tag="noise"):
    n_dimensions: Literal[2, 3]  # laid over each face, or filling space so that it runs on round corners
    seed: int = 0
    grain_m: float = 0.01
    n_octaves: int = 2


class ModelFile(_Plain, frozen=True):
    """A `.model` or an `.mdl` file, with what it holds, so that a take needs no other file."""

    name: str
    text: str
    dialect: str = ""  # of a solid's `.mdl` file, where its text does not show that


class Solid(_Plain, frozen=True):
    parts: tuple[Part, ...]  # several make a compound
    mass_kg: float
    is_fixed: bool = False
    is_visible: bool = True
    # In its own frame, the second row by row about the first. Without them it is taken to be uniform.
    center_m: Vector | None = None
    inertia_kg_m2: tuple[float, ...] | None = None
    # To the hand.
    stiffness_n_per_m: float = 1000.0
    static_friction: float = 0.0
    dynamic_friction: float = 0.0
    friction_law: FrictionLaw = "coulomb"
    texture: HeightMap | Noise | None = None
    texture_level: float = 1.0
    reports: Literal["none", "impulses", "statistics"] = "none"  # of its texture's micro-collisions
    # To the ear. With neither, it is silent.
    material: str = ""
    model: ModelFile | None = None


# A solid as the rigid bodies' latest step left it.
MOTION = np.dtype(
    [
        ("slot", "<i4"),
        ("position_m", "<f4", 3),
        ("rotation", "<f4", 4),
        ("velocity_m_s", "<f4", 3),
        ("spin_rad_s", "<f4", 3),
    ]
)

# Two solids that pushed on each other during that step, where at least one can sound.
CONTACT = np.dtype(
    [
        ("slots", "<i4", 2),
        ("place_m", "<f4", 3),  # in the world
        ("normal", "<f4", 3),  # out of the first
        ("impulse_n_s", "<f4"),  # along the normal, over the step
        ("closing_m_s", "<f4"),  # before the step, if they were apart until then; else 0
        ("sliding_m_s", "<f4"),  # of one surface over the other
        ("rolling_m_s", "<f4"),  # of the place of contact over the surfaces
    ]
)
