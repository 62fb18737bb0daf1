"""Guitars, hollow or solid, in the frame of `core/stringing.py`. Sizes are usual ones, by eye."""

from dataclasses import replace

import numpy as np

from busk.core.mesh import Grain, Material, Mesh, linear_rgb
from busk.core.shapes import ball, box, circle, loft, rod, slab
from busk.core.stringing import Stringing
from busk.core.units import Array
from busk.instruments.looks.curved import faired, surface, tube
from busk.instruments.looks.materials import CHROME, HOLLOW, LENGTHWISE, MAPLE

FINISH = Material("finish", "#ffffff", roughness=0.35, clearcoat=1.0, grain=Grain("spruce", (4, 0, 4)))
MAHOGANY = Material("mahogany", "#653723", roughness=0.4, clearcoat=1.0, grain=LENGTHWISE)
ROSEWOOD = Material("rosewood", "#3c2a22", roughness=0.6, grain=LENGTHWISE)
BONE = Material("bone", "#efe4c8", roughness=0.35)

TOP_M, BOARD_M = -0.013, -0.0035
# Outlines, anticlockwise from the tail, in millimetres for a string of 645. Each has a cutaway for the hand.
_HOLLOW_OUTLINE = (
    (0, -195), (95, -183), (170, -130), (194, -45), (175, 35), (132, 100), (130, 150), (138, 205), (116, 238),
    (84, 212), (46, 212), (26, 284), (-40, 292), (-108, 274), (-141, 215), (-134, 150), (-132, 100),
    (-175, 35), (-194, -45), (-170, -130), (-95, -183),
)  # fmt: skip
_SOLID_OUTLINE = (
    (0, -140), (85, -135), (148, -95), (160, -25), (135, 40), (112, 95), (130, 160), (126, 225), (100, 240),
    (78, 200), (42, 195), (24, 240), (-30, 240), (-62, 232), (-92, 300), (-122, 285), (-136, 205),
    (-112, 120), (-135, 50), (-160, -25), (-148, -95), (-85, -135),
)  # fmt: skip
_USUAL_M, _INLAYS = 0.645, (3, 5, 7, 9, 12, 15, 17)


def guitar_meshes(stringing: Stringing, pickup: float, colours: tuple[str, str]) -> list[Mesh]:
    """With a `pickup` it is solid. `colours` are those of the top's middle and of its edge."""
    size = (stringing.length_m / _USUAL_M) ** 0.3
    outline_m = size / 1000 * np.array(_SOLID_OUTLINE if pickup else _HOLLOW_OUTLINE, float)
    outline_m[:, 1] += 0.33 * (stringing.length_m - _USUAL_M) * bool(pickup)
    fittings = _electrics(stringing, pickup) if pickup else _sound_hole(stringing)
    return [
        *_body(outline_m, 0.044 if pickup else 0.1, colours, is_bound=not pickup),
        *fittings,
        *_neck(stringing, is_solid=bool(pickup)),
    ]


def pegs_m(stringing: Stringing) -> Array:
    """(n_strings, 3): half of them on each side of the head."""
    count = len(stringing.pitches)
    order, size = np.arange(count), _head_size(stringing)
    along_m = size * (0.05 + 0.04 * np.minimum(order, count - 1 - order))
    return np.column_stack(
        [
            size * 0.022 * np.where(2 * order < count, -1, 1),
            stringing.length_m + along_m,
            -0.003 - 0.2 * along_m,
        ]
    )


def _head_size(stringing: Stringing) -> float:
    return max(stringing.length_m / _USUAL_M, 1.0)


def _body(outline_m: Array, depth_m: float, colours: tuple[str, str], *, is_bound: bool) -> list[Mesh]:
    edge_m = faired(np.vstack([outline_m[-1:], outline_m, outline_m[:2]]), 5)[5:-5]
    shares = np.linspace(1, 1e-3, 8)
    # Each horn is seen whole from the neck's line, so the rings close on that and not on a point.
    spine_m = np.column_stack([0 * edge_m[:, 0], 0.5 * edge_m[:, 1].clip(-0.1, 0.2)])
    top_m = np.insert(spine_m + shares[:, None, None] * (edge_m - spine_m), 2, TOP_M, axis=2)
    middle, rim = map(linear_rgb, colours)
    tints = (middle + shares[:, None, None] ** 4 * (rim - middle)) * np.ones_like(top_m)
    back_m, up = top_m - (0, 0, depth_m), np.tile([0.0, 0.0, 1.0], (top_m[..., 0].size, 1))
    side = linear_rgb("#4a1e10") if is_bound else rim
    ribs_m = np.stack([back_m[0], top_m[0]])
    return [
        replace(surface(top_m, FINISH, tints), normals=up),
        replace(surface(back_m[::-1], FINISH, side * np.ones_like(top_m)), normals=-up),
        surface(ribs_m, FINISH, side * np.ones_like(ribs_m)),
        *(tube(ring_m - (0, 0, 0.001), 0.0018, BONE, 6) for ring_m in (ribs_m if is_bound else ())),
    ]


