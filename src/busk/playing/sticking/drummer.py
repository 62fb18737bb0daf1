"""One player's share of a score, from notes to strokes."""

from collections.abc import Callable
from functools import partial

from busk.core.units import Limb
from busk.playing.plan import Fate, Stroke
from busk.playing.sticking.costs import Weights, choose_hands, hands_of
from busk.playing.sticking.footwork import choose_feet, feet_of
from busk.playing.sticking.hihat_foot import HiHatFoot, HiHatNotes, follow_controller
from busk.playing.sticking.limbs import Limbs
from busk.playing.sticking.pair import Pair
from busk.playing.sticking.reach import Reach
from busk.playing.sticking.routing import CYMBALS, Route, Router
from busk.playing.sticking.search import Task
from busk.scene.station import Station
from busk.score.score import DrumMap, Note, Score

_USUAL_RING_S = 0.3  # before a written choke, where the note gives no time

Chooser = Callable[[Pair, Station, list[Task]], list[int]]


class Drummer:
    def __init__(self, station: Station, score: Score, fates: list[Fate], speed: float) -> None:
        self._station, self._score, self._fates, self._speed = station, score, fates, speed
        self._reach = Reach(station)

    def play(self, indices: list[int], drum_map: DrumMap, weights: Weights) -> list[Stroke]:
        """Decide the fates of these notes, and give the strokes that play them."""
        routes = self._route(indices, Router(self._station, drum_map))
        by_foot = {index: route for index, route in routes.items() if route.is_pedal}
        by_hand = {index: route for index, route in routes.items() if not route.is_pedal}
        strokes = self._play_with(hands_of(self._station), by_hand, partial(choose_hands, weights=weights))
        strokes += self._play_with(feet_of(self._station), by_foot, choose_feet)
        for pedal, notes in self._hihat_notes(by_hand).items():
            follow_controller(self._score.hihat_controller, notes)
            strokes += self._work_hihat(pedal, notes, strokes)
        self._name_stand_ins(routes)
        return sorted(strokes, key=lambda stroke: stroke.time_s)

    def _route(self, indices: list[int], router: Router) -> dict[int, Route]:
        routes = {}
        for index in indices:
            note, fate = self._score.notes[index], self._fates[index]
            route = router.route(note)
            if route.target is None:
                fate.give_up("unmapped", route.reason)
            else:
                fate.player, fate.target, fate.reason = self._station.name, route.target.name, route.reason
                fate.openness, fate.choke_s = _openness(note, route), _ring_s(note, route)
                routes[index] = route
        return routes

    def _play_with(self, limbs: tuple[Limb, Limb], routes: dict[int, Route], choose: Chooser) -> list[Stroke]:
        if not routes:
            return []
        used = dict.fromkeys(self._fates[index].target for index in routes)
        pair = Pair(limbs, [self._station.targets[name] for name in used], self._station, self._reach)
        playing = Limbs(pair, self._score.notes, routes, self._fates, self._speed)
        return playing.play(partial(choose, pair, self._station))

    def _name_stand_ins(self, routes: dict[int, Route]) -> None:
        """A reason speaks of the kit's piece, which the user would look for in the score in vain."""
        for index, route in routes.items():
            if route.stands_for and self._fates[index].status == "unplayable":
                pitch = self._score.notes[index].pitch
                self._fates[index].explain(f"it stands in for the score's {route.stands_for} (note {pitch})")

    def _hihat_notes(self, routes: dict[int, Route]) -> dict[str, HiHatNotes]:
        """By the target of each hi-hat's pedal."""
        found: dict[str, HiHatNotes] = {}
        for index, route in routes.items():
            if route.target and route.kind == "hihat":
                pedal = f"{route.target.piece}_pedal"
                found.setdefault(pedal, []).append((self._score.notes[index], self._fates[index]))
        return found

    def _work_hihat(self, pedal: str, notes: HiHatNotes, strokes: list[Stroke]) -> list[Stroke]:
        limb = next((limb for limb in feet_of(self._station) if self._reach.reaches(limb, pedal)), None)
        own = [stroke for stroke in strokes if stroke.limb == limb]
        if limb and not any(stroke.kind in ("open", "close") for stroke in own):  # else it has another hi-hat
            foot = HiHatFoot(limb, pedal, own, partial(self._reach.least_gap_s, limb, pedal))
            return foot.serve(notes, self._speed)
        for _, fate in notes:
            if fate.openness and fate.status == "played":
                fate.explain(f"no foot can work {pedal}")
        return []


def _openness(note: Note, route: Route) -> float | None:
    """The number says only how far: busk wrote it, and a person may since have changed pitch or word."""
    if not route.openness or not note.openness:
        return route.openness
    return route.openness if {"open", "half", "closed"} & set(note.articulations) else note.openness


def _ring_s(note: Note, route: Route) -> float | None:
    """How long a cymbal rings before it is stopped, if it is."""
    if route.kind not in CYMBALS or route.is_pedal or route.openness == 0:
        return None
    if "choke" in note.articulations:
        return max(note.duration_s, _USUAL_RING_S) if note.choke_s is None else note.choke_s
    # On a row that was an open hi-hat's, the time was the foot's, and asks nothing of a hand.
    return None if note.openness and route.kind != "hihat" else note.choke_s
