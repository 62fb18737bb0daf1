"""Play a folder of scores through the `busk` command, and measure the takes from their files.

    python benchmarks/performances.py FOLDER --checker check_take.py [-- FLAGS FOR busk play]

The checker is any program that takes the takes' paths without an extension.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

FORMATS = ("csv", "json", "glb", "wav")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--checker", type=Path, required=True)
    parser.add_argument("--keep", type=Path, help="a folder for the takes; else they are thrown away")
    parser.add_argument("--window-ms", default="10", help="for the checker")
    parser.add_argument("flags", nargs="*")
    options = parser.parse_intermixed_args()
    sources = sorted(path for path in options.folder.iterdir() if path.suffix in (".mid", ".csv"))
    with tempfile.TemporaryDirectory() as scratch:
        takes, notes = [(options.keep or Path(scratch)) / source.stem for source in sources], Counter()
        for source, take in zip(sources, takes, strict=True):
            outputs = [f"--output={take}.{extension}" for extension in FORMATS]
            command = [sys.executable, "-m", "busk", "play", source, *outputs, *options.flags]
            subprocess.run(command, check=True, capture_output=True)
            notes.update(json.loads(Path(f"{take}.json").read_text())["notes"])
        print(
            f"{len(sources)} files:",
            ", ".join(f"{count} {status}" for status, count in notes.items()),
            flush=True,
        )
        subprocess.run(
            [sys.executable, options.checker, *takes, "--window-ms", options.window_ms], check=True
        )


if __name__ == "__main__":
    main()
