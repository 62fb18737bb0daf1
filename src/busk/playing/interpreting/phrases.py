"""Which notes of a notated score are its melody, where its phrases lie, and how their time is bent."""

import math
from bisect import bisect_left
from itertools import groupby, pairwise
from statistics import fmean
from typing import Literal, NamedTuple

from busk.score.score import Note, Written

Role = Literal["melody", "bass", "inner"]

_ALONE_S = 2.0  # the left hand has the tune where the right has begun nothing so near
_SHORTEST_QUARTERS, _USUAL_QUARTERS, _LONGEST_QUARTERS = 4.0, 8.0, 16.0  # of a phrase
_BREATH_QUARTERS = 0.5  # a rest of this length ends one
_PEAK = 0.6  # how far through a phrase its height comes
_BEND, _LAST_BEND = 0.5, 0.6  # at full rubato: from a phrase's height to its ends; more at the piece's end
_KNOTS = 12  # for each phrase


class Phrase(NamedTuple):
    start_s: float
    end_s: float
    mean_pitch: float

    def height(self, time_s: float) -> float:
        """An arch: 0 at the ends, and 1 at the peak."""
        share = min(max((time_s - self.start_s) / max(self.end_s - self.start_s, 1e-9), 0.0), 1.0)
        return 1 - ((share - _PEAK) / (_PEAK if share < _PEAK else 1 - _PEAK)) ** 2


def _written(note: Note) -> Written:
    assert note.written
    return note.written


def find_roles(notes: list[Note]) -> list[Role]:
    """The melody is the highest note that sounds, and the bass the lowest. Held notes count."""
    roles: list[Role] = ["inner"] * len(notes)
    upper_s = [note.time_s for note in notes if note.staff != 2]
    top = bottom = (0, -math.inf)  # a pitch, and the quarter until which it sounds
    order = sorted(range(len(notes)), key=lambda n: _written(notes[n]).quarter)
    for quarter, same in groupby(order, key=lambda n: _written(notes[n]).quarter):
        together = list(same)
        chord = [n for n in together if _written(notes[n]).quarters] or together
        high, low = (pick(chord, key=lambda n: notes[n].pitch) for pick in (max, min))
        is_top = notes[high].pitch >= top[0] or top[1] <= quarter + 1e-3
        if notes[low].staff != 1 and (notes[low].pitch <= bottom[0] or bottom[1] <= quarter + 1e-3):
            roles[low], bottom = "bass", (notes[low].pitch, quarter + _written(notes[low]).quarters)
        if is_top and (notes[high].staff != 2 or _is_alone(notes[high], upper_s)):
            roles[high], top = "melody", (notes[high].pitch, quarter + _written(notes[high]).quarters)
            for n in together:  # its grace notes, and another voice in unison with it
                is_grace = not _written(notes[n]).quarters and notes[n].staff == notes[high].staff
                roles[n] = "melody" if is_grace or notes[n].pitch == notes[high].pitch else roles[n]
    if notes and "melody" not in roles:
        roles[0] = "melody"
    return roles


def _is_alone(note: Note, upper_s: list[float]) -> bool:
    return bisect_left(upper_s, note.time_s - _ALONE_S) == bisect_left(upper_s, note.time_s + _ALONE_S)


def find_phrases(melody: list[Note]) -> list[Phrase]:
    """One runs up to the next, so that together they cover the piece."""
    groups = [[note] for note in melody[:1]]
    for before, note in pairwise(melody):
        if _breaks(_written(groups[-1][0]), _written(before), _written(note)):
            groups.append([])
        groups[-1].append(note)
    ends_s = [group[0].time_s for group in groups[1:]] + [
        note.time_s + note.duration_s for note in melody[-1:]
    ]
    return [
        Phrase(group[0].time_s, end_s, fmean(note.pitch for note in group))
        for group, end_s in zip(groups, ends_s, strict=True)
    ]


def _breaks(first: Written, before: Written, note: Written) -> bool:
    """The longer a phrase has gone on, the less it takes to end it."""
    length = note.quarter - first.quarter
    if length < _SHORTEST_QUARTERS or not before.quarters:
        return False
    if note.quarter - before.quarter - before.quarters >= _BREATH_QUARTERS or "breath" in before.marks:
        return True
    if before.slur:
        return note.slur != before.slur
    is_after_long = before.quarters >= 2 * note.quarters and before.quarters >= 1
    return (length >= _USUAL_QUARTERS and is_after_long) or (length >= _LONGEST_QUARTERS and note.stress == 1)


def rubato_knots(phrases: list[Phrase], rubato: float) -> list[tuple[float, float]]:
    """Quicker to a phrase's height and slower to its end, giving back all that it takes (Todd 1985)."""
    knots = [(phrases[0].start_s, phrases[0].start_s)]
    for phrase in phrases:
        step_s = (phrase.end_s - phrase.start_s) / _KNOTS
        heights = [phrase.height(phrase.start_s + (n + 0.5) * step_s) for n in range(_KNOTS)]
        for n, height in enumerate(heights if step_s > 1e-6 else []):
            slowness = _BEND * (fmean(heights) - height)
            slowness += _LAST_BEND * ((n + 1) / _KNOTS) ** 3 if phrase is phrases[-1] else 0
            knots.append((knots[-1][0] + step_s, knots[-1][1] + step_s * (1 + rubato * slowness)))
    return knots
