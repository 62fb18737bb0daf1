"""Modes left to themselves: ringing, being weighed, and being retuned."""

from typing import Any

from busk.core.jit import kernel
from busk.core.units import TICK_SAMPLES, Array
from busk.physics.kernels.lanes import FOLDED, add_folded, load, root, spread, store, total, zero_below
from busk.physics.kernels.tables import Record

STILL = 1e-12  # a mode this small holds 1e-24 J, and its square is still far from denormal


@kernel
def ring_freely(groups: Array, motions: Array, piece: Record, sums: Array, out: Array, channel: int) -> None:
    """Advance an untouched piece by a tick, one group at a time so that the group stays in registers."""
    for index in range(piece.first_group, piece.stop_group):
        group, motion = groups[index], motions[index]
        if motion.energy_j == 0:
            continue
        loss = load(group.loss) + motion.loss
        pull = (1 - loss) * load(group.stiffness) * motion.stretch
        carry = 1 - 2 * loss - pull  # with x' substituted, the two updates below need not wait for each other
        gain = load(group.gain)  # scaling the state by it saves a multiplication in every sample
        x, v = load(motion.position) * gain, load(motion.velocity) * gain
        for sample in range(TICK_SAMPLES):
            x, v = x + v, carry * v - pull * x
            add_folded(sums[sample], v)
        unscale = 1 / gain
        store(motion.position, x * unscale)
        store(motion.velocity, v * unscale)
    for sample in range(TICK_SAMPLES):
        pressure = sums[sample, 0]
        for lane in range(1, FOLDED):
            pressure += sums[sample, lane]
        out[sample, channel] = pressure
    for sample in range(TICK_SAMPLES):
        for lane in range(FOLDED):
            sums[sample, lane] = 0


@kernel
def energies(stiffness: Any, x: Any, v: Any) -> Any:
    middle = x + 0.5 * v
    return (0.5 - 0.125 * stiffness) * v * v + 0.5 * stiffness * middle * middle


@kernel
def weigh(group: Record, motion: Record) -> None:
    """Measure a group's energy and its loudness."""
    x, v = zero_below(load(motion.position), STILL), zero_below(load(motion.velocity), STILL)
    store(motion.position, x)
    store(motion.velocity, v)
    each, gain = energies(load(group.stiffness) * motion.stretch, x, v), load(group.gain)
    motion.energy_j = total(each)
    motion.level_pa2 = total(each * gain * gain)


@kernel
def retune(group: Record, motion: Record, stretch: float) -> None:
    """Change a group's stiffness, keeping each mode's kinetic and potential energy as they are."""
    stiffness = load(group.stiffness)
    v = load(motion.velocity)
    middle = (load(motion.position) + 0.5 * v) * root(spread(motion.stretch / stretch))
    v = v * root((4 - stiffness * motion.stretch) / (4 - stiffness * stretch))
    store(motion.position, middle - 0.5 * v)
    store(motion.velocity, v)
    motion.stretch = stretch
