"""The masses and links of a sheet, from its stiffness at the middle."""

import math

import numpy as np

from busk.core.units import Array
from busk.rigid.solids import Part, Sheet
from busk.rigid.touch.kernels.sheets import STEP_S, WEB

MOST_PLASTICITY = 0.95  # at 1 it would flow without end


class Web:
    """`header` is the WEB of `kernels/sheets.py`."""

    def __init__(self, slot: int, index: int, part: Part, sheet: Sheet, mass_kg: float) -> None:
        n, (width_m, depth_m) = sheet.n_across, sheet.size_m
        self._grid, self.header = np.zeros((4, n, n)), np.zeros(1, WEB)
        links = np.array([depth_m / width_m, width_m / depth_m])  # one tension, both ways
        waves = 4 * np.sin(np.pi * np.arange(1, n - 1) / (2 * (n - 1))) ** 2
        stiffnesses = links[0] * waves + links[1] * waves[:, None]  # of each mode, for those links
        scale_n_per_m = sheet.stiffness_n_per_m * (np.outer(*[_middle(n) ** 2] * 2) / stiffnesses).sum()
        # It is made heavier where its highest mode would otherwise be too quick for the substeps.
        each_kg = max(mass_kg / n**2, scale_n_per_m * stiffnesses.max() * STEP_S**2 / 2)
        lowest_rad_s = math.sqrt(scale_n_per_m * stiffnesses.min() / each_kg)
        web = self.header[0]
        web["slot"], web["part"], web["position_m"], web["rotation"] = (
            slot,
            index,
            part.position_m,
            part.rotation,
        )
        web["half_m"], web["n_across"], web["grid"] = (width_m / 2, depth_m / 2), n, self._grid.ctypes.data
        web["link_n_per_m"], web["mass_kg"] = scale_n_per_m * links, each_kg
        web["kept"] = math.exp(-2 * sheet.damping_ratio * lowest_rad_s * STEP_S)
        web["creep_s"] = min(sheet.damping_ratio, 0.2) * STEP_S  # the links' own loss stills fine ripples
        web["plasticity"] = min(sheet.plasticity, MOST_PLASTICITY)

    def heights_m(self) -> Array:
        return np.array(self._grid[0])


def _middle(n_across: int) -> Array:
    """Each mode along one side, of unit length, as the B-spline reads it at the middle."""
    points = np.arange(n_across)
    away = np.abs(points - (n_across - 1) / 2)
    weights = np.where(away < 0.5, 0.75 - away**2, np.maximum(1.5 - away, 0) ** 2 / 2)
    shapes = np.sin(np.pi * np.outer(points[1:-1], points) / (n_across - 1))
    return np.asarray(math.sqrt(2 / (n_across - 1)) * shapes @ weights)
