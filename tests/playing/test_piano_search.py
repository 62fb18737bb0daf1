"""The chain's probabilities and the search's rankings, against trying every labelling."""

from itertools import product
from pathlib import Path

import numpy as np
import pytest

from busk.playing.piano import chain, field
from busk.playing.piano.hand_features import hand_features
from busk.playing.piano.line import gather
from busk.playing.piano.search import Links, Problem, join, ranked


def every_labelling(own, pair):
    count, labels = own.shape
    ways = np.array(list(product(range(labels), repeat=count)))
    scores = own[np.arange(count), ways].sum(axis=1)
    for lag, weights in enumerate(pair, 1):
        scores += weights[np.arange(lag, count), ways[:, :-lag], ways[:, lag:]].sum(axis=1)
    return ways, scores


def random_chain(seed, count, labels, order):
    random = np.random.default_rng(seed)
    own, pair = random.normal(size=(count, labels)), random.normal(size=(order, count, labels, labels))
    for lag in range(order):
        pair[lag, : lag + 1] = 0
    return own, pair


@pytest.mark.parametrize(("labels", "order"), [(2, 5), (3, 3), (5, 2)])
def test_beliefs_are_the_sums_over_every_labelling(labels, order):
    own, pair = random_chain(order, 7, labels, order)
    ways, scores = every_labelling(own, pair)
    chances, is_label = np.exp(scores) / np.exp(scores).sum(), np.eye(labels)[ways]
    assert chain.beliefs(own, pair) == pytest.approx(np.einsum("w,wnl->nl", chances, is_label), abs=1e-4)
    found = chain.Chain(chain.last(own[None], 0), chain.last(pair[None], 0)).pair_beliefs()[..., 0]
    for lag in range(1, order + 1):
        expected = np.einsum("w,wna,wnb->nab", chances, is_label[:, :-lag], is_label[:, lag:])
        assert found[lag - 1, lag:] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("count", [1, 6])
@pytest.mark.parametrize("seed", range(5))
def test_the_search_ranks_as_trying_everything_does(seed, count):
    own, pair = random_chain(seed, 7, 3, 3)
    times_s = np.array([0, 1, 1, 2, 3, 3, 3.0])
    line = gather(np.arange(7), times_s, times_s + 1, np.arange(60, 67))
    problem = Problem(
        line=line,
        ways=[np.array(list(product(range(3), repeat=chord.stop - chord.start))) for chord in line.chords],
        cost=-own,
        links=join(*field.pair_links(pair, 1.0), Links(np.array([0]), np.array([1]), np.zeros((1, 3, 3)))),
    )
    ways, scores = every_labelling(own, pair)
    best = np.argsort(-scores)[:count]
    found = ranked(problem, count)
    assert [cost for cost, _ in found] == pytest.approx(-scores[best], abs=1e-4)
    assert np.array_equal([labels for _, labels in found], ways[best])


def test_a_long_piece_is_weighed_in_sections_without_seams(monkeypatch):
    random = np.random.default_rng(0)
    times_s = random.choice([0, 0.1], 500).cumsum()
    line = gather(np.arange(500), times_s, times_s + 0.3, random.integers(40, 80, 500))
    whole = field.bundled("hands").weigh(line, hand_features)
    monkeypatch.setattr(field, "_SECTION", 100)
    for found, expected in zip(field.bundled("hands").weigh(line, hand_features), whole, strict=True):
        assert found == pytest.approx(expected, abs=1e-3)


def test_fitting_learns_a_rule_from_a_few_of_its_labels(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2])
    from build_support.fit_field import Example, Pool, Recipe, fit

    # The label changes wherever a cue says so, and a noisy hint is all that a note has of its own.
    random = np.random.default_rng(0)
    cue = random.random(4000) < 0.3
    truth = np.cumsum(cue) % 2
    features = field.Features(
        (truth - 0.5 + random.normal(size=4000)).astype(np.float32)[:, None],
        np.tile(cue.astype(np.float32)[:, None], (2, 1, 1)) * np.array([1, 0], np.float32)[:, None, None]
        + np.array([0, 2], np.float32)[:, None, None],
        np.empty((2, 4000, 0, 4), np.float32),
    )
    pool = Pool([Example(features, np.where(random.random(4000) < 0.2, truth, -1), np.ones(4000))])
    recipe = Recipe(
        n_labels=2, note_widths=(), pair_widths=(8,), steps=150, rate=0.05, decay=0, dropout=0, doubt=1e-3
    )
    line = gather(np.arange(4000), np.arange(4000.0), np.arange(4000.0), np.full(4000, 60))
    own, pair = field.Field([fit(pool, [True], recipe, 0)]).weigh(line, lambda _: features)
    assert np.mean(chain.beliefs(own, pair).argmax(axis=1) == truth) > 0.9  # the hint alone gives 0.69
