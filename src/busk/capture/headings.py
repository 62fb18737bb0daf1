"""What the headings of a table of markers mean.

A marker's name is in each heading (`Root<t-X>`, `tip_x_mm`, `LFHD:X`), or on a line above a plain X, Y, Z, as
Vicon's Workstation, Nexus and Tracker have it. Units are in the headings, or on a line below.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from busk.capture.rows import split
from busk.core.measures import LENGTHS_M, TIMES_S, unit_word
from busk.core.sheet import parse_number, plain_word, unprotect

_UNIT = r"(?:[\s_]*[(\[]\s*(?P<bracketed>[\w°]+)\s*[)\]]|[\s_]+(?P<unit>mm|cm|m|in|ft|deg|rad))?"
_FORMS = [
    re.compile(form + _UNIT, re.IGNORECASE)
    for form in (
        r"(?P<name>.*)<(?P<kind>[atp])-(?P<axis>[xyz])>",
        r"(?:(?P<name>.*?)[\s_:.\-]+)??(?P<kind>[rtq]|pos|position|rot)?[\s_.]?(?P<axis>[xyzw])",
        r"(?P<axis>[xyz])(?:[\s_:.]+|(?=\d))(?P<name>[^(\[]+?)",
        r"(?P<name>.+)(?P<axis>[xyz])",
    )
]
_TURNS = ("a", "r", "q", "rot")
_TIME = re.compile(rf"(?:t|time|timestamp|temps|zeit|(?=sec))({'|'.join(TIMES_S)})?")
# Beside a marker's positions, as `vx` is beside `x`, or `tip_acc_x` beside `tip_x`.
_DERIVED = re.compile(
    r"(?:^|(?P<base>.+?)[\s_:.\-]+)(?:[vaf]|(?i:vel(?:ocity)?|acc(?:el(?:eration)?)?|force))"
)
_FRAME = re.compile(r"(?:frames?|field|sample|index)(?:no|number|index)?")
_SECTIONS = {"trajectories", "objects", "segments"}
_OTHER_SECTIONS = {"devices", "joints", "modeloutputs", "events", "analog", "forceplates", "emg"}
_RATE = re.compile(
    r"(?:rate|frequency|fps)(?:[\W_]*hz)?\W+(\d+(?:\.\d+)?)|(\d+(?:[.,]\d+)?)\W*(?:hz|fps)\b", re.IGNORECASE
)
_LENGTH_UNIT = re.compile(r"\bunits?\W+(\w+)", re.IGNORECASE)
_MOST_CANDIDATES = 400
_LONGEST_HEADING = 120
_TITLE_LINES = 12


@dataclass(kw_only=True)
class Columns:
    """Those of one marker or object, by axis."""

    label: str
    position: dict[str, int] = field(default_factory=dict)
    turn: dict[str, int] = field(default_factory=dict)
    length_units: dict[str, str] = field(default_factory=dict)  # for each axis that states one
    angle_unit: str = ""
    is_euler: bool = False  # about x, then the new y, then the newest z; else a rotation vector or quaternion

    @property
    def lacks(self) -> list[str]:
        return [axis for axis in "xyz" if axis not in self.position]

    def length_unit(self, axis: str) -> str:
        """An axis that states none has another's."""
        return self.length_units.get(axis) or next(iter(self.length_units.values()), "")


@dataclass(frozen=True, kw_only=True)
class Section:
    first_row: int  # an index among the lines
    separator: str
    width: int
    markers: list[Columns]
    flat_markers: list[Columns]  # which lack one axis. A lone axis is more likely a word, such as "index"
    derived: list[str]  # the labels of what has three axes, but is a marker's velocity or the like
    frame: int | None
    time: int | None
    time_unit_s: float | None  # if it is stated
    rate_hz: float | None
    title: str  # the subject, in an old Vicon file


def is_section_word(line: str) -> bool:
    return plain_word(line[:200]) in _SECTIONS | _OTHER_SECTIONS


def find_sections(lines: Sequence[str]) -> Iterator[Section]:
    candidates = (n for n, line in enumerate(lines) if ("z" in line or "Z" in line) and "y" in line.lower())
    for index in islice(candidates, _MOST_CANDIDATES):
        line = lines[index]
        separator = max("\t;,|", key=line.count) if re.search(r"[\t;,|]", line) else " "
        if section := _section(lines, index, separator):
            yield section


