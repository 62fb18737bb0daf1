"""From a hand's path to a recording and its report."""

import math
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from busk.api.opening.request import Request
from busk.api.opening.source import Source
from busk.core.errors import BuskError
from busk.core.path import Column, HandPath, Keys, excerpt
from busk.core.text import decode
from busk.core.units import TICK_RATE_HZ
from busk.score.path_table import PathTable, read_path

if TYPE_CHECKING:
    from busk.engine.recording import Recording


def follow_path(
    request: Request, source: Source, lead_in_s: float, progress: Callable[[float], None] | None
) -> tuple["Recording", dict[str, Any], float]:
    """The recording, its report, and how long it took to make."""
    ((name, instrument),) = source.scene.handheld.items()
    columns = instrument.columns()
    table = read_path(decode(source.data), columns, source.name, request.speed)
    path, end_s = _on_the_take_s_clock(table, columns, request, lead_in_s)
    # This takes a second to import, so it waits until the input is known to be good.
    from busk.engine.follow import follow

    began_s, n_ticks = time.perf_counter(), math.ceil(round((end_s + instrument.RING_S) * TICK_RATE_HZ, 3))
    recording = follow(name, instrument, path, source.scene.listener, n_ticks, progress=progress)
    elapsed_s = time.perf_counter() - began_s
    handling = recording.handling
    assert handling
    force_n, peak = handling.force_n, float(abs(recording.audio).max())
    report: dict[str, Any] = request.report(source.name, source.scene, []) | {
        "columns": list(table.keys),
        "peak_force_n": round(float(np.linalg.norm(force_n, axis=1).max()), 6),
        "mean_force_n": (force_n.mean(axis=0).round(6) + 0.0).tolist(),
        "peak_db": round(20 * math.log10(peak), 1) if peak else None,
        "extra_contacts": 0,
        "remarks": [*source.remarks, *table.remarks, *handling.remarks, *handling.film_remarks],
    }
    if request.drum_map:
        report["remarks"].append(f"--drum-map is ignored: {name} plays no notes.")
    return recording, report, elapsed_s


def _on_the_take_s_clock(
    table: PathTable, columns: tuple[Column, ...], request: Request, lead_in_s: float
) -> tuple[HandPath, float]:
    """The part of the path that is asked for, and when it ends."""
    last_s = max(float(keys.time_s[-1]) for keys in table.keys.values())
    if request.from_s and request.from_s >= last_s:
        raise BuskError(
            f"{table.name}: --from is {request.from_s:g}, and the path ends at {last_s:g} s. "
            "Give an earlier time."
        )
    to_s = math.inf if request.to_s is None else request.to_s
    length_s = (min(last_s, to_s) - request.from_s) / request.speed
    request.check_length(table.name, length_s)
    played = {}
    for column in columns:
        if column.name in table.keys:
            time_s, value = excerpt(column, table.keys[column.name], request.from_s, to_s)
            played[column.name] = Keys(lead_in_s + (time_s - request.from_s) / request.speed, value)
    return HandPath.through(columns, played), lead_in_s + length_s
