"""Filters that look both ways in time, for a player who has read the score."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from busk.core.units import Array


def smooth(values: Array, width_steps: float) -> Array:
    """A Gaussian blur."""
    n = int(3 * width_steps) + 1
    weights = np.exp(-0.5 * (np.arange(-n, n + 1) / width_steps) ** 2)
    return np.convolve(np.pad(values.astype(float), n, mode="edge"), weights / weights.sum(), "valid")


def widen(values: Array, n_steps: int) -> Array:
    """Stretch each peak and trough, so that a blur leaves its height."""
    windows = sliding_window_view(np.pad(values, n_steps, mode="edge"), 2 * n_steps + 1)
    return np.asarray(np.maximum(windows.max(axis=1), 0) + np.minimum(windows.min(axis=1), 0))


def ease(share: Array) -> Array:
    """From 0 to 1, leaving and arriving at rest."""
    share = np.clip(share, 0, 1)
    return np.asarray(share * share * (3 - 2 * share))
