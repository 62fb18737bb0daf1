"""BVH files, thinned and baked GLBs, and markers, read back by code that shares nothing with the writers."""

import ast
import gzip
import io
import json
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
import soundfile
from glb_reader import Glb, faults
from made_up import made_up_recording
from scipy.spatial.transform import Rotation

import busk
from busk.api.pictures import bvh_paths, bvh_writers
from busk.core.pose import Pose, unit
from busk.engine.places import tips_m
from busk.export import compact_flac
from busk.export.bvh import bvh_parts
from busk.export.delivery import Delivery
from busk.export.glb import glb_bytes
from busk.export.gltf import encode_glb
from busk.export.markers import blender_script_bytes
from busk.export.stage import stage_of
from busk.export.stage.nodes import Node, Track
from busk.export.stage.posing import world_poses
from busk.scene.load import load_scene


@pytest.fixture(scope="module")
def take():
    return busk.play(to_s=2.0, lead_in_s=0.5)


@pytest.fixture(scope="module")
def twins():
    one = made_up_recording(load_scene("kit"), 0.6)
    (first,) = one.performances
    named = [replace(first, station=replace(first.station, name=name)) for name in ("al", "../b'o\"\n")]
    return replace(one, performances=named)


def read_bvh(text):
    """Each joint's (n_frames, 3) places with z up, the frames' time, and their rows."""
    head, motion = text.split("MOTION\n")
    count, step, *rows = motion.splitlines()
    table, words, places = np.array([row.split() for row in rows], float), iter(head.split()[1:]), {}
    assert int(count.split()[1]) == len(table)
    columns = iter(table.T)

    def joint(name, origin, turn):
        assert (next(words), next(words)) == ("{", "OFFSET")
        offset, own = np.tile([float(next(words)) for _ in range(3)], (len(table), 1)), turn
        while (word := next(words)) != "}":
            if word != "CHANNELS":
                joint(next(words), origin + turn.apply(offset), own)
                continue
            for channel in [next(words) for _ in range(int(next(words)))]:
                axis = "XYZ".index(channel[0])
                if channel.endswith("position"):
                    offset[:, axis] = next(columns)
                else:
                    own = own * Rotation.from_rotvec(np.outer(next(columns), np.eye(3)[axis]), degrees=True)
        places[name] = (origin + turn.apply(offset))[:, [0, 2, 1]] * [1, -1, 1]

    assert next(words) == "ROOT"
    joint(next(words), np.zeros(3), Rotation.identity(len(table)))
    assert next(columns, None) is None
    return places, float(step.split()[2]) * np.arange(len(table)), table


def simulated_m(take, hand, time_s):
    (performance,) = take._recording.performances
    return np.column_stack(
        [np.interp(time_s, performance.time_s, axis) for axis in tips_m(performance, hand).T]
    )


def test_a_bvh_s_tips_are_the_simulation_s_and_its_angles_never_jump(take, tmp_path):
    take.save(tmp_path / "x.bvh")
    places_m, time_s, table = read_bvh((tmp_path / "x.bvh").read_text())
    assert time_s[-1] == pytest.approx(len(take.audio) / 48_000, abs=0.01)
    assert abs(np.diff(table, axis=0)).max() < 45
    for hand in ("RH", "LH"):
        assert abs(places_m[f"tip_{hand}"] - simulated_m(take, hand, time_s)).max() < 1e-4


def test_a_pianist_s_fingertips_are_the_same_in_both_formats(tmp_path):
    busk.play(on="piano", to_s=1.0, lead_in_s=0.5).save(tmp_path / "x.bvh", tmp_path / "x.glb", fps=25)
    places_m, time_s, _ = read_bvh((tmp_path / "x.bvh").read_text())
    glb = Glb((tmp_path / "x.glb").read_bytes())
    for tip, frame in (("tip_RH1", 14), ("tip_RH3", 20), ("tip_LH5", 31)):
        assert places_m[tip][frame] == pytest.approx(glb.position_m(tip, time_s[frame]), abs=2e-4)


