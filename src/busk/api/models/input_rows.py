"""Inputs as people have them, made into the rows that a simulation takes."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from busk.core.errors import BuskError
from busk.core.units import Array
from busk.network.network import Network
from busk.network.parsing import likeliest
from busk.network.simulation import MOST_VALUES
from busk.score.score import LONGEST_S


def input_rows(network: Network, seconds: float | None, inputs: Any) -> Array:
    """(n_samples, n_inputs). One number holds an input there; one that is left out, or has ended, rests."""
    columns = _columns(network, inputs)
    if seconds is None:
        count = max((len(column) for column in columns.values() if column.ndim), default=-1)
    else:
        count = (
            round(seconds * network.rate_hz)
            if isinstance(seconds, Real) and 0 <= seconds <= LONGEST_S
            else -1
        )
    if count < 0 and seconds is None:
        raise BuskError(f"{network.name}: no input says how long to run. Give seconds, as in run(seconds=2).")
    if count < 0:
        raise BuskError(f"{network.name}: seconds is {seconds!r}. Give a number from 0 to {LONGEST_S:,.0f}.")
    if count * max(len(network.inputs), len(network.outputs)) > MOST_VALUES:
        raise BuskError(
            f"{network.name}: {count:,} samples are too many for one array. Use start and advance."
        )
    rows = np.tile(np.array(list(network.inputs.values())), (count, 1))
    for index, name in enumerate(network.inputs):
        if (column := columns.get(name)) is not None:
            rows[: len(column) if column.ndim else count, index] = column[:count] if column.ndim else column
    return rows


def _columns(network: Network, inputs: Any) -> dict[str, Array]:
    names = ", ".join(network.inputs) or "it has none"
    try:
        if not isinstance(inputs, Mapping):
            table = np.asarray(inputs, float)
            inputs = dict(zip(network.inputs, table.T if table.ndim > 1 else [table], strict=True))
        columns = {name: np.asarray(column, float) for name, column in inputs.items()}
        if any(column.ndim > 1 for column in columns.values()):
            raise ValueError
    except (TypeError, ValueError):
        raise BuskError(f"{network.name}: give one column of numbers for each input: {names}.") from None
    for name in columns.keys() - network.inputs.keys():
        cure = likeliest(str(name), network.inputs) if network.inputs else "It has none."
        raise BuskError(f'{network.name}: there is no input "{name}". {cure}')
    return columns
