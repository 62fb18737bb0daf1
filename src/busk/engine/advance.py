"""The one way in which time passes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from busk.core.units import LIMBS, TICK_SAMPLES, Array
from busk.engine.island import IslandModel, IslandState
from busk.engine.kernels.records import CONTACT, Log
from busk.engine.kernels.tick import run_ticks
from busk.engine.pianist.island import PianistChunk, PianistModel, PianistState
from busk.physics.compile import check_guests

BLOCK_TICKS = 250


@dataclass(frozen=True, kw_only=True, eq=False)
class Chunk:
    """What one island did in one block."""

    pickups: Array  # (n_samples, n_pieces) float32
    contacts: Array  # CONTACT
    time_s: Array  # (n_frames,)
    angle_rad: Array  # (n_frames, n_joints)
    torque_n_m: Array  # (n_frames, n_joints)
    swing_rad: Array  # (n_frames, n_pieces, 2)
    pedal_height_m: Array  # (n_frames, n_pedals)
    tuning: Array  # (n_frames, n_pieces)


def advance(
    models: Sequence[IslandModel | PianistModel],
    states: Sequence[IslandState | PianistState],
    n_ticks: int,
    block_ticks: int = BLOCK_TICKS,
) -> Iterator[list[Chunk | PianistChunk]]:
    """Yield a chunk from each island for each block. Blocks only slice the result; they never change it."""
    for done in range(0, n_ticks, block_ticks):
        length = min(block_ticks, n_ticks - done)
        yield [_advance_island(model, state, length) for model, state in zip(models, states, strict=True)]


def _advance_island(
    model: IslandModel | PianistModel, state: IslandState | PianistState, n_ticks: int
) -> Chunk | PianistChunk:
    if isinstance(state, PianistState):
        return state.advance(n_ticks)
    assert isinstance(model, IslandModel)
    n_joints, n_pieces = len(state.body.angle_rad), len(model.pieces)
    columns = np.cumsum([1, n_joints, n_joints, 2 * n_pieces, len(model.kit.pedals), n_pieces])
    most_contacts = len(LIMBS) * n_ticks
    log = Log(
        pickups=np.empty((n_ticks, TICK_SAMPLES, n_pieces), np.float32),
        frames=np.empty((most_contacts + n_ticks // model.kit.frame_ticks + 1, columns[-1])),
        contacts=np.empty(most_contacts, CONTACT),
        counts=np.zeros(2, np.int64),
    )
    body, kit, sound = state.own_body.model, model.kit, model.sound
    tables = body, state.body, state.plant, state.goals, kit, state.kit, sound, state.sound
    paused_at = run_ticks(*tables, state.tick, log, -1)
    while model.blows and paused_at >= 0:
        model.blows.answer(state.kit, state.sound, state.tick + paused_at)
        paused_at = run_ticks(*tables, state.tick, log, paused_at)
    check_guests(model.parts, sound, state.sound)
    state.tick += n_ticks
    n_frames, n_contacts = log.counts
    time_s, angles, torques, swings, pedals, tunings = np.split(log.frames[:n_frames], columns[:-1], axis=1)
    return Chunk(
        pickups=log.pickups.reshape(n_ticks * TICK_SAMPLES, n_pieces),
        contacts=log.contacts[:n_contacts].copy(),
        time_s=time_s[:, 0].copy(),
        angle_rad=angles.astype(np.float32),
        torque_n_m=torques.astype(np.float32),
        swing_rad=swings.reshape(n_frames, n_pieces, 2).astype(np.float32),
        pedal_height_m=pedals.astype(np.float32),
        tuning=tunings.astype(np.float32),
    )
