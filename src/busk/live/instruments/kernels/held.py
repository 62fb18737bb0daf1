"""One millisecond of an instrument that follows a live hand."""

import math
from typing import Any

from busk.body.kernels.records import Record
from busk.body.kernels.vectors import clip, dot, minus, quat, rotate, vec
from busk.core.jit import entry_kernel, kernel, vector_kernel
from busk.core.kernels.addresses import bind
from busk.core.kernels.bus import BLOW, Bus, post
from busk.core.native import call
from busk.core.units import SAMPLE_RATE_HZ, TICK_RATE_HZ, TICK_S, TICK_SAMPLES, Array
from busk.live.instruments.kernels.records import Following, Routine

CATCHING_M_S = 1.0  # a tool comes to the hand, and goes back to its place, this fast
SPEED_SHARE = 0.08  # of each tick's speed, in the smoothed one
WINDOW_STEPS = 64
KEPT_BY_HIGH_PASS = 0.998  # 15 Hz
FELT_STEP = 2 * math.pi * 480 / SAMPLE_RATE_HZ  # just under half the rate of the ticks
WILDEST = 1e12  # only a model that has blown up gives more
TOUCHING_N = 0.02
REPORT_TICKS = 20  # between reports of a contact that goes on, as a bow's does
N_FROM_HAND = 8


@entry_kernel("core", "body", "live/instruments")
def bind_held(parcel: int, arguments: Any) -> int:
    return int(bind(_follow, parcel, arguments))


@kernel
def _follow(tick: int, bus: Bus, mountings: Array, held: Following) -> None:
    mounting, follower = mountings[0], held.follower[0]
    if mounting.has_failed:
        return
    first = follower.n_ticks * follower.rate_hz // TICK_RATE_HZ
    n = (follower.n_ticks + 1) * follower.rate_hz // TICK_RATE_HZ - first
    before_m = vec(held.given)
    _take_hand(bus.hand[0], mounting, follower, held.given, held.wiring.inputs, n)
    _glide(held.controls, held.given, held.wiring.inputs, n)
    _run(held.wiring, n)
    for row in range(n):
        for column in range(held.model.inputs.shape[1]):
            held.model.inputs[row, column] = held.wiring.outputs[row, column]
    _run(held.model, n)
    if not _is_tame(held.model.outputs, n):
        mounting.has_failed = True
        return
    if held.voice.code:
        _ring_voice(held, follower, n, bus.sound[:, mounting.channels[0]])
    else:
        _listen(held, follower, first, n, bus.sound[:, mounting.channels[0]])
    if mounting.is_held and follower.is_caught and n > 0:
        _push_back(tick, bus, mounting, held, n, before_m)
    follower.n_ticks += 1


@kernel
def _run(routine: Routine, n: int) -> None:
    inputs, outputs = routine.inputs, routine.outputs
    call(
        routine.code,
        (routine.constants, routine.state, inputs.ctypes.data, outputs.ctypes.data, inputs.shape[1], n),
    )


@kernel
def _take_hand(hand: Record, mounting: Record, follower: Record, given: Array, inputs: Array, n: int) -> None:
    """The columns of FROM_HAND, each in a straight line from the last tick's to this one's."""
    is_in_hand = mounting.is_held and hand.is_present
    follower.is_caught = follower.is_caught and is_in_hand and not hand.has_jumped
    most_m, is_there = TICK_S * (follower.fastest_m_s if follower.is_caught else CATCHING_M_S), is_in_hand
    up, x_m = rotate(quat(hand.rotation), (0.0, 0.0, 1.0)) if is_in_hand else (0.0, 0.0, 1.0), given[0]
    for k in range(3):
        goal_m = hand.position_m[k] - mounting.origin_m[k] if is_in_hand else follower.parked_m[k]
        goal_m = _trail(follower, goal_m) if k == 0 else goal_m
        gap_m = clip(goal_m, follower.low_m[k], follower.high_m[k]) - given[k]
        is_there = is_there and abs(gap_m) <= most_m
        _ramp(given, inputs, k, given[k] + clip(gap_m, -most_m, most_m), n)
        _ramp(given, inputs, 3 + k, given[3 + k] + clip(up[k] - given[3 + k], -0.02, 0.02), n)
    follower.is_caught = follower.is_caught or is_there
    _ramp(given, inputs, 6, given[6] + SPEED_SHARE * (abs(given[0] - x_m) / TICK_S - given[6]), n)
    _ramp(given, inputs, 7, (follower.n_ticks + 1) * TICK_S, n)


@kernel
def _trail(follower: Record, goal_m: float) -> float:
    if follower.is_caught and follower.trails_s > 0:
        rate = 2 * TICK_S / follower.trails_s
        pull_m_s = rate**2 / TICK_S * (goal_m - follower.trail_m)
        follower.trail_m_s = (follower.trail_m_s + pull_m_s) / (1 + rate) ** 2
        follower.trail_m += TICK_S * follower.trail_m_s
    else:
        follower.trail_m, follower.trail_m_s = goal_m, 0.0
    return float(follower.trail_m)


@kernel
def _glide(controls: Array, given: Array, inputs: Array, n: int) -> None:
    for index in range(len(controls)):
        control, column = controls[index], N_FROM_HAND + index
        if control.goal != control.last_goal:
            control.last_goal, control.step = (
                control.goal,
                abs(control.goal - control.value) / max(control.n_ticks, 1.0),
            )
        control.value += clip(control.goal - control.value, -control.step, control.step)
        if control.n_ticks == 0:  # a fret has nothing between it and the next
            control.value = given[column] = control.goal
        _ramp(given, inputs, column, control.value, n)


