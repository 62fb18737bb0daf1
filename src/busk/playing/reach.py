"""What a body can do at a station: what each limb reaches, and how soon."""

import numpy as np

from busk.core.units import Limb
from busk.scene.layout import Station


class Reach:
    def __init__(self, station: Station) -> None:
        self._station = station

    def reaches(self, limb: Limb, target: str) -> bool:
        """Whether the limb can strike the target; for a foot, through a pedal of its own."""
        station, goal = self._station, self._station.targets[target]
        if limb in ("RF", "LF"):
            pedals = [p for p in station.pedals.values() if p.piece == goal.piece and p.limb == limb]
            near = [p for p in pedals if np.linalg.norm(p.pose.position_m - station.pose.position_m) < 0.85]
            return goal.touch == "pedal" and bool(near)
        shoulder_m = station.pose.point([0.18 if limb == "RH" else -0.18, 0.05, 1.08])
        return goal.touch != "pedal" and float(np.linalg.norm(goal.position_m - shoulder_m)) < 0.92

    def least_gap_s(self, limb: Limb, start: str, end: str) -> float:
        """The shortest time between two strokes of one limb. Any less and the second would miss."""
        a, b = self._station.targets[start], self._station.targets[end]
        if limb in ("RF", "LF"):
            return 0.06 if a.piece == b.piece else 0.25
        return 0.025 + 0.14 * float(np.linalg.norm(a.position_m - b.position_m)) ** 0.5
