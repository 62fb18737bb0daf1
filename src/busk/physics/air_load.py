"""What the air on both sides does to each mode of a kettledrum's head.

As in the model of Christian et al. (1984), the head lies in a baffle and closes a rigid cylinder. Here each
mode keeps its shape in a vacuum, J_m(z r), and is spread over the air's own waves: those of every
wavenumber u outside, and those that fit the cylinder inside. Lengths are in radii, so a wave of the air that
is slower than sound, whose wavenumber is s, drags a layer 1 / sqrt(u^2 - s^2) thick. A faster one radiates.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from busk.core.units import Array
from busk.physics.bessel import N_ORDERS, bessel_table, bessel_zeros

_EDGES = np.linspace(0, 48, 481)  # of the steps in u; what lies beyond is under 2% of any mode
_MIDDLES = (_EDGES[1:] + _EDGES[:-1]) / 2
_N_ANGLES, _N_INSIDE = 96, 9
# The kettle's own resonances are left out: none of its waves is let nearer to the speed of sound than this.
_MOST_MACH = 0.8


class Shapes(NamedTuple):
    """The head's modes with a zero under `bessel.LARGEST`, from low to high; one of each pair."""

    order: Array  # (n,)
    zero: Array  # (n,)
    outside: Array  # (n, n_steps) the density of each one's share over u^2 / 2
    inside_u: Array  # (n, _N_INSIDE)
    inside: Array  # (n, _N_INSIDE) shares
    swept: Array  # (n,) the share that moves as a piston, and so squeezes the kettle's air


@cache
def shapes() -> Shapes:
    table = bessel_table(_MIDDLES, _N_ANGLES)
    zero, order = np.array(sorted((z, m) for m in range(N_ORDERS) for z in bessel_zeros(m))).T
    order, z = order.astype(int), zero[:, None]
    u = np.array([_crests(table[m], m) for m in order])
    return Shapes(
        order=order,
        zero=zero,
        outside=2 * (z * _over_gap(table[order], z)) ** 2,
        inside_u=u,
        inside=4 * (z * u / (z**2 - u**2)) ** 2 / (u**2 - order[:, None] ** 2),
        swept=4 / zero**2 * (order == 0),
    )


def air_load(sound_u: Array, depth: float) -> tuple[Array, Array]:
    """For each of `shapes()`, at its own `sound_u`: the layer of air that it drags, and that it radiates.

    Both are in radii, as is the kettle's mean `depth`. The second is a resistance, over density and omega.
    """
    each = shapes()
    gaps = _EDGES**2 - sound_u[:, None] ** 2
    outside = (each.outside * np.diff(np.sqrt(np.maximum(gaps, 0)))).sum(axis=1)
    radiated = -(each.outside * np.diff(np.sqrt(np.maximum(-gaps, 0)))).sum(axis=1)
    fading = np.sqrt(each.inside_u**2 - np.minimum(sound_u[:, None], _MOST_MACH * each.inside_u) ** 2)
    inside = (each.inside / (fading * np.tanh(fading * depth))).sum(axis=1)
    return outside + inside + each.swept * depth / 3, radiated


def _over_gap(values: Array, zero: Array) -> Array:
    """J_m(u) / (u^2 - z^2). Both vanish at z, so beside it the ratio is that of their slopes."""
    is_beside = np.abs(_MIDDLES - zero) < 0.01
    gaps = np.where(is_beside, 2 * zero, _MIDDLES**2 - zero**2)
    return np.asarray(np.where(is_beside, np.gradient(values, _MIDDLES, axis=1), values) / gaps)


def _crests(values: Array, order: int) -> Array:
    """The first places at which J_m is level: the waves that meet a rigid wall squarely."""
    slopes, places = np.diff(values), _EDGES[1:-1]
    before = np.flatnonzero((slopes[:-1] * slopes[1:] < 0) & (places[:-1] > order))[:_N_INSIDE]
    return np.asarray(places[before] + _EDGES[1] * slopes[before] / (slopes[before] - slopes[before + 1]))
