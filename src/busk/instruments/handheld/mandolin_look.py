"""A teardrop mandolin with an oval hole and a sunburst top. Sizes are those of a usual one, by eye."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from busk.core.mesh import Material, Mesh, linear_rgb, merge
from busk.core.path import Signals
from busk.core.pose import Pose, Z, unit
from busk.core.shapes import ball, box, circle, lathe, loft, rod, slab
from busk.core.units import Array
from busk.instruments.handheld.base import Moving, Strobe
from busk.instruments.looks.materials import CHROME, HOLLOW
from busk.network.network import Figure

LENGTH_M = 0.35  # from the nut to the bridge
N_FRETS = 17
MAGNIFY = 5.0

VARNISH = Material("varnish", "#ffffff", roughness=0.4, clearcoat=1.0)  # coloured by its tints
MAHOGANY = Material("mahogany", "#5a2412", roughness=0.4, clearcoat=1.0)
EBONY = Material("ebony", "#1d1815", roughness=0.6)
IVORY = Material("ivory", "#efe4c8", roughness=0.35)
STEEL = Material("steel_string", "#f2f4f7", roughness=0.35, metallic=0.5)
BRONZE = Material("bronze_string", "#fff0d2", roughness=0.4, metallic=0.5)
CELLULOID = Material("celluloid", "#2fb6c4", roughness=0.25, clearcoat=1.0)

_HALF_WIDTH_M, _SHOULDER_M, _TAIL_M = 0.125, -0.205, 0.122  # of the body
_TOP_M, _BACK_M, _BOARD_M = -0.014, -0.058, -0.0026  # heights
_HOLE_M = -0.088
_HALF_NECK_M = 0.021
_N_AROUND, _N_RINGS, _MOST_DOTS = 96, 14, 50


def instrument(strings_y_m: Sequence[float]) -> list[Mesh]:
    return merge([*_body(), *_neck(), *_head(strings_y_m), *_bridge(strings_y_m)])


def string(figure: Figure, y_m: float, diameter_m: float, core_m: float, strobe: Strobe) -> Moving:
    """The model's own figure moves along z, and has more dots than can be seen."""
    last = len(figure.points) - 1
    dots = np.linspace(0, last, min(_MOST_DOTS, last + 1)).round().astype(int)
    home_m = np.column_stack([LENGTH_M * (dots / last - 1), np.full(len(dots), y_m), np.zeros(len(dots))])
    lines = np.column_stack([np.arange(len(dots) - 1), np.arange(1, len(dots))])
    drawn = figure._replace(points=figure.points[dots][:, [0, 2, 1]], home_m=home_m, lines=lines)
    return Moving(
        drawn, BRONZE if core_m < diameter_m else STEEL, 0.00025 + 0.35 * diameter_m, MAGNIFY, strobe
    )


def plectrum() -> Mesh:
    """Tip down, with its faces across the stroke."""
    angle = np.linspace(0, 2 * np.pi, 36, endpoint=False)
    outline_m = 0.0135 * np.column_stack([np.sin(angle) * np.sin(angle / 2) ** 0.7, 1 - np.cos(angle)])
    return slab(outline_m, -0.0005, 0.0005, CELLULOID).placed(np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]]))


def finger() -> Mesh:
    """Only a mark, as on a chord chart."""
    return lathe(circle(np.linspace(-np.pi / 2, np.pi / 2, 9))[:, :2] * (0.0046, 0.0022), CELLULOID, 20)


def stopping(course: str, y_m: float, hand: Signals) -> Pose:
    """Just behind its fret; or, with the pair open, out of sight within the neck."""
    fret = hand[f"fret_{course}"]
    down_m = np.column_stack([_fret_m(fret) - 0.005, np.full(len(fret), y_m), np.zeros(len(fret))])
    return Pose(np.where(fret[:, None] > 0, down_m, (0.02 - LENGTH_M, 0, -0.012)))


def _fret_m(fret: Array | float) -> Array:
    return np.asarray(-LENGTH_M * 2 ** (-np.asarray(fret) / 12))


