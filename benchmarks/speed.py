"""Start-up, speed and memory of the `busk` command, each in a process of its own, on one core.

    python benchmarks/speed.py FILE.mid... [--on piano]

A file that is named twice is played the second time as a piece that has been learned.

Beside them, as a floor: MuJoCo stepping the same body with no controller, no contact and no sound.
It needs a Unix, for the resource figures.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def run(*arguments):
    """The wall seconds and the peak megabytes of one command."""
    started_s = time.perf_counter()
    command = [sys.executable, "-m", "busk", *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{' '.join(command)} failed.")
    return time.perf_counter() - started_s, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def bare_mujoco_factor():
    import mujoco  # only now, or the children's peak memory would start from ours

    from busk.body.figure import load_figure
    from busk.body.masses import model_xml
    from busk.body.rig import build_rig

    model = mujoco.MjModel.from_xml_string(model_xml(build_rig(load_figure().skeleton)))
    model.opt.gravity[:] = 0
    data, started_s = mujoco.MjData(model), time.perf_counter()
    mujoco.mj_step(model, data, 20_000)
    return data.time / (time.perf_counter() - started_s)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--on", default="kit", help="the scene whose start-up is timed")
    options = parser.parse_args()
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["BUSK_CACHE_DIR"], take = scratch, Path(scratch) / "take"
        outputs = [f"--output={take}.{extension}" for extension in ("wav", "glb", "json")]
        for name in ("first run", "later run"):
            wall_s, peak_mb = run("play", f"--on={options.on}", "--to=0.1", *outputs)
            print(f"{name}, one stroke: {wall_s:.1f} s, {peak_mb:.0f} MB")
        print(f"--help: {min(run('--help')[0] for _ in range(5)):.2f} s")
        print(f"{'':44}seconds  x real time: reported  whole command  peak MB")
        for path in options.files:
            wall_s, peak_mb = run("play", path, *outputs)
            report = json.loads(take.with_suffix(".json").read_text())
            length_s = report["duration_s"]
            print(
                f"{path.stem[-43:]:44}{length_s:7.0f}{report['real_time_factor']:23.1f}"
                f"{length_s / wall_s:15.1f}{peak_mb:9.0f}"
            )
    print(f"MuJoCo alone: {bare_mujoco_factor():.0f} x real time")


if __name__ == "__main__":
    main()
