"""A program that reads one mesh with Assimp, from standard input. `meshes.py` runs it.

It has a process of its own because Assimp holds the GIL throughout, and can crash on a damaged file.
For each mesh it writes two counts of bytes, then the vertices and the triangles, as it has them in memory.
"""

import re
import struct
import sys
import tempfile
from pathlib import Path

import assimp_py  # type: ignore[import-untyped]

from busk.core.text import decode

_NOT_GEOMETRY = re.compile(r"^(?![ \t]*(?:v|vt|vn|f)[ \t]).*\n?", re.MULTILINE)


def main(suffix: str) -> None:
    steps = assimp_py.Process_Triangulate | assimp_py.Process_PreTransformVertices
    data = sys.stdin.buffer.read()
    if suffix == ".obj":  # without its materials, which could name any other file
        data = _NOT_GEOMETRY.sub("", decode(data).replace("\\\n", " ")).encode()
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, f"mesh{suffix}")).write_bytes(data)
        scene = assimp_py.import_file(str(path), steps | assimp_py.Process_SortByPType)
    for mesh in scene.meshes:
        if mesh.num_indices == 3 * mesh.num_faces:  # and not lines or points
            vertices, triangles = mesh.vertices.tobytes(), mesh.indices.tobytes()
            sys.stdout.buffer.writelines(
                [struct.pack("=QQ", len(vertices), len(triangles)), vertices, triangles]
            )


if __name__ == "__main__":
    main(sys.argv[1])
