"""Small stiff bodies, known only by how many modes they have and where those lie."""

from dataclasses import dataclass

import numpy as np

from busk.core.units import Array
from busk.physics.modes import Decay, Modes, jittered, random_waves, unevenness


@dataclass(frozen=True, kw_only=True)
class Body:
    count: int
    low_hz: float
    high_hz: float
    crowding: float  # 0 spaces the modes evenly in pitch, 1 evenly in frequency
    decay: Decay
    loudness: float  # pascals at 1 m for a modal velocity of 1 sqrt(kg) m/s, at 1 kHz
    slope: float  # the power of the frequency with which that changes
    unevenness_db: float


def body_modes(body: Body, envelope: Array, random: np.random.Generator, pitch: float = 1.0) -> Modes:
    """The modes of `body`, raised by the ratio `pitch`, with the root mean square shape `envelope`."""
    power = max(body.crowding, 1e-3)
    spaced = body.low_hz**power + (body.high_hz**power - body.low_hz**power) * jittered(body.count, random)
    frequency_hz = pitch * spaced ** (1 / power)
    radiation = body.loudness * (frequency_hz / 1000) ** body.slope
    radiation = radiation * unevenness(body.unevenness_db, body.count, random)
    return random_waves(frequency_hz, body.decay.per_s(frequency_hz, random), radiation, envelope, random)
