import csv
import random
import re
from contextlib import suppress
from pathlib import Path

import pytest
from pytest import approx
from sheet_music import (
    FORWARD,
    PERCUSSION,
    STOP,
    TWO_STAVES,
    back,
    backup,
    direction,
    dynamic,
    ending,
    line,
    note,
    read,
    sheet,
    words,
    zipped,
)

from busk import BuskError
from busk.playing.interpreting.interpret import interpret
from busk.score.musicxml import reader
from busk.score.musicxml.document import open_document
from busk.score.musicxml.outline import outline_of
from busk.score.read import EXAMPLES, parse_score, read_score

C, D, E, F, G = (note(f"{step}4") for step in "CDEFG")
SEGNO, CODA = direction("<segno/>"), direction("<coda/>")
ON, OFF = '<tied type="start"/>', '<tied type="stop"/>'


def letters(score):
    return "".join("C D EF G A B"[each.pitch % 12] for each in score.notes)


def column(score, field):
    return [getattr(each, field) for each in score.notes]


def ornament(inside):
    return f"<ornaments>{inside}</ornaments>"


def test_real_files_have_their_notes(shared):
    with (shared / "data/scores/expected.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["file"].endswith(("xml", "mxl"))]
    found = {row["file"]: len(read_score(shared / "data/scores" / row["file"]).notes) for row in rows}
    assert rows and found == {row["file"]: int(row["notes"]) for row in rows}


@pytest.mark.parametrize(
    "name", ["bach/bwv66.6.mxl", "mozart/k545/movement1_exposition.mxl", "bach/bwv1.6.mxl"]
)
def test_music21_finds_the_same_notes(name):
    music21 = pytest.importorskip("music21")
    path = Path(music21.__file__).parent / "corpus" / name
    parts = music21.converter.parse(path, forceSource=True, storePickle=False).toSoundingPitch().parts
    theirs = [
        (round(float(each.offset), 3), pitch.midi)
        for part in parts
        for each in part.expandRepeats().stripTies().flatten().notes
        for pitch in each.pitches
    ]
    assert sorted((round(each.written.quarter, 3), each.pitch) for each in read_score(path).notes) == sorted(
        theirs
    )


@pytest.mark.parametrize(
    ("bars", "played"),
    [
        ([C, FORWARD + D + back('times="3"'), E], "CDDDE"),
        ([C + back(), D + back()], "CCDD"),
        ([FORWARD + C, FORWARD + D + back(), E + back()], "CDDECDDE"),
        ([C, ending("1, 2") + D + STOP + back(), ending(3) + E + STOP, F], "CDCDCEF"),
        ([C, ending(1) + D + STOP + back('times="3"'), ending(2) + E + STOP], "CDCDCE"),
        ([C, ending(1) + D + STOP, E + back(), ending(2) + F], "CDECF"),
        ([C, ending(1) + D + STOP + back(), E], "CDCE"),
        ([C, ending(1) + D + STOP + back(), ending(2) + FORWARD + E + STOP, F + back()], "CDCEFEF"),
        ([C + back(), D + words("Fine"), E + words("D.C. al Fine")], "CCDECD"),
        ([C + back(), D + '<sound fine="yes"/>', E + back() + '<sound dacapo="yes"/>', F], "CCDEDECDF"),
        ([C + back('after-jump="yes"'), D + words("Da capo")], "CCDCCD"),
        ([C, ending(1) + D + STOP + back(), ending(2) + E + STOP, F + words("D.C.")], "CDCEFCEF"),
        ([C, SEGNO + D + words("To Coda"), E + words("D.S. al Coda"), CODA + F + back()], "CDEDFF"),
        ([C, SEGNO + D + CODA, E + words("D.S. al Coda"), CODA + F], "CDEDF"),
        (
            [
                '<sound segno="a"/>' + C,
                '<sound segno="b"/>' + D + '<sound tocoda="z"/>',
                E + '<sound dalsegno="a"/>',
                F,
                '<sound coda="z"/>' + G,
            ],
            "CDECDG",
        ),
        ([C + words("D.S."), D], "CD"),
    ],
)
def test_the_route(bars, played):
    assert letters(read(*bars)) == played


def test_the_top_part_s_endings_are_for_all():
    top = [note("r"), ending(1) + note("r") + STOP + back(), ending(2) + note("r") + STOP]
    score = read(*top, others=[[C, D + back(), E]])
    assert letters(score) == "CDCE"
    assert score.place(score.notes[-1].time_s) == "test.musicxml, bar 3 beat 1"


def test_a_tie_holds_only_into_the_ending_that_has_its_end():
    score = read(note("C4", 4, ON), ending(1) + note("C4", 4, OFF, voice=2) + STOP + back(), ending(2) + C)
    assert column(score, "duration_s") == [8, 4, 4]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("timewise", [False, True])
def test_every_form_of_a_file_is_the_same_score(encoding, timewise):
    bars, options = (line("C4 D4 E4", 1 / 3) + note("F4", 3), G), {"others": [[E, F]], "name": "Flügel"}
    data = sheet(*bars, timewise=timewise, **options).decode().replace("\n", "\r\n").encode(encoding)
    for each in (data, zipped(data)):
        score = parse_score(each, "a")
        assert column(score, "time_s") == approx([0, 0, 1 / 3, 2 / 3, 1, 4, 4], abs=1e-5)
        assert score.parts == ["Flügel", "Flügel 2"]


def test_pitch_is_as_it_sounds_and_cue_notes_are_silent():
    clarinet = "<attributes><transpose><chromatic>-2</chromatic><octave-change>-1</octave-change></transpose>"
    shift = direction('<octave-shift type="down" size="8"/>')
    score = read(f"{clarinet}</attributes>{note('D4', 2, first='<cue/>')}{shift}{note('D6', 2)}")
    assert [(each.time_s, each.pitch) for each in score.notes] == [(2, 72)]


def test_a_repeated_bar_that_is_left_empty_is_filled():
    style = (
        "<attributes><measure-style><measure-repeat type='{}'>1</measure-repeat></measure-style></attributes>"
    )
    assert (
        letters(read(C, style.format("start") + note("r"), "", style.format("stop") + note("r"), D)) == "CCCD"
    )


def test_a_voice_keeps_its_hand_across_the_staves_and_a_column_of_fingers_is_shared():
    fingers = "<technical><fingering>5</fingering><fingering>1</fingering></technical>"
    upper = note("C5", 4, fingers) + note("G5", 4, first="<chord/>")
    lower = line("C3 G3 C4", voice=5, staff=2) + note("E4", 1, voice=5)
    score = read(TWO_STAVES + upper + backup(4) + lower)
    assert {each.pitch: (each.staff, each.finger) for each in score.notes if each.pitch > 60} == {
        72: (1, 1),
        79: (1, 5),
        64: (2, None),
    }


def test_tempo_from_marks_words_and_fermatas():
    mark = direction(
        "<metronome><beat-unit>quarter</beat-unit><beat-unit-dot/><per-minute>80</per-minute></metronome>"
    )
    score = read(mark + C, words("rit.") + D, words("a tempo") + E, note("F4", 4, "<fermata/>"), G, tempo=0)
    usual, slowing, again, held, last = column(score, "duration_s")
    assert usual == again == last == 2 and 2.2 < slowing < 2.8 and held == approx(3.6)
    slow, quick = (read(words(word) + C, tempo=0).notes[0].duration_s for word in ("Adagio", "Presto"))
    assert slow > 3 * quick


def test_a_repeat_brings_its_tempo_back():
    assert column(read(C, FORWARD + D, '<sound tempo="120"/>' + E + back()), "duration_s") == [4, 4, 2, 4, 2]


def test_swing_moves_the_second_eighth():
    swing = "<sound><swing><first>2</first><second>1</second></swing></sound>"
    assert column(read(swing + line("C4 D4 E4", 0.5)), "time_s") == approx([0, 2 / 3, 1], abs=1e-5)


def test_a_hairpin_rises_to_its_dynamic_and_a_sforzando_does_not_last():
    wedge = direction('<wedge type="crescendo"/>') + line("C4 D4 E4 F4") + direction('<wedge type="stop"/>')
    velocities = column(read(dynamic("p") + wedge, dynamic("f") + C, dynamic("sf") + C, C), "velocity")
    assert velocities[:6] == sorted(set(velocities[:6])) and velocities[0] == 48
    assert velocities[4] == velocities[6] == 103


def test_grace_notes_come_before_the_beat_and_appoggiaturas_on_it():
    quick, leaning = (
        note("D4", 0, first=f'<grace slash="{slash}"/>', more="<type>eighth</type>")
        for slash in ("yes", "no")
    )
    assert column(read(note("C4", 1) + quick + note("E4", 1) + leaning + note("C4", 2)), "time_s") == approx(
        [0, 0.93, 1, 2, 2.5]
    )
    assert column(read(quick + C), "time_s") == approx([0, 0.07])


@pytest.mark.parametrize(
    ("name", "sign", "pitches"),
    [
        ("E4", "<inverted-mordent/>", [64, 66, 64]),
        ("E4", "<inverted-mordent/><accidental-mark>natural</accidental-mark>", [64, 65, 64]),
        ("G4", "<mordent/>", [67, 66, 67]),
        ("A4", '<turn/><accidental-mark placement="below">sharp</accidental-mark>', [71, 69, 68, 69]),
        ("B4", "<trill-mark/>", [71, 72] * 6 + [71]),
        ("B4", "<tremolo>2</tremolo>", [71] * 4),
    ],
)
def test_an_ornament_in_g_major_is_one_note_with_its_strikes(name, sign, pitches):
    key = "<attributes><key><fifths>1</fifths></key></attributes>"
    (only,) = read(key + note("r", 1) + note(name, 1, ornament(sign))).notes
    strikes = only.spelled_out()
    assert [each.pitch for each in strikes] == pitches
    assert only.time_s == 1 and strikes[-1].time_s + strikes[-1].duration_s == approx(2, abs=1e-5)


def test_a_two_note_tremolo_alternates():
    first, second = (ornament(f'<tremolo type="{kind}">1</tremolo>') for kind in ("start", "stop"))
    score = read(note("C3", 2, first) + note("C4", 2, second))
    assert len(score.notes) == 2
    assert [score.keys_down(0.25 + n / 2) for n in range(9)] == [[48], [60]] * 4 + [[]]


def test_a_spread_chord_rises_and_ends_together():
    score = read(note("G4", 4, "<arpeggiate/>") + note("C4", 4, "<arpeggiate/>", first="<chord/>"))
    assert letters(score) == "CG" and score.notes[1].time_s > 0.03
    assert score.keys_down(3.99) == [60, 67] and score.keys_down(4) == []


def test_three_pedals():
    def pedal(kind, number=1):
        return direction(f'<pedal type="{kind}" number="{number}"/>')

    bars = pedal("start") + words("una corda") + C, pedal("change") + pedal("sostenuto", 2) + D
    pedals = read(*bars, pedal("stop", 2) + words("tre corde") + '<sound damper-pedal="50"/>' + E).pedals[
        "Piano"
    ]
    assert pedals["sustain"].changes() == [(0, 127), (4, 0), (4, 127), (8, 64), (12, 0)]
    assert pedals["sostenuto"].changes() == [(4, 127), (8, 0)]
    assert pedals["soft"].changes() == [(0, 127), (8, 0)]


def test_drums_by_their_places_with_sticking_and_strokes():
    score = read(
        PERCUSSION
        + words("L")
        + note("oF4", 1)
        + note("oC5", 1, "<articulations><accent/></articulations>", first="<chord/>")
        + note("xG5", 1, "<technical><open/></technical>", last="<lyric><text>R</text></lyric>")
        + note("oC5", 1, more='<notehead parentheses="yes">normal</notehead>')
        + note("xD4", 1),
        name="Drum Set",
    )
    assert [(each.pitch, each.limb, each.articulations) for each in score.notes] == [
        (36, None, ("accent",)),
        (38, "LH", ("accent",)),
        (42, "RH", ("open",)),
        (38, None, ("ghost",)),
        (44, None, ()),
    ]


LAUGHS = (
    b'<!DOCTYPE score-partwise [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><score-partwise>&b;</score-partwise>'
)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: sheet(C)[:-30], "line 3: the XML is broken"),
        (lambda: LAUGHS, 'the entity "a"'),
        (lambda: sheet("<a>" * 101 + "</a>" * 101), "nested over the limit of 100"),
        (lambda: zipped(b" " * (2**26 + 1)), "over the limit of 64 MB"),
        (lambda: zipped(sheet(C))[:-40], "damaged"),
        (lambda: sheet(C + back('times="999999999999"')), "has not ended"),
        (lambda: sheet(*[FORWARD + C] * 40, *[C + back()] * 40), "has not ended"),
        (lambda: sheet(C + back('times="5000"')), "5.6 hours"),
        (lambda: sheet(C, note("H4")), 'Piano, bar 2: <step> is "H"'),
        (lambda: sheet(C.replace(">48<", ">nan<")), '<duration> is "nan"'),
        (lambda: sheet(note("r")), "no notes"),
        (lambda: b"<opus></opus>", "not a MusicXML score"),
    ],
)
def test_refusals(make, message):
    with pytest.raises(BuskError, match=message):
        parse_score(make(), "bad.xml")


