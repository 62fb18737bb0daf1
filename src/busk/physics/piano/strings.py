"""One key's strings as modes.

Each partial has a mode for each string. Where there are fewer than three strings it has one more, in
which they swing along the soundboard: the hammer and the bridge hardly feel it, so it lasts.
"""

import numpy as np

from busk.core.keyboard import PITCHES
from busk.core.units import Array
from busk.physics.kernels.tables import LANES, SAMPLE_S
from busk.physics.piano import scale
from busk.physics.piano.design import Design, by_key
from busk.physics.piano.groups import pack

TOP_HZ = np.interp(PITCHES, (21, 48, 72, 96), (5500, 9000, 12_000, 19_000))  # no blow puts much higher
HIGHEST_STRETCHING_PITCH = 60
# Estimates, all.
PLAIN_WIRE_M_S = 5100.0  # of longitudinal waves in steel; a winding adds mass and no stiffness
CORE_KG_PER_M, CORE_STIFFNESS_N = 0.008, 2e5  # the thickest core, and Young's modulus times its area
LONGITUDINAL_Q = 40.0
HAMMER_WIDTH_M = np.interp(PITCHES, (21, 108), (0.008, 0.002))  # of the contact
UNEVEN_BLOW = 0.08  # no hammer meets all its strings alike
SIDEWAYS_CONDUCTANCE = 0.15
SHIFTED_BLOW = {1: (1.0,), 2: (1.0, 0.35), 3: (1.0, 1.0, 0.0)}  # each string's share, with the soft pedal


def string_groups(design: Design, key: int, first_hz: float, random: np.random.Generator) -> Array:
    """The transverse modes, lowest first. Only the first group feels the bridge move."""
    n, partial_hz = _partials(key, first_hz)
    n_strings, length_m = int(scale.N_STRINGS[key]), scale.LENGTH_M[key]
    cents, blow, shifted_blow, conductance = _unison(design, key, random)
    scatter = np.exp(design.conductance_scatter * random.standard_normal(len(n)).clip(-1.5, 1.5))
    scatter /= n ** by_key(design.conductance_fall)[key]  # to a short string, the bridge is mostly a mass
    bridge_per_s = (
        by_key(design.conductance)[key] * scale.TENSION_N[key] / length_m * scatter / design.decay_scale
    )
    own_per_s = by_key(design.air_per_s)[key] + partial_hz * (
        design.friction + by_key(design.viscosity_s)[key] * partial_hz
    )
    shape = np.sin(np.pi * n * scale.STRIKE_SHARE[key]) * np.sinc(n * HAMMER_WIDTH_M[key] / (2 * length_m))
    shape *= np.sqrt(2 / (_density_kg_per_m(key, first_hz) * length_m))
    # A damper cannot stop a partial that has a node under it, but it is long enough to catch some of each.
    damper_per_s = by_key(design.damper_per_s)[key] * (0.6 + np.sin(np.pi * n * scale.DAMPER_SHARE[key]) ** 2)

    # Above the first group a partial is two modes: its strings in step, and what is left once they are not.
    n_low = min(LANES // len(cents), len(n))
    low, high = slice(n_low), slice(n_low, None)
    apart = np.ptp(cents) * random.uniform(0.2, 0.6, (len(n) - n_low, 1)) * [-1, 1]
    parts = [
        (low, cents, blow, shifted_blow, conductance, 0.0),
        (high, apart, *(np.sqrt(np.sum(b**2) * np.array([0.8, 0.2])) for b in (blow, shifted_blow)),
         n_strings * np.array([0.85, 0.3]), np.array([1.0, 0.3])),
    ]  # fmt: skip
    groups = []
    for rows, mistuning, share, shifted_share, coupling, drained in parts:
        rate_per_s = bridge_per_s[rows, None] * coupling
        each = np.ones_like(rate_per_s)
        modes = pack(
            (partial_hz[rows, None] * 2 ** (mistuning / 1200)).ravel(),
            (own_per_s[rows, None] / design.decay_scale + drained * rate_per_s).ravel(),
            damper_loss=(damper_per_s[rows, None] * each * SAMPLE_S).ravel(),
            weight=((-1.0) ** n[rows, None] * np.sqrt(2 * rate_per_s)).ravel(),
            push=(2 * rate_per_s * SAMPLE_S).ravel(),
            shape=(shape[rows, None] * share).ravel(),
            shifted_shape=(shape[rows, None] * shifted_share).ravel(),
        )
        groups.append(modes)
    return np.concatenate(groups)


def stretch_group(design: Design, key: int, first_hz: float) -> Array:
    """The longitudinal modes, driven by the square of the force across the bridge."""
    density_kg_per_m = _density_kg_per_m(key, first_hz)
    speed_m_s = PLAIN_WIRE_M_S * np.sqrt(min(CORE_KG_PER_M / density_kg_per_m, 1))
    frequency_hz = speed_m_s / (2 * scale.LENGTH_M[key]) * np.arange(1, 4)
    # The slope is force over tension, and the signal is that force times the root of the conductance.
    per_signal = CORE_STIFFNESS_N / (2 * scale.TENSION_N[key] ** 2 * scale.N_STRINGS[key])
    gain = design.phantom * per_signal / np.sqrt(by_key(design.conductance)[key])
    push = gain * 2 * np.pi * frequency_hz[0] * SAMPLE_S
    return pack(frequency_hz, np.pi * frequency_hz / LONGITUDINAL_Q, push=push)


def _partials(key: int, first_hz: float) -> tuple[Array, Array]:
    n, stiffness = np.arange(1, 200), scale.inharmonicity(PITCHES[key])
    partial_hz = first_hz * n * np.sqrt((1 + stiffness * n**2) / (1 + stiffness))
    return n[partial_hz < TOP_HZ[key]], partial_hz[partial_hz < TOP_HZ[key]]


def _density_kg_per_m(key: int, first_hz: float) -> float:
    return float(scale.TENSION_N[key] / (2 * scale.LENGTH_M[key] * first_hz) ** 2)


def _unison(design: Design, key: int, random: np.random.Generator) -> tuple[Array, Array, Array, Array]:
    """For each mode of a partial: cents, its share of a blow and of a shifted one, and conductance."""
    n_strings = int(scale.N_STRINGS[key])
    width_cents = design.unison_cents * by_key(design.unison_share)[key] * random.uniform(0.7, 1.3)
    places = {1: [0.0], 2: [-0.5, 0.5], 3: [-0.5, random.uniform(-0.25, 0.25), 0.5]}[n_strings]
    cents = width_cents * np.array(places)
    blow = 1 + UNEVEN_BLOW * random.uniform(-1, 1, n_strings)
    shifted = blow * SHIFTED_BLOW[n_strings]
    rows = np.array([cents, blow / blow.sum(), shifted / shifted.sum(), np.ones(n_strings)])
    if n_strings < 3:
        sideways = design.sideways / np.sqrt(n_strings)
        rows = np.column_stack([rows, (random.uniform(0.5, 1.0), sideways, sideways, SIDEWAYS_CONDUCTANCE)])
    return rows[0], rows[1], rows[2], rows[3]
