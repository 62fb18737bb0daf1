"""A player's build, the springs of their joints, and the estimate of those from their motion."""

import csv

import numpy as np
import pytest

import busk
from busk.api.studies.impedance import estimate_from, estimates_remarks
from busk.body.impedance import ARM_JOINTS, Impedance
from busk.body.physique import Physique
from busk.scene.load import load_scene, parse_scene
from busk.scene.save import scene_toml

STIFFNESS = dict(zip(ARM_JOINTS, [150, 60, 50, 25, 35, 6, 8, 10], strict=True))
DAMPING = dict(zip(ARM_JOINTS, [6, 2.5, 2, 0.8, 1.2, 0.1, 0.15, 0.2], strict=True))


def settings(**keys):
    flat = {key: value for key, value in keys.items() if not isinstance(value, dict)}
    flat |= {
        f"{key}.{k}": v for key, table in keys.items() if isinstance(table, dict) for k, v in table.items()
    }
    return {f"timpanist.{key}": value for key, value in flat.items()}


@pytest.fixture
def joints(tmp_path):
    def play(words, gap_s=1.2, **keys):
        (tmp_path / "part.csv").write_text(
            "time_s,pitch,limb,stroke\n" + "".join(f"{n * gap_s},44,R,{w}\n" for n, w in enumerate(words))
        )
        take = busk.play(tmp_path / "part.csv", "timpani", overrides=settings(**keys))
        assert take.report["notes"]["played"] == len(words)
        take.save(tmp_path / "take.joints.csv")
        header, *rows = csv.reader((tmp_path / "take.joints.csv").read_text().splitlines())
        return dict(zip(header[:-2], np.array([row[:-2] for row in rows], float).T, strict=True))

    return play


def test_a_build_has_its_height_and_limbs_with_its_skin_round_them():
    usual, tall = (
        Physique(height_m=h, lengths_m=own, masses_kg={}).figure()
        for h, own in ((1.76, {}), (1.96, {"forearm": 0.34}))
    )
    top_m, sole_m = (f([m.positions_m[:, 2] for m in tall.meshes.values()], key=f) for f in (max, min))
    assert max(top_m) - max(max(m.positions_m[:, 2]) for m in usual.meshes.values()) == pytest.approx(
        0.2, abs=0.01
    )
    assert min(sole_m) == pytest.approx(0, abs=0.01)
    assert np.linalg.norm(
        tall.skeleton.joint_m("hand_L") - tall.skeleton.joint_m("forearm_L")
    ) == pytest.approx(0.34)
    nearest_m = [
        np.linalg.norm(f.meshes["skin"].positions_m - f.skeleton.joint_m("index3_L"), axis=1).min()
        for f in (usual, tall)
    ]
    assert nearest_m[1] == pytest.approx(nearest_m[0], abs=1e-4)


def test_the_elbow_bears_the_weight_of_a_heavier_hand(joints):
    light, heavy = (joints([""], masses_kg={"hand": kg}) for kg in (0.4, 1.4))
    added_n_m = heavy["elbow_L_n_m"][50] - light["elbow_L_n_m"][50]
    assert (
        0.15 * 9.81 < added_n_m < 0.35 * 9.81
    )  # a kilogram, at most a forearm and half a hand from the elbow


def test_the_key_with_the_most_words_holds():
    names = ["elbow_R", "elbow_L", "raise_R", "raise_L"]
    given = Impedance(
        stiffness_n_m_per_rad={"elbow-staccato-ff": 3, "elbow": 1, "elbow-staccato": 2, "raise-left": 4}
    )
    stiffness = [
        given.table(names, words)[:, 0].tolist()
        for words in (("legato", "ff"), ("staccato", "p"), ("staccato", "ff"))
    ]
    assert stiffness == [[n, n, -1, 4] for n in (1, 2, 3)]


def test_a_joint_is_as_stiff_as_its_stroke_says(joints):
    keys = {
        "stiffness_n_m_per_rad": {"elbow-legato": 5, "elbow-tenuto": 500},
        "damping_n_m_s_per_rad": {"elbow-legato": 0.3, "elbow-tenuto": 6},
    }
    words = ["legato"] * 3 + ["tenuto"] * 3
    steady, shaky = (joints(words, tremor=tremor, **keys) for tremor in (0.0, 0.01))
    wander_rad = np.interp(steady["time_s"], shaky["time_s"], shaky["elbow_R_rad"]) - steady["elbow_R_rad"]
    loose, firm = (wander_rad[abs(steady["time_s"] - middle_s) < 1].std() for middle_s in (2.2, 5.8))
    assert loose > 8 * firm


