"""A solid's texture, as a row of TEXTURE."""

import math
from typing import NamedTuple

import numpy as np

from busk.rigid.solids import HeightMap, Noise, Solid
from busk.rigid.touch.checks import check_texture
from busk.rigid.touch.kernels.records import HEIGHTS, NOISE_2D, NOISE_3D, SMOOTH

# Both are choices, for a texture level of 1.
MAP_RELIEF_M = 0.001  # from grey to white
NOISE_RELIEF = 0.1  # of the grain
MOST_OCTAVES = 8
_REPORTS = {"none": 0, "impulses": 1, "statistics": 2}


class Relief(NamedTuple):
    kind: int = SMOOTH
    reports: int = 0
    relief_m: float = 0.0
    grain_m: float = 1.0
    seed: int = 0
    n_octaves: int = 0
    heights: int = 0  # the address of the texture's own bytes, which must outlive this
    n_columns: int = 0
    n_rows: int = 0


NO_RELIEF = Relief()


def relief_of(solid: Solid, reach_m: float) -> Relief:
    texture, level = solid.texture, abs(solid.texture_level)
    if texture is None or level == 0:
        return NO_RELIEF
    check_texture(texture, level)
    if isinstance(texture, Noise):
        kind, n_octaves = (
            NOISE_3D if texture.n_dimensions == 3 else NOISE_2D,
            min(max(texture.n_octaves, 1), MOST_OCTAVES),
        )
        relief_m = level * NOISE_RELIEF * texture.grain_m
        return Relief(
            kind, _REPORTS[solid.reports], relief_m, texture.grain_m, texture.seed % 2**24, n_octaves
        )
    return _from_map(texture, level, reach_m)._replace(reports=_REPORTS[solid.reports])


def _from_map(texture: HeightMap, level: float, reach_m: float) -> Relief:
    pixels = np.frombuffer(texture.heights, np.uint8).reshape(-1, texture.n_columns)
    # By Rice's formula, crests are 2 pi times the spread of the heights over that of their slopes apart.
    lines = [each[:: len(each) // 16 + 1].astype(float) for each in (pixels, pixels.T) if each.shape[1] > 1]
    widths = [
        2 * math.pi * (each.std() + 1e-9) / (np.diff(each).std() + 1e-9) / each.shape[1] for each in lines
    ]
    grain_m = math.sqrt(2) * reach_m * min([1.0, *widths])
    return Relief(HEIGHTS, 0, level * MAP_RELIEF_M, grain_m, 0, 0, pixels.ctypes.data, *pixels.shape[::-1])
