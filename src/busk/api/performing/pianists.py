"""The island of a pianist, who learns the piano's touch and then the piece."""

from collections.abc import Sequence
from dataclasses import astuple

from busk.api.performing.cue import Cue
from busk.api.planning.learning import learned_gesture, learned_touch
from busk.body.hands import build_bare_rig
from busk.core.pianism import PianoGesture
from busk.engine.advance import Island
from busk.engine.pianist.island import compile_pianist
from busk.engine.pianist.performance import PianistIsland
from busk.playing.piano.motion.gesture import piano_gesture
from busk.playing.piano.motion.touch import Touch
from busk.playing.plan import Stroke
from busk.scene.station import Station


def pianist(station: Station, strokes: Sequence[Stroke], cue: Cue) -> Island:
    body = build_bare_rig(station.physique)
    model = compile_pianist(station, body, is_physical=cue.is_physical)
    floor_m = -model.placed.piece.position_m[2]

    def learn() -> PianoGesture:
        touch = learned_touch(station, cue.is_physical, lambda: Touch.learn(model.rehearse))
        return piano_gesture(station, body, model.root, floor_m, strokes, touch, cue.zero_s, cue.occasion)

    settings = (cue.zero_s, *astuple(cue.occasion))
    return PianistIsland(model, learned_gesture(station, strokes, settings, learn))
