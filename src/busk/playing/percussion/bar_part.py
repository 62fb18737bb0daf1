"""One player's share of a score at a keyboard of bars, from notes to strokes."""

from collections import defaultdict
from collections.abc import Iterator
from math import inf

import numpy as np
from msgspec.structs import replace

from busk.core.pitch import pitch_name
from busk.instruments.percussion.bars import Marimba
from busk.playing.band.dealing import chords
from busk.playing.merging import Repeats
from busk.playing.percussion.bar_reach import bar_reach
from busk.playing.percussion.bar_sticking import choose_mallets
from busk.playing.percussion.damper import pedalling
from busk.playing.plan import Fate, Stroke
from busk.playing.sticking import ornaments, reasons
from busk.playing.sticking.costs import hands_of
from busk.playing.sticking.search import LEAVING_OUT_COST, NONE, Task
from busk.scene.scene import BarPlayer
from busk.scene.station import Station
from busk.score.score import Score

_SPREAD_S = 0.025  # more than a hand needs, from a chord's inner note to its outer one
_ROLL_HZ = ((36, 96), (9.5, 13.5))  # by pitch: a short bar dies sooner (teaching lore)
_USUAL_ROLL_S, _SHORTEST_ROLL_S, _ROLL_SHARE = 1.0, 0.45, 0.78
_SPREAD_COST, _ROLL_COST = 0.5 * LEAVING_OUT_COST, 12.0  # of leaving one out


