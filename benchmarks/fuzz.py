"""Damage files at random, and see that each reader gives a result or a BuskError. It needs a Unix.

    python benchmarks/fuzz.py DATA [FORMAT...] [--seconds 600] [--seed 1] [--keep FOLDER]

The seeds are the tests' own files and DATA's small ones. The seconds are of CPU time, for each format, and
half go to planning, playing or running some of what is read. One file may take 10 of them, not counting the
compiling of kernels, and the process 3 GB. Each kind of fault is named once, and its file is kept.
"""

import argparse
import faulthandler
import gc
import resource
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from pathlib import Path
from random import Random

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from fuzzing import FORMATS

MOST_S, MOST_BYTES, LARGEST_SEED_BYTES = 10, 3 * 2**30, 60_000
REAL = {
    "midi": ["**/*.mid"],
    "musicxml": ["**/*.musicxml", "scores/**/*.xml", "**/*.mxl"],
    "tables": ["drums/rudiments/*.csv"],
    "tabs": ["drums/tabs/*.txt"],
    "hydrogen": ["drums/hydrogen/*.h2*"],
    "mdl": ["**/*.mdl"],
    "captures": ["**/*.c3d", "**/*.trc"],
    "h-anim": ["figures/*.x3d*", "figures/*.wrl"],
}


class TooSlow(BaseException):
    pass


def too_slow(_, frame):
    if not any("numba" in each.f_code.co_filename for each, _ in traceback.walk_stack(frame)):
        raise TooSlow(f"over {MOST_S} s")


def outcome(form, data, folder, n, *, is_used, may_retry=True):
    """The second try has its kernels compiled."""
    signal.setitimer(signal.ITIMER_PROF, MOST_S, 1)
    signal.setitimer(signal.ITIMER_REAL, 6 * MOST_S, 1)  # a deadlock takes no CPU time
    try:
        return form.survives(data, folder, n, is_used=is_used)
    except TooSlow:
        if not (is_used and may_retry):
            raise
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.setitimer(signal.ITIMER_REAL, 0)
    return outcome(form, data, folder, n, is_used=True, may_retry=False)


def fuzz(name, options, folder):
    form, random, counts, faults = FORMATS[name], Random(options.seed), Counter(), Counter()
    real = [path for pattern in REAL.get(name, ()) for path in sorted(options.data.glob(pattern))]
    real = [path.read_bytes() for path in real if path.stat().st_size < LARGEST_SEED_BYTES]
    pools = [pool for pool in (form.seeds() + form.slow_samples(), real) if pool]
    until_s = time.process_time() + options.seconds
    lead_s = collected_s = n_used = (
        0  # the first is how much more time has gone to using than to reading alone
    )
    while (start_s := time.process_time()) < until_s:
        data = form.mutate(random.choice(random.choice(pools)), random)
        is_used = lead_s <= 0
        try:
            counts[is_read := outcome(form, data, folder, counts.total(), is_used=is_used)] += 1
            n_used += is_used and is_read
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # a panic of Rapier's is no Exception
            counts[None] += 1
            frames = traceback.extract_tb(error.__traceback__)
            ours = ([frame for frame in frames if "busk" in Path(frame.filename).parts] or frames)[-1]
            kind = f"{type(error).__name__} at {Path(ours.filename).name}:{ours.lineno}"
            faults[kind] += 1
            if faults[kind] == 1:
                (kept := options.keep / f"{name}-{len(faults)}{form.suffix}").write_bytes(data)
                print(f"{kept}: {kind}: {str(error)[:200]}", file=sys.stderr, flush=True)
        lead_s += (time.process_time() - start_s) * (1 if is_used else -1)
        if start_s > collected_s + 0.6:  # a finished live session holds 50 MB in a cycle
            gc.collect()
            collected_s = time.process_time()
    print(f"| {name} | {counts[True]:,} | {n_used:,} | {counts[False]:,} | {counts[None]:,} |", flush=True)
    return counts[None]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("formats", nargs="*", help=", ".join(FORMATS))
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, default=Path(tempfile.gettempdir()))
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))
    signal.signal(signal.SIGPROF, too_slow)
    signal.signal(signal.SIGALRM, too_slow)
    faulthandler.enable()  # after a crash, the file is left in the temporary folder
    print("| Format | Read | Of those, used | Refused | Faults |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(any([fuzz(name, options, Path(folder)) for name in options.formats or FORMATS]))  # noqa: C419


if __name__ == "__main__":
    main()
