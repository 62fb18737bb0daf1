"""Run the benchmarks one after another. Each prints its own figures, and the table of speeds comes last.

    python -m benchmarks SHARED            all of them, which may take hours
    python -m benchmarks SHARED speed      one group, or any of those that --list names

SHARED has the real files in `data`, and the take checker and the timbre tool in `tools`. Nothing else should
run meanwhile. A benchmark whose peer is not installed is named, and the exit status is then 1.
"""

import argparse
import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from benchmarks import table

HERE = Path(__file__).parent


class Benchmark(NamedTuple):
    script: str
    arguments: tuple = ()
    modules: tuple[str, ...] = ()  # that it needs, beyond the `test` extra
    programs: tuple[str, ...] = ()


def benchmarks(shared):
    """By group, and then by name."""
    data, tools = shared / "data", shared / "tools"
    drums, pianos = data / "drums/performances", data / "piano/performances"
    songs = data / "scores/band"
    grooves, pieces = sorted(drums.glob("*_beat_*.mid")), sorted(pianos.glob("*.mid"))
    checker = "--checker", tools / "check_take.py"
    figures = sorted(path for path in (data / "figures").glob("*") if path.suffix != ".html")
    return {
        "speed": {
            "drummer": Benchmark("speed", grooves[::4]),
            "pianist": Benchmark("speed", ("--on=piano", *pieces[::2])),
            "six-players": Benchmark("band", ("speed",)),
            "faust": Benchmark("models", ("faust",), modules=("dawdreamer",)),
            "large-models": Benchmark("models", ("growth", "large", "balls")),
            "modes": Benchmark("modes"),
            "inverse-kinematics": Benchmark("inverse_kinematics"),
        },
        "playing": {
            "drum-notes": Benchmark("performances", (drums, *checker)),
            "rudiments": Benchmark("performances", (data / "drums/rudiments", *checker)),
            "piano-notes": Benchmark("performances", (pianos, *checker, "--window-ms=15")),
            "sticking": Benchmark("sticking", (data,)),
            "fingering": Benchmark("fingering", (data,), modules=("pianoplayer",)),
            "agility": Benchmark("agility"),
            "strings": Benchmark("strings", ("--seeds", 11, 12, 13)),
            "mallets": Benchmark("mallets", ("notes",)),
            "songs": Benchmark("band", ("songs", songs, "--from=30", "--to=45")),
        },
        "sound": {
            "timbre": Benchmark("timbre", (tools / "timbre.py", data / "recordings")),
            "dynamics": Benchmark("dynamics", ("notes",)),
            "levels": Benchmark("dynamics", ("pieces", *grooves[::4], *pieces, *sorted(songs.glob("*.mid")))),
            "piano-sound": Benchmark("piano_sound"),
            "sound-speed": Benchmark("sound_speed"),
        },
        "motion": {
            "clearance": Benchmark("motion", (data,)),
            "life": Benchmark("life"),
            "walking": Benchmark("walking"),
            "figures": Benchmark("figures", figures),
        },
        "captures": {
            "strokes": Benchmark("analysis", (data / "capture/timpani",)),
            "impedance": Benchmark("impedance"),
        },
        "files": {"real-files": Benchmark("real_files", (data,))},
        "live": {
            "osc": Benchmark("osc", (data / "live",)),
            "latency": Benchmark("latency", programs=("cc",)),
            "live-tick": Benchmark("live_tick"),
            "touch": Benchmark("touch"),
        },
        "faults": {
            "fuzz": Benchmark("fuzz", (data,)),
            "limits": Benchmark("limits"),
            "scaling": Benchmark("scaling/__main__", modules=("av", "verovio")),
        },
        "delivery": {
            "installs": Benchmark("installs", programs=("git",)),
            "app": Benchmark("app", grooves[:1], programs=("chromium",)),
            "video": Benchmark("video", ("rate",)),
            "video-sync": Benchmark("video", ("sync",)),
            "sizes": Benchmark("video", ("sizes", *sorted(grooves, key=lambda p: p.stat().st_size)[-1:])),
            "blender": Benchmark("blender", programs=("blender",)),
            "bvh": Benchmark("bvh"),
            "workers": Benchmark("batch", ("workers", drums)),
            "cluster": Benchmark("batch", ("cluster", drums)),
            "hour": Benchmark("batch", ("hour", *grooves[:1])),
        },
    }


def run(benchmark, rows):
    """Why it gave no figures, or None."""
    lacking = [name for name in benchmark.modules if not importlib.util.find_spec(name)]
    lacking += [name for name in benchmark.programs if not shutil.which(name)]
    if lacking:
        return f"it needs {' and '.join(lacking)}"
    paths = [str(HERE.parent), *filter(None, [os.environ.get("PYTHONPATH")])]
    variables = os.environ | {table.VARIABLE: str(rows), "PYTHONPATH": os.pathsep.join(paths)}
    command = [sys.executable, HERE / f"{benchmark.script}.py", *map(str, benchmark.arguments)]
    return "it failed" if subprocess.run(command, env=variables, check=False).returncode else None


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shared", type=Path)
    parser.add_argument("names", nargs="*", help="groups or benchmarks")
    parser.add_argument("--list", action="store_true")
    options = parser.parse_args()
    groups = benchmarks(options.shared.resolve())
    if options.list:
        return print(*(f"{group}: {' '.join(own)}" for group, own in groups.items()), sep="\n")
    if unknown := set(options.names) - {*groups, *(name for own in groups.values() for name in own)}:
        parser.error(f"there is no benchmark {', '.join(sorted(unknown))}. --list names them.")
    if not (options.shared / "data").is_dir():
        parser.error(f"{options.shared} has no folder `data`.")
    failures = {}
    with tempfile.TemporaryDirectory() as scratch:
        (rows := Path(scratch, "rows.md")).touch()
        for group, own in groups.items():
            for name, benchmark in own.items():
                if not options.names or {group, name} & set(options.names):
                    print(f"\n## {name}\n", flush=True)
                    if why := run(benchmark, rows):
                        failures[name] = why
        if found := rows.read_text(encoding="utf-8"):
            print(f"\n## Speed\n\n{table.HEADING}\n{found}")
    sys.exit("\n".join(f"No figures from {name}: {why}." for name, why in failures.items()) or None)


if __name__ == "__main__":
    main()
