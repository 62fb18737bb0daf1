"""One tick of the solids' sound. A solid wakes when a contact drives it, and sleeps once it is silent."""

import numpy as np

from busk.body.kernels.records import Record
from busk.body.kernels.vectors import along, clip, put, quat, rotate, vec
from busk.core.jit import entry_kernel, kernel, vector_kernel
from busk.core.kernels.addresses import bind
from busk.core.kernels.bus import Bus
from busk.core.units import TICK_S, TICK_SAMPLES, Array
from busk.rigid.sound.kernels.contacts import bump_on_grains, find_shapes, read_hand, read_steps
from busk.rigid.sound.kernels.forces import blow, rub
from busk.rigid.sound.kernels.guests import ring_guest
from busk.rigid.sound.kernels.records import BLOW, HAND_RUB, MOST_DRIVES, PACKAGES, RUB, SIDE_M
from busk.rigid.sound.kernels.ring import add_click, outward_m_s, ring_modes

SILENT_PA = 2e-5  # the threshold of hearing
SLEEP_TICKS = 30  # more than half a cycle of the lowest mode
GUEST_SLEEP_TICKS = 500  # a model's wave may be on its way, or a part of it in the air
FELT_N_S_PER_M = 4.0  # turns a surface's speed into force, about as a fingertip's impedance does; an estimate
MOST_FELT_N = 2.0
STALE_S = 0.1  # when no step has come for this long, nothing is rubbing any more


@entry_kernel(*PACKAGES)
def bind_sound(parcel: int, arguments: tuple[Bus, Array, Array]) -> int:
    return bind(_tick, parcel, arguments)  # type: ignore[no-any-return]


@kernel
def _tick(tick: int, bus: Bus, worlds: Array, sounds: Array) -> None:
    world, sound = worlds[0], sounds[0]
    read_steps(world, sound)
    read_hand(world, sound, tick)
    _drive(world, sound, tick)
    if sound.n_awake:
        _ring(world, sound)
        for place in range(len(sound.channels)):
            for sample in range(TICK_SAMPLES):
                bus.sound[sample, sound.channels[place]] += sound.mix_pa[place, sample]
                sound.mix_pa[place, sample] = 0
        _feel(world, sound, bus.hand[0])


@kernel
def _drive(world: Record, sound: Record, tick: int) -> None:
    """Work out each drive's force and link it to its voices, or free it."""
    n = n_kept = 0
    is_stale = (tick - world.proxy.stepped_tick) * TICK_S > STALE_S + world.settings.step_s
    while n < sound.n_drives:  # a rub may add a blow
        index = sound.order[n]
        drive, key = sound.drives[index], tick * MOST_DRIVES + n
        if drive.kind == HAND_RUB:
            drive.load_n *= drive.told == tick
        elif drive.kind == RUB:
            drive.load_n *= drive.told == world.settings.n_steps and not is_stale
            if drive.load_n and sound.n_drives < MOST_DRIVES:
                bump_on_grains(world, sound, drive, key)
        if blow(drive) if drive.kind == BLOW else rub(sound, drive, key):
            for side in range(2):
                _link(sound, drive.ends[side], 2 * index + side + 1)
            sound.order[n], sound.order[n_kept] = sound.order[n_kept], index
            n_kept += 1
        n += 1
    sound.n_drives = n_kept


@kernel
def _link(sound: Record, end: Record, link: int) -> None:
    if end.birth and end.birth == sound.timbres[end.slot].birth:
        voice = sound.voices[end.slot]
        end.next_end, voice.first_end, voice.quiet_ticks = voice.first_end, link, 0
        if not voice.is_awake:
            voice.is_awake, sound.awake[sound.n_awake] = True, end.slot
            sound.n_awake += 1


@kernel
def _ring(world: Record, sound: Record) -> None:
    n_kept = 0
    for n in range(sound.n_awake):
        slot = sound.awake[n]
        timbre, voice = sound.timbres[slot], sound.voices[slot]
        if timbre.is_guest:
            ring_guest(sound, timbre, voice)
        else:
            ring_modes(sound, timbre, voice)
            add_click(sound, timbre, voice)
        is_heard = _mix(sound, world.told[slot].position_m[0], world.told[slot].position_m[1]) > SILENT_PA
        voice.first_end, voice.quiet_ticks = 0, 0 if is_heard else voice.quiet_ticks + 1
        voice.is_awake = voice.quiet_ticks < (GUEST_SLEEP_TICKS if timbre.is_guest else SLEEP_TICKS)
        sound.awake[n_kept] = slot
        n_kept += voice.is_awake
    sound.n_awake = n_kept


@vector_kernel
def _mix(sound: Record, x_m: float, y_m: float) -> float:
    """Share a voice among the left, right, near and far channels. Returns its mean size."""
    right, far, size_pa = clip(x_m / SIDE_M, -1.0, 1.0), clip(0.5 + y_m / SIDE_M, 0.0, 1.0), np.float32(0)
    shares = (max(-right, 0.0), max(right, 0.0), (1 - abs(right)) * (1 - far), (1 - abs(right)) * far)
    for place in range(4):
        share = np.float32(shares[place])
        for sample in range(TICK_SAMPLES):
            sound.mix_pa[place, sample] += share * sound.voice_pa[sample]
    for sample in range(TICK_SAMPLES):
        size_pa += abs(sound.voice_pa[sample])
    return float(size_pa) / TICK_SAMPLES


@kernel
def _feel(world: Record, sound: Record, hand: Record) -> None:
    """The same modes shake the hand: those of what it presses, and those of the tool that it holds."""
    gain, force_n, tool = FELT_N_S_PER_M * world.settings.vibration, vec(hand.force_n), world.proxy.tool - 1
    for n in range(sound.n_drives):
        drive = sound.drives[sound.order[n]]
        if drive.kind == HAND_RUB and drive.load_n and drive.ends[0].birth:
            most_n = min(drive.load_n, MOST_FELT_N)  # a surface cannot pull
            force_n = along(
                force_n, clip(gain * outward_m_s(sound, drive.ends[0]), -most_n, most_n), vec(drive.normal)
            )
    if tool >= 0 and sound.voices[tool].is_awake:
        sound.grip.slot, outward = tool, vec(sound.tool_normal)
        find_shapes(sound, sound.grip, vec(world.proxy.grip_m), outward)
        shake_n = clip(gain * outward_m_s(sound, sound.grip), -MOST_FELT_N, MOST_FELT_N)
        force_n = along(force_n, shake_n, rotate(quat(world.proxy.rotation), outward))
    put(hand.force_n, force_n)
