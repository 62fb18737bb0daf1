"""A violin's strings, with the finger that stops each and the hair that bows it."""

import math
from typing import Any, NamedTuple

from busk.compose.grids import FULLNESS
from busk.compose.kinds.laws import BOW
from busk.compose.model import Model
from busk.core.decibels import t60_of

RATE_HZ = 96_000  # which puts over 60 masses on the E string, and seven between the bow and the bridge
LENGTH_M = 0.328


class Tuned(NamedTuple):
    name: str
    pitch_hz: float
    tension_n: float  # estimates for a set of medium gauge

    @property
    def impedance(self) -> float:
        return self.tension_n / (2 * LENGTH_M * self.pitch_hz)


class _Wave(NamedTuple):
    pitch_hz: float
    impedance: float  # N s/m
    decay_s: float
    high_hz: float
    high_q: float


STRINGS = (
    Tuned("e", 659.26, 76.0),
    Tuned("a", 440.0, 55.0),
    Tuned("d", 293.66, 45.0),
    Tuned("g", 196.0, 44.0),
)

# Estimates. With less loss in the high partials, a note often stays caught in two slips a period.
SHARPER = 2 ** (6 / 1200)  # a bow flattens a note, and a violin is tuned under the bow
DECAY_S = 2.0
HIGH_PARTIAL, HIGH_Q = 10, 55.0  # of an open string
FINGER_IMPEDANCES = 120.0  # a fingertip's resistance, in those of the string
BEHIND_M = 0.012  # from the finger to the next one, which quiets the rest of the string
# The first two over those of the transverse wave.
TORSION_SPEED, TORSION_IMPEDANCE, TORSION_Q = (5.0, 3.0, 20.0)
HAIR_N_S_PER_M = 0.3  # against the string's upright motion
ROSIN = {"static_friction": 0.8, "sliding_friction": 0.3, "fall_m_s": 0.06}
ROUGHNESS = 0.1  # of the hair: the spread in its grip from moment to moment

# A fingertip is a stiff damper. Between two masses it would hold both, and so stop the string too high and
# too hard; the spring in series with it is the kink that a real string would have there.
_FINGER = """
share = mod(place * cells, 1)
kink = share * (1 - share) * cell_m_per_n / dt
force = (string.velocity + kink * force[-1]) / (1 / resistance + kink + string.mobility * dt)
string.force = -force
"""

# The built-in bow, on the string's surface: that moves as the string goes sideways and as it twists.
_HAIR = """
speed = string.velocity + twist.velocity - hair.velocity
mobility = string.mobility + twist.mobility
random = mod(16807 * random[-1], 2147483647)    # Park and Miller's generator
random[-1] = seed
bounce = hair_n_s_per_m * min(10 * weight_n, 1)    # none while the bow is off the string
pressed = max(weight_n + bounce * upright.velocity, 0) / (1 + bounce * upright.mobility * dt)
force_n = pressed * (1 + roughness * (random / 1073741824 - 1))
string.force = -force
twist.force = -force
hair.force = force
upright.force = -pressed
"""


def define_elements(model: Model) -> None:
    model.element(
        "finger",
        _FINGER,
        ports=["string"],
        timing="implicit",
        **dict.fromkeys(("place", "cells", "cell_m_per_n", "resistance")),
    )
    model.element(
        "hair",
        "\n".join([_HAIR, *(line.text for line in BOW.lines)]),
        ports=["hair", "string", "twist", "upright"],
        timing="implicit",
        weight_n=None,
        seed=None,
        speed_m_s=0.0,
        hair_n_s_per_m=HAIR_N_S_PER_M,
        roughness=ROUGHNESS,
        **ROSIN,
    )


def add_transverse(model: Model, name: str, tuned: Tuned, bridge: Any, stop: Any) -> Any:
    """`stop` is the finger's place, as a fraction of the length from the bridge."""
    wave = _Wave(tuned.pitch_hz * SHARPER, tuned.impedance, DECAY_S, HIGH_PARTIAL * tuned.pitch_hz, HIGH_Q)
    return _stopped(model, name, wave, bridge, stop)


def add_torsion(model: Model, name: str, tuned: Tuned, stop: Any) -> Any:
    """Twisting obeys the same wave equation. Its points move as the string's surface does."""
    pitch_hz, impedance = TORSION_SPEED * tuned.pitch_hz, TORSION_IMPEDANCE * tuned.impedance
    wave = _Wave(pitch_hz, impedance, t60_of(pitch_hz, TORSION_Q), 4 * pitch_hz, TORSION_Q)
    return _stopped(model, name, wave, "fixed", stop)


def _stopped(model: Model, name: str, wave: _Wave, bridge: Any, stop: Any) -> Any:
    # The finger must know the grid, so it is chosen here: as fine as is stable with these losses.
    courant = math.sqrt(FULLNESS / (1 + RATE_HZ / (math.pi * wave.high_q * wave.high_hz)))
    speed_m_s, cells = 2 * LENGTH_M * wave.pitch_hz, int(courant * RATE_HZ / (2 * wave.pitch_hz))
    string = model.string(
        name,
        length_m=LENGTH_M,
        pitch_hz=wave.pitch_hz,
        density_kg_per_m=wave.impedance / speed_m_s,
        decay_s=wave.decay_s,
        high_decay_s=t60_of(wave.high_hz, wave.high_q),
        high_decay_hz=wave.high_hz,
        masses=cells - 1,
        start=bridge,
    )
    grid = {"cells": cells, "cell_m_per_n": LENGTH_M / cells / (wave.impedance * speed_m_s)}
    # The second finger matches the string, and so takes up what gets past the first.
    for finger, place, resistance in (
        ("finger", stop, FINGER_IMPEDANCES),
        ("behind", stop + BEHIND_M / LENGTH_M, 2),
    ):
        model.finger(
            f"{name}_{finger}", string.at(place), place=place, resistance=resistance * wave.impedance, **grid
        )
    return string
