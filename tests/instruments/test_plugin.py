"""Instruments from other packages, and the manual's example of one."""

import csv
import os
import pickle
import subprocess
import sys
from importlib.metadata import EntryPoint, EntryPoints
from pathlib import Path

import numpy as np
import pytest
import soundfile

import busk
from busk.cli import doctor
from busk.instruments import plugin

EXAMPLE = Path(__file__).parents[2] / "examples" / "busk-pan"


def scene(folder, kind, keys=""):
    (folder / "a.csv").write_text("time_s,pitch,velocity\n0,56,90\n")
    piece = f'kind = "{kind}"\nposition_m = [0.2, 0.55, 0.8]\nhit_points.center.notes = [56]\n{keys}'
    (folder / "a.toml").write_text(f"version = 1\n[pieces.it]\n{piece}\n")
    return folder / "a.csv", folder / "a.toml"


def test_the_example_installs_as_a_package_of_its_own_and_the_drummer_plays_it(tmp_path):
    assert sum(len(path.read_text().splitlines()) for path in EXAMPLE.glob("*.*")) < 100
    install = [
        "-m",
        "pip",
        "install",
        "-q",
        "--no-deps",
        "--no-build-isolation",
        "--target",
        tmp_path / "site",
    ]
    subprocess.run([sys.executable, *install, EXAMPLE], check=True, capture_output=True)
    paths = os.pathsep.join(filter(None, [str(tmp_path / "site"), os.environ.get("PYTHONPATH")]))
    play = ["play", EXAMPLE / "breakfast.csv", "--on", EXAMPLE / "kitchen.toml", "--stems"]
    outputs = [f"--output={tmp_path}/a.{kind}" for kind in ("csv", "wav", "glb", "take")]
    for arguments in [*play, *outputs], ["play", tmp_path / "a.take", "-o", tmp_path / "again.wav"]:
        subprocess.run(
            [sys.executable, "-m", "busk", *arguments], check=True, env=os.environ | {"PYTHONPATH": paths}
        )
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text().splitlines()))
    assert {row["status"] for row in rows} == {"played"}
    assert {row["target"] for row in rows if row["pitch"] in ("56", "67")} == {"pan_center", "pan_edge"}
    sound, rate_hz = soundfile.read(tmp_path / "a-stems" / "pan.wav")
    spectrum = abs(np.fft.rfft(sound[2 * rate_hz : 3 * rate_hz, 0] * np.hanning(rate_hz)))
    clamped_hz = 10.2158 / (2 * np.pi * 0.12**2) * 0.002 * 5400 / 12**0.5  # a plate's lowest mode
    assert spectrum[:500].argmax() == pytest.approx(clamped_hz, abs=1.5)
    assert (tmp_path / "again.wav").read_bytes() == (tmp_path / "a.wav").read_bytes()


def test_a_class_in_the_same_program_rings_as_it_says(tmp_path):
    class TinLid(busk.Instrument):
        pitch_hz: float = 500.0

        def modes(self):
            yield busk.Mode(frequency_hz=self.pitch_hz, t60_s=1.0, mass_kg=0.5, radiation_pa_s_per_m=2.0)

    take = busk.play(*scene(tmp_path, "tin_lid"), overrides={"it.pitch_hz": 700, "listener.room": 0})
    early, late = (take.audio[start : start + 4800, 0] for start in (52_800, 76_800))
    assert 10 * abs(np.fft.rfft(early)).argmax() == 700
    assert 20 * np.log10(early.std() / late.std()) == pytest.approx(30, abs=0.5)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"mass_kg": 0.0}, "mass_kg of mode 0 is 0.0"),
        ({"t60_s": np.nan}, "t60_s of mode 0 is nan"),
        ({"frequency_hz": 30_000.0}, "0 modes are under 19,000 Hz"),
        ({"shape": lambda radii: radii * np.nan}, "the shape of mode 0 is not finite"),
        ({"shape": lambda radii: 1 // 0}, r"ZeroDivisionError.* at line \d+ of test_plugin.py"),
        ({"nodal_diameters": 1.5}, "nodal_diameters of mode 0 must be a whole number"),
    ],
)
def test_a_bad_mode_is_blamed_on_its_class(tmp_path, change, message):
    class Cracked(busk.Instrument):
        def modes(self):
            usual = {"frequency_hz": 500.0, "t60_s": 1.0, "mass_kg": 0.5, "radiation_pa_s_per_m": 2.0}
            return [busk.Mode(**usual | change)]

    with pytest.raises(busk.BuskError, match=f'The instrument "cracked" raised .*{message}'):
        busk.play(*scene(tmp_path, "cracked"))


