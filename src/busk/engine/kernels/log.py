"""Noting contacts and poses as they happen."""

from busk.body.kernels.records import BodyState, Goals
from busk.body.kernels.vectors import put, vec
from busk.core.jit import kernel
from busk.core.units import SAMPLE_RATE_HZ
from busk.engine.kernels.probes import N_HANDS
from busk.engine.kernels.records import KitState, Log

# A head or a plate catches up with the tool several times in one blow. The touch is over, and the next
# one is a new contact, when the tool has been free for this long and is clear of the surface.
SAME_TOUCH_S = 0.008
EARLIEST_S = 0.02  # a touch this long before a strike's time is not that strike's


@kernel
def note_touches(state: KitState, body: BodyState, goals: Goals, time_s: float, log: Log) -> None:
    for i in range(len(body.intents)):
        first, stop = (2 * i, 2 * i + 2) if i < N_HANDS else (i + N_HANDS, i + N_HANDS + 1)
        intent, touch = body.intents[i], state.touches[i]
        landing, intent.is_touching = -1, False
        for t in range(first, stop):
            port, piece = state.tips[t], state.probes[t].piece
            if piece >= 0 and port.first_sample >= 0:
                if landing < 0 or port.first_sample < state.tips[landing].first_sample:
                    landing = t
            elif piece >= 0 and piece == touch.piece and port.height_m < 0:
                intent.is_touching = True
        if landing < 0:
            if not intent.is_touching and time_s - touch.pressed_s > SAME_TOUCH_S:
                touch.piece = -1
            continue
        probe, strike = state.probes[landing], goals.strikes[intent.strike]
        if probe.piece != touch.piece:
            delay_s = state.tips[landing].first_sample / SAMPLE_RATE_HZ
            contact = log.contacts[log.counts[1]]
            log.counts[1] += 1
            contact.time_s, contact.tool, contact.piece = time_s + delay_s, i, probe.piece
            contact.speed_m_s = probe.speed_m_s
            put(contact.local_m, vec(probe.local_m))
            contact.local_m[2] -= probe.speed_m_s * delay_s
            note_frame(state, body, time_s, delay_s, log)
        if intent.landed_s < 0 and probe.piece == strike.piece and time_s > strike.time_s - EARLIEST_S:
            if probe.piece != touch.piece or time_s >= strike.time_s:
                intent.landed_s = time_s
        touch.piece, touch.pressed_s, intent.is_touching = probe.piece, time_s, True


@kernel
def note_frame(state: KitState, body: BodyState, time_s: float, delay_s: float, log: Log) -> None:
    """Note the pose `delay_s` into the tick, before any contact has acted."""
    row, n_joints = log.frames[log.counts[0]], len(body.angle_rad)
    log.counts[0] += 1
    row[0] = time_s + delay_s
    for j in range(n_joints):
        row[1 + j] = body.angle_rad[j] + body.speed_rad_s[j] * delay_s
        row[1 + n_joints + j] = body.torque_n_m[j]
    column = 1 + 2 * n_joints
    for p in range(len(state.mounts)):
        row[column], row[column + 1] = state.mounts[p].angle_rad[0], state.mounts[p].angle_rad[1]
        column += 2
    for n in range(len(state.boards)):
        row[column + n] = state.boards[n].height_m + state.boards[n].velocity_m_s * delay_s
