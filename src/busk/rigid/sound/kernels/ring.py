"""One solid's sound for one tick, from the drives that are linked to it."""

from busk.body.kernels.records import Record
from busk.core.jit import kernel
from busk.core.kernels.addresses import array_at
from busk.core.units import SAMPLE_RATE_HZ, TICK_S, TICK_SAMPLES
from busk.physics.kernels.lanes import FOLDED, add_folded, load, spread, store, total, zero_below
from busk.rigid.sound.kernels.records import HAND_RUB

FINGER_N_S_PER_M = 0.3  # with which a touch damps the modes; an estimate
HUSH = 1e-12  # smaller speeds are flushed, before they become denormal


@kernel
def ring_modes(sound: Record, timbre: Record, voice: Record) -> None:
    """Sets `voice_pa`."""
    groups = array_at(timbre.groups, timbre.n_groups, sound.like_group)
    rings = array_at(timbre.state, timbre.n_groups, sound.like_ring)
    for sample in range(TICK_SAMPLES):
        for lane in range(FOLDED):
            sound.sums[sample, lane] = 0
    for index in range(timbre.n_groups):
        _gather_kicks(sound, voice, rings[index], index)
        _turn(sound, groups[index], rings[index])
    for sample in range(TICK_SAMPLES):
        s = sound.sums[sample]
        sound.voice_pa[sample] = ((s[0] + s[1]) + (s[2] + s[3])) + ((s[4] + s[5]) + (s[6] + s[7]))


@kernel
def _gather_kicks(sound: Record, voice: Record, ring: Record, index: int) -> None:
    link = voice.first_end
    for sample in range(TICK_SAMPLES):
        store(sound.kicks[sample], spread(0.0))
    while link:
        drive = sound.drives[(link - 1) // 2]
        end = drive.ends[(link - 1) % 2]
        shapes, link = load(end.shapes[index]), end.next_end
        if drive.kind == HAND_RUB and drive.load_n > 0:
            loss = 1.0 + shapes * shapes * (FINGER_N_S_PER_M * TICK_S / 2)
            store(ring.real, load(ring.real) / loss)
            store(ring.imaginary, load(ring.imaginary) / loss)
        shapes = shapes * (1 / SAMPLE_RATE_HZ)
        for sample in range(TICK_SAMPLES):
            store(sound.kicks[sample], load(sound.kicks[sample]) + shapes * drive.force_n[sample])


@kernel
def _turn(sound: Record, group: Record, ring: Record) -> None:
    real, imaginary, summed = load(ring.real), load(ring.imaginary), spread(0.0)
    cosine, sine, heard = load(group.turn_real), load(group.turn_imaginary), load(group.heard)
    for sample in range(TICK_SAMPLES):
        real, imaginary = (
            real * cosine - imaginary * sine + load(sound.kicks[sample]),
            real * sine + imaginary * cosine,
        )
        summed = summed + real
        add_folded(sound.sums[sample], real * heard)
    store(ring.real, zero_below(real, HUSH))
    store(ring.imaginary, zero_below(imaginary, HUSH))
    store(ring.mean, summed * (1 / TICK_SAMPLES))


@kernel
def add_click(sound: Record, timbre: Record, voice: Record) -> None:
    """The sound of being jerked as a whole. It is all that is heard of a marble, whose modes are too high."""
    first_n, second_n = voice.click_n[0], voice.click_n[1]
    if not timbre.click_pa_s_per_n or not (voice.first_end or second_n):
        return
    forces_n, link, share = sound.forces_n, voice.first_end, timbre.click_share
    for sample in range(TICK_SAMPLES):
        forces_n[sample] = 0
    while link:
        drive = sound.drives[(link - 1) // 2]
        for sample in range(TICK_SAMPLES):
            forces_n[sample] += drive.force_n[sample]
        link = drive.ends[(link - 1) % 2].next_end
    gain = timbre.click_pa_s_per_n * SAMPLE_RATE_HZ * share
    for sample in range(TICK_SAMPLES):
        first_n = (1 - share) * first_n + share * forces_n[sample]
        sound.voice_pa[sample] += gain * (first_n - second_n)
        second_n = (1 - share) * second_n + share * first_n
    is_over = abs(first_n) + abs(second_n) < HUSH
    voice.click_n[0], voice.click_n[1] = (0.0, 0.0) if is_over else (first_n, second_n)


@kernel
def outward_m_s(sound: Record, end: Record) -> float:
    """How fast the surface moved there, on average over this tick."""
    timbre, speed_m_s = sound.timbres[end.slot], 0.0
    if timbre.is_guest:
        guest = array_at(timbre.state, 1, sound.like_guest)[0]
        return float(guest.felt_gain * guest.felt_m_s)
    rings = array_at(timbre.state, timbre.n_groups, sound.like_ring)
    for index in range(timbre.n_groups):
        speed_m_s -= total(load(rings[index].mean) * load(end.shapes[index]))
    return speed_m_s
