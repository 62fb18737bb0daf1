"""Delimited text as people really save it: any separator, titles, blank rows, decimal commas."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple
from unicodedata import normalize

from busk.core.errors import BuskError
from busk.core.measures import ANGLES_DEG, own_unit, sizes_for, unit_word
from busk.core.text import printable

if TYPE_CHECKING:
    from _csv import Reader

_SEPARATORS = ",;\t| "
_TITLE_LINES = 100  # how far down the header may be
_UNITS_LINES = 3  # and how far below it the row of units
_HEADER_CHARS = 10_000
_FORMULA_STARTS = ("=", "+", "-", "@", "'")
_BLANKS = {"", "-", "\u2013", "\u2014", "na", "n/a", "#n/a", "null", "none"}
_COMMENT = re.compile(r"#(?![A-Z/0]+[!?]|N/A|#+$)")  # but not a spreadsheet's #REF! or ####
_GROUPED = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_NUMBER = re.compile(r"[+-]?(\d++\.?\d*+|\.\d++)(e[+-]?\d++)?", re.ASCII | re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class Header:
    line: int  # from 1
    separator: str
    columns: list[str]  # by their proper names where those are known, else as written
    written: dict[str, str]  # each known column's heading
    units: dict[str, list[str]]  # as its heading and the row of units give them, for each that has any
    twins: list[str]  # known columns that another, which is left unknown, repeats in another unit
    units_line: int = 0  # of the row of units, if there is one

    def size(self, column: str, name: str, known: Mapping[str, float] | None = None) -> float:
        """Of the unit that a column is written in, in its own. `known` is for one whose name has none."""
        sizes, units = known or sizes_for(column), self.units.get(column, [])
        if not (sizes and units):
            return 1.0
        place = f"{name}, line {self.units_line or self.line}"
        for unit in (unit for unit in units if unit not in sizes):
            choices = {size: word for word, size in reversed(list(sizes.items()))}
            raise BuskError(
                f'{place}: {column} is in "{printable(unit, most=40)}", which busk does not convert. '
                f"Give it in {' or '.join(choices[size] for size in sorted(choices))}."
            )
        if sizes[units[0]] != sizes[units[-1]]:
            raise BuskError(
                f'{place}: the heading "{printable(self.written[column])}" says {units[0]}, and this '
                f"row says {units[-1]}. Make them agree."
            )
        return sizes[units[0]]


def find_header(text: str, names: Mapping[str, str]) -> Header | None:
    """The line near the top that names the most columns. `names` has the proper name for each plain word."""
    best, most, meanings = None, 0, _meanings(names)
    lines = list(islice(io.StringIO(text), _TITLE_LINES + _UNITS_LINES))
    for number, line in enumerate(lines[:_TITLE_LINES], start=1):
        for separator in _SEPARATORS:
            cells = _cells(line.lstrip("# "), separator)
            found = [_meaning(cell, meanings) for cell in cells]
            known = len(found) - found.count(None)
            if known > most and (separator != " " or known > len(cells) / 2):  # else it is a sentence
                best, most = _header(number, separator, cells, found), known
    return best and _with_units_row(best, lines)


class _Meaning(NamedTuple):
    column: str
    unit: str = ""
    is_proper: bool = True  # else it gives way to a heading that is


def _meanings(names: Mapping[str, str]) -> dict[str, _Meaning]:
    """Each name, and each with any unit that its column may be in."""
    proper: dict[str, _Meaning] = {}
    others: dict[str, _Meaning] = {}
    for word, column in names.items():
        own = own_unit(column)
        has_unit = bool(own) and word == plain_word(column)
        proper[word] = _Meaning(column, own if has_unit else "")
        stem = word.removesuffix(own.replace("_", "")) if has_unit else word
        others |= {stem + unit.replace("_", ""): _Meaning(column, unit, False) for unit in sizes_for(column)}
    return others | proper


def _meaning(cell: str, meanings: Mapping[str, _Meaning]) -> _Meaning | None:
    """Brackets after a column that has no unit, as in `Pitch (MIDI)`, are for its reader to judge."""
    found = meanings.get(plain_word(cell))
    if not cell.rstrip().endswith((")", "]", "%")) or (found and own_unit(found.column)):
        return found
    stem, _, gloss = cell.replace("[", "(").replace("%", "(%").partition("(")
    glossed, unit = meanings.get(plain_word(stem)), unit_word(gloss)
    if glossed is None or own_unit(glossed.column) or unit in ANGLES_DEG:  # a capture has such a pitch
        return found
    return _Meaning(glossed.column, unit, False)


def _header(line: int, separator: str, cells: list[str], found: list[_Meaning | None]) -> Header:
    proper = {each.column for each in found if each and each.is_proper}
    header = Header(line=line, separator=separator, columns=[], written={}, units={}, twins=[])
    for cell, each in zip(map(str.strip, cells), found, strict=True):
        if each and (each.is_proper or each.column not in proper):
            header.columns.append(each.column)
            header.written[each.column], header.units[each.column] = cell, [each.unit] if each.unit else []
        else:
            header.columns.append(cell)
            header.twins.extend([each.column] if each else [])
    return header


def _with_units_row(header: Header, lines: list[str]) -> Header:
    """It is the first filled row, if that has no number, and has a unit that suits its column."""
    for line, text in enumerate(lines[header.line : header.line + _UNITS_LINES], start=header.line + 1):
        pairs = zip(header.columns, map(str.strip, _cells(text, header.separator)), strict=False)
        if row := {column: cell for column, cell in pairs if cell.lower() not in _BLANKS}:
            words = {column: unit_word(cell) for column, cell in row.items() if column in header.written}
            has_number = any(not math.isnan(parse_number(cell)) for cell in row.values())
            if has_number or not any(word in sizes_for(column) for column, word in words.items()):
                break
            units = {column: [*header.units[column], word] for column, word in words.items() if word}
            return replace(header, units=header.units | units, units_line=line)
    return header


def read_rows(
    text: str,
    header: Header,
    name: str,
    only: Callable[[list[str]], object] | None = None,
    *,
    as_written: bool = False,
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line and its filled cells. Blanks, comments, units and repeated headers are passed over.

    So, far more quickly than it could be read, is any row whose cells fail the test `only`. Numbers are in
    the units that their columns' names end in, unless they are wanted `as_written`.
    """
    sizes = {column: size for column in header.units if (size := header.size(column, name)) != 1}
    marks = _DecimalMarks(name, "time_s", may_be_whole=sizes.get("time_s", 1) < 1)
    lines = io.StringIO(text)
    heading = next(_reader(islice(lines, header.line - 1, header.line), header.separator))
    reader, width = _reader(lines, header.separator), len(header.columns)
    try:
        for cells in filter(only, reader):
            line = header.line + reader.line_num
            if cells == heading or _COMMENT.match(cells[0]):
                continue
            if any(cell.strip() for cell in cells[width:]):
                raise BuskError(
                    f"{name}, line {line}: {len(cells)} cells under {width} headings. Where decimals have "
                    "commas, separate the cells with semicolons; put text that has a separator in quotes."
                )
            pairs = zip(header.columns, map(str.strip, cells), strict=False)
            row = {column: cell for column, cell in pairs if cell.lower() not in _BLANKS}
            if row and line != header.units_line:
                marks.see(line, row.get("time_s", ""))
                yield line, row if as_written or not sizes else _converted(row, sizes)
    except csv.Error as error:
        line = header.line + reader.line_num
        raise BuskError(
            f"{name}, line {line}: {error}. Look for a quotation mark that is not closed."
        ) from None
    marks.check()


