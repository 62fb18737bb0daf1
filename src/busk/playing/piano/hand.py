"""What a right hand of some size can hold at once. Fingers are counted here from 0, the thumb."""

from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from busk.body.physique import HAND_SPAN_M
from busk.core.keyboard import WHITE_WIDTH_M
from busk.core.units import Array
from busk.playing.piano.line import IS_BLACK, PLACE, Ints

N_FINGERS = 5
MOST_KEYS = N_FINGERS + 1  # with the thumb on two
FREE = -1  # in place of a finger or a hand that nobody wrote

# How far the second finger can be to the right of the first, in white keys, for a hand of HAND_SPAN_M.
# They are the largest practical stretches of Parncutt et al. 1997, widened to take in each interval
# wherever it lies on the keys; and 1 to 5 takes a tenth on the white keys.
_WIDEST = {
    (0, 1): 6.1, (0, 2): 7.1, (0, 3): 8.2, (0, 4): 9.1, (1, 2): 3.1,
    (1, 3): 4.4, (1, 4): 6.1, (2, 3): 2.7, (2, 4): 4.4, (3, 4): 3.1,
}  # fmt: skip
_UNDER = (0.0, 3.1, 3.1, 3.1, 0.0)  # how far the thumb passes under each finger in legato; an estimate
_TIPS_M = 0.016  # of the span, which lies outside the middles of the outer keys; an estimate


class Grips(NamedTuple):
    """The ways to finger one chord."""

    fingers: Ints  # (n_ways, n_notes)
    is_held: bool  # else none of them takes all the keys at once, and the chord must be rolled


class Hand:
    def __init__(self, span_m: float = HAND_SPAN_M) -> None:
        self.size = (span_m - _TIPS_M) / (HAND_SPAN_M - _TIPS_M)
        # (5, 5) the range of the second finger's place, from the first's.
        self._most = np.zeros((N_FINGERS, N_FINGERS))
        for pair, widest in _WIDEST.items():
            self._most[pair] = widest * self.size
        self._least = -self._most.T
        apart = (PLACE[None, :] - PLACE[:, None])[:, :, None, None]
        under = np.zeros_like(self._most)
        under[:, 0] = np.array(_UNDER) * self.size
        # Each is indexed by two pitches, and then by their fingers.
        self.holds = (self._least <= apart) & (apart <= self._most) & (apart != 0)
        self.passes = (apart >= -under.T) & (apart <= under) & (apart != 0)
        self.strikes = self.holds.copy()
        steps = abs(np.subtract.outer(np.arange(len(PLACE)), np.arange(len(PLACE))))
        # A thumb takes two white keys by their crack; between two black ones its tip would touch neither.
        self.strikes[:, :, 0, 0] = (steps > 0) & (steps <= 2) & np.outer(~IS_BLACK, ~IS_BLACK)
        self._grips: dict[tuple[tuple[int, ...], tuple[int, ...]], Grips] = {}

    def travel_m(self, first: Ints, second: Ints) -> Array:
        """(n, 5, 5) how far the hand must move between two pitches, however it stretches."""
        apart = (PLACE[second] - PLACE[first])[:, None, None]
        beyond = np.maximum(apart - self._most, self._least - apart).clip(min=0)
        return np.asarray(np.where(self.passes[first, second], 0, beyond) * WHITE_WIDTH_M)

    def leap_m(self, first: Ints, second: Ints) -> Array:
        """(n,) the least of `travel_m`."""
        return np.asarray((abs(PLACE[second] - PLACE[first]) - self._most.max()).clip(min=0) * WHITE_WIDTH_M)

    def grips(self, pitches: tuple[int, ...], written: tuple[int, ...] = ()) -> Grips:
        """For rising pitches. There are none if the keys outnumber the fingers."""
        key = pitches, written if any(finger != FREE for finger in written) else ()
        if key not in self._grips:
            self._grips[key] = self._find_grips(np.array(pitches), np.array(key[1] or [FREE] * len(pitches)))
        return self._grips[key]

    def _find_grips(self, pitches: Ints, written: Ints) -> Grips:
        count = len(pitches)
        if count > MOST_KEYS:
            return Grips(np.empty((0, count), np.int64), False)
        ways = _IN_ORDER[count]
        if count > 2 or (count == 2 and not written.any()):
            ways = np.concatenate([ways, _FLAT_THUMB[count]]) if self.strikes[*pitches[:2], 0, 0] else ways
        if not len(ways):
            return Grips(ways, False)
        ways = ways[((ways == written) | (written == FREE)).all(axis=1)]
        if not len(ways):  # what is written is crossed or doubled, and binds all the same
            ways = np.array(list(product(*(range(N_FINGERS) if f == FREE else [f] for f in written))))
        low, high = _PAIRS[count]
        faults = (~self.strikes[pitches[low], pitches[high], ways[:, low], ways[:, high]]).sum(axis=1)
        # A flat thumb is a last resort, and a finger is not used twice if it need not be.
        awkward = 2 * faults + (ways[:, low] >= ways[:, high]).sum(axis=1)
        return Grips(ways[awkward == awkward.min()], bool(faults[awkward.argmin()] == 0))


def _rows(rows: list[tuple[int, ...]], width: int) -> Ints:
    return np.array(rows, np.int64).reshape(-1, width)


_COUNTS = range(1, MOST_KEYS + 1)
_PAIRS = {count: np.triu_indices(count, 1) for count in _COUNTS}
_IN_ORDER = {count: _rows(list(combinations(range(N_FINGERS), count)), count) for count in _COUNTS}
_FLAT_THUMB = {
    count: _rows([(0, 0, *rest) for rest in combinations(range(1, N_FINGERS), count - 2)], count)
    for count in _COUNTS[1:]
}
