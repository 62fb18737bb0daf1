"""What turns force into sound: the soundboard's modes, and those of the keybed, the rim and the plate.

Their number, spacing and damping are a piano's. Their exact frequencies and shapes are drawn at random.
"""

import numpy as np

from busk.core.decibels import gain_of
from busk.core.units import Array
from busk.physics.kernels.tables import LANES, SAMPLE_S
from busk.physics.piano.design import Design
from busk.physics.piano.groups import pack

N_BOARD_MODES, N_CASE_MODES = 10 * LANES, 6 * LANES
BOARD_HZ, CASE_HZ = (55.0, 18_000.0), (45.0, 9000.0)
# A plate's modes are evenly spaced. Above this they overlap, and fewer can stand for them.
OVERLAP_HZ = 1000.0
CASE_DOUBLING_HZ = 4000.0  # of its decay rate; fitted. The iron and the strings' idle ends ring on.
# Pascals at 1 m for the root of a watt into the bridge. A tenth of it radiated into half of space would give
# 2.6; the rest is a recording's gain, which puts a piano's fortissimo where the mixer has a drum kit's.
PASCALS_PER_ROOT_W = 5.0
SHUT_LID_HZ, SHUT_LID_GAIN = 900.0, 0.7  # estimates: what a shut lid lets by


def board_groups(design: Design, random: np.random.Generator) -> Array:
    """One side's modes, from the bridge's signal to pascals."""
    frequency_hz, spacing_hz = _frequencies(BOARD_HZ, N_BOARD_MODES, random)
    decay_per_s = design.board_per_s + np.pi * design.board_loss * frequency_hz
    low = (frequency_hz / design.board_low_hz) ** 2
    gain = low / np.hypot(1, low) / np.hypot(1, frequency_hz / design.board_high_hz)
    # Either kind of residue alone would give the bank a mean gain of one.
    in_step = 4 * spacing_hz * np.sqrt(1 - design.board_diffuse)
    diffuse = np.sqrt(8 * decay_per_s * spacing_hz * design.board_diffuse)
    residues = in_step + diffuse * random.choice([-1, 1], len(gain))
    return _radiating(design, frequency_hz, decay_per_s, gain * residues)


def case_groups(design: Design, random: np.random.Generator) -> Array:
    """From the blows of hammers and keys to pascals."""
    frequency_hz, spacing_hz = _frequencies(CASE_HZ, N_CASE_MODES, random)
    decay_per_s = (
        design.case_per_s * (1 + frequency_hz / CASE_DOUBLING_HZ) * random.uniform(0.5, 1.5, N_CASE_MODES)
    )
    gain = (
        1 / np.hypot(1, frequency_hz / design.case_high_hz) / np.hypot(1, design.board_low_hz / frequency_hz)
    )
    residues = np.sqrt(8 * decay_per_s * spacing_hz) * random.standard_normal(N_CASE_MODES)
    return _radiating(design, frequency_hz, decay_per_s, gain * residues)


def _frequencies(
    span_hz: tuple[float, float], count: int, random: np.random.Generator
) -> tuple[Array, Array]:
    """The modes, and the mean spacing at each."""
    start, stop = np.log(np.add(span_hz, OVERLAP_HZ))
    step = (stop - start) / count
    shifted_hz = np.exp(start + step * (np.arange(count) + random.uniform(0.15, 0.85, count)))
    return shifted_hz - OVERLAP_HZ, shifted_hz * step


def _radiating(design: Design, frequency_hz: Array, decay_per_s: Array, residues_per_s: Array) -> Array:
    shut = SHUT_LID_GAIN / np.hypot(1, frequency_hz / SHUT_LID_HZ)
    gain = PASCALS_PER_ROOT_W * gain_of(design.gain_db) * (shut + np.sqrt(design.lid) * (1 - shut))
    return pack(frequency_hz, decay_per_s, push=gain * residues_per_s * SAMPLE_S)