def test_odd_values_and_missing_elements_are_read_or_refused():
    rng, text = random.Random(1), (EXAMPLES / "piano.musicxml").read_text()
    spans = [match.span() for match in re.finditer(r'(?<=>)[^<>\s]+(?=<)|(?<==")[^"]+|<[\w-]+/>', text)][2:]
    for _ in range(60):
        damaged = text
        for start, end in sorted(rng.sample(spans, 4), reverse=True):
            damaged = damaged[:start] + rng.choice(["", "0", "-1", "9", "1e9", "<grace/>"]) + damaged[end:]
        with suppress(BuskError):
            score = interpret(parse_score(damaged.encode(), "a"), expression=2, rubato=1)
            assert all(
                each.time_s >= 0 <= each.duration_s and 1 <= each.velocity <= 127 for each in score.notes
            )


@pytest.mark.parametrize("drawn", ["", '<offset sound="yes">0</offset>'])
def test_a_sound_s_own_offset_overrules_its_direction_s(drawn):
    half = int(re.search(r"<duration>(\d+)", C)[1]) // 2
    sound = f'<sound tempo="120"><offset>{half}</offset></sound>'
    mark = f"<direction><direction-type><words/></direction-type>{drawn}{sound}</direction>"
    assert column(read(C, mark + D), "duration_s") == [4, 2 + 1]


