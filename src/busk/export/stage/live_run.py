"""A live run as nodes. A thing that is not there all the time shrinks to nothing while it is away."""

import numpy as np

from busk.core.mesh import Material
from busk.core.pose import Pose
from busk.core.shapes import circle, lathe
from busk.core.units import TICK_S, Array
from busk.engine.recording import SeenInstrument, SeenSolid, Sights
from busk.export.stage.exhibit import exhibit_node, handling_node
from busk.export.stage.kit import kit_nodes
from busk.export.stage.nodes import Node, Track, thinned
from busk.export.stage.player import player_nodes
from busk.export.stage.solids import hex_color, solid_meshes

_TOLERANCE = 2e-4  # in metres, and in a quaternion's parts
_LOST_M = 5.0  # a solid that has fallen this far is not followed by the camera


def live_nodes(sights: Sights) -> list[Node]:
    """The roots of the scene: everything, and then the skins, which glTF wants outside every tree."""
    parts, skins = [_solid_node(seen, sights.time_s) for seen in sights.solids], list[Node]()
    outline_m = [_corners_m(node) for node in parts]
    for layer, seen in enumerate(sights.instruments):
        trees = _instrument_nodes(seen, layer, sights.time_s)
        skins += [tree for tree in trees if tree.skin]
        parts.append(
            Node(seen.name, Pose(seen.position_m), children=[tree for tree in trees if not tree.skin])
        )
        _show(parts[-1], sights.time_s, _during(seen.life, sights.time_s))
        outline_m.append(seen.position_m + _instrument_outline_m(seen, trees[0]))
    if not np.isnan(sights.cursor_m).all():
        parts.append(_cursor_node(sights))
    outline = np.concatenate([np.zeros((1, 3))] * (not outline_m) + outline_m)
    return [exhibit_node("live", parts, np.clip(outline, -_LOST_M, _LOST_M), []), *skins]


def _solid_node(seen: SeenSolid, time_s: Array) -> Node:
    poses, node = seen.poses, Node(seen.name, meshes=solid_meshes(seen.solid))
    node.pose = Pose(poses.position_m[0].astype(float), poses.rotation[0].astype(float))
    if len(seen.frames) > 1:
        _move(node, time_s[seen.frames], poses)
    _show(node, time_s, _during(seen.life, time_s))
    return node


def _corners_m(node: Node) -> Array:
    points_m = np.concatenate([np.zeros((1, 3)), *(mesh.positions_m for mesh in node.meshes)])
    return node.pose.point([points_m.min(axis=0), points_m.max(axis=0)])


def _instrument_nodes(seen: SeenInstrument, layer: int, time_s: Array) -> list[Node]:
    if seen.handling:
        return [handling_node(seen.handling)]
    assert seen.performance
    trees = kit_nodes(seen.performance, layer) + (
        player_nodes(seen.performance) if seen.performance.bone_rotation else []
    )
    if (is_held := ~np.isnan(seen.tool_poses.position_m[:, 0])).any():
        own_s, poses, tool = (
            time_s[seen.life.start : seen.life.stop],
            seen.tool_poses,
            Node("tool", meshes=seen.tool),
        )
        _move(tool, own_s[is_held], Pose(poses.position_m[is_held], poses.rotation[is_held]))
        _show(tool, own_s, is_held)
        trees.append(tool)
    return trees


def _instrument_outline_m(seen: SeenInstrument, first: Node) -> Array:
    if seen.performance is None:
        outline_m, first.extras = np.array(first.extras["outline_m"]), {}
        return outline_m
    station = seen.performance.station
    places_m = np.array(
        [station.pose.position_m, *(placed.pose.position_m for placed in station.pieces.values())]
    )
    return np.add([places_m.min(axis=0), places_m.max(axis=0)], [(-0.6, -0.3, 0), (0.6, 0.5, 0.5)])


def _cursor_node(sights: Sights) -> Node:
    profile_m = max(sights.cursor.radius_m, 1e-4) * circle(np.linspace(-np.pi / 2, np.pi / 2, 9))[:, :2]
    node, is_seen = (
        Node(
            "cursor",
            meshes=[lathe(profile_m, Material("cursor", hex_color(sights.cursor.color), roughness=0.4), 16)],
        ),
        ~np.isnan(sights.cursor_m[:, 0]),
    )
    node.tracks["translation"] = Track(*thinned(sights.time_s[is_seen], sights.cursor_m[is_seen], _TOLERANCE))
    _show(node, sights.time_s, is_seen)
    return node


def _move(node: Node, time_s: Array, poses: Pose) -> None:
    turns = poses.rotation.astype(float)
    turns[1:] *= np.cumprod(np.where((turns[1:] * turns[:-1]).sum(axis=1) < 0, -1, 1))[:, None]
    node.tracks["translation"] = Track(*thinned(time_s, poses.position_m, _TOLERANCE))
    node.tracks["rotation"] = Track(*thinned(time_s, turns, 10 * _TOLERANCE))


def _during(life: range, time_s: Array) -> Array:
    return np.isin(np.arange(len(time_s)), life)


def _show(node: Node, time_s: Array, is_there: Array) -> None:
    if not is_there.all():
        changes = np.flatnonzero(np.diff(is_there)) + 1
        keys_s = np.column_stack([time_s[changes] - TICK_S / 2, time_s[changes]]).ravel()
        sizes = np.column_stack([is_there[changes - 1], is_there[changes]]).ravel()
        node.tracks["scale"] = Track(keys_s, np.outer(np.where(sizes, 1.0, 1e-6), np.ones(3)))
