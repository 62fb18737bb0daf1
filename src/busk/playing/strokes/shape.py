"""From one player's strokes to their gesture."""

from collections.abc import Sequence

import numpy as np

from busk.body.rig import Rig
from busk.core.gesture import Gesture
from busk.core.spline import Spline
from busk.core.units import FEET, HANDS, LIMBS
from busk.playing.percussion.standing import standing_gesture
from busk.playing.plan import Stroke
from busk.playing.strokes.crossing import hand_paths
from busk.playing.strokes.feet import foot_gesture
from busk.playing.strokes.habits import habits_of
from busk.playing.strokes.itinerary import itinerary, strikes_of
from busk.playing.strokes.posture import posture
from busk.playing.strokes.scraping import scraped
from busk.playing.timpani.gesture import timpani_gesture
from busk.playing.timpani.library import Library
from busk.playing.timpani.tracing import trace
from busk.scene.station import Station


def shape_gesture(
    station: Station, rig: Rig, strokes: Sequence[Stroke], manner: Library | None = None
) -> Gesture:
    """On the strokes' clock. `manner` has a timpanist's own strokes."""
    if station.tuners:
        by_hand = [stroke for stroke in strokes if stroke.limb in HANDS]
        traces = {hand: trace(station, hand, by_hand, manner or {}) for hand in HANDS}
        return timpani_gesture(station, rig, traces, strokes)
    by_limb = {limb: [stroke for stroke in strokes if stroke.limb == limb] for limb in LIMBS}
    habits = habits_of(station, rig.skeleton)
    seat, visits = habits.seat, {hand: itinerary(habits.stances[hand], by_limb[hand]) for hand in HANDS}
    paths = hand_paths(station, seat, habits.clearance, visits)
    paths = {hand: scraped(path, station, visits[hand]) for hand, path in paths.items()}
    strikes = {hand: strikes_of(visits[hand]) for hand in HANDS}
    if station.is_standing:
        return standing_gesture(station, rig, paths, strikes, strokes)
    trunk = posture(station, seat, paths, strokes, [hinge.name for hinge in rig.hinges[: rig.n_trunk]])
    for foot in FEET:
        paths[foot], strikes[foot] = foot_gesture(station, seat, foot, rig.tools[foot], by_limb[foot])
    root = Spline.constant([*station.pose.point(seat.pelvis_m), np.radians(station.player.turn_deg)])
    return Gesture(root=root, trunk=trunk, paths=paths, strikes=strikes)