def _outline_m() -> Array:
    """(n, 2) anticlockwise: round at the tail, and drawn out to the neck."""
    along, across, _ = circle(np.linspace(0, 2 * np.pi, _N_AROUND, endpoint=False)).T
    x_m = along * np.where(along > 0, _TAIL_M, -_SHOULDER_M)
    return np.column_stack([x_m, _HALF_WIDTH_M * across * (1 - 0.5 * np.minimum(along, 0) ** 2)])


def _skin(rings_m: Array, material: Material, tints: Array | None = None) -> Mesh:
    """A smooth surface through (n_rings, n_around, 3), each ring anticlockwise as seen from the next."""
    here = np.arange(rings_m[:-1, :, 0].size).reshape(-1, _N_AROUND)
    beside = np.roll(here, -1, axis=1)
    triangles = np.stack(
        [here, beside, beside + _N_AROUND, here, beside + _N_AROUND, here + _N_AROUND], axis=-1
    )
    around = np.roll(rings_m, -1, axis=1) - np.roll(rings_m, 1, axis=1)
    normals = unit(np.cross(around, np.gradient(rings_m, axis=0)))
    return Mesh(
        material=material,
        positions_m=rings_m.reshape(-1, 3),
        normals=normals.reshape(-1, 3),
        triangles=triangles.reshape(-1, 3),
        tints=tints,
    )


def _body() -> list[Mesh]:
    outline_m, centre_m = _outline_m(), np.array([-0.02, 0.0])

    def rings(*steps: tuple[float, float]) -> Array:
        """Each is a share of the outline's size, at a height."""
        return np.array(
            [np.insert(centre_m + share * (outline_m - centre_m), 2, z, axis=1) for share, z in steps]
        )

    shares = np.linspace(0.975, 1e-3, _N_RINGS)
    burst = [linear_rgb(color) for color in ("#c9852c", "#b86820", "#7a2a0e", "#2a0e08")]
    tints = np.column_stack([np.interp(shares, (0, 0.5, 0.8, 1), channel) for channel in np.transpose(burst)])
    # The top falls away towards its edge, and is flat where the hole and the bridge are.
    top = rings(*((share, _TOP_M - 0.005 * max((share - 0.6) / 0.4, 0) ** 2) for share in shares))
    edge_m = float(top[0, 0, 2])
    oval_m = circle(np.linspace(0, 2 * np.pi, 48, endpoint=False))[:, :2] * (0.02, 0.032)
    inlays = ((1.42, IVORY), (1.36, EBONY), (1.2, IVORY), (1.08, MAHOGANY), (1.0, HOLLOW))
    return [
        _skin(top, VARNISH, np.repeat(tints, _N_AROUND, axis=0)),
        _skin(rings((1.0, edge_m - 0.004), (1.0, edge_m - 0.001), (0.992, edge_m), (0.975, edge_m)), IVORY),
        _skin(
            rings(
                (1e-3, _BACK_M - 0.008),
                (0.6, _BACK_M - 0.006),
                (0.97, _BACK_M),
                (1, _BACK_M + 0.003),
                (1, edge_m - 0.004),
            ),
            MAHOGANY,
        ),
        *(
            slab(size * oval_m + (_HOLE_M, 0), _TOP_M - 0.001, _TOP_M + 0.0002 * (1 + layer), material)
            for layer, (size, material) in enumerate(inlays)
        ),
    ]


