"""How objects look, each in its own frame."""

from dataclasses import replace

import numpy as np

from busk.core.mesh import Grain, Material, Mesh, linear_rgb
from busk.core.pose import Pose, X, turn, unit
from busk.core.shapes import box, circle, lathe, loft, rod
from busk.instruments.looks.furniture import RUG_THICKNESS_M
from busk.instruments.looks.hardware import tripod
from busk.instruments.looks.materials import ALLOY, BLACK_STEEL, WOOL
from busk.instruments.looks.piano_joinery import BRASS
from busk.scene import objects
from busk.scene.objects import AnyThing
from busk.scene.placing import LEAN_DEG

PAPER = Material("paper", "#f1ecdc", roughness=0.9)
INK = Material("ink", "#2a2826", roughness=0.9)
PIVOT = (0.0, -0.5, 0.2)  # of a metronome's pendulum, in its sizes
_BOARD_M, _PLANK_M, _FOLD_M = 0.024, 0.16, 0.32
_LOWEST_WITH_LEGS_M = 0.35


def still_meshes(thing: AnyThing) -> list[Mesh]:
    (wide_m, deep_m, high_m), paint = thing.size_m, _paint(thing)
    match thing:
        case objects.Box():
            return [box((0, 0, high_m / 2), thing.size_m, paint)]
        case objects.Cylinder():
            return [_sized(lathe([(0, 0), (0.5, 0), (0.5, 1), (0, 1)], paint, 32), thing)]
        case objects.Ball():
            profile = 0.5 * circle(np.linspace(-np.pi / 2, np.pi / 2, 13))[:, :2] + (0, 0.5)
            return [_sized(lathe(profile, paint, 24), thing)]
        case objects.Platform():
            return _platform(wide_m, deep_m, high_m, paint)
        case objects.Curtain():
            return [_curtain(thing)]
        case objects.Door():
            posts = [
                box((x * (wide_m + 0.1) / 2, 0, high_m / 2), (0.1, deep_m, high_m), paint) for x in (-1, 1)
            ]
            return [*posts, box((0, 0, high_m + 0.06), (wide_m + 0.3, deep_m + 0.04, 0.12), paint)]
        case objects.Shelf():
            return _shelf(wide_m, deep_m, high_m, paint)
        case objects.Scorebook():
            return [mesh.shifted((-wide_m / 2, -deep_m / 4, 0)) for mesh in _leaves(thing, 1)]
        case objects.MusicStand():
            return _music_stand(wide_m, deep_m, high_m, paint)
        case objects.Metronome():
            return _metronome(wide_m, deep_m, high_m, paint)
    return []


def hinged_meshes(thing: AnyThing) -> list[Mesh]:
    """A lid's leaf, a book's cover or a metronome's pendulum, from its hinge."""
    wide_m, deep_m, high_m = thing.size_m
    match thing:
        case objects.Lid() if not thing.of:
            return [box((0, -deep_m / 2, high_m / 2), thing.size_m, _paint(thing))]
        case objects.Scorebook():
            label = box((wide_m / 2, -deep_m / 2, 0.68 * high_m), (0.6 * wide_m, 0.001, 0.2 * high_m), PAPER)
            return [*_leaves(thing, -1), label]
        case objects.Metronome():
            weight = box((0, 0, 0.5 * high_m), (0.18 * wide_m, 0.06 * deep_m, 0.08 * high_m), BRASS)
            return [rod((0, 0, 0), (0, 0, 0.74 * high_m), 0.018 * wide_m, ALLOY), weight]
    return []


def _paint(thing: AnyThing) -> Material:
    return Material(f"paint_{thing.color[1:].lower()}", thing.color, roughness=0.65)


def _sized(mesh: Mesh, thing: AnyThing) -> Mesh:
    size_m = np.array(thing.size_m)
    return replace(mesh, positions_m=mesh.positions_m * size_m, normals=unit(mesh.normals / size_m))


def _platform(wide_m: float, deep_m: float, high_m: float, paint: Material) -> list[Mesh]:
    """Its boards lie under the rugs."""
    n_planks, top_m = max(round(deep_m / _PLANK_M), 1), -2 * RUG_THICKNESS_M
    meshes = [box((0, 0, top_m - 0.002 - high_m / 2), (wide_m - 0.001, deep_m - 0.001, high_m), INK)]
    for n, shade in enumerate(np.random.default_rng(0).uniform(0.62, 1, n_planks)):
        centre_m = 0, deep_m * ((n + 0.5) / n_planks - 0.5), top_m - 0.02 + 0.004
        plank = box(
            centre_m,
            (wide_m + 0.04, deep_m / n_planks, 0.04),
            replace(paint, roughness=0.5, grain=Grain("wood")),
        )
        # Each from another part of the tree.
        uvs = plank.positions_m @ [(0, 0.5), (3, 0), (3, 0)] + 37 * shade
        meshes.append(replace(plank, tints=np.full_like(plank.normals, shade), uvs=uvs))
    return meshes


