"""Ready parts against the textbook (Fletcher and Rossing; Leissa for plates)."""

import numpy as np
import pytest
from pytest import approx

from busk import BuskError, Model
from busk.compose.model import network_of
from busk.network.stability import check_stability

STRING = {"length_m": 0.65, "density_kg_per_m": 1e-3}
STEEL_M_S = np.sqrt(2e11 / 7850)


def modes_hz(word, count, rate_hz=48_000, **keys):
    model = Model(rate_hz=rate_hz)
    model.add(word, "part", **keys)
    assert not check_stability(network_of(model))
    found = model.modes().frequency_hz
    return found[found > 2][:count]


def peak_hz(sound, near_hz):
    size = 2**20
    level, hz = abs(np.fft.rfft(sound * np.hanning(len(sound)), size)), np.fft.rfftfreq(size, 1 / 48_000)
    return hz[np.argmax(level * (abs(hz / near_hz - 1) < 0.04))]


def cents(ratio):
    return 1200 * np.log2(ratio)


def tapped(model, string):
    model.tap("finger", string.at(0.13), impulse_n_s=1e-3)
    model.pickup("out", string.at(0.94))
    return model


def test_a_string_has_harmonic_partials_and_four_times_the_tension_is_an_octave():
    model = Model()
    tension_n = model.parameter("tension_n", 40, most=160)
    running = tapped(model, model.string("s", tension_n=tension_n, decay_s=9, **STRING)).start()
    pitch_hz, low = np.sqrt(40 / 1e-3) / 1.3, running.advance(24_000)[:, 0]
    for partial in range(1, 7):
        assert cents(peak_hz(low, partial * pitch_hz) / (partial * pitch_hz)) == approx(0, abs=5)
    running.set("tension_n", 160)
    high = running.advance(26_000)[2000:, 0]
    assert cents(peak_hz(high, 2 * pitch_hz) / pitch_hz) == approx(1200, abs=1)


def test_a_stiff_string_has_fletchers_inharmonicity():
    stiffness = np.pi**3 * 2e11 * 1e-3**4 / (64 * 670 * 0.62**2)
    limp_hz, n = np.sqrt(670 / (7850 * np.pi / 4 * 1e-6)) / 1.24, np.arange(1, 11)
    found = modes_hz("stiff_string", 10, 192_000, length_m=0.62, diameter_m=1e-3, tension_n=670)
    assert cents(found / (n * limp_hz * np.sqrt(1 + stiffness * n**2))) == approx(np.zeros(10), abs=2.5)
    assert cents(found[-1] / (10 * found[0])) > 28


@pytest.mark.parametrize(
    ("start", "end", "roots"),
    [
        ("free", "free", [4.7300, 7.8532, 10.9956]),
        ("clamped", "free", [1.8751, 4.6941, 7.8548]),
        ("supported", "supported", np.pi * np.arange(1, 4)),
        ("clamped", "supported", [3.9266, 7.0686, 10.2102]),
    ],
)
def test_a_bar(start, end, roots):
    found = modes_hz(
        "bar", 3, length_m=0.6, width_m=0.03, thickness_m=0.002, decay_s=99, start=start, end=end
    )
    assert found == approx(np.square(roots) * STEEL_M_S * 0.002 / 12**0.5 / (2 * np.pi * 0.36), rel=0.007)


def test_membranes():
    head, speed_m_s = {"tension_n_per_m": 3000, "density_kg_per_m2": 0.3}, 100
    bessel_zeros = np.array([2.4048, 3.8317, 3.8317, 5.1356, 5.1356, 5.5201])
    assert modes_hz("membrane", 6, radius_m=0.05, **head) == approx(
        bessel_zeros * speed_m_s / (0.1 * np.pi), rel=0.003
    )
    oblong = sorted(speed_m_s / 2 * np.hypot(i / 0.1, j / 0.07) for i in (1, 2, 3) for j in (1, 2))
    assert modes_hz("membrane", 5, size_m=(0.1, 0.07), **head) == approx(oblong[:5], rel=0.003)


@pytest.mark.parametrize(
    ("outline", "edge", "eigenvalues"),
    [
        ({"size_m": (0.35, 0.35)}, "free", [13.468, 19.596, 24.270, 34.801]),
        ({"size_m": (0.35, 0.35)}, "clamped", [35.985, 73.394, 73.394, 108.22]),
        ({"size_m": (0.35, 0.25)}, "supported", np.pi**2 * np.array([2.96, 5.96, 8.84, 10.96])),
        ({"radius_m": 0.175}, "free", [5.358, 5.358, 9.003, 12.439]),
        ({"radius_m": 0.175}, "supported", [4.935, 13.898, 13.898, 25.613]),
        ({"radius_m": 0.175}, "clamped", [10.216, 21.260, 21.260, 34.877]),
    ],
)
def test_plates(outline, edge, eigenvalues):
    kappa, size_m = STEEL_M_S * 1e-3 / np.sqrt(12 * 0.91), outline.get("radius_m", 0.35)
    found = modes_hz("plate", 4, thickness_m=1e-3, edge=edge, **outline)
    assert found == approx(np.array(eigenvalues) * kappa / (2 * np.pi * size_m**2), rel=0.02)


