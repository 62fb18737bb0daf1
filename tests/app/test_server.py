"""The app's server: its library, what it opens, and what it refuses."""

import csv
import json
import re
import signal
import subprocess
import sys
from copy import deepcopy

import pytest
from pytest import approx
from serving import Client, RefusedError, running

import busk
from busk.compose.library import BUNDLED as MODELS
from busk.score.read import EXAMPLES, parse_score, read_score
from busk.web.app.shelves import bundled_files, scene_of

TAB = "120 BPM\nHH|x-x-x-x-|\nSD|--o---o-|\nZZ|o-------|\nplay it <b>loud</b>\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("home") / "library"


@pytest.fixture(scope="module")
def app(folder):
    with running(folder) as server:
        yield Client(server.url)


def files_in(folder):
    return {path for path in folder.parent.rglob("*") if path.is_file()}


def notes_of(app, opened):
    return parse_score(app.ask("pattern", opened["pattern"])["text"].encode(), "a").notes


def test_everything_in_the_library_opens(app):
    shelves = {shelf["title"]: shelf["entries"] for shelf in app.ask("shelves", {})}
    assert {"kit", "piano", "timpani", "violin"} <= {entry["key"] for entry in shelves["Examples"]}
    assert shelves["Rudiments"][15]["title"] == "Single paradiddle"
    for entry in (entry for entries in shelves.values() for entry in entries):
        assert app.open(entry["origin"], entry["key"]).keys() & {"pattern", "kit", "text", "scene", "usesKit"}


def test_every_note_of_the_pieces_for_other_instruments_is_played():
    pieces = {path: scene for path in bundled_files().values() if (scene := scene_of(path))}
    assert {path.parent.name for path in pieces} == {"guitar", "strings", "mallets", "percussion", "band"}
    for path, scene in pieces.items():
        assert {row.status for row in busk.plan(path, scene).notes} == {"played"}, path.name


def test_a_model_that_waits_to_be_struck_is_given_to_the_drummer(app):
    opened = app.drop("mine.model", (MODELS / "gong.model").read_bytes())
    lesson = app.send("renders/lesson", json.dumps({"work": opened}))
    assert "files/mine.model" in opened["scene"] and b'"target":"gong_center"' in lesson


def test_a_model_may_use_no_file_from_elsewhere(app, folder):
    (folder.parent / "outer.model").write_bytes((MODELS / "felt.model").read_bytes())
    with pytest.raises(RefusedError, match="own folder"):
        app.drop("a.model", b"busk model 1\nuse ../../outer.model\n")


def test_a_saved_pattern_and_kit_are_played_by_the_command_line(app, folder):
    kit = app.open("starter", "Jazz kit")["kit"] | {"name": "../My kit"}
    kit["tables"]["pieces"]["snare"]["hit_points"]["side"] = {"at": [0.5, 0]}
    pattern = app.open("text", TAB)["pattern"] | {"title": "Tab"}
    pattern["bars"][0]["notes"].append({"lane": "snare_side", "cell": 15})
    files = [app.ask("save", {"content": content}) for content in (pattern, kit)]
    assert files == ["patterns/Tab.pattern", "kits/My-kit.toml"]
    assert busk.plan(folder / files[0], folder / files[1]).notes[-1].target == "snare_side"
    assert app.ask("save", {"content": pattern}) == "patterns/Tab-2.pattern"
    assert app.ask("save", {"content": pattern | {"title": "B"}, "file": files[0]}) == "patterns/B.pattern"
    app.ask("discard", "patterns/B.pattern")
    assert [path.name for path in folder.glob("*/*.pattern") if "B" in path.name] == ["B.pattern"]
    assert (folder / "trash/B.pattern").exists() and not (folder / files[0]).exists()


def test_a_library_groove_finds_the_like_pieces_of_another_kit(app):
    kit = deepcopy(app.kit)
    pieces = kit["tables"]["pieces"]
    pieces["hats"] = pieces.pop("hihat")
    wanted = {"origin": "bundled", "key": "grooves/01-rock-beat.pattern"}
    lanes = app.ask("open", {"wanted": wanted, "kit": kit})["pattern"]["midi"]
    assert lanes == {"crash1_edge": 49, "hats_bow": 42, "snare_center": 38, "kick_center": 36}


@pytest.mark.parametrize("kind", ["tom", "crash", "hihat"])
def test_a_new_piece_is_placed_within_reach(app, kind):
    kit = app.open("starter", "Snare alone")["kit"] if kind == "hihat" else deepcopy(app.kit)
    added = app.ask("add-piece", {"kit": kit, "kind": kind})
    kit["tables"]["pieces"][added["name"]] = added["piece"]
    spots = app.ask("kit", kit)["spots"]
    assert added["name"] in {spot["piece"] for spot in spots} and all(spot["limbs"] for spot in spots)


def test_unknown_tab_lines_are_listed(app):
    remarks = " ".join(app.drop("tab.txt", TAB.encode("utf-16"))["remarks"])
    assert 'tab.txt: these lines are not played: 4 "ZZ|o-------", 5 "play it <b>loud</b>"' in remarks


