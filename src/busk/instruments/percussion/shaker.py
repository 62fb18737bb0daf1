"""A shell of beads on a handle, which a musician throws to and fro.

As in the box of Florens et al. (1986), each bead slides in a lane of its own along the throw. Lanes of
different lengths stand for the heap, whose front arrives before its back.
"""

from typing import Annotated, Literal, NamedTuple

import numpy as np
from msgspec import Meta

from busk.core.decibels import gain_of
from busk.core.units import SAMPLE_RATE_HZ, Array, Limb, Vector
from busk.instruments.piece import Compass, HitPoint, Piece
from busk.instruments.voicing import Trim
from busk.physics.modes import jittered, unevenness

# Estimates.
REACH_M = 0.135  # from the fingers to the shell's centre
HELD_KG = 0.11  # the shell and its handle
HELD_PITCH_RAD = 1.0  # the handle's slope, at which the lanes are level
FRICTION = 0.25
# Fitted to recordings of maracas and shakers.
LANES = (0.15, 1.8)  # in radii
RESTITUTIONS = (0.04, 0.27)  # low, since a bead lands on others
VOLLEY_SHARE = 1 / 3  # a note is heard when so many of the beads have crossed the shell
N_MODES = 64


class Filling(NamedTuple):
    notes: tuple[int, ...]
    bead_kg: float
    modes_hz: tuple[float, float]  # of a shell of `_USUAL_RADIUS_M`
    peak_hz: float  # it radiates less below this
    loudness_pa_per_n_s: float


_USUAL_RADIUS_M, _QUALITY = 0.035, 12.0
# The seeds' modes and the quality are those that were fitted for the maraca that follows a hand.
_FILLINGS = {
    "seeds": Filling((70,), 0.7e-4, (1_900, 14_000), 4_500, 2_200),
    "shot": Filling((69, 82), 0.46e-4, (3_000, 15_500), 7_500, 3_800),
}


class Shaker(Piece, frozen=True, kw_only=True, tag="shaker"):
    """`position_m` is from where a hand would hold it with ease."""

    hand: Literal["right", "left"] = "right"
    filling: Literal["seeds", "shot"] = "seeds"  # gives its notes: a maraca's, or a shaker's and a cabasa's
    beads: Annotated[int, Meta(ge=10, le=400)] = 280
    radius_m: Annotated[float, Meta(ge=0.02, le=0.05)] = _USUAL_RADIUS_M  # inside; a larger shell is lower
    seed: Annotated[int, Meta(ge=0, le=2**31)] = 0  # another seed is another of the same make
    gain_db: Trim = 0.0

    @property
    def limb(self) -> Limb:
        return "RH" if self.hand == "right" else "LH"

    @property
    def bead_kg(self) -> float:
        return _FILLINGS[self.filling].bead_kg

    @property
    def flight_m(self) -> float:
        """Of the bead whose landing makes a volley."""
        return self.radius_m * float(np.interp(VOLLEY_SHARE, (0, 1), LANES))

    def compass(self) -> Compass:
        return Compass(frozenset(self.all_hit_points()["beads"].notes), fastest_hz=12.0, is_pitched=False)

    def usual_hit_points(self) -> dict[str, HitPoint]:
        return {"beads": HitPoint(notes=_FILLINGS[self.filling].notes)}

    def tip_at_contact_m(self, point: HitPoint) -> Vector:
        return (0.0, 0.0, 0.0)

    def lanes(self) -> tuple[Array, Array]:
        """Each bead's length of lane in metres, and its restitution."""
        random = np.random.default_rng([self.seed, 0])
        lengths_m = self.radius_m * np.interp(jittered(self.beads, random), (0, 1), LANES)
        return lengths_m, random.uniform(*RESTITUTIONS, self.beads)

    def modes(self) -> tuple[Array, Array, Array]:
        """Of the shell: frequencies, decay rates, and pascals at 1 m for each newton second of a knock.

        Beads land all over the wall, so the gains are those of no one place, and have no deep notches.
        """
        filling, random = _FILLINGS[self.filling], np.random.default_rng([self.seed, 1])
        usual_hz = np.linspace(*filling.modes_hz, N_MODES)  # a shell's modes are about evenly spaced
        gains = unevenness(2.0, N_MODES, random) / np.hypot(1, (filling.peak_hz / usual_hz) ** 2)
        hz = usual_hz * _USUAL_RADIUS_M / self.radius_m
        gains *= filling.loudness_pa_per_n_s * gain_of(self.gain_db) * (hz < 0.4 * SAMPLE_RATE_HZ)
        return hz, np.pi * hz / _QUALITY, gains
