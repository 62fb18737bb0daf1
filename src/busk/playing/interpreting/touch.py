"""How long a pianist holds each written note, and when the feet move. The amounts are estimates."""

import math
from bisect import bisect_left

from busk.core.keyboard import PianoPedal
from busk.score.score import TIME_DECIMALS, Controller, Mark, Note, Pedals

_SHARES: dict[Mark, float] = {"staccatissimo": 0.25, "staccato": 0.5, "marcato": 0.75, "breath": 0.75}
_PORTATO = 0.75  # a staccato under a slur or a tenuto
_SHORTEST_S, _LONGEST_STACCATO_S = 0.045, 0.35
_OVERLAP_S = 0.02  # of a slurred note with the next
_PLAIN_GAP, _SLUR_GAP = (0.06, 0.03), (0.2, 0.1)  # before the next note: a share of the length, and at most
_LIFT_S = 0.015  # the dampers fall just after the new notes sound, so that no gap is heard
_CATCH_S, _QUICKEST_CATCH_S = 0.13, 0.05  # and rise again once the old ones have died
_CHORD_S = 0.03
_AHEAD_S = 0.15  # the soft pedal must have moved the hammers before they are thrown


def held_lengths_s(notes: list[Note]) -> tuple[list[float], set[int]]:
    """Each note's length, and which of them end a slur."""
    lasts: dict[int, float] = {}
    for note in notes:
        if note.written and note.written.slur:
            lasts[note.written.slur] = max(lasts.get(note.written.slur, 0.0), note.written.quarter)
    ends = {n for n, note in enumerate(notes) if (at := note.written) and lasts.get(at.slur) == at.quarter}
    lengths_s = [_length_s(note, ends_slur=n in ends) for n, note in enumerate(notes)]
    again_s: dict[int, float] = {}
    for n, note in reversed(list(enumerate(notes))):  # an overlap must not run into the same key's next note
        if (room_s := again_s.get(note.pitch, math.inf) - note.time_s) > 0:
            lengths_s[n] = min(lengths_s[n], max(room_s, note.duration_s))
        again_s[note.pitch] = note.time_s
    return lengths_s, ends


def _length_s(note: Note, *, ends_slur: bool) -> float:
    assert note.written
    marks, length_s = note.written.marks, note.duration_s
    if note.strikes or "grace" in marks:
        return length_s
    if share := next((share for mark, share in _SHARES.items() if mark in marks), None):
        if "staccato" in marks and ("tenuto" in marks or (note.written.slur and not ends_slur)):
            return length_s * _PORTATO
        short_s = min(length_s * share, _LONGEST_STACCATO_S if share <= 0.5 else math.inf)
        return min(max(short_s, _SHORTEST_S), length_s)
    if note.written.slur and not ends_slur:
        return length_s + _OVERLAP_S
    share, most_s = _SLUR_GAP if ends_slur else _PLAIN_GAP
    return length_s if "tenuto" in marks else length_s - min(share * length_s, most_s)


def timed_pedals(pedals: Pedals, notes: list[Note]) -> Pedals:
    times_s = [note.time_s for note in notes]

    def catch_s(time_s: float) -> float:
        """The pedal must be down while the chord's lowest key still is."""
        first = bisect_left(times_s, time_s - _CHORD_S)
        chord = notes[first : min(bisect_left(times_s, time_s + _CHORD_S), first + 20)]
        bass = min(chord, key=lambda note: note.pitch, default=None)
        return min(max(0.7 * bass.duration_s, _QUICKEST_CATCH_S), _CATCH_S) if bass else _CATCH_S

    def timed(pedal: PianoPedal, controller: Controller) -> Controller:
        moves: list[tuple[float, int]] = []
        for time_s, value in controller.changes():
            if pedal == "soft":
                time_s -= _AHEAD_S
            else:
                time_s += catch_s(time_s) if value > (moves[-1][1] if moves else 0) else _LIFT_S
            earliest_s = moves[-1][0] + _LIFT_S if moves else 0.0
            moves.append((round(max(time_s, earliest_s), TIME_DECIMALS), value))
        return Controller.of(moves)

    return {part: {pedal: timed(pedal, each) for pedal, each in own.items()} for part, own in pedals.items()}
