"""One player's share of a score, from notes to strokes."""

from bisect import bisect_right
from functools import partial
from math import inf

from busk.core.units import Limb
from busk.playing import ornaments
from busk.playing.footwork import choose_feet, feet_of
from busk.playing.hihat_foot import HiHatFoot, Wish, openness_at, shut_after_s
from busk.playing.merging import Repeats
from busk.playing.pair import Pair
from busk.playing.plan import Fate, Stroke, StrokeKind
from busk.playing.reach import Reach
from busk.playing.routing import Route, Router
from busk.playing.search import LEAVING_OUT_COST, NONE, Task
from busk.playing.sticking import Weights, choose_hands, hands_of
from busk.scene.layout import Station
from busk.score.score import DrumMap, Note, Score

# What a listener misses most: the backbeat, then an accent, then a tom; time-keeping is implied by its neighbours.
_IMPORTANCE = {"kick": 1.0, "snare": 1.0, "crash": 0.9, "china": 0.9, "splash": 0.8, "tom": 0.7, "ride": 0.5}
_USUAL_IMPORTANCE, _STAND_IN_IMPORTANCE = 0.4, 0.1
_WRITTEN_IMPORTANCE = 10.0  # a written limb outweighs any notes around it
_MERGING_COST = 100.0  # a flam that a free hand can play is played, however awkwardly
_CHOKED = {"crash", "splash", "china", "ride"}
_TOGETHER_S = 0.030  # notes this close are one chord
_SAME_GRAB_S = 0.1  # a kit sends one choke for each zone of the cymbal
_LIMB_NAMES = {"RH": "right hand", "LH": "left hand", "RF": "right foot", "LF": "left foot"}