def _sound_hole(stringing: Stringing) -> list[Mesh]:
    """With the bridge."""
    ring_m, half_m = circle(np.linspace(0, 2 * np.pi, 48, endpoint=False))[:, :2], stringing.bridge_m[-1, 0]
    inlays = (0.06, ROSEWOOD), (0.057, BONE), (0.054, ROSEWOOD), (0.052, MAPLE), (0.048, HOLLOW)
    return [
        *(
            slab(r_m * ring_m + (0, 0.235 * stringing.length_m), TOP_M - 0.001, TOP_M + 0.0003 * (1 + n), m)
            for n, (r_m, m) in enumerate(inlays)
        ),
        box((0, -0.008, TOP_M + 0.004), (0.155, 0.034, 0.008), ROSEWOOD),
        box((0, 0, -0.0035), (2 * half_m + 0.016, 0.003, 0.006), BONE),
        *(ball((x_m, -0.014, TOP_M + 0.009), 0.003, BONE) for x_m in stringing.bridge_m[:, 0]),
    ]


def _electrics(stringing: Stringing, pickup: float) -> list[Mesh]:
    width_m, length_m = 2 * stringing.bridge_m[-1, 0] + 0.022, stringing.length_m
    return [
        box((0, -0.008, TOP_M + 0.002), (width_m, 0.045, 0.004), CHROME),
        *(box((x_m, -0.004, -0.005), (0.008, 0.014, 0.009), CHROME) for x_m in stringing.bridge_m[:, 0]),
        *(
            box((0, share * length_m, TOP_M + 0.003), (width_m, 0.026, 0.007), BONE)
            for share in (pickup - 0.04, 0.255)
        ),
        *(
            rod((x_m, y_m, TOP_M), (x_m, y_m, TOP_M + 0.014), 0.01, CHROME, 16)
            for x_m, y_m in ((0.085, 0.02), (0.108, -0.022))
        ),
    ]


def _neck(stringing: Stringing, *, is_solid: bool) -> list[Mesh]:
    """With the frets, the head and its tuners."""
    length_m, last = stringing.length_m, len(stringing.pitches) - 1
    end_m, heel_m = (
        float(stringing.sounding_m(stringing.highest + 0.7)),
        (0.38 if is_solid else 0.45) * length_m,
    )
    arc, wood, size = (
        circle(np.linspace(np.pi, 0, 11)),
        MAPLE if is_solid else MAHOGANY,
        _head_size(stringing),
    )

    def half_m(y_m: float) -> float:
        return float(stringing.place_m(last, y_m)[0]) + 0.0042

    def section(y_m: float, depth_m: float) -> Array:
        return np.column_stack(
            [half_m(y_m) * arc[::-1, 0], np.full(len(arc), y_m), BOARD_M - 0.005 - depth_m * arc[:, 1]]
        )

    heel_depth_m = 0.03 if is_solid else 0.09
    depths_m = (
        (end_m, 0.006),
        (heel_m - 0.012, heel_depth_m),
        (heel_m + 0.012, heel_depth_m),
        (heel_m + 0.035, 0.02),
        (length_m + 0.01, 0.017),
    )
    board_m = [
        (side * half_m(y_m), y_m) for side, y_m in ((1, end_m), (1, length_m), (-1, length_m), (-1, end_m))
    ]
    head_m = size * np.array(
        [
            (0.022, 0),
            (0.034, 0.035),
            (0.037, 0.155),
            (0, 0.168),
            (-0.037, 0.155),
            (-0.034, 0.035),
            (-0.022, 0),
        ]
    )
    leaning = np.array([[1, 0, 0], [0, 0.98, -0.2], [0, 0.2, 0.98]])
    meshes = [
        loft([section(*each) for each in depths_m], wood),
        slab(board_m, BOARD_M - 0.005, BOARD_M, ROSEWOOD),
        box((0, length_m + 0.002, -0.004), (2 * half_m(length_m), 0.005, 0.008), BONE),
        slab(head_m, -0.022, -0.008, wood).placed(leaning, (0, length_m + 0.003, 0)),
    ]
    for y_m in stringing.sounding_m(np.arange(1, stringing.highest + 1)):
        meshes.append(rod((-half_m(y_m), y_m, BOARD_M), (half_m(y_m), y_m, BOARD_M), 0.0011, CHROME, 6))
    for y_m in stringing.sounding_m(np.array(_INLAYS) - 0.5):
        meshes.append(rod((0, y_m, BOARD_M - 0.001), (0, y_m, BOARD_M + 0.0002), 0.003, BONE, 12))
    for post_m in pegs_m(stringing):
        key_m = post_m + size * np.array([np.sign(post_m[0]) * 0.027, 0, -0.017])
        meshes += [
            rod(post_m - (0, 0, 0.008), post_m + np.array([0, 0, 0.003]), 0.0035 * size, CHROME),
            rod(post_m - (0, 0, 0.017 * size), key_m, 0.002, CHROME, 6),
            ball(key_m, 0.007 * size, CHROME),
        ]
    return meshes
