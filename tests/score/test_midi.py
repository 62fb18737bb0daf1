import csv
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from midi_files import END, chunk, event, hits, meta, midi_file, sysex, tempo
from pytest import approx

from busk import BuskError
from busk.export.midi import midi_bytes
from busk.score import smf
from busk.score.read import parse_score, read_score
from busk.score.tempo import Metre, Tempo, TempoMap

GROOVE = midi_file(tempo(0, 100), meta(0, 3, b"Kit") + hits(36, 42, 38, 42) + event(0, 0xB9, 4, 90))


def read(*tracks, **header):
    return parse_score(midi_file(*tracks, **header), "x.mid")


def times(score):
    return [note.time_s for note in score.notes]


def test_a_tempo_in_one_track_times_the_others():
    score = read(tempo(0, 60) + tempo(960, 240), hits(38, 38, 38, 38, gap=480))
    assert times(score) == [0, 1, 2, 2.25]


def test_the_patterns_of_a_type_2_file_follow_one_another_each_at_its_own_tempo():
    score = read(tempo(0, 60) + hits(36, 36, gap=480, length=480), hits(38, 38, gap=480), kind=2)
    assert times(score) == [0, 1, 2, 2.5]


@pytest.mark.parametrize(("frames", "rate_hz"), [(24, 24), (25, 25), (29, 29.97), (30, 30)])
def test_smpte_time_ignores_the_tempo(frames, rate_hz):
    score = read(tempo(0, 33) + hits(38, 38, gap=4000), division=(256 - frames) << 8 | 40)
    assert times(score)[1] == approx(100 / rate_hz, abs=1e-5)


def test_wrappers_padding_and_strange_chunks_change_nothing():
    def riff(kind, content):
        return kind + len(content).to_bytes(4, "little") + content + b"\0" * (len(content) % 2)

    rmid = riff(b"RIFF", b"RMID" + riff(b"DISP", b"odd") + riff(b"data", GROOVE) + riff(b"LIST", b"INFO"))
    strange = GROOVE[:14] + chunk(b"XFIH", b"anything") + chunk(b"Cue ", b"odd") + GROOVE[14:]
    for data in (rmid, strange, bytes(128) + GROOVE, GROOVE + b"\x1a" * 50):
        assert parse_score(data, "x") == parse_score(GROOVE, "x")


@pytest.mark.parametrize("between", [sysex(0, 0x7E, 0x7F, 9, 1), meta(0, 1, b"text"), event(0, 0xF8)])
def test_running_status_outlives_other_events(between):
    score = read(event(0, 0x99, 36, 100) + between + event(480, 38, 90) + event(0, 36, 0))
    assert [(note.pitch, note.duration_s) for note in score.notes] == [(36, 0.5), (38, 0)]


def test_overlapping_notes_of_one_pitch_end_in_order():
    on, off = event(480, 0x90, 60, 100), event(480, 0x80, 60, 0)
    assert [note.duration_s for note in read(on + on + off + off).notes] == [1, 1]


def test_the_pedal_and_a_choke_are_kept():
    track = event(0, 0xB9, 4, 30) + hits(49) + event(420, 0xA9, 49, 127) + event(9, 0xA9, 49, 0)
    score = read(track, event(0, 0xB0, 4, 99))  # another channel's foot is not the hi-hat's
    assert (score.notes[0].choke_s, score.hihat_controller.value) == (0.5, [30])


def test_a_place_is_a_bar_and_a_beat_through_changes_of_metre():
    metres = meta(0, 0x58, bytes([3, 2, 24, 8])) + meta(2880, 0x58, bytes([6, 3, 24, 8]))
    score = read(metres, hits(38))
    assert score.place(1.99) == "x.mid, bar 2 beat 2"  # a little early for that beat
    assert score.place(5.5) == "x.mid, bar 4 beat 5"


def maps(score):
    return {note.part: note.map for note in score.notes}


def test_a_band_keeps_all_its_notes_and_only_channel_10_is_drums():
    score = read(
        meta(0, 3, b"Bass") + hits(36, 38, channel=1), meta(0, 3, "Batería".encode("latin-1")) + hits(36)
    )
    assert (len(score.notes), maps(score)) == (3, {"Bass": "pitched", "Batería": "auto"})


