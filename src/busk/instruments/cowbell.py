"""A steel cowbell."""

from typing import Annotated

import numpy as np
from msgspec import Meta

from busk.instruments.piece import Face, HitPoint, Piece


class Cowbell(Piece, frozen=True, kw_only=True, tag="cowbell"):
    """Its frame is on its top wall, near the mouth, which opens towards the player."""

    length_m: Annotated[float, Meta(ge=0.08, le=0.3)] = 0.16

    def face(self) -> Face:
        radii_m = np.array([0.0, 0.3 * self.length_m])
        return Face(radii_m=radii_m, heights_m=np.zeros(2), rim_height_m=0.0, depth_m=0.35 * self.length_m)

    def usual_hit_points(self) -> dict[str, HitPoint]:
        return {"top": HitPoint()}
