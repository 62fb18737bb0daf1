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


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_a_damaged_cache_is_made_again(compiles, tmp_path, pattern):
    compiles()
    (path,) = tmp_path.rglob(pattern)
    path.write_bytes(path.read_bytes()[:40])
    assert [compiles(), compiles()] == [True, False]
