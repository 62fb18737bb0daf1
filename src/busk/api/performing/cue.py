"""What every player is told, whatever they play."""

from dataclasses import dataclass

from busk.api.planning.captured import Replay
from busk.playing.life import Occasion
from busk.scene.mapping import BlowMapping

WARM_UP_TICKS = 300  # before the take's clock starts; long enough for a whole downstroke


@dataclass(frozen=True, kw_only=True)
class Cue:
    zero_s: float  # the strokes' time at the simulation's first tick
    occasion: Occasion
    is_physical: bool
    replay: Replay | None  # a capture, which the mallets follow in place of shaped strokes
    mapping: BlowMapping | None