def _section(lines: Sequence[str], index: int, separator: str) -> Section | None:
    cells = [unprotect(cell) for cell in split(lines[index].lstrip("# "), separator)]
    titles = _titles(lines, index, separator)
    if any(plain_word(title) in _OTHER_SECTIONS for title in titles[-4:]):
        return None
    below = (
        [unit_word(cell[:40]) for cell in split(lines[index + 1], separator)] if lines[index + 1 :] else []
    )
    has_number = any(cell[:1].isdigit() for cell in below)
    units = below if any(cell in LENGTHS_M or (cell in TIMES_S and not has_number) for cell in below) else []
    rows_above = [[unprotect(cell) for cell in split(title, separator)] for title in titles]
    found = _markers(cells, _names_row(cells, rows_above), units)
    if not (markers := [marker for marker in found if not marker.lacks]):
        return None
    derived = _derived({marker.label for marker in markers})
    markers = [marker for marker in markers if marker.label not in derived]
    for stated in _LENGTH_UNIT.findall(" ".join(titles)):
        for marker in markers:
            marker.length_units = marker.length_units or {"x": stated}
    plain = [plain_word(cell) for cell in cells]
    time = next((n for n, word in enumerate(plain) if _TIME.fullmatch(word)), None)
    clock = next((match[1] for word in plain if (match := _TIME.fullmatch(word))), None)
    clock = clock if time is None else "".join(units[time : time + 1]) or clock
    above = rows_above[-1] if titles else []
    named = [cell for cell in above if cell]
    is_title = len(named) == 1 and above[0] and not _RATE.search(named[0]) and "<" in lines[index]
    return Section(
        first_row=index + 1 + bool(units),
        separator=separator,
        width=len(cells),
        markers=markers,
        flat_markers=[marker for marker in found if len(marker.lacks) == 1],
        derived=sorted(derived),
        frame=next((n for n, word in enumerate(plain) if _FRAME.fullmatch(word)), None),
        time=time,
        time_unit_s=TIMES_S.get(clock or ""),
        rate_hz=_rate_hz(titles, separator),
        title=named[0] if is_title else "",
    )


def _derived(labels: set[str]) -> set[str]:
    return {
        label
        for label in labels
        if (match := _DERIVED.fullmatch(label[:_LONGEST_HEADING])) and (match["base"] or "") in labels
    }


def _titles(lines: Sequence[str], index: int, separator: str) -> list[str]:
    """The filled lines above the headings, back to the start of their section."""
    titles: list[str] = []
    for line in reversed(lines[max(index - _TITLE_LINES, 0) : index]):
        if line.strip(f" {separator}"):
            titles.insert(0, line)
        if is_section_word(line):
            break
    return titles


def _rate_hz(titles: list[str], separator: str) -> float | None:
    if len(titles) > 1 and is_section_word(titles[0]):
        return parse_number(re.sub("(?i)hz", "", split(titles[1], separator)[0]).strip())
    found = _RATE.search("\n".join(title[:2000] for title in titles))
    return parse_number(found[1] or found[2]) if found else None


def _names_row(cells: list[str], rows_above: list[list[str]]) -> list[str]:
    """That with the most names over the columns, and of equals the nearest: a title may come between."""
    is_first_an_axis = len(cells[0]) == 1
    rows = [row for row in reversed(rows_above) if row and (not row[0] or is_first_an_axis)]
    return max(rows, key=lambda row: sum(map(bool, row[: len(cells)])), default=[])


def _markers(cells: list[str], above: list[str], units: list[str]) -> list[Columns]:
    markers: list[Columns] = []
    latest: dict[str, Columns] = {}
    heading = ""
    for column, cell in enumerate(cells):
        heading = (above[column] if column < len(above) else "") or heading
        matches = (form.fullmatch(cell) for form in _FORMS if len(cell) <= _LONGEST_HEADING)
        if not (found := next(filter(None, matches), None)):
            continue
        parts = found.groupdict("")
        label = parts["name"].strip() or re.sub(r"^Global Angle( \(\w+\))? ", "", heading)
        kind, axis = parts.get("kind", "").lower(), parts["axis"].lower()
        unit = (parts["bracketed"] or parts["unit"] or "".join(units[column : column + 1])).lower()
        is_turn = kind in _TURNS
        marker = latest.get(label)
        if marker is None or axis in (marker.turn if is_turn else marker.position):
            markers.append(marker := Columns(label=label))
            latest[label] = marker
        if is_turn:
            marker.turn[axis], marker.angle_unit, marker.is_euler = column, unit, kind in ("a", "rot")
        else:
            marker.position[axis] = column
            marker.length_units |= {axis: unit} if unit else {}
    return markers
