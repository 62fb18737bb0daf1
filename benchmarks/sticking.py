"""Measure the readers and the planner on real files.

    python benchmarks/sticking.py DATA [--hold-out]

DATA has drums/rudiments, drums/fills, drums/performances and scores/expected.csv.
"""

import argparse
import csv
import time
from collections import Counter
from dataclasses import asdict, replace
from itertools import cycle, product
from pathlib import Path

import msgspec
import numpy as np

from busk.playing.planner import plan_score
from busk.playing.sticking.costs import Weights
from busk.scene.layout import lay_out
from busk.scene.load import load_scene
from busk.score.read import read_score

STATIONS = lay_out(load_scene())
PEDAL_NOTES = (35, 36, 44)


def scores(folder, pattern):
    if not (paths := sorted(folder.glob(pattern))):
        raise SystemExit(f"There is no {pattern} in {folder}.")
    return [read_score(path) for path in paths]


def agreement(score, limbs):
    """How many written hands these limbs match, and how many there are."""
    same = [
        note.limb == limb for note, limb in zip(score.notes, limbs, strict=True) if note.limb in ("RH", "LH")
    ]
    return np.array([sum(same), len(same)])


def planned(score, weights=None):
    return [fate.limb for fate in plan_score(score, STATIONS, weights=weights).notes]


def unmarked(score):
    return replace(score, notes=[msgspec.structs.replace(note, limb=None) for note in score.notes])


def alternating(score):
    hands = cycle(["RH", "LH"])
    return [None if note.pitch in PEDAL_NOTES else next(hands) for note in score.notes]


def show(what, counts):
    print(f"{what}: {counts[0]} of {counts[1]} ({counts[0] / counts[1]:.1%})")


def hold_out(fills):
    """Fit the weights on all fills but one, over half to twice the usual values, and score that one."""
    usual = asdict(Weights())
    grid = [
        Weights(
            **{name: value * factor for (name, value), factor in zip(usual.items(), factors, strict=True)}
        )
        for factors in product([0.5, 1, 2], repeat=len(usual))
    ]
    counts = np.array(
        [[agreement(fill, planned(unmarked(fill), weights)) for fill in fills] for weights in grid]
    )
    right, total = counts[:, :, 0], counts[0, :, 1].sum()
    training = right.sum(axis=1, keepdims=True) - right
    held_out = sum(right[training[:, k] == training[:, k].max(), k].mean() for k in range(len(fills)))
    print(f"fills, each held out in turn: {held_out / total:.1%}")
    low, median, high = np.percentile(right.sum(axis=1) / total, [0, 50, 100])
    print(f"fills, over {len(grid)} sets of weights: least {low:.1%}, median {median:.1%}, most {high:.1%}")


def performances(folder):
    counts, elapsed_s = Counter(), 0.0
    for score in scores(folder, "*.mid"):
        began_s = time.process_time()
        counts.update(fate.status for fate in plan_score(score, STATIONS).notes)
        elapsed_s += time.process_time() - began_s
    ceiling = 2 * counts["played"] / (counts["played"] + counts.total() - counts["merged"])
    print(f"performances: {dict(counts)}; F1 if every stroke lands {ceiling:.4f}")
    print(f"planning: {counts.total() / elapsed_s:,.0f} notes a second")


def expected_rows(folder):
    rows = csv.DictReader((folder / "expected.csv").read_text().splitlines())
    right = []
    for row in (row for row in rows if row["file"].endswith((".mid", ".rmi"))):
        notes = read_score(folder / row["file"]).notes
        right.append(
            len(notes) == int(row["notes"]) and abs(notes[-1].time_s - float(row["last_onset_s"])) < 1e-3
        )
    show("MIDI files with the expected count and last onset", (sum(right), len(right)))


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "--hold-out", action="store_true", help="also refit the weights, leaving out each fill"
    )
    options = parser.parse_args()
    rudiments, fills = (scores(options.data / "drums" / name, "*.csv") for name in ("rudiments", "fills"))
    show("rudiments, hands written", sum(agreement(score, planned(score)) for score in rudiments))
    show("fills, hands removed", sum(agreement(score, planned(unmarked(score))) for score in fills))
    show("fills, plain alternation", sum(agreement(score, alternating(score)) for score in fills))
    if options.hold_out:
        hold_out(fills)
    performances(options.data / "drums" / "performances")
    expected_rows(options.data / "scores")


if __name__ == "__main__":
    main()
