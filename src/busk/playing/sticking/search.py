"""Sharing a stream of tasks between two limbs, at the least cost over the whole piece.

This is the Viterbi algorithm. A state is the last task of each limb; limbs that have rested long enough to
get anywhere are all alike, so there are only a few states and the work is linear in the tasks.
"""

from collections.abc import Callable
from math import inf
from typing import Literal

from msgspec import Struct

NONE = -1  # in place of a task's index, or of a side
Role = Literal["note", "grace", "bounce", "choke"]
# The cost of a task for a side, given that side's last task and the other's. Infinite if it is impossible.
StepCost = Callable[[int, int, int, int], float]

LEAVING_OUT_COST = 1000.0  # for each unit of importance: beyond any awkwardness
_MOST_STATES = 32
_REWIND = 6  # how many tasks before a dead end may be the one to leave out


class Task(Struct, kw_only=True, gc=False):
    """Something for one limb of a pair to do. Side 0 is the leading hand, or the kick's own foot."""

    time_s: float  # as played
    target: int  # its place among the pair's targets
    sides: tuple[int, ...]  # those that can, and may
    note: int  # the index of the note that it sounds, ornaments or chokes
    role: Role = "note"
    velocity: float = 0.0
    is_written: bool = False  # the score names its limb
    hold_s: float = 0.0  # how long it keeps the limb, at the least
    omission_cost: float = LEAVING_OUT_COST  # any lower, and leaving it out is tried everywhere

    @property
    def is_optional(self) -> bool:
        return self.omission_cost < LEAVING_OUT_COST


# The cost so far, each side's last task, and the choices that led here as a linked list, latest first.
_Trail = tuple[int, "_Trail"] | None
_State = tuple[float, int, int, _Trail]


def share_out(tasks: list[Task], step_cost: StepCost, rested_s: float) -> list[int]:
    """The side for each task, or NONE. After `rested_s` a limb can be at any target."""
    may_omit = [task.is_optional for task in tasks]
    layers: dict[int, list[_State]] = {0: [(0.0, NONE, NONE, None)]}
    recent = _first_recent(tasks, rested_s)
    index = 0
    while index < len(tasks):
        states = _advance(layers[index], index, tasks[index], step_cost, recent[index], may_omit[index])
        if states:
            index += 1
            layers[index] = states
            layers.pop(index - _REWIND - 1, None)
        else:
            # Omissions multiply the states, so they are tried only around a dead end.
            for near in range(max(index - _REWIND, 0), min(index + _REWIND, len(tasks))):
                may_omit[near] = True
            index = min(layers)
    return _unwind(min(layers[index], key=_cost)[3])


def _advance(
    states: list[_State], index: int, task: Task, step_cost: StepCost, recent: int, may_omit: bool
) -> list[_State]:
    best: dict[tuple[int, int], _State] = {}
    unreached: _State = (inf, NONE, NONE, None)
    for cost, first, second, trail in states:
        first_key, second_key = first if first >= recent else NONE, second if second >= recent else NONE
        if 0 in task.sides:
            total = cost + step_cost(index, 0, first, second)
            if total < best.get((index, second_key), unreached)[0]:
                best[index, second_key] = (total, index, second, (0, trail))
        if 1 in task.sides:
            total = cost + step_cost(index, 1, second, first)
            if total < best.get((first_key, index), unreached)[0]:
                best[first_key, index] = (total, first, index, (1, trail))
        if may_omit and cost + task.omission_cost < best.get((first_key, second_key), unreached)[0]:
            best[first_key, second_key] = (cost + task.omission_cost, first, second, (NONE, trail))
    return (
        list(best.values()) if len(best) <= _MOST_STATES else sorted(best.values(), key=_cost)[:_MOST_STATES]
    )


def _first_recent(tasks: list[Task], rested_s: float) -> list[int]:
    """For each task, the earliest one that can still hinder it."""
    firsts, first = [], 0
    for task in tasks:
        while tasks[first].time_s + tasks[first].hold_s + rested_s < task.time_s:
            first += 1
        firsts.append(first)
    return firsts


def _cost(state: _State) -> float:
    return state[0]


def _unwind(trail: _Trail) -> list[int]:
    sides = []
    while trail:
        side, trail = trail
        sides.append(side)
    return sides[::-1]
