"""A cowbell of folded steel. Its flat top is the plane z = 0, and its mouth is towards -y."""

import numpy as np

from busk.core.shapes import box, loft
from busk.core.units import Array
from busk.instruments.cowbell import Cowbell
from busk.instruments.looks.look import Look
from busk.instruments.looks.materials import BLACK_STEEL, CHROME

MOUTH, BACK = -0.3, 0.7  # in lengths from the frame
_CORNERS = np.array([(-1, 0.6), (-0.8, 1), (0.8, 1), (1, 0.6), (1, -0.6), (0.8, -1), (-0.8, -1), (-1, -0.6)])


def cowbell(piece: Cowbell) -> Look:
    mouth, back = _section(MOUTH, 0.3, 0.175), _section(BACK, 0.19, 0.09)
    lip, throat = _section(MOUTH, 0.3, 0.175, wall=0.012), _section(BACK - 0.05, 0.19, 0.09, wall=0.012)
    bell = loft(np.array([throat, lip, mouth, back]) * piece.length_m, BLACK_STEEL)
    return Look([bell, box(clamp_m(piece) - [0, 0.008, 0], (0.022, 0.036, 0.02), CHROME)])


def clamp_m(piece: Cowbell) -> Array:
    """Where a rod passes through the bracket on its closed end."""
    return np.array([0.0, BACK * piece.length_m + 0.024, -0.09 * piece.length_m])


def _section(y: float, half_width: float, half_height: float, wall: float = 0.0) -> Array:
    x, z = (_CORNERS * [half_width - wall, half_height - wall]).T
    return np.column_stack([x, np.full(len(x), y), z - half_height])
