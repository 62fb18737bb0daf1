"""A path that cannot be looked at, or a file of another kind, gets one message from every command."""

import os
import re
import shlex
import signal
import sys
from pathlib import Path

import pytest

import busk
from busk.cli import main
from busk.core.file_kinds import TAKE_SIGNATURE

TABLE = "time_s,pitch\n0,38\n"
MODEL = "busk model 1\ninput sound\nhand finger position_m=sound\npickup out finger reads=position\n"
FILES = {
    "a.csv": TABLE.encode(),
    "a.model": MODEL.encode(),
    "a.mdl": b"@m mass 1 0 0\n",
    "a.toml": b'version = 1\n[pieces.snare]\nkind = "snare"\nposition_m = [0, 0.4, 0.7]\n',
    "a.take": TAKE_SIGNATURE + b"\n@ x" * 2**19,
    "a.wav": b"RIFF\0\0\0\0WAVEfmt \n@ x",
    "a.glb": b"glTF\2\0\0\0\ntime_s,x_m\n",
    "a.html": b"<!DOCTYPE html>\nx,y,z\ni,j,k\n",
    "a.png": b"\x89PNG\r\n",
    "caps.csv": b"time_s,tip_x_m,tip_y_m,tip_z_m\n0,0,0,1\n0.01,0,0,1\n",
}
USES = [
    *("plan {}", "plan a.csv --on {}", "plan a.csv -o {}", "plan caps.csv --impacts {}"),
    *("play {}", "play --stems {}/x", "play a.csv --figure {}", "play a.csv --figure a.glb --bone-map {}"),
    *("play a.csv -o {}", "play {} -o a.wav", "plan a.csv --set drummer.memory={}/x"),
    *("model {}", "model a.model --input {}", "model a.model -o {}", "check {}", "check a.take -o {}"),
    *(
        "analyze {}",
        "analyze caps.csv --labels {}",
        "analyze caps.csv --compare {}",
        "analyze caps.csv -o {}",
    ),
    *(
        "analyze caps.csv --save-impacts {}",
        "impedance {}",
        "impedance a.csv --on {}",
        "list {}",
        "list -o {}",
    ),
    *("batch {} -o out --workers 1", "batch a.csv -o {}", "batch a.csv -o out --on {}"),
    *("open {} --no-browser --port 0 --library shelf", "open --no-browser --library {}"),
]


@pytest.fixture(autouse=True)
def refusal(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    for name, data in FILES.items():
        Path(name).write_bytes(data)

    def run(line):
        monkeypatch.setattr(sys, "argv", ["busk", *shlex.split(line)])
        with pytest.raises(SystemExit) as stop:
            main()
        assert stop.value.code == 2, line
        return capsys.readouterr().err

    return run


@pytest.mark.parametrize("use", USES)
def test_a_path_that_cannot_be_looked_at(refusal, use):
    Path("loop").symlink_to("loop")
    names = ["a" * 300, "a" * 300 + ".csv", "loop/a.csv"]
    if os.geteuid():  # root may enter any folder
        Path("shut").mkdir(mode=0)
        names.append("shut/a.csv")
    for name in names[:1] if use.startswith("batch {}") else names:  # which starts a worker
        assert refusal(use.format(name)).startswith("busk: ")


def test_a_tab_s_text_is_not_a_name():
    with pytest.raises(busk.BuskError, match="not its content"):
        busk.plan("HH|x-x-x-x-|\n" * 30)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("model a.take", "a.take: this is a take, not a model. .*`busk play a.take`"),
        ("model a.wav", "a sound recording, not a model. .*--input a.wav"),
        ("model a.toml", "a scene, not a model. .*--on a.toml"),
        ("plan a.csv --on a.take", "a take, not a scene"),
        ("plan a.csv --on a.model", "a model, not a scene. .*busk model a.model"),
        ("plan a.csv --on a.csv", "a score, not a scene. .*busk play a.csv"),
        ("plan a.glb", "a GLB .*, not a score. .*busk analyze a.glb"),
        ("plan a.png", "a picture, not a score"),
        ("play a.toml", "a scene, not a score. .*--on a.toml"),
        ("play a.model", "a model, not a score. .*busk model a.model"),
        ("play a.mdl", "a model, not a score"),
        ("play piano", "it is a scene. Write it as --on piano"),
        ("analyze a.html", "a web page, not a capture"),
        ("check a.wav", "a sound recording, not a take"),
        ("list piano -o b.csv", "does not write .csv files here. .*toml"),
    ],
)
def test_a_file_of_another_kind_is_named_with_its_command(refusal, line, message):
    assert re.search(message, refusal(line))


def test_a_model_s_first_line_may_be_in_any_case_but_must_be_first():
    Path("b.model").write_text(MODEL.replace("busk", "Busk"))
    assert busk.load_model("b.model").name == "b"
    Path("b.model").write_text(f"My echo\n{MODEL}")
    with pytest.raises(busk.BuskError, match=r'line 1: "My echo" stands above .* start it with #'):
        busk.load_model("b.model")


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    plan = busk.plan("~/a.csv", on=Path("~/a.toml"))
    plan.save("~/b.csv")
    busk.load_model("~/a.model").save("~/b.model")
    assert Path("b.csv").exists() and Path("b.model").exists()
    assert busk.load_capture("~/caps.csv").labels == ["tip"]
    with pytest.raises(busk.BuskError, match="also an input"):
        plan.save("a.csv")
