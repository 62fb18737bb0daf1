"""A violin's body as modes: the few that every violin has, and above them a statistical range."""

import math
from typing import Any

import numpy as np

from busk.compose.model import Model
from busk.core.decibels import gain_of, t60_of

ACROSS, UPRIGHT, HEARD = range(3)  # the body's points: the bridge's two motions, and a listener

# The signature modes at their usual frequencies. Their masses at the bridge and their Q are estimates, and
# the radiation is fitted to recordings. Its signs alternate, or a note between two modes would be faint.
#            Hz     kg    Q     radiation
SIGNATURE = {
    "A0": (275.0, 1.2, 16.0, -1.7),
    "CBR": (405.0, 1.0, 45.0, 0.7),
    "B1-": (465.0, 0.25, 26.0, -0.65),
    "B1+": (550.0, 0.2, 26.0, 1.0),
}

# Above those, modes overlap and differ from one violin to the next. These figures are estimates.
UPPER_HZ = (620.0, 13_000.0)
SPACING_HZ = 45.0  # at the bottom; it widens, since modes that overlap many times cannot be told apart
WIDENING_HZ = 5_000.0
UPPER_Q = 45.0
MOBILITY_S_PER_KG = 0.008  # of the bridge, on average, away from its hill
HILL_HZ = 2_500.0  # Woodhouse 2005, "On the bridge hill of the violin"
HILL_Q = 2.5
# The level of sound for a given motion of the bridge, fitted to recordings.
RADIATION_DB = {620: -2, 1_000: 0, 1_500: -4, 2_000: -1, 2_800: 1, 4_000: 11, 7_000: 18, 13_000: 23}
UPRIGHT_SHARE = 0.6  # the bridge yields less to a push from above than from the side
LOUDNESS_PA_S_PER_M = 750.0


def body_modes(seed: int) -> tuple[Any, ...]:
    """Their frequencies, masses and Q, and their shapes at each of the body's points."""
    random = np.random.default_rng(seed)
    # One mode somewhere in each slot, since the modes of a real plate repel each other.
    first, last = (math.log1p(hz / WIDENING_HZ) for hz in UPPER_HZ)
    slots = np.arange(first, last, SPACING_HZ / WIDENING_HZ)
    upper_hz = WIDENING_HZ * np.expm1(slots + random.random(len(slots)) * SPACING_HZ / WIDENING_HZ)
    ratio = upper_hz / HILL_HZ
    mobility = MOBILITY_S_PER_KG / np.hypot(1 - ratio**2, ratio / HILL_Q)
    upper_kg = 1 / (4 * mobility * SPACING_HZ * (1 + upper_hz / WIDENING_HZ))
    level_db = np.interp(np.log(upper_hz), np.log(list(RADIATION_DB)), list(RADIATION_DB.values()))
    radiation = gain_of(level_db) * random.choice((-1, 1), len(slots))
    upper = np.column_stack([upper_hz, upper_kg, np.full(len(slots), UPPER_Q), radiation])

    hz, kg, quality, heard = np.vstack([list(SIGNATURE.values()), upper]).T
    across = np.append(np.ones(len(SIGNATURE)), np.sqrt(random.uniform(0.1, 1.9, len(slots))))
    upright = UPRIGHT_SHARE * random.standard_normal(len(hz))
    return hz, kg, quality, across, upright, heard


def add_body(model: Model, seed: int) -> Any:
    """With the pickup "sound"."""
    hz, kg, quality, across, upright, heard = body_modes(seed)
    body = model.bank(
        "body", frequencies_hz=hz, decays_s=t60_of(hz, quality), masses_kg=kg, shapes=[across, upright, heard]
    )
    model.pickup("sound", body[HEARD], reads="velocity", gain=LOUDNESS_PA_S_PER_M)
    return body
