"""Where a piano's keys and pedals are. The planner, the hands, the action and the picture all read this.

The frame is the piano's: its origin is at the middle of the keyboard's front edge, level with the white
keys' tops, with +x towards the treble, +y away from the player and +z up. Sizes are a modern grand's.
"""

from typing import Literal, get_args

import numpy as np

from busk.core.units import Array

LOWEST_PITCH, HIGHEST_PITCH, N_KEYS = 21, 108, 88
PITCHES = np.arange(LOWEST_PITCH, HIGHEST_PITCH + 1)

WHITE_WIDTH_M = 0.0235  # from one white key to the next
WHITE_LENGTH_M = 0.150
BLACK_WIDTH_M = 0.011
BLACK_FRONT_M = 0.052  # where the black keys begin
BLACK_HEIGHT_M = 0.012
DIP_M = 0.010  # of any key, at its own front
LEVER_M = 0.26  # from a key's own front to the pin that it rocks on

PianoPedal = Literal["soft", "sostenuto", "sustain"]
PIANO_PEDALS: tuple[PianoPedal, ...] = get_args(PianoPedal)  # from left to right
PEDAL_X_M = (-0.10, 0.0, 0.10)
PEDAL_Y_M = 0.17  # where the foot's ball presses
PEDAL_HEIGHT_M = 0.06  # of that place over the floor, at rest
PEDAL_TRAVEL_M = 0.02

_WHITES = (0, 2, 4, 5, 7, 9, 11)
# Between the black keys, five keys share the width of C to E, and seven that of F to B.
_TAILS = np.concatenate([(np.arange(5) + 0.5) * 3 / 5, 3 + (np.arange(7) + 0.5) * 4 / 7])
_HEADS = np.array([_WHITES.index(step) + 0.5 if step in _WHITES else _TAILS[step] for step in range(12)])
_MIDDLE = 7 * 1 + 5 + 26  # in white keys from pitch 0: A0 is the sixth of its octave, and there are 52


def _x_m(within_octave: Array) -> Array:
    return np.asarray((7 * (PITCHES // 12) + within_octave[PITCHES % 12] - _MIDDLE) * WHITE_WIDTH_M)


# Each is indexed by the key, which is the pitch less LOWEST_PITCH.
IS_BLACK = ~np.isin(PITCHES % 12, _WHITES)
HEAD_X_M = _x_m(_HEADS)  # the middle of its front
TAIL_X_M = _x_m(_TAILS)  # its middle among the black keys
FRONT_Y_M = IS_BLACK * BLACK_FRONT_M
TOP_Z_M = IS_BLACK * BLACK_HEIGHT_M


def key_name(pitch: int) -> str:
    """Its target, in a note table and a GLB."""
    return f"key_{pitch}"
