"""One millisecond of one player at their instruments."""

from busk.body.kernels.dynamics import drive, push, sense, step, yield_to
from busk.body.kernels.guidance import pass_finished_strikes
from busk.body.kernels.ik import solve_pose
from busk.body.kernels.records import BodyModel, BodyState, Goals, Plant
from busk.body.kernels.vectors import put
from busk.core.jit import entry_kernel, kernel
from busk.core.units import TICK_S
from busk.engine.kernels.landings import find_landings
from busk.engine.kernels.log import note_frame, note_touches
from busk.engine.kernels.mounts import load_mounts, push_mount, surface_motion, swing_mounts
from busk.engine.kernels.probes import N_HANDS, probe_pedals, probe_stick, weigh_tips
from busk.engine.kernels.records import KitModel, KitState, Log
from busk.engine.kernels.tuners import probe_tuners
from busk.physics.kernels.tables import SoundModel, SoundState
from busk.physics.kernels.tick import ring_tick

SETTLING_STEPS = 400  # of inverse kinematics, from the easy angles to the opening pose


@entry_kernel("body", "physics", "engine")
def run_ticks(
    model: BodyModel,
    body: BodyState,
    plant: Plant,
    goals: Goals,
    kit: KitModel,
    state: KitState,
    sound: SoundModel,
    ringing: SoundState,
    first_tick: int,
    log: Log,
    paused_at: int,
) -> int:
    """Fill `log`, and return -1; or pause before a mapped blow, and return the `paused_at` to go on from."""
    if first_tick == 0 and paused_at < 0:
        take_seat(model, body, goals, first_tick * TICK_S)
    for n in range(max(paused_at, 0), len(log.pickups)):
        if not tick_once(
            model, body, plant, goals, kit, state, sound, ringing, first_tick + n, log, n, n == paused_at
        ):
            return n
    return -1


@kernel
def tick_once(
    model: BodyModel,
    body: BodyState,
    plant: Plant,
    goals: Goals,
    kit: KitModel,
    state: KitState,
    sound: SoundModel,
    ringing: SoundState,
    tick: int,
    log: Log,
    n: int,
    was_paused: bool,
) -> bool:
    """Fill row n of `log`. False if it has paused half way, before a mapped blow."""
    time_s = tick * TICK_S
    if not was_paused:
        solve_pose(model, body, goals, time_s + TICK_S)
        sense(model, body, goals, plant, time_s)
        probe_pedals(kit, state, model, body)
        probe_tuners(kit, state, model, body)
        load_mounts(kit, state)
        for hand in range(N_HANDS):
            probe_stick(kit, state, model, body, goals, hand, time_s)
        _watch_targets(state, body, goals, time_s)
        drive(model, body, goals, plant, time_s)
        for t in range(len(state.probes)):
            if state.probes[t].piece >= 0:
                yield_to(model, plant, state.jacobians[t], state.mobilities[t])
        weigh_tips(kit, state, body)
        if kit.is_mapped and find_landings(state, sound, ringing, time_s):
            return False
    ring_tick(sound, ringing, tick, state.tips, state.inverse_mass, state.holds, log.pickups[n])
    if tick % kit.frame_ticks == 0:
        note_frame(state, body, time_s, 0.0, log)
    for tool in range(len(model.tools)):
        note_touches(state, body, goals, tool, time_s, log)
    step(model, body, plant)
    swing_mounts(kit, state)
    _push_back(kit, state, body)
    return True


@kernel
def take_seat(model: BodyModel, body: BodyState, goals: Goals, time_s: float) -> None:
    """Start on the gesture, and moving with it."""
    for n in range(SETTLING_STEPS):
        solve_pose(model, body, goals, time_s - (TICK_S if n < SETTLING_STEPS - 1 else 0.0))
    for j in range(len(body.angle_rad)):
        body.angle_rad[j] = body.reference_rad[2, j]
        body.speed_rad_s[j] = (body.reference_rad[2, j] - body.reference_rad[1, j]) / TICK_S


@kernel
def _watch_targets(state: KitState, body: BodyState, goals: Goals, time_s: float) -> None:
    """Move on to the next strike when one is over, and let each hand see how its piece is swinging."""
    for i in range(len(body.intents)):
        intent = body.intents[i]
        pass_finished_strikes(intent, goals.strikes, time_s)
        strike = goals.strikes[intent.strike]
        if i < N_HANDS and strike.piece >= 0:
            put(
                intent.surface,
                surface_motion(state.mounts[strike.piece], strike.local_m[0], strike.local_m[1]),
            )
        else:
            put(intent.surface, (0.0, 0.0, 0.0))


@kernel
def _push_back(kit: KitModel, state: KitState, body: BodyState) -> None:
    for t in range(len(state.tips)):
        port, piece = state.tips[t], state.probes[t].piece
        if piece >= 0 and port.first_sample >= 0:
            push(body, state.mobilities[t], port.impulse_n_s, port.moment_n_s2)
            push_mount(kit.pieces[piece], state.mounts[piece], port)
