"""The modes of free spheres and blocks, by closed forms. A bar and a plate are blocks."""

import math
from typing import NamedTuple

import numpy as np

from busk.core.units import Array, Vector
from busk.rigid.sound.kernels.records import ANY_WAY, N_ORDERS
from busk.rigid.sound.materials import Material
from busk.rigid.sound.shapes import BEAM, COSINE, LEGENDRE, beam_waves

# Lamb's spheroidal modes as (degree, omega R / shear speed), for a Poisson's ratio near 0.25. From memory.
_LAMB = (
    (2, 2.640),
    (1, 3.424),
    (3, 3.916),
    (0, 4.440),
    (2, 4.865),
    (4, 5.009),
    (5, 6.033),
    (3, 6.454),
    (6, 7.023),
)
RAYLEIGH = 0.92  # the speed of surface waves over that of shear waves; no bending wave is faster


class Modes(NamedTuple):
    angular_rad_s: Array  # (n_modes,)
    rows: Array  # (n_modes, 3) of the shape table, along each of the block's axes
    axis: Array  # (n_modes,) along which it moves, or ANY_WAY
    wavenumber_per_m: Array  # (n_modes,) over its surface


def sphere_modes(radius_m: float, material: Material) -> Modes:
    """Of each degree's 2 n + 1 shapes, the three that are symmetric about an axis."""
    listed = [(degree, root, axis) for degree, root in _LAMB for axis in range(3 if degree else 1)]
    degrees, roots, axes = map(np.array, zip(*listed, strict=True))
    rows = (LEGENDRE + degrees)[:, None] * (np.arange(3) == axes[:, None])
    return Modes(roots * material.shear_m_s / radius_m, rows, np.full(len(rows), ANY_WAY), degrees / radius_m)


def block_modes(size_m: Vector, material: Material) -> Modes:
    """`size_m` is the longest first. It bends and twists as a plate, bends edgeways, and stretches."""
    families = [_plate(size_m, material)]
    families += [_edgeways(size_m, material, along, way) for along, way in ((0, 1), (1, 0))]
    families += [_stretching(size_m, material, along) for along in range(3)]
    return Modes(*map(np.concatenate, zip(*families, strict=True)))


def _plate(size_m: Vector, material: Material) -> Modes:
    """Warburton 1954, for free edges, from memory. Where it bends one way only, it is Euler's beam."""
    (a_m, b_m, thickness_m), poisson = size_m, material.poisson_ratio
    waves = beam_waves()
    h, j = waves * (waves - 2), waves * (waves + 6)
    j[1] = 12
    m, n = np.divmod(np.arange(N_ORDERS**2), N_ORDERS)
    m, n = m[m + n > 1], n[m + n > 1]
    bending = (waves[m] / a_m) ** 4 + (waves[n] / b_m) ** 4
    twisting = 2 * (poisson * h[m] * h[n] + (1 - poisson) * j[m] * j[n]) / (a_m * b_m) ** 2
    stiffening = np.where(m * n > 0, 1 / (1 - poisson**2), 1.0)
    thin_rad_s = np.sqrt((bending + twisting) * stiffening / 12) * thickness_m * material.bar_m_s
    wavenumbers = np.hypot(
        np.maximum(waves[m], np.pi * m * n.astype(bool) / 2) / a_m,
        np.maximum(waves[n], np.pi * n * m.astype(bool) / 2) / b_m,
    )
    rows = np.column_stack([BEAM + m, BEAM + n, 0 * m])
    return Modes(_thickened(thin_rad_s, wavenumbers, material), rows, np.full(len(m), 2), wavenumbers)


def _edgeways(size_m: Vector, material: Material, along: int, way: int) -> Modes:
    orders, wavenumbers = np.arange(2, N_ORDERS), beam_waves()[2:] / size_m[along]
    thin_rad_s = wavenumbers**2 * size_m[way] * material.bar_m_s / math.sqrt(12)
    rows = np.outer(BEAM + orders, np.arange(3) == along)
    return Modes(_thickened(thin_rad_s, wavenumbers, material), rows, np.full(len(rows), way), wavenumbers)


def _stretching(size_m: Vector, material: Material, along: int) -> Modes:
    orders = np.arange(1, N_ORDERS)
    rows, angular_rad_s = (
        np.outer(COSINE + orders, np.arange(3) == along),
        orders * np.pi * material.bar_m_s / size_m[along],
    )
    return Modes(angular_rad_s, rows, np.full(len(rows), along), np.zeros(len(rows)))


def _thickened(thin_rad_s: Array, wavenumbers_per_m: Array, material: Material) -> Array:
    """Shear gives way in series with bending, as in Timoshenko's beam."""
    return np.asarray(
        thin_rad_s / np.hypot(1, thin_rad_s / (RAYLEIGH * material.shear_m_s * wavenumbers_per_m))
    )
