"""What a DAW and a notebook are given: stems, rates and depths, MIDI, arrays and the `.take`."""

import errno
import multiprocessing
import pickle
import random
import tempfile
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pandas
import pytest
import soundfile
from pytest import approx

import busk
from busk.core import spool
from busk.engine import record
from busk.export.midi import Midi, MidiNote, MidiTrack, midi_bytes
from busk.export.stems import stem_paths
from busk.score.tempo import Metre, Tempo, TempoMap

TABLE = """time_s,pitch,velocity,part,stroke
0,36,110,=cmd|x,
0,49,127,../../up,
0.5,38,40,=cmd|x,
1,38,120,=cmd|x,flam
1.5,42,80,=cmd|x,
"""


def read_by_symusic(path, ttype):
    return pytest.importorskip("symusic").Score(path, ttype=ttype)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    path = tmp_path_factory.mktemp("source") / "beat.csv"
    path.write_text(TABLE)
    return path


@pytest.fixture(scope="module")
def take(source):
    return busk.play(source, "kit", lead_in_s=0.25, stems=True, overrides={"listener.gain_db": 12})


def test_the_stems_add_up_to_the_mix_even_through_the_limiter(take):
    assert abs(take.audio).max() > 0.8
    assert sum(take.stems.values()) == approx(np.asarray(take.audio), abs=1e-5)
    for piece, time_s in (("kick", 0), ("snare", 0.5), ("hihat", 1.5)):
        stem = abs(take.stems[piece]).max(axis=1)
        assert np.argmax(stem > 0.1 * stem[: round((time_s + 0.4) * 48_000)].max()) / 48_000 == approx(
            time_s + 0.25, abs=0.008
        )


@pytest.mark.parametrize(
    ("name", "rate_hz", "bits", "subtype"),
    [("a.wav", 44_100, 16, "PCM_16"), ("a.wav", 96_000, 32, "FLOAT"), ("a.flac", 22_050, 24, "PCM_24")],
)
def test_stem_files_add_up_at_any_rate_and_depth(source, tmp_path, name, rate_hz, bits, subtype):
    take = busk.play(source, "kit", to_s=0.6, lead_in_s=0.25, stems=True)
    take.save(tmp_path / name, stems=tmp_path / "stems", sample_rate_hz=rate_hz, bit_depth=bits)
    info, (mix, _) = soundfile.info(tmp_path / name), soundfile.read(tmp_path / name)
    assert (info.samplerate, info.subtype) == (rate_hz, subtype)
    assert info.duration == approx(take.report["duration_s"], abs=1 / rate_hz)
    stems = [soundfile.read(path)[0] for path in (tmp_path / "stems").glob(f"*{Path(name).suffix}")]
    assert len(stems) == len(take.stems) and abs(sum(stems) - mix).max() < 20 / 2 ** min(bits - 1, 21)
    kick, _ = soundfile.read(tmp_path / "stems" / f"kick{Path(name).suffix}")
    true = np.interp(
        np.arange(len(kick)) / rate_hz, np.arange(len(take.audio)) / 48e3, take.stems["kick"][:, 0]
    )
    assert np.corrcoef(kick[:, 0], true)[0, 1] > 0.995  # so resampling has not moved it


def test_no_name_leads_a_stem_out_of_its_folder_or_onto_another():
    paths = stem_paths(Path("s"), ["../../up", "/etc/x", "Snare", "snare", "a\\b", "..", ""], [])
    assert {path.parent for path in paths.values()} == {Path("s")}
    assert len({path.name.casefold() for path in paths.values()}) == 7


