"""A guard against bodies that are heaped in one place. A thousand of them make half a million contacts."""

import numpy as np

from busk.core.units import Array

MOST_PAIRS = 20_000  # about 50 ms of a step
MOST_IN_A_CELL = 32  # a dozen can fit without overlapping


def surplus(positions_m: Array, thicknesses_m: Array) -> Array:
    """The indices of the bodies that must pass through others for now. In any sane scene there are none.

    A body is counted in a grid whose cells are between one and two times its own thickness.
    """
    scales = np.ceil(np.log2(thicknesses_m))
    cells = np.column_stack([scales, np.floor(positions_m / 2 ** scales[:, None] + 0.5)])
    order = np.lexsort(cells.T)  # which is stable, so the earlier bodies keep their places
    is_first = np.r_[True, np.diff(cells[order], axis=0).any(axis=1)]
    counts = np.arange(len(order))
    n_before = counts - np.maximum.accumulate(counts * is_first)
    return order[n_before >= MOST_IN_A_CELL] if n_before.sum() > MOST_PAIRS else order[:0]
