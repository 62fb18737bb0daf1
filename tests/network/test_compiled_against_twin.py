import numpy as np
import pytest
from random_networks import random_crowd, random_inputs, random_network

import busk
from busk.compose.load import load_network
from busk.compose.model import network_of
from busk.network.compiler import layout
from busk.network.compiler.blocked_banks import BlockedBank
from busk.network.simulation import Simulation
from busk.network.twin import Twin

N_SAMPLES = 100


def assert_close(actual, expected, share):
    scale = np.maximum(abs(expected).max(axis=0), 1e-6)
    assert (abs(actual - expected).max(axis=0) / scale).max() < share


@pytest.mark.parametrize("seed", range(40))
def test_a_random_network_does_what_its_twin_does(seed, monkeypatch):
    if seed % 2:
        monkeypatch.setattr(layout, "_UNROLLED_PASSES", 0)
    network, inputs = random_network(seed, crowded=seed % 5 == 0), random_inputs(seed, N_SAMPLES)
    expected = Twin(network).advance(inputs)
    assert abs(expected).max() > 0
    assert_close(Simulation(network).advance(inputs), expected, 1e-9)
    if seed % 3 == 0:
        assert_close(Simulation(network, precision="single").advance(inputs), expected, 2e-3)


@pytest.mark.parametrize("n_masses", [3, 20, 90])
def test_a_string_that_stays_in_registers_does_what_its_twin_does(n_masses, tmp_path):
    lines = [f"@p{n} mass 1. 0. 0." for n in range(n_masses)] + [f"@p{n_masses} ground 0."]
    lines += [f"@l{n} springDamper @p{n} @p{n + 1} 0.4 0.01" for n in range(n_masses)]
    (path := tmp_path / "string.mdl").write_text(
        "\n".join([*lines, "@in1 frcInput @p1", "@out1 posOutput @p0"])
    )
    network, inputs = load_network(path), np.random.default_rng(0).normal(size=(300, 1))
    simulation = Simulation(network)
    pieces = [simulation.advance(chunk) for chunk in np.split(inputs, [1, 50, 51])]
    assert_close(np.concatenate(pieces), Twin(network).advance(inputs), 1e-9)


@pytest.mark.parametrize(("precision", "share"), [("double", 1e-9), ("single", 1e-4)])
def test_modes_that_one_pickup_cannot_see_ring_on_for_another(precision, share):
    random, model = np.random.default_rng(0), busk.Model("modes")
    shapes = random.normal(size=(3, 120))
    shapes[0, ::2] = shapes[1, 1::2] = 0
    bank = model.bank("bank", frequencies_hz=random.uniform(50, 9000, 120), decays_s=[1.0], shapes=shapes)
    model.force("blow", bank[2], force_n=model.input("force_n"))
    model.pickup("odd", bank[0]), model.pickup("even", bank[1])
    network, inputs = network_of(model), np.eye(200, 1)
    simulation = Simulation(network, precision=precision)
    assert isinstance(simulation.program.access.banks[0], BlockedBank)
    assert_close(simulation.advance(inputs), Twin(network).advance(inputs), share)


def test_the_random_networks_reach_both_kinds_of_bank():
    programs = (Simulation(random_network(seed)).program for seed in range(40) if seed % 5)
    kinds = set()
    while len(kinds) < 2:
        kinds |= {isinstance(bank, BlockedBank) for bank in next(programs).access.banks.values()}
    assert kinds == {True, False}


@pytest.mark.parametrize("seed", range(100, 104))
def test_every_point_is_where_its_twin_is(seed):
    network, inputs = random_network(seed), random_inputs(seed, 50)
    simulation, twin = Simulation(network, keep_all=True), Twin(network)
    simulation.advance(inputs), twin.advance(inputs)
    points = np.arange(len(network.points))
    assert simulation.positions(points) == pytest.approx(twin.positions(points), abs=1e-9)


@pytest.mark.parametrize("seed", range(200, 208))
def test_the_size_of_a_block_changes_no_bit(seed):
    network, inputs = random_network(seed), random_inputs(seed, 400)
    results = []
    for cuts in [150], [1, 2, 35, 64, 150, 151, 160, 333]:
        simulation, chunks = Simulation(network, precision="single"), []
        for chunk in np.split(inputs, cuts):
            if simulation.sample == 150:
                simulation.set("p", 0.4)
            chunks.append(simulation.advance(chunk))
        results.append(np.concatenate(chunks))
    assert np.array_equal(*results)


@pytest.mark.parametrize(("dimensions", "size_m"), [(1, 0.05), (2, 0.3), (3, 0.6), (3, 3.0)])
def test_a_crowd_finds_every_pair_that_brute_force_does(dimensions, size_m):
    network = random_crowd(dimensions, 40, dimensions, size_m)  # the last is too dense for the list of pairs
    assert_close(Simulation(network).advance(25), Twin(network).advance(25), 1e-9)
