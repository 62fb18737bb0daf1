"""What is physically hard about two notes in one hand. Costs are in nats, as the fitted models' are.

The weights are estimates, set so that the simulated hands keep up.
"""

import numpy as np

from busk.core.units import Array
from busk.playing.piano.hand import N_FINGERS, Hand
from busk.playing.piano.line import CHORD_S, Ints, Line
from busk.playing.piano.search import MEMORY, Links

OVERLAP_S = 0.030  # how long a key stays down after the thumb has passed it, or a finger the thumb
HOP_S = 0.120  # the least in which one finger leaves a key and strikes another
FASTEST_M_S = 3.0  # of a hand along the keyboard

_NEAR_S = 0.17  # notes further apart are linked only if they overlap
_MOST_LINKS = 12  # to one note
_HOP = 6.0
_RUSH = 4.0  # at FASTEST_M_S
_LET_GO_PER_S, _MOST_LET_GO = 7.0, 4.0
_TANGLE = 200.0  # fingers out of order in what sounds as a chord
_ORDER = np.arange(N_FINGERS) - np.arange(N_FINGERS)[:, None]


def neighbours(line: Line) -> tuple[Ints, Ints]:
    """The pairs of notes, from different chords, that come close together or overlap."""
    early, late, count = [np.empty(0, np.int64)], [np.empty(0, np.int64)], np.zeros(len(line), np.int64)
    until_s = np.maximum(line.time_s + _NEAR_S, line.end_s - OVERLAP_S)
    for lag in range(1, min(MEMORY, len(line))):
        is_near = (line.time_s[lag:] < until_s[:-lag]) & (line.chord[lag:] != line.chord[:-lag])
        found = np.flatnonzero(is_near & (count[lag:] < _MOST_LINKS))
        count[found + lag] += 1
        early.append(found)
        late.append(found + lag)
    return np.concatenate(early), np.concatenate(late)


def finger_strain(line: Line, hand: Hand, haste: float) -> Links:
    """`haste` is how many times faster than written the notes are played."""
    early, late = neighbours(line)
    first, second = line.pitch[early], line.pitch[late]
    gap_s, overlap_s = (times[:, None, None] for times in _timing(line, early, late))
    is_same = np.eye(N_FINGERS, dtype=bool)
    is_parted = ~hand.holds[first, second]
    cost = is_parted * _letting_go(overlap_s)
    cost += is_same * _HOP * np.clip((_NEAR_S - gap_s / haste) / (_NEAR_S - HOP_S), 0, 1.5)
    cost += _rushing(hand.travel_m(first, second), gap_s / haste)
    is_tangled = np.sign(second - first)[:, None, None] * _ORDER <= 0
    cost += is_tangled * _TANGLE * np.where(gap_s <= CHORD_S, 1.0, 0.0)
    cost[first == second] = 0  # the key is let go whichever finger strikes it again
    return _telling(Links(early, late, cost))


def hand_strain(line: Line, hand: Hand) -> Links:
    """For one hand's taking both notes, with whichever fingers suit best."""
    early, late = neighbours(line)
    first, second = line.pitch[early], line.pitch[late]
    gap_s, overlap_s = _timing(line, early, late)
    travel_m = hand.leap_m(first, second)
    cost = (travel_m > 0) * _letting_go(overlap_s) + _rushing(travel_m, gap_s)
    return _telling(Links(early, late, cost[:, None, None] * np.eye(2)))


def _timing(line: Line, early: Ints, late: Ints) -> tuple[Array, Array]:
    gap_s = (line.time_s[late] - line.time_s[early]).clip(min=1e-3)
    return gap_s, np.minimum(line.end_s[early], line.end_s[late] + 1.0) - line.time_s[late]


def _letting_go(overlap_s: Array) -> Array:
    return np.asarray(np.clip(_LET_GO_PER_S * (overlap_s - OVERLAP_S), 0, _MOST_LET_GO))


def _rushing(travel_m: Array, gap_s: Array) -> Array:
    # A move starts and ends at rest, so that its peak speed is about twice its mean.
    return np.asarray(_RUSH * np.minimum(2 * travel_m / gap_s / FASTEST_M_S, 2) ** 2)


def _telling(links: Links) -> Links:
    """Without those that cost the same whatever is chosen."""
    tells = np.ptp(links.cost, axis=(1, 2)) > 0.05
    return Links(links.early[tells], links.late[tells], links.cost[tells].astype(np.float32))
