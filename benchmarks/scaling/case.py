"""One stage to be measured."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple


class Case(NamedTuple):
    size: int  # the usual one
    unit: str
    prepare: Callable[[int], Callable[[], object]]  # makes the input of a size, and returns the stage


def saved(name, content):
    """In the current folder, which is a temporary one."""
    (path := Path(name)).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path
