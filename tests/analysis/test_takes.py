"""Simulated takes, whose contacts, notes and joint angles are known."""

import csv

import numpy as np
import pytest
from made_up_captures import c3d, sheet
from PIL import Image

import busk
from busk.analysis.joints import fit_body
from busk.analysis.landmarks import landmarks
from busk.body.rig import build_rig
from busk.capture.choice import UPS
from busk.core.pose import Pose, compose, rotate, turn
from busk.engine.places import tips_m

NOTES = """time_s,duration_s,pitch,stroke,dynamic,grip
0,,D3,legato,f,french
0.6,,D3,legato,pp,french
1.2,,D3,tenuto,mf,german
1.8,0.4,A2,vertical_accent,ff,french
3,1,D3,roll,pp,french
4.8,,D3,staccato,f,french
"""
RATE_HZ, LEAD_IN_S = 250, 0.7


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("takes")


@pytest.fixture(scope="module")
def take(folder):
    (folder / "notes.csv").write_text(NOTES)
    take = busk.play(folder / "notes.csv", "timpani", speed=0.9, lead_in_s=LEAD_IN_S)
    take.save(*(folder / f"take.{extension}" for extension in ("glb", "csv", "wav")))
    return take


@pytest.fixture(scope="module")
def performance(take):
    return take._recording.performances[0]


def evenly(performance, values):
    time_s = np.arange(int(performance.time_s[-1] * RATE_HZ)) / RATE_HZ
    return np.column_stack([np.interp(time_s, performance.time_s, column) for column in values.T])


@pytest.fixture(scope="module")
def markers_m(performance):
    """Plug-in Gait's, each stuck on a few millimetres off and seen with a millimetre of noise."""
    rig, random = build_rig(performance.skeleton, is_standing=True), np.random.default_rng(0)
    angle_rad, skeleton = evenly(performance, performance.angle_rad), performance.skeleton
    root = evenly(performance, performance.bone_rotation["pelvis"] + np.zeros((len(performance.time_s), 1)))
    frames = {-1: (Pose(evenly(performance, performance.root_position_m), root), skeleton.joint_m("pelvis"))}
    for j, (hinge, parent) in enumerate(zip(rig.hinges, rig.parents, strict=True)):
        outer, pivot_m = frames[parent]
        rotation = compose(outer.rotation, turn(hinge.axis, angle_rad[:, j] - hinge.rest_rad))
        frames[j] = Pose(outer.point(rig.pivots_m[j] - pivot_m), rotation), rig.pivots_m[j]
    found = {}
    for name, mark in landmarks(rig).items():
        pose, pivot_m = frames[performance.joint_names.index(mark.hinge) if mark.hinge else -1]
        place_m = pose.position_m + rotate(pose.rotation, mark.rest_m - pivot_m + random.normal(0, 0.002, 3))
        if name.isupper():
            found[name] = place_m + random.normal(0, 0.001, place_m.shape)
    return found


def test_the_impacts_are_the_contacts_in_rolls_at_pp_and_with_damping(take, performance, folder):
    for source in (take, folder / "take.glb"):
        for mallet in busk.analyze(source).report["files"][0]["mallets"]:
            contacts_s = [
                contact.time_s for contact in performance.contacts if contact.limb == mallet["hand"]
            ]
            assert mallet["impacts_s"] == pytest.approx(contacts_s, abs=0.012)


def test_a_takes_notes_label_its_strokes(take, folder):
    own = busk.analyze(take).strokes
    assert [row["stroke"] for row in own[:2] + own[-1:]] == ["tenuto", "vertical_accent", "staccato"]
    assert {row["stroke"] for row in own[2:-1]} == {"roll"} and own[0]["grip"] == "german"
    for labels in (None, folder / "notes.csv"):
        saved = busk.analyze(folder / "take.glb", labels=labels).strokes
        assert [(row["stroke"], row["dynamic"]) for row in saved] == [
            (row["stroke"], row["dynamic"]) for row in own
        ]
        assert [row["e3_height_m"] for row in saved] == pytest.approx(
            [row["e3_height_m"] for row in own], abs=1e-3
        )


def test_a_take_s_file_gives_the_same_strokes_and_is_not_counted_beside_its_glb(take, tmp_path):
    def found(source):
        return [(row["stroke"], round(row["e3_height_m"], 3)) for row in busk.analyze(source).strokes]

    take.save(tmp_path / "a.take")
    assert found(tmp_path / "a.take") == found(tmp_path) == found(take)
    take.save(tmp_path / "a.glb")
    assert len(busk.analyze(tmp_path).strokes) == len(found(take))


