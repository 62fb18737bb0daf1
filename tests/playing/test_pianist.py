"""The pianist's whole body at the piano, judged by what the hammers did."""

import csv

import numpy as np
import pytest
import sheet_music
from glb_reader import Glb
from midi_files import event, hits, midi_file
from pianism import faults, performance, play, run, table
from scipy.stats import spearmanr

import busk
from busk.api.checking import check_take
from busk.api.performing import perform, pianists
from busk.api.planning import learning, prepare
from busk.body.hands import build_bare_rig
from busk.body.posing.kernels.solve import MOST_STEP_RAD
from busk.core.keyboard import BLACK_FRONT_M, HEAD_X_M
from busk.engine.places import bone_poses
from busk.playing.piano.motion import gesture

SCALE = [60, 62, 64, 65, 67, 69, 71, 72, 74, 76, 77, 79, 81, 83, 84]
PASSAGES = {
    "scale": run(SCALE + SCALE[-2::-1], 0.08, limb="RH") + run([p - 24 for p in SCALE[:-4]], 0.16, limb="LH"),
    "chromatic": run(list(range(60, 79)), 0.08, limb="RH"),
    "arpeggio": run([48, 52, 55, 60, 64, 67, 72, 67, 64, 60, 55, 52, 48], 0.11, limb="RH"),
    "octaves": run([(p, p + 12) for p in range(60, 68)], 0.17, hold=0.6, velocity=105, limb="RH"),
    "leaps": run([(29, 41), (53, 57, 60), (24, 36), (55, 58, 64)], 0.3, hold=0.6, velocity=90, limb="LH"),
    "trill": run([72, 74] * 8, 0.06, limb="RH", fingers=[2, 3] * 8),
    "crossing": run([60, 64, 67] * 4, 0.15, limb="RH") + run([36, 79, 36, 81], 0.45, hold=0.4, limb="LH"),
    "taking turns": run([64] * 3, 0.6, hold=0.5, limb="RH", fingers=[2] * 3)
    + run([65] * 3, 0.6, start_s=0.3, hold=0.5, limb="LH", fingers=[2] * 3),
    "thumbs crossed": run([(68, 73, 80)] * 2, 0.6, limb="RH", fingers=[(1, 2, 5)] * 2)
    + run([(63, 70)] * 2, 0.6, limb="LH", fingers=[(4, 1)] * 2),
}


@pytest.fixture(autouse=True)
def own_pieces(tmp_path, monkeypatch):
    monkeypatch.setattr(learning, "cache_folder", lambda: tmp_path / "cache")


def in_piano_m(played, bone):
    return played.station.piano.pose.inverse().point(bone_poses(played, bone).position_m)


def angles_deg(played, joint):
    return np.degrees(played.angle_rad[:, played.joint_names.index(joint)])


@pytest.mark.parametrize("name", PASSAGES)
def test_a_passage_is_played_cleanly_by_a_sound_hand(tmp_path, name):
    take = play(tmp_path, PASSAGES[name])
    played = performance(take)
    assert faults(take) == ([], 0)
    assert all(contact.finger == row.finger for contact, row in _by_key(played, take))
    assert max(row.miss_m for row in take.notes) < 0.008
    (checked,) = check_take(take)
    assert not checked["joints"]
    # A thumb that passes under at 12 notes a second, or a hand that leaps the other, still grazes.
    assert checked["clear_share"] >= (0.985 if name in ("scale", "crossing") else 0.995)
    for overlap in checked["overlaps"]:
        is_other_hand = {overlap["what"][:4], overlap["inside"][:4]} == {"left", "righ"}
        assert overlap["depth_m"] < (0.01 if is_other_hand else 0.0055)
    for joint in played.joint_names:
        assert (
            not joint.endswith(("middle_R", "middle_L", "end_R", "end_L"))
            or angles_deg(played, joint).min() > -4
        )


def test_fortissimo_chords_of_an_octave_catch_no_neighbour(tmp_path):
    chords = [(67, 71, 74, 79), (60, 64, 67, 72), (65, 69, 72, 77), (62, 66, 69, 74)]
    assert faults(play(tmp_path, run(chords, 1.0, hold=0.6, velocity=127, limb="RH"))) == ([], 0)


