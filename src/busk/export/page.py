"""A recording as one HTML file that plays offline: the viewer, the animation and the sound."""

import base64
import gzip
import html
import io
import re

import numpy as np
import soundfile

from busk.core.built import read_built
from busk.core.units import SAMPLE_RATE_HZ, Array
from busk.engine.recording import Recording
from busk.export.glb import glb_bytes

BLOCK_SAMPLES = 1 << 16


def page_bytes(recording: Recording, title: str) -> bytes:
    fields = {
        b"title": html.escape(title).encode(errors="replace"),  # a file's name may hold lone surrogates
        b"style": read_built("page.css"),
        b"script": read_built("page.js"),
        b"scene": base64.b64encode(gzip.compress(glb_bytes(recording), compresslevel=3, mtime=0)),
        b"sound": base64.b64encode(_flac_bytes(recording.audio)),
    }
    # One pass over the template alone, so that nothing in a field is ever taken for a placeholder.
    parts = re.split(rb"\{\{(\w+)\}\}", read_built("page.html"))
    parts[1::2] = [fields[name] for name in parts[1::2]]
    return b"".join(parts)


def _flac_bytes(audio: Array) -> bytes:
    """Every browser decodes FLAC, and unlike the lossy formats it adds no delay at the start."""
    buffer = io.BytesIO()
    with soundfile.SoundFile(buffer, "w", SAMPLE_RATE_HZ, audio.shape[1], "PCM_16", format="FLAC") as file:
        for start in range(0, len(audio), BLOCK_SAMPLES):
            file.write(np.clip(audio[start : start + BLOCK_SAMPLES], -1, 1))
    return buffer.getvalue()
