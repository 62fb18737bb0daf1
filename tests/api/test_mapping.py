"""Mapping a timpanist's gesture to the sound, and the one-way force, through the whole product."""

import numpy as np
import pytest
from drumming import perform
from sounding import centroid_hz, cents, level_db, pitch_hz

import busk
from busk.core.units import SAMPLE_RATE_HZ
from busk.playing.plan import Stroke
from busk.scene.layout import lay_out
from busk.scene.load import load_scene, parse_scene
from busk.scene.save import scene_toml

ADSR = {"timpanist.excitation": "adsr"}
STROKES = [
    Stroke(time_s=0.2, limb="RH", target="timpano2_third_right", velocity=100),
    Stroke(time_s=0.35, limb="LH", target="timpano2_rim_left", velocity=50),
    Stroke(time_s=0.6, limb="RH", target="timpano3_third_right", velocity=80),
]


def played(settings=None, strokes=STROKES, **options):
    scene = load_scene("timpani", {"listener.room": 0} | (settings or {}))
    return perform(scene, lay_out(scene), {"timpanist": strokes}, start_s=0, duration_s=1.0, **options)


def note(settings=None, **values):
    """The sound of one stroke, and its contact."""
    recording = played(settings, STROKES[:1], mapping=(lambda blow: values) if values else None)
    return recording.audio[:, 0], recording.performances[0].contacts[0]


@pytest.fixture(scope="module")
def plain():
    return note()


def test_a_function_sees_each_blow_once_as_it_was_measured():
    blows = []
    recording = played(mapping=blows.append)
    contacts = recording.performances[0].contacts
    assert [(b.limb, b.piece) for b in blows] == [(c.limb, c.piece) for c in contacts] and len(blows) == 3
    for blow, contact in zip(blows, contacts, strict=True):
        assert blow.time_s == pytest.approx(contact.time_s, abs=0.0015)
        assert (blow.x_m, blow.y_m) == pytest.approx(contact.local_m[:2], abs=0.001)
        assert (blow.speed_m_s, blow.angle_deg) == pytest.approx(
            (contact.speed_m_s, contact.angle_deg), rel=0.05
        )
        assert blow.force_n == pytest.approx(contact.peak_force_n, rel=0.1)
    assert [blow.place for blow in blows] == pytest.approx([0.7, 0.87, 0.7], abs=0.03)
    assert level_db(recording.audio - played().audio) < level_db(recording.audio) - 30


@pytest.mark.parametrize("excitation", ["contact", "adsr"])
def test_expressions_and_a_function_agree_to_the_bit_in_any_blocks(excitation):
    own = {"timpanist.excitation": excitation}
    table = {
        "timpanist.mapping.tension_scale": "1 + force_n / 500",
        "timpanist.mapping.gain_db": "-9 * place",
    }
    whole = played(own | table).audio

    def mapping(blow):
        return {"tension_scale": 1 + blow.force_n / 500, "gain_db": -9 * blow.place}

    for block_ticks in 1, 37:
        assert np.array_equal(played(own, mapping=mapping, block_ticks=block_ticks).audio, whole)
    assert not np.array_equal(played(own).audio, whole)


def test_each_parameter_does_what_it_says(plain):
    sound, late = plain[0], slice(round(0.8 * SAMPLE_RATE_HZ), None)
    raised = pitch_hz(note(tension_scale=2 ** (1 / 6))[0], 80, 100) / pitch_hz(sound, 80, 100)
    assert cents(raised) == pytest.approx(100, abs=8)
    assert level_db(note(gain_db=-12)[0]) - level_db(sound) == pytest.approx(-12, abs=0.3)
    assert level_db(note(damping_per_s=10)[0][late]) < level_db(sound[late]) - 40
    assert level_db(note(place=0)[0][late]) < level_db(sound[late]) - 20
    assert level_db(note(mallet_width_m=0.08)[0], above_hz=2500) < level_db(sound, above_hz=2500) - 10
    hard = note({"timpanist.mallet_hardness": 1})[0]
    assert centroid_hz(note(mallet_hardness=1)[0]) == pytest.approx(centroid_hz(hard), rel=0.02)
    assert centroid_hz(hard) > 1.1 * centroid_hz(sound)


