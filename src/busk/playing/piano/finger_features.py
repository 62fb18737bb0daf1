"""What the model of fingers sees of a note in one hand.

Distances are in white keys, as a hand of the usual size would feel them. Nothing depends on the octave.
"""

from functools import cache

import numpy as np

from busk.core.units import Array
from busk.playing.piano.context import columns, knots, log_time, shifted
from busk.playing.piano.field import Features
from busk.playing.piano.hand import N_FINGERS
from busk.playing.piano.line import IS_BLACK, PLACE, Ints, Line

ORDER = 3
_AHEAD = 8  # chords seen to each side
_FARTHEST = 24  # semitones; a longer leap is no different
_POSITIONS = (4.5, 7.3)  # the widths of a closed hand and an open one
# From a finger to a higher one, in semitones: the least that is practical, comfortable and relaxed, and then
# the most that is relaxed, comfortable and practical. Parncutt et al. 1997, table 1, from memory.
_SPANS = {
    (0, 1): (-5, -3, 1, 5, 8, 10), (0, 2): (-4, -2, 3, 7, 10, 12), (0, 3): (-3, -1, 5, 9, 12, 14),
    (0, 4): (-1, 1, 7, 10, 13, 15), (1, 2): (1, 1, 1, 2, 3, 5), (1, 3): (1, 1, 3, 4, 5, 7),
    (1, 4): (2, 2, 5, 6, 8, 10), (2, 3): (1, 1, 1, 2, 2, 4), (2, 4): (1, 1, 3, 4, 5, 7),
    (3, 4): (1, 1, 1, 2, 3, 5),
}  # fmt: skip
_CLOSED, _OPEN = np.arange(5.0), np.array([0, 2.6, 4.3, 5.6, 7])  # where the fingers lie; estimates


def finger_features(line: Line, *, size: float, is_left: bool) -> Features:
    place = PLACE[line.pitch] / size
    count = np.diff(line.starts)[line.chord]
    rank = np.arange(len(line)) - line.starts[line.chord]
    low, high = place[line.starts[:-1]], place[line.starts[1:] - 1]
    sides = [_side(line, place, low, high, way) for way in (-1, 1)]
    own = [
        np.full(len(line), is_left),
        IS_BLACK[line.pitch],
        count > 1,
        knots(rank, (0, 1, 2, 3)),
        knots(count - 1 - rank, (0, 1, 2, 3)),
        knots(place - low[line.chord], (0, 2, 3, 5, 7)),
        knots(high[line.chord] - place, (0, 2, 3, 5, 7)),
        log_time(line.end_s - line.time_s),
    ]
    around = [_around(line, place, reach) for reach in (2, 4, 8)]
    early = shifted(len(line), -np.arange(1, ORDER + 1)).T
    step = (line.pitch - line.pitch[early]).clip(-_FARTHEST, _FARTHEST)
    measures = _measures(size)[line.pitch[early] % 12, step + _FARTHEST]
    return Features(columns([*own, *sides, *around]), _pairs(line, place, count, early, is_left), measures)


def _side(line: Line, place: Array, low: Array, high: Array, way: int) -> Array:
    """The chords before a note, or those after it."""
    wanted = line.chord[:, None] + way * np.arange(_AHEAD + 1)
    chords = wanted.clip(0, len(low) - 1)
    below, above = place[:, None] - low[chords], high[chords] - place[:, None]
    lowest, highest = np.maximum.accumulate(below, axis=1), np.maximum.accumulate(above, axis=1)
    gaps_s = np.where(wanted == chords, abs(np.diff(line.onset_s[line.starts[chords]], prepend=0)), 4.0)
    parts = [
        knots((above - below)[:, 1] / 2, (-9, -4, -2, -1, 0, 1, 2, 4, 9)),
        np.tanh(above[:, 1:5] / 3),
        np.tanh(below[:, 1:5] / 3),
        np.tanh(highest[:, [2, 3, 5, 8]] / 5),
        np.tanh(lowest[:, [2, 3, 5, 8]] / 5),
        IS_BLACK[line.pitch[line.starts[chords[:, 1:4]]]],
        (above + below)[:, 1] > 0,
        log_time(gaps_s[:, 1]),
        log_time(gaps_s[:, 1]) - log_time(gaps_s[:, 2]),
    ]
    for width in _POSITIONS:  # what the hand could take without moving
        fits = (lowest + highest <= width) & (wanted == chords)
        parts += [
            fits.mean(axis=1),
            (lowest * fits).max(axis=1) / width,
            (highest * fits).max(axis=1) / width,
        ]
    moves = np.diff(above - below, axis=1)
    parts += [np.tanh(np.cumprod(sign * moves > 0, axis=1).sum(axis=1) / 3) for sign in (-1, 1)]
    return columns(parts)


