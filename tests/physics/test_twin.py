"""The kernels against a slow, obvious twin: double precision, one sample at a time, nothing asleep."""

import numpy as np
import pytest
from scipy.optimize import brentq

from busk.core.units import SAMPLE_RATE_HZ, TICK_SAMPLES
from busk.physics.bench import Bench
from busk.physics.modes import RADII, random_waves
from busk.physics.parts import Hertz, Parts

H = 1 / SAMPLE_RATE_HZ
RADIUS_M = 0.2


def shapes_at(modes, x_m, y_m):
    radius, angle = np.hypot(x_m, y_m) / RADIUS_M, np.arctan2(y_m, x_m)
    profile = np.array([np.interp(radius, RADII, row) for row in modes.profile])
    return profile * np.cos(modes.order * angle + modes.wavenumber * radius + modes.phase)


def force_n(law, now_m, step_m):
    before_j, after_j = (0.4 * law.stiffness * max(d, 0) ** 2.5 for d in (now_m, now_m + step_m))
    elastic_n = (after_j - before_j) / step_m if step_m else law.stiffness * max(now_m, 0) ** 1.5
    return elastic_n * max(1 + law.loss_s_per_m * step_m / H, 0)


def solve(law, compression_m, free_m, give):
    """Each contact in turn by bracketing, many times over."""
    forces_n = np.zeros(len(free_m))
    for i in list(range(len(free_m))) * 12:
        others_m = free_m[i] - give[i] @ forces_n + give[i, i] * forces_n[i]

        def error_n(guess_n, i=i, others_m=others_m):
            return guess_n - force_n(law, compression_m[i], others_m - give[i, i] * guess_n)

        forces_n[i] = brentq(error_n, 0, 1e7) if error_n(0) < 0 else 0
    return forces_n


def twin(modes, law, places_m, height_m, velocity_m_s, inverse_mass, n_samples):
    """Returns the sound, and the tips' last heights and velocities."""
    half_turn = np.pi * modes.frequency_hz * H
    squared_omega, loss = (2 * np.sin(half_turn) / H) ** 2, (1 - np.exp(-2 * modes.decay_per_s * H)) / 2
    shapes = np.array([shapes_at(modes, *place) for place in places_m])
    give = H * H / 2 * (inverse_mass + shapes * (1 - loss) @ shapes.T)
    q, u, sound = np.zeros(len(modes)), np.zeros(len(modes)), np.zeros(n_samples)
    for n in range(n_samples):
        compression_m = shapes @ (q + H * u / 2) - height_m
        q = q + H * u
        free = (1 - 2 * loss) * u - (1 - loss) * H * squared_omega * q
        forces_n = solve(law, compression_m, H * (shapes @ (u + free) / 2 - velocity_m_s), give)
        u = free - (1 - loss) * H * (forces_n @ shapes)
        kick_m_s = H * inverse_mass @ forces_n
        height_m, velocity_m_s = height_m + H * (velocity_m_s + kick_m_s / 2), velocity_m_s + kick_m_s
        sound[n] = modes.radiation * np.cos(half_turn) @ u
    return sound, height_m, velocity_m_s


@pytest.mark.parametrize(("seed", "stiffness"), [(0, 3e5), (1, 1e7), (2, 1e9)])
def test_two_joined_tips_on_random_modes_match_the_twin(seed, stiffness):
    random, count = np.random.default_rng(seed), 75
    frequency_hz = np.sort(np.exp(random.uniform(np.log(60), np.log(17_000), count)))
    decay_per_s, radiation = random.uniform(1, 200, count), random.uniform(1, 3, count)
    modes = random_waves(frequency_hz, decay_per_s, radiation, 1 + RADII, random)
    law, parts = Hertz(stiffness=stiffness, loss_s_per_m=0.1), Parts()
    parts.resonator("body", modes)
    parts.surface("face", law, RADIUS_M, (0, 1))
    places_m, height_m, speed_m_s = random.uniform(-0.12, 0.12, (2, 2)), np.array([1e-3, 1.2e-3]), (3, 2.8)
    bench = Bench([parts], [1, 1])
    bench.inverse_mass = np.array([[50.0, 20.0], [20.0, 30.0]])
    for tip in range(2):
        bench.throw("face", speed_m_s[tip], places_m[tip], tip=tip, height_m=height_m[tip])

    sound = bench.run(0.01)[:, 0]
    expected, height_m, velocity_m_s = twin(
        modes, law, places_m, height_m, -np.array(speed_m_s), bench.inverse_mass, 10 * TICK_SAMPLES
    )

    assert np.all(velocity_m_s > -2), "both tips must have hit"
    assert np.abs(sound - expected).max() < 1e-3 * np.abs(expected).max()
    assert bench.tips["velocity_m_s"] == pytest.approx(velocity_m_s, abs=1e-3)
    assert bench.tips["height_m"] == pytest.approx(height_m, abs=1e-5)
