import numpy as np
import pytest
from feeling import FLOOR, UNDER, Bench, contact, line, motion, stay
from pytest import approx

from busk.core.kernels.bus import GRAIN, ROUGHNESS
from busk.engine.live.edits import Step
from busk.rigid.solids import HeightMap, Noise, Sheet, Sphere

PRESSED = (0, 0, 0.008)  # with 2 N
RIDGES = HeightMap(
    1000, np.uint8(127.5 + 60 * np.sin(np.arange(1000) * 2 * np.pi / 20)).tobytes()
)  # 20 mm apart


def stroke(speed_m_s, n_ticks=400, **surface):
    bench = Bench().put(0, FLOOR, UNDER, **surface)
    bench.follow(stay(PRESSED))
    return bench, bench.follow(line(PRESSED, (speed_m_s * (n_ticks - 1) / 1000, 0, 0.008), n_ticks))


def test_friction_sticks_up_to_the_static_limit_and_then_slides():
    _, forces = stroke(0.01, static_friction=0.8, dynamic_friction=0.3)
    assert -forces[100, 0] == approx(1.0, abs=0.04)
    assert -forces[:, 0].min() == approx(0.8 * 2, abs=0.04)
    assert forces[-1] == approx([-0.3 * 2, 0, 2], abs=1e-3)


@pytest.mark.parametrize(
    ("law", "coefficients"),
    [
        ("coulomb", [0.3, 0.3, 0.3]),
        ("viscous", [0.03, 0.3, 1.5]),
        ("stribeck", [0.605, 0.318, 0.375]),
        ("bow", [0.755, 0.55, 0.383]),
    ],
)
def test_each_law_has_its_curve(law, coefficients):
    surface = {"static_friction": 0.8, "dynamic_friction": 0.3, "friction_law": law}
    assert [-stroke(speed, **surface)[1][-1, 0] / 2 for speed in (0.01, 0.1, 0.5)] == approx(
        coefficients, rel=0.02
    )


def test_a_surface_that_moves_drags_a_still_hand():
    bench = Bench().put(0, FLOOR, UNDER, static_friction=0.5, dynamic_friction=0.5)
    for step in range(20):
        bench.apply(Step(0.01, motion(0, (0, step * 0.001, -0.05), velocity_m_s=(0, 0.1, 0))))
        forces = bench.follow(stay(PRESSED, 10))
    assert forces[-1] == approx([0, 1, 2], abs=0.01)


def test_ridges_are_felt_at_their_spacing_and_resist_only_across_them():
    bench, forces = stroke(0.2, 1000, texture=RIDGES, reports="impulses")
    assert np.abs(np.fft.rfft(forces[:, 0]))[1:].argmax() + 1 == 10
    assert forces[:, 0].mean() < -0.05 and not forces[:, 1].any()
    assert np.diff(bench.events(GRAIN)["place_m"][:, 0]) == approx([0.02] * 9, abs=0.002)


@pytest.mark.parametrize("n_dimensions", [2, 3])
def test_noise_follows_its_seed_and_its_grains_come_faster_with_speed(n_dimensions):
    def rough(seed, speed_m_s):
        return stroke(speed_m_s, 1000, texture=Noise(n_dimensions, seed, n_octaves=1), reports="statistics")

    (slow, forces), (quick, _) = rough(1, 0.1), rough(1, 0.4)
    assert (forces == rough(1, 0.1)[1]).all() and (forces != rough(2, 0.1)[1]).any()
    assert len(slow.events(ROUGHNESS)) == approx(50, abs=2) and not len(slow.events(GRAIN))
    assert np.median(quick.events(ROUGHNESS)["speed_m_s"]) == approx(0.4, rel=0.1)
    assert quick.events(ROUGHNESS)["rate_hz"].mean() == approx(
        4 * slow.events(ROUGHNESS)["rate_hz"].mean(), rel=0.4
    )
    assert forces[:, 0].mean() < -0.03


def pressed_sheet(side=1, **more):
    bench = Bench().put(0, Sheet((0.3, 0.2), **more))
    return bench, bench.follow(
        line((0, 0, 0.03 * side), (0, 0, -0.01 * side), 100), stay((0, 0, -0.01 * side), 900)
    )


@pytest.mark.parametrize(("side", "n_across"), [(1, 24), (-1, 9)])
def test_a_sheet_dents_in_series_with_the_hands_spring_and_springs_back(side, n_across):
    bench, forces = pressed_sheet(side, n_across=n_across)
    assert forces[-1] == approx([0, 0, side * 0.02 / (1 / 300 + 1 / 1000)], abs=0.05)
    assert (-side * bench.solids.dents_m()[0]).max() > 0.015
    bench.follow(stay((0, 0, 0.1 * side), 2000))
    assert np.abs(bench.solids.dents_m()[0]).max() < 1e-4


def test_a_plastic_sheet_keeps_its_share_of_a_dent():
    bench, _ = pressed_sheet(plasticity=0.5, damping_ratio=1.0)
    dent_m = bench.solids.dents_m()[0].min()
    bench.follow(stay((0, 0, 0.1), 1500))
    assert bench.solids.dents_m()[0].min() == approx(dent_m / 2, rel=0.1)


def test_a_dent_follows_the_hand_smoothly_and_no_speed_gets_through():
    bench, _ = pressed_sheet()
    forces = bench.follow(line((0, 0, -0.01), (0.06, 0.02, -0.01), 1000))
    assert np.abs(np.diff(forces[50:], axis=0)).max() < 0.05
    for at_m in np.random.default_rng(0).uniform(-0.04, 0.04, (200, 3)):
        bench.follow([at_m])
    assert bench.follow(stay((0, 0, -0.01), 500))[-1, 2] > 4


def test_a_solid_that_rests_on_a_sheet_dents_it_by_its_weight():
    bench = Bench().put(0, Sphere(0.02), (0, 0, 0.02), mass_kg=0.1).put(1, Sheet((0.3, 0.3), n_across=25))
    bench.apply(Step(0.01, contacts=contact((0, 1), (0, 0, 0), 1.5 * 0.01, normal=(0, 0, -1))))
    bench.follow(stay((1, 1, 1), 2000))
    weights = np.array([1, 6, 1]) / 8
    assert weights @ bench.solids.dents_m()[1][11:14, 11:14] @ weights == approx(-1.5 / 300, rel=0.01)
