"""What every cog of the live loop can read and add to: the hand, the sound, and reports of contact.

Lengths are the scene's metres, with z up, and a rotation is a quaternion (x, y, z, w).
"""

from typing import NamedTuple

import numpy as np

from busk.core.jit import kernel
from busk.core.kernels.addresses import fence
from busk.core.units import Array, Vector

N_CHANNELS = 32
N_EVENTS = 2**14  # in the ring; a reader who falls further behind loses the oldest

HAND = np.dtype(
    [
        # Written by the loop as a tick begins.
        ("position_m", "f8", 3),
        ("velocity_m_s", "f8", 3),
        ("rotation", "f8", 4),
        ("spin_rad_s", "f8", 3),
        ("buttons", "i8"),  # one bit each
        ("shake", "f8"),  # this tick's sample of another program's sound, from -1 to 1
        ("is_present", "?"),  # a hand that no device has placed yet touches nothing
        ("has_jumped", "?"),  # it was put here, and did not pass through what lies between
        # Set by an edit: the most that the device can render without gaining energy.
        ("most_n_per_m", "f8"),
        ("most_n_s_per_m", "f8"),
        # Cleared as a tick begins, and added to by the cogs.
        ("force_n", "f8", 3),
        ("torque_n_m", "f8", 3),
    ],
    align=True,
)

TOUCH, GRAIN, ROUGHNESS, BLOW = range(4)  # the kinds of event
EVENT = np.dtype(
    [
        ("tick", "i8"),
        # TOUCH: the cursor, or what it holds, lands on a solid. GRAIN: it bumps on one grain of a texture.
        # ROUGHNESS: those bumps' statistics. BLOW: a tool lands on an instrument.
        ("kind", "i8"),
        ("thing", "i8"),  # a solid's slot, or an instrument's number
        ("part", "i8"),  # of an instrument: a piece, a key or a string
        ("place_m", "f8", 3),
        ("speed_m_s", "f8"),
        ("angle_rad", "f8"),  # of the approach, from the surface
        ("force_n", "f8"),  # at its peak; a grain's impulse over a tick; the root mean square of roughness
        ("rate_hz", "f8"),  # of grains, in ROUGHNESS
    ],
    align=True,
)


class Bus(NamedTuple):
    hand: Array  # (1,) HAND
    sound: Array  # (TICK_SAMPLES, N_CHANNELS) float32, in pascals at 1 m; cleared as a tick begins
    events: Array  # (N_EVENTS,) EVENT
    n_events: Array  # (1,) ever posted


@kernel
def post(
    bus: Bus,
    tick: int,
    kind: int,
    thing: int,
    part: int,
    place_m: Vector,
    measures: tuple[float, float, float, float],
) -> None:
    """`measures` are the event's speed, angle, force and rate."""
    event = bus.events[bus.n_events[0] % N_EVENTS]
    event.tick, event.kind, event.thing, event.part = tick, kind, thing, part
    event.place_m[0], event.place_m[1], event.place_m[2] = place_m
    event.speed_m_s, event.angle_rad, event.force_n, event.rate_hz = measures
    fence()
    bus.n_events[0] += 1
