"""The samples that drive a model's inputs, from a NumPy array or a sound file."""

from fractions import Fraction
from pathlib import Path

import numpy as np

from busk.core.disk import read_start
from busk.core.errors import BuskError
from busk.core.units import Array
from busk.core.words import plural
from busk.network.network import Network

_NPY, _ZIP = b"\x93NUMPY", b"PK"
_MOST_NAMED = 8
_MOST_DECODED = 2**29  # samples of a sound file, which unlike an array must fit in memory


def read_signal(path: Path, network: Network) -> Array:
    """(n_samples, n_inputs) at the network's rate. An array stays on the disk until it is used."""
    start = read_start(path, len(_NPY))
    if start.startswith(_ZIP):
        raise BuskError(f"{path}: this is an archive, such as an .npz. Save the one array with numpy.save.")
    if start == _NPY:
        return _checked(_array(path), path, network)
    samples, rate_hz = _sound(path)
    samples = _checked(samples, path, network)
    return samples if rate_hz == network.rate_hz else _resampled(samples, rate_hz, path, network)


def check_finite(samples: Array, first_sample: int, path: Path | None) -> None:
    if not np.isfinite(samples).all():
        row, column = np.argwhere(~np.isfinite(samples))[0]
        raise BuskError(
            f"{path}: sample {first_sample + row} of column {column + 1} is {samples[row, column]}. "
            "Every sample must be a finite number."
        )


def input_names(network: Network) -> str:
    names = list(network.inputs)
    return ", ".join(names if len(names) <= _MOST_NAMED else [*names[:3], "...", names[-1]])


def _array(path: Path) -> Array:
    try:
        samples: Array = np.load(path, mmap_mode="r", allow_pickle=False)
    except Exception:  # NumPy has many ways to fail on a damaged header
        raise BuskError(
            f"{path}: this .npy is cut short, or holds Python objects, which are never loaded. "
            "Save it again as plain numbers: numpy.save(name, numpy.asarray(samples, float))"
        ) from None
    if samples.dtype.kind not in "fiub":
        raise BuskError(f"{path}: the array holds {samples.dtype.name} values. Save it as real numbers.")
    return np.asarray(samples[:, None] if samples.ndim == 1 else samples)


def _sound(path: Path) -> tuple[Array, int]:
    import soundfile

    try:
        with path.open("rb") as raw, soundfile.SoundFile(raw.fileno(), closefd=False) as file:
            if file.frames * file.channels > _MOST_DECODED:
                raise BuskError(f"{path}: the sound is too long to hold in memory. Save it as an .npy.")
            dtype = "float64" if file.subtype in ("DOUBLE", "PCM_32") else "float32"
            return file.read(dtype=dtype, always_2d=True), file.samplerate
    except soundfile.SoundFileError:
        raise BuskError(
            f"{path}: this is neither a sound file nor a NumPy array. Give a .wav, a .flac or an .npy."
        ) from None


def _checked(samples: Array, path: Path, network: Network) -> Array:
    count = len(network.inputs)
    if samples.ndim == 2 and samples.shape[1] == count:
        return samples
    if not count:
        raise BuskError(f"{path}: the model has no inputs. Leave out --input, and give --seconds.")
    has = f"{samples.shape[1]:,} {plural('column', samples.shape[1])}" if samples.ndim == 2 else ""
    is_turned = samples.ndim == 2 and len(samples) == count
    cure = "Transpose it, so that time runs down." if is_turned else "Give one column or channel for each."
    raise BuskError(
        f"{path}: it has {has or f'the shape {samples.shape}'}, but the model has {count} "
        f"{plural('input', count)} ({input_names(network)}). {cure}"
    )


def _resampled(samples: Array, rate_hz: int, path: Path, network: Network) -> Array:
    from scipy.signal import resample_poly

    check_finite(samples, 0, path)
    ratio = Fraction(network.rate_hz / rate_hz).limit_denominator(10_000)
    if not 1e-3 < ratio < 1e3 or samples.size * ratio > _MOST_DECODED:
        raise BuskError(
            f"{path}: its rate of {rate_hz:,} Hz is too far from the model's. Use --rate {rate_hz}."
        )
    network.remarks.append(
        f"{path} is resampled from {rate_hz:,} Hz to the model's {network.rate_hz:,.0f}. "
        f"To run the model at its rate instead: --rate {rate_hz}"
    )
    if not len(samples):
        return samples
    # About its first value, since the filter would leave a ripple on a steady control.
    start = samples[0].astype(float)
    return np.asarray(
        start + resample_poly(samples - start, ratio.numerator, ratio.denominator, padtype="edge")
    )
