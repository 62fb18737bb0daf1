"""Which hand takes each note. A hand is 0 for the right and 1 for the left."""

from functools import cache
from itertools import pairwise

import numpy as np

from busk.core.units import Array
from busk.playing.piano.chain import beliefs
from busk.playing.piano.field import Field
from busk.playing.piano.hand import FREE, MOST_KEYS, Hand
from busk.playing.piano.hand_features import hand_features
from busk.playing.piano.handing import hand_over
from busk.playing.piano.line import Ints, Line, reflect
from busk.playing.piano.search import Problem, cheapest, join
from busk.playing.piano.strain import hand_strain

RIGHT, LEFT = 0, 1

# In nats; estimates.
_SHARING = 3.0  # a note goes to the other staff's hand
_ROLLING, _ROLLING_PER_M, _MOST_ROLLING = 10.0, 70.0, 24.0  # and more for the way that the hand must go
_KNOWN = 12.0  # how strongly a note's given hand tells the model about its neighbours'
_SURE = 2e-3  # no hand is less likely than this, so that what cannot be played overrules the model
_LOSING = 40.0  # for each note that a hand has no finger for
_CROSSING = 25.0  # the arms cross to share a chord, which is worse than rolling it
_UNLIKELY = 9.0  # a way of dividing a chord that costs this much more than the best is not tried
_STRAIN = 0.6  # the share of the physical costs that is added to the model's, which knows most of them


def choose_hands(line: Line, written: Ints, staff: Ints, fingers: Ints, hand: Hand, model: Field) -> Ints:
    """`written` hands and `fingers` bind. `staff` gives way where its hand cannot hold. Any may be FREE."""
    if (written != FREE).all():
        return written
    given = hand_over(line, np.where(written == FREE, staff, written), written, hand)
    cost = _SHARING * (given[:, None] != np.arange(2))
    if (given == FREE).any():
        own, pair = model.weigh(line, hand_features)
        likely = beliefs(own + _KNOWN * (given[:, None] == np.arange(2)), pair)
        cost = np.where((given == FREE)[:, None], -np.log(likely + _SURE), cost)
    divider = _Divider(line, hand, cost, fingers)
    ways, way_cost = zip(*(divider.ways(chord, given, written) for chord in line.chords), strict=True)
    strain = hand_strain(line, hand)
    links = join(strain._replace(cost=strain.cost * _STRAIN))
    return cheapest(Problem(line=line, ways=ways, cost=cost, links=links, way_cost=way_cost))


class _Divider:
    def __init__(self, line: Line, hand: Hand, cost: Array, fingers: Ints) -> None:
        self._hand, self._cost, self._fingers = hand, cost, fingers
        self._pitches = line.pitch.tolist(), reflect(line.pitch).tolist()

    def ways(self, chord: slice, given: Ints, written: Ints) -> tuple[Ints, Array]:
        """The ways of dividing a chord that are worth trying, and what is awkward about each."""
        splits, given, fixed = _splits(chord.stop - chord.start), given[chord], written[chord]
        ways, trouble = self._likeliest(chord, np.where(given == FREE, splits, given), given)
        if trouble.min() == 0 or (given == fixed).all():
            return ways, trouble
        # If only the written fingers are at fault, it is the unmarked notes that move, where there are any.
        is_unmarked, best = self._fingers[chord] == FREE, tuple(ways[trouble.argmin()].tolist())
        if is_unmarked.any() and not self._trouble(chord, best, [FREE] * len(given)):
            fixed = np.where(is_unmarked, fixed, given)
        return self._likeliest(chord, np.concatenate([ways, np.where(fixed == FREE, splits, fixed)]), given)

    def _likeliest(self, chord: slice, ways: Ints, given: Ints) -> tuple[Ints, Array]:
        costs = self._cost[chord][np.arange(ways.shape[1]), ways].sum(axis=1).tolist()
        found: dict[tuple[int, ...], float] = {}
        best, fingers, sides = np.inf, self._fingers[chord].tolist(), given.tolist()
        for cost, way in sorted(zip(costs, map(tuple, ways.tolist()), strict=True)):
            if cost > best + _UNLIKELY:
                break
            if way not in found:
                trouble = self._trouble(chord, way, fingers)
                found[way] = trouble + _CROSSING * _crosses(way, sides, is_awkward=trouble > 0)
                best = min(best, cost + found[way])
        return np.array(list(found)), np.array(list(found.values()))

    def _trouble(self, chord: slice, way: tuple[int, ...], fingers: list[int]) -> float:
        trouble = 0.0
        for side in (RIGHT, LEFT):
            notes = zip(self._pitches[side][chord], fingers, way, strict=True)
            keys = sorted((pitch, finger) for pitch, finger, own in notes if own == side)
            if len(keys) < 2:
                continue
            grips = self._hand.grips(*zip(*keys, strict=True))
            if not len(grips.fingers):
                trouble += _LOSING * (len(keys) - MOST_KEYS + 1)
            elif not grips.is_held:
                way_m = float(self._hand.leap_m(np.array(keys[0][0]), np.array(keys[-1][0])))
                trouble += min(_ROLLING + _ROLLING_PER_M * way_m, _MOST_ROLLING)
        return trouble


def _crosses(way: tuple[int, ...], given: list[int], *, is_awkward: bool) -> bool:
    """Whether the arms cross where nobody asked them to, and only so as to get at the notes somehow."""
    if list(way) == given or (RIGHT, LEFT) not in pairwise(way):
        return False
    has_moved = any(own not in (FREE, side) for side, own in zip(way, given, strict=True))
    return is_awkward or (has_moved and way[0] == RIGHT and way[-1] == LEFT)


@cache
def _splits(count: int) -> Ints:
    """The left hand has the notes below some place in the chord; or, with the arms crossed, those above."""
    uncrossed = np.tri(count + 1, count, -1, dtype=np.int64)
    return np.concatenate([uncrossed, 1 - uncrossed[1:-1]])
