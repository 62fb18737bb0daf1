"""A file that is given to the wrong command: what it is, and which command takes it."""

import re
import shlex
from pathlib import Path
from typing import Literal, NamedTuple

from busk.core.disk import read_start
from busk.core.errors import BuskError
from busk.core.text import MEGABYTE, checked_size, decode

Wanted = Literal["a score", "a scene", "a model", "a capture", "a take"]

TAKE_SIGNATURE = b"\x89busk take\r\n"
HEAD_BYTES = 2**14
_GIVE: dict[Wanted, str] = {
    "a score": "MIDI, MusicXML, a drum tab or a CSV note table",
    "a scene": "a .toml file or a scene's name, such as kit",
    "a model": "a .model or an .mdl file",
    "a capture": "C3D, TRC or CSV",
    "a take": "a file made with `busk play SOURCE -o NAME.take`",
}


class _Kind(NamedTuple):
    what: str
    start: bytes  # a pattern for its first bytes; or, if it begins with ^, for any line near its top
    command: str = ""  # that takes it


_PLAY = "busk play {}"
_KINDS = (  # the first that fits
    _Kind("a take", re.escape(TAKE_SIGNATURE), _PLAY),
    _Kind("a score", rb"MThd|RIFF....RMID|PK\x03\x04.*(?:META-INF/container|musicxml)", _PLAY),
    _Kind(
        "a sound recording",
        rb"R(?:IFF|F64)....WAVE|FORM....AIF|ID3[\2-\4]|OggS|fLaC",
        "busk model MODEL --input {}",
    ),
    _Kind("a picture", rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|(?:<\?xml[^>]*>\s*)?<svg"),
    _Kind("a video", rb"\0...ftyp|RIFF....AVI "),
    _Kind("a GLB animation or figure", rb"glTF[\1\2]\0", "busk analyze {0}`, or `busk play --figure {0}"),
    _Kind("a NumPy array", rb"\x93NUMPY", "busk model MODEL --input {}"),
    _Kind("a zip archive, such as a spreadsheet", rb"PK\x03\x04"),
    _Kind("an Office document", rb"\xd0\xcf\x11\xe0"),
    _Kind("a gzip archive", rb"\x1f\x8b"),
    _Kind("a PDF", rb"%PDF"),
    _Kind("a web page", rb"(?i)\s*<(?:!doctype html|html)"),
    _Kind("a capture", rb"PathFileType|[\1-\x0f]P(?=.{0,510}\0{64})", "busk analyze {}"),  # TRC, C3D
    _Kind("a model", rb"^(?i:busk model) \d", "busk model {}"),
    _Kind("a scene", rb"^\[(?:(?:pieces|players|objects)\.|casting\])", "busk play --on {}"),
    _Kind("a score", rb'^(?:format = "busk pattern"|time_s,(?:duration_s,)?pitch(?:,velocity|$))', _PLAY),
    _Kind("a score", rb"(?:\xef\xbb\xbf)?\s*<.*<score-(?:part|time)wise", _PLAY),
)
_MDL = _Kind("a model", b"", "busk model {}")


def read_as(wanted: Wanted, path: Path, *, limit_mb: int) -> bytes:
    """As `read_bytes`; but a file of another kind is named as that, however large it is."""
    data = read_start(path, limit_mb * MEGABYTE + 1)
    check_kind(data, str(path), wanted)
    return checked_size(data, path, limit_mb)


def check_kind(data: bytes, name: str, *wanted: Wanted) -> None:
    """Refuses only what is plainly none of those. Anything else is for the reader to judge."""
    if (kind := _kind_of(data[:HEAD_BYTES], name)) and kind.what not in wanted:
        use = f" This file is for `{kind.command.format(shlex.quote(name))}`." if kind.command else ""
        raise BuskError(f"{name}: this is {kind.what}, not {wanted[0]}. Give {_GIVE[wanted[0]]}.{use}")


def _kind_of(head: bytes, name: str) -> _Kind | None:
    lines = decode(head).encode(errors="replace")
    for kind in _KINDS:
        is_line = kind.start.startswith(b"^")
        if re.search(kind.start, lines, re.MULTILINE) if is_line else re.match(kind.start, head, re.DOTALL):
            return kind
    return _MDL if name.lower().endswith(".mdl") and re.search(rb"(?m)^[ \t]*@", lines) else None
