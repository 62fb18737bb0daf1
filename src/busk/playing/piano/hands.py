"""Which hand takes each note. A hand is 0 for the right and 1 for the left."""

from functools import cache

import numpy as np

from busk.core.units import Array
from busk.playing.piano.chain import beliefs
from busk.playing.piano.field import Field
from busk.playing.piano.hand import FREE, MOST_KEYS, Hand
from busk.playing.piano.hand_features import hand_features
from busk.playing.piano.line import Ints, Line, reflect
from busk.playing.piano.search import Problem, cheapest, join
from busk.playing.piano.strain import hand_strain

RIGHT, LEFT = 0, 1

# In nats; estimates.
_SHARING = 3.0  # a note goes to the other staff's hand
_ROLLING = 10.0
_KNOWN = 12.0  # how strongly a note's given hand tells the model about its neighbours'
_SURE = 2e-3  # no hand is less likely than this, so that what cannot be played overrules the model
_LOSING = 40.0  # for each note that a hand has no finger for
_UNLIKELY = 9.0  # a way of dividing a chord that costs this much more than the best is not tried
_STRAIN = 0.6  # the share of the physical costs that is added to the model's, which knows most of them


def choose_hands(line: Line, written: Ints, staff: Ints, hand: Hand, model: Field) -> Ints:
    """`written` binds. `staff` gives way only in a chord that its hand cannot hold. Either may be FREE."""
    given = np.where(written == FREE, staff, written)
    if (written != FREE).all():
        return written
    cost = _SHARING * (given[:, None] != np.arange(2))
    if (given == FREE).any():
        own, pair = model.weigh(line, hand_features)
        likely = beliefs(own + _KNOWN * (given[:, None] == np.arange(2)), pair)
        cost = np.where((given == FREE)[:, None], -np.log(likely + _SURE), cost)
    divider = _Divider(line, hand, cost)
    ways, way_cost = zip(*(divider.ways(chord, given, written) for chord in line.chords), strict=True)
    strain = hand_strain(line, hand)
    links = join(strain._replace(cost=strain.cost * _STRAIN))
    return cheapest(Problem(line=line, ways=ways, cost=cost, links=links, way_cost=way_cost))


class _Divider:
    def __init__(self, line: Line, hand: Hand, cost: Array) -> None:
        self._hand, self._cost = hand, cost
        self._pitches = line.pitch.tolist(), reflect(line.pitch).tolist()

    def ways(self, chord: slice, given: Ints, written: Ints) -> tuple[Ints, Array]:
        """The ways of dividing a chord that are worth trying, and what is awkward about each."""
        splits = _splits(chord.stop - chord.start)
        ways, trouble = self._likeliest(chord, np.where(given[chord] == FREE, splits, given[chord]))
        if trouble.min() > 0 and (given[chord] != written[chord]).any():
            shared = np.where(written[chord] == FREE, splits, written[chord])
            return self._likeliest(chord, np.concatenate([ways, shared]))
        return ways, trouble

    def _likeliest(self, chord: slice, ways: Ints) -> tuple[Ints, Array]:
        costs = self._cost[chord][np.arange(ways.shape[1]), ways].sum(axis=1).tolist()
        found: dict[tuple[int, ...], float] = {}
        best = np.inf
        for cost, way in sorted(zip(costs, map(tuple, ways.tolist()), strict=True)):
            if cost > best + _UNLIKELY:
                break
            if way not in found:
                found[way] = self._trouble(chord, way, RIGHT) + self._trouble(chord, way, LEFT)
                best = min(best, cost + found[way])
        return np.array(list(found)), np.array(list(found.values()))

    def _trouble(self, chord: slice, way: tuple[int, ...], side: int) -> float:
        keys = sorted(
            pitch for pitch, own in zip(self._pitches[side][chord], way, strict=True) if own == side
        )
        if len(keys) < 2:
            return 0.0
        grips = self._hand.grips(tuple(keys))
        if not len(grips.fingers):
            return _LOSING * (len(keys) - MOST_KEYS + 1)
        return 0.0 if grips.is_held else _ROLLING


@cache
def _splits(count: int) -> Ints:
    """The left hand has the notes below some place in the chord; or, with the arms crossed, those above."""
    uncrossed = np.tri(count + 1, count, -1, dtype=np.int64)
    return np.concatenate([uncrossed, 1 - uncrossed[1:-1]])
