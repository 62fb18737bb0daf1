"""Notes that are printed on one hand's staff and meant for the other.

An engraver puts a low accompaniment on the bass staff to save ledger lines, and trusts the reader to see
that the left hand is holding an octave far below it.
"""

import numpy as np

from busk.playing.piano.hand import FREE, Hand
from busk.playing.piano.line import Flags, Ints, Line

_LEAST_HOLD_S = 0.5  # a key that is held for less is no loss; an estimate
_NEAR_S = 0.1  # the other hand must be able to stay for this long on each side of the note; an estimate
_MOST_AROUND = 64  # notes that are looked at, so that the work stays in step with the piece


def hand_over(line: Line, sides: Ints, written: Ints, hand: Hand) -> Ints:
    """A note goes across if its hand is held down out of its reach, and the other has it under the fingers.

    `sides` is 0 for the right hand, 1 for the left, or FREE; a `written` one stays.
    """
    reaches = hand.holds.any(axis=(2, 3)) | np.eye(len(hand.holds), dtype=bool)
    sides, pitch = sides.copy(), line.pitch
    for note in _stranded(line, sides, written, reaches):
        around = np.arange(max(note - _MOST_AROUND, 0), min(note + _MOST_AROUND, len(line)))
        from_s, to_s = line.time_s[note] - _NEAR_S, line.end_s[note] + _NEAR_S
        is_near = (line.end_s[around] > from_s) & (line.time_s[around] < to_s)
        others = around[is_near & (sides[around] == 1 - sides[note])]
        if reaches[pitch[note], pitch[others]].all():
            sides[note] = 1 - sides[note]
    return sides


def _stranded(line: Line, sides: Ints, written: Ints, reaches: Flags) -> list[int]:
    """Those on the other hand's side of a longer note of their own staff, and out of reach from it."""
    is_found = np.zeros(len(line), bool)
    is_long = line.end_s - line.time_s >= _LEAST_HOLD_S
    for held in np.flatnonzero(is_long & (sides != FREE)).tolist():
        first = line.starts[line.chord[held]]
        near = slice(first, first + _MOST_AROUND)
        is_inward = (line.pitch[near] > line.pitch[held]) == bool(sides[held])
        middle_s = (line.time_s[near] + line.end_s[near]) / 2
        is_during = (middle_s < line.end_s[held]) & (
            (line.chord[near] > line.chord[held]) | (line.end_s[near] < line.end_s[held] - _NEAR_S)
        )
        is_far = ~reaches[line.pitch[held], line.pitch[near]]
        is_found[near] |= (sides[near] == sides[held]) & is_inward & is_during & is_far
    return list(np.flatnonzero(is_found & (written == FREE)).tolist())
