"""Everything that a take is made from, as bytes: to be kept in a `.take`, or sent to another machine."""

import atexit
import hashlib
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from msgspec import Struct, msgpack, structs

from busk.core.cache import cache_folder
from busk.core.drafts import working_folder
from busk.core.errors import BuskError
from busk.core.text import read_bytes
from busk.core.units import Vector
from busk.export.files import keeping, write_whole
from busk.instruments.plugin import Instrument
from busk.scene.fitting import own_figure
from busk.scene.load import FILE_KEYS, parse_scene
from busk.scene.save import scene_toml
from busk.scene.scene import Scene

Table = TypeVar("Table", bound=Struct)

MOST_FILE_MEGABYTES = 200
_LONGEST_NAME = 60


class PackedScene(Struct, frozen=True, kw_only=True):
    name: str
    toml: str
    files: dict[str, bytes] = {}  # that it names, by the names that it now has for them

    @classmethod
    def of(cls, scene: Scene) -> "PackedScene":
        files: dict[str, bytes] = {}
        known: dict[str, str] = {}  # by their paths

        def packed(table: Table) -> Table:
            names = {}
            for key in FILE_KEYS:
                if os.path.isfile(path := getattr(table, key, "")):  # noqa: PTH113 (it never raises)
                    names[key] = known.setdefault(path, f"{len(known)}-{plain_name(path)[-50:]}")
                    files[names[key]] = read_bytes(Path(path), limit_mb=MOST_FILE_MEGABYTES)
            if "figure" in names:
                files.update(own_figure(table).links)  # type: ignore[arg-type,union-attr]
            return structs.replace(table, **names)

        tables: dict[str, Any] = {
            section: {name: packed(table) for name, table in getattr(scene, section).items()}
            for section in ("players", "visitors", "pieces", "handheld", "objects")
        }
        return cls(name=scene.name, toml=scene_toml(replace(scene, **tables)), files=files)

    def path(self, folder: Path) -> Path:
        """Write it, and return where. It is written in `folder` unless it has files.

        A model or a figure is read again when the take is drawn, so those go to the cache and stay there.
        """
        if not self.files:
            return self._put(folder)
        name = hashlib.sha256(msgpack.encode(self)).hexdigest()[:32]
        try:
            return self._put(cache_folder() / "scenes" / name)
        except BuskError:
            with keeping("a scene"):
                return self._put(Path(_instead_of_the_cache().name, name))

    def _put(self, folder: Path) -> Path:
        for name, data in self.files.items():
            put(folder, name, data)
        return put(folder, "scene.toml", self.toml.encode())

    @classmethod
    def as_played(cls, scene: Scene) -> "PackedScene":
        """Other packages' kinds have their hit points spelled out, which `played` gives to stand-ins."""
        added = {
            name: structs.replace(piece, hit_points=piece.all_hit_points())
            for name, piece in scene.pieces.items()
            if isinstance(piece, Instrument)
        }
        return cls.of(replace(scene, pieces=scene.pieces | added))

    def played(self) -> Scene:
        place = str(self.path(Path())) if self.files else self.name
        return replace(parse_scene(self.toml, place, is_stored=True), name=self.name)


class Settings(Struct, frozen=True, kw_only=True):
    """The keywords of `busk.play` that are plain values."""

    from_s: float = 0.0
    to_s: float | None = None
    speed: float = 1.0
    lead_in_s: float = 1.0
    motion: str = "physical"
    drum_map: str | None = None
    markers: tuple[str, ...] = ()
    tip_offset_m: Vector | None = None
    up: str | None = None
    rate_hz: float | None = None
    stems: bool = False
    entrance: bool = False


class Parcel(Struct, frozen=True, kw_only=True):
    name: str  # the source's, for messages
    source: bytes
    scene: PackedScene | None  # with none, the source chooses
    on: str | None = None  # or a bundled scene's name
    impacts: bytes | None = None
    settings: Settings = Settings()

    @contextmanager
    def unpacked(self) -> Iterator["Unpacked"]:
        """An error raised meanwhile has the files' own names in it."""
        with working_folder() as name:
            folder = Path(name)
            source = put(folder / "source", self.name, self.source)
            arguments, names = {**structs.asdict(self.settings), "source": source}, {str(source): self.name}
            if self.on:
                arguments["on"] = self.on
            elif self.scene:
                arguments["on"] = self.scene.path(folder / "scene")
                names[str(arguments["on"])] = self.scene.name
            if self.impacts is not None:
                arguments["impacts"] = put(folder, "impacts.csv", self.impacts)
            unpacked = Unpacked(arguments, names)
            try:
                yield unpacked
            except BuskError as error:
                raise BuskError(unpacked.renamed(str(error))) from None


class Unpacked(Struct):
    arguments: dict[str, Any]  # of `busk.play`
    names: dict[str, str]  # from each file's path to the name that its owner knows

    def renamed(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self.renamed(each) for key, each in value.items()}
        if isinstance(value, list):
            return [self.renamed(each) for each in value]
        for path, name in self.names.items():
            value = value.replace(path, name) if isinstance(value, str) else value
        return value


@cache
def _instead_of_the_cache() -> "tempfile.TemporaryDirectory[str]":
    """It lasts as long as this process."""
    atexit.register((folder := working_folder()).cleanup)
    return folder


def plain_name(path: str) -> str:
    """Its last part, with nothing that could lead out of a folder."""
    return re.sub(r"[^\w. -]", "_", re.split(r"[/\\]", path)[-1])[-_LONGEST_NAME:].lstrip(". ") or "file"


def put(folder: Path, name: str, data: bytes) -> Path:
    path = folder / plain_name(name)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if not (path.exists() and path.read_bytes() == data):
            write_whole({path: lambda: data})
    except OSError as error:
        raise BuskError(
            f"{folder}: a working file cannot be written ({error.strerror}). Free some space, or set TMPDIR "
            "to a folder on another disk."
        ) from None
    return path
