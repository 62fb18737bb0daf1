"""Footboards, yokes and beaters. A pedal's frame here is on the floor under the foot's ball, +y ahead."""

import numpy as np
from numpy.typing import ArrayLike

from busk.core.mesh import Mesh
from busk.core.pose import unit
from busk.core.shapes import box, rod, slab
from busk.core.units import Array
from busk.instruments.looks.materials import ALLOY, BLACK_STEEL, CHROME, HEAD, RUBBER

HINGE_M = np.array([0.0, -0.21, 0.016])  # at the heel, in the plane of the board's top
BOARD_M = 0.345
AXLE_M = np.array([0.0, 0.115, 0.185])
STRAP_AHEAD_M = 0.108
POST_ASIDE_M = 0.068
FELT_RADIUS_M = 0.024


def board_pitch_rad(ball_height_m: ArrayLike) -> Array:
    """The slope at which the board passes under the foot's ball, at that height over the floor."""
    return np.asarray(np.arctan2(np.asarray(ball_height_m) - HINGE_M[2], -HINGE_M[1]))


def board() -> list[Mesh]:
    """Level, from its hinge."""
    right_m = [(0.032, 0), (0.044, 0.16), (0.044, 0.26), (0.02, BOARD_M)]
    outline_m = right_m + [(-x_m, y_m) for x_m, y_m in reversed(right_m)]
    treads = [box((0, y_m, 0), (0.056, 0.008, 0.001), RUBBER) for y_m in np.linspace(0.04, 0.28, 9)]
    return [
        slab(outline_m, -0.007, 0, ALLOY),
        rod((-0.034, 0, -0.005), (0.034, 0, -0.005), 0.006, CHROME),
        *treads,
    ]


def base() -> list[Mesh]:
    """The plate on the floor, and the heel's rest."""
    return [
        slab([(-0.04, -0.27), (0.04, -0.27), (0.078, 0.14), (-0.078, 0.14)], 0, 0.004, BLACK_STEEL),
        slab([(-0.028, -0.265), (0.028, -0.265), (0.034, -0.216), (-0.034, -0.216)], 0, 0.013, ALLOY),
    ]


def yoke() -> list[Mesh]:
    """Two posts with an axle between them, its cam and its spring."""
    aside_m = np.array([POST_ASIDE_M, 0, 0])
    posts = [
        box(AXLE_M * [1, 1, 0.53] + side * aside_m, (0.012, 0.024, 1.06 * AXLE_M[2]), BLACK_STEEL)
        for side in (-1, 1)
    ]
    spring_m = AXLE_M + 1.25 * aside_m
    return [
        *posts,
        rod(AXLE_M - 1.3 * aside_m, AXLE_M + 1.3 * aside_m, 0.005, CHROME),
        rod(AXLE_M - 0.12 * aside_m, AXLE_M + 0.12 * aside_m, 0.017, BLACK_STEEL, 14),
        rod(spring_m, spring_m * [1, 1, 0.3], 0.006, ALLOY),
    ]


def strap() -> Mesh:
    """A metre of it, hanging from the origin, to be scaled to the gap down to the board."""
    return box((0, 0, -0.5), (0.012, 0.004, 1.0), BLACK_STEEL)


def strap_length_m(pitch_rad: Array) -> Array:
    return np.asarray(AXLE_M[2] - HINGE_M[2] - (STRAP_AHEAD_M - HINGE_M[1]) * np.tan(pitch_rad))


def beater(felt_m: Array) -> list[Mesh]:
    """From a hub at the origin, on an axle along x, to a felt centred here."""
    across_m = np.array([0.02, 0, 0])
    return [
        rod(-0.5 * across_m, 0.5 * across_m, 0.012, CHROME),
        rod(-0.025 * unit(felt_m), felt_m, 0.0032, CHROME),
        rod(felt_m - across_m, felt_m + across_m, FELT_RADIUS_M, HEAD, 16),
    ]


def drive_shaft(start_m: Array, end_m: Array) -> list[Mesh]:
    """What joins the second pedal's axle to its beater's, with a universal joint at each end."""
    step_m = 0.035 * unit(end_m - start_m)
    return [
        rod(start_m, end_m, 0.006, ALLOY, 6),
        rod(start_m, start_m + step_m, 0.01, BLACK_STEEL),
        rod(end_m - step_m, end_m, 0.01, BLACK_STEEL),
    ]
