"""One part's notes, dealt out among its players and moved by octaves to where they can play them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from busk.instruments.piece import Compass
from busk.scene.scene import MOST_OCTAVES
from busk.score.score import Note

CHORD_S = 0.03  # notes this near are struck together
OCTAVES = (0, -1, 1, -2, 2, -3, 3)

# What a choice costs, in semitones of leap. These are estimates.
_FOLDED, _CUT_SHORT, _DOUBLE_STOP, _HURRIED, _LEFT_OUT = 14.0, 10.0, 25.0, 12.0, 200.0
_HANDED_ON = 6.0  # to one who sat out the last chord, so that a tune stays with its player


@cache
def nearest_octaves(pitch: int, pitches: frozenset[int]) -> int:
    """By how many it must move to be one of these; 0 if none will do."""
    return min((n for n in range(-10, 11) if pitch + 12 * n in pitches), key=abs, default=0)


def best_octaves(notes: Sequence[Note], pitches: frozenset[int]) -> int:
    """For the whole part. Moving all of it keeps its shape, and is worth a twentieth of its notes folded."""
    counts = [sum(note.pitch + 12 * n not in pitches for note in notes) for n in OCTAVES]
    return min(zip(OCTAVES, counts, strict=True), key=lambda each: each[1] + abs(each[0]) * len(notes) / 20)[
        0
    ]


def kept_octaves(notes: Sequence[Note], ranges: Mapping[str, frozenset[int]], best: int) -> int:
    """The part's move that best accounts for what a table's rows say of their own; else `best`.

    The table may be of a few bars, which by themselves would be moved otherwise. `ranges` are by player.
    """
    rows = Counter(
        (note.pitch, note.player, note.octaves)
        for note in notes
        if note.octaves is not None and note.player in ranges
    )

    def n_explained(n: int) -> int:
        return sum(
            count
            for (pitch, player, octaves), count in rows.items()
            if n + nearest_octaves(pitch + 12 * n, ranges[player]) == octaves
        )

    return max((best, *sorted(range(-MOST_OCTAVES, MOST_OCTAVES + 1), key=abs)), key=n_explained)


def chords(notes: Sequence[Note]) -> Iterator[list[int]]:
    """The places in `notes` of each chord's, from the top."""
    first = 0
    for at in range(1, len(notes) + 1):
        if at == len(notes) or notes[at].time_s - notes[first].time_s > CHORD_S:
            yield sorted(range(first, at), key=lambda place: -notes[place].pitch)
            first = at


@dataclass
class _Desk:
    compass: Compass
    pitch: float  # the last that they played
    start_s: float = -1e9
    end_s: float = -1e9
    is_resting: bool = False

    def cost(self, notes: list[Note], shift: int) -> float:
        if not notes:
            return 0.0
        compass, time_s = self.compass, notes[0].time_s
        pitches = list(dict.fromkeys(note.pitch + shift for note in notes))
        cost = sum(_FOLDED * abs(nearest_octaves(pitch, compass.pitches)) for pitch in pitches)
        cost += 0.3 * abs(pitches[0] - self.pitch) + _LEFT_OUT * max(len(pitches) - compass.voices, 0)
        cost += _HANDED_ON * self.is_resting
        cost += _HURRIED * (time_s - self.start_s < 2 / compass.fastest_hz)
        cost += _LEFT_OUT / 2 * len(pitches) * (time_s - self.start_s < 1 / compass.fastest_hz)
        if compass.is_held:
            return (
                cost
                + _DOUBLE_STOP * (len(pitches) - 1)
                + _CUT_SHORT * min(max(self.end_s - time_s, 0) / 0.2, 2)
            )
        return cost + len(pitches) ** 2 / compass.voices


def deal(notes: Sequence[Note], compasses: Sequence[Compass], octaves: int) -> list[int]:
    """Which player takes each note. A chord is cut into runs, and the highest player takes the top."""
    if len(compasses) == 1:
        return [0] * len(notes)
    middles = [(min(own.pitches) + max(own.pitches)) / 2 for own in compasses]
    order = sorted(range(len(compasses)), key=lambda player: -middles[player])
    desks = [_Desk(compasses[player], middles[player] - 8 - 3 * rank) for rank, player in enumerate(order)]
    players = [0] * len(notes)
    for places in chords(notes):
        chord = [notes[place] for place in places]
        for rank, (first, stop) in enumerate(_runs(chord, desks, 12 * octaves)):
            desks[rank].is_resting = first == stop
            if first < stop:
                desk, own = desks[rank], chord[first:stop]
                desk.pitch, desk.start_s = own[0].pitch + 12 * octaves, own[0].time_s
                desk.end_s = max(note.time_s + note.duration_s for note in own)
                for place in places[first:stop]:
                    players[place] = order[rank]
    return players


def _runs(chord: list[Note], desks: list[_Desk], shift: int) -> list[tuple[int, int]]:
    """`best[n]` is the cheapest way for the desks so far to take the top n notes."""
    cuts = sorted({*range(0, len(chord), len(chord) // 12 + 1), len(chord)})  # a cluster is cut coarsely
    best: dict[int, tuple[float, list[tuple[int, int]]]] = {0: (0.0, [])}
    for desk in desks:
        best = {
            stop: min(
                (cost + desk.cost(chord[first:stop], shift), [*runs, (first, stop)])
                for first, (cost, runs) in best.items()
                if first <= stop
            )
            for stop in cuts
        }
    return best[len(chord)][1]
