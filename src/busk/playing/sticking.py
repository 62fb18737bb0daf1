"""Which hand plays what: the habits of drummers, as costs for the search.

The factors are those of Linda, Stepan and Sporka's drum tutor (position, priority, history and crossing),
with the time to travel added. They decide greedily; here the whole piece is weighed at once.
"""

from dataclasses import dataclass
from itertools import pairwise
from math import inf

import numpy as np

from busk.core.units import Array, Limb
from busk.playing.pair import Pair
from busk.playing.routing import kind_of
from busk.playing.search import NONE, Task, share_out
from busk.scene.layout import Station


@dataclass(frozen=True, kw_only=True)
class Weights:
    """In units of one hand playing two brisk notes in a row. `benchmarks/sticking.py` tries others."""

    priority: float = 0.5  # the wrong hand on a piece that is all the other's
    lead: float = 0.4  # a run begun by the weaker hand
    crossing: float = 4.0  # for each metre that the hands are the wrong way round
    travel: float = 0.3  # for each metre a second


_KEEPERS = {"hihat", "ride", "cowbell", "crash", "china"}  # what time is kept on
_ONE_HANDED_S = 0.118  # the fastest stream for one hand: sixteenths at 127 beats a minute
_PULSE_S = 1.1  # notes further apart than this are accents, not a stream
_STREAM_REACH = 2  # a stream's pace is taken over this many notes each way, so that a swung pair stays a pair
_SWAP_COST = 2.0  # time-keeping passed to the other hand
_STRAIN_COST = 12.0  # a move made in the least time; it falls with the square of the time to spare
_COMFORTABLE_HASTE = 0.4
_BRISK_S, _MEMORY_S = 0.2, 0.8  # habits hold fully between notes this close, and not at all this far apart
_TOGETHER_S = 0.035  # a flam or a chord, not a run
_BREATH = 1.4  # a gap this many times the next one starts a run
_SIDE_BY_SIDE_M = 0.08  # sticks can be this far crossed and not touch
_OVER_M, _OVERHAND_M = (
    0.05,
    0.35,
)  # keeping time this much higher, a hand may cross this far: hi-hat over snare
_GRACE_S, _GRACE_SHARE = 0.07, 0.7  # two notes this quick and this soft before a third are a drag
_BROKEN_ORNAMENT_COST = 50.0  # a double split between the hands, or a grace note in the main note's hand
_GRAB_S = 0.15  # the hand that struck a cymbal is a stick's length from it


def hands_of(station: Station) -> tuple[Limb, Limb]:
    """The leading hand first."""
    player = station.player
    leads_left = player.setup != "right" if player.lead == "auto" else player.lead == "left"
    return ("LH", "RH") if leads_left else ("RH", "LH")


def choose_hands(tasks: list[Task], hands: Pair, station: Station, weights: Weights) -> list[int]:
    return share_out(tasks, _Habits(tasks, hands, station, weights).cost, max(hands.longest_gap_s, 0.3))


