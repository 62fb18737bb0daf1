"""A violin and its bow, from a maker's usual measurements, in millimetres until they are returned.

The origin is the top of the bridge. The strings run along +y, with the E string at +x.
"""

from dataclasses import replace

import numpy as np

from busk.core.mesh import Grain, Material, Mesh, merge, place
from busk.core.pose import Pose, X, turn, unit
from busk.core.shapes import axes_along, box, circle, lathe, loft, rod
from busk.core.units import Array
from busk.instruments.looks.curved import faired, surface, tube

HAIR_M = 0.64
BRIDGE_RADIUS_M = 0.042
STRING_RAD = 0.27  # from one string to the next, around the bridge's curve

VARNISH = Material("varnish", "#a45d32", roughness=0.36, clearcoat=1.0, grain=Grain("spruce", (5, 0, 5)))
FLAMED = replace(VARNISH, grain=Grain("flame", (2, 0, 2), (0, 2.5, 0)))  # the back and the ribs are maple
EBONY = Material("ebony", "#141212", roughness=0.55)
_HOLE = replace(EBONY, name="hole", roughness=1.0)
BARE_MAPLE = Material("bare_maple", "#e0bd88", roughness=0.6)
PERNAMBUCO = Material("pernambuco", "#6e2412", roughness=0.35, clearcoat=1.0)
HAIR = Material("hair", "#efe6cf", roughness=0.9)
SILVER = Material("silver", "#d8d8d8", roughness=0.3, metallic=1.0)

_TAIL, _NECK, _RIBS, _ARCH, _BRIDGE = -161.0, 195.0, 31.0, 15.0, 33.0
_USUAL_M = 0.328  # from the bridge to the nut
_TILT_RAD = 0.125  # of the body from the strings
# Half of the outline as (y, half width): the lower bout, the waist and the upper bout, which meet at corners.
_BOUTS = (
    (
        (-161, 0),
        (-158, 32),
        (-148, 64),
        (-130, 89),
        (-106, 102),
        (-82, 103),
        (-58, 95),
        (-40, 86),
        (-28, 85),
        (-18, 91),
    ),
    ((-18, 91), (-13, 90), (-11, 74), (-3, 63), (12, 56), (34, 54), (52, 57), (61, 64), (64, 77), (69, 79)),
    ((69, 79), (78, 73), (90, 72), (108, 79), (130, 84), (154, 79), (175, 62), (190, 34), (195, 0)),
)
_WITHOUT_CORNERS = (
    (-161, 1),
    (-148, 64),
    (-125, 91),
    (-90, 101),
    (-50, 84),
    (0, 59),
    (35, 53),
    (70, 62),
    (130, 82),
    (175, 60),
    (195, 1),
)
# Each is x, y and a half width.
_F_HOLE = (
    (58, -38, 0.6),
    (50, -42, 1.0),
    (43, -32, 2.6),
    (39, -14, 3.4),
    (37, 2, 3.4),
    (35, 18, 2.8),
    (31, 32, 1.8),
    (25, 37, 0.8),
    (21, 33, 0.5),
)


def string_ends_m(index: int, length_m: float) -> Array:
    """Where a string leaves the tailpiece, crosses the bridge and the nut, and meets its peg. The E is 0."""
    side, nut = 1.5 - index, 1000 * length_m
    x, z = 1000 * BRIDGE_RADIUS_M * circle(np.pi / 2 - side * STRING_RAD)[:2] - (0, 1000 * BRIDGE_RADIUS_M)
    peg = nut + (30, 58, 44, 16)[index]
    ends = [
        (9 * side, -55, z - 17),
        (x, 0, z),
        (5.5 * side, nut, z / 4),
        (3 * side, peg, _pegbox_z(peg - nut)),
    ]
    return np.asarray(np.divide(ends, 1000))


def violin_meshes(length_m: float) -> list[Mesh]:
    tilted = Pose(rotation=turn(X, _TILT_RAD)) @ Pose(np.array([0, 0, -_BRIDGE - _ARCH]))
    return _in_metres([*place([*_body(), *_fittings()], tilted), _bridge(), *_neck(1000 * length_m)])


