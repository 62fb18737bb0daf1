import re
from itertools import pairwise
from xml.etree import ElementTree

import pytest
from sheet_music import PERCUSSION, TWO_STAVES, back, backup, line, note, sheet, without_marks, words, zipped

import busk
from busk.api.opening.request import Request
from busk.api.opening.usual_scene import scene_for
from busk.api.planning.prepare import prepare
from busk.score.read import parse_score, read_score

ROLL = "<ornaments><tremolo>3</tremolo></ornaments>"


@pytest.fixture
def saved(tmp_path):
    def save(data, name="in.musicxml"):
        (tmp_path / name).write_bytes(data)
        return tmp_path / name

    return save


def planned(source, on=None):
    request = Request(source=source, on=on, from_s=0, to_s=None, speed=1, drum_map=None, overrides=None)
    plan = prepare(request, request.open()).plan
    return plan, next(iter(plan.strokes.values()))


@pytest.mark.parametrize(
    ("table", "scene"),
    [
        ("time_s,pitch,finger\n0,36,1", "piano"),
        ("time_s,pitch,duration_s\n0,72,1\n1,74,1", "piano"),
        (
            "time_s,pitch,duration_s\n" + "".join(f"{n},{41 + n},1\n" for n in range(12)),
            "piano",
        ),
        ("time_s,pitch,duration_s\n0,36,0.1\n1,38,0.1\n1,42,0.1", "kit"),
        (
            "time_s,pitch,duration_s\n" + "".join(f"{n},{n},0.1\n" for n in (41, 43, 45, 47, 48, 49, 50)),
            "kit",
        ),
        ("time_s,pitch\n0,C3\n1,D3\n2,E3", "piano"),
        ("time_s,pitch\n0,C2\n0,F#2\n1,D2", "kit"),
        ("time_s,pitch,stroke\n0,45,staccato", "timpani"),
    ],
)
def test_a_table_s_scene(table, scene):
    assert scene_for(parse_score(table.encode(), "a.csv"), is_table=True) == scene


def test_a_trill_is_one_row_and_many_presses(saved):
    plan, strokes = planned(saved(sheet(note("C5", 1, "<ornaments><trill-mark/></ornaments>"))))
    assert [fate.status for fate in plan.notes] == ["played"]
    assert [stroke.note for stroke in strokes] == [0] + [None] * 12
    assert all(a.finger != b.finger and a.limb == b.limb for a, b in pairwise(strokes))


@pytest.mark.parametrize(
    ("name", "bar"), [("Snare Drum", PERCUSSION + note("oC5", 2, ROLL)), ("Pauken", note("A2", 2, ROLL))]
)
def test_a_roll_is_one_row_for_two_hands(saved, name, bar):
    plan, strokes = planned(saved(sheet(words("L") + bar, name=name)))
    hits = [stroke for stroke in strokes if stroke.kind == "hit"]
    assert [(fate.status, fate.limb) for fate in plan.notes] == [("played", "LH")]
    assert len(hits) > 16 and {hit.limb for hit in hits} == {"RH", "LH"} and hits[-1].time_s > 1.8


def test_flams_and_drags_are_played(saved):
    grace, main = note("oC5", 0, first='<grace slash="yes"/>'), note("oC5", 1)
    rows = busk.plan(saved(sheet(PERCUSSION + main + grace + main + 2 * grace + main, name="Drums"))).notes
    assert {row.status for row in rows} == {"played"}
    assert rows[1].limb != rows[2].limb and rows[3].limb == rows[4].limb != rows[5].limb


def test_tablature_is_merged_into_its_staff(saved):
    tab = '<attributes><clef number="2"><sign>TAB</sign></clef></attributes>'
    bar = TWO_STAVES + tab + line("E4 G4") + backup(2) + line("E3 G3 A3", voice=5, staff=2)
    rows = busk.plan(saved(sheet(bar, name="Guitar"))).notes
    assert [(row.pitch, row.status) for row in rows] == [
        (64, "played"), (64, "merged"), (67, "played"), (67, "merged"), (57, "played"),
    ]  # fmt: skip


def test_a_table_plays_again_the_same(tmp_path):
    busk.plan(on="piano").save(tmp_path / "a.csv")
    (first, strokes), (again, repeated) = planned(None, "piano"), planned(tmp_path / "a.csv")
    assert again.score.pedals == first.score.pedals != {}
    assert [(each.staff, each.strikes) for each in again.score.notes] == [
        (each.staff, each.strikes) for each in first.score.notes
    ]
    assert [(each.time_s, each.target, each.limb, each.finger, each.velocity) for each in repeated] == [
        (each.time_s, each.target, each.limb, each.finger, each.velocity) for each in strokes
    ]


