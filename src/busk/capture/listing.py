"""Small tables that users write about their captures, and how a row's `file` finds its capture."""

import os
from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile
from operator import eq
from pathlib import Path

from busk.core.errors import BuskError
from busk.core.sheet import find_header, read_rows, unprotect
from busk.core.text import caseless, decode, read_bytes

FILE_WORDS = dict.fromkeys(("file", "filename", "path"), "file")
_LARGEST_MB = 64

Row = tuple[int, dict[str, str]]  # a line, and its filled cells


def read_listing(
    path: Path, names: Mapping[str, str], needed: Sequence[str], example: str
) -> tuple[list[str], list[Row]]:
    text = decode(read_bytes(path, limit_mb=_LARGEST_MB))
    header = None if "\0" in text else find_header(text, names)
    for column in needed:
        if header is None or column not in header.columns:
            raise BuskError(f'{path} has no column "{column}". Head it like this: {example}')
    assert header is not None
    rows = [
        (line, {k: unprotect(v) for k, v in row.items()}) for line, row in read_rows(text, header, str(path))
    ]
    return [column for column in header.columns if column], rows


def last_name(entry: str) -> str:
    """Without its folders. An entry can fit a capture only if this is the capture's name or its stem."""
    return caseless(Path(entry.replace("\\", "/")).name)


def best_entries(capture: Path, entries: Iterable[str], listing: Path) -> list[str]:
    """Those that name it best: by its path from the listing, else its last folders, else its name."""
    whole = Path(os.path.abspath(capture))  # noqa: PTH100, since a link goes by its own name
    parts = [caseless(part) for part in whole.parts]

    def fit(entry: str) -> tuple[int, int, int]:
        path = Path(entry.replace("\\", "/"))
        own = [caseless(part) for part in path.parts] or [""]
        if own[-1] not in (parts[-1], caseless(whole.stem)):
            return 0, 0, 0
        shared = sum(takewhile(bool, map(eq, own[-2::-1], parts[-2::-1])))
        is_exact = os.path.realpath(listing.parent / path) == os.path.realpath(whole)
        return 1 + is_exact, shared, own[-1] == parts[-1]

    fits = {entry: fit(entry) for entry in entries if "\0" not in entry}
    best = max(fits.values(), default=(0, 0, 0))
    return [entry for entry, each in fits.items() if each == best and best[0]]