def test_tension_changes_the_rebound_unless_the_force_is_one_way():
    slack, tight = ({"timpano2.tension_n_per_m": tension} for tension in (1200, 6000))
    (_, one), (_, other) = note(slack), note(tight)
    assert abs(one.rebound_m_s - other.rebound_m_s) > 0.003 and other.peak_force_n > 1.5 * one.peak_force_n
    (low, one), (high, other) = note(ADSR | slack), note(ADSR | tight)
    assert (one.rebound_m_s, one.peak_force_n) == (other.rebound_m_s, other.peak_force_n)
    assert pitch_hz(high, 150, 175) > 2 * pitch_hz(low, 60, 80) and level_db(high) > -50


def test_the_one_way_force_starts_with_the_collision_and_has_the_shape_asked_for(plain):
    sound, contact = note(ADSR)
    assert np.flatnonzero(sound)[0] == pytest.approx(contact.time_s * SAMPLE_RATE_HZ, abs=1.5)
    assert level_db(sound) == pytest.approx(level_db(plain[0]), abs=5)
    assert centroid_hz(note(ADSR, attack_s=0.0003, decay_s=0.001)[0]) > 1.5 * centroid_hz(sound)
    assert level_db(note(ADSR, peak_force_n=2)[0]) - level_db(note(ADSR, peak_force_n=1)[0]) == pytest.approx(
        6, abs=0.1
    )
    assert not note(ADSR, peak_force_n=0)[0].any()


def test_a_one_way_drum_out_of_reach_is_silent():
    recording = played(ADSR | {"timpano2.position_m": (-0.5, 2.0, 0.88)}, STROKES[:1])
    assert not recording.performances[0].contacts and not recording.audio.any()


def test_a_mapping_survives_saving():
    scene = load_scene(
        "timpani",
        ADSR | {"timpanist.mapping.attack_s": "0.002 / (1 + speed_m_s)", "timpanist.mapping.sustain": 0},
    )
    assert parse_scene(scene_toml(scene), "timpani").players == scene.players


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("gain", "1", 'Did you mean "gain_db"'),
        ("gain_db", "speed", 'Did you mean "speed_m_s"'),
        ("gain_db", "__import__('os')", "no function"),
        ("gain_db", 99, "gain_db comes to 99. Keep it from -60 to 20"),
        ("gain_db", [1], "mapping.gain_db is"),
        ("attack_s", "0.001", 'excitation = "adsr"'),
    ],
)
def test_a_bad_table_is_refused_before_playing(key, value, message):
    with pytest.raises(busk.BuskError, match=message):
        load_scene("timpani", {f"timpanist.mapping.{key}": value})


@pytest.mark.parametrize(
    ("settings", "mapping", "message"),
    [
        ({"timpanist.mapping.gain_db": "log(-speed_m_s)"}, None, r"RH on timpano2 at 0\.\d+ s.*comes to nan"),
        ({}, lambda blow: {"place": blow.force_n}, "Keep it from 0 to 1"),
        ({}, lambda blow: {"gain_db": "loud"}, "must be a number"),
        ({}, lambda blow: {"tension": 1}, 'Did you mean "tension_scale"'),
        ({}, lambda blow: 3, "Return a dict"),
        ({}, lambda blow: 1 / 0, "raised ZeroDivisionError"),
    ],
)
def test_a_bad_result_names_its_blow(settings, mapping, message):
    with pytest.raises(busk.BuskError, match=message):
        played(settings, mapping=mapping)


def test_play_takes_a_function_for_timpani_only():
    blows = []
    take = busk.play(on="timpani", to_s=1, mapping=blows.append)
    assert [blow.pitch for blow in blows] == pytest.approx([row.pitch for row in take.notes], abs=0.05)
    with pytest.raises(busk.BuskError, match="no timpani"):
        busk.play(on="kit", mapping=blows.append)
    with pytest.raises(busk.BuskError, match="Give a function"):
        busk.play(on="timpani", mapping={"gain_db": 1})