def test_other_files_are_kept_once_and_played_as_they_are(app, folder):
    data = (EXAMPLES / "piano.musicxml").read_bytes()
    for _ in range(2):
        assert app.drop("../../a walk.xml", data) == {"name": "a-walk", "file": "files/a-walk.xml"}
    table = app.drop("beat.csv", (EXAMPLES / "kit.csv").read_bytes())
    assert table["usesKit"] and len(notes_of(app, app.open("file", table["file"], onGrid=True))) > 100


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.mid", b"MThd\0\0", "^400 a.mid"),
        ("a.pdf", b"%PDF-1.4", "a.pdf: this is a PDF"),
        ("a.txt", b"", "a.txt: the file is empty"),
        ("a.toml", b"version = 1\n[pieces.a]\nkind = 'drum'", 'a.toml: a.kind is "drum"'),
        (
            "a.toml",
            b"version = 1\n[pieces.a]\nkind='model'\nfile='../../x'\nposition_m=[0,1,1]",
            "own folder",
        ),
    ],
)
def test_a_bad_file_is_refused_and_leaves_nothing(app, folder, name, data, message):
    before = files_in(folder)
    with pytest.raises(RefusedError, match=message):
        app.drop(name, data)
    assert files_in(folder) == before


def test_only_the_library_is_read_and_written(app, folder):
    (secret := folder.parent / "secret.txt").write_text(TAB)
    (folder / "files/link.txt").symlink_to(secret)
    before, pattern = files_in(folder), app.open("text", TAB)["pattern"]
    for file in ("../secret.txt", str(secret), "files/link.txt", "files/../session.json"):
        for route, body in {
            "open": {"wanted": {"origin": "upload", "key": file}, "kit": app.kit},
            "save": {"content": pattern, "file": file},
            "discard": file,
        }.items():
            with pytest.raises(RefusedError, match=r"^400 .*library"):
                app.ask(route, body)
    assert files_in(folder) == before and secret.read_text() == TAB


@pytest.mark.parametrize("header", [{"Host": "rebound.invalid"}, {"Origin": "http://other.invalid"}])
def test_another_site_is_refused(app, header):
    with pytest.raises(RefusedError, match=r"^403"):
        app.send("start", "{}", **header)


def test_nonsense_gets_a_message(app):
    for route in ("open", "pattern", "kit", "add-piece", "save", "export", "discard"):
        for body in ("", "[1]", '{"content": {}, "name": "a", "tables": {"pieces": 1}}', "[" * 100_000):
            with pytest.raises(RefusedError, match=r"^400"):
                app.send(route, body)
    with pytest.raises(RefusedError, match="fetches nothing"):
        app.open("text", "https://short.invalid/abc")


def test_real_links_tabs_and_songs_keep_their_notes_on_the_grid(app, shared):
    drums, n_expected = shared / "data/drums", 0
    for line in "\n".join(path.read_text() for path in drums.glob("groovescribe/*.tsv")).splitlines():
        title, _, link = line.partition("\t")
        if "?" not in link or title.startswith(("Empty", "Invalid")):  # those have no notes
            continue
        notes = notes_of(app, app.open("text", link))
        assert_same(notes, parse_score(link.encode(), title).notes)
        if (table := drums / f"groovescribe/{re.sub(r'[^a-z0-9]+', '_', title.lower())}.csv").exists():
            rows = sorted(csv.DictReader(table.read_text().splitlines()), key=lambda r: float(r["time_s"]))
            assert [note.time_s for note in notes] == approx([float(r["time_s"]) for r in rows], abs=1e-3)
            n_expected += 1
    assert n_expected == len(list(drums.glob("groovescribe/*.csv")))
    for path in (*drums.glob("tabs/*.txt"), *drums.glob("hydrogen/*")):
        opened = app.drop(path.name, path.read_bytes())
        # A song may strike the hi-hat open and closed at once, which is one stroke and one cell.
        strokes = {(n.time_s, 42 if n.pitch == 46 else n.pitch): n for n in read_score(path).notes[::-1]}
        assert_same(notes_of(app, opened), strokes.values())
        n_doubled = len(read_score(path).notes) - len(strokes)
        assert not n_doubled or f"leaves out {n_doubled} notes" in opened["remarks"][-1]


def assert_same(found, expected):
    """Two numbers for one drum, such as General MIDI's two snares, become one on its lane."""
    alike = {35: 36, 40: 38, 59: 51, 47: 45, 50: 48, 41: 43}

    def by_drum(notes):
        return sorted((alike.get(note.pitch, note.pitch), note.time_s, note.velocity) for note in notes)

    assert [note[::2] for note in by_drum(found)] == [note[::2] for note in by_drum(expected)]
    assert [note[1] for note in by_drum(found)] == approx([note[1] for note in by_drum(expected)], abs=1e-3)


def test_exports_are_the_command_line_s_and_leave_nothing(app, folder, tmp_path):
    before, work = files_in(folder), {"name": "Tab", "text": TAB}
    (tmp_path / "Tab").write_text(TAB)
    take = busk.play(tmp_path / "Tab")
    for extension in ("wav", "url", "musicxml"):
        take.save(path := tmp_path / f"a.{extension}")
        assert app.send("export", json.dumps({"work": work, "extension": extension})) == path.read_bytes()
    assert files_in(folder) == before


def test_the_command_opens_its_source_or_says_why_not(tmp_path):
    (tmp_path / "beat.txt").write_text(TAB)
    command = [sys.executable, "-m", "busk", "open", "--no-browser", "--port", "0", "--library", "mine"]
    refused = subprocess.run([*command, "none.mid"], cwd=tmp_path, capture_output=True, text=True)
    assert refused.returncode == 2 and refused.stderr.startswith("busk: none.mid: cannot be read")
    with subprocess.Popen([*command, "beat.txt"], cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().split()[-1]
            assert url.startswith("http://127.0.0.1:")
            assert Client(url).ask("start", {})["opening"]["pattern"]["tempo_bpm"] == 120
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0
