"""A few seconds of what `benchmarks/fuzz.py` does for minutes."""

from functools import reduce
from operator import getitem
from random import Random

import msgspec
import numpy as np
import pytest
from fuzz_samples import SONG
from fuzzing import FORMATS, STORED
from made_up_captures import c3d, mallet
from made_up_figures import hanim
from sheet_music import line, note, sheet

import busk
from busk.api.stored.packing import pack, unpack
from busk.body.figures.load import load_own_figure
from busk.compose.load import load_network
from busk.engine.live.edits import Cursor, LiveNote, PlayNotes
from busk.live.take_format import SIGNATURE, TakeFile, chunk_bytes, framed
from busk.network.stability import check_stability
from busk.score.patterns import hydrogen
from busk.score.read import read_score


@pytest.mark.parametrize("name", FORMATS)
def test_a_damaged_file_gives_a_result_or_a_busk_error(name, tmp_path):
    form, random = FORMATS[name], Random(0)
    seeds = form.seeds()
    assert all(form.survives(seed, tmp_path, n) for n, seed in enumerate(seeds[:3]))
    assert form.survives(seeds[0], tmp_path, 0, is_used=True)
    mutants = (form.mutate(random.choice(seeds), random) for _ in range(15 if name == "takes" else 60))
    assert False in {form.survives(data, tmp_path, n) for n, data in enumerate(mutants, 3)}


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.mdl", "@m closedMesh 1e30 150 1. 0.1 0 0 0. 0.", "points"),
        ("a.mdl", "@g ground 1e308", "comes to 1e.308. Check its units"),
        (
            "a.model",
            "busk model 1\nmembrane a tension_n_per_m=9 density_kg_per_m2=1 radius_m=1 masses=65536",
            "points",
        ),
        (
            "a.model",
            "busk model 1\nstiff_string s length_m=1 diameter_m=1e-300 pitch_hz=99",
            "weighs nothing",
        ),
        (
            "a.model",
            "busk model 1\nmass m mass_kg=1\npickup out m gain=1e308",
            "gain=1e.308, which is too large",
        ),
        (
            "a.model",
            "busk model 1\nplate p thickness_m=0.001 size_m=[0.3, 1e-300] masses=[5, 5]",
            "too small",
        ),
        ("a.model", "busk model 1\nmass m mass_kg=1\nwall w m stiffness=1 normal=1e-300", "not all 0"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_a_size_that_overflows_or_vanishes_is_refused(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(busk.BuskError, match=message):
        load_network(tmp_path / name)


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        ((2, "audio"), np.nan, "not finite"),
        ((2, "performances", 0, "angle_rad"), np.nan, "not finite"),
        ((1, "skeletons", 0, "parents"), -1, "its bones are not"),
        ((1, "skeletons", 0, "names"), "tail", "its bones are not"),
    ],
)
def test_a_take_with_a_value_that_busk_cannot_have_written_is_refused(tmp_path, place, value, message):
    chunks = list(map(unpack, TakeFile(STORED / "drummer.take")._chunks()))
    reduce(getitem, place, chunks)[3] = value
    (tmp_path / "a.take").write_bytes(SIGNATURE + b"".join(framed(pack(each)) for each in chunks))
    with pytest.raises(busk.BuskError, match=message):
        busk.play(tmp_path / "a.take")


def test_a_score_that_opens_with_a_grace_note_is_written_as_midi(tmp_path):
    (tmp_path / "a.xml").write_bytes(sheet(note("D4", 0, first="<grace slash='yes'/>") + line("C4 E4")))
    busk.plan(tmp_path / "a.xml").save(tmp_path / "a.mid")
    times_s = [each.time_s for each in read_score(tmp_path / "a.mid").notes]
    assert times_s == pytest.approx([0, 0.07, 1.07], abs=1e-3)


def test_a_tab_s_repeat_signs_cannot_multiply_a_huge_bar(tmp_path):
    (tmp_path / "a.txt").write_text(f"120 BPM\nHH|x---|\n\nSD|o{'-' * 30_000}|{'%|' * 3000}")
    assert len(read_score(tmp_path / "a.txt").notes) == 3002


@pytest.mark.parametrize("n_whole", [0, 1])
def test_a_take_that_nests_without_end_is_refused(tmp_path, n_whole):
    whole = list(TakeFile(STORED / "live.take")._chunks())[:n_whole]
    deep = b"\x81\xa1a" + b"\x91" * 100_000 + b"\0"
    (tmp_path / "a.take").write_bytes(SIGNATURE + b"".join(map(framed, [*whole, deep])))
    with pytest.raises(busk.BuskError, match="Record it again"):
        busk.play(tmp_path / "a.take")


