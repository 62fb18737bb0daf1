"""Markers and 6-DOF objects from delimited text, as Vicon's programs and spreadsheets export it."""

import re
from collections.abc import Sequence

import numpy as np

from busk.capture.headings import Columns, Section, find_sections
from busk.capture.markers import Capture, length_m, settle_rate, time_unit_s, without_zeros
from busk.capture.rows import by_frame, by_time, check_thousands, read_numbers, split
from busk.core.errors import BuskError
from busk.core.pose import X, Y, Z, compose, turn
from busk.core.units import Array

_WORDS = re.compile(r"[\W_]*(?!nan|na\b|n/a|null|none|inf)[^\W\d_]", re.IGNORECASE)


def read_table(text: str, name: str, rate_hz: float | None = None) -> Capture:
    lines = text.split("\n")
    if not (sections := list(find_sections(lines))):
        raise BuskError(
            f"{name} is not a capture: it is not C3D or TRC, and no line has headings for x, y and z. "
            "Head a table's columns like this: time_s,tip_x_mm,tip_y_mm,tip_z_mm"
        )
    ends = [*(section.first_row - 1 for section in sections[1:]), len(lines)]
    parts = [
        _read_section(lines, section, end, name, rate_hz) for section, end in zip(sections, ends, strict=True)
    ]
    return _joined(parts) if len(parts) > 1 else parts[0][1]


def _read_section(
    lines: Sequence[str], section: Section, end: int, name: str, rate_hz: float | None
) -> tuple[float, Capture]:
    """With the number of its first frame."""
    used = [c for marker in section.markers for c in (*marker.position.values(), *marker.turn.values())]
    used += [column for column in (section.frame, section.time) if column is not None]
    span = range(section.first_row, _end(lines, section, end))
    numbers, rows = read_numbers(lines, span, section.separator, used, section.width, name, section.time)
    place = {column: n for n, column in enumerate(used)}
    remarks = [
        f'"{marker.label or "tip"}" has no column for {marker.lacks[0]}, and is left out.'
        for marker in section.flat_markers
    ]
    remarks += [
        f'"{label}" is taken for a velocity or the like, and is left out.' for label in section.derived
    ]
    stated_hz, first = section.rate_hz, 0.0
    if section.time is not None and not (stated_hz and section.frame is not None):
        clock = rows[:, place[section.time]]
        unit_s = section.time_unit_s or time_unit_s(clock, remarks)
        rows, stated_hz, is_resampled = by_time(numbers, clock, rows, name, unit_s)
        if is_resampled:
            remarks.append(f"Its times are uneven, so it is resampled at {stated_hz:.4g} Hz.")
    elif section.frame is not None:
        first = float(rows[0, place[section.frame]])
        rows = by_frame(numbers, rows[:, place[section.frame]], rows, name)
    points = rows[:, [[place[marker.position[axis]] for axis in "xyz"] for marker in section.markers]]
    check_thousands(points, name)
    points[np.isnan(points).any(axis=-1)] = np.nan
    position_m = without_zeros(points * _sizes_m(section.markers, points, remarks))
    return first, Capture(
        name=name,
        labels=[":".join(filter(None, (section.title, marker.label))) or "tip" for marker in section.markers],
        rate_hz=settle_rate(stated_hz, rate_hz, remarks),
        position_m=position_m,
        remarks=remarks,
        rotation={
            n: _rotation(
                marker, rows[:, [place[marker.turn[axis]] for axis in "xyzw" if axis in marker.turn]]
            )
            for n, marker in enumerate(section.markers)
            if marker.turn.keys() >= set("xyz")
        },
    )


def _sizes_m(markers: list[Columns], points: Array, remarks: list[str]) -> Array:
    """(n_markers, 3): of each column's unit. An unknown one is judged by its own columns alone."""
    units = [marker.length_unit(axis) for marker in markers for axis in "xyz"]
    columns: dict[str, list[int]] = {}
    for column, unit in enumerate(units):
        columns.setdefault(unit, []).append(column)
    flat = points.reshape(len(points), -1)
    sizes_m = {unit: length_m(unit, flat[:, own], remarks) for unit, own in columns.items()}
    return np.reshape([sizes_m[unit] for unit in units], (-1, 3))


def _end(lines: Sequence[str], section: Section, end: int) -> int:
    """Where the next section's titles begin: at a line of words after a blank one, or at a lone word."""
    blank, was_blank = f' "{section.separator}', False
    for index in range(section.first_row, end):
        line = lines[index]
        if _WORDS.match(line[:100]) and not line.startswith("#"):
            n_filled = sum(bool(cell.strip()) for cell in split(line, section.separator))
            if n_filled == 1 or (was_blank and index > section.first_row + 1):
                return index
        was_blank = not line.strip(blank)
    return end


def _rotation(marker: Columns, values: Array) -> Array:
    """(n_frames, 4). Old Vicon files have Euler angles; Nexus and Tracker have rotation vectors."""
    sizes = np.linalg.norm(values, axis=1, keepdims=True)
    if values.shape[1] == 4:
        return np.asarray(values / np.where(sizes > 0, sizes, np.nan))
    angles_rad = values if marker.angle_unit.startswith("rad") else np.radians(values)
    if marker.is_euler:
        about_x, about_y, about_z = (turn(axis, angles_rad[:, n]) for n, axis in enumerate((X, Y, Z)))
        return compose(compose(about_x, about_y), about_z)
    return turn(values / sizes.clip(min=1e-12), np.linalg.norm(angles_rad, axis=1))


def _joined(parts: list[tuple[float, Capture]]) -> Capture:
    """Side by side, by their frame numbers. A section at another rate than the first is left out."""
    rate_hz, name = parts[0][1].rate_hz, parts[0][1].name
    remarks = [f"A section at {p.rate_hz:g} Hz is left out." for _, p in parts if p.rate_hz != rate_hz]
    parts = [(first, part) for first, part in parts if part.rate_hz == rate_hz]
    start = min(first for first, _ in parts)
    n_frames = max(int(first - start) + len(part.position_m) for first, part in parts)
    if n_frames > 2 * sum(len(part.position_m) for _, part in parts):
        raise BuskError(f"{name}: its sections have no frames in common. Put each in a file of its own.")

    def padded(first: float, values: Array) -> Array:
        whole = np.full((n_frames, *values.shape[1:]), np.nan)
        whole[int(first - start) :][: len(values)] = values
        return whole

    labels: list[str] = []
    rotation: dict[int, Array] = {}
    for first, part in parts:
        rotation |= {len(labels) + n: padded(first, values) for n, values in part.rotation.items()}
        labels += part.labels
        remarks += part.remarks
    return Capture(
        name=name,
        labels=labels,
        rate_hz=rate_hz,
        position_m=np.concatenate([padded(first, part.position_m) for first, part in parts], axis=1),
        remarks=list(dict.fromkeys(remarks)),
        rotation=rotation,
    )