@kernel
def _ramp(given: Array, inputs: Array, column: int, value: float, n: int) -> None:
    step = (value - given[column]) / max(n, 1)
    for row in range(n):
        inputs[row, column] = value - step * (n - 1 - row)
    given[column] = value


@kernel
def _is_tame(outputs: Array, n: int) -> bool:
    is_tame = True
    for column in range(outputs.shape[1] if n else 0):
        is_tame &= abs(outputs[n - 1, column]) < WILDEST
    return is_tame


@kernel
def _ring_voice(held: Following, follower: Record, n: int, sound: Array) -> None:
    """The knocks fall anywhere within the tick, or a hail of them would buzz at the rate of the ticks."""
    voice, mixed = held.voice, (follower.n_ticks * 0x9E3779B1) & 0xFFFFFFFF  # Knuth's multiplier
    at = ((((mixed ^ (mixed >> 15)) * 0x9E3779B1) & 0xFFFFFFFF) >> 16) % TICK_SAMPLES
    for k in range(len(held.knocks)):
        voice.inputs[at, k] = held.model.outputs[n - 1, held.knocks[k]]
    _run(voice, TICK_SAMPLES)
    for k in range(len(held.knocks)):
        voice.inputs[at, k] = 0.0
    for sample in range(TICK_SAMPLES):
        for column in range(voice.outputs.shape[1]):
            sound[sample] += follower.gain * voice.outputs[sample, column]


@kernel
def _listen(held: Following, follower: Record, first: int, n: int, sound: Array) -> None:
    past, last = held.past, len(held.past) - 1
    for row in range(n):
        total = 0.0
        for column in range(len(held.heard)):
            total += held.heard[column] * held.model.outputs[row, column]
        if first + row == 0:
            follower.heard = total
        follower.sound_pa = KEPT_BY_HIGH_PASS * follower.sound_pa + total - follower.heard
        follower.sound_pa *= abs(follower.sound_pa) > 1e-20  # or it would end on a denormal number
        follower.heard, past[(first + row) & last] = total, follower.sound_pa
    reach = (len(held.window) - 2) // WINDOW_STEPS
    for sample in range(TICK_SAMPLES):
        whole, rest = divmod((follower.n_ticks * TICK_SAMPLES + sample) * follower.rate_hz, SAMPLE_RATE_HZ)
        if reach == 0:
            sound_pa = past[whole & last]
        else:
            sound_pa = _between(past, held.window, whole - reach - 2, rest / SAMPLE_RATE_HZ, reach)
        sound[sample] += follower.gain * sound_pa
        _feel(follower.low_pass, sound_pa)


@kernel
def _feel(stages: Array, sound_pa: float) -> None:
    """A fourth-order Butterworth filter, or the partials would fold down into the force as a rumble."""
    for k in range(2):
        stages[k, 0] += FELT_STEP * stages[k, 1]
        stages[k, 1] += (
            FELT_STEP * (sound_pa - stages[k, 0] - (1.848 if k == 0 else 0.765) * stages[k, 1]) + 1e-25
        )
        sound_pa = stages[k, 0]


@vector_kernel
def _between(past: Array, window: Array, at: int, share: float, reach: int) -> float:
    """The sound `share` of the way from sample `at` to the next, by a windowed sinc."""
    total, last, place = 0.0, len(past) - 1, share * WINDOW_STEPS
    step, rest = int(place), place - int(place)
    for k in range(reach):
        before, after = k * WINDOW_STEPS + step, (k + 1) * WINDOW_STEPS - step
        total += past[(at - k) & last] * (window[before] + rest * (window[before + 1] - window[before]))
        total += past[(at + 1 + k) & last] * (window[after] + rest * (window[after - 1] - window[after]))
    return total


@kernel
def _push_back(tick: int, bus: Bus, mounting: Record, held: Following, n: int, before_m: Any) -> None:
    """A grip that is stiffer than the device can render is felt scaled down, or the device would buzz."""
    hand, follower = bus.hand[0], held.follower[0]
    force_n = (_mean_n(held, 0, n), _mean_n(held, 1, n), _mean_n(held, 2, n))
    for k in range(3):
        hand.force_n[k] += force_n[k] * min(hand.most_n_per_m / max(follower.stiffness_n_per_m, 1e-9), 1.0)
        hand.force_n[k] += follower.is_touching * follower.felt_n_per_pa[k] * follower.low_pass[1, 0]
    size_n, moved_m = math.sqrt(dot(force_n, force_n)), minus(vec(held.given), before_m)
    if size_n > TOUCHING_N and (not follower.is_touching or tick % REPORT_TICKS == 0):
        angle_rad = math.atan2(-moved_m[2], math.hypot(moved_m[0], moved_m[1]))
        measures = math.sqrt(dot(moved_m, moved_m)) / TICK_S, angle_rad, size_n, 0.0
        post(bus, tick, BLOW, mounting.number, 0, vec(hand.position_m), measures)
    follower.is_touching = size_n > TOUCHING_N / 2 and (follower.is_touching or size_n > TOUCHING_N)


@kernel
def _mean_n(held: Following, axis: int, n: int) -> float:
    column, total_n = held.follower[0].force_columns[axis], 0.0
    for row in range(n):
        total_n += held.wiring.outputs[row, held.model.inputs.shape[1] + axis]
        total_n += held.model.outputs[row, column] if column >= 0 else 0.0
    return total_n / n
