"""GrooveScribe links, drum tabs and Hydrogen files."""

import csv
import random
import re
from contextlib import suppress

import pytest
from pytest import approx

import busk
from busk.api.opening.source import source_name
from busk.score.read import parse_score, read_score

LINK = "https://example.invalid/gs/?TimeSig=3%2F4&Div=8&Tempo=60&Title=../My%20waltz&H=|xX+o--|&S=|--gfdb|&K=|X-----|"
TAB = "Tempo: 60\nHH|x-o-X---|\nSD|--f-g-O-|\nBD|o---o---|\n"
SONG = """<song><bpm>60</bpm><swing_factor>1</swing_factor>
<instrumentList><instrument><id>0</id><name>Cowbell</name><midiOutNote>47</midiOutNote></instrument>
<instrument><id>1</id><name>Open HH</name></instrument></instrumentList>
<patternList><pattern><name>a</name><size>96</size><noteList>
<note><position>12</position><velocity>1</velocity><instrument>0</instrument></note></noteList></pattern>
<pattern><name>b</name><size>48</size><noteList>
<note><position>0</position><velocity>0,5</velocity><instrument>1</instrument></note></noteList>
</pattern></patternList>
<virtualPatternList><pattern><name>a</name><virtual>b</virtual><virtual>a</virtual>
</pattern></virtualPatternList>
<patternSequence><group><patternID>a</patternID></group><group/>
<group><patternID>b</patternID></group></patternSequence>
<BPMTimeLine><newBPM><BAR>1</BAR><BPM>120</BPM></newBPM></BPMTimeLine></song>"""


def read(text, encoding="utf-8"):
    return parse_score(text.encode(encoding), "x")


def hits(score):
    return [(note.time_s, note.pitch, *note.articulations) for note in score.notes]


def times(text):
    return [note.time_s for note in read(text).notes]


@pytest.mark.parametrize("text", [LINK, f"Try {LINK} tonight", f"[InternetShortcut]\r\nURL={LINK}\r\n"])
def test_a_link_keeps_its_strokes_and_metre(text):
    score = read(text, "utf-16")
    assert hits(score) == [
        (0, 36), (0, 42), (0, 44), (0.5, 42, "accent"), (1, 38), (1, 42, "closed"),
        (1.5, 38, "flam"), (1.5, 46), (2, 38, "drag"), (2.5, 38, "buzz"),
    ]  # fmt: skip
    assert score.place(3.0) == "x, bar 2 beat 1"


def test_a_link_swings_and_gives_its_sticking_to_the_drum():
    notes = read("?Div=8&Tempo=60&Swing=50&H=|x-------|&S=|oo------|&K=|--------|&Stickings=|LR------|").notes
    assert [(n.time_s, n.pitch, n.limb) for n in notes] == [(0, 38, "LH"), (0, 42, None), (0.75, 38, "RH")]


def test_missing_lanes_are_groovescribes_usual_ones():
    score = read("?Div=4&Tempo=60")
    assert [hit for hit in hits(score) if hit[1] != 42] == [
        (0, 36),
        (1, 38, "accent"),
        (2, 36),
        (3, 38, "accent"),
    ]
    assert len(score.remarks) == 3


def test_a_link_is_a_source_with_a_safe_name(tmp_path):
    plan = busk.plan(LINK + "&Comments=" + "long" * 2000)
    plan.save(tmp_path / "notes.csv")
    assert (plan.report["source"], plan.report["scene"]) == ("My-waltz", "kit")
    assert busk.plan(tmp_path / "notes.csv").notes == plan.notes
    assert source_name("?Div=8") == "groove"
    with pytest.raises(busk.BuskError, match="fetches nothing"):
        busk.plan("https://example.invalid/short")


def test_a_tab_keeps_its_strokes_and_lists_what_it_leaves(tmp_path):
    (path := tmp_path / "beat.csv").write_text(f"My song\nTime: 4/4\n{TAB}QQ|o---o---|\n")
    assert hits(read_score(path)) == [
        (0, 35), (0, 42), (1, 38, "flam"), (1, 46),
        (2, 35), (2, 38, "ghost"), (2, 42, "accent"), (3, 38, "accent"),
    ]  # fmt: skip
    report = busk.plan(path).report
    assert report["scene"] == "kit"
    assert '1 "My song", 7 "QQ|o---o---"' in report["remarks"][0]


