"""One head over a kettle, at both ends of its pedal."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from busk.core.nature import AIR_KG_M3, SOUND_M_S
from busk.core.units import Array
from busk.physics.air_load import air_load, shapes
from busk.physics.bessel import LARGEST, bessel
from busk.physics.membrane import HOOP_PULL
from busk.physics.modes import RADII, Decay, Modes, jittered, random_waves, unevenness
from busk.physics.parts import Tuning

PRINCIPAL = 1  # of `shapes()`: the mode with one nodal diameter, which gives the pitch
TOP_HZ = 6000.0  # with the pedal down; felt drives little that is higher
HIGHEST_HZ = 18_000.0
_N_ROUNDS = 6  # the air's load and the frequency depend on each other
_PLAYER_RAD = -np.pi / 2


@dataclass(frozen=True, kw_only=True)
class Kettle:
    radius_m: float
    mean_depth_m: float  # its volume over the head's area
    density_kg_m2: float
    bending_n_m: float


@dataclass(frozen=True, kw_only=True)
class KettleVoice:
    decay: Decay  # in the film and at its edge
    baffle: float  # the share of a baffled head's radiation that is left to a mode with nodal diameters
    singing_per_s: float  # the most that the tuned partials lose by it
    pumping_per_s: float  # lost by the modes with no nodal diameter, which pump the vent and shake the frame
    near_per_s: float  # a mode that hardly radiates is heard as if it lost this much to the air
    thump: float  # the loudness of the modes with no nodal diameter, against what they radiate
    presence_hz: float  # under this the modes are heard less,
    presence_slope: float  # by this power of their frequency
    loudness: float
    split: float  # between the two modes of a pair, since no head is tuned quite evenly
    unevenness_db: float


@lru_cache(maxsize=256)
def principal_hz(kettle: Kettle, tension_n_per_m: float) -> float:
    return float(_loaded(kettle, tension_n_per_m)[0][PRINCIPAL])


def tension_for(kettle: Kettle, pitch_hz: float) -> float:
    omega, k = 2 * np.pi * pitch_hz, shapes().zero[PRINCIPAL] / kettle.radius_m
    mass_kg_m2, _ = _mass_and_loss(kettle, np.full(len(shapes().zero), omega))
    return float(mass_kg_m2[PRINCIPAL] * (omega / k) ** 2 - kettle.bending_n_m * k**2)


def kettle_modes(
    kettle: Kettle, voice: KettleVoice, pitches_hz: tuple[float, float], count: int
) -> tuple[Modes, Tuning]:
    """At most `count` modes, from low to high, with the principal at each of `pitches_hz` in turn."""
    (low, zeros), (high, _) = (
        _all_modes(kettle, voice, pitch_hz, pitches_hz[0], count) for pitch_hz in pitches_hz
    )
    kept = np.argsort(low.frequency_hz, kind="stable")[:count]
    kept = kept[high.frequency_hz[kept] < HIGHEST_HZ]
    tuning = Tuning(
        ratio=(pitches_hz[1] / pitches_hz[0]) ** 2,
        frequency_hz=high.frequency_hz[kept],
        decay_per_s=high.decay_per_s[kept],
        fineness_per_m=zeros[kept] / kettle.radius_m,
    )
    # A mode has one loudness for the whole pedal, so that a glide does not have to rescale its sound.
    radiation = np.copysign(np.sqrt(np.abs(low.radiation * high.radiation)), low.radiation)
    return replace(low, radiation=radiation)[kept], tuning


def _all_modes(
    kettle: Kettle, voice: KettleVoice, pitch_hz: float, lowest_hz: float, count: int
) -> tuple[Modes, Array]:
    """The modes, and their wavenumbers in radii. The same draws at every pitch keep each mode the same."""
    random, tension_n_per_m = np.random.default_rng(4), tension_for(kettle, pitch_hz)
    exact, exact_zeros = _exact_modes(kettle, voice, tension_n_per_m, random)
    n_dense = max(count - len(exact), 0)
    hz_per_zero = np.sqrt(tension_for(kettle, lowest_hz) / kettle.density_kg_m2) / (
        2 * np.pi * kettle.radius_m
    )
    # A disc has z^2 / 4 modes under the zero z. Each of ours has the mobility of those that it stands for.
    span = np.log(max(TOP_HZ / hz_per_zero / LARGEST, 1.5))
    zeros = LARGEST * np.exp(span * jittered(n_dense, random))
    dense = _dense_modes(kettle, voice, tension_n_per_m, zeros, zeros**2 / 2 * span / max(n_dense, 1), random)
    return exact + dense, np.concatenate([exact_zeros, zeros])


def _mass_and_loss(kettle: Kettle, omega: Array) -> tuple[Array, Array]:
    """Each shape's mass for a square metre, with its air, and its decay rate by radiation in a baffle."""
    dragged, radiated = air_load(omega * kettle.radius_m / SOUND_M_S, kettle.mean_depth_m / kettle.radius_m)
    mass_kg_m2 = kettle.density_kg_m2 + AIR_KG_M3 * kettle.radius_m * dragged
    return mass_kg_m2, AIR_KG_M3 * kettle.radius_m * radiated * omega / (2 * mass_kg_m2)


