"""Sound files."""

import io
from typing import Literal

import soundfile

from busk.core.units import SAMPLE_RATE_HZ, Array


def audio_bytes(audio: Array, container: Literal["WAV", "FLAC"]) -> bytes:
    """24 bits a sample. Anything beyond full scale is clipped."""
    buffer = io.BytesIO()
    with soundfile.SoundFile(buffer, "w", SAMPLE_RATE_HZ, audio.shape[1], "PCM_24", format=container) as file:
        for start in range(0, len(audio), SAMPLE_RATE_HZ):  # a second at a time, to copy no more than that
            file.write(audio[start : start + SAMPLE_RATE_HZ])
    return buffer.getvalue()