@pytest.mark.parametrize(
    ("beat", "quarters"),
    [
        ("<beat-unit-dot/><beat-unit-dot/>", 1.75),
        ("<beat-unit-tied><beat-unit>eighth</beat-unit><beat-unit-dot/></beat-unit-tied>", 1.75),
    ],
)
def test_a_metronome_s_beat_may_have_two_dots_or_a_tie(beat, quarters):
    mark = direction(
        f"<metronome><beat-unit>quarter</beat-unit>{beat}<per-minute>60</per-minute></metronome>"
    )
    assert read(mark + C, tempo=0).notes[0].duration_s == approx(4 / quarters, abs=1e-5)


@pytest.mark.parametrize(("shown", "played"), [("1.-2.", "CDCDCE"), ("1st, then go to bar 3", "CDCE")])
def test_an_ending_s_text_adds_to_its_number_only_if_it_is_a_list(shown, played):
    first = f'<barline location="left"><ending number="1" type="start">{shown}</ending></barline>'
    assert letters(read(C, first + D + STOP + back(), ending(played.count("C")) + E + STOP)) == played


@pytest.mark.parametrize(("clef", "place"), [("G", "oC5"), ("F", "oE3"), ("C", "oD4")])
def test_an_unpitched_note_stands_by_its_clef(clef, place):
    assert read(PERCUSSION.replace("percussion", clef) + note(place), name="Drum Set").notes[0].pitch == 38


