from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from midi_files import hits, midi_file

from busk import BuskError
from busk.score import table
from busk.score.read import parse_score, read_score
from busk.score.score import Note

CLEAN = "time_s,pitch,velocity,part,limb,stroke\n0.5,38,90,Batería,RH,flam\n1200.25,36,100,Batería,,\n"
NOTES = [
    Note(time_s=0.5, pitch=38, velocity=90, part="Batería", limb="RH", articulations=("flam",)),
    Note(time_s=1200.25, pitch=36, velocity=100, part="Batería"),
]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
IN_MS = CLEAN.replace("0.5", "500").replace("1200.25", "1200250")
SAVED_AS = {
    "clean": CLEAN.encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "UTF-16 with no mark": CLEAN.encode("utf-16-be"),
    "Windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old Mac": CLEAN.replace("\n", "\r").encode(),
    "decimal commas": GERMAN.encode(),
    "thousands": GERMAN.replace("1200", "1.200").encode(),
    "quoted decimal commas": CLEAN.replace("0.5", '"0,5"').replace("1200.25", '"1200,25"').encode(),
    "separator hint": f"sep=;\n{GERMAN}".encode(),
    "title": f"My groove, in time\nThe pitch is General MIDI's\n,,,,,\n{CLEAN}".encode(),
    "blank rows and comments": CLEAN.replace("\n", "\n\n,,,,,\n# again\n").encode(),
    "padding": CLEAN.replace(",", " , ").encode(),
    "letter case": CLEAN.replace("time_s,pitch", "Time (s),PITCH").replace("RH,flam", "rh,Flam").encode(),
    "loose words": CLEAN.replace("limb", "hand").replace("RH", "R").replace("38", "38.0").encode(),
    "units": CLEAN.replace("0.5", "0.5 s").encode(),
    "row of units": CLEAN.replace("stroke\n", "stroke\n(s),MIDI,0-127,,-,\n").encode(),
    "milliseconds": IN_MS.replace("time_s,pitch", "Time (ms),Pitch (MIDI)").encode(),
    "milliseconds in a row": IN_MS.replace("time_s", "time").replace("stroke\n", "stroke\nms\n").encode(),
    "per cent": CLEAN.replace("velocity", "Velocity (%)")
    .replace(",90", ",71")
    .replace("100", "79%")
    .encode(),
    "out of order": "\n".join(CLEAN.splitlines()[index] for index in (0, 2, 1)).encode(),
}


def read(text):
    return parse_score(text.encode(), "x.csv")


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_table_reads_the_same_however_it_is_saved(way):
    assert parse_score(SAVED_AS[way], "x.csv").notes == NOTES


def test_only_time_and_pitch_are_required():
    assert read("pitch time_s\n38 2").notes == [Note(time_s=2, pitch=38)]


def test_strokes_combine_and_set_the_loudness():
    notes = read(
        "time_s,pitch,velocity,stroke\n0,38,80,Accent + rim shot\n1,38,,ghost diddle\n2,38,20,ghost"
    ).notes
    assert [note.velocity for note in notes] == [115, 40, 20]
    assert [note.articulations for note in notes[:2]] == [("accent", "rimshot"), ("ghost", "double")]


def test_a_bare_side_on_a_pedal_is_a_foot():
    assert [note.limb for note in read("time_s,pitch,limb\n0,36,L\n1,38,L").notes] == ["LF", "LH"]


