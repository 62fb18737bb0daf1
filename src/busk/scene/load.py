"""Scenes from TOML files."""

import tomllib
from collections.abc import Mapping
from pathlib import Path

import msgspec

from busk.instruments import KINDS
from busk.scene.scene import Listener, Player, Scene


def load_scene(on: str | Path = "kit", overrides: Mapping[str, object] | None = None) -> Scene:
    path = Path(__file__).parent / "bundled" / "kit.toml" if on == "kit" else Path(on)
    data = tomllib.loads(path.read_text())
    for key, value in (overrides or {}).items():
        name, parameter = key.split(".")
        table = data["players"].get(name) or data["pieces"].get(name) or data.setdefault(name, {})
        table[parameter] = value
    return Scene(
        name=str(on),
        players=msgspec.convert(data["players"], dict[str, Player]),
        pieces={name: msgspec.convert(table, KINDS[table["kind"]]) for name, table in data["pieces"].items()},
        listener=msgspec.convert(data.get("listener", {}), Listener),
    )
