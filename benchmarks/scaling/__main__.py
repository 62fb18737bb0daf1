"""What ten times the size costs, for each reader, planner and writer.

    python -m benchmarks.scaling [WORD...] [--larger N]

With words, only the cases whose names have one. Each stage runs once to warm it, and is then measured alone,
with its input ready: its CPU time, and how far it raises the resident memory. Neither may grow by over 15
times; a case that does is measured once more. The costly stages start from less than the usual three minutes,
as the table says, and `--larger` multiplies both sizes. It needs Linux and the GNU C library.
"""

import argparse
import ctypes
import gc
import os
import sys
import tempfile
import time
from contextlib import chdir, contextmanager
from pathlib import Path
from statistics import median

GROWTH, MOST_RATIO = 10, 15
_LEAST_MB = 2.0  # a smaller rise is not measured well, and is taken to be this
_ENOUGH_S, _MOST_RUNS = 0.4, 5  # a quick stage is run again, and the median counts
_MOST_TRIES = 2  # other work on the machine can slow one size and not the other
# Python's own allocator would hide a small stage in the memory that it keeps from earlier ones.
_SETTINGS = {"PYTHONMALLOC": "malloc", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def peak_mb():
    return int(Path("/proc/self/status").read_bytes().partition(b"VmHWM:")[2].split()[0]) / 1024


@contextmanager
def no_spare_memory():
    """Free pages go back to the system, and the holes in the others are filled."""
    gc.collect()
    gc.disable()
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_bytes(b"5")  # which brings the peak down to the present
    full_mb, filling = peak_mb() + _LEAST_MB, ()
    while peak_mb() < full_mb:
        for _ in range(2000):
            filling = (filling,)
    gc.freeze()  # or each collection would also go through the other cases' inputs
    gc.enable()
    yield


def cost_once(stage):
    with no_spare_memory():
        before_mb, began_s = peak_mb(), time.process_time()
        stage()
        return time.process_time() - began_s, peak_mb() - before_mb


def cost(stage):
    runs = [cost_once(stage)]
    while sum(cpu_s for cpu_s, _ in runs) < _ENOUGH_S and len(runs) < _MOST_RUNS:
        runs.append(cost_once(stage))
    return map(median, zip(*runs, strict=True))


def measure(name, case, larger):
    """Prints its row, and says whether it passes."""
    size = case.size * larger
    (usual := case.prepare(size))()
    large = case.prepare(GROWTH * size)
    for _ in range(_MOST_TRIES):
        (usual_s, usual_mb), (large_s, large_mb) = cost(usual), cost(large)
        slower, fuller = large_s / usual_s, max(large_mb, _LEAST_MB) / max(usual_mb, _LEAST_MB)
        if passes := max(slower, fuller) <= MOST_RATIO:
            break
    print(
        f"| {name} | {size:,} {case.unit} | {usual_s:.4f} | {large_s:.4f} | {slower:.1f} "
        f"| {usual_mb:.1f} | {large_mb:.1f} | {fuller:.1f} |",
        flush=True,
    )
    return passes


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--larger", type=int, default=1)
    options = parser.parse_args()
    if any(os.environ.get(name) != value for name, value in _SETTINGS.items()):
        os.execve(sys.executable, sys.orig_argv, os.environ | _SETTINGS)
    sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tests"))
    from benchmarks.scaling import planners, readers, writers

    cases = {
        f"{verb} {name}": case
        for verb, module in (("read", readers), ("plan", planners), ("write", writers))
        for name, case in module.CASES.items()
    }
    if unknown := [word for word in options.words if not any(word in name for name in cases)]:
        parser.error(f"no case has {', '.join(unknown)} in its name. They are: {'; '.join(cases)}.")
    print("| Stage | Usual size | CPU, s | At ten times | Ratio | Memory, MB | At ten times | Ratio |")
    print("|---" * 8 + "|")
    wanted = [name for name in cases if any(word in name for word in options.words or [""])]
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        faults = [name for name in wanted if not measure(name, cases[name], options.larger)]
    sys.exit(f"Over {MOST_RATIO} times: {'; '.join(faults)}." if faults else None)


if __name__ == "__main__":
    main()
