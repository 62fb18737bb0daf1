from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st
from plans import HAT, KICK, OPEN_HAT, PEDAL, kit, note, plan, run, score_of, sides, statuses, strokes
from pytest import approx

from busk.playing.planner import plan_score
from busk.score.score import Controller


def footwork(result):
    return [(s.kind, round(s.time_s, 3), s.openness) for s in strokes(result, "hihat_pedal")]


def test_the_second_pedal_is_only_for_runs_too_fast_for_one_foot():
    assert sides(plan(run([KICK] * 8, 0.15))) == "R" * 8
    assert sides(plan(run([KICK] * 2, 0.1))) == "RR"
    assert sides(plan(run([KICK] * 8, 0.09))) in ("RL" * 4, "LR" * 4)
    assert sides(plan(run([KICK] * 9, 0.09))) == "RL" * 4 + "R"
    assert sides(plan(run([KICK] * 8, 0.1), "kick.double_pedal=false")) == "R" * 8


def test_a_written_foot_wins():
    assert sides(plan([note(0, KICK, limb="LF")])) == "L"


def test_a_left_handed_kit_swaps_the_feet():
    assert sides(plan([note(0, KICK), note(0, PEDAL)], "drummer.setup=left")) == "LR"


def test_one_foot_is_not_on_two_pedals():
    assert statuses(plan([note(0, KICK, limb="LF"), note(0.05, PEDAL)])) == ["played", "unplayable"]


def test_the_hihat_starts_shut_and_opens_and_shuts_for_its_notes():
    assert footwork(plan(run([HAT, HAT], 0.5))) == []
    assert footwork(plan(run([HAT, OPEN_HAT, OPEN_HAT, HAT], 0.5))) == [("open", 0.5, 1), ("close", 1.46, 0)]


def test_a_pedal_note_does_the_shutting_even_a_little_late():
    assert footwork(plan([note(0, OPEN_HAT), note(0.5, HAT), note(0.52, PEDAL)])) == [
        ("open", 0, 1),
        ("hit", 0.52, 0),
    ]


def test_written_words_work_the_pedal():
    notes = [
        note(0, HAT, 90, "half"),
        note(1, OPEN_HAT, 90, "closed"),
        note(2, PEDAL, 90, "splash"),
        note(3, HAT),
    ]
    assert footwork(plan(notes)) == [
        ("open", 0, 0.4),
        ("close", 0.96, 0),
        ("splash", 2, 0),
        ("close", 2.96, 0),
    ]


def test_the_controller_says_how_far_and_how_long():
    pedal = Controller(time_s=[0.0, 0.9, 1.2, 1.3], value=[90, 45, 70, 90])
    result = plan_score(score_of([note(1, OPEN_HAT), note(2, HAT)], hihat_controller=pedal), kit())
    assert footwork(result) == [("open", 1, 0.5), ("close", 1.3, 0)]
    assert (result.notes[0].openness, result.notes[0].choke_s) == (0.5, approx(0.3))


def test_the_hihat_falls_open_while_its_foot_is_away_and_is_shut_again():
    result = plan([*run([KICK] * 9, 0.09), note(0.36, HAT), note(2, HAT)])
    assert footwork(result) == [("close", 1.96, 0)]
    assert [fate.reason for fate in result.notes if fate.reason] == ["the left foot is too busy to shut it"]


@settings(max_examples=60)
@given(st.lists(st.tuples(st.floats(0, 1), st.sampled_from([HAT, OPEN_HAT, PEDAL, KICK])), max_size=20))
def test_the_foots_moves_never_crowd_its_other_strokes(events):
    own = [stroke for stroke in strokes(plan([note(*event) for event in events])) if stroke.limb == "LF"]
    assert all(b.time_s - a.time_s >= 0.04 - 1e-9 for a, b in pairwise(own))
