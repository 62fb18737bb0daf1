"""Each stroke that a drummer knows, measured on the simulated body."""

import numpy as np
import pytest
from drumming import assert_played, between, groove, hit, level_db, play, positions_m
from pytest import approx

from busk.playing.sticking.reach import Reach
from busk.playing.strokes.stance import suited
from busk.scene.layout import lay_out
from busk.scene.load import load_scene


def height_over_m(performance, hand, target):
    return positions_m(performance, f"tip_{hand}")[:, 2] - performance.station.targets[target].position_m[2]


def everything_in_reach(settings, limbs, velocity=90):
    (station,) = lay_out(load_scene("kit", settings))
    reach = Reach(station)
    pairs = [(limb, target) for limb in limbs for target in station.targets if reach.reaches(limb, target)]
    return [
        hit(0.6 * (n + 1), limb, suited(station, limb, station.targets[target]).name, velocity)
        for n, (limb, target) in enumerate(pairs)
    ]


@pytest.mark.parametrize("velocity", [15, 127])
@pytest.mark.parametrize(
    "settings",
    [{}, {"drummer.grip": "traditional"}, {"drummer.setup": "left", "drummer.turn_deg": 170}],
    ids=str,
)
def test_every_limb_hits_every_target_that_it_is_said_to_reach(settings, velocity):
    strokes = everything_in_reach(settings, ("RH", "LH", "RF", "LF"), velocity)
    (performance,) = play(strokes, settings).performances
    assert {stroke.target for stroke in strokes} >= set(performance.station.targets) - {"snare_cross"}
    assert_played(performance, strokes, within_s=0.01)
    for stroke, contact in zip(strokes, performance.contacts, strict=True):
        if stroke.limb.endswith("H"):
            assert (
                np.linalg.norm(contact.local_m - performance.station.targets[stroke.target].local_m) < 0.015
            )


@pytest.mark.parametrize("seed", range(4))
def test_a_rearranged_kit_plays(seed):
    rng, settings = np.random.default_rng(seed), {}
    for name, piece in load_scene("kit").pieces.items():
        settings[f"{name}.position_m"] = ",".join(map(str, piece.position_m + rng.uniform(-0.025, 0.025, 3)))
        settings[f"{name}.tilt_deg"] = piece.tilt_deg + rng.uniform(-5, 5)
    strokes = everything_in_reach(settings, ("RH", "RF"))
    assert_played(play(strokes, settings).performances[0], strokes, within_s=0.01)


def test_the_height_shows_the_coming_dynamic():
    velocities = [20, 127, 45, 100, 70]
    strokes = [hit(0.6 * (n + 1), "RH", "snare_center", v) for n, v in enumerate(velocities)]
    (performance,) = play(strokes).performances
    height_m = height_over_m(performance, "RH", "snare_center")
    tops_m = [height_m[between(performance, s.time_s - 0.16, s.time_s)].max() for s in strokes]
    speeds_m_s = [contact.speed_m_s for contact in performance.contacts]
    assert list(np.argsort(tops_m)) == list(np.argsort(speeds_m_s)) == list(np.argsort(velocities))
    assert tops_m[0] < 0.07 and tops_m[1] > 0.25


def test_a_double_is_played_by_the_bounce_and_the_fingers_while_the_hand_stays_down():
    strokes = [hit(0.6, "RH", "snare_center"), hit(0.67, "RH", "snare_center")]
    (performance,) = play(strokes).performances
    assert_played(performance, strokes)
    frames = between(performance, 0.6, 0.67)
    tip_m, hand_m = (np.ptp(positions_m(performance, name)[frames, 2]) for name in ("tip_RH", "stick_R"))
    assert tip_m > 0.025 and hand_m < 0.15 * tip_m


def test_a_drag_and_a_flam_keep_their_grace_notes_soft_and_apart():
    strokes = [hit(t, "LH", "snare_center", 35) for t in (0.52, 0.56, 1.07)]
    strokes = sorted(
        [*strokes, *(hit(t, "RH", "snare_center", 110) for t in (0.6, 1.1))], key=lambda s: s.time_s
    )
    (performance,) = play(strokes).performances
    assert_played(performance, strokes, within_s=0.003)
    assert all((c.speed_m_s < 1.5) == (c.limb == "LH") for c in performance.contacts)


