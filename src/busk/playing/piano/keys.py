"""Which notes get a key of their own, and how long each asks for it."""

from collections import defaultdict

import numpy as np
from msgspec.structs import replace

from busk.core.keyboard import HIGHEST_PITCH, LOWEST_PITCH, key_name
from busk.playing.piano.line import CHORD_S, Line, gather
from busk.playing.plan import Fate
from busk.score.score import Note

_UNTIMED_S = 0.5  # the longest that a note with no duration is held


def claim_keys(notes: list[Note], fates: list[Fate], indices: list[int]) -> Line:
    """The notes to be struck. Each of the others gets its fate."""
    by_key = defaultdict(list)
    for index in indices:
        note, fate = notes[index], fates[index]
        if note.map != "pitched":
            fate.give_up("unmapped", "a pianist does not play drums")
        elif not LOWEST_PITCH <= note.pitch <= HIGHEST_PITCH:
            keys = f"{LOWEST_PITCH} to {HIGHEST_PITCH}"
            fate.give_up("unplayable", f"pitch {note.pitch} is off the keyboard, which has {keys}")
        elif note.limb in ("RF", "LF"):
            fate.give_up("unplayable", f"the written {note.limb} is a foot, and keys take RH or LH")
        else:
            fate.target = key_name(note.pitch)
            by_key[note.pitch].append(index)
    ends_s: dict[int, float] = {}
    for own in by_key.values():
        for unison in _unisons(notes, own):
            struck = _merge(notes, fates, unison)
            ends_s[struck] = max(notes[index].time_s + notes[index].duration_s for index in unison)
    return _line(notes, ends_s)


def with_unisons_marks(notes: list[Note], fates: list[Fate], indices: list[int]) -> list[Note]:
    """Of two voices on one key, an editor marks either. The mark binds the one that is struck."""
    notes = list(notes)
    for index in indices:
        if (struck := fates[index].merged_into) is not None:
            own, other = notes[struck], notes[index]
            if not (own.limb and other.limb) or own.limb == other.limb:
                notes[struck] = replace(own, limb=own.limb or other.limb, finger=own.finger or other.finger)
    return notes


def _unisons(notes: list[Note], indices: list[int]) -> list[list[int]]:
    groups: list[list[int]] = []
    for index in indices:
        if not groups or notes[index].time_s - notes[groups[-1][0]].time_s > CHORD_S:
            groups.append([])
        groups[-1].append(index)
    return groups


def _merge(notes: list[Note], fates: list[Fate], unison: list[int]) -> int:
    """Returns the note whose stroke serves for them all."""
    if len(unison) == 1:
        return unison[0]
    struck = max(unison, key=lambda i: (notes[i].velocity, bool(notes[i].limb), notes[i].duration_s))
    for index in unison:
        if index == struck:
            continue
        if notes[index].limb and notes[index].time_s != notes[struck].time_s:
            fates[index].give_up("unplayable", f"{fates[index].target} cannot be struck twice within 30 ms")
        else:
            fates[index].give_up("merged", "another note strikes the same key")
            fates[index].merged_into = struck
    return struck


def _line(notes: list[Note], ends_s: dict[int, float]) -> Line:
    index = np.array(sorted(ends_s), np.int64)
    time_s = np.array([notes[each].time_s for each in index], float)
    end_s = np.array([ends_s[each] for each in index], float)
    pitch = np.array([notes[each].pitch for each in index], np.int64)
    next_s = np.append(time_s, np.inf)[np.searchsorted(time_s, time_s + CHORD_S, "right")]
    end_s = np.where(end_s > time_s, end_s, np.minimum(next_s, time_s + _UNTIMED_S))
    by_key = np.argsort(pitch, kind="stable")
    is_again = np.diff(pitch[by_key]) == 0
    before, after = by_key[:-1][is_again], by_key[1:][is_again]
    end_s[before] = np.minimum(end_s[before], time_s[after])
    return gather(index, time_s, end_s, pitch)
