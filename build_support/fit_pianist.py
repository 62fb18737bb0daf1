"""Fit the pianist's models: `python -m build_support.fit_pianist hands|fingers PIANO_DATA_FOLDER`.

Each is written into the package. `benchmarks/fingering.py` uses the same recipes with composers held out.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from build_support.fit_field import Example, Pool, Recipe, fit, save
from build_support.piano_data import Piece, read_pieces
from busk.playing.piano.field import FOLDER, Field
from busk.playing.piano.finger_features import finger_features
from busk.playing.piano.hand import FREE
from busk.playing.piano.hand_features import hand_features
from busk.playing.piano.line import Line, gather

HANDS = Recipe(
    n_labels=2, note_widths=(96, 32), pair_widths=(32,), steps=2000, rate=0.006, decay=0.05, dropout=0.0,
    doubt=1e-4, length=24, stretches=48,
)  # fmt: skip
FINGERS = Recipe(
    n_labels=5, note_widths=(48,), pair_widths=(48,), steps=300, stretches=96, rate=0.008, decay=2.0,
    dropout=0.3, doubt=0.03,
    prior=(-.2, -.4, -.2, -.2, -.2, -.2, -.7, -.1, -.4, -.7, -.1, -.3, -.5, -.1, -.1, -.1),
)  # fmt: skip
_EDITIONS = (
    "Mutopia Project's editions (public domain; two by Ryan Prince, CC BY 3.0) and the Fryderyk Chopin "
    "Institute's first editions (nifc.pl, CC BY 4.0)"
)
_EXERCISES = "the exercises of Beringer and Dunhill 1900, transcribed by David A. Randolph (pydactyl, MIT)"
_CREDITS = {
    "hands": "Fitted to the hands recorded by Hadjakos, Waloschek and Leemhuis (hannds, MIT); to the staves "
    f"of the {_EDITIONS}; and to {_EXERCISES}.",
    "fingers": f"Fitted to the printed fingering of the {_EDITIONS}; and to {_EXERCISES}.",
}
_TECHNIQUE = 0.15  # an exercise's label, against a piece's


class Trainer:
    def __init__(self, examples: list[tuple[Piece, Example]], recipe: Recipe, n_members: int) -> None:
        self._pieces = [piece for piece, _ in examples]
        self._pool = Pool([example for _, example in examples])
        self.recipe, self.n_members = recipe, n_members
        # An exercise has no composer to be held out with.
        self.composers = {piece.composer for piece in self._pieces if piece.path.parent.name != "technique"}

    def fit(self, without: frozenset[str] = frozenset()) -> Field:
        """`without` some composers."""
        allowed = [piece.composer not in without for piece in self._pieces]
        return Field([fit(self._pool, allowed, self.recipe, seed) for seed in range(self.n_members)])


def hand_trainer(folder: Path) -> Trainer:
    """Played pieces; and at a lower weight printed ones, whose staves are not always their hands."""
    random, examples = np.random.default_rng(0), []
    for name, share in (("hands", 1.0), ("fingered", 0.3), ("technique", 0.2)):
        for piece in read_pieces(folder / name):
            line = piece.line
            if name == "technique":  # all are written at one tempo and in one place
                stretch, shift = np.exp(random.uniform(-1.2, 1.2)), 12 * random.integers(-1, 2)
                line = gather(line.note, line.time_s * stretch, line.end_s * stretch, line.pitch + shift)
            weight = np.full(len(line), share * len(line) ** -0.25)
            examples.append((piece, Example(hand_features(line), piece.hands[line.note], weight)))
    return Trainer(examples, HANDS, 1)


def finger_trainer(folder: Path) -> Trainer:
    """Each hand of each piece as it is printed, and backwards, since a hand lies the same either way."""
    random, examples = np.random.default_rng(0), []
    for name, share in (("fingered", 1.0), ("technique", _TECHNIQUE)):
        for piece in read_pieces(folder / name):
            for is_left in (False, True):
                line = piece.line.of_hand(piece.hands[piece.line.note] == is_left, is_left=is_left)
                if (piece.fingers[line.note] == FREE).all():
                    continue
                line = _struck(line, piece)
                for variant, part in ((line, 1.0), (_backwards(line, random.uniform(0.7, 1.4)), 0.5)):
                    examples.append((piece, _finger_example(variant, piece, is_left, share * part)))
    return Trainer(examples, FINGERS, 5)


def _struck(line: Line, piece: Piece) -> Line:
    """One note of each unison, which is a fingered one if there is any."""
    order = np.lexsort((-piece.fingers[line.note], line.pitch, line.chord))
    line = replace(line, note=line.note[order], time_s=line.time_s[order], end_s=line.end_s[order])
    return line.only(np.diff(line.chord * 128 + line.pitch, prepend=-1) != 0)


def _backwards(line: Line, stretch: float) -> Line:
    """Each note lasts as many chords as it did."""
    onsets_s = line.onset_s[line.starts[:-1]]
    count = np.arange(len(onsets_s))
    lasts = np.interp(line.end_s, onsets_s, count) - line.chord
    end_s = -np.interp(line.chord - np.maximum(lasts, 0.3), count, onsets_s)
    return gather(line.note, -line.onset_s * stretch, end_s * stretch, line.pitch)


def _finger_example(line: Line, piece: Piece, is_left: bool, share: float) -> Example:
    is_known = piece.fingers[line.note] != FREE
    labels = piece.fingers[line.note] + is_known * piece.is_english
    # A study that prints one pattern's fingers hundreds of times teaches no more than a few of them.
    crowd = np.convolve(is_known, np.ones(FINGERS.length))[FINGERS.length // 2 :][: len(line)].clip(min=1)
    weight = share * is_known / crowd / (1 + (piece.fingers != FREE).sum() / 100)
    return Example(finger_features(line, size=1.0, is_left=is_left), labels, weight)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=list(_CREDITS))
    parser.add_argument("folder", type=Path, help="holds hands/, fingered/ and technique/")
    arguments = parser.parse_args()
    trainer = (hand_trainer if arguments.model == "hands" else finger_trainer)(arguments.folder)
    save(trainer.fit(), FOLDER / f"{arguments.model}.json", _CREDITS[arguments.model])


if __name__ == "__main__":
    main()
