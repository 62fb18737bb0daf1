"""The writers of what is seen. Each imports its libraries only when it is used."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING

from busk.core.disk import is_file
from busk.core.errors import BuskError
from busk.export.delivery import Delivery
from busk.export.files import Writer
from busk.export.stems import stem_paths

if TYPE_CHECKING:
    from busk.engine.recording import Recording

BLENDER = ".blender.py"  # a whole ending, so that a slip cannot overwrite a script of the user's own
SEEN_FORMATS = (".png", ".mp4", ".bvh", BLENDER)


def seen_writers(recording: "Recording", delivery: Delivery) -> dict[str, Writer]:
    return {
        ".glb": partial(_glb, recording, delivery),
        ".png": partial(_png, recording, delivery),
        ".mp4": partial(_mp4, recording, delivery),
        BLENDER: partial(_blender_script, recording, delivery),
    }


def bvh_paths(path: Path, recording: "Recording") -> dict[str, Path]:
    """By player. With several, each one's name is added to the file's."""
    players = [performance.station.name for performance in recording.performances]
    if len(players) == 1:
        return {players[0]: path}
    safe = stem_paths(Path(), players, [])
    return {player: path.with_stem(f"{path.stem}-{safe[player].stem}") for player in players}


def bvh_writers(path: Path, recording: "Recording", delivery: Delivery) -> dict[Path, Writer]:
    """A player who never comes on stage has no file."""
    from busk.export.bvh import USUAL_FPS, bvh_parts, skeleton_of
    from busk.export.stage import stage_of

    paths, writers = bvh_paths(path, recording), dict[Path, Writer]()
    roots, rate_hz = stage_of(recording) if paths else [], delivery.frame_rate_hz(USUAL_FPS)
    for player, own in paths.items():
        prefix = f"{player}_" if len(paths) > 1 else ""
        if root := skeleton_of(roots, prefix):
            writers[own] = partial(bvh_parts, root, prefix, recording.duration_s, rate_hz)
    if not writers:
        raise BuskError(f"{path}: a .bvh file holds a musician's body, and this take has none. Write a .glb.")
    return writers


def blender_remarks(path: Path) -> list[str]:
    """The script holds only markers, and finds the rest by its own name."""
    if not path.name.lower().endswith(BLENDER):
        return []
    beside = (path.with_name(path.name[: -len(BLENDER)] + suffix) for suffix in (".glb", ".wav"))
    if not (missing := [each for each in beside if not is_file(each)]):
        return []
    names, flags = " and ".join(map(str, missing)), " ".join(f"-o {quote(str(each))}" for each in missing)
    return [f"{path} holds only the frame rate and the markers. It looks for {names} too: add {flags}"]


def _glb(recording: "Recording", delivery: Delivery) -> bytes:
    from busk.export.glb import glb_bytes

    return glb_bytes(recording, delivery.frame_rate_hz(0) if delivery.fps else None)


def _png(recording: "Recording", delivery: Delivery) -> bytes:
    from busk.export.png import png_bytes

    return png_bytes(recording, delivery)


def _mp4(recording: "Recording", delivery: Delivery) -> Iterable[bytes]:
    from busk.export.mp4 import video_parts
    from busk.export.stage import stage_of

    return video_parts(stage_of(recording), recording.audio, delivery)


def _blender_script(recording: "Recording", delivery: Delivery) -> bytes:
    from busk.export.markers import USUAL_FPS, blender_script_bytes

    return blender_script_bytes(recording, recording.duration_s, delivery.frame_rate_hz(USUAL_FPS))
