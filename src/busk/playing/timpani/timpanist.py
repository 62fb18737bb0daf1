"""One timpanist's share of a score, from notes to strokes."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np

from busk.core.gesture import azimuth_rad
from busk.core.pitch import pitch_name
from busk.core.techniques import MALLET_STROKES, VELOCITIES
from busk.core.units import FEET, Limb
from busk.instruments.timpani import Timpano
from busk.playing.merging import Repeats
from busk.playing.plan import Fate, Stroke
from busk.playing.timpani.damping import Ending, damp
from busk.playing.timpani.parts import timpani_parts
from busk.playing.timpani.sticking import Beat, choose_hands
from busk.playing.timpani.tracing import SIDES
from busk.playing.timpani.tuning import Choice, Drum, Wanted, choose_drums
from busk.scene.scene import Timpanist
from busk.scene.station import Station
from busk.score.score import Note, Score

FURTHEST_M, NEAREST_M, WIDEST_RAD = 1.0, 0.4, 1.75  # of a spot that a mallet reaches, from the player

_GRACES = {"flam": 1, "drag": 2}
_GRACE_S, _GRACE_SHARE = 0.085, 0.6
_USUAL_ROLL_S = 1.0
_LEAST_LENGTH_S = 0.15  # a sequencer gives a struck note less than this, and means nothing by it
_RINGS_S = 4.0  # after this long a drum needs no damping
_WORTH_DAMPING_S = 1.0  # with less time before it is played again, it is left to ring
_ROLLED_S = 0.095  # strokes on one drum that follow faster than this are heard as a roll (an estimate)
_NOTE_WORTH, _ROLLED_WORTH, _ORNAMENT_WORTH = 40.0, 10.0, 6.0
_FOREIGN = {"ghost", "double", "cross", "rimshot", "bell", "edge", "open", "half", "closed", "splash"}


def reaches(station: Station, target: str) -> bool:
    position_m = station.pose.inverse().point(station.targets[target].position_m)
    is_near = NEAREST_M <= math.hypot(*position_m[:2]) <= FURTHEST_M and 0.65 <= position_m[2] <= 1.2
    return bool(is_near and abs(azimuth_rad(position_m)) <= WIDEST_RAD)


class TimpaniPart:
    def __init__(self, station: Station, score: Score, fates: list[Fate], speed: float) -> None:
        assert isinstance(station.player, Timpanist)
        self._station, self._player, self._score = station, station.player, score
        self._notes, self._fates, self._speed = score.notes, fates, speed
        self._drums = [
            Drum(name, *piece.pitch_range(), tuner.limb)
            for name, tuner in station.tuners.items()
            if isinstance(piece := station.pieces[name].piece, Timpano)
            and reaches(station, f"{name}_third_right")
        ]

    def play(self, indices: list[int]) -> list[Stroke]:
        """Decide the fates of these notes, and give the strokes that play them."""
        repeats = self._repeats([index for index in self._own(indices) if self._is_playable(index)])
        kept = sorted(index for each in repeats for index in each.thin()[0])
        choices = dict(zip(kept, choose_drums(self._drums, [self._wanted(n) for n in kept]), strict=True))
        hits = self._handed([hit for index, choice in choices.items() for hit in self._hits(index, choice)])
        self._merge(repeats, {hit.note for hit in hits if hit.note is not None})
        strokes = [*hits, *self._tunings(choices), *self._dampings(choices, hits)]
        return sorted(strokes, key=lambda stroke: stroke.time_s)

    def _own(self, indices: list[int]) -> Iterator[int]:
        """Of a whole orchestra's parts, only the timpani's."""
        parts = timpani_parts(self._score)
        for index in indices:
            note = self._notes[index]
            if note.map != "pitched":
                self._fates[index].give_up("unmapped", "a drum kit's note, which timpani do not play")
            elif parts and note.part not in parts and note.part.casefold() != self._player.part.casefold():
                self._fates[index].give_up("unmapped", "not in the timpani's part")
            else:
                yield index

    def _is_playable(self, index: int) -> bool:
        note, fate, player = self._notes[index], self._fates[index], self._player
        fate.player, fate.grip, fate.spot = (
            self._station.name,
            note.grip or player.grip,
            note.spot or player.spot,
        )
        fate.stroke = next((word for word in MALLET_STROKES if word in note.articulations), player.stroke)
        fate.dynamic = note.dynamic or (None if player.dynamic == "written" else player.dynamic)
        for word in _FOREIGN.intersection(note.articulations):
            fate.explain(f'"{word}" does not apply to timpani')
        if not self._drums:
            fate.give_up(
                "unplayable",
                f"no kettledrum is within reach of {self._station.name}; a drum's position_m is measured "
                "from its player",
            )
        elif not any(drum.holds(note.pitch) for drum in self._drums):
            spans = ", ".join(
                f"{pitch_name(math.ceil(d.low - 0.02))} to {pitch_name(int(d.high + 0.02))}"
                for d in self._drums
            )
            fate.give_up(
                "unplayable", f"no drum within reach holds {pitch_name(note.pitch)}; they have {spans}"
            )
        elif note.limb in FEET:
            fate.give_up("unplayable", "the written limb is a foot, and timpani are struck by hand")
        return fate.status == "played"

    def _repeats(self, indices: list[int]) -> list[Repeats]:
        by_pitch = groupby(
            sorted(indices, key=lambda n: self._notes[n].pitch), key=lambda n: self._notes[n].pitch
        )
        return [Repeats(self._notes, list(same), is_kick=False) for _, same in by_pitch]

    def _wanted(self, index: int) -> Wanted:
        note = self._notes[index]
        is_rolled = not {"roll", "buzz"}.isdisjoint(note.articulations)
        duration_s = note.duration_s * (note.duration_s >= _LEAST_LENGTH_S) or _USUAL_ROLL_S * is_rolled
        times_s = note.time_s / self._speed, duration_s / self._speed
        return Wanted(*times_s, note.pitch, is_rolled, "gliss" in note.articulations, note.drum)

    def _hits(self, index: int, choice: Choice) -> Iterator[tuple[Stroke, Limb | None]]:
        """Each with its written hand. Until it has a hand, its target is the right hand's."""
        note, fate, wanted = self._notes[index], self._fates[index], self._wanted(index)
        if choice.drum is None:
            fate.give_up("unplayable", f"no drum can be tuned to {pitch_name(note.pitch)} in time")
            return
        target = f"{self._drums[choice.drum].name}_{fate.spot}_right"
        if not reaches(self._station, target):
            fate.give_up("unplayable", f"{target.removesuffix('_right')} is out of reach")
            return
        assert fate.stroke and fate.grip
        velocity = VELOCITIES[fate.dynamic] if fate.dynamic else note.velocity
        hit = Stroke(
            time_s=wanted.time_s,
            limb="RH",
            target=target,
            velocity=velocity,
            stroke=fate.stroke,
            grip=fate.grip,
        )
        yield replace(hit, note=index), note.limb
        for n in range(sum(_GRACES.get(word, 0) for word in note.articulations)):
            yield (
                replace(hit, time_s=hit.time_s - _GRACE_S * (n + 0.6), velocity=_GRACE_SHARE * velocity),
                None,
            )
        if wanted.is_rolled:
            count = max(round(wanted.duration_s * _roll_hz(note, velocity)), 2)
            # No two strokes of a roll are alike, but the same roll always is.
            unevenness = np.random.default_rng(round(note.time_s * 1e3)).normal(0, 1, (count, 2))
            for n, (late, louder) in enumerate(unevenness[1:], 1):
                time_s = hit.time_s + wanted.duration_s * n / count + 0.002 * late
                yield (
                    replace(hit, time_s=time_s, velocity=velocity * (0.88 + 0.03 * louder), stroke="legato"),
                    None,
                )

    def _handed(self, hits: list[tuple[Stroke, Limb | None]]) -> list[Stroke]:
        hits.sort(key=lambda pair: (pair[0].time_s, pair[0].target))
        places = {name: self._place(name) for name in {hit.target for hit, _ in hits}}
        worths = [
            _worth(hit, [each for each, _ in hits[max(n - 2, 0) : n]]) for n, (hit, _) in enumerate(hits)
        ]
        beats = [
            Beat(hit.time_s, *places[hit.target], limb, worth, is_spare=worth < _NOTE_WORTH)
            for (hit, limb), worth in zip(hits, worths, strict=True)
        ]
        is_left = self._player.lead == "left" or (self._player.lead == "auto" and self._station.is_mirrored)
        strokes = []
        hands = choose_hands(beats, "LH" if is_left else "RH")
        for (hit, written), beat, hand in zip(hits, beats, hands, strict=True):
            if hand:
                strokes.append(replace(hit, limb=hand, target=hit.target.removesuffix("right") + SIDES[hand]))
            if hit.note is not None and hand:
                self._fates[hit.note].limb, self._fates[hit.note].target = hand, strokes[-1].target
            elif hit.note is not None and beat.is_spare and not written:
                self._fates[hit.note].give_up("unplayable", "no hand is free for this stroke of the roll")
            elif hit.note is not None:
                who = f"the written hand, {written}, cannot" if written else "neither hand can"
                self._fates[hit.note].give_up(
                    "unplayable", f"{who} get to {self._station.targets[hit.target].piece} in time"
                )
        return strokes

    def _place(self, target: str) -> tuple[float, float]:
        """The bearing of the target's drum, and the target's distance."""
        station, goal = self._station, self._station.targets[target]
        centre_m, spot_m = station.pose.inverse().point(
            [station.pieces[goal.piece].pose.position_m, goal.position_m]
        )
        return float(azimuth_rad(centre_m)), math.hypot(*spot_m[:2])

    def _merge(self, repeats: list[Repeats], played: set[int]) -> None:
        for index, cover in (pair for each in repeats for pair in each.covers(played)):
            fate = self._fates[index]
            if cover is not None:
                fate.give_up(
                    "merged", f"one stroke serves for it and the note at {self._notes[cover].time_s:g} s"
                )
                fate.merged_into, fate.target = cover, self._fates[cover].target
            elif fate.status == "played":
                fate.give_up("unplayable", "it doubles a note that cannot be played")

    def _tunings(self, choices: dict[int, Choice]) -> Iterator[Stroke]:
        preset: set[int] = set()
        for index, choice in choices.items():
            if choice.drum is not None and (choice.change or choice.drum not in preset):
                drum, change = self._drums[choice.drum], choice.change
                time_s, duration_s = change or (self._notes[index].time_s / self._speed, 0.0)
                preset.add(choice.drum)
                yield Stroke(
                    time_s=time_s,
                    limb=drum.foot,
                    target=f"{drum.name}_third_right",
                    kind="tune" if change else "preset",
                    duration_s=duration_s,
                    tuning=drum.tuning(self._notes[index].pitch),
                )

    def _dampings(self, choices: dict[int, Choice], hits: list[Stroke]) -> Iterator[Stroke]:
        endings: dict[int, Ending] = {}
        later: dict[int, tuple[float, Choice]] = {}
        for index, choice in reversed(choices.items()):
            if choice.drum is None or self._fates[index].status != "played":
                continue
            wanted, words = self._wanted(index), self._notes[index].articulations
            next_s, following = later.get(choice.drum, (math.inf, Choice(None)))
            later[choice.drum] = wanted.time_s, choice
            if wanted.glides and not following.is_glide:
                self._fates[index].explain("its drum cannot glide to the next note")
            end_s = (
                wanted.time_s + wanted.duration_s if wanted.duration_s and "ring" not in words else math.inf
            )
            end_s = math.inf if next_s - end_s < _WORTH_DAMPING_S else end_s
            end_s = min(end_s, following.change.time_s - 0.15 if following.change else math.inf)
            if (
                end_s - wanted.time_s - wanted.is_rolled * wanted.duration_s < _RINGS_S
                and not following.is_glide
            ):
                piece = self._drums[choice.drum].name
                bearing_rad = self._place(f"{piece}_third_right")[0]
                endings[index] = Ending(
                    max(end_s, wanted.time_s + _LEAST_LENGTH_S), piece, bearing_rad, next_s
                )
        order = sorted(endings, key=lambda index: endings[index].time_s)
        bearings_rad = {target: self._place(target)[0] for target in {hit.target for hit in hits}}
        yield from filter(None, damp([endings[index] for index in order], hits, bearings_rad, SIDES))


def _worth(hit: Stroke, before: list[Stroke]) -> float:
    """A roll that is written out, as in MIDI, is cut short sooner than the note that it leads to is lost."""
    if hit.note is None:
        return _ORNAMENT_WORTH
    alike = [
        each for each in before if each.target == hit.target and hit.time_s - each.time_s < 2 * _ROLLED_S
    ]
    return _ROLLED_WORTH if len(alike) == 2 else _NOTE_WORTH + hit.velocity / 10


def _roll_hz(note: Note, velocity: float) -> float:
    """Strokes a second. A tight head and a loud roll need more, or the sound falls apart (teaching lore)."""
    return float(np.interp(note.pitch, (38, 57), (9.0, 12.5)) + np.interp(velocity, (30, 120), (-1.0, 1.5)))
