"""The hand's table: its path and the force that it felt, in a row for each millisecond of the take."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from busk.core.path import FORCE, PATH_VERSION, POSITION
from busk.core.units import TICK_RATE_HZ, Array
from busk.engine.recording import Handling, LiveRun

_ROWS_AT_ONCE = 5_000
_TORQUE = ("torque_x_n_m", "torque_y_n_m", "torque_z_n_m")


def path_table_parts(handling: Handling) -> Iterator[bytes]:
    """A row's force is the mean over the millisecond that starts at its time."""
    path = handling.path
    return _parts(list(path.curves), lambda time_s, _: list(path(time_s).values()), FORCE, handling.force_n)


def live_table_parts(run: LiveRun) -> Iterator[bytes]:
    felt = np.hstack([run.force_n, run.torque_n_m])
    return _parts(POSITION, lambda _, rows: [run.position_m[rows]], (*FORCE, *_TORQUE), felt)


def _parts(
    columns: Sequence[str],
    hand: Callable[[Array, slice], list[Array]],
    felt_columns: Sequence[str],
    felt: Array,
) -> Iterator[bytes]:
    yield (",".join(["time_s", *columns, *felt_columns, "version"]) + "\n").encode()
    # Positions need nine figures, since an acceleration is their second difference.
    row = ",".join(["%.3f", *["%.9g"] * len(columns), *["%.6g"] * len(felt_columns), f"{PATH_VERSION}\n"])
    for first in range(0, len(felt), _ROWS_AT_ONCE):
        rows = slice(first, min(first + _ROWS_AT_ONCE, len(felt)))
        time_s = np.arange(rows.start, rows.stop) / TICK_RATE_HZ
        table = np.column_stack([time_s, *hand(time_s, rows), felt[rows]]) + 0.0  # never -0
        yield "".join(row % tuple(values) for values in table.tolist()).encode()
