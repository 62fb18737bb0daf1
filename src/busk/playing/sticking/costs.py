"""Which hand plays what: the habits of drummers, as costs for the search.

The factors are those of Linda, Stepan and Sporka's drum tutor (position, priority, history and crossing),
with the time to travel added. They decide greedily; here the whole piece is weighed at once.
"""

from dataclasses import dataclass
from itertools import pairwise
from math import inf

import numpy as np

from busk.core.kinds import kind_of
from busk.core.units import Array, Limb
from busk.playing.sticking.pair import COMFORTABLE_HASTE, Pair
from busk.playing.sticking.search import NONE, Task, share_out
from busk.scene.station import Station, Target


@dataclass(frozen=True, kw_only=True)
class Weights:
    """In units of one hand playing two brisk notes in a row. `benchmarks/sticking.py` tries others."""

    priority: float = 0.5  # the wrong hand on a piece that is all the other's
    lead: float = 0.4  # a run begun by the weaker hand
    crossing: float = 4.0  # for each metre that the hands are the wrong way round
    travel: float = 0.15  # for each metre a second


_KEEPERS = {"hihat", "ride", "cowbell", "crash", "china"}  # what time is kept on
_ONE_HANDED_S = 0.118  # the fastest stream for one hand: sixteenths at 127 beats a minute
_PULSE_S = 1.1  # notes further apart than this are accents, not a stream
_STREAM_GAPS = 5  # a stream's pace is taken over this many, so that a swung pair stays in one hand
_FILL_NOTES = 4  # with toms this near on both sides, a cymbal is one more voice in a fill
_SWAP_COST = 2.0  # time-keeping passed to the other hand
_STRAIN_COST = 12.0  # a move made in the least time; it falls with the square of the time to spare
_BRISK_S, _MEMORY_S = 0.2, 0.8  # habits hold fully between notes this close, and not at all this far apart
_TOGETHER_S = 0.035  # a flam or a chord, not a run
_BREATH = 1.4  # a gap this many times the next one starts a run
_SIDE_BY_SIDE_M = 0.08  # sticks can be this far crossed and not touch
# A hand on a cymbal this much above the other, as on the hi-hat over the snare, may cross it by this much,
# and by its height as well.
_OVER_M, _OVERHAND_M = 0.12, 0.28
_MOST_CROSSED_M = 0.25  # beyond this the other hand is already on its way back
_BARE_CROSSING = 4.0  # times as bad as with sticks, which keep the hands further back
_HEAPED_COST = 3.0  # of two cross-sticks on one head
_GRACE_S, _GRACE_SHARE = 0.07, 0.7  # two notes this quick and this soft before a third are a drag
_BROKEN_ORNAMENT_COST = 50.0  # a double split between the hands, or a grace note in the main note's hand
_GRAB_S = 0.15  # to or from a choke: a hand that strikes a cymbal is a stick's length from it


def hands_of(station: Station) -> tuple[Limb, Limb]:
    """The leading hand first."""
    player = station.player
    leads_left = station.setup != "right" if player.lead == "auto" else player.lead == "left"
    return ("LH", "RH") if leads_left else ("RH", "LH")


def choose_hands(hands: Pair, station: Station, tasks: list[Task], weights: Weights) -> list[int]:
    rested_s = max(hands.longest_gap_s / COMFORTABLE_HASTE, _BRISK_S)
    return share_out(tasks, _Habits(tasks, hands, station, weights).cost, rested_s)


