"""The body: its kinematics against MuJoCo's, its limits, and its posture."""

from dataclasses import replace

import numpy as np
import pytest
from drumming import assert_played, between, groove, hit, play, positions_m

from busk.body.figure import load_figure
from busk.body.rig import build_rig
from busk.engine.island import compile_island
from busk.engine.record import Recorder
from busk.engine.striker import StrikerIsland
from busk.playing.strokes.shape import shape_gesture
from busk.scene.layout import lay_out
from busk.scene.load import load_scene

ROUND_THE_KIT = ["snare_center", "tom1_center", "tom2_center", "tom3_center"]
FILL = [hit(0.5 + 0.08 * n, ("RH", "LH")[n % 2], ROUND_THE_KIT[n // 4], 120) for n in range(16)]
FILL += [hit(1.85, "RH", "crash2_edge", 127), hit(1.85, "RF", "kick_center", 127)]


@pytest.fixture(scope="module")
def fill():
    return play(FILL).performances[0]


def limits(performance):
    hinges = build_rig(performance.skeleton).hinges
    return np.array([h.range_deg for h in hinges]).T, np.array([h.torque_n_m for h in hinges])


def test_a_fast_loud_fill_lands_on_time(fill):
    assert_played(fill, FILL)


def test_mujoco_agrees_about_where_each_contact_was(fill):
    for contact in fill.contacts:
        if contact.limb.endswith("H") and contact.piece != "crash2":
            tip_m = positions_m(fill, f"tip_{contact.limb}")[np.argmin(abs(fill.time_s - contact.time_s))]
            assert (
                np.linalg.norm(tip_m - fill.station.pieces[contact.piece].pose.point(contact.local_m)) < 0.002
            )


def test_joints_keep_to_human_angles_and_torques(fill):
    (low_deg, high_deg), most_n_m = limits(fill)
    angles_deg = np.degrees(fill.angle_rad)
    assert (angles_deg > low_deg - 2).all() and (angles_deg < high_deg + 2).all()
    assert (abs(fill.torque_n_m) <= most_n_m * 1.0001).all()
    assert (abs(fill.torque_n_m) / most_n_m).max() > 0.5


def test_the_elbows_stay_low(fill):
    for side in "RL":
        drop_m = (positions_m(fill, f"upperarm_{side}") - positions_m(fill, f"forearm_{side}"))[:, 2]
        assert drop_m.min() > 0.03
        assert drop_m[between(fill, 0, 0.7)].min() > 0.2  # at the snare they hang


def worst_miss_m(settings):
    (performance,) = play(FILL, settings).performances
    tips_m = {hand: positions_m(performance, f"tip_{hand}") for hand in ("RH", "LH")}
    return max(
        np.linalg.norm(
            tips_m[s.limb][np.argmin(abs(performance.time_s - s.time_s))]
            - performance.station.targets[s.target].position_m
        )
        for s in FILL[:16]
    )


def test_a_weak_player_cannot_keep_up():
    assert worst_miss_m(None) < 0.015
    assert worst_miss_m({"drummer.strength": 0.12}) > 0.03


def test_slack_joints_are_knocked_further_off_their_path():
    slack = {"drummer.joint_stiffness_per_s2": 25, "drummer.joint_damping_per_s": 2}
    assert worst_miss_m(slack) > 1.5 * worst_miss_m(None)


def test_kinematic_motion_needs_no_torque_and_still_sounds_by_contact():
    recording = play(FILL, {"drummer.strength": 0.05}, motion="kinematic")
    assert_played(recording.performances[0], FILL)
    assert not recording.performances[0].torque_n_m.any()
    assert abs(recording.audio).max() > 0.05


def test_bar_100_repeats_bar_2():
    bar_s = 1.25
    (performance,) = play(groove(101, bar_s)).performances
    within_s = np.arange(0, bar_s, 0.01)
    second, hundredth = (
        np.array(
            [np.interp(0.5 + bar * bar_s + within_s, performance.time_s, j) for j in performance.angle_rad.T]
        )
        for bar in (1, 99)
    )
    assert np.degrees(abs(second - hundredth)).max() < 1
    assert np.degrees(np.ptp(second, axis=1)).max() > 20


@pytest.mark.parametrize("scale", [0.92, 1.1])
def test_a_skeleton_of_another_size_plays(scale):
    scene, skeleton = load_scene("kit"), load_figure().skeleton
    (station,) = lay_out(scene)
    rig = build_rig(replace(skeleton, joints_m=skeleton.joints_m * scale))
    gesture = shape_gesture(station, rig, groove())
    assert_played(
        Recorder([StrikerIsland(compile_island(station, rig), gesture)], scene.listener, 2300)
        .finish()
        .performances[0],
        groove(),
    )
