"""A drum pattern as MusicXML: hands up and feet down, with its tuplets, its strokes and its sticking."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple
from xml.sax.saxutils import escape

from busk.export.notation.marks import fingering_of
from busk.export.notation.transcription import drum_head, drum_pitch
from busk.export.patterns.convert import title_of, words_of
from busk.export.table import NoteRow
from busk.playing.sticking.drum_maps import DRUM_MAPS
from busk.score.patterns.bars import FEET
from busk.score.patterns.grid import GridBar, grid_of
from busk.score.patterns.pattern import is_even
from busk.score.score import Score, Swing

_TYPES = {1: "whole", 2: "half", 4: "quarter", 8: "eighth", 32: "32nd"}  # the others end in "th"
_SHORTEST_BEAT = 32  # so that every cell has a note value
_GRACES = {"flam": ("eighth",), "drag": ("16th", "16th")}
_SIGNS = {  # each word's group within `notations`, and its element
    "accent": ("articulations", "<accent/>"),
    "choke": ("articulations", "<breath-mark/>"),
    "double": ("ornaments", '<tremolo type="single">1</tremolo>'),
    "buzz": ("ornaments", '<tremolo type="unmeasured">0</tremolo>'),
    "open": ("technical", "<open/>"),
    "half": ("technical", "<half-muted/>"),
    "closed": ("technical", "<stopped/>"),
}


class _Event(NamedTuple):
    """A chord, or with no rows a rest."""

    rows: Sequence[NoteRow]
    beat: int
    value: int  # 8 is an eighth
    is_dotted: bool
    tuplet: tuple[int, int]  # so many in the time of so many
    ends: tuple[str, ...] = ()  # of the tuplet's bracket


def drum_sheet(score: Score, rows: Sequence[NoteRow]) -> bytes | None:
    """None if a bar's beat is no note value."""
    bars = grid_of(score)
    if not all(is_even(bar.unit) and bar.unit <= _SHORTEST_BEAT for bar in bars):
        return None
    ticks = math.lcm(*(bar.unit * count for bar in bars for count in bar.cells), 4)  # to a whole note
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<score-partwise version="4.0">',
        f"<movement-title>{escape(title_of(score))}</movement-title>",
        f"<part-list>{_entry(sorted(set(map(drum_pitch, rows))))}</part-list>",
        '<part id="P1">',
    ]
    for number, (last, bar) in enumerate(pairwise([None, *bars]), 1):
        assert bar
        lines += [f'<measure number="{number}">', *_changes(last, bar, ticks, score.swing)]
        lines += _voice(bar, rows, ticks, is_feet=False)
        if any(drum_pitch(rows[placed.note]) in FEET for placed in bar.notes):
            lines.append(f"<backup><duration>{ticks * bar.beats // bar.unit}</duration></backup>")
            lines += _voice(bar, rows, ticks, is_feet=True)
        lines.append("</measure>")
    return "\n".join([*lines, "</part>", "</score-partwise>\n"]).encode()


def _entry(pitches: list[int]) -> str:
    names = {pitch: sound.name for pitch, sound in DRUM_MAPS["gm"].items()}
    named = "".join(
        f'<score-instrument id="P1-{pitch}"><instrument-name>{names.get(pitch, "drum")}</instrument-name>'
        "</score-instrument>"
        for pitch in pitches
    )
    numbered = "".join(
        f'<midi-instrument id="P1-{pitch}"><midi-channel>10</midi-channel>'
        f"<midi-unpitched>{pitch + 1}</midi-unpitched></midi-instrument>"
        for pitch in pitches
    )
    return f'<score-part id="P1"><part-name>Drum set</part-name>{named}{numbered}</score-part>'


def _changes(last: GridBar | None, bar: GridBar, ticks: int, swing: Swing) -> Iterator[str]:
    metre = f"<time><beats>{bar.beats}</beats><beat-type>{bar.unit}</beat-type></time>"
    if last is None:
        clef = "<clef><sign>percussion</sign></clef>"
        yield f"<attributes><divisions>{ticks // 4}</divisions>{metre}{clef}</attributes>"
        yield from _swing(swing)
    elif (last.beats, last.unit) != (bar.beats, bar.unit):
        yield f"<attributes>{metre}</attributes>"
    if last is None or last.bpm != bar.bpm:
        yield (
            '<direction placement="above"><direction-type><metronome><beat-unit>quarter</beat-unit>'
            f"<per-minute>{bar.bpm:.0f}</per-minute></metronome></direction-type>"
            f'<sound tempo="{bar.bpm:g}"/></direction>'
        )


def _swing(swing: Swing) -> Iterator[str]:
    if swing.share:
        first, second = (
            Fraction((1 + swing.share) / (1 - swing.share)).limit_denominator(9).as_integer_ratio()
        )
        ratio = f"<first>{first}</first><second>{second}</second><swing-type>{_type(swing.note)}</swing-type>"
        sound = f"<sound><swing>{ratio}</swing></sound>" if swing.note <= 16 else ""  # all that MusicXML has
        words = f"<words>{_type(swing.note).capitalize()}s swung</words>"
        yield f'<direction placement="above"><direction-type>{words}</direction-type>{sound}</direction>'


