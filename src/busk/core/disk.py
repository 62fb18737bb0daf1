"""Looking at a user's path.

`Path`'s own methods raise for a name that is too long, a folder that may not be entered or a loop of links.
These answer no, and leave it to the reading or writing that follows to say why.
"""

import errno
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

from busk.core.errors import BuskError

_Given = TypeVar("_Given")

_CURES = {
    errno.ENAMETOOLONG: "Give a file's name, and not its content.",
    errno.ELOOP: "Mend the link, or name the file itself.",
    errno.ENOTDIR: "Check its name and its folder.",
}


def is_file(path: str | os.PathLike[str]) -> bool:
    return os.path.isfile(path)  # noqa: PTH113


def is_folder(path: str | os.PathLike[str]) -> bool:
    return os.path.isdir(path)  # noqa: PTH112


def is_there(path: str | os.PathLike[str]) -> bool:
    return os.path.exists(path)  # noqa: PTH110


def real(path: str | os.PathLike[str]) -> Path:
    """Absolute, and through every link."""
    return Path(os.path.realpath(path))


def at_home(path: _Given) -> _Given | str:
    """With a leading `~` expanded, as a shell would. Whatever is not such a path is given back as it is."""
    name = os.fspath(path) if isinstance(path, os.PathLike) else path
    is_homely = isinstance(name, str) and name.startswith("~") and "\0" not in name
    return os.path.expanduser(str(name)) if is_homely else path  # noqa: PTH111 (Path's raises for ~nobody)


def unreadable(path: Path, error: OSError) -> BuskError:
    if isinstance(error, FileNotFoundError):
        return BuskError(f"{path}: there is no such file. Check its name and its folder.")
    is_shut = error.errno == errno.EACCES and os.name != "nt"  # Windows says that of every folder
    why = "it is a folder" if is_folder(path) and not is_shut else error.strerror
    name = f"{str(path)[:40]!r}..." if error.errno == errno.ENAMETOOLONG else path
    cure = _CURES.get(error.errno or 0, "Name a file that you may read.")
    return BuskError(f"{name}: cannot be read ({why}). {cure}")


def check_found(path: Path) -> None:
    """Of a file or a folder, which is left unopened, since it may be a pipe."""
    try:
        path.stat()
    except OSError as error:
        raise unreadable(path, error) from None


def files_below(folder: Path, *, but: Path | None = None) -> Iterator[Path]:
    """Those that are not hidden, nor in the subfolder `but`, nor in one that may not be listed."""

    def refuse(error: OSError) -> None:
        if Path(error.filename) == folder:
            raise unreadable(folder, error)

    avoided = but and real(but)
    for parent, folders, files in os.walk(folder, onerror=refuse):
        folders[:] = sorted(n for n in folders if n[0] != "." and real(Path(parent, n)) != avoided)
        yield from (Path(parent, name) for name in sorted(files) if name[0] != ".")


def read_start(path: Path, n_bytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(n_bytes)
    except OSError as error:
        raise unreadable(path, error) from None


def identity(path: Path) -> tuple[int, int] | None:
    """The same for every name of one file, also on a disk that ignores case; None if there is no file."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino
