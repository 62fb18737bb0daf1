"""A block's modes as the loop rings them: which are kept, how they die away, and how loud each is."""

import math

import numpy as np

from busk.core.nature import AIR_KG_M3, SOUND_M_S
from busk.core.units import SAMPLE_RATE_HZ, Array
from busk.physics.kernels.tables import LANES
from busk.rigid.sound.blocks import Block
from busk.rigid.sound.kernels.records import ANY_WAY, GROUP, MOST_GROUPS
from busk.rigid.sound.materials import Material
from busk.rigid.sound.modes import Modes, block_modes, sphere_modes

LOWEST_HZ, HIGHEST_HZ = 20.0, 18_000.0
FREE_DECAY_PER_S, FIXED_DECAY_PER_S = 2.0, 6.0  # into the air and whatever holds it; estimates
MOST_DECAY_PER_S = 5000.0


class Bank:
    """Solids of one shape and material share it."""

    def __init__(self, block: Block, material: Material, is_fixed: bool) -> None:
        size_m = block.size_m
        modes = sphere_modes(size_m[0] / 2, material) if block.is_sphere else block_modes(size_m, material)
        chosen, counts = _chosen(modes.angular_rad_s / (2 * np.pi))
        modes = Modes(*(column[chosen] for column in modes))
        mass_kg = material.density_kg_per_m3 * math.prod(size_m) * (math.pi / 6 if block.is_sphere else 1)
        decay_per_s = material.loss_factor * modes.angular_rad_s / 2 + (
            FIXED_DECAY_PER_S if is_fixed else FREE_DECAY_PER_S
        )
        turns = np.exp(
            (1j * modes.angular_rad_s - np.minimum(decay_per_s, MOST_DECAY_PER_S)) / SAMPLE_RATE_HZ
        )
        is_shell = size_m[2] < block.span_m[2] / 2
        self.frequency_hz = modes.angular_rad_s / (2 * np.pi)
        self.groups = _grouped(
            turn_real=turns.real,
            turn_imaginary=turns.imag,
            heard=_pascals_per_m_s(block, modes) * np.sqrt(counts / mass_kg),
            weight=np.full(len(turns), 1 / math.sqrt(mass_kg)),
            axis=np.where(is_shell & (modes.axis == 2), ANY_WAY, modes.axis),
            rows=modes.rows,
        )


def _chosen(frequency_hz: Array) -> tuple[Array, Array]:
    """The lowest, and then a few that each stand for those around them. Also, for how many each does."""
    order = np.argsort(frequency_hz, kind="stable")
    order = order[(frequency_hz[order] > LOWEST_HZ) & (frequency_hz[order] < HIGHEST_HZ)]
    if len(order) <= MOST_GROUPS * LANES:
        return order, np.ones(len(order))
    n_thinned = (MOST_GROUPS - 1) * LANES
    extra = np.geomspace(1, len(order) - MOST_GROUPS * LANES + 1, n_thinned + 1).round().astype(int) - 1
    edges = np.concatenate([np.arange(LANES), LANES + np.arange(n_thinned + 1) + extra])
    return order[(edges[:-1] + edges[1:]) // 2], np.diff(edges)


def _pascals_per_m_s(block: Block, modes: Modes) -> Array:
    """At 1 m, for a surface that moves with this mean speed.

    An estimate: air slips between the crests of a wave shorter than its own, and round a narrow block.
    """
    a_m, b_m, c_m = block.size_m
    area_m2 = np.array([2 * b_m * c_m, 2 * a_m * c_m, 2 * a_m * b_m, math.pi * a_m**2])[modes.axis]
    air_per_m = modes.angular_rad_s / SOUND_M_S
    efficiency = 1 / (1 + (modes.wavenumber_per_m / air_per_m) ** 2) / (1 + (2 / (air_per_m * b_m)) ** 2)
    return np.asarray(AIR_KG_M3 * SOUND_M_S * np.sqrt(efficiency * area_m2 / (4 * np.pi)))


def _grouped(**columns: Array) -> Array:
    groups = np.zeros(-(-len(columns["heard"]) // LANES), GROUP)
    for index in range(len(groups)):
        for name, column in columns.items():
            some = column[index * LANES : (index + 1) * LANES]
            groups[name][index, : len(some)] = some
    return groups
