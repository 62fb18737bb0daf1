"""A keyboard of bars on its frame, with its tubes; and its mallets."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from busk.body.grips import STICK_REACH_M
from busk.core.mesh import Material, Mesh
from busk.core.nature import SOUND_M_S
from busk.core.pose import X, Y, Z
from busk.core.shapes import box, circle, lathe, loft, rod
from busk.core.units import Array
from busk.instruments.looks.materials import (
    ALLOY,
    BAMBOO,
    BLACK_STEEL,
    CHROME,
    FELT,
    LENGTHWISE,
    MAPLE,
    RUBBER,
)
from busk.instruments.percussion.bars import Bar, Glockenspiel, Keyboard, Marimba, Vibraphone
from busk.physics.bar import NODE

PADAUK = Material("padauk", "#7c4330", roughness=0.4, clearcoat=0.6, grain=LENGTHWISE)
ALUMINIUM = Material("aluminium", "#d5d8dc", roughness=0.36, metallic=0.85)
ANODISED = Material("anodised", "#d9bd84", roughness=0.3, metallic=1.0)
_BARS = {Marimba: PADAUK, Vibraphone: ALUMINIUM, Glockenspiel: ALUMINIUM}
_HEADS = {
    Marimba: Material("yarn", "#2f62b0", roughness=1.0),
    Vibraphone: Material("cord", "#b52a2a", roughness=0.9),
    Glockenspiel: Material("nylon", "#22252a", roughness=0.3),
}
_RAIL_M, _CHEEK_M, _WHEEL_M = 0.045, 0.035, 0.035
_LOWEST_M = 0.16  # over the floor; a longer tube is folded out of sight


def keyboard(piece: Keyboard, height_m: float) -> list[Mesh]:
    """In its own frame, which is so far over the floor."""
    bars = list(piece.bars().values())
    timber = MAPLE if isinstance(piece, Marimba) else BLACK_STEEL
    meshes = [_bar(bar, _BARS[type(piece)]) for bar in bars]
    meshes += [_tube(bar, height_m, isinstance(piece, Glockenspiel)) for bar in bars if piece.tubes]
    ends_m = [
        bars[0].position_m[0] - bars[0].width_m - 0.02,
        bars[-1].position_m[0] + bars[-1].width_m + 0.02,
    ]
    for is_back in (False, True):
        row = [bar for bar in bars if bar.is_accidental == is_back]
        for node in (-NODE, NODE):
            meshes += _rail(row, node, ends_m, timber)
    for x_m, bar in zip(ends_m, (bars[0], bars[-1]), strict=True):
        meshes += _trestle(x_m, bar.length_m, height_m, timber)
    left_m, right_m = (x_m * X + (0.13 - height_m) * Z for x_m in ends_m)
    meshes.append(rod(left_m, right_m, 0.016, BLACK_STEEL))
    if isinstance(piece, Vibraphone):
        meshes.append(box((ends_m[1] - 0.08, 0, -0.17), (0.12, 0.12, 0.09), BLACK_STEEL))  # the motor
    return meshes


def damper(piece: Keyboard) -> list[Mesh]:
    """The felt under the inner ends of both rows."""
    width_m = float(np.ptp([bar.position_m[0] for bar in piece.bars().values()])) + 0.04
    return [box(-(piece.MAKE.thickness_m + 0.006) * Z, (width_m, 0.05, 0.012), FELT)]


def pedal(ball_m: Array, hinge_m: Array) -> list[Mesh]:
    """From its hinge on the keyboard's stretcher: a wide tread under the foot's ball."""
    tread_m = ball_m - hinge_m - 0.006 * Z
    knee_m = tread_m * (0, 1, 1) + 0.16 * Y
    arms = [
        rod(start_m, end_m, 0.009, CHROME)
        for start_m, end_m in ((tread_m * (0, 1, 1), knee_m), (knee_m, 0 * Z))
    ]
    return [box(tread_m * (0.5, 1, 1), (0.42, 0.06, 0.012), RUBBER), *arms]


def mallet(piece: Keyboard) -> list[Mesh]:
    """Along z, with its fulcrum at the origin."""
    shaft_m = [(0, -0.1), (0.0055, -0.099), (0.0058, 0.04), (0.0035, STICK_REACH_M)]
    head_m = piece.MAKE.head_radius_m * circle(np.linspace(-np.pi / 2, np.pi / 2, 11))[:, :2]
    return [lathe(shaft_m, BAMBOO, 12), lathe(head_m + np.array([0, STICK_REACH_M]), _HEADS[type(piece)], 18)]


def _bar(bar: Bar, material: Material) -> Mesh:
    """Arched underneath, if that is how it is tuned."""
    thickness_m, half_m = bar.make.thickness_m, bar.width_m / 2
    alongs = np.array([-1, -0.5, -0.35, -0.15, 0.15, 0.35, 0.5, 1])
    depths_m = thickness_m * (1 - 0.55 * bar.make.is_end_struck * np.maximum(1 - (2 * alongs) ** 2, 0))
    sections_m = [
        [(x_m, along * bar.length_m / 2, z_m) for x_m, z_m in corners]
        for along, depth_m in zip(alongs, depths_m, strict=True)
        for corners in [[(-half_m, 0), (half_m, 0), (half_m, -depth_m), (-half_m, -depth_m)]]
    ]
    plain, (shade, cut) = loft(sections_m, material), np.random.default_rng(bar.pitch).uniform(size=2)
    if material.grain:  # each is from another part of the plank
        uvs = plain.positions_m[:, :2] * (5, 1.5) + cut
        plain = replace(plain, uvs=uvs, tints=np.full(plain.normals.shape, 0.7 + 0.3 * shade))
    return plain.shifted(bar.position_m)


def _tube(bar: Bar, height_m: float, is_plain: bool) -> Mesh:
    """A quarter of a wavelength long."""
    radius_m, top_m = 0.48 * bar.width_m, -bar.make.thickness_m - 0.012
    bottom_m = max(
        top_m - max(SOUND_M_S / (4 * bar.frequency_hz), 0.04), min(_LOWEST_M - height_m, top_m - 0.04)
    )
    profile_m = [
        (0, bottom_m),
        (radius_m, bottom_m),
        (radius_m, top_m),
        (0.9 * radius_m, top_m),
        (0, top_m - 0.03),
    ]
    return lathe(profile_m, ALLOY if is_plain else ANODISED, 12).shifted(bar.position_m)


def _rail(row: list[Bar], node: float, ends_m: list[float], timber: Material) -> list[Mesh]:
    """Under a line of nodes, with the cord that runs through them."""
    nodes_m = np.array([np.add(bar.position_m, node * bar.length_m / 2 * Y) for bar in row])
    xs_m = np.linspace(ends_m[0], ends_m[1], 6)
    path_m = np.column_stack([xs_m, *(np.interp(xs_m, nodes_m[:, 0], nodes_m[:, k]) for k in (1, 2))])
    thickness_m = row[0].make.thickness_m
    corners_m = np.array([(0, -0.008, -_RAIL_M), (0, 0.008, -_RAIL_M), (0, 0.008, 0), (0, -0.008, 0)])
    cord_m = path_m - thickness_m / 2 * Z
    cord = [rod(a_m, b_m, 0.002, RUBBER, 4) for a_m, b_m in pairwise(cord_m)]
    return [loft(path_m[:, None] + corners_m - (thickness_m + 0.004) * Z, timber), *cord]


def _trestle(x_m: float, length_m: float, height_m: float, timber: Material) -> list[Mesh]:
    half_m, foot_m = length_m + 0.01, max(0.8 * length_m, 0.22)
    low_m = 0.1 - height_m
    meshes = [
        box((x_m, 0, -0.045), (_CHEEK_M, 2 * half_m, 0.11), timber),
        box((x_m, 0, low_m + 0.01), (_CHEEK_M, 2 * foot_m + 0.06, 0.05), timber),
    ]
    for side in (-1, 1):
        axle_m = np.array([x_m, side * foot_m, _WHEEL_M - height_m])
        meshes += [
            rod((x_m, side * 0.5 * half_m, low_m), (x_m, side * 0.5 * half_m, -0.08), 0.016, BLACK_STEEL),
            rod(axle_m - 0.011 * X, axle_m + 0.011 * X, _WHEEL_M, RUBBER, 16),
            rod(axle_m, axle_m + 0.06 * Z, 0.014, CHROME),
        ]
    return meshes
