"""From the strokes of a player at bars, hand drums or shakers to their gesture."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from busk.body.rig import Rig
from busk.core.gesture import Gesture, Strike
from busk.core.pose import X, Z
from busk.core.spline import Spline
from busk.core.units import HANDS, Array, Limb
from busk.instruments.percussion import Keyboard
from busk.playing.percussion.bar_reach import bar_reach
from busk.playing.percussion.damper import pedal_path
from busk.playing.percussion.shaking import shaking_path
from busk.playing.percussion.standing import standing_gesture
from busk.playing.percussion.tapping import Style, tapping_paths
from busk.playing.plan import Stroke
from busk.playing.seat import outward
from busk.playing.strokes.itinerary import CATCH_S, DEAD_GRIP_PER_S, DEAD_M_S2, VELOCITY_EXPONENT
from busk.scene.station import Station

# Estimates.
SPEEDS_M_S = (0.18, 4.0)  # of the softest blow and the loudest
_LOOSEST_S = 0.04  # a mallet or a hand is lifted off, and not left to fly
_SHARED_S, _ASIDE = 0.3, 0.22  # two mallets on one bar within this long each keep so many widths to a side
_BARE_AS_STICKS_M = np.array([0.0, 0.11, -0.05])  # from a wrist to the fulcrum of a stick that it held


def bar_gesture(station: Station, rig: Rig, strokes: Sequence[Stroke]) -> Gesture:
    placed, reach, hits = station.keyboard, bar_reach(station), [s for s in strokes if s.kind == "hit"]
    assert placed and isinstance(placed.piece, Keyboard)
    travel = reach.travel([(hit.time_s, hit.limb, hit.pitch) for hit in hits])
    strikes, places_m = dict[Limb, list[Strike]](), dict[Limb, Array]()
    for hand in HANDS:
        own, others = ([hit for hit in hits if (hit.limb == hand) == is_own] for is_own in (True, False))
        strikes[hand] = [_strike(hit, hit.target, 0 * Z, Z) for hit in own]
        aside = [outward(hand) * _ASIDE * reach.widths_m[hit.pitch] * _is_shared(hit, others) for hit in own]
        places_m[hand] = np.reshape([reach.places_m[hit.pitch] for hit in own], (-1, 3)) + np.outer(aside, X)
    level_m = max(place_m[2] for place_m in reach.places_m.values())
    style = Style(
        reach_m=rig.tools["RH"].reach_m,
        pitch_rad=-0.2,
        pivot_m=(0.33, -0.05),
        home_m=(0.1, 0.62, level_m),
        room_m=1.4 * placed.piece.MAKE.head_radius_m,
        arm_shares=(0.12, 0.55),
        ceiling_m=0.25,
    )
    paths = tapping_paths(station, style, strikes, places_m, travel)
    feet: dict[Limb, Spline] = {"RF": pedal_path(station, rig.tools["RF"], strokes)} if station.damper else {}
    return standing_gesture(station, rig, paths, strikes, strokes, travel=travel, busy_feet=feet)


def bare_gesture(station: Station, rig: Rig, strokes: Sequence[Stroke]) -> Gesture:
    into_station, targets = station.pose.inverse(), station.targets
    strikes, places_m = dict[Limb, list[Strike]](), dict[Limb, Array]()
    for hand in HANDS:
        own = [(stroke, targets[stroke.target]) for stroke in strokes if stroke.limb == hand]
        strikes[hand] = [
            _strike(stroke, target.piece, target.local_m, station.pieces[target.piece].pose.direction(Z))
            for stroke, target in own
        ]
        places_m[hand] = into_station.point(np.reshape([target.position_m for _, target in own], (-1, 3)))
    every_m = into_station.point([target.position_m for target in targets.values()])
    style = Style(
        reach_m=rig.tools["RH"].reach_m,
        pitch_rad=-0.2,
        pivot_m=(0.3, -0.25),
        home_m=(0.15, 0.42, float(every_m[:, 2].max()) - 0.03),
        room_m=0.11,
        climbs=True,
        arm_shares=(0.35, 0.75),
        ceiling_m=0.2,
    )
    ends_s = [stroke.time_s for stroke in strokes] or [0.0]
    still = Spline.through([min(ends_s[0], 0.0) - 2, ends_s[-1] + 2], np.zeros((2, 3)))
    paths = tapping_paths(station, style, strikes, places_m, still)
    return standing_gesture(station, rig, paths, strikes, strokes, as_sticks_m=_BARE_AS_STICKS_M)


def shaker_gesture(station: Station, rig: Rig, strokes: Sequence[Stroke]) -> Gesture:
    paths = {hand: shaking_path(station, hand, strokes, rig.tools[hand].reach_m) for hand in HANDS}
    return standing_gesture(station, rig, paths, {hand: [] for hand in HANDS}, strokes)


def _strike(stroke: Stroke, piece: str, local_m: Array, normal: Array) -> Strike:
    press_s = max(stroke.duration_s - CATCH_S, 0.0)
    return Strike(
        time_s=stroke.time_s,
        piece=piece,
        local_m=local_m,
        normal=normal,
        speed_m_s=float(np.interp((stroke.velocity / 127) ** VELOCITY_EXPONENT, (0, 1), SPEEDS_M_S)),
        press_s=press_s,
        press_m_s2=DEAD_M_S2 * bool(press_s),
        grip_per_s=DEAD_GRIP_PER_S * bool(press_s),
        loosest_s=_LOOSEST_S,
    )


def _is_shared(hit: Stroke, others: list[Stroke]) -> bool:
    first, stop = (
        bisect_left(others, hit.time_s + s, key=lambda o: o.time_s) for s in (-_SHARED_S, _SHARED_S)
    )
    return any(other.pitch == hit.pitch for other in others[first:stop])