def test_a_take_with_no_sticks_is_refused():
    with pytest.raises(busk.BuskError, match="no mallets or sticks"):
        busk.analyze(busk.play(on="piano", to_s=0.3))


def test_a_take_that_is_cut_short_is_refused(take, folder):
    (folder / "cut.glb").write_bytes((folder / "take.glb").read_bytes()[:-100_000])
    with pytest.raises(busk.BuskError, match="cut short"):
        busk.analyze(folder / "cut.glb")


def test_a_comparison_measures_a_known_shift_at_the_tip_and_the_arm(take, performance, markers_m, folder):
    tips = {f"tip_{hand}": evenly(performance, tips_m(performance, hand)) for hand in ("RH", "LH")}
    shifted_m = {name: m[100:1000] + np.array([0.012, 0, 0.016]) for name, m in (tips | markers_m).items()}
    (folder / "capture.csv").write_text(sheet(shifted_m))
    analysis = busk.analyze(folder / "capture.csv", compare=folder / "take.glb")
    (comparison,) = analysis.report["comparisons"]
    assert comparison["lead_in_s"] == pytest.approx(0.4) and comparison["rms_m"]["tip"] == pytest.approx(
        0.02, abs=2e-4
    )
    assert list(comparison["rms_m"].values()) == pytest.approx([0.02] * 4, abs=0.005)
    analysis.save(folder / "compared.png")
    assert Image.open(folder / "compared.png").height > 2000


@pytest.mark.parametrize("size, up", [(1.0, "z"), (0.88, "y")])
def test_known_angles_are_recovered_from_noisy_markers(performance, markers_m, folder, size, up):
    position_m = size * np.stack(list(markers_m.values()), axis=1)[::10] @ UPS[up]
    position_m[20:40, list(markers_m).index("RFIN")] = np.nan
    (folder / "body.c3d").write_bytes(c3d(position_m, [f"Ann:{name}" for name in markers_m], rate_hz=25))
    analysis = busk.analyze(folder / "body.c3d", joints=True)
    analysis.save(joints=folder / "joints.csv")
    rows = list(csv.DictReader((folder / "joints.csv").read_text().splitlines()))
    body = analysis.report["files"][0]["body"]
    assert body["residual_m"] < 0.003 and list(body["scales"].values()) == pytest.approx([size] * 7, abs=0.04)
    assert body["unseen_joints"] == ["fingers_R", "fingers_L"] and rows[30]["flexion_R_rad"] == ""
    for name, true_rad in zip(
        performance.joint_names, evenly(performance, performance.angle_rad)[::10].T, strict=True
    ):
        if not name.startswith("fingers"):
            errors_deg = np.degrees([float(row[f"{name}_rad"] or "nan") for row in rows] - true_rad)
            is_arm = name.startswith(("raise", "abd", "rot", "elbow", "pron", "flex", "dev"))
            assert np.sqrt(np.nanmean(errors_deg**2)) < (5 if is_arm else 8.5), name
            assert np.nanstd(errors_deg) < 2, name


def test_a_users_names_are_mapped(markers_m, folder):
    (folder / "own.csv").write_text(sheet({f"m{n}": m[::100] for n, m in enumerate(markers_m.values())}, 2.5))
    with pytest.raises(busk.BuskError, match="--body"):
        busk.analyze(folder / "own.csv", joints=True)
    (folder / "map.csv").write_text(
        "marker,landmark\n" + "".join(f"m{n},{k}\n" for n, k in enumerate(markers_m))
    )
    body = busk.analyze(folder / "own.csv", joints=True, body=folder / "map.csv").report["files"][0]["body"]
    assert body["residual_m"] < 0.003 and len(body["marker_residual_m"]) == len(markers_m)


def test_real_knees_and_hips_agree_with_vicons_own_model(shared):
    capture = busk.load_capture(shared / "data/capture/c3d/PiG_Motion-FlatFoot-Hole.c3d")
    fit = fit_body(capture, None, [])
    assert fit.rms_m < 0.006
    for joint in ("Knee", "Hip"):
        for side in "RL":
            theirs_deg = 1000 * capture.position_m[:, capture.labels.index(f"{side}{joint}Angles"), 0]
            errors_deg = np.degrees(fit.angle_rad[f"{joint.lower()}_{side}"]) - theirs_deg
            assert np.sqrt(np.mean(errors_deg**2)) < 6
