"""Notes as arrays, gathered into chords.

A left hand is a right hand in a mirror, and the keyboard is its own reflection about any D. So a left
hand's pitches are reflected, and everything after that is written for a right hand.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from busk.core import keyboard
from busk.core.units import Array

Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

CHORD_S = 0.030 + 1e-7  # a live chord's notes are spread over about this long; the rest is for rounding
_MIRROR = 62

_ALL = np.arange(128)
_IN_OCTAVE = 60 + _ALL % 12 - keyboard.LOWEST_PITCH
# By pitch, also beyond the keyboard, where a reflection may fall. Places are counted in white keys.
PLACE = keyboard.HEAD_X_M[_IN_OCTAVE] / keyboard.WHITE_WIDTH_M + 7 * (_ALL // 12 - 5)
IS_BLACK = keyboard.IS_BLACK[_IN_OCTAVE]


def reflect(pitch: Ints) -> Ints:
    return 2 * _MIRROR - pitch


@dataclass(frozen=True, kw_only=True, eq=False)
class Line:
    """Chord after chord, each from its lowest note up. A single note is a chord of one."""

    note: Ints  # (n,) what the caller knows each by
    time_s: Array
    end_s: Array
    pitch: Ints
    chord: Ints  # counted from 0

    def __len__(self) -> int:
        return len(self.note)

    @cached_property
    def starts(self) -> Ints:
        """(n_chords + 1,) where each chord begins, and the last one ends."""
        return np.append(np.flatnonzero(np.diff(self.chord, prepend=-1)), len(self))

    @cached_property
    def chords(self) -> list[slice]:
        return [slice(*ends) for ends in pairwise(self.starts.tolist())]

    @cached_property
    def onset_s(self) -> Array:
        """(n,) when each note's chord begins."""
        return np.asarray(np.minimum.reduceat(self.time_s, self.starts[:-1])[self.chord])

    def only(self, keep: Flags | slice) -> "Line":
        """With the same chords, less some of their notes."""
        return Line(
            note=self.note[keep],
            time_s=self.time_s[keep],
            end_s=self.end_s[keep],
            pitch=self.pitch[keep],
            chord=np.unique(self.chord[keep], return_inverse=True)[1],
        )

    def of_hand(self, keep: Flags, *, is_left: bool) -> "Line":
        pitch = reflect(self.pitch) if is_left else self.pitch
        return gather(self.note[keep], self.time_s[keep], self.end_s[keep], pitch[keep])


def gather(note: Ints, time_s: Array, end_s: Array, pitch: Ints) -> Line:
    chord, count, began_s = np.empty(len(note), np.int64), -1, -np.inf
    by_time = np.argsort(time_s, kind="stable")
    for index, now_s in zip(by_time.tolist(), time_s[by_time].tolist(), strict=True):
        if now_s - began_s > CHORD_S:
            count, began_s = count + 1, now_s
        chord[index] = count
    order = np.lexsort((pitch, chord))
    return Line(
        note=note[order], time_s=time_s[order], end_s=end_s[order], pitch=pitch[order], chord=chord[order]
    )
