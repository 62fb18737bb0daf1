"""Which finger takes each note of one hand.

The fitted model and the rules together say how likely each finger is for each note. The search then finds
the likeliest fingers that the hand can really play, and a passage that comes again is held to its first.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from busk.core.units import Array
from busk.playing.piano.chain import beliefs
from busk.playing.piano.field import Field, pair_links
from busk.playing.piano.figures import FIRM, advise
from busk.playing.piano.finger_features import finger_features
from busk.playing.piano.hand import FREE, N_FINGERS, Hand
from busk.playing.piano.line import CHORD_S, Ints, Line
from busk.playing.piano.repeats import first_times, look_alikes, pooled
from busk.playing.piano.rules import Rule
from busk.playing.piano.search import Links, Problem, cheapest, join, ranked
from busk.playing.piano.strain import OVERLAP_S, finger_strain

# Costs are in nats. The shares were chosen among a few on the printed fingering, with composers held out.
_IMPOSSIBLE = 20.0  # a finger that no way of holding its chord has
_SURE = 1e-3  # no finger is less likely than this, so that strain can overrule the model
_FLOW = 0.2  # the share of the model's pairs that is counted again, so that likely fingers also join well
_STRAIN_AHEAD = 0.7  # the share of the strain that the probabilities already allow for
_ALIKE, _ALIKE_REACH = 0.5, 3  # how far a note leans to those whose so many neighbours each side lie alike
_FIDGET, _UNHURRIED_S = 1.5, (0.2, 0.4)  # estimates
_SAME_AGAIN = 10.0  # a repeated note changes its finger only to save this much


@dataclass(frozen=True, kw_only=True)
class Schooling:
    """What a pianist brings to any piece."""

    hand: Hand
    rules: Sequence[Rule]
    hands: Field
    fingers: Field


class Fingering:
    """`haste` is how many times faster than written the notes are played."""

    def __init__(
        self, line: Line, written: Ints, schooling: Schooling, *, is_left: bool, haste: float
    ) -> None:
        pitches, marks, hand = line.pitch.tolist(), written.tolist(), schooling.hand
        self.line = line
        self.grips = [hand.grips(tuple(pitches[chord]), tuple(marks[chord])) for chord in line.chords]
        self._advice = advise(line, schooling.rules, is_left=is_left)
        own, pair = schooling.fingers.weigh(line, partial(finger_features, size=hand.size, is_left=is_left))
        strain, first = self._excused(finger_strain(line, hand, haste)), first_times(line)
        pair[0] -= _fidgeting(line)
        advised = self._advice.firmness[:, None] * _is(self._advice.fingers)
        strained = pair.copy()
        lags = strain.late - strain.early
        near = lags <= len(pair)
        strained[lags[near] - 1, strain.late[near]] -= _STRAIN_AHEAD * strain.cost[near].clip(max=_IMPOSSIBLE)
        likely = beliefs(own + advised - _IMPOSSIBLE * ~self._possible(), strained)
        likely += _ALIKE * (pooled(likely, look_alikes(line, _ALIKE_REACH)) - likely)
        self.problem = Problem(
            line=line,
            ways=[grips.fingers for grips in self.grips],
            cost=-np.log(pooled(likely, first) + _SURE) - advised / 2,
            links=join(strain, *pair_links(pair, _FLOW)),
        )
        self.fingers = cheapest(self.problem)
        if (self.fingers != self.fingers[first]).any():
            self._repeat(first, written)

    def _excused(self, strain: Links) -> Links:
        """An exercise keeps the textbook's fingers at any tempo, so long as its notes do not overlap."""
        fingers, is_firm = self._advice.fingers, self._advice.firmness >= FIRM
        gap_s = self.line.time_s[strain.late] - self.line.time_s[strain.early]
        is_clear = (gap_s > CHORD_S) & (
            self.line.end_s[strain.early] <= self.line.time_s[strain.late] + OVERLAP_S
        )
        links = np.flatnonzero(is_firm[strain.early] & is_firm[strain.late] & is_clear)
        strain.cost[links, fingers[strain.early[links]], fingers[strain.late[links]]] = 0
        return strain

    def _possible(self) -> np.ndarray:
        possible = np.ones((len(self.line), N_FINGERS), bool)
        for chord, grips in zip(self.line.chords, self.grips, strict=True):
            if grips.fingers.shape != (N_FINGERS, 1):
                possible[chord] = (grips.fingers[:, :, None] == np.arange(N_FINGERS)).any(axis=0)
        return possible

    def _repeat(self, first: Ints, written: Ints) -> None:
        """Every time takes the first's fingers, or those that are written at any of them."""
        wanted = self.fingers.copy()
        wanted[first[written != FREE]] = written[written != FREE]
        comes_again = np.bincount(first)[first] > 1
        cost = self.problem.cost - _SAME_AGAIN * comes_again[:, None] * _is(wanted[first])
        self.problem = replace(self.problem, cost=cost)
        self.fingers = cheapest(self.problem)

    def alternatives(self, count: int) -> list[tuple[float, Ints]]:
        """The chosen fingers and then the next best, each with how much more it costs."""
        found = ranked(self.problem, count)
        others = [(cost - found[0][0], fingers) for cost, fingers in found if (fingers != self.fingers).any()]
        return [(0.0, self.fingers), *others][:count]

    def figures(self) -> list[str]:
        """What was recognised at each note."""
        return self._advice.titles


def _fidgeting(line: Line) -> Array:
    """(n, 5, 5) for changing fingers on a slowly repeated key.

    Editors print the changes and not the far commoner repeats, so that the model alone changes too often.
    """
    is_again = np.diff(line.pitch, prepend=-1) == 0
    slowness = np.interp(np.diff(line.time_s, prepend=0), _UNHURRIED_S, (0, 1))
    return np.asarray(_FIDGET * (is_again * slowness)[:, None, None] * (1 - np.eye(N_FINGERS)))


def _is(fingers: Ints) -> Array:
    return np.asarray(fingers[:, None] == np.arange(N_FINGERS), float)
