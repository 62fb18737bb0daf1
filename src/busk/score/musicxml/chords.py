"""What belongs to a chord or a voice, though the file puts it on single notes."""

from collections import Counter
from itertools import groupby

from busk.score.musicxml.page import Head, Part

_AT_HOME = 0.9  # a voice with this share of its notes on one staff is only visiting the other (an estimate)


def share_marks(chord: list[Head]) -> None:
    """Articulations and tremolos are written on a chord's first note only."""
    if len(chord) == 1:
        return
    marks = tuple(dict.fromkeys(mark for head in chord for mark in head.marks))
    tremolo = next((head.ornament for head in chord if head.ornament and head.ornament.quarters), None)
    arpeggio = next((head.arpeggio for head in chord if head.arpeggio), None)
    for head in chord:
        head.marks, head.arpeggio = marks, head.arpeggio or arpeggio
        if not head.is_drum:  # a kick is not rolled along with the snare
            head.ornament = head.ornament or tremolo


def find_hands(part: Part) -> None:
    """Give each note the staff on which its voice lives, and so its hand; and then its one finger."""
    runs = [list(run) for bar in part.bars for _, run in groupby(bar.heads, key=lambda head: head.run)]
    staves: dict[str, Counter[int]] = {}
    for run in runs:
        staves.setdefault(run[0].voice, Counter()).update(head.staff for head in run)
    is_by_staff = _numbers_voices_by_staff(part)
    has_hands = part.staves > 1 and not any(run[0].is_tablature or run[0].is_drum for run in runs)
    for run in runs:
        home = _home(run, Counter() if is_by_staff else staves[run[0].voice])
        for head in run:
            head.home, head.hand = home, head.hand or (min(home, 2) if has_hands else 0)
        for _, chord in groupby(run, key=lambda head: head.slot):
            _share_fingers(list(chord))


def _numbers_voices_by_staff(part: Part) -> bool:
    """Whether some voice seems to start on two staves at once."""
    for bar in part.bars:
        seen: dict[tuple[str, float], Head] = {}
        for head in bar.heads:
            other = seen.setdefault((head.voice, head.at), head)
            if other.run != head.run and other.staff != head.staff:
                return True
    return False


def _home(run: list[Head], overall: Counter[int]) -> int:
    here = Counter(head.staff for head in run)
    for staff, count in overall.most_common(1):
        if count >= overall.total() * (_AT_HOME if staff not in here else 2 / 3):
            return staff
    return here.most_common(1)[0][0]


def _share_fingers(chord: list[Head]) -> None:
    """Some programs hang a chord's whole column of figures on one of its notes."""
    fingers = [finger for head in chord for finger in head.fingers]
    if len(chord) == 1 or all(len(head.fingers) <= 1 for head in chord):
        return
    is_whole = len(fingers) == len(set(fingers)) == len(chord)
    fingers.sort(reverse=chord[0].hand == 2)
    for order, head in enumerate(sorted(chord, key=lambda head: head.pitch)):
        # With too few figures there is no telling whose they are, and a wrong one would bind.
        head.fingers = (fingers[order],) if is_whole else head.fingers if len(head.fingers) == 1 else ()
