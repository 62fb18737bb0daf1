"""What pieces and their hardware are made of."""

from busk.core.mesh import Grain, Material

# The fibres run along y, along z, or round a shell whose axis is z.
LENGTHWISE = Grain("wood", (3.0, 0, 2.2), (0, 1.2, 0))
UPRIGHT = Grain("wood", (2.5, 1.7, 0), (0, 0, 0.9))
ROUND = Grain("wood", (0.1, 0, 2.6), (0.9, 0.55, 0))

CHROME = Material("chrome", "#dfe2e6", roughness=0.2, metallic=1.0)
ALLOY = Material("alloy", "#a9adb3", roughness=0.45, metallic=0.9)
BLACK_STEEL = Material("black_steel", "#34363b", roughness=0.4, metallic=0.7)
BRONZE = Material("bronze", "#e0bc82", roughness=0.3, metallic=1.0, anisotropy=0.6, grain=Grain("lathed"))
COPPER = Material("copper", "#e8a27c", roughness=0.24, metallic=1.0)
LACQUER = Material("lacquer", "#a3262a", roughness=0.4, clearcoat=1.0, grain=ROUND)
MAPLE = Material("maple", "#d6b78f", roughness=0.5, clearcoat=1.0, grain=LENGTHWISE)
HICKORY = Material("hickory", "#e8c48e", roughness=0.5)
HEAD = Material("head", "#e4e0d6", roughness=0.7)
BATTER = Material("head", "#e4e1da", roughness=0.6, grain=Grain("played"))
FRONT_HEAD = Material("head", "#ffffff", roughness=0.45, grain=Grain("badge"))
CALF = Material("calf", "#d3c8b2", roughness=0.5, grain=Grain("hide", (1.3, 0, 0.5), (0, 1.3, 0.5)))
FELT = Material("felt", "#fbf8f0", roughness=1.0)
BAMBOO = Material("bamboo", "#a8733a", roughness=0.45)
RUBBER = Material("rubber", "#1b1b1d", roughness=0.85)
VINYL = Material("vinyl", "#202023", roughness=0.5)
WOOL = Material("wool", "#ffffff", roughness=1.0)  # coloured by its tints
ROUND_RUG = Material("wool", "#ffffff", roughness=1.0, grain=Grain("round_rug"))
LONG_RUG = Material("wool", "#ffffff", roughness=1.0, grain=Grain("long_rug"))
HOLLOW = Material("hollow", "#070403", roughness=1.0)  # what is seen through a sound hole
