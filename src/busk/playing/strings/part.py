"""One string player's notes, from the score to strokes."""

import math
from itertools import pairwise

from busk.core.pitch import pitch_name
from busk.core.stringing import PIZZICATO, string_target
from busk.instruments.strings.bowed import Bowed
from busk.playing.merging import Repeats
from busk.playing.plan import Fate, Stopping, Stroke
from busk.playing.strings import right_hand
from busk.playing.strings.chords import broken, gather, may_break, unisons
from busk.playing.strings.search import OVERLAP_S, choose_shapes
from busk.playing.strings.shapes import LeftHand, Shape, Wish
from busk.playing.strings.tones import Chord, Tone, read_tone
from busk.scene.scene import StringPlayer
from busk.scene.station import Station
from busk.score.score import Articulation, Score

VIBRATO_S = 0.28  # a shorter note has no time for it
MOST_PUSH = 2.2  # semitones; a finger slides for a wider bend, and for one downward
SLIDE_S = 0.12


def left_hand(station: Station) -> LeftHand:
    piece = station.strung_piece()[1]
    return LeftHand(piece.stringing(), piece.hold().semitones, piece.hold().heel, station.physique.hand_scale)


class StringPart:
    def __init__(self, station: Station, score: Score, fates: list[Fate], speed: float) -> None:
        assert isinstance(station.player, StringPlayer)
        self._name, self._player, self._score, self._fates, self._speed = (
            station.name,
            station.player,
            score,
            fates,
            speed,
        )
        self._placed, self._piece = station.strung_piece()
        self._hand = left_hand(station)
        self._stringing = self._hand.stringing

    def play(self, indices: list[int]) -> list[Stroke]:
        """Fill in these notes' fates."""
        piece = self._piece
        is_bowing = isinstance(piece, Bowed) and not piece.pizzicato
        tones = {
            n: read_tone(self._score, n, self._stringing, self._speed, is_bowing=is_bowing) for n in indices
        }
        for index in indices:
            self._fates[index].player = self._name
        playable = {index: tone for index, tone in tones.items() if self._is_playable(index, tone)}
        repeats = [Repeats(self._score.notes, own, is_kick=False) for own in unisons(playable)]
        struck = sorted(
            index for kept, optional in (each.thin() for each in repeats) for index in set(kept) - optional
        )
        chords = self._strokes(self._fingered(gather([tones[index] for index in struck], self._give_up)))
        strokes = [self._stroke(tone, n) for n, chord in enumerate(chords) for tone in chord]
        self._merge(repeats, set(struck), {stroke.note for stroke in strokes if stroke.note is not None})
        return sorted(strokes, key=lambda stroke: stroke.string.chord if stroke.string else 0)

    def _give_up(self, tone: Tone, reason: str) -> None:
        if tone.note is not None:
            self._fates[tone.note].give_up("unplayable", reason)

    def _explain(self, tone: Tone, reason: str) -> None:
        if tone.note is not None:
            self._fates[tone.note].explain(reason)

    def _is_playable(self, index: int, tone: Tone) -> bool:
        if self._score.notes[index].map != "pitched":
            self._fates[index].give_up("unmapped", f"a drum's note, which {self._placed.name} does not play")
        elif fault := self._fault(index, tone):
            self._give_up(tone, fault)
        return self._fates[index].status == "played"

    def _fault(self, index: int, tone: Tone) -> str:
        """A written fret with no string names the string."""
        pitches, highest, note = self._stringing.pitches, self._stringing.highest, self._score.notes[index]
        name, fret = pitch_name(tone.pitch), note.fretting.fret if note.fretting else None
        courses = [c for c, pitch in enumerate(pitches) if 0 <= tone.pitch - pitch <= highest]
        if not courses:
            low, high = pitch_name(min(pitches)), pitch_name(max(pitches) + highest)
            return f"{name} is outside the range of {self._placed.name}, {low} to {high}"
        if note.limb in ("RF", "LF") or tone.finger == -1:
            return "only the left hand's fingers 2 to 5 stop a string, and not a thumb or a foot"
        if tone.course is None and fret is not None:
            tone.course = next((c for c in courses if tone.pitch - pitches[c] == fret), None)
            return "" if tone.course is not None else f"no string has {name} at the written fret {fret}"
        if tone.course is not None and tone.course not in courses:
            return f"{name} is not on the written string {self._stringing.number(tone.course)}"
        if tone.course is not None and fret not in (None, tone.pitch - pitches[tone.course]):
            self._explain(
                tone, f"the written fret {fret} is not {name} in this tuning, so the string alone is kept"
            )
        return ""

    def _fingered(self, chords: list[Chord]) -> list[Chord]:
        right_hand.mark_slurs(chords)
        self._slide(chords)
        shapes = [
            self._hand.shapes(tuple(map(self._wish, chord)), is_bowed=chord[0].is_bowed, may_break=has_time)
            for chord, has_time in zip(chords, may_break(chords), strict=True)
        ]
        for tone in (tone for chord, own in zip(chords, shapes, strict=True) if not own for tone in chord):
            self._give_up(tone, "the written finger cannot take it")
        chords, shapes = (
            [chord for chord, own in zip(chords, shapes, strict=True) if own],
            [own for own in shapes if own],
        )
        ends_s = [[tone.end_s for tone in chord] for chord in chords]
        chosen = choose_shapes(self._hand, chords, shapes)
        return [part for each in zip(chords, chosen, ends_s, strict=True) for part in self._taken(*each)]

    def _slide(self, chords: list[Chord]) -> None:
        for chord, later in pairwise(chords):
            for tone, goal in zip(chord, later, strict=False):
                if "gliss" in tone.words and not tone.bend:
                    # A bowed slide stops just short, so that the finger's arrival is the next note's start.
                    step, short = goal.pitch - tone.pitch, 0.7 * (tone.is_bowed and goal.pitch != tone.pitch)
                    end_s = max(goal.time_s - tone.time_s - 0.03, 0.02)
                    start_s = max(end_s - SLIDE_S - 0.015 * abs(goal.pitch - tone.pitch), end_s / 3)
                    tone.bend = (0.0, 0.0), (start_s, 0.0), (end_s, step - math.copysign(short, step))
                    tone.end_s = max(tone.end_s, goal.time_s)

    def _wish(self, tone: Tone) -> Wish:
        bends = [0.0, *(semitones for _, semitones in tone.bend)]
        slides = (
            (math.floor(min(bends) + 0.3), math.floor(max(bends) + 0.3)) if self._is_slid(tone) else (0, 0)
        )
        open_cost = 8.0 if tone.bend else 0.45 if self._has_vibrato(tone) else 0.0
        return Wish(tone.pitch, tone.course, tone.finger, open_cost, slides)

    def _is_slid(self, tone: Tone) -> bool:
        is_pushed = (
            all(-0.3 <= semitones <= MOST_PUSH for _, semitones in tone.bend) and "gliss" not in tone.words
        )
        return bool(tone.bend) and not (is_pushed and self._stringing.is_fretted)

    def _has_vibrato(self, tone: Tone) -> bool:
        is_usual = tone.is_bowed and tone.end_s - tone.time_s >= VIBRATO_S and not tone.bend
        return self._player.vibrato_cents > 0 and (is_usual or "vibrato" in tone.words)

    def _taken(self, chord: Chord, shape: Shape, ends_s: list[float]) -> list[Chord]:
        for tone, grip, end_s in zip(chord, shape.grips, ends_s, strict=True):
            if grip is None:
                how = "the bow and the fingers" if tone.is_bowed else "the strings and the fingers"
                self._give_up(
                    tone,
                    f"{how} can take only {sum(map(bool, shape.grips))} of this chord's {len(chord)} notes",
                )
                continue
            tone.course, tone.stop, tone.finger, _, tone.is_barred = grip
            if end_s - tone.end_s > 2 * OVERLAP_S and "ring" not in tone.words:
                self._explain(tone, "shortened, to free its string or its finger")
            if tone.bend and not tone.stop:
                self._explain(tone, "an open string cannot bend")
                tone.bend = ()
        parts = broken([tone for tone, grip in zip(chord, shape.grips, strict=True) if grip])
        for tone in (tone for part in parts if len(parts) > 1 for tone in part):
            self._explain(tone, "the bow breaks this chord")
        return parts

    def _strokes(self, chords: list[Chord]) -> list[Chord]:
        piece = self._piece
        chords = right_hand.tremolo(chords, piece.tremolo_from_s())
        if isinstance(piece, Bowed):
            chords = right_hand.divide_bow(chords, piece.hold().bow_m, piece.PACE)
        right_hand.pick(chords, is_finger=piece.tools()[1] != "plectrum")
        return chords

    def _stroke(self, tone: Tone, chord: int) -> Stroke:
        assert tone.course is not None
        number, is_by_tip = self._stringing.number(tone.course), bool(tone.finger) and not tone.is_barred
        target = string_target(self._placed.name, number, tone.stop if is_by_tip else None)
        target += PIZZICATO * (not (is_by_tip or tone.is_bowed or self._stringing.is_fretted))
        finger = tone.finger + 1 if tone.finger else 0
        if tone.note is not None:
            fate = self._fates[tone.note]
            fate.limb, fate.finger, fate.target = (
                "LH" if is_by_tip else "RH",
                finger if is_by_tip else None,
                target,
            )
            fate.string, fate.fret, fate.figure = number, tone.stop, "barre" if tone.is_barred else ""
            way: Articulation = "legato" if tone.is_slurred else "down" if tone.way > 0 else "up"
            fate.words = (way,) if self._stringing.is_fretted else ("arco" if tone.is_bowed else "pizz", way)
        return Stroke(
            time_s=tone.time_s,
            limb="RH",
            target=target,
            kind="bow" if tone.is_bowed else "pluck",
            velocity=float(tone.velocity),
            duration_s=max(tone.end_s - tone.time_s, 0.02),
            finger=finger,
            pitch=tone.pitch,
            note=tone.note,
            string=Stopping(
                chord=chord,
                course=tone.course,
                stop=tone.stop,
                hand_m=tone.hand_m,
                is_barred=tone.is_barred,
                way=tone.way,
                is_slurred=tone.is_slurred,
                bow_m=tone.bow_m,
                bend=tone.bend,
                is_slid=self._is_slid(tone),
                swell=tone.swell,
                has_vibrato=self._has_vibrato(tone)
                or (tone.note is None and tone.is_bowed and not tone.bend),
            ),
        )

    def _merge(self, repeats: list[Repeats], struck: set[int], played: set[int]) -> None:
        for index, cover in (pair for each in repeats for pair in each.covers(played)):
            fate = self._fates[index]
            if cover is not None:
                fate.status, fate.reason = "merged", "one stroke serves for it and another on that pitch"
                fate.target, fate.merged_into = self._fates[cover].target, cover
            elif index not in struck:
                fate.give_up("unplayable", "it doubles a note that cannot be played")
