"""Measure the piano alone, on its bench: tuning, inharmonicity, loudness, decay and speed.

    python benchmarks/piano_sound.py [--picture FILE.png]

Pitch and B are measured from the mixed sound of each of the 88 keys.
"""

import argparse
import time

import numpy as np

from busk.core.keyboard import PITCHES
from busk.core.units import SAMPLE_RATE_HZ
from busk.engine.mix import Mixer
from busk.instruments.piano import Piano
from busk.physics.piano import scale
from busk.physics.piano.bench import PianoBench
from busk.scene.load import load_scene

PIANO, LISTENER = Piano(), load_scene("piano").listener


def note(pitch, hammer_m_s, duration_s):
    bench = PianoBench(*PIANO.compile())
    bench.play(pitch, hammer_m_s)
    return Mixer(LISTENER, PIANO.pickups_m() + PIANO.position_m).mix(bench.run(duration_s)).mean(axis=1)


def first_partial_and_b(sound, pitch):
    """Follow the partials up from equal temperament, and fit (f_n / n)^2 = f^2 (1 + B n^2)."""
    size = 2**20
    lines, hz = (
        abs(np.fft.rfft(sound * np.hanning(len(sound)), size)),
        np.fft.rfftfreq(size, 1 / SAMPLE_RATE_HZ),
    )
    step_hz, peaks_hz = 440 * 2 ** ((pitch - 69) / 12), [0.0]
    while len(peaks_hz) <= 20 and peaks_hz[-1] + step_hz < (15_000 if len(peaks_hz) <= 3 else 6000):
        low, high = np.searchsorted(hz, peaks_hz[-1] + step_hz * np.array([0.92, 1.3]))
        peaks_hz.append(hz[low + lines[low:high].argmax()])
        step_hz = peaks_hz[-1] - peaks_hz[-2] if len(peaks_hz) > 4 else step_hz
    n, peaks_hz = np.arange(1, len(peaks_hz)), np.array(peaks_hz[1:])
    slope, base = np.polyfit(n**2, (peaks_hz / n) ** 2, 1, w=n)
    return peaks_hz[0], slope / base


def level_db(sound):
    """Of its loudest tenth of a second, from full scale."""
    blocks = sound[: len(sound) // 480 * 480].reshape(-1, 480)
    return 10 * np.log10(np.convolve((blocks**2).mean(axis=1), np.full(10, 0.1)).max())


def pedalled_microseconds():
    """A tick's cost with 16 loud notes a second all over the keyboard, and the pedal changed each second."""
    bench, random, start_s = PianoBench(*PIANO.compile()), np.random.default_rng(0), time.process_time()
    for count in range(160):
        bench.pedal("sustain", float(count % 16 > 1))
        bench.play(pitch := int(random.triangular(24, 62, 100)), 3.0)
        bench.run(0.062)
        bench.release(pitch)
    return (time.process_time() - start_s) / bench.tick * 1e6


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--picture", help="plot the figures against the key")
    options = parser.parse_args()
    sounds = [note(pitch, 3.0, 3.0 if pitch < 48 else 1.2) for pitch in PITCHES]
    first_hz, b = np.transpose([first_partial_and_b(*pair) for pair in zip(sounds, PITCHES, strict=True)])
    cents = 1200 * np.log2(first_hz / scale.tuning_hz(PIANO.a4_hz, PIANO.stretch))
    stretch_cents = 1200 * np.log2(first_hz / 440) - 100 * (PITCHES - 69)
    b_percent = 100 * (b / scale.inharmonicity(PITCHES) - 1)
    levels_db = [[level_db(note(pitch, speed_m_s, 0.35)) for pitch in PITCHES] for speed_m_s in (0.5, 2, 7)]
    print(f"pitch from the tuning: worst {abs(cents).max():.2f} cents")
    print(f"stretch at A0, C2, C4, C6, C7, C8: {stretch_cents[[0, 15, 39, 63, 75, 87]].round(1)} cents")
    print(f"B from the reference: median {np.median(abs(b_percent)):.1f}%, worst {abs(b_percent).max():.1f}%")
    print(f"median dBFS at 0.5, 2 and 7 m/s: {np.median(levels_db, axis=1).round(1)}")
    print(f"from one key to the next at 2 m/s: median {np.median(abs(np.diff(levels_db[1]))):.1f} dB")
    print(f"pedalled: {pedalled_microseconds():.1f} microseconds a tick")
    if options.picture:
        from matplotlib.figure import Figure

        figure = Figure((12, 8), layout="constrained")
        rows = {"cents": np.c_[stretch_cents, cents], "B, %": b_percent, "dBFS": np.transpose(levels_db)}
        for axes, (label, values) in zip(figure.subplots(3), rows.items(), strict=True):
            axes.plot(PITCHES, values, ".-")
            axes.set(ylabel=label)
        figure.savefig(options.picture)


if __name__ == "__main__":
    main()