@pytest.mark.parametrize(
    "switch",
    [
        sysex(0, 0x41, 0x10, 0x42, 0x12, 0x40, 0x1A, 0x15, 0x02, 0x0F),
        sysex(0, 0x43, 0x10, 0x4C, 0, 0, 0x7E, 0) + event(0, 0xBA, 0, 127),
        event(0, 0xBA, 0, 120),
    ],
    ids=["GS", "XG", "GM2"],
)
def test_a_second_drum_channel_is_drums(switch):
    assert maps(read(switch + hits(70, channel=10), hits(36))) == {"channel 11": "auto", "channel 10": "auto"}


@pytest.mark.parametrize(
    ("track", "is_drums"),
    [
        (hits(36, 42, 38, 42, channel=0, gap=960, length=900), True),
        (meta(0, 3, b"Drum fill") + hits(48, 45, 43, channel=0), True),
        (event(0, 0xC0, 33) + hits(36, 36, 38, 40, channel=0), False),
        (hits(36, 38, 40, 36, channel=0, gap=960, length=900), False),
        (meta(0, 3, b"Steel drums") + hits(55, 57, 59, channel=0), False),
        (hits(60, 62, 64, channel=0), False),
    ],
)
def test_plain_drums_off_channel_10_are_played_with_a_remark(track, is_drums):
    score = read(track)
    assert (score.notes[0].map == "auto", len(score.remarks)) == (is_drums, is_drums)


@pytest.mark.parametrize("length", range(1, len(GROOVE)))
def test_a_file_cut_anywhere_is_refused(length):
    with pytest.raises(BuskError, match=r"x\.mid, (byte \d+: the file is cut off|line 1)"):
        parse_score(GROOVE[:length], "x.mid")


def test_a_track_that_overstates_its_length_but_ends_properly_is_read():
    track = hits(36, 38) + END
    data = midi_file(b"")[:14] + b"MTrk" + (len(track) + 9).to_bytes(4) + track
    assert len(parse_score(data, "x").notes) == 2


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (midi_file(hits(36), kind=7), "byte 8: there is no MIDI file type 7"),
        (midi_file(hits(36), division=0), "byte 12: the time division"),
        (midi_file(meta(0, 0x51, bytes(3)) + hits(36)), "tick 0: a tempo"),
        (midi_file(meta(0, 0x51, b"\7\xa1") + hits(36)), "tick 0: a tempo"),
        (midi_file(event(0, 36, 100)), "byte 23: 0x24 is not part of any MIDI message"),
        (midi_file(b"\xff" * 5), "runs over four bytes"),
        (midi_file(hits(36, 36, gap=2**27), division=1), "hours, and the limit is 3"),
        (midi_file(tempo(0, 90)), "no notes"),
    ],
)
def test_damage_is_named_and_placed(data, message):
    with pytest.raises(BuskError, match=message):
        parse_score(data, "x.mid")


def test_tracks_that_no_header_could_count_are_refused():
    with pytest.raises(BuskError, match="65,535"):
        parse_score(GROOVE + chunk(b"MTrk", b"") * 2**16, "x.mid")


def test_six_eight_is_written_as_in_the_standard_s_example():
    six_eight = TempoMap(tempos=[Tempo(0.0, 0.0, 0.5)], metres=[Metre(0.0, 6, 0.5)])
    assert bytes.fromhex("FF 58 04 06 03 24 08") in midi_bytes([], six_eight)


def test_the_limit_on_notes_counts_all_tracks(monkeypatch):
    monkeypatch.setattr(smf, "MOST_NOTES", 3)
    assert len(read(hits(36, 36), hits(38)).notes) == 3
    with pytest.raises(BuskError, match="limit of 3 notes"):
        read(hits(36, 36), hits(38, 38))


@given(st.dictionaries(st.integers(0, len(GROOVE) - 1), st.integers(0, 255), max_size=6))
def test_any_damage_gives_a_score_or_a_busk_error(changes):
    with suppress(BuskError):
        score = parse_score(bytes(changes.get(at, byte) for at, byte in enumerate(GROOVE)), "x")
        assert times(score) == sorted(times(score))
        score.place(times(score)[-1])


