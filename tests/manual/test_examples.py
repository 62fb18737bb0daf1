"""Every fenced example in the manual is run, page by page and in order, in a folder of its own.

| A block | Is |
|---|---|
| after a sentence that ends in a file's name and a colon | saved under that name; a later block must use it |
| `sh` | run, unless `NOT_RUN` says why not. `busk live` and `busk open` get free ports, and soon stop |
| `python` | run, with what the page's earlier blocks defined |
| lines that start with `/` | sent to a live scene, which must refuse none |
| any other | a fault, unless it is in `QUOTED` |

Afterwards, every file that the block names must exist. `reading_along.own_files` are there from the start.
"""

import re
import tomllib
from pathlib import Path

import numpy as np
import pytest
import soundfile
from pages import PAGES, ROOT, blocks, read
from patching import Patch
from reading_along import (
    check_blender,
    check_busk,
    check_install,
    check_script,
    commands,
    own_files,
    run_busk,
)

import busk
from busk.live.devices import Device

NOT_RUN = {  # by a pattern for the command, with what is checked in its place
    r"python3 -m venv \.venv$": None,  # Python's own
    r"pip install ": check_install,  # it needs a registry
    r"python3? (scripts/test\.py|benchmarks/|-m benchmarks)": check_script,  # these tests; minutes of timing
    r"blender --python ": check_blender,  # `benchmarks/blender.py` runs it
    r"busk live .*--(device|midi) ": check_busk,  # it needs real hardware
    r"busk play examples/busk-pan/": check_busk,  # `tests/instruments/test_plugin.py` installs and plays it
}
QUOTED = {  # by how the block starts, with the file that it is from
    "Score --plan--> Plan": None,  # a diagram
    '[project.entry-points."busk.instruments"]': "examples/busk-pan/pyproject.toml",
}
FILE = re.compile(
    r"(?<![\w./-])[\w/-]+(?:\.joints|\.blender)?"
    r"\.(?:bvh|c3d|csv|glb|html|json|mdl|mid|mind|model|mp4|musicxml|pattern|png|py|strokes|take|toml|txt|url|wav)\b"
)
ALSO_WRITTEN = {  # by page: files that the prose speaks of, and no block names
    "README.md": ["example.html", "example.wav", "example.glb"],
    "research.md": ["data/manifest.json", "data/groove-002.wav", "data/groove-002.csv"],
    "sound-design.md": ["beat-stems/snare.wav"],
}


def run_shell(block, monkeypatch):
    for words in commands(block.text):
        checks = [check for pattern, check in NOT_RUN.items() if re.match(pattern, " ".join(words))]
        if not checks:
            assert words[0] == "busk", f"{words} is not busk's, and is not in NOT_RUN"
            run_busk(words[1:], monkeypatch)
            check_files(" ".join(words))
        elif checks[0]:
            checks[0](words)


def check_files(text):
    for name in FILE.findall(text):
        assert Path(name).stat().st_size > 0, name


def check_quote(block):
    (source,) = (source for start, source in QUOTED.items() if block.text.startswith(start))
    assert source is None or (tomllib.loads(block.text) and block.text in read(ROOT / source))


def check_model_sounds(name):
    """Unless nothing in it moves until it is played."""
    if re.search(r"^\s*(tap|mass|part) ", read(Path(name)), re.MULTILINE):
        sound = busk.load_model(name).run(0.3)
        assert (np.ptp(sound[1000:], axis=0) > 0).all() and 0.01 < abs(sound[:, 0]).max() < 2, name


def follow(page, monkeypatch):
    """Gives what the page's Python defined."""
    defined, scene, found = {"__name__": "reader"}, None, list(blocks(page))
    for index, block in enumerate(found):
        if block.file:
            assert any(block.file in later.text for later in found[index + 1 :]), f"nothing uses {block.file}"
            Path(block.file).write_text(block.text, encoding="utf-8")
            if block.file.endswith(".model"):
                check_model_sounds(block.file)
        elif block.language == "sh":
            run_shell(block, monkeypatch)
        elif block.language == "python":
            exec(compile(block.text, f"{page.name}, block {index + 1}", "exec"), defined)
            check_files(" ".join(re.findall(r'"([^"]*)"', block.text)))
        elif block.text.startswith("/"):
            scene = (scene or Patch()).send(block.text.replace("\n", ";"), seconds=1.0)
            assert scene.heard("/error") == []
        else:
            check_quote(block)
    return defined


def check_claims(page, defined):
    """What the comments and the prose say of the examples."""
    check_files(" ".join(ALSO_WRITTEN.get(page.name, [])))
    if page.name == "sound-design.md":
        assert defined["model"].modes().frequency_hz[:3].round().tolist() == [188, 377, 565]
        assert defined["octave"].shape == (24_000, 1)
    if page.name == "reference.md":
        assert {name for name in vars(Device) if not name.startswith("_")} <= set(vars(defined["Wand"]))
        assert defined["Wand"]("").read().buttons == 0
    if page.name == "research.md":
        assert defined["missed"] == [] and defined["wrist_m"].shape[1:] == (3,)
        late_s = {row.pitch: row.contact_time_s - row.time_s for row in defined["late"].notes}
        assert late_s[38] - late_s[42] == pytest.approx(0.02, abs=0.005)


@pytest.mark.parametrize("page", [page for page in PAGES if any(blocks(page))], ids=lambda page: page.name)
def test_a_reader_can_follow_the_page(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, content in own_files().items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_bytes(content)
    check_claims(page, follow(page, monkeypatch))
    for path in set(tmp_path.glob("*.wav")) - {tmp_path / "bowing.wav"}:  # nobody moved that bow
        assert abs(soundfile.read(path)[0]).max() > 0.01, f"{path.name} is silent"
    assert not re.findall(r".*(?:missed|unplayable|ignored|Do not rely).*", capsys.readouterr().err)


def test_everything_that_is_excused_is_in_the_manual():
    found = [block for page in PAGES for block in blocks(page)]
    typed = [" ".join(words) for block in found if block.language == "sh" for words in commands(block.text)]
    assert [pattern for pattern in NOT_RUN if not any(re.match(pattern, each) for each in typed)] == []
    assert [start for start in QUOTED if not any(block.text.startswith(start) for block in found)] == []
