"""Measure the pianist's planner on real files.

    python -m benchmarks.fingering DATA [printed] [hands] [technique] [comfort] [peer] [--hold-out]

DATA has piano/. With --hold-out the models are fitted again for each fold of composers, which takes minutes;
without it the bundled ones are measured, and they have seen all but fingered-share-alike/. `peer` needs
pianoplayer.
"""

import argparse
import time
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import combinations, pairwise, product
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from msgspec.structs import replace as edit

from build_support.fit_pianist import finger_trainer, hand_trainer
from build_support.piano_data import FINGER_FOLDS, HAND_FOLDS, read_pieces
from busk.playing.piano.line import gather
from busk.playing.piano.part import LIMBS, PianoPart, school
from busk.playing.plan import Fate
from busk.playing.planner import plan_score
from busk.scene.layout import lay_out
from busk.scene.load import load_scene
from busk.scene.scene import Pianist
from busk.score.read import read_score
from busk.score.score import Note, Score

BUNDLED = school(Pianist())
PEER_NOTES = 40  # the most fingered stretch of each right hand in fingered-share-alike


def notes_of(piece, *, with_hands):
    """In time order, with the row that each came from. No finger is given."""
    line = piece.line
    order = np.argsort(line.time_s, kind="stable")
    return line.note[order], [
        Note(
            time_s=float(line.time_s[at]),
            duration_s=float(line.end_s[at] - line.time_s[at]),
            pitch=int(line.pitch[at]),
            map="pitched",
            limb=LIMBS[piece.hands[line.note[at]]] if with_hands else None,
        )
        for at in order
    ]


def planned(notes, schooling):
    fates = [Fate() for _ in notes]
    PianoPart("pianist", schooling, Score(name="", notes=notes), fates, 1.0).play(list(range(len(notes))), 0)
    return fates


def faults(notes, fates):
    """Counted from the note table alone."""
    counts = Counter(notes=len(notes), unplayable=sum(fate.status == "unplayable" for fate in fates))
    for limb in LIMBS:
        own = np.array([i for i, fate in enumerate(fates) if fate.status == "played" and fate.limb == limb])
        if not len(own):
            continue
        times_s, pitches = (np.array([getattr(notes[i], name) for i in own]) for name in ("time_s", "pitch"))
        line = gather(own, times_s, times_s, pitches)
        counts["no finger"] += sum(not fates[i].finger for i in own)
        for chord in (line.note[chord] for chord in line.chords if chord.stop - chord.start > 1):
            pairs = [
                (notes[b].pitch - notes[a].pitch, fates[a].finger, fates[b].finger)
                for a, b in combinations(chord, 2)
            ]
            counts["chords"] += 1
            counts["rolled or shared"] += any(fates[i].reason.startswith(("rolled", "shared")) for i in chord)
            counts["crossed"] += any(low > high if limb == "RH" else low < high for _, low, high in pairs)
            counts["two keys"] += any(low == high and (low > 1 or step > 2) for step, low, high in pairs)
    return counts


def show_faults(counts):
    print(f"  {dict(counts)}; rolled or shared {counts['rolled or shared'] / counts['chords']:.2%}")


def show_shares(title, by_name):
    hits, count = np.sum(list(by_name.values()), axis=0)
    print(f"{title}: {hits / count:.2%} of {count} notes")
    print("  " + ", ".join(f"{name} {a / b:.1%} of {b}" for name, (a, b) in sorted(by_name.items())))


def schoolings(pieces, folds, model, trainer):
    """For each piece; with a trainer, one that has never seen its composer."""
    if not trainer:
        return [BUNDLED] * len(pieces)
    named = {composer for fold in folds for composer in fold}
    groups = [*folds, trainer.composers - named]
    fitted = [replace(BUNDLED, **{model: trainer.fit(frozenset(group))}) for group in groups]
    return [fitted[piece.fold(folds)] for piece in pieces]


def agreement(piece, rows, fingers):
    printed = piece.fingers[rows] + 1
    return np.array([((printed > 0) & (printed == fingers)).sum(), (printed > 0).sum()])


def printed(folder, hold_out):
    for name in ("fingered", "fingered-share-alike"):
        pieces, trainer = (
            read_pieces(folder / name),
            finger_trainer(folder) if hold_out and name == "fingered" else None,
        )
        shares, counts = defaultdict(int), Counter()
        for piece, schooling in zip(
            pieces, schoolings(pieces, FINGER_FOLDS, "fingers", trainer), strict=True
        ):
            rows, notes = notes_of(piece, with_hands=True)
            fates = planned(notes, schooling)
            group = piece.composer + " (numbered the English way)" * piece.is_english
            shares[group] += agreement(piece, rows, [fate.finger or 0 for fate in fates])
            counts.update(faults(notes, fates))
        show_shares(f"{name}, {'held out' if trainer else 'bundled model'}", shares)
        show_faults(counts)


