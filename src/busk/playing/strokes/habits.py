"""What a drummer has worked out about their kit. It is kept, since live they plan many times a second."""

from dataclasses import dataclass
from functools import lru_cache

from busk.body.skeleton import Skeleton
from busk.core.units import HANDS, Limb
from busk.playing.seat import Seat
from busk.playing.strokes.clearance import Clearance
from busk.playing.strokes.stance import Stances
from busk.scene.station import Station


@dataclass(frozen=True, kw_only=True, eq=False)
class Habits:
    seat: Seat
    stances: dict[Limb, Stances]
    clearance: Clearance


@lru_cache(maxsize=16)
def habits_of(station: Station, skeleton: Skeleton) -> Habits:
    seat = Seat.of(station, skeleton)
    return Habits(
        seat=seat,
        stances={hand: Stances(station, seat, hand) for hand in HANDS},
        clearance=Clearance(station),
    )
