"""A stringed instrument in its player's hands, with its targets, its bow and the swing of its strings."""

from functools import lru_cache

import numpy as np

from busk.body.string_arms import in_hand_m, string_rig, tool_axes, tool_point
from busk.body.walking.posture import mixed
from busk.core.easing import ease
from busk.core.mesh import Mesh
from busk.core.pose import Pose, X, Y, Z, aimed, compose, turn
from busk.core.stringing import PIZZICATO, string_target
from busk.engine.places import bone_poses
from busk.engine.recording import Performance, StringMotion
from busk.export.stage.nodes import Channel, Node, Track, thinned
from busk.instruments.looks import furniture, piano_case, strung
from busk.instruments.strings.bowed import Bowed
from busk.instruments.strings.holds import AMPLIFIER_M
from busk.scene.station import Station

MAGNIFY = 1.5  # of a string's swing
_THIN_M, _TOLERANCE_M, _TOLERANCE_RAD = 0.0002, 0.0003, 0.0004
_OFF_THE_STRINGS = 0.2  # of the way down
_TUCKED_M, _TUCKED_RAD = (0.09, -0.01, 0.035), 0.4  # the frog in the palm, and the point raised


def string_nodes(performance: Performance, sunk_m: float) -> list[Node]:
    station, motion = performance.station, performance.strings
    (placed, piece), time_s = station.strung_piece(), performance.time_s
    assert motion
    held = station.pose @ motion.held
    tracks: dict[Channel, Track] = {
        "translation": Track(*thinned(time_s, held.position_m, _TOLERANCE_M)),
        "rotation": Track(*thinned(time_s, held.rotation, _TOLERANCE_RAD / 2)),
    }
    body = Node(
        f"piece_{placed.name}",
        placed.pose,
        _meshes(station),
        [*_targets(station), *_swings(performance, motion)],
    )
    body.tracks = tracks
    if isinstance(piece, Bowed):
        body.children += _bow(performance, motion, piece, held)
    kit = Node("kit", children=[body])
    if piece.hold().is_seated:
        kit.children.append(
            Node("bench", station.pose, piano_case.bench(getattr(station.player, "seat_height_m", 0.47)))
        )
    if piece.pickup():
        kit.children.append(Node("amplifier", station.pose @ Pose(np.array(AMPLIFIER_M)), strung.amplifier()))
    return [kit, Node("rug", station.pose @ Pose(np.array([0, 0.15, -sunk_m])), [furniture.rug(0.75)])]


@lru_cache(maxsize=16)  # the app stages one station again for every span
def _meshes(station: Station) -> list[Mesh]:
    placed, piece = station.strung_piece()
    held, meshes = station.pose.inverse() @ placed.pose, strung.instrument(piece)
    if not isinstance(piece, Bowed):
        physique = station.physique
        return [
            *meshes,
            strung.strap(
                piece, held, float(physique.skeleton.joint_m("neck")[2]), physique.figure().meshes.get("top")
            ),
        ]
    return meshes if piece.hold().is_carried else [*meshes, strung.endpin(piece, held)]


def _targets(station: Station) -> list[Node]:
    placed, piece = station.strung_piece()
    stringing = piece.stringing()
    plucked = [
        Node(
            f"target_{string_target(placed.name, stringing.number(course))}{PIZZICATO}",
            Pose(stringing.place_m(course, stringing.pluck_m)),
        )
        for course in range(0 if stringing.is_fretted else len(stringing.pitches))
    ]
    places_m = [stringing.tool_m, *stringing.finger_m(np.arange(1, stringing.highest + 1))]
    return plucked + [
        Node(
            f"target_{string_target(placed.name, stringing.number(course), stop)}",
            Pose(stringing.place_m(course, y_m)),
        )
        for course in range(len(stringing.pitches))
        for stop, y_m in enumerate(places_m)
    ]


def _swings(performance: Performance, motion: StringMotion) -> list[Node]:
    piece = performance.station.strung_piece()[1]
    stringing, spindle, nodes = piece.stringing(), [strung.blur()], []
    for course, (bridge_m, nut_m) in enumerate(zip(stringing.bridge_m, stringing.nut_m, strict=True)):
        lengths = motion.lengths[:, course]
        half_m = (
            MAGNIFY * motion.waves_m_s[:, course] * lengths / (4 * piece.pitch_hz(stringing.pitches[course]))
        )
        half_m = np.clip(half_m, _THIN_M, 0.3 * stringing.spacing_m)
        time_s, keys = thinned(performance.time_s, np.column_stack([half_m, 0.02 * lengths]), _TOLERANCE_M)
        scale = np.column_stack(
            [keys[:, 0], 50 * stringing.length_m * keys[:, 1], np.full(len(keys), _THIN_M)]
        )
        pose = Pose(bridge_m, aimed(nut_m - bridge_m, Z))
        nodes.append(
            Node(f"swing_{stringing.number(course)}", pose, spindle, tracks={"scale": Track(time_s, scale)})
        )
    return nodes


def _bow(performance: Performance, motion: StringMotion, piece: Bowed, held: Pose) -> list[Node]:
    """As simulated, or else in the palm. `tip_RH` is the hair over the strings, or the plucking finger."""
    body, side, time_s = (
        string_rig(performance.station.physique, {}),
        piece.hold().frog_side,
        performance.time_s,
    )
    facing = turn(Z, np.pi * (side < 0))
    lying = compose(compose(facing, turn(Y, -motion.bow_rad)), turn(X, piece.hold().bow_roll_rad))
    hand, (_, along, up) = held.inverse() @ bone_poses(performance, "hand_R"), tool_axes(body, "bow")
    tucked = hand @ Pose(in_hand_m(body, _TUCKED_M), compose(aimed(along, up), turn(Y, _TUCKED_RAD)))
    if motion.lowered is not None:  # off the strings, it points as the hand does
        lying = mixed(
            lying, compose(hand.rotation, aimed(along, up)), ease(motion.lowered, 0, _OFF_THE_STRINGS)
        )
    share = motion.tuck[:, None]
    frog_m = motion.frog_m + share * (tucked.position_m - motion.frog_m)
    rotation = mixed(lying, tucked.rotation, motion.tuck)
    bow = Node("bow", meshes=strung.bow(piece))
    bow.tracks = {"translation": Track(time_s, frog_m), "rotation": Track(time_s, rotation)}
    stringing, way = piece.stringing(), Pose(rotation=lying).direction(X)
    ends_m = (
        np.stack([stringing.place_m(c, motion.frog_m[:, 1]) for c in range(4)], axis=1)
        - motion.frog_m[:, None]
    )
    reaches_m = (ends_m * way[:, None]).sum(axis=2)
    nearest = np.linalg.norm(ends_m - reaches_m[..., None] * way[:, None], axis=2).argmin(axis=1)
    hair_m = motion.frog_m + reaches_m[np.arange(len(way)), nearest, None] * way
    tip_m = hair_m + share * (hand.point(tool_point(body, "pizzicato").offset_m) - hair_m)
    return [bow, Node("tip_RH", tracks={"translation": Track(*thinned(time_s, tip_m, _TOLERANCE_M))})]
