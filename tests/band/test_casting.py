"""Who is hired for a score, and what each is given."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import busk
from busk.export.midi import MidiNote, MidiTrack, midi_bytes
from busk.instruments.piece import Compass
from busk.playing.band.dealing import deal
from busk.scene.load import load_scene
from busk.score.read import parse_score
from busk.score.score import Note


def track(name, program, *chords, every_s=0.5, velocity=90, controllers=None):
    notes = [
        MidiNote(n * every_s, 0.9 * every_s, int(pitch), velocity)
        for n, chord in enumerate(chords)
        for pitch in np.atleast_1d(chord)
    ]
    return MidiTrack(name=name, notes=notes, program=program, controllers=controllers or {})


@pytest.fixture
def song(tmp_path):
    def write(*tracks):
        (tmp_path / "song.mid").write_bytes(midi_bytes(tracks))
        return tmp_path / "song.mid"

    return write


def casting(plan):
    return {part: list(role["players"]) for part, role in plan.report["casting"].items()}


BEAT = track("Drums", None, (36, 42), (38, 42), (36, 42), (38, 42))
BASS = track("Bass", 33, 33, 36, 38, 40)
FLUTE = track("Flute", 73, 79, 81, 84, 86)


def test_each_part_gets_its_own_instrument_or_the_nearest(song):
    tuba, keys = track("Tuba", 58, 29, 31, 33, 29), track("Keys", 0, (60, 64), (62, 65), 67, 72)
    plan = busk.plan(song(BEAT, BASS, FLUTE, tuba, keys, track("Lead", 30, 52, 55, 57, 59)))
    assert casting(plan) == {
        "Drums": ["drummer"],
        "Bass": ["bass_guitarist"],
        "Flute": ["violinist"],
        "Tuba": ["bassist"],
        "Keys": ["pianist"],
        "Lead": ["guitarist"],
    }
    assert {row.status for row in plan.notes} == {"played"} and plan._scene.pieces["guitar"].drive > 0.5
    assert any("Flute" in line and "violinist" in line for line in plan.report["remarks"])


def test_a_piano_s_two_tracks_or_a_kit_alone_need_no_band(song):
    assert busk.plan(song(track("R", 0, 72, 74), track("L", 0, 48, 50))).report["scene"] == "piano"
    assert busk.plan(song(BEAT)).report["scene"] == "kit"


def test_held_chords_are_split_between_players_from_the_top_down(song):
    plan = busk.plan(song(BASS, track("Pad", 89, *[(48, 64, 79), (50, 65, 77)] * 2, every_s=1.5)))
    players = [
        {row.player for row in plan.notes if row.part == "Pad" and low <= row.pitch < low + 4}
        for low in (48, 64, 77)
    ]
    assert [len(own) for own in players] == [1, 1, 1] and len(set.union(*players)) == 3
    assert players[2] == {"violinist"} and {row.status for row in plan.notes} == {"played"}


def test_a_part_out_of_range_moves_by_octaves_and_its_rows_keep_their_pitch(song):
    plan = busk.plan(song(BEAT, track("Timpani", 47, 26, 31, 26, 31)))
    rows = [row for row in plan.notes if row.part == "Timpani"]
    assert [(row.pitch, row.status, row.reason) for row in rows[:2]] == [
        (p, "played", "moved up an octave") for p in (26, 31)
    ]


def test_a_second_drummer_takes_what_two_hands_cannot(song):
    plan = busk.plan(song(BASS, track("Drums", None, *[(38, 42, 45, 49)] * 4)))
    assert casting(plan)["Drums"] == ["drummer", "drummer_2"] and plan.report["notes"]["played"] == 20


def test_thirty_parts_have_sixteen_players_who_stand_apart(song):
    tracks = [track(f"P{n}", (0, 24, 40, 56, 33)[n % 5], 55 + n % 12, 57 + n % 12) for n in range(30)]
    plan = busk.plan(song(BEAT, *tracks))
    assert len(plan.report["players"]) == 16 and all(casting(plan).values()) and len(casting(plan)) == 31
    places_m = [player.position_m for player in plan._scene.players.values()]
    assert min(math.dist(*pair) for pair in itertools.combinations(places_m, 2)) > 1.2


def test_a_scene_file_and_set_override_the_casting(song, tmp_path):
    path = song(BEAT, BASS, FLUTE)
    (tmp_path / "my.toml").write_text(
        'version = 1\n[casting]\nflute = "mandolin"\nDrums = ""\nOboe = "viola"\n'
    )
    plan = busk.plan(path, tmp_path / "my.toml", overrides={"casting.Bass": "cello", "cellist.gain_db": -7})
    assert casting(plan) == {"Drums": [], "Bass": ["cellist"], "Flute": ["mandolinist"]}
    assert plan.report["notes"]["unmapped"] == 8 and plan._scene.players["cellist"].gain_db == -7
    assert any('casts "Oboe"' in line for line in plan.report["remarks"])
    for overrides, words in (
        ({"casting.Bass": "celo"}, '"cello"'),
        ({"nobody.gain_db": 1}, "nothing in the scene"),
    ):
        with pytest.raises(busk.BuskError, match=words):
            busk.plan(path, overrides=overrides)


def test_a_written_band_and_its_note_table_each_give_the_same_plan(song, tmp_path):
    path = song(BEAT, BASS, FLUTE, track("Pad", 89, (48, 64), (50, 65)))
    plan = busk.plan(path)
    plan.save(tmp_path / "band.toml", tmp_path / "notes.csv")
    assert busk.plan(path, tmp_path / "band.toml").notes == plan.notes
    assert load_scene(tmp_path / "band.toml").players == plan._scene.players
    again = busk.plan(tmp_path / "notes.csv")
    assert [(row.player, row.target) for row in again.notes] == [
        (row.player, row.target) for row in plan.notes
    ]


def test_midi_s_controllers_are_read_for_the_whole_channel():
    volume = {7: [(0, 127), (1, 64)], 11: [(1.5, 64)]}
    swell = parse_score(midi_bytes([track("A", 40, 60, 62, controllers=volume)]), "a").swells["A"]
    assert [swell.at(time_s) for time_s in (0, 1.2, 2)] == approx([1, 64 / 127, (64 / 127) ** 2])


def level_db(audio):
    return 10 * np.log10(np.mean(np.square(audio)))


def test_a_band_is_balanced_follows_its_controllers_and_does_not_clip(song):
    fading = track("Keys", 0, *[(60, 64, 67)] * 4, controllers={11: [(0, 127), (0.9, 50)]})
    take = busk.play(song(BEAT, BASS, FLUTE, fading), lead_in_s=0.4, stems=True)
    assert take.report["notes"]["played"] == len(take.notes)
    early, late = (level_db(take.stems["piano"][round(48_000 * start_s) :][:9600]) for start_s in (0.9, 1.9))
    assert early - late > 8
    mix_db = level_db(take.audio[:115_000])
    assert -30 < mix_db < -14 and abs(take.audio).max() < 0.98
    for piece in ("piano", "violin", "bass_guitar", "snare"):
        assert level_db(take.stems[piece][:115_000]) > mix_db - 17, piece
    assert set(take._recording.voices) == set(take.report["players"])


def test_a_high_electric_lead_a_distorted_guitar_and_short_bowed_notes_are_about_as_loud(song):
    lead = track("Lead", 27, 76, 79, 81, 83)
    chords = track("Chords", 30, *[(40, 47, 52)] * 4)
    stabs = MidiTrack(name="Stabs", program=40, notes=[MidiNote(n / 4, 0.1, 62 + n, 90) for n in range(8)])
    take = busk.play(song(lead, chords, stabs), lead_in_s=0.4, stems=True)
    levels_db = [level_db(stem[19_200:115_200]) for name, stem in take.stems.items() if name != "room"]
    assert len(levels_db) == 3 and np.ptp(levels_db) < 6


def test_a_tune_that_leaps_stays_with_one_player():
    notes = [Note(time_s=n, duration_s=0.9, pitch=p) for n, p in enumerate([69, 74, 67, 77, 64, 72, 65])]
    violin = Compass(frozenset(range(55, 101)), voices=2, is_held=True)
    assert len(set(deal(notes, [violin, violin], 0))) == 1


def test_a_tune_that_is_cast_for_a_drummer_says_why_it_is_not_played(song):
    plan = busk.plan(song(BASS, FLUTE), overrides={"casting.Flute": "kit"})
    assert {row.reason for row in plan.notes if row.part == "Flute"} == {
        "the casting gives this part no player who plays pitches"
    }


@settings(max_examples=40)
@given(st.lists(st.sets(st.integers(30, 100), min_size=1, max_size=3), min_size=1, max_size=8))
def test_nobody_is_dealt_two_notes_while_another_has_none(chords):
    notes = [
        Note(time_s=float(n), pitch=pitch, duration_s=0.5)
        for n, chord in enumerate(chords)
        for pitch in chord
    ]
    players = deal(notes, [Compass(frozenset(range(30, 101)), is_held=True)] * 3, 0)
    assert len({(note.time_s, player) for note, player in zip(notes, players, strict=True)}) == len(notes)


def test_every_note_of_a_real_song_has_a_row_and_most_are_played(shared):
    path = shared / "data/scores/band/freedoom1_D_E1M7.mid"
    plan = busk.plan(path)
    counts = plan.report["notes"]
    assert len(plan.notes) == 2128 and counts["played"] + counts["merged"] > 0.95 * 2128
    assert len(plan.report["players"]) <= 16


def outcomes(plan):
    return [(row.pitch, row.player, row.status, row.target, row.limb, row.reason) for row in plan.notes]


@pytest.mark.parametrize(
    ("program", "opening", "rest", "moved"),
    [
        (24, (47, 52), (31, 33), "up an octave"),  # a guitar's strings and frets are those of the moved notes
        (9, (84, 86), (69, 71), "up an octave"),
        (0, (42, 44), (14, 16), "up an octave"),
        (47, (53, 55), (60, 64), "down an octave"),  # a kettledrum's target has no pitch in it
        (24, (36, 52), (50, 55), None),  # and these bars alone would be moved, though the part is not
    ],
)
def test_the_table_of_a_few_bars_keeps_the_octave_of_the_whole_part(
    song, tmp_path, program, opening, rest, moved
):
    plan = busk.plan(song(BEAT, track("Tune", program, *opening, *rest * 30, every_s=1)), to_s=2)
    assert [row.reason for row in plan.notes if row.part == "Tune"][1] == (f"moved {moved}" if moved else "")
    plan.save(tmp_path / "notes.csv")
    assert outcomes(busk.plan(tmp_path / "notes.csv")) == outcomes(plan)


def test_the_table_of_bars_in_which_one_plays_alone_keeps_their_octave(song, tmp_path):
    late = MidiTrack(name="Flute", program=73, notes=[MidiNote(9, 1, 79, 90)])
    plan = busk.plan(song(late, track("Keys", 0, 42, 44, *[14] * 9)), to_s=1)
    plan.save(tmp_path / "notes.csv")
    assert [row.target for row in busk.plan(tmp_path / "notes.csv").notes] == ["key_54", "key_56"]


def test_a_pitch_that_is_edited_in_a_moved_part_is_moved_with_it(song, tmp_path):
    busk.plan(song(BEAT, track("Tune", 0, 42, *[14] * 9)), to_s=0.1).save(table := tmp_path / "notes.csv")
    table.write_text(table.read_text().replace(",42,90,Tune,", ",54,90,Tune,"))
    assert [(row.pitch, row.target) for row in busk.plan(table).notes if row.part == "Tune"] == [
        (54, "key_66")
    ]
    assert (
        busk.plan(table, overrides={"casting.Tune": {"players": "piano", "octaves": 0}}).notes[-1].target
        == "key_54"
    )
