"""A drummer's scene as the kit editor holds it, and what the drummer can reach on it."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from busk.core.errors import BuskError
from busk.core.kinds import kind_of
from busk.core.units import LIMBS, Limb
from busk.playing.sticking.reach import Reach
from busk.playing.sticking.routing import Router
from busk.scene.layout import lay_out
from busk.scene.load import load_scene
from busk.scene.parameters import show
from busk.scene.save import scene_toml
from busk.scene.scene import FORMAT_VERSION, Player, Scene
from busk.scene.station import Station, Target
from busk.score.score import Note
from busk.web.app.shelves import STARTERS
from busk.web.confine import confined_scene

Tables = dict[str, Any]  # those of a scene file

_PITCHES = {  # General MIDI's for each kind of piece, from the commonest
    "kick": (36, 35),
    "snare": (38, 40),
    "tom": (48, 45, 43, 47, 41, 50),
    "hihat": (42,),
    "ride": (51, 59),
    "crash": (49, 57),
    "splash": (55,),
    "china": (52,),
    "cowbell": (56,),
}
_POINT_PITCHES = {("hihat", "pedal"): 44, ("ride", "bell"): 53, ("snare", "cross"): 37}


class Kit(Struct, frozen=True):
    name: str
    tables: Tables

    def scene(self, folder: Path) -> Scene:
        lines = [f"version = {FORMAT_VERSION}", *_lines((), self.tables)]
        scene = confined_scene("\n".join(lines), self.name or "The kit", folder)
        if not is_kit(scene):
            raise BuskError(f"{scene.name}: a kit has one player, who is a drummer.")
        return scene


class Spot(Struct, frozen=True, rename="camel"):
    """A hit point, which is a row of the pattern editor."""

    name: str
    piece: str
    point: str
    at: tuple[float, float]
    touch: str
    pitch: int
    is_added: bool  # by the user, to those that its kind of piece has
    limbs: list[Limb]  # that reach it


class Survey(Struct, frozen=True):
    text: str  # the scene's file
    spots: list[Spot]


def is_kit(scene: Scene) -> bool:
    return [type(player) for player in scene.players.values()] == [Player]


def kit_of(scene: Scene, name: str) -> Kit:
    """With every key, so that the editor need know no defaults."""
    tables = {"players": scene.players, "pieces": scene.pieces, "listener": scene.listener}
    return Kit(name, msgspec.to_builtins(tables))


def starter(name: str) -> Kit:
    scene = load_scene("kit")
    kept = STARTERS[name] or scene.pieces
    return kit_of(replace(scene, pieces={key: scene.pieces[key] for key in kept}), name)


def survey(scene: Scene) -> Survey:
    (station,) = lay_out(scene)
    reach, router, spots = Reach(station), Router(station, "gm"), []
    for target in station.targets.values():
        piece = station.pieces[target.piece].piece
        if target.point != "cross_other":  # the hand, and not the writer, chooses between the two
            spots.append(
                Spot(
                    name=target.name,
                    piece=target.piece,
                    point=target.point,
                    at=piece.all_hit_points()[target.point].at,
                    touch=target.touch,
                    pitch=_pitch(station, router, target),
                    is_added=target.point not in piece.usual_hit_points(),
                    limbs=[limb for limb in LIMBS if reach.reaches(limb, target.name)],
                )
            )
    return Survey(scene_toml(scene), spots)


def _pitch(station: Station, router: Router, target: Target) -> int:
    """The number that leads to this piece, which is what another kit or a MIDI file will go by."""
    kind = kind_of(station.pieces[target.piece].piece)
    pitches = _PITCHES.get(kind, _PITCHES["crash"])
    routes = {pitch: router.route(Note(time_s=0, pitch=pitch, map="gm")).target for pitch in pitches}
    own = (pitch for pitch, found in routes.items() if found and found.piece == target.piece)
    return _POINT_PITCHES.get((kind, target.point)) or next(own, pitches[0])


def _lines(path: tuple[str, ...], tables: Tables) -> Iterator[str]:
    """TOML with dotted keys, so that a kit is checked by the very reader that checks a file."""
    for key, value in tables.items():
        if isinstance(value, dict) and value:
            yield from _lines((*path, key), value)
        elif value is not None:
            yield f"{'.'.join(map(show, (*path, key)))} = {show(value)}"
