"""The instruments that a band is hired from, and which of them General MIDI's programs ask for."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from busk.instruments.piece import Compass
from busk.playing.band.compasses import compass_of
from busk.scene.layout import lay_out
from busk.scene.load import bundled_scenes, load_scene
from busk.scene.scene import Scene
from busk.scene.station import Station


class Floor(NamedTuple):
    """What a player and their instrument take up on the stage, as they are turned there."""

    left_m: float = 0.6  # from the player, towards -x
    right_m: float = 0.6
    behind_m: float = 0.5
    ahead_m: float = 0.8
    turn_deg: float = 0.0


_A_CHAIR = Floor()


@dataclass(frozen=True, kw_only=True)
class Instrument:
    name: str  # as a casting has it
    scene_name: str  # the bundled scene that has its player
    floor: Floor = _A_CHAIR
    is_at_the_back: bool = False

    @property
    def scene(self) -> Scene:
        return _scene(self.scene_name)

    @property
    def player(self) -> str:
        return next(iter(self.scene.players))

    @property
    def compass(self) -> Compass:
        return _compass(self.scene_name)


_scene = cache(load_scene)


@cache
def _compass(scene_name: str) -> Compass:
    return compass_of(lay_out(_scene(scene_name))[0])


def _instrument(name: str, scene_name: str = "", **others: object) -> tuple[str, Instrument]:
    return name, Instrument(name=name, scene_name=scene_name or name, **others)  # type: ignore[arg-type]


_BARS = Floor(1.3, 1.3, 0.5, 1.4)
# From the audience's left to their right, in each row.
ROSTER = dict(
    each
    for each in [
        _instrument("piano", floor=Floor(2.8, 0.6, 0.9, 0.9, turn_deg=90), is_at_the_back=True),
        _instrument("glockenspiel", floor=Floor(0.55, 0.55, 0.5, 1.0), is_at_the_back=True),
        _instrument("vibraphone", floor=Floor(0.8, 0.8, 0.5, 1.2), is_at_the_back=True),
        _instrument("marimba", floor=_BARS, is_at_the_back=True),
        _instrument("kit", floor=Floor(1.3, 1.3, 0.6, 1.5), is_at_the_back=True),
        _instrument("percussion", floor=Floor(1.1, 1.1, 0.6, 1.2), is_at_the_back=True),
        _instrument("congas", floor=Floor(0.6, 0.6, 0.5, 1.0), is_at_the_back=True),
        _instrument("timpani", floor=Floor(1.5, 1.4, 0.6, 1.4), is_at_the_back=True),
        _instrument("violin", "violinist"),
        _instrument("viola"),
        _instrument("mandolin", "mandolinist"),
        _instrument("guitar", floor=Floor(left_m=0.9)),
        _instrument("shaker"),
        _instrument("cello"),
        _instrument("double_bass", floor=Floor(0.7, 0.7)),
        _instrument("bass_guitar", floor=Floor(left_m=1.0)),
    ]
    if each[1].scene_name in bundled_scenes()
)
BOWED = ("violin", "viola", "cello", "double_bass")

# The programs, from 0, whose own instrument or its close kin is here.
OWN = {
    program: name
    for name, programs in {
        "piano": (*range(8), 46),
        "glockenspiel": (9, 10, 112),
        "vibraphone": (8, 11, 14),
        "marimba": (12, 13, 108, 113, 114, 115),
        "mandolin": (15, 104, 105, 106),
        "guitar": (*range(24, 32), 107),
        "double_bass": (32, 43),
        "bass_guitar": range(33, 40),
        "violin": (40, 110),
        "viola": (41,),
        "cello": (42,),
        "timpani": (47, 116, 117, 118),
    }.items()
    for program in programs
    if name in ROSTER
}
# How an instrument is set up for a program.
SET_UPS: dict[tuple[str, int], dict[str, object]] = {
    **{("guitar", program): {"electric": True} for program in (26, 27, 28)},
    ("guitar", 29): {"electric": True, "drive": 0.6},
    **{("guitar", program): {"electric": True, "drive": 0.9} for program in (30, 31, *range(80, 88))},
    ("marimba", 13): {"mallet_hardness": 0.95},  # a xylophone
    **{("vibraphone", program): {"motor_hz": 0.0, "mallet_hardness": 0.7} for program in (8, 14)},
    ("bass_guitar", 34): {"tool": "plectrum"},
}
SECTIONS = (44, 45, 48, 49, 50, 51)  # of strings, which are always given to strings
DYING = (55, 96, 98, 120, *range(121, 128))  # the others with no instrument here all hold their notes


def instrument_at(station: Station) -> Instrument | None:
    """The one that has most of its kinds of piece."""

    def shared(instrument: Instrument) -> int:
        kinds = {type(piece) for piece in instrument.scene.pieces.values()}
        return sum(type(placed.piece) in kinds for placed in station.pieces.values())

    return max(filter(shared, ROSTER.values()), key=shared, default=None)
