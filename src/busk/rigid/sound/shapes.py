"""Functions of one coordinate. Every mode's shape is a product of three of them."""

from functools import cache

import numpy as np
from numpy.polynomial.legendre import legvander

from busk.core.units import Array
from busk.rigid.sound.kernels.records import N_ORDERS, N_POINTS

BEAM, COSINE, LEGENDRE = 0, N_ORDERS, 2 * N_ORDERS  # the first row of each family; row 0 is all ones


def beam_waves() -> Array:
    """A free beam's wavenumber times its length, by its count of nodes. With none or one it does not bend."""
    waves = (np.arange(N_ORDERS) - 0.5) * np.pi
    waves[:4] = 0, 0, 4.7300, 7.8532
    return waves


@cache
def shape_table() -> Array:
    """(3 N_ORDERS, N_POINTS) from one end to the other. Each has a mean square of 1."""
    x, orders, waves = np.linspace(0, 1, N_POINTS), np.arange(N_ORDERS)[:, None], beam_waves()[:, None]
    beams = (
        np.cos(waves * x) - np.sin(waves * x) + np.exp(-waves * x) + (-1) ** orders * np.exp(waves * (x - 1))
    )
    beams[0], beams[1] = 1, np.sqrt(3) * (1 - 2 * x)
    zones = np.sqrt(2 * orders + 1) * legvander(2 * x - 1, N_ORDERS - 1).T
    return np.concatenate([beams, np.sqrt(2) * np.cos(np.pi * orders * x), zones]).astype(np.float32)
