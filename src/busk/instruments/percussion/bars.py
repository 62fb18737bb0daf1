"""Keyboards of tuned bars: marimba, vibraphone and glockenspiel.

A keyboard's frame is at the middle of the seam between its two rows, level with the naturals' tops. The
ratios of the partials are the makers' usual ones (from memory of Fletcher and Rossing 1998, chapter 19).
Every other constant is an estimate, since no recording of a bar was measured.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, ClassVar

import numpy as np
from msgspec import Meta

from busk.core.pitch import hz_of
from busk.core.units import Vector
from busk.instruments.piece import Compass, Face, HitPoint, Piece, Position, Share
from busk.instruments.voicing import Damping, Trim
from busk.physics.bar import EVEN_RATIOS, bar_modes, contact_lasting
from busk.physics.parts import Parts

Span = tuple[float, float]  # at the lowest and the highest pitch of a make; by equal ratios in between
Reference = Annotated[float, Meta(ge=400, le=480)]

GAP_M = 0.008  # between neighbours, and between the rows
HARDNESS_RANGE = 5.0  # the softest mallet's contact is this many times as long as the hardest's
_ACCIDENTALS = (1, 3, 6, 8, 10)
_OFF_CENTRE = 0.07  # of its length: the very middle is a node of the second partial
_FROM_END, _LEAST_FROM_END_M = 0.08, 0.02  # a long accidental is struck at its near end, to spare the reach


@dataclass(frozen=True, kw_only=True, eq=False)
class Make:
    pitches: Span
    length_m: Span
    width_m: Span
    thickness_m: float
    density_kg_m3: float  # over the whole block, so less the arch that tunes it
    step_m: float  # of the accidentals over the naturals
    low_ratios: tuple[float, ...]  # of the partials. A short bar cannot be arched enough to keep them
    high_ratios: tuple[float, ...]
    cord_per_s: float  # each mode's decay rate is this, and its frequency over
    hz_per_decay: tuple[float, ...]  # its own one of these
    radiation: tuple[float, ...]  # of each mode, with no tube
    loudness: Span
    tube_gain: float  # of the fundamental through its tube, over the bar's own
    contact_s: Span  # of a medium mallet. A player would change mallets for so wide a range
    exponent: float
    head_radius_m: float
    is_end_struck: bool


class Bar(Piece, frozen=True, kw_only=True, tag="bar"):
    """One bar as the engine meets it. It lies along y, and `position_m` is in its keyboard's frame."""

    make: Make
    pitch: int
    frequency_hz: float
    mallet_hardness: float
    damping_per_s: float
    gain_db: float

    def graded(self, span: Span) -> float:
        return _graded(self.make, self.pitch, span)

    @property
    def length_m(self) -> float:
        return self.graded(self.make.length_m)

    @property
    def width_m(self) -> float:
        return self.graded(self.make.width_m)

    @property
    def is_accidental(self) -> bool:
        return self.pitch % 12 in _ACCIDENTALS

    @property
    def struck_m(self) -> float:
        """From its middle, away from the player."""
        if self.is_accidental and self.make.is_end_struck:
            return max(_FROM_END * self.length_m, _LEAST_FROM_END_M) - self.length_m / 2
        return _OFF_CENTRE * self.length_m * (-1 if self.is_accidental else 1)

    def face(self) -> Face:
        return Face(
            radii_m=np.array([0.0, math.hypot(self.length_m, self.width_m) / 2]),
            heights_m=np.zeros(2),
            rim_height_m=0.0,
            depth_m=self.make.thickness_m,
            tool_radius_m=self.make.head_radius_m,
            half_m=((self.width_m + GAP_M) / 2, self.length_m / 2),  # a mallet is too wide to fall between
        )

    def build(self, parts: Parts) -> None:
        make = self.make
        frequency_hz = self.frequency_hz * np.array(
            [self.graded(span) for span in zip(make.low_ratios, make.high_ratios, strict=True)]
        )
        modes = bar_modes(
            frequency_hz,
            make.cord_per_s + self.damping_per_s + frequency_hz / make.hz_per_decay,
            self.graded(make.loudness) * np.array(make.radiation),
            make.density_kg_m3 * self.length_m * self.width_m * make.thickness_m,
        )
        parts.resonator("bar", modes, muffle_per_s=32.0)  # a felt stops it in a fifth of a second
        contact_s = self.graded(make.contact_s) * HARDNESS_RANGE ** (0.5 - self.mallet_hardness)
        parts.surface("face", contact_lasting(contact_s, make.exponent, 0.2), self.length_m / 2, (0.0, 1.0))
        parts.pickup(self.gain_db)


class Keyboard(Piece, frozen=True, kw_only=True):
    MAKE: ClassVar[Make]
    PROGRAM: ClassVar[int]

    low_pitch: int
    high_pitch: int
    a4_hz: Reference = 440.0
    mallet_hardness: Share = 0.5
    tubes: bool = True
    damping_per_s: Damping = 0.0
    gain_db: Trim = 0.0

    def compass(self) -> Compass:
        return Compass(frozenset(range(self.low_pitch, self.high_pitch + 1)), voices=2, fastest_hz=13.0)

    def bars(self) -> dict[str, Bar]:
        """By the names of their hit points, from the lowest."""
        return {
            f"bar_{pitch}": Bar(
                position_m=place_m,
                make=self.MAKE,
                pitch=pitch,
                frequency_hz=hz_of(pitch, self.a4_hz),
                mallet_hardness=self.mallet_hardness,
                damping_per_s=self.damping_per_s,
                gain_db=self.gain_db,
            )
            for pitch, place_m in _places_m(self.MAKE, self.low_pitch, self.high_pitch).items()
        }

    def usual_hit_points(self) -> dict[str, HitPoint]:
        return {name: HitPoint(notes=(bar.pitch,)) for name, bar in self.bars().items()}

    def tip_at_contact_m(self, point: HitPoint) -> Vector:
        bar = self.bars()[f"bar_{point.notes[0]}"]
        x_m, y_m, z_m = bar.position_m
        return (x_m, y_m + bar.struck_m, z_m + self.MAKE.head_radius_m)


