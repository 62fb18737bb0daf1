"""Any capture, known by its content."""

from pathlib import Path

from busk.capture.c3d import is_c3d, read_c3d
from busk.capture.headings import find_sections, is_section_word
from busk.capture.markers import Capture
from busk.capture.table import read_table
from busk.capture.trc import is_trc, read_trc
from busk.core.errors import BuskError
from busk.core.file_kinds import read_as
from busk.core.text import decode, printable

LARGEST_MB = 512
_OPENING_BYTES = 2**16
_RATES_HZ = (1, 100_000)


def is_capture(data: bytes, *, or_path: bool = False) -> bool:
    """Judged by its opening. A table of times with a bare x, y and z is a hand's path, unless `or_path`."""
    if is_c3d(data):
        return True
    text = decode(data[:_OPENING_BYTES])
    lines = text.lstrip().split("\n")
    if is_trc(text) or is_section_word(lines[0]):
        return True
    section = next(find_sections(lines), None)
    if section is None:
        return False
    is_path = section.time is not None and section.frame is None and not all(m.label for m in section.markers)
    return or_path or not is_path


def read_capture(path: Path, rate_hz: float | None = None) -> Capture:
    if rate_hz is not None and not (
        isinstance(rate_hz, int | float) and _RATES_HZ[0] <= rate_hz <= _RATES_HZ[1]
    ):
        raise BuskError(f"--rate is {printable(repr(rate_hz))}. Give frames a second, from 1 to 100,000.")
    data, name = read_as("a capture", path, limit_mb=LARGEST_MB), str(path)
    if is_c3d(data):
        return read_c3d(data, name, rate_hz)
    text = decode(data)
    if "\0" in text[:_OPENING_BYTES] or data.startswith(b"PK\3\4"):
        if path.suffix.lower() == ".c3d":
            raise BuskError(f"{name} is not C3D: it does not begin with a C3D header. Export it again.")
        raise BuskError(f"{name} is not a capture: it is neither C3D nor text. Export it as C3D, TRC or CSV.")
    return (read_trc if is_trc(text) else read_table)(text, name, rate_hz)
