"""String players, from notes to sound and motion."""

import numpy as np
import pytest
from drumming import perform

import busk
from busk.engine.places import bone_poses
from busk.export.stage import build_stage
from busk.playing.planner import plan_score
from busk.scene.layout import lay_out
from busk.scene.load import load_scene, parse_scene
from busk.scene.save import scene_toml
from busk.score.score import Note, Score, Steps

SCENES = ("violinist", "viola", "cello", "double_bass", "mandolinist", "guitar", "bass_guitar")


def record(on, notes, overrides=None, block_ticks=250, **score):
    """Each note is a time, a length and a pitch. The take starts 0.2 s before time 0."""
    scene = load_scene(on, {"listener.room": 0} | (overrides or {}))
    stations = lay_out(scene)
    notes = [Note(time_s=t, duration_s=s, pitch=p, map="pitched") for t, s, p in notes]
    strokes = plan_score(Score(name="", notes=notes, **score), stations).strokes
    return perform(scene, stations, strokes, start_s=-0.2, duration_s=1.4, block_ticks=block_ticks)


def between(recording, from_s, to_s):
    return recording.audio[round((from_s + 0.2) * 48_000) : round((to_s + 0.2) * 48_000)].mean(axis=1)


def heard_pitch(sound, near):
    pitches = near + np.arange(-300, 300) / 100
    spectrum = abs(np.fft.rfft(sound * np.hanning(len(sound)), 2**18))
    bins = np.outer(440 * 2 ** ((pitches - 69) / 12), [1, 2, 3]) * 2**18 / 48_000
    return pitches[np.interp(bins, np.arange(len(spectrum)), spectrum).sum(axis=1).argmax()]


def place_m(roots, name, time_s):
    def within(node, outer):
        own = {
            key: np.array([np.interp(time_s, t.time_s, c) for c in t.values.T])
            for key, t in node.tracks.items()
        }
        pose = outer @ type(outer)(
            own.get("translation", node.pose.position_m), own.get("rotation", node.pose.rotation)
        )
        if node.name == name:
            yield pose.position_m
        for child in node.children if any(each.name == name for each in node.walk()) else ():
            yield from within(child, pose)

    return next(found for root in roots for found in within(root, type(root.pose)()))


@pytest.mark.parametrize("on", SCENES)
def test_each_example_is_played_with_the_tips_on_their_targets(on):
    player = next(iter(load_scene(on).players))
    take = busk.play(on=on, to_s=3.5, overrides={f"{player}.position_m": (1, 2, 0), f"{player}.turn_deg": 70})
    assert take.report["notes"]["played"] == len(take.notes)
    assert take.report["extra_contacts"] == 0
    assert 0.005 < abs(take.audio).max() < 0.9
    roots = build_stage(take._recording.performances)
    for row in take.notes[:6]:
        assert abs(row.contact_time_s - row.time_s) < 0.015
        tip_m, target_m = (
            place_m(roots, name, 1 + row.contact_time_s)
            for name in (f"tip_{row.limb}{row.finger or ''}", f"target_{row.target}")
        )
        assert np.linalg.norm(tip_m - target_m) < 0.015
    assert parse_scene(scene_toml(load_scene(on)), on) == load_scene(on)


@pytest.mark.parametrize(("on", "pitch"), [("violinist", 83), ("cello", 45), ("double_bass", 31)])
def test_a_bowed_note_is_in_helmholtz_motion_and_in_tune(on, pitch):
    recording = record(on, [(0, 1, pitch)])
    (contact,) = recording.performances[0].contacts
    assert contact.time_s - 0.2 + contact.string.settling_s < 0.08
    assert heard_pitch(between(recording, 0.1, 0.9), pitch) == pytest.approx(pitch, abs=0.1)


@pytest.mark.parametrize(("on", "piece"), [("violinist", "violin"), ("guitar", "guitar")])
def test_no_note_triggers_anything_and_blocks_change_nothing(on, piece):
    notes = [(0, 0.4, 64), (0.4, 0.4, 69)]
    assert not record(on, notes, {f"{piece}.position_m": (0, 1, 0)}).audio.any()
    assert not record(on, []).audio.any()
    assert np.array_equal(record(on, notes).audio, record(on, notes, block_ticks=37).audio)


def test_heavier_strings_push_the_hand_back_harder():
    light, heavy = (
        record("bass_guitar", [(0, 0.5, 33)], {"bass_guitar.tension_scale": s}).performances[0]
        for s in (0.5, 2)
    )
    assert heavy.contacts[0].peak_force_n > 1.5 * light.contacts[0].peak_force_n
    assert not np.array_equal(*(bone_poses(each, "hand_R").position_m for each in (light, heavy)))


@pytest.mark.parametrize(("on", "semitones"), [("guitar", 2.0), ("guitar", -2.0), ("viola", 1.5)])
def test_a_wheel_bends_a_held_note(on, semitones):
    recording = record(on, [(0, 1, 66)], bends={"": Steps(rest=0.0, time_s=[0.35], value=[semitones])})
    assert heard_pitch(between(recording, 0.05, 0.3), 66) == pytest.approx(66, abs=0.1)
    assert heard_pitch(between(recording, 0.5, 0.9), 66) == pytest.approx(66 + semitones, abs=0.1)


def test_a_bow_follows_a_swell():
    recording = record("cello", [(0, 1, 50)], swells={"": Steps(rest=0.3, time_s=[0.5], value=[0.9])})
    assert between(recording, 0.7, 0.9).std() > 2 * between(recording, 0.2, 0.4).std()


def test_a_mandolin_holds_a_long_note_by_tremolo():
    counts = [
        len(record("mandolinist", [(0, 0.9, 74)], {"mandolin.tremolo_s": s}).performances[0].contacts)
        for s in (0.45, 0)
    ]
    assert counts == [12, 1]


def test_a_band_s_guitar_part_is_played(shared):
    take = busk.play(
        shared / "data/scores/band/freedoom2_D_IN_CIT.mid",
        on="guitar",
        to_s=6,
        overrides={"guitar.tuning": (36, 45, 50, 55, 59, 64)},
    )
    own = [row for row in take.notes if row.string]
    assert len(own) > 20
    assert sum(row.status == "played" for row in own) > 0.95 * len(own)
