"""What a solid can be made of.

Densities, moduli and Poisson's ratios are handbook values, from memory. Losses and roughnesses are estimates.
"""

import math
from typing import NamedTuple

from busk.core.errors import BuskError, suggest
from busk.core.text import printable


class Material(NamedTuple):
    density_kg_per_m3: float
    young_modulus_pa: float
    poisson_ratio: float
    loss_factor: float  # a mode's amplitude falls by pi times this in each cycle
    roughness_m: float  # the root mean square of its surface's height

    @property
    def bar_m_s(self) -> float:
        return math.sqrt(self.young_modulus_pa / self.density_kg_per_m3)

    @property
    def shear_m_s(self) -> float:
        return self.bar_m_s / math.sqrt(2 * (1 + self.poisson_ratio))

    @property
    def compliance_per_pa(self) -> float:
        """In Hertz's contact."""
        return (1 - self.poisson_ratio**2) / self.young_modulus_pa


MATERIALS = {
    "aluminium": Material(2700, 69e9, 0.33, 3e-4, 0.6e-6),
    "brass": Material(8500, 100e9, 0.34, 6e-4, 0.5e-6),
    "bronze": Material(8700, 110e9, 0.34, 2e-4, 0.8e-6),
    "cardboard": Material(600, 2e9, 0.3, 0.06, 8e-6),
    "ceramic": Material(2400, 70e9, 0.22, 1.5e-3, 0.8e-6),
    "glass": Material(2500, 70e9, 0.22, 8e-4, 0.1e-6),
    "ice": Material(917, 9e9, 0.33, 8e-3, 0.5e-6),
    "plastic": Material(1150, 2.8e9, 0.37, 0.03, 1e-6),
    "rubber": Material(1100, 1e7, 0.48, 0.15, 5e-6),
    "steel": Material(7850, 200e9, 0.29, 2e-4, 0.4e-6),
    "stone": Material(2700, 50e9, 0.25, 5e-3, 6e-6),
    "wood": Material(650, 11e9, 0.3, 0.015, 3e-6),
}
PLAIN = MATERIALS["plastic"]  # what the cursor, a silent solid and one with only a model are like to hit
_SPELLINGS = {"aluminum": "aluminium"}


def material_named(name: str) -> Material:
    if found := MATERIALS.get(_SPELLINGS.get(name, name)):
        return found
    raise BuskError(f'there is no material "{printable(name, most=40)}". {suggest(name[:40], MATERIALS)}')
