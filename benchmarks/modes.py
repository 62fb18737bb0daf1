"""Freely ringing modes, beside this processor's peak of multiply-adds in the same run.

    python benchmarks/modes.py

A mode needs two multiplications a sample, so at 100% it would take the time of two multiply-adds. The peak
is that of a loop of nothing else, in single precision, on the widest vectors. Each figure is the best of many
short turns.
"""

import time

import numpy as np
from table import row

import busk
from busk.compose.model import network_of
from busk.core.jit import entry_kernel
from busk.core.processor import vector_bytes
from busk.core.units import TICK_SAMPLES
from busk.instruments.cymbals import Ride
from busk.network.compiler.code import INTEGER, Code, Register, Variable
from busk.network.compiler.machine import Routine
from busk.network.compiler.memory import Memory
from busk.network.simulation import Simulation
from busk.physics.bench import Bench
from busk.physics.kernels.ring import collect, ring_freely
from busk.physics.kernels.tables import LANES
from busk.physics.parts import Parts

TURNS = 1000  # of 20 ms, so that some fall where no neighbour shares the core
CHAINS = 12  # more than the multiply-adds that a processor has in flight, and fewer than its registers


def peak():
    """A function that does some multiply-adds, and their number."""
    code = Code("float", vector_bytes() // 4)
    memory = Memory(code)
    table = memory.variable(np.linspace(0.1, 0.9, (CHAINS + 2) * code.lanes), np.float32)
    chains = [Variable(code, code.vector, table.load(n)) for n in range(CHAINS)]
    factor, term = table.load(CHAINS), table.load(CHAINS + 1)
    for _ in code.each(Register(code, INTEGER, "%n_samples")):
        for chain in chains * 2:
            chain.value = chain.value * factor + term
    for n, chain in enumerate(chains):
        table.store(n, chain.value)
    routine, state = Routine(code), memory.allocate("state")
    return lambda: routine.call(0, state.ctypes.data, 0, 0, 0, 500_000), 500_000 * 2 * CHAINS * code.lanes


@entry_kernel("physics")
def ring(model, state, n_ticks, sound):
    for _ in range(n_ticks):
        ring_freely(model.groups, state.groups, model.pieces[0], state.sums)
        collect(state.sums, sound)


def cymbal():
    """As every drum and cymbal rings, with the summing of its sound."""
    parts = Parts()
    Ride(position_m=(0, 0, 0)).build(parts)
    bench, sound = Bench([parts], [0.02]), np.zeros(TICK_SAMPLES, np.float32)
    motions = bench.state.groups

    def run():
        motions["energy_j"], motions["velocity"] = 1.0, 1.0
        ring(bench.model, bench.state, 200, sound)

    return run, 2 * LANES * len(motions) * 200 * TICK_SAMPLES


def bank(count=2048):
    """As `busk model` rings a bank, through one pickup."""
    random, model = np.random.default_rng(0), busk.Model("modes")
    frequencies_hz, shapes = random.uniform(100, 10_000, count), random.normal(0, count**-0.5, (2, count))
    modes = model.bank("bank", frequencies_hz=frequencies_hz, decays_s=[60.0], shapes=shapes)
    model.force("blow", modes[0], force_n=model.input("force_n"))
    model.pickup("sound", modes[1])
    simulation = Simulation(network_of(model), precision="single")
    assert simulation.advance(np.eye(64, 1)).any()
    return lambda: simulation.advance(16_000), 2 * count * 16_000


def main():
    runs = {"Multiply-adds alone": peak(), "A ride cymbal's modes": cymbal(), "A model's 2,048 modes": bank()}
    best = dict.fromkeys(runs, 0.0)
    for _ in range(TURNS):
        for name, (run, count) in runs.items():
            began_s = time.thread_time()
            run()
            best[name] = max(best[name], count / (time.thread_time() - began_s) / 1e9)
    most = best.pop("Multiply-adds alone")
    print(f"Multiply-adds alone: {most:.1f} a nanosecond")
    for name, rate in best.items():
        print(f"{name}: {rate:.1f} multiplications a nanosecond, {rate / most:.0%}")
        row(
            f"{name}, ringing freely",
            f"{rate / most:.0%} of the peak",
            f"bare multiply-adds: {most:.0f} a ns",
        )


if __name__ == "__main__":
    main()
