"""A model's modes as JSON."""

import json
from collections import Counter
from itertools import count
from typing import Any

import numpy as np

from busk.network.modes import Modes
from busk.network.network import Mass, Modal, Network

VERSION = 1
_MOST_SHAPE_NUMBERS = 250_000  # so that the file stays one that a person can open


def modes_json(network: Network, modes: Modes) -> bytes:
    """One mode a line."""
    points = [index for index, point in enumerate(network.points) if isinstance(point, Mass | Modal)]
    n_shaped = min(len(modes.frequency_hz), _MOST_SHAPE_NUMBERS // max(len(points), 1))
    shapes = modes.shapes(network, np.arange(n_shaped))[points].T
    head = {
        "version": VERSION,
        "name": network.name,
        "rate_hz": network.rate_hz,
        "parameters": network.parameters,
        "inputs": list(network.inputs),
        "outputs": list(network.outputs),
        "complete_below_hz": _finite(modes.complete_below_hz),
        "points": _names(network, points) if n_shaped else [],
    }
    columns = modes.frequency_hz, modes.decay_per_s, modes.t60_s, modes.gain, modes.pickup
    rows = [
        {
            "frequency_hz": frequency_hz,
            "decay_per_s": decay_per_s,
            "t60_s": _finite(t60_s),
            "gain": gain,
            "pickup": pickup,
            "shape": [float(f"{each:.6g}") for each in shapes[index].tolist()] if index < n_shaped else None,
        }
        for index, (frequency_hz, decay_per_s, t60_s, gain, pickup) in enumerate(
            zip(*(column.tolist() for column in columns), strict=True)
        )
    ]
    fields = "".join(f"  {_text(key)}: {_text(value)},\n" for key, value in head.items())
    lines = ",\n".join(f"    {_text(row)}" for row in rows)
    return f'{{\n{fields}  "modes": [\n{lines}\n  ]\n}}\n'.encode()


def _names(network: Network, points: list[int]) -> list[str]:
    """A part's points share its name, and so are counted."""
    names = [network.points[index].origin.name for index in points]
    totals, counts = Counter(names), {name: count() for name in names}
    return [f"{name}[{next(counts[name])}]" if totals[name] > 1 else name for name in names]


def _finite(number: float) -> float | None:
    return number if np.isfinite(number) else None


def _text(value: Any) -> str:
    return json.dumps(value, allow_nan=False)
