"""How soon can one hand follow a stroke with another? This is what `playing/sticking/reach.py` is fitted to.

    python benchmarks/agility.py

Each hand goes to and fro between two targets, ever faster, until a stroke is late by 10 ms, wide by 15 mm,
or touches something else. The planner should never ask for less time than the body needs.
"""

import math

import numpy as np

from busk.api.performing.perform import start_performance
from busk.core.units import HANDS
from busk.playing.plan import Stroke
from busk.playing.sticking.reach import Reach
from busk.scene.layout import lay_out
from busk.scene.load import load_scene

MOVES = [
    ("snare_center", "snare_center"),
    ("snare_center", "snare_rim"),
    ("snare_center", "snare_cross"),
    ("hihat_bow", "hihat_edge"),
    ("hihat_edge", "hihat_edge"),
    ("crash1_edge", "crash1_edge"),
    ("ride_bow", "ride_bell"),
    ("snare_center", "hihat_bow"),
    ("snare_center", "tom1_center"),
    ("snare_center", "tom3_center"),
    ("snare_center", "crash1_edge"),
    ("snare_center", "ride_bow"),
    ("tom1_center", "tom2_center"),
    ("tom2_center", "tom3_center"),
    ("tom3_center", "crash1_edge"),
    ("hihat_bow", "ride_bow"),
]
GAPS_S = np.geomspace(0.3, 0.015, 24)
SPACING_S = 0.7


def least_gap_s(scene, station, hand, move, velocity):
    """The shortest gap at which a there-and-back is clean, as it is at every longer one."""
    strokes = [
        Stroke(time_s=start_s + k * gap_s, limb=hand, target=move[k % 2], velocity=velocity)
        for start_s, gap_s in zip(np.cumsum(2 * np.r_[0, GAPS_S[:-1]] + SPACING_S), GAPS_S, strict=True)
        for k in range(3)
    ]
    duration_s = strokes[-1].time_s + 1.5
    take = start_performance(
        scene, [station], {station.name: strokes}, start_s=-1, duration_s=duration_s
    ).finish()
    for n, gap_s in enumerate(GAPS_S):
        own = strokes[3 * n : 3 * n + 3]
        contacts = [
            c for c in take.performances[0].contacts if -0.3 < c.time_s - 1 - own[0].time_s < 2 * gap_s + 0.3
        ]
        if len(contacts) != 3 or not all(map(is_clean, [station] * 3, own, contacts)):
            return GAPS_S[n - 1] if n else math.inf
    return gap_s


def is_clean(station, stroke, contact):
    piece = station.targets[stroke.target].piece
    miss_m = min(math.dist(t.local_m, contact.local_m) for t in station.targets.values() if t.piece == piece)
    return contact.piece == piece and abs(contact.time_s - 1 - stroke.time_s) < 0.01 and miss_m < 0.015


def main():
    scene = load_scene("kit")
    (station,) = lay_out(scene)
    reach = Reach(station)
    print(f"{'ms between strokes':32} allowed  soft  loud")
    for hand in HANDS:
        for move in MOVES:
            needed = (
                f"{1e3 * least_gap_s(scene, station, hand, move, velocity):5.0f}" for velocity in (30, 120)
            )
            print(f"{hand} {' '.join(move):29} {1e3 * reach.least_gap_s(hand, *move):7.0f}", *needed)


if __name__ == "__main__":
    main()
