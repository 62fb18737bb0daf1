"""A steel cowbell."""

from dataclasses import replace
from typing import Annotated

import numpy as np
from msgspec import Meta

from busk.instruments.piece import Face, HitPoint, Piece, Share
from busk.instruments.voicing import Damping, Trim
from busk.physics.hardware import Body, body_modes
from busk.physics.modes import RADII, Decay, Modes
from busk.physics.parts import Hertz, Parts

# Estimates for a bell of this length, bolted to its bracket. No recording of one was measured.
LENGTH_M = 0.16
WALLS_KG = 0.35
MOUTH_HZ = np.array([560.0, 845.0])  # the two modes of the mouth, a narrow fifth apart, that give the pitch
MOUTH_PER_S = np.array([13.0, 19.0])
MOUTH_LOUDNESS = np.array([14.0, 11.0])
WALLS = Body(
    count=30,
    low_hz=1150,
    high_hz=12_000,
    crowding=0.5,
    decay=Decay(floor_per_s=16, at_1khz_per_s=7, exponent=1, scatter=0.3),
    loudness=10,
    slope=0.2,
    unevenness_db=4,
)
WOOD_ON_STEEL = Hertz(stiffness=2e8, loss_s_per_m=0.08)


class Cowbell(Piece, frozen=True, kw_only=True, tag="cowbell"):
    """Its frame is on its top wall, near the mouth, which opens towards the player."""

    hand_priority: Share = 0.85
    length_m: Annotated[float, Meta(ge=0.08, le=0.3)] = 0.16
    damping_per_s: Damping = 0.0  # tape: added to every mode's decay rate
    gain_db: Trim = 0.0

    def build(self, parts: Parts) -> None:
        pitch = LENGTH_M / self.length_m
        envelope = np.full(len(RADII), pitch**1.5 / np.sqrt(WALLS_KG))
        mouth = Modes(
            frequency_hz=pitch * MOUTH_HZ,
            decay_per_s=MOUTH_PER_S,
            radiation=MOUTH_LOUDNESS,
            profile=np.tile(envelope * (1.2 + 0.6 * RADII), (2, 1)),
            order=np.zeros(2),
            wavenumber=np.zeros(2),
            phase=np.zeros(2),
        )
        modes = mouth + body_modes(WALLS, envelope, np.random.default_rng(0), pitch)
        modes = replace(modes, decay_per_s=modes.decay_per_s + self.damping_per_s)
        parts.resonator("bell", modes, muffle_per_s=60.0)
        parts.surface("face", WOOD_ON_STEEL, 0.3 * self.length_m, (0.0, 1.0))
        parts.surface("rim", WOOD_ON_STEEL, 0.3 * self.length_m, (1.0, 1.0))
        parts.pickup(self.gain_db)

    def face(self) -> Face:
        radii_m = np.array([0.0, 0.3 * self.length_m])
        return Face(radii_m=radii_m, heights_m=np.zeros(2), rim_height_m=0.0, depth_m=0.35 * self.length_m)

    def usual_hit_points(self) -> dict[str, HitPoint]:
        return {"top": HitPoint()}