class Drummer:
    def __init__(
        self, station: Station, score: Score, fates: list[Fate], *, speed: float, weights: Weights
    ) -> None:
        self._station, self._score, self._fates = station, score, fates
        self._speed, self._weights = speed, weights
        self._notes, self._reach = score.notes, Reach(station)
        self._routes: dict[int, Route] = {}
        self._by_target: dict[str, list[int]] = {}

    def play(self, indices: list[int], drum_map: DrumMap) -> list[Stroke]:
        """Decide the fates of these notes, and give the strokes that play them."""
        self._route(indices, Router(self._station, drum_map))
        hihats = self._hihat_notes()
        for notes in hihats.values():
            self._read_pedal(notes)
        strokes = self._play_with(hands_of(self._station)) + self._play_with(feet_of(self._station))
        for pedal, notes in hihats.items():
            strokes += self._work_hihat(pedal, notes, strokes)
        return sorted(strokes, key=lambda stroke: stroke.time_s)

    def _route(self, indices: list[int], router: Router) -> None:
        for index in indices:
            route, fate = router.route(self._notes[index]), self._fates[index]
            if route.target is None:
                fate.give_up("unmapped", route.reason)
                continue
            fate.player, fate.target, fate.reason = self._station.name, route.target.name, route.reason
            fate.choke_s = _ring_s(self._notes[index], route)
            self._routes[index] = route
            self._by_target.setdefault(fate.target, []).append(index)

    def _play_with(self, limbs: tuple[Limb, Limb]) -> list[Stroke]:
        is_feet = limbs[0].endswith("F")
        used = [self._station.targets[name] for name in self._by_target]
        pair = Pair(limbs, [target for target in used if (target.touch == "pedal") == is_feet], self._reach)
        if not pair.targets:
            return []
        repeats = [self._repeats(target.name, pair) for target in pair.targets]
        tasks = self._tasks(repeats, pair)
        sides = (choose_feet if is_feet else partial(choose_hands, weights=self._weights))(
            tasks, pair, self._station
        )
        done = [(task, side) for task, side in zip(tasks, sides, strict=True) if side != NONE]
        played = {task.note for task, _ in done if task.role == "note"}
        done = [(task, side) for task, side in done if task.note in played]
        self._explain([task for task, side in zip(tasks, sides, strict=True) if side == NONE], done, pair)
        for repeat in repeats:
            for index, cover in repeat.merges(played):
                self._fates[index].give_up("merged", _merge_reason(self._notes[index], self._notes[cover]))
                self._fates[index].merged_into = cover
        return self._strokes(done, pair)

    def _repeats(self, target: str, pair: Pair) -> Repeats:
        """The target's notes, less those that no limb may play."""
        reaching = [pair.limbs[side] for side in pair.sides[pair.index[target]]]
        possible = []
        for index in self._by_target[target]:
            limb = self._notes[index].limb
            if not reaching:
                self._fates[index].give_up("unplayable", f"{target} is out of reach")
            elif limb and limb not in reaching:
                self._fates[index].give_up(
                    "unplayable", f"the written {_LIMB_NAMES[limb]} cannot play {target}"
                )
            else:
                self._fates[index].status = "unplayable"  # until it is played or merged
                possible.append(index)
        return Repeats(self._notes, possible, is_kick=self._routes[self._by_target[target][0]].kind == "kick")

    def _tasks(self, repeats: list[Repeats], pair: Pair) -> list[Task]:
        tasks = []
        for target, repeat in enumerate(repeats):
            kept, optional = repeat.thin()
            tasks += [self._task(index, target, pair, is_optional=index in optional) for index in kept]
        tasks.sort(key=lambda task: task.note)
        return sorted(tasks + self._extras(tasks, pair), key=lambda task: task.time_s)

    def _task(self, index: int, target: int, pair: Pair, *, is_optional: bool) -> Task:
        note, route = self._notes[index], self._routes[index]
        weight = _STAND_IN_IMPORTANCE if route.is_stand_in else _IMPORTANCE.get(route.kind, _USUAL_IMPORTANCE)
        importance = 1 + weight * (0.3 + note.velocity / 127) + _WRITTEN_IMPORTANCE * bool(note.limb)
        return Task(
            time_s=note.time_s / self._speed,
            target=target,
            sides=(pair.limbs.index(note.limb),) if note.limb else pair.sides[target],
            note=index,
            velocity=note.velocity,
            is_written=bool(note.limb) or "double" in note.articulations,
            omission_cost=_MERGING_COST if is_optional else LEAVING_OUT_COST * importance,
        )

    def _extras(self, tasks: list[Task], pair: Pair) -> list[Task]:
        extras, times_s = [], [task.time_s for task in tasks]
        grabbed_s: dict[str, float] = {}
        for task in tasks:
            note, fate, reaching = self._notes[task.note], self._fates[task.note], pair.sides[task.target]
            if note.articulations:
                extras += ornaments.ornament(task, note, _until_next_s(times_s, task.time_s), reaching)
            if fate.choke_s is not None and self._routes[task.note].kind in _CHOKED:
                grab, piece = (
                    ornaments.choke(task, fate.choke_s / self._speed, reaching),
                    pair.targets[task.target].piece,
                )
                if abs(grab.time_s - grabbed_s.get(piece, -inf)) > _SAME_GRAB_S:
                    extras.append(grab)
                    grabbed_s[piece] = grab.time_s
            elif "choke" in note.articulations and fate.choke_s is None:
                fate.explain(f'"choke" does not apply to {pair.targets[task.target].piece}')
        return extras

    def _explain(self, omitted: list[Task], done: list[tuple[Task, int]], pair: Pair) -> None:
        """Give a limb to each note that is played, and a reason to whatever is not."""
        by_side: tuple[list[Task], list[Task]] = ([], [])
        for task, side in done:
            by_side[side].append(task)
            if task.role == "note":
                self._fates[task.note].status, self._fates[task.note].limb = "played", pair.limbs[side]
        for task in omitted:
            fate, what = self._fates[task.note], "grace note" if task.role == "grace" else task.role
            if task.role == "note":
                fate.reason = _clash_reason(task, by_side, pair)
            elif fate.status == "played" and what not in fate.reason:
                fate.explain(f"no limb is free for its {what}")
        for target in pair.targets:
            for fate in (self._fates[index] for index in self._by_target[target.name]):
                if fate.status == "unplayable" and not fate.reason:
                    fate.reason = f"it doubles a note on {target.name} that no limb is free for"

    def _strokes(self, done: list[tuple[Task, int]], pair: Pair) -> list[Stroke]:
        strokes: list[Stroke] = []
        coming: list[Task | None] = [None, None]
        for task, side in reversed(done):
            following = coming[side]
            free_s = inf
            if following:
                free_s = (
                    following.time_s - task.time_s - 2 * pair.least_gap_s[side][task.target][following.target]
                )
            strokes.append(self._stroke(task, pair.limbs[side], pair.targets[task.target].name, free_s))
            coming[side] = task
        return strokes[::-1]

    def _stroke(self, task: Task, limb: Limb, target: str, free_s: float) -> Stroke:
        """`free_s` is how long the limb can stay, and still be in good time for its next stroke."""
        note, is_note = self._notes[task.note], task.role == "note"
        kind: StrokeKind = "hit"
        duration_s = 0.0
        if task.role == "choke":
            kind, duration_s = "choke", min(max(free_s, ornaments.CHOKE_S[0]), ornaments.CHOKE_S[1])
        elif is_note and "splash" in note.articulations and self._routes[task.note].kind == "hihat":
            kind = "splash"
        elif is_note and "buzz" in note.articulations:
            shortest_s, longest_s = ornaments.BUZZ_S
            if limb.endswith("H") and free_s >= shortest_s:
                kind, duration_s = (
                    "buzz",
                    min(max(note.duration_s / self._speed or inf, shortest_s), longest_s, free_s),
                )
            else:
                self._fates[task.note].explain("no hand is free for long enough to buzz it")
        return Stroke(
            time_s=task.time_s,
            limb=limb,
            target=target,
            kind=kind,
            velocity=task.velocity,
            duration_s=duration_s,
            note=task.note if is_note else None,
        )

    def _hihat_notes(self) -> dict[str, list[int]]:
        """The sticks' notes on each hi-hat, by the target of its pedal."""
        found: dict[str, list[int]] = {}
        for index, route in self._routes.items():
            if route.target and route.openness is not None:
                found.setdefault(f"{route.target.piece}_pedal", []).append(index)
        return found

    def _read_pedal(self, indices: list[int]) -> None:
        """Put what the controller says into each note's fate, so that a note table can say it too."""
        pedal, ends_s = self._score.hihat_controller, [self._notes[index].time_s for index in indices[1:]]
        for index, until_s in zip(indices, [*ends_s, inf], strict=True):
            note, fate, usual = self._notes[index], self._fates[index], self._routes[index].openness
            fate.openness = _openness(note, usual or 0.0)
            if usual == 1 and note.openness is None and pedal.time_s:
                fate.openness = openness_at(pedal, note.time_s)
                fate.choke_s = shut_after_s(pedal, note.time_s, until_s)

    def _work_hihat(self, pedal: str, indices: list[int], strokes: list[Stroke]) -> list[Stroke]:
        limb = next((limb for limb in feet_of(self._station) if self._reach.reaches(limb, pedal)), None)
        if limb is None or any(
            stroke.limb == limb and stroke.kind in ("open", "close") for stroke in strokes
        ):
            for fate in (self._fates[index] for index in indices):
                if fate.openness and fate.status == "played":
                    fate.explain(f"no foot can open {pedal}")
            return []
        own = [stroke for stroke in strokes if stroke.limb == limb]
        foot = HiHatFoot(limb, pedal, own, partial(self._reach.least_gap_s, limb, pedal))
        for wish in self._wishes(indices):
            if not foot.grant(wish) and wish.note is not None:
                state = "open" if wish.openness else "shut"
                self._fates[wish.note].explain(f"the {_LIMB_NAMES[limb]} is too busy to {state} the hi-hat")
        return foot.moves

    def _wishes(self, indices: list[int]) -> list[Wish]:
        wishes = []
        for index in indices:
            fate, time_s = self._fates[index], self._notes[index].time_s
            if fate.status == "played":
                wishes.append(Wish(time_s / self._speed, fate.openness or 0.0, index))
                if fate.choke_s is not None:
                    wishes.append(Wish((time_s + fate.choke_s) / self._speed, 0.0, None))
        return sorted(wishes, key=lambda wish: wish.time_s)


