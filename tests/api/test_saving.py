import errno
import io
import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager

import numpy as np
import pytest
import soundfile

import busk
from busk import BuskError
from busk.api.stored.parcel import PackedScene
from busk.export.audio import flac_bytes, wav_parts
from busk.export.files import check_writable, through_file, unused_names, write_whole
from busk.live.take_writer import Recorder


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "old.csv"
    path.write_bytes(b"precious")
    return path


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_an_interruption_leaves_every_file_as_it_was(old):
    def interrupted():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_whole({old: lambda: b"new", old.with_name("second.wav"): interrupted})
    assert contents(old.parent) == {"old.csv": b"precious"}


def test_a_full_disk_is_one_message_and_harms_nothing(old, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(BuskError, match=r"old\.csv: cannot be written.*Free some space"):
        write_whole({old: lambda: b"new"})
    assert contents(old.parent) == {"old.csv": b"precious"}


def test_with_no_temporary_folder_at_all_the_cure_is_still_given(monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", None)
    monkeypatch.setattr(tempfile, "_candidate_tempdir_list", list)
    with pytest.raises(BuskError, match="set TMPDIR"):
        list(through_file(lambda file: file.fileno()))  # which takes it to the disk


def test_a_recording_that_cannot_begin_does_not_keep_its_name(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(Recorder, "_append", full)
    with pytest.raises(BuskError, match="Free some space"):
        Recorder(tmp_path / "run.take")
    assert not contents(tmp_path)


def test_a_take_s_own_files_are_unpacked_though_the_cache_cannot_be_written(old, monkeypatch):
    monkeypatch.setenv("BUSK_CACHE_DIR", str(old))
    path = PackedScene(name="mine", toml="version = 1", files={"gong.model": b"gong"}).path(old.parent)
    assert contents(path.parent) == {"scene.toml": b"version = 1", "gong.model": b"gong"}


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, every name is Unicode")
def test_a_source_whose_name_is_not_utf_8_is_played_and_kept(tmp_path):
    (source := tmp_path / os.fsdecode(b"caf\xe9.csv")).write_text("time_s,pitch\n0,38\n")
    take = busk.play(source, lead_in_s=0.3)
    take.save(tmp_path / "a.html", tmp_path / "a.take")
    again = busk.play(tmp_path / "a.take")
    assert again.notes == take.notes and np.array_equal(again.audio, take.audio)
    (rules := source.with_suffix(".toml")).write_text("version = 1")
    with pytest.raises(BuskError, match="Rename that file"):
        busk.plan(source, "piano", overrides={"pianist.rules": str(rules)}).save(tmp_path / "a.toml")


def test_a_link_and_a_files_permissions_survive(old):
    link = old.with_name("link.csv")
    link.symlink_to(old)
    old.chmod(0o600)
    write_whole({link: lambda: b"new"})
    assert (link.is_symlink(), old.read_bytes(), old.stat().st_mode & 0o777) == (True, b"new", 0o600)


def test_an_input_is_known_under_another_name(old):
    old.with_name("link.csv").symlink_to(old)
    with pytest.raises(BuskError, match="also an input"):
        check_writable(old.with_name("link.csv"), [old])


def test_default_names_are_numbered_together(old, monkeypatch):
    monkeypatch.chdir(old.parent)
    with unused_names("old", [".wav", ".csv"]) as paths:
        assert [path.name for path in paths] == ["old-2.wav", "old-2.csv"]
    assert contents(old.parent) == {"old.csv": b"precious"}


@contextmanager
def another_run(folder, code):
    """It is killed, with no chance to tidy up, where it calls `wait`."""
    start = "from busk.export.files import *; from busk.core.drafts import *\n"
    start += "def wait(): print(flush=True); input()\n"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", start + code], cwd=folder, **pipes) as run:
        try:
            assert run.stdout.readline()
            yield
        finally:
            run.kill()


HALF_WAY = "with working_folder(Path()): write_whole({Path('old.csv'): lambda: b'new', Path('b.wav'): wait})"


@pytest.mark.skipif(
    os.name != "posix", reason="elsewhere, drafts are known to be abandoned only by their age"
)
def test_what_a_killed_run_leaves_is_cleared_away_by_the_next(old):
    with another_run(old.parent, HALF_WAY):
        pass
    assert len(list(old.parent.iterdir())) == 3
    write_whole({old.with_name("next.csv"): lambda: b"next"})
    assert contents(old.parent) == {"old.csv": b"precious", "next.csv": b"next"}


def test_the_drafts_of_a_run_that_goes_on_are_left_alone(old):
    with another_run(old.parent, HALF_WAY):
        write_whole({old: lambda: b"ours"})
        assert len(list(old.parent.iterdir())) == 3


def test_another_machine_s_draft_is_cleared_away_only_when_it_is_old(old):
    fresh, stale, users = (
        old.with_name(f".busk-{name}.part") for name in ("0000000a-1-a", "0000000a-1-b", "my")
    )
    for path in fresh, stale, users:
        path.touch()
    for path in stale, users:
        os.utime(path, (0, 0))
    write_whole({old: lambda: b"new"})
    assert set(old.parent.iterdir()) == {old, fresh, users}


def test_two_runs_at_once_get_different_default_names(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    theirs = "with unused_names('song', ['.wav']): wait()"
    with another_run(tmp_path, theirs), unused_names("song", [".wav"]) as paths:
        assert [path.name for path in paths] == ["song-2.wav"]


@pytest.mark.parametrize(
    "encode", [lambda audio: b"".join(wav_parts(audio)), flac_bytes], ids=["wav", "flac"]
)
def test_sound_keeps_24_bits_and_clips_rather_than_wraps(encode):
    audio = np.random.default_rng(0).uniform(-1.5, 1.5, (60_000, 2)).astype(np.float32)
    read, rate_hz = soundfile.read(io.BytesIO(encode(audio)))
    assert rate_hz == 48_000
    np.testing.assert_allclose(read, audio.clip(-1, 1), atol=2**-22)
