"""`busk impedance`: from a table of joint angles to each joint's stiffness and damping."""

from pathlib import Path

import numpy as np

from busk.analysis.impedance import FEWEST_STROKES, Estimate, estimate_impedance
from busk.body.rig import build_rig
from busk.core.errors import BuskError
from busk.core.sheet import find_header, parse_number, plain_word, read_rows, unprotect
from busk.core.text import decode, printable, read_bytes
from busk.core.units import Array
from busk.scene.layout import lay_out
from busk.scene.scene import Scene
from busk.scene.station import Station

VERSION = 1
_LARGEST_MB = 256
_LONGEST_S, _SLOWEST_STEP_S = 1800.0, 0.0125
_MOST_MISSING = 0.1  # of a joint's frames; with more it is left out


def estimate_from(path: Path, scene: Scene) -> list[Estimate]:
    """The scene's first timpanist, or else its first player, gives the limbs' sizes and masses."""
    if not (stations := lay_out(scene)):
        raise BuskError(f"{scene.name} has no player to take the limbs' sizes from. Use --on timpani.")
    station = next((each for each in stations if each.tuners), stations[0])
    if not (estimates := estimate_impedance(*_read_angles(path, station), station.physique)):
        raise BuskError(
            f"{path}: neither arm makes {FEWEST_STROKES} strokes of about one length, each of 0.5 s or more. "
            "Record one stroke, repeated at a steady tempo."
        )
    return estimates


def estimates_remarks(estimates: list[Estimate]) -> list[str]:
    remarks = []
    if any(each.fit == "coupled" for each in estimates):
        remarks.append(
            'Separate springs do not explain this motion, so in the "coupled" rows each joint answers to '
            "the others too, and the errors are larger."
        )
    if vague := [each.joint for each in estimates if not each.is_clear]:
        remarks.append(
            f"Do not rely on {', '.join(vague)}: the stiffness is not twice its error. Record more strokes; "
            "a simulated take needs a tremor, and a stiffness and a damping for each of these joints."
        )
    return remarks


def estimates_bytes(estimates: list[Estimate]) -> bytes:
    rows = [
        ",".join([joint, *(f"{number:.4g}" for number in numbers), fit, str(VERSION)])
        for joint, *numbers, fit in estimates
    ]
    return "\n".join([f"{','.join(Estimate._fields)},version", *rows, ""]).encode()


def _read_angles(path: Path, station: Station) -> tuple[Array, dict[str, Array]]:
    columns = ["time_s", *(f"{hinge.name}_rad" for hinge in build_rig(station.physique.skeleton).hinges)]
    text = decode(read_bytes(path, limit_mb=_LARGEST_MB)).replace("\0", "")
    header = find_header(text, {plain_word(column): column for column in columns})
    if (
        header is None
        or "time_s" not in header.columns
        or {"elbow_R_rad", "elbow_L_rad"}.isdisjoint(header.columns)
    ):
        raise BuskError(
            f"{path}: not a table of joint angles, with time_s and elbow_R_rad. Make one with "
            "`busk analyze CAPTURE --joints FILE.csv` or `busk play -o NAME.joints.csv`."
        )
    columns = [column for column in columns if column in header.columns]
    rows: list[list[float]] = []
    players = {unprotect(cells.get("player", "")) for _, cells in read_rows(text, header, str(path))}
    if len(players) > 1 and station.name not in players:
        raise BuskError(
            f"{path} has the rows of {printable(', '.join(sorted(players)))}, and none of {station.name}. "
            "Name their scene with --on, or keep the rows of one player."
        )
    for line, cells in read_rows(text, header, str(path)):
        if len(players) > 1 and unprotect(cells.get("player", "")) != station.name:
            continue
        row = [parse_number(cells[column]) if column in cells else np.nan for column in columns]
        for column, number in zip(columns, row, strict=True):
            if not abs(number) < 1e6 and (column in cells or column == "time_s"):
                raise BuskError(
                    f'{path}, line {line}: {column} is "{printable(cells.get(column, ""))}". Give a number.'
                )
        if rows and row[0] < rows[-1][0]:
            raise BuskError(f"{path}, line {line}: time_s goes back. Keep the rows of one player, in order.")
        if (
            not rows or row[0] > rows[-1][0] + 1e-3
        ):  # a curve through frames any closer would ring with their noise
            rows.append(row)
    time_s, *angles = np.reshape(rows, (-1, len(columns))).T
    if len(time_s) < 2 or np.ptp(time_s) > _LONGEST_S or np.median(np.diff(time_s)) > _SLOWEST_STEP_S:
        raise BuskError(
            f"{path}: it needs 80 frames a second or more, for up to half an hour. Is time_s in seconds?"
        )
    return time_s, {
        column.removesuffix("_rad"): np.interp(time_s, time_s[is_seen], angle[is_seen])
        for column, angle in zip(columns[1:], angles, strict=True)
        if (is_seen := np.isfinite(angle)).mean() > 1 - _MOST_MISSING
    }
