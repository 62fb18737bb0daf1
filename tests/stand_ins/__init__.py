"""Stand-ins that speak the vendors' documented protocols. None has been compared with a real device."""

import mmap
import shutil
import subprocess
import time
from pathlib import Path

import numpy as np

# The C stand-ins keep their state in a file, so that it can be seen from outside a driver's process.
BENCH = np.dtype(
    [
        ("position", "f8", 3),
        ("matrix", "f8", (3, 3)),
        ("force", "f8", 3),
        ("torque", "f8", 3),
        *((name, "f8") for name in ("buttons", "kind", "is_broken", "is_open", "is_enabled", "watchdog")),
        ("moves_at_s", "f8"),  # from then on it is 1 cm lower
        ("pushed_at_s", "f8"),  # when a force first came after that
    ]
)


def build(name: str, folder: Path) -> tuple[Path, np.void]:
    """The library, and its state."""
    compiler, library, state = shutil.which("cc"), folder / f"lib{name}.so", folder / f"{name}.state"
    assert compiler, "The stand-ins need a C compiler on PATH."
    source = Path(__file__).with_name(f"{name}.c")
    subprocess.run(
        [compiler, "-shared", "-fPIC", "-pthread", f'-DSTATE="{state}"', source, "-o", library], check=True
    )
    state.write_bytes(bytes(BENCH.itemsize))
    with state.open("r+b") as file:
        bench = np.frombuffer(mmap.mmap(file.fileno(), 0), BENCH)[0]
    bench["matrix"] = np.eye(3)
    return library, bench


def until(condition, each=lambda: None, patience_s=60):
    """Wait for another process or thread. The limit only keeps a failure from hanging."""
    deadline_s = time.monotonic() + patience_s
    while not condition():
        assert time.monotonic() < deadline_s, "it never happened"
        each()
        time.sleep(0.001)