def _loaded(kettle: Kettle, tension_n_per_m: float) -> tuple[Array, Array, Array]:
    """Each shape's frequency, and then as `_mass_and_loss`."""
    k = shapes().zero / kettle.radius_m
    air_spring = shapes().swept * AIR_KG_M3 * SOUND_M_S**2 / kettle.mean_depth_m
    stiffness = tension_n_per_m * k**2 + kettle.bending_n_m * k**4 + air_spring
    omega = np.zeros(len(k))
    for _ in range(_N_ROUNDS):
        mass_kg_m2, radiated_per_s = _mass_and_loss(kettle, omega)
        omega = np.sqrt(stiffness / mass_kg_m2)
    return omega / (2 * np.pi), mass_kg_m2, radiated_per_s


def _exact_modes(
    kettle: Kettle, voice: KettleVoice, tension_n_per_m: float, random: np.random.Generator
) -> tuple[Modes, Array]:
    order, zeros = shapes().order, shapes().zero
    frequency_hz, mass_kg_m2, radiated_per_s = _loaded(kettle, tension_n_per_m)
    profile = np.array(
        [bessel(m, z * RADII) / abs(bessel(m + 1, z)) for m, z in zip(order, zeros, strict=True)]
    )
    profile *= np.sqrt(np.where(order, 2, 1) / (mass_kg_m2 * np.pi * kettle.radius_m**2))[:, None]
    profile[:, -1] = HOOP_PULL * np.abs(profile).max(axis=1)
    radiated_per_s = np.where(order, voice.baffle, 1) * radiated_per_s
    heard = _radiation(voice, frequency_hz, radiated_per_s) * np.where(order, 1, voice.thump)
    heard *= np.sign(profile[:, -2])  # the air is moved by the ring next to the edge
    is_partial = (order > 0) & [m not in order[:n] for n, m in enumerate(order)]  # the lowest of each order
    radiated_per_s /= np.hypot(1, is_partial * radiated_per_s / voice.singing_per_s)
    decay_per_s = (
        voice.decay.per_s(frequency_hz, random) + radiated_per_s + voice.pumping_per_s * (order == 0)
    )
    # One of each pair nearly faces the player, who hears most of that one, and a slow beat with the other.
    askew_rad = random.uniform(0.4, 0.6, len(order)) * (order > 0)
    split = voice.split * random.uniform(0.5, 1, len(order)) * (order > 0)
    first, second = (
        Modes(
            frequency_hz=frequency_hz * (1 + split * shift),
            decay_per_s=decay_per_s,
            radiation=heard * np.cos(turn_rad),
            profile=profile,
            order=order,
            wavenumber=np.zeros(len(order)),
            phase=turn_rad - order * _PLAYER_RAD,
        )
        for turn_rad, shift in ((askew_rad, -0.12), (askew_rad - np.pi / 2, 0.88))
    )
    return first + second[order > 0], np.concatenate([zeros, zeros[order > 0]])


def _dense_modes(
    kettle: Kettle,
    voice: KettleVoice,
    tension_n_per_m: float,
    zeros: Array,
    stands_for: Array,
    random: np.random.Generator,
) -> Modes:
    """Short waves drag a layer 1 / k thick on each side. Each keeps outside a circle, as J_m(z r) does."""
    k = zeros / kettle.radius_m
    mass_kg_m2 = kettle.density_kg_m2 + 2 * AIR_KG_M3 / k
    speed_m_s = np.sqrt((tension_n_per_m + kettle.bending_n_m * k**2) / mass_kg_m2)
    frequency_hz = k * speed_m_s / (2 * np.pi)
    inner = _inner_radii(len(k))
    # One radiates, from the edge, only if its pattern runs round that edge faster than sound.
    is_heard = inner < speed_m_s / SOUND_M_S
    radiated_per_s = voice.baffle * is_heard * AIR_KG_M3 * speed_m_s / (2 * zeros * mass_kg_m2)
    heard = _radiation(voice, frequency_hz, radiated_per_s) * unevenness(voice.unevenness_db, len(k), random)
    decay_per_s = voice.decay.per_s(frequency_hz, random) + radiated_per_s
    decay_per_s += voice.pumping_per_s * (inner < 2 * RADII[1])
    squares = (RADII + RADII[1] > inner[:, None]) / np.hypot(
        np.sqrt(abs(RADII**2 - inner[:, None] ** 2)), 0.1
    )
    squares *= (stands_for / np.average(squares, axis=1, weights=RADII))[:, None]
    envelope = np.sqrt(squares / (mass_kg_m2 * np.pi * kettle.radius_m**2)[:, None])
    envelope[:, -1] *= HOOP_PULL
    return random_waves(frequency_hz, decay_per_s, heard / np.sqrt(2), envelope, random)


def _inner_radii(count: int) -> Array:
    """m / z for each mode. Its density is a quarter circle, which the golden ratio fills evenly."""
    below = 2 / np.pi * (RADII * np.sqrt(1 - RADII**2) + np.arcsin(RADII))
    return np.asarray(np.interp(np.arange(count) * (np.sqrt(5) - 1) / 2 % 1, below, RADII))


def _radiation(voice: KettleVoice, frequency_hz: Array, radiated_per_s: Array) -> Array:
    """The pressure of the power that a mode loses to the air, spread over a sphere of 1 m."""
    presence = np.hypot(1, voice.presence_hz / frequency_hz) ** -voice.presence_slope
    squared = AIR_KG_M3 * SOUND_M_S * (radiated_per_s + voice.near_per_s) / (2 * np.pi)
    return np.asarray(voice.loudness * presence * np.sqrt(squared))
