"""Passages that come again in one hand."""

import numpy as np

from busk.core.units import Array
from busk.playing.piano.line import IS_BLACK, PLACE, Ints, Line

_SHORTEST = 8  # chords
_FEWEST_DIFFERENT = 3  # a repeated note or a trill is not a passage, and may well change fingers
_MOST_TRIED = 8  # earlier places that begin alike


def first_times(line: Line) -> Ints:
    """(n,) each note, or the one that it repeats where its passage first came, on the same keys."""
    pitches = line.pitch.tolist()
    names: dict[tuple[int, ...], int] = {}
    chords = [names.setdefault(tuple(pitches[chord]), len(names)) for chord in line.chords]
    first = list(range(len(chords)))
    seen: dict[tuple[int, ...], list[int]] = {}
    done = 0
    for now in range(len(chords) - _SHORTEST + 1):
        opening = tuple(chords[now : now + _SHORTEST])
        earlier = seen.setdefault(opening, [])
        if now >= done and earlier and len(set(opening)) >= _FEWEST_DIFFERENT:
            length, source = max((_common(chords, then, now), -then) for then in earlier)
            for offset in range(length):
                first[now + offset] = first[offset - source]
            done = now + length
        if len(earlier) < _MOST_TRIED:
            earlier.append(now)
    return np.asarray(
        line.starts[np.array(first)[line.chord]] + np.arange(len(line)) - line.starts[line.chord]
    )


def _common(chords: list[int], then: int, now: int) -> int:
    length = _SHORTEST
    while now + length < len(chords) and chords[then + length] == chords[now + length]:
        length += 1
    return length


def look_alikes(line: Line, reach: int) -> Ints:
    """(n,) a number shared by notes whose neighbours lie alike on any keys, as in a sequence."""
    moves = np.rint(np.diff(PLACE[line.pitch], prepend=0)).astype(np.int64) * 2 + np.diff(
        line.chord, prepend=0
    )
    windows = np.lib.stride_tricks.sliding_window_view(
        np.pad(moves, (reach - 1, reach), constant_values=999), 2 * reach
    )
    salts = np.random.default_rng(0).integers(1 << 48, size=2 * reach)
    return np.unique(windows @ salts * 2 + IS_BLACK[line.pitch], return_inverse=True)[1]


def pooled(values: Array, groups: Ints) -> Array:
    """(n, k) the mean of each one's group."""
    sums = np.stack([np.bincount(groups, column) for column in values.T], axis=1)
    return np.asarray(sums[groups] / np.bincount(groups)[groups, None])
