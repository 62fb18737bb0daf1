"""From any drum score to a pattern, with a lane for each target that its plan strikes."""

import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, cast, get_args

from busk.core.errors import BuskError
from busk.core.text import printable
from busk.export.notation.transcription import drum_pitch
from busk.export.table import NoteRow
from busk.playing.sticking.drum_maps import DRUM_MAPS
from busk.playing.sticking.routing import LACKING
from busk.score.patterns.grid import GridBar, grid_of, usual_cells
from busk.score.patterns.lanes import CLOSED_HIHAT, OPEN_HIHAT
from busk.score.patterns.pattern import Pattern, PatternBar, PatternNote, Word, plain_velocity
from busk.score.score import Note, Score

_LOUDEST_GHOST, _SOFTEST_ACCENT = 55, 112  # GrooveScribe's are 50 and 120
_HALF_OPEN = 0.7  # a hi-hat that is less open than this is written as half open


def pattern_of(score: Score, rows: Sequence[NoteRow]) -> tuple[Pattern, list[str]]:
    """With remarks on what it cannot hold. Each note keeps its velocity and its exact time."""
    grid, pitches = grid_of(score), dict[str, int]()
    if not (count := sum(len(bar.notes) for bar in grid)):
        raise BuskError(f"{score.name}: it has no drum notes, and a pattern holds nothing else.")
    usual = {unit: usual_cells(grid, unit) for unit in {bar.unit for bar in grid}}
    bars, lacking = [], _lacking(rows)
    for last, bar in zip([grid[0], *grid], grid, strict=False):
        cells = tuple(usual[bar.unit] if usual[bar.unit] % own == 0 else own for own in bar.cells)
        notes: dict[tuple[str, int], PatternNote] = {}
        for index, cell, shift in sorted(bar.notes, key=lambda placed: _precedence(rows[placed.note])):
            lane, pitch = _lane(score.notes[index], rows[index], lacking)
            pitches.setdefault(lane, pitch)
            note = _note(score.notes[index], rows[index], lane, *_refined(bar, cells, cell, shift))
            notes.setdefault((lane, note.cell), note)
        kept = sorted(notes.values(), key=lambda note: (-pitches[note.lane], note.lane, note.cell))
        tempo_bpm = None if bar.bpm == last.bpm else bar.bpm
        bars.append(PatternBar(unit=bar.unit, cells=cells, tempo_bpm=tempo_bpm, notes=tuple(kept)))
    pattern = Pattern(
        title=title_of(score),
        tempo_bpm=grid[0].bpm,
        swing=score.swing.share,
        swung_note=cast(Literal[8, 16, 32], score.swing.note),
        midi=pitches,
        bars=tuple(bars),
    )
    losses = {
        "share a cell with a louder one on the same drum": count - sum(len(bar.notes) for bar in bars),
        "are not a drum's": len(score.notes) - count,
    }
    return pattern, [f"The pattern leaves out {n:,} notes that {why}." for why, n in losses.items() if n]


def title_of(score: Score) -> str:
    return printable(score.title or Path(score.name).stem)


def words_of(row: NoteRow) -> tuple[Word, ...]:
    """How a drummer would describe the stroke, whether the source gave words or only numbers."""
    words = set(row.stroke.split())
    if words.isdisjoint(("accent", "ghost")):
        words |= {"accent"} if row.velocity >= _SOFTEST_ACCENT else set()
        words |= {"ghost"} if row.velocity <= _LOUDEST_GHOST else set()
    openness = float(drum_pitch(row) == OPEN_HIHAT) if row.openness is None else row.openness
    if openness and words.isdisjoint(("open", "half", "closed")):
        words.add("open" if openness > _HALF_OPEN else "half")
    if row.choke_s is not None and row.openness is None:
        words.add("choke")
    return tuple(word for word in get_args(Word) if word in words)


def _precedence(row: NoteRow) -> tuple[bool, int]:
    return row.status == "merged", -row.velocity


def _lacking(rows: Sequence[NoteRow]) -> set[int]:
    """The numbers that the kit has no piece for. Only a note that is played is sure to say so."""
    stand_ins = {pitch for pitch, sound in DRUM_MAPS["gm"].items() if sound.is_stand_in}
    played = {drum_pitch(row) for row in rows if row.status == "played"}
    return (stand_ins - played) | {drum_pitch(row) for row in rows if LACKING in row.reason}


def _lane(note: Note, row: NoteRow, lacking: set[int]) -> tuple[str, int]:
    """Its name and its number. What the kit lacks keeps a lane of its own, such as `tambourine`."""
    pitch = CLOSED_HIHAT if drum_pitch(row) == OPEN_HIHAT else drum_pitch(row)
    if note.hit_point:
        return note.hit_point, pitch
    if row.target and drum_pitch(row) not in lacking:
        return row.target.replace("_cross_other", "_cross"), pitch
    sound = DRUM_MAPS["gm"].get(pitch)
    return re.sub(r"\W+", "_", sound.name if sound else f"note {pitch}"), pitch


def _refined(bar: GridBar, cells: tuple[int, ...], cell: int, shift: float) -> tuple[int, float]:
    """The same place in a bar whose beats are divided more finely."""
    first = 0
    for coarse, fine in zip(bar.cells, cells, strict=True):
        if cell < coarse:
            return first + cell * fine // coarse, math.copysign(min(abs(shift) * fine / coarse, 1), shift)
        first, cell = first + fine, cell - coarse
    raise AssertionError("a cell lies within its bar")


def _note(note: Note, row: NoteRow, lane: str, cell: int, shift: float) -> PatternNote:
    words = words_of(row)
    return PatternNote(
        lane=lane,
        cell=cell,
        words=words,
        side="" if note.limb is None else "R" if note.limb[0] == "R" else "L",
        velocity=0 if note.velocity == plain_velocity(words) else note.velocity,
        shift=round(shift, 4),
    )
