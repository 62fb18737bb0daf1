"""All the numbers that make one piano differ from another."""

from dataclasses import dataclass

import numpy as np

from busk.core.keyboard import PITCHES
from busk.core.units import Array

Curve = tuple[float, float, float, float, float]  # at A0, C2, C4, C6 and C8


def by_key(curve: Curve) -> Array:
    """In even ratios between its points."""
    return np.asarray(np.exp(np.interp(PITCHES, (21, 36, 60, 84, 108), np.log(curve))))


@dataclass(frozen=True, kw_only=True)
class Design:
    # What a scene sets; `instruments/piano.py` says what each means.
    a4_hz: float
    stretch: float
    unison_cents: float
    hardness: float
    down_weight_kg: float
    decay_scale: float
    lid: float
    gain_db: float
    seed: int

    # Hammers. The felt starts from Chaigne and Askenfelt (1994, second-hand), and was then fitted.
    hammer_kg: Curve = (0.0085, 0.0083, 0.0072, 0.0056, 0.004)  # an estimate
    felt_n: Curve = (120, 200, 600, 2500, 12_000)  # squeezed by 1 mm
    felt_exponent: Curve = (2.3, 2.3, 2.5, 2.8, 3.0)
    felt_loss_s_per_m: float = 0.1
    felt_range: float = 12.0  # the hardest felt over the softest: an estimate
    shifted_felt: float = 0.5  # beside the grooves, over in them: an estimate

    # Strings. A partial's own decay rate is a + b f + c f^2: the air, the wire's friction, and its viscosity.
    air_per_s: Curve = (0.12, 0.15, 0.25, 0.5, 1.2)
    friction: float = 2.5e-4
    viscosity_s: float = 1.0e-7
    damper_per_s: Curve = (16, 20, 35, 55, 70)  # an estimate
    sideways: float = 0.12  # of a blow, that goes into motion along the soundboard: an estimate
    phantom: float = 0.05  # the bridge's mobility along the strings, over that across them, in amplitude

    # The bridge's conductance, in metres a second for each newton, and its scatter from partial to partial.
    conductance: Curve = (5e-4, 6e-4, 6e-4, 3.5e-4, 1.5e-4)
    conductance_scatter: float = 0.5

    # The soundboard and the case. All are fitted.
    board_loss: float = 0.02  # the loss factor
    board_per_s: float = 6.0
    board_low_hz: float = 120.0  # under which the board's two faces cancel
    board_high_hz: float = 3000.0  # over which the ribs confine its motion
    board_diffuse: float = 0.7  # the share of its sound that comes in random phases
    knock: Curve = (1e-3, 1e-3, 1e-3, 1e-3, 1e-3)
    thump: float = 5e-4
    case_high_hz: float = 700.0
    case_per_s: float = 14.0
