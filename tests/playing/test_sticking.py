from dataclasses import replace
from itertools import combinations, pairwise, product

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plans import (
    CRASH,
    HAT,
    KICK,
    RIDE,
    SNARE,
    TOM1,
    TOM2,
    TOM3,
    kit,
    note,
    plan,
    run,
    sides,
    statuses,
    strokes,
)
from pytest import approx

from busk.playing.planner import plan_score
from busk.playing.sticking import costs as sticking
from busk.playing.sticking.reach import Reach
from busk.score.read import read_score

ROCK = run([HAT] * 16, 0.25) + run([SNARE] * 4, 1.0, 0.5)
FILL = run([SNARE, SNARE, TOM1, TOM1, TOM2, TOM2, TOM3, TOM3], 0.15)


@pytest.mark.parametrize(("setup", "time", "backbeat"), [("right", *"RL"), ("left", *"LR"), ("open", *"LR")])
def test_time_stays_in_the_hand_of_the_set_up(setup, time, backbeat):
    groove = plan(ROCK, f"drummer.setup={setup}")
    assert (sides(groove, "hihat"), sides(groove, "snare")) == (time * 16, backbeat * 4)


def test_an_open_handed_player_still_rides_with_the_right():
    assert sides(plan(run([RIDE] * 8, 0.25), "drummer.setup=open")) == "R" * 8


def test_time_takes_both_hands_only_when_it_is_too_fast():
    assert sides(plan(run([HAT] * 16, 0.14))) == "R" * 16
    assert sides(plan(run([HAT] * 16, 0.1))) == "RL" * 8
    assert sides(plan(run([HAT] * 16, 0.1), speed=0.5)) == "R" * 16


def test_the_quick_note_of_a_swung_ride_stays_in_one_hand():
    assert set(sides(plan(run([RIDE] * 12, 0.28) + run([RIDE] * 5, 0.56, 0.47)))) == {"R"}


def test_a_fill_alternates_from_the_leading_hand():
    assert sides(plan(FILL)) == "RL" * 4
    assert sides(plan(FILL, "drummer.setup=left")) == "LR" * 4
    assert sides(plan(run([SNARE] * 8, 0.12), "drummer.lead=left")) == "LR" * 4


def test_hands_do_not_cross_for_a_chord():
    assert sides(plan([note(0, HAT), note(0, TOM3)])) == "LR"


def test_priority_and_position_choose_the_hand():
    slow = run([TOM2] * 3, 1.0)
    assert [sides(plan(slow, f"tom2.hand_priority={share}")) for share in (0, 1)] == ["LLL", "RRR"]
    chord = [note(0, TOM2), note(0, SNARE)]
    assert sides(plan(chord)) == "RL"
    assert sides(plan(chord, "tom2.on=", "tom2.position_m=-0.5,0.3,0.7")) == "LR"


def test_each_hand_has_its_own_cross_stick_and_a_merged_note_follows_it():
    crosses = plan([note(0, 37, limb="LH"), note(1, 37, limb="RH"), note(1.005, 37, 20)])
    assert [fate.target for fate in crosses.notes] == ["snare_cross"] + ["snare_cross_other"] * 2
    assert [stroke.target for stroke in strokes(crosses)] == ["snare_cross", "snare_cross_other"]


def test_a_choice_looks_ahead():
    # Only the right hand may play the last note, and it has no time to come from the one before.
    assert sides(plan([note(0, RIDE), note(0.04, SNARE, limb="RH")])) == "LR"


def test_written_hands_win_even_when_they_are_hurried():
    least_s = Reach(kit()[0]).least_gap_s("LH", "snare_center", "tom3_center")
    hurried = [note(0, SNARE, limb="LH"), note(0.8 * least_s, TOM3, limb="LH")]
    assert sides(plan(hurried)) == "LL"
    assert statuses(plan([note(0, SNARE, limb="LH"), note(0, TOM3, limb="LH")])) == ["played", "unplayable"]


def test_a_written_limb_that_cannot_is_not_replaced():
    fate = plan([note(0, KICK, limb="RH")]).notes[0]
    assert (fate.status, fate.reason) == ("unplayable", "the written right hand cannot play kick_center")


def test_the_least_important_of_three_is_left_out_with_the_reason():
    chord = plan([note(0, SNARE), note(0, TOM2), note(0, CRASH)])
    assert statuses(chord) == ["played", "unplayable", "played"]
    assert "need three hands; tom2 is left out" in chord.notes[1].reason
    assert statuses(plan([note(0, SNARE), note(0, TOM2, limb="RH"), note(0, CRASH)]))[1] == "played"


def test_a_piece_out_of_reach_keeps_its_notes_and_is_not_played():
    groove = plan(ROCK, "snare.position_m=0,3,0.7")
    assert {(f.status, f.reason) for f in groove.notes if f.target == "snare_center"} == {
        ("unplayable", "snare_center is out of reach")
    }
    assert len(strokes(groove)) == 16


