"""Breath, beat, weight, gaze and rest: as signals, and in the simulated body."""

from dataclasses import replace

import numpy as np
import pytest
from drumming import assert_played, between, groove, hit, play

import busk
from busk.engine.places import bone_poses
from busk.export.stage import stage_of
from busk.export.stage.posing import world_poses
from busk.playing.gaze import EYES, HEAD, watched_m
from busk.playing.life import Occasion, life_of
from busk.playing.resting import rests_of
from busk.scene.layout import lay_out
from busk.scene.load import load_scene


def beats(beat_s, velocity, until_s=12.0):
    """Sixteenths, with an accent on each beat."""
    times_s = np.arange(0, until_s, beat_s / 4)
    return [hit(t, "RH", "snare_center", velocity * (1 if n % 4 else 1.2)) for n, t in enumerate(times_s)]


def life(strokes, name="anna", **occasion):
    (station,) = lay_out(load_scene("kit"))
    return life_of(replace(station, name=name), strokes, Occasion(**{"until_s": 12.0} | occasion))


@pytest.mark.parametrize("beat_s", [0.4, 0.53, 0.75])
def test_the_pulse_finds_the_beat_and_grows_with_the_dynamic(beat_s):
    soft, loud = (life(beats(beat_s, velocity)) for velocity in (35, 100))
    middle = (loud.time_s > 3) & (loud.time_s < 9)
    for each in (soft, loud):
        assert (
            np.corrcoef(each.pulse[middle], np.cos(2 * np.pi * (each.time_s[middle] - 0.03) / beat_s))[0, 1]
            > 0.9
        )
    assert np.ptp(loud.pulse[middle]) > 2.5 * np.ptp(soft.pulse[middle]) > 0.5


def test_the_deepest_breath_is_on_the_upbeat_of_an_entry():
    breathing = life([hit(7.0, "RH", "snare_center")])
    assert breathing.time_s[breathing.breath.argmax()] == pytest.approx(6.7, abs=0.1)
    assert breathing.breath.max() > 2 * breathing.breath[breathing.time_s < 5].max() > 1.9


def test_each_player_has_their_own_time_and_keeps_to_it():
    assert np.array_equal(life([]).weight, life([]).weight)
    assert abs(life([]).weight - life([], "ben").weight).max() > 0.3


def test_a_stretch_that_is_played_apart_moves_as_the_whole_does():
    strokes = beats(0.5, 90, until_s=20)
    whole = life(strokes, until_s=20.0)
    stretch = life([replace(s, time_s=s.time_s - 8) for s in strokes if s.time_s >= 8], clock_s=8.0)
    for name in ("breath", "pulse", "weight", "roaming"):
        own, shared = np.interp([4, 5.3, 7], stretch.time_s, getattr(stretch, name)), getattr(whole, name)
        assert own == pytest.approx(np.interp([12, 13.3, 15], whole.time_s, shared), abs=0.01)


def test_a_loop_ends_as_it_starts():
    looped = life([], lap_s=5.2)
    for signal in (looped.breath, looped.weight):
        start, end = np.interp([1, 6.2], looped.time_s, signal)
        assert start == pytest.approx(end, abs=1e-6) and np.ptp(signal) > 0.5


def test_the_eyes_go_to_a_far_note_first_and_then_the_head():
    struck_s, time_s = np.arange(0, 4, 0.25), np.arange(0, 4, 0.02)
    places_m = np.outer(struck_s >= 2, [0.5, 0, 0])
    eyes_s, head_s = (
        time_s[np.argmax(watched_m(time_s, struck_s, places_m, ["RH"] * 16, glance)[:, 0] > 0.25)]
        for glance in (EYES, HEAD)
    )
    assert 1.4 < eyes_s < head_s - 0.05 < 1.85


def test_only_a_long_rest_that_is_known_beforehand_is_taken():
    strokes = [hit(time_s, "RH", "snare_center") for time_s in (1, 5, 13)]
    ((from_s, to_s),) = rests_of(strokes, Occasion(until_s=13.5))
    assert 5 < from_s < to_s < 12.5
    assert not rests_of(strokes, Occasion(until_s=13.5, may_rest=False))


@pytest.mark.parametrize(
    "settings",
    [
        None,
        {"drummer.height_m": 1.55, "drummer.grip": "traditional"},
        {"drummer.height_m": 2.0, "drummer.setup": "left"},
    ],
)
def test_a_drummer_rests_a_hand_on_the_thigh_and_is_back_in_time(settings):
    strokes = [hit(0.5, "RH", "snare_center"), hit(7.0, "RH", "tom1_center")]
    (performance,) = play(strokes, settings).performances
    assert_played(performance, strokes)
    hand_m, hip_m, knee_m = (
        bone_poses(performance, bone).position_m[between(performance, 3.5, 4)]
        for bone in ("middle1_R", "thigh_R", "shin_R")
    )
    assert np.linalg.norm(hand_m - np.linspace(hip_m, knee_m), axis=2).min(axis=0).max() < 0.2


@pytest.mark.parametrize(("liveliness", "least_deg", "most_deg"), [(1, 5, 15), (0, 0, 3)])
def test_a_drummer_nods_to_a_groove_unless_told_not_to(liveliness, least_deg, most_deg):
    (performance,) = play(groove(3), {"drummer.liveliness": liveliness}).performances
    nod_rad = performance.angle_rad[between(performance, 2, 4), performance.joint_names.index("nod")]
    assert least_deg < np.degrees(np.ptp(nod_rad)) < most_deg


def test_the_wrist_leads_a_tap_and_the_arm_joins_in_a_blow():
    def arm_share(velocity):
        (performance,) = play(
            [hit(0.4 * n, "RH", "snare_center", velocity) for n in range(1, 5)]
        ).performances
        during = between(performance, 0.8, 1.6)
        wrist_m, knuckle_m = (
            bone_poses(performance, bone).position_m[during, 2] for bone in ("hand_R", "index1_R")
        )
        return np.ptp(wrist_m) / np.ptp(knuckle_m)

    assert arm_share(115) > arm_share(30) + 0.1


@pytest.mark.parametrize(
    ("scene", "pitch", "stands"),
    [
        ("piano", 72, False),
        ("violinist", 74, True),
        ("double_bass", 43, True),
        ("congas", 63, True),
        ("percussion", 63, True),
    ],
)
def test_in_a_long_rest_they_lower_a_hand_breathe_and_shift_their_weight(tmp_path, scene, pitch, stands):
    (path := tmp_path / "rest.csv").write_text(
        f"time_s,duration_s,pitch,limb\n0,0.2,{pitch},\n6.5,0.2,{pitch},"
    )
    take = busk.play(path, on=scene)
    assert (take.report["notes"]["played"], take.report["extra_contacts"]) == (2, 0)
    poses = world_poses(stage_of(take._recording), np.arange(1, 7, 0.1))
    poses = {node.name: pose for node, pose in poses}
    assert (
        max(
            np.linalg.norm(
                poses[f"hand_{side}"].position_m - poses[f"hand_{side}"].position_m[0], axis=1
            ).max()
            for side in "RL"
        )
        > 0.15
    )
    assert 0.004 < np.ptp(poses["spine3"].inverse().point(poses["ribs"].position_m)[:, 1]) < 0.015
    assert (np.ptp(poses["pelvis"].position_m[:, 0]) > 0.01) == stands
    assert all(np.ptp(poses[f"toes_{side}"].position_m, axis=0).max() < 0.003 for side in "RL")