def assert_agrees_with_symusic(data):
    symusic = pytest.importorskip("symusic")
    theirs = [n for track in symusic.Score.from_midi(data).to("second").tracks for n in track.notes]
    ours = parse_score(data, "x").notes
    expected = sorted((note.pitch, note.velocity, note.time) for note in theirs)
    # symusic keeps seconds in single precision.
    np.testing.assert_allclose(sorted((n.pitch, n.velocity, n.time_s) for n in ours), expected, atol=2e-4)


@given(
    st.lists(st.tuples(st.integers(1, 2000), st.integers(30, 300)), max_size=8),
    st.lists(st.integers(0, 127), min_size=1, max_size=30),
    st.integers(24, 960),
)
def test_any_tempo_map_agrees_with_symusic(tempos, pitches, division):
    changes = b"".join(tempo(*change) for change in tempos)
    assert_agrees_with_symusic(midi_file(changes, hits(*pitches), division=division))


def test_real_songs_agree_with_symusic(shared):
    paths = sorted((shared / "data/scores/band").glob("*.mid"))
    assert paths
    for path in paths:
        assert_agrees_with_symusic(path.read_bytes())


def test_real_files_have_the_expected_notes(shared):
    folder = shared / "data/scores"
    rows = csv.DictReader((folder / "expected.csv").read_text().splitlines())
    expected = {row["file"]: row for row in rows if row["file"].endswith((".mid", ".rmi"))}
    assert expected
    for name, row in expected.items():
        found = times(read_score(folder / name))
        assert (len(found), found[-1]) == (int(row["notes"]), approx(float(row["last_onset_s"]), abs=1e-3)), (
            name
        )


def test_a_piano_s_pedals_act_on_their_channel_from_any_track():
    pedalling = event(0, 0xB0, 64, 127) + event(480, 0xB0, 64, 60) + event(0, 0xB0, 67, 127)
    score = read(hits(60, 72, 64, channel=0), pedalling + event(480, 0xB0, 64, 0) + event(0, 0xB0, 66, 0))
    assert {pedal: moves.changes() for pedal, moves in score.pedals["channel 1"].items()} == {
        "sustain": [(0, 127), (0.5, 60), (1, 0)],
        "soft": [(0.5, 127)],
    }
    assert score.between(0.25, 0.4).pedals["channel 1"]["sustain"].changes() == [(0.25, 127), (0.4, 0)]


@pytest.mark.parametrize(
    ("names", "second", "staves"),
    [
        ((b"Piano L.H.", b"Piano R.H."), (71, 79, 73), [2, 1]),
        ((b"Bright piano", b"B"), (55, 57, 60), [1, 2]),
        ((b"A", b"B"), (71, 79, 80), [0, 0]),
    ],
)
def test_two_tracks_are_hands_by_their_names_or_their_registers(names, second, staves):
    tracks = zip(names, ((72, 76, 74), second), strict=True)
    score = read(*(meta(0, 3, name) + hits(*pitches, channel=0) for name, pitches in tracks))
    assert [note.staff for note in score.notes[:2]] == staves


@pytest.mark.parametrize("controller", [120, 123, 127])
def test_all_notes_off_ends_the_held_notes_of_its_channel(controller):
    down = event(0, 0x90, 60, 80) + event(0, 0x91, 72, 80)
    later = event(480, 0x90, 60, 80) + event(480, 0x80, 60, 0) + event(0, 0x81, 72, 0)
    score = read(down + event(480, 0xB0, controller, 0) + later)
    assert [(note.pitch, note.duration_s) for note in score.notes] == [(60, 0.5), (72, 1.5), (60, 0.5)]


def test_a_reset_of_all_controllers_lifts_the_pedals():
    score = read(event(0, 0xB0, 64, 127) + hits(72, channel=0, length=480) + event(480, 0xB0, 121, 0))
    [pedals] = score.pedals.values()
    assert {name: pedal.changes() for name, pedal in pedals.items()} == {"sustain": [(0, 127), (1, 0)]}
