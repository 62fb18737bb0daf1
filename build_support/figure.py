"""Derives the clothed, rigged figure and writes it as arrays."""

from pathlib import Path
from typing import Any

import numpy as np

from build_support import clothes, face
from build_support.hair import HAIR, above_hairline_m, hair
from build_support.makehuman import Array, MakeHuman
from build_support.rig import Rig, simplify_rig
from build_support.surface import Surface, join, ramp

HEIGHT_M = 1.76  # in shoes
TUCK_M = 0.03  # how far the skin goes on under the shirt; the rest of it would only poke through

MORPHS = {
    "macrodetails/african-male-young": 0.3,
    "macrodetails/asian-male-young": 0.2,
    "macrodetails/caucasian-male-young": 0.5,
    "macrodetails/universal-male-young-maxmuscle-averageweight": 0.25,
    "expression/units/caucasian/mouth-corner-puller": 0.12,
    "expression/units/caucasian/mouth-compression": 0.12,
    "mouth/mouth-angles-up": 0.5,
    "expression/units/caucasian/eye-left-slit": 0.15,
    "expression/units/caucasian/eye-right-slit": 0.15,
}


def write_figure(wheel: Path, output: Path) -> None:
    human = MakeHuman(wheel)
    vertices_m = _stood(human, human.vertices_m + sum(k * human.morph_m(name) for name, k in MORPHS.items()))
    rig = simplify_rig(human, vertices_m)
    arrays: dict[str, Any] = {"names": rig.names, "parents": rig.parents, "joints_m": rig.joints_m}
    for material, surface in _surfaces(human, vertices_m, rig).items():
        arrays |= {f"{material}_{field}": values for field, values in _packed(surface).items()}
    with output.open("wb") as file:
        np.savez_compressed(file, **arrays)


def _stood(human: MakeHuman, vertices_m: Array) -> Array:
    """Scaled to its height, on its soles, with the hips over the origin."""
    body_m = vertices_m[np.unique(human.quads["body"])]
    foot_m = np.array([0.0, human.joint_m(vertices_m, "upperleg01.R")[1], body_m[:, 2].min()])
    scale = (HEIGHT_M - clothes.SOLE_M) / np.ptp(body_m[:, 2])
    return np.asarray((vertices_m - foot_m) * scale + [0, 0, clothes.SOLE_M])


def _surfaces(human: MakeHuman, vertices_m: Array, rig: Rig) -> dict[str, Surface]:
    """By material."""
    whole = Surface(vertices_m, rig.weights, np.ones_like(vertices_m), np.empty((0, 3), int))
    whole = face.coloured_skin(whole, human)

    def group(name: str) -> Surface:
        return whole.with_triangles(human.quads[name][:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3))

    body, tights = face.with_creases(group("body")), group("helper-tights")
    skin = body.cut(TUCK_M - clothes.under_shirt_m(body, rig))
    skin = skin.painted(HAIR, ramp(above_hairline_m(skin.points_m, rig), -0.006, 0.006))
    brows = [face.brow(skin, rig, side) for side in "RL"]
    lashes = [face.lashes(group(f"helper-{side.lower()}-eyelashes-2"), rig, side) for side in "RL"]
    return {
        "skin": skin,
        "eyes": join([face.eye(group(f"helper-{side.lower()}-eye").points_m, rig, side) for side in "RL"]),
        "hair": join([hair(skin, rig), *brows, *lashes]),
        "cloth": join([clothes.shirt(tights, rig), clothes.trousers(tights, rig)]),
        "shoes": join([clothes.shoe(rig, side) for side in "RL"]),
    }


def _packed(surface: Surface) -> dict[str, Array]:
    """As a skinned mesh, in which a vertex follows four bones at most."""
    bones = np.argsort(-surface.weights, axis=1, kind="stable")[:, :4]
    weights = np.take_along_axis(surface.weights, bones, axis=1)
    return {
        "positions_m": surface.points_m.astype(np.float32),
        "normals": surface.normals().astype(np.float32),
        "triangles": surface.triangles.astype(np.int32),
        "tints": surface.colours.astype(np.float32),
        "bones": bones.astype(np.uint8),
        "weights": (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32),
    }
