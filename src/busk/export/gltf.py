"""glTF 2.0's binary format. This is the only place where y is up."""

import hashlib
import json
import struct
from collections import defaultdict
from typing import Any

import numpy as np

from busk.core.errors import BuskError
from busk.core.mesh import Material, Mesh, Texture, merge
from busk.core.pose import NO_TURN, invert, rotate
from busk.core.units import Array
from busk.export.gltf_materials import Json, material_entry, without_empties
from busk.export.grains import grained
from busk.export.stage.keys import unflipped
from busk.export.stage.nodes import Channel, Node, Skin, Track

COMPONENT_TYPES = {"uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}
ELEMENT_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
VERTICES, INDICES = 34962, 34963  # what a buffer view is for
STILL = 1e-5  # a track that moves less than this, in metres or in a quaternion's components, is left out
_PLACE_BITS, _DIRECTION_BITS = 15, 8  # that a coarse mesh keeps, of its size and of a unit vector


def encode_glb(
    roots: list[Node], duration_s: float, extras: Json | None = None, *, is_coarse: bool = False
) -> bytes:
    """One scene of these trees, with all their tracks in one animation of at least this length.

    Coarse meshes are rounded so that they compress, and are only for our own viewer.
    """
    document = _Document([node for root in roots for node in root.walk()], is_coarse)
    document.hold(roots[0], duration_s)
    return document.pack(roots, extras or {})


class _Document:
    def __init__(self, nodes: list[Node], is_coarse: bool) -> None:
        self._is_coarse = is_coarse
        self._tables: dict[str, list[Json]] = defaultdict(list)
        self._animation: Json = {"name": "take", "channels": [], "samplers": []}
        self._binary = bytearray()
        self._nodes = {node: index for index, node in enumerate(nodes)}
        self._materials: dict[Material, int] = {}
        self._known: dict[object, int] = {}  # accessors, images and textures, by their content
        self._meshes: dict[int, int] = {}
        self._clocks: dict[int, tuple[int, Array, Array]] = {}
        for node in nodes:
            self._add("nodes", self._node(node))

    def hold(self, node: Node, duration_s: float) -> None:
        """Keep a still node still until the end, so that the animation lasts even if nothing moves."""
        time_s = np.array([0.0, max(duration_s, 0.001)])
        self._animate(node, "translation", Track(time_s, np.tile(node.pose.position_m, (2, 1))))

    def pack(self, roots: list[Node], extras: Json) -> bytes:
        extensions = {name for entry in self._tables["materials"] for name in entry.get("extensions", ())}
        root = {
            "asset": {"version": "2.0", "generator": "busk"},
            "extensionsUsed": sorted(extensions),
            "scene": 0,
            "scenes": [without_empties({"nodes": [self._nodes[node] for node in roots], "extras": extras})],
            "animations": [self._animation],
            "buffers": [{"byteLength": len(self._binary)}],
            **self._tables,
        }
        try:
            text = json.dumps(without_empties(root), separators=(",", ":"), allow_nan=False).encode()
        except ValueError:  # as from the replay of a damaged live take
            raise BuskError(
                "Something in this take has no finite place, so it cannot be drawn. "
                "Write its sound alone, or an earlier part with --to."
            ) from None
        text += b" " * (-len(text) % 4)
        header = struct.pack("<4sII", b"glTF", 2, 28 + len(text) + len(self._binary))
        text_header = struct.pack("<I4s", len(text), b"JSON")
        binary_header = struct.pack("<I4s", len(self._binary), b"BIN\0")
        return b"".join([header, text_header, text, binary_header, self._binary])

    def _add(self, table: str, entry: Json) -> int:
        self._tables[table].append(entry)
        return len(self._tables[table]) - 1

    def _node(self, node: Node) -> Json:
        # A moving node rests at its first key, so that a viewer with no animation shows a seated player.
        rest: dict[Channel, Array] = {"translation": node.pose.position_m, "rotation": node.pose.rotation}
        for channel, track in node.tracks.items():
            if not node.keeps_pose:
                rest[channel] = track.values[0]
            if node.keeps_pose or abs(track.values - track.values[0]).max() > STILL:
                self._animate(node, channel, track)
        entry: Json = {
            "name": node.name,
            "children": [self._nodes[child] for child in node.children],
            "extras": node.extras,
        }
        if node.meshes:
            entry["mesh"] = self._mesh(node)
        if node.skin:
            entry["skin"] = self._skin(node.skin)
        else:  # a skinned node may have no transform of its own
            entry |= {channel: converted(channel, value).tolist() for channel, value in rest.items()}
        return without_empties(entry)

    def _mesh(self, node: Node) -> int:
        if id(node.meshes) not in self._meshes:
            primitives = [self._primitive(grained(mesh)) for mesh in merge(node.meshes)]
            self._meshes[id(node.meshes)] = self._add("meshes", {"name": node.name, "primitives": primitives})
        return self._meshes[id(node.meshes)]

    def _primitive(self, mesh: Mesh) -> Json:
        attributes = {"POSITION": _y_up(mesh.positions_m)}
        if not mesh.material.is_sheet:  # with no normals, a viewer shades each facet as it lies
            attributes["NORMAL"] = _y_up(mesh.normals)
        if mesh.tangents is not None:
            attributes["TANGENT"] = np.insert(_y_up(mesh.tangents), 3, 1, axis=1)
        if self._is_coarse:
            size_m = float(np.ptp(mesh.positions_m, axis=0).max()) or 1.0
            steps = {"POSITION": 2.0 ** (round(np.log2(size_m)) - _PLACE_BITS)}
            attributes = {
                name: np.rint(data / (step := steps.get(name, 2.0**-_DIRECTION_BITS))) * step + 0
                for name, data in attributes.items()
            }
        if mesh.uvs is not None:
            attributes["TEXCOORD_0"] = mesh.uvs.astype(np.float32)
        if mesh.tints is not None:
            attributes["COLOR_0"] = _fixed(np.insert(mesh.tints.clip(0, 1), 3, 1, axis=1), np.uint16)
        if mesh.bones is not None and mesh.weights is not None:
            weights = _fixed(mesh.weights, np.uint8)
            weights[np.arange(len(weights)), weights.argmax(axis=1)] += 255 - weights.sum(1, dtype=np.uint8)
            bones = (mesh.bones * (weights > 0)).astype(np.uint8 if mesh.bones.max() < 256 else np.uint16)
            attributes |= {"JOINTS_0": bones, "WEIGHTS_0": weights}
        indices = mesh.triangles.reshape(-1, 1).astype(np.uint16 if len(mesh.normals) < 65535 else np.uint32)
        morphs_m = [] if mesh.morphs_m is None else [_y_up(morph_m) for morph_m in mesh.morphs_m]
        entry = {
            "attributes": {
                name: self._accessor(
                    data, VERTICES, normalized=name in ("COLOR_0", "WEIGHTS_0"), bounded=name == "POSITION"
                )
                for name, data in attributes.items()
            },
            "indices": self._accessor(indices, INDICES),
            "material": self._material(mesh.material),
            "targets": [{"POSITION": self._accessor(each, VERTICES, bounded=True)} for each in morphs_m],
        }
        return without_empties(entry)

    def _material(self, material: Material) -> int:
        if material not in self._materials:
            self._materials[material] = self._add("materials", material_entry(material, self._texture))
        return self._materials[material]

    def _texture(self, texture: Texture) -> int:
        if texture.image not in self._known:
            kind = "image/png" if texture.image.startswith(b"\x89PNG") else "image/jpeg"
            image = {"bufferView": self._view(texture.image), "mimeType": kind}
            self._known[texture.image] = self._add("images", image)
        if texture not in self._known:
            sampler = self._add("samplers", {"wrapS": texture.wraps[0], "wrapT": texture.wraps[1]})
            entry = {"source": self._known[texture.image], "sampler": sampler}
            self._known[texture] = self._add("textures", entry)
        return self._known[texture]

    def _skin(self, skin: Skin) -> int:
        back = invert(
            _y_up(np.tile(NO_TURN, (len(skin.bones), 1)) if skin.rotations is None else skin.rotations)
        )
        columns = np.tile(np.eye(4, dtype=np.float32), (len(skin.bones), 1, 1))
        columns[:, :3, :3], columns[:, 3, :3] = (
            rotate(back[:, None], np.eye(3)),
            -rotate(back, _y_up(skin.joints_m)),
        )
        unbind = columns.reshape(-1, 16)
        joints = [self._nodes[bone] for bone in skin.bones]
        entry = {"joints": joints, "skeleton": joints[0], "inverseBindMatrices": self._accessor(unbind)}
        return self._add("skins", entry)

    def _animate(self, node: Node, channel: Channel, track: Track) -> None:
        clock, is_distinct, _ = self._clock(track.time_s)
        values = converted(channel, track.values[is_distinct])
        if channel == "rotation":
            values = _fixed(unflipped(values), np.int16)
        elif channel == "weights":
            values = _fixed(values.reshape(-1, 1), np.int16)
        samplers = self._animation["samplers"]
        samplers.append(
            {"input": clock, "output": self._accessor(values, normalized=values.dtype == np.int16)}
        )
        target = {"node": self._nodes[node], "path": channel}
        self._animation["channels"].append({"sampler": len(samplers) - 1, "target": target})

    def _clock(self, time_s: Array) -> tuple[int, Array, Array]:
        """The accessor of these times, and which of them differ in single precision, as keys must.

        The array is kept with them so that its id cannot be reused.
        """
        if id(time_s) not in self._clocks:
            rounded_s = time_s.astype(np.float32)
            is_distinct = np.diff(rounded_s, prepend=-1) > 0
            accessor = self._accessor(rounded_s[is_distinct, None], bounded=True)
            self._clocks[id(time_s)] = accessor, is_distinct, time_s
        return self._clocks[id(time_s)]

    def _accessor(self, data: Array, use: int = 0, *, normalized: bool = False, bounded: bool = False) -> int:
        """The same numbers are stored once, so players of one build share a figure, and violins a violin."""
        content = data.tobytes()
        key = hashlib.sha256(content).digest(), data.dtype.name, data.shape, use, normalized, bounded
        if key in self._known:
            return self._known[key]
        entry: Json = {
            "bufferView": self._view(content, use),
            "componentType": COMPONENT_TYPES[data.dtype.name],
            "type": ELEMENT_TYPES[data.shape[1]],
            "count": len(data),
        }
        if normalized:
            entry["normalized"] = True
        if bounded:
            entry |= {"min": data.min(axis=0).tolist(), "max": data.max(axis=0).tolist()}
        return self._known.setdefault(key, self._add("accessors", entry))

    def _view(self, content: bytes, use: int = 0) -> int:
        view = {"buffer": 0, "byteOffset": len(self._binary), "byteLength": len(content)}
        self._binary += content + bytes(-len(content) % 4)
        return self._add("bufferViews", view | ({"target": use} if use else {}))


def _y_up(vectors: Array) -> Array:
    """(x, y, z) becomes (x, z, -y); a quaternion's w stays."""
    turned: Array = vectors[..., [0, 2, 1, 3][: vectors.shape[-1]]].astype(np.float32)
    turned[..., 2] *= -1
    return turned


def converted(channel: Channel, values: Array) -> Array:
    if channel == "weights":
        return values
    values = _y_up(values)
    if channel == "rotation":
        values /= np.sqrt(np.einsum("...i,...i", values, values))[..., None]
    return abs(values) if channel == "scale" else values


def _fixed(values: Array, kind: type[np.integer[Any]]) -> Array:
    return np.asarray(np.rint(values * np.iinfo(kind).max), kind)
