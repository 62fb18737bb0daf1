"""Modes over a whole tick, one group at a time so that the group stays in registers.

Within a tick the modes are linear, so even a touched piece is run this way. A contact needs only two short
signals: what the surface would do untouched, and its response to an impulse. Once the forces are known,
their motion is added to the free one.
"""

from typing import Any

from busk.core.jit import kernel
from busk.core.units import TICK_SAMPLES, Array
from busk.physics.kernels.lanes import FOLDED, add_folded, load, spread, store, total
from busk.physics.kernels.tables import SAMPLE_S, Record


@kernel
def ring_freely(groups: Array, motions: Array, piece: Record, sums: Array) -> None:
    """Advance a piece with no force on it, and add its sound to `sums`."""
    for index in range(piece.first_group, piece.stop_group):
        motion = motions[index]
        if motion.energy_j > 0:
            gain = load(groups[index].gain)  # scaling the state by it saves a product in every sample
            unscale = 1 / gain
            x, v = _ring(motion, load(motion.position) * gain, load(motion.velocity) * gain, sums)
            store(motion.position, x * unscale)
            store(motion.velocity, v * unscale)


@kernel
def add_force(
    groups: Array, motions: Array, piece: Record, shapes: Array, forces_n: Array, sums: Array
) -> None:
    """Add the motion and the sound that a tick's forces make, at the place with these `shapes`."""
    for index in range(piece.first_group, piece.stop_group):
        motion, gain = motions[index], load(groups[index].gain)
        push = load(shapes[index - piece.first_group]) * load(motion.admittance) * gain * SAMPLE_S
        x = v = spread(0.0)
        for sample in range(TICK_SAMPLES):
            x, v = x + v, load(motion.carry) * v - (load(motion.pull) * x + push * forces_n[sample])
            add_folded(sums[sample], v)
        store(motion.position, load(motion.position) + x / gain)
        store(motion.velocity, load(motion.velocity) + v / gain)


@kernel
def foresee(motions: Array, piece: Record, shapes: Array, sums: Array, velocities_m_s: Array) -> float:
    """Return a surface's height now, and write its velocity: now, then after each sample with no force."""
    x_sum = v_sum = spread(0.0)
    for index in range(piece.first_group, piece.stop_group):
        motion, shape = motions[index], load(shapes[index - piece.first_group])
        if motion.energy_j > 0:
            x, v = load(motion.position) * shape, load(motion.velocity) * shape
            x_sum, v_sum = x_sum + x, v_sum + v
            _ring(motion, x, v, sums)
    velocities_m_s[0] = total(v_sum)
    collect(sums, velocities_m_s[1:])
    return float(total(x_sum + 0.5 * v_sum) * SAMPLE_S)


@kernel
def respond(motions: Array, piece: Record, here: Array, there: Array, sums: Array, per_kg: Array) -> None:
    """Write the velocity `here` after a unit impulse `there`: at once, then after each sample."""
    v_sum = spread(0.0)
    for index in range(piece.first_group, piece.stop_group):
        motion, local = motions[index], index - piece.first_group
        v = load(here[local]) * load(there[local]) * load(motion.admittance)
        v_sum += v
        _ring(motion, spread(0.0), v, sums)
    per_kg[0] = total(v_sum)
    collect(sums, per_kg[1:])


@kernel
def collect(sums: Array, signal: Array) -> None:
    """Finish the partial sums into one number a sample, and clear them."""
    for sample in range(TICK_SAMPLES):
        value = 0.0
        for lane in range(FOLDED):
            value += sums[sample, lane]
            sums[sample, lane] = 0
        signal[sample] = value


@kernel
def _ring(motion: Record, x: Any, v: Any, sums: Array) -> tuple[Any, Any]:
    # Loading the coefficients inside the loop is free, and leaves the registers to the state: a third faster.
    for sample in range(TICK_SAMPLES):
        x, v = x + v, load(motion.carry) * v - load(motion.pull) * x
        add_folded(sums[sample], v)
    return x, v
