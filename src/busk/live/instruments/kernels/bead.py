"""The striking end of a held tool: a small mass on the spring of a grip, so that it bounces."""

import math

from busk.body.kernels.records import Record
from busk.body.kernels.vectors import along, dot, minus, put, vec
from busk.core.jit import kernel
from busk.core.kernels.bus import BLOW, Bus, post
from busk.core.units import TICK_S, Vector

# Estimates for a loose grip. A device that cannot render as much gets less.
GRIP_N_PER_M, GRIP_DAMPING_RATIO = 500.0, 0.35
APART_TICKS = 12  # a touch any sooner after the last is the same blow
BLOW_TICKS = 5  # by then its force has peaked


@kernel
def pull_bead(bus: Bus, mounting: Record, bead: Record) -> Vector:
    """The bead's acceleration by the grip, whose other end the hand feels."""
    hand = bus.hand[0]
    goal_m = minus(vec(hand.position_m), vec(mounting.origin_m))
    was_out, bead.is_out = bead.is_out, mounting.is_held and hand.is_present
    if hand.has_jumped or not (was_out and bead.is_out):
        put(bead.position_m, goal_m)
        put(bead.velocity_m_s, vec(hand.velocity_m_s))
        bead.piece = -1
        return (0.0, 0.0, 0.0)
    stiffness = min(GRIP_N_PER_M, hand.most_n_per_m)
    damping = min(2 * GRIP_DAMPING_RATIO * math.sqrt(stiffness * bead.mass_kg), hand.most_n_s_per_m)
    stretch_m, parting_m_s = (
        minus(goal_m, vec(bead.position_m)),
        minus(vec(hand.velocity_m_s), vec(bead.velocity_m_s)),
    )
    # The hand has made this tick's move and the bead has not, which half a tick of its speed makes up for.
    stretch_m = along(stretch_m, -TICK_S / 2, vec(bead.velocity_m_s))
    pull_n = along(along((0.0, 0.0, 0.0), stiffness, stretch_m), damping, parting_m_s)
    put(hand.force_n, minus(vec(hand.force_n), pull_n))
    return along((0.0, 0.0, 0.0), 1 / bead.mass_kg, pull_n)


@kernel
def coast(bead: Record, acceleration_m_s2: Vector) -> None:
    for k in range(3):
        bead.position_m[k] += (bead.velocity_m_s[k] + acceleration_m_s2[k] * TICK_S / 2) * TICK_S
        bead.velocity_m_s[k] += acceleration_m_s2[k] * TICK_S


@kernel
def begin_blow(bead: Record, part: int, normal: Vector) -> None:
    """Before the contact has changed the bead's speed."""
    velocity_m_s = vec(bead.velocity_m_s)
    closing_m_s = -dot(velocity_m_s, normal)
    across_m_s = math.sqrt(max(dot(velocity_m_s, velocity_m_s) - closing_m_s**2, 0.0))
    bead.blow_ticks, bead.blow_part = BLOW_TICKS, part
    put(bead.blow_m, vec(bead.position_m))
    put(bead.blow, (closing_m_s, math.atan2(closing_m_s, across_m_s), 0.0))


@kernel
def follow_blow(tick: int, bus: Bus, mounting: Record, bead: Record, peak_n: float) -> None:
    bead.free_ticks = 0 if peak_n > 0 else bead.free_ticks + 1
    if bead.blow_ticks > 0:
        bead.blow_ticks, bead.blow[2] = bead.blow_ticks - 1, max(bead.blow[2], peak_n)
        if bead.blow_ticks == 0:
            place_m, measures = along(vec(bead.blow_m), 1.0, vec(mounting.origin_m)), (*vec(bead.blow), 0.0)
            post(bus, tick - BLOW_TICKS + 1, BLOW, mounting.number, bead.blow_part, place_m, measures)


@kernel
def send_sound(bus: Bus, mounting: Record, pickups: Record) -> None:
    for pickup in range(pickups.shape[1]):
        channel = mounting.channels[pickup]
        for sample in range(len(pickups)):
            bus.sound[sample, channel] += pickups[sample, pickup]