def test_a_part_s_name_stays_text(take, tmp_path):
    take.save(tmp_path / "a.csv", stems=tmp_path / "s")
    assert ",'=cmd|x," in (tmp_path / "a.csv").read_text()
    assert {path.name for path in tmp_path.iterdir()} == {"a.csv", "s"}


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("a.flac", {"bit_depth": 32}, "FLAC has no floating point"),
        ("a.wav", {"bit_depth": 8}, "Give 16, 24 or 32"),
        ("a.wav", {"sample_rate_hz": 44.1}, "such as 44100"),
        ("a.wav", {"sample_rate": 44100}, "sample_rate_hz"),
    ],
)
def test_a_bad_option_writes_nothing(take, tmp_path, name, options, words):
    with pytest.raises(busk.BuskError, match=words):
        take.save(tmp_path / name, stems=tmp_path / "s", **options)
    assert not list(tmp_path.iterdir())


def midi_notes(path):
    return [
        (n.time, n.pitch, n.velocity, n.duration)
        for t in read_by_symusic(path, ttype="second").tracks
        for n in t.notes
    ]


def test_the_midi_has_each_contact_with_its_measured_time_and_speed(take, tmp_path):
    take.save(tmp_path / "a.mid")
    notes = sorted(midi_notes(tmp_path / "a.mid"))
    assert sorted(pitch for _, pitch, _, _ in notes) == [36, 38, 38, 38, 42, 49]  # with the flam's grace note
    for row in take.notes:
        _, _, velocity, _ = next(
            n for n in notes if n[1] == row.pitch and abs(n[0] - 0.25 - row.contact_time_s) < 1e-4
        )
        assert velocity == approx(row.velocity, abs=14)


def test_the_midi_lacks_what_was_not_played(source, tmp_path):
    busk.play(source, "kit", to_s=0.6, overrides={"snare.position_m": "0,3,0.7"}).save(tmp_path / "a.mid")
    assert sorted(note[1] for note in midi_notes(tmp_path / "a.mid")) == [36, 49]


def test_a_pianist_s_midi_has_the_keys_own_lengths_and_the_score_s_bars(tmp_path):
    waltz = TempoMap(tempos=[Tempo(0, 0, 0.4), Tempo(1.2, 3, 0.3)], metres=[Metre(0, 3, 1.0)])
    notes = [MidiNote(0, 0.3, 60, 50), MidiNote(1.2, 0.6, 67, 100)]
    pedal = {64: [(1.0, 127), (2.0, 0)]}
    track = MidiTrack(name="Piano", notes=notes, program=0, controllers=pedal)
    (tmp_path / "in.mid").write_bytes(midi_bytes(*Midi([track], waltz)))
    busk.play(tmp_path / "in.mid").save(tmp_path / "out.mid")
    for (time_s, pitch, velocity, held_s), note in zip(midi_notes(tmp_path / "out.mid"), notes, strict=True):
        assert (time_s - 1, pitch) == approx((note.time_s, note.pitch), abs=0.01)
        assert velocity == approx(note.velocity, abs=8) and held_s == approx(note.duration_s, abs=0.08)
    ticks = read_by_symusic(tmp_path / "out.mid", ttype="quarter")
    assert ticks.tracks[0].notes[1].time - ticks.time_signatures[-1].time == approx(3, abs=0.03)
    assert max(change.value for change in ticks.tracks[0].controls if change.number == 64) > 110


@pytest.mark.parametrize("on", ["cello", "guitar"])
def test_a_string_s_midi_has_whole_notes_and_its_contacts_have_pitches(on, tmp_path):
    take = busk.play(on=on, to_s=1, lead_in_s=0.3)
    take.save(tmp_path / "a.mid")
    (track,) = read_by_symusic(tmp_path / "a.mid", ttype="second").tracks
    assert [note.pitch for note in track.notes] == [row.pitch for row in take.notes]
    assert [note.duration for note in track.notes] == approx([row.duration_s for row in take.notes], abs=0.02)
    assert set(take.contacts["pitch"]) == {row.pitch for row in take.notes}


def test_a_copy_of_an_array_says_why_it_cannot_pick(take):
    with pytest.raises(busk.BuskError, match="made from another"):
        take.audio.copy().pick(channel="left")


