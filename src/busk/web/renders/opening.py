"""A work, read and planned."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import msgspec

from busk.api.commands import play
from busk.api.making import play_opened
from busk.api.opening.examples import example_path
from busk.api.opening.request import Request
from busk.api.opening.sniffing import is_take_file
from busk.api.opening.source import Source, open_source, source_of
from busk.api.take import Take
from busk.core.errors import BuskError
from busk.core.techniques import MALLET_STROKES
from busk.core.text import printable, read_bytes
from busk.export.lesson import note_key
from busk.playing.planner import usual_map
from busk.scene.layout import lay_out
from busk.scene.load import FILE_KEYS, bundled_scenes, scene_path
from busk.scene.scene import Scene
from busk.score.patterns.pattern_file import read_pattern
from busk.score.patterns.read import pattern_reader
from busk.score.read import parse_score
from busk.score.score import MOST_MEGABYTES, Note, Score
from busk.web.confine import confined_scene, inside
from busk.web.renders.work import NoteEdit, Work

LEAD_IN_S = 0.5  # time for the first stroke to be seen


@dataclass(frozen=True, kw_only=True)
class Opened:
    name: str
    request: Request
    source: Source | None  # none for a take of live play

    @property
    def has_notes(self) -> bool:
        """Else it can only be played whole."""
        return self.source is not None and not (self.source.is_capture or self.source.scene.handheld)

    def play(
        self, lead_in_s: float, speed: float = 1.0, progress: Callable[[float], None] | None = None
    ) -> Take:
        if self.source is None:
            return play(self.request.source, progress=progress)
        with named(self.request.source, self.name):
            return play_opened(replace(self.request, speed=speed), self.source, lead_in_s, progress=progress)


@contextmanager
def named(path: object, name: str) -> Iterator[None]:
    """The user knows a file by its name, and not by where the library put it."""
    try:
        yield
    except BuskError as error:
        raise BuskError(str(error).replace(str(path), name) if path else str(error)) from None


def open_work(work: Work, folder: Path) -> Opened:
    name, path = printable(work.name, most=120), None if work.file is None else inside(folder, work.file)
    request = Request(source=path, on=None, from_s=0.0, to_s=None, speed=1.0, drum_map=None, overrides=None)
    if is_take_file(path):
        return Opened(name=name, request=request, source=None)
    with named(path, name):
        source = _source(work, name, path, folder)
    if not (source.is_capture or source.scene.handheld):
        source = replace(source, name=name, score=_edited(_score(source, name), work.edits))
    return Opened(name=name, request=request, source=source)


def open_file(path: Path) -> Source:
    """The last is kept, since the app opens a file and then plays it, and a band takes seconds to cast."""
    return _open_file(path, path.stat().st_mtime_ns if path.is_file() else 0)


@lru_cache(maxsize=1)
def _open_file(path: Path, _changed_ns: int) -> Source:
    return open_source(path, None, None, is_drums=False)


def _source(work: Work, name: str, path: Path | None, folder: Path) -> Source:
    for key in work.overrides:
        if key.strip().rpartition(".")[2] in FILE_KEYS:
            raise BuskError(f'"{printable(key, most=60)}" names a file, which only a kit may. Put it there.')
    scene = None if work.scene is None else _scene(work, work.scene, folder)
    if path is not None:
        if scene is None:
            return (
                open_source(path, None, work.overrides, is_drums=False) if work.overrides else open_file(path)
            )
        data = read_bytes(path, limit_mb=MOST_MEGABYTES)
        return source_of(str(path), data, scene, None, is_drums=False)
    if work.text is None:
        scene = scene or _scene(work, "kit", folder)
        return source_of(name, example_path(scene).read_bytes(), scene, None, is_drums=False)
    source = source_of(name, work.text.encode(errors="replace"), scene, work.overrides, is_drums=False)
    if source.is_capture:
        raise BuskError(
            f"{name} is a capture of mallets, which is read from a file. Drop the file into the app."
        )
    return source


def _scene(work: Work, text: str, folder: Path) -> Scene:
    if text in bundled_scenes():
        return confined_scene(scene_path(text).read_text("utf-8"), text, folder, work.overrides)
    return confined_scene(text, "the kit", folder, work.overrides)


def _score(source: Source, name: str) -> Score:
    """A pattern that has no notes yet is still bars of silence, on a kit."""
    if source.score:
        return replace(source.score, name=name)
    if pattern_reader(source.data) is read_pattern:
        return read_pattern(source.data, name)
    return parse_score(source.data, name, usual_map(lay_out(source.scene)))


def _edited(score: Score, edits: dict[str, NoteEdit]) -> Score:
    if not edits:
        return score
    notes = [_bound(note, edit) if (edit := edits.get(note_key(note))) else note for note in score.notes]
    return replace(score, notes=notes)


def _bound(note: Note, edit: NoteEdit) -> Note:
    """A finger that was written for one hand does not follow its note to the other."""
    words = note.articulations
    if edit.stroke:
        words = (*(word for word in words if word not in MALLET_STROKES), edit.stroke)
    return msgspec.structs.replace(
        note,
        limb=edit.limb or note.limb,
        finger=edit.finger or (None if edit.limb else note.finger),
        grip=edit.grip or note.grip,
        spot=edit.spot or note.spot,
        articulations=words,
    )
