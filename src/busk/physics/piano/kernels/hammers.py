"""A hammer against its strings, sample by sample, through felt that stiffens and has hysteresis."""

from typing import Any

from busk.core.jit import kernel
from busk.core.units import TICK_SAMPLES, Array
from busk.physics.kernels.hertz import solve_contact
from busk.physics.kernels.lanes import add_folded, load, spread, store, total
from busk.physics.kernels.tables import SAMPLE_S, Record
from busk.physics.piano.kernels.action import BLOW_M, GRAVITY_M_S2
from busk.physics.piano.kernels.tables import CASE, SOFT, PianoModel, PianoState

GONE_M = 0.001  # a falling hammer this far from its strings is the action's again


@kernel
def strike(model: PianoModel, state: PianoState, index: int, first_sums: Array, other_sums: Array) -> None:
    """Ring all of a key's groups for a tick, with its hammer at them."""
    note, key, felt = model.notes[index], state.keys[index], state.felts[index]
    groups = model.groups[note.first_group : note.stop_group]
    motions = state.motions[note.first_group : note.stop_group]
    if key.arrival >= 0:
        felt.shift = min(max(state.pedals[SOFT], 0.0), 1.0)
        felt.stiffness = note.felt_stiffness + felt.shift * (note.shifted_stiffness - note.felt_stiffness)
    give_m_per_n = SAMPLE_S**2 / 2 * (1 / note.hammer_kg + _inverse_mass(groups, felt.shift))
    _push(groups, motions, felt.shift, 0.0, first_sums[0], other_sums[0])
    for sample in range(TICK_SAMPLES):
        height_m, speed_m_s = _step_freely(groups, motions, felt.shift)
        if sample == key.arrival:  # strings that have swung to meet it give the felt no energy for nothing
            felt.compression_m, felt.force_n = min(-height_m, 0.0), 0.0
        impulse_n_s = 0.0
        if sample >= key.arrival:
            impulse_n_s = _squeeze(note, key, felt, speed_m_s, give_m_per_n)
            state.drives[CASE, sample] += note.knock * felt.force_n
        _push(groups, motions, felt.shift, impulse_n_s, first_sums[sample + 1], other_sums[sample + 1])
    key.arrival = -1
    key.is_at_strings = key.hammer_m_s > 0 or felt.compression_m > -GONE_M or key.hammer_m > BLOW_M


@kernel
def _squeeze(note: Record, key: Record, felt: Record, string_m_s: float, give_m_per_n: float) -> float:
    """Move the hammer on by a sample, and return its impulse on the strings."""
    fall_m_s = GRAVITY_M_S2 * SAMPLE_S
    solve_contact(note, felt, (key.hammer_m_s - fall_m_s / 2 - string_m_s) * SAMPLE_S, give_m_per_n)
    impulse_n_s = float(felt.force_n * SAMPLE_S)
    slowing_m_s = fall_m_s + impulse_n_s / note.hammer_kg
    felt.compression_m += felt.step_m
    key.hammer_m += (key.hammer_m_s - slowing_m_s / 2) * SAMPLE_S
    key.hammer_m_s -= slowing_m_s
    return impulse_n_s


@kernel
def _shape(group: Record, shift: float) -> Any:
    return load(group.shape) + (load(group.shifted_shape) - load(group.shape)) * shift


@kernel
def _inverse_mass(groups: Array, shift: float) -> float:
    per_kg = spread(0.0)
    for index in range(len(groups)):
        shape = _shape(groups[index], shift)
        per_kg += shape * shape
    return float(total(per_kg))


@kernel
def _step_freely(groups: Array, motions: Array, shift: float) -> tuple[float, float]:
    """Return the strings' height under the hammer before the sample, and their mean speed during it."""
    heights = speeds = spread(0.0)
    for index in range(len(groups)):
        group, motion = groups[index], motions[index]
        x, v = load(motion.position), load(motion.velocity)
        after = load(motion.carry) * v - load(motion.pull) * x
        store(motion.position, x + v)
        store(motion.velocity, after)
        reading = _shape(group, shift) / load(group.weight)
        heights += reading * (x + 0.5 * v)
        speeds += reading * (v + after)
    return total(heights) * SAMPLE_S, total(speeds) / 2


@kernel
def _push(
    groups: Array, motions: Array, shift: float, impulse_n_s: float, first_sum: Array, other_sum: Array
) -> None:
    for index in range(len(groups)):
        group, motion = groups[index], motions[index]
        v = load(motion.velocity) + _shape(group, shift) * load(group.weight) * impulse_n_s
        store(motion.velocity, v)
        add_folded(other_sum if index else first_sum, v)
