"""Motion capture for Python's users."""

from os import PathLike
from pathlib import Path

from busk.capture.markers import Capture
from busk.capture.read import read_capture
from busk.core.disk import at_home
from busk.core.errors import BuskError

__all__ = ["Capture", "load_capture"]


def load_capture(path: str | PathLike[str], *, rate_hz: float | None = None) -> Capture:
    """Read a C3D, TRC or CSV file. `rate_hz` is for a file that states no rate, or a wrong one."""
    if not isinstance(path, str | PathLike) or "\0" in str(path):
        raise BuskError(
            f'load_capture is given a {type(path).__name__}. Name a file: load_capture("roll.c3d")'
        )
    return read_capture(Path(at_home(path)), rate_hz)