def _by_key(played, take):
    contacts = sorted(played.contacts, key=lambda contact: (contact.pitch, contact.time_s))
    return zip(contacts, sorted(take.notes, key=lambda row: (row.pitch, row.time_s)), strict=True)


def test_soft_notes_start_earlier_so_that_every_hammer_is_on_time(tmp_path):
    take = play(
        tmp_path,
        run([64] * 10, 0.4, hold=0.4, velocity=np.linspace(25, 124, 10).astype(int), fingers=[2] * 10),
    )
    played = performance(take)
    speeds_m_s = [row.contact_speed_m_s for row in take.notes]
    assert spearmanr(speeds_m_s, range(10)).statistic == pytest.approx(1)
    assert speeds_m_s[-1] / speeds_m_s[0] > 12
    assert max(abs(row.contact_time_s - row.time_s) for row in take.notes) < 0.004
    starts_s = played.time_s[1:][np.diff((played.piano.keys[:, 64 - 21] > 0.05).astype(int)) > 0]
    leads_s = 0.5 + np.arange(10) * 0.4 - starts_s
    assert leads_s[0] > 0.06 and leads_s[-1] < 0.02


def test_a_key_rises_between_repeats_though_the_notes_join(tmp_path):
    take = play(tmp_path, run([67] * 6, 0.15, hold=1.0))
    played = performance(take)
    assert faults(take) == ([], 0)
    for start_s in 0.5 + 0.15 * np.arange(5):
        assert (
            played.piano.keys[(played.time_s > start_s) & (played.time_s < start_s + 0.15), 67 - 21].min()
            < 0.2
        )


def test_the_hand_is_there_before_its_note_and_the_body_leans_after_it(tmp_path):
    played = performance(play(tmp_path, run([60, 100], 2.0, hold=0.2, limb="RH", fingers=[3, 3])))
    pad = build_bare_rig(played.station.physique).pad("RH", "middle")
    tip_m = played.station.piano.pose.inverse().point(bone_poses(played, "middle3_R").point(pad.offset_m))
    x_m = np.interp(2.3, played.time_s, tip_m[:, 0])
    assert x_m == pytest.approx(HEAD_X_M[100 - 21], abs=0.015)
    sway_deg = np.interp([0.5, 2.5], played.time_s, angles_deg(played, "sway"))
    assert sway_deg[1] > sway_deg[0] + 6


def test_the_thumb_passes_under_the_hand(tmp_path):
    played = performance(
        play(tmp_path, run([60, 62, 64, 65], 0.3, hold=1.0, limb="RH", fingers=[1, 2, 3, 1]))
    )
    frame = np.searchsorted(played.time_s, 0.5 + 0.9)
    thumb_m, index_m = (in_piano_m(played, bone)[frame] for bone in ("thumb3_R", "index1_R"))
    assert thumb_m[0] > index_m[0] and thumb_m[2] < index_m[2] - 0.02


def test_a_finger_reaches_between_the_black_keys_when_the_thumb_is_on_one(tmp_path):
    take = play(tmp_path, run([(63, 67, 70, 75)], 0.5, limb="RH", fingers=[(1, 2, 3, 5)]))
    assert faults(take) == ([], 0)
    (on_g,) = (contact for contact in performance(take).contacts if contact.pitch == 67)
    assert on_g.local_m[1] > BLACK_FRONT_M + 0.01


def test_a_piano_out_of_reach_is_silent(tmp_path):
    take = play(tmp_path, run([60, 64], 0.3), overrides={"piano.position_m": (0, 1.4, 0.73)})
    assert take.report["notes"]["missed"] == 2 and not take.audio.any()


def test_a_careless_hand_sounds_wrong_notes_and_they_are_counted(tmp_path):
    take = play(tmp_path, PASSAGES["leaps"], overrides={"pianist.tremor": 0.2, "pianist.strength": 0.12})
    assert (
        take.report["extra_contacts"] == len(performance(take).contacts) - take.report["notes"]["played"] > 0
    )


def test_a_loud_note_takes_more_torque_and_kinematic_motion_has_none(tmp_path):
    def knuckle_n_m(velocity, **options):
        take = play(tmp_path, run([64], 0.3, velocity=[velocity], limb="RH", fingers=[3]), **options)
        assert faults(take) == ([], 0)
        return performance(take).torque_n_m[:, performance(take).joint_names.index("middle_knuckle_R")].max()

    assert knuckle_n_m(115) > 2 * knuckle_n_m(40) > 0
    assert knuckle_n_m(80, motion="kinematic") == 0


