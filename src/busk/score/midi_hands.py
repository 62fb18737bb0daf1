"""Whether the tracks of a piano's MIDI file are its hands."""

import re

import numpy as np

from busk.score.score import Note

_WORDS = {  # whole ones: "Bright Piano" is no right hand
    1: r"right(hand)?|recht[es]|droite|destra|derecha|upper|treble|r\.? ?h|m\.? ?d",
    2: r"left(hand)?|link[es]|gauche|sinistra|izquierda|lower|l\.? ?h|m\.? ?[gs]",
}
_NAMES = {staff: re.compile(f"(?<![a-z])({words})(?![a-z])", re.I) for staff, words in _WORDS.items()}
# Unnamed tracks must look plainly like two hands. All four are estimates.
_LEAST_SHARE = 0.15  # of the notes, in each
_LEAST_ABOVE = 0.85  # of the upper's notes, over the latest of the lower's
_HAND_SEMITONES, _MOST_TOO_WIDE = 16, 0.05  # of the notes, in chords wider than a hand
_CHORD_S = 0.03


def staves_of_tracks(tracks: list[list[Note]]) -> list[int]:
    """For each track, 1 if it is a right hand's, 2 if a left's, and 0 if nothing shows which."""
    named = [_named(notes[0].part) for notes in tracks]
    if {1, 2} <= set(named):
        return named
    if len(tracks) == 2:
        for upper, lower, staves in ((tracks[0], tracks[1], [1, 2]), (tracks[1], tracks[0], [2, 1])):
            if _are_hands(upper, lower):
                return staves
    return [0] * len(tracks)


def _named(name: str) -> int:
    found = [staff for staff, words in _NAMES.items() if words.search(name)]
    return found[0] if len(found) == 1 else 0


def _are_hands(upper: list[Note], lower: list[Note]) -> bool:
    """A tune with its accompaniment is also two tracks, but the accompaniment takes both hands."""
    if min(len(upper), len(lower)) < _LEAST_SHARE * (len(upper) + len(lower)):
        return False
    high, low = (np.array([(note.time_s, note.pitch) for note in notes]) for notes in (upper, lower))
    latest = np.maximum(np.searchsorted(low[:, 0], high[:, 0], side="right") - 1, 0)
    is_above = np.mean(high[:, 1] > low[latest, 1]) >= _LEAST_ABOVE
    return bool(is_above) and all(_share_too_wide(notes) <= _MOST_TOO_WIDE for notes in (upper, lower))


def _share_too_wide(notes: list[Note]) -> float:
    pitches = np.array([note.pitch for note in notes])
    starts = np.flatnonzero(np.diff([note.time_s for note in notes], prepend=-1.0) > _CHORD_S)
    spans = np.maximum.reduceat(pitches, starts) - np.minimum.reduceat(pitches, starts)
    return float(np.diff(starts, append=len(notes))[spans > _HAND_SEMITONES].sum() / len(notes))