def test_arrays_name_their_axes_and_units(take):
    motion, contacts = take.motion(), take.contacts
    assert (take.audio.axes, motion.torque_n_m.units) == (("sample", "channel"), "N m")
    assert motion.position_m.shape == (len(motion.time_s), len(motion.position_m.labels["bone"]), 3)
    assert type(motion.position_m[0]) is type(take.audio * 2) is np.ndarray
    assert type(take.audio.max()) is np.float32 and contacts.units["peak_force_n"] == "N"
    # At each blow on the snare, the tip is at its head.
    for blow in contacts[contacts["piece"] == "snare"]:
        tip_m = motion.tip_m.pick(tip=blow["limb"])[np.argmin(abs(motion.time_s - blow["time_s"]))]
        snare = take._recording.performances[0].station.pieces["snare"].pose
        assert tip_m == approx(snare.point([blow["x_m"], blow["y_m"], blow["z_m"]]), abs=0.002)
        assert blow["peak_force_n"] > 1
    assert list(pandas.DataFrame(contacts)["speed_m_s"]) == list(contacts["speed_m_s"])
    with pytest.raises(busk.BuskError, match="hand_R"):
        motion.position_m.pick(bone="hand_r")


def test_the_note_table_is_a_dataframe(take):
    frame = take.to_dataframe()
    assert list(frame.pitch) == [36, 49, 38, 38, 42] and frame.choke_s.dtype == float
    assert (frame.contact_time_s - frame.time_s).abs().max() < 0.01


def test_a_notebook_is_given_the_whole_page_in_a_frame(take, tmp_path):
    class Frames(HTMLParser):
        def handle_starttag(self, tag, attrs):
            found.append((tag, dict(attrs)["srcdoc"]))

    found = []
    Frames().feed(take._repr_html_())
    take.save(tmp_path / "a.html")
    assert found == [("iframe", (tmp_path / "a.html").read_text())]


FORMATS = (".wav", ".glb", ".csv", ".mid", ".joints.csv", ".toml", ".html", ".musicxml")


def forbid_simulation(monkeypatch):
    monkeypatch.setattr(record.Recorder, "advance", lambda *_: pytest.fail("it was simulated again"))


def test_a_take_file_exports_the_same_without_simulating(take, tmp_path, monkeypatch):
    take.save(tmp_path / "a.take", *(tmp_path / f"a{suffix}" for suffix in FORMATS))
    forbid_simulation(monkeypatch)
    again = busk.play(tmp_path / "a.take", stems=True)
    again.save(*(tmp_path / f"b{suffix}" for suffix in FORMATS))
    for suffix in FORMATS:
        assert (tmp_path / f"a{suffix}").read_bytes() == (tmp_path / f"b{suffix}").read_bytes(), suffix
    assert np.array_equal(again.stems["snare"], take.stems["snare"]) and again.notes == take.notes
    assert np.array_equal(again.contacts, take.contacts)


@pytest.mark.parametrize("on", ["piano", "timpani", "maracas"])
def test_every_kind_of_take_is_kept(on, tmp_path):
    busk.play(on=on, to_s=0.6, lead_in_s=0.3).save(
        tmp_path / "a.take", tmp_path / "a.glb", tmp_path / "a.csv"
    )
    busk.play(tmp_path / "a.take").save(tmp_path / "b.glb", tmp_path / "b.csv")
    assert all(
        (tmp_path / f"a.{x}").read_bytes() == (tmp_path / f"b.{x}").read_bytes() for x in ("glb", "csv")
    )


def test_a_take_holds_its_inputs_and_plays_them_again_with_other_settings(source, tmp_path):
    (tmp_path / "gone.csv").write_text(TABLE)
    busk.play(tmp_path / "gone.csv", to_s=0.6, overrides={"snare.tension_n_per_m": 2000}).save(
        tmp_path / "a.take"
    )
    (tmp_path / "gone.csv").unlink()
    again = busk.play(tmp_path / "a.take", stems=True)
    assert np.array_equal(again.audio, busk.play(tmp_path / "a.take").audio) and again.stems["snare"].any()
    assert again.report["source"] == str(tmp_path / "gone.csv")


