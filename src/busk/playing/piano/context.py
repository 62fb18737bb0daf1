"""Small pieces from which the models' features are built."""

import numpy as np

from busk.core.units import Array
from busk.playing.piano.line import Ints


def shifted(count: int, offsets: Ints) -> Ints:
    """(count, offsets) the index of each neighbour. An end stands in for what is beyond it."""
    return (np.arange(count)[:, None] + offsets).clip(0, count - 1)


def knots(values: Array, places: tuple[float, ...]) -> Array:
    """A ramp from 0 to 1 between each two places, on a new last axis."""
    edges = np.array(places, np.float32)
    return np.asarray(((values[..., None].astype(np.float32) - edges[:-1]) / np.diff(edges)).clip(0, 1))


def log_time(time_s: Array) -> Array:
    """About -1 for 20 ms, 0 for a fifth of a second, and 1 for two seconds."""
    return np.asarray(np.log((time_s.clip(0, 4) + 0.02) / 0.22) / 2)


def columns(parts: list[np.ndarray], leading: int = 1) -> Array:
    """Side by side, with all but the `leading` axes of each flattened."""
    flat = [part.reshape(*part.shape[:leading], -1) for part in parts]
    return np.concatenate(flat, axis=-1, dtype=np.float32)
