"""Bronze plates: ride, crash, splash, china and the hi-hat's pair."""

from typing import Annotated

import numpy as np
from msgspec import Meta

from busk.instruments.piece import Face, HitPoint, Pedal, Piece, Swing

Diameter = Annotated[float, Meta(ge=0.15, le=0.7)]
Thickness = Annotated[float, Meta(ge=0.0004, le=0.003)]

BRONZE_KG_M3 = 8700.0
# A cymbal's section, in radii: the bell, then the bow falling to the edge.
_RADII = np.array([0.0, 0.08, 0.16, 0.24, 0.4, 0.6, 0.8, 1.0])
_BOW = np.array([0.17, 0.165, 0.135, 0.085, 0.074, 0.056, 0.031, 0.0])
_CHINA = np.array([0.14, 0.14, 0.13, 0.06, 0.04, 0.005, -0.03, 0.0])


class Cymbal(Piece, frozen=True, kw_only=True):
    diameter_m: Diameter = 0.406
    thickness_m: Thickness = 0.0009  # the mean; a thicker plate is higher and slower to wash

    @property
    def mass_kg(self) -> float:
        return BRONZE_KG_M3 * self.thickness_m * np.pi * self.diameter_m**2 / 4

    def face(self) -> Face:
        radius_m = self.diameter_m / 2
        heights_m = (_CHINA if isinstance(self, China) else _BOW) * radius_m
        return Face(radii_m=_RADII * radius_m, heights_m=heights_m, rim_height_m=0.0, depth_m=0.003)

    def swing(self) -> Swing:
        return Swing(
            pivot_height_m=self.face().height_m(0.0),
            inertia_kg_m2=self.mass_kg * self.diameter_m**2 / 16,
            frequency_hz=2.2 * 0.4 / self.diameter_m,
            damping_ratio=0.15,
        )

    def usual_hit_points(self) -> dict[str, HitPoint]:
        return {"edge": HitPoint(at=(0.0, -0.75), touch="shoulder"), "bow": HitPoint(at=(0.0, -0.62))}


class Crash(Cymbal, frozen=True, kw_only=True, tag="crash"):
    pass


class Splash(Cymbal, frozen=True, kw_only=True, tag="splash"):
    diameter_m: Diameter = 0.254
    thickness_m: Thickness = 0.0006


class China(Cymbal, frozen=True, kw_only=True, tag="china"):
    diameter_m: Diameter = 0.457
    thickness_m: Thickness = 0.0009


class Ride(Cymbal, frozen=True, kw_only=True, tag="ride"):
    diameter_m: Diameter = 0.508
    thickness_m: Thickness = 0.0014

    def usual_hit_points(self) -> dict[str, HitPoint]:
        return {
            "bow": HitPoint(at=(0.0, -0.6)),
            "bell": HitPoint(at=(0.0, -0.16)),
            "edge": HitPoint(at=(0.0, -0.8), touch="shoulder"),
        }


class HiHat(Cymbal, frozen=True, kw_only=True, tag="hihat"):
    """Its frame is the top plate's when closed; the pedal lets that plate rise by up to `opening_m`."""

    diameter_m: Diameter = 0.356
    thickness_m: Thickness = 0.0012
    opening_m: Annotated[float, Meta(ge=0.004, le=0.04)] = 0.014

    def swing(self) -> Swing:
        free = super().swing()  # the clutch holds the top plate far more firmly than felts do
        return Swing(
            pivot_height_m=free.pivot_height_m,
            inertia_kg_m2=2 * free.inertia_kg_m2,
            frequency_hz=9.0,
            damping_ratio=0.5,
        )

    def usual_hit_points(self) -> dict[str, HitPoint]:
        return {
            "bow": HitPoint(at=(0.0, -0.62)),
            "edge": HitPoint(at=(0.0, -0.72), touch="shoulder"),
            "pedal": HitPoint(at=(0.0, 0.0), touch="pedal"),
        }

    def pedals(self) -> tuple[Pedal, ...]:
        ratio = 0.5
        return (
            Pedal(
                name="pedal",
                is_main=False,
                offset_m=(0.0, -0.12),
                ratio=ratio,
                travel_m=self.opening_m / ratio,
                spring_n_per_m=600,
            ),
        )
