"""Scenes from TOML files, with any values overridden."""

import dataclasses
from collections.abc import Callable, Mapping
from pathlib import Path

from busk.compose.library import SUFFIXES
from busk.core.disk import is_file
from busk.core.errors import BuskError, suggest
from busk.core.file_kinds import read_as
from busk.core.text import decode, printable
from busk.core.toml import TomlError, parse_toml
from busk.scene.assemble import assemble, usual_players
from busk.scene.overrides import override
from busk.scene.parameters import Typed, show
from busk.scene.scene import FORMAT_VERSION, Scene
from busk.scene.tables import Tables, as_table, as_tables

_BUNDLED = Path(__file__).parent / "bundled"
_MOST_MEGABYTES = 1
FILE_KEYS = ("file", "memory", "manner", "rules", "figure")
_SECTIONS = ("version", "players", "pieces", "objects", "avatar", "listener", "casting")


def bundled_scenes() -> list[str]:
    return sorted(path.stem for path in _BUNDLED.glob("*.toml"))


def scene_path(on: str | Path) -> Path:
    """The file of a bundled scene's name, or else the path itself."""
    if isinstance(on, str) and on in bundled_scenes():
        return _BUNDLED / f"{on}.toml"
    path = Path(on)
    if not path.suffix and not is_file(path):
        raise BuskError(
            f'There is no scene "{printable(str(on))}". {suggest(str(on), bundled_scenes())} '
            "Or name a .toml file."
        )
    return path


def load_scene(on: str | Path = "kit", overrides: Mapping[str, object] | None = None) -> Scene:
    """`overrides` has keys such as `snare.position_m`, and values of their type or as `--set` takes them."""
    text = decode(read_as("a scene", scene_path(on), limit_mb=_MOST_MEGABYTES))
    return parse_scene(text, str(on), overrides)


def parse_scene(
    text: str,
    name: str,
    overrides: Mapping[str, object] | None = None,
    *,
    is_cast: bool = False,
    is_stored: bool = False,
    vet: Callable[[str, str, str], None] | None = None,
) -> Scene:
    """Until a band `is_cast`, overrides for those who are not in it are put off.

    `vet` is told the owner, the key and the name of each file before it is read, and may refuse it.
    A scene that `is_stored` with its results is only drawn, so it needs no other package.
    """
    tables = _sections(text, name)
    _vet_files(tables, vet)
    scene = assemble(tables, name, name, is_stored=is_stored)
    if not overrides:
        return scene
    # The file was sound by itself, so any fault from here on is an override's.
    deferred = {}
    for key, value in overrides.items():
        owner, _, part = key.strip().partition(".")
        known = *tables["players"], *tables["pieces"], *tables["objects"], "avatar"
        if part == "kind" and owner not in (*known, "listener", "casting"):  # it makes a new object
            tables["objects"][owner] = {"kind": value}
        elif is_cast or "casting" not in tables or owner in known:
            override(tables, key, value, f"{name}, with --set")
        elif owner == "casting":
            tables["casting"][part] = (
                [each.strip() for each in value.split(",")] if isinstance(value, str) else value
            )
        else:
            deferred[key] = value
    _vet_files(tables, vet)
    return dataclasses.replace(assemble(tables, name, f"{name}, with --set"), deferred=deferred)


def _vet_files(tables: Tables, vet: Callable[[str, str, str], None] | None) -> None:
    for section in ("players", "pieces", "objects") if vet else ():
        for owner, table in tables[section].items():
            for key in FILE_KEYS:
                if vet and isinstance(file := table.get(key), str) and file:
                    vet(owner, key, file.strip().strip('"') if isinstance(file, Typed) else file)


def _sections(text: str, name: str) -> Tables:
    try:
        tables = parse_toml(text)
    except TomlError as error:
        raise BuskError(
            f"{name}: not a TOML scene: {error}. `busk list kit -o my.toml` writes one to copy."
        ) from None
    for key in tables:
        if key not in _SECTIONS:
            raise BuskError(
                f'{name}: a scene has no key "{printable(key, most=40)}". {suggest(key, _SECTIONS)}'
            )
    if "version" not in tables:
        raise BuskError(f"{name}: the version is missing. Make the first line: version = {FORMAT_VERSION}")
    if tables["version"] != FORMAT_VERSION:
        found = printable(show(tables["version"]), most=40)
        raise BuskError(
            f"{name}: version is {found}, and this busk reads the number {FORMAT_VERSION}. "
            "Correct it, or upgrade busk."
        )
    pieces = as_tables(tables.get("pieces", {}), f"{name}: pieces")
    objects = as_tables(tables.get("objects", {}), f"{name}: objects")
    is_empty_band = "casting" in tables and not pieces
    usual = {} if is_empty_band else usual_players(list(pieces.values()))
    players = as_tables(tables.get("players") or usual, f"{name}: players")
    for table in (*players.values(), *pieces.values(), *objects.values()):
        for key in FILE_KEYS:
            if isinstance(table.get(key), str):
                table[key] = _beside(Path(name).parent, table[key])
    return {
        "players": players,
        "pieces": pieces,
        "objects": objects,
        "avatar": as_table(tables.get("avatar", {}), f"{name}: avatar"),
        "listener": as_table(tables.get("listener", {}), f"{name}: listener"),
    } | ({"casting": as_table(tables["casting"], f"{name}: casting")} if "casting" in tables else {})


def _beside(folder: Path, file: str) -> str:
    """A file that a scene names, as it is found from here. One not in the scene's folder is left as it is."""
    paths = (folder / (file + suffix) for suffix in ("", *SUFFIXES))
    found = next(filter(is_file, paths), None)
    return file if found is None or folder == Path() else str(found.absolute())
