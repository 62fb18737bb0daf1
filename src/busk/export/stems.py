"""A sound file for each instrument or drum."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from busk.core.disk import identity, is_folder
from busk.core.errors import BuskError
from busk.core.text import printable
from busk.core.words import first_few

SOUND_FORMATS = (".wav", ".flac")
STEMS_ENDING = "-stems"  # of their usual folder
_MOST_NAMED = 20


def usual_folder(beside: Path) -> Path:
    return beside.with_name(beside.stem + STEMS_ENDING)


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


def stray_remarks(folder: Path, written: Iterable[Path]) -> list[str]:
    """Other sounds in the folder would be taken for stems. They may be the user's own, so they stay."""
    strays, ours = [], set(map(identity, written))
    with suppress(OSError):
        sounds = (path for path in folder.iterdir() if path.suffix.lower() in SOUND_FORMATS)
        strays = sorted(path.name for path in sounds if path.is_file() and identity(path) not in ours)
    if not strays:
        return []
    names = first_few([printable(name, most=60) for name in strays], _MOST_NAMED)
    return [f"{folder} also holds sounds that are no stems of this take: {names}. Leave them out of a mix."]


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
