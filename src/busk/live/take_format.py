"""The `.take` file: a signature, and then chunks that are only ever appended.

A chunk is its length and its CRC-32, each as four little-endian bytes, and then deflated MessagePack. The
first is an `Opening`, and each later one a `Stretch`. A file that was cut short is read as far as it goes.
"""

import struct
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import BinaryIO, Literal

import msgspec
import numpy as np
from msgspec import Raw, Struct

from busk.core.errors import BuskError
from busk.core.file_kinds import TAKE_SIGNATURE
from busk.core.units import TICK_RATE_HZ, TICK_SAMPLES, Array, Vector
from busk.engine.live.edits import Edit, PlayNotes
from busk.engine.live.kernels.records import INPUT

SIGNATURE = TAKE_SIGNATURE
VERSION = 1
MOST_CHUNK_BYTES = 2**29
FELT = np.dtype([("position_m", "<f4", 3), ("force_n", "<f4", 3), ("torque_n_m", "<f4", 3)])
_FRAME = struct.Struct("<II")
_DAMAGE = msgspec.DecodeError, ValueError, RecursionError
_EDITS = msgspec.msgpack.Decoder(list[Edit])
_WILDEST_SETTING, _WILDEST_SAMPLE, _FURTHEST_NOTE_TICKS = 1e30, 1e15, 10 * TICK_RATE_HZ


class Opening(Struct, frozen=True, kw_only=True):
    version: int = VERSION
    busk_version: str
    kind: Literal["live", "played"] = "live"  # the chunks of a played one are in `api/stored/take_file.py`


class Touch(Struct, frozen=True, kw_only=True):
    """A tool landing on something, as the loop measured it."""

    tick: int
    thing: str
    part: str
    place_m: Vector
    speed_m_s: float
    angle_rad: float
    force_n: float


class Stretch(Struct, frozen=True, kw_only=True):
    # What went in.
    inputs: bytes  # an INPUT for each tick
    batches: list[tuple[int, Raw]]  # the tick before which each was made, and its list of edits
    # What came of it.
    mix: bytes  # (n_samples, 2) float32
    felt: bytes  # a FELT for each tick
    touches: list[Touch]

    def arrays(self) -> tuple[Array, Array, Array]:
        inputs = np.frombuffer(self.inputs, INPUT)
        mix = _tamed(self.mix).reshape(len(inputs) * TICK_SAMPLES, 2)
        return inputs, mix, _tamed(self.felt).view(FELT).reshape(len(inputs))


def read_edits(batch: Raw, tick: int) -> list[Edit]:
    try:
        edits = _EDITS.decode(batch)
        _check_numbers(edits)
        for edit in (edit for edit in edits if isinstance(edit, PlayNotes)):
            if max(edit.from_tick, *(note.tick for note in edit.notes), 0) > tick + _FURTHEST_NOTE_TICKS:
                raise ValueError("its notes are far in the future")
            if not all(0 <= note.velocity <= 127 for note in edit.notes):
                raise ValueError("a velocity is not from 0 to 127")
    except _DAMAGE as error:
        raise BuskError(f"An edit is not one that this busk knows ({error}).") from None
    return edits


def _check_numbers(value: object) -> None:
    if isinstance(value, Struct | list | tuple):
        for each in msgspec.structs.astuple(value) if isinstance(value, Struct) else value:
            _check_numbers(each)
    elif isinstance(value, float) and not abs(value) < _WILDEST_SETTING:
        raise ValueError(f"it holds the number {value:g}")


def _tamed(data: bytes) -> Array:
    """A run that blew up is still worth hearing, so it is not refused."""
    return np.asarray(np.nan_to_num(np.frombuffer(data, "<f4")).clip(-_WILDEST_SAMPLE, _WILDEST_SAMPLE))


def chunk_bytes(chunk: Opening | Stretch) -> bytes:
    return framed(msgspec.msgpack.encode(chunk))


def framed(data: bytes) -> bytes:
    packed = zlib.compress(data, 1)
    return _FRAME.pack(len(packed), zlib.crc32(packed)) + packed


class TakeFile:
    def __init__(self, path: Path) -> None:
        self.path, self.n_lost_bytes = path, 0
        first = next(self._chunks(), None)
        try:
            self.opening = msgspec.msgpack.decode(first or b"", type=Opening)
        except _DAMAGE:
            raise BuskError(f"{path}: the take is damaged from its start. Record it again.") from None
        if self.opening.version != VERSION:
            raise BuskError(
                f"{path}: its version is {self.opening.version}, and this busk reads {VERSION}. Upgrade busk."
            )

    def chunks(self) -> Iterator[bytes]:
        """Those after the opening."""
        return islice(self._chunks(), 1, None)

    def stretches(self) -> Iterator[Stretch]:
        for number, data in enumerate(self.chunks(), 2):
            try:
                stretch = msgspec.msgpack.decode(data, type=Stretch)
                stretch.arrays()
                _check_numbers(stretch.touches)
            except _DAMAGE as error:
                raise BuskError(
                    f"{self.path}, chunk {number}: busk did not write this ({error}). Record it again."
                ) from None
            yield stretch

    def _chunks(self) -> Iterator[bytes]:
        try:
            with self.path.open("rb") as file:
                whole = file.seek(len(SIGNATURE))
                while (data := _next_chunk(file)) is not None:
                    whole = file.tell()
                    yield data
                self.n_lost_bytes = file.seek(0, 2) - whole
        except OSError as error:
            raise BuskError(f"{self.path}: cannot be read ({error.strerror}). Check the file.") from None


def _next_chunk(file: BinaryIO) -> bytes | None:
    if len(frame := file.read(_FRAME.size)) < _FRAME.size:
        return None
    length, checksum = _FRAME.unpack(frame)
    if length > MOST_CHUNK_BYTES or zlib.crc32(packed := file.read(length)) != checksum:
        return None
    inflater = zlib.decompressobj()
    try:
        data = inflater.decompress(packed, MOST_CHUNK_BYTES)
    except zlib.error:
        return None
    return data if inflater.eof else None
