"""The figures of the players at bars, hand percussion and shakers.

python benchmarks/mallets.py notes           every bar and hit point, pp to ff: timing, and the sound's pitch
python benchmarks/mallets.py random          random parts, with leaps, chords and accents; and speed
python benchmarks/mallets.py parts PATH...   the parts of these scores that a band gives to those players
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np

import busk
from busk.api.opening.request import Request
from busk.playing.band.arranging import Arrangement
from busk.playing.band.dealing import nearest_octaves
from busk.playing.band.roster import ROSTER
from busk.scene.layout import lay_out

BARS = ("marimba", "vibraphone", "glockenspiel")
SCENES = (*BARS, "congas", "percussion", "shaker")
WINDOW_S, RATE_HZ = 0.015, 48_000


def play(on, rows, **options):
    """Each row is a time, a duration, a pitch and a velocity."""
    with tempfile.TemporaryDirectory() as folder:
        lines = (",".join(f"{cell:g}" for cell in row) for row in rows)
        (path := Path(folder, "part.csv")).write_text("\n".join(["time_s,duration_s,pitch,velocity", *lines]))
        return busk.play(path, on, **options)


def cents_off(take, row):
    """Of the strongest partial within half an octave, over 60 periods or a quarter of a second."""
    first, wanted_hz = round((1 + row.time_s) * RATE_HZ), 440 * 2 ** ((row.pitch - 69) / 12)
    sound = take.audio[first : first + round(RATE_HZ * max(0.25, 60 / wanted_hz))].mean(axis=1)
    power, hz = (
        abs(np.fft.rfft(sound * np.hanning(len(sound)), 1 << 17)),
        np.fft.rfftfreq(1 << 17, 1 / RATE_HZ),
    )
    peak = np.argmax(power * (abs(np.log2((hz + 1) / wanted_hz)) < 0.5))
    before, at, after = np.log(power[peak - 1 : peak + 2])
    return 1200 * np.log2((peak + (before - after) / (2 * (before - 2 * at + after))) * hz[1] / wanted_hz)


def summary(take):
    rows = [row for row in take.notes if row.status != "merged"]
    errors_s = np.array([abs(row.contact_time_s - row.time_s) for row in rows if row.status == "played"])
    counts = take.report["notes"]
    return (
        f"{len(rows)} notes, {(errors_s <= WINDOW_S).sum() / len(rows):.1%} within 15 ms; "
        f"{counts['unplayable']} unplayable, {sum('early' in row.reason for row in rows)} spread, "
        f"{counts['missed']} missed, {take.report['extra_contacts']} stray; "
        f"95% of those played within {1e3 * np.percentile(errors_s, 95):.1f} ms"
    )


def notes():
    for on in SCENES:
        pitches = sorted(ROSTER[on].compass.pitches) * (1 if on in BARS else 5)
        velocities = np.resize([25, 127, 60, 100], len(pitches))
        gap_s = 2.5 if on in ("marimba", "glockenspiel") else 0.6  # or a loud bar would cover its neighbour
        rows = [(gap_s * n, 0.3, pitch, velocities[n]) for n, pitch in enumerate(pitches)]
        take = play(
            on,
            rows,
        )
        cents = [abs(cents_off(take, row)) for row in take.notes if on in BARS]
        print(f"{on:<13} {summary(take)}" + f"; pitch within {max(cents, default=0):.1f} cents" * bool(cents))


def random_part(on, count, seed):
    random, pitches = np.random.default_rng(seed), sorted(ROSTER[on].compass.pitches)
    rows, time_s, at = [], 0.0, len(pitches) // 2
    for gap_s in random.choice([0.11, 0.125, 0.25, 0.5, 1.0], count, p=[0.15, 0.4, 0.33, 0.1, 0.02]):
        at = int(np.clip(at + round(random.laplace(0, 3.5)), 0, len(pitches) - 1))
        chord = {at, max(at - random.integers(3, 10), 0)} if random.random() < 0.15 else {at}
        rows += [(round(time_s, 3), gap_s, pitches[each], random.integers(30, 128)) for each in chord]
        time_s += gap_s
    return rows


def random_parts(seed):
    for on in SCENES:
        busk.play(on=on, to_s=0.1)  # loads the kernels
        rows, began_s = random_part(on, 200, seed), time.process_time()
        take = play(on, rows)
        speed = take.report["duration_s"] / (time.process_time() - began_s)
        print(f"{on:<13} {summary(take)}; {speed:.0f} times real time", flush=True)


def parts(paths):
    """Each such player alone, with the notes that the casting moved into their range."""
    players = {ROSTER[on].player: on for on in SCENES}
    for path in (file for each in paths for file in (sorted(each.iterdir()) if each.is_dir() else [each])):
        if path.suffix not in (".mid", ".xml", ".musicxml", ".mxl"):
            continue
        settings = {"from_s": 0, "to_s": None, "speed": 1, "drum_map": None, "overrides": None}
        source = Request(source=path, on="band", **settings).open()
        stations = lay_out(source.scene)
        shares = Arrangement(source.score, stations).shares
        for station in stations:
            if (on := players.get(station.name.rstrip("_0123456789"))) and shares[station.name]:
                own, rows = [source.score.notes[n] for n in sorted(shares[station.name])], []
                for note in (note for note in own if note.time_s < own[0].time_s + 40):
                    pitch = note.pitch + 12 * station.parts[note.part] * (on in BARS)
                    pitch += 12 * nearest_octaves(pitch, ROSTER[on].compass.pitches) * (on in BARS)
                    rows.append((note.time_s - own[0].time_s, note.duration_s, pitch, note.velocity))
                print(f"{path.name:<28} {station.name:<16} {summary(play(on, rows))}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=("notes", "random", "parts"))
    parser.add_argument("paths", nargs="*", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    flags = parser.parse_args()
    {
        "notes": notes,
        "random": lambda: random_parts(flags.seed),
        "parts": lambda: parts(flags.paths),
    }[flags.what]()
