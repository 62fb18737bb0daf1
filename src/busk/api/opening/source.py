"""What is to be played, and on what: a source is read, and meets its scene."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from busk.api.arguments import FilePath
from busk.api.opening.examples import example_path
from busk.api.opening.sniffing import (
    HEAD_CHARS,
    head_of,
    is_for_a_musician,
    is_link,
    is_score_file,
    kinds_that_follow,
    score_columns,
)
from busk.api.opening.usual_scene import MUSICIANS, USUAL_SCENE, scene_for
from busk.capture.read import is_capture
from busk.core.disk import is_there
from busk.core.errors import BuskError
from busk.core.file_kinds import check_kind
from busk.core.text import printable, read_bytes
from busk.scene.load import bundled_scenes, load_scene, scene_path
from busk.scene.objects import Scorebook
from busk.scene.scene import Scene, Timpanist
from busk.score.patterns.groovescribe import has_link, link_title
from busk.score.read import EXAMPLES, parse_score
from busk.score.score import MOST_MEGABYTES, Score

_LONGEST_TITLE = 60


@dataclass(frozen=True, kw_only=True)
class Source:
    """A score with a drummer's scene, or a path with a scene that follows a hand."""

    name: str
    data: bytes
    scene: Scene
    remarks: list[str]
    is_capture: bool = False  # of mallets, for a timpanist to follow
    score: Score | None = None  # as a drummer reads it, if it had to be read to choose the scene


def open_source(
    source: FilePath | None, on: FilePath | None, overrides: Mapping[str, object] | None, *, is_drums: bool
) -> Source:
    """`is_drums` if the user has said that its notes are a drum kit's."""
    if source is None:
        scene = load_scene(_scene_name(on), overrides)
        if book := scene.objects.get(scene.open_book):
            assert isinstance(book, Scorebook)
            return source_of(
                source_name(book.file), _read(Path(book.file)), scene, overrides, is_drums=is_drums
            )
        return _staged(Source(name="example", data=example_path(scene).read_bytes(), scene=scene, remarks=[]))
    has_musician = on in MUSICIANS  # then the source says which scene the overrides are for
    named = None if on is None else load_scene(_scene_name(on), None if has_musician else overrides)
    name, data = source_name(source), _read_link(source) if is_link(source) else _read(Path(source))
    if named and has_musician and not is_for_a_musician(data, named):
        named = load_scene(named.name, overrides)
    return source_of(name, data, named, overrides, is_drums=is_drums)


def source_of(
    name: str, data: bytes, named: Scene | None, overrides: Mapping[str, object] | None, *, is_drums: bool
) -> Source:
    """With no scene `named`, the data choose one, and `overrides` are applied to that."""
    if not is_score_file(data):  # a web page may hold a tab
        check_kind(data, name, "a score", "a capture")
    has_timpani = named is not None and any(isinstance(each, Timpanist) for each in named.players.values())
    if not is_score_file(data) and not score_columns(head_of(data)) and is_capture(data, or_path=has_timpani):
        if named is not None and not has_timpani:
            raise BuskError(
                f"{name} is a capture of mallets, and {named.name} has no timpani. Play it --on timpani."
            )
        remarks = [] if named else ["Chose the scene timpani; --on names another."]
        return Source(
            name=name,
            data=b"",
            scene=named or load_scene("timpani", overrides),
            remarks=remarks,
            is_capture=True,
        )
    if named is not None and named.name in MUSICIANS and is_for_a_musician(data, named):
        named = load_scene(MUSICIANS[named.name], overrides)
    if named is not None:
        _check_suits(data, name, named)
        return _staged(Source(name=name, data=data, scene=named, remarks=[]))
    if len(kinds := kinds_that_follow(data) or [USUAL_SCENE]) > 1:
        raise BuskError(f"{name} is a hand's path that would suit several instruments. {_choose(kinds)}")
    kind, score = kinds[0], parse_score(data, name) if kinds == [USUAL_SCENE] else None
    if score and not is_drums:
        kind = scene_for(score, is_table=(is_table := not is_score_file(data)))
        score = None if is_table and kind != USUAL_SCENE else score  # its numbers mean something else there
    remarks = [f"Chose the scene {kind}; --on names another."]
    return _staged(
        Source(name=name, data=data, scene=load_scene(kind, overrides), remarks=remarks, score=score)
    )


def _staged(source: Source) -> Source:
    """A band is hired for its score."""
    if source.scene.casting is None:
        return source
    from busk.api.opening.bands import read_for_a_band, with_players

    score = (
        source.score if source.score and source.score.programs else read_for_a_band(source.data, source.name)
    )
    scene, remarks = with_players(source.scene, score)
    return replace(source, scene=scene, score=score, remarks=[*source.remarks, *remarks])


def source_name(source: FilePath) -> str:
    """A link goes by its title, kept to what is safe in a file's name."""
    if not is_link(source):
        return str(Path(source))
    return "-".join(re.findall(r"\w+", link_title(os.fspath(source))[:_LONGEST_TITLE])) or "groove"


def input_paths(source: FilePath | None, on: FilePath | None) -> tuple[Path, ...]:
    """The files that no output may replace."""
    sources = EXAMPLES.iterdir() if source is None else [] if is_link(source) else [Path(source)]
    return *sources, scene_path(_scene_name(on))


def _read_link(source: FilePath) -> bytes:
    if not has_link(text := os.fspath(source)):
        raise BuskError(
            f"{printable(text, most=80)}: this link holds no groove, and busk fetches nothing. Give the full "
            "GrooveScribe link, in quotes and not shortened; or download the file and name that."
        )
    return text.encode(errors="replace")


def _read(path: Path) -> bytes:
    """Of a capture too large for a score, only the start."""
    if str(path) in bundled_scenes() and not is_there(path):
        raise BuskError(f"{path}: there is no such file, but it is a scene. Write it as --on {path}.")
    with suppress(OSError):
        if path.stat().st_size > MOST_MEGABYTES * 1e6:
            with path.open("rb") as file:
                if is_capture(head := file.read(HEAD_CHARS)):
                    return head
    return read_bytes(path, limit_mb=MOST_MEGABYTES)


def _scene_name(on: FilePath | None) -> str | Path:
    return USUAL_SCENE if on is None else on if isinstance(on, str) else Path(on)


def _check_suits(data: bytes, name: str, scene: Scene) -> None:
    head = head_of(data)
    for key in scene.handheld:
        if is_for_a_musician(data, scene):
            raise BuskError(
                f"{name} is a score, and {key} follows a hand's path and not notes. Play it --on kit, or "
                f"write a path: `busk list {scene.name} -o my.csv` gives one to start from."
            )
    if not scene.handheld and not score_columns(head) and (kinds := kinds_that_follow(data)):
        raise BuskError(f"{name} is a hand's path, and {scene.name} needs a score. {_choose(kinds)}")


def _choose(kinds: list[str]) -> str:
    return f"Play it with {' or '.join(f'--on {kind}' for kind in kinds)}."