def test_a_take_that_was_cut_short_gives_what_it_has(source, tmp_path):
    whole = busk.play(source, to_s=0.1, lead_in_s=0.2)  # of 2.7 s
    whole.save(tmp_path / "a.take")
    (tmp_path / "cut.take").write_bytes((tmp_path / "a.take").read_bytes()[:-5])
    part = busk.play(tmp_path / "cut.take")
    assert np.array_equal(part.audio, whole.audio[:96_000]) and "cut short" in part.report["remarks"][-1]
    part.save(*(tmp_path / f"part{suffix}" for suffix in FORMATS))
    assert soundfile.info(tmp_path / "part.wav").duration == 2 and part.notes == whole.notes


def test_a_take_comes_through_a_pickle_whole(take, tmp_path):
    take.save(tmp_path / "kept.take")
    suffixes = ".take", ".wav", ".glb", ".csv", ".json", ".musicxml"
    for before in (take, busk.play(tmp_path / "kept.take")):
        for name, each in (("a", before), ("b", pickle.loads(pickle.dumps(before)))):
            each.save(*(tmp_path / f"{name}{suffix}" for suffix in suffixes))
        for suffix in suffixes:
            assert (tmp_path / f"a{suffix}").read_bytes() == (tmp_path / f"b{suffix}").read_bytes(), suffix


def test_a_plan_comes_back_from_another_process(source, tmp_path):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        theirs, ours = pool.apply(busk.plan, [source]), busk.plan(source)
    theirs.save(tmp_path / "a.mid")
    ours.save(tmp_path / "b.mid")
    assert (
        theirs.notes == ours.notes and (tmp_path / "a.mid").read_bytes() == (tmp_path / "b.mid").read_bytes()
    )


def test_a_damaged_take_is_refused_or_read(source, tmp_path):
    from busk.live.take_format import SIGNATURE, Opening, TakeFile, chunk_bytes, framed

    busk.play(source, to_s=0.1, lead_in_s=0).save(tmp_path / "a.take")
    head, *spans = TakeFile(tmp_path / "a.take").chunks()
    dice, n_refused = random.Random(1), 0
    for _ in range(30):
        bad = bytearray(head)
        for _ in range(3):
            bad[dice.randrange(len(bad))] = dice.randrange(256)
        opening = SIGNATURE + chunk_bytes(Opening(busk_version="0", kind="played"))
        (tmp_path / "b.take").write_bytes(opening + framed(bytes(bad)) + b"".join(map(framed, spans)))
        try:
            busk.play(tmp_path / "b.take").save(tmp_path / "b.csv")
        except busk.BuskError:
            n_refused += 1
    assert n_refused > 10


def test_a_take_on_the_disk_is_the_same_as_one_in_memory(source, take, monkeypatch):
    monkeypatch.setattr(spool, "MOST_BYTES_IN_MEMORY", 1000)
    monkeypatch.setattr(record.Recorder.spans, "__defaults__", (333,))
    spooled = busk.play(source, "kit", lead_in_s=0.25, stems=True, overrides={"listener.gain_db": 12})
    assert not spooled._recording.audio.flags.owndata and np.array_equal(spooled.audio, take.audio)
    assert (
        np.array_equal(spooled.motion().position_m, take.motion().position_m) and spooled.notes == take.notes
    )


def test_a_full_disk_under_a_long_take_is_one_clear_error(source, monkeypatch):
    def full(**_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(spool, "MOST_BYTES_IN_MEMORY", 1000)
    monkeypatch.setattr(tempfile, "TemporaryFile", full)
    with pytest.raises(busk.BuskError, match=r"No space left.*TMPDIR"):
        busk.play(source, to_s=0.1)
