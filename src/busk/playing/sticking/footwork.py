"""Which foot plays what. The second kick pedal is for what one foot cannot do."""

from itertools import groupby, pairwise
from math import inf

from busk.core.kinds import kind_of
from busk.core.units import Limb
from busk.playing.sticking.pair import Pair
from busk.playing.sticking.search import NONE, Task, share_out
from busk.scene.station import Station

# One foot plays a quick two or three, but does not keep up sixteenths above 130 beats a minute.
_ONE_FOOTED_S, _BURST = 0.115, 3
_TIRING_COST = 3.0  # each note of such a run that the same foot plays again
_SECOND_PEDAL_COST = 1.0
_LEAVING_HIHAT_COST = 2.0  # it falls open, and the foot has to come back
_AWAY_S = 0.5  # after this long without a kick, it has come back
# A foot strains later than a hand, since its only relief is to let go of the hi-hat.
_STRAIN_COST, _COMFORTABLE_HASTE = 6.0, 0.75


def feet_of(station: Station) -> tuple[Limb, Limb]:
    """The kick's own foot first."""
    return ("LF", "RF") if station.is_mirrored else ("RF", "LF")


def choose_feet(feet: Pair, station: Station, tasks: list[Task]) -> list[int]:
    is_kick = [kind_of(station.pieces[target.piece].piece) == "kick" for target in feet.targets]
    follows_in_run = _long_runs(tasks, is_kick)

    def cost(index: int, side: int, own: int, _other: int) -> float:
        task = tasks[index]
        is_second_pedal = side == 1 and is_kick[task.target]
        total = _SECOND_PEDAL_COST * is_second_pedal
        if own == NONE:
            return total + _LEAVING_HIHAT_COST * is_second_pedal
        haste = feet.haste(side, tasks[own], task)
        if haste > 1:
            return inf
        if is_second_pedal and (
            tasks[own].target != task.target or task.time_s - tasks[own].time_s > _AWAY_S
        ):
            total += _LEAVING_HIHAT_COST
        strain = max(haste - _COMFORTABLE_HASTE, 0.0) / (1 - _COMFORTABLE_HASTE)
        return total + _STRAIN_COST * strain**2 + _TIRING_COST * (own == follows_in_run.get(index))

    return share_out(tasks, cost, feet.longest_gap_s / _COMFORTABLE_HASTE)


def _long_runs(tasks: list[Task], is_kick: list[bool]) -> dict[int, int]:
    """From each kick of a run too long and fast for one foot, to the kick before it."""
    kicks = [index for index, task in enumerate(tasks) if is_kick[task.target]]
    before: dict[int, int] = {}
    for is_fast, steps in groupby(
        pairwise(kicks), lambda s: tasks[s[1]].time_s - tasks[s[0]].time_s < _ONE_FOOTED_S
    ):
        run = {later: earlier for earlier, later in steps}
        if is_fast and len(run) >= _BURST:
            before |= run
    return before
