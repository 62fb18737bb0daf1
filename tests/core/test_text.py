"""Files as people, Windows, macOS and spreadsheets save them give what the clean file gives."""

from unicodedata import normalize

import pytest
from made_up_captures import mallet, sheet

import busk
from busk.core.toml import TomlError, parse_toml
from busk.scene.load import load_scene

NOTES = "time_s,pitch,part\n0.5,38,Chloé\n1.25,36,Chloé\n"
NEXUS = "Trajectories\n100\n,,tip,,\nFrame,Sub Frame,X,Y,Z\n,,mm,mm,mm\n1,0,100,200,993\n2,0,100,200,1002\n"
TRC = (
    "PathFileType\t4\t(X/Y/Z)\ta.trc\nDataRate\tCameraRate\tNumFrames\tNumMarkers\tUnits\n100\t100\t2\t1\tmm\n"
    "Frame#\tTime\ttip\t\t\n\t\tX1\tY1\tZ1\n\n1\t0\t100\t200\t993\n2\t0.01\t100\t200\t1002\n"
)
SCENE = 'version = 1\n[pieces.snare]\nkind = "snare"\nposition_m = [-0.1, 0.4, 0.7]\n'
PATTERN = 'format = "busk pattern"\nversion = 1\n[[bars]]\ncells = 1\nsnare_center = ". x . ."\n'
SAVINGS = {
    "two returns": lambda text: text.replace("\n", "\r\r\n"),
    "a code fence": lambda text: f"```text\n{text}```\n",
    "accents apart": lambda text: normalize("NFD", text),
}
PASTINGS = {
    "curly quotes": lambda text: text.replace('= "', "= \u201c").replace('"', "\u201d"),
    "no-break spaces": lambda text: text.replace(" ", "\xa0"),
    "minus signs": lambda text: text.replace("-", "\u2212"),
}
TABLES = SAVINGS | {"a title": lambda text: f"Second try\n\n{text}"}


@pytest.fixture
def saved(tmp_path):
    def save(text, name="file"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return save


@pytest.mark.parametrize("change", TABLES)
def test_a_note_table(saved, change):
    notes = busk.plan(saved(TABLES[change](NOTES))).notes
    assert [(each.time_s, each.pitch, each.part) for each in notes] == [
        (0.5, 38, "Chloé"),
        (1.25, 36, "Chloé"),
    ]


@pytest.mark.parametrize("change", TABLES)
@pytest.mark.parametrize("text", [NEXUS, TRC], ids=["nexus", "trc"])
def test_a_capture(saved, text, change):
    capture = busk.load_capture(saved(TABLES[change](text)))
    assert (capture.labels, capture.rate_hz) == (["tip"], 100)
    assert capture.position_m[:, 0, 2] == pytest.approx([0.993, 1.002])


@pytest.mark.parametrize("change", SAVINGS | PASTINGS)
def test_a_scene_and_a_pattern(saved, change):
    changed = (SAVINGS | PASTINGS)[change]
    assert load_scene(saved(changed(SCENE))).pieces["snare"].position_m == (-0.1, 0.4, 0.7)
    assert [(note.time_s > 0, note.pitch) for note in busk.plan(saved(changed(PATTERN))).notes] == [
        (True, 38)
    ]


def test_a_row_of_units_says_what_the_numbers_are(saved):
    assert [note.time_s for note in busk.plan(saved("time,pitch\n(s),\n500,38\n")).notes] == [500]
    assert [note.time_s for note in busk.plan(saved("time,pitch\nms,\n500,38\n")).notes] == [0.5]


@pytest.mark.parametrize(
    "text",
    [
        NEXUS.replace("1002", '"1,002"'),
        NEXUS.replace(",", ";").replace("1002", "1.002"),
        TRC.replace("1002", "1,002"),
        "t_ms;x;y;z\n996;1;2;3\n1.000;1;2;3\n",
    ],
)
def test_thousands_are_not_taken_for_decimals(saved, text):
    with pytest.raises(busk.BuskError, match="no thousands separator"):
        busk.load_capture(saved(text))


def test_names_and_labels_match_however_they_are_spelt(saved):
    names = [normalize("NFD", "Chloé 1.csv"), "b.csv", "c.csv"]
    paths = [saved(sheet({"tip": mallet(3)[0]}), name) for name in names]
    rows = ["chloé\xa01,détaché,1", normalize("NFD", "B.CSV,Détaché.,1.0"), "c,legato,1.10"]
    labels = saved("\n".join(["file,stroke,take", *rows]))
    n_each = len(busk.analyze(paths[0]).strokes)
    for only in {"stroke": "détaché"}, {"take": "1"}:
        assert len(busk.analyze(paths, labels=labels, only=only).strokes) == 2 * n_each > 0
    assert len(busk.analyze(paths[1], impacts=saved("marker,time_s\nTIP,0.5\nTip,1.5\n")).strokes) == 1


@pytest.mark.parametrize(
    ("line", "cure"),
    [
        ("mass_kg = 0,5", "Decimals take a point"),
        ("position_m = [0, .5, 1]", "a digit before its point"),
        ("diameter_m = 14 in", "Leave out the unit"),
        (r'figure = "C:\Users\me\a.glb"', "with / between"),
        ("grip = french  # or 'german'", "Put text in quotes"),
        ("auto_gain = False", "small letters"),
        ("kind: snare", "Put = between"),
    ],
)
def test_a_slip_in_toml_is_quoted_with_its_cure(line, cure):
    with pytest.raises(TomlError, match=f"line 2.*{line[:4]}.*{cure}"):
        parse_toml(f"version = 1\n{line}\n")


def test_sound_toml_keeps_its_curly_quotes():
    assert parse_toml('title = "Jo\u2019s \u201cbeat\u201d"') == {"title": "Jo\u2019s \u201cbeat\u201d"}


def test_toml_may_nest_a_hundred_deep_and_no_deeper():
    assert parse_toml("a = " + "[" * 100 + "]" * 100)
    with pytest.raises(TomlError, match="over 100 deep"):
        parse_toml("a = " + "[" * 101 + "]" * 101)
