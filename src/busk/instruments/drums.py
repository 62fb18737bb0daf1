"""Drums with two heads: toms, the snare and the kick."""

from typing import Annotated

import numpy as np
from msgspec import Meta

from busk.instruments.piece import Angle, Coordinate, Face, HitPoint, Pedal, Piece

Diameter = Annotated[float, Meta(ge=0.12, le=0.8)]
Depth = Annotated[float, Meta(ge=0.05, le=0.7)]
Tension = Annotated[float, Meta(ge=200, le=12_000)]

HOOP_HEIGHT_M = 0.010  # over the head


class Drum(Piece, frozen=True, kw_only=True):
    diameter_m: Diameter = 0.305
    depth_m: Depth = 0.203
    tension_n_per_m: Tension = 1500.0  # of the batter head

    def face(self) -> Face:
        radii_m = np.array([0.0, self.diameter_m / 2])
        return Face(radii_m=radii_m, heights_m=np.zeros(2), rim_height_m=HOOP_HEIGHT_M, depth_m=self.depth_m)


class Tom(Drum, frozen=True, kw_only=True, tag="tom"):
    def usual_hit_points(self) -> dict[str, HitPoint]:
        return {"center": HitPoint(at=(0.0, -0.15)), "rim": HitPoint(at=(0.0, -0.3), touch="rimshot")}


class Snare(Drum, frozen=True, kw_only=True, tag="snare"):
    diameter_m: Diameter = 0.356
    depth_m: Depth = 0.14
    tension_n_per_m: Tension = 3500.0

    def usual_hit_points(self) -> dict[str, HitPoint]:
        return {
            "center": HitPoint(at=(0.0, 0.1)),
            "edge": HitPoint(at=(0.0, 0.7)),
            "rim": HitPoint(at=(0.0, -0.1), touch="rimshot"),
            "cross": HitPoint(at=(0.5, 0.85), touch="cross"),
        }


class Kick(Drum, frozen=True, kw_only=True, tag="kick"):
    tilt_deg: Angle = 90.0
    diameter_m: Diameter = 0.559
    depth_m: Depth = 0.42
    tension_n_per_m: Tension = 1500.0
    double_pedal: bool = True
    second_pedal_m: tuple[Coordinate, Coordinate] = (-0.44, -0.33)  # from the head, in the kick's heading

    def usual_hit_points(self) -> dict[str, HitPoint]:
        return {"center": HitPoint(at=(0.0, 0.1), touch="pedal")}

    def pedals(self) -> tuple[Pedal, ...]:
        places = {"pedal": (0.0, -0.17)} | (
            {"second_pedal": self.second_pedal_m} if self.double_pedal else {}
        )
        return tuple(
            Pedal(
                name=name, is_main=name == "pedal", offset_m=at, ratio=3.5, travel_m=0.05, spring_n_per_m=400
            )
            for name, at in places.items()
        )
