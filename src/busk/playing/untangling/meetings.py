"""Where two arms meet, and the ways in which they might part."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from busk.core.pose import unit
from busk.core.units import Array
from busk.playing.untangling.balls import N_PARTS
from busk.playing.untangling.wishes import Arm, Wishes

_MET_M = 0.003  # of overlap, which is less than the room that the balls have to spare
_NEAR_M = 0.04  # two balls that are further apart play no part in a meeting
_EDGE_STEPS = 2  # before a meeting and after it, the hands already keep to the sides that they pass on
# In the right's axes.
_WAYS = unit([way for way in product((-1, 0, 1), repeat=3) if 0 < np.abs(way).sum() < 3])
_HOPELESS = 1.2  # times the freedom: a wish for more would only spoil a stroke
_BEND_M = 0.25  # a bend so large, for one step, is as bad as a step inside each other


def are_met(arms: Sequence[Arm], right_m: Array, left_m: Array) -> Array:
    """At each step."""
    return np.asarray(_nearness_m2(arms, right_m, left_m, -_MET_M).reshape(len(right_m), -1).max(axis=1) > 0)


def _nearness_m2(arms: Sequence[Arm], right_m: Array, left_m: Array, gap_m: float) -> Array:
    """(n_steps, n_balls, n_balls), positive for balls within the gap.

    It is half of (r + s + gap)^2 - |a - b|^2, as one product.
    """
    terms = []
    for n, (arm, centres_m) in enumerate(zip(arms, (right_m, left_m), strict=True)):
        own = np.ones((*centres_m.shape[:2], 6), np.float32)
        own[..., :3] = centres_m - right_m[:, :1]  # single precision is enough near there
        own[..., 3] = arm.balls.radii_m + gap_m / 2
        own[..., 4 + n] = (own[..., :4] ** 2) @ np.array([-0.5, -0.5, -0.5, 0.5], np.float32)
        terms.append(own)
    return np.asarray(terms[0] @ terms[1].transpose(0, 2, 1))


class Meetings:
    """Those that some bends leave, each with its likeliest ways to part.

    One way holds through a whole meeting, or two sticks would only be hurried through each other.
    """

    def __init__(self, arms: Sequence[Arm], bends_m: Array, n_ways: int) -> None:
        self._arms, self._bends_m, (right, left) = arms, bends_m, arms
        right_m, left_m = self._bent_m(bends_m)
        is_met = np.convolve(are_met(arms, right_m, left_m), np.ones(2 * _EDGE_STEPS + 1), "same") > 0
        starts, stops = np.flatnonzero(np.diff(np.r_[0, is_met, 0])).reshape(-1, 2).T
        self.count = len(starts)
        if not self.count:
            return
        self._nearest = np.searchsorted((stops[:-1] + starts[1:]) / 2, np.arange(len(is_met)))  # by step
        self._near = np.nonzero(_nearness_m2(arms, right_m, left_m, _NEAR_M) > 0)
        self._pairs = at, a, b = tuple(each[is_met[self._near[0]]] for each in self._near)
        apart_m, radii_m = right_m[at, a] - left_m[at, b], right.balls.radii_m[a] + left.balls.radii_m[b]
        self._ways = (_WAYS @ _level_axes(right.axes[starts, 0] + left.axes[starts, 0]))[self._nearest]
        along_m = (self._ways[at] @ apart_m[..., None])[..., 0]
        room_m2 = (radii_m**2 - (apart_m**2).sum(axis=1))[:, None] + along_m**2
        self._needed_m = np.where(room_m2 > 0, np.sqrt(abs(room_m2)) - along_m, -np.inf)
        self._freedom_m = _freedom_m(right, at, a, self._ways) + _freedom_m(left, at, b, self._ways)
        firsts, costs = np.flatnonzero(np.diff(at, prepend=-1)), np.zeros((self.count, len(_WAYS)))
        strain = np.maximum.reduceat(np.maximum(self._needed_m, 0) / (self._freedom_m + 0.003), firsts)
        np.add.at(costs, self._nearest[at[firsts]], np.minimum(strain, 2 * _HOPELESS) ** 2)
        self.choices = _unlike(costs, n_ways)

    def parting(self, choice: Array) -> Wishes:
        """With one of `_WAYS` for each meeting, or -1 to leave it be."""
        own, every = choice[self._nearest[self._pairs[0]]], np.arange(len(self._needed_m))
        needed_m, freedom_m = self._needed_m[every, own], self._freedom_m[every, own]
        kept = np.flatnonzero((own >= 0) & (needed_m > -0.005) & (needed_m < _HOPELESS * freedom_m))
        at, a, b = (each[kept] for each in self._pairs)
        way, (right, left) = self._ways[at, own[kept]], self._arms
        rows = np.hstack([right.rows(at, a, way), left.rows(at, b, -way)])
        return Wishes(at, rows, needed_m[kept] + (rows * self._bends_m[at]).sum(axis=1))

    def misery(self, bends_m: Array) -> Array:
        """For each meeting, about how many steps these bends leave inside each other."""
        (right_m, left_m), (at, a, b), (right, left) = self._bent_m(bends_m), self._near, self._arms
        apart_m, deepest_m = right_m[at, a] - left_m[at, b], np.zeros(len(bends_m))
        depths_m = (
            right.balls.radii_m[a] + left.balls.radii_m[b] - np.sqrt(np.einsum("nk,nk->n", apart_m, apart_m))
        )
        np.maximum.at(deepest_m, at, depths_m)
        costs = np.tanh(deepest_m / 0.015) ** 2 + (bends_m**2).sum(axis=1) / _BEND_M**2
        return np.bincount(self._nearest, costs, self.count)

    def _bent_m(self, bends_m: Array) -> tuple[Array, Array]:
        return self._arms[0].bent_m(bends_m[:, :N_PARTS]), self._arms[1].bent_m(bends_m[:, N_PARTS:])


def _level_axes(ahead: Array) -> Array:
    level = unit(ahead * (1, 1, 0) + (0, 1e-9, 0))
    return np.stack([level, level[:, [1, 0, 2]] * (1, -1, 0), 0 * level + (0, 0, 1)], axis=1)


def _freedom_m(arm: Arm, steps: Array, balls: Array, ways: Array) -> Array:
    """(n_pairs, n_ways): how far each ball could go."""
    reaches_m2 = (ways @ (arm.freedom_m[..., None] * arm.axes).transpose(0, 2, 1)) ** 2
    return np.asarray(np.sqrt(reaches_m2[steps] @ arm.balls.shares[balls, :, None] ** 2)[..., 0])


def _unlike(costs: Array, count: int) -> Array:
    """(count, n_meetings): the cheapest ways, none of them next to another."""
    choices = []
    for _ in range(count):
        choices.append(costs.argmin(axis=1))
        costs = np.where(_WAYS[choices[-1]] @ _WAYS.T > 0.6, np.inf, costs)
    return np.array(choices)