@pytest.mark.parametrize(
    ("bends", "semitones", "is_released"),
    [
        ([(2, ""), (-2, "<release/>")], 2, True),
        ([(-2, "<pre-bend/>")], 0, False),
        ([(-2, "<pre-bend/>"), (-2, "<release/>")], -2, False),
    ],
)
def test_a_pre_bend_is_made_before_the_note_sounds(bends, semitones, is_released):
    marks = "".join(f"<bend><bend-alter>{alter}</bend-alter>{kind}</bend>" for alter, kind in bends)
    (only,) = read(note("E4", 4, f"<technical><string>2</string>{marks}</technical>"), name="Guitar").notes
    assert (only.fretting.bend, "release" in only.articulations) == (semitones, is_released)


@pytest.mark.parametrize("path", sorted(EXAMPLES.parent.glob("*/*/01*.musicxml")), ids=lambda path: path.stem)
def test_a_score_s_outline_has_its_bars_without_their_notes(path):
    document = open_document(path.read_bytes(), "a")
    whole, outline = (reader._Pages(each).read() for each in (document, outline_of(document)))
    assert not any(bar.heads for part in outline for bar in part.bars)
    assert [bar.reach for part in outline for bar in part.bars] == approx(
        [bar.reach for part in whole for bar in part.bars]
    )


def test_a_large_score_is_refused_for_its_length_before_its_notes_are_read(monkeypatch):
    monkeypatch.setattr(reader, "_LARGE_BYTES", 0)
    assert letters(read(C + back('times="2700"'))) == "C" * 2700
    with pytest.raises(BuskError, match="hours"):
        read(note("H4") + back('times="2701"'))


@pytest.mark.parametrize(
    ("old", "new", "remark"),
    [
        ("note>", "Note>", "bar 2: <Note> is passed over"),
        ("note>", "nota>", "bar 2: <nota> is not MusicXML's"),
        ("<fingering>2", "<fingering>7", "bar 2: there is no finger 7"),
    ],
)
def test_what_is_not_read_as_written_is_remarked_on(old, new, remark):
    fingered = D.replace(
        "</note>", "<notations><technical><fingering>2</fingering></technical></notations></note>"
    )
    assert not any("bar 2" in each for each in read(C, fingered).remarks)
    assert remark in read(C, fingered.replace(old, new)).remarks[0]


def test_missing_divisions_are_remarked_on_and_a_bad_alter_is_refused():
    bare = re.sub(rb"<divisions>.*?</divisions>", b"", sheet(C))
    assert "no <divisions>" in parse_score(bare, "x").remarks[0]
    with pytest.raises(BuskError, match='bar 1: <alter> is "#"'):
        read(re.sub("(<alter>.*</alter>)?<octave>", "<alter>#</alter><octave>", C))
