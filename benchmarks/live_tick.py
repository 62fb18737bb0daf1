"""The time that the live loop spends in a tick, with each instrument hard at work, in real time.

    python benchmarks/live_tick.py [--seconds 6]

Beside them, as a floor: the loop with nothing in it.
"""

import argparse
import time

import numpy as np

from busk.engine.live.edits import Hold
from busk.live.instruments.sources import put_instrument
from busk.live.notes import Prompter
from busk.live.stage import Stage
from busk.scene.layout import lay_out
from busk.scene.load import load_scene

PATHS = {
    "violin": lambda t: (0.2 * np.sin(2 * t), 0, -0.01),
    "mandolin": lambda t: (-0.055, 0.03 * np.sin(12 * t), -0.0015),
    "maracas": lambda t: (0, 0, 0.05 * np.sin(25 * t)),
    "balls": lambda t: (0.1 * np.sin(3 * t), 0, 0.1),
}
PITCHES = {"kit": (36, 38, 42, 49, 51, 48, 45, 57), "piano": (36, 43, 48, 64, 67, 72, 76, 79)}


def round_the_kit():
    """A hard blow on every piece in turn, ten a second."""
    targets = lay_out(load_scene("kit"))[0].targets.values()
    places_m = list({t.piece: t.position_m for t in reversed(targets) if t.touch == "tip"}.values())

    def path(t):
        x_m, y_m, z_m = places_m[int(10 * t) % len(places_m)]
        return x_m, y_m, z_m + 0.12 - 0.13 * np.sin(np.pi * (10 * t % 1)) ** 4

    return path


def measure(name, stage, seconds, act):
    loop = stage.loop
    loop.start()
    first = loop.tick
    while loop.tick < first + 1000 * seconds:
        act((loop.tick - first) / 1000)
        time.sleep(0.0005)
    loop.stop()
    first = max(first + 1000, loop.tick - 8000)  # by then it is all ringing
    busy_us = loop.since(loop.works.journal, first)["busy_ns"] / 1000
    n_heard = (abs(loop.since(loop.works.channels, loop.tick - 100)).max(axis=(0, 1)) > 0).sum()
    median_us, worst_us = np.percentile(busy_us, [50, 99])
    print(f"{name:28}{median_us:8.0f}{worst_us:8.0f}{n_heard:10}  {loop.is_real_time}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seconds", type=float, default=6)
    seconds = parser.parse_args().seconds
    print(f"{'microseconds a tick':28}  median     99%  channels  real-time priority")
    measure("nothing", Stage(), seconds, lambda _: None)
    for scene, path in {"kit": round_the_kit(), **PATHS}.items():
        stage = Stage()
        stage.apply(put_instrument(scene, scene), Hold(name=scene))
        measure(f"{scene}, in the hand", stage, seconds, lambda t, s=stage, p=path: s.loop.mailbox.move(p(t)))
    for scene, pitches in PITCHES.items():
        stage, sent = Stage(), []
        stage.apply(put_instrument(scene, scene))
        prompter = Prompter(stage)
        prompter.seat(scene)
        prompter.pump()
        prompter.start()

        def play(t, scene=scene, pitches=pitches, prompter=prompter, sent=sent):
            if len(sent) < 8 * t:
                for pitch in sent[-1:]:
                    prompter.note(scene, pitch, 0)
                sent.append(pitches[len(sent) % len(pitches)])
                prompter.note(scene, sent[-1], 100)

        measure(f"{scene}, from 8 notes a second", stage, seconds, play)
        prompter.close()
        print(f"    {len(stage.loop.events(0)[0])} contacts; {prompter.n_late} of {len(sent)} were too late")


if __name__ == "__main__":
    main()