def test_the_feet_work_the_pedals(tmp_path):
    soft, sostenuto, sustain = 67, 66, 64
    changes = [
        (0, sustain, 127),
        (960, sustain, 64),
        (0, soft, 127),
        (960, sustain, 0),
        (0, soft, 0),
        (960, sostenuto, 127),
    ]
    pedalling = b"".join(event(delta, 0xB0, number, value) for delta, number, value in changes)
    (tmp_path / "p.mid").write_bytes(midi_file(hits(60, 62, channel=0, gap=3500), pedalling))
    played = performance(busk.play(tmp_path / "p.mid", on="piano", lead_in_s=0))
    depths = np.column_stack(
        [np.interp([0.5, 1.5, 2.5, 3.5], played.time_s, each) for each in played.piano.pedals.T]
    )
    assert depths == pytest.approx(np.array([[0, 0, 1], [1, 0, 0.5], [0, 0, 0], [0, 1, 0]]), abs=0.08)


def test_a_small_hand_is_drawn_small_and_still_plays(tmp_path):
    rows = run([(60, 67), (62, 69)], 0.4, limb="RH")
    small, usual = (
        play(tmp_path, rows, overrides={"pianist.hand_span_m": span_m}) for span_m in (0.17, 0.23)
    )
    assert faults(small) == ([], 0)
    lengths_m = [
        np.linalg.norm(skeleton.joint_m("middle3_R") - skeleton.joint_m("hand_R"))
        for skeleton in (performance(take).skeleton for take in (small, usual))
    ]
    assert lengths_m[0] / lengths_m[1] == pytest.approx(0.17 / 0.23)


def test_fingertips_in_the_glb_are_on_their_keys(tmp_path):
    take = play(tmp_path, run([(48, 52, 55, 60, 64, 66, 70, 72)], 0.5), overrides={"pianist.turn_deg": 40})
    take.save(tmp_path / "x.glb")
    glb, across = (
        Glb((tmp_path / "x.glb").read_bytes()),
        np.array([np.cos(np.radians(40)), np.sin(np.radians(40)), 0]),
    )
    for row in take.notes:
        tip_m, key_m = (
            glb.position_m(name, 0.5 + row.contact_time_s)
            for name in (f"tip_{row.limb}{row.finger}", f"target_{row.target}")
        )
        offset_m = tip_m - key_m
        assert np.hypot(offset_m @ across, offset_m[2]) < 0.013


def test_the_size_of_a_block_changes_no_bit(tmp_path, monkeypatch):
    whole = play(tmp_path, PASSAGES["trill"][:4]).audio
    monkeypatch.setitem(perform.start_performance.__kwdefaults__, "block_ticks", 7)
    assert np.array_equal(play(tmp_path, PASSAGES["trill"][:4]).audio, whole)


@pytest.mark.parametrize("name", ["scale", "leaps", "crossing"])
def test_the_seams_between_stretches_lose_no_note_and_jolt_no_joint(tmp_path, monkeypatch, name):
    made = []
    monkeypatch.setattr(pianists, "learned_gesture", lambda *args: made.append(args[-1]()) or made[-1])
    monkeypatch.setattr(gesture, "_STRETCH_POSES", 130)
    assert faults(play(tmp_path, PASSAGES[name])) == ([], 0)
    # Within a stretch, a joint takes two of the solver's steps from one pose to the next.
    assert abs(np.diff(made[0].angle_rad, axis=0)).max() < 2.1 * MOST_STEP_RAD


def test_a_pianist_and_a_drummer_share_a_take(tmp_path):
    (tmp_path / "duo.toml").write_text(
        "version = 1\n[players.pianist]\n[players.drummer]\nposition_m = [3, 0, 0]\n"
        '[pieces.piano]\nkind = "piano"\n'
        '[pieces.snare]\nkind = "snare"\nplayer = "drummer"\nposition_m = [0, 0.45, 0.7]\n'
    )
    (tmp_path / "duo.csv").write_text("time_s,pitch,duration_s,part\n0,60,0.3,pianist\n0.2,38,0,drummer\n")
    take = busk.play(tmp_path / "duo.csv", on=tmp_path / "duo.toml")
    assert faults(take) == ([], 0)
    take.save(tmp_path / "x.joints.csv")
    last = {
        row["player"]: row for row in csv.DictReader((tmp_path / "x.joints.csv").read_text().splitlines())
    }
    assert last["pianist"]["thumb_end_R_rad"] and not last["drummer"]["thumb_end_R_rad"]
    assert last["drummer"]["fingers_R_n_m"] and not last["pianist"]["fingers_R_n_m"]


