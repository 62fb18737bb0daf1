"""A rigged humanoid in a GLB, a VRM or a .gltf file. Animations are left out, and shape keys fixed."""

import base64
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from busk.body.figures.armature import Armature, as_picture, face_normals, hex_colour, rigid, strongest
from busk.core.errors import BuskError
from busk.core.gltf_file import GltfFile
from busk.core.mesh import Material, Mesh, Texture
from busk.core.nesting import DEEPEST
from busk.core.pose import Pose, unit
from busk.core.text import printable
from busk.core.units import Array

Json = dict[str, Any]

_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_PACKED = {"KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"}
_KNOWN = {"KHR_texture_transform", "KHR_materials_unlit", "KHR_mesh_quantization", "EXT_texture_webp"}
_WRAPS = (10497, 33071, 33648)  # repeat, clamp and mirror


def read_gltf(data: bytes, path: Path) -> Armature:
    return _Reader(data, Armature(path=path)).read()


class _Mapping(NamedTuple):
    """How a texture lies on a mesh, as KHR_texture_transform gives it."""

    uv_set: int
    offset: tuple[float, ...]
    turn_rad: float
    scale: tuple[float, ...]

    def applied(self, uvs: Array) -> Array:
        cos, sin = np.cos(self.turn_rad), np.sin(self.turn_rad)
        return np.asarray((uvs * self.scale) @ np.array([[cos, -sin], [sin, cos]]) + self.offset, np.float32)


def _mapping(reference: Json) -> _Mapping:
    transform = reference.get("extensions", {}).get("KHR_texture_transform", {})
    return _Mapping(
        int(transform.get("texCoord", reference.get("texCoord", 0))),
        tuple(map(float, transform.get("offset", (0, 0)))),
        float(transform.get("rotation", 0)),
        tuple(map(float, transform.get("scale", (1, 1)))),
    )


