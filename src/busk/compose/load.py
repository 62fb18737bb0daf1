"""Any model file, as a network."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from busk.compose import library
from busk.compose.flattening import flatten
from busk.compose.mdl import read_mdl
from busk.compose.reading import Reader
from busk.compose.table import MdlFile
from busk.network.network import Network


def locate(name: str | Path) -> Path:
    """The file of that name; or, for a bare name that no file here has, that model of the library."""
    path = Path(name)
    is_bare = path.name == str(path) and not path.suffix
    return library.find(str(name), Path(), str(name)) if is_bare else path


def load_network(
    path: str | Path,
    *,
    dialect: Any = None,
    rate_hz: float | None = None,
    overrides: Mapping[str, Any] | None = None,
    check: Callable[[Path], None] = lambda _: None,
) -> Network:
    """A `.model` or an `.mdl` file, by its content. Only the second has a dialect.

    `check` is shown each file before it is read, its parts' too.
    """
    source = Reader(check).file(locate(path))
    if isinstance(source, MdlFile):
        return read_mdl(source.text, str(source.path), dialect=dialect, rate_hz=rate_hz, overrides=overrides)
    network = flatten(source, rate_hz, overrides)
    if dialect:
        network.remarks.append(f"--dialect is ignored: {network.name} is not an .mdl file.")
    return network