def _converted(row: dict[str, str], sizes: Mapping[str, float]) -> dict[str, str]:
    """What is not a number is left for its reader to name."""
    values = {column: parse_number(row[column]) * size for column, size in sizes.items() if column in row}
    return row | {column: f"{value:.15g}" for column, value in values.items() if not math.isnan(value)}


def plain_word(text: str) -> str:
    """Without case, spaces or punctuation, so that `Time (s)` is `time_s`."""
    return re.sub(r"[\W_]+", "", normalize("NFKC", text)).lower()


def parse_number(cell: str) -> float:
    """A number with a decimal point or a decimal comma; NaN if it is anything else."""
    if _NUMBER.fullmatch(cell):
        return float(cell)
    cell = re.sub(r"[\s']", "", normalize("NFKC", cell)).replace("\u2212", "-")
    if "," in cell and "." in cell:  # the earlier of the two groups the thousands
        cell = cell.replace(min(",.", key=cell.index), "")
    cell = cell.replace(",", ".")
    return float(cell) if _NUMBER.fullmatch(cell) else math.nan


class _DecimalMarks:
    """Watches a column for a number such as 1,200 among others such as 0.5: it may mean either."""

    def __init__(self, name: str, column: str, *, may_be_whole: bool) -> None:
        """Milliseconds `may_be_whole`, and then 1,200 is as doubtful among numbers such as 900."""
        self._name, self._column, self._may_be_whole = name, column, may_be_whole
        self._certain: set[str] = set()
        self._doubtful: dict[str, tuple[int, str]] = {}

    def see(self, line: int, cell: str) -> None:
        if _GROUPED.fullmatch(cell):
            self._doubtful.setdefault(cell[-4], (line, cell))
        elif "." in cell or "," in cell:
            self._certain.add(max(".,", key=cell.rfind))
        elif self._may_be_whole and len(cell) > 2:
            self._certain.add("")

    def check(self) -> None:
        for mark, (line, cell) in self._doubtful.items():
            if mark not in self._certain and (self._certain or len(self._doubtful) > 1):
                raise BuskError(
                    f'{self._name}, line {line}: {self._column} "{cell}" may be in thousands, since other '
                    "rows have another decimal mark or none. Use one mark, and no thousands separator."
                )


def protect(text: str) -> str:
    """A cell that a spreadsheet will keep as text, and not run as a formula."""
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text


def unprotect(cell: str) -> str:
    return printable(cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA_STARTS) else cell)


def _cells(line: str, separator: str) -> list[str]:
    return next(_reader([line[:_HEADER_CHARS]], separator), [])


def _reader(lines: Iterable[str], separator: str) -> "Reader":
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)
