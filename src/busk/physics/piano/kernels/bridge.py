"""The bridge, which every string pushes and which pushes every string back.

It is a resistance, so it can only take energy. Strings that move together lose theirs quickly, and the
slow remainder is the aftersound (Weinreich 1977, from memory). Strings at rest are set going: sympathy.

Within a tick the strings are linear. So their force is what they would make on a still bridge, plus their
echo of the bridge's own motion, and that triangular system is solved exactly.
"""

from busk.core.jit import kernel, vector_kernel
from busk.core.units import TICK_SAMPLES, Array
from busk.physics.kernels.lanes import load, store
from busk.physics.kernels.tables import LANES
from busk.physics.piano.kernels.tables import N_ZONES, TAPS


@kernel
def add_echo(echo: Array, padded: Array) -> None:
    for start in range(0, TAPS, LANES):
        store(padded[TAPS + start :], load(padded[TAPS + start :]) + load(echo[start:]))


@kernel
def move_bridge(signals: Array, echoes: Array) -> None:
    """From each zone's free force, find the bridge's motion and each zone's true force."""
    motion = signals[N_ZONES]
    for zone in range(N_ZONES):
        add_echo(echoes[zone, TAPS:], echoes[N_ZONES])
        for sample in range(TICK_SAMPLES):
            motion[sample] -= signals[zone, sample]
    _solve(motion, echoes[N_ZONES, TAPS:])
    for zone in range(N_ZONES):
        for start in range(0, TAPS, LANES):
            force = load(signals[zone, start:])
            for sample in range(TICK_SAMPLES):
                force += load(echoes[zone, TAPS + start - sample :]) * motion[sample]
            store(signals[zone, start:], force)


@vector_kernel
def _solve(motion: Array, echo: Array) -> None:
    for sample in range(TICK_SAMPLES):
        value = motion[sample]
        for earlier in range(sample):
            value -= motion[earlier] * echo[sample - earlier]
        motion[sample] = value / (1 + echo[0])
