"""What is under a piano's lid and stays still: the soundboard, bridges, iron plate and strings."""

from itertools import pairwise

import numpy as np

from busk.core.keyboard import N_KEYS, PITCHES
from busk.core.mesh import Material, Mesh, merge
from busk.core.shapes import lathe, loft, rod
from busk.core.units import Array
from busk.instruments.looks.materials import BLACK_STEEL, CHROME, COPPER, MAPLE
from busk.instruments.looks.piano_case import FRONT_M, HUB_M, SIDE_M, WALL_M, outline_m
from busk.instruments.looks.piano_joinery import GILT, RED_FELT, SPRUCE, faired, inset, moulding, plank, sheet
from busk.physics.piano.scale import LENGTH_M, N_STRINGS, STRIKE_SHARE

STRIKE_Y_M, BOARD_Z_M, PLATE_Z_M = 0.53, 0.095, 0.135
_IS_BASS = N_STRINGS < 3  # these are wound, and cross over the rest
_BREAKS = np.array([int(_IS_BASS.sum()), 50, 69])  # the keys that have a strut of the plate before them
_SLOTS = np.arange(N_KEYS) + 2 * np.searchsorted(_BREAKS, np.arange(N_KEYS), "right")
STRIKE_M = np.column_stack(
    [-0.61 + 1.25 * _SLOTS / _SLOTS[-1], np.full(N_KEYS, STRIKE_Y_M), np.where(_IS_BASS, 0.165, 0.146)]
)
_SLANT = np.where(
    _IS_BASS, np.interp(PITCHES, (21, 40), (0.2, 0.25)), np.interp(PITCHES, (41, 72), (-0.14, 0))
)
ALONG = np.column_stack([np.sin(_SLANT), np.cos(_SLANT), np.zeros(N_KEYS)])
_BRIDGE_M = STRIKE_M + ALONG * ((1 - STRIKE_SHARE) * LENGTH_M)[:, None]
# The edge of the plate's opening, with a point for each of the rim's.
_OPENING_M = faired(
    [
        *((0.675, 0.59), (0.66, 0.64), (0.46, 0.7), (0.2, 0.87), (0.03, 1.2), (0.07, 1.66)),
        *((-0.04, 1.88), (-0.3, 2.02), (-0.58, 1.95), (-0.65, 1.78), (-0.65, 1.6)),
    ]
)
_PORTS_M = [
    (0.56, 0.79, 0.04),
    (0.41, 0.88, 0.048),
    (0.27, 1.0, 0.052),
    (0.17, 1.17, 0.048),
    (0.13, 1.34, 0.036),
]


def harp() -> list[Mesh]:
    board_m = inset(outline_m(STRIKE_Y_M), WALL_M - 0.002)
    return [sheet(board_m, HUB_M, BOARD_Z_M, SPRUCE), *_bridges(), *_plate(), *_strings()]


def _bridges() -> list[Mesh]:
    meshes = []
    for ends_m in _BRIDGE_M[_IS_BASS], _BRIDGE_M[~_IS_BASS]:
        spine_m = faired([*ends_m[:-1:5], ends_m[-1]], 1)
        meshes += [_bar(a, b, 0.014, BOARD_Z_M, MAPLE) for a, b in pairwise(spine_m - [0, 0, 0.002])]
    return meshes


