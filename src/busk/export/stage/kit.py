"""One player's pieces, with their targets, their swing and the hardware that holds them."""

from functools import lru_cache

import numpy as np

from busk.core.mesh import Mesh, place
from busk.core.pose import Pose, Z, turn
from busk.core.units import Array
from busk.engine.recording import Performance
from busk.export.stage.nodes import Node, Track
from busk.export.stage.pedals import pedal_frame, pedal_nodes, tuner_frame
from busk.export.stage.percussion import keyboard_meshes, keyboard_nodes
from busk.export.stage.piano import piano_nodes
from busk.export.stage.strings import string_nodes
from busk.instruments.looks import furniture, look, timpani
from busk.instruments.looks.clearance import Space
from busk.instruments.looks.look import Look
from busk.instruments.looks.supports import supports
from busk.instruments.timpani import Timpano
from busk.scene.scene import Player
from busk.scene.station import Placed, Station


def kit_nodes(performance: Performance, layer: int) -> list[Node]:
    """Rugs of different layers lie a millimetre apart, so that they do not flicker where they overlap."""
    station, sunk_m = performance.station, 0.001 * (layer % 6)
    if station.piano:
        return piano_nodes(performance, station.piano, sunk_m)
    if station.strung:
        return string_nodes(performance, sunk_m)
    if placed := station.keyboard:
        rug = _rug_node(station, place(keyboard_meshes(station), placed.pose), sunk_m)
        return [Node("kit", children=keyboard_nodes(performance, placed)), rug]
    if station.shakers:
        return [_rug_node(station, [], sunk_m)]
    hardware = _hardware(station)
    kit = Node("kit", children=[_piece_node(placed, performance) for placed in station.pieces.values()])
    kit.children += [Node("stands", meshes=hardware), *pedal_nodes(performance)]
    if isinstance(station.player, Player):
        kit.children.append(Node("throne", station.pose, furniture.throne(station.player.seat_height_m)))
    return [kit, _rug_node(station, hardware, sunk_m)]


@lru_cache(maxsize=16)  # the app stages one station again for every span
def _hardware(station: Station) -> list[Mesh]:
    """A kettledrum has a base of its own."""
    if not station.tuners:
        return supports(station.pieces, _player_s_room(station), station.pose)
    meshes: list[Mesh] = []
    for name, placed in station.pieces.items():
        if isinstance(placed.piece, Timpano):
            meshes += timpani.base(placed.piece, placed.pose, tuner_frame(name, station))
    return meshes


def _piece_node(placed: Placed, performance: Performance) -> Node:
    """The piece's frame, which stays still, and in it the body, which has its origin at the pivot."""
    appearance, swing = _look(placed), placed.piece.swing()
    pivot_m = (swing.pivot_height_m if swing else 0.0) * Z
    body = Node(f"body_{placed.name}", Pose(pivot_m), [mesh.shifted(-pivot_m) for mesh in appearance.body])
    body.children = [
        Node(f"target_{target.name}", Pose(target.local_m - pivot_m))
        for target in performance.station.targets.values()
        if target.piece == placed.name
    ]
    if placed.name in performance.swing_rad:
        body.tracks["rotation"] = Track(performance.time_s, swung(performance.swing_rad[placed.name]))
    for pedal in performance.station.pedals.values():
        if (
            pedal.piece == placed.name
            and pedal.pedal.lifts_piece
            and pedal.name in performance.pedal_height_m
        ):
            lift_m = performance.pedal_height_m[pedal.name] * pedal.pedal.ratio
            body.tracks["translation"] = Track(performance.time_s, pivot_m + lift_m[:, None] * Z)
    return Node(f"piece_{placed.name}", placed.pose, appearance.seat, [body])


@lru_cache(maxsize=64)
def _look(placed: Placed) -> Look:
    return look(placed.piece)


def swung(swing_rad: Array) -> Array:
    angle_rad = np.hypot(*swing_rad.T)
    return turn(np.insert(swing_rad, 2, 0, axis=1) / np.maximum(angle_rad, 1e-12)[:, None], angle_rad)


def _player_s_room(station: Station) -> Space:
    """The throne, the trunk, and a leg to each pedal."""
    space, seat_m = Space(), getattr(station.player, "seat_height_m", 0.8)
    space.take_along(station.pose, 0.0, seat_m + 0.9, furniture.THRONE_SPREAD_M)
    for pedal in station.pedals.values():
        hip_m = station.pose.point((0.1 if pedal.limb == "RF" else -0.1, 0, seat_m + 0.1))
        heel_m, toe_m, ankle_m, knee_m = pedal_frame(pedal, station).point(
            [(0, -0.27, 0.07), (0, 0.08, 0.07), (0, -0.14, 0.14), (0, -0.12, 0.58)]
        )
        for start_m, end_m in ((heel_m, toe_m), (ankle_m, knee_m), (knee_m, hip_m)):
            space.take(start_m, end_m, 0.075)
    return space


def _rug_node(station: Station, hardware: list[Mesh], sunk_m: float) -> Node:
    """Just large enough for all that stands on it."""
    floor = station.pose
    feet_m = [mesh.positions_m for mesh in place(hardware, floor.inverse())]
    plan_m = np.concatenate([*feet_m, [(-0.3, -0.35, 0), (0.3, -0.35, 0), (0, 0.5, 0)]])[:, :2]
    centre_m = (plan_m.min(axis=0) + plan_m.max(axis=0)) / 2
    radius_m = float(np.linalg.norm(plan_m - centre_m, axis=1).max()) + 0.2
    return Node("rug", floor @ Pose(np.append(centre_m, -sunk_m)), [furniture.rug(min(radius_m, 3.0))])
