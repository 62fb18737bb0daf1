"""Hand percussion and shakers, and what all the standing players share."""

import numpy as np
import pytest
from drumming import perform
from striking import DRY, heard, performance, rms_db, table

import busk
from busk.export.stage import build_stage
from busk.export.stage.posing import world_poses
from busk.playing.planner import plan_score
from busk.scene.layout import lay_out
from busk.scene.load import load_scene, parse_scene, scene_path
from busk.scene.save import scene_toml
from busk.score.score import Note, Score

SCENES = ("marimba", "vibraphone", "glockenspiel", "congas", "percussion", "shaker")


@pytest.mark.parametrize("on", SCENES)
def test_each_example_is_played_and_the_picture_has_each_tip_on_its_target(on):
    take = busk.play(on=on)
    assert {row.status for row in take.notes} == {"played"} and take.report["extra_contacts"] == 0
    assert 0.05 < abs(take.audio).max() < 0.9
    times_s = np.array([1 + row.contact_time_s for row in take.notes])
    poses = {node.name: pose for node, pose in world_poses(build_stage([performance(take)]), times_s)}
    for n, row in enumerate(take.notes):
        tip_m, target_m = (poses[name].position_m[n] for name in (f"tip_{row.limb}", f"target_{row.target}"))
        assert np.linalg.norm(tip_m - target_m) < 0.016
        assert abs(row.contact_time_s - row.time_s) < 0.005 or "spread" in row.reason


@pytest.mark.parametrize("on", SCENES)
def test_a_player_with_no_strokes_is_silent_and_their_scene_survives_saving(on):
    scene = load_scene(on)
    assert parse_scene(scene_toml(scene), on) == scene
    assert not perform(scene, lay_out(scene), {}, start_s=0, duration_s=0.3).audio.any()


@pytest.mark.parametrize(("on", "pitch", "map_"), [("vibraphone", 70, "pitched"), ("shaker", 70, "gm")])
def test_the_size_of_a_block_changes_no_bit(on, pitch, map_):
    scene = load_scene(on)
    score = Score(name="", notes=[Note(time_s=t, pitch=pitch, map=map_) for t in (0.1, 0.3)])
    stations = lay_out(scene)
    strokes = plan_score(score, stations).strokes
    one, other = (
        perform(scene, stations, strokes, start_s=0, duration_s=0.6, block_ticks=n) for n in (7, 250)
    )
    assert one.audio.any() and np.array_equal(one.audio, other.audio)


@pytest.mark.parametrize(("on", "muted", "opened"), [("congas", 62, 63), ("percussion", 80, 81)])
def test_a_tip_that_stays_mutes_the_note(tmp_path, on, muted, opened):
    take = busk.play(table(tmp_path, [(0, 0, muted, 90), (1, 0, opened, 90)]), on, overrides=DRY)
    assert rms_db(heard(take, 0, 0.012)) == pytest.approx(rms_db(heard(take, 1, 1.012)), abs=6)
    assert rms_db(heard(take, 0.12, 0.25)) < rms_db(heard(take, 1.12, 1.25)) - 20


def test_a_guiro_sounds_for_as_long_as_the_stick_is_drawn(tmp_path):
    take = busk.play(table(tmp_path, [(0, 0, 73, 90), (1, 0, 74, 90)]), "percussion", overrides=DRY)
    assert rms_db(heard(take, 0.17, 0.22)) < rms_db(heard(take, 1.17, 1.22)) - 20


def test_a_drummer_plays_a_triangle_that_is_added_to_the_kit(tmp_path):
    added = '\n[pieces.triangle]\nkind = "triangle"\nposition_m = [-0.62, 0.25, 0.86]\n'
    (scene := tmp_path / "kit.toml").write_text(scene_path("kit").read_text() + added)
    take = busk.play(table(tmp_path, [(0, 0, 81, 80), (0.5, 0, 80, 80), (1, 0, 38, 80)]), scene)
    assert [(row.target, row.status) for row in take.notes] == [
        (target, "played") for target in ("triangle_open", "triangle_muted", "snare_center")
    ]


def test_a_shaker_is_heard_when_its_beads_land_and_they_push_the_hand(tmp_path):
    part = table(tmp_path, [(0, 0, 70, 110), (0.5, 0, 70, 40)])
    full, few = (busk.play(part, "shaker", overrides=DRY | {"maraca.beads": n}) for n in (300, 10))
    assert rms_db(heard(full, -0.01, 0.02)) > rms_db(heard(full, -0.2, -0.03)) + 20
    assert rms_db(heard(full, -0.01, 0.04)) > rms_db(heard(full, 0.49, 0.54)) + 6
    torques = [
        performance(take).torque_n_m[np.searchsorted(performance(take).time_s, 1.025)] for take in (full, few)
    ]
    assert abs(torques[0] - torques[1]).max() > 0.01


def test_an_arm_too_weak_to_throw_makes_no_note(tmp_path):
    take = busk.play(table(tmp_path, [(0, 0, 70, 80)]), "shaker", overrides={"shaker_player.strength": 0.1})
    assert take.notes[0].status == "missed"


def test_maracas_with_a_score_are_a_musician_s_who_uses_both_hands_when_one_is_too_slow(tmp_path):
    plan = busk.plan(table(tmp_path, [(0.05 * n, 0, 70, 80) for n in range(6)]), "maracas")
    assert [row.limb for row in plan.notes] == ["RH", "LH"] * 3


@pytest.mark.parametrize(
    ("on", "key", "value", "message"),
    [
        ("marimba", "marimba.tilt_deg", 10, "Remove its tilt_deg"),
        ("shaker", "shaker.hand", "right", "a hand of its own"),
        ("shaker", "maraca.position_m", (0, 1, 0), "within 0.1"),
        ("percussion", "percussionist.tool", "hands", "only congas and bongos"),
    ],
)
def test_a_scene_that_cannot_be_played_is_refused(on, key, value, message):
    with pytest.raises(busk.BuskError, match=message):
        load_scene(on, {key: value})
