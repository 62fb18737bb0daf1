"""An H-Anim humanoid, of version 1.0 to 2, rigid or skinned."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from busk.body.figures.armature import MOST_NODES, Armature, rigid, strongest
from busk.body.figures.x3d import Element, parse_x3d
from busk.body.figures.x3d_shapes import shape_mesh
from busk.core.errors import BuskError
from busk.core.nesting import DEEPEST
from busk.core.pose import Pose, turn
from busk.core.units import Array

_PLACED = {"Transform", "Joint", "Site", "Humanoid", "Segment"}  # in version 1.0 a segment is a transform
_BRANCHES = ("children", "skeleton", "humanoidBody")


def read_hanim(data: bytes, path: Path) -> Armature:
    reader = _Reader(Armature(path=path, is_hanim=True))
    reader.visit(parse_x3d(data, str(path)), np.eye(4), -1, 0)
    reader.dress()
    return reader.armature


class _Reader:
    def __init__(self, armature: Armature) -> None:
        self.armature, self._n_visits = armature, 0
        self._joints: dict[Element, tuple[int, Array]] = {}  # each one's bone, and what it does to its skin
        self._humanoid: tuple[Element, Array] | None = None
        self._inlines: dict[Path, Element] = {}

    def visit(self, node: Element, outer: Array, bone: int, depth: int) -> None:
        """What no joint carries is scenery, and is left out."""
        self._count(depth)
        if node in self._joints or (node.kind == "Humanoid" and self._humanoid):  # a reference, or another
            return
        matrix = outer @ _matrix(node) if node.kind in _PLACED else outer
        if node.kind == "Joint":
            rest = matrix @ _moved(node.numbers("center", 0, 0, 0))
            bone = self.armature.add_bone("".join(node.texts("name")) or node.label, bone, rest)
            self._joints[node] = bone, matrix
        elif node.kind == "Shape" and bone >= 0 and (found := shape_mesh(node, self.armature)):
            self.armature.add_mesh(replace(found[0], **rigid(bone, len(found[1]))), matrix)  # type: ignore[arg-type]
        elif node.kind == "Humanoid":
            self._humanoid = node, matrix
        for child in self._children(node):
            self.visit(child, matrix, bone, depth + 1)

    def dress(self) -> None:
        """Add the skin, once every joint is known."""
        if self._humanoid is None:
            return
        humanoid, matrix = self._humanoid
        for joint in humanoid.nodes("joints")[:1] if not self._joints else ():  # it is listed nowhere else
            self.visit(joint, matrix, -1, 0)
        if self._joints:
            bones, weights = self._weights(len(humanoid.node("skinCoord").numbers("point")) // 3)
            for part in humanoid.nodes("skin"):
                self._dress(part, matrix, bones, weights, 0)

    def _dress(self, node: Element, matrix: Array, bones: Array, weights: Array, depth: int) -> None:
        self._count(depth)
        shape = node if "geometry" in node.fields else Element("Shape", fields={"geometry": [node]})
        if found := shape_mesh(shape, self.armature):
            mesh, points = found
            if points.max() < len(bones):
                matrices = np.array([own for _, own in self._joints.values()])[bones[points]]
                blended = np.einsum("vk,vkij->vij", weights[points], matrices)
                self.armature.add_mesh(replace(mesh, bones=bones[points], weights=weights[points]), blended)
            else:
                self.armature.add_mesh(replace(mesh, **rigid(0, len(points))), matrix)  # type: ignore[arg-type]
        for child in self._children(node):
            self._dress(child, matrix, bones, weights, depth + 1)

    def _weights(self, n_points: int) -> tuple[Array, Array]:
        """The four strongest at each point. One that no joint claims goes with the root."""
        bones, weights = np.zeros((n_points, 5), int), np.zeros((n_points, 5))
        for joint, (bone, _) in self._joints.items():
            points, shares = joint.numbers("skinCoordIndex").astype(int), joint.numbers("skinCoordWeight")
            shares = np.pad(shares, (0, max(len(points) - len(shares), 0)), constant_values=1)[: len(points)]
            is_there = (points >= 0) & (points < n_points)
            weakest = weights[points[is_there]].argmin(axis=1)
            bones[points[is_there], weakest], weights[points[is_there], weakest] = bone, shares[is_there]
        return strongest(bones, weights)

    def _children(self, node: Element) -> list[Element]:
        if node.kind == "Switch":
            (choice,) = node.numbers("whichChoice", -1).astype(int)
            return node.nodes("children", "choice")[choice : choice + 1] if choice >= 0 else []
        if node.kind == "LOD":
            return node.nodes("children", "level")[:1]
        if node.kind == "Inline" and (found := self.armature.follow(node.texts("url"))):
            if found[0] not in self._inlines:
                self._inlines[found[0]] = parse_x3d(found[1], str(found[0]))
            return [self._inlines[found[0]]]
        return node.nodes(*_BRANCHES)

    def _count(self, depth: int) -> None:
        self._n_visits += 1
        if depth > DEEPEST or self._n_visits > MOST_NODES:
            raise BuskError(
                f"{self.armature.path}: it nests over {DEEPEST} deep, or comes to over {MOST_NODES:,} nodes. "
                "See that it does not include itself."
            )


def _matrix(node: Element) -> Array:
    if not node.fields.keys() & {"translation", "rotation", "scale"}:
        return np.eye(4)
    if node.kind == "Joint" and node.numbers("center", 0, 0, 0).any():  # at rest, however it was saved
        node = replace(node, fields={**node.fields, "rotation": []})
    centre, skew = node.numbers("center", 0, 0, 0), _turned(node.numbers("scaleOrientation", 0, 0, 1, 0))
    scaled = skew @ np.diag([*node.numbers("scale", 1, 1, 1), 1]) @ skew.T
    moved, turned = (
        _moved(node.numbers("translation", 0, 0, 0) + centre),
        _turned(node.numbers("rotation", 0, 0, 1, 0)),
    )
    return np.asarray(moved @ turned @ scaled @ _moved(-centre))


def _moved(offset: Array) -> Array:
    matrix = np.eye(4)
    matrix[:3, 3] = offset
    return matrix


def _turned(axis_and_angle: Array) -> Array:
    matrix, length = np.eye(4), np.linalg.norm(axis_and_angle[:3])
    if length and axis_and_angle[3]:
        matrix[:3, :3] = Pose(rotation=turn(axis_and_angle[:3] / length, axis_and_angle[3])).matrix()
    return matrix
