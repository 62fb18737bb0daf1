"""The modes of heads and plates against the textbook."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import special

from busk.core.nature import AIR_KG_M3, SOUND_M_S
from busk.instruments import voicing
from busk.physics.bessel import LARGEST, bessel, bessel_zeros
from busk.physics.membrane import N_ORDERS, Heads, head_modes
from busk.physics.modes import RADII
from busk.physics.plate import Plate, plate_modes


@pytest.mark.parametrize("order", range(N_ORDERS))
def test_bessel_functions_match_scipys(order):
    x, zeros = np.linspace(0, LARGEST, 777), special.jn_zeros(order, 8)
    assert bessel(order, x) == pytest.approx(special.jv(order, x), abs=2e-5)
    assert bessel_zeros(order) == pytest.approx(zeros[zeros < LARGEST], abs=1e-4)


def heavy_heads(vent):
    """So heavy that the air's mass does not count, and with the lower head tuned far above the batter."""
    film = replace(voicing.TOM.film, batter_kg_m2=400.0, resonant_kg_m2=400.0, vent=vent, patch_m=0.0)
    heads = Heads(radius_m=0.15, depth_m=0.2, batter_n_per_m=1e6, resonant_n_per_m=1e9, film=film)
    return head_modes(heads, np.random.default_rng(0))[0]


def test_a_heavy_head_has_the_ideal_membranes_modes():
    modes = heavy_heads(vent=0)
    ideal_hz = np.array([2.405, 3.832, 3.832, 5.136, 5.136, 5.520]) * np.sqrt(1e6 / 400) / (2 * np.pi * 0.15)
    assert modes.frequency_hz[:6] == pytest.approx(ideal_hz, rel=0.007)  # a pair is split by up to 0.6%
    modal_kg = 400 * 2 * np.pi * 0.15**2 * np.trapezoid(modes.profile[0] ** 2 * RADII, RADII)
    assert modal_kg == pytest.approx(1, rel=0.01)


def test_enclosed_air_stiffens_only_the_modes_that_squeeze_it():
    vented, sealed = heavy_heads(vent=0), heavy_heads(vent=1)
    rayleigh = AIR_KG_M3 * SOUND_M_S**2 / 0.2 * (2 / 2.405) ** 2 / 400 / (2 * np.pi) ** 2
    assert sealed.frequency_hz[0] ** 2 - vented.frequency_hz[0] ** 2 == pytest.approx(rayleigh, rel=0.01)
    assert sealed.frequency_hz[1:5] == pytest.approx(vented.frequency_hz[1:5])


def test_a_plate_twice_as_thick_has_half_the_modes():
    plates = (Plate(radius_m=0.2, thickness_m=h, finish=voicing.CRASH.finish) for h in (0.0008, 0.0016))
    thin, thick = (len(plate_modes(plate, np.random.default_rng(0))) for plate in plates)
    assert thin > 2000
    assert thin / thick == pytest.approx(2, rel=0.03)
