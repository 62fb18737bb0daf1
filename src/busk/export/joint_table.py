"""Every joint's angle and torque, frame by frame, as a table."""

import io
from collections.abc import Iterator, Sequence

import numpy as np

from busk.core.sheet import protect
from busk.engine.recording import Performance

VERSION = 1
_ROWS = 2000


def joint_table_parts(performances: Sequence[Performance]) -> Iterator[bytes]:
    """With several players, each has their own run of rows, and no value for a joint that they lack."""
    names = list(dict.fromkeys(name for performance in performances for name in performance.joint_names))
    columns = ["time_s", *(f"{name}_rad" for name in names), *(f"{name}_n_m" for name in names)]
    yield f"{','.join(columns)},player,version\n".encode()
    for performance in performances:
        has_torques = performance.torque_n_m.any()  # kinematic motion has none, and a 0 would pass for one
        own = [performance.joint_names.index(name) for name in names if name in performance.joint_names]
        cells = ["%.6f" if name in performance.joint_names else "" for name in names]
        form = ",".join(["%.6f", *cells, *(cell if has_torques else "" for cell in cells)])
        for start in range(0, len(performance.time_s), _ROWS):
            part, text = slice(start, start + _ROWS), io.StringIO()
            known = [performance.time_s[part], performance.angle_rad[part, own]]
            known += [performance.torque_n_m[part, own]] if has_torques else []
            np.savetxt(
                text,
                np.column_stack(known),
                form,
                newline=f",{protect(performance.station.name)},{VERSION}\n",
            )
            yield text.getvalue().encode()
