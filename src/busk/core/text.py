"""Users' files as bytes and as text, however they were saved."""

import codecs
import re
from pathlib import Path
from unicodedata import normalize

from busk.core.disk import read_start
from busk.core.errors import BuskError

MEGABYTE = 2**20
_MARKS = (  # UTF-32's marks begin with UTF-16's, so they come first
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_FENCE = re.compile(r"(?m)^```\w* *$")


def read_bytes(path: Path, *, limit_mb: int) -> bytes:
    return checked_size(read_start(path, limit_mb * MEGABYTE + 1), path, limit_mb)


def checked_size(data: bytes, path: Path, limit_mb: int) -> bytes:
    if len(data) > limit_mb * MEGABYTE:
        raise BuskError(f"{path}: the file is over the limit of {limit_mb} MB. Split it into smaller ones.")
    if not data:
        raise BuskError(f"{path}: the file is empty. Save or export it again.")
    return data


def decode(data: bytes) -> str:
    """Text in any encoding that an editor or a spreadsheet saves, with its lines ending in a line feed."""
    try:
        text = data.decode(wide_encoding(data) or "utf-8")
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")
    # A script on Windows that writes CSV in text mode ends each line with two returns.
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    text = text.lstrip("\ufeff").rstrip("\x1a")
    return _FENCE.sub("", text) if text.startswith("```") else text  # as it is copied from a chat or a README


def wide_encoding(data: bytes) -> str | None:
    """UTF-16 or UTF-32, by a name under which a byte order mark is kept as a character."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    # UTF-16 with no mark: every other byte of Latin text is zero.
    even, odd = data[0:64:2], data[1:64:2]
    if odd.count(0) > len(odd) / 2:
        return "utf-16-le"
    return "utf-16-be" if even.count(0) > len(even) / 2 else None


def printable(text: str, *, most: int = 200) -> str:
    """A user's text on one line, safe to show in a terminal, and with each accent joined to its letter."""
    line = " ".join("".join(char if char.isprintable() else " " for char in text[: most + 1]).split())
    return normalize("NFC", line if len(text) <= most else f"{line[: most - 3]}...")


def caseless(name: str) -> str:
    """For comparing names. macOS stores an accent apart from its letter, and a keyboard does not."""
    return " ".join(normalize("NFKC", name).casefold().split())
