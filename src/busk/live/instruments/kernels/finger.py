"""One millisecond of a piano, under one fingertip of a live hand or under its pianist's ten."""

import math
from typing import Any

from busk.body.kernels.records import BodyModel, BodyState, Plant, Record
from busk.body.kernels.vectors import along, clip, minus, put, quat, rotate, unrotate, vec
from busk.core.jit import entry_kernel, kernel
from busk.core.kernels.addresses import bind
from busk.core.kernels.bus import BLOW, Bus, post
from busk.core.units import TICK_S, Array
from busk.engine.pianist.kernels.pads import press_keys
from busk.engine.pianist.kernels.records import Hands, Intention, Keyboard, PianistLog
from busk.engine.pianist.kernels.tick import note_blows, tick_once
from busk.live.instruments.kernels.bead import pull_bead, send_sound
from busk.physics.piano.kernels.tables import PianoModel, PianoState
from busk.physics.piano.kernels.tick import sound_tick

PEDAL_PER_S = 16.0  # of its travel
_PACKAGES = "core", "body", "body/posing", "physics", "physics/piano", "engine/pianist", "live/instruments"


@entry_kernel(*_PACKAGES)
def bind_finger(parcel: int, arguments: Any) -> int:
    return int(bind(_poke, parcel, arguments))


@entry_kernel(*_PACKAGES)
def bind_pianist(parcel: int, arguments: Any) -> int:
    return int(bind(_play, parcel, arguments))


@kernel
def _poke(
    tick: int,
    bus: Bus,
    mountings: Array,
    frame: Array,
    keyboard: Keyboard,
    hands: Hands,
    piano: PianoModel,
    state: PianoState,
    log: PianistLog,
    beads: Array,
    pedals: Array,
) -> None:
    """`frame` is the piano's position and rotation in the instrument's."""
    mounting, bead, pad = mountings[0], beads[0], hands.pads[0]
    pull_m_s2 = pull_bead(bus, mounting, bead)
    place_m = unrotate(quat(frame[3:]), minus(vec(bead.position_m), vec(frame)))
    is_over = bead.is_out and (bead.piece >= 0 or place_m[2] > keyboard.radius_m)  # only from above
    bead.piece = 0 if is_over and place_m[2] > -0.03 else -1
    put(pad.place_m, place_m if bead.piece >= 0 else (0.0, 0.0, 1.0))
    pad.sinking_m_s, pad.force_n = -bead.velocity_m_s[2], 0.0
    press_keys(keyboard, hands, state.keys)
    for k in range(3):
        bead.velocity_m_s[k] += (pull_m_s2[k] + (k == 2) * pad.force_n / bead.mass_kg) * TICK_S
        bead.position_m[k] += bead.velocity_m_s[k] * TICK_S
        state.pedals[k] += clip(pedals[k] - state.pedals[k], -PEDAL_PER_S * TICK_S, PEDAL_PER_S * TICK_S)
    log.counts[1] = 0
    sound_tick(piano, state, tick, log.pickups[0])
    note_blows(keyboard, hands, state.keys, tick, log)
    _report(bus, mounting, frame, keyboard, log)


@kernel
def _play(
    tick: int,
    bus: Bus,
    mountings: Array,
    frame: Array,
    keyboard: Keyboard,
    hands: Hands,
    piano: PianoModel,
    state: PianoState,
    log: PianistLog,
    model: BodyModel,
    body: BodyState,
    plant: Plant,
    intention: Intention,
) -> None:
    log.counts[0] = log.counts[1] = 0
    tick_once(model, body, plant, intention, keyboard, hands, piano, state, tick, log, 0)
    _report(bus, mountings[0], frame, keyboard, log)


@kernel
def _report(bus: Bus, mounting: Record, frame: Array, keyboard: Keyboard, log: PianistLog) -> None:
    """A blow's speed is its hammer's, and its place and its force are its finger's."""
    send_sound(bus, mounting, log.pickups[0])
    for n in range(log.counts[1]):
        blow = log.blows[n]
        top = keyboard.tops[blow.key]
        on_key_m = ((top.head_m[0] + top.head_m[1]) / 2, top.along_m[0] + blow.place_m[1], top.height_m)
        place_m = along(
            along(vec(frame), 1.0, vec(mounting.origin_m)), 1.0, rotate(quat(frame[3:]), on_key_m)
        )
        measures = blow.speed_m_s, math.pi / 2, blow.peak_force_n, 0.0
        post(bus, int(blow.time_s / TICK_S), BLOW, mounting.number, blow.key, place_m, measures)