class _Habits:
    def __init__(self, tasks: list[Task], hands: Pair, station: Station, weights: Weights) -> None:
        self._tasks, self._hands = tasks, hands
        places_m = np.array([_place_m(station, target) for target in hands.targets])
        kinds = [kind_of(station.pieces[target.piece].piece) for target in hands.targets]
        is_keeper = [kind in _KEEPERS for kind in kinds]
        self._travel: list[list[float]] = (
            weights.travel * np.linalg.norm(places_m[:, None] - places_m, axis=-1)
        ).tolist()
        lies_on = np.array([target.piece if target.touch == "cross" else "" for target in hands.targets])
        heaped = _HEAPED_COST * ((lies_on == lies_on[:, None]) & (lies_on != ""))
        per_m = weights.crossing * (_BARE_CROSSING if station.is_bare_handed else 1)
        self._crossing = [
            (per_m * _crossing_m(places_m, is_keeper, limb) + heaped).tolist() for limb in hands.limbs
        ]
        self._keeps_time_after = _streams(tasks, hands, kinds)
        self._bounce_of = _bounces(tasks)
        self._keeping = {
            index for pair in enumerate(self._keeps_time_after) if pair[1] != NONE for index in pair
        }
        self._gaps_s = [inf, *(b.time_s - a.time_s for a, b in pairwise(tasks)), inf]  # before each
        self._repeat = [self._repeat_cost(index) for index in range(len(tasks))]
        shares = _leading_shares(hands, station)
        self._preference = [
            self._prefer(index, shares[task.target], weights) for index, task in enumerate(tasks)
        ]

    def cost(self, index: int, side: int, own: int, other: int) -> float:
        cost = self._preference[index][side]
        if own != NONE:
            cost += self._after_own(index, side, own, other)
        if other != NONE:
            cost += self._beside_other(index, side, other)
        return cost

    def _after_own(self, index: int, side: int, own: int, other: int) -> float:
        """What it costs a hand to come from its last task."""
        task, last = self._tasks[index], self._tasks[own]
        gap_s = task.time_s - last.time_s
        if gap_s > _MEMORY_S:
            return 0.0
        haste = self._hands.haste(side, last, task)
        is_grab_rushed = (task.hold_s or last.hold_s) and gap_s < last.hold_s + _GRAB_S
        # A flam takes two hands: if one of its notes can be done without, one hand does not try for both.
        is_flam = gap_s < _TOGETHER_S and (last.is_optional or task.is_optional)
        if haste > 1 or is_grab_rushed or is_flam:
            return inf
        if own == self._bounce_of[index]:
            return 0.0
        is_own_grace = last.note == task.note and last.role == "grace" and task.role == "note"
        cost = self._travel[last.target][task.target] / gap_s + _BROKEN_ORNAMENT_COST * is_own_grace
        if haste > COMFORTABLE_HASTE:
            cost += _STRAIN_COST * ((haste - COMFORTABLE_HASTE) / (1 - COMFORTABLE_HASTE)) ** 2
        if own > other and own != self._keeps_time_after[index]:
            is_third = own - other > 1 and own not in self._keeping
            cost += self._repeat[index] * (2 if is_third else 1)
        return cost

    def _beside_other(self, index: int, side: int, other: int) -> float:
        """What it costs given where the other hand is, and what that might have gone on to play."""
        task, beside = self._tasks[index], self._tasks[other]
        cost = _SWAP_COST if other == self._keeps_time_after[index] else 0.0
        if other == self._bounce_of[index]:
            cost += _BROKEN_ORNAMENT_COST if beside.note == task.note else _SWAP_COST
        if crossing := self._crossing[side][task.target][beside.target]:
            cost += crossing * _fade(task.time_s - beside.time_s)
        return cost

    def _prefer(self, index: int, leading_share: float, weights: Weights) -> tuple[float, float]:
        """What each hand pays for a task, whatever came before."""
        before_s, after_s = self._gaps_s[index], self._gaps_s[index + 1]
        lean = weights.priority * (2 * leading_share - 1)
        if self._tasks[index].role != "note":
            lean = 0.0
        elif index in self._keeping:
            lean *= 2  # the hand that keeps time is what a set-up is known by
        elif self._starts_run(index):
            lean += weights.lead
        elif _TOGETHER_S < before_s < _ONE_HANDED_S and _TOGETHER_S < after_s < _ONE_HANDED_S:
            lean = 0.0  # in a fast run the hands take what comes
        return max(-lean, 0.0), max(lean, 0.0)

    def _starts_run(self, index: int) -> bool:
        before_s, after_s = self._gaps_s[index], self._gaps_s[index + 1]
        return after_s > _TOGETHER_S and before_s > _BREATH * after_s and index + 1 not in self._keeping

    def _repeat_cost(self, index: int) -> float:
        """What a hand pays to play this task after the one just before it."""
        gap_s = self._gaps_s[index]
        if self._starts_run(index) or (index in self._keeping and gap_s > _BRISK_S):
            return 0.0
        return _fade(gap_s) * max(_BRISK_S / max(gap_s, _GRACE_S), 1.0)


