"""The files that the build hook adds to the package."""

from importlib.resources import files

from busk.core.errors import BuskError


def read_built(name: str) -> bytes:
    path = files("busk") / "_built" / name
    if not path.is_file():
        raise BuskError(
            f"{path} is missing: it is made when busk is installed. "
            "Install busk again, or run `python -m build_support` in its checkout."
        )
    return path.read_bytes()
