"""Which mallet strikes each bar: they alternate, do not cross, and leave the legs time to follow."""

from math import inf

from busk.core.units import Limb
from busk.playing.percussion.bar_reach import WALKING_M_S, BarReach
from busk.playing.seat import outward
from busk.playing.sticking.search import NONE, Task, share_out

# Costs, in units of one hand playing two brisk notes in a row. All are estimates.
_STRAIN, _CROSSING_PER_M, _WALKING_PER_M, _LED_BY_OTHER = 5.0, 14.0, 4.0, 0.1
_BRISK_S, _MEMORY_S = 0.2, 0.7
_PASSING_S_PER_M = 0.6  # for one hand to get out of the way of the other, which is to cross it
_WRITTEN_HASTE = 1.3  # a score that names its hands may ask for a little more than is safe


def choose_mallets(tasks: list[Task], hands: tuple[Limb, Limb], reach: BarReach) -> list[int]:
    """A task's target is its pitch."""
    x_m = {pitch: float(place_m[0]) for pitch, place_m in reach.places_m.items()}
    stances_m = [{pitch: reach.stances_m(hand, pitch) for pitch in x_m} for hand in hands]

    def walk(task: Task, side: int, last: Task, last_side: int) -> float:
        (low_m, high_m), was_m = stances_m[side][task.target], stances_m[last_side][last.target]
        way_m = max(low_m - was_m[1], was_m[0] - high_m, 0.0)
        return inf if way_m > WALKING_M_S * (task.time_s - last.time_s) else _WALKING_PER_M * way_m

    def cost(index: int, side: int, own: int, other: int) -> float:
        task, total = tasks[index], _LED_BY_OTHER * side * (max(own, other) == NONE)
        if own != NONE:
            last = tasks[own]
            gap_s = max(task.time_s - last.time_s, 1e-6)
            haste = reach.least_gap_s(last.target, task.target) / gap_s
            if haste > (_WRITTEN_HASTE if task.is_written and last.is_written else 1):
                return inf
            total += _STRAIN * haste**3 + (own > other) * min(_BRISK_S / gap_s, 1.0) * (gap_s < _MEMORY_S)
            total += walk(task, side, last, side)
        if other != NONE:
            last = tasks[other]
            gap_s = task.time_s - last.time_s
            crossed_m = max(outward(hands[side]) * (x_m[last.target] - x_m[task.target]), 0.0)
            if gap_s < _PASSING_S_PER_M * crossed_m and not (task.is_written and last.is_written):
                return inf
            total += _CROSSING_PER_M * crossed_m * max(1 - gap_s / _MEMORY_S, 0.0)
            total += walk(task, side, last, 1 - side)
        return total

    return share_out(tasks, cost, rested_s=1.2)
