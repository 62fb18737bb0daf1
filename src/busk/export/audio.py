"""Sound files, with 24 bits a sample. Anything beyond full scale is clipped."""

import io
import struct
from collections.abc import Iterator

import numpy as np
import soundfile

from busk.core.units import SAMPLE_RATE_HZ, Array

_WIDTH = 3  # bytes in a sample
_FULL_SCALE = 2**23


def wav_parts(audio: Array) -> Iterator[bytes]:
    """A second at a time, so that the file is never in memory beside the sound."""
    n_channels, size = audio.shape[1], audio.size * _WIDTH
    frame = n_channels * _WIDTH
    yield struct.pack("<4sI4s", b"RIFF", 36 + size, b"WAVE")
    yield struct.pack(
        "<4sIHHIIHH", b"fmt ", 16, 1, n_channels, SAMPLE_RATE_HZ, SAMPLE_RATE_HZ * frame, frame, 24
    )
    yield struct.pack("<4sI", b"data", size)
    for samples in _seconds(audio):
        yield samples.reshape(-1, 1).view(np.uint8)[:, 1:].tobytes()


def flac_bytes(audio: Array) -> bytes:
    buffer = io.BytesIO()
    with soundfile.SoundFile(buffer, "w", SAMPLE_RATE_HZ, audio.shape[1], "PCM_24", format="FLAC") as file:
        for samples in _seconds(audio):
            file.write(samples)
    return buffer.getvalue()


def _seconds(audio: Array) -> Iterator[Array]:
    """Each sample in the top three bytes of a little-endian integer."""
    for start in range(0, len(audio), SAMPLE_RATE_HZ):
        steps = np.rint(audio[start : start + SAMPLE_RATE_HZ] * _FULL_SCALE)
        yield (np.clip(steps, -_FULL_SCALE, _FULL_SCALE - 1) * 256).astype("<i4")
