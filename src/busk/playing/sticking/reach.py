"""What a body can do at a station: what each limb reaches, and how soon."""

import math

from busk.core.gesture import azimuth_rad
from busk.core.units import FEET, HANDS, Array, Limb
from busk.playing.percussion.bar_reach import bar_reach
from busk.playing.seat import Seat, outward
from busk.playing.strokes.feet import reaches_pedal
from busk.playing.strokes.habits import habits_of
from busk.playing.strokes.stance import TWIST_SHARE
from busk.playing.timpani.timpanist import reaches
from busk.playing.timpani.tracing import SIDES
from busk.scene.station import Station

LEAN_M = 0.17  # how far leaning and the shoulder blade carry a shoulder
NEAREST_M = 0.17  # a wrist any nearer to the spine is in the body
LEAST_ROOM_M = 0.004  # between the stick and any other piece
ACROSS_DEG, BEHIND_DEG = 75, 115  # the azimuths that a hand covers, on the other side and on its own
# Fitted to the gaps at which the simulated body stops landing within 10 ms; see benchmarks/agility.py.
REPEAT_S = 0.022
WRIST_S_PER_ROOT_M = 0.20
WRIST_M_S = 3.7  # its mean speed right across the kit
TIP_S_PER_ROOT_M = 0.12
FOOT_REPEAT_S, FOOT_STEP_S = 0.05, 0.22


class Reach:
    def __init__(self, station: Station) -> None:
        self._station, self._seat = station, Seat.of(station, station.physique.skeleton)
        self._stances = habits_of(station, station.physique.skeleton).stances
        self._found_m: dict[tuple[Limb, str], tuple[Array, Array]] = {}

    def reaches(self, limb: Limb, target: str) -> bool:
        """Whether the limb can strike the target; for a foot, through a pedal of its own."""
        station, seat, goal = self._station, self._seat, self._station.targets[target]
        if station.keyboard:
            return limb in HANDS and bar_reach(station).reaches(limb, goal.notes[0])
        if station.shakers:
            return station.shakers[goal.piece].limb == limb
        if station.is_bare_handed:
            x_m, y_m, z_m = station.pose.inverse().point(goal.position_m) - seat.pelvis_m
            return bool(limb in HANDS and abs(x_m) < 0.45 and 0.28 < y_m < 0.78 and -0.15 < z_m < 0.25)
        if station.tuners:
            return (
                limb in HANDS
                and not target.endswith(SIDES["LH" if limb == "RH" else "RH"])
                and reaches(station, target)
            )
        if (goal.touch == "pedal") != (limb in FEET):
            return False
        if limb in FEET:
            own = [p for p in station.pedals.values() if p.piece == goal.piece and p.limb == limb]
            return any(reaches_pedal(station, seat, pedal) for pedal in own)
        wrist_m, tip_m = self._places_m(limb, target)
        azimuth = float(azimuth_rad(tip_m - seat.pelvis_m))
        arm_m = wrist_m - seat.shoulder_m(limb, TWIST_SHARE * azimuth)
        return bool(
            -BEHIND_DEG < outward(limb) * math.degrees(azimuth) < ACROSS_DEG
            and math.hypot(max(math.hypot(*arm_m[:2]) - LEAN_M, 0), arm_m[2]) < 0.97 * seat.arm_m
            and math.hypot(*(tip_m - seat.pelvis_m)[:2]) > NEAREST_M + 0.15
            and station.pieces[goal.piece].pose.direction([0, 0, 1])[2] > 0.3  # it faces up
            and self._stances[limb].at(target).room_m > LEAST_ROOM_M
        )

    def least_gap_s(self, limb: Limb, start: str, end: str) -> float:
        """The shortest time between two strokes of one limb. Any less and the second would miss."""
        if limb in FEET:
            targets = self._station.targets
            return FOOT_REPEAT_S if targets[start].piece == targets[end].piece else FOOT_STEP_S
        wrists_m, tips_m = zip(self._places_m(limb, start), self._places_m(limb, end), strict=True)
        # At a limited acceleration, time goes as the root of distance.
        way_m = math.dist(*wrists_m)
        wrist_s = max(WRIST_S_PER_ROOT_M * math.sqrt(way_m), way_m / WRIST_M_S)
        return max(REPEAT_S, wrist_s, TIP_S_PER_ROOT_M * math.sqrt(math.dist(*tips_m)))

    def _places_m(self, hand: Limb, target: str) -> tuple[Array, Array]:
        """The wrist and the tip, in the station's frame."""
        if (hand, target) not in self._found_m:
            stance = self._stances[hand].at(target)
            wrist_m, tip_m = self._station.pose.inverse().point(
                [self._seat.wrists_m(hand, stance.pose), stance.tip_m]
            )
            self._found_m[hand, target] = wrist_m, tip_m
        return self._found_m[hand, target]
