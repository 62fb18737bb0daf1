"""Hands that would pass through each other are steered apart, and still make every stroke."""

import numpy as np
import pytest
from drumming import assert_played, hit, play, positions_m
from pytest import approx

import busk
from busk.api.checking import check_performances, check_take
from busk.api.performing import strikers
from busk.api.performing.cue import WARM_UP_TICKS
from busk.body.rehearsal import Rehearsal
from busk.body.rig import build_rig
from busk.playing.strokes.shape import shape_gesture
from busk.playing.untangling import untangled
from busk.scene.layout import lay_out
from busk.scene.load import load_scene

TANGLES = {
    "a tom under the hi-hat's hand": [
        *(hit(0.5 + 0.25 * n, "RH", "hihat_edge", 100) for n in range(8)),
        *(
            hit(0.625 + 0.5 * n, "LH", target, 90)
            for n, target in enumerate(["snare_center", "tom1_center"] * 2)
        ),
    ],
    "hands that change sides": [
        hit(0.5 + 0.3 * n, ("RH", "LH")[n % 2], f"{piece}_center")
        for n, piece in enumerate(["snare", "tom2", "tom1", "snare"] * 3)
    ],
}


def kit():
    (station,) = lay_out(load_scene("kit"))
    return station, build_rig(station.physique.skeleton)


def frames_inside(strokes):
    (performance,) = play(strokes).performances
    assert_played(performance, strokes)
    (report,) = check_performances([performance])
    return round(report["frames"] * (1 - report["clear_share"]))


@pytest.mark.parametrize("name", TANGLES)
def test_hands_that_would_meet_are_parted(name, monkeypatch):
    strokes = sorted(TANGLES[name], key=lambda stroke: stroke.time_s)
    n_parted = frames_inside(strokes)
    monkeypatch.setattr(strikers, "untangled", lambda station, rig, gesture, strokes: gesture)
    n_tangled = frames_inside(strokes)
    assert n_tangled >= 6 and n_parted <= n_tangled / 2


def test_a_hand_that_goes_over_the_other_keeps_under_the_cymbals():
    strokes = [hit(0.5 + 0.35 * n, *(("RH", "tom1_center"), ("LH", "tom2_center"))[n % 2]) for n in range(8)]
    assert_played(play(strokes).performances[0], strokes)


def test_hands_that_keep_apart_are_left_alone():
    strokes = [hit(0.5 + 0.3 * n, *(("RH", "ride_bow"), ("LH", "snare_center"))[n % 2]) for n in range(6)]
    gesture = shape_gesture(*kit(), strokes)
    assert untangled(*kit(), gesture, strokes) is gesture


def test_a_rehearsal_has_the_elbow_and_the_wrist_where_the_simulation_puts_them(monkeypatch):
    strokes, gestures = TANGLES["hands that change sides"], []
    monkeypatch.setattr(strikers, "untangled", lambda station, rig, own, strokes: gestures.append(own) or own)
    (performance,) = play(strokes, motion="kinematic").performances
    arms = Rehearsal(kit()[1], gestures[0]).arms(performance.time_s + WARM_UP_TICKS / 1000)
    for bone, pose in zip(("forearm_L", "hand_L"), arms["LH"], strict=True):
        assert pose.position_m == approx(positions_m(performance, bone), abs=0.012)


def test_a_cross_stick_leaves_the_middle_of_the_snare_to_the_other_hand():
    strokes = [
        hit(0.5 + 0.13 * n, *(("LH", "snare_cross"), ("RH", "snare_center"))[n % 2], 70) for n in range(12)
    ]
    assert frames_inside(strokes) <= 1


def test_no_joint_outruns_its_muscles_in_a_move_that_is_too_quick():
    strokes = [hit(0.5 + 0.11 * n, "RH", ("hihat_bow", "ride_bow")[n % 2]) for n in range(4)]
    (performance,) = play(strokes, {"drummer.strength": 2}).performances
    j = performance.joint_names.index("elbow_R")
    assert 15 < np.max(abs(np.diff(performance.angle_rad[:, j])) / np.diff(performance.time_s)) < 22


@pytest.mark.parametrize("scene", ["guitar", "bass_guitar", "violinist", "congas", "timpani", "marimba"])
def test_a_bundled_example_passes_the_check(scene):
    (report,) = check_take(busk.play(on=scene, to_s=6, lead_in_s=0.3))
    assert report["passes"], report


@pytest.mark.parametrize("piece", ["crash1", "crash2"])
def test_fingers_go_round_the_edge_of_a_cymbal_that_they_choke(piece):
    strokes = [
        hit(0.5, "RH", f"{piece}_edge", 110),
        hit(1.1, "RH", f"{piece}_edge", kind="choke", duration_s=0.4),
    ]
    (performance,) = play(strokes, ring_s=1.2).performances
    (report,) = check_performances([performance])
    assert report["passes"], report


def test_a_mallet_that_hangs_in_front_of_the_bars_is_left_there(tmp_path):
    rows = ["0,78,LH", *(f"{2.5 * n},{83 + n},RH" for n in range(4))]
    (part := tmp_path / "part.csv").write_text("\n".join(["time_s,pitch,limb", *rows]))
    (performance,) = busk.play(part, on="glockenspiel")._recording.performances
    resting_m = positions_m(performance, "tip_LH")[performance.time_s > 4]
    assert resting_m[:, 2].max() < 0.65 and np.ptp(resting_m[:, 2]) < 0.04
