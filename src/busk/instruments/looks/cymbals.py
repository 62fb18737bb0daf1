"""Lathed bronze plates, and the felts and nuts that hold them."""

import numpy as np

from busk.core.mesh import Mesh
from busk.core.shapes import box, lathe, rod
from busk.instruments.cymbals import Cymbal, HiHat
from busk.instruments.looks.look import Look
from busk.instruments.looks.materials import BRONZE, CHROME, RUBBER
from busk.instruments.piece import Face

SIDES = 56
RINGS = 22
THICKNESS_M = 0.0016  # more than a real plate's, so that its edge shows
TILTER_M = 0.085  # from the top of the bell down to the joint that sets the tilt


def cymbal(piece: Cymbal) -> Look:
    top_m = piece.face().height_m(0.0)
    seat = [
        _upright(top_m - TILTER_M, top_m + 0.034, 0.004),
        _upright(top_m - 0.032, top_m - 0.022, 0.013),
        box((0, 0, top_m + 0.023), (0.04, 0.005, 0.012), CHROME),
    ]
    return Look([_plate(piece.face()), *_felts(top_m)], seat)


def hihat(piece: HiHat) -> Look:
    face = piece.face()
    top_m = face.height_m(0.0)
    clutch = [
        _upright(top_m + 0.012, top_m + 0.05, 0.009),
        rod((0, 0, top_m + 0.04), (0.024, 0, top_m + 0.04), 0.003, CHROME),
        box((0.027, 0, top_m + 0.04), (0.005, 0.026, 0.011), CHROME),
        _upright(-top_m - 0.06, top_m + 0.1, 0.003),
    ]
    bottom_plate = _plate(face).placed(np.diag([1.0, -1.0, -1.0]), (0, 0, -2 * THICKNESS_M))
    cup = rod((0, 0, -top_m - 0.022), (0, 0, -top_m), 0.024, RUBBER, 16)
    return Look([_plate(face), *_felts(top_m), *clutch], [bottom_plate, cup])


def _plate(face: Face) -> Mesh:
    """The top is the surface that sticks meet. Rings of brighter and duller metal are the lathe's marks."""
    radii_m = np.union1d(np.linspace(0, face.radius_m, RINGS).round(6)[:-1], face.radii_m.round(6))[::-1]
    top_m = np.column_stack([radii_m, np.interp(radii_m, face.radii_m, face.heights_m)])
    underside_m = np.column_stack([face.radii_m, face.heights_m - THICKNESS_M])
    marks = np.random.default_rng(round(face.radius_m * 1e4)).uniform(0.72, 1.0, len(top_m))
    tints = np.concatenate([np.full(len(underside_m), 0.85), marks])
    return lathe(np.concatenate([underside_m, top_m]), BRONZE, SIDES, tints)


def _felts(top_m: float) -> list[Mesh]:
    return [rod((0, 0, top_m - 0.02), (0, 0, top_m + 0.012), 0.016, RUBBER, 16)]


def _upright(bottom_m: float, top_m: float, radius_m: float) -> Mesh:
    return rod((0, 0, bottom_m), (0, 0, top_m), radius_m, CHROME)
