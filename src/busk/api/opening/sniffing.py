"""What a source is, told from its content and not its name."""

import os
import re
from contextlib import suppress
from pathlib import Path

from busk.api.arguments import FilePath
from busk.capture.read import is_capture
from busk.core.errors import BuskError
from busk.core.text import decode
from busk.instruments.handheld import HANDHELD, handheld_kind
from busk.live.take_format import SIGNATURE
from busk.scene.load import bundled_scenes
from busk.scene.scene import Scene
from busk.score.musicxml.document import is_musicxml
from busk.score.path_table import columns_named, find_path_header
from busk.score.patterns.groovescribe import has_link
from busk.score.patterns.read import pattern_reader
from busk.score.smf import is_midi
from busk.score.table import find_note_header, note_columns_named

HEAD_CHARS = 2**16  # a table's header is within this


def is_source(head: bytes) -> bool:
    """Whether a file that starts so is meant to be played, however faulty it may be."""
    try:
        return bool(
            is_score_file(head) or score_columns(head_of(head)) or is_capture(head) or kinds_that_follow(head)
        )
    except BuskError:
        return True


def is_take_file(source: FilePath | None) -> bool:
    """A pipe is left unread, since it could not be read again."""
    with suppress(OSError):
        if source is not None and Path(source).is_file():
            with Path(source).open("rb") as file:
                return file.read(len(SIGNATURE)) == SIGNATURE
    return False


def is_link(source: FilePath) -> bool:
    text = os.fspath(source)
    return bool(re.match(r"\s*https?:/", text, re.IGNORECASE) or has_link(text)) and not os.path.lexists(text)


def is_for_a_musician(data: bytes, scene: Scene) -> bool:
    """It is more like a score than like a path for the instrument of this scene, which follows a hand."""
    head, columns = head_of(data), next(iter(scene.handheld.values())).columns()
    header = find_path_header(head, columns)
    return is_score_file(data) or score_columns(head) > (len(columns_named(header, columns)) if header else 0)


def kinds_that_follow(data: bytes) -> list[str]:
    """The bundled instruments that know the most of a path's columns; none if it is more like a score."""
    head = head_of(data)
    notes, as_score = find_note_header(head), score_columns(head)
    if not head or (notes and as_score == len(notes.columns) - 1):  # with no need to load the instruments
        return []
    counts = {}
    for kind in sorted(HANDHELD.keys() & bundled_scenes()):
        columns = handheld_kind(kind)().columns()
        if header := find_path_header(head, columns):
            counts[kind] = len(columns_named(header, columns))
    most = max(counts.values(), default=0)
    return [kind for kind, count in counts.items() if count == most > as_score]


def score_columns(head: str) -> int:
    """How many of a note table's columns there are, besides the time; with no pitch it is not one."""
    header = find_note_header(head)
    named = note_columns_named(header) if header else []
    return len(set(named) - {"time_s"}) if "pitch" in named else 0


def is_score_file(data: bytes) -> bool:
    """Of a format that holds nothing but scores."""
    return is_midi(data) or is_musicxml(data) or pattern_reader(data) is not None


def head_of(data: bytes) -> str:
    return "" if is_score_file(data) else decode(data)[:HEAD_CHARS].replace("\0", "")
