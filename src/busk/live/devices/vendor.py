"""What the drivers of vendors' C libraries share."""

import ctypes
import math
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from busk.core.errors import BuskError
from busk.rigid.solids import Quaternion

Signatures = dict[str, tuple[Any, ...]]  # by name, each function's result and then its arguments
_FILE_NAME = {"win32": "{}.dll", "darwin": "lib{}.dylib"}.get(sys.platform, "lib{}.so")


def load_library(address: str, usual: Iterable[str], signatures: Signatures, cure: str) -> Any:
    """From the path `address`, or else the first that loads of `usual`, which are paths or bare names."""
    failure = ""
    for place in [address] if address else usual:
        try:
            library = ctypes.CDLL(_FILE_NAME.format(place) if place.isalnum() else place)
            for name, (result, *arguments) in signatures.items():
                getattr(library, name).restype, getattr(library, name).argtypes = result, arguments
            return library
        except (OSError, AttributeError) as error:
            failure = str(error)
    raise BuskError(f"its library cannot be loaded ({failure}). {cure}, or give its path after a colon.")


def quaternion(rows: Sequence[Sequence[float]]) -> Quaternion:
    """Of a rotation matrix, from its largest part (Shepperd 1978). Plain floats, as it runs every cycle."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = rows
    multiples = (
        (1 + xx - yy - zz, xy + yx, xz + zx, zy - yz),
        (xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx),
        (xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy),
        (zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz),
    )
    x, y, z, w = multiples[max(range(4), key=lambda n: multiples[n][n])]
    size = math.hypot(x, y, z, w)
    return x / size, y / size, z / size, w / size
