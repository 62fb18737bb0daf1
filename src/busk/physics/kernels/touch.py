"""Tips and the pieces that they touch, advanced together one sample at a time.

A force is constant over its sample. A tip moves by the mean of its velocities before and after, and so does
a surface, so the work that the force does on both is exactly what the contact gives up.
"""

from busk.core.jit import kernel
from busk.core.units import TICK_SAMPLES, Array
from busk.physics.kernels.hertz import solve_contact
from busk.physics.kernels.lanes import load, spread, store, total
from busk.physics.kernels.tables import SAMPLE_S, Record, SoundModel, SoundState

MAX_SWEEPS = 60
TOLERANCE = 1e-9  # of a force, between sweeps
CREEP_M_S = 0.015  # plates that are pressed together more slowly than this do not chatter


@kernel
def touch(
    model: SoundModel, state: SoundState, near: Array, tips: Array, inverse_mass: Array, out: Array
) -> None:
    """Advance the touched pieces by a tick, and sum each near tip's impulse and moment."""
    groups, motions, contacts, shapes = model.groups, state.groups, state.contacts, state.shapes
    for index in near:
        _meet(model, state, near, index, tips[index])
    for sample in range(TICK_SAMPLES):
        for channel in range(len(model.pieces)):
            if state.pieces[channel].is_touched:
                out[sample, channel] = _step_modes(groups, motions, model.pieces[channel])
        for index in near:
            contact = contacts[index]
            surface = model.surfaces[contact.surface]
            if not surface.is_rigid:
                contact.unforced_m_s = _surface_velocity(motions, model.pieces[surface.piece], shapes[index])
            tip_m_s = contact.tip_m_s + tips[index].acceleration_m_s2 * SAMPLE_S / 2
            contact.free_step_m = ((contact.surface_m_s + contact.unforced_m_s) / 2 - tip_m_s) * SAMPLE_S
        _solve_together(model.surfaces, contacts, near, inverse_mass, state.mobility)
        for index in near:
            contact, tip = contacts[index], tips[index]
            before_m_s = contact.surface_m_s
            contact.compression_m += contact.step_m
            contact.surface_m_s = contact.unforced_m_s
            contact.tip_m_s += tip.acceleration_m_s2 * SAMPLE_S
            for other in near:
                contact.surface_m_s -= state.mobility[index, other] * contacts[other].force_n * SAMPLE_S
                contact.tip_m_s += inverse_mass[index, other] * contacts[other].force_n * SAMPLE_S
            _tally(tip, contact.force_n, sample)
            if contact.force_n > 0:
                surface = model.surfaces[contact.surface]
                now = state.pieces[surface.piece]
                now.work_j -= contact.force_n * (before_m_s + contact.surface_m_s) / 2 * SAMPLE_S
                now.rattle_j += _chatter_j(surface, contact)
                if not surface.is_rigid:
                    _push(groups, motions, model.pieces[surface.piece], shapes[index], contact.force_n)
                    out[sample, surface.piece] -= contact.pa_per_n * contact.force_n


@kernel
def _meet(model: SoundModel, state: SoundState, near: Array, index: int, tip: Record) -> None:
    """Read the surface under a tip at the start of a tick, and how it yields to each near tip."""
    contact = state.contacts[index]
    surface = model.surfaces[contact.surface]
    piece = model.pieces[surface.piece]
    n_groups = 0 if surface.is_rigid else piece.stop_group - piece.first_group
    x = v = sound = spread(0.0)
    for local in range(n_groups):
        group, motion = model.groups[piece.first_group + local], state.groups[piece.first_group + local]
        shape = load(state.shapes[index, local])
        x += shape * load(motion.position)
        v += shape * load(motion.velocity)
        sound += shape * (1 - motion.loss - load(group.loss)) * load(group.gain)
    contact.tip_m_s, contact.pa_per_n = tip.velocity_m_s, total(sound) * SAMPLE_S
    contact.surface_m_s = contact.unforced_m_s = total(v)
    if contact.force_n == 0:  # a tip found under the surface starts from where it is, with no stored energy
        overlap_m = total(x + 0.5 * v) * SAMPLE_S - tip.height_m
        contact.compression_m = min(overlap_m, max(contact.compression_m, 0.0))
    for other in near:
        theirs, mobility = model.surfaces[state.contacts[other].surface], spread(0.0)
        for local in range(n_groups if theirs.piece == surface.piece and not theirs.is_rigid else 0):
            group, motion = model.groups[piece.first_group + local], state.groups[piece.first_group + local]
            both = load(state.shapes[index, local]) * load(state.shapes[other, local])
            mobility += both * (1 - motion.loss - load(group.loss))
        state.mobility[index, other] = total(mobility)


