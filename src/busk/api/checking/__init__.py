"""`busk check`: the motion of a take's players, held against what is solid and what is human."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from busk.analysis.checking.joints import joint_faults
from busk.analysis.checking.kernels.depths import TOLERANCE_M
from busk.analysis.checking.overlaps import Overlap, Overlaps, Probe, Solid, may_meet
from busk.api.checking.drawn import Drawn
from busk.api.commands import play
from busk.api.opening.sniffing import is_take_file
from busk.api.take import Take, recording_of
from busk.core.disk import check_found, is_file, read_start
from busk.core.errors import BuskError
from busk.core.file_kinds import HEAD_BYTES, check_kind
from busk.core.units import Array
from busk.engine.recording import Performance

CHECK_VERSION = 1
CLEAR_SHARE = 0.995  # of frames, for a player to pass
_STRETCH_FRAMES = 4000
# Between the frames that are glanced at, and how far a thing may go in them.
_GLANCE_FRAMES, _STRAY_M = (25, 0.3)
_NEIGHBOUR_M = 4.0  # between two players' places: a grand piano and an arm with a bow


def check_files(paths: Sequence[Path]) -> dict[str, Any]:
    for path in paths:
        if not is_take_file(path):
            check_found(path)
            check_kind(read_start(path, HEAD_BYTES) if is_file(path) else b"", str(path), "a take")
            raise BuskError(f"{path}: this is not a take. Make one with: busk play SOURCE -o NAME.take")
    takes = [{"file": str(path), "players": check_take(play(path), str(path))} for path in paths]
    return {"version": CHECK_VERSION, "tolerance_m": TOLERANCE_M, "takes": takes}


def check_take(take: Take, name: str = "This take") -> list[dict[str, Any]]:
    recording = recording_of(take)
    if recording.performances:
        return check_performances(recording.performances)
    seen = recording.live.sights.instruments if recording.live else []
    if alone := [check_performances([each.performance])[0] for each in seen if each.performance]:
        return alone
    raise BuskError(f"{name} has no musician, only a hand, so no body to check. Check a take of a score.")


def check_performances(performances: Sequence[Performance]) -> list[dict[str, Any]]:
    stage = [Drawn(performance) for performance in performances]
    return [_player(drawn, [other for other in stage if _are_neighbours(drawn, other)]) for drawn in stage]


def _are_neighbours(one: Drawn, other: Drawn) -> bool:
    apart_m = one.performance.station.pose.position_m - other.performance.station.pose.position_m
    return one is not other and bool(np.linalg.norm(apart_m) < _NEIGHBOUR_M)


def _player(drawn: Drawn, neighbours: list[Drawn]) -> dict[str, Any]:
    performance = drawn.performance
    time_s, station = performance.time_s, performance.station
    overlaps = Overlaps(time_s, [] if performance.piano or performance.strings else performance.contacts)
    for first in range(0, len(time_s), _STRETCH_FRAMES):
        frames = np.arange(first, min(first + _STRETCH_FRAMES, len(time_s)))
        probes, solids = drawn.at(time_s[frames])
        for theirs, things in _near(probes, neighbours, time_s[frames]) if probes else ():
            probes, solids = probes + theirs, solids + things
        overlaps.measure(frames, probes, solids)
    found, faults = overlaps.found.values(), joint_faults(performance)
    clear_share = 1 - _count([frames for each in found for frames in each.frames]) / len(time_s)
    return {
        "player": station.name,
        "plays": list(station.pieces),
        "passes": clear_share >= CLEAR_SHARE and not faults,
        "frames": len(time_s),
        "clear_share": round(clear_share, 6),
        "overlaps": sorted(map(_overlap_row, found), key=lambda row: -row["frames"]),
        "joints": [
            fault._asdict() | {"time_s": round(fault.time_s, 3), "value": _number(fault.value)}
            for fault in faults
        ],
    }


def _near(
    probes: list[Probe], neighbours: list[Drawn], time_s: Array
) -> Iterator[tuple[list[Probe], list[Solid]]]:
    """Posing a neighbour is dear, so a few frames first show whether anything of theirs is within reach."""
    reaches_m = np.concatenate([probe.reach_m for probe in probes])
    reach_m = np.array([reaches_m.min(axis=0) - _STRAY_M, reaches_m.max(axis=0) + _STRAY_M])
    for other in neighbours:
        theirs, things = other.at(time_s[::_GLANCE_FRAMES])
        boxes_m = [each.reach_m for each in theirs] + [each.reach_m for each in things]
        if any(may_meet(reach_m, box_m) for box_m in boxes_m):
            owner, (theirs, things) = other.performance.station.name, other.at(time_s)
            yield (
                [replace(each, name=f"{owner}'s {each.name}", hand=None) for each in theirs],
                [replace(each, name=f"{owner}'s {each.name}", hand=None) for each in things],
            )


def _overlap_row(overlap: Overlap) -> dict[str, Any]:
    return {
        "what": overlap.what,
        "inside": overlap.inside,
        "frames": _count(overlap.frames),
        "depth_m": round(overlap.depth_m, 4),
        "time_s": round(overlap.time_s, 3),
        "position_m": overlap.place_m.round(3).tolist(),
        "material": overlap.material,
    }


def _count(frames: list[Array]) -> int:
    return len(np.unique(np.concatenate(frames))) if frames else 0


def _number(value: float) -> float | None:
    return round(value, 3) if np.isfinite(value) else None
