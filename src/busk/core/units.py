"""The clocks that everything shares, and the name of an array."""

from typing import Any, Literal

from numpy.typing import NDArray

Array = NDArray[Any]
Vector = tuple[float, float, float]
Limb = Literal["RH", "LH", "RF", "LF"]

LIMBS: tuple[Limb, ...] = ("RH", "LH", "RF", "LF")
HANDS, FEET = LIMBS[:2], LIMBS[2:]
SAMPLE_RATE_HZ = 48_000
TICK_RATE_HZ = 1_000  # the body's rate
TICK_SAMPLES = SAMPLE_RATE_HZ // TICK_RATE_HZ
TICK_S = 1 / TICK_RATE_HZ
