"""Ways of going from 0 to 1 without a jolt."""

import numpy as np
from numpy.typing import ArrayLike

from busk.core.units import Array


def ease(share: ArrayLike, start: float = 0.0, end: float = 1.0) -> Array:
    """From 0 at `start` to 1 at `end`, at rest at both."""
    x = np.clip((np.asarray(share) - start) / (end - start), 0, 1)
    return np.asarray(x * x * (3 - 2 * x))


def least_jerk(share: Array | float) -> Array:
    """From 0 to 1, with no jump in speed or acceleration at either end."""
    share = np.clip(share, 0.0, 1.0)
    return np.asarray(share**3 * (10 + share * (6 * share - 15)))
