"""The island of one who stands at bars, hand percussion or shakers."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from busk.api.performing.cue import Cue
from busk.body.implements import bare_handed, holding
from busk.body.rig import Rig, build_rig
from busk.core.gesture import Gesture
from busk.engine.advance import Island
from busk.engine.island import compile_island
from busk.engine.percussion.bars import BarIsland
from busk.engine.percussion.shakers import ShakerIsland
from busk.engine.striker import StrikerIsland
from busk.instruments.percussion.shaker import HELD_KG, REACH_M
from busk.playing.liveliness import enliven
from busk.playing.percussion.gesture import bar_gesture, bare_gesture, shaker_gesture
from busk.playing.plan import Stroke
from busk.playing.strokes.shape import shape_gesture
from busk.playing.untangling import untangled
from busk.scene.station import Station


def percussionist(station: Station, strokes: Sequence[Stroke], cue: Cue) -> Island:
    rig = build_rig(station.physique.skeleton, is_standing=True)
    strokes = [replace(stroke, time_s=stroke.time_s - cue.zero_s) for stroke in strokes]

    def shaped(shape: Callable[[Station, Rig, Sequence[Stroke]], Gesture]) -> Gesture:
        gesture = enliven(shape(station, rig, strokes), station, rig, strokes, cue.occasion)
        return gesture if station.shakers else untangled(station, rig, gesture, strokes)

    if station.keyboard:
        return BarIsland(station, rig, shaped(bar_gesture), is_physical=cue.is_physical)
    if station.shakers:
        for shaker in station.shakers.values():
            rig = holding(rig, shaker.limb, REACH_M, HELD_KG)
        return ShakerIsland(station, rig, shaped(shaker_gesture), is_physical=cue.is_physical)
    rig = bare_handed(rig) if station.is_bare_handed else rig
    gesture = shaped(bare_gesture if station.is_bare_handed else shape_gesture)
    return StrikerIsland(compile_island(station, rig, is_physical=cue.is_physical), gesture)
