"""A kettledrum with a pedal, and the felt mallet that strikes it."""

import math
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from msgspec import Meta

from busk.core.pitch import hz_of
from busk.core.techniques import SPOTS
from busk.instruments import voicing
from busk.instruments.drums import HEAD, HOOP, PALM_PER_S
from busk.instruments.piece import Compass, Face, HitPoint, Piece
from busk.instruments.voicing import Damping, Trim
from busk.physics.hardware import body_modes
from busk.physics.kettle import Kettle, kettle_modes, principal_hz, tension_for
from busk.physics.modes import RADII
from busk.physics.parts import Hertz, Parts

MalletWidth = Annotated[float, Meta(ge=0.002, le=0.08)]

MALLET_RADIUS_M = 0.018  # of its felt head
PEDAL_SEMITONES = 7.0  # from heel down to toe down
# How far out each spot is, in radii; and how far each hand keeps to its own side of it, in metres.
_SPOTS = dict(zip(SPOTS, ((0.0, 0.01), (0.7, 0.045), (0.87, 0.045)), strict=True))

# The felt of Bilbao and Webb (2012), 1.6e8 N / m^2.54, as the force at one depth; and the hardness that it
# is given, which was fitted with the default width and the drum's voice.
_FELT_N, _FELT_M, _FELT_HARDNESS = 22.3, 0.002, 0.28
# Estimates: how many times stiffer the hardest felt is than the softest, and its loss.
_FELT_RANGE, _FELT_LOSS_S_PER_M = 30.0, 0.1
# A film of 0.19 mm weighs 0.262 kg/m^2. The partials follow from the weight of the air against the head's,
# so unless a scene says otherwise a wider drum has a thicker film, by a power that was fitted to them.
_FILM_KG_M2, _FILM_DIAMETER_M, _FILM_POWER = 0.262, 0.62, 0.55
_STRETCH_N_M_PER_KG = 2.5e6  # Young's modulus over density for polyester: 3.5 GPa, and 1,380 kg/m^3
_DEPTH = 0.62  # in diameters, of a cylinder with the kettle's volume: 0.14 m^3 under a head of 0.656 m
_BOWL_KG, _BOWL_DRIVE = 6.0, 0.02  # estimates, as for a tom's shell


@dataclass(frozen=True, kw_only=True)
class Mallet:
    hardness: float = 0.5  # 0 soft to 1 hard
    width_m: float = 0.011  # of its contact, when it is level
    exponent: float = 2.54
    is_one_way: bool = False

    def felt(self) -> Hertz:
        stiffness = _FELT_N * _FELT_RANGE ** (self.hardness - _FELT_HARDNESS) / _FELT_M**self.exponent
        return Hertz(
            stiffness=stiffness, loss_s_per_m=_FELT_LOSS_S_PER_M, exponent=self.exponent, width_m=self.width_m
        )


class Timpano(Piece, frozen=True, kw_only=True, tag="timpano"):
    diameter_m: Annotated[float, Meta(ge=0.4, le=0.9)] = 0.737
    depth_m: Annotated[float, Meta(ge=0.15, le=0.7)] | None = None  # of the kettle
    low_pitch: Annotated[float, Meta(ge=30, le=60)] = 41.0  # as in MIDI, with the pedal's heel down
    tension_n_per_m: Annotated[float, Meta(ge=300, le=12_000)] | None = (
        None  # there; it overrules `low_pitch`
    )
    density_kg_m2: Annotated[float, Meta(ge=0.1, le=1)] | None = None
    bending_stiffness_n_m: Annotated[float, Meta(ge=0, le=0.05)] = 0.0023  # of 0.19 mm of polyester
    loss_scale: Annotated[float, Meta(ge=0.1, le=20)] = 1.0  # of the head's own losses, mostly in the treble
    damping_per_s: Damping = 0.0  # a mute: added to every mode's decay rate
    modes: Annotated[int, Meta(ge=8, le=2048)] = 1024
    gain_db: Trim = 0.0

    def kettle(self) -> Kettle:
        return Kettle(
            radius_m=self.diameter_m / 2,
            mean_depth_m=self.face().depth_m,
            density_kg_m2=self.density_kg_m2
            or _FILM_KG_M2 * (self.diameter_m / _FILM_DIAMETER_M) ** _FILM_POWER,
            bending_n_m=self.bending_stiffness_n_m,
        )

    def compass(self) -> Compass:
        low, high = self.pitch_range()
        return Compass(frozenset(range(math.ceil(low), math.floor(high) + 1)), voices=2)

    def pitch_range(self) -> tuple[float, float]:
        """As in MIDI. The pitch rises evenly from one end of the pedal's travel to the other."""
        low = self.low_pitch
        if self.tension_n_per_m is not None:
            low = 69 + 12 * math.log2(principal_hz(self.kettle(), self.tension_n_per_m) / 440)
        return low, low + PEDAL_SEMITONES

    def build(self, parts: Parts, mallet: Mallet = Mallet()) -> None:
        kettle, voice = self.kettle(), voicing.TIMPANO
        decay = replace(
            voice.decay,
            floor_per_s=self.loss_scale * voice.decay.floor_per_s,
            at_1khz_per_s=self.loss_scale * voice.decay.at_1khz_per_s,
        )
        low_hz, high_hz = map(hz_of, self.pitch_range())
        modes, tuning = kettle_modes(kettle, replace(voice, decay=decay), (low_hz, high_hz), self.modes)
        area_m2, tension_n_per_m = np.pi * kettle.radius_m**2, tension_for(kettle, low_hz)
        parts.resonator(
            "head",
            replace(modes, decay_per_s=modes.decay_per_s + self.damping_per_s),
            muffle_per_s=PALM_PER_S,
            hardening_per_j=_STRETCH_N_M_PER_KG * kettle.density_kg_m2 / (2 * area_m2 * tension_n_per_m**2),
            tuning=replace(tuning, decay_per_s=tuning.decay_per_s + self.damping_per_s),
        )
        envelope = np.where(RADII < 1, _BOWL_DRIVE, 1) / np.sqrt(_BOWL_KG)
        bowl = body_modes(voicing.BOWL, envelope, np.random.default_rng(2), pitch=0.737 / self.diameter_m)
        parts.resonator("kettle", bowl, muffle_per_s=PALM_PER_S / 4)
        parts.surface("face", mallet.felt(), kettle.radius_m, HEAD, is_one_way=mallet.is_one_way)
        parts.surface("rim", voicing.HOOP, kettle.radius_m, HOOP)
        parts.pickup(self.gain_db)

    def face(self) -> Face:
        radii_m = np.array([0.0, self.diameter_m / 2])
        return Face(
            radii_m=radii_m,
            heights_m=np.zeros(2),
            rim_height_m=0.0,
            depth_m=self.depth_m or _DEPTH * self.diameter_m,
            tool_radius_m=MALLET_RADIUS_M,
        )

    def usual_hit_points(self) -> dict[str, HitPoint]:
        points = {}
        for spot, (out, aside_m) in _SPOTS.items():
            aside = 2 * aside_m / self.diameter_m
            nearer = -float(np.sqrt(max(out**2 - aside**2, 0.0)))
            points[f"{spot}_right"], points[f"{spot}_left"] = (
                HitPoint(at=(x, nearer)) for x in (aside, -aside)
            )
        return points
