"""Sound from a model's rate to the take's, a block at a time."""

import math

import numpy as np

from busk.core.units import SAMPLE_RATE_HZ, TICK_SAMPLES, Array

_REACH = 24  # of the filter to each side, in samples of the lower rate
_CUTOFF = 0.9  # of the lower rate's Nyquist frequency: flat to 19 kHz at 48 kHz, and nothing folds back
_KAISER_BETA = 8.0  # about 80 dB down in the stop band


class Resampler:
    """Blocks are whole ticks, and their sizes change nothing. The sound comes out `delay_ticks` late."""

    def __init__(self, tick_samples: int) -> None:
        common = math.gcd(tick_samples, TICK_SAMPLES)
        self._up, self._down = TICK_SAMPLES // common, tick_samples // common
        is_needed = tick_samples != TICK_SAMPLES
        self.delay_ticks = math.ceil(_REACH / min(tick_samples, TICK_SAMPLES)) if is_needed else 0
        half = self.delay_ticks * tick_samples * self._up
        width = _CUTOFF / max(self._up, self._down)
        taps = np.sinc(width * np.arange(-half, half + 1)) * np.kaiser(2 * half + 1, _KAISER_BETA)
        self._taps = taps * self._up / taps.sum()
        self._past = np.zeros((2 * self.delay_ticks * tick_samples, 1))

    def __call__(self, sound: Array) -> Array:
        """From (n_samples, 1) to the same at the take's rate."""
        if not self.delay_ticks:
            return sound
        from scipy.signal import upfirdn

        known = np.concatenate([self._past, sound])
        self._past = known[len(sound) :]
        first, n_out = 2 * self.delay_ticks * TICK_SAMPLES, len(sound) * self._up // self._down
        return np.asarray(upfirdn(self._taps, known, self._up, self._down, axis=0)[first : first + n_out])


def filter_side(rate_hz: float, n_steps: int) -> Array:
    """Half of the same filter for any rate, from its middle out, with `n_steps` to each sample."""
    share = min(SAMPLE_RATE_HZ / rate_hz, 1.0)
    reach = math.ceil(_REACH / share)
    side = np.sinc(_CUTOFF * share * np.arange(reach * n_steps + 1) / n_steps)
    return np.append(
        _CUTOFF * share * side * np.kaiser(2 * len(side) - 1, _KAISER_BETA)[len(side) - 1 :], 0.0
    )
