"""Files that appear whole or not at all."""

import errno
import os
import shutil
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import IO

from busk.core.disk import is_there
from busk.core.drafts import SUFFIX, draft_in, no_room_for
from busk.core.errors import BuskError

Writer = Callable[[], bytes | Iterable[bytes]]  # gives a file whole, or part by part

_STRIDE_BYTES = 2**23
_FULL = errno.ENOSPC, errno.EDQUOT
_CURES = dict.fromkeys(_FULL, "Free some space, or write to another disk.") | {
    errno.EFBIG: "Raise the limit on a file's size, write to another disk, or play a part with --to.",
    errno.ENAMETOOLONG: "Shorten the name.",
    errno.ENOTDIR: "A file has the name of its folder. Give another.",
}


def check_writable(path: Path, inputs: Iterable[Path]) -> None:
    """Find out now, and not after the long work, whether `write_whole` would refuse or fail."""
    with writing(path):
        with suppress(FileNotFoundError, NotADirectoryError):
            path.lstat()  # from Python 3.14, `exists` would hide that a name is too long
        if not path.parent.is_dir():
            raise BuskError(f"{path}: there is no folder {path.parent}. Make it first, or write elsewhere.")
        if path.exists():
            if any(is_there(source) and path.samefile(source) for source in inputs):
                raise BuskError(
                    f"{path}: this output is also an input, and would be lost. Give it another name."
                )
            if not path.is_file():
                raise BuskError(f"{path}: a folder or a device has this name. Give the output another.")
            if not os.access(path, os.W_OK):
                raise BuskError(f"{path}: the file is read-only. Allow writing to it, or give another name.")
        draft = _draft(path)
        try:
            with draft.open("xb") as file:
                file.write(b"\0")  # a full disk still takes an empty file
        finally:
            draft.unlink(missing_ok=True)


def check_unedited(path: Path, text: bytes) -> None:
    """It is written to be edited, so unlike a take it cannot be made again."""
    try:
        is_safe = not path.exists() or path.stat().st_size == 0 or path.read_bytes() == text
    except OSError:
        is_safe = False
    if not is_safe:
        raise BuskError(
            f"{path}: this file exists with other content, which would be lost. "
            "Give another name, or delete it first."
        )


def write_whole(contents: Mapping[Path, Writer]) -> None:
    """No file is replaced until all of them are safely on the disk."""
    drafts: dict[Path, Path] = {}
    try:
        for path, make in contents.items():
            drafts[path] = _draft(path)
            with writing(path):
                _write(drafts[path], make())
                if path.exists():
                    shutil.copymode(path, drafts[path])
        for path, draft in drafts.items():
            with writing(path):
                draft.replace(os.path.realpath(path))
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


def through_file(write: Callable[[IO[bytes]], None]) -> Iterator[bytes]:
    """The parts of a file whose writer must go back to its start, and which may be too large for memory."""
    with keeping("a long file"), tempfile.SpooledTemporaryFile(4 * _STRIDE_BYTES) as file:
        write(file)
        file.seek(0)
        yield from iter(lambda: file.read(_STRIDE_BYTES), b"")


@contextmanager
def unused_names(stem: str, extensions: Sequence[str]) -> Iterator[list[Path]]:
    """In the current folder: `stem`, or else `stem-2` and so on, until every one of them is free.

    Meanwhile no other run is given the same.
    """
    for name in (f"{stem}-{number}" if number > 1 else stem for number in count(1)):
        paths = [Path(name + extension) for extension in extensions]
        if not any(map(os.path.lexists, paths)):
            with _claim(name) as is_ours:
                if is_ours and not any(map(os.path.lexists, paths)):  # its last claimant may just have ended
                    yield paths
                    return


@contextmanager
def _claim(name: str) -> Iterator[bool]:
    """Of two runs that ask at once, each may see the other's mark; but never can both miss it."""
    word = f"{zlib.crc32(os.fsencode(name.casefold())):08x}"
    mark = draft_in(Path(), word)
    try:
        with suppress(OSError):  # `check_writable` will say what is wrong with the folder
            mark.touch()
        yield set(Path().glob(f".busk-*-{word}{SUFFIX}")) <= {mark}
    finally:
        with suppress(OSError):
            mark.unlink()


def _draft(path: Path) -> Path:
    """Beside the real file, even through a link, since only a rename within one disk is atomic."""
    return draft_in(Path(os.path.realpath(path)).parent)


def _write(path: Path, data: bytes | Iterable[bytes]) -> None:
    with path.open("xb") as file:
        sent = 0
        for part in [data] if isinstance(data, bytes) else data:
            file.write(part)
            # The disk can then work while the next parts are made, and leave little for the wait below.
            if hasattr(os, "posix_fadvise") and file.tell() - sent > _STRIDE_BYTES:
                os.posix_fadvise(file.fileno(), sent, 0, os.POSIX_FADV_DONTNEED)
                sent = file.tell()
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cure = _CURES.get(error.errno or 0, "Choose a folder that you may write to.")
        raise BuskError(f"{path}: cannot be written ({error.strerror}). {cure}") from None


@contextmanager
def keeping(what: str) -> Iterator[None]:
    """As `writing`, for a working file in the temporary folder."""
    try:
        yield
    except OSError as error:
        raise no_room_for(what, error) from None


def is_disk_full(error: BaseException | None) -> bool:
    """Whether that is what it came of."""
    while error and getattr(error, "errno", None) not in _FULL:
        error = error.__context__
    return error is not None
