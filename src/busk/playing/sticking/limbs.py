"""A pair of limbs plays its notes: they become tasks, are shared out, and become strokes."""

from bisect import bisect_right
from collections.abc import Callable, Mapping
from math import inf

from busk.playing.merging import Repeats
from busk.playing.plan import Fate, Stroke, StrokeKind
from busk.playing.sticking import ornaments, reasons
from busk.playing.sticking.pair import Pair
from busk.playing.sticking.routing import Route
from busk.playing.sticking.search import LEAVING_OUT_COST, NONE, Task
from busk.score.score import Note

# What a listener misses most: the backbeat, then an accent, then a tom. Time-keeping is implied by the rest.
_IMPORTANCE = {"kick": 1.0, "snare": 1.0, "crash": 0.9, "china": 0.9, "splash": 0.8, "tom": 0.7, "ride": 0.5}
_USUAL_IMPORTANCE, _STAND_IN_IMPORTANCE = 0.4, 0.1
_WRITTEN_IMPORTANCE = 10.0  # a written limb outweighs all the notes around it
_MERGING_COST = 0.1 * LEAVING_OUT_COST  # a flam that a free hand can play is played, however awkwardly
_SAME_GRAB_S = 0.1  # a kit sends one choke for each zone of the cymbal

Assigned = list[tuple[Task, int]]  # each task that is done, and its side