@pytest.mark.parametrize(("edge", "waves"), [("fixed", np.arange(1, 6) / 6), ("free", np.arange(5) / 5)])
def test_a_mesh_has_the_modes_of_its_lattice(edge, waves):
    along = 4 * np.sin(np.pi * waves / 2) ** 2
    expected_hz = np.sqrt(np.sort((along[:, None] + along).ravel()) * 1e4) / (2 * np.pi)
    found = modes_hz("mesh", 25, masses=(5, 5), mass_kg=0.01, stiffness_n_per_m=100, edge=edge)
    assert found == approx(expected_hz[expected_hz > 0], rel=1e-4)


@pytest.mark.parametrize(
    ("word", "keys"),
    [
        ("string", {"pitch_hz": 100, **STRING}),
        ("bar", {"length_m": 1, "width_m": 0.02, "thickness_m": 0.002}),
    ],
)
def test_a_part_decays_as_told_at_two_frequencies(word, keys):
    model = Model()
    held = {"start": "supported", "end": "supported"} if word == "bar" else {}
    model.add(word, "part", decay_s=4, decay_hz=200, high_decay_s=1.5, high_decay_hz=1000, **keys, **held)
    modes = model.modes()
    assert 1 / np.interp([200, 1000], modes.frequency_hz, 1 / modes.t60_s) == approx([4, 1.5], rel=0.01)


def test_given_modes_are_exact_and_follow_a_parameter():
    model = Model()
    model.bank("bell", frequencies_hz=[model.parameter("hum_hz", 30), 19_000], decays_s=[9, 0.01])
    model.oscillator("o", mass_kg=0.1, frequency_hz=12_345, decay_s=0.5)
    modes = model.modes(parameters={"hum_hz": 27.5})
    assert modes.frequency_hz == approx([27.5, 12_345, 19_000], rel=1e-9)
    assert modes.t60_s == approx([9, 0.5, 0.01], rel=1e-6)


@pytest.mark.parametrize("is_joined", [False, True])
def test_a_reduced_string_sounds_as_the_whole_one_does(is_joined):
    def sound(**keys):
        model = Model()
        body = model.bank(
            "body", frequencies_hz=[280, 450], decays_s=0.2, masses_kg=0.3, shapes=[[1, 1], [1, -1]]
        )
        string = model.string("s", pitch_hz=200, end=body.at(0.2) if is_joined else "fixed", **STRING, **keys)
        model.tap("finger", string.at(0.13), impulse_n_s=1e-3, duration_s=1e-3)
        model.pickup("out", body.at(0.9) if is_joined else string.at(0.9))
        return model.run(0.1)

    whole = sound()
    assert abs(sound(modes_below_hz=15_000) - whole).max() < (0.03 if is_joined else 1e-3) * abs(whole).max()


def test_a_moving_place_reads_between_the_masses():
    model = Model(rate_hz=1000)
    place = model.input("place")
    string = model.string(
        "s", tension_n=10, masses=19, length_m=2, density_kg_per_m=0.1, decay_s=0.5, high_decay_s=0.5
    )
    model.gravity()
    model.pickup("sag", string.at(place))
    running, places = model.start(), np.linspace(0, 1, 37)
    running.advance(3000)
    assert running.advance(places)[:, 0] == approx(-0.1 * 9.81 * 4 / 20 * places * (1 - places), abs=1.3e-4)


def test_parts_are_drawn_and_their_grids_kept():
    model = Model()
    gong = model.plate("gong", radius_m=0.1, thickness_m=0.002)
    model.hertz("hit", model.mass("mallet", mass_kg=0.1, position_m=-0.01), gong.at(0.75, 0.5), stiffness=1e8)
    model.struck(gong)
    network = network_of(model)
    figures, grid = {figure.name: figure for figure in network.figures}, network.grids[network.struck]
    assert grid.size_m == (0.2, 0.2) and grid.is_round
    assert {type(network.points[point]).__name__ for point in grid.points.ravel()} == {"Mass"}
    assert np.ptp(figures["gong"].home_m, axis=0) == approx([0.2, 0.2, 0]) and len(figures["gong"].triangles)
    assert figures["mallet"].home_m[0, 0] == approx(0.05, abs=0.01)


def test_only_what_sets_a_count_a_shape_or_a_start_is_built_in():
    model = Model()
    names = ("length", "tension", "decay", "count", "height", "radius", "side")
    length, tension, decay, count, height, radius, side = (model.parameter(name, 1) for name in names)
    model.string("s", length_m=length, tension_n=tension, density_kg_per_m=1, decay_s=decay, masses=9 * count)
    model.mass("m", mass_kg=1, position_m=height)
    model.plate("disc", radius_m=radius, thickness_m=0.1)
    model.plate("sheet", size_m=(side, 1), thickness_m=0.1)
    assert network_of(model).built_in == {"count", "height", "side"}


def test_a_part_that_is_too_fine_for_the_rate_is_told_the_tension_that_would_do():
    model = Model()
    model.string("wire", tension_n=80, masses=400, **STRING)
    with pytest.raises(BuskError, match=r'"wire".*tension_n'):
        model.start()
