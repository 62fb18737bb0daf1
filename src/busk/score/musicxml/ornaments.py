"""Ornaments, tremolos and rolls as the strikes that they are played as. The rates are estimates."""

from collections.abc import Iterator

from busk.score.musicxml.events import Chord, Event
from busk.score.score import TIME_DECIMALS, Strike
from busk.score.table_cells import MOST_STRIKES

_ORNAMENT_S, _QUICKEST_S = 0.08, 0.055  # a note of a trill or a turn; and of a mordent on a short note
_REPEATED_S = 0.11  # the quickest that one key is struck again and again
_ROLL_S, _QUICKEST_ROLL_S = 0.075, 0.055  # a stroke of a drum's roll, from hand to hand
_BUZZ_S = 0.11  # a stroke of a pressed roll
_DIDDLE_S = 0.25  # two strokes within this are one throw of the stick
_ROLL_SLASHES = 3


def realise(chords: list[Chord], *, is_timpani: bool) -> Iterator[int]:
    """Give one voice's notes their strikes, and say as it goes how many."""
    for chord, following in zip(chords, [*chords[1:], []], strict=True):
        if _kind(chord) == "first" and _kind(following) == "second":
            _alternate(chord, following)
        for event in chord:
            if event.ornament and not event.strikes:
                if event.head.is_drum:
                    _roll(event)
                elif is_timpani and _is_roll(event):
                    event.words += ("roll",)  # a timpanist finds the rate that suits the drum
                else:
                    _adorn(event)
            yield len(event.strikes)


def _kind(chord: Chord) -> str:
    return chord[0].ornament.kind if chord and chord[0].ornament else ""


def _is_roll(event: Event) -> bool:
    assert event.ornament
    return event.ornament.kind in ("trill", "buzz") or event.ornament.quarters <= 1 / 2**_ROLL_SLASHES


def _count(event: Event, length_s: float, quarters: float, quickest_s: float) -> int:
    """As many strokes as are written; or if that cannot be played, as many as can."""
    assert event.ornament
    written = round(quarters / event.ornament.quarters) if event.ornament.quarters else MOST_STRIKES
    return max(min(written, int(length_s / quickest_s + 1e-6), MOST_STRIKES), 1)


def _even(event: Event, steps: list[int]) -> None:
    """Fill the note with these."""
    each_s = (event.end_s - event.time_s) / len(steps)
    _set(event, [(order * each_s, each_s, step) for order, step in enumerate(steps)])


def _set(event: Event, strikes: list[tuple[float, float, int]]) -> None:
    """The note keeps its time, so whatever comes before its own pitch comes before the beat."""
    own_s = next(after_s for after_s, _, step in strikes if step == 0)
    if len(strikes) > 1:
        event.strikes = tuple(
            Strike(round(after_s - own_s, TIME_DECIMALS), round(length_s, TIME_DECIMALS), step)
            for after_s, length_s, step in strikes
        )


def _adorn(event: Event) -> None:
    assert event.ornament
    kind, steps, length_s = event.ornament.kind, event.ornament.steps, event.end_s - event.time_s
    if not steps:
        _even(event, [0] * _count(event, length_s, event.end - event.quarter, _REPEATED_S))
        return
    ahead = steps.index(0)
    if kind == "trill":  # it ends on its own note
        pairs = min(max(round((length_s / _ORNAMENT_S - 1) / 2), 1), MOST_STRIKES // 2 - 1)
        steps = (*steps[:ahead], *(0, steps[1 - ahead]) * pairs, 0)
    each_s = length_s / (len(steps) - ahead)
    if each_s < _QUICKEST_S:
        return  # there is no time for it, and the plain note is better than a smear
    each_s = each_s if kind == "trill" else min(each_s, _ORNAMENT_S)
    spare_s = length_s - each_s * (len(steps) - ahead)
    lengths_s = [each_s] * len(steps)
    lengths_s[0 if kind == "late figure" else -1] += spare_s
    strikes, after_s = [], 0.0
    for step, own_s in zip(steps, lengths_s, strict=True):
        strikes.append((after_s, own_s, step))
        after_s += own_s
    _set(event, strikes)


def _roll(event: Event) -> None:
    assert event.ornament
    kind, length_s = event.ornament.kind, event.end_s - event.time_s
    if kind in ("figure", "late figure"):
        return
    quickest_s = _BUZZ_S if kind == "buzz" else _ROLL_S if kind == "trill" else _QUICKEST_ROLL_S
    count = _count(event, length_s, event.end - event.quarter, quickest_s)
    if event.ornament.slashes >= _ROLL_SLASHES:  # three slashes are a roll, however slow the piece
        count = min(max(count, round(length_s / _ROLL_S)), MOST_STRIKES)
    if kind == "buzz":
        event.words += ("buzz",)
    elif count <= 2 and length_s <= _DIDDLE_S:
        event.words += ("double",)
        return
    _even(event, [0] * count)


def _alternate(first: Chord, second: Chord) -> None:
    """Both chords last for the whole tremolo, and take turns."""
    start_s, end_s = first[0].time_s, second[0].end_s
    quickest_s = _QUICKEST_ROLL_S if first[0].head.is_drum else _ORNAMENT_S
    pairs = max(_count(first[0], end_s - start_s, second[0].end - first[0].quarter, quickest_s) // 2, 1)
    each_s = max(end_s - start_s, 0.0) / (2 * pairs)
    for turn, chord in enumerate((first, second)):
        for event in chord:
            event.time_s, event.end_s = start_s + turn * each_s, end_s - (1 - turn) * each_s
            event.ornament = None
            if not event.strikes and pairs * len(chord) <= 10 * MOST_STRIKES:
                _set(event, [(2 * pair * each_s, each_s, 0) for pair in range(pairs)])
