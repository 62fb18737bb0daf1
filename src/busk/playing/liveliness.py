"""Life for anyone who strikes or shakes, added to a finished gesture. The arms make up for the trunk."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from busk.body.figure import load_skeleton
from busk.body.grips import STICK_REACH_M
from busk.body.rig import Rig
from busk.body.skeleton import Skeleton
from busk.core.gesture import N_CHANNELS, PITCH, THUMB_UP, YAW, Gesture, aim
from busk.core.pose import Pose, Z, turn, unit
from busk.core.units import FEET, HANDS, Array, Limb, Vector
from busk.instruments.percussion import Keyboard
from busk.playing.life import STEP_S, Occasion, life_of
from busk.playing.plan import Stroke
from busk.playing.resting import Rest, by_way_of, progress, rests_of
from busk.playing.seat import outward
from busk.playing.smoothing import even_spline, smooth, widen
from busk.playing.strokes.solids import front_m, gaps_m, solids_of
from busk.scene.station import Station

_ROOM_M = 0.025  # from every piece, all the way
_HASTY_RAD_S = 1.5
_ALONG_THIGH, _OVER_THIGH_M = 0.7, 0.136
_DOWN = 0.9  # a hand that is this far on its way


class _Hold(NamedTuple):
    """Of a right hand's tool."""

    fulcrum_m: Vector  # from the pelvis; for one who sits, from just over the thigh
    inward_rad: float
    pitch_rad: float
    thumb_up_rad: float = 0.0


# Each is a way past the instrument and a place to rest, by eye. The first that is clear is taken.
_SEATED = [
    (_Hold((0.03, -0.02, 0.07), inward, pitch + 0.25), _Hold((0.01, 0.0, 0.0), inward, pitch))
    for inward, pitch in ((0.55, 0.1), (0.45, 0.25), (0.1, 0.25), (-0.2, 0.2), (0.3, 0.5))
]
_STANDING = [
    (_Hold((0.28, 0.12, 0.08), 0.7, 0.2, 0.6), _Hold((0.27, 0.14, -0.1), 0.0, -0.95, 1.1)),
    (_Hold((0.28, 0.08, 0.1), 0.8, 0.3, 0.6), _Hold((0.275, 0.06, -0.11), 0.0, -1.15, 1.1)),
    (_Hold((0.3, 0.06, 0.1), 0.95, 0.3, 0.6), _Hold((0.27, 0.02, -0.11), 0.0, -1.2, 1.1)),
    (_Hold((0.24, 0.35, 0.12), 0.25, 0.3, 0.6), _Hold((0.23, 0.31, 0.07), 0.35, 0.12, 0.8)),
]
_BARE = [(_Hold((0.3, 0.04, 0.15), 0.2, -0.2, 0.5), _Hold((0.28, 0.05, 0.01), 0.0, -1.25, 1.2))]


def enliven(
    gesture: Gesture, station: Station, rig: Rig, strokes: Sequence[Stroke], occasion: Occasion
) -> Gesture:
    """The strokes are on the gesture's clock."""
    life, is_standing = life_of(station, strokes, occasion), station.is_standing
    joints = [hinge.name for hinge in rig.hinges[: rig.n_trunk]]
    trunk_rad = life.trunk_rad(joints, is_standing=is_standing, is_pinned=not is_standing)
    leisure = _leisure(gesture, joints.index("twist"), life.time_s)
    trunk_rad[:, : joints.index("stoop")] *= leisure
    gesture = replace(gesture, trunk=gesture.trunk + even_spline(life.time_s, trunk_rad))
    if is_standing:
        hips_m = station.pose.direction(life.hips_m() * leisure * _freedom(gesture, station, life.time_s))
        gesture = replace(gesture, root=gesture.root + even_spline(life.time_s, hips_m) @ np.eye(3, 4))
    paths = dict(gesture.paths)
    for hand in HANDS if strokes else ():
        if rests := rests_of([stroke for stroke in strokes if stroke.limb == hand], occasion):
            paths[hand] += even_spline(life.time_s, _detours(gesture, station, rig, hand, rests, life.time_s))
    return replace(gesture, paths=paths)


def _leisure(gesture: Gesture, twist: int, time_s: Array) -> Array:
    """(n_times, 1): near 0 while the trunk is flung round to a far piece, which takes all that it has."""
    turn_rad = gesture.trunk.channels(twist)(time_s)[:, 0] + gesture.root.channels(YAW)(time_s)[:, 0]
    haste = widen(abs(np.gradient(turn_rad, STEP_S)), round(0.4 / STEP_S)) / _HASTY_RAD_S
    return smooth(1 / (1 + haste**4), 0.15 / STEP_S)[:, None]


def _freedom(gesture: Gesture, station: Station, time_s: Array) -> Array:
    """(n_times, 1): the weight cannot go onto a foot that is in the air or on a pedal."""
    heights_m = np.array([gesture.paths[foot](time_s)[:, 2] for foot in FEET])
    free = smooth(abs(heights_m[0] - heights_m[1]) < 0.005, 0.3 / STEP_S) ** 2
    return np.asarray(np.maximum(free, 0.4 * bool(station.damper))[:, None])


