"""Which finger takes each note of one hand."""

import numpy as np

from busk.playing.piano.hand import Hand
from busk.playing.piano.line import PLACE, Ints, Line
from busk.playing.piano.search import Links, Problem, cheapest, join
from busk.playing.piano.strain import finger_strain


class Fingering:
    def __init__(self, line: Line, written: Ints, hand: Hand, haste: float) -> None:
        pitches, marks = line.pitch.tolist(), written.tolist()
        self.line = line
        self.grips = [hand.grips(tuple(pitches[chord]), tuple(marks[chord])) for chord in line.chords]
        early = np.arange(len(line) - 1)
        rest = np.array([0, 1.8, 2.8, 3.7, 4.8])
        shift = np.diff(PLACE[line.pitch])[:, None, None] - (rest - rest[:, None])
        links = join(finger_strain(line, hand, haste), Links(early, early + 1, np.sqrt(abs(shift))))
        ways = [grips.fingers for grips in self.grips]
        self.fingers = cheapest(Problem(line=line, ways=ways, cost=np.zeros((len(line), 5)), links=links))
        self.figures = [""] * len(line)