def test_a_buzz_bounces_ever_faster_and_softer_by_itself():
    (performance,) = play([hit(0.5, "RH", "snare_center", kind="buzz", duration_s=0.2)]).performances
    times_s, speeds_m_s = np.array([(c.time_s, c.speed_m_s) for c in performance.contacts]).T
    assert len(times_s) >= 4 and times_s[-1] < 0.72
    assert (np.diff(speeds_m_s[:4]) < 0).all() and (np.diff(times_s[:4], 2) < 0).all()


def test_a_choke_stops_a_crash_without_striking_it():
    crash = hit(0.5, "RH", "crash1_edge", 120)
    free = play([crash], {"listener.room": 0}, ring_s=1.0)
    choked = play(
        [crash, hit(0.8, "LH", "crash1_edge", kind="choke", duration_s=0.4)], {"listener.room": 0}, ring_s=0.7
    )
    assert_played(choked.performances[0], [crash])
    assert level_db(choked, 0.72, 0.77) == approx(level_db(free, 0.72, 0.77), abs=1)
    assert level_db(choked, 1.3, 1.5) < level_db(free, 1.3, 1.5) - 25


@pytest.mark.parametrize("piece", ["crash1", "crash2", "splash", "china", "ride"])
def test_a_hand_grabs_the_cymbal_that_it_has_just_struck_and_touches_nothing_else(piece):
    strokes = [
        hit(0.6, "RH", f"{piece}_edge", 120),
        hit(0.95, "RH", f"{piece}_edge", kind="choke", duration_s=0.3),
    ]
    strokes.append(hit(1.6, "RH", "snare_center"))
    assert_played(play(strokes).performances[0], strokes)


def test_a_cross_stick_is_drier_than_a_hit_and_a_rim_shot_is_brighter():
    takes = {point: play([hit(0.6, "LH", f"snare_{point}", 100)]) for point in ("center", "cross", "rim")}

    def band_db(point, low_hz, high_hz):
        power = abs(np.fft.rfft(takes[point].audio[28_000:40_000, 0])) ** 2
        return 10 * np.log10(power[low_hz // 4 : high_hz // 4].sum())

    assert band_db("cross", 100, 350) < band_db("center", 100, 350) - 6
    assert band_db("rim", 700, 6000) > band_db("center", 700, 6000) + 3


def test_the_foot_opens_the_hihat_and_cuts_it_off():
    stick, settings = hit(0.6, "RH", "hihat_bow", 100), {"listener.room": 0}
    opening = [hit(0.55, "LF", "hihat_pedal", kind="open", openness=1.0), stick]
    shut, opened = play([stick], settings, ring_s=1), play(opening, settings, ring_s=1)
    cut = play([*opening, hit(0.9, "LF", "hihat_pedal", kind="close")], settings, ring_s=0.7)
    assert level_db(opened, 1.3, 1.6) > max(level_db(shut, 1.3, 1.6), level_db(cut, 1.3, 1.6)) + 20
    assert_played(cut.performances[0], [stick])


def test_the_left_foot_leaves_the_hihat_for_a_double_pedal_and_comes_back():
    kicks = [hit(0.9 + 0.09 * n, ("RF", "LF")[n % 2], "kick_center") for n in range(8)]
    strokes = [hit(0.5, "LF", "hihat_pedal"), *kicks, hit(1.9, "LF", "hihat_pedal")]
    (performance,) = play(strokes).performances
    assert_played(performance, strokes)
    heights_m = performance.pedal_height_m["hihat_pedal"]
    assert heights_m[between(performance, 1.1, 1.5)].min() > 0.02 > 0.002 > heights_m[-1]


def test_the_left_stick_stays_under_the_right_when_the_hands_are_crossed():
    (performance,) = play(groove()).performances
    shares = np.linspace(0, 1, 30)[:, None, None]
    right, left = (
        (1 - shares) * positions_m(performance, f"stick_{side}")
        + shares * positions_m(performance, f"tip_{side}H")
        for side in "RL"
    )
    assert np.linalg.norm(right[:, None] - left, axis=-1).min() > 0.012
