import errno
import io
import os

import numpy as np
import pytest
import soundfile

from busk import BuskError
from busk.export.audio import flac_bytes, wav_parts
from busk.export.files import check_writable, unused_names, write_whole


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
    assert [path.name for path in unused_names("old", [".wav", ".csv"])] == ["old-2.wav", "old-2.csv"]


@pytest.mark.parametrize(
    "encode", [lambda audio: b"".join(wav_parts(audio)), flac_bytes], ids=["wav", "flac"]
)
def test_sound_keeps_24_bits_and_clips_rather_than_wraps(encode):
    audio = np.random.default_rng(0).uniform(-1.5, 1.5, (60_000, 2)).astype(np.float32)
    read, rate_hz = soundfile.read(io.BytesIO(encode(audio)))
    assert rate_hz == 48_000
    np.testing.assert_allclose(read, audio.clip(-1, 1), atol=2**-22)
