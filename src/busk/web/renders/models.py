"""A model by itself, heard and seen as `busk model` would write it."""

import io
import json
import struct
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from busk.api.practice.legs import Leg
from busk.core.drafts import working_folder
from busk.core.units import SAMPLE_RATE_HZ, Array
from busk.engine.recording import Recording
from busk.export.lesson.records import Lesson
from busk.export.packets import Span, packet, span_packet
from busk.web.confine import check_model
from busk.web.renders.opening import named
from busk.web.renders.streaming import Listener


def model_files(
    path: Path, folder: Path, extensions: list[str], listener: Listener
) -> tuple[list[bytes], list[str]]:
    """With what the user should be told."""
    from busk.api.models.command import run_model

    check_model(path, folder)
    with working_folder(folder) as scratch:
        outputs = [Path(scratch) / f"{path.stem}.{extension}" for extension in extensions]
        with named(path, path.name):
            remarks = run_model(str(path), outputs, progress=listener.progress)
        return [output.read_bytes() for output in outputs], remarks


class ModelStudy:
    """Its motion is slowed down, so the picture may outlast the sound."""

    def __init__(self, name: str, path: Path, folder: Path, listener: Listener) -> None:
        (self._glb, wav), remarks = model_files(path, folder, ["glb", "wav"], listener)
        sound = _stereo(wav)
        n_samples = max(len(sound), round(_length_s(self._glb) * SAMPLE_RATE_HZ))
        self._sound = Recording(audio=np.pad(sound, ((0, n_samples - len(sound)), (0, 0))))
        # Only the first sentence, as the rest is for the command line.
        silences = [f"{each.partition('. ')[0]}." for each in remarks if "is silent" in each]
        self._lesson = Lesson(title=name, scene="", duration_s=n_samples / SAMPLE_RATE_HZ, remarks=silences)

    def describe(self, _listener: Listener) -> bytes:
        return packet("lesson", lesson=self._lesson, stage=None, canSlow=False)

    def scene(self, _speed: float, _listener: Listener) -> bytes:
        return packet("scene", self._glb)

    def play(self, leg: Leg, _listener: Listener) -> Iterator[bytes]:
        yield span_packet(Span(from_s=0.0, to_s=leg.to_s, sound=self._sound, tracks={}))

    def fingerings(self, _notes: list[int]) -> list[tuple[float, list[int]]]:
        return []


def _stereo(wav: bytes) -> Array:
    import soundfile
    import soxr

    sound, rate_hz = soundfile.read(io.BytesIO(wav), dtype="float32", always_2d=True)
    return np.asarray(soxr.resample(np.ascontiguousarray(sound[:, [0, -1]]), rate_hz, SAMPLE_RATE_HZ))


def _length_s(glb: bytes) -> float:
    (n_bytes,) = struct.unpack_from("<I", glb, 12)
    gltf = json.loads(glb[20 : 20 + n_bytes])
    samplers = [sampler for each in gltf.get("animations", []) for sampler in each["samplers"]]
    return float(max((gltf["accessors"][sampler["input"]]["max"][0] for sampler in samplers), default=0.0))
