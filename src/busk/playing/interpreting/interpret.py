"""A notated score as a pianist would play it. A performance, from MIDI or a note table, is left as it is.

The rules are after Friberg, Bresin and Sundberg (2006), from memory; the amounts are estimates.
"""

from dataclasses import replace

import msgspec

from busk.playing.interpreting.phrases import Phrase, Role, find_phrases, find_roles, rubato_knots
from busk.playing.interpreting.touch import held_lengths_s, timed_pedals
from busk.playing.timpani.parts import timpani_parts
from busk.score.score import TIME_DECIMALS, Note, Score
from busk.score.warping import warp

# All are shares of the written velocity, so that a pianissimo is voiced without vanishing.
_VOICING: dict[Role, float] = {"melody": 0.06, "bass": -0.10, "inner": -0.22}
_ARCH = 0.14  # from a phrase's ends to its height
_HIGH_LOUD, _MOST_HIGH_LOUD = 0.005, 0.06  # for each semitone over the phrase's mean; and in all
_STRESS = 0.07  # from between the beats to the first beat
_SLUR_END = -0.06
_SOFTEST = 16  # below this a hammer may not reach its strings


def interpret(score: Score, *, expression: float, rubato: float) -> Score:
    """`expression` scales the voicing and the shaping, and `rubato` bends the time of every part."""
    if not score.is_notated:
        return score
    timpani = timpani_parts(score)
    rows = [
        row
        for row, note in enumerate(score.notes)
        if note.map == "pitched" and note.part not in timpani and not note.is_doubling
    ]
    own = [score.notes[row] for row in rows]
    roles = find_roles(own)
    phrases = find_phrases([note for note, role in zip(own, roles, strict=True) if role == "melody"])
    lengths_s, slur_ends = held_lengths_s(own)
    notes, current = list(score.notes), 0
    for place, (row, note) in enumerate(zip(rows, own, strict=True)):
        while current + 1 < len(phrases) and phrases[current + 1].start_s <= note.time_s:
            current += 1
        change = _shading(note, roles[place], phrases[current]) + _SLUR_END * (place in slur_ends)
        velocity = max(round(note.velocity * (1 + expression * change)), min(note.velocity, _SOFTEST))
        notes[row] = msgspec.structs.replace(
            note, velocity=min(velocity, 127), duration_s=round(lengths_s[place], TIME_DECIMALS)
        )
    played = replace(
        score, notes=_with_doublings(notes), pedals=timed_pedals(score.pedals, [notes[n] for n in rows])
    )
    return warp(played, rubato_knots(phrases, rubato)) if rubato and phrases else played


def _shading(note: Note, role: Role, phrase: Phrase) -> float:
    assert note.written
    arch = _ARCH * (phrase.height(note.time_s) - 0.5)
    change = _VOICING[role] + _STRESS * (note.written.stress - 0.25)
    if role != "melody":
        return change + arch / 2
    high = _HIGH_LOUD * (note.pitch - phrase.mean_pitch)
    return change + arch + min(max(high, -_MOST_HIGH_LOUD), _MOST_HIGH_LOUD)


def _with_doublings(notes: list[Note]) -> list[Note]:
    """Tablature's rows are merged into the staff's, so they may be no louder."""
    if not any(note.is_doubling for note in notes):
        return notes
    staved = {(note.time_s, note.pitch): note for note in notes if not note.is_doubling}
    twins = (staved.get((note.time_s, note.pitch), note) if note.is_doubling else note for note in notes)
    return [
        msgspec.structs.replace(note, velocity=twin.velocity, duration_s=twin.duration_s)
        for note, twin in zip(notes, twins, strict=True)
    ]
