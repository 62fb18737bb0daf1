"""A pianist's part: from notes to the presses of ten fingers, and the moves of two feet."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from busk.core.units import Limb
from busk.playing.piano.field import bundled
from busk.playing.piano.fingering import Fingering, Schooling
from busk.playing.piano.hand import FREE, MOST_KEYS, Hand
from busk.playing.piano.hands import LEFT, RIGHT, choose_hands
from busk.playing.piano.holds import release_times, strike_times
from busk.playing.piano.keys import claim_keys, with_unisons_marks
from busk.playing.piano.line import Ints, Line
from busk.playing.piano.pedals import pedal_strokes
from busk.playing.piano.rules import load_rules
from busk.playing.plan import Alternative, Fate, Stroke
from busk.scene.scene import Pianist
from busk.score.score import Score

LIMBS: tuple[Limb, Limb] = ("RH", "LH")
_PEDAL_LINGERS_S = 2.0  # after the last key


def school(pianist: Pianist) -> Schooling:
    return Schooling(
        hand=Hand(pianist.hand_span_m),
        rules=load_rules(pianist.rules),
        hands=bundled("hands"),
        fingers=bundled("fingers"),
    )


class PianoPart:
    def __init__(
        self, name: str, schooling: Schooling, score: Score, fates: list[Fate], speed: float
    ) -> None:
        self._name, self._score, self._notes, self._fates, self._speed = (
            name,
            score,
            score.notes,
            fates,
            speed,
        )
        self._schooling, self._hand = schooling, schooling.hand
        self._fingerings: dict[Limb, Fingering] = {}

    def play(self, indices: list[int], from_s: float) -> list[Stroke]:
        for index in indices:
            self._fates[index].player = self._name
        line = claim_keys(self._notes, self._fates, indices)
        if not len(line):
            return []
        self._notes = with_unisons_marks(self._notes, self._fates, indices)
        sides = self._sides(line)
        strokes = [
            stroke
            for side in (RIGHT, LEFT)
            if (sides == side).any()
            for stroke in self._presses(line.of_hand(sides == side, is_left=side == LEFT), LIMBS[side])
        ]
        self._follow_merges(indices)
        parts = list(dict.fromkeys(self._notes[index].part for index in indices))
        parts += sorted(self._score.pedals.keys() - self._score.parts)  # those that are silent just here
        span_s = from_s, line.end_s.max() + _PEDAL_LINGERS_S
        strokes = _one_finger_a_key(strokes) + pedal_strokes(self._score, parts, span_s, self._speed)
        return sorted(strokes, key=lambda stroke: stroke.time_s)

    def alternatives(self, count: int) -> Iterator[Alternative]:
        """Each hand's best few fingerings of what `play` was given."""
        for limb, fingering in self._fingerings.items() if count else ():
            order = np.argsort(fingering.line.note)
            notes = [self._notes[index] for index in fingering.line.note[order].tolist()]
            for rank, (cost, fingers) in enumerate(fingering.alternatives(count), 1):
                yield Alternative(
                    player=self._name,
                    limb=limb,
                    rank=rank,
                    cost=round(cost, 2),
                    time_s=[note.time_s for note in notes],
                    pitch=[note.pitch for note in notes],
                    finger=(fingers[order] + 1).tolist(),
                )

    def _sides(self, line: Line) -> Ints:
        notes = [self._notes[index] for index in line.note.tolist()]
        written = np.array([LIMBS.index(note.limb) if note.limb else FREE for note in notes])
        staff = np.array([note.staff - 1 if note.staff in (1, 2) else FREE for note in notes])
        sides = choose_hands(
            line, written, staff, self._written_fingers(line), self._hand, self._schooling.hands
        )
        for place in np.flatnonzero((written == FREE) & (staff != FREE) & (sides != staff)):
            chord, own = line.chords[line.chord[place]], LIMBS[staff[place]]
            is_mate = staff[chord] == staff[place]
            reason = (
                f"shared between the hands, since {own} cannot hold the chord"
                if staff[place] in sides[chord][is_mate]
                else f"taken by {LIMBS[sides[place]]}, since {own} is busy too far from it"
            )
            for index in line.note[chord][is_mate]:
                self._fates[index].explain(reason)
        return sides

    def _written_fingers(self, line: Line) -> Ints:
        return np.array([(self._notes[index].finger or 0) - 1 for index in line.note.tolist()])

    def _presses(self, line: Line, limb: Limb) -> list[Stroke]:
        line = self._thinned(line, limb)
        written = self._written_fingers(line)
        fingering = self._fingerings[limb] = Fingering(
            line, written, self._schooling, is_left=limb == "LH", haste=max(self._speed, 1.0)
        )
        rolled = [
            chord for chord, grips in zip(line.chords, fingering.grips, strict=True) if not grips.is_held
        ]
        for chord in rolled:
            self._explain_roll(line, chord, limb)
        strike_s = strike_times(line, fingering.fingers, self._hand, rolled, is_left=limb == "LH")
        held_s = release_times(line, fingering.fingers, self._hand, strike_s, self._speed) - strike_s
        columns = line.note, fingering.fingers + 1, strike_s / self._speed, held_s / self._speed
        strokes = []
        for index, finger, time_s, duration_s, figure in zip(
            *(column.tolist() for column in columns), fingering.figures(), strict=True
        ):
            note, fate = self._notes[index], self._fates[index]
            fate.limb, fate.finger, fate.figure = limb, finger, figure
            strokes.append(
                Stroke(
                    time_s=time_s,
                    limb=limb,
                    target=fate.target,
                    kind="press",
                    velocity=note.velocity,
                    duration_s=duration_s,
                    finger=finger,
                    pitch=note.pitch,
                    note=index,
                )
            )
        return strokes

    def _thinned(self, line: Line, limb: Limb) -> Line:
        """A chord with more keys than fingers keeps its outer notes, its fingered ones, and the loudest."""
        keep = np.ones(len(line), bool)
        for number in np.flatnonzero(np.diff(line.starts) >= MOST_KEYS):
            chord = line.chords[number]
            inner = {place: self._notes[line.note[place]] for place in range(chord.start + 1, chord.stop - 1)}
            for place in sorted(inner, key=lambda at: (bool(inner[at].finger), inner[at].velocity, at)):
                if len(self._hand.grips(tuple(line.pitch[chord][keep[chord]].tolist())).fingers):
                    break
                keep[place] = False
                reason = f"{limb} has no finger left for it, in a chord of {len(inner) + 2} keys"
                self._fates[line.note[place]].give_up("unplayable", reason)
        return line.only(keep)

    def _explain_roll(self, line: Line, chord: slice, limb: Limb) -> None:
        is_too_wide = not self._hand.grips(tuple(line.pitch[chord].tolist())).is_held
        why = (
            f"the chord is too wide for {limb}"
            if is_too_wide
            else "the written fingers cannot hold the chord"
        )
        for index in line.note[chord]:
            self._fates[index].explain(f"rolled, since {why}")

    def _follow_merges(self, indices: list[int]) -> None:
        for index in indices:
            note, fate = self._notes[index], self._fates[index]
            if fate.merged_into is None:
                continue
            struck = self._fates[fate.merged_into]
            if struck.status != "played":
                fate.give_up(struck.status, struck.reason)
                fate.merged_into = None
            # Written into a table, a hand would keep a note at another time from being merged again.
            elif note.time_s == self._notes[fate.merged_into].time_s and note.limb in (None, struck.limb):
                fate.limb, fate.finger = struck.limb, note.finger or struck.finger


def _one_finger_a_key(presses: list[Stroke]) -> list[Stroke]:
    """A roll may have moved a note up to the other hand's next on that key."""
    presses = sorted(presses, key=lambda press: (press.pitch, press.time_s))
    for place, (press, after) in enumerate(pairwise(presses)):
        if press.pitch == after.pitch and press.time_s + press.duration_s > after.time_s + 1e-9:
            presses[place] = replace(press, duration_s=after.time_s - press.time_s)
    return presses
