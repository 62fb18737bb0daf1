"""Why a note is not struck, in words."""

from bisect import bisect_right

from busk.playing.sticking.pair import Pair
from busk.playing.sticking.search import Task
from busk.score.score import Note

LIMB_NAMES = {"RH": "right hand", "LH": "left hand", "RF": "right foot", "LF": "left foot"}
OUT_OF_REACH = "is out of reach"
TOGETHER_S = 0.030  # notes this close are one chord


def merge(note: Note, cover: Note) -> str:
    return f"one stroke serves for this and the note {_apart(cover.time_s - note.time_s)}"


def clash(task: Task, by_side: tuple[list[Task], list[Task]], pair: Pair) -> str:
    """Name what each limb that could have played the note is doing instead."""
    rivals = {side: _nearest(by_side[side], task.time_s) for side in task.sides if by_side[side]}
    own, pieces = pair.targets[task.target].piece, [pair.targets[r.target].piece for r in rivals.values()]
    if sum(abs(rival.time_s - task.time_s) <= TOGETHER_S for rival in rivals.values()) == 2:
        limbs = "hands" if pair.are_hands else "feet"
        return f"{pieces[0]}, {pieces[1]} and {own} need three {limbs}; {own} is left out"
    for side, rival in rivals.items():
        if task.is_written and rival.is_written and abs(rival.time_s - task.time_s) <= TOGETHER_S:
            return (
                f"the {LIMB_NAMES[pair.limbs[side]]} is written both for {own} and for {pieces[0]} "
                f"{_apart(rival.time_s - task.time_s)}; change or empty the limb of one"
            )
    busy = [
        f"the {LIMB_NAMES[pair.limbs[side]]} is on {piece} {_apart(rival.time_s - task.time_s)}"
        for (side, rival), piece in zip(rivals.items(), pieces, strict=True)
    ]
    return f"no time to get to {own}: {' and '.join(busy) or 'the notes around it are too close'}"


def _nearest(tasks: list[Task], time_s: float) -> Task:
    at = bisect_right(tasks, time_s, key=lambda task: task.time_s)
    return min(tasks[max(at - 1, 0) : at + 1], key=lambda task: abs(task.time_s - time_s))


def _apart(later_s: float) -> str:
    apart_ms = round(1000 * abs(later_s))
    return f"{apart_ms} ms {'later' if later_s > 0 else 'earlier'}" if apart_ms else "at the same time"