class TestLearning:
    @pytest.fixture
    def made(self, monkeypatch):
        """The names of the steps that were really run."""
        made = []
        for module, name in ((prepare, "plan_spelled_out"), (pianists, "piano_gesture")):
            step = getattr(module, name)
            monkeypatch.setattr(
                module, name, lambda *args, step=step, name=name: made.append(name) or step(*args)
            )
        return made

    def test_a_piece_is_learned_once_and_a_damaged_copy_again(self, tmp_path, made):
        rows = run([60, 64], 0.2)
        first, again = play(tmp_path, rows), play(tmp_path, rows)
        assert len(made) == 2
        for path in (tmp_path / "cache" / "pieces").iterdir():
            data = bytearray(path.read_bytes())
            data[len(data) // 2] ^= 0xFF
            path.write_bytes(data)
        mended = play(tmp_path, rows)
        assert len(made) == 4
        for take in (again, mended):
            assert take.notes == first.notes and np.array_equal(take.audio, first.audio)

    def test_another_score_scene_or_version_is_planned_afresh(self, tmp_path, made, monkeypatch):
        path = table(tmp_path, run([60, 64], 0.2))
        busk.plan(path, on="piano")
        busk.plan(path, on="piano", overrides={"pianist.hand_span_m": 0.2})
        busk.plan(table(tmp_path, run([60, 65], 0.2)), on="piano")
        monkeypatch.setattr(learning, "_code", lambda: "a later busk")
        busk.plan(path, on="piano")
        assert len(made) == 4

    def test_a_cache_that_cannot_be_written_is_done_without(self, tmp_path):
        (tmp_path / "cache").write_text("a file is in the folder's way")
        assert busk.plan(table(tmp_path, run([60], 0.2)), on="piano").notes[0].finger

    def test_the_oldest_piece_is_forgotten(self, tmp_path, monkeypatch):
        busk.plan(table(tmp_path, run([60], 0.2)), on="piano")
        (first,) = (tmp_path / "cache" / "pieces").iterdir()
        monkeypatch.setattr(learning, "MOST_BYTES", 1.5 * first.stat().st_size)
        busk.plan(table(tmp_path, run([62], 0.2)), on="piano")
        assert [path != first for path in first.parent.iterdir()] == [True]


def test_a_chord_that_would_put_a_thumb_between_two_black_keys_misses_nothing(tmp_path):
    take = play(tmp_path, run([(61, 63, 66, 68, 70, 73)], 0.5, limb="RH"))
    assert sorted(row.status for row in take.notes) == ["played"] * 5 + ["unplayable"]


def test_an_arpeggiated_chord_wider_than_the_hand_is_given_time(tmp_path):
    chord = "".join(
        sheet_music.note(name, 2, "<arpeggiate/>", first="<chord/>" * (name != "C5"))
        for name in ("C5", "E5", "E6")
    )
    path = tmp_path / "wide.musicxml"
    path.write_bytes(sheet_music.sheet(sheet_music.TWO_STAVES + chord, tempo=120))
    take = busk.play(path, lead_in_s=0.5)
    assert np.diff([row.time_s for row in take.notes]) == pytest.approx([0.045, 0.132])
    assert faults(take) == ([], 0)


def test_a_soft_note_speaks_though_the_hand_would_slide_its_finger_along_the_key(tmp_path):
    held = [(0, 1.4716, 73, 28, "RH", 1), (0, 1.4716, 81, 40, "RH", 5)]
    inner = [(1.4516, 0.387, 76, 23, "RH", 2), (1.4516, 0.387, 79, 33, "RH", 4)]
    again = [(1.9355, 0.34, 76, 25, "RH", 3), (1.9355, 0.34, 79, 34, "RH", 5)]
    take = play(tmp_path, held + inner + again)
    assert faults(take) == ([], 0)
    lower, upper = (row.contact_speed_m_s for row in take.notes[2:4])
    assert 0.25 < lower < upper < 0.75