class BarPart:
    def __init__(self, station: Station, score: Score, fates: list[Fate], speed: float) -> None:
        assert isinstance(station.player, BarPlayer) and station.keyboard
        self._station, self._player, self._keyboard = station, station.player, station.keyboard
        self._score, self._notes, self._fates, self._speed = score, score.notes, fates, speed
        self._reach, self._hands = bar_reach(station), hands_of(station)
        self._sides = {
            pitch: tuple(side for side, hand in enumerate(self._hands) if self._reach.reaches(hand, pitch))
            for pitch in self._reach.targets
        }

    def play(self, indices: list[int]) -> list[Stroke]:
        """Decide the fates of these notes, and give the strokes that play them."""
        by_pitch = defaultdict[int, list[int]](list)
        for index in filter(self._is_playable, indices):
            by_pitch[self._notes[index].pitch].append(index)
        repeats = [Repeats(self._notes, same, is_kick=False) for same in by_pitch.values()]
        tasks = sorted(self._tasks(repeats), key=lambda task: (task.time_s, task.target))
        hits = self._settle(tasks, choose_mallets(tasks, self._hands, self._reach))
        self._merge(repeats, {hit.note for hit in hits if hit.note is not None})
        pedal = pedalling(self._score, hits, self._speed) if self._station.damper else []
        return sorted([*hits, *pedal], key=lambda stroke: stroke.time_s)

    def _is_playable(self, index: int) -> bool:
        note, fate, name = self._notes[index], self._fates[index], self._keyboard.name
        if note.map != "pitched":
            fate.give_up("unmapped", f"a drum's note, which {name} does not play")
            return False
        fate.player = self._station.name
        if note.pitch not in self._sides:
            compass = f"{pitch_name(min(self._sides))} to {pitch_name(max(self._sides))}"
            fate.give_up("unplayable", f"{name} has no bar for {pitch_name(note.pitch)}; it has {compass}")
            return False
        fate.target, hands = self._reach.targets[note.pitch].name, self._sides[note.pitch]
        if not hands:
            fate.give_up("unplayable", f"{fate.target} {reasons.OUT_OF_REACH}")
        elif note.limb and note.limb not in (self._hands[side] for side in hands):
            fate.give_up(
                "unplayable", f"the written {reasons.LIMB_NAMES[note.limb]} cannot play {fate.target}"
            )
        return fate.status == "played"

    def _tasks(self, repeats: list[Repeats]) -> Iterator[Task]:
        kept = sorted(index for each in repeats for index in each.thin()[0])
        groups = [
            [self._task(kept[at]) for at in places] for places in chords([self._notes[n] for n in kept])
        ]
        for chord, next_s in zip(groups, [*(each[0].time_s for each in groups[1:]), inf], strict=False):
            outer, inner = self._voiced(chord)
            yield from (*outer, *inner, *self._roll(outer, next_s))
            for task in outer:
                words, length_s = self._notes[task.note].articulations, next_s - task.time_s
                yield from ornaments.ornament(task, words, length_s, self._sides[task.target])

    def _task(self, index: int) -> Task:
        note = self._notes[index]
        return Task(
            time_s=note.time_s / self._speed,
            target=note.pitch,
            sides=(self._hands.index(note.limb),) if note.limb else self._sides[note.pitch],
            note=index,
            velocity=note.velocity,
            is_written=bool(note.limb),
            # The tune is likelier to be the higher note.
            omission_cost=LEAVING_OUT_COST * (1 + (note.velocity + note.pitch) / 254 + 10 * bool(note.limb)),
        )

    def _voiced(self, chord: list[Task]) -> tuple[list[Task], list[Task]]:
        """Of notes from the top: the two that fall on the beat, and those that are struck just before it."""
        top, *rest = chord
        others = [task for task in rest if len({*task.sides, *top.sides}) == 2]
        outer = [top, *others[-1:]]
        inner, kept = [task for task in rest if task not in outer], []
        hosts = list(outer) if self._player.spreads_chords else []
        for task in inner:
            if not (able := [host for host in hosts if {*host.sides} & {*task.sides}]):
                self._fates[task.note].give_up("unplayable", "the chord has too many notes for two mallets")
                continue
            nearest = min(able, key=lambda each: abs(each.target - task.target))
            hosts.remove(host := nearest if task is inner[-1] else able[0])  # the hands do not cross
            time_s = host.time_s - self._reach.least_gap_s(task.target, host.target) - _SPREAD_S
            kept.append(replace(task, time_s=time_s, omission_cost=_SPREAD_COST))
        return outer, kept

    def _roll(self, chord: list[Task], next_s: float) -> Iterator[Task]:
        """Single strokes, on one bar or from one to the other, until the note ends or the next one comes."""
        lengths_s = {task.note: min(self._rolled_s(task), next_s - task.time_s) for task in chord}
        rolled = [task for task in chord if lengths_s[task.note] >= _SHORTEST_ROLL_S]
        if not rolled:
            return
        first, length_s = rolled[0], min(lengths_s[task.note] for task in rolled)
        count = round(length_s * float(np.interp(first.target, *_ROLL_HZ)))
        # No two strokes of a roll are alike, but the same roll always is.
        unevenness = np.random.default_rng(first.target).normal(0, 1, (count, 2))
        for n, (late, louder) in enumerate(unevenness[1:], 1):
            task = rolled[n % len(rolled)]
            yield replace(
                task,
                time_s=first.time_s + length_s * n / count + 0.002 * late,
                sides=self._sides[task.target],
                role="bounce",
                velocity=task.velocity * (_ROLL_SHARE + 0.03 * louder),
                is_written=False,
                omission_cost=_ROLL_COST,
            )

    def _rolled_s(self, task: Task) -> float:
        note, from_s = self._notes[task.note], self._player.roll_from_s
        length_s, words = note.duration_s / self._speed, set(note.articulations)
        if words & {"roll", "buzz"}:
            return length_s or _USUAL_ROLL_S
        is_long = isinstance(self._keyboard.piece, Marimba) and 0 < from_s <= length_s
        return length_s * (is_long and not words & {"ring", "staccato"})

    def _settle(self, tasks: list[Task], sides: list[int]) -> list[Stroke]:
        chosen = list(zip(tasks, sides, strict=True))
        for task, side in (each for each in chosen if each[0].role == "note"):
            fate, early_s = self._fates[task.note], self._notes[task.note].time_s / self._speed - task.time_s
            if side != NONE:
                fate.limb = self._hands[side]
                if early_s:
                    fate.explain(
                        f"the chord is spread for two mallets, and this is {1e3 * early_s:.0f} ms early"
                    )
            elif early_s:
                fate.give_up("unplayable", "two mallets have no time to spread this chord")
            else:
                who = "the written hand cannot" if task.is_written else "neither mallet can"
                fate.give_up("unplayable", f"{who} get to {fate.target} in time")
        return [
            Stroke(
                time_s=task.time_s,
                limb=self._hands[side],
                target=self._reach.targets[task.target].name,
                velocity=task.velocity,
                pitch=task.target,
                note=task.note if task.role == "note" else None,
            )
            for task, side in chosen
            if side != NONE and self._fates[task.note].status == "played"
        ]

    def _merge(self, repeats: list[Repeats], played: set[int]) -> None:
        for index, cover in (pair for each in repeats for pair in each.covers(played)):
            fate = self._fates[index]
            if cover is not None:
                fate.give_up("merged", reasons.merge(self._notes[index], self._notes[cover]))
                fate.merged_into = cover
            elif fate.status == "played":
                fate.give_up("unplayable", f"it doubles a note on {fate.target} that no mallet is free for")
