"""Fit a `Field` to labels of which any may be missing.

It maximises the likelihood of the labels that are known, summed over all that the others could be. The
gradient is what the chain believes when left free, less what it believes when held to the known labels.
"""

import json
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from busk.core.units import Array
from busk.playing.piano.chain import Chain, last
from busk.playing.piano.field import FORMAT_VERSION, Features, Field, Member, Network, layers, pair_weights
from busk.playing.piano.hand import FREE
from busk.playing.piano.line import Ints

_UNIT = 0.002  # to which a stored weight is rounded


class Example(NamedTuple):
    features: Features
    labels: Ints
    weight: Array  # how often a stretch around each note is drawn


@dataclass(frozen=True, kw_only=True)
class Recipe:
    n_labels: int
    note_widths: tuple[int, ...]
    pair_widths: tuple[int, ...]
    steps: int
    rate: float
    decay: float  # of the weights, as in AdamW
    dropout: float  # of the note network's inputs
    doubt: float  # the weight that is left to a label which the data contradicts
    length: int = 20  # of a stretch
    stretches: int = 64
    prior: tuple[float, ...] = ()  # the measures' weights to start from, for neighbouring notes


class Pool:
    """Examples end to end, from which stretches are drawn."""

    def __init__(self, examples: list[Example]) -> None:
        self.note = np.concatenate([each.features.note for each in examples])
        self.pair = np.concatenate([each.features.pair for each in examples], axis=1)
        self.measures = np.concatenate([each.features.measures for each in examples], axis=1)
        self.labels = np.concatenate([each.labels for each in examples])
        self.owner = np.repeat(np.arange(len(examples)), [len(each.labels) for each in examples])
        self.weight = np.concatenate([each.weight for each in examples])


def fit(pool: Pool, allowed: list[bool], recipe: Recipe, seed: int) -> Member:
    """To those of the pool's examples that are `allowed`."""
    random = np.random.default_rng(seed)
    weight = pool.weight * np.array(allowed)[pool.owner]
    middles = random.choice(len(weight), (recipe.steps, recipe.stretches), p=weight / weight.sum())
    n_measures = pool.measures.shape[2]
    member = Member(
        _network((pool.note.shape[1], *recipe.note_widths, recipe.n_labels), random),
        _network((pool.pair.shape[2], *recipe.pair_widths, n_measures + recipe.n_labels**2), random),
    )
    member.pair[-1][-1, :n_measures] = recipe.prior
    weights = [*member.note, *member.pair]
    means, squares = ([np.zeros_like(layer) for layer in weights] for _ in range(2))
    for step, middle in enumerate(middles, 1):
        rate = recipe.rate * min(step / 20, 1.02 - step / recipe.steps)
        slopes = _slopes(member, pool, middle, recipe, random)
        for layer, slope, mean, square in zip(weights, slopes, means, squares, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            layer -= rate * mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-6)
            layer[:-1] *= 1 - rate * recipe.decay
    return member


def _network(widths: tuple[int, ...], random: np.random.Generator) -> Network:
    network = [random.normal(0, a**-0.5, (a + 1, b)).astype(np.float32) for a, b in pairwise(widths)]
    network[-1] *= 0.1
    return network


def _slopes(
    member: Member, pool: Pool, middles: Ints, recipe: Recipe, random: np.random.Generator
) -> Network:
    """Of the negative log-likelihood of some stretches, by each layer."""
    places = (np.arange(recipe.length)[:, None] - recipe.length // 2 + middles).clip(0, len(pool.labels) - 1)
    is_real = pool.owner[places] == pool.owner[middles]
    order, labels = len(pool.pair), recipe.n_labels
    is_linked = np.zeros((order, *places.shape, 1), np.float32)
    for lag in range(1, order + 1):
        is_linked[lag - 1, lag:, :, 0] = is_real[lag:] & is_real[:-lag]
    inputs, measures = pool.note[places], pool.measures[:, places]
    if recipe.dropout:
        inputs *= (random.random(inputs.shape, np.float32) > recipe.dropout) / np.float32(1 - recipe.dropout)
    notes, pairs = layers(member.note, inputs), layers(member.pair, pool.pair[:, places])
    own = last(notes[-1], 1)
    pair = last(pair_weights(pairs[-1], measures) * is_linked, 2).reshape(order, len(own), labels, labels, -1)
    known = np.where(is_real, pool.labels[places], FREE)[:, None]
    held = own + np.float32(np.log(recipe.doubt)) * ((known != FREE) & (known != np.arange(labels)[:, None]))
    excess = Chain(own, pair).pair_beliefs() - Chain(held, pair).pair_beliefs()
    by_own = np.moveaxis(excess[0].sum(axis=1), -1, 1)
    by_pair = np.moveaxis(excess, -1, 2).reshape(order, *places.shape, -1) * is_linked
    by_outputs = np.concatenate([(measures @ by_pair[..., None])[..., 0], by_pair], axis=-1)
    return [*_back(member.note, notes, by_own), *_back(member.pair, pairs, by_outputs)]


def _back(network: Network, values: list[Array], slope: Array) -> Network:
    slopes, slope = [], slope.reshape(-1, slope.shape[-1])
    for depth in reversed(range(len(network))):
        inputs = values[depth].reshape(len(slope), -1)
        slopes.append(np.vstack([inputs.T @ slope, slope.sum(axis=0)]))
        if depth:
            slope = (slope @ network[depth][:-1].T) * (inputs > 0)
    return slopes[::-1]


def save(field: Field, path: Path, credit: str) -> None:
    def rounded(network: Network) -> list[object]:
        return [np.rint(layer / _UNIT).astype(int).tolist() for layer in network]

    members = [{"note": rounded(member.note), "pair": rounded(member.pair)} for member in field.members]
    stored = {"version": FORMAT_VERSION, "credit": credit, "unit": _UNIT, "members": members}
    path.write_text(json.dumps(stored, separators=(",", ":")) + "\n")
