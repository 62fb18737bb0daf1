"""What a person does to a table, a kit or a call, and what busk tells them."""

import io
import re

import pytest
from plans import SNARE, note, plan, strokes

import busk
from busk.scene.load import scene_path


@pytest.fixture
def table(tmp_path):
    def planned(text, **options):
        (tmp_path / "x.csv").write_text(text)
        return busk.plan(tmp_path / "x.csv", **{"on": "kit"} | options)

    return planned


def test_a_kit_with_no_priorities_is_played_right_handed(table, tmp_path):
    (tmp_path / "my.toml").write_text(re.sub(r"hand_priority.*", "", scene_path("kit").read_text()))
    for keeper in (42, 51):
        groove = "".join(f"{n / 4},{keeper}\n" + f"{n / 4},38\n" * (n % 4 == 2) for n in range(16))
        rows = table("time_s,pitch\n" + groove, on=tmp_path / "my.toml").notes
        assert {(row.pitch, row.limb) for row in rows} == {(keeper, "RH"), (38, "LH")}


def test_the_pitch_says_open_or_shut_and_openness_how_far(table):
    result = table("time_s,pitch,openness,choke_s\n0,46,0,\n1,42,0.6,0.2\n2,46,0.6,0.2\n3,49,0.6,0.2\n")
    assert [(row.openness, row.choke_s) for row in result.notes] == [
        *((1, None), (0, None), (0.6, 0.2), (None, None))
    ]
    assert "at 0.000 s it is open, at 1.000 s it is shut." in result.report["remarks"][0]


def test_deleting_the_word_undoes_a_choke(table, tmp_path):
    table("time_s,pitch,stroke\n0,49,choke\n").save(tmp_path / "out.csv")
    assert table((tmp_path / "out.csv").read_text().replace(",choke,", ",,")).notes[0].choke_s is None


def test_an_edited_target_is_remarked_on_and_not_obeyed(table):
    result = table("time_s,pitch,target\n0,38,tom1_center\n1,37,snare_cross_other\n2,37,snare_cross\n3,36,x")
    (remark,) = result.report["remarks"]
    assert '"tom1_center" goes to snare_center, at 3.000 s "x" goes to kick_center. To move' in remark


@pytest.mark.parametrize(("written", "played"), [("right", "left"), ("left", "right")])
def test_limbs_for_the_other_setup_are_remarked_on(tmp_path, written, played):
    busk.plan(overrides={"drummer.setup": written}).save(tmp_path / "x.csv")
    same, other = (
        busk.plan(tmp_path / "x.csv", "kit", overrides={"drummer.setup": setup}).report["remarks"]
        for setup in (written, played)
    )
    assert same == []
    assert f"written for a {written}-handed set-up" in other[-1]


def test_one_limb_written_twice_at_once_is_said_so(table):
    (remark,) = table("time_s,pitch,limb\n0,38,RH\n0,42,RH\n").report["remarks"]
    assert "right hand is written both for hihat and for snare at the same time; change or empty" in remark


def test_a_stand_in_that_is_left_out_is_named_as_in_the_score(table):
    assert "high bongo (note 60)" in table("time_s,pitch\n0,38\n0,42\n0,60\n").notes[2].reason


def test_out_of_reach_has_its_cure_once(table):
    remarks = table("time_s,pitch\n0,38\n1,37\n", overrides={"snare.position_m": (0, 3, 1)}).report["remarks"]
    assert ["change snare.position_m; `busk list kit`" in remark for remark in remarks] == [0, 0, 1]


def test_the_example_is_called_as_its_files_are():
    assert busk.plan(to_s=1).report["source"] == "example"


def test_speed_spreads_written_grace_notes_but_not_a_flam():
    for notes, lead_s in (
        ([note(1, SNARE, 90, "flam")], 0.03),
        ([note(0.97, SNARE, 40), note(1, SNARE)], 0.06),
    ):
        grace, main = strokes(plan(notes, speed=0.5))
        assert main.time_s - grace.time_s == pytest.approx(lead_s)


@pytest.mark.parametrize(
    ("call", "cure"),
    [
        (lambda: busk.plan(to_s=1).save(["a.csv"]), "each name by itself"),
        (lambda: busk.plan(to_s=1).save(), "Name one or more"),
        (lambda: busk.play(b"x"), "path of a score"),
        (lambda: busk.plan(io.BytesIO()), "path of a score"),
        (lambda: busk.plan("a\0"), "path of a score"),
        (lambda: busk.plan(on=3), "bundled scene or a path"),
        (lambda: busk.plan(overrides=["a=3"]), "Give a dict"),
        (lambda: busk.plan(overrides={1: 3}), "Give a dict"),
        (lambda: busk.play(progress=True), "Give a function"),
    ],
)
def test_an_argument_of_the_wrong_type_has_a_cure(call, cure):
    with pytest.raises(busk.BuskError, match=cure):
        call()