def hands(folder, hold_out):
    pieces, trainer = read_pieces(folder / "hands"), hand_trainer(folder) if hold_out else None
    shares, counts = defaultdict(int), Counter()
    for piece, schooling in zip(pieces, schoolings(pieces, HAND_FOLDS, "hands", trainer), strict=True):
        rows, notes = notes_of(piece, with_hands=False)
        fates = planned(notes, schooling)
        right = sum(fate.limb == LIMBS[true] for fate, true in zip(fates, piece.hands[rows], strict=True))
        shares[piece.composer] += np.array([right, len(rows)])
        counts.update(faults(notes, fates))
    show_shares(f"hands from one track, {'held out' if trainer else 'bundled model'}", shares)
    show_faults(counts)


def technique(folder, _):
    pieces = read_pieces(folder / "technique")
    for with_hands in (True, False):
        shares = defaultdict(int)
        for piece, (stretch, shift) in product(pieces, ((1, 0), (0.4, 12), (5, -12))):
            rows, notes = notes_of(piece, with_hands=with_hands)
            notes = [
                edit(n, time_s=n.time_s * stretch, duration_s=n.duration_s * stretch, pitch=n.pitch + shift)
                for n in notes
            ]
            fingers = [fate.finger or 0 for fate in planned(notes, BUNDLED)]
            shares[f"times x{stretch}, {shift:+} semitones"] += agreement(piece, rows, fingers)
        show_shares(f"technique, hands {'given' if with_hands else 'not given'}", shares)


def comfort(folder, _):
    """Of the performances, as they are and as one track; and how fast they are planned."""
    stations = lay_out(load_scene("piano"))
    scores = [read_score(path) for path in sorted((folder / "performances").glob("*.mid"))]
    merged = [replace(score, notes=[edit(note, staff=0) for note in score.notes]) for score in scores]
    for title, own in (("as they are", scores), ("as one track", merged)):
        counts, asked_s, kept_s, spent_s = Counter(), 0.0, 0.0, 0.0
        for score in own:
            began_s = time.process_time()
            plan = plan_score(score, stations)
            spent_s += time.process_time() - began_s
            presses = [stroke for stroke in plan.strokes["pianist"] if stroke.kind == "press"]
            asked_s += sum(note.duration_s for note in score.notes)
            kept_s += sum(press.duration_s for press in presses)
            counts.update(faults(score.notes, plan.notes))
            counts["hops"] += sum(
                (a.limb, a.finger) == (b.limb, b.finger)
                and a.pitch != b.pitch
                and 0.03 < b.time_s - a.time_s < 0.12
                for a, b in pairwise(sorted(presses, key=lambda press: (press.limb, press.finger)))
            )
        print(
            f"performances, {title}: {kept_s / asked_s:.2%} of the key-down time kept; "
            f"{counts['hops'] / counts['notes']:.2%} of notes need a finger's hop within 120 ms; "
            f"{counts['notes'] / spent_s:.0f} notes a second"
        )
        show_faults(counts)


def peer(folder, _):
    """pianoplayer as it ships, on short stretches, since it is slow; and busk on the same notes."""
    from pianoplayer.hand import Hand
    from pianoplayer.scorereader import reader_pretty_midi

    shares, spent_s, count = defaultdict(int), 0.0, 0
    for piece in read_pieces(folder / "fingered-share-alike"):
        rows, notes = notes_of(piece, with_hands=True)
        own = [at for at, note in enumerate(notes) if note.limb == "RH" and note.duration_s > 0]
        first = np.convolve(piece.fingers[rows[own]] >= 0, np.ones(PEER_NOTES), "valid").argmax()
        own = own[first : first + PEER_NOTES]
        rows, notes = rows[own], [notes[at] for at in own]
        played = [SimpleNamespace(start=n.time_s, end=n.time_s + n.duration_s, pitch=n.pitch) for n in notes]
        hand, began_s = Hand(reader_pretty_midi(SimpleNamespace(notes=played)), "right"), time.process_time()
        hand.verbose = False
        hand.generate()
        spent_s, count = spent_s + time.process_time() - began_s, count + len(notes)
        shares["pianoplayer"] += agreement(piece, rows, [int(n.fingering) for n in hand.noteseq])
        shares["busk"] += agreement(piece, rows, [fate.finger or 0 for fate in planned(notes, BUNDLED)])
    print(*(f"{name} {a / b:.1%} of {b}" for name, (a, b) in shares.items()), sep="\n")
    print(f"pianoplayer: {count / spent_s:.0f} notes a second")


def main():
    measures = {each.__name__: each for each in (printed, hands, technique, comfort, peer)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("measures", nargs="*", metavar="MEASURE", help=f"any of {', '.join(measures)} (all)")
    parser.add_argument("--hold-out", action="store_true")
    arguments = parser.parse_args()
    for name in arguments.measures or measures:
        measures[name](arguments.data / "piano", arguments.hold_out)


if __name__ == "__main__":
    main()
