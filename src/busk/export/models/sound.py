"""A model's outputs as an array or as a sound. They may be of any size, so a sound is brought to scale."""

import io
import math
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import cast

import numpy as np

from busk.core.decibels import gain_of
from busk.core.errors import BuskError
from busk.core.units import Array

PEAK_DB = -3.0
_SWELLING = 4.0  # times, in half of a run: an estimate of what may be the start of a blow-up
_DC_CORNER_HZ = 5.0  # it takes 0.26 dB from 20 Hz
_FADE_S = 0.01  # so that a sound which is cut short does not click
# What changes by less than this share of its own size is rounding.
_ROUNDING = {"single": 1e-6, "double": 1e-13}
_FAINTEST = 1e-15
_DROWNED_DB = 40.0
_WAV_BYTES, _FLAC_CHANNELS, _FLAC_RATE_HZ = 2**32 - 44, 8, 655_350


def npy_parts(chunks: Iterable[Array], shape: tuple[int, int], precision: str) -> Iterator[bytes]:
    dtype, header = np.dtype(precision), io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": dtype.str, "fortran_order": False, "shape": shape})
    yield header.getvalue()
    for chunk in chunks:
        yield cast(bytes, chunk.astype(dtype, copy=False).data)  # a file takes a view as it does bytes


def check_sound_file(path: Path, n_samples: int, n_channels: int, rate_hz: float) -> None:
    is_flac = path.suffix.lower() == ".flac"
    if rate_hz != int(rate_hz):
        raise BuskError(
            f"{path}: a sound file needs a whole rate, not {rate_hz} Hz. Use --rate {rate_hz:.0f}."
        )
    if is_flac and (
        n_channels > _FLAC_CHANNELS or rate_hz > _FLAC_RATE_HZ or (rate_hz > 65_535 and rate_hz % 10)
    ):
        raise BuskError(f"{path}: FLAC cannot hold {n_channels} channels at {rate_hz:,.0f} Hz. Write a .wav.")
    if not is_flac and 3 * n_channels * max(n_samples, rate_hz) > _WAV_BYTES:
        raise BuskError(f"{path}: the sound is over the 4 GB that a .wav can hold. Write a .flac or an .npy.")


class Sound:
    """Each output with its offset blocked, and all of them with one gain. `chunks` is read more than once."""

    def __init__(self, chunks: Callable[[], Iterator[Array]], n_samples: int, rate_hz: float, precision: str):
        self._chunks, self._n_samples, self._rate_hz = chunks, n_samples, round(rate_hz)
        size: Array | float = 0.0
        self._peaks = np.zeros(1)
        start = loudest_at = 0
        early_peak = 0.0
        for raw, blocked in _blocked(chunks(), rate_hz):
            if abs(blocked).max() > self._peaks.max():
                loudest_at = start + int(abs(blocked).max(axis=0).argmax())
            size = np.maximum(size, abs(raw).max(axis=1))
            self._peaks = np.maximum(self._peaks, abs(blocked).max(axis=1))
            early_peak = max(early_peak, abs(blocked[:, : max(n_samples // 2 - start, 0)]).max(initial=0))
            start += raw.shape[1]
        self._is_rounding = (self._peaks > 0) & (
            self._peaks < np.maximum(size * _ROUNDING[precision], _FAINTEST)
        )
        self._peaks[self._is_rounding] = 0
        self._gain = 1.0
        self.ends_at_its_loudest = loudest_at >= n_samples - _FADE_S * rate_hz
        self.peak = float(self._peaks.max())
        self.swells = bool(self.peak > _SWELLING * early_peak)

    def set_gain(self, gain_db: float | None, names: list[str]) -> list[str]:
        """With none, the peak is put at `PEAK_DB`. Gives what the user should be told."""
        if not self._peaks.any():
            return ["The sound is silent: its outputs change only by rounding."] * bool(
                self._is_rounding.any()
            )
        peak_db = 20 * math.log10(self._peaks.max())
        if gain_db is not None and peak_db + gain_db > 0:
            raise BuskError(
                f"--gain {gain_db:g} would clip the sound by {peak_db + gain_db:.1f} dB. "
                f"{math.floor(-10 * peak_db) / 10:g} or less would do."
            )
        chosen_db = round(PEAK_DB - peak_db, 1) if gain_db is None else gain_db
        self._gain = gain_of(chosen_db)
        remarks = [f"The sound has a gain of {chosen_db:+g} dB, and peaks at {peak_db + chosen_db:.1f} dBFS."]
        faintest = int(np.where(self._peaks > 0, self._peaks, np.inf).argmin())
        if (below_db := peak_db - 20 * math.log10(self._peaks[faintest])) > _DROWNED_DB:
            remarks.append(f"{names[faintest]} is {below_db:.0f} dB below {names[self._peaks.argmax()]}.")
        return remarks

    def wav_parts(self) -> Iterator[bytes]:
        from busk.export.audio import wav_stream

        return wav_stream(self._scaled(), (self._n_samples, len(self._peaks)), self._rate_hz)

    def flac_parts(self) -> Iterator[bytes]:
        from busk.export.audio import write_flac

        with tempfile.TemporaryFile() as file:  # its header is written last
            write_flac(file, self._scaled(), len(self._peaks), self._rate_hz)
            file.seek(0)
            yield from iter(lambda: file.read(2**20), b"")

    def _scaled(self) -> Iterator[Array]:
        gains, left = self._gain * (self._peaks > 0), self._n_samples
        n_faded = max(min(_FADE_S * self._rate_hz, self._n_samples / 10), 1)
        for _, blocked in _blocked(self._chunks(), self._rate_hz):
            fade = np.minimum((left - np.arange(blocked.shape[1])) / n_faded, 1)
            left -= blocked.shape[1]
            yield np.ascontiguousarray((blocked * fade).T * gains)


def _blocked(chunks: Iterable[Array], rate_hz: float) -> Iterator[tuple[Array, Array]]:
    """(n_outputs, n) as they came, and through y[n] = pole y[n - 1] + x[n] - x[n - 1].

    The recursion is a running sum between two exponentials, which saves importing SciPy. It starts as if the
    first value had always been there, so an offset makes no click.
    """
    pole = math.exp(-2 * math.pi * min(_DC_CORNER_HZ / rate_hz, 0.005))
    decay = pole ** np.arange(1, min(round(10 / (1 - pole)), 16_384))
    before, state = None, np.zeros((1, 1))
    for chunk in chunks:
        for start in range(0, len(chunk), len(decay)):
            raw = np.ascontiguousarray(chunk[start : start + len(decay)].T)
            steps, left = (
                np.diff(raw, prepend=raw[:, :1] if before is None else before),
                decay[: raw.shape[1]],
            )
            blocked = left * (state + np.cumsum(steps / left, axis=1))
            before, state = raw[:, -1:], blocked[:, -1:]
            yield raw, blocked
