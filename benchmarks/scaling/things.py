"""Models, scenes, figures and meshes of any size."""

import json
import struct

import numpy as np
from made_up_figures import NAMES, glb, hanim


def model(n_masses):
    """A chain written out link by link, with a parameter and a part for every ten masses."""
    lines = ["busk model 1", "model bead", "mass a mass_kg=1", "end", "ground m0"]
    for n in range(1, n_masses + 1):
        if n % 10 == 1:
            lines += [f"parameter k{n // 10} = {1000 + n}", f"part p{n} bead"]
            lines.append(f"spring t{n} p{n}.a m{n - 1} stiffness_n_per_m=10")
        lines.append(f"mass m{n} mass_kg=0.01")
        lines.append(f"spring s{n} m{n - 1} m{n} stiffness_n_per_m=2 * k{(n - 1) // 10}")
    return "\n".join([*lines, "pickup out m1\n"])


def membrane(n_masses):
    keys = f"tension_n_per_m=10 density_kg_per_m2=1 size_m=[1, 1] masses={round(n_masses**0.5)}"
    return f"busk model 1\nmembrane a {keys}\npickup out a(0.3, 0.4)\n"


def mdl(n_masses):
    lines = ["@m0 ground 0"]
    for n in range(1, n_masses + 1):
        if n % 10 == 1:
            lines += [f"@K{n // 10} param 0.01", f"@s{n} string 5 1 0.1 0.001 0.0001 0 0"]
            lines.append(f"@c{n} contact [@s{n} 0.3] @m{n - 1} 0.02 0.01")
        lines += [f"@m{n} mass 1 [{n} 0 0] 0", f"@l{n} springDamper @m{n - 1} @m{n} K{(n - 1) // 10} 0.001"]
    return "\n".join([*lines, "@out1 posOutput @m1\n"])


def equations(n_lines):
    """An element whose every line uses the one before it."""
    lines = "".join(f"v{n + 1} = 0.5 * v{n} + max(stretch, {n}) * v{n}[-1]\n" for n in range(n_lines))
    element = f"element long k=1\nv0 = k * stretch\n{lines}force = v{n_lines}\nend\n"
    return f"busk model 1\n{element}ground a\nmass b mass_kg=1\nlong c a b\npickup out b\n"


def expression(n_terms):
    return " + ".join(f"{n}.5 * sin(x - {n})^2" for n in range(n_terms))


def scene(n_pieces):
    """Each player has ten drums, and there are two objects to a drum."""
    tables = ["version = 1"]
    tables += [f"[players.p{n}]\nposition_m = [{3 * n}, 0, 0]" for n in range(-(-n_pieces // 10))]
    for n in range(n_pieces):
        place = f"position_m = [{0.1 * (n % 10) - 0.5:.1f}, 0.6, {0.6 + 0.03 * (n % 10):.2f}]"
        tables.append(f'[pieces.t{n}]\nkind = "tom"\nplayer = "p{n // 10}"\n{place}')
        tables.append(f'[objects.b{n}]\nkind = "box"\nposition_m = [{0.3 * n:.1f}, 3, 0]')
        tables.append(f'[objects.c{n}]\nkind = "ball"\non = "b{n}"')
    return "\n".join(tables)


def drummers(n_players):
    return "version = 1\n" + "".join(
        f"[players.p{n}]\nposition_m = [{2.5 * (n % 4)}, {2.5 * (n // 4)}, 0]\n"
        f'[pieces.s{n}]\nkind = "snare"\nplayer = "p{n}"\nposition_m = [0, 0.56, 0.71]\n'
        for n in range(n_players)
    )


def _surface(n_triangles):
    side = round((n_triangles / 2) ** 0.5) + 1
    x, y = np.indices((side, side)).reshape(2, -1) / side
    corners = np.arange(side * side).reshape(side, side)[:-1, :-1].ravel()
    triangles = corners[:, None] + [0, 1, side, 1, side + 1, side]
    return np.column_stack([x, y, np.sin(9 * x) * y]) / 10, triangles.reshape(-1, 3)


def obj(n_triangles):
    points, triangles = _surface(n_triangles)
    lines = ["v {:.5f} {:.5f} {:.5f}\n".format(*point) for point in points.tolist()]
    return "".join(lines + ["f {} {} {}\n".format(*face) for face in (triangles + 1).tolist()])


def x3d(n_triangles):
    """The tests' stick figure, with a shape for every thousand triangles."""
    points, triangles = _surface(1000)
    index = " ".join("{} {} {} -1".format(*face) for face in triangles.tolist())
    faces = f"<IndexedFaceSet coordIndex='{index}'><Coordinate point='{' '.join(map(str, points.flat))}'/>"
    shapes = f"<Shape>{faces}</IndexedFaceSet></Shape>" * (n_triangles // 1000)
    return hanim("xml").replace("<HAnimSegment>", f"<HAnimSegment>{shapes}", 1)


def figure_glb(n_triangles):
    """The same, with as many copies of its skinned mesh as it takes, and a loose bone for each."""
    data = glb(NAMES["mixamo"])
    stop = 20 + int.from_bytes(data[12:16], "little")
    root = json.loads(data[20:stop])
    n_copies = n_triangles // (root["accessors"][4]["count"] // 3)
    root["meshes"][0]["primitives"] *= n_copies
    root["nodes"][1]["children"] += range(len(root["nodes"]), len(root["nodes"]) + n_copies)
    root["nodes"] += [{"name": f"Hair{n}"} for n in range(n_copies)]
    text = json.dumps(root).encode()
    text += b" " * (-len(text) % 4)
    head = struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text) + len(data) - stop, len(text), b"JSON")
    return head + text + data[stop:]
