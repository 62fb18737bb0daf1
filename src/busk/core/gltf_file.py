"""The JSON and the arrays of a glTF file. A damaged one raises one of `DAMAGE`."""

import json
import math
import struct
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from busk.core.nesting import TOO_DEEP, is_too_deep
from busk.core.units import Array

DAMAGE = (
    KeyError,
    IndexError,
    TypeError,
    ValueError,
    AttributeError,
    OverflowError,
    RecursionError,
    struct.error,
)
_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_MOST_ROWS = 20_000_000


def _root(text: bytes) -> dict[str, Any]:
    try:
        root: dict[str, Any] = json.loads(text, parse_float=_number, parse_constant=_number)
    except RecursionError:
        raise ValueError(TOO_DEEP) from None
    if is_too_deep(root):
        raise ValueError(TOO_DEEP)
    version = str(root["asset"]["version"])
    if version.partition(".")[0] != "2" or (version := root["asset"].get("minVersion", "2.0")) != "2.0":
        raise ValueError(f"it needs glTF {version}, and busk reads 2.0")
    return root


def _number(text: str) -> float:
    """An index may be written as 100.0 or as 1e2."""
    if not math.isfinite(number := float(text)):
        raise ValueError(f"it has the number {text[:20]}")
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


class GltfFile:
    def __init__(self, data: bytes, fetch: Callable[[str], bytes] = lambda _: b"") -> None:
        """`fetch` gives what a buffer's address stands for."""
        text, self._binary = memoryview(data), memoryview(b"")
        if data.startswith(b"glTF"):
            whole, length = struct.unpack_from("<II", data, 8)
            if len(data) < whole:
                raise ValueError("it is cut short")
            text, self._binary = text[20 : 20 + length], text[28 + length :]
        self.root = _root(bytes(text))
        self._fetch = cache(fetch)

    def view(self, index: int) -> memoryview:
        view = self.root["bufferViews"][index]
        address = self.root["buffers"][view.get("buffer", 0)].get("uri")
        whole = self._binary if address is None else memoryview(self._fetch(address))
        return whole[view.get("byteOffset", 0) :][: view["byteLength"]]

    def accessor(self, index: int) -> Array:
        """(n_elements, width), with normalised integers as fractions."""
        entry = self.root["accessors"][index]
        kind, shape = np.dtype(_COMPONENTS[entry["componentType"]]), (entry["count"], _WIDTHS[entry["type"]])
        if shape[0] > _MOST_ROWS:
            raise ValueError("an array is too long")
        values = self._rows(entry, kind, shape) if "bufferView" in entry else np.zeros(shape, kind)
        if sparse := entry.get("sparse"):
            places = sparse["indices"]
            rows = self._rows(places, np.dtype(_COMPONENTS[places["componentType"]]), (sparse["count"], 1))
            values = values.copy()
            values[rows[:, 0]] = self._rows(sparse["values"], kind, (sparse["count"], shape[1]))
        return np.maximum(values / np.iinfo(kind).max, -1) if entry.get("normalized") else values

    def _rows(self, entry: dict[str, Any], kind: np.dtype[Any], shape: tuple[int, int]) -> Array:
        stride = self.root["bufferViews"][entry["bufferView"]].get("byteStride") or kind.itemsize * shape[1]
        data = self.view(entry["bufferView"])
        return np.ndarray(shape, kind, data, entry.get("byteOffset", 0), (stride, kind.itemsize))
