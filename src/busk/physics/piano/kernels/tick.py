"""One millisecond of the whole piano."""

from busk.core.jit import kernel
from busk.core.keyboard import N_KEYS
from busk.core.units import TICK_SAMPLES, Array
from busk.physics.piano.kernels.action import move_action
from busk.physics.piano.kernels.banks import (
    add_drive,
    clear,
    gather,
    measure,
    press_damper,
    ring,
    ring_driven,
)
from busk.physics.piano.kernels.bridge import add_echo, move_bridge
from busk.physics.piano.kernels.dampers import damper_pressure
from busk.physics.piano.kernels.hammers import strike
from busk.physics.piano.kernels.tables import CASE, N_PICKUPS, N_ZONES, PianoModel, PianoState

CHECK_TICKS = 8  # between looks at what may sleep
SILENT_W = 1e-11  # 90 dB under one note played mezzo-forte
MASKED = 4e-7  # a group sleeps this far under the recent peak,
PEAK_FADE = 0.96  # which is forgotten at 22 dB a second
JUST_WOKEN_W = 1e-30
STRETCHING_W = 1e-3  # a quieter string's phantom partials are too weak to hear
SILENT_PA2 = 1e-12


@kernel
def sound_tick(model: PianoModel, state: PianoState, tick: int, out: Array) -> None:
    """Write (TICK_SAMPLES, N_PICKUPS) float32, in pascals at 1 m."""
    move_action(model, state, tick)
    clear(state.signals)
    clear(state.zone_echoes)
    if _wake(model, state):
        _ring_strings(model, state)
        _cross_bridge(model, state)
    _radiate(model, state, out)
    if tick % CHECK_TICKS == 0:
        _let_sleep(model, state)


@kernel
def _wake(model: PianoModel, state: PianoState) -> bool:
    """Let the strings feel their dampers. Wake those that are struck or free, and say if any are awake."""
    powers_w, is_any_awake = state.powers_w, False
    for index in range(N_KEYS):
        note, key = model.notes[index], state.keys[index]
        first, pressure = note.first_group, damper_pressure(key.damper)
        if pressure != key.pressure:
            key.pressure = pressure
            for group in range(first, note.stop_group):
                press_damper(model.groups[group], state.motions[group], pressure)
        if key.is_at_strings:
            for group in range(first, note.stop_group):
                powers_w[group] = max(powers_w[group], JUST_WOKEN_W)
        elif powers_w[first] == 0 and pressure < 1 and state.whole[0].power_w > 0:
            powers_w[first] = JUST_WOKEN_W
        is_any_awake |= powers_w[first] > 0
    return is_any_awake


@kernel
def _ring_strings(model: PianoModel, state: PianoState) -> None:
    """As they would on a still bridge."""
    powers_w, motions, sums = state.powers_w, state.motions, state.sums
    for index in range(N_KEYS):
        note, is_struck = model.notes[index], state.keys[index].is_at_strings
        first, stretch = note.first_group, note.stretch_group
        if powers_w[first] == 0:
            continue
        add_echo(model.echoes[index], state.zone_echoes[note.zone])
        is_stretching = stretch >= 0 and (is_struck or powers_w[first] > STRETCHING_W)
        first_sums, other_sums = sums[2 * N_ZONES if is_stretching else note.zone], sums[N_ZONES + note.zone]
        if is_struck:
            strike(model, state, index, first_sums, other_sums)
            powers_w[first] = max(measure(motions[first], 0.0), JUST_WOKEN_W)
        else:
            for group in range(first, note.stop_group):
                if powers_w[group] > 0:
                    ring(motions[group], first_sums if group == first else other_sums)
        if is_stretching:
            _stretch(model, state, stretch, note.zone)
        elif stretch >= 0 and powers_w[stretch] > 0:
            ring(motions[stretch], other_sums)


@kernel
def _stretch(model: PianoModel, state: PianoState, group: int, zone: int) -> None:
    """A bent string is longer by the square of its slope, which drives it lengthwise.

    That sounds at the sums of its partials' frequencies: the phantom partials of a loud bass note.
    """
    slope = state.signals[N_ZONES + 1]
    gather(state.sums[2 * N_ZONES], slope)
    for sample in range(TICK_SAMPLES):
        state.signals[zone, sample] += slope[sample]
        slope[sample] *= slope[sample]
    ring_driven(model.groups[group], state.motions[group], slope, state.sums[N_ZONES + zone])
    state.powers_w[group] = max(state.powers_w[group], JUST_WOKEN_W)
    clear(state.signals[N_ZONES + 1 :])


@kernel
def _cross_bridge(model: PianoModel, state: PianoState) -> None:
    signals = state.signals
    for zone in range(N_ZONES):
        gather(state.sums[zone], signals[zone])
    move_bridge(signals, state.zone_echoes)
    for index in range(N_KEYS):
        first = model.notes[index].first_group
        if state.powers_w[first] > 0:
            add_drive(model.groups[first], state.motions[first], signals[N_ZONES])
    for zone in range(N_ZONES):
        gather(state.sums[N_ZONES + zone], signals[zone])
        for side in range(CASE):
            pan = model.pans[zone, side]
            for sample in range(TICK_SAMPLES):
                state.drives[side, sample] += pan * signals[zone, sample]


@kernel
def _radiate(model: PianoModel, state: PianoState, out: Array) -> None:
    """The soundboard's modes and the case's."""
    sums, sound = state.sums[2 * N_ZONES], state.signals[N_ZONES + 1]
    for pickup in range(N_PICKUPS):
        drive, is_driven, is_ringing = state.drives[pickup], False, False
        for sample in range(TICK_SAMPLES):
            is_driven |= drive[sample] != 0
        for group in range(model.pickup_groups[pickup], model.pickup_groups[pickup + 1]):
            if is_driven or state.powers_w[group] > 0:
                state.powers_w[group] = JUST_WOKEN_W
                ring_driven(model.groups[group], state.motions[group], drive, sums)
                is_ringing = True
        if is_ringing:
            gather(sums, sound)
        for sample in range(TICK_SAMPLES):
            out[sample, pickup] = sound[sample]
            sound[sample] = drive[sample] = 0


@kernel
def _let_sleep(model: PianoModel, state: PianoState) -> None:
    whole, powers_w, motions = state.whole[0], state.powers_w, state.motions
    least_w, power_w = max(MASKED * whole.peak_w, SILENT_W), 0.0
    for index in range(N_KEYS):
        note, key = model.notes[index], state.keys[index]
        first, others_w = note.first_group, 0.0
        if key.is_at_strings or powers_w[first] == 0:
            power_w += powers_w[first]
            continue
        for group in range(first + 1, max(note.stop_group, note.stretch_group + 1)):
            if powers_w[group] > 0:
                powers_w[group] = measure(motions[group], least_w)
                others_w += powers_w[group]
        # The first group stands for its key. With its damper off it listens, however quiet it is.
        stays = others_w > 0 or (key.pressure < 1 and whole.power_w > 0)
        powers_w[first] = max(measure(motions[first], 0.0 if stays else least_w), JUST_WOKEN_W * stays)
        power_w += powers_w[first] + others_w
    whole.power_w = power_w if power_w >= SILENT_W else 0.0
    whole.peak_w = max(power_w, PEAK_FADE * whole.peak_w, SILENT_W)
    for group in range(model.pickup_groups[0], model.pickup_groups[N_PICKUPS]):
        if powers_w[group] > 0:
            powers_w[group] = measure(motions[group], SILENT_PA2)
