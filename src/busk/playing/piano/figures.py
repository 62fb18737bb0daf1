"""Find the figures that the rules know in one hand's notes.

As in the pianist of Esmerado, Vexo and Thalmann, the match that covers the most notes wins. Its fingers are
advice to the search, which settles the joins between figures and overrules what the hand cannot do.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from busk.core.units import Array
from busk.playing.piano.hand import FREE
from busk.playing.piano.line import Ints, Line, reflect
from busk.playing.piano.rules import RUNS, Rule

# How firmly a rule of weight 1 advises, in nats: where the notes are the exercise itself or the rule is the
# user's, and where they are only a piece of it, which editors finger to suit what is around it.
FIRM, _LOOSE = 9.0, 0.2
_SHORTEST_TREMOLO = 6
_FEWEST_GROUPS = 4  # of a broken chord, to be the exercise
_HELD_S = 0.15  # a note that overlaps the next but one by this much is another voice's


class Match(NamedTuple):
    start: int
    fingers: Sequence[int]  # one for each note that it covers
    title: str
    rule: Rule
    is_whole: bool  # as the textbook prints it


class Advice(NamedTuple):
    fingers: Ints  # (n,) FREE where there is none
    firmness: Array
    titles: list[str]


def advise(line: Line, rules: Sequence[Rule], *, is_left: bool) -> Advice:
    finder = _Finder(line, rules, is_left)
    matches = [*finder.runs(), *finder.broken_chords(), *finder.tremolos(), *finder.chords()]
    advice = Advice(np.full(len(line), FREE), np.zeros(len(line)), [""] * len(line))
    ranks = {id(rule): rank for rank, rule in enumerate(rules)}
    matches.sort(key=lambda m: (not m.rule.is_users, -len(m.fingers), not m.is_whole, ranks[id(m.rule)]))
    for match in matches:
        covered = slice(match.start, match.start + len(match.fingers))
        free = np.flatnonzero(advice.fingers[covered] == FREE)
        if 2 * len(free) > len(match.fingers):  # it may share its ends, as scales do where they turn
            advice.fingers[match.start + free] = np.array(match.fingers)[free]
            is_firm = match.is_whole or match.rule.is_users
            advice.firmness[match.start + free] = match.rule.weight * (FIRM if is_firm else _LOOSE)
            for place in free.tolist():
                advice.titles[match.start + place] = match.title
    return advice


class _Finder:
    def __init__(self, line: Line, rules: Sequence[Rule], is_left: bool) -> None:
        self._line, self._is_left = line, is_left
        self._pitch = reflect(line.pitch) if is_left else line.pitch
        self._rules = [(rule, own) for rule in rules if (own := rule.left if is_left else rule.right)]
        # The moves from each note to the next; 0 unless both are single notes, and no other voice is held.
        is_single = np.diff(line.starts)[line.chord] == 1
        is_single[2:] &= np.maximum.accumulate(line.end_s)[:-2] < line.time_s[2:] + _HELD_S
        self._moves = np.diff(self._pitch) * (is_single[1:] & is_single[:-1])
        self._is_melody = is_single

    def _of_kind(self, *kinds: str) -> list[tuple[Rule, tuple[int, ...]]]:
        return [(rule, fingers) for rule, fingers in self._rules if rule.kind in kinds]

    def runs(self) -> Iterator[Match]:
        """Each stretch that goes one way through a scale or an arpeggio, for at least six notes."""
        before, after = self._pitch[:-1], self._pitch[1:]
        low, width = np.minimum(before, after) % 12, abs(self._moves)
        for rule, fingers in self._of_kind(*RUNS):
            for root in rule.roots or range(12):
                upward = np.full(12, -1)
                upward[(root + np.array(rule.steps)) % 12] = np.diff([*rule.steps, 12])
                for start, stop in _stretches(np.sign(self._moves) * (upward[low] == width), 5):
                    yield self._run(rule, fingers, root, start, stop + 1)

    def _run(self, rule: Rule, fingers: tuple[int, ...], root: int, start: int, stop: int) -> Match:
        pitches, size = self._pitch[start:stop].tolist(), len(rule.steps)
        degrees = [rule.steps.index((pitch - root) % 12) for pitch in sorted(pitches)]
        # The middle of the two printed octaves goes round and round; their ends serve for the run's ends.
        chosen = [fingers[degree + size if 2 * degree <= size else degree] for degree in degrees]
        end = (size + 1) // 2
        if degrees[0] == 0:
            chosen[:end] = fingers[:end]
        if degrees[-1] == 0:
            chosen[-end:] = fingers[-end:]
        outer, inner = (0, 1) if self._is_left else (-1, -2)
        if degrees[outer] != 0 and chosen[outer] == 0:  # the thumb does not pass under for one note
            chosen[outer] = min(chosen[inner] + 1, 4)
        is_whole = degrees[0] == degrees[-1] == 0 or (size == 12 and len(pitches) > size)
        rising = chosen if pitches[0] < pitches[-1] else chosen[::-1]
        return Match(start, rising, rule.title(root), rule, is_whole)

    def broken_chords(self) -> Iterator[Match]:
        """Groups, played forwards or backwards, of which at least two come one after the other."""
        groups: dict[int, Match] = {}
        for rule, fingers in self._of_kind("broken"):
            for way in (1, -1):
                for start in self._groups(rule, way):
                    groups.setdefault(start, Match(start, fingers[::way], rule.name, rule, False))
        done = 0
        for start in sorted(groups):
            chain: list[Match] = []
            while start >= done and start in groups and (not chain or groups[start].title == chain[0].title):
                chain.append(groups[start])
                start += len(chain[-1].fingers)
            if len(chain) > 1 or (chain and chain[0].rule.is_users):
                done = start
                own = [finger for group in chain for finger in group.fingers]
                yield chain[0]._replace(fingers=own, is_whole=len(chain) >= _FEWEST_GROUPS)

    def _groups(self, rule: Rule, way: int) -> list[int]:
        moves = np.diff(rule.steps[::way])
        count = len(self._pitch) - len(moves)
        if count <= 0:
            return []
        fits = self._is_melody[:count].copy()
        for offset, move in enumerate(moves, 1):
            later = slice(offset, offset + count)
            fits &= (self._pitch[later] - self._pitch[offset - 1 :][:count] == move) & self._is_melody[later]
        if abs(np.sign(moves).sum()) == len(moves):  # what goes straight on is a run, and not a group
            fits &= np.append(self._moves[len(moves) :], 0) * moves[-1] <= 0
        starts = np.flatnonzero(fits)
        roots = self._pitch[starts + (len(moves) if way < 0 else 0)] % 12
        return list(starts[np.isin(roots, list(rule.roots or range(12)))].tolist())

    def tremolos(self) -> Iterator[Match]:
        swings = self._moves * (-1) ** np.arange(len(self._moves))
        for start, stop in _stretches(swings, _SHORTEST_TREMOLO - 1):
            pitches = self._pitch[start : stop + 1]
            low = int(pitches.min())
            for rule, fingers in self._of_kind("tremolo"):
                if rule.steps[1] == abs(swings[start]) and low % 12 in (rule.roots or range(12)):
                    yield Match(start, np.where(pitches == low, *fingers).tolist(), rule.name, rule, True)

    def chords(self) -> Iterator[Match]:
        by_steps = defaultdict(list)
        for rule, fingers in self._of_kind("chord"):
            by_steps[rule.steps].append((rule, fingers[::-1] if self._is_left else fingers))
        pitches = self._pitch.tolist()
        for chord in self._line.chords:
            rising = sorted(pitches[chord])
            for rule, fingers in by_steps.get(tuple(pitch - rising[0] for pitch in rising), ()):
                if rising[0] % 12 in (rule.roots or range(12)):
                    yield Match(chord.start, fingers, rule.name, rule, True)


def _stretches(values: Ints, shortest: int) -> list[tuple[int, int]]:
    """Where one value other than 0 comes at least `shortest` times together."""
    edges = np.flatnonzero(np.diff(np.concatenate([[0], values, [0]])))
    starts, stops = edges[:-1], edges[1:]
    is_long = (stops - starts >= shortest) & (values[starts] != 0)
    return list(zip(starts[is_long].tolist(), stops[is_long].tolist(), strict=True))