def _curtain(thing: AnyThing) -> Mesh:
    """It has a face only in front, so that a camera behind it sees the stage."""
    wide_m, deep_m, high_m = thing.size_m
    x_m = np.linspace(-wide_m / 2, wide_m / 2, 8 * max(round(wide_m / _FOLD_M), 1) + 1)
    phase_rad = 2 * np.pi * x_m / _FOLD_M + 0.9 * np.sin(2.3 * x_m)
    y_m, count = 0.25 * deep_m * np.sin(phase_rad), len(x_m)
    hem_m, left = np.column_stack([x_m, y_m, 0 * x_m]), np.arange(count - 1)
    normals = unit(np.column_stack([np.gradient(y_m, x_m), -np.ones(count), np.zeros(count)]))
    tints = np.outer(0.8 - 0.2 * np.sin(phase_rad), linear_rgb(thing.color))
    return Mesh(
        material=WOOL,
        positions_m=np.concatenate([hem_m, hem_m + np.array([0, 0, high_m])]),
        normals=np.tile(normals, (2, 1)),
        triangles=(left[:, None] + np.array([0, 1, count + 1, 0, count + 1, count])).reshape(-1, 3),
        tints=np.concatenate([tints, 0.35 * tints]),
    )


def _shelf(wide_m: float, deep_m: float, high_m: float, paint: Material) -> list[Mesh]:
    tops_m = high_m * np.array([0.1, 0.55, 1])
    meshes = [box((0, 0, z_m - _BOARD_M / 2), (wide_m, deep_m, _BOARD_M), paint) for z_m in tops_m]
    for x_m in np.linspace(-0.5, 0.5, round(wide_m / 0.75) + 1 + (wide_m < 0.4)) * wide_m:
        meshes.append(box((x_m, 0, high_m / 2 + 0.002), (_BOARD_M, deep_m + 0.004, high_m), paint))
    lip = box((0, -0.25 * deep_m - 0.025, high_m + 0.008), (wide_m, 0.012, 0.016), paint)
    return [*meshes, lip, _leaning(wide_m, 0.22, paint).shifted((0, 0.012 - 0.25 * deep_m, high_m))]


def _leaning(wide_m: float, high_m: float, paint: Material) -> Mesh:
    axes = Pose(rotation=turn(X, -np.radians(LEAN_DEG))).matrix().T
    return box((0, 0, high_m / 2), (wide_m, 0.006, high_m), paint).placed(axes)


def _music_stand(wide_m: float, deep_m: float, high_m: float, paint: Material) -> list[Mesh]:
    ledge = box((0, -deep_m / 2, high_m - 0.003), (wide_m, deep_m, 0.006), paint)
    meshes = [ledge, _leaning(wide_m, 0.25, paint).shifted((0, 0, high_m))]
    if high_m < _LOWEST_WITH_LEGS_M:
        return meshes
    post = rod((0, 0.05, 0.08), (0, 0.05, high_m + 0.1), 0.009, BLACK_STEEL)
    return [*meshes, post, *tripod(np.array([0, 0.05, 0]), 0.2, np.pi / 2, 0.08, 0.26)]


def _leaves(book: AnyThing, side: int) -> list[Mesh]:
    """Half of it, from its spine: a board with pages on it, ruled with staves."""
    wide_m, deep_m, high_m = book.size_m
    board = box((wide_m / 2, side * 0.4 * deep_m, high_m / 2), (wide_m, 0.2 * deep_m, high_m), _paint(book))
    pages = box(
        (0.49 * wide_m, side * 0.17 * deep_m, high_m / 2), (0.97 * wide_m, 0.3 * deep_m, 0.97 * high_m), PAPER
    )
    heights_m = high_m * np.add.outer(np.linspace(0.12, 0.82, 6), 0.014 * np.arange(5)).ravel()
    size_m = 0.82 * wide_m, 0.03 * deep_m, 0.003 * high_m
    return [board, pages, *(box((wide_m / 2, side * 0.018 * deep_m, z_m), size_m, INK) for z_m in heights_m)]


def _metronome(wide_m: float, deep_m: float, high_m: float, paint: Material) -> list[Mesh]:
    square = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * (wide_m, 0.85 * deep_m) / 2
    rows = (1, 0), (0.86, 0.2), (0.26, 0.95), (0.03, 1)
    case = loft([np.insert(share * square, 2, up * high_m, axis=1) for share, up in rows], paint)
    plinth = box((0, -0.06 * deep_m, 0.11 * high_m), (wide_m, deep_m, 0.22 * high_m), paint)
    return [case, plinth]
