"""A hand's path from a table: a row for each time, and a column for each thing that the hand controls."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from busk.core.errors import BuskError, suggest
from busk.core.measures import own_unit
from busk.core.path import FORCE, PATH_VERSION, Column, Keys
from busk.core.sheet import Header, find_header, parse_number, plain_word, read_rows
from busk.core.text import printable
from busk.core.units import Array
from busk.score.score import LONGEST_S

_TIME = Column("time_s", "", 0.0, 0.0, LONGEST_S)
_PASSED_OVER = (*FORCE, "version")  # a take's own table has them


class _Heading(NamedTuple):
    column: Column
    word: str  # as it is written
    size: float  # of its unit, in the column's own


@dataclass(frozen=True, kw_only=True)
class PathTable:
    name: str
    keys: dict[str, Keys]  # for each column that has any
    remarks: list[str]


def find_path_header(text: str, columns: Iterable[Column]) -> Header | None:
    names = {"t": _TIME.name}
    for name in (*_PASSED_OVER, _TIME.name, *(column.name for column in columns)):
        names[plain_word(name)] = name
        if name not in _PASSED_OVER:
            names.setdefault(plain_word(name.removesuffix(f"_{own_unit(name)}")), name)
    return find_header(text, names)


def columns_named(header: Header, columns: Iterable[Column]) -> list[str]:
    """Those that the header has, not counting the time."""
    names = {column.name for column in columns}
    return [name for name in header.columns if name in names]


def read_path(text: str, columns: tuple[Column, ...], name: str, speed: float = 1.0) -> PathTable:
    """`speed` is how much faster than written it will be played."""
    header = _checked_header(text, columns, name)
    headings = {
        column.name: _Heading(column, header.written[column.name], header.size(column.name, name))
        for column in (_TIME, *columns)
        if column.name in header.columns
    }
    lines, cells = _cells(text, header, headings, name)
    time_s = cells.pop(_TIME.name)
    if len(backwards := np.flatnonzero(np.diff(time_s) < 0)):
        row = backwards[0] + 1
        raise BuskError(
            f"{name}, line {lines[row]}: the time goes back from {time_s[row - 1]:g} s to {time_s[row]:g} s. "
            "Correct it, or sort the rows by time."
        )
    keys = {
        word: _keys(headings[word].column, lines, time_s, values, name, speed)
        for word, values in cells.items()
        if not np.isnan(values).all()
    }
    if not keys:
        raise BuskError(f"{name}: there are no values under its header. Add a row for each time.")
    remarks = [
        f'{name}: the column "{printable(word, most=40)}" is ignored. '
        + suggest(word, [column.name for column in columns])
        for word in header.columns
        if word and word not in headings and word not in _PASSED_OVER
    ]
    return PathTable(name=name, keys=keys, remarks=remarks)


def _checked_header(text: str, columns: tuple[Column, ...], name: str) -> Header:
    wanted = ", ".join(column.name for column in columns)
    header = find_path_header(text, columns)
    if header is None:
        raise BuskError(
            f'{name}, line 1: it starts with "{printable(text.lstrip(), most=30)}", which is not a hand\'s '
            f"path. Give a CSV table whose header has time_s and any of: {wanted}."
        )
    place, found = f"{name}, line {header.line}", printable(", ".join(header.columns))
    meant = columns_named(header, (_TIME, *columns))
    if _TIME.name not in meant:
        raise BuskError(f'{place}: no column is called "time_s". Add or rename one; it has: {found}.')
    if len(meant) == 1:
        raise BuskError(f"{place}: no column moves the hand; it has: {found}. Add any of: {wanted}.")
    for column in meant:
        if meant.count(column) > 1 or column in header.twins:
            raise BuskError(f'{place}: two columns mean "{column}". Delete or rename one.')
    return header


def _cells(
    text: str, header: Header, headings: dict[str, _Heading], name: str
) -> tuple[Array, dict[str, Array]]:
    """Each row's line, and each column's values in its own unit, with NaN for an empty cell."""
    lines = []
    values: dict[str, list[float]] = {word: [] for word in headings}
    for line, row in read_rows(text, header, name, as_written=True):
        if "version" in row and parse_number(row["version"]) != PATH_VERSION:
            raise BuskError(
                f'{name}, line {line}: version is "{printable(row["version"], most=40)}". '
                f"Give {PATH_VERSION}; a higher one needs a newer busk."
            )
        if _TIME.name not in row:
            raise BuskError(f"{name}, line {line}: the time is empty. Fill it in or delete the row.")
        lines.append(line)
        for word, heading in headings.items():
            values[word].append(_value(row[word], heading, name, line) if word in row else math.nan)
    return np.array(lines), {word: np.array(column) for word, column in values.items()}


def _value(cell: str, heading: _Heading, name: str, line: int) -> float:
    (column, word, size), number = heading, parse_number(cell)
    if column.low <= (value := number * size) <= column.high:
        return value
    cure = f"Give a number from {column.low / size:g} to {column.high / size:g}"
    if math.isnan(number):
        cure += "" if column == _TIME else ", or leave the cell empty"
    elif column == _TIME:
        cure += ", counting from the start of the path"
    elif size == 1 and column.name.endswith("_m") and column.low <= number / 1000 <= column.high:
        cure += f"; if it is in millimetres, head the column {column.name}m"
    raise BuskError(f'{name}, line {line}: {printable(word)} is "{printable(cell, most=40)}". {cure}.')


def _keys(column: Column, lines: Array, time_s: Array, values: Array, name: str, speed: float) -> Keys:
    is_filled = ~np.isnan(values)
    lines, time_s, values = lines[is_filled], time_s[is_filled], values[is_filled]
    span_s, change = np.diff(time_s), abs(np.diff(values))
    if len(twice := np.flatnonzero((span_s == 0) & (change > 0))):
        row = twice[0] + 1
        raise BuskError(
            f"{name}, line {lines[row]}: {column.name} is both {values[row - 1]:g} and {values[row]:g} at "
            f"{time_s[row]:g} s. Make this row later, or delete it."
        )
    if len(hasty := np.flatnonzero(change * speed / column.fastest > span_s)):
        row, pace = hasty[0] + 1, "" if speed == 1 else f" at --speed {speed:g}"
        raise BuskError(
            f"{name}, line {lines[row]}: {column.name} goes from {values[row - 1]:g} to {values[row]:g} in "
            f"{span_s[row - 1] / speed:.3g} s{pace}, and the limit is {column.fastest:g} a second. "
            f"Give it at least {change[row - 1] / column.fastest:.3g} s."
        )
    is_new = np.append(True, span_s > 0)
    return Keys(time_s[is_new], values[is_new])
