"""The trunk and legs of one who stands, and may side-step along an instrument."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from busk.body.rig import Rig
from busk.core.gesture import N_CHANNELS, Gesture, Strike
from busk.core.pose import Z
from busk.core.spline import Spline, total
from busk.core.units import FEET, Array, Limb
from busk.playing.plan import Stroke
from busk.playing.seat import Seat, outward
from busk.playing.smoothing import even_spline, smooth, widen
from busk.playing.strokes.posture import posture
from busk.playing.timpani.legs import on_floor
from busk.scene.station import Station

# Estimates.
STEP_S = 0.28
_GRID_S = 0.04
_LAG_M = 0.11  # a foot steps when it would be this far from its place under the hips
_AHEAD_S = 0.2  # and lands at where that will be this much later
_NARROWEST_M = 0.12  # by which the feet may be nearer together than when standing
_BALL_M = (0.16, 0.1, 0.0)  # of the right foot: they stand as wide as their shoulders
_LIFT_M = 0.035
_STRAIGHTEST = 0.985  # of a leg's length
_PLACE = np.eye(3, N_CHANNELS)


def standing_gesture(
    station: Station,
    rig: Rig,
    paths: Mapping[Limb, Spline],
    strikes: Mapping[Limb, list[Strike]],
    strokes: Sequence[Stroke],
    *,
    travel: Spline | None = None,
    busy_feet: Mapping[Limb, Spline] | None = None,
    as_sticks_m: Array | None = None,
) -> Gesture:
    """`travel` moves the hips, in the station's axes. `as_sticks_m` moves the hands' paths, for the posture
    alone, to where those of sticks would be.
    """
    seat, to_world = Seat.of(station, rig.skeleton), station.pose.matrix().T
    travel, busy_feet = travel or Spline.constant(np.zeros(3)), busy_feet or {}
    aside = travel @ (-to_world @ _PLACE)
    aside += Spline.constant((0 * Z if as_sticks_m is None else as_sticks_m) @ to_world @ _PLACE)
    joints, hits = (
        [hinge.name for hinge in rig.hinges[: rig.n_trunk]],
        [s for s in strokes if s.kind == "hit"],
    )
    stance = posture(station, seat, {h: path + aside for h, path in paths.items()}, hits, [*joints, "swivel"])
    homes = {foot: Spline.constant(on_floor(station, foot, rig.tools[foot], _BALL_M)) for foot in FEET}
    steps = _steps(travel, [foot for foot in FEET if foot not in busy_feet])
    feet = {foot: homes[foot] + way @ (to_world @ _PLACE) for foot, way in steps.items()} | dict(busy_feet)
    root = total(
        Spline.constant([*station.pose.point(seat.pelvis_m), np.radians(station.player.turn_deg)]),
        travel @ (to_world @ np.eye(3, 4)),
        stance.channels(len(joints)) @ [0, 0, 0, 1],
    )
    gesture = Gesture(
        root=root,
        trunk=stance.channels(*range(len(joints))),
        paths={**paths, **feet},
        strikes={foot: [] for foot in FEET} | dict(strikes),
    )
    return replace(gesture, root=root + _crouch(seat, gesture, travel) @ [0, 0, -1, 0])


def _grid_s(travel: Spline) -> Array:
    return np.arange(travel.start_s[0], travel.start_s[-1] + 1.0, _GRID_S)


def _steps(travel: Spline, free: list[Limb]) -> dict[Limb, Spline]:
    """Each foot's way from its home. It is planted or in the air, one at a time, and they never cross."""
    time_s = _grid_s(travel)
    places_m = dict.fromkeys(free, travel(time_s[0])[0])
    knots = {foot: [(time_s[0] - 1, place_m, 0 * Z)] for foot, place_m in places_m.items()}
    landed_s = -np.inf
    for now_s, goal_m in zip(time_s, travel(time_s + STEP_S + _AHEAD_S), strict=True):
        if now_s < landed_s:
            continue
        moves_m = {foot: _beside(foot, goal_m, places_m) - places_m[foot] for foot in free}
        # Of two that are as far behind, the one on the side to which they are going.
        foot = max(free, key=lambda f: np.linalg.norm(moves_m[f]) + 0.1 * outward(f) * moves_m[f][0])
        if np.linalg.norm(move_m := moves_m[foot]) > _LAG_M:
            start_m, places_m[foot], landed_s = places_m[foot], places_m[foot] + move_m, now_s + STEP_S
            midway = now_s + STEP_S / 2, start_m + move_m / 2 + _LIFT_M * Z, 1.7 * move_m / STEP_S
            knots[foot] += [(now_s + 1e-3, start_m, 0 * Z), midway, (landed_s, places_m[foot], 0 * Z)]
    columns = {foot: [np.array(column) for column in zip(*own, strict=True)] for foot, own in knots.items()}
    return {foot: Spline.through(t, at_m, slope, slope) for foot, (t, at_m, slope) in columns.items()}


def _beside(foot: Limb, goal_m: Array, places_m: dict[Limb, Array]) -> Array:
    """As near to the goal as the other foot lets it be."""
    side, (x_m, y_m, z_m) = outward(foot), goal_m
    others_m = [side * place_m[0] - _NARROWEST_M for other, place_m in places_m.items() if other != foot]
    return np.array([side * max([side * x_m, *others_m]), y_m, z_m])


def _crouch(seat: Seat, gesture: Gesture, travel: Spline) -> Spline:
    """The knees bend as far as a wide stride needs."""
    time_s = _grid_s(travel)
    root, needed_m = gesture.root(time_s), np.zeros(len(time_s))
    right = np.column_stack([np.cos(root[:, 3]), np.sin(root[:, 3]), 0 * time_s])
    for foot in FEET:
        leg_m = root[:, :3] + outward(foot) * seat.right_hip_m[0] * right - gesture.paths[foot](time_s)[:, :3]
        upright_m = np.sqrt(np.maximum((_STRAIGHTEST * seat.leg_m) ** 2 - (leg_m[:, :2] ** 2).sum(1), 0.1))
        needed_m = np.maximum(needed_m, leg_m[:, 2] - upright_m)
    return even_spline(time_s, smooth(widen(needed_m, round(0.24 / _GRID_S)), 0.12 / _GRID_S))
