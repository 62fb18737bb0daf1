"""Contact against closed forms and conservation laws."""

from math import gamma

import numpy as np
import pytest
from sounding import energy_j, parts_of

from busk.core.units import TICK_S
from busk.instruments.drums import Snare
from busk.physics.bench import Bench
from busk.physics.modes import RADII, random_waves
from busk.physics.parts import Hertz, Parts


def wall(stiffness, loss_s_per_m=0.0):
    parts = Parts()
    parts.stop("face", Hertz(stiffness=stiffness, loss_s_per_m=loss_s_per_m), rattle_share=0)
    return parts


@pytest.mark.parametrize("stiffness", [1e5, 1e8, 1e12])
def test_a_lossless_wall_returns_all_the_speed_however_hard(stiffness):
    bench = Bench([wall(stiffness)], [0.02])
    bench.throw("face", 4.0)
    bench.run(0.02)
    assert bench.tips["velocity_m_s"][0] == pytest.approx(4.0, rel=1e-7)


def test_contact_lasts_as_long_as_hertz_says():
    mass_kg, speed_m_s, stiffness = 0.1, 2.0, 1e5
    bench = Bench([wall(stiffness)], [mass_kg])
    bench.throw("face", speed_m_s, height_m=0)
    bench.run(0.02)
    depth_m = (1.25 * mass_kg * speed_m_s**2 / stiffness) ** 0.4
    expected_s = 2 * depth_m / speed_m_s * np.sqrt(np.pi) * gamma(1.4) / gamma(0.9)
    assert 0.02 - bench.tips["height_m"][0] / speed_m_s == pytest.approx(expected_s, rel=1e-3)


def test_a_small_loss_gives_hunt_and_crossleys_restitution():
    bench = Bench([wall(1e6, loss_s_per_m=0.02)], [0.02])
    bench.throw("face", 1.0)
    bench.run(0.02)
    assert 1 - bench.tips["velocity_m_s"][0] == pytest.approx(2 / 3 * 0.02, rel=0.03)


def test_impulse_and_moment_account_for_the_tips_own_path():
    """The body trusts these two numbers. The compression is summed separately, sample by sample."""
    bench = Bench([wall(1e5, loss_s_per_m=0.3)], [0.1])
    bench.throw("face", 2.0, height_m=0.0005, press_m_s2=50)
    bench.run(TICK_S)
    assert bench.tips["first_sample"][0] == 11  # 0.25 ms, less a little for the push
    for _ in range(4):
        bench.run(TICK_S)
        tip, contact = bench.tips[0], bench.state.contacts[0]
        assert tip["force_n"] > 0
        assert tip["height_m"] == pytest.approx(-contact["compression_m"], abs=1e-11)
        assert tip["velocity_m_s"] == pytest.approx(contact["tip_m_s"], abs=1e-11)


def test_with_no_loss_the_modes_hold_what_the_tip_gave_up():
    random, parts = np.random.default_rng(0), Parts()
    ones = np.ones(200)
    parts.resonator("body", random_waves(np.linspace(50, 18_000, 200), 0 * ones, ones, 1 + 0 * RADII, random))
    parts.surface("face", Hertz(stiffness=1e10, loss_s_per_m=0), 0.2, (0, 1))
    bench = Bench([parts], [0.02])
    bench.throw("face", 5.0, (0.1, 0.0))
    bench.run(0.004)
    assert abs(bench.tips["velocity_m_s"][0]) < 4
    assert energy_j(bench) == pytest.approx(0.02 * 5.0**2 / 2, rel=2e-3)  # the least decay is 0.1 a second


def test_a_tip_found_under_the_head_is_not_thrown_out():
    bench = Bench([parts_of(Snare())], [0.02])
    bench.throw("face", 0.1, height_m=-0.02)
    bench.run(0.05)
    assert 0 < bench.tips["velocity_m_s"][0] <= 0.1