@pytest.mark.parametrize("seed", range(3))
def test_any_chain_with_any_rest_pose_comes_back(seed):
    dice, clock_s, chain = np.random.default_rng(seed), np.arange(4) / 2, []
    for index in range(5):
        node = Node(
            f"bone {index}", Pose(dice.normal(size=3), unit(dice.normal(size=4))), keeps_pose=index != 2
        )
        if index != 3:
            node.tracks["rotation"] = Track(clock_s, unit(dice.normal(size=(4, 4))))
        if index == 1:
            node.tracks["translation"] = Track(clock_s, dice.normal(size=(4, 3)))
        if chain:
            chain[-1].children.append(node)
        chain.append(node)
    places_m, time_s, _ = read_bvh(b"".join(bvh_parts(chain[0], "", 1.5, Fraction(10))).decode())
    assert places_m["bone_4"] == pytest.approx(
        dict(world_poses(chain[:1], time_s))[node].position_m, abs=3e-4
    )


def test_each_player_has_a_file_that_stays_in_its_folder(twins, tmp_path):
    writers = bvh_writers(tmp_path / "x.bvh", twins, Delivery(fps=10))
    assert list(writers) == list(bvh_paths(tmp_path / "x.bvh", twins).values())
    assert list(writers) == [tmp_path / "x-al.bvh", tmp_path / "x-_b_o_.bvh"]
    assert all("tip_RH" in read_bvh(b"".join(write()).decode())[0] for write in writers.values())


def test_a_take_with_no_musician_has_no_bvh(tmp_path):
    with pytest.raises(busk.BuskError, match="musician's body"):
        busk.play(on="violin", to_s=0.1).save(tmp_path / "x.bvh")


def test_dropping_keys_moves_no_tip_by_a_millimetre_and_no_contact_at_all(take):
    recording = take._recording
    data, whole = glb_bytes(recording), encode_glb(stage_of(recording), 1.0)
    glb, (performance,) = Glb(data), recording.performances
    assert len(data) < len(whole) - 40_000
    hits = [(each.limb, each.time_s, 1.5e-4) for each in performance.contacts if each.limb.endswith("H")]
    assert hits
    for hand, time_s, most_m in hits + [("RH", time_s, 1e-3) for time_s in performance.time_s[:250:7]]:
        assert (
            np.linalg.norm(glb.position_m(f"tip_{hand}", time_s) - simulated_m(take, hand, [time_s])) < most_m
        )


def test_a_baked_glb_has_keys_only_on_frames_and_a_marker_for_each_contact(take, tmp_path):
    take.save(tmp_path / "x.glb", fps=23.976)
    glb, fps = Glb(data := (tmp_path / "x.glb").read_bytes()), 24_000 / 1001
    frames = fps * np.concatenate([glb.keys_s(*channel) for channel in glb._samplers])
    assert abs(frames - frames.round()).max() < 1e-3
    assert glb.position_m("tip_RH", 24 / fps) == pytest.approx(
        simulated_m(take, "RH", [24 / fps])[0], abs=1e-3
    )
    markers, contacts = glb.json["scenes"][0]["extras"]["contacts"], take._recording.performances[0].contacts
    assert markers["frame"] == sorted(round(each.time_s * fps) for each in contacts)
    assert set(markers["name"]) == {f"{each.limb} {each.piece}" for each in contacts}
    assert faults(data, tmp_path) == []


def test_a_name_stays_text_in_the_blender_script(twins):
    tree = ast.parse(blender_script_bytes(twins, 2.0, Delivery().frame_rate_hz(24)))
    (text,) = next(each for each in tree.body if isinstance(each, ast.Assign)).value.args
    assert json.loads(text.value)["name"][0].startswith("../b'o\"\n RH ")


def test_players_share_their_meshes_and_the_page_s_compress_better(twins):
    alone, both = glb_bytes(replace(twins, performances=twins.performances[:1])), glb_bytes(twins)
    assert len(both) < 1.1 * len(alone)
    coarse = glb_bytes(twins, is_for_viewer=True)
    assert len(gzip.compress(coarse, 1)) < 0.85 * len(gzip.compress(both, 1))
    assert abs(Glb(coarse).points_m("al_stands", 0) - Glb(both).points_m("al_stands", 0)).max() < 1e-4


def test_a_sound_over_its_budget_is_rounded_to_fit_and_keeps_every_sample_s_place(take, monkeypatch):
    audio = np.asarray(take.audio)
    monkeypatch.setattr(
        compact_flac, "BUDGET_BYTES", budget := 0.9 * len(compact_flac.compact_flac_bytes(audio))
    )
    data = compact_flac.compact_flac_bytes(audio)
    heard = soundfile.read(io.BytesIO(data))[0]
    assert len(data) <= budget
    assert ((heard - audio) ** 2).sum() < 1e-3 * (audio**2).sum()