def _ring_s(note: Note, route: Route) -> float | None:
    """How long a cymbal rings before it is stopped, if it is."""
    if route.kind not in _CHOKED and route.openness is None:
        return None
    if note.choke_s is None and "choke" in note.articulations:
        return max(note.duration_s, ornaments.USUAL_RING_S)
    return note.choke_s


def _openness(note: Note, usual: float) -> float:
    """A word in the stroke column wins over a number, since busk writes the number and a person adds the word."""
    is_named = any(word in note.articulations for word in ("open", "half", "closed"))
    return usual if note.openness is None or is_named else note.openness


def _until_next_s(times_s: list[float], time_s: float) -> float:
    following = bisect_right(times_s, time_s + _TOGETHER_S)
    return times_s[following] - time_s if following < len(times_s) else inf


def _merge_reason(note: Note, cover: Note) -> str:
    apart_ms = round(1000 * abs(note.time_s - cover.time_s))
    way = "earlier" if cover.time_s < note.time_s else "later"
    return f"one stroke serves for this and the note {f'{apart_ms} ms {way}' if apart_ms else 'in unison with it'}"


def _clash_reason(task: Task, by_side: tuple[list[Task], list[Task]], pair: Pair) -> str:
    """Name what each limb that could have played the note is doing instead."""
    rivals = {}
    for side in task.sides:
        at = bisect_right(by_side[side], task.time_s, key=lambda other: other.time_s)
        if near := by_side[side][max(at - 1, 0) : at + 1]:
            rivals[side] = min(near, key=lambda other: abs(other.time_s - task.time_s))
    own, pieces = (
        pair.targets[task.target].piece,
        [pair.targets[rival.target].piece for rival in rivals.values()],
    )
    if len(rivals) == 2 and all(abs(rival.time_s - task.time_s) <= _TOGETHER_S for rival in rivals.values()):
        limbs = "hands" if pair.limbs[0].endswith("H") else "feet"
        return f"{pieces[0]}, {pieces[1]} and {own} need three {limbs}; {own} is left out"
    busy = [
        f"the {_LIMB_NAMES[pair.limbs[side]]} is on {piece} {abs(rival.time_s - task.time_s) * 1000:.0f} ms "
        + ("earlier" if rival.time_s < task.time_s else "later")
        for (side, rival), piece in zip(rivals.items(), pieces, strict=True)
    ]
    return f"there is no time to get to {own}: {' and '.join(busy) or 'the notes around it are too close'}"
