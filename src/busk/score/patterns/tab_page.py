"""A tab's lines, sorted into blocks of lanes and the words between them."""

import re
from typing import NamedTuple

from busk.score.patterns import tab_lines
from busk.score.patterns.tab_block import Block
from busk.score.patterns.tab_lines import RESTS, Cells, Lane, times_in
from busk.score.patterns.tab_signs import piece_labelled

_WIDEST_BAR = 32 * 12  # columns, of the longest metre; copies of a wider one could fill the memory
LONGEST_WORDS = 200  # of a line that is searched for a tempo, a metre or a section


class Words(NamedTuple):
    line: int
    text: str


def gather(lines: list[str]) -> list[Block | Words]:
    """A block ends at a blank line, at words, or where a label comes again."""
    lanes = {
        index: lane for index, text in enumerate(lines) if (lane := tab_lines.read_lane(text, index + 1))
    }
    is_double_spaced = not any(index + 1 in lanes for index in lanes)
    items: list[Block | Words] = []
    block, labels = Block(), set[str]()
    for index, text in enumerate(lines):
        lane, sticking = lanes.get(index), tab_lines.sticking_in(text)
        is_lane = lane is not None and (sticking is None or not re.search("[Ll]", sticking) or _is_drum(lane))
        brackets = [] if lane else tab_lines.brackets_in(text)
        is_gap = not text and not (is_double_spaced and index - 1 in lanes)
        is_above = bool(brackets) and (index + 1 in lanes or bool(block.brackets))
        if block.lanes and (is_gap or is_above or (is_lane and lane and lane.label in labels)):
            block, labels = Block(), set()
        if lane and is_lane:
            items += [] if block.lanes else [block]
            block.lanes.append(lane)
            labels.add(lane.label)
            block.times = times_after(lane.after) or block.times
        elif brackets:
            block.brackets += brackets
        elif sticking is not None:
            block.sticking = sticking
        elif tab_lines.is_count(text):
            block.count = text
        elif ">" in text and not text.strip("> |-"):
            block.accents = text
        elif block.lanes and (times := times_after(text)):
            block.times = times
        elif re.search(r"\w", text):
            items.append(Words(index + 1, text))
            block, labels = (Block(), set()) if block.lanes else (block, labels)
    for each in (item for item in items if isinstance(item, Block)):
        each.take_repeat_signs()
        each.lanes = list(map(_with_bars_repeated, each.lanes))
    return items


def _is_drum(lane: Lane) -> bool:
    """A snare's lane may have R and L for note heads, where "St" over them is the sticking."""
    return lane.label.lower() != "st" and piece_labelled(lane.label) is not None


def _with_bars_repeated(lane: Lane) -> Lane:
    bars: list[Cells] = []
    for bar in lane.bars:
        is_again = bars and bar.signs.strip(RESTS) == "%" and len(bars[-1].signs) <= _WIDEST_BAR
        bars.append(bar._replace(signs=bars[-1].signs) if is_again else bar)
    return lane._replace(bars=bars)


def times_after(text: str) -> int | None:
    """Of words that say nothing but how often to play."""
    return None if section_name(text) else times_in(text) or (2 if "repeat" in text.lower() else None)


def section_name(text: str) -> str:
    words = re.findall(
        r"[^\W_]+", tab_lines.without_times(re.sub(r"\d+:\d\d", "", text[:LONGEST_WORDS])).lower()
    )
    return " ".join(word for word in words if word not in ("repeat", "play", "the", "again"))
