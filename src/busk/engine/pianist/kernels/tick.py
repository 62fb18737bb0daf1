"""One millisecond of a pianist at their piano."""

from busk.body.kernels.dynamics import sense_joints, step
from busk.body.kernels.records import BodyModel, BodyState, Plant
from busk.core.jit import entry_kernel, kernel
from busk.core.units import TICK_S, Array
from busk.engine.pianist.kernels.control import drive, follow_poses
from busk.engine.pianist.kernels.pads import find_pads, lever_at, pad_force_n, press_keys, press_pedals
from busk.engine.pianist.kernels.records import Hands, Intention, Keyboard, PianistLog
from busk.physics.piano.kernels.action import action_tick
from busk.physics.piano.kernels.tables import PianoModel, PianoState
from busk.physics.piano.kernels.tick import sound_tick

FRAME_TICKS = 10
RECOVERY_TICKS = 110  # between two trials of a rehearsal
_PACKAGES = "body", "body/posing", "physics", "physics/piano", "engine/pianist"


@entry_kernel(*_PACKAGES)
def run_ticks(
    model: BodyModel,
    body: BodyState,
    plant: Plant,
    intention: Intention,
    keyboard: Keyboard,
    hands: Hands,
    piano: PianoModel,
    state: PianoState,
    first_tick: int,
    log: PianistLog,
) -> None:
    for n in range(len(log.pickups)):
        tick_once(model, body, plant, intention, keyboard, hands, piano, state, first_tick + n, log, n)


@kernel
def tick_once(
    model: BodyModel,
    body: BodyState,
    plant: Plant,
    intention: Intention,
    keyboard: Keyboard,
    hands: Hands,
    piano: PianoModel,
    state: PianoState,
    tick: int,
    log: PianistLog,
    n: int,
) -> None:
    """Fill row n of `log`."""
    follow_poses(body, intention, tick - intention.first_tick + 1)
    sense_joints(model, body, plant)
    find_pads(keyboard, hands, body)
    press_keys(keyboard, hands, state.keys)
    press_pedals(keyboard, hands, state.pedals)
    drive(model, body, plant, keyboard, hands, intention, tick - intention.first_tick)
    sound_tick(piano, state, tick, log.pickups[n])
    step(model, body, plant)
    if note_blows(keyboard, hands, state.keys, tick, log) or (tick + 1) % FRAME_TICKS == 0:
        _note_frame(body, state, (tick + 1) * TICK_S, log)


@kernel
def note_blows(keyboard: Keyboard, hands: Hands, keys: Array, tick: int, log: PianistLog) -> bool:
    n_before = log.counts[1]
    for k in range(len(keys)):
        key, watch, top = keys[k], hands.watches[k], keyboard.tops[k]
        if key.struck_s > (tick - 0.01) * TICK_S and log.counts[1] < len(log.blows):
            blow, place_m = log.blows[log.counts[1]], hands.pads[watch.finger].place_m
            blow.time_s, blow.key, blow.finger, blow.speed_m_s = key.struck_s, k, watch.finger, key.strike_m_s
            across_m = top.head_m if place_m[1] < top.along_m[1] else top.tail_m
            blow.place_m[0], blow.place_m[1] = (
                place_m[0] - (across_m[0] + across_m[1]) / 2,
                place_m[1] - top.along_m[0],
            )
            blow.place_m[2] = (
                place_m[2] - keyboard.radius_m - top.height_m + lever_at(top, place_m[1]) * key.depth_m
            )
            blow.peak_force_n, watch.peak_force_n = watch.peak_force_n, 0.0
            log.counts[1] += 1
    return bool(log.counts[1] > n_before)


@kernel
def _note_frame(body: BodyState, state: PianoState, time_s: float, log: PianistLog) -> None:
    frame, n_joints, n_keys = log.frames[log.counts[0]], len(body.angle_rad), len(state.keys)
    log.time_s[log.counts[0]] = time_s
    log.counts[0] += 1
    for j in range(n_joints):
        frame[j], frame[n_joints + j] = body.angle_rad[j], body.torque_n_m[j]
    for k in range(n_keys):
        key, at = state.keys[k], 2 * n_joints + k
        frame[at], frame[at + n_keys], frame[at + 2 * n_keys] = key.depth_m, key.hammer, key.damper
    for n in range(len(state.pedals)):
        frame[2 * n_joints + 3 * n_keys + n] = state.pedals[n]


@entry_kernel(*_PACKAGES)
def try_strokes(
    piano: PianoModel, state: PianoState, levers: Array, depth_m: Array, lead_s: Array, hammer_m_s: Array
) -> None:
    """Take every key down with a fingertip at each row of `depth_m`, and note each hammer's first blow."""
    tick, n_ticks = 0, depth_m.shape[1]
    for trial in range(len(depth_m)):
        start_s, lever = tick * TICK_S, levers[trial]
        for n in range(1, n_ticks + RECOVERY_TICKS):
            tip_m = depth_m[trial, n - 1] if n < n_ticks - 1 else -1.0
            tip_m_s = (
                (depth_m[trial, n] - depth_m[trial, max(n - 2, 0)]) / (2 * TICK_S) if n < n_ticks else 0.0
            )
            for k in range(len(state.keys)):
                key = state.keys[k]
                key.force_n = lever * pad_force_n(
                    lever * (tip_m - key.depth_m), lever * (tip_m_s - key.speed_m_s), 1.0
                )
                if key.struck_s > start_s and hammer_m_s[trial, k] == 0:
                    lead_s[trial, k], hammer_m_s[trial, k] = key.struck_s - start_s, key.strike_m_s
            action_tick(piano, state, tick)
            tick += 1