@pytest.mark.parametrize(
    ("method", "given", "message"),
    [
        ("targets", {"rim": (0.0, 0.5)}, 'the target "rim" must be a place and its notes'),
        ("targets", {"rim": ((0.0, 0.5), 38)}, 'the target "rim" must be a place and its notes'),
        ("targets", [(0.0, 0.5)], "must give a dict"),
        ("modes", None, "must yield each busk.Mode"),
        ("modes", [440.0], "must yield each busk.Mode"),
    ],
)
def test_a_beginner_s_slip_is_told_what_is_wanted(tmp_path, monkeypatch, method, given, message):
    class Slipped(busk.Instrument): ...

    monkeypatch.setattr(Slipped, method, lambda self: given)
    with pytest.raises(busk.BuskError, match=message):
        busk.play(*scene(tmp_path, "slipped"))


def test_a_name_that_busk_has_taken_is_told_at_once():
    with pytest.raises(busk.BuskError, match=r"Jar\.build has the name of a method"):

        class Jar(busk.Instrument):
            def build(self): ...

    with pytest.warns(UserWarning, match="Rename Cowbell"):

        class Cowbell(busk.Instrument): ...


@pytest.mark.parametrize("at", [(0, -0.8), (0.95, 0), (0, -1)])
def test_a_hit_point_at_the_edge_is_struck_cleanly_a_little_inside_it(tmp_path, at):
    class Saucer(busk.Instrument):
        diameter_m: float = 0.12

        def modes(self):
            yield busk.Mode(frequency_hz=700, t60_s=1.0, mass_kg=0.5, radiation_pa_s_per_m=2.0)

    score, on = scene(tmp_path, "saucer", f"hit_points.center.at = {list(at)}")
    score.write_text("time_s,pitch,velocity,limb\n0,56,100,RH\n0.4,56,127,LH\n0.8,56,127,RH\n")
    for note in busk.play(score, on).notes:
        assert note.status == "played" and note.contact_speed_m_s > 3 and note.miss_m < 0.03
        assert note.contact_time_s == pytest.approx(note.time_s, abs=0.003)


def test_a_take_exports_the_same_where_its_package_is_not_installed(tmp_path, monkeypatch):
    class Saucer(busk.Instrument):
        diameter_m: float = 0.22
        pitch_hz: float = 900.0

        def targets(self):
            return {"center": ((0.0, 0.0), []), "side": ((0.4, 0.0), [57])}

        def modes(self):
            yield busk.Mode(frequency_hz=self.pitch_hz, t60_s=1.0, mass_kg=0.5, radiation_pa_s_per_m=2.0)

    def saved(take, name):
        take.save(*(paths := [tmp_path / f"{name}.{kind}" for kind in ("wav", "csv", "glb", "html", "mid")]))
        return [path.read_bytes() for path in paths]

    take = busk.play(*scene(tmp_path, "saucer", "pitch_hz = 800"), lead_in_s=0.3)
    take.save(tmp_path / "x.take")
    files = saved(take, "played")
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr(plugin, "_defined", lambda base: {})
        stored = pickle.loads(pickle.dumps(busk.play(tmp_path / "x.take")))
        assert saved(stored, "stored") == files and b"target_it_side" in files[2]
        stored.save(tmp_path / "y.take", tmp_path / "y.toml", tmp_path / "y.json")
        assert saved(busk.play(tmp_path / "y.take"), "copied") == files
        with pytest.raises(busk.BuskError, match=r'x\.take: its piece "it" is of the kind "saucer"'):
            busk.play(tmp_path / "x.take", speed=2)
    assert np.array_equal(busk.play(tmp_path / "y.take", stems=True).audio, take.audio)
    assert np.array_equal(busk.play(tmp_path / "a.csv", tmp_path / "y.toml", lead_in_s=0.3).audio, take.audio)


def test_a_size_is_checked_although_the_class_has_its_own_default(tmp_path):
    class Tray(busk.Instrument):
        diameter_m: float = 0.4

    with pytest.raises(
        busk.BuskError, match=r"diameter_m of a tray is 40\. Give a number from 0\.04 to 1\.2"
    ):
        busk.plan(*scene(tmp_path, "tray", "diameter_m = 40"))


@pytest.mark.parametrize(
    ("value", "message"),
    [("no_such_module:Wok", "ModuleNotFoundError"), ("pathlib:Path", "is no busk.Instrument called Wok")],
)
def test_a_broken_entry_point_is_named(tmp_path, monkeypatch, value, message):
    points = EntryPoints([EntryPoint("wok", value, plugin.GROUP)])
    monkeypatch.setattr(plugin, "entry_points", lambda group: points)
    with pytest.raises(busk.BuskError, match=message):
        busk.plan(*scene(tmp_path, "wok"))
    with pytest.raises(busk.BuskError, match=message):
        doctor._instruments()