def _detours(
    gesture: Gesture, station: Station, rig: Rig, hand: Limb, rests: list[Rest], time_s: Array
) -> Array:
    """What to add to the hand's path. Where no way is clear, it stays at the instrument."""
    detours = np.zeros((len(time_s), N_CHANNELS))
    for rest in rests:
        during = slice(*np.searchsorted(time_s, rest))
        if not len(own_s := time_s[during]):
            continue
        playing, share = gesture.paths[hand](own_s), progress(rest, own_s)
        origin, yaw_rad = _origin(gesture, station, rig, hand, own_s)
        for holds in _ways(station, hand):
            clear, resting = (_poses(station, hand, hold, origin, yaw_rad) for hold in holds)
            poses = by_way_of(playing, clear, resting, share)
            room_m, own_m = (_room_m(station, each, rig.tools[hand].reach_m) for each in (poses, playing))
            if (room_m >= np.where(share < _DOWN, np.minimum(0.8 * own_m, _ROOM_M), _ROOM_M)).all():
                detours[during] = poses - playing
                break
    return detours


def _ways(station: Station, hand: Limb) -> list[tuple[_Hold, _Hold]]:
    if any(shaker.limb == hand for shaker in station.shakers.values()):
        return []  # to lower it would sound the beads
    if station.tuners or station.damper:
        return _STANDING[-1:]  # any lower is a kettle, or a leg that reaches for its pedal
    return _BARE if station.is_bare_handed else _STANDING if station.is_standing else _SEATED


def _origin(gesture: Gesture, station: Station, rig: Rig, hand: Limb, time_s: Array) -> tuple[Pose, Array]:
    """The frame of the holds, and its yaw. A hand on a thigh rides it as the foot works its pedal."""
    root = gesture.root(time_s)
    pelvis = Pose(root[:, :3], turn(Z, root[:, YAW]))
    if station.is_standing:
        yaw_rad = root[:, YAW] + gesture.trunk(time_s)[:, [hinge.name for hinge in rig.hinges].index("twist")]
        lower_m = _hanging_m(rig.skeleton) - _hanging_m(load_skeleton())
        return Pose(root[:, :3] - lower_m * Z, turn(Z, yaw_rad)), yaw_rad
    hip_m, knee_m, ankle_m = (rig.skeleton.joint_m(f"{bone}_{hand[0]}") for bone in ("thigh", "shin", "foot"))
    thigh_m, shin_m = np.linalg.norm([knee_m - hip_m, ankle_m - knee_m], axis=1)
    hips_m = pelvis.point(hip_m - rig.skeleton.joint_m("pelvis"))
    leg_m = gesture.paths["RF" if hand == "RH" else "LF"](time_s)[:, :3] - hips_m
    far_m, line = np.linalg.norm(leg_m, axis=1, keepdims=True), unit(leg_m)
    along_m = np.minimum((thigh_m**2 - shin_m**2 + far_m**2) / (2 * far_m), thigh_m)
    knees_m = along_m * line + np.sqrt(thigh_m**2 - along_m**2) * unit(Z - line * line[:, 2:])
    thighs = knees_m / thigh_m
    over_m = _OVER_THIGH_M - 0.065 * np.minimum(thighs[:, 2:], 0)  # a short leg's slopes up into the wrist
    tops_m = hips_m + _ALONG_THIGH * knees_m + over_m * unit(Z - thighs * thighs[:, 2:])
    middle_m = np.column_stack([smooth(axis, 1.5) for axis in tops_m.T])
    return Pose(middle_m, pelvis.rotation), root[:, YAW]


def _hanging_m(skeleton: Skeleton) -> float:
    """How far under the pelvis a straight arm has its wrist."""
    joints_m = np.array([skeleton.joint_m(f"{bone}_R") for bone in ("upperarm", "forearm", "hand")])
    arm_m = np.linalg.norm(np.diff(joints_m, axis=0), axis=1).sum()
    return float(skeleton.joint_m("pelvis")[2] - joints_m[0, 2] + arm_m)


def _poses(station: Station, hand: Limb, hold: _Hold, origin: Pose, yaw_rad: Array) -> Array:
    poses, side = np.zeros((len(yaw_rad), N_CHANNELS)), outward(hand)
    poses[:, :3] = origin.point(np.multiply(hold.fulcrum_m, (side, 1, 1)))
    poses[:, YAW], poses[:, PITCH] = yaw_rad + side * hold.inward_rad, hold.pitch_rad
    poses[:, THUMB_UP] = hold.thumb_up_rad * (hand != station.traditional_hand)
    return poses


def _room_m(station: Station, poses: Array, reach_m: float) -> Array:
    """From the tool to the nearest piece, in each pose."""
    ways = aim(poses[:, YAW], poses[:, PITCH])
    if (placed := station.keyboard) and isinstance(placed.piece, Keyboard):
        points_m = poses[:, :3] + np.linspace(0, reach_m, 6)[:, None, None] * ways
        _, y_m, z_m = placed.pose.inverse().point(points_m).T
        outside_m = np.maximum(front_m(placed.piece) - y_m, z_m)
        return np.asarray(outside_m.min(axis=1) - placed.piece.MAKE.head_radius_m)
    as_sticks = poses + (reach_m - STICK_REACH_M) * ways @ np.eye(3, N_CHANNELS)
    return np.asarray(gaps_m(solids_of(station), as_sticks).min(axis=(1, 2), initial=np.inf))
