"""An ASCII drum tab: its blocks in order, with the tempo, sections and repeats that stand between them."""

import re
from bisect import bisect_left
from collections import Counter

from busk.core.errors import BuskError
from busk.score.patterns import tab_lines
from busk.score.patterns.bars import MOST_LISTED, Bar, Song, Sound, listed, quoted
from busk.score.patterns.names import sound_named
from busk.score.patterns.tab_block import Block, Reading, fills_beats
from busk.score.patterns.tab_lines import RESTS, Cells, times_in
from busk.score.patterns.tab_page import LONGEST_WORDS, Words, gather, section_name, times_after
from busk.score.patterns.tab_signs import HI_HAT, piece_labelled
from busk.score.score import Score

_USUAL_BPM = 100  # as in tabtomidi
_MOST_LINES = 250_000  # three hours at 500 BPM, with a bar of eleven lanes to each block
_NUMBER = r"(?<![\d.])([0-9]{1,9}(?:[.,][0-9]{1,3})?)"
_TEMPO = re.compile(rf"{_NUMBER} *bpm|(?:\btempo|\bbpm|♩|\bq(?= *=))[^0-9/]{{0,16}}{_NUMBER}(?![\d/])", re.I)
_METRE = re.compile(r"(?<![\d/])([2-9]|[12][0-9]|3[0-2])/(2|4|8|16)(?![\d/]|th| note)")
_SAYS_METRE = re.compile(r"\b(?:in|time|signature|sig|metre|meter)\W{1,4}\d+/\d|/\d+ time\b", re.I)
_FEEL = re.compile(r"\W*(?:feel\W*)?(?:(swing|swung|shuffle)|straight)(?: feel| 8ths| eighths)?\W*", re.I)
_LEGEND = re.compile(
    r"(?<!\S)([A-Za-z][A-Za-z0-9]{0,2}) *[=:-] *([A-Za-z][\w-]*(?: [\w-]+(?![\w-]| *[=:]))*)"
)
_SECTION = re.compile(r"(?:intro|verse|pre ?chorus|chorus|bridge|outro|solo|interlude|break|fill|ending)\b")


def read_tab(text: str, name: str) -> Score:
    if text.rstrip().count("\n") >= _MOST_LINES:
        raise BuskError(
            f"{name}, line {_MOST_LINES + 1}: a tab may have {_MOST_LINES:,} lines. Split the piece."
        )
    return _Tab(name, gather(tab_lines.plain_lines(text.rstrip()))).score()


