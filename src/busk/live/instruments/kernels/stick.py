"""One millisecond of drums under a stick that a live hand holds, with their pedals worked from outside."""

import math
from typing import Any

from busk.body.kernels.records import Record
from busk.body.kernels.vectors import along, clip, dot, put, quat, rotate, vec
from busk.core.jit import entry_kernel, kernel
from busk.core.kernels.addresses import bind
from busk.core.kernels.bus import BLOW, Bus, post
from busk.core.units import TICK_S, Array, Vector
from busk.engine.kernels.mounts import load_mounts, push_mount, surface_motion, swing_mounts
from busk.engine.kernels.probes import NEAR_M, over_face, seen_from
from busk.engine.kernels.records import KitModel, KitState
from busk.live.instruments.kernels.bead import (
    APART_TICKS,
    begin_blow,
    coast,
    follow_blow,
    pull_bead,
    send_sound,
)
from busk.physics.kernels.tables import SoundModel, SoundState
from busk.physics.kernels.tick import ring_tick

RIM_M = 0.018  # the width of a hoop, to a bead
SLOPE = 0.2  # of the shaft
FIRST_FOOT = 2  # among the tips
# Estimates for a foot on a pedal: it goes a little past the contact, as a stiff, lightly damped mass.
OVERTRAVEL, FOOT_RAD_S, FOOT_DAMPING_RATIO, BEATER_KG = 0.06, 55.0, 0.45, 0.09
TUNING_PER_S = 6.0  # of a kettledrum's pedal's travel


@entry_kernel("core", "body", "physics", "engine", "live/instruments")
def bind_stick(parcel: int, arguments: Any) -> int:
    return int(bind(_strike, parcel, arguments))


@kernel
def _strike(
    tick: int,
    bus: Bus,
    mountings: Array,
    beads: Array,
    treadles: Array,
    kit: KitModel,
    state: KitState,
    sound: SoundModel,
    ringing: SoundState,
    pickups: Array,
) -> None:
    mounting, bead, port = mountings[0], beads[0], state.tips[0]
    pull_m_s2 = pull_bead(bus, mounting, bead)
    load_mounts(kit, state)
    normal = _find_surface(kit, state, bead, pull_m_s2)
    _work_treadles(kit, state, treadles)
    ring_tick(sound, ringing, tick, state.tips, state.inverse_mass, state.holds, pickups)
    send_sound(bus, mounting, pickups)
    is_touching = bead.piece >= 0 and port.first_sample >= 0
    if is_touching and bead.free_ticks > APART_TICKS:
        begin_blow(bead, bead.piece, normal)
    follow_blow(tick, bus, mounting, bead, port.peak_force_n if is_touching else 0.0)
    port.peak_force_n = 0.0
    coast(bead, pull_m_s2)
    swing_mounts(kit, state)
    if is_touching:
        put(bead.velocity_m_s, along(vec(bead.velocity_m_s), port.impulse_n_s / bead.mass_kg, normal))
        put(bead.position_m, along(vec(bead.position_m), port.moment_n_s2 / bead.mass_kg, normal))
        push_mount(kit.pieces[bead.piece], state.mounts[bead.piece], port)
    _follow_beaters(tick, bus, mounting, kit, state)


