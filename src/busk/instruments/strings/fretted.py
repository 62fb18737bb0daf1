"""The mandolin's family. Sizes are usual ones, from memory; each loudness is fitted to the piano's."""

from typing import TYPE_CHECKING, Annotated, ClassVar, Literal

import numpy as np
from msgspec import Meta

from busk.core.decibels import NEPERS_IN_60_DB, gain_of
from busk.core.stringing import Stringing
from busk.core.units import SAMPLE_RATE_HZ, Array
from busk.instruments.piece import Share
from busk.instruments.strings import holds
from busk.instruments.strings.base import FourPitches, OpenPitch, Strung
from busk.instruments.strings.bowed import FINGERTIP
from busk.instruments.strings.holds import Hold

if TYPE_CHECKING:
    from busk.body.string_arms import ToolName
    from busk.physics.strings.kernels.tables import StringsModel

PLECTRUM = 3000.0, 0.4, 0.00005  # estimates, as for FINGERTIP
_BLADE_SLOPE = 0.25  # an estimate
_STEEL_PA = 2e11
_CLEAN_S_PER_M, _MOST_DRIVE_DB = 0.06, 48.0  # an amplifier's gain into its clipping; and how much more it has
_USUAL_M_S = 0.8  # of a string at its pickup. At this, turning up the drive leaves the loudness as it was
# Estimates of a cabinet's response with the tone controls set as usual, in dB by Hz; and where it ends.
_GUITAR_SPEAKER = {110: 3.0, 240: 1.0, 520: -4.0, 1100: -5.0, 2300: -4.0}, 3800.0
_BASS_SPEAKER = {48: 9.0, 100: 4.0, 220: -4.0, 480: -10.0, 1000: -12.0}, 2400.0


class Fretted(Strung, frozen=True, kw_only=True):
    SPACINGS_M: ClassVar[tuple[float, float]]  # between two courses, at the bridge and at the nut
    CORES_M: ClassVar[tuple[float, float]]  # the steel in the lowest string and the highest, across
    FRETS: ClassVar[int]
    PLUCK_SHARE: ClassVar[float]  # of the string, from the bridge
    DECAY_S: ClassVar[tuple[float, float]]  # by 60 dB: of the lowest partials, and of those at `TREBLE_HZ`
    TREBLE_HZ: ClassVar[float] = 4000.0
    STEPS: ClassVar[int] = 1

    tool: Literal["plectrum", "finger"] = "plectrum"

    def tools(self) -> tuple["ToolName | None", "ToolName"]:
        return None, self.tool

    def stringing(self) -> Stringing:
        sides = np.arange(len(self.tuning)) - (len(self.tuning) - 1) / 2
        bridge_m, nut_m = (np.outer(sides, (spacing_m, 0, 0)) for spacing_m in self.SPACINGS_M)
        return Stringing(
            pitches=self.tuning,
            length_m=self.length_m,
            highest=self.FRETS,
            is_fretted=True,
            bridge_m=bridge_m,
            nut_m=np.add(nut_m, (0, self.length_m, 0)),
            tool_m=self.PLUCK_SHARE * self.length_m,
            pluck_m=self.PLUCK_SHARE * self.length_m,
        )

    def inharmonicities(self) -> Array:
        """B of each open course. Only the core of a wound string resists bending."""
        cores_m, tensions_n = (
            np.linspace(*ends, len(self.tuning)) for ends in (self.CORES_M, self.TENSIONS_N)
        )
        return np.asarray(np.pi**3 * _STEEL_PA * cores_m**4 / (64 * tensions_n * self.length_m**2))

    def _model(self, modes: Array, cents: tuple[float, ...] = (0.0,)) -> "StringsModel":
        from busk.physics.strings.kernels.tables import Blade, Rosin, StringsModel

        wires, rate_hz = self._wires(self.STEPS, cents), self.STEPS * SAMPLE_RATE_HZ
        low_per_s, treble_per_s = NEPERS_IN_60_DB / (self.decay_scale * np.array(self.DECAY_S))
        wires["decay_per_s"] = low_per_s
        # A window of variance v takes w^2 v / 2 nepers from a wave of w radians a step.
        nepers = (treble_per_s - low_per_s) * wires["period"] / rate_hz
        wires["rounding"] = 2 * nepers / (2 * np.pi * self.TREBLE_HZ / rate_hz) ** 2
        wires["stiffness"] = np.repeat(self.inharmonicities(), len(cents))
        # The two strings of a pair already beat, and a second plane for each would double their cost.
        blade = Blade(*(PLECTRUM if self.tool == "plectrum" else FINGERTIP), _BLADE_SLOPE * (len(cents) == 1))
        modes = modes * [[1], [1], [gain_of(self.gain_db)]]
        return StringsModel(wires, self.STEPS, Rosin(*[0.0] * 7), blade, 0.0, 0.0, modes)

    def _amplified(
        self, speaker: tuple[dict[int, float], float], loudness: float, pickup: float, drive: float
    ) -> "StringsModel":
        from busk.instruments.strings.bodies import speaker_modes

        gain = _CLEAN_S_PER_M * gain_of(drive * _MOST_DRIVE_DB)
        levels_db = {float(hz): db for hz, db in speaker[0].items()}
        modes = speaker_modes(levels_db, speaker[1], loudness * np.hypot(1, gain * _USUAL_M_S) / gain)
        return self._model(modes)._replace(pickup=pickup, drive=gain)


