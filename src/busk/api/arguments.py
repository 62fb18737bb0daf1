"""The arguments that `plan`, `play`, `analyze` and `save` share, checked before any work is done."""

import math
from collections.abc import Mapping, Sequence
from numbers import Real
from os import PathLike, fspath
from pathlib import Path

from busk.capture.choice import MalletChoice
from busk.core.disk import at_home
from busk.core.errors import BuskError, suggest
from busk.core.text import printable
from busk.core.units import Vector
from busk.scene.overrides import EVERY_PLAYER
from busk.scene.scene import Scene, Timpanist

FilePath = str | PathLike[str]
Markers = str | Sequence[str]
TipOffset = float | Sequence[float] | None  # along the shaft, or in the mallet's three axes


def mallet_choice(
    markers: Markers, tip_offset_m: TipOffset, up: str | None, impacts: FilePath | None, rate_hz: float | None
) -> MalletChoice:
    if impacts is not None:
        check_path("impacts", impacts, "Give a file's name")
    return MalletChoice(
        markers=(markers,) if isinstance(markers, str) else tuple(map(str, markers)),
        tip_offset_m=_offset_m(tip_offset_m),
        up=up,
        impacts=None if impacts is None else Path(at_home(impacts)),
        rate_hz=rate_hz,
    )


def _offset_m(given: TipOffset) -> Vector | None:
    if given is None:
        return None
    try:
        x, y, z = map(float, (given, 0, 0) if isinstance(given, int | float) else given)
    except (TypeError, ValueError):
        raise BuskError(
            f"--tip-offset is {given!r}. Give metres along the shaft, or three numbers."
        ) from None
    return x, y, z


def check_number(flag: str, value: object, low: float, high: float) -> None:
    if not (isinstance(value, Real) and low <= float(value) <= high):
        raise BuskError(
            f"{flag} is {value!r}. Give a number from {low:g} {'up' if high == math.inf else f'to {high:g}'}."
        )


def check_word(flag: str, value: object, choices: Sequence[str]) -> None:
    if value not in choices:
        raise BuskError(f'{flag} is "{value}". {suggest(str(value), choices)}')


def check_mapping(mapping: object, scene: Scene) -> None:
    if mapping is not None and not callable(mapping):
        raise BuskError(
            f"mapping is {printable(repr(mapping), most=60)}. Give a function of one blow; or put "
            'expressions in overrides, as {"timpanist.mapping.gain_db": "-speed_m_s"}.'
        )
    if mapping is not None and not any(isinstance(player, Timpanist) for player in scene.players.values()):
        raise BuskError(f'{scene.name} has no timpani, and a mapping is only for those. Play on="timpani".')


def check_progress(progress: object) -> None:
    if progress is not None and not callable(progress):
        raise BuskError(
            f"progress is {printable(repr(progress), most=60)}. Give a function that takes the share "
            "that is done, such as progress=print, or leave it out."
        )


def check_overrides(overrides: object) -> None:
    is_sound = isinstance(overrides, Mapping) and all(isinstance(key, str) for key in overrides)
    if overrides is not None and not is_sound:
        raise BuskError(
            f"overrides is {printable(repr(overrides), most=60)}. Give a dict from names to values, "
            'such as {"snare.tension_n_per_m": 3000}.'
        )


def check_path(what: str, value: object, cure: str) -> None:
    name = fspath(value) if isinstance(value, PathLike) else value
    if not isinstance(name, str) or "\0" in name:
        raise BuskError(f"{what} is {printable(repr(value), most=60)}, which is not a file's name. {cure}.")


def figure_overrides(figure: FilePath | None, bone_map: FilePath | None) -> dict[str, str]:
    from busk.body.figures.load import read_bone_map

    if figure is None:
        raise BuskError("--bone-map names a figure's bones, and there is no figure. Add --figure FILE.")
    check_path("figure", figure, 'Give a file, such as "anna.glb"')
    if bone_map is not None:
        check_path("bone_map", bone_map, 'Give a file, such as "bones.toml"')
    bones = {} if bone_map is None else read_bone_map(Path(bone_map))
    own = {"figure": fspath(figure)} | {f"bones.{bone}": name for bone, name in bones.items()}
    return {f"{EVERY_PLAYER}.{key}": value for key, value in own.items()}
