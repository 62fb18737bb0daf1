import pytest
from pytest import approx
from sheet_music import TWO_STAVES, backup, line, note, read

from busk.playing.interpreting.interpret import interpret
from busk.score.read import EXAMPLES, parse_score, read_score


@pytest.fixture(scope="module")
def example():
    return read_score(EXAMPLES / "piano.musicxml")


def played(score, expression=1, rubato=0):
    return interpret(score, expression=expression, rubato=rubato)


def test_a_performance_is_left_alone():
    table = parse_score(b"time_s,pitch,duration_s\n0,60,1\n1,64,1\n", "a.csv", lambda _: "pitched")
    assert played(table, 2, 1) == table


def test_a_held_melody_sings_over_the_notes_under_it():
    under = line("E4 G4 E4 G4", voice=2) + backup(4) + note("C3", voice=5, staff=2)
    notes = played(read(TWO_STAVES + note("C5") + backup(4) + under)).notes
    melody, bass = (next(each.velocity for each in notes if each.pitch == pitch) for pitch in (72, 48))
    assert melody > bass > max(each.velocity for each in notes if each.pitch in (64, 67))


def test_a_phrase_swells_and_falls_and_its_first_beats_lead():
    velocities = [each.velocity for each in played(read(*[line("C5 C5 C5 C5")] * 4)).notes]
    assert velocities[1] < velocities[9] > velocities[15] and velocities[8] > velocities[9]


def test_with_no_expression_the_dynamics_are_as_written(example):
    assert [each.velocity for each in played(example, 0).notes] == [each.velocity for each in example.notes]


def test_legato_overlaps_and_staccato_is_short():
    slurred = note("C5", 1, '<slur type="start"/>') + note("D5", 1, '<slur type="stop"/>')
    score = read(slurred + note("E5", 1, "<articulations><staccato/></articulations>") + note("F5", 1))
    legato, lifted, short, plain = (each.duration_s for each in played(score).notes)
    assert short < 0.5 < lifted < plain < 1 < legato


def test_the_pedal_changes_just_after_the_beat(example):
    beat_s = 2 * 60 / 104
    (up_s, up), (down_s, down) = played(example).pedals["Piano"]["sustain"].changes()[1:3]
    assert (up, down) == (0, 127) and beat_s < up_s < beat_s + 0.03 and up_s + 0.05 < down_s < beat_s + 0.2


def test_rubato_moves_notes_pedals_and_bars_together(example):
    strict, free = played(example), played(example, rubato=1)
    moves_s = [b.time_s - a.time_s for a, b in zip(strict.notes, free.notes, strict=True)]
    assert 0.05 < max(map(abs, moves_s)) < 1

    def quarters(score):
        times_s = [each.time_s for each in score.notes] + score.pedals["Piano"]["sustain"].time_s
        return [score.tempo_map.quarter_at(time_s) for time_s in times_s]

    assert quarters(free) == approx(quarters(strict), abs=1e-4)