class _Tab:
    def __init__(self, name: str, items: list[Block | Words]) -> None:
        self._song, self._items = Song(name), items
        self._blocks = [item for item in items if isinstance(item, Block)]
        self._remarks: list[str] = []
        self._unread: list[Words] = []
        self._reading = self._choose_reading()
        self._has_tempo = False
        self._guessed_metres: list[str] = []
        self._sections: dict[str, list[Bar]] = {}
        self._section, self._start, self._times, self._line = "", 0, 1, 1  # of the one that is open
        self._next_times = 1
        self._repeat_start = 0  # the bar that a :| goes back to
        self._first_lines = [block.lanes[0].line for block in self._blocks]

    def score(self) -> Score:
        for item, is_heading in zip(self._items, _headings(self._items), strict=True):
            if isinstance(item, Block):
                self._add(item)
            elif not self._obey_settings(item) and not self._obey_form(item, is_heading):
                self._unread.append(item)
        self._close_section()
        reading, unread = self._reading, sorted(self._unread)
        further = [str(each.line) for each in unread[MOST_LISTED:]]
        for opening, found in (
            ("these lines are not played", [f"{each.line} {quoted(each.text)}" for each in unread]),
            ("these signs are unknown, and are played as plain hits", list(reading.odd_signs)),
            ("the metre is taken from line", self._guessed_metres),
            ("bars of an odd width are read by their columns", list(dict.fromkeys(reading.odd_bars))),
            ("a bar is not as wide as in the other lanes, on line", list(reading.uneven_lines)),
        ):
            self._remarks += [f"{opening}: {listed(found)}."] if found else []
        if further:
            self._remarks.append(f"the other lines that are not played are {listed(further, most=500)}.")
        return self._song.score(self._remarks)

    def _choose_reading(self) -> Reading:
        lanes = [lane for block in self._blocks for lane in block.lanes]
        pieces, signs = (
            self._pieces({lane.label for lane in lanes}),
            {HI_HAT: Counter[str](), 38: Counter[str]()},
        )
        for lane in lanes:
            if lane.label in pieces and pieces[lane.label].pitch in signs:
                signs[pieces[lane.label].pitch].update("".join(bar.signs for bar in lane.bars))
        hat, snare = signs[HI_HAT], signs[38]
        is_o_open = hat["x"] > 0 or hat["X"] >= hat["o"] + hat["O"]
        if not is_o_open:
            self._remarks.append('the hi-hat has no "x", so its "o" is read as closed.')
        is_x_cross = any(snare[sign] for sign in "oOgf") or not (snare["x"] or snare["X"])
        if not is_x_cross:
            self._remarks.append(
                'the snare has no "o", so its "x" is read as a plain hit, not a cross-stick.'
            )
        widths = Counter(len(bar.signs) for lane in lanes for bar in lane.bars)
        width = max(widths, key=widths.__getitem__, default=16)
        return Reading(
            pieces=pieces, usual_width=width, is_o_open=is_o_open, is_x_cross=is_x_cross, bpm=_USUAL_BPM
        )

    def _pieces(self, labels: set[str]) -> dict[str, Sound]:
        """The tab's own legend comes before the common habits."""
        pieces = {label: piece for label in labels if (piece := piece_labelled(label))}
        if {"t", "T"} <= labels:
            pieces["T"] = Sound(45)
        for words in (item for item in self._items if isinstance(item, Words)):
            for label, meaning in _LEGEND.findall(words.text[:LONGEST_WORDS]):
                if label in labels and (piece := sound_named(meaning)):
                    pieces[label] = piece
        return pieces

    def _add(self, block: Block) -> None:
        reading, line = self._reading, block.lanes[0].line
        for lane in block.lanes:
            if lane.label not in reading.pieces:
                self._unread.append(Words(lane.line, f"{lane.label}|{lane.bars[0].signs}"))
            elif lane.after and not times_after(lane.after):
                self._unread.append(Words(lane.line, f"...{lane.after}"))
        block.lanes = [lane for lane in block.lanes if lane.label in reading.pieces]
        if not block.lanes:
            return
        if not self._has_tempo and not self._song.bars:
            self._remarks.append(
                f'it starts with no tempo, so at {_USUAL_BPM} BPM. A line "120 BPM" sets one.'
            )
        signs = "".join(bar.signs for lane in block.lanes for bar in lane.bars)
        self._song.check_room(line, notes=len(signs) - sum(map(signs.count, RESTS)))
        grid, start = block.grid(), len(self._song.bars)
        repeats, block_times = _repeats(block, grid), block.times
        for index, cells in enumerate(grid):
            if index in block.opens:
                self._repeat_start = len(self._song.bars)
            self._song.add([reading.bar(block, index, cells)], line)
            if index in repeats:
                count, times = repeats[index]
                self._song.add(self._song.bars[-count:], line, times - 1)
            elif index in block.closes:
                times = 2
                if index == len(grid) - 1 and block_times > 1:  # as in :| x4, which counts this repeat
                    times, block_times = block_times, 1
                self._song.add(self._song.bars[self._repeat_start :], line, times - 1)
            if index in block.closes:
                self._repeat_start = len(self._song.bars)
        self._song.add(self._song.bars[start:], line, block_times * self._next_times - 1)
        self._next_times = 1

    def _obey_settings(self, words: Words) -> bool:
        text = words.text[:LONGEST_WORDS]
        if tempo := _TEMPO.search(text):
            self._reading.bpm, self._has_tempo = float((tempo[1] or tempo[2]).replace(",", ".")), True
            if not 10 <= self._reading.bpm <= 500:
                raise BuskError(
                    f"{self._song.name}, line {words.line}: the tempo is {tempo[1] or tempo[2]}. "
                    "Give quarter notes a minute, from 10 to 500."
                )
        if metre := self._metre(text, words.line):
            self._reading.metre = metre
        if feel := _FEEL.fullmatch(_METRE.sub("", _TEMPO.sub("", text))):
            self._reading.is_swung = bool(feel[1])
        return bool(tempo or metre or feel)

    def _metre(self, text: str, line: int) -> tuple[int, int] | None:
        """Among other words, as in "Grade 3/4", it may be none; then the next bar's columns must suit it."""
        if not (found := _METRE.search(text)):
            return None
        metre, others = (int(found[1]), int(found[2])), section_name(_METRE.sub("", _TEMPO.sub("", text)))
        if not others or _FEEL.fullmatch(others) or _SECTION.match(others) or _SAYS_METRE.search(text):
            return metre
        at = bisect_left(self._first_lines, line)
        if at == len(self._blocks) or not fills_beats(len(self._blocks[at].lanes[0].bars[0].signs), metre[0]):
            return None
        if metre != (self._reading.metre or (4, 4)):
            self._guessed_metres.append(f"{line} {quoted(text)}")
        return metre

    def _obey_form(self, words: Words, is_heading: bool) -> bool:
        """A section's name opens it if lanes follow, and plays it again if none do."""
        name, times = section_name(words.text), times_in(words.text)
        is_order = "repeat" in words.text.lower()
        if not name:
            self._next_times = (times or 1) if is_heading else 1
            return is_heading and times is not None
        if (is_order or not is_heading) and (name in self._sections or name == self._section):
            self._close_section()
            self._song.add(self._sections.get(name, []), words.line, times or 1)
            return name in self._sections
        is_named = _SECTION.match(name) or times or words.text.endswith((":", "]"))
        if is_named and (is_heading or _SECTION.match(name)) and not (is_order and not times):
            self._close_section()
            self._section, self._start, self._times, self._line = (
                name,
                len(self._song.bars),
                times or 1,
                words.line,
            )
            return is_heading
        return False

    def _close_section(self) -> None:
        if self._section and (bars := self._song.bars[self._start :]):
            self._sections[self._section] = bars
            self._song.add(bars, self._line, self._times - 1)
        self._section = ""


def _headings(items: list[Block | Words]) -> list[bool]:
    """Whether each stands over a block, with nothing but such words as lyrics between."""
    found, is_over_block = [], False
    for item in reversed(items):
        found.append(is_over_block)
        if isinstance(item, Block):
            is_over_block = True
        elif _SECTION.match(section_name(item.text)) or item.text.endswith((":", "]")):
            is_over_block = False
    return found[::-1]


def _repeats(block: Block, grid: list[Cells]) -> dict[int, tuple[int, int]]:
    """By a repeat's last bar: its bars and its times. Going by their middles forgives a slipped bracket."""
    middles, repeats = [cells.column + len(cells.signs) / 2 for cells in grid], {}
    for left, right, times in block.brackets:
        first = min(bisect_left(middles, left), len(grid) - 1)
        last = max(bisect_left(middles, right) - 1, first)
        repeats[last] = last - first + 1, max(times, 1)
    return repeats