def _neck() -> list[Mesh]:
    end_m = float(_fret_m(N_FRETS + 0.8))
    arc = circle(np.linspace(np.pi, 2 * np.pi, 13))

    def section(x_m: float, depth_m: float) -> Array:
        return np.column_stack(
            [np.full(len(arc), x_m), _HALF_NECK_M * arc[:, 0], _BOARD_M - 0.005 + depth_m * arc[:, 1]]
        )

    depths_m = (
        (-LENGTH_M - 0.005, 0.018),
        (-0.24, 0.021),
        (-0.215, 0.03),
        (-0.2, 0.05),
        (-0.18, 0.05),
        (-0.17, 0.012),
        (end_m, 0.012),
    )
    middle_m, length_m = (end_m - LENGTH_M) / 2, end_m + LENGTH_M
    return [
        loft([section(*each) for each in depths_m], MAHOGANY),
        box((middle_m, 0, _BOARD_M - 0.0025), (length_m, 2 * _HALF_NECK_M, 0.005), EBONY),
        box((-LENGTH_M - 0.002, 0, -0.004), (0.004, 2 * _HALF_NECK_M, 0.0075), IVORY),
        *(
            rod((x_m, -_HALF_NECK_M, _BOARD_M), (x_m, _HALF_NECK_M, _BOARD_M), 0.0009, CHROME)
            for x_m in _fret_m(np.arange(1.0, N_FRETS + 1))
        ),
        *(
            rod((x_m, 0, _BOARD_M - 0.001), (x_m, 0, _BOARD_M + 0.0002), 0.0026, IVORY, 16)
            for x_m in _fret_m(np.array([3, 5, 7, 10, 12, 15]) - 0.5)
        ),
    ]


def _head(strings_y_m: Sequence[float]) -> list[Mesh]:
    """Built level from the nut, and then leant back."""
    outline_m = [(0, -0.021), (0, 0.021), (-0.025, 0.029), (-0.135, 0.033), (-0.147, 0.018), (-0.151, 0)]
    outline_m += [(x, -y) for x, y in outline_m[-2:1:-1]]
    parts = [slab(outline_m, -0.018, -0.007, MAHOGANY), slab(outline_m, -0.007, -0.0055, EBONY)]
    parts.append(slab([(-0.126, 0), (-0.134, 0.005), (-0.142, 0), (-0.134, -0.005)], -0.006, -0.0053, IVORY))
    for index, y_m in enumerate(strings_y_m):
        side, x_m = np.sign(index - 3.5), -0.038 - 0.025 * min(index, 7 - index)
        post_m = np.array([x_m, 0.021 * side, 0.0])
        button = ball((0, 0, 0), 1.0, IVORY)
        parts += [
            rod(post_m - 0.006 * Z, post_m + 0.003 * Z, 0.0026, CHROME),
            rod(post_m - 0.006 * Z, post_m - 0.0045 * Z, 0.0048, CHROME, 16),
            rod((x_m, 0.02 * side, -0.014), (x_m, 0.045 * side, -0.014), 0.0015, CHROME),
            replace(
                button, positions_m=button.positions_m * (0.008, 0.0065, 0.003) + (x_m, 0.048 * side, -0.014)
            ),
            rod((0.003, y_m, 0), post_m, 0.0004, BRONZE if index < 4 else STEEL, 6),
        ]
    lean = np.array([[0.978, 0, 0.208], [0, 1, 0], [-0.208, 0, 0.978]])
    return [part.placed(lean, (-LENGTH_M - 0.003, 0, -0.0006)) for part in parts]


def _bridge(strings_y_m: Sequence[float]) -> list[Mesh]:
    """With the tailpiece, and the lengths of string between them."""
    tail_m = [(0.068, -0.016), (0.118, -0.026), (0.125, 0), (0.118, 0.026), (0.068, 0.016), (0.062, 0)]
    return [
        box((0.001, 0, _TOP_M + 0.002), (0.009, 0.094, 0.007), EBONY),
        box((0.001, 0, -0.006), (0.006, 0.056, 0.008), EBONY),
        box((0.001, 0, -0.0014), (0.0025, 0.05, 0.002), IVORY),
        slab(tail_m, _TOP_M - 0.005, _TOP_M + 0.005, CHROME),
        *(
            rod((0, y_m, 0), (0.072, 0.7 * y_m, _TOP_M + 0.004), 0.0004, BRONZE if index < 4 else STEEL, 6)
            for index, y_m in enumerate(strings_y_m)
        ),
    ]
