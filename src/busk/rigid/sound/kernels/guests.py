"""One tick of a solid that rings as a model, whose machine code is called by address."""

import numpy as np

from busk.body.kernels.records import Record
from busk.core.jit import kernel
from busk.core.kernels.addresses import array_at
from busk.core.native import call
from busk.core.units import TICK_SAMPLES
from busk.physics.kernels.guests import KEPT_BY_HIGH_PASS, WILDEST_PA
from busk.rigid.sound.kernels.records import N_SEATS


@kernel
def ring_guest(sound: Record, timbre: Record, voice: Record) -> None:
    """Sets `voice_pa`. What the model would play if left alone is taken away, so only contacts are heard."""
    guest = array_at(timbre.state, 1, sound.like_guest)[0]
    n_rows = TICK_SAMPLES * guest.oversampling
    outputs = array_at(guest.outputs, 4 * n_rows, np.float64)
    _seat(sound, guest, voice.first_end)
    call(guest.routine, (guest.constants, guest.state, guest.inputs, guest.outputs, guest.n_inputs, n_rows))
    if guest.twin:
        inputs = guest.inputs + 8 * n_rows * guest.n_inputs
        call(guest.routine, (guest.constants, guest.twin, inputs, guest.outputs + 16 * n_rows, 0, n_rows))
    guest.felt_m_s, is_tame = 0.0, True
    for sample in range(TICK_SAMPLES):
        heard_pa = 0.0
        for row in range(sample * guest.oversampling, (sample + 1) * guest.oversampling):
            heard_pa += (outputs[2 * row] - outputs[2 * (n_rows + row)]) * guest.gain / guest.oversampling
            guest.felt_m_s += (outputs[2 * row + 1] - outputs[2 * (n_rows + row) + 1]) / n_rows
        guest.sound_pa = KEPT_BY_HIGH_PASS * guest.sound_pa + heard_pa - guest.heard_pa
        guest.heard_pa, sound.voice_pa[sample] = heard_pa, guest.sound_pa
        is_tame &= abs(guest.sound_pa) + abs(guest.felt_m_s) < WILDEST_PA
    if not is_tame:
        _start_again(sound, guest)


@kernel
def _seat(sound: Record, guest: Record, link: int) -> None:
    """The hand has the first seat. All other contacts share the second, at the place of the strongest."""
    n_rows, width, most_n = TICK_SAMPLES * guest.oversampling, guest.n_inputs, 0.0
    inputs = array_at(guest.inputs, (n_rows + 1) * width, np.float64)
    for row in range(n_rows):
        inputs[row * width] = inputs[row * width + 3] = 0
    while link:
        drive = sound.drives[(link - 1) // 2]
        end, seat, sum_n = drive.ends[(link - 1) % 2], 0 if drive.is_hands else 1, 0.0
        for row in range(n_rows):
            inputs[row * width + 3 * seat] += drive.force_n[row // guest.oversampling]
            sum_n += abs(drive.force_n[row // guest.oversampling])
        if drive.is_hands or sum_n > most_n:
            guest.seats[seat, 0], guest.seats[seat, 1], most_n = (
                end.at[0],
                end.at[1],
                max(most_n, seat * sum_n),
            )
        link = end.next_end
    for row in range(n_rows + 1):
        for seat in range(N_SEATS):
            inputs[row * width + 3 * seat + 1] = guest.seats[seat, 0]
            inputs[row * width + 3 * seat + 2] = guest.seats[seat, 1]


@kernel
def _start_again(sound: Record, guest: Record) -> None:
    """It has blown up."""
    start = array_at(guest.start, guest.n_bytes, np.uint8)
    for address in (guest.state, guest.twin):
        state = array_at(address, guest.n_bytes if address else 0, np.uint8)
        for byte in range(len(state)):
            state[byte] = start[byte]
    guest.heard_pa = guest.sound_pa = guest.felt_m_s = 0.0
    for sample in range(TICK_SAMPLES):
        sound.voice_pa[sample] = 0
