"""A reader of the manual, who has some files of their own and types what the pages show."""

import gc
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import made_up_captures
import made_up_figures
import pytest
import sheet_music
from midi_files import event, hits, meta, midi_file
from pages import ROOT, flags_in, read
from patching import Remote

from busk.cli import main
from busk.cli.flags import parser


def _track(name, program, channel, *pitches):
    return meta(0, 3, name.encode()) + event(0, 0xC0 | channel, program) + hits(*pitches, channel=channel)


def _capture(stroke, seed=0, n_beats=9):
    skew = {"legato": 0.0, "accent": 0.55}[stroke]
    tip_m, _ = made_up_captures.mallet(n_beats, gap_s=0.6, top_m=0.2, skew=skew, noise_m=1e-4, seed=seed)
    return made_up_captures.c3d(tip_m[:, None], ["mallet"], rate_hz=250.0)


def own_files():
    """All that an example may take for granted."""
    groove = midi_file(hits(36, 42, 38, 42))
    return {
        "groove.mid": groove,
        "scores/groove.mid": groove,
        "song.mid": midi_file(
            _track("Drums", 0, 9, 36, 38), _track("Bass", 33, 0, 36, 43), _track("Flute", 73, 1, 72, 74)
        ),
        "sonata.musicxml": sheet_music.sheet(sheet_music.line("C4 E4 G4 C5"), tempo=160),
        "anna.glb": made_up_figures.glb(made_up_figures.NAMES["mixamo"]),
        "roll.c3d": _capture("legato", n_beats=3),
        **{f"captures/{s}{n}.c3d": _capture(s, n) for s in ("legato", "accent") for n in (1, 2)},
    }


def commands(text):
    """The words of each command in some shell, with any path to `busk` left off."""
    for line in text.splitlines():
        for command in line.split(" && "):
            if words := shlex.split(command, comments=True):
                yield [words[0].removeprefix(".venv/bin/"), *words[1:]]


def run_busk(arguments, monkeypatch):
    if arguments[0] == "open":
        return _visit_the_app(arguments)
    remote = Remote()  # so that a live scene's replies come here, and go to no other program
    if arguments[0] == "live":
        quiet = f"--seconds 0.1 --audio none --osc-port 0 --view-port 0 --send-url {remote.port}"
        arguments = [*arguments, *quiet.split()]
    thresholds = gc.get_threshold()
    with monkeypatch.context() as patch, remote.socket, pytest.raises(SystemExit) as stop:
        patch.setattr(sys, "argv", ["busk", *arguments])
        patch.setattr(signal, "signal", lambda *_: None)
        main()
    gc.set_threshold(*thresholds)
    gc.unfreeze()
    assert not stop.value.code, arguments


def _visit_the_app(arguments):
    """It runs until it is stopped, so it has a process of its own."""
    command = [sys.executable, "-m", "busk", *arguments, "--no-browser", "--port=0", "--library=library"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+", process.stdout.readline())[0]
            with build_opener(ProxyHandler({})).open(address, timeout=60) as page:
                assert b"<script" in page.read()
        finally:
            process.kill()


def check_busk(words):
    """The real parser takes it, and any of the repository's files that it names is there."""
    parser().parse_args(words[1:])
    assert all((ROOT / word).exists() for word in words if word.startswith("examples/")), words


def check_install(words):
    (wanted,) = words[2:]
    if extra := re.fullmatch(r"busk\[(\w+)\]", wanted):
        assert f"\n{extra[1]} = [" in read(ROOT / "pyproject.toml"), words
    else:
        assert (ROOT / wanted / "pyproject.toml").is_file(), words


def check_script(words):
    """It is there, and has those flags."""
    path = ROOT / (words[2].replace(".", "/") if words[1] == "-m" else words[1])
    path = ROOT / "src/busk" if words[2:] == ["busk"] else path
    source = read(path / "__main__.py" if path.is_dir() else path.with_suffix(".py"))
    assert [flag for flag in flags_in(" ".join(words[2:])) if f'"{flag}"' not in source] == [], words


def check_blender(words):
    compile(Path(words[-1]).read_text(encoding="utf-8"), words[-1], "exec")