@kernel
def _step_modes(groups: Array, motions: Array, piece: Record) -> float:
    """Advance a piece by one sample with no force, and return its sound."""
    sound = spread(0.0)
    for index in range(piece.first_group, piece.stop_group):
        group, motion = groups[index], motions[index]
        loss, v = load(group.loss) + motion.loss, load(motion.velocity)
        x = load(motion.position) + v
        v = v - 2 * loss * v - (1 - loss) * load(group.stiffness) * motion.stretch * x
        store(motion.position, x)
        store(motion.velocity, v)
        sound += load(group.gain) * v
    return float(total(sound))


@kernel
def _surface_velocity(motions: Array, piece: Record, shapes: Array) -> float:
    velocity = spread(0.0)
    for index in range(piece.first_group, piece.stop_group):
        velocity += load(shapes[index - piece.first_group]) * load(motions[index].velocity)
    return float(total(velocity))


@kernel
def _push(groups: Array, motions: Array, piece: Record, shapes: Array, force_n: float) -> None:
    for index in range(piece.first_group, piece.stop_group):
        motion = motions[index]
        share = load(shapes[index - piece.first_group]) * (1 - motion.loss - load(groups[index].loss))
        store(motion.velocity, load(motion.velocity) - share * (force_n * SAMPLE_S))


@kernel
def _solve_together(
    surfaces: Array, contacts: Array, near: Array, inverse_mass: Array, mobility: Array
) -> None:
    """Gauss-Seidel: solve each contact against the others' latest forces until none changes."""
    for _ in range(MAX_SWEEPS):
        is_settled = True
        for index in near:
            contact = contacts[index]
            free_step_m, before_n = contact.free_step_m, contact.force_n
            for other in near:
                if other != index:
                    give = (inverse_mass[index, other] + mobility[index, other]) * (SAMPLE_S * SAMPLE_S / 2)
                    free_step_m -= give * contacts[other].force_n
            give = (inverse_mass[index, index] + mobility[index, index]) * (SAMPLE_S * SAMPLE_S / 2)
            solve_contact(surfaces[contact.surface], contact, free_step_m, give)
            is_settled &= abs(contact.force_n - before_n) <= TOLERANCE * contact.force_n
        if is_settled or len(near) == 1:
            return


@kernel
def _tally(tip: Record, force_n: float, sample: int) -> None:
    tip.moment_n_s2 += (tip.impulse_n_s + force_n * SAMPLE_S / 2) * SAMPLE_S
    tip.impulse_n_s += force_n * SAMPLE_S
    tip.force_n = force_n
    if force_n > 0 and tip.first_sample < 0:
        tip.first_sample = sample


@kernel
def _chatter_j(surface: Record, contact: Record) -> float:
    """The part of a closing contact's loss, in this sample, that goes into the loose part."""
    speed_m_s = contact.step_m / SAMPLE_S
    if surface.rattle_share == 0 or speed_m_s <= CREEP_M_S:
        return 0.0
    lost_j = contact.force_n * contact.step_m * (1 - 1 / (1 + surface.loss_s_per_m * speed_m_s))
    return float(surface.rattle_share * lost_j * (1 - CREEP_M_S / speed_m_s))
