"""Trees of arrays and plain values as MessagePack. Reading makes only the types that are asked for."""

import re
from typing import Any, TypeVar

import msgspec
import numpy as np

from busk.core.encoding import encoded

Kind = TypeVar("Kind")

_ARRAY = 1  # the code of our one extension: its type, its shape and its bytes
_NUMBERS = re.compile(r"[<|][biuf][1248]")
_PARTS = msgspec.msgpack.Decoder(tuple[str, tuple[int, ...], bytes])


def pack(tree: object) -> bytes:
    return encoded(msgspec.msgpack.encode, tree, _pack_array)


def unpack(data: bytes) -> Any:
    """As dicts, lists and arrays. It raises ValueError or a msgspec error if that is not what it holds."""
    return msgspec.msgpack.decode(data, ext_hook=_unpack_array)


def as_kind(tree: object, kind: type[Kind]) -> Kind:
    """Fields that `kind` lacks are dropped, and those that the tree lacks take their defaults."""
    return msgspec.convert(tree, kind, dec_hook=lambda _, value: value)


def _pack_array(value: object) -> object:
    if isinstance(value, np.generic):
        return value.item()
    if not isinstance(value, np.ndarray):
        raise NotImplementedError(f"a take cannot hold a {type(value).__name__}")
    array = np.ascontiguousarray(value, value.dtype.newbyteorder("<"))
    # All the first bytes, then all the second: neighbours are then alike, and deflate to far less.
    planes = array.reshape(-1).view(np.uint8).reshape(-1, array.itemsize).T.tobytes()
    return msgspec.msgpack.Ext(_ARRAY, msgspec.msgpack.encode((array.dtype.str, value.shape, planes)))


def _unpack_array(code: int, data: memoryview) -> object:
    kind, shape, planes = _PARTS.decode(data)
    if code != _ARRAY or not _NUMBERS.fullmatch(kind) or kind[1:] in ("f1", "b2", "b4", "b8"):
        raise ValueError("an array is not of numbers")
    dtype = np.dtype(kind)
    whole = np.frombuffer(planes, np.uint8).reshape(dtype.itemsize, -1).T.copy()
    return whole.reshape(-1).view(dtype).reshape(shape)