def _around(line: Line, place: Array, reach: int) -> Array:
    """How many different keys within an octave are used above a note and below it, and which are held."""
    others = shifted(len(line), np.arange(-reach, reach + 1))
    steps = np.sort(line.pitch[others] - line.pitch[:, None], axis=1)
    is_new = (np.diff(steps, axis=1, prepend=-999) > 0) & (abs(steps) <= 12)
    overlap_s = np.minimum(line.end_s[others], line.end_s[:, None]) - np.maximum(
        line.time_s[others], line.time_s[:, None]
    )
    held = (place[others] - place[:, None]) * (overlap_s > 0.08)
    counts = [(is_new & (sign * steps > 0)).sum(axis=1) for sign in (-1, 1)]
    return columns(
        [
            *(knots(each, (0, 1, 2, 4)) for each in counts),
            np.tanh(held.max(axis=1) / 4),
            np.tanh(held.min(axis=1) / 4),
        ]
    )


def _pairs(line: Line, place: Array, count: Ints, early: Ints, is_left: bool) -> Array:
    apart, gap_s = place - place[early], line.onset_s - line.onset_s[early]
    move = np.diff(place, prepend=place[0])
    onward = np.append(move[1:], 0)
    before, after = (_extremes(place, way) for way in (-1, 1))
    usual_s = np.diff(line.onset_s[shifted(len(line), np.array([-5, 4]))])[:, 0] / 9
    return columns(
        [
            knots(apart, (-12, -7, -4, -2, -1, 0, 1, 2, 4, 7, 12)),
            knots(abs(apart), (0, 1, 2, 4, 7, 10)),
            abs(line.pitch - line.pitch[early])[..., None] == np.array([1, 12]),
            before[early],
            np.broadcast_to(after, (ORDER, *after.shape)),
            np.full(early.shape, is_left),
            IS_BLACK[line.pitch[early]],
            np.broadcast_to(IS_BLACK[line.pitch], early.shape),
            line.chord == line.chord[early],
            count[early] > 1,
            np.broadcast_to(count > 1, early.shape),
            log_time(gap_s),
            log_time(gap_s / np.arange(1, ORDER + 1)[:, None]) - log_time(usual_s),
            knots(line.end_s[early] - line.time_s, (-0.3, -0.03, 0.05, 0.2)),
            np.tanh((np.cumsum(abs(move)) - np.cumsum(abs(move))[early] - abs(apart)) / 4),  # the detour
            np.tanh(move[early] / 2),
            np.broadcast_to(np.tanh(onward / 2), early.shape),
            np.broadcast_to(np.eye(ORDER)[:, None], (ORDER, len(line), ORDER)),
        ],
        leading=2,
    )


def _extremes(place: Array, way: int) -> Array:
    """(n, 2) how far above and below a note the four before it go, or the four after it."""
    apart = place[shifted(len(place), way * np.arange(5))] - place[:, None]
    return np.asarray(np.tanh(np.stack([apart.max(axis=1), apart.min(axis=1)], axis=1) / 4))


@cache
def _measures(size: float) -> Array:
    """(12, intervals, measures, 25) how a hand lies on two keys, by the first's pitch class."""
    first = (60 + np.arange(12))[:, None, None, None]
    second = first + np.arange(-_FARTHEST, _FARTHEST + 1)[:, None, None]
    one, other = np.indices((N_FINGERS, N_FINGERS))
    keys = (PLACE[second] - PLACE[first]) / size
    spans = np.zeros((6, N_FINGERS, N_FINGERS))
    for (lower, higher), limits in _SPANS.items():
        spans[:, lower, higher] = spans[:, higher, lower] = limits
    reach = keys * np.sign(other - one) * 12 / 7  # from the lower finger to the higher, in semitones
    has_thumb, is_same = (one == 0) | (other == 0), one == other
    is_crossed = reach < 0
    thumb_is_black, finger_is_black = (
        np.where(one == 0, IS_BLACK[a], IS_BLACK[b]) for a, b in ((first, second), (second, first))
    )
    passes = is_crossed & has_thumb
    shifts = [abs(keys - (lie[other] - lie[one])) for lie in (_CLOSED, _OPEN)]

    def soft(excess: Array) -> Array:
        return np.asarray(np.log1p(np.maximum(excess, 0) / 2))

    measures = [
        soft(reach - spans[3]) * has_thumb,
        soft(reach - spans[3]) * ~has_thumb,
        soft(reach - spans[4]),
        soft(reach - spans[5]),
        soft(spans[2] - reach),
        soft(spans[1] - reach),
        is_same & (keys != 0),
        is_same * soft(abs(keys)),
        ~is_same & (keys == 0),
        is_crossed & ~has_thumb,
        passes,
        passes * (thumb_is_black * 1.0 - finger_is_black),
        passes & (np.maximum(one, other) == 4),
        soft(2 * shifts[0]),
        soft(2 * shifts[1]),
        np.minimum(np.minimum(*shifts), 1),
    ]
    return np.stack(np.broadcast_arrays(*measures), axis=2, dtype=np.float32).reshape(
        12, -1, len(measures), 25
    )
