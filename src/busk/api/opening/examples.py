"""What a scene plays when it is given no source."""

from pathlib import Path

from busk.api.opening.usual_scene import MUSICIANS, USUAL_SCENE
from busk.core.errors import BuskError
from busk.core.kinds import kind_of
from busk.instruments.percussion import Keyboard
from busk.instruments.strings import Strung
from busk.scene.load import bundled_scenes
from busk.scene.scene import Percussionist, Pianist, Scene, ShakerPlayer, Timpanist
from busk.score.read import EXAMPLES

_SCENES_OF_PLAYERS: dict[type, str] = {
    Timpanist: "timpani",
    Pianist: "piano",
    Percussionist: "percussion",
    ShakerPlayer: "shaker",
}


def example_path(scene: Scene) -> Path:
    """A bundled scene's own example, or else that of the scene's kind of instrument."""
    kinds = [kind_of(instrument) for instrument in scene.handheld.values()]
    strung = [kind_of(each) for each in scene.pieces.values() if isinstance(each, Strung | Keyboard)]
    kinds += [MUSICIANS.get(kind, kind) for kind in strung[:1]]
    for name in (
        scene.name if scene.casting is None else "band",
        *(kinds or [_SCENES_OF_PLAYERS.get(type(next(iter(scene.players.values()), None)), USUAL_SCENE)]),
    ):
        if name in bundled_scenes():
            return next(EXAMPLES.glob(f"{name}.*"))
    raise BuskError(
        f"{scene.name}: this instrument has no example. Name a CSV file of the hand's path; "
        f"`busk list {scene.name}` shows its columns."
    )


def example_suffix(scene: Scene) -> str:
    return ".csv" if scene.handheld else example_path(scene).suffix
