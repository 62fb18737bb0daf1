import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plans import CRASH, HAT, KICK, PEDAL, RIDE, SNARE, note, plan, sides, statuses, strokes


@pytest.mark.parametrize(
    ("notes", "expected"),
    [
        ([note(0, SNARE, 13), note(0.008, SNARE, 43)], ["merged", "played"]),
        ([note(0, SNARE, 100), note(0.025, SNARE, 30)], ["played", "merged"]),
        ([note(0, SNARE, 100), note(0.031, SNARE, 30)], ["played", "played"]),
        ([note(0, SNARE, 80), note(0, 39, 80)], ["played", "merged"]),
        ([note(0, KICK, 100), note(0.07, KICK, 40)], ["played", "merged"]),
        ([note(0, KICK, 100), note(0.07, KICK, 95)], ["played", "played"]),
        ([note(0, KICK, 100), note(0.081, KICK, 40)], ["played", "played"]),
        ([note(0, SNARE, 99), note(0.025, SNARE, 60), note(0.05, SNARE, 40)], ["played", "merged", "played"]),
        ([note(0, SNARE, 13, limb="LH"), note(0.008, SNARE, 43)], ["played", "played"]),
        ([note(0, SNARE, limb="LH"), note(0, SNARE, limb="RH")], ["played", "played"]),
        ([note(0, SNARE, limb="LH"), note(0, SNARE, limb="LH")], ["played", "merged"]),
    ],
)
def test_triggers_and_unisons_merge_and_real_strokes_do_not(notes, expected):
    assert statuses(plan(notes)) == expected


def test_a_flam_is_played_by_a_free_hand_and_merged_without_one():
    flam = [note(0, SNARE, 40), note(0.025, SNARE, 100)]
    assert sides(plan(flam)) in ("LR", "RL")
    assert statuses(plan([*flam, note(0.025, RIDE)])) == ["merged", "played", "played"]


def test_the_window_is_in_the_scores_time_at_any_speed():
    assert "merged" not in statuses(plan([note(0, SNARE, 100), note(0.04, SNARE, 30)], speed=4))


def test_a_choke_on_a_merged_note_still_stops_the_cymbal():
    echoed = plan([note(0, CRASH, 100), note(0.01, CRASH, 20, choke_s=0.5)])
    assert [stroke.kind for stroke in strokes(echoed)] == ["hit", "choke"]


NOTES = st.builds(
    note,
    st.floats(0, 0.3),
    st.sampled_from([KICK, SNARE, HAT, PEDAL, RIDE, 71]),
    st.integers(1, 127),
    limb=st.sampled_from([None, None, None, "RH", "LF"]),
)


@settings(max_examples=60)
@given(st.lists(NOTES, max_size=25))
def test_every_note_is_struck_once_or_rightly_merged_or_explained(notes):
    result = plan(notes)
    rows = list(zip(result.score.notes, result.notes, strict=True))
    struck = sorted(stroke.note for stroke in strokes(result) if stroke.note is not None)
    assert struck == [index for index, (_, fate) in enumerate(rows) if fate.status == "played"]
    for own, fate in rows:
        assert fate.reason if fate.status != "played" else fate.limb == (own.limb or fate.limb or "none")
        if fate.status == "merged":
            cover, its_fate = rows[fate.merged_into]
            window_s = 0 if own.limb else 0.08 if own.pitch == KICK else 0.03
            assert (its_fate.status, its_fate.target) == ("played", fate.target)
            assert cover.velocity >= own.velocity
            assert abs(cover.time_s - own.time_s) <= window_s + 1e-6
