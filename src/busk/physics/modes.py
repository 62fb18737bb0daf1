"""A set of modes, and the laws of loss and radiation that every kind of resonator shares."""

from dataclasses import dataclass, fields

import numpy as np

from busk.core.units import Array
from busk.physics.kernels.tables import N_RADII

TOP_HZ = 19_000.0  # no mode is kept above this
RADII = np.linspace(0, 1, N_RADII)


@dataclass(frozen=True, kw_only=True, eq=False)
class Modes:
    """Modes of a round body, normalised to unit mass.

    The shape at radius r (0 to 1) and angle a is profile(r) cos(order a + wavenumber r + phase). Where the
    true shape is known, the wavenumber is zero. Elsewhere the mode is a random wave with the right mean
    square, which is all that can be said of a high mode of a real, uneven body.
    """

    frequency_hz: Array  # (n,)
    decay_per_s: Array  # (n,) of the amplitude
    radiation: Array  # (n,) pascals at 1 m for a modal velocity of 1 sqrt(kg) m/s
    profile: Array  # (n, N_RADII) in 1/sqrt(kg)
    order: Array  # (n,)
    wavenumber: Array  # (n,) in radians for each radius
    phase: Array  # (n,)

    def __len__(self) -> int:
        return len(self.frequency_hz)

    def __add__(self, other: "Modes") -> "Modes":
        names = [field.name for field in fields(self)]
        return Modes(**{name: np.concatenate([getattr(self, name), getattr(other, name)]) for name in names})

    def __getitem__(self, which: Array | slice) -> "Modes":
        return Modes(**{field.name: getattr(self, field.name)[which] for field in fields(self)})

    def audible(self) -> "Modes":
        """Those under `TOP_HZ`, from low to high."""
        rising = np.argsort(self.frequency_hz, kind="stable")
        return self[rising[self.frequency_hz[rising] < TOP_HZ]]


@dataclass(frozen=True, kw_only=True)
class Decay:
    """A decay rate of `floor_per_s` plus a power of the frequency, uneven from mode to mode."""

    floor_per_s: float
    at_1khz_per_s: float
    exponent: float
    scatter: float  # the standard deviation of its logarithm

    def per_s(self, frequency_hz: Array, random: np.random.Generator) -> Array:
        mean = self.floor_per_s + self.at_1khz_per_s * (frequency_hz / 1000) ** self.exponent
        return np.asarray(mean * np.exp(self.scatter * random.standard_normal(len(frequency_hz)).clip(-2, 2)))


def random_waves(
    frequency_hz: Array, decay_per_s: Array, radiation: Array, envelope: Array, random: np.random.Generator
) -> Modes:
    """Modes of unknown shape, whose root mean square at each radius is `envelope`: (n or 1, N_RADII)."""
    count = len(frequency_hz)
    waves = 2 * np.sqrt(1 + np.argsort(np.argsort(frequency_hz)))  # Weyl's law for a disc
    heading = random.uniform(0, np.pi / 2, count)
    return Modes(
        frequency_hz=frequency_hz,
        decay_per_s=decay_per_s,
        radiation=radiation * random.choice([-1.0, 1.0], count),
        profile=np.sqrt(2) * np.broadcast_to(envelope, (count, N_RADII)),
        order=np.round(0.6 * waves * np.sin(heading)),
        wavenumber=waves * np.cos(heading),
        phase=random.uniform(0, 2 * np.pi, count),
    )


def jittered(count: int, random: np.random.Generator) -> Array:
    """Rising values from 0 to 1, one in each of `count` equal steps: real modes leave no big gaps."""
    return (np.arange(count) + random.uniform(0, 1, count)) / count


def unevenness(decibels: float, count: int, random: np.random.Generator) -> Array:
    """Log-normal gains, with a mean square near 1."""
    nepers = decibels / 8.686
    return np.asarray(np.exp(nepers * random.standard_normal(count).clip(-2, 2) - 0.8 * nepers**2))