class Mandolin(Fretted, frozen=True, kw_only=True, tag="mandolin"):
    PROGRAM, HOLD, TENSIONS_N = 25, holds.MANDOLIN, (100.0, 100.0)
    CORES_M = 0.36e-3, 0.28e-3
    SPACINGS_M, FRETS, PLUCK_SHARE, DECAY_S, STEPS = (0.01, 0.01), 17, 0.145, (3.2, 1.1), 2

    tuning: FourPitches = (55, 62, 69, 76)
    length_m: Annotated[float, Meta(ge=0.33, le=0.42)] = 0.35
    detuning_cents: Annotated[float, Meta(ge=0, le=40)] = 3.0  # between the two strings of a pair
    tremolo_s: Annotated[float, Meta(ge=0, le=60)] = 0.45  # a note this long is played tremolo; 0 for none

    def tremolo_from_s(self) -> float:
        return self.tremolo_s

    def pair_m(self) -> tuple[float, ...]:
        return -0.0013, 0.0013

    def compile(self) -> "StringsModel":
        from busk.instruments.strings.bodies import mandolin_modes

        return self._model(
            mandolin_modes(self.seed, 1.0, 0.28), (-self.detuning_cents / 2, self.detuning_cents / 2)
        )


class Guitar(Fretted, frozen=True, kw_only=True, tag="guitar"):
    PROGRAM, HOLD, TENSIONS_N = 25, holds.GUITAR, (115.0, 105.0)
    CORES_M = 0.46e-3, 0.3e-3
    SPACINGS_M, FRETS, PLUCK_SHARE, DECAY_S = (0.011, 0.0074), 20, 0.185, (5.5, 0.8)

    tuning: Annotated[tuple[OpenPitch, ...], Meta(min_length=4, max_length=7)] = (40, 45, 50, 55, 59, 64)
    length_m: Annotated[float, Meta(ge=0.58, le=0.7)] = 0.645
    electric: bool = False  # a solid body, heard through an amplifier
    drive: Share = 0.0  # of that amplifier: 0 is clean, 0.6 overdriven and 0.9 distorted

    def hold(self) -> Hold:
        return holds.ELECTRIC_GUITAR if self.electric else self.HOLD

    def pickup(self) -> float:
        return 0.11 if self.electric else 0.0

    def compile(self) -> "StringsModel":
        from busk.instruments.strings.bodies import mandolin_modes

        if self.electric:
            return self._amplified(_GUITAR_SPEAKER, 1.12, self.pickup(), self.drive)
        return self._model(mandolin_modes(self.seed, 2.05, 0.4))


class BassGuitar(Fretted, frozen=True, kw_only=True, tag="bass_guitar"):
    PROGRAM, HOLD, TENSIONS_N = 33, holds.BASS_GUITAR, (165.0, 195.0)
    CORES_M = 0.65e-3, 0.5e-3
    SPACINGS_M, FRETS, PLUCK_SHARE, DECAY_S, TREBLE_HZ = (0.019, 0.0105), 20, 0.21, (7.0, 0.7), 1500.0

    tuning: Annotated[tuple[OpenPitch, ...], Meta(min_length=4, max_length=6)] = (28, 33, 38, 43)
    length_m: Annotated[float, Meta(ge=0.76, le=0.89)] = 0.864
    tool: Literal["plectrum", "finger"] = "finger"
    drive: Share = 0.0

    def pickup(self) -> float:
        return 0.16

    def compile(self) -> "StringsModel":
        return self._amplified(_BASS_SPEAKER, 1.0, self.pickup(), self.drive)
