"""Two hands or two feet at a station: what each reaches and how soon, looked up once."""

from math import inf

from busk.core.units import Limb
from busk.playing.sticking.reach import Reach
from busk.playing.sticking.search import Task
from busk.playing.strokes.stance import suited
from busk.scene.station import Station, Target

COMFORTABLE_HASTE = 0.6  # a move that has this little of its time to spare begins to be a strain
_WRITTEN_HASTE = 2.0  # a score that names its limbs may ask for more than is safe, but not for the absurd


class Pair:
    def __init__(
        self, limbs: tuple[Limb, Limb], targets: list[Target], station: Station, reach: Reach
    ) -> None:
        self.limbs, self.targets = limbs, targets
        # By side, the name of what is really struck for each target: each hand has a cross-stick of its own.
        self.struck = [[suited(station, limb, target).name for target in targets] for limb in limbs]
        self.index = {target.name: index for index, target in enumerate(targets)}
        self.sides = [
            tuple(side for side, limb in enumerate(limbs) if reach.reaches(limb, target.name))
            for target in targets
        ]
        self.least_gap_s = [  # by side, then from which target and to which
            [
                [
                    reach.least_gap_s(limb, start.name, end.name) if side in starts and side in ends else 0.0
                    for end, ends in zip(targets, self.sides, strict=True)
                ]
                for start, starts in zip(targets, self.sides, strict=True)
            ]
            for side, limb in enumerate(limbs)
        ]
        self.longest_gap_s = max((max(row) for table in self.least_gap_s for row in table), default=0.0)

    @property
    def are_hands(self) -> bool:
        return self.limbs[0].endswith("H")

    def haste(self, side: int, last: Task, task: Task) -> float:
        """The time that a move needs over the time that it has. Above 1 it cannot be made."""
        gap_s = task.time_s - last.time_s - last.hold_s
        if gap_s <= 0:
            return inf
        haste = self.least_gap_s[side][last.target][task.target] / gap_s
        is_asked_for = (last.is_written and task.is_written) or last.note == task.note
        return 1.0 if 1 < haste <= _WRITTEN_HASTE and is_asked_for else haste

    def free_s(self, side: int, task: Task, following: Task | None) -> float:
        """How long a limb can stay with a task, and still be in good time for the next."""
        if following is None:
            return inf
        move_s = self.least_gap_s[side][task.target][following.target]
        return following.time_s - task.time_s - move_s / COMFORTABLE_HASTE
