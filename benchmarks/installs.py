"""Install busk as a stranger would, and use it and each extra. It needs a Unix, git and a package index.

    python benchmarks/installs.py [PYTHON...] [--ways readme wheel git]

What is installed is the last commit. Each way has an empty home, so no cache, and a PATH with only `sh`,
`git` and that Python: no uv, Node.js, compiler or browser. Each extra is installed and used alone.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
BASE = (
    "doctor",
    "play --to 1 -o a.html -o a.flac -o a.png",
    "model plucked_string -o b.png",
    "play --on timpani -o c.take",
    "analyze c.take -o c.html",
    "play --on balls --to 0.5 -o d.wav",
)
# Each program must fail without its extra, and work with it.
EXTRAS = {
    "engrave": "import busk; busk.plan().save('a.svg')",
    "video": "import busk; busk.play(to_s=0.5).save('a.mp4', size=(160, 120), fps=5)",
    "midi": "import supriya_midi; from busk.api.live.equipment import midi_ports; midi_ports()",
    "gamepad": "from busk.live.devices.gamepad import load_sdl; assert 'sdl2dll' in load_sdl()._name",
    "cluster": """
import busk, distributed, subprocess
busk.plan(to_s=1).save("a.csv")
local = {"protocol": "tcp", "host": "127.0.0.1", "dashboard_address": None}
with distributed.LocalCluster(n_workers=1, processes=False, **local) as cluster:
    command = f".venv/bin/busk batch a.csv -o out --format wav --scheduler {cluster.scheduler_address}"
    subprocess.run(command.split(), check=True)
""",
}


class Stranger:
    """A new user's machine."""

    def __init__(self, python, folder):
        self.folder, tools, home = folder / "busk", folder / "bin", folder / "home"
        tools.mkdir(), home.mkdir()
        for name in "sh", "git":
            (tools / name).symlink_to(shutil.which(name))
        (tools / "python3").symlink_to(python)
        kept = re.compile(
            r"SSL|CERT|CA_BUNDLE|(?i:proxy)|INDEX_URL|(?i:npm_config_registry)"
        )  # to reach an index
        self.variables = {key: value for key, value in os.environ.items() if kept.search(key)}
        self.variables |= {"PATH": str(tools), "HOME": str(home), "LANG": "C.UTF-8"}
        subprocess.run(["git", "clone", "--quiet", ROOT, self.folder], check=True)

    def run(self, *command, check=True):
        done = subprocess.run(command, cwd=self.folder, env=self.variables, capture_output=True, text=True)
        if check and done.returncode:
            sys.exit(f"{' '.join(map(str, command))}\n{done.stdout[-3000:]}{done.stderr[-3000:]}")
        return done

    def python(self, *arguments, check=True):
        return self.run(".venv/bin/python", *arguments, check=check)

    def packages(self):
        return {line.split()[0] for line in self.python("-m", "pip", "list").stdout.splitlines()[2:]}

    def install(self, requirement):
        self.python("-m", "pip", "install", "--no-compile", requirement)


def readme(stranger):
    command = re.search(r"```sh\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)[1]
    stranger.run("sh", "-ec", command)
    assert all((stranger.folder / f"example.{kind}").stat().st_size for kind in ("html", "wav", "glb"))
    return "its first command"


def wheel(stranger):
    stranger.run("python3", "-m", "venv", ".venv")
    stranger.python("-m", "pip", "wheel", "--no-deps", ".")
    (built,) = stranger.folder.glob("*.whl")
    stranger.install(built)
    for command in BASE:
        stranger.run(".venv/bin/busk", *command.split())
    base = stranger.packages()
    for extra, program in EXTRAS.items():
        assert stranger.python("-c", program, check=False).returncode, f"{extra} works without its extra"
        stranger.install(f"{built}[{extra}]")
        stranger.python("-c", program)
        stranger.python("-m", "pip", "uninstall", "--yes", *(stranger.packages() - base))
    return f"{built.stat().st_size / 1e6:.1f} MB; the base, then each of {len(EXTRAS)} extras alone"


def git(stranger):
    stranger.run("python3", "-m", "venv", ".venv")
    url = f"git+file://localhost{stranger.folder}"  # an older pip wants a host in it
    stranger.install(f"busk[{','.join(EXTRAS)}] @ {url}")
    for program in EXTRAS.values():
        stranger.python("-c", program)
    return f"all {len(EXTRAS)} extras together"


def main():
    ways = {way.__name__: way for way in (readme, wheel, git)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pythons", nargs="*", type=Path, default=[Path(sys.executable)])
    parser.add_argument("--ways", nargs="+", choices=ways, default=list(ways))
    options = parser.parse_args()
    print("| Python | From | What worked |\n|---|---|---|")
    for python in options.pythons:
        for way in options.ways:
            with tempfile.TemporaryDirectory() as folder:
                stranger = Stranger(python.resolve(), Path(folder))
                version = stranger.run("python3", "--version").stdout.split()[1]
                print(f"| {version} | {way} | {ways[way](stranger)} |", flush=True)


if __name__ == "__main__":
    main()
