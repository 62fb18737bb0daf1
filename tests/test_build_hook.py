"""When the build hook works and when it refuses. That it works at all is shown by busk being installed."""

import importlib
import subprocess
from pathlib import Path

import pytest


@pytest.fixture
def load(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent.parent)
    return lambda name: importlib.import_module(f"build_support.{name}")


def test_work_is_redone_only_when_an_input_changes_or_the_output_is_lost(load, tmp_path, monkeypatch):
    build, source, output, runs = load("build"), tmp_path / "in.txt", tmp_path / "out.txt", []
    monkeypatch.setattr(build, "BUILT", tmp_path)

    def count_after_making() -> int:
        build._make([output], [source], lambda _: runs.append(output.write_text("made")))
        return len(runs)

    source.write_text("one")
    assert (count_after_making(), count_after_making()) == (1, 1)
    source.write_text("two")
    assert count_after_making() == 2
    output.unlink()
    assert count_after_making() == 3


def test_a_wheel_with_other_bytes_is_refused(load, tmp_path, monkeypatch):
    download = load("download")
    (tmp_path / download.FILE_NAME).write_bytes(b"not the wheel")
    monkeypatch.setattr(subprocess, "run", lambda command, check: subprocess.CompletedProcess(command, 0))
    with pytest.raises(load("errors").BuildError, match="SHA-256"):
        download.fetch_wheel(tmp_path)
