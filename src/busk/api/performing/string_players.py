"""The island of one who bows or plucks."""

from collections.abc import Sequence

from busk.api.performing.cue import Cue
from busk.body.string_arms import string_rig
from busk.engine.advance import Island
from busk.engine.strings.island import StringIsland
from busk.playing.plan import Stroke
from busk.playing.strings.motion.gesture import string_gesture
from busk.scene.station import Station


def string_player(station: Station, strokes: Sequence[Stroke], cue: Cue) -> Island:
    body = string_rig(station.physique, station.strung_piece()[1].hold().easy_deg)
    gesture = string_gesture(station, body, strokes, cue.zero_s, cue.occasion)
    return StringIsland(station, body, gesture, is_physical=cue.is_physical)