@pytest.mark.parametrize(
    ("tab", "expected"),
    [
        ("S|o---|o-o-| x2", [0, 4, 6, 8, 12, 14]),
        ("S|o---|\nRepeat 3 times", [0, 4, 8]),
        ("x2\nS|o---|", [0, 4]),
        ("      |-2x-|\nS|o---|-o--|", [0, 5, 9]),
        ("Verse:\nS|o---|\n\nChorus (x2)\nS|-o--|\n\nRepeat Verse", [0, 5, 9, 12]),
        ("Verse\nS|o---|\n\nVerse\nla la la\nS|-o--|", [0, 5]),
        ("Each column is 1/4\nS|o---|o---|", [0, 4]),
        ("S|o-o-|-%--|", [0, 2, 4, 6]),
        ("3/4\nS|o-o---|o-----|", [0, 1, 3]),
        ("S|o--o--------|o---------------|", [0, 1, 4]),
        ("S|o-------|o---|o-------|\n |1+2+3+4+|1+2+|1+2+3+4+|", [0, 4, 6]),
        ("Grade 3/4 exercise\nS|o-o-----|o-------|", [0, 1, 4]),
        ("Waltz in 3/4\nS|o-o---|o-----|", [0, 1, 3]),
        ("Blues 3/4 groove\nS|o-o---|o-----|", [0, 1, 3]),
        ("S|:o-o-:|", [0, 2, 4, 6]),
        ("S||:o---|-o--:||--o-|", [0, 5, 8, 13, 18]),
        ("S|o---|:-o--:| x3", [0, 5, 9, 13]),
        ("S|:o---|\n\nS|-o--:|", [0, 5, 8, 13]),
        ("S|:o---:|\nB| -o-- |", [0, 1, 4, 5]),
        ("S|:o---:|-%--|", [0, 4, 8]),
        ("S|:o:-:-:-|", [0.5]),
        ("Swing\nS|oo------|", [0, 2 / 3]),
        ("Snare: o---\n\nBass:  -o--", [0, 1]),
        ("Q = cowbell\nQ|x---|\nS|-o--|", [0, 1]),
    ],
)
def test_a_tabs_time(tab, expected):
    assert times(f"60 bpm\n{tab}") == approx(expected, abs=1e-6)


@pytest.mark.parametrize("tab", ["S|o-oo|\n  R LL", "S|R-LL|", "St|R-LL|\nSn|o-oo|"])
def test_a_tabs_sticking(tab):
    assert [note.limb for note in read(tab).notes] == ["RH", "LH", "LH"]


def test_a_hydrogen_song_follows_its_sequence_names_swing_and_tempos():
    score = read(SONG)
    assert [(n.time_s, n.pitch, n.velocity) for n in score.notes] == [
        (0, 46, 64),
        (0.375, 56, 127),
        (4, 46, 64),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("?Div=0&H=|x|", 'line 1: Div is "0". Give'),
        ("\n?Div=16&Measures=99999999999", "line 2: .* three hours"),
        ("S|o---| x999999999999", "line 1: .* three hours"),
        ("500 bpm\n |-x9000-|\nS|" + "o-" * 24 + "| x9000", "line 3: .* limit"),
        pytest.param("S|o---|\n" * 300_000, "line 250001: .* Split", id="long"),
        ("0 bpm\nS|o---|", "line 1: the tempo is 0. Give"),
        (SONG.replace(">96<", ">nan<"), 'line 4: <size> is "nan". Give'),
        (SONG.replace(">96<", ">999999999<"), "line 11: .* three hours"),
        (SONG[:300], "broken or cut off"),
        ('<!DOCTYPE song [<!ENTITY a "b">]>' + SONG, "declares the entity"),
    ],
)
def test_bad_input_is_refused_with_its_line(text, message):
    with pytest.raises(busk.BuskError, match=message):
        read(text)


@pytest.mark.parametrize("text", [LINK, f"Verse x2\n  |--x2----|\n{TAB}  |1+2+3+4+|\nRepeat verse", SONG])
def test_damage_gives_notes_in_order_or_a_busk_error(text):
    rng = random.Random(1)
    for _ in range(300):
        chars = list(text)
        for _ in range(4):
            chars[rng.randrange(len(chars))] = rng.choice(["", *"|-x09%&=/ \n²"])
        with suppress(busk.BuskError):
            found = times("".join(chars))
            assert found == sorted(found)
            assert found[0] >= 0


def test_real_links_match_their_notes(shared):
    folder, matched = shared / "data/drums/groovescribe", 0
    for path in folder.glob("*.tsv"):
        for title, link in (line.split("\t") for line in path.read_text().splitlines() if "?" in line):
            if title.startswith(("Empty", "Invalid")):  # nothing but rests and unknown signs
                with pytest.raises(busk.BuskError, match="no notes"):
                    read(link)
                continue
            notes = read(link).notes
            if (table := folder / f"{re.sub(r'[^a-z0-9]+', '_', title.lower())}.csv").exists():
                rows = csv.DictReader(table.read_text().splitlines())
                expected = sorted((float(r["time_s"]), int(r["pitch"]), int(r["velocity"])) for r in rows)
                assert [(n.pitch, n.velocity) for n in notes] == [row[1:] for row in expected]
                assert [n.time_s for n in notes] == approx([row[0] for row in expected], abs=1e-4)
                matched += 1
    assert matched == len(list(folder.glob("*.csv")))


def test_real_tabs_match_their_midi(shared):
    for path in (shared / "data/drums/tabs").glob("*.txt"):
        found = hits(read_score(path))
        for midi in path.parent.glob("*.mid"):
            if path.stem.startswith(midi.stem):
                assert found == sorted(hits(read_score(midi))), path.name


def test_real_hydrogen_files_lose_no_instrument(shared):
    for path in (shared / "data/drums/hydrogen").iterdir():
        score = read_score(path)
        assert not any("unknown" in remark or "not a drum" in remark for remark in score.remarks)
        if path.suffix == ".h2pattern":
            assert len(score.notes) == path.read_text().count("<note>")