class _Reader:
    def __init__(self, data: bytes, armature: Armature) -> None:
        self._armature, self._file = armature, GltfFile(data, self._fetch)
        self._root, self._material = self._file.root, cache(self._read_material)
        self._bones: dict[int, int] = {}  # by node

    def read(self) -> Armature:
        armature, nodes = self._armature, self._root.get("nodes", [])
        for name in sorted(set(self._root.get("extensionsRequired", ())) - _KNOWN):
            if name in _PACKED:
                raise BuskError(
                    f"{armature.path}: its meshes are packed with {name}. Export it uncompressed."
                )
            armature.remarks.append(
                f"{armature.path} needs {printable(name, most=60)}, which busk lacks, so it may look wrong."
            )
        children = {child for node in nodes for child in node.get("children", ())}
        scenes = self._root.get("scenes") or [{"nodes": [n for n in range(len(nodes)) if n not in children]}]
        for index in scenes[self._root.get("scene", 0)].get("nodes", ()):
            self._visit(index, -1, 0)
        for index, bone in self._bones.items():
            for primitive in (
                self._root["meshes"][nodes[index]["mesh"]]["primitives"] if "mesh" in nodes[index] else ()
            ):
                self._add(primitive, nodes[index], bone)
        armature.roles = {
            role: self._bones[node] for role, node in self._vrm_roles().items() if node in self._bones
        }
        return armature

    def _visit(self, index: int, parent: int, depth: int) -> None:
        if depth > DEEPEST or index in self._bones:
            raise BuskError(
                f"{self._armature.path}: its nodes nest over {DEEPEST} deep, or in a circle. Export it again."
            )
        node, outer = self._root["nodes"][index], self._armature.rests[parent] if parent >= 0 else np.eye(4)
        self._bones[index] = bone = self._armature.add_bone(
            str(node.get("name", "")), parent, outer @ _matrix(node)
        )
        for child in node.get("children", ()):
            self._visit(child, bone, depth + 1)

    def _vrm_roles(self) -> dict[str, int]:
        extensions = self._root.get("extensions", {})
        listed = extensions.get("VRM", {}).get("humanoid", {}).get("humanBones", [])
        named = extensions.get("VRMC_vrm", {}).get("humanoid", {}).get("humanBones", {})
        return {each["bone"]: each.get("node") for each in listed} | {
            k: v.get("node") for k, v in named.items()
        }

    def _add(self, primitive: Json, node: Json, bone: int) -> None:
        attributes, read = primitive["attributes"], self._file.accessor
        if (mode := primitive.get("mode", _TRIANGLES)) < _TRIANGLES or "POSITION" not in attributes:
            return
        n_corners = self._root["accessors"][primitive.get("indices", attributes["POSITION"])]["count"]
        self._armature.count(max(n_corners // 3 if mode == _TRIANGLES else n_corners - 2, 0))
        order = (
            read(primitive["indices"])[:, 0].astype(int) if "indices" in primitive else np.arange(n_corners)
        )
        # Primitives often share all of a body's vertices, and each uses a few.
        used, triangles = np.unique(_triangles(order, mode), return_inverse=True)
        if not len(used):
            return
        mesh = replace(self._mesh(primitive, node, used, triangles.reshape(-1, 3)), **rigid(bone, len(used)))  # type: ignore[arg-type]
        if "skin" not in node or "JOINTS_0" not in attributes:
            self._armature.add_mesh(mesh, self._armature.rests[bone])
            return
        sets = [n for n in range(4) if f"JOINTS_{n}" in attributes]
        joints, weights = strongest(
            *(
                np.hstack([read(attributes[f"{kind}_{n}"])[used] for n in sets])
                for kind in ("JOINTS", "WEIGHTS")
            )
        )
        joints = np.where(weights > 0, joints, 0).astype(int)
        bones, matrices = self._skin(self._root["skins"][node["skin"]])
        blended = np.einsum("vk,vkij->vij", weights, matrices[joints])
        self._armature.add_mesh(replace(mesh, bones=bones[joints], weights=weights), blended)

    def _mesh(self, primitive: Json, node: Json, used: Array, triangles: Array) -> Mesh:
        """Of the `used` vertices, with each shape key at the weight that the file gives it."""
        weights = node.get("weights", self._root["meshes"][node["mesh"]].get("weights", ()))
        layers = [(1, primitive["attributes"]), *zip(weights, primitive.get("targets", ()), strict=False)]

        def column(name: str, width: int) -> Array | None:
            if name not in primitive["attributes"]:
                return None
            own = [(weight, layer[name]) for weight, layer in layers if weight and name in layer]
            parts = (float(weight) * self._file.accessor(n)[used][:, np.arange(width)] for weight, n in own)
            return np.asarray(sum(parts), float)

        material, mapping = self._material(primitive.get("material"))
        positions, normals = np.asarray(column("POSITION", 3)), column("NORMAL", 3)
        uvs = column(f"TEXCOORD_{mapping.uv_set}", 2) if material.textures else None
        return Mesh(
            # With no normals, it must be shaded facet by facet.
            material=replace(
                material, textures=() if uvs is None else material.textures, is_sheet=normals is None
            ),
            positions_m=positions,
            normals=face_normals(positions, triangles)[1] if normals is None else normals,
            triangles=triangles,
            tints=column("COLOR_0", 3),
            uvs=None if uvs is None else mapping.applied(uvs),
        )

    def _skin(self, skin: Json) -> tuple[Array, Array]:
        """Its joints' bones, and what each does to its vertices at rest."""
        bones = np.array([self._bones[joint] for joint in skin["joints"]])
        matrices = np.array(self._armature.rests)[bones]
        if "inverseBindMatrices" in skin:
            unbind = self._file.accessor(skin["inverseBindMatrices"])[: len(bones)]
            matrices = matrices @ unbind.reshape(-1, 4, 4).transpose(0, 2, 1)
        return bones, matrices

    def _read_material(self, index: int | None) -> tuple[Material, _Mapping]:
        """A mesh of ours has one mapping, so a texture that is laid otherwise than the first is left out."""
        entry: Json = (  # glTF's default is a white metal, which is dark with nothing to mirror
            {"pbrMetallicRoughness": {"metallicFactor": 0}}
            if index is None
            else self._root["materials"][index]
        )
        surface, mode = entry.get("pbrMetallicRoughness", {}), entry.get("alphaMode")
        *colour, alpha = _shares(surface.get("baseColorFactor", (1, 1, 1, 1)), 4)
        linear, is_unlit = np.array(colour), "KHR_materials_unlit" in entry.get("extensions", {})
        slots = {**surface, **entry}
        names = ("baseColor", "metallicRoughness", "normal", "occlusion", "emissive")
        given = {name: slots[f"{name}Texture"] for name in names if f"{name}Texture" in slots}
        mapping = _mapping(next(iter(given.values()), {}))
        textures = (self._texture(name, each) for name, each in given.items() if _mapping(each) == mapping)
        red, green, blue = _shares(entry.get("emissiveFactor", (0, 0, 0)), 3)
        roughness, metallic = _shares(
            [surface.get(f"{name}Factor", 1) for name in ("roughness", "metallic")], 2
        )
        material = Material(
            name=str(entry.get("name", f"figure{index or ''}")),
            color=hex_colour(
                np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
            ),
            roughness=1.0 if is_unlit else roughness,
            metallic=0.0 if is_unlit else metallic,
            opacity=alpha if mode == "BLEND" else 1.0,
            textures=tuple(filter(None, textures)),
            emissive=(red, green, blue),
            is_two_sided=bool(entry.get("doubleSided")),
            is_blended=mode == "BLEND",
            # A mask cuts at the texture's alpha times the factor's.
            cutoff=float(np.clip(entry.get("alphaCutoff", 0.5) / max(alpha, 1e-6), 0, 2))
            if mode == "MASK"
            else None,
        )
        return material, mapping

    def _texture(self, slot: str, reference: Json) -> Texture | None:
        texture = self._root["textures"][reference["index"]]
        source = texture.get(
            "source", texture.get("extensions", {}).get("EXT_texture_webp", {}).get("source")
        )
        image = {} if source is None else self._root["images"][source]
        data = (
            self._file.view(image["bufferView"])
            if "bufferView" in image
            else self._fetch(image.get("uri", ""))
        )
        sampler = self._root["samplers"][texture["sampler"]] if "sampler" in texture else {}
        across, down = (
            sampler[key] if sampler.get(key) in _WRAPS else _WRAPS[0] for key in ("wrapS", "wrapT")
        )
        return Texture(slot, picture, (across, down)) if (picture := as_picture(bytes(data))) else None

    def _fetch(self, address: str) -> bytes:
        if address.startswith("data:"):
            return base64.b64decode(address.partition(",")[2])
        found = self._armature.follow([address] if address else [])
        return found[1] if found else b""


def _shares(numbers: Any, count: int) -> list[float]:
    """Each from 0 to 1."""
    if len(numbers) != count:
        raise ValueError(f"a material has {len(numbers)} numbers where it needs {count}")
    return [min(max(each * 1.0, 0.0), 1.0) for each in numbers]


def _triangles(order: Array, mode: int) -> Array:
    if mode == _TRIANGLES:
        return order[: len(order) // 3 * 3].reshape(-1, 3)
    at = np.arange(max(len(order) - 2, 0))
    places = (0 * at, at + 1, at + 2) if mode == _FAN else (at, at + 1 + at % 2, at + 2 - at % 2)
    return np.asarray(order[np.column_stack(places)])


def _matrix(node: Json) -> Array:
    if "matrix" in node:
        return np.array(node["matrix"], float).reshape(4, 4).T
    matrix = np.eye(4)
    matrix[:3, :3] = Pose(rotation=unit(node.get("rotation", (0, 0, 0, 1)))).matrix() * node.get("scale", 1)
    matrix[:3, 3] = node.get("translation", 0)
    return matrix
