"""One millisecond of a drummer or a timpanist, whose gesture is replaced as notes arrive."""

import math
from typing import Any

from busk.body.kernels.records import BodyModel, BodyState, Goals, Plant, Record
from busk.body.kernels.vectors import along, clip, quat, rotate, vec
from busk.core.jit import entry_kernel, kernel
from busk.core.kernels.addresses import bind
from busk.core.kernels.bus import BLOW, Bus, post
from busk.core.units import TICK_S, Array
from busk.engine.kernels.records import KitModel, KitState, Log
from busk.engine.kernels.tick import take_seat, tick_once
from busk.live.instruments.kernels.bead import send_sound
from busk.physics.kernels.tables import SoundModel, SoundState


@entry_kernel("core", "body", "physics", "engine", "live/instruments")
def bind_drummer(parcel: int, arguments: Any) -> int:
    return int(bind(_play, parcel, arguments))


@kernel
def _play(
    tick: int,
    bus: Bus,
    mountings: Array,
    progresses: Array,
    starts: Array,
    model: BodyModel,
    body: BodyState,
    plant: Plant,
    goals: Goals,
    kit: KitModel,
    state: KitState,
    sound: SoundModel,
    ringing: SoundState,
    log: Log,
) -> None:
    """`starts` is where each path and each limb's strikes begin in `goals`; then 1, until it is used."""
    mounting, progress = mountings[0], progresses[0]
    if starts[-1]:
        _find_place(progress, starts, body, goals)
    if not progress.is_seated:
        take_seat(model, body, goals, tick * TICK_S)
    progress.is_seated, log.counts[0], log.counts[1] = True, 0, 0
    tick_once(model, body, plant, goals, kit, state, sound, ringing, tick, log, 0, False)
    send_sound(bus, mounting, log.pickups[0])
    progress.now_s = tick * TICK_S
    for i in range(len(body.intents)):
        progress.heading_s[i] = goals.strikes[body.intents[i].strike].time_s
    for n in range(log.counts[1]):
        contact = log.contacts[n]
        piece = kit.pieces[contact.piece]
        place_m = along(vec(piece.position_m), 1.0, rotate(quat(piece.rotation), vec(contact.local_m)))
        measures = contact.speed_m_s, math.asin(clip(contact.slope, -1.0, 1.0)), contact.peak_force_n, 0.0
        when = round(contact.time_s / TICK_S)
        post(
            bus,
            when,
            BLOW,
            mounting.number,
            contact.piece,
            along(place_m, 1.0, vec(mounting.origin_m)),
            measures,
        )


@kernel
def _find_place(progress: Record, starts: Array, body: BodyState, goals: Goals) -> None:
    """Each limb goes on with the strike that it was heading for, or an earlier one that is new."""
    for i in range(len(body.cursors)):
        body.cursors[i] = starts[i]
    for i in range(len(body.intents)):
        intent = body.intents[i]
        intent.strike = starts[len(body.cursors) + i]
        while goals.strikes[intent.strike].time_s < min(progress.heading_s[i], progress.now_s) - 1e-6:
            intent.strike += 1
    starts[-1] = 0