def _type(value: int) -> str:
    return _TYPES.get(value, f"{value}th")


def _voice(bar: GridBar, rows: Sequence[NoteRow], ticks: int, *, is_feet: bool) -> Iterator[str]:
    chords: dict[int, dict[int, NoteRow]] = {}
    for index, cell, _ in bar.notes:
        if (drum_pitch(rows[index]) in FEET) == is_feet:
            chords.setdefault(cell, {}).setdefault(drum_pitch(rows[index]), rows[index])
    events = []
    for beat, (first, end) in enumerate(pairwise([0, *accumulate(bar.cells)])):
        own = {cell - first: list(chords[cell].values()) for cell in range(first, end) if cell in chords}
        events += _beat(own, beat, end - first, bar.unit)
    beamed = 1 if bar.unit < 8 else 3 if bar.beats % 3 == 0 else 2  # beats under one beam
    for key, run in groupby(events, lambda e: (e.beat // beamed, bool(e.rows) and e.value >= 8)):
        group = list(run)
        beams = ["begin", *["continue"] * (len(group) - 2), "end"] if key[1] and len(group) > 1 else None
        for n, event in enumerate(group):
            yield from _notes(event, ticks, 1 + is_feet, beams[n] if beams else "")


def _beat(chords: dict[int, list[NoteRow]], beat: int, count: int, unit: int) -> list[_Event]:
    """Each blow is written as lasting until the next, or the beat's end."""
    step = math.gcd(count, *chords)
    count, starts = count // step, sorted({0, *(cell // step for cell in chords)})
    tuplet, events = (count, 1 << count.bit_length() - 1), []
    for start, end in pairwise([*starts, count]):
        rows, cells = chords.get(start * step, []), end - start
        while cells:
            plain = 1 << cells.bit_length() - 1
            is_dotted = bool(cells & plain >> 1)
            events.append(_Event(rows, beat, unit * tuplet[1] // plain, is_dotted, tuplet))
            rows, cells = [], cells - plain - is_dotted * plain // 2
    if not is_even(count):
        events[0], events[-1] = events[0]._replace(ends=("start",)), events[-1]._replace(ends=("stop",))
    return events


def _notes(event: _Event, ticks: int, voice: int, beam: str) -> Iterator[str]:
    actual, normal = event.tuplet
    duration = ticks * normal * (2 + event.is_dotted) // (2 * event.value * actual)
    value = f"<voice>{voice}</voice><type>{_type(event.value)}</type>{'<dot/>' * event.is_dotted}"
    if actual != normal:
        counts = f"<actual-notes>{actual}</actual-notes><normal-notes>{normal}</normal-notes>"
        value += f"<time-modification>{counts}</time-modification>"
    bracket = "".join(f'<tuplet type="{end}"/>' for end in event.ends)
    if not event.rows:
        yield f"<note><rest/><duration>{duration}</duration>{value}{_wrapped('notations', bracket)}</note>"
    for row in event.rows:
        yield from _graces(row, voice)
    for place, row in enumerate(event.rows):
        pitch, words = drum_pitch(row), words_of(row)
        unpitched, shape = drum_head(pitch)
        shape = "slashed" if "rimshot" in row.stroke and shape == "normal" else shape
        brackets = ' parentheses="yes"' * ("ghost" in words)
        yield (
            f"<note>{'<chord/>' * (place > 0)}{unpitched}<duration>{duration}</duration>"
            f'<instrument id="P1-{pitch}"/>{value}<stem>{"up" if voice == 1 else "down"}</stem>'
            f"<notehead{brackets}>{shape}</notehead>{_wrapped('beam', beam * (not place))}"
            f"{_wrapped('notations', bracket * (not place) + _signs(row, words))}</note>"
        )


def _graces(row: NoteRow, voice: int) -> Iterator[str]:
    """They are the other hand's."""
    pitch, other = drum_pitch(row), row._replace(limb="LH" if row.limb == "RH" else "RH")
    hand = _wrapped("technical", fingering_of(other) if row.limb in ("RH", "LH") else "")
    for word in words_of(row):
        for value in _GRACES.get(word, ()):
            yield (
                f'<note><grace slash="{"yes" if word == "flam" else "no"}"/>{drum_head(pitch)[0]}'
                f'<instrument id="P1-{pitch}"/><voice>{voice}</voice><type>{value}</type>'
                f"{_wrapped('notations', hand)}</note>"
            )


def _signs(row: NoteRow, words: Sequence[str]) -> str:
    groups = {"articulations": "", "ornaments": "", "technical": fingering_of(row)}
    for group, sign in (_SIGNS[word] for word in words if word in _SIGNS):
        groups[group] += sign
    return "".join(_wrapped(group, signs) for group, signs in groups.items())


def _wrapped(tag: str, inside: str) -> str:
    return f"<{tag}>{inside}</{tag}>" if inside else ""
