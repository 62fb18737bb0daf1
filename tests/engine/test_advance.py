"""The promises of the engine: determinism, independent islands, and sound from contact alone."""

from dataclasses import replace

import numpy as np
import pytest
from drumming import assert_played, between, groove, hit, play, positions_m
from pytest import approx

from busk.body.figure import load_figure
from busk.body.rig import build_rig
from busk.core.spline import Spline
from busk.engine.advance import advance
from busk.engine.island import compile_island
from busk.engine.record import Recorder
from busk.engine.striker import StrikerIsland
from busk.playing.strokes.shape import shape_gesture
from busk.scene.layout import lay_out
from busk.scene.load import load_scene

BUSY = sorted(
    [*groove(), hit(0.5, "LH", "crash1_edge", 120), hit(1.0, "LF", "hihat_pedal")], key=lambda s: s.time_s
)


def island(strokes, settings=None):
    (station,) = lay_out(load_scene("kit", settings))
    rig = build_rig(load_figure().skeleton)
    return compile_island(station, rig), shape_gesture(station, rig, strokes)


def assert_identical(a, b):
    assert np.array_equal(a.audio, b.audio)
    (first,), (second,) = a.performances, b.performances
    assert np.array_equal(first.angle_rad, second.angle_rad)
    assert [c.time_s for c in first.contacts] == [c.time_s for c in second.contacts]


def test_two_runs_are_identical():
    first = play(BUSY)
    assert abs(first.audio).max() > 0.05
    assert_identical(first, play(BUSY))


@pytest.mark.parametrize("block_ticks", [1, 7, 5000])
def test_block_size_does_not_change_one_bit(block_ticks):
    assert_identical(play(BUSY), play(BUSY, block_ticks=block_ticks))


@pytest.mark.parametrize("liveliness", [0, 1])
def test_a_player_with_nothing_to_play_is_silent_and_moves_only_if_lively(liveliness):
    recording = play([], {"drummer.liveliness": liveliness}, ring_s=1.0)
    (performance,) = recording.performances
    assert not recording.audio.any() and not performance.contacts
    assert (np.degrees(np.ptp(performance.angle_rad, axis=0)).max() < 0.5) == (not liveliness)


def test_there_is_no_sound_before_the_first_contact():
    recording = play([hit(0.5, "RH", "snare_center")])
    first_sample = np.flatnonzero(recording.audio.any(axis=1))[0]
    assert 0 <= first_sample / 48_000 - recording.performances[0].contacts[0].time_s + 1e-9 < 0.002


@pytest.mark.parametrize("is_moved", [False, True])
def test_the_same_gesture_is_silent_once_the_drum_is_taken_away(is_moved):
    _, gesture = island([hit(0.5, "RH", "snare_center")])
    model, _ = island([], {"snare.position_m": "0,3,0.7"} if is_moved else None)
    recording = Recorder([StrikerIsland(model, gesture)], load_scene("kit").listener, 1000).finish()
    assert recording.audio.any() == bool(recording.performances[0].contacts) == (not is_moved)


def test_a_stick_sounds_whatever_is_in_its_way():
    _, gesture = island([hit(0.5, "RH", "snare_center", 120)])
    model, _ = island([], {"splash.on": "", "splash.position_m": "0,0.58,0.77", "splash.tilt_deg": 0})
    (performance,) = (
        Recorder([StrikerIsland(model, gesture)], load_scene("kit").listener, 1000).finish().performances
    )
    assert "splash" in {contact.piece for contact in performance.contacts}


def test_a_slacker_head_changes_the_rebound():
    slack, tight = (
        play([hit(0.5, "RH", "tom3_center", 60)], {"tom3.tension_n_per_m": tension}).performances[0]
        for tension in (400, 6000)
    )
    (soft,), (hard,) = slack.contacts, tight.contacts
    assert soft.speed_m_s == approx(hard.speed_m_s, rel=0.01)
    assert abs(soft.rebound_m_s - hard.rebound_m_s) > 0.05 * hard.speed_m_s
    slack_m, tight_m = (positions_m(p, "tip_RH")[between(p, 0.505, 0.55), 2] for p in (slack, tight))
    assert abs(slack_m - tight_m).max() > 0.003


@pytest.mark.parametrize("target", ["snare_center", "tom1_center", "tom3_center", "ride_bow", "cowbell_top"])
def test_a_stick_leaves_no_faster_than_it_came(target):
    strokes = [hit(0.5 * n, "RH", target, velocity) for n, velocity in enumerate((10, 60, 127), 1)]
    for contact in play(strokes).performances[0].contacts:
        assert 0 < contact.rebound_m_s < contact.speed_m_s


def test_a_cymbal_swings_away_from_the_stick_and_comes_to_rest():
    (performance,) = play([hit(0.5, "RH", "crash2_edge", 120)], ring_s=4).performances
    tilt_rad = performance.swing_rad["crash2"][:, 0]
    assert not tilt_rad[performance.time_s < 0.49].any()
    assert tilt_rad[between(performance, 0.52, 0.65)].min() > 0.005  # its near edge goes down
    assert abs(tilt_rad[-1]) < 0.01 * tilt_rad.max()


def test_a_take_that_ends_on_a_ringing_cymbal_ends_at_zero():
    audio = play([hit(0.5, "RH", "crash2_edge", 120)]).audio
    assert abs(audio[-10:]).max() < 0.01 * abs(audio[-4800:]).max()


def test_an_island_is_replaced_while_another_keeps_ringing():
    (ringing, crash), (other, beat) = island([hit(0.2, "RH", "crash2_edge")]), island(groove())

    def pickups(is_replaced):
        islands = [StrikerIsland(ringing, crash), StrikerIsland(other, beat)]
        chunks = list(advance(islands, 600))
        if is_replaced:
            islands[1] = StrikerIsland(other, beat)
        chunks += advance(islands, 600)
        return [np.vstack([block[n] for block in chunks]) for n in range(2)]

    (kept, old), (still_kept, new) = pickups(False), pickups(True)
    assert kept[-4800:].any() and np.array_equal(kept, still_kept)
    assert not np.array_equal(old, new)


def test_the_strokes_land_while_the_root_moves():
    strokes = groove()
    model, gesture = island(strokes)
    shifting = Spline.through([0.4, 1.2, 2.0], [[0, 0, 0, 0], [0.04, 0.03, 0.01, 0.1], [-0.03, 0, 0, -0.1]])
    gesture = replace(gesture, root=gesture.root + shifting)
    (performance,) = (
        Recorder([StrikerIsland(model, gesture)], load_scene("kit").listener, 2300).finish().performances
    )
    assert np.ptp(performance.root_position_m[:, 0]) > 0.06
    assert_played(performance, strokes)
