"""Delimited text as people really save it: any separator, titles, blank rows, decimal commas."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING
from unicodedata import normalize

from busk.core.errors import BuskError
from busk.core.text import printable

if TYPE_CHECKING:
    from _csv import Reader

_SEPARATORS = ",;\t| "
_TITLE_LINES = 100  # how far down the header may be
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


def find_header(text: str, names: Mapping[str, str]) -> Header | None:
    """The line near the top that names the most columns. `names` has the proper name for each plain word."""
    best, most = None, 0
    for number, line in enumerate(islice(io.StringIO(text), _TITLE_LINES), start=1):
        for separator in _SEPARATORS:
            cells = next(_reader([line[:_HEADER_CHARS].lstrip("# ")], separator), [])
            columns = [names.get(plain_word(cell), cell.strip()) for cell in cells]
            known = sum(plain_word(cell) in names for cell in cells)
            if known > most and (separator != " " or known > len(cells) / 2):  # else it is a sentence
                best, most = Header(line=number, separator=separator, columns=columns), known
    return best


def read_rows(
    text: str, header: Header, name: str, only: Callable[[list[str]], object] | None = None
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line and its filled cells. Blanks, comments, units and repeated headers are passed over.

    So, far more quickly than it could be read, is any row whose cells fail the test `only`.
    """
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
            if row and not (line == header.line + 1 and _is_units(row)):
                yield line, row
    except csv.Error as error:
        line = header.line + reader.line_num
        raise BuskError(
            f"{name}, line {line}: {error}. Look for a quotation mark that is not closed."
        ) from None


def _is_units(row: dict[str, str]) -> bool:
    """Only those that the columns' names end in. Any other would change the numbers, and is refused later."""
    units = {column: re.sub(r"\W+", "_", cell.strip("()[]").lower()) for column, cell in row.items()}
    return all(unit.isidentifier() and column.endswith(f"_{unit}") for column, unit in units.items())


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


class DecimalMarks:
    """Watches a column for a number such as 1,200 among others such as 0.5: it may mean either."""

    def __init__(self, name: str, column: str) -> None:
        self._name, self._column = name, column
        self._certain: set[str] = set()
        self._doubtful: dict[str, tuple[int, str]] = {}

    def see(self, line: int, cell: str) -> None:
        if _GROUPED.fullmatch(cell):
            self._doubtful.setdefault(cell[-4], (line, cell))
        elif "." in cell or "," in cell:
            self._certain.add(max(".,", key=cell.rfind))

    def check(self) -> None:
        for mark, (line, cell) in self._doubtful.items():
            if mark not in self._certain and (self._certain or len(self._doubtful) > 1):
                raise BuskError(
                    f'{self._name}, line {line}: {self._column} "{cell}" may be in thousands, since other '
                    "rows have another decimal mark. Use one mark, and no thousands separator."
                )


def protect(text: str) -> str:
    """A cell that a spreadsheet will keep as text, and not run as a formula."""
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text


def unprotect(cell: str) -> str:
    return printable(cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA_STARTS) else cell)


def _reader(lines: Iterable[str], separator: str) -> "Reader":
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)
