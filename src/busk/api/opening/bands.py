"""A band's scene, made whole for a score."""

from dataclasses import replace

from busk.core.words import plural
from busk.playing.band.casting import cast, casting_lines, stray_lines
from busk.scene.load import parse_scene
from busk.scene.save import scene_toml
from busk.scene.scene import Scene
from busk.score.programs import is_drums_name, program_named
from busk.score.read import parse_score
from busk.score.score import Score


def read_for_a_band(data: bytes, name: str) -> Score:
    """A note table has no programs, so its parts' names stand for them."""
    score = parse_score(data, name, lambda part: "auto" if is_drums_name(part) else "pitched")
    parts = {note.part for note in score.notes if note.map == "pitched"}
    return replace(
        score, programs={part: program_named(part) or 0 for part in sorted(parts)} | score.programs
    )


def with_players(scene: Scene, score: Score) -> tuple[Scene, list[str]]:
    """The scene, and what to tell the user of it."""
    whole = cast(scene, score)
    whole = parse_scene(scene_toml(whole), scene.name, scene.deferred, is_cast=True)
    n_players = len(whole.players)
    cure = f"edit {scene.name}" if scene.casting else "busk plan SOURCE -o band.toml"
    heading = f"Cast {n_players} {plural('player', n_players)}. To choose others: {cure}"
    return whole, [*stray_lines(scene, score), heading, *casting_lines(whole)]
