import os
import struct
import subprocess
import sys
from pathlib import Path

import pytest

from busk.core import cache
from busk.core.jit import entry_kernel, kernel


@kernel
def twice(x):
    return 2 * x


def twice_and_one(x):
    return twice(x) + 1


@pytest.fixture
def compiles(tmp_path, monkeypatch):
    """Runs the kernel as a new process would, and says whether that had to compile it."""
    monkeypatch.setenv("BUSK_CACHE_DIR", str(tmp_path))

    def run():
        misses = []
        monkeypatch.setattr(cache, "on_miss", [lambda: misses.append(1)])
        assert entry_kernel()(twice_and_one)(20.5) == 42
        return bool(misses)

    return run


def test_only_the_first_run_compiles(compiles):
    assert [compiles(), compiles()] == [True, False]


def test_compiling_clears_away_only_kernels_that_have_long_been_unused(compiles, tmp_path):
    stale, recent, foreign = (tmp_path / "kernels" / name for name in ("0" * 16, "1" * 16, "notes"))
    for folder in stale, recent, foreign:
        folder.mkdir(parents=True)
    for folder in stale, foreign:
        os.utime(folder, (0, 0))
    compiles()
    (own,) = set((tmp_path / "kernels").iterdir()) - {recent, foreign}
    assert own != stale and recent.exists() and foreign.exists()
    os.utime(own, (0, 0))
    assert not compiles() and own.stat().st_mtime > 0


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_a_damaged_cache_is_made_again(compiles, tmp_path, pattern):
    compiles()
    (path,) = tmp_path.rglob(pattern)
    path.write_bytes(path.read_bytes()[:40])
    assert [compiles(), compiles()] == [True, False]


def test_machine_code_with_one_wrong_bit_is_not_run(compiles, tmp_path):
    compiles()
    (path,) = tmp_path.rglob("*.nbc")
    data = bytearray(path.read_bytes())
    data[data.index(struct.pack("d", 1.0)) + 6] ^= 0x10  # the 1 that it adds
    path.write_bytes(data)
    assert [compiles(), compiles()] == [True, False]


def test_another_signature_s_code_under_the_same_number_is_not_run(compiles, tmp_path):
    """Two runs on a cold cache each number their code 1, and one's index may end up with the other's code."""
    compiles()
    assert entry_kernel()(twice_and_one)(3) == 7
    floats, integers = sorted(tmp_path.rglob("*.nbc"))
    integers.replace(floats)
    assert [compiles(), compiles()] == [True, False]


@pytest.mark.parametrize("is_damaged", [False, True])
def test_a_read_only_cache_is_used_if_it_is_sound(compiles, tmp_path, monkeypatch, is_damaged):
    def refuse(*_, **__):
        raise PermissionError

    compiles()
    if is_damaged:
        next(tmp_path.rglob("*.nbi")).write_bytes(b"junk")
    monkeypatch.setattr(os, "makedirs", refuse)  # a folder's mode would not stop root
    monkeypatch.setattr(Path, "replace", refuse)
    assert compiles() == is_damaged
    assert len([path for path in tmp_path.rglob("*") if path.is_file()]) == 2


def test_numba_s_switch_for_debugging_is_named_and_gives_no_traceback(tmp_path):
    command = [sys.executable, "-m", "busk", "play", "--to", "1", "-o", str(tmp_path / "a.wav")]
    run = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"NUMBA_DISABLE_JIT": "1"})
    assert run.returncode == 2 and "NUMBA_DISABLE_JIT is set" in run.stderr
