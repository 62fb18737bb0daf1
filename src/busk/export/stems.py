"""A sound file for each instrument or drum."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from busk.core.disk import is_folder
from busk.core.errors import BuskError

SOUND_FORMATS = (".wav", ".flac")


def usual_folder(beside: Path) -> Path:
    return beside.with_name(f"{beside.stem}-stems")


def stem_paths(folder: Path, names: Iterable[str], outputs: Iterable[Path]) -> dict[str, Path]:
    """In the format of the first sound in `outputs`. No two differ only in case, nor leave `folder`."""
    suffix = next((path.suffix.lower() for path in outputs if path.suffix.lower() in SOUND_FORMATS), ".wav")
    paths, taken = {}, set[str]()
    for name in names:
        safe = re.sub(r"[^\w-]+", "_", name) or "stem"
        numbered = (f"{safe}-{number}" if number > 1 else safe for number in count(1))
        free = next(each for each in numbered if each.casefold() not in taken)
        taken.add(free.casefold())
        paths[name] = folder / f"{free}{suffix}"
    return paths


@contextmanager
def made(folder: Path, *, is_trial: bool = False) -> Iterator[None]:
    """The folder is there meanwhile. If it is new, it stays only if all goes well."""
    is_new = not is_folder(folder)
    try:
        folder.mkdir(exist_ok=True)
    except OSError as error:
        raise BuskError(
            f"{folder}: the folder for the stems cannot be made ({error.strerror}). Give --stems another."
        ) from None
    is_kept = False
    try:
        yield
        is_kept = not is_trial
    finally:
        if is_new and not is_kept:
            with suppress(OSError):
                folder.rmdir()
