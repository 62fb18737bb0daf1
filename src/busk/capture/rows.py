"""The rows of numbers in a capture that is text, and the even frames that they fall in."""

import csv
import math
from collections.abc import Sequence

import numpy as np

from busk.core.errors import BuskError
from busk.core.sheet import parse_number
from busk.core.text import printable
from busk.core.units import Array

_LOST = {"", "-", "?", "na", "n/a", "#n/a", "nan", "-nan", "nan(ind)", "-nan(ind)", "null", "none", "1.#qnan"}
_MOST_SLOTS = 50_000_000  # numbers, once the rows that a file skips are put back


def split(line: str, separator: str) -> list[str]:
    if separator == " ":
        return line.split()
    if '"' not in line:
        return line.split(separator)
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return [line]


def read_numbers(
    lines: Sequence[str],
    span: range,
    separator: str,
    columns: Sequence[int],
    width: int,
    name: str,
    clock: int | None = None,
) -> tuple[Array, Array]:
    """Each row's line, and (n_rows, n_columns) with NaN where a cell is empty or the row stops early.

    A huge number marks a lost one, too; but the column `clock` may count nanoseconds since 1970.
    """
    filled = [n for n in span if lines[n].strip(f' "{separator}') and not lines[n].startswith(("# ", "##"))]
    if not filled:
        raise BuskError(f"{name} has headings, but no frames under them. Export it again.")
    if len(filled) * width > _MOST_SLOTS + sum(len(lines[n]) for n in filled):
        raise BuskError(
            f"{name}: its rows have far fewer cells than its {width:,} headings. Export it again."
        )
    rows = np.empty((len(filled), len(columns)))
    for row, index in enumerate(filled):
        cells = split(lines[index], separator)
        if separator == "," and any(cell.strip() for cell in cells[width:]):
            raise BuskError(
                f"{name}, line {index + 1}: {len(cells)} cells under {width} headings. Where decimals have "
                "commas, separate the cells with semicolons."
            )
        cells += [""] * (width - len(cells))
        try:
            rows[row] = [float(cells[column] or "nan") for column in columns]
        except ValueError:
            rows[row] = [_number(cells[column], f"{name}, line {index + 1}") for column in columns]
    largest = np.where(np.array(columns) == clock, 1e19, 1e12)
    return np.array(filled) + 1, np.where(np.abs(rows) < largest, rows, np.nan)


def _number(cell: str, place: str) -> float:
    if cell.strip().lower() in _LOST:
        return math.nan
    if math.isnan(number := parse_number(cell.strip())):
        raise BuskError(
            f'{place}: "{printable(cell, most=40)}" is not a number. Correct it, or leave it empty.'
        )
    return number


def check_thousands(positions: Array, name: str) -> None:
    """A spreadsheet of whole millimetres may save 993 and then 1,002, which would be read as 1.002."""
    sizes = np.abs(positions[np.isfinite(positions)])
    fractions = sizes[sizes != np.rint(sizes)]
    is_grouped = (fractions > 1) & (fractions < 10) & (np.abs(fractions - fractions.round(3)) < 1e-9)
    if len(fractions) and is_grouped.all() and sizes.max() >= 100:
        raise BuskError(
            f"{name}: {fractions[0]:.3f} may be in thousands, since it is among whole numbers such as "
            f"{sizes.max():.0f}. Save it with no thousands separator."
        )


def by_frame(lines: Array, frames: Array, rows: Array, name: str) -> Array:
    """With an empty row for each frame number that is skipped. A steady stride skips none."""
    steps = _steps(lines, frames, "frame number", name)
    slots = np.rint((frames - frames[0]) / (steps.min() if len(steps) else 1))
    return _spread(slots, rows, name)


def by_time(
    lines: Array, clock: Array, rows: Array, name: str, unit_s: float = 1.0
) -> tuple[Array, float | None, bool]:
    """Even frames, their rate, and whether they had to be resampled."""
    if not len(steps_s := _steps(lines, clock, "time", name) * unit_s):
        return rows, None, False
    # Times are rounded, so the usual step is the mean of those near the median.
    usual_s = steps_s[steps_s < 1.6 * np.median(steps_s)].mean()
    if usual_s < 1e-9:
        raise BuskError(f"{name}: its rows are {usual_s:g} s apart. Give the times in seconds.")
    slots = np.concatenate([[0], np.rint(steps_s / usual_s).clip(min=1).cumsum()])
    time_s = (clock - clock[0]) * unit_s
    step_s, start_s = np.polyfit(slots, time_s, 1)
    rate_hz = round(1 / step_s) if abs(round(1 / step_s) * step_s - 1) < 1e-4 else 1 / step_s
    spread = _spread(slots, rows, name)
    if np.abs(start_s + step_s * slots - time_s).max() <= max(0.1 * step_s, 0.0006):
        return spread, float(rate_hz), False
    even_s = np.arange(min(int(time_s[-1] * rate_hz) + 1, 2 * len(spread))) / rate_hz
    even = np.column_stack([np.interp(even_s, time_s, column) for column in rows.T])
    even[steps_s[(np.searchsorted(time_s, even_s) - 1).clip(0, len(steps_s) - 1)] > 3 * step_s] = np.nan
    return even, float(rate_hz), True


def _steps(lines: Array, clock: Array, what: str, name: str) -> Array:
    if np.isnan(clock).any():
        line = lines[np.isnan(clock).argmax()]
        raise BuskError(f"{name}, line {line}: the {what} is missing. Fill it in, or delete the row.")
    if (steps := np.diff(clock)).min(initial=1) <= 0:
        row = int((steps <= 0).argmax()) + 1
        is_grouped = 1 < 1000 * clock[row] / (clock[row - 1] or 1) < 1.1  # as from 996 to 1,000
        cure = "Sort the rows, or export them with more decimals"
        raise BuskError(
            f"{name}, line {lines[row]}: the {what} goes from {clock[row - 1]:.14g} to {clock[row]:.14g}, "
            f"and must rise. {'Save it with no thousands separator' if is_grouped else cure}."
        )
    return steps


def _spread(slots: Array, rows: Array, name: str) -> Array:
    if slots[-1] + 1 == len(rows):
        return rows
    if slots[-1] * rows.shape[1] > _MOST_SLOTS:
        raise BuskError(f"{name}: its {len(rows)} rows span {slots[-1]:.0f} frames. Look for a mistyped one.")
    spread = np.full((int(slots[-1]) + 1, rows.shape[1]), np.nan)
    spread[slots.astype(int)] = rows
    return spread