class Marimba(Keyboard, frozen=True, kw_only=True, tag="marimba"):
    PROGRAM: ClassVar[int] = 12
    MAKE: ClassVar[Make] = Make(
        pitches=(36, 96),
        length_m=(0.52, 0.19),
        width_m=(0.072, 0.040),
        thickness_m=0.022,
        density_kg_m3=750,
        step_m=0.018,
        low_ratios=(1, 4, 10.1, 19.4, 30.5),
        high_ratios=(1, 3.85, 8.2, 13.5, 19.5),
        cord_per_s=1.7,
        hz_per_decay=(100, 70, 65, 60, 60),
        radiation=(1, -2.6, 2.6, -2.0, 1.6),
        loudness=(4.2, 4.6),
        tube_gain=4.0,
        contact_s=(0.0030, 0.00034),
        exponent=2.2,
        head_radius_m=0.017,
        is_end_struck=True,
    )

    position_m: Position = (0.0, 0.69, 0.9)
    low_pitch: Annotated[int, Meta(ge=36, le=60)] = 36
    high_pitch: Annotated[int, Meta(ge=72, le=108)] = 96


class Vibraphone(Keyboard, frozen=True, kw_only=True, tag="vibraphone"):
    PROGRAM: ClassVar[int] = 11
    MAKE: ClassVar[Make] = Make(
        pitches=(53, 89),
        length_m=(0.38, 0.19),
        width_m=(0.057, 0.039),
        thickness_m=0.013,
        density_kg_m3=2200,
        step_m=0.0,
        low_ratios=(1, 4, 10, 18.2, 27.6),
        high_ratios=(1, 4, 8.6, 14.2, 20.4),
        cord_per_s=0.55,
        hz_per_decay=(900, 330, 260, 220, 200),
        radiation=(1, -2.4, 2.2, -1.6, 1.2),
        loudness=(3.0, 2.9),
        tube_gain=3.5,
        contact_s=(0.0011, 0.00038),
        exponent=2.0,
        head_radius_m=0.016,
        is_end_struck=True,
    )

    position_m: Position = (0.0, 0.68, 0.89)
    low_pitch: Annotated[int, Meta(ge=48, le=60)] = 53
    high_pitch: Annotated[int, Meta(ge=77, le=96)] = 89
    motor_hz: Annotated[float, Meta(ge=0, le=12)] = 4.5  # of the pulse; 0 stops the fans, open


class Glockenspiel(Keyboard, frozen=True, kw_only=True, tag="glockenspiel"):
    """Its steel bars are not arched, so their lengths and partials are an even bar's."""

    PROGRAM: ClassVar[int] = 9
    MAKE: ClassVar[Make] = Make(
        pitches=(77, 108),
        length_m=(0.26, 0.106),
        width_m=(0.032, 0.032),
        thickness_m=0.009,
        density_kg_m3=7850,
        step_m=0.012,
        low_ratios=tuple(EVEN_RATIOS),
        high_ratios=tuple(EVEN_RATIOS),
        cord_per_s=0.8,
        hz_per_decay=(2400, 700, 600, 500, 500),
        radiation=(1, -1.1, 0.9, -0.7, 0.5),
        loudness=(7.0, 6.0),
        tube_gain=0.8,
        contact_s=(0.00019, 0.00012),
        exponent=1.5,
        head_radius_m=0.012,
        is_end_struck=False,
    )

    position_m: Position = (0.0, 0.65, 0.92)
    low_pitch: Annotated[int, Meta(ge=72, le=84)] = 77
    high_pitch: Annotated[int, Meta(ge=96, le=112)] = 108


def _graded(make: Make, pitch: float, span: Span) -> float:
    low, high = make.pitches
    return float(span[0] * (span[1] / span[0]) ** ((pitch - low) / (high - low)))


@lru_cache(maxsize=16)
def _places_m(make: Make, low_pitch: int, high_pitch: int) -> dict[int, Vector]:
    """Of each bar's middle. Naturals lie side by side, and an accidental over the gap between two."""
    places_m, edge_m = {}, 0.0
    for pitch in range(low_pitch, high_pitch + 1):
        room_m = _graded(make, pitch, make.width_m) + GAP_M
        out_m = (_graded(make, pitch, make.length_m) + GAP_M) / 2
        if pitch % 12 in _ACCIDENTALS:
            places_m[pitch] = (edge_m, out_m, make.step_m)
        else:
            places_m[pitch], edge_m = (edge_m + room_m / 2, -out_m, 0.0), edge_m + room_m
    return {pitch: (x_m - edge_m / 2, y_m, z_m) for pitch, (x_m, y_m, z_m) in places_m.items()}
