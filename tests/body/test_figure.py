"""The figure that the build hook derived."""

import numpy as np
import pytest

from busk.body.figure import load_figure
from busk.body.fingers import FINGERS
from busk.core.built import read_built
from busk.core.errors import BuskError

CHAINS = [
    ["spine3", "clavicle_R", "upperarm_R", "forearm_R", "hand_R"],
    ["pelvis", "spine1", "spine2", "spine3", "neck", "head"],
    ["pelvis", "thigh_L", "shin_L", "foot_L", "toes_L"],
    *(["hand_L", f"{finger}1_L", f"{finger}2_L", f"{finger}3_L"] for finger in FINGERS),
]


@pytest.mark.parametrize("chain", CHAINS)
def test_each_bone_hangs_directly_from_the_one_before(chain):
    skeleton = load_figure().skeleton
    assert [skeleton.names[skeleton.parents[skeleton.names.index(name)]] for name in chain[1:]] == chain[:-1]


def test_parents_come_first():
    parents = load_figure().skeleton.parents
    assert parents[0] == -1
    assert ((parents[1:] >= 0) & (parents[1:] < np.arange(1, len(parents)))).all()


def test_it_faces_y_with_its_right_at_x_and_its_sides_alike():
    skeleton = load_figure().skeleton
    assert skeleton.joint_m("toes_R")[1] > skeleton.joint_m("foot_R")[1] + 0.1
    for name in (name for name in skeleton.names if name.endswith("_R")):
        assert skeleton.joint_m(name)[0] > 0
        assert skeleton.joint_m(f"{name[:-1]}L") * [-1, 1, 1] == pytest.approx(
            skeleton.joint_m(name), abs=0.001
        )


def test_it_is_an_adult_standing_on_its_soles():
    meshes = load_figure().meshes
    assert meshes["shoes"].positions_m[:, 2].min() == pytest.approx(0, abs=1e-4)
    assert meshes["skin"].positions_m[:, 2].max() == pytest.approx(1.76, abs=0.005)


def test_only_the_head_and_arms_are_bare():
    x_m, _, z_m = load_figure().meshes["skin"].positions_m.T
    assert not ((abs(x_m) < 0.2) & (z_m < 1.25)).any()


def test_every_vertex_follows_bones_that_are_near_it():
    figure = load_figure()
    for mesh in figure.meshes.values():
        assert mesh.weights.sum(axis=1) == pytest.approx(1, abs=1e-5)
        joints_m = figure.skeleton.joints_m[mesh.bones[:, 0]]
        assert np.linalg.norm(mesh.positions_m - joints_m, axis=1).max() < 0.5


def test_a_package_that_was_not_built_says_how_to_build_it():
    with pytest.raises(BuskError, match="python -m build_support"):
        read_built("nothing.npz")
