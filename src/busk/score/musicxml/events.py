"""One part's notes and cues in the order of playing, with slurs traced and ties joined."""

from collections.abc import Iterator
from itertools import groupby

from msgspec import Struct

from busk.score.musicxml.form import Stop
from busk.score.musicxml.page import PLACES, Cue, Head, Ornament, Part
from busk.score.musicxml.route import Visit
from busk.score.score import Articulation, Mark, Strike

_TOUCHING = 0.03  # quarters: some programs round a tuplet's durations
_LONGEST_GAP = 4.0  # quarters that a tie may leap, as from a spread chord's first note to the chord
_MOST_OPEN = 8  # ties on one pitch at once


class Event(Struct, kw_only=True, gc=False):
    """One note as it is played. Later stages fill in the rest."""

    head: Head
    quarter: float
    end: float
    visit: int
    stretch: int  # the same until the route leaps
    stress: float
    marks: tuple[Mark, ...]
    ornament: Ornament | None
    slur: int = 0
    time_s: float = 0.0
    end_s: float = 0.0
    velocity: float = 0.0
    words: tuple[Articulation, ...] = ()
    strikes: tuple[Strike, ...] = ()


Chord = list[Event]


def unfold_cues(part: Part, visits: list[Visit]) -> list[Cue]:
    cues = [
        cue._replace(at=round(visit.quarter + cue.at, PLACES))
        for visit in visits
        if visit.bar < len(part.bars)
        for cue in part.bars[visit.bar].cues
        if not cue.only or visit.time in cue.only
    ]
    return sorted(cues, key=lambda cue: cue.at)


def unfold_notes(part: Part, visits: list[Visit], stops: list[Stop], slurs: Iterator[int]) -> list[Event]:
    """In order, with grace notes before their own. `slurs` numbers the slurs of all the parts."""
    events: list[Event] = []
    stretch, expected = 0, 0
    for order, visit in enumerate(visits):
        stretch, expected = stretch + (visit.bar != expected), visit.bar + 1
        stop = stops[visit.bar]
        is_upbeat = order == 0 or stops[visits[order - 1].bar].quarters < _full(stop)
        missing = max(_full(stop) - stop.quarters, 0) * is_upbeat
        events += [
            Event(
                head=head,
                quarter=round(visit.quarter + head.at, PLACES),
                end=round(visit.quarter + head.at + head.quarters, PLACES),
                visit=order,
                stretch=stretch,
                stress=_stress(head.at + missing, stop),
                marks=head.marks,
                ornament=head.ornament,
                words=head.words,
            )
            for head in (part.bars[visit.bar].heads if visit.bar < len(part.bars) else ())
            if not head.only or visit.time in head.only
        ]
    events.sort(key=lambda event: (event.quarter, event.head.grace is None))
    for chords in voices(events):
        _trace_slurs(chords, slurs)
    return _join_ties(events)


def voices(events: list[Event]) -> list[list[Chord]]:
    by_voice: dict[tuple[int, str], list[Event]] = {}
    for event in events:
        by_voice.setdefault((event.head.home, event.head.voice), []).append(event)
    return [
        [list(chord) for _, chord in groupby(own, key=lambda event: (event.visit, event.head.slot))]
        for own in by_voice.values()
    ]


def _full(stop: Stop) -> float:
    return stop.bar.beats * stop.bar.beat_quarters


def _stress(at: float, stop: Stop) -> float:
    """1 on the bar's first beat, a half on its middle one, a quarter on the others, and 0 between them."""
    beats, beat = stop.bar.beats, round(at / stop.bar.beat_quarters, 3)
    pulse = 3 if beats % 3 == 0 and beats > 3 else 1
    if beat % pulse:
        return 0.0
    return 1.0 if beat == 0 else 0.5 if 2 * beat == beats and beats > 2 else 0.25


def _trace_slurs(chords: list[Chord], slurs: Iterator[int]) -> None:
    """One that never ends in its own voice is dropped, and one within another is part of that."""
    opened: dict[str, int] = {}
    spans = []
    for index, chord in enumerate(chords):
        for label in (label for event in chord for label in event.head.slurs_off):
            if label in opened:
                spans.append((opened.pop(label), index))
        opened.update((label, index) for event in chord for label in event.head.slurs_on)
    covered, slur = -1, 0
    for first, last in sorted(spans):
        slur = next(slurs) if first > covered else slur
        for event in (event for chord in chords[max(first, covered + 1) : last + 1] for event in chord):
            event.slur = slur
        covered = max(covered, last)


def _join_ties(events: list[Event]) -> list[Event]:
    """A tie needs both of its ends. So a tie into a first ending does not hold the second's note."""
    kept = []
    opened: dict[tuple[int, bool], list[Event]] = {}
    for event in events:
        head = event.head
        waiting = opened.get((head.pitch, head.is_tablature), [])
        held = _tied_from(event, waiting) if head.is_tied else None
        if held is None:
            kept.append(held := event)
        else:
            waiting[:] = [each for each in waiting if each is not held]
            held.end, held.stretch = max(held.end, event.end), event.stretch
            held.ornament, held.slur = held.ornament or event.ornament, event.slur or held.slur
            held.marks = tuple(dict.fromkeys(held.marks + tuple(m for m in event.marks if m == "breath")))
        if head.ties_on:
            opened[head.pitch, head.is_tablature] = [*waiting[-_MOST_OPEN:], held]
    return kept


def _tied_from(event: Event, waiting: list[Event]) -> Event | None:
    def gap(earlier: Event) -> float:
        return event.quarter - earlier.end

    near = [
        each
        for each in waiting
        if -_TOUCHING <= gap(each) <= (_LONGEST_GAP if each.stretch == event.stretch else _TOUCHING)
    ]
    return min(
        near,
        key=lambda each: (gap(each) > _TOUCHING, each.head.voice != event.head.voice, gap(each)),
        default=None,
    )
