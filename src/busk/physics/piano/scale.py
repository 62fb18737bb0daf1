"""The stringing scale and the tuning of a grand about 2.1 m long. Each array has a value for each key."""

import numpy as np
from numpy.typing import ArrayLike

from busk.core.keyboard import PITCHES
from busk.core.units import Array

# Usual figures for such a piano, from memory.
N_STRINGS = np.select([PITCHES < 29, PITCHES < 41], [1, 2], 3)
HAS_DAMPER = PITCHES <= 89
TENSION_N = np.interp(PITCHES, (21, 29, 41, 60, 108), (1300, 1050, 780, 720, 680))
# Nearly doubling with each octave down from 52 mm, until the case runs out.
LENGTH_M = np.asarray(((0.052 * 1.9 ** ((108 - PITCHES) / 12)) ** -3 + 1.56**-3) ** (-1 / 3))
STRIKE_SHARE = np.interp(PITCHES, (21, 60, 84, 108), (0.122, 0.118, 0.095, 0.07))  # of the length
DAMPER_SHARE = STRIKE_SHARE + 0.05


def inharmonicity(pitch: ArrayLike) -> Array:
    """B, by which partial n lies at n f sqrt(1 + B n^2) (Rigaud et al. 2013, second-hand)."""
    pitch = np.asarray(pitch, float)
    return np.asarray(np.exp(0.0926 * pitch - 13.64) + np.exp(-0.0847 * pitch - 5.82))


def tuning_hz(a4_hz: float, stretch: float) -> Array:
    """The first partials. With a `stretch` of 1 the octaves do not beat, which gives Railsback's curve.

    A tuner matches partial 2 n of the lower note to partial n of the upper: n is 1 in the treble, and
    rises past 3 in the bass, where the lowest partials are too weak to hear.
    """
    middles = PITCHES[1:] - 0.5
    n = np.interp(middles, (24, 45, 69, 96), (3.3, 3.2, 2.1, 1))
    low, high = inharmonicity(middles - 6), inharmonicity(middles + 6)
    octave_cents = 600 * np.log2((1 + 4 * n**2 * low) / (1 + low) * (1 + high) / (1 + n**2 * high))
    cents = np.append(0, np.cumsum(octave_cents / 12))
    cents -= cents[PITCHES == 69]
    return np.asarray(a4_hz * 2 ** ((PITCHES - 69) / 12 + stretch * cents / 1200))
