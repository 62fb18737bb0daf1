"""The sources that some paths stand for, and a name for each that no other has."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path, PurePosixPath

from busk.api.opening.sniffing import is_source
from busk.core.disk import files_below, is_file, is_folder, is_there, real
from busk.core.errors import BuskError

_SURE = {".mid", ".midi", ".kar", ".rmi", ".smf", ".musicxml", ".mxl", ".h2song", ".h2pattern", ".pattern"}
_SURE |= {".tab", ".c3d", ".trc", ".take"}
_POSSIBLE = {".csv", ".tsv", ".txt", ".xml", ".url"}  # a folder's index or read-me has these too
_HEAD_BYTES = 2**18
_WILD = re.compile(r"[*?\[]")


@dataclass(frozen=True, kw_only=True)
class Found:
    path: Path
    name: str  # what it would be called in the output folder: its subfolders and its stem, with /


@dataclass(kw_only=True)
class Finds:
    sources: list[Found] = field(default_factory=list)
    skipped: list[Path] = field(default_factory=list)  # text files that hold nothing to play


def find(paths: Sequence[str], output: Path) -> Finds:
    """Each file once, however often it is named. The output folder is not searched."""
    finds, seen = Finds(), set[Path]()
    for given in paths:
        for path, base, is_named in _files(given, output):
            if real(path) not in seen:
                seen.add(real(path))
                if is_named or _holds_music(path):
                    name = PurePosixPath(*path.relative_to(base).parent.parts, path.stem)
                    finds.sources.append(Found(path=path, name=str(name).replace("../", "")))
                elif path.suffix.lower() in _POSSIBLE:
                    finds.skipped.append(path)
    if not finds.sources:
        raise BuskError(
            f"{', '.join(paths[:3])}: there is nothing to play here. Give MIDI, MusicXML or other scores, "
            "or folders of them."
        )
    return finds


def _files(given: str, output: Path) -> Iterator[tuple[Path, Path, bool]]:
    """Each with the folder that its name starts from, and whether it was asked for by name."""
    path = Path(given)
    if is_folder(path):
        yield from ((each, path, False) for each in files_below(path, but=output))
    elif os.path.lexists(path) or not _WILD.search(given):
        yield path, path.parent, True  # one that is missing fails in its turn, and the rest go on
    else:
        base = Path(*takewhile(lambda part: not _WILD.search(part), path.parts))
        matches = sorted(map(Path, glob.glob(given, recursive=True)))  # noqa: PTH207 (it may be absolute)
        if not matches:
            raise BuskError(f"{given}: no file matches this pattern. Check the folder and the extension.")
        is_apart = real(output) != real(base)
        for match in matches:
            if not (is_apart and real(match).is_relative_to(real(output))):
                yield from (
                    (each, base, False)
                    for each in (files_below(match, but=output) if is_folder(match) else [match])
                )


def _holds_music(path: Path) -> bool:
    if path.suffix.lower() in _POSSIBLE and is_file(path):
        with suppress(OSError), path.open("rb") as file:
            return is_source(file.read(_HEAD_BYTES))
        return True  # playing it will say why it cannot be read
    return path.suffix.lower() in _SURE and (is_file(path) or not is_there(path))


class Names:
    """Hands out names that differ even on a disk that ignores case. A source keeps the one that it had."""

    def __init__(self, earlier: dict[str, str]) -> None:
        self._names = dict(earlier)  # by the source's real path
        self._taken = {"manifest", *(name.casefold() for name in earlier.values())}
        self._next: dict[str, int] = {}

    def of(self, source: Found) -> str:
        place = str(real(source.path))
        if place not in self._names:
            name, key = source.name, source.name.casefold()
            while name.casefold() in self._taken:
                self._next[key] = self._next.get(key, 1) + 1
                name = f"{source.name}-{self._next[key]}"
            self._names[place] = name
            self._taken.add(name.casefold())
        return self._names[place]
