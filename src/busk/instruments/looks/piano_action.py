"""A piano's keys, hammers and dampers at rest, in the piano's frame, and the points that they move about."""

import numpy as np

from busk.core import keyboard
from busk.core.keyboard import BLACK_FRONT_M, BLACK_WIDTH_M, HEAD_X_M, IS_BLACK, N_KEYS, TAIL_X_M
from busk.core.mesh import Mesh
from busk.core.shapes import box, loft
from busk.instruments.looks.materials import FELT, HICKORY
from busk.instruments.looks.piano_harp import ALONG, STRIKE_M
from busk.instruments.looks.piano_joinery import EBONY, IVORY, panel
from busk.physics.piano.kernels.action import BLOW_M

GAP_M = 0.001  # between neighbouring keys
KEY_BACK_M = keyboard.WHITE_LENGTH_M + 0.015  # under the fallboard
SHANK_M, DAMPER_LIFT_M = 0.13, 0.009
_HEAD_M = 0.05  # from the shank up to the felt's crown

KEY_PINS_M = np.column_stack([TAIL_X_M, keyboard.FRONT_Y_M + keyboard.LEVER_M, np.full(N_KEYS, -0.015)])
HAMMER_PINS_M = STRIKE_M - [0, SHANK_M, BLOW_M + _HEAD_M]
DAMPERS_M = STRIKE_M + 0.06 * ALONG


def key(index: int) -> list[Mesh]:
    return [_black_key(index)] if IS_BLACK[index] else _white_key(index)


def _white_key(index: int) -> list[Mesh]:
    """Notched for the black key on either side, and with a lip over its front."""
    sides = []
    for side in (1, -1):
        edge_m = HEAD_X_M[index] + side * (keyboard.WHITE_WIDTH_M - GAP_M) / 2
        points_m = [(edge_m, 0.0), (edge_m, KEY_BACK_M)]
        if 0 <= index + side < N_KEYS and IS_BLACK[index + side]:
            tail_m, notch_m = (
                TAIL_X_M[index + side] - side * (BLACK_WIDTH_M / 2 + GAP_M),
                BLACK_FRONT_M - GAP_M,
            )
            points_m[1:] = [(edge_m, notch_m), (tail_m, notch_m), (tail_m, KEY_BACK_M)]
        sides += points_m[::side]
    outline_m, hub_m = np.array(sides), (TAIL_X_M[index], BLACK_FRONT_M / 2)
    body_m = np.maximum(outline_m, (-np.inf, 0.0015))
    return panel(outline_m, (-0.002, 0), IVORY, 0.0007, hub_m) + panel(
        body_m, (-0.023, -0.0015), IVORY, 0.0003, hub_m
    )


def _black_key(index: int) -> Mesh:
    top_m, sections_m = keyboard.BLACK_HEIGHT_M, []
    for z_m, side_m, front_m in (
        (-0.02, 0, 0),
        (0.001, 0, 0),
        (top_m - 0.001, 0.0007, 0.004),
        (top_m, 0.0015, 0.0055),
    ):
        left_m, right_m = TAIL_X_M[index] + np.array([-1, 1]) * (BLACK_WIDTH_M / 2 - side_m)
        y_m = BLACK_FRONT_M + front_m
        sections_m.append(
            [(left_m, y_m, z_m), (right_m, y_m, z_m), (right_m, KEY_BACK_M, z_m), (left_m, KEY_BACK_M, z_m)]
        )
    return loft(sections_m, EBONY)


def hammer(index: int) -> list[Mesh]:
    half_m = float(np.interp(index, (0, N_KEYS), (0.018, 0.009)))
    egg = [
        (-0.5, 0.25),
        (0.5, 0.25),
        (1, 0.55),
        (0.75, 0.87),
        (0.25, 1),
        (-0.25, 1),
        (-0.75, 0.87),
        (-1, 0.55),
    ]
    felt_m = [[(x_m, SHANK_M + y * half_m, z * _HEAD_M) for y, z in egg] for x_m in (-0.005, 0.005)]
    wood = (
        box((0, SHANK_M / 2, 0), (0.005, SHANK_M, 0.005), HICKORY),
        box((0, SHANK_M, 0.003), (0.009, 0.008, 0.03), HICKORY),
    )
    return [mesh.shifted(HAMMER_PINS_M[index]) for mesh in (loft(felt_m, FELT), *wood)]


def damper(index: int) -> list[Mesh]:
    half_m = float(np.interp(index, (0, 68), (0.04, 0.018)))
    arch = [(-1, 0.01), (1, 0.01), (1, 0.017), (0.6, 0.024), (-0.6, 0.024), (-1, 0.017)]
    head = loft([[(x_m, y * half_m, z_m) for y, z_m in arch] for x_m in (-0.0055, 0.0055)], EBONY)
    x, y, _ = ALONG[index]
    axes = np.array([(y, -x, 0), (x, y, 0), (0, 0, 1)])
    return [
        mesh.placed(axes, DAMPERS_M[index])
        for mesh in (head, box((0, 0, 0.005), (0.01, 1.9 * half_m, 0.01), FELT))
    ]
