"""The cheapest way to give each note a label, which is a hand or a finger, one chord at a time.

A state is the labels of all the notes that still matter to a later one: the last few, and those that are
held. Paths that reach the same state are merged, so the search is exact until the beam overflows.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from busk.core.units import Array
from busk.playing.piano.line import Ints, Line

MEMORY = 96  # notes; no link is longer
_RING = 2 * MEMORY  # with room for a chord of every key
_BEAM = 32
_HOPELESS = 14.0  # above the best path's cost


class Links(NamedTuple):
    """Costs that two notes' labels decide together."""

    early: Ints  # (n_links,)
    late: Ints
    cost: Array  # (n_links, n_labels, n_labels), by the early note's label and then the late one's


@dataclass(frozen=True, kw_only=True, eq=False)
class Problem:
    line: Line
    ways: Sequence[Ints]  # for each chord, (n_ways, n_notes) the labels that it may have
    cost: Array  # (n, n_labels)
    links: Links  # in order of `late`
    way_cost: Sequence[Array | float] | None = None


def join(*parts: Links) -> Links:
    """One link for each pair of notes, in the order that a `Problem` wants."""
    early, late, cost = (np.concatenate(column) for column in zip(*parts, strict=True))
    pairs, where = np.unique(late * _RING + (late - early), return_inverse=True)
    summed, done = np.zeros((len(pairs), *cost.shape[1:]), np.float32), 0
    for part in parts:  # no part has a pair twice
        summed[where[done : done + len(part.late)]] += part.cost
        done += len(part.late)
    return Links(pairs // _RING - pairs % _RING, pairs // _RING, summed)


def cheapest(problem: Problem) -> Ints:
    return ranked(problem, 1)[0][1]


def ranked(problem: Problem, count: int) -> list[tuple[float, Ints]]:
    """The best `count` labellings, each with its cost."""
    line, links = problem.line, problem.links
    bounds = np.searchsorted(links.late, line.starts).tolist()
    last_use = np.full(len(line), -1)
    np.maximum.at(last_use, links.early, links.late)
    slots, early_slots = np.arange(len(line)) % _RING, links.early % _RING
    late_slots, index = links.late % _RING, np.arange(max(len(links.late), _RING))
    salts = np.random.default_rng(0).integers(1 << 52, size=_RING)
    needed_until = np.full(_RING, -1)
    states, totals = np.zeros((1, _RING), np.int8), np.zeros(1)
    trail = []
    for step, (chord, ways) in enumerate(zip(line.chords, problem.ways, strict=True)):
        own = problem.cost[chord][index[: ways.shape[1]], ways].sum(axis=1)
        totals = (totals[:, None] + (own + problem.way_cost[step] if problem.way_cost else own)).ravel()
        states = states.repeat(len(ways), axis=0)
        states.reshape(-1, len(ways), _RING)[:, :, slots[chord]] = ways
        if (near := slice(bounds[step], bounds[step + 1])).start < near.stop:
            linked = links.cost[index[near], states[:, early_slots[near]], states[:, late_slots[near]]]
            totals += linked.sum(axis=1)
        needed_until[slots[chord]] = last_use[chord]
        kept = totals.argsort(kind="stable")
        if count == 1:
            kept = kept[: totals[kept].searchsorted(totals[kept[0]] + _HOPELESS, "right")]
        if len(kept) > count:
            live = (needed_until >= chord.stop).nonzero()[0]
            kept = kept[_firsts((states[:, live] @ salts[live])[kept].tolist(), count)]
        states, totals = states[kept], totals[kept]
        trail.append(kept.astype(np.int32))
    return [(float(total), _trace(problem, trail, rank)) for rank, total in enumerate(totals[:count])]


def _firsts(keys: list[int], count: int) -> list[int]:
    """Where each key comes for the first `count` times, until the beam is full."""
    seen: dict[int, int] = {}
    places = []
    for place, key in enumerate(keys):
        times = seen[key] = seen.get(key, 0) + 1
        if times <= count:
            places.append(place)
            if len(places) == _BEAM * count:
                break
    return places


def _trace(problem: Problem, trail: Sequence[np.ndarray], path: int) -> Ints:
    chosen = []
    for kept, ways in zip(reversed(trail), reversed(problem.ways), strict=True):
        path, way = divmod(int(kept[path]), len(ways))
        chosen.append(ways[way])
    return np.concatenate(chosen[::-1])
