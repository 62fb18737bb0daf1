"""The speed of models, beside Faust and Numba in the same run, on one core.

    pip install dawdreamer
    python benchmarks/models.py [faust] [large] [balls] [growth]

Each pair is timed in turns, so that both meet the same neighbours, and the median turn is shown.
It needs a Unix, for the resource figures.
"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from speed import run
from table import row

from busk.compose.model import network_of

RATE_HZ = 44_100
STIFFNESS, DAMPING = 0.1, 1e-4  # for one sample and a mass of 1, as .mdl files and Faust have them
TURNS = 5


def grid_links(rows, columns):
    """Masses row by row, and point `rows * columns` as the ground at every edge."""
    ground = rows * columns
    grid = np.pad(np.arange(ground).reshape(rows, columns), 1, constant_values=ground)
    pairs = [(grid[1:-1, :-1], grid[1:-1, 1:]), *[(grid[:-1, 1:-1], grid[1:, 1:-1])] * (rows > 1)]
    return [link for a, b in pairs for link in zip(a.ravel().tolist(), b.ravel().tolist(), strict=True)]


def write_mdl(path, rows, columns):
    """Mass by mass. The result is the path, and the masses that are pushed and heard."""
    count = rows * columns
    pushed, heard = count // 3, count // 2 + 3
    lines = [f"@p{n} mass 1. 0. 0." for n in range(count)] + [f"@p{count} ground 0."]
    lines += [
        f"@l{n} springDamper @p{a} @p{b} {STIFFNESS} {DAMPING}"
        for n, (a, b) in enumerate(grid_links(rows, columns))
    ]
    path.write_text("\n".join([*lines, f"@in1 frcInput @p{pushed}", f"@out1 posOutput @p{heard}"]))
    return path, pushed, heard


def struck_modes(count):
    """A mass that bounces on a bank of modes and comes to rest on it, so that they touch nearly always."""
    import busk

    random, model = np.random.default_rng(0), busk.Model("modes", rate_hz=RATE_HZ)
    frequencies_hz, shapes = random.uniform(100, 10_000, count), random.normal(0, count**-0.5, (2, count))
    bank = model.bank("bank", frequencies_hz=frequencies_hz, decays_s=[3.0], shapes=shapes)
    hammer = model.mass("hammer", mass_kg=1.0)
    model.element("felt", "depth = max(-distance, 0)\nforce = -1e7 * depth^1.5")
    model.felt("contact", bank[0], hammer), model.force("weight", hammer, force_n=-1e3)
    model.pickup("sound", bank[1])
    return network_of(model), frequencies_hz, shapes


def timed(function, *arguments, **keys):
    began_s = time.perf_counter()
    result = function(*arguments, **keys)
    return result, time.perf_counter() - began_s


def started(network):
    from busk.network.simulation import Simulation

    return Simulation(network, precision="single")


def compiled(path):
    from busk.compose.load import load_network

    return started(load_network(path))


def each_sample_s(simulation, inputs):
    return timed(simulation.advance, inputs)[1] / (inputs if isinstance(inputs, int) else len(inputs))


def compare(name, peer, turns, *, is_tabled=True):
    """`turns` are pairs of seconds a sample: the peer's, then busk's."""
    theirs, ours = (statistics.median(column) * 1e9 for column in zip(*turns, strict=True))
    ratios = sorted(a / b for a, b in turns)
    spread = f"{statistics.median(ratios):.1f} times ({ratios[0]:.1f} to {ratios[-1]:.1f})"
    print(f"{name:46}{peer} {theirs:6.0f} ns, busk {ours:7.1f} ns: {spread}", flush=True)
    if is_tabled:
        figure = f"{ours:,.0f} ns a sample, {statistics.median(ratios):.1f} times as fast"
        row(name, figure, f"{peer}: {theirs:,.0f} ns")


def faust(folder):
    from peers.faust import Faust, grid_code, modes_code

    noise = np.random.default_rng(0).normal(0, 1e-3, (400 * RATE_HZ, 1)).astype(np.float32)
    for name, rows, columns, seconds in ("100-mass string", 1, 100, 400), ("20 by 20 mesh", 20, 20, 60):
        path, pushed, heard = write_mdl(folder / "grid.mdl", rows, columns)
        peer = Faust(grid_code(rows * columns, grid_links(rows, columns), STIFFNESS, DAMPING, pushed, heard))
        np.save(folder / "in.npy", noise[: seconds * RATE_HZ])
        command = "model", path, "--precision=single", "--input", folder / "in.npy", "-o", folder / "out.npy"
        marginal, whole = [], []
        for _ in range(TURNS):
            theirs, their_s = peer.run(noise[: seconds * RATE_HZ // 10, 0])
            short_s, long_s = run(*command, "--seconds=1")[0], run(*command)[0]
            marginal.append((their_s, (long_s - short_s) / (seconds - 1) / RATE_HZ))
            whole.append((their_s + peer.compile_s / seconds / RATE_HZ, long_s / seconds / RATE_HZ))
        compare(f"{name}, through the command", "Faust", marginal)
        compare(f"  {seconds} s, with starting and compiling", "Faust", whole, is_tabled=False)
        ours = np.load(folder / "out.npy")[:4000, 0]
        apart = (
            min(abs(np.roll(ours, lag) - theirs[:4000])[2:-2].max() for lag in (-1, 0, 1)) / abs(ours).max()
        )
        compile_s = [timed(compiled, path)[1] for _ in range(TURNS + 1)][1:]
        print(f"  outputs differ by {apart:.0e} of the peak; the command takes {short_s:.2f} s for 1 s")
        print(f"  read and compiled in {statistics.median(compile_s):.3f} s; Faust {peer.compile_s:.1f} s")

    network, frequencies_hz, shapes = struck_modes(200)
    tuning, simulation = network.banks[0].tune({}), started(network)
    stiffnesses, dampings = tuning.stiffness_per_s2 / RATE_HZ**2, tuning.damping_per_s / RATE_HZ
    peer = Faust(modes_code(stiffnesses, dampings, *shapes, 1e7 / RATE_HZ**2, 1e3 / RATE_HZ**2))
    theirs, ours = peer.run(np.zeros(4000))[0], simulation.advance(4000)[:, 0]
    turns = [(peer.run(np.zeros(500_000))[1], each_sample_s(simulation, 5_000_000)) for _ in range(TURNS)]
    compare(f"{len(frequencies_hz)} modes with a contact", "Faust", turns)
    print(f"  peaks of the outputs: {abs(theirs).max():.3g} and {abs(ours).max():.3g}")


def large(folder):
    from peers import banded

    simulation, noise = compiled(write_mdl(folder / "large.mdl", 142, 142)[0]), np.ones((24_000, 1))
    turns = [(banded.seconds_a_sample(142, 24_000), each_sample_s(simulation, noise)) for _ in range(TURNS)]
    compare("142 by 142 mesh", "Numba", turns)
    print(
        f"  20,164 masses, 48 kHz: {1 / 48_000 / statistics.median(s for _, s in turns):.2f} times real time"
    )
    simulation = started(struck_modes(80_000)[0])
    sample_s = statistics.median(each_sample_s(simulation, 24_000) for _ in range(TURNS))
    print(f"80,000 modes with a contact, at 48 kHz: {1 / 48_000 / sample_s:.2f} times real time", flush=True)


def balls(_):
    from busk.instruments.handheld.balls import Balls
    from busk.network.simulation import Simulation

    for count in 80, 1_000, 10_000:
        box = Balls(count=count)
        simulation = Simulation(
            box.build({column.name: column.rest for column in box.columns()}), keep_all=True
        )
        n_steps = 1500 if count > 80 else 5000
        falling_s, resting_s = each_sample_s(simulation, n_steps), each_sample_s(simulation, n_steps)
        costs = (
            f"{step_s / count * 1e9:.0f} ns a ball, {1e-3 / step_s:.2f} times real time"
            for step_s in (falling_s, resting_s)
        )
        print("{:6,} balls: falling {}; in a heap {}".format(count, *costs), flush=True)


def growth(folder):
    np.save(folder / "in.npy", np.ones((1, 1)))
    for name, cases in {
        "points": [(side, 0.1) for side in (100, 316)],
        "duration": [(20, seconds) for seconds in (60, 600)],
    }.items():
        small, big = (
            run(
                "model",
                write_mdl(folder / "m.mdl", side, side)[0],
                "--input",
                folder / "in.npy",
                f"--seconds={seconds}",
                "-o",
                folder / "out.wav",
            )
            for side, seconds in cases
        )
        print(
            f"ten times the {name}: {small[0]:.1f} to {big[0]:.1f} s, {small[1]:.0f} to {big[1]:.0f} MB",
            flush=True,
        )


def main():
    parts = {
        part.__name__: part for part in (growth, faust, large, balls)
    }  # growth while this process is small
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or parts:
            parts[name](Path(scratch))


if __name__ == "__main__":
    main()
