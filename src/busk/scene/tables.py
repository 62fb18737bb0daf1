"""A scene as TOML gives it, before any value is checked."""

from typing import Any

from busk.core.errors import BuskError
from busk.core.text import printable
from busk.scene.parameters import show

Tables = dict[str, Any]


def as_table(value: object, place: str) -> Tables:
    if not isinstance(value, dict):
        raise BuskError(
            f"{place} is {printable(show(value), most=60)}. Make it a table, under a heading in [ ]."
        )
    return value


def as_tables(value: object, place: str) -> dict[str, Tables]:
    return {
        key: as_table(table, f"{place}.{printable(key)}") for key, table in as_table(value, place).items()
    }
