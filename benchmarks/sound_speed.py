"""Time the sound and the mixer alone, with free masses in place of the player.

    python benchmarks/sound_speed.py

Times are this process's CPU time. With BUSK_CACHE_DIR set to an empty folder, the first run compiles.
"""

import time

import numpy as np

from busk.engine.mix import Mixer
from busk.physics.bench import Bench
from busk.physics.kernels.tables import LANES
from busk.physics.parts import Parts
from busk.scene.load import load_scene

SECONDS = 20
STEP_S = 0.125  # a sixteenth note at 120 beats a minute
RIGHT, LEFT, KICK_FOOT, HAT_FOOT, SHAFT = range(5)
MASSES_KG = [0.017, 0.017, 0.1, 6.0, 0.02]
# Each part: its piece, the surface, the tip, the place in radii, its speed, and its steps within two bars.
RIDE = ("ride", "face", RIGHT, 0.6, 3.0, range(32))
HAT = ("hihat", "face", RIGHT, 0.6, 3.0, range(32))
BEAT = [
    ("kick", "pedal", KICK_FOOT, 0.1, 4.0, [0, 3, 8, 10, 16, 19, 24, 26]),
    ("snare", "face", LEFT, 0.1, 5.0, [4, 12, 20]),
    ("snare", "face", LEFT, 0.1, 1.0, [2, 7, 9, 15, 18, 23]),
]
FILLS = [
    ("tom1", "face", LEFT, 0.15, 4.0, [26, 27]),
    ("tom2", "face", LEFT, 0.15, 4.0, [28, 29]),
    ("tom3", "face", LEFT, 0.15, 4.0, [30, 31]),
    ("crash1", "rim", SHAFT, 1.0, 5.0, [0]),
    ("crash2", "rim", SHAFT, 1.0, 5.0, [16]),
]
GROOVES = {
    "silence": [],
    "hi-hat, snare and kick": [HAT, *BEAT],
    "the same with toms, and a crash every 2 s": [HAT, *BEAT, *FILLS],
    "the same on the ride": [RIDE, *BEAT, *FILLS],
}


def build(pieces):
    parts = [Parts() for _ in pieces]
    for piece, own in zip(pieces.values(), parts, strict=True):
        piece.build(own)
    return Bench(parts, MASSES_KG)


def microseconds_a_tick(pieces, listener, groove):
    bench, names = build(pieces), list(pieces)
    bench.holds["opening_m"] = 0
    bench.throw("pedal", 0.0, piece=names.index("hihat"), tip=HAT_FOOT, height_m=0, press_m_s2=12)
    for name, role, tip, radius, speed_m_s, steps in groove:
        for step in range(round(SECONDS / STEP_S)):
            if step % 32 in steps:  # a little to one side each time, so that the shapes are worked out anew
                at_m = (0.01 * (step % 3), -radius * pieces[name].face().radius_m)
                bench.throw(
                    role,
                    speed_m_s,
                    at_m,
                    piece=names.index(name),
                    tip=tip,
                    after_s=step * STEP_S,
                    height_m=0.02,
                )
    mixer = Mixer(listener, np.array([piece.position_m for piece in pieces.values()]))
    start_s = time.process_time()
    for _ in range(2 * SECONDS):
        mixer.mix(bench.run(0.5))
    return (time.process_time() - start_s) / SECONDS * 1000


def main():
    scene = load_scene()
    pieces = {name: piece for name, piece in scene.pieces.items() if piece.face()}
    start_s = time.process_time()
    bench = build(pieces)
    built_s = time.process_time()
    Mixer(scene.listener, np.zeros((len(pieces), 3))).mix(bench.run(0.001))
    print(
        f"building {len(pieces)} pieces, {LANES * len(bench.model.groups)} modes: {built_s - start_s:.2f} s"
    )
    print(f"compiling or loading the kernels: {time.process_time() - built_s:.1f} s")
    for name, groove in GROOVES.items():
        times_us = [microseconds_a_tick(pieces, scene.listener, groove) for _ in range(5)]
        print(f"{name}: {np.median(times_us):.1f} microseconds for each millisecond of sound")


if __name__ == "__main__":
    main()