def _plate() -> list[Mesh]:
    inner_m, front_m = SIDE_M - WALL_M, STRIKE_Y_M - 0.03  # the hammers come up behind this
    opening_m = np.concatenate([[(0.675, front_m)], _OPENING_M, [(-0.65, front_m)]])
    lip_m = [(-0.016, PLATE_Z_M), (-0.012, PLATE_Z_M + 0.006), (-0.004, PLATE_Z_M + 0.006), (0, PLATE_Z_M)]
    meshes = [
        sheet(inset(outline_m(FRONT_M), WALL_M - 0.002), opening_m, PLATE_Z_M, GILT),
        moulding(opening_m, [*lip_m, (0, PLATE_Z_M - 0.02)], GILT),
        *plank((-inner_m, inner_m), (0.445, 0.465), (PLATE_Z_M, PLATE_Z_M + 0.009), RED_FELT),
        *plank((0.1, inner_m), (front_m - 0.025, front_m), (0.148, 0.182), GILT),  # the capo bar
    ]
    for x_m, y_m, radius_m in _PORTS_M:
        rim_m = np.array([(1.25, 0), (1.18, 0.1), (1.05, 0.1), (1, 0.01)]) * radius_m
        hole = lathe([(radius_m, 0.001), (0, 0.001)], SPRUCE, 20, [0.12, 0.4])
        meshes += [mesh.shifted((x_m, y_m, PLATE_Z_M)) for mesh in (lathe(rim_m, GILT, 20), hole)]
    starts_m = [STRIKE_M[0] - [0.035, 0, 0], *((STRIKE_M[_BREAKS] + STRIKE_M[_BREAKS - 1]) / 2)]
    for start_m, along in zip(starts_m, ALONG[[0, *(_BREAKS - 1)]], strict=True):
        ends_m = start_m + np.outer((-0.14, _to_opening_m(start_m, along) + 0.05), along)
        ends_m[:, 2] = 0.195, 0.172
        meshes.append(_bar(ends_m[0], ends_m[1], 0.009, 0.15, GILT))
        meshes += [rod((x, y, PLATE_Z_M), (x, y, z + 0.003), 0.016, GILT, 12) for x, y, z in ends_m]
    return meshes


def _strings() -> list[Mesh]:
    meshes = []
    for key, (strike_m, along, count) in enumerate(zip(STRIKE_M, ALONG, N_STRINGS, strict=True)):
        hitch_m = strike_m + along * (_to_opening_m(strike_m, along) + 0.028)
        radius_m = float(np.interp(key, (0, 7, 8, 19, 20), (0.003, 0.0024, 0.0018, 0.0013, 0.0007)))
        for string in range(count):
            aside_m = np.array([(string - (count - 1) / 2) * (0.0034 + _IS_BASS[key] * 0.0016), 0, 0])
            pin_m = strike_m + aside_m - along * (0.105 + 0.02 * string + 0.06 * (key % 2))
            meshes.append(rod(pin_m, hitch_m + aside_m, radius_m, COPPER if _IS_BASS[key] else CHROME, 3))
            meshes.append(_pin(pin_m, 0.0032, 0.016, CHROME))
        meshes.append(_pin(hitch_m, 0.003, 0.004, BLACK_STEEL))
    return merge(meshes)


def _pin(string_m: Array, radius_m: float, over_m: float, material: Material) -> Mesh:
    return rod((*string_m[:2], PLATE_Z_M), np.add(string_m, (0, 0, over_m)), radius_m, material, 5)


def _bar(start_m: Array, end_m: Array, half_m: float, bottom_m: float, material: Material) -> Mesh:
    """Standing on edge, with its top from one point to the other."""
    x, y, _ = end_m - start_m
    right_m = half_m * np.array([y, -x, 0]) / np.hypot(x, y)
    sections_m = []
    for top_m in start_m, end_m:
        foot_m, shoulder_m = np.append(top_m[:2], bottom_m), top_m - [0, 0, 0.004]
        half = [(foot_m, 1), (shoulder_m, 1), (top_m, 0.6)]
        sections_m.append([p - k * right_m for p, k in half] + [p + k * right_m for p, k in half[::-1]])
    return loft(sections_m, material)


def _to_opening_m(start_m: Array, along: Array) -> float:
    """How far a line from the hammers runs before it is over the plate again."""
    offsets_m = _OPENING_M - start_m[:2]
    aside_m, ahead_m = offsets_m @ (along[1], -along[0]), offsets_m @ along[:2]
    past = int(np.argmax(aside_m < 0))
    return float(np.interp(0, aside_m[[past, past - 1]], ahead_m[[past, past - 1]]))
