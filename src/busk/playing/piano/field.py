"""A fitted model of labels: a conditional random field whose weights come from two small networks.

One network scores a note's labels from what is around it. The other scores the labels of two nearby notes,
both freely and by weighing measures of how the hand would lie.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from busk.core.units import Array
from busk.playing.piano.line import Line
from busk.playing.piano.search import Links

FORMAT_VERSION = 1
FOLDER = Path(__file__).parent
_SECTION, _MARGIN = 4096, 48  # notes that are scored at once, and the context to each side of them

Network = list[Array]  # each layer is (inputs + 1, outputs), with the biases last; all but the last rectify


class Features(NamedTuple):
    note: Array  # (n, features)
    pair: Array  # (order, n, features), of notes i - k - 1 and i
    measures: Array  # (order, n, measures, labels * labels)


class Member(NamedTuple):
    note: Network
    pair: Network


@dataclass(frozen=True)
class Field:
    members: list[Member]  # fitted apart, and averaged

    def weigh(self, line: Line, describe: Callable[[Line], Features]) -> tuple[Array, Array]:
        """The logarithms of the weights, as `chain.beliefs` takes them."""
        owns, pairs = [], []
        for start in range(0, len(line), _SECTION):
            first = max(start - _MARGIN, 0)
            features = describe(line.only(slice(first, start + _SECTION + _MARGIN)))
            own = np.mean([layers(member.note, features.note)[-1] for member in self.members], axis=0)
            outputs = np.mean([layers(member.pair, features.pair)[-1] for member in self.members], axis=0)
            core = slice(start - first, start - first + _SECTION)
            owns.append(own[core])
            pairs.append(pair_weights(outputs, features.measures)[:, core])
        own, pair = np.concatenate(owns), np.concatenate(pairs, axis=1)
        for lag, weights in enumerate(pair, 1):
            weights[:lag] = 0
        return own, pair.reshape(*pair.shape[:2], own.shape[1], own.shape[1])


def layers(network: Network, inputs: Array) -> list[Array]:
    """What goes into each layer, and what comes out of the last."""
    values = [inputs]
    for depth, layer in enumerate(network, 1):
        flat = values[-1].reshape(-1, len(layer) - 1) @ layer[:-1]
        flat += layer[-1]
        values.append(
            (flat if depth == len(network) else np.maximum(flat, 0)).reshape(*inputs.shape[:-1], -1)
        )
    return values


def pair_weights(outputs: Array, measures: Array) -> Array:
    count = measures.shape[-2]
    return np.asarray(outputs[..., count:] + (outputs[..., None, :count] @ measures)[..., 0, :])


def pair_links(pair: Array, share: float) -> list[Links]:
    notes = np.arange(pair.shape[1])
    return [Links(notes[:-lag], notes[lag:], -share * weights[lag:]) for lag, weights in enumerate(pair, 1)]


@cache
def bundled(name: str) -> Field:
    stored = json.loads((FOLDER / f"{name}.json").read_bytes())

    def network(rows: list[list[list[int]]]) -> Network:
        return [np.array(layer, np.float32) * np.float32(stored["unit"]) for layer in rows]

    return Field([Member(network(each["note"]), network(each["pair"])) for each in stored["members"]])
