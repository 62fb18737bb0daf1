"""From the ways of a timpanist's two mallets, and their changes of tuning, to their whole gesture."""

from collections.abc import Mapping, Sequence

import numpy as np

from busk.body.rig import Rig
from busk.core.gesture import Gesture
from busk.core.pose import X
from busk.core.spline import Spline, total
from busk.core.units import FEET, Limb
from busk.playing.plan import Stroke
from busk.playing.seat import Seat
from busk.playing.strokes.posture import posture
from busk.playing.timpani.legs import foot_paths
from busk.playing.timpani.mallet import mallet_path
from busk.playing.timpani.tracing import Trace
from busk.scene.station import Station

_SHIFT_M = 0.045  # of the hips, over the foot that bears the weight


def timpani_gesture(
    station: Station, rig: Rig, traces: Mapping[Limb, Trace], strokes: Sequence[Stroke]
) -> Gesture:
    seat = Seat.of(station, rig.skeleton)
    paths = {hand: mallet_path(station, seat, hand, each.tip, each.hold) for hand, each in traces.items()}
    joints = [hinge.name for hinge in rig.hinges[: rig.n_trunk]]
    feet, footing = foot_paths(station, rig.tools, strokes)
    stance = posture(
        station, seat, paths, [s for s in strokes if s.kind == "hit"], [*joints, "swivel"], footing
    )
    root = total(
        Spline.constant([*station.pose.point(seat.pelvis_m), np.radians(station.player.turn_deg)]),
        stance.channels(len(joints)) @ [0, 0, 0, 1],
        footing @ [*station.pose.direction(-_SHIFT_M * X), 0],
    )
    return Gesture(
        root=root,
        trunk=stance.channels(*range(len(joints))),
        paths=paths | feet,
        strikes={hand: each.strikes for hand, each in traces.items()} | {foot: [] for foot in FEET},
        tunings={station.targets[s.target].piece: s.tuning for s in strokes if s.kind == "preset"},
    )
