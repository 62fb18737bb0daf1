"""A stack of a tab's lanes, as bars."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field

from busk.score.patterns.bars import Bar, Hit, Sound, quoted, with_sticking
from busk.score.patterns.tab_lines import RESTS, Cells, Lane
from busk.score.patterns.tab_signs import sound_of

_COLUMNS_OF_A_BEAT = (1, 2, 3, 4, 6, 8, 12)


@dataclass(kw_only=True)
class Block:
    lanes: list[Lane] = field(default_factory=list)
    brackets: list[tuple[int, int, int]] = field(default_factory=list)
    count: str = ""
    sticking: str = ""
    accents: str = ""
    times: int = 1
    opens: set[int] = field(default_factory=set)  # the bars that begin with |:
    closes: set[int] = field(default_factory=set)  # and those that end with :|

    def take_repeat_signs(self) -> None:
        """Their colons are no cells, nor are the rests that keep another lane in line with them."""
        widths: dict[tuple[int, int], set[int]] = {}  # by bar and end, of the bars that have a colon there
        for lane in self.lanes:
            for index, bar in enumerate(lane.bars):
                for end in (0, -1):
                    if bar.signs[end] == ":" and ":" not in bar.signs.strip(":"):  # else they mark beats
                        widths.setdefault((index, end), set()).add(len(bar.signs))
                        (self.closes if end else self.opens).add(index)

        def trimmed(index: int, bar: Cells) -> Cells:
            first, last = (
                (index, end) in widths
                and (
                    bar.signs[end] == ":"
                    or (bar.signs[end] in RESTS and len(bar.signs) in widths[index, end])
                )
                for end in (0, -1)
            )
            return Cells(bar.column + first, bar.signs[first : len(bar.signs) - last] or bar.signs)

        if widths:
            self.lanes = [
                lane._replace(bars=[trimmed(*each) for each in enumerate(lane.bars)]) for lane in self.lanes
            ]

    def grid(self) -> list[Cells]:
        """Each bar as most lanes have it, so that one lane's slip does not change its length."""
        grid = []
        for index in range(max(len(lane.bars) for lane in self.lanes)):
            bars = [lane.bars[index] for lane in self.lanes if index < len(lane.bars)]
            widths = Counter(len(bar.signs) for bar in bars)
            grid.append(max(bars, key=lambda bar: (widths[len(bar.signs)], len(bar.signs) % 4 == 0)))
        return grid


@dataclass(kw_only=True)
class Reading:
    """How the tab's blocks are to be read, and what had to be guessed."""

    pieces: dict[str, Sound]  # by label
    usual_width: int
    is_o_open: bool
    is_x_cross: bool
    bpm: float
    metre: tuple[int, int] | None = None
    is_swung: bool = False
    odd_signs: dict[str, None] = field(default_factory=dict)
    odd_bars: list[str] = field(default_factory=list)
    uneven_lines: dict[str, None] = field(default_factory=dict)

    def bar(self, block: Block, index: int, cells: Cells) -> Bar:
        width, columns = len(cells.signs), self._columns(block, index, len(cells.signs))
        quarters = self._quarters(block, cells, is_sparse=all(column % 2 == 0 for column in columns))
        hits = []
        for column, sounds in columns.items():
            place, quarter = cells.column + column, column * quarters / width
            if block.accents[place : place + 1] == ">":
                sounds = [_accented(sound) for sound in sounds]
            if self.is_swung and round(width / quarters) % 3:
                part = quarter % 1  # the off-beat eighth moves to the last triplet
                quarter += min(part, 1 - part) / 3
            sounds = with_sticking(sounds, block.sticking[place : place + 1])
            hits += [Hit(quarter, sound, quarters / width) for sound in sounds]
        return Bar(hits, quarters, 4 / (self.metre or (4, 4))[1], self.bpm)

    def _columns(self, block: Block, index: int, width: int) -> dict[int, list[Sound]]:
        columns: dict[int, list[Sound]] = {}
        for lane in block.lanes:
            if index >= len(lane.bars) or lane.label not in self.pieces:
                continue
            signs = lane.bars[index].signs
            if len(signs) != width:
                self.uneven_lines[str(lane.line)] = None
            for column, sign in enumerate(signs):
                if sign not in RESTS and sign != ":":
                    place = column * width // len(signs) if _is_regridded(len(signs), width) else column
                    columns.setdefault(min(place, width - 1), []).append(self._sound(lane, sign))
        return columns

    def _sound(self, lane: Lane, sign: str) -> Sound:
        piece = self.pieces[lane.label]
        if piece.pitch == 38 and sign in "xX" and self.is_x_cross:
            return Sound(37)
        sound = sound_of(piece, sign, is_o_open=self.is_o_open)
        if sound is None:
            self.odd_signs[f"{quoted(sign)} on {lane.label}"] = None
        return sound or piece

    def _quarters(self, block: Block, cells: Cells, *, is_sparse: bool) -> float:
        """By its count if it has one; else a whole bar if its columns can be one, or as long as they are."""
        (beats, unit), width = self.metre or (4, 4), len(cells.signs)
        counted = re.findall("[1-9]", block.count[max(cells.column - 1, 0) : cells.column + width])
        is_counted = len(counted) > 1 and counted == list("123456789"[: len(counted)])
        if is_counted and width % len(counted) == 0 and not (self.metre and width == self.usual_width):
            return len(counted) * 4 / unit
        is_part = is_sparse and width <= 8 and 2 * width <= self.usual_width
        if self._is_whole(width) and not is_part:
            return 4 * beats / unit
        step = 4 * beats / unit / self.usual_width if self._is_whole(self.usual_width) else 1 / 4
        self.odd_bars.append(
            f"{width} columns as {width * step:g} quarter notes on line {block.lanes[0].line}"
        )
        return width * step

    def _is_whole(self, width: int) -> bool:
        return fills_beats(width, (self.metre or (4, 4))[0])


def fills_beats(width: int, beats: int) -> bool:
    return width / beats in _COLUMNS_OF_A_BEAT


def _is_regridded(own: int, width: int) -> bool:
    """A lane in eighths among sixteenths, where one a column short is only a slip."""
    return math.gcd(own, width) == own


def _accented(sound: Sound) -> Sound:
    words = tuple(word for word in sound.words if word not in ("ghost", "accent"))
    return sound._replace(words=(*words, "accent"), velocity=115)
