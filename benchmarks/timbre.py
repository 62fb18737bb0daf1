"""Score single notes of the bundled kit, timpani and piano against recordings of real instruments.

    python benchmarks/timbre.py TOOL RECORDINGS [--held-out SOURCE] [--pictures FOLDER] [--only CLASS...]

TOOL is the timbre tool's timbre.py, and RECORDINGS has a folder of SOURCE_NAME_DYNAMIC.flac files for each
class. Each note is played by the whole product: body, contact, room and limiter. A ratio of 1 is as near to
the recordings as one real instrument is to another.
"""

import argparse
import importlib.util
import tempfile
from pathlib import Path

import numpy as np
import soundfile

import busk

NOTES = {  # General MIDI
    "kick": [36],
    "snare": [38],
    "tom": [48, 47, 43],
    "hihat_closed": [42],
    "hihat_open": [46],
    "ride": [51],
    "crash": [49, 57],
    "timpani": [38, 41, 45, 48, 53, 57],
    "piano": [38, 45, 52, 58, 65, 72, 80, 85],  # none of which it was voiced on
}
PITCHED = ("timpani", "piano")
HELD_OUT = {"piano": "salamander"}  # and else "pacific"
VELOCITIES = (45, 80, 120)
RING_S = 3.0


def load_tool(path):
    spec = importlib.util.spec_from_file_location("timbre_tool", path)
    tool = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(tool)
    return tool


def played(tool, kind, pitch, velocity, folder):
    score, sound = folder / "note.csv", folder / "note.wav"
    is_pitched = kind in PITCHED
    # The second note only lengthens the take, and is cut off.
    held_s = RING_S if kind == "piano" else ""
    rows = f"0,{held_s},{pitch},{velocity}\n{RING_S + 1},,{pitch if is_pitched else 38},1\n"
    score.write_text(f"time_s,duration_s,pitch,velocity\n{rows}")
    take = busk.play(score, on=kind if is_pitched else "kit", lead_in_s=1.0)
    rate_hz = take.sample_rate_hz
    soundfile.write(sound, take.audio[round(0.9 * rate_hz) : round((1 + RING_S) * rate_hz)], rate_hz, "FLOAT")
    return tool.measure(
        f"busk-{pitch}-{velocity}", tool.read(sound), kind, pitch * is_pitched, recorded=False
    )


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("tool", type=Path)
    parser.add_argument("recordings", type=Path)
    parser.add_argument("--held-out", help="the source that the voicing was not fitted to")
    parser.add_argument("--pictures", type=Path, help="a folder for spectrograms")
    parser.add_argument("--only", nargs="+", choices=NOTES, default=list(NOTES), metavar="CLASS")
    options = parser.parse_args()
    tool = load_tool(options.tool)
    print("| Class | Notes | Median ratio | Worst | To the held-out source: busk | the other real sources |")
    print("|---|---|---|---|---|---|")
    for kind in options.only:
        real = [tool.recording(path, kind) for path in sorted((options.recordings / kind).glob("*_*_*.flac"))]
        source = options.held_out or HELD_OUT.get(kind, "pacific")
        held = [note for note in real if note.name.startswith(f"{source}_")]
        if not held and kind != "timpani":  # which has only two sources, so none was held out
            raise SystemExit(f"There is no {kind} of the source {source} in {options.recordings}.")
        with tempfile.TemporaryDirectory() as folder:
            ours = [played(tool, kind, pitch, v, Path(folder)) for pitch in NOTES[kind] for v in VELOCITIES]
        spread = tool.spreads(real)

        def gaps(notes, against, spread=spread):
            return np.array([tool.nearest(note, against, spread)[0] for note in notes])

        usual, others = (
            np.median(gaps(real, real)),
            [note for note in real if note.name not in {h.name for h in held}],
        )
        ratios = gaps(ours, real) / usual
        figures = [f"{np.median(ratios):.2f}", f"{ratios.max():.2f}"]
        figures += [f"{np.median(gaps(each, held)) / usual:.2f}" if held else "" for each in (ours, others)]
        print(f"| {kind} | {len(ours)} | {' | '.join(figures)} |")
        if options.pictures:
            options.pictures.mkdir(parents=True, exist_ok=True)
            for note in ours:
                tool.draw([note, *tool.nearest(note, real, spread)[1]], options.pictures / f"{note.name}.png")


if __name__ == "__main__":
    main()