@pytest.mark.parametrize("limb", [None, "RH", "LH"])
def test_ornaments_take_the_hands_that_drummers_use(limb):
    def played(word):
        return strokes(plan([note(1, SNARE, 100, word, limb=limb)]))

    grace, main = played("flam")
    assert (grace.limb != main.limb, grace.note, main.note) == (True, None, 0)
    assert (main.time_s, main.limb, grace.velocity < 50) == (1, limb or main.limb, True)
    first, second, main = played("drag")
    assert first.limb == second.limb != main.limb
    main, bounce = played("double")
    assert (main.limb, main.note, bounce.note) == (bounce.limb, 0, None)


def test_a_drag_that_is_written_out_is_still_a_double():
    assert sides(plan([note(0, SNARE, 40), note(0.045, SNARE, 40), note(0.09, SNARE, 90)])) in ("RRL", "LLR")


def test_an_ornament_gives_way_to_a_note_and_says_so():
    crowded = plan([note(1, SNARE, 100, "flam"), note(1, RIDE)])
    assert (statuses(crowded), len(strokes(crowded))) == (["played"] * 2, 2)
    assert crowded.notes[0].reason == "no limb is free for its grace note"


def test_a_buzz_ends_before_its_hand_is_needed():
    roll = strokes(plan([note(0.15 * n, SNARE, 70, "buzz", duration_s=1.0, limb="RH") for n in range(3)]))
    assert {stroke.kind for stroke in roll} == {"buzz"}
    assert all(a.time_s + a.duration_s < b.time_s for a, b in pairwise(roll))


def test_a_choke_occupies_a_hand():
    choked = [note(0, CRASH, choke_s=0.5)]
    *_, grab, other = strokes(plan([*choked, note(0.55, SNARE)]))
    assert (grab.kind, grab.time_s, grab.limb != other.limb) == ("choke", 0.5, True)
    busy = plan([*choked, note(0.55, SNARE), note(0.55, TOM3)])
    assert (statuses(busy), busy.notes[0].reason) == (["played"] * 3, "no limb is free for its choke")


def test_speed_spaces_the_notes_but_not_a_flam():
    slow = strokes(plan([note(1, SNARE, 100, "flam")], speed=0.25))
    assert [stroke.time_s for stroke in slow] == approx([3.97, 4])


@settings(max_examples=40)
@given(st.lists(st.tuples(st.integers(0, 50), st.sampled_from([SNARE, HAT, RIDE, TOM3, CRASH])), max_size=7))
def test_a_note_is_left_out_only_if_trying_every_sticking_finds_none(events):
    result, reach = plan([note(step * 0.006, pitch) for step, pitch in events]), Reach(kit()[0])
    asked = [
        (n.time_s, f) for n, f in zip(result.score.notes, result.notes, strict=True) if f.status != "merged"
    ]

    def is_possible(limbs):
        hits = [
            (time_s, fate.target, limb) for (time_s, fate), limb in zip(asked, limbs, strict=True) if limb
        ]
        return all(reach.reaches(limb, target) for _, target, limb in hits) and all(
            b[0] - a[0] >= reach.least_gap_s(a[2], a[1], b[1])
            for a, b in combinations(hits, 2)
            if a[2] == b[2]
        )

    assert is_possible([fate.limb for _, fate in asked])
    if "unplayable" in statuses(result):
        assert not any(map(is_possible, product(["RH", "LH"], repeat=len(asked))))


def test_the_work_is_linear_even_when_every_chord_needs_three_hands(monkeypatch):
    steps, cost = [], sticking._Habits.cost
    monkeypatch.setattr(sticking._Habits, "cost", lambda *step: steps.append(None) or cost(*step))

    def work(chords):
        steps.clear()
        plan([note(0.1 * n, pitch) for n in range(chords) for pitch in (SNARE, HAT, TOM3)])
        return len(steps)

    assert work(300) < 11 * work(30)


def real_scores(shared, pattern):
    scores = [read_score(path) for path in sorted((shared / "data/drums").glob(pattern))]
    assert scores
    return scores


def test_the_rudiments_keep_every_written_hand(shared):
    for score in real_scores(shared, "rudiments/*.csv"):
        assert [fate.limb for fate in plan_score(score, kit()).notes] == [note.limb for note in score.notes]


def test_real_fills_get_their_written_hands(shared):
    same = []
    for score in real_scores(shared, "fills/*.csv"):
        bare = replace(score, notes=[msgspec.structs.replace(note, limb=None) for note in score.notes])
        fates = plan_score(bare, kit()).notes
        same += [note.limb == fate.limb for note, fate in zip(score.notes, fates, strict=True) if note.limb]
    assert sum(same) / len(same) >= 0.85


def test_nearly_all_of_real_playing_is_kept(shared):
    found = [
        s for score in real_scores(shared, "performances/*.mid") for s in statuses(plan_score(score, kit()))
    ]
    assert 2 * found.count("played") / (found.count("played") + len(found) - found.count("merged")) > 0.99
