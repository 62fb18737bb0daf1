"""Pedals whose boards, straps and beaters follow the feet."""

import numpy as np

from busk.core.gesture import TUNER_RAD
from busk.core.pose import Pose, X, Z, turn
from busk.core.units import Array
from busk.engine.recording import Performance
from busk.export.stage.nodes import Node, Track, thinned
from busk.instruments.drums import Kick
from busk.instruments.looks import pedals, timpani
from busk.scene.station import PlacedPedal, Station

BEATERS_APART_M = 0.056
BEATER_SWING_RAD = 0.85  # at most; any further back and it would strike the shin


def pedal_nodes(performance: Performance) -> list[Node]:
    nodes = []
    for pedal in performance.station.pedals.values():
        nodes.append(_pedal_node(pedal, performance))
        if isinstance(performance.station.pieces[pedal.piece].piece, Kick):
            nodes.append(_beater_node(pedal, performance))
    return nodes + [_tuner_node(name, performance) for name in performance.station.tuners]


def tuner_frame(name: str, station: Station) -> Pose:
    """On the floor under the ankle."""
    pose = station.tuners[name].pose
    return Pose(np.append(pose.position_m[:2], station.pose.position_m[2]), pose.rotation)


def _tuner_node(name: str, performance: Performance) -> Node:
    """A kettledrum's pedal, which rocks about the ankle."""
    tuning = performance.tuning.get(name, np.zeros(len(performance.time_s)))
    time_s, slope_rad = thinned(performance.time_s, np.interp(tuning, (0, 1), TUNER_RAD), tolerance=0.002)
    board = Node(
        f"board_{name}", meshes=timpani.board(), tracks={"rotation": Track(time_s, turn(X, slope_rad))}
    )
    return Node(f"pedal_{name}", performance.station.tuners[name].pose, children=[board])


def pedal_frame(pedal: PlacedPedal, station: Station) -> Pose:
    """On the floor under the foot's ball."""
    return Pose(pedal.pose.position_m - _contact_height_m(pedal, station) * Z, pedal.pose.rotation)


def board_pitch_rad(pedal: PlacedPedal, performance: Performance) -> Array:
    contact_m = _contact_height_m(pedal, performance.station)
    return pedals.board_pitch_rad(contact_m + _height_m(pedal, performance))


def _contact_height_m(pedal: PlacedPedal, station: Station) -> float:
    return float(pedal.pose.position_m[2] - station.pose.position_m[2])


def _height_m(pedal: PlacedPedal, performance: Performance) -> Array:
    at_rest_m = np.full(len(performance.time_s), pedal.pedal.travel_m)
    return performance.pedal_height_m.get(pedal.name, at_rest_m)


def _pedal_node(pedal: PlacedPedal, performance: Performance) -> Node:
    time_s, pitch_rad = performance.time_s, board_pitch_rad(pedal, performance)
    board = Node(f"board_{pedal.name}", Pose(pedals.HINGE_M), pedals.board())
    board.tracks["rotation"] = Track(time_s, turn(X, pitch_rad))
    length_m = np.maximum(pedals.strap_length_m(pitch_rad), 0.001)
    strap_s, length_m = thinned(time_s, length_m, tolerance=0.003)
    hook_m = np.array([0, pedals.STRAP_AHEAD_M, pedals.AXLE_M[2]])
    strap = Node(f"strap_{pedal.name}", Pose(hook_m), [pedals.strap()])
    strap.tracks["scale"] = Track(strap_s, 1 + (length_m[:, None] - 1) * Z)
    frame = pedal_frame(pedal, performance.station)
    return Node(f"pedal_{pedal.name}", frame, pedals.base() + pedals.yoke(), [board, strap])


def _beater_node(pedal: PlacedPedal, performance: Performance) -> Node:
    """Both beaters turn on the main pedal's axle. Each one's felt lies on the head when its board is down."""
    station = performance.station
    own = [other for other in station.pedals.values() if other.piece == pedal.piece]
    main = next((other for other in own if other.pedal.is_main), pedal)
    axle = pedal_frame(main, station) @ Pose(pedals.AXLE_M)
    side = -1.0 if station.is_mirrored else 1.0
    aside_m = side * BEATERS_APART_M / 2 * (len(own) > 1) * (1 if pedal is main else -1)
    felt_m = axle.inverse().point(_felt_m(pedal, station, aside_m)) - aside_m * X
    beater = Node(f"beater_{pedal.name}", Pose(aside_m * X), pedals.beater(felt_m))
    rad_per_m = min(
        pedal.pedal.ratio / float(np.linalg.norm(felt_m)), BEATER_SWING_RAD / pedal.pedal.travel_m
    )
    beater.tracks["rotation"] = Track(performance.time_s, turn(X, rad_per_m * _height_m(pedal, performance)))
    node = Node(f"axle_{pedal.name}", axle, children=[beater])
    if pedal is not main:
        end_m = side * 1.3 * pedals.POST_ASIDE_M * X
        far_m = (axle.inverse() @ pedal_frame(pedal, station)).point(pedals.AXLE_M + end_m)
        node.meshes = pedals.drive_shaft(far_m, -end_m)
    return node


def _felt_m(pedal: PlacedPedal, station: Station, aside_m: float) -> Array:
    """The centre of a beater's felt at contact, in the world."""
    targets = (t for t in station.targets.values() if t.piece == pedal.piece and t.touch == "pedal")
    x_m, y_m, _ = next((target.local_m for target in targets), np.zeros(3))
    return station.pieces[pedal.piece].pose.point((x_m + aside_m, y_m, pedals.FELT_RADIUS_M))