class _Habits:
    def __init__(self, tasks: list[Task], hands: Pair, station: Station, weights: Weights) -> None:
        self._tasks, self._hands = tasks, hands
        places_m = station.pose.inverse().point(np.array([target.position_m for target in hands.targets]))
        is_keeper = [kind_of(station.pieces[target.piece].piece) in _KEEPERS for target in hands.targets]
        self._travel = (weights.travel * np.linalg.norm(places_m[:, None] - places_m, axis=-1)).tolist()
        self._crossing = [
            (weights.crossing * _crossing_m(places_m.tolist(), is_keeper, limb)).tolist()
            for limb in hands.limbs
        ]
        self._keeps_time_after = _streams(tasks, hands, is_keeper)
        self._is_double = _doubles(tasks)
        shares = _leading_shares(hands, station)
        self._preference = [
            self._prefer(index, shares[task.target], weights) for index, task in enumerate(tasks)
        ]

    def cost(self, index: int, side: int, own: int, other: int) -> float:
        task, cost = self._tasks[index], self._preference[index][side]
        if own != NONE:
            last = self._tasks[own]
            gap_s = task.time_s - last.time_s
            if gap_s < _MEMORY_S + last.hold_s:
                haste = self._hands.haste(side, last, task)
                if haste > 1 or (task.role == "choke" and gap_s < _GRAB_S):
                    return inf
                if own == index - 1 and self._is_double[index]:
                    return 0.0
                cost += self._travel[last.target][task.target] / gap_s
                if haste > _COMFORTABLE_HASTE:
                    cost += _STRAIN_COST * ((haste - _COMFORTABLE_HASTE) / (1 - _COMFORTABLE_HASTE)) ** 2
                if last.role == "grace" and last.note == task.note and task.role == "note":
                    cost += _BROKEN_ORNAMENT_COST
                if own > other and own != self._keeps_time_after[index]:
                    # A double is an effort, and a third stroke in a row twice that.
                    cost += _fade(gap_s) * (
                        1 if own - other == 1 or self._keeps_time_after[index] != NONE else 2
                    )
        if other != NONE:
            beside = self._tasks[other]
            if other == self._keeps_time_after[index]:
                cost += _SWAP_COST
            if task.role == "bounce" and beside.note == task.note and other > own:
                cost += _BROKEN_ORNAMENT_COST
            elif other == index - 1 and self._is_double[index]:
                cost += 1
            if crossing := self._crossing[side][task.target][beside.target]:
                cost += crossing * _fade(task.time_s - beside.time_s)
        return cost

    def _prefer(self, index: int, leading_share: float, weights: Weights) -> tuple[float, float]:
        """What each hand pays for a task, whatever came before."""
        if self._tasks[index].role != "note":
            return 0.0, 0.0
        lean = weights.priority * (2 * leading_share - 1)
        if self._starts_run(index):
            lean += weights.lead
        return max(-lean, 0.0), max(lean, 0.0)

    def _starts_run(self, index: int) -> bool:
        tasks = self._tasks
        if index + 1 == len(tasks) or self._keeps_time_after[index + 1] != NONE:
            return False
        after_s = tasks[index + 1].time_s - tasks[index].time_s
        before_s = tasks[index].time_s - tasks[index - 1].time_s if index else inf
        return after_s > _TOGETHER_S and before_s > _BREATH * after_s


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
        is_swapped = (
            station.player.setup == "open" and station.pose.inverse().point(target.position_m)[0] < 0.05
        )
        shares.append(share if (hands.limbs[0] == strong) != is_swapped else 1 - share)
    return shares


def _crossing_m(places_m: list[list[float]], is_keeper: list[bool], limb: Limb) -> Array:
    """By this hand's target and the other's: how far the left hand is to the right of the right one."""
    x_m, _, z_m = np.array(places_m).T
    is_over = np.array(is_keeper)[:, None] & (z_m[:, None] - z_m > _OVER_M)
    allowed_m = np.where(is_over | is_over.T, _OVERHAND_M, _SIDE_BY_SIDE_M)
    crossed_m = (x_m - x_m[:, None]) * (1 if limb == "RH" else -1)
    return np.maximum(crossed_m - allowed_m, 0.0)


def _streams(tasks: list[Task], hands: Pair, is_keeper: list[bool]) -> list[int]:
    """For each task that keeps time at a pace for one hand, the one before it on its piece; else NONE."""
    by_piece: dict[str, list[int]] = {}
    for index, task in enumerate(tasks):
        if is_keeper[task.target] and task.role == "note":
            by_piece.setdefault(hands.targets[task.target].piece, []).append(index)
    previous = [NONE] * len(tasks)
    for indices in by_piece.values():
        gaps_s = [tasks[b].time_s - tasks[a].time_s for a, b in pairwise(indices)]
        for at, gap_s in enumerate(gaps_s):
            # The median, since the hole that a backbeat leaves in a two-handed stream does not slow it.
            near_s = sorted(gaps_s[max(at - _STREAM_REACH, 0) : at + _STREAM_REACH + 1])
            pace_s = (near_s[len(near_s) // 2] + near_s[min(len(near_s) // 2 + 1, len(near_s) - 1)]) / 2
            if gap_s < _PULSE_S and pace_s >= _ONE_HANDED_S:
                previous[indices[at + 1]] = indices[at]
    return previous


def _doubles(tasks: list[Task]) -> list[bool]:
    """For each task, whether it is naturally the bounce of the one before: asked for, or a drag's second note."""
    found = [False] * len(tasks)
    for index in range(1, len(tasks)):
        first, second = tasks[index - 1], tasks[index]
        if first.note == second.note:
            found[index] = second.role == "bounce" or first.role == second.role
        elif (
            first.target == second.target
            and second.time_s - first.time_s < _GRACE_S
            and index + 1 < len(tasks)
        ):
            main = tasks[index + 1]
            is_soft = max(first.velocity, second.velocity) <= _GRACE_SHARE * main.velocity
            found[index] = is_soft and main.time_s - second.time_s < _GRACE_S
    return found
