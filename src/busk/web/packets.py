"""What goes over the live view's WebSocket. `app/src/live/messages.ts` is the other side.

A packet to the page is the length of a JSON text, that text, and then the arrays that it points into, as
{"$": [type, first byte, length]}. The page sends plain JSON. Vectors are in busk's axes.
"""

from typing import Annotated

import msgspec
import numpy as np
from msgspec import Meta, Struct

VERSION = 1
_TYPES = {"f": "<f4", "i": "<i4", "b": "<u1", "u": "<u1"}
_Coordinate = Annotated[float, Meta(gt=-1e3, lt=1e3)]


class Next(Struct, tag="next"):
    """The page is ready for another frame. One that is hidden or slow thus costs nothing."""


class Point(Struct, tag="point"):
    position_m: tuple[_Coordinate, _Coordinate, _Coordinate]
    buttons: Annotated[int, Meta(ge=0, le=255)]


class Leave(Struct, tag="leave"):
    pass


class Seize(Struct, tag="grab"):
    slot: int  # -1 drops what is held


class TakeUp(Struct, tag="hold"):
    name: str  # "" puts it down


class Turn(Struct, tag="set"):
    name: str
    parameter: str
    value: float


class Switch(Struct, tag="force"):
    is_on: bool


class Listen(Struct, tag="listen"):
    is_on: bool


Command = Next | Point | Leave | Seize | TakeUp | Turn | Switch | Listen
_decoder: msgspec.json.Decoder[Command] = msgspec.json.Decoder(Command)


def read_command(text: str | bytes) -> Command | None:
    try:
        return _decoder.decode(text)
    except (msgspec.DecodeError, UnicodeError):
        return None


def pack(message: dict[str, object]) -> bytes:
    arrays = bytearray()

    def refer(array: object) -> object:
        if isinstance(array, np.generic):
            return array.item()
        assert isinstance(array, np.ndarray)
        kind, first = _TYPES[array.dtype.kind], len(arrays)
        arrays.extend(array.astype(kind, copy=False).tobytes())
        arrays.extend(bytes(-len(arrays) % 4))
        return {"$": (kind[1:], first, array.size)}

    text = msgspec.json.encode(message, enc_hook=refer)
    text += b" " * (-len(text) % 4)
    return len(text).to_bytes(4, "little") + text + arrays
