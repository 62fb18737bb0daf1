"""The units that a user's table may be in, whether a heading or a row under the headings gives them."""

import math
import re
from unicodedata import normalize


def _spelt(*units: tuple[float, str]) -> dict[str, float]:
    return {word: size for size, words in units for word in words.split()}


LENGTHS_M = _spelt(
    (1e-3, "mm millimeters millimetres millimeter millimetre"),
    (1e-2, "cm centimeters centimetres centimeter centimetre"),
    (0.1, "dm"),
    (1.0, "m meters metres meter metre"),
    (0.0254, "in inch inches"),
    (0.3048, "ft foot feet"),
    (0.9144, "yd"),
)
TIMES_S = _spelt(
    (1e-9, "ns nanoseconds"),
    (1e-6, "us \u03bcs usec microseconds"),
    (1e-3, "ms msec millis milliseconds"),
    (1.0, "s sec secs seconds"),
    (60.0, "min minutes"),
)
ANGLES_DEG = _spelt((1.0, "deg degrees"), (180 / math.pi, "rad radians"))
_SIZES = {  # by the end of a column's name, longest first: each unit that it may be in, in its own
    "m_s": _spelt((1e-3, "mm_s"), (1e-2, "cm_s"), (1.0, "m_s")),
    "deg": ANGLES_DEG,
    "rad": {unit: size / ANGLES_DEG["rad"] for unit, size in ANGLES_DEG.items()},
    "hz": _spelt((1.0, "hz"), (1e3, "khz")),
    "m": LENGTHS_M,
    "s": TIMES_S,
    "n": _spelt((1e-3, "mn"), (1.0, "n newtons")),
}


def own_unit(column: str) -> str:
    """That which its name ends in, if any."""
    return next((unit for unit in _SIZES if column.endswith(f"_{unit}")), "")


def sizes_for(column: str) -> dict[str, float]:
    return _SIZES.get(own_unit(column), {})


def unit_word(cell: str) -> str:
    """As these tables spell it, so that `(M/s)` is `m_s`."""
    text = normalize("NFKC", cell).lower().replace("\xb0", " deg ").replace("%", " percent ")
    return "_".join(re.findall(r"[^\W_]+", text))