def _place_m(station: Station, target: Target) -> Array:
    """Where a hand's stroke is, from the player. A cross-stick's tip overhangs the drum that it is on."""
    place_m = station.pieces[target.piece].pose.position_m if target.touch == "cross" else target.position_m
    return station.pose.inverse().point(place_m)


def _fade(gap_s: float) -> float:
    return 1.0 if gap_s <= _BRISK_S else max((_MEMORY_S - gap_s) / (_MEMORY_S - _BRISK_S), 0.0)


def _leading_shares(hands: Pair, station: Station) -> list[float]:
    """For each target, how far it is the leading hand's, from 0 to 1.

    A piece's priority is written for the kit's strong side. Playing open-handed changes only the pieces
    for which the strong hand would cross over, and the snare, which the hand that is freed takes.
    """
    strong, shares = "LH" if station.is_mirrored else "RH", []
    for target in hands.targets:
        share = station.pieces[target.piece].piece.hand_priority
        across_m = _place_m(station, target)[0]
        is_swapped = station.setup == "open" and across_m < _SIDE_BY_SIDE_M
        shares.append(share if (hands.limbs[0] == strong) != is_swapped else 1 - share)
    return shares


def _crossing_m(places_m: Array, is_keeper: list[bool], limb: Limb) -> Array:
    """By this hand's target and the other's: how far the left hand is to the right of the right one."""
    x_m, _, z_m = places_m.T
    over_m = np.array(is_keeper)[:, None] * (z_m[:, None] - z_m)
    over_m = np.maximum(over_m, over_m.T)
    allowed_m = np.where(over_m > _OVER_M, _OVERHAND_M + over_m, _SIDE_BY_SIDE_M)
    crossed_m = (x_m - x_m[:, None]) * (1 if limb == "RH" else -1)
    return np.asarray(np.clip(crossed_m - allowed_m, 0.0, _MOST_CROSSED_M))


def _streams(tasks: list[Task], hands: Pair, kinds: list[str]) -> list[int]:
    """For each task that keeps time at a pace for one hand, the one before it on its piece; else NONE."""
    by_piece: dict[str, list[int]] = {}
    is_tom = [kinds[task.target] == "tom" for task in tasks]
    for index, task in enumerate(tasks):
        is_in_fill = any(is_tom[max(index - _FILL_NOTES, 0) : index]) and any(
            is_tom[index : index + _FILL_NOTES + 1]
        )
        if kinds[task.target] in _KEEPERS and task.role == "note" and not is_in_fill:
            by_piece.setdefault(hands.targets[task.target].piece, []).append(index)
    previous = [NONE] * len(tasks)
    for indices in by_piece.values():
        gaps_s = [tasks[b].time_s - tasks[a].time_s for a, b in pairwise(indices)]
        for at, gap_s in enumerate(gaps_s):
            # Near the median, so that the hole left by a backbeat does not hide a two-handed stream.
            first = max(min(at - _STREAM_GAPS // 2, len(gaps_s) - _STREAM_GAPS), 0)
            near_s = sorted(gaps_s[first : first + _STREAM_GAPS])
            pace_s = (near_s[len(near_s) // 2] + near_s[min(len(near_s) // 2 + 1, len(near_s) - 1)]) / 2
            if gap_s < _PULSE_S and pace_s >= _ONE_HANDED_S:
                previous[indices[at + 1]] = indices[at]
    return previous


def _bounces(tasks: list[Task]) -> list[int]:
    """For each task that is naturally the second of a double, the first; else NONE."""
    firsts = [NONE] * len(tasks)
    latest: dict[int, int] = {}  # by note
    for index, task in enumerate(tasks):
        earlier = latest.get(task.note, NONE)
        if task.role in ("bounce", "grace"):
            firsts[index] = earlier
        elif 0 < index < len(tasks) - 1 and _is_drag(*tasks[index - 1 : index + 2]):
            firsts[index] = index - 1
        latest[task.note] = index
    return firsts


def _is_drag(first: Task, second: Task, main: Task) -> bool:
    """Whether three notes spell one out."""
    return (
        first.target == second.target
        and _TOGETHER_S < second.time_s - first.time_s < _GRACE_S
        and main.time_s - second.time_s < _GRACE_S
        and max(first.velocity, second.velocity) <= _GRACE_SHARE * main.velocity
    )