@pytest.mark.parametrize("cell", ["pedals\n0,60,sustain=200", "pedals\n0,60,loud=1", "strikes\n0,60,2@0/1"])
def test_a_bad_list_in_a_cell_is_refused(cell):
    with pytest.raises(busk.BuskError, match="line 2"):
        parse_score(f"time_s,pitch,{cell}".encode(), "a.csv")


@pytest.mark.parametrize(
    ("encoding", "timewise"), [("utf-8-sig", False), ("utf-16", True), ("latin-1", False)]
)
@pytest.mark.parametrize("pack", [bytes, zipped])
def test_a_marked_copy_changes_nothing_else(saved, tmp_path, encoding, timewise, pack):
    written = note("F4", 1, "<technical><fingering>4</fingering></technical>")
    bar = (
        note("C4", 1, last="<lyric><text>é</text></lyric>") + note("D4", 1, "<fermata/>") + "<!-- <note> -->"
    )
    text = sheet(bar + note("r", 1) + written + back(), timewise=timewise).decode().replace("\n", "\r\n")
    plan = busk.plan(saved(pack(text.encode(encoding))))
    plan.save(out := tmp_path / "out.musicxml")
    marked = out.read_bytes().decode(encoding)
    assert without_marks(marked) == text and marked.count("<notations>") == 3
    assert "</notations><lyric>" in marked
    assert [each.finger for each in read_score(out).notes[:3]] == [row.finger for row in plan.notes[:3]]


@pytest.mark.parametrize("empty", ["<notations/>", "<notations ><technical /></notations>"])
def test_an_empty_element_is_opened_for_the_mark(saved, tmp_path, empty):
    busk.plan(saved(sheet(note("C4", last=empty)))).save(out := tmp_path / "out.musicxml")
    (notations,) = ElementTree.parse(out).findall(".//notations")
    assert len(notations.findall("technical/fingering")) == 1


@pytest.mark.parametrize("scene", ["kit", "timpani"])
def test_a_transcription_has_the_notes_and_their_sticking(tmp_path, scene):
    plan = busk.plan(on=scene)
    plan.save(out := tmp_path / "out.musicxml")
    assert "transcription" in plan.report["remarks"][-1]
    assert sorted((each.pitch, each.limb or "") for each in read_score(out).notes) == sorted(
        (row.pitch, row.limb * row.limb.endswith("H")) for row in plan.notes
    )


def test_a_transcription_for_piano_reads_back(saved, tmp_path):
    rows = "".join(f"{n / 4},{pitch},0.25\n" for n, pitch in enumerate((63, 65, 67, 68, 70, 71, 72, 75)))
    plan = busk.plan(saved(f"time_s,pitch,duration_s\n0,39,3\n{rows}".encode(), "in.csv"))
    plan.save(out := tmp_path / "out.musicxml")
    assert sorted(
        (each.time_s, each.pitch, each.duration_s, each.finger) for each in read_score(out).notes
    ) == sorted((row.time_s, row.pitch, row.duration_s, row.finger) for row in plan.notes)


def test_the_engraving_has_every_page_and_every_finger(saved, tmp_path):
    pytest.importorskip("verovio")
    busk.plan(saved(sheet(*[line("C4 E4 G4 C5")] * 150, timewise=True))).save(out := tmp_path / "out.svg")
    root = ElementTree.parse(out).getroot()
    assert len(root.findall("{*}g/{*}svg")) > 1
    assert len(root.findall(".//{*}g[@class='fing']")) == 600


def test_without_verovio_the_message_says_how_to_get_it(monkeypatch, tmp_path):
    monkeypatch.setattr("busk.export.notation.engraving.find_spec", lambda _: None)
    with pytest.raises(busk.BuskError, match=r"busk\[engrave\]"):
        busk.plan().save(tmp_path / "out.svg")


@pytest.mark.parametrize(("on", "program"), [("piano", 0), ("marimba", 12), ("guitar", 24), ("timpani", 47)])
def test_a_transcription_names_its_instrument(tmp_path, on, program):
    (tmp_path / "x.csv").write_text("time_s,duration_s,pitch\n0,0.4,50\n0.5,0.4,50\n")
    busk.plan(tmp_path / "x.csv", on=on).save(tmp_path / "x.musicxml")
    assert f"<midi-program>{program + 1}</midi-program>" in (tmp_path / "x.musicxml").read_text("utf-8")


def test_a_string_player_s_index_is_written_as_one(tmp_path):
    (tmp_path / "x.csv").write_text("time_s,duration_s,pitch,finger\n0,0.4,53,2\n1,0.4,40,\n")
    busk.plan(tmp_path / "x.csv", on="guitar").save(tmp_path / "x.musicxml")
    assert re.findall(r">(\w)</fingering>", (tmp_path / "x.musicxml").read_text("utf-8")) == ["1"]
