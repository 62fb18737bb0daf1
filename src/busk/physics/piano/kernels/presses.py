"""The bench's loop: fingers that push with a set force."""

import numpy as np

from busk.core.jit import entry_kernel
from busk.core.keyboard import N_KEYS
from busk.core.units import Array
from busk.physics.piano.kernels.action import LET_OFF_M, action_tick
from busk.physics.piano.kernels.tables import PianoModel, PianoState
from busk.physics.piano.kernels.tick import sound_tick

FINGER = np.dtype([("push_n", "f8"), ("hold_n", "f8")])  # until let-off, and from then on


@entry_kernel("physics", "physics/piano")
def run_presses(model: PianoModel, state: PianoState, first: int, fingers: Array, out: Array) -> None:
    """`out` is (n_ticks, TICK_SAMPLES, n_pickups). With no pickups, only the action moves."""
    for tick in range(len(out)):
        for index in range(N_KEYS):
            key, finger = state.keys[index], fingers[index]
            if key.depth_m >= LET_OFF_M:
                finger.push_n = finger.hold_n
            key.force_n = finger.push_n
        if out.shape[2]:
            sound_tick(model, state, first + tick, out[tick])
        else:
            action_tick(model, state, first + tick)
