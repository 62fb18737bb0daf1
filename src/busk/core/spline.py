"""Piecewise cubic curves, which may have corners."""

from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.typing import ArrayLike

from busk.core.units import Array


@dataclass(frozen=True, eq=False)
class Spline:
    """Each piece runs from its start to the next one's. The curve is constant before and after its knots."""

    start_s: Array  # (n_pieces,) rising
    coefficients: Array  # (n_pieces, 4, n_channels) of the powers of the time since the start

    @classmethod
    def through(
        cls, time_s: ArrayLike, value: ArrayLike, slope_in: ArrayLike = 0.0, slope_out: ArrayLike = 0.0
    ) -> "Spline":
        """The Hermite curve through knots, each with a slope as it arrives and another as it leaves."""
        time_s = np.asarray(time_s, float)
        value = np.asarray(value, float).reshape(len(time_s), -1)
        arrive, leave = (_like(value, slope) for slope in (slope_in, slope_out))
        span_s = np.maximum(np.diff(time_s), 1e-9)[:, None]
        mean = np.diff(value, axis=0) / span_s
        coefficients = np.zeros((len(time_s), 4, value.shape[1]))
        coefficients[:, 0] = value
        coefficients[:-1, 1] = leave[:-1]
        coefficients[:-1, 2] = (3 * mean - 2 * leave[:-1] - arrive[1:]) / span_s
        coefficients[:-1, 3] = (leave[:-1] + arrive[1:] - 2 * mean) / span_s**2
        return cls(time_s, coefficients)

    @classmethod
    def constant(cls, value: ArrayLike) -> "Spline":
        return cls.through([0.0], np.reshape(value, (1, -1)))

    def __call__(self, time_s: ArrayLike) -> Array:
        """The value at each time, (n_times, n_channels)."""
        time_s = np.atleast_1d(np.asarray(time_s, float))
        piece = np.maximum(np.searchsorted(self.start_s, time_s, side="right") - 1, 0)
        t = np.maximum(time_s - self.start_s[piece], 0)[:, None]
        a, b, c, d = self.coefficients.take(piece, axis=0).transpose(1, 0, 2)
        return np.asarray(a + t * (b + t * (c + t * d)))

    def __add__(self, other: "Spline") -> "Spline":
        start_s = np.union1d(self.start_s, other.start_s)
        return Spline(start_s, self._about(start_s) + other._about(start_s))

    def __matmul__(self, matrix: ArrayLike) -> "Spline":
        """Mix the channels by a matrix of shape (n_channels, n_new_channels)."""
        return Spline(self.start_s, self.coefficients @ np.atleast_2d(matrix))

    def then(self, other: "Spline", since_s: float, at_s: float, fade_s: float) -> "Spline":
        """This curve from `since_s` to `at_s`, and then the other, with the gap between them fading away."""
        gap = (self._about(np.array([at_s])) - other._about(np.array([at_s])))[0]
        fading = other + Spline.through(
            [at_s, at_s + fade_s], [gap[0], 0 * gap[0]], 0.0, np.array([gap[1], 0 * gap[1]])
        )
        own_s, later = (
            np.union1d(since_s, self.start_s[(self.start_s > since_s) & (self.start_s < at_s)]),
            fading.start_s >= at_s,
        )
        return Spline(
            np.append(own_s, fading.start_s[later]),
            np.concatenate([self._about(own_s), fading.coefficients[later]]),
        )

    def channels(self, *indices: int) -> "Spline":
        return Spline(self.start_s, self.coefficients[..., indices])

    def _about(self, time_s: Array) -> Array:
        """The same cubics, written in powers of the time since each of `time_s`."""
        piece = np.maximum(np.searchsorted(self.start_s, time_s, side="right") - 1, 0)
        t = (time_s - self.start_s[piece])[:, None]
        a, b, c, d = self.coefficients[piece].transpose(1, 0, 2)
        b, c, d = (np.where(t < 0, 0.0, term) for term in (b, c, d))
        return np.stack(
            [a + t * (b + t * (c + t * d)), b + t * (2 * c + 3 * t * d), c + 3 * t * d, d], axis=1
        )


def total(*splines: Spline) -> Spline:
    return reduce(Spline.__add__, splines)


def _like(value: Array, slope: ArrayLike) -> Array:
    slope = np.asarray(slope, float)
    return np.broadcast_to(slope[:, None] if slope.ndim == 1 else slope, value.shape)
