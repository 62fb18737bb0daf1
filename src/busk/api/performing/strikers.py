"""The island of a drummer or a timpanist."""

from collections.abc import Sequence
from dataclasses import replace

from busk.api.performing.cue import WARM_UP_TICKS, Cue
from busk.api.planning.captured import read_manner
from busk.body.rig import build_rig
from busk.core.units import TICK_S
from busk.engine.advance import Island
from busk.engine.island import compile_island
from busk.engine.striker import StrikerIsland
from busk.playing.liveliness import enliven
from busk.playing.plan import Stroke
from busk.playing.strokes.shape import shape_gesture
from busk.playing.timpani.gesture import timpani_gesture
from busk.playing.untangling import untangled
from busk.scene.station import Station


def striker(station: Station, strokes: Sequence[Stroke], cue: Cue) -> Island:
    rig = build_rig(station.physique.skeleton, station.traditional_hand, is_standing=station.is_standing)
    model = compile_island(
        station, rig, is_physical=cue.is_physical, mapping=cue.mapping, zero_s=WARM_UP_TICKS * TICK_S
    )
    strokes = [replace(stroke, time_s=stroke.time_s - cue.zero_s) for stroke in strokes]
    if cue.replay:
        gesture = timpani_gesture(station, rig, cue.replay.traces(cue.zero_s), strokes)
    else:
        gesture = shape_gesture(station, rig, strokes, manner=read_manner(station.player))
    gesture = enliven(gesture, station, rig, strokes, cue.occasion)
    return StrikerIsland(model, gesture if cue.replay else untangled(station, rig, gesture, strokes))
