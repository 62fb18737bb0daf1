"""Bronze plates: ride, crash, splash, china and the hi-hat's pair."""

from dataclasses import replace
from typing import Annotated

import numpy as np
from msgspec import Meta

from busk.instruments import voicing
from busk.instruments.piece import Face, HitPoint, Pedal, Piece, Share, Swing
from busk.instruments.voicing import CymbalVoice, Damping, Trim
from busk.physics.hardware import body_modes
from busk.physics.modes import RADII, Modes
from busk.physics.parts import Hertz, Parts, Rattle, Resonator
from busk.physics.plate import BRONZE_KG_M3, Plate, plate_modes

Diameter = Annotated[float, Meta(ge=0.15, le=0.7)]
Thickness = Annotated[float, Meta(ge=0.0004, le=0.003)]

# Estimates, not fitted.
CHOKE_PER_S = 45.0  # a pinched cymbal dies in about 0.15 s
# The foot closing a hi-hat: 75 N sinks it half a millimetre, and it is too lossy to bounce.
CLOSING = Hertz(stiffness=6.7e6, loss_s_per_m=40.0)
# The stick's own brief ring is the click of a ride stroke. The same force drives it, so it is kept with the
# plate, and made heavy so that it leaves the contact alone: the tip's mass already stands for the stick.
STICK_KG = 4.0
CHICK_SHARE = 0.06  # of the energy lost in closing, that the rims' chatter turns into vibration
BOTTOM_THICKNESS = 1.25  # a hi-hat's bottom plate, against its top
SEAT_PER_S = 4.0  # the bottom plate lies with its whole weight on a felt
# The bottom plate is tilted and loose, so its rim follows the top's for the first few millimetres.
SIZZLE_GAP_PER_M = 15.0

# A cymbal's section, in radii: the bell, then the bow falling to the edge.
_RADII = np.array([0.0, 0.08, 0.16, 0.24, 0.4, 0.6, 0.8, 1.0])
_BOW = np.array([0.17, 0.165, 0.135, 0.085, 0.074, 0.056, 0.031, 0.0])
_CHINA = np.array([0.14, 0.14, 0.13, 0.06, 0.04, 0.005, -0.03, 0.0])


class Cymbal(Piece, frozen=True, kw_only=True):
    diameter_m: Diameter = 0.406
    thickness_m: Thickness = 0.0009  # the mean; a thicker plate is higher and slower to wash
    damping_per_s: Damping = 0.0  # tape: added to every mode's decay rate
    seed: Annotated[int, Meta(ge=0, le=2**31)] = 0  # another seed is another cymbal of the same make
    gain_db: Trim = 0.0

    def voice(self) -> CymbalVoice:
        return voicing.CRASH

    def build(self, parts: Parts) -> None:
        self._ring(parts)

    def _ring(self, parts: Parts, clamp_per_s: float = 0.0) -> Resonator:
        """Declare the plate that is struck, its surfaces and the pickup."""
        voice, radius_m = self.voice(), self.diameter_m / 2
        # Modes couple when they swing about as far as the plate is thick, which takes energy as h^5 / R^2.
        onset_j = voice.cascade.onset_j * (self.thickness_m / 0.001) ** 5 / (radius_m / 0.2) ** 2
        parts.surface("face", voice.bead, radius_m, (0.0, 1.0))
        parts.surface("rim", voice.shoulder, radius_m, (1.0, 1.0))
        parts.pickup(self.gain_db)
        plate = parts.resonator(
            "plate",
            self._modes(self.thickness_m),
            muffle_per_s=CHOKE_PER_S,
            clamp_per_s=clamp_per_s,
            cascade=replace(voice.cascade, onset_j=onset_j),
        )
        stick = body_modes(voice.stick, np.full(len(RADII), STICK_KG**-0.5), np.random.default_rng(4))
        parts.resonator("stick", stick)
        return plate

    def _modes(self, thickness_m: float) -> Modes:
        plate = Plate(radius_m=self.diameter_m / 2, thickness_m=thickness_m, finish=self.voice().finish)
        random = np.random.default_rng([self.seed, round(self.diameter_m * 1e3), round(thickness_m * 1e6)])
        modes = plate_modes(plate, random)
        return replace(modes, decay_per_s=modes.decay_per_s + self.damping_per_s)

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
    hand_priority: Share = 0.7


class Splash(Cymbal, frozen=True, kw_only=True, tag="splash"):
    diameter_m: Diameter = 0.254
    thickness_m: Thickness = 0.0006

    def voice(self) -> CymbalVoice:
        return voicing.SPLASH


class China(Cymbal, frozen=True, kw_only=True, tag="china"):
    hand_priority: Share = 0.9
    diameter_m: Diameter = 0.457
    thickness_m: Thickness = 0.0009

    def voice(self) -> CymbalVoice:
        return voicing.CHINA


class Ride(Cymbal, frozen=True, kw_only=True, tag="ride"):
    hand_priority: Share = 0.95
    diameter_m: Diameter = 0.508
    thickness_m: Thickness = 0.0014

    def voice(self) -> CymbalVoice:
        return voicing.RIDE

    def usual_hit_points(self) -> dict[str, HitPoint]:
        return {
            "bow": HitPoint(at=(0.0, -0.6)),
            "bell": HitPoint(at=(0.0, -0.16)),
            "edge": HitPoint(at=(0.0, -0.8), touch="shoulder"),
        }


class HiHat(Cymbal, frozen=True, kw_only=True, tag="hihat"):
    """Its frame is the top plate's when closed; the pedal lets that plate rise by up to `opening_m`."""

    hand_priority: Share = 0.85
    diameter_m: Diameter = 0.356
    thickness_m: Thickness = 0.0012
    opening_m: Annotated[float, Meta(ge=0.004, le=0.04)] = 0.014

    def voice(self) -> CymbalVoice:
        return voicing.HIHAT

    def build(self, parts: Parts) -> None:
        top = self._ring(parts, voicing.CLAMP_PER_S)
        modes = self._modes(BOTTOM_THICKNESS * self.thickness_m)[::3]  # only ever a wash: a third will do
        # No tool reaches it, only the top plate's chatter.
        untouched = replace(modes, profile=0 * modes.profile, decay_per_s=modes.decay_per_s + SEAT_PER_S)
        bottom = parts.resonator("bottom", untouched, muffle_per_s=CHOKE_PER_S, clamp_per_s=top.clamp_per_s)
        parts.rattle(
            Rattle(
                probe=top.modes.profile[:, -1] * np.cos(top.modes.phase),
                bite=np.ones(len(top.modes)),
                gap_m=0,
                gap_per_m=SIZZLE_GAP_PER_M,
                chatter=voicing.PLATE_CHATTER,
                sounds=(top, bottom),
            )
        )
        parts.stop("pedal", CLOSING, CHICK_SHARE)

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
                lifts_piece=True,
            ),
        )