class Limbs:
    def __init__(
        self, pair: Pair, notes: list[Note], routes: Mapping[int, Route], fates: list[Fate], speed: float
    ) -> None:
        """`routes` has the notes for this pair, by their index and in time order."""
        self._pair, self._notes, self._routes, self._fates, self._speed = pair, notes, routes, fates, speed

    def play(self, choose: Callable[[list[Task]], list[int]]) -> list[Stroke]:
        """Decide each note's fate, and give the strokes. `choose` gives each task a side."""
        repeats = self._repeats()
        tasks = sorted((task for own in repeats for task in self._tasks(own)), key=lambda task: task.note)
        tasks = sorted(tasks + self._ornaments(tasks) + self._chokes(), key=lambda task: task.time_s)
        chosen = list(zip(tasks, choose(tasks), strict=True))
        played = {task.note for task, side in chosen if task.role == "note" and side != NONE}
        done = [
            (task, side)
            for task, side in chosen
            if side != NONE and (task.note in played or task.role == "choke")
        ]
        self._settle(done, omitted=[task for task, side in chosen if side == NONE])
        for own in repeats:
            self._settle_repeats(own, played)
        return self._strokes(done)

    def _repeats(self) -> list[Repeats]:
        """Each target's notes, less those that no limb may play."""
        possible: dict[str, list[int]] = {}
        for index in self._routes:
            limb, fate = self._notes[index].limb, self._fates[index]
            sides = self._pair.sides[self._pair.index[fate.target]]
            if not sides:
                fate.give_up("unplayable", f"{fate.target} {reasons.OUT_OF_REACH}")
            elif limb and all(self._pair.limbs[side] != limb for side in sides):
                fate.give_up(
                    "unplayable", f"the written {reasons.LIMB_NAMES[limb]} cannot play {fate.target}"
                )
            else:
                possible.setdefault(fate.target, []).append(index)
        return [
            Repeats(self._notes, own, is_kick=self._routes[own[0]].kind == "kick")
            for own in possible.values()
        ]

    def _tasks(self, repeats: Repeats) -> list[Task]:
        kept, optional = repeats.thin()
        return [
            self._task(index, _MERGING_COST if index in optional else self._loss(index)) for index in kept
        ]

    def _task(self, index: int, omission_cost: float) -> Task:
        note, target = self._notes[index], self._pair.index[self._fates[index].target]
        return Task(
            time_s=note.time_s / self._speed,
            target=target,
            sides=(self._pair.limbs.index(note.limb),) if note.limb else self._pair.sides[target],
            note=index,
            velocity=note.velocity,
            is_written=bool(note.limb),
            omission_cost=omission_cost,
        )

    def _loss(self, index: int) -> float:
        note, route = self._notes[index], self._routes[index]
        weight = _STAND_IN_IMPORTANCE if route.is_stand_in else _IMPORTANCE.get(route.kind, _USUAL_IMPORTANCE)
        loudness = 0.3 + note.velocity / 127  # a faint snare note is often only crosstalk
        return LEAVING_OUT_COST * (1 + weight * loudness + _WRITTEN_IMPORTANCE * bool(note.limb))

    def _ornaments(self, tasks: list[Task]) -> list[Task]:
        extras, times_s = [], [*(task.time_s for task in tasks), inf]
        for task in tasks:
            if words := self._notes[task.note].articulations:
                length_s = times_s[bisect_right(times_s, task.time_s + reasons.TOGETHER_S)] - task.time_s
                extras += ornaments.ornament(task, words, length_s, self._pair.sides[task.target])
        return extras

    def _chokes(self) -> list[Task]:
        """Also for notes that are not played, since the cymbal may be ringing from another."""
        grabs: list[Task] = []
        grabbed_s: dict[str, float] = {}
        for index, route in self._routes.items():
            fate = self._fates[index]
            if fate.choke_s is not None and route.kind != "hihat":
                time_s = (self._notes[index].time_s + fate.choke_s) / self._speed
                target = self._pair.index[fate.target]
                piece = self._pair.targets[target].piece
                if abs(time_s - grabbed_s.get(piece, -inf)) > _SAME_GRAB_S:
                    grabs.append(ornaments.choke(index, time_s, target, self._pair.sides[target]))
                    grabbed_s[piece] = time_s
        return grabs

    def _settle(self, done: Assigned, omitted: list[Task]) -> None:
        by_side: tuple[list[Task], list[Task]] = ([], [])
        for task, side in done:
            by_side[side].append(task)
            if task.role == "note":
                fate = self._fates[task.note]
                fate.limb, fate.target = self._pair.limbs[side], self._pair.struck[side][task.target]
        for task in omitted:
            fate = self._fates[task.note]
            if task.role == "note":
                fate.give_up("unplayable", reasons.clash(task, by_side, self._pair))
            elif fate.limb:
                fate.explain(f"no limb is free for its {'grace note' if task.role == 'grace' else task.role}")

    def _settle_repeats(self, repeats: Repeats, played: set[int]) -> None:
        for index, cover in repeats.covers(played):
            fate = self._fates[index]
            if cover is not None:
                fate.give_up("merged", reasons.merge(self._notes[index], self._notes[cover]))
                fate.merged_into, fate.target = cover, self._fates[cover].target
            elif fate.status == "played":
                fate.give_up("unplayable", f"it doubles a note on {fate.target} that no limb is free for")

    def _strokes(self, done: Assigned) -> list[Stroke]:
        strokes: list[Stroke] = []
        coming: list[Task | None] = [None, None]
        for task, side in reversed(done):
            strokes.append(self._stroke(task, side, self._pair.free_s(side, task, coming[side])))
            coming[side] = task
        return strokes[::-1]

    def _stroke(self, task: Task, side: int, free_s: float) -> Stroke:
        kind, duration_s = self._manner(task, free_s)
        return Stroke(
            time_s=task.time_s,
            limb=self._pair.limbs[side],
            target=self._pair.struck[side][task.target],
            kind=kind,
            velocity=task.velocity,
            duration_s=duration_s,
            note=task.note if task.role == "note" else None,
        )

    def _manner(self, task: Task, free_s: float) -> tuple[StrokeKind, float]:
        note = self._notes[task.note]
        if task.role == "choke":
            return "choke", ornaments.choke_s(free_s)
        if task.role == "note" and "splash" in note.articulations and self._routes[task.note].kind == "hihat":
            return "splash", 0.0
        if task.role == "note" and "buzz" in note.articulations:
            if self._pair.are_hands and (
                duration_s := ornaments.buzz_s(note.duration_s / self._speed, free_s)
            ):
                return "buzz", duration_s
            self._fates[task.note].explain("no hand is free for long enough to buzz it")
        return "hit", ornaments.staying_s(self._pair.targets[task.target], free_s)
