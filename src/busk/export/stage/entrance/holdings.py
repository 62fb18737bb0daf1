"""What a player holds while playing, found from the stage's nodes, and where it waits for them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from busk.body.walking.gait import outward
from busk.body.walking.posture import Body, Posture, mixed, turning
from busk.core.mesh import Mesh, place
from busk.core.pose import NO_TURN, Pose, X, Y, Z, compose, rotate, unit
from busk.core.shapes import box, rod
from busk.core.units import HANDS, Limb
from busk.export.stage.nodes import Node
from busk.export.stage.posing import local_pose
from busk.instruments.looks.hardware import tripod
from busk.instruments.looks.materials import BLACK_STEEL, RUBBER
from busk.instruments.looks.strung import LEATHER
from busk.scene.station import Station

_SEATED = 0.82  # of the pelvis's standing height
_RACK_M, _RACK_TOP_M = np.array([-0.5, 0.3, 0]), 1.22  # from the player
_TRAY_M = np.array([0.0, 0.5, 0.85])
_ON_THE_FLOOR_M = 0.06


def pose_at(node: Node, time_s: float) -> Pose:
    pose = local_pose(node, np.array([time_s]))
    return Pose(pose.position_m[0], pose.rotation[0])


def is_moved(node: Node) -> bool:
    return bool(node.meshes) and {"translation", "rotation"} <= node.tracks.keys()


def worn(node: Node) -> list[Mesh]:
    """A strap, which has its shape only on its player."""
    return [mesh for mesh in node.meshes if mesh.material is LEATHER]


@dataclass(frozen=True, eq=False)
class Rest:
    pose: Pose  # in the world
    support: list[Mesh]  # likewise
    is_lifted: bool = True  # from there; else it is only tipped


class Holdings:
    """`trees` are one station's, with their own names."""

    def __init__(self, station: Station, body: Body, trees: list[Node]) -> None:
        self.station, self.body = station, body
        (pelvis,) = (tree for tree in trees if tree.name == "pelvis")
        self.bones = {node.name: node for node in pelvis.walk() if node.name in body.skeleton.names}
        self.tools = [
            (hand, node)
            for hand in HANDS
            for node in self.bones[f"hand_{hand[0]}"].children
            if node.meshes and node.name not in self.bones and not node.name.startswith("tip_")
        ]
        self.kit = [tree for tree in trees if tree is not pelvis and not tree.skin]
        pieces = (node for tree in self.kit for node in tree.children if node.name.startswith("piece_"))
        self.instrument = next(filter(is_moved, pieces), None)
        self.bow = next(filter(is_moved, self.instrument.children), None) if self.instrument else None

    def posture(self, time_s: float) -> Posture:
        poses = {name: local_pose(node, np.array([time_s])) for name, node in self.bones.items()}
        bones = {name: np.array(pose.rotation) for name, pose in poses.items()}
        return self.body.posture_of(bones | {"root": np.array(poses["pelvis"].position_m)})

    def is_seated(self, posture: Posture) -> bool:
        height_m = posture["root"][0, 2] - self.station.pose.position_m[2]
        return bool(height_m < _SEATED * self.body.skeleton.joint_m("pelvis")[2])

    def standing_meshes(self) -> Iterator[list[Mesh]]:
        """Those of each node that stays where it is, in the world."""

        def under(node: Node, parent: Pose) -> Iterator[list[Mesh]]:
            if node is not self.instrument and any(each.meshes for each in node.walk()):
                pose = parent @ pose_at(node, 0.0)
                yield place(node.meshes, pose)
                for child in node.children:
                    yield from under(child, pose)

        return (meshes for tree in self.kit for meshes in under(tree, Pose()) if meshes)

    def instrument_rest(self) -> Rest:
        """On a rack at their left; or, if it is played on the floor, stood up where it is."""
        assert self.instrument
        node, floor = self.instrument, self.station.pose
        points_m = np.concatenate([mesh.positions_m for mesh in node.meshes if mesh.material is not LEATHER])
        playing = floor.inverse() @ node.pose
        foot_m = points_m[playing.point(points_m)[:, 2].argmin()]
        if (pivot_m := playing.point(foot_m))[2] < _ON_THE_FLOOR_M:
            along, facing = playing.direction(Y), playing.direction(Z)
            lift = mixed(NO_TURN[None], turning(along, facing, Z, facing)[None], np.array([0.7]))[0]
            rotation = compose(lift, playing.rotation)
            pose, post_m = Pose(pivot_m - rotate(rotation, foot_m), rotation), pivot_m * (1, 1, 0) + 0.16 * Y
            cradle_m = pose.point(foot_m + 0.45 * Y)
        else:
            low_m, high_m = points_m.min(axis=0), points_m.max(axis=0)
            rotation, foot_m = (
                turning(Y, Z, Z - 0.1 * Y, Y),
                np.array([0, low_m[1], (low_m[2] + high_m[2]) / 2]),
            )
            cradle_m = _RACK_M + max(_RACK_TOP_M - (high_m[1] - low_m[1]), 0.14) * Z
            pose, post_m = Pose(cradle_m - rotate(rotation, foot_m), rotation), _RACK_M - 0.15 * Y
        top_m = post_m + (cradle_m[2] + 0.25) * Z
        support = [
            rod(post_m + 0.06 * Z, top_m, 0.008, BLACK_STEEL),
            *tripod(post_m, 0.15, np.pi / 2, 0.06, 0.2),
        ]
        support += [rod(post_m + cradle_m[2] * Z, cradle_m + x_m * X, 0.007, RUBBER) for x_m in (-0.06, 0.06)]
        return Rest(floor @ pose, place(support, floor), is_lifted=bool(pivot_m[2] >= _ON_THE_FLOOR_M))

    def bow_rest(self) -> Pose:
        """It hangs on the right hand's side of the instrument, in whose frame this is."""
        assert self.instrument and self.bow
        points_m = np.concatenate(
            [m.positions_m for m in self.instrument.meshes if m.material is not LEATHER]
        )
        along = unit(np.concatenate([mesh.positions_m for mesh in self.bow.meshes]).mean(axis=0) * X)
        x_m = np.copysign(points_m[:, 0].max() + 0.02, pose_at(self.bow, 0.0).position_m[0])
        return Pose(np.array([x_m, 0.0, 0.0]), turning(along, Z, Y, Z))

    def tool_rest(self, hand: Limb, tool: Node, time_s: float) -> Rest:
        """Laid on whatever is to be struck just ahead of them, or else on a tray."""
        posture, floor = self.posture(time_s), self.station.pose
        playing = Pose(posture[f"{hand} at"][0], posture[f"{hand} turn"][0]) @ pose_at(tool, time_s)
        tips_m = [child.pose.position_m for child in tool.children if child.name.startswith("tip_")]
        tip_m = tips_m[0] if tips_m else np.concatenate([m.positions_m for m in tool.meshes]).mean(axis=0)
        ahead_m = posture["root"][0] + floor.direction((0, 0.5, 0))
        seen = {n.name for tree in self.kit for n in tree.children if any(each.meshes for each in n.walk())}
        near = [t for t in self.station.targets.values() if t.touch == "tip" and f"piece_{t.piece}" in seen]
        target = min(near, key=lambda each: float(np.linalg.norm(each.position_m - ahead_m)), default=None)
        if target and np.linalg.norm(target.position_m - ahead_m) < 0.5:
            on_m, up, support = target.position_m, self.station.pieces[target.piece].pose.direction(Z), []
        else:
            tray = [
                box(_TRAY_M, (0.4, 0.34, 0.012), RUBBER),
                rod(_TRAY_M * (1, 1, 0.1), _TRAY_M, 0.01, BLACK_STEEL),
            ]
            support = place([*tray, *tripod(_TRAY_M * Y, 0.18, np.pi / 2, 0.08, 0.24)], floor)
            on_m, up = floor.point(_TRAY_M + 0.02 * Z), Z
        right = unit(np.cross(on_m - posture["root"][0], up))
        along = unit(np.cross(up, right) - 0.2 * outward(hand) * right)
        was = playing.direction(tip_m)
        rotation = compose(turning(was, Z, along, up), playing.rotation)
        end_m = on_m + 0.5 * np.linalg.norm(tip_m) * along + 0.055 * outward(hand) * right + 0.012 * up
        return Rest(Pose(end_m - rotate(rotation, tip_m), rotation), support)

    def rests(self, time_s: float) -> list[Rest]:
        own = [self.instrument_rest()] if self.instrument else []
        return own + [self.tool_rest(hand, tool, time_s) for hand, tool in self.tools]
