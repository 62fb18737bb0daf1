"""The `kind` of a scene's table, which is the tag of the class that it is read into."""

from typing import TypeVar

from msgspec import Struct

_Table = TypeVar("_Table", bound=Struct)


def kind_of(table: Struct | type[Struct]) -> str:
    return str(table.__struct_config__.tag)


def by_kind(*classes: type[_Table]) -> dict[str, type[_Table]]:
    return {kind_of(each): each for each in classes}
