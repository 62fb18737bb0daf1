"""The package's folder, and the files that the build hook adds to it."""

from pathlib import Path

from busk.core.errors import BuskError

PACKAGE = Path(__file__).parents[1]


def read_built(name: str) -> bytes:
    path = PACKAGE / "_built" / name
    if not path.is_file():
        raise BuskError(
            f"{path} is missing: it is made when busk is installed. "
            "Install busk again, or run `python -m build_support` in its checkout."
        )
    return path.read_bytes()