def family_meshes(length_m: float, neck_scale: float, ribs_m: float, *, has_chin_rest: bool) -> list[Mesh]:
    """A violin of another size. Its neck and its bridge's top grow less than its body, since hands do not."""
    scale, tilted = (
        length_m / _USUAL_M,
        Pose(rotation=turn(X, _TILT_RAD)) @ Pose(np.array([0, 0, -_BRIDGE - _ARCH])),
    )
    ribs, nut = 1000 * ribs_m / scale, 1000 * _USUAL_M
    tailpiece, chin_rest, *gut = _fittings()
    body = place([*_body(ribs), tailpiece, *gut, *[chin_rest] * has_chin_rest], tilted)

    def warped(mesh: Mesh) -> Mesh:
        x, y, z = mesh.positions_m.T
        deep = np.interp(z, (-54, -38, -24, 0), (-(23 + ribs) * scale, -38 * scale - 4, -24 * neck_scale, 0))
        flare = np.where(
            y < 10, np.interp(z, (-38, -8), (0.3 * neck_scale + 0.7 * scale, neck_scale)), neck_scale
        )
        along = scale * np.minimum(y, nut) + neck_scale * np.maximum(y - nut, 0)
        return replace(
            mesh, positions_m=np.column_stack([flare * x, along, np.where(y < 230, deep, neck_scale * z)])
        )

    grown = [replace(mesh, positions_m=scale * mesh.positions_m) for mesh in body]
    return _in_metres([*grown, *map(warped, [_bridge(), *_neck(nut)])])


def bow_meshes() -> list[Mesh]:
    """With the middle of the hair at the origin, and the frog at +x."""
    half = 500 * HAIR_M
    x = np.linspace(-half - 14, half + 62, 24)
    stick = np.column_stack([x, 0 * x, 11 + 11 * ((x + 40) / half) ** 2 / (1 + np.maximum(x, 0) / half)])
    tip = [
        _oblong(-half - a, -half + b, w, z)
        for a, b, w, z in ((24, 0, 5, 0.5), (17, -3, 3.5, 8), (16, 0, 2.6, 22))
    ]
    frog = [_oblong(half + a, half + 46, w, z) for a, w, z in ((0, 6.5, -0.5), (10, 5, 9), (4, 4, 18))]
    return _in_metres(
        [
            tube(stick, np.linspace(2.7, 4.3, len(x)), PERNAMBUCO),
            tube(stick[19:22], 4.6, SILVER),
            rod(stick[-1], stick[-1] + (14, 0, 0.5), 4.2, SILVER),
            loft(tip, PERNAMBUCO),
            loft(frog, EBONY),
            box((half + 4, 0, 1.5), (9, 13.5, 4.5), SILVER),
            box((0, 0, 0.9), (2 * half, 8, 0.6), HAIR),
        ]
    )


def _body(depth: float = _RIBS) -> list[Mesh]:
    y, width = np.concatenate([faired(bout, 5)[:-1] for bout in _BOUTS] + [[_BOUTS[-1][-1]]]).T
    across = np.sin(np.linspace(-np.pi / 2, np.pi / 2, 61))
    x, y = np.maximum(width, 0.5)[:, None] * across, y[:, None] + 0 * across
    top = np.stack([x, y, _arching(x, y)], axis=-1)
    tints = np.add((0.36, 0.28, 0.3), np.sqrt(top[..., 2:] / _ARCH) * (0.64, 0.72, 0.7))
    edge = np.concatenate([top[:, -1], top[-2::-1, 0]])
    inside = (edge - (0, 17, 0)) * (0.965, 0.985, 1) + (0, 17, 0)
    ribs = np.stack([inside, inside - (0, 0, depth)], axis=1)
    return [
        surface(top, VARNISH, tints),
        surface((top * (1, 1, -1) - (0, 0, depth))[::-1], FLAMED, tints[::-1]),
        surface(ribs, FLAMED, np.full(ribs.shape, 0.6)),
        *(tube(edge - (0, 0, z), 1.8, VARNISH, 6) for z in (0.8, depth)),
        tube(inside * (0.985, 0.995, 1) + (0, 0, 0.3), 0.55, EBONY, 4),  # the purfling
        *(mesh for side in (1, -1) for mesh in _f_hole(side)),
    ]


def _arching(x: Array, y: Array) -> Array:
    along = (2 * y - _TAIL - _NECK) / (_NECK - _TAIL)
    outward = np.minimum(abs(x) / np.interp(y, *faired(_WITHOUT_CORNERS, 8).T), 1)
    return np.asarray(_ARCH * np.maximum(1 - along**4, 0) ** 1.5 * np.cos(np.pi / 2 * outward**1.3) ** 2)


def _f_hole(side: int) -> list[Mesh]:
    stem = faired(_F_HOLE, 4)
    normal = unit(np.gradient(stem[:, :2], axis=0))[:, ::-1] * (1, -1)
    patches = [stem[:, None, :2] + np.linspace(-1, 1, 3)[:, None] * (normal * stem[:, 2:])[:, None]]
    for *centre, radius in ((59, -34, 5.0), (21, 31, 3.4)):
        patches.append(circle(np.linspace(0, 2 * np.pi, 17))[:, None, :2] * [[0.01], [radius]] + centre)
    drawn = [np.dstack([side * p[..., 0], p[..., 1], _arching(p[..., 0], p[..., 1]) + 0.4]) for p in patches]
    return [surface(points[::side], _HOLE) for points in drawn]


