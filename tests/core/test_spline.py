import numpy as np
import pytest
from pytest import approx

from busk.core.spline import Spline


def random_knots(seed, n=6):
    rng = np.random.default_rng(seed)
    return np.cumsum(rng.uniform(0.05, 1, n)), *rng.normal(size=(3, n, 2))


@pytest.mark.parametrize("seed", range(5))
def test_it_meets_its_knots_with_a_slope_on_each_side(seed):
    time_s, value, arrive, leave = random_knots(seed)
    spline, step_s = Spline.through(time_s, value, arrive, leave), 1e-7
    assert spline(time_s) == approx(value)
    assert (value - spline(time_s - step_s))[1:] / step_s == approx(arrive[1:], abs=1e-2)
    assert (spline(time_s + step_s) - value)[:-1] / step_s == approx(leave[:-1], abs=1e-2)


def test_it_is_constant_outside_its_knots():
    time_s, value, arrive, leave = random_knots(0)
    assert Spline.through(time_s, value, arrive, leave)([-50, 50]) == approx(value[[0, -1]])


@pytest.mark.parametrize("seed", range(5))
def test_sums_and_mixes_are_exact_everywhere(seed):
    a, b = (Spline.through(*random_knots(s)) for s in (seed, seed + 100))
    time_s, matrix = np.linspace(-1, 7, 500), np.array([[1.0, 2, 0], [0, -1, 3]])
    assert ((a + b) @ matrix)(time_s) == approx((a(time_s) + b(time_s)) @ matrix)
