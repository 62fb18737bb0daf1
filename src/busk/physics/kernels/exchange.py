"""What happens to a piece between ticks: tension, damping, energy passed between modes, and sleep.

Two things move energy from one mode to another, and both are statistical. A plate's *cascade* stands for
the coupling of its modes at large amplitude. A *rattle* stands for the many small collisions of a loose
part: snare wires, or a hi-hat's other plate. Each damps the modes that it takes from, and hands on no more
than they really lost.
"""

import math

import numpy as np

from busk.core.jit import kernel
from busk.core.units import TICK_S, Array
from busk.physics.kernels.lanes import load, spread, store, total
from busk.physics.kernels.ring import energies, retune, weigh
from busk.physics.kernels.tables import MAX_STRETCH, NOISE_SIZE, SAMPLE_S, Record

CLAMP_RANGE_M = 0.001  # a hi-hat's plates are sprung, so they grip over about this much of the pedal's travel
RETUNE_STEP = 5e-4  # under half a cent
SILENCE_PA2 = 1e-10  # 6 dB under the threshold of hearing
SLEEP_RATIO = 1e-7  # a group sleeps this far under its piece's recent peak,
PEAK_MEMORY = 0.9998  # which is forgotten at about 1 dB a second
BUILD_UP_TICKS = 30  # a jolt is dropped if even this many like it would not keep a group awake
SPENT_J = 1e-13


@kernel
def prepare(groups: Array, motions: Array, piece: Record, now: Record, hold: Record) -> None:
    """Set this tick's tension and added damping."""
    # Berger's membrane, averaged over a cycle: added tension goes as the energy over the whole tension.
    stretch = min(
        0.5 + math.sqrt(0.25 + piece.hardening_per_j * (now.energy_j + now.arriving_j)), MAX_STRETCH
    )
    is_retuned = abs(stretch - now.stretch) > RETUNE_STEP
    if is_retuned:
        now.stretch = stretch

    opening_m = max(hold.opening_m, 0.0)
    lowest = motions[piece.first_group]
    reach_m = abs(total(load(piece.probe) * load(lowest.position))) * SAMPLE_S
    gap_m = piece.gap_m + piece.gap_per_m * opening_m * opening_m
    now.rattling = 1.0 if gap_m == 0 else 1 - gap_m / max(reach_m, gap_m)
    now.cascading = now.energy_j / (now.energy_j + piece.cascade_onset_j)
    clamp, muffle = max(1 - opening_m / CLAMP_RANGE_M, 0.0), min(max(hold.muffle, 0.0), 1.0)

    for index in range(piece.first_group, piece.stop_group):
        group, motion = groups[index], motions[index]
        held = muffle * group.muffle_per_s + clamp * group.clamp_per_s
        drained = now.rattling * group.rattle_per_s + now.cascading * group.cascade_per_s
        motion.loss = (held + drained) * SAMPLE_S
        if is_retuned and group.stretch_share > 0:
            retune(group, motion, 1 + group.stretch_share * (stretch - 1))


@kernel
def settle(groups: Array, motions: Array, noise: Array, piece: Record, now: Record, tick: int) -> None:
    """After a tick: hand on what the rattle and the cascade took, and put quiet groups to sleep."""
    energy_j = level_pa2 = rattled_j = cascaded_j = 0.0
    for index in range(piece.first_group, piece.stop_group):
        group, motion = groups[index], motions[index]
        if now.is_touched or motion.energy_j > 0:
            weigh(group, motion)
            energy_j += motion.energy_j
            level_pa2 += motion.level_pa2
            rattled_j += 2 * TICK_S * now.rattling * group.rattle_per_s * motion.energy_j
            cascaded_j += 2 * TICK_S * now.cascading * group.cascade_per_s * motion.energy_j
    # Those two are averages over a cycle, so hold them to what has in fact gone from the modes.
    lost_j = max(now.energy_j + now.work_j - energy_j, 0.0)
    honest = min(lost_j / (rattled_j + cascaded_j + SPENT_J), 1.0)
    now.peak_pa2 = max(now.peak_pa2 * PEAK_MEMORY, level_pa2)
    quiet_pa2 = max(now.peak_pa2 * SLEEP_RATIO, SILENCE_PA2)

    now.rattle_j += honest * piece.rattle_return * rattled_j
    lump = math.exp(piece.rattle_grain * (noise[_draw(tick, piece.seed)] - piece.rattle_grain / 2))
    released_j = now.rattle_j * min(piece.rattle_release * lump, 1.0)
    now.rattle_j = now.rattle_j - released_j if now.rattle_j > SPENT_J else 0.0

    now.energy_j = rising_j = 0.0
    for index in range(piece.first_group, piece.stop_group):
        group, motion = groups[index], motions[index]
        caught_j = rising_j * group.cascade_share
        rising_j += honest * 2 * TICK_S * now.cascading * group.cascade_per_s * motion.energy_j - caught_j
        gift_j = caught_j + released_j * group.rattle_share
        if gift_j * group.loudness * BUILD_UP_TICKS > quiet_pa2:
            _jolt(group, motion, noise[_draw(tick, piece.seed + 1 + index - piece.first_group) :], gift_j)
        elif motion.level_pa2 < quiet_pa2 and not now.is_touched:
            store(motion.position, spread(0.0))
            store(motion.velocity, spread(0.0))
            motion.energy_j = 0.0
        now.energy_j += motion.energy_j


@kernel
def _jolt(group: Record, motion: Record, noise: Array, gift_j: float) -> None:
    """Add exactly `gift_j` to a group, at random. It goes into position, so the sound does not jump."""
    x = load(motion.position) + load(noise) * load(group.jolt) * math.sqrt(gift_j)
    v = load(motion.velocity)
    motion.energy_j += gift_j
    scale = math.sqrt(
        motion.energy_j / (total(energies(load(group.stiffness) * motion.stretch, x, v)) + 1e-30)
    )
    store(motion.position, x * scale)
    store(motion.velocity, v * scale)


@kernel
def _draw(tick: int, stream: int) -> int:
    """A place in the table of noise, as a hash of the time (the mixing step of SplitMix64)."""
    bits = np.uint64(tick) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(stream) * np.uint64(0xD1B54A32D192ED03)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    return int(np.int64(bits >> np.uint64(40))) % NOISE_SIZE
