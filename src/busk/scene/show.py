"""What happens on the stage round the music: the objects as they were set out, and what each player does."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from msgspec import Struct

from busk.core.units import Array
from busk.scene.objects import MusicStand, Things
from busk.scene.station import Station

# A place for the feet: the x, y and z of the floor between the ankles, the heading in radians anticlockwise
# from +y, and how far each ankle is from the middle.
Mark = tuple[float, float, float, float, float]
Verb = Literal[
    "wait",
    "look",  # round about
    "walk",
    "step_in",  # from the open floor to the seat, or the place to stand
    "step_out",
    "take",  # `thing`, from where it belongs
    "put",  # it on the stand `at`
    "take_back",
    "put_back",
    "open",  # a lid or a book
    "shut",
    "settle",  # sit, and take up the instrument
    "rise",
]


class Act(Struct, frozen=True, kw_only=True):
    verb: Verb
    start_s: float  # on the take's clock
    end_s: float
    marks: list[Mark]  # where they stand; then one for each step, the last of which brings the feet together
    side: int = 1  # 1 if the right foot goes first, and -1 if the left
    thing: str = ""
    at: str = ""
    slot: int = 0  # how many things are on that stand already


class Script(Struct, frozen=True, kw_only=True):
    """A `.take` stores this."""

    objects: Things = {}  # none is placed from a piece or a player
    acts: dict[
        str, list[Act]
    ] = {}  # by player, in order, with the music between. With no entrance there are none
    idle: list[str] = []  # the stations that nobody plays at
    beats_s: dict[str, tuple[float, float]] = {}  # by metronome: its first tick, and the time to the next
    duration_s: float = 0.0
    wants_scenery: bool = False  # it is a band's, and has no platform


@dataclass(frozen=True, kw_only=True, eq=False)
class Show:
    script: Script
    visitors: list[Station] = field(default_factory=list)  # those who are seen, and have no instrument


@dataclass(frozen=True, kw_only=True, eq=False)
class Site:
    """A station as one who walks up to it finds it."""

    solid_m: Array  # (n, 3) points all over what stands there
    kept_clear_m: Array  # (n, 3) where the player and what they hold will be
    way_in: list[Mark]  # from the open floor
    side: int
    is_seated: bool
    settling_s: float
    desk: MusicStand | None = None  # on the instrument itself, and within reach from the end of the way in

    @property
    def threshold(self) -> Array:
        return np.array(self.way_in[0])
