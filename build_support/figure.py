"""Derives the clothed, rigged figure and writes it as arrays."""

from pathlib import Path

import numpy as np

from build_support.makehuman import Array, MakeHuman
from build_support.rig import simplify_rig

HEIGHT_M = 1.76  # in shoes
SOLE_M = 0.018

PHYSIQUE = {
    "macrodetails/african-male-young": 0.3,
    "macrodetails/asian-male-young": 0.2,
    "macrodetails/caucasian-male-young": 0.5,
    "macrodetails/universal-male-young-maxmuscle-averageweight": 0.25,
}


def write_figure(wheel: Path, output: Path) -> None:
    human = MakeHuman(wheel)
    vertices_m = _stand(human, human.vertices_m + sum(k * human.morph_m(m) for m, k in PHYSIQUE.items()))
    rig = simplify_rig(human, vertices_m)
    np.savez_compressed(output, names=rig.names, parents=rig.parents, joints_m=rig.joints_m)


def _stand(human: MakeHuman, vertices_m: Array) -> Array:
    """Scaled to its height, on its soles, with the hips over the origin."""
    body_m = vertices_m[np.unique(human.quads["body"])]
    foot_m = np.array([0.0, human.joint_m(vertices_m, "upperleg01.R")[1], body_m[:, 2].min()])
    return np.asarray((vertices_m - foot_m) * (HEIGHT_M - SOLE_M) / np.ptp(body_m[:, 2]) + [0, 0, SOLE_M])
