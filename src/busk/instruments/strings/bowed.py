"""The violin's family. Sizes are usual ones, from memory; each loudness is fitted to the piano's."""

from typing import TYPE_CHECKING, Annotated, ClassVar

import numpy as np
from msgspec import Meta

from busk.core.decibels import NEPERS_IN_60_DB, gain_of
from busk.core.stringing import Stringing
from busk.core.units import SAMPLE_RATE_HZ
from busk.instruments.strings import holds
from busk.instruments.strings.base import FourPitches, Strung

if TYPE_CHECKING:
    from busk.body.string_arms import ToolName
    from busk.physics.strings.kernels.tables import StringsModel

VIOLIN_M = 0.328
BRIDGE_RADIUS_M, STRING_RAD, NUT_SPACING_M = 0.042, 0.27, 0.0055  # a violin's
BOW_SHARE, PLUCK_SHARE = 0.146, 0.27  # of the string, from the bridge
SHARP_CENTS = 6.0  # a bow flattens a note, and open strings are tuned under the bow
# These were fitted with the attack in `playing/strings/motion/bowing.py`, for clean starts.
STATIC_FRICTION, SLIDING_FRICTION, FALL_M_S = 0.8, 0.3, 0.04
TWIST, TWIST_PERIODS = 0.55, 0.22
ROUNDING = 0.009  # how far a corner spreads in one period of the open string, as a share of that
ROUGHNESS, GRAIN_M = 0.05, 1e-5  # fitted to the noise between the partials of recorded violins
FINGERTIP = 4000.0, 3.0, 0.0005  # estimates: stiffness in N/m, damping in N s/m, and the width of its edge


class Bowed(Strung, frozen=True, kw_only=True):
    NECK_SCALE: ClassVar[float]  # of the neck and the bridge, over a violin's; hands do not grow with it
    RIBS_M: ClassVar[float]
    HAIR_M: ClassVar[float]
    LOWER: ClassVar[float]  # a violin's air resonance, over its own
    LOUDNESS: ClassVar[float]
    DECAY_S: ClassVar[float]  # by 60 dB; an estimate
    HIGHEST: ClassVar[int] = 24
    PACE: ClassVar[float] = 1.0  # its bow's speed, over a violin's at the same dynamic

    pizzicato: bool = False  # pluck every note that is not marked arco

    def tools(self) -> tuple["ToolName | None", "ToolName"]:
        return "bow", "pizzicato"

    def stringing(self) -> Stringing:
        sides, radius_m = np.arange(4) - 1.5, BRIDGE_RADIUS_M * self.NECK_SCALE
        x_m, z_m = radius_m * np.sin(sides * STRING_RAD), radius_m * (np.cos(sides * STRING_RAD) - 1)
        return Stringing(
            pitches=self.tuning,
            length_m=self.length_m,
            highest=self.HIGHEST,
            is_fretted=False,
            bridge_m=np.column_stack([x_m, np.zeros(4), z_m]),
            nut_m=np.column_stack(
                [sides * NUT_SPACING_M * self.NECK_SCALE, np.full(4, self.length_m), z_m / 4]
            ),
            tool_m=BOW_SHARE * self.length_m,
            pluck_m=PLUCK_SHARE * self.length_m,
        )

    def compile(self) -> "StringsModel":
        from busk.instruments.strings.bodies import violin_modes
        from busk.physics.strings.kernels.tables import Blade, Rosin, StringsModel

        # Enough that the top note has 64 steps in a period, and so eight between the bow and the bridge.
        steps = int(
            np.clip(np.ceil(64 * self.pitch_hz(max(self.tuning) + self.HIGHEST) / SAMPLE_RATE_HZ), 2, 6)
        )
        wires = self._wires(steps, (SHARP_CENTS,))
        wires["decay_per_s"] = NEPERS_IN_60_DB / (self.DECAY_S * self.decay_scale)
        wires["rounding"] = (ROUNDING * wires["period"]) ** 2
        return StringsModel(
            wires=wires,
            steps=steps,
            rosin=Rosin(
                STATIC_FRICTION, SLIDING_FRICTION, FALL_M_S, ROUGHNESS, GRAIN_M, TWIST, TWIST_PERIODS
            ),
            blade=Blade(*FINGERTIP),
            pickup=0.0,
            drive=0.0,
            modes=violin_modes(self.seed, self.LOWER, self.LOUDNESS * gain_of(self.gain_db)),
        )


class Violin(Bowed, frozen=True, kw_only=True, tag="violin"):
    PROGRAM, HOLD, TENSIONS_N = 40, holds.VIOLIN, (42.0, 68.0)
    NECK_SCALE, RIBS_M, HAIR_M = 1.0, 0.031, 0.64
    LOWER, LOUDNESS, DECAY_S = 1.0, 0.27, 0.9

    tuning: FourPitches = (55, 62, 69, 76)
    length_m: Annotated[float, Meta(ge=0.28, le=0.35)] = VIOLIN_M


class Viola(Bowed, frozen=True, kw_only=True, tag="viola"):
    PROGRAM, HOLD, TENSIONS_N = 41, holds.VIOLA, (50.0, 72.0)
    NECK_SCALE, RIBS_M, HAIR_M = 1.07, 0.038, 0.63
    LOWER, LOUDNESS, DECAY_S = 1.22, 0.25, 1.1

    tuning: FourPitches = (48, 55, 62, 69)
    length_m: Annotated[float, Meta(ge=0.34, le=0.39)] = 0.37


class Cello(Bowed, frozen=True, kw_only=True, tag="cello"):
    PROGRAM, HOLD, TENSIONS_N = 42, holds.CELLO, (128.0, 160.0)
    NECK_SCALE, RIBS_M, HAIR_M = 1.42, 0.115, 0.6
    LOWER, LOUDNESS, DECAY_S = 2.75, 0.107, 2.0
    PACE = 0.8

    tuning: FourPitches = (36, 43, 50, 57)
    length_m: Annotated[float, Meta(ge=0.62, le=0.72)] = 0.69


class DoubleBass(Bowed, frozen=True, kw_only=True, tag="double_bass"):
    PROGRAM, HOLD, TENSIONS_N = 43, holds.DOUBLE_BASS, (290.0, 280.0)
    NECK_SCALE, RIBS_M, HAIR_M = 1.9, 0.17, 0.54
    LOWER, LOUDNESS, DECAY_S = 4.7, 0.038, 2.6
    HIGHEST, PACE = 22, 0.7

    tuning: FourPitches = (28, 33, 38, 43)
    length_m: Annotated[float, Meta(ge=0.96, le=1.08)] = 1.03