@kernel
def _find_surface(kit: KitModel, state: KitState, bead: Record, pull_m_s2: Vector) -> Vector:
    """Hand the bead to the sound, over the nearest face or hoop. Returns that surface's normal."""
    port, was_near, lowest_m, up = state.tips[0], bead.piece, NEAR_M, (0.0, 0.0, 1.0)
    bead.piece = port.surface = -1
    for p in range(len(kit.pieces) if bead.is_out else 0):
        piece = kit.pieces[p]
        tip = seen_from(piece, state.mounts[p], vec(bead.position_m))
        _, height_m, normal = over_face(piece, tip)
        surface, out_m = piece.face, math.hypot(tip[0], tip[1]) - piece.radius_m
        if 0 <= out_m < RIM_M:
            surface, height_m, normal = piece.rim, tip[2] - piece.rim_height_m, (0.0, 0.0, 1.0)
        # Only what comes from above can land.
        if surface >= 0 and (-NEAR_M if was_near == p else 0.0) < height_m < lowest_m:
            lowest_m, up, bead.piece = height_m, rotate(quat(piece.rotation), normal), p
            port.surface, port.x_m, port.y_m, port.slope = surface, tip[0], tip[1], SLOPE
    if bead.piece < 0:
        port.force_n = state.inverse_mass[0, 0] = 0.0
        return up
    motion = surface_motion(state.mounts[bead.piece], port.x_m, port.y_m)
    port.velocity_m_s, port.acceleration_m_s2 = (
        dot(up, vec(bead.velocity_m_s)) - motion[1],
        dot(up, pull_m_s2) - motion[2],
    )
    if port.force_n > 0:  # a jump of microns would be a jump in a stiff contact's energy
        port.velocity_m_s += clip(lowest_m - port.height_m, -1e-3, 1e-3) * 0.1 / TICK_S
    elif lowest_m > 0 or port.height_m < 0:
        port.height_m = max(lowest_m, port.height_m - 1e-3) if lowest_m < 0 else lowest_m
    else:  # it slid in from the side, or over the hoop
        port.height_m = 0.0
    swing = kit.pieces[bead.piece].inverse_inertia * (port.x_m**2 + port.y_m**2)
    state.inverse_mass[0, 0] = dot(up, up) / bead.mass_kg + swing
    return up


@kernel
def _work_treadles(kit: KitModel, state: KitState, treadles: Array) -> None:
    for p in range(len(treadles)):
        hold = state.holds[p]
        hold.muffle = treadles[p].muffle
        hold.tuning += clip(treadles[p].depth - hold.tuning, -TUNING_PER_S * TICK_S, TUNING_PER_S * TICK_S)
    for n in range(min(len(kit.pedals), len(state.tips) - FIRST_FOOT)):
        pedal, board, t = kit.pedals[n], state.boards[n], FIRST_FOOT + n
        port, is_second = state.tips[t], n > 0 and kit.pedals[n - 1].piece == pedal.piece
        depth = 0.0 if is_second else treadles[pedal.piece].depth * (1 + OVERTRAVEL)
        if port.force_n == 0:
            port.height_m = pedal.ratio * board.height_m
        port.velocity_m_s, port.x_m, port.y_m = pedal.ratio * board.velocity_m_s, pedal.at_m[0], pedal.at_m[1]
        gap_m = pedal.ratio * pedal.travel_m * (1 - depth) - port.height_m
        port.acceleration_m_s2 = FOOT_RAD_S * (
            FOOT_RAD_S * gap_m - 2 * FOOT_DAMPING_RATIO * port.velocity_m_s
        )
        port.surface, state.probes[t].speed_m_s = pedal.surface, -port.velocity_m_s
        state.inverse_mass[t, t] = 1 / BEATER_KG


@kernel
def _follow_beaters(tick: int, bus: Bus, mounting: Record, kit: KitModel, state: KitState) -> None:
    for n in range(min(len(kit.pedals), len(state.tips) - FIRST_FOOT)):
        pedal, board, port, probe = (
            kit.pedals[n],
            state.boards[n],
            state.tips[FIRST_FOOT + n],
            state.probes[FIRST_FOOT + n],
        )
        board.height_m, board.velocity_m_s = port.height_m / pedal.ratio, port.velocity_m_s / pedal.ratio
        if port.first_sample >= 0 and not probe.is_announced:
            place_m = along(vec(kit.pieces[pedal.piece].position_m), 1.0, vec(mounting.origin_m))
            post(
                bus,
                tick,
                BLOW,
                mounting.number,
                pedal.piece,
                place_m,
                (probe.speed_m_s, math.pi / 2, port.peak_force_n, 0.0),
            )
        probe.is_announced = port.first_sample >= 0 or (
            probe.is_announced and board.height_m < 0.2 * pedal.travel_m
        )
        port.peak_force_n = 0.0
