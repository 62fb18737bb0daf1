"""The note table's cells that have a grammar, both ways: strikes, pedals, and a band's move by octaves.

Their times count from the row's, so that a row can be moved with all that belongs to it.
"""

import re
from bisect import bisect_right

from busk.core.errors import suggest
from busk.core.keyboard import PIANO_PEDALS
from busk.core.text import printable
from busk.score.score import LONGEST_S, TIME_DECIMALS, Note, PedalMoves, Score, Strike

MOST_STRIKES = 4000  # of one note; a longer cell would be more than a CSV reader takes

_SECONDS = r"\d{1,5}(?:\.\d{1,20})?"
_STRIKE = re.compile(rf"([+-]?\d{{1,3}})@([+-]?{_SECONDS})/({_SECONDS})")
_MOVE = re.compile(rf"([a-z]+)=(\d{{1,3}})(?:@([+-]?{_SECONDS}))?")
_MOST_MOVES = 4000  # in one cell, for the same reason
_MOVED = re.compile(r"moved (up|down) (an|\d{1,2}) octave")


class CellError(Exception):
    """What is wrong with a cell, and the cure."""


def strikes_cell(note: Note) -> str:
    return " ".join(f"{each.step}@{_text(each.after_s)}/{_text(each.duration_s)}" for each in note.strikes)


def read_strikes(cell: str, pitch: int) -> tuple[Strike, ...]:
    strikes = []
    for word in cell.removeprefix("'").split():
        match = _STRIKE.fullmatch(word)
        strike = match and Strike(_seconds(match[2]), _seconds(match[3]), int(match[1]))
        if not strike or not 0 <= pitch + strike.step <= 127 or max(map(abs, strike)) > LONGEST_S:
            raise CellError(
                f'strikes has "{printable(word, most=40)}". Give STEP@AFTER_S/DURATION_S for each, as in '
                '"0@0/0.08 2@0.08/0.08".'
            )
        strikes.append(strike)
    if not any(strike.after_s == 0 == strike.step for strike in strikes):
        raise CellError('strikes lacks the note\'s own. Add one such as "0@0/0.08", or empty the cell.')
    return tuple(sorted(strikes))


def pedal_cells(score: Score) -> list[str]:
    """For each note, the moves of its part's pedals from it to the next note."""
    rows: dict[str, list[int]] = {part: [] for part in score.pedals}
    for index, note in enumerate(score.notes):
        if note.part in rows:
            rows[note.part].append(index)
    words: dict[int, list[str]] = {}
    for part, pedals in score.pedals.items():
        own = rows[part] or range(len(score.notes))
        times_s = [score.notes[index].time_s for index in own]
        for pedal, controller in pedals.items():
            for time_s, value in controller.changes():
                row = max(bisect_right(times_s, time_s) - 1, 0)
                words.setdefault(own[row], []).append(f"{pedal}={value}@{_text(time_s - times_s[row])}")
    return [" ".join(words.get(index, [])[-_MOST_MOVES:]) for index in range(len(score.notes))]


def read_pedals(cell: str, note: Note, moves: PedalMoves) -> None:
    for word in cell.lower().split():
        match = _MOVE.fullmatch(word)
        if not match or int(match[2]) > 127 or note.time_s + _seconds(match[3] or "0") > LONGEST_S:
            raise CellError(
                f'pedals has "{printable(word, most=40)}". Give PEDAL=VALUE@AFTER_S for each move, with a '
                'value from 0 (up) to 127 (down), as in "sustain=0@0 sustain=127@0.1".'
            )
        pedal = next((pedal for pedal in PIANO_PEDALS if pedal == match[1]), None)
        if pedal is None:
            name = printable(match[1], most=40)
            raise CellError(f'there is no pedal "{name}". {suggest(name, PIANO_PEDALS)}')
        time_s = max(round(note.time_s + _seconds(match[3] or "0"), TIME_DECIMALS), 0.0)
        moves.setdefault(note.part, {}).setdefault(pedal, []).append((time_s, int(match[2])))


def octaves_text(octaves: int) -> str:
    return (
        f"{'up' if octaves > 0 else 'down'} {'an octave' if abs(octaves) == 1 else f'{abs(octaves)} octaves'}"
    )


def moved_reason(octaves: int) -> str:
    """These words are part of the table's format, since `read_octaves` finds them in stored tables."""
    return f"moved {octaves_text(octaves)}"


def read_octaves(reason: str) -> int:
    """A target could not tell: a kettledrum's has no pitch, and a key's would undo an edit of the pitch."""
    if not (match := _MOVED.search(reason)):
        return 0
    return (1 if match[1] == "up" else -1) * (1 if match[2] == "an" else int(match[2]))


def _seconds(text: str) -> float:
    return round(float(text), TIME_DECIMALS)


def _text(time_s: float) -> str:
    return f"{time_s:.{TIME_DECIMALS}f}".rstrip("0").rstrip(".")