def _fittings() -> list[Mesh]:
    """The tailpiece and the chin rest."""
    tailpiece = [
        _arched(y, width, z, 7)
        for y, width, z in ((-160, 7, 13), (-125, 9, 21), (-85, 17, 29), (-52, 21, 34))
    ]
    cup = lathe([(0, -6), (22, -6), (31, 3), (32, 8), (29, 9), (18, 5), (0, 3.5)], EBONY, 28)
    return [
        loft(tailpiece, EBONY),
        replace(cup, positions_m=cup.positions_m * (1.25, 0.9, 1) + (-52, -122, 12)),
        rod((0, -158, 11), (0, -162, -15), 1.5, EBONY),
        rod((0, -166, -15), (0, -156, -15), 5, EBONY),
    ]


def _bridge() -> Mesh:
    radius = 1000 * BRIDGE_RADIUS_M - 0.4
    curve = radius * circle(np.pi / 2 + np.linspace(0.55, -0.55, 11))[:, :2] - (0, 1000 * BRIDGE_RADIUS_M)
    outline = np.vstack([curve, [(20, -_BRIDGE - 5), (-20, -_BRIDGE - 5)]])
    return loft(
        [np.insert(outline, 1, side * (0.7 - outline[:, 1] / 22), axis=1) for side in (-1, 1)], BARE_MAPLE
    )


def _neck(nut: float) -> list[Mesh]:
    """With the fingerboard, the pegs and the scroll."""
    neck = [
        _arched(y, width, -8, depth, -1)
        for y, width, depth in ((192, 16, 46), (212, 15.5, 42), (222, 15, 15), (nut, 12, 12))
    ]
    pegbox = [
        _arched(nut + y, width, _pegbox_z(y) + 6, 20, -1) for y, width in ((0, 12), (35, 11.5), (75, 8))
    ]
    angle = np.linspace(0, 4.6 * np.pi, 60)
    spiral = 19 * np.exp(-angle / 8)[:, None] * np.column_stack([np.sin(angle), -np.cos(angle)]) + (
        nut + 80,
        -11,
    )
    meshes = [
        loft([_arched(nut - 270, 21, -5, 9), _arched(nut, 12, -1.2, 7)], EBONY),
        loft([_arched(nut + y, 12, -0.3, 7) for y in (0, 5)], EBONY),
        loft(neck, VARNISH),
        loft(
            [_arched(nut + y, w, _pegbox_z(y) + 6.3, 3, -1) for y, w in ((7, 7.5), (35, 7.2), (66, 5))], _HOLE
        ),
        loft(pegbox, VARNISH),
        *(
            tube(np.insert(spiral, 0, side * (4 + angle), axis=1), 7.5 * np.exp(-angle / 16), VARNISH)
            for side in (1, -1)
        ),
        rod((-21, nut + 80, -11), (21, nut + 80, -11), 3.5, VARNISH),
    ]
    peg = lathe(
        [(0, -12), (3, -12), (3.5, 24), (5.5, 26), (3.5, 28), (9, 33), (11, 39), (8, 46), (0, 48)], EBONY, 14
    )
    for y, side in ((16, -1), (30, 1), (44, -1), (58, 1)):
        flat = replace(peg, positions_m=np.clip(peg.positions_m, (-3.5, -99, -99), (3.5, 99, 99)))
        meshes.append(flat.placed(axes_along((side, 0, 0)), (0, nut + y, _pegbox_z(y) - 3)))
    return [replace(m, tints=np.full(m.normals.shape, 0.55)) if m.material is VARNISH else m for m in meshes]


def _pegbox_z(past_nut: float) -> float:
    return -12 - past_nut / 7


def _arched(y: float, width: float, z: float, depth: float, up: int = 1) -> Array:
    """A section for `loft` along +y, `depth` deep below z. It is rounded on top, or else underneath."""
    across = np.linspace(-1, 1, 9)
    rounded = z - across**2 * width / 4 if up > 0 else z - depth * (1 - 0.6 * across**4)
    flat = z - depth if up > 0 else z
    return np.column_stack([up * width * np.r_[across, 1, -1], np.full(11, y), np.r_[rounded, flat, flat]])


def _oblong(left: float, right: float, half_width: float, z: float) -> Array:
    return np.array(
        [(left, -half_width, z), (right, -half_width, z), (right, half_width, z), (left, half_width, z)]
    )


def _in_metres(meshes: list[Mesh]) -> list[Mesh]:
    return merge(replace(mesh, positions_m=mesh.positions_m / 1000) for mesh in meshes)
