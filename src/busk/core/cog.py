"""How Python changes a loop that is running: by cogs that it binds, and batches that the loop copies in."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from busk.core.kernels.addresses import PARCEL_BYTES
from busk.core.units import Array

COPY = np.dtype([("to", "i8"), ("source", "i8"), ("n_bytes", "i8")])


class Cog:
    """A kernel and its arguments. The loop turns each of its cogs once a tick, as kernel(tick, *arguments).

    @entry_kernel("core", "rigid")
    def bind_touch(parcel: int, arguments: tuple) -> int:
        return bind(touch_tick, parcel, arguments)

    cog = Cog(bind_touch, bus, solids)
    """

    def __init__(self, binder: Callable[[int, Any], int], *arguments: object, owners: object = None) -> None:
        """`owners` are whatever holds memory or code that the arguments know only by address."""
        self._alive, self._parcel = (arguments, owners), np.zeros(PARCEL_BYTES // 8, np.int64)
        self.parcel = self._parcel.ctypes.data
        self.code = binder(self.parcel, arguments)


class Batch:
    """Writes to the loop's memory, which it makes all together between two ticks.

    Python never writes to memory that a running cog uses, and never lets what it read there decide what it
    writes. A run then depends only on which batches came before which tick, and so can be repeated.
    """

    def __init__(self) -> None:
        self._copies: list[Array] = []
        self._alive: list[object] = []

    def put(self, view: Array, values: ArrayLike) -> None:
        """As `view[...] = values`, for a contiguous view such as `table[3:4]` or `table["mass_kg"][3:4]`."""
        assert view.flags.c_contiguous
        staged = np.empty_like(view)
        staged[...] = values
        self._copies.append(np.array([(view.ctypes.data, staged.ctypes.data, staged.nbytes)], COPY))
        self._alive += view, staged

    def put_rows(self, table: Array, rows: ArrayLike, values: ArrayLike) -> None:
        """As `table[rows] = values`. The table may be one field of an array of records."""
        rows = np.asarray(rows, np.int64)
        assert table[:1].flags.c_contiguous and ((rows >= 0) & (rows < len(table))).all()
        staged = np.empty((len(rows), *table.shape[1:]), table.dtype)
        staged[...] = values
        copies = np.empty(len(rows), COPY)
        copies["to"], copies["n_bytes"] = table.ctypes.data + rows * table.strides[0], table[:1].nbytes
        copies["source"] = staged.ctypes.data + np.arange(len(rows)) * table[:1].nbytes
        self._copies.append(copies)
        self._alive += table, staged

    def copy(self, view: Array, source: Array) -> None:
        """As `view[...] = source`, with what `source` holds when the batch is made."""
        assert view.flags.c_contiguous and source.flags.c_contiguous and view.nbytes == source.nbytes
        self._copies.append(np.array([(view.ctypes.data, source.ctypes.data, view.nbytes)], COPY))
        self._alive += view, source

    def retire(self, thing: object) -> None:
        """Keep something alive until this batch, which takes it out of use, has been made."""
        self._alive.append(thing)

    def seal(self) -> Array:
        self._alive.append(copies := np.concatenate([np.empty(0, COPY), *self._copies]))
        return copies
