"""All the numbers that make one piano differ from another.

Those called fitted were adjusted within physical bounds, by least squares, against the descriptors that
`benchmarks/timbre.py` scores (docs/measurements.md).
"""

from dataclasses import dataclass

import numpy as np

from busk.core.keyboard import PITCHES
from busk.core.units import Array

Curve = tuple[float, float, float, float, float, float]  # at A0, C2, C4, C6, C7 and C8


def by_key(curve: Curve) -> Array:
    """In even ratios between its points."""
    return np.asarray(np.exp(np.interp(PITCHES, (21, 36, 60, 84, 96, 108), np.log(curve))))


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
    hammer_kg: Curve = (0.0085, 0.0083, 0.0072, 0.0056, 0.00473, 0.004)  # an estimate
    felt_n: Curve = (110, 172, 560, 1460, 12000, 40000)  # squeezed by 1 mm
    felt_exponent: Curve = (2.5, 2.5, 2.7, 2.8, 2.8, 2.8)
    felt_loss_s_per_m: float = 0.15
    felt_range: float = 12.0  # the hardest felt over the softest: an estimate
    shifted_felt: float = 0.5  # beside the grooves, over in them: an estimate

    # Strings, fitted. A partial's own decay rate is a + b f + c f^2: the air, friction, and viscosity.
    air_per_s: Curve = (0.15, 0.2, 0.4, 0.8, 1.0, 1.2)
    friction: float = 1.2e-4
    viscosity_s: Curve = (1e-07, 1e-07, 1.3e-07, 2.9e-07, 1.5e-07, 8e-08)
    damper_per_s: Curve = (22, 32, 55, 75, 75, 75)  # an estimate
    # Of `unison_cents`: a tuner hears the bass's upper partials.
    unison_share: Curve = (0.45, 0.5, 0.9, 1.1, 0.9, 0.7)
    sideways: float = 0.12  # of a blow, that goes into motion along the soundboard: an estimate
    phantom: float = 0.05  # the bridge's mobility along the strings, over that across them: an estimate

    # The bridge's conductance in m/s for each newton, and its scatter from partial to partial. Fitted.
    conductance: Curve = (0.0003, 0.0003, 0.00042, 0.00036, 0.00024, 0.00017)
    conductance_fall: Curve = (0.01, 0.01, 0.15, 1.6, 1.3, 1.0)  # as a power of the partial's number
    conductance_scatter: float = 0.5

    # The soundboard and the case. All are fitted.
    board_loss: float = 0.014  # the loss factor
    board_per_s: float = 5.5
    board_low_hz: float = 83.0  # under which the board's two faces cancel
    board_high_hz: float = 6400.0  # over which the ribs confine its motion
    board_diffuse: float = 0.44  # the share of its sound in random phases; more would make the keys uneven
    knock: Curve = (0.002, 0.0028, 0.0047, 0.0027, 0.0019, 0.0013)
    thump: float = 8.4e-4
    case_high_hz: float = 1360.0
    case_per_s: float = 8.3
