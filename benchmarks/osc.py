"""The live server against its targets. All but `churn` start `busk live` and talk to it over loopback UDP.

    python benchmarks/osc.py ../shared/data/live [start] [trajectories] [bodies] [flood] [churn] [--seconds S]

`churn` runs on the simulated clock, for ten minutes unless --churn-seconds says otherwise. It needs Linux.
"""

import argparse
import os
import random
import sys
import time
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from patching import Patch, message, opening_of, read_trace, read_trajectories, serving, share_of_travel

WALLS = [(axis, side) for axis in range(3) for side in (-0.55, 0.55)]


def start(options):
    for _ in range(2):  # the first may compile
        began_s = time.perf_counter()
        with serving():
            ready_s = time.perf_counter() - began_s
    print(f"ready after {ready_s:.2f} s")


def trajectories(options):
    with serving() as remote:
        for path in sorted((options.data / "trajectories").glob("*.tsv")):
            wanted = read_trajectories(path)
            found = remote.follow(
                opening_of(read_trace(options.data / f"traces/sh_{path.stem}.txt")), wanted, 300
            )
            print(f"{path.stem}: worst error {share_of_travel(found, wanted):.3%} of the travel")


def room(n_bodies):
    """Spheres and boxes that bounce under gravity in a room of 1 m."""
    rng, lines = random.Random(0), ["/world/gravity 0 0 -9.8"]
    for n, (axis, side) in enumerate(WALLS):
        place, size = np.eye(3)[axis] * side, 1.2 - 1.1 * np.eye(3)[axis]
        lines += [
            f"/world/prism/create w{n} {_words(place)}",
            f"/world/w{n}/size {_words(size)}",
            f"/world/fixed/create f{n} w{n} world",
        ]
    for n in range(n_bodies):
        place = np.array([n % 8, n // 8 % 8, n // 64]) * 0.11 - 0.4
        kind, size = ("sphere", "radius 0.025") if n % 2 else ("prism", "size 0.05 0.05 0.05")
        lines += [
            f"/world/{kind}/create b{n} {_words(place)}",
            f"/world/b{n}/{size}",
            f"/world/b{n}/mass 0.05",
        ]
        lines += [f"/world/b{n}/velocity {_words(rng.uniform(-1, 1) for _ in range(3))}"]
    return "\n".join([*lines, "/world/b*/contact/restitution 0.8", "/world/collide 1"])


def bodies(options):
    for n_bodies, rate_hz in (100, 1000), (500, 100):
        with serving("--rate", rate_hz) as remote:
            remote.send(room(n_bodies))
            remote.get("/status/objects")
            time.sleep(0.5)  # for it to make up the steps that building the room delayed
            [first], began_s, busy_s = remote.get("/status/steps"), time.perf_counter(), _cpu_s(remote)
            while time.perf_counter() < began_s + options.seconds:
                time.sleep(0.1)
                [last] = remote.get("/status/steps")
            took_s = time.perf_counter() - began_s
            print(
                f"{n_bodies} bodies at {rate_hz} Hz: {(last - first) / took_s:.1f} steps a second, "
                f"{remote.get('/status/skipped')[0]} skipped, "
                f"{(_cpu_s(remote) - busy_s) / took_s:.0%} of a core"
            )


def flood(options):
    with serving() as remote:
        cubes = [message(f"/world/prism/create c{n} {n % 32 / 10} {n // 32 / 10} 0") for n in range(1000)]
        began_s = time.perf_counter()
        for packet in cubes:
            remote.post(packet)
        print(
            f"{remote.get('/status/objects')[0]} of 1000 cubes, after {time.perf_counter() - began_s:.2f} s"
        )
        remote.send("/world/c[1-9]??/destroy")
        packets = [message(f"/world/c{n}/{what} 0 0 1e-5") for n in range(100) for what in ("force", "color")]
        [first], n_sent, busy_s = remote.get("/status/messages"), 0, _cpu_s(remote)
        began_s = time.perf_counter()
        while (took_s := time.perf_counter() - began_s) < options.seconds:
            while n_sent < 10_000 * took_s:
                remote.post(packets[n_sent % len(packets)])
                n_sent += 1
            time.sleep(0.001)
        n_handled = remote.get("/status/messages")[0] - first - 1
        print(
            f"{n_handled} of {n_sent} messages at 10,000 a second; the last was answered after "
            f"{time.perf_counter() - began_s - took_s:.3f} s; "
            f"{(_cpu_s(remote) - busy_s) / took_s:.0%} of a core"
        )


def churn(options):
    """Every tenth of a second, new names are made, joined, watched and destroyed. Every second, all go."""
    patch, rng, sizes_mb = Patch("/world/gravity 0 0 -1; /world/collide 1"), random.Random(0), []
    for turn in range(n_turns := round(10 * options.churn_seconds)):
        lines = ["/world/clear"] * (turn % 10 == 0)
        for name in (f"o{turn}_{n}" for n in range(5)):
            lines += [f"/world/sphere/create {name}a {_words(rng.random() / 5 for _ in range(3))}"]
            lines += [f"/world/prism/create {name}b {_words(rng.random() / 5 for _ in range(3))}"]
            lines += [f"/world/{name}b/size {_words(0.01 + rng.random() / 20 for _ in range(3))}"]
            lines += [
                f"/world/hinge/create {name}h {name}a {name}b 0 0 0 0 1 0",
                f"/world/{name}h/response/spring 1e-4 0",
            ]
            lines += [f"/world/{name}a/position/get 50"]
        patch.send("\n".join([*lines, f"/world/o{turn}_0a/destroy", f"/world/o{turn}_[12]h/destroy"]), 0.1)
        patch.replies.clear()
        if (turn + 1) % max(n_turns // 10, 1) == 0:
            sizes_mb.append(
                int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20
            )
    print("resident MB at each tenth:", *(f"{size_mb:.1f}" for size_mb in sizes_mb), patch.log or "")


def _words(numbers):
    return " ".join(f"{number:g}" for number in numbers)


def _cpu_s(remote):
    stat = Path(f"/proc/{remote.process.pid}/stat")
    return (
        sum(map(int, stat.read_text().split()[13:15])) / os.sysconf("SC_CLK_TCK") if stat.exists() else np.nan
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (start, trajectories, bodies, flood, churn)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--churn-seconds", type=float, default=600)
    options = parser.parse_args()
    for name in options.parts or parts:
        parts[name](options)