def test_keyswitches_below_musicxml_s_lowest_octave_are_left_out_of_a_transcription(tmp_path):
    (tmp_path / "a.csv").write_text("time_s,pitch\n0,3\n0,60\n")
    busk.plan(tmp_path / "a.csv", "piano").save(tmp_path / "a.musicxml")
    assert [each.pitch for each in read_score(tmp_path / "a.musicxml").notes] == [60]


def test_a_capture_whose_rate_cannot_be_right_says_so(tmp_path):
    (tmp_path / "a.c3d").write_bytes(c3d(mallet(2)[0][:, None], ["tip"], rate_hz=1e-30))
    assert "Its rate of 1e-30 Hz cannot be right" in busk.load_capture(tmp_path / "a.c3d").remarks[0]
    (tmp_path / "a.csv").write_text("time,x,y,z\n0,0,0,1\n1e-320,0,0,2\n")
    with pytest.raises(busk.BuskError, match="Give the times in seconds"):
        busk.load_capture(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("edit", "why"),
    [
        (Cursor(color=(0, 0, np.nan)), "it holds the number nan"),
        (PlayNotes(name="a", from_tick=0, notes=(LiveNote(2**60, 60, 90),)), "far in the future"),
        (PlayNotes(name="a", from_tick=0, notes=(LiveNote(300, 60, -5),)), "a velocity is not"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_a_live_take_with_wild_numbers_is_played_with_a_remark(tmp_path, edit, why):
    take = TakeFile(STORED / "live.take")
    stretch, batch = next(take.stretches()), msgspec.Raw(msgspec.msgpack.encode([edit]))
    nans = {key: b"\xff" * len(getattr(stretch, key)) for key in ("mix", "felt")}
    stretch = msgspec.structs.replace(stretch, batches=[(0, batch)], **nans)
    (tmp_path / "a.take").write_bytes(SIGNATURE + chunk_bytes(take.opening) + chunk_bytes(stretch))
    played = busk.play(tmp_path / "a.take")
    assert why in played.report["remarks"][-1] and not played.audio.any()
    played.save(tmp_path / "a.json")


@pytest.mark.filterwarnings("error")
def test_a_contact_far_too_stiff_for_its_mass_is_refused(tmp_path):
    text = "busk model 1\nmass m mass_kg=1e-300\nground g\ncontact c m g stiffness_n_per_m=1\npickup out m"
    (tmp_path / "a.model").write_text(text)
    with pytest.raises(busk.BuskError, match="too great for the masses"):
        check_stability(load_network(tmp_path / "a.model"))


def test_a_hydrogen_song_is_refused_before_its_tree_grows_too_large(tmp_path, monkeypatch):
    monkeypatch.setattr(hydrogen, "_MOST_ELEMENTS", 5)
    (tmp_path / "a.h2song").write_text(SONG)
    with pytest.raises(busk.BuskError, match="line 2: it has over the limit of 5 XML elements"):
        read_score(tmp_path / "a.h2song")


def test_an_input_s_slope_that_overflows_leaves_the_modes_finite(tmp_path):
    text = b"@a audioParam @in1\n@g ground 0\n@m osc 1 0.1 0 0 0\n"
    text += b"@b nlBow @m @g 1e308*a 0.01 0\n@out1 posOutput @m"
    assert FORMATS["mdl"].survives(text, tmp_path, 0, is_used=True)
    assert (tmp_path / "out.json").exists()


def test_a_figure_whose_back_has_no_height_is_refused(tmp_path):
    (tmp_path / "a.wrl").write_text(
        hanim("vrml").replace('"l_hip" center 0.1 0.9 0.0', '"l_hip" center 0.1 0.9 3')
    )
    with pytest.raises(busk.BuskError, match="its shoulders are no higher"):
        load_own_figure(str(tmp_path / "a.wrl"), {})


def test_a_take_whose_report_is_not_json_is_refused(tmp_path):
    chunks = list(map(unpack, TakeFile(STORED / "drummer.take")._chunks()))
    chunks[1]["report"]["from_s"] = np.nan
    (tmp_path / "a.take").write_bytes(SIGNATURE + b"".join(framed(pack(each)) for each in chunks))
    with pytest.raises(busk.BuskError, match="damaged"):
        busk.play(tmp_path / "a.take")


@pytest.mark.parametrize("message", ["nothing moves", "has the shape"])
def test_a_take_of_a_hand_s_path_that_lacks_its_pictures_is_refused(tmp_path, message):
    chunks = list(map(unpack, TakeFile(STORED / "maracas.take")._chunks()))
    handling = chunks[1].pop("handling")
    if message == "has the shape":
        chunks[1]["handling"] = handling | {"time_s": handling["time_s"][:-1]}
    (tmp_path / "a.take").write_bytes(SIGNATURE + b"".join(framed(pack(each)) for each in chunks))
    with pytest.raises(busk.BuskError, match=message):
        busk.play(tmp_path / "a.take")