def test_the_estimate_recovers_known_values_through_noise(joints, tmp_path):
    table = joints(
        [""] * 41, gap_s=1.6, tremor=0.04, stiffness_n_m_per_rad=STIFFNESS, damping_n_m_s_per_rad=DAMPING
    )
    names, random = ["time_s", *(name for name in table if name.endswith("_rad"))], np.random.default_rng(0)
    noisy = [
        table[name] + random.normal(0, np.radians(0.1), len(table[name])) * (name != "time_s")
        for name in names
    ]
    np.savetxt(
        tmp_path / "noisy.csv", np.column_stack(noisy), "%.6f", ",", header=",".join(names), comments=""
    )
    found = estimate_from(tmp_path / "noisy.csv", load_scene("timpani"))
    assert [each.joint for each in found] == [f"{joint}_R" for joint in ARM_JOINTS]
    ratios = np.array(
        [
            (e.stiffness_n_m_per_rad / STIFFNESS[j], e.damping_n_m_s_per_rad / DAMPING[j])
            for j, e in zip(ARM_JOINTS, found, strict=True)
        ]
    )
    assert np.median(abs(ratios - 1)) < 0.12 and abs(ratios - 1).max() < 0.4
    assert {each.fit for each in found} == {"separate"}


def test_one_spring_among_servos_is_recovered_and_the_vague_joints_are_named(joints, tmp_path):
    joints([""] * 48, tremor=0.04, stiffness_n_m_per_rad={"elbow": 35}, damping_n_m_s_per_rad={"elbow": 1.5})
    found = {each.joint: each for each in estimate_from(tmp_path / "take.joints.csv", load_scene("timpani"))}
    assert found["elbow_R"].fit == "coupled"
    assert found["elbow_R"].stiffness_n_m_per_rad == pytest.approx(35, rel=0.5)  # 100, if fitted by itself
    assert "shrug_R" in estimates_remarks(list(found.values()))[-1]


def test_kinematic_motion_has_angles_and_no_torques(tmp_path):
    busk.play(on="timpani", to_s=0.1, motion="kinematic").save(tmp_path / "take.joints.csv")
    row = next(csv.DictReader((tmp_path / "take.joints.csv").read_text().splitlines()))
    assert float(row["elbow_R_rad"]) > 0 and (row["elbow_R_n_m"], row["player"]) == ("", "timpanist")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("time_s,pitch\n0,44\n", "not a table of joint angles"),
        ("time_s,elbow_R_rad\n0,1\n0.01,bent\n", 'line 3: elbow_R_rad is "bent"'),
        ("time_s,elbow_R_rad,player\n0,1,ann\n0,1,bo\n", "rows of ann, bo, and none of timpanist"),
        ("time_s,elbow_R_rad,player\n9,1,ann\n0,1,timpanist\n0.01,1,timpanist\n", "neither arm makes"),
        ("time_s,elbow_R_rad\n0,1\n4,1\n8,1\n", "80 frames a second"),
        ("time_s,elbow_R_rad\n0,1\n0.01,1\n0.02,1\n", "neither arm makes 8 strokes"),
    ],
)
def test_a_table_that_will_not_do_says_why(tmp_path, text, message):
    (tmp_path / "arm.csv").write_text(text)
    with pytest.raises(busk.BuskError, match=message):
        estimate_from(tmp_path / "arm.csv", load_scene("timpani"))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"lengths_m": {"forarm": 0.3}}, 'Did you mean "forearm"'),
        ({"lengths_m": {"forearm": 30}}, "from 0.19 to 0.36"),
        ({"stiffness_n_m_per_rad": {"elbow-stacato": 30}}, 'Did you mean "staccato"'),
        ({"stiffness_n_m_per_rad": {"wrist": 8}}, "one by one: flexion and deviation"),
        ({"damping_n_m_s_per_rad": {"elbow": -1}}, "from 0 to 200"),
    ],
)
def test_a_bad_key_is_refused(keys, message):
    with pytest.raises(busk.BuskError, match=message):
        load_scene("timpani", settings(**keys))


def test_a_build_survives_saving():
    scene = load_scene(
        "timpani", settings(lengths_m={"shin": "0.4"}, stiffness_n_m_per_rad={"elbow-left-pp": 20})
    )
    assert parse_scene(scene_toml(scene), scene.name) == scene
