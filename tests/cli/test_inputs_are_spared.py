"""No command writes over anything that it reads, and none leaves old stems unmentioned."""

import signal
import sys

import pytest
from made_up_figures import hanim, png

import busk
from busk.cli import main

FILES = {
    "one.csv": b"time_s,pitch\n0,38\n",
    "man.x3d": hanim("xml", texture="one.png").encode(),
    "one.png": png(),
    "bones.json": b'{"forearm_R": "Ann_r_elbow"}',
    "manifest.json": b'{"forearm_R": "Ann_r_elbow"}',
    "scene.csv": b'version = 1\n[pieces.snare]\nkind = "snare"\nposition_m = [0, 0.45, 0.7]\n',
    "one.toml": b'version = 1\n[pieces.snare]\nkind = "snare"\nposition_m = [0, 0.45, 0.7]\n',
    "inner.json": b"busk model 1\nmass m mass_kg=1\n",
    "outer.model": b"busk model 1\npart p inner.json\n",
    "seated.toml": b'version = 1\n[pieces.it]\nkind = "model"\nfile = "outer"\nposition_m = [0, 0.45, 0.7]\n',
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, data in FILES.items():
        (tmp_path / name).write_bytes(data)
    return tmp_path


@pytest.fixture
def run(monkeypatch, capsys):
    def status_and_remarks(line):
        monkeypatch.setattr(sys, "argv", ["busk", *line.split()])
        monkeypatch.setattr(signal, "signal", lambda *_: None)
        with pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code, capsys.readouterr().err

    return status_and_remarks


@pytest.mark.parametrize(
    "command",
    [
        "play one.csv --figure man.x3d --bone-map bones.json -o bones.json",
        "play one.csv --on one.toml --lead-in 0 --figure man.x3d -o one.png",
        "plan one.csv --on seated.toml -o inner.json",
        "model outer.model -o inner.json",
        "impedance one.csv --on scene.csv -o scene.csv",
        "batch one.csv -o . --format toml --on one.toml",
        "batch one.csv -o . --format png --figure man.x3d",
        "batch one.csv -o . --format wav --figure man.x3d --bone-map manifest.json",
        "batch one.csv -o . --format png --set drummer.memory=one.png",
    ],
)
def test_an_output_that_is_an_input_is_refused(command, folder, run):
    status, said = run(command)
    assert status == 2 and "also an input" in said
    assert {name: (folder / name).read_bytes() for name in FILES} == FILES


def test_python_spares_the_bone_map_and_the_scene_of_a_take_that_is_played_again():
    take = busk.play("one.csv", "one.toml", lead_in_s=0, figure="man.x3d", bone_map="bones.json")
    take.save("one.take")
    for result, name in (take, "bones.json"), (busk.play("one.take", "scene.csv"), "scene.csv"):
        with pytest.raises(busk.BuskError, match="also an input"):
            result.save(name)


@pytest.mark.parametrize(
    "command", ["play one.csv -o one.wav", "batch one.csv -o . --format wav --workers 1"]
)
def test_other_sounds_among_the_stems_are_named_and_kept(command, folder, run):
    (stems := folder / "one-stems").mkdir()
    for name in ("snare.wav", "snare.flac", "ride.wav", "notes.txt"):
        (stems / name).write_text("old")
    status, said = run(f"{command} --on one.toml --stems")
    assert status == 0 and "no stems of this take: ride.wav, snare.flac. " in said
    assert (stems / "ride.wav").read_text() == "old" and (stems / "snare.wav").stat().st_size > 1000


def test_with_no_output_named_earlier_stems_are_not_replaced(folder, run):
    (folder / "one-stems").mkdir()
    status, said = run("play one.csv --on one.toml --stems")
    assert not any((folder / "one-stems").iterdir()) and (folder / "one-2-stems" / "snare.wav").exists()
    assert status == 0 and "no stems" not in said


def test_a_blender_script_says_what_is_not_beside_it():
    take = busk.play("one.csv", "one.toml", lead_in_s=0)
    take.save("a.blender.py", "a.wav")
    assert take.report["remarks"][-1].endswith("It looks for a.glb too: add -o a.glb")
