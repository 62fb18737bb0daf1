"""Filters that look both ways in time, for a player who has read the score."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from busk.core.spline import Spline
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


def even_spline(time_s: Array, values: Array) -> Spline:
    """A smooth curve through even samples."""
    slopes = np.gradient(values, time_s[1] - time_s[0], axis=0)
    return Spline.through(time_s, values, slopes, slopes)


def tallied(time_s: Array, events_s: Array, weights: Array) -> Array:
    """Events on an even grid. Each is shared between two steps, so that the grid's phase does not show."""
    place = (events_s - time_s[0]) / (time_s[1] - time_s[0])
    is_within = (place >= 0) & (place < len(time_s) - 1)
    (step, late), weights = np.divmod(place[is_within], 1), weights[is_within]
    steps = np.concatenate([step, step + 1]).astype(int)
    return np.bincount(steps, np.concatenate([(1 - late) * weights, late * weights]), len(time_s)).astype(
        float
    )
