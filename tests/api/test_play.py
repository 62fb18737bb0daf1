"""Through the real simulation, on a few seconds of music."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

import busk
from busk.api.performing import perform


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "x.csv"
    path.write_text("time_s,pitch,velocity\n0,38,100\n0,36,100\n0.5,45,100\n0.51,45,20\n1,38,40\n")
    return path


def onset_s(take):
    level = np.abs(take.audio).max(axis=1)
    return np.argmax(level > 0.05 * level.max()) / take.sample_rate_hz


def test_each_played_note_has_a_measured_contact(source):
    shares = []
    take = busk.play(source, progress=shares.append)
    assert [row.status for row in take.notes] == ["played"] * 3 + ["merged", "played"]
    played = [row for row in take.notes if row.status == "played"]
    assert [row.contact_time_s for row in played] == approx([0, 0, 0.5, 1], abs=0.01)
    assert played[0].contact_speed_m_s > played[-1].contact_speed_m_s
    assert take.notes[3].contact_time_s is None
    assert take.audio.shape == (approx(take.report["duration_s"] * take.sample_rate_hz), 2)
    assert (onset_s(take), take.report["duration_s"]) == approx((1, 4.5), abs=0.015)
    assert shares == sorted(shares) and shares[-1] == approx(1)


def test_with_no_lead_in_the_take_lines_up_with_the_score(source):
    take = busk.play(source, lead_in_s=0)
    assert (take.report["notes"]["played"], onset_s(take)) == (4, approx(0, abs=0.015))


def test_speed_and_range_move_the_sound_but_not_the_table(source):
    take = busk.play(source, from_s=0.25, to_s=0.505, speed=0.5, lead_in_s=0.2)
    assert onset_s(take) == approx(0.7, abs=0.015)
    assert [(row.time_s, row.contact_time_s) for row in take.notes] == [(0.5, approx(0.5, abs=0.005))]
    assert take.report["speed"] == 0.5


def test_the_table_reports_what_the_simulation_did_and_not_the_plan(source, monkeypatch):
    real = perform.start_performance

    def with_the_tom_late(scene, stations, strokes, **options):
        late = [replace(s, time_s=s.time_s + 0.1 * (s.target == "tom2_center")) for s in strokes["drummer"]]
        return real(scene, stations, {"drummer": late}, **options)

    monkeypatch.setattr(perform, "start_performance", with_the_tom_late)
    take = busk.play(source)
    assert [row.status for row in take.notes] == ["played", "played", "missed", "missed", "played"]
    assert (take.notes[2].contact_time_s, take.report["extra_contacts"]) == (None, 1)
    assert "which no note asked for" in take.report["remarks"][-1]


def test_a_file_with_nothing_to_play_gives_silence(tmp_path):
    (tmp_path / "x.csv").write_text("time_s,pitch\n0,71\n")
    assert not busk.play(tmp_path / "x.csv").audio.any()


def test_the_example_is_played_whole_with_no_stray_contact():
    report = busk.play().report
    assert report["notes"]["played"] == sum(report["notes"].values())
    assert report["extra_contacts"] == 0 and report["buzz_contacts"] > 8


def test_a_buzz_roll_ends_each_press_cleanly(tmp_path):
    rows = [f"{n / 8},38,{'RL'[n % 2]},buzz,0.125" for n in range(16)]
    (tmp_path / "roll.csv").write_text("\n".join(["time_s,pitch,limb,stroke,duration_s", *rows]))
    report = busk.play(tmp_path / "roll.csv").report
    assert report["extra_contacts"] == 0 and report["buzz_contacts"] >= 32