def test_an_unknown_column_is_not_ignored_in_silence():
    assert 'Did you mean "velocity"?' in read("time_s,pitch,velocty\n0,38,9").remarks[0]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("NaN,38", 'time_s is "NaN"'),
        ("inf,38", 'time_s is "inf"'),
        ("-1,38", 'time_s is "-1"'),
        ("31536000,38", 'time_s is "31536000".*three hours'),
        ("#REF!,38", 'time_s is "#REF!"'),
        ('"1,200",38', "may be in thousands"),
        ("1", "pitch is empty.*cut off"),
        ("1,128", 'pitch is "128".*0 to 127'),
        ("1,38.5", "whole number"),
        ("1,38,0.8", 'velocity is "0.8".*1 to 127'),
        ("1,38,90,RX", 'no limb "RX".*RH, LH, RF, LF'),
        ("1,38,90,,flan", 'Did you mean "flam"'),
        ("1,38,90,,ghost accent", "cannot be both"),
        ("1,5,38,90,RH,flam", "6 cells under 5 headings.*semicolons"),
        ('1,38,"90\n2,38', "velocity is"),
    ],
)
def test_a_bad_cell_is_placed_and_quoted(row, message):
    with pytest.raises(BuskError, match=rf"x\.csv, line [34]: .*{message}"):
        read(f"time_s,pitch,velocity,limb,stroke\n0.5,38\n{row}\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("time_s,note\n0,38", 'no column is called "pitch".*time_s, note'),
        ("time_s,pitch,Pitch\n0,38,40", 'two columns mean "pitch"'),
        ("time_s,pitch\ns,Hz\n0,110", 'line 2: pitch is in "hz"'),
        ("time_s,Pitch (Hz)\n0,110", 'line 1: pitch is in "hz"'),
        ("time_s,pitch\nms,MIDI\n0,38", 'line 2: the heading "time_s" says s, and this row says ms'),
        ("time_ms;pitch\n900;38\n1,200;38", "line 3: .*may be in thousands"),
        ("time_s,pitch\n", "no notes"),
        ("0,38\n1,38", 'starts with "0,38 1,38".*header'),
        ("<!DOCTYPE html>", "a web page"),
        ("RIFF....WAVEfmt ", "a sound recording"),
    ],
)
def test_what_is_not_a_table_is_told_so(text, message):
    with pytest.raises(BuskError, match=message):
        read(text)


def test_the_content_chooses_the_reader(tmp_path):
    (tmp_path / "table.mid").write_text(CLEAN, "utf-8")
    (tmp_path / "midi.csv").write_bytes(midi_file(hits(49)))
    assert read_score(tmp_path / "table.mid").notes == NOTES
    assert read_score(tmp_path / "midi.csv").notes[0].pitch == 49


def test_the_limits_refuse(tmp_path, monkeypatch):
    with (tmp_path / "big.mid").open("wb") as file:
        file.truncate(64 * 2**20 + 1)
    with pytest.raises(BuskError, match="limit of 64 MB"):
        read_score(tmp_path / "big.mid")
    monkeypatch.setattr(table, "MOST_NOTES", 2)
    assert read(CLEAN + "\n,,,\n").notes == NOTES
    with pytest.raises(BuskError, match="limit of 2 notes"):
        read(CLEAN + "3,38")


@given(
    st.integers(0, len(CLEAN)), st.integers(0, 8), st.text(max_size=8) | st.text('",;\n\r\0#.e-1', max_size=8)
)
def test_any_edit_gives_a_score_or_a_busk_error(at, cut, text):
    with suppress(BuskError):
        notes = read(CLEAN[:at] + text + CLEAN[at + cut :]).notes
        assert all(0 <= note.time_s <= 10_800 and 1 <= note.velocity <= 127 for note in notes)


def test_a_large_table_s_late_note_is_found_before_any_other_row_is_read(monkeypatch):
    monkeypatch.setattr(table, "_MANY_LINES", 2)
    assert len(parse_score(b"pitch,time_s\n# 38,99999\n38,1\n38,10800\n", "x").notes) == 2
    with pytest.raises(BuskError, match=r"line 4: time_s is .10801.*three hours"):
        parse_score(b"pitch,time_s\noops,1\n38,2\n38,10801\n38,3\n", "x")


def test_a_long_run_of_digits_is_no_number_and_takes_no_backtracking():
    with pytest.raises(BuskError, match="time_s is"):
        parse_score(b"pitch,time_s\n38,%bx\n" % (b"1" * 130_000), "x")
