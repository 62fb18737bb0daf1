"""Bessel functions and their zeros, as far as a head's exact modes need them.

Importing SciPy's would take longer than building the whole kit.
"""

from functools import cache

import numpy as np

from busk.core.units import Array

LARGEST = 18.0
N_ORDERS = 13  # those with a zero under that
_GRID = np.linspace(0, LARGEST, 1801)
_N_ANGLES = 64  # orders above 64 - 18 are negligible, so none folds back


def bessel_table(x: Array, n_angles: int) -> Array:
    """(order, x). The J_m(x) are the Fourier coefficients of exp(i x sin t)."""
    angles = np.arange(n_angles) * 2 * np.pi / n_angles
    return np.asarray(np.fft.fft(np.exp(1j * np.outer(np.sin(angles), x)), axis=0).real / n_angles)


@cache
def _table() -> Array:
    return bessel_table(_GRID, _N_ANGLES)


def bessel(order: int, x: Array) -> Array:
    """J_order(x) for x from 0 to `LARGEST`, to about 1e-5."""
    return np.asarray(np.interp(x, _GRID, _table()[order]))


def bessel_zeros(order: int) -> Array:
    """The positive zeros of J_order under `LARGEST`."""
    values = _table()[order]
    before = np.flatnonzero((values[:-1] * values[1:] < 0) & (_GRID[:-1] > order))
    return np.asarray(_GRID[before] + _GRID[1] * values[before] / (values[before] - values[before + 1]))
