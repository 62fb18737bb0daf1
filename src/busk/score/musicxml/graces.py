"""Notes that are not played quite where they are written: grace notes and spread chords."""

from itertools import accumulate, pairwise

from busk.score.musicxml.events import Chord, Event
from busk.score.musicxml.pace import Pace

# All are estimates. A flam's is just too long for its two notes to be taken as one.
_GRACE_S, _FLAM_S, _DRAG_S = 0.07, 0.035, 0.05
_MOST_STOLEN = 0.6  # of the time since the voice's last note
_SPREAD_S, _MOST_SPREAD = 0.045, 0.5  # between a chord's notes; and of the chord's length, in all
_COVERED_SEMITONES, _TRAVEL_S = 14, 0.011  # a ninth; and for each semitone, where a hand has more


def place_graces(chords: list[Chord], pace: Pace, *, is_struck: bool) -> None:
    """Of one voice. `is_struck` if it is a percussionist's, whose grace notes all come before the beat."""
    before: Chord = []
    graces: list[Chord] = []
    for chord in [*chords, []]:
        if graces and (not chord or chord[0].quarter != graces[0][0].quarter):  # they end a note, or a bar
            _lead(graces, before)
            graces = []
        if chord and chord[0].head.grace:
            graces.append(chord)
            continue
        if graces and (is_struck or not _lean(graces, chord, pace)):
            _lead(graces, before)
        before, graces = chord, []


def _lean(graces: list[Chord], main: Chord, pace: Pace) -> bool:
    """An appoggiatura comes on the beat, and takes its written length, up to half of the main note's."""
    first = graces[0][0]
    grace, length_s = first.head.grace, min(event.end_s for event in main) - main[0].time_s
    assert grace
    if grace.share == 0 or (grace.share is None and (grace.is_slashed or len(graces) > 1)):
        return False
    written_s = pace.time_s(first.quarter + grace.quarters) - first.time_s
    each_s = length_s * min(grace.share, 0.9 / len(graces)) if grace.share else min(written_s, length_s / 2)
    _lay(graces, first.time_s, each_s)
    for event in main:
        event.time_s += each_s * len(graces)
    return True


def _lead(graces: list[Chord], before: Chord) -> None:
    first = graces[0][0]
    each_s = (_FLAM_S if len(graces) == 1 else _DRAG_S) if first.head.is_drum else _GRACE_S
    if before:
        each_s = min(each_s, _MOST_STOLEN * max(first.time_s - before[0].time_s, 0.0) / len(graces))
    beat_s, start_s = first.time_s, first.time_s - each_s * len(graces)
    _lay(graces, start_s, each_s)
    for event in before:
        if event.end_s <= beat_s + 1e-9:  # one that is tied on is held through them
            event.end_s = max(min(event.end_s, start_s), event.time_s)


def _lay(graces: list[Chord], start_s: float, each_s: float) -> None:
    for order, chord in enumerate(graces):
        for event in chord:
            event.time_s = start_s + order * each_s
            if event.end == event.quarter:  # else it is tied to the main note
                event.end_s = event.time_s + each_s


def spread_chords(events: list[Event]) -> None:
    """From the beat on. Wavy lines with one number are one gesture, across both staves."""
    chords: dict[tuple[float, str], Chord] = {}
    for event in events:
        if event.head.arpeggio and not event.head.is_drum:
            chords.setdefault((event.time_s, event.head.arpeggio[0]), []).append(event)
    for chord in chords.values():
        is_down = any(event.head.arpeggio and event.head.arpeggio[1] for event in chord)
        hands = {event.head.pitch: event.head.hand for event in chord}
        pitches = sorted(hands, reverse=is_down)
        delays_s = [0.0, *accumulate(_step_s(hands, *pair) for pair in pairwise(pitches))]
        length_s = min(event.end_s - event.time_s for event in chord)
        pace = min(1, _MOST_SPREAD * length_s / (delays_s[-1] + _SPREAD_S))
        for event in chord:
            event.time_s += pace * delays_s[pitches.index(event.head.pitch)]


def _step_s(hands: dict[int, int], first: int, second: int) -> float:
    """A hand that cannot cover its part of the chord must travel from note to note."""
    own = [pitch for pitch, hand in hands.items() if hand == hands[first]]
    travels = hands[first] and second in own and max(own) - min(own) > _COVERED_SEMITONES
    return max(_SPREAD_S, _TRAVEL_S * abs(second - first)) if travels else _SPREAD_S
