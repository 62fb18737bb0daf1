from dataclasses import replace

import pytest
from plans import note, plan, run, score_of, statuses

from busk.playing.planner import plan_score
from busk.playing.sticking.drum_maps import DRUM_MAPS, detect_drum_map
from busk.scene.layout import lay_out
from busk.scene.load import load_scene, parse_scene
from busk.score.score import Controller

SWEEP = Controller(time_s=[0.0, 0.1, 0.2, 0.3, 0.4], value=[0, 20, 40, 60, 90])


def targets(result):
    return [fate.target for fate in result.notes]


def plan_without(pitches, *gone):
    scene = load_scene("kit")
    scene = replace(scene, pieces={name: piece for name, piece in scene.pieces.items() if name not in gone})
    return plan_score(score_of(run(pitches, 1.0)), lay_out(scene), drum_map="gm")


@pytest.mark.parametrize(
    ("score", "expected"),
    [
        (score_of(run([36, 42, 38, 55], 1.0)), "gm"),
        (score_of(run([36, 22, 38, 55], 1.0)), "roland"),
        (score_of(run([36, 42, 38, 55], 1.0), hihat_controller=SWEEP), "roland"),
        (score_of(run([36, 42], 1.0), hihat_controller=Controller(time_s=[0.0], value=[0])), "gm"),
        (score_of(run([38, 43, 58], 1.0)), "roland"),
        (score_of([*run([38, 43, 58], 1.0), note(0, 60, map="pitched")]), "gm"),
        (score_of(run([35, 26, 54, 69], 1.0)), "gm"),
    ],
)
def test_the_notes_and_the_pedal_tell_the_maps_apart(score, expected):
    assert detect_drum_map(score) == expected


def test_one_number_means_different_things_in_the_two_maps():
    notes = run([40, 50, 55, 52, 59, 22, 58], 1.0)
    gm = ["snare_center", "tom1_center", "splash_edge", "china_edge", "ride_bow", "", ""]
    roland = ["snare_rim", "tom1_rim", "crash1_edge", "crash2_edge", "ride_edge", "hihat_edge", "tom3_rim"]
    assert [targets(plan(notes, drum_map=name)) for name in ("gm", "roland")] == [gm, roland]


@pytest.mark.parametrize("drum_map", DRUM_MAPS)
def test_no_note_vanishes(drum_map):
    result = plan(run(range(128), 1.0), drum_map=drum_map)
    assert set(statuses(result)) == {"played", "unmapped"}
    assert all(fate.reason for fate in result.notes if fate.status == "unmapped")


def test_toms_go_by_size_and_not_by_name():
    result = plan(run([50, 48, 47, 45, 43, 41], 1.0), "tom1.diameter_m=0.45")
    assert [target[:4] for target in targets(result)] == ["tom2"] * 2 + ["tom3"] * 2 + ["tom1"] * 2


def test_a_missing_piece_goes_to_the_nearest_and_says_so():
    result = plan_without([55, 56, 47, 54], "splash", "cowbell", "tom2")
    assert targets(result) == ["crash1_edge", "ride_bell", "tom1_center", "hihat_bow"]
    assert result.notes[0].reason == "the kit has no splash, and crash1 is nearest"


def test_a_pedal_note_has_no_stand_in():
    assert statuses(plan_without([44, 42], "hihat")) == ["unmapped", "played"]


def test_a_hit_point_can_claim_any_note():
    result = plan(run([71, 38], 1.0), "tom3.hit_points.side.at=0.5,0", "tom3.hit_points.side.notes=38,71")
    assert targets(result) == ["tom3_side"] * 2


def test_a_written_stroke_moves_the_note_on_its_piece():
    words = [(38, "cross"), (38, "rimshot"), (51, "bell"), (42, "edge"), (48, "bell")]
    result = plan(
        [
            note(index, pitch, 90, word, limb="LH" if pitch == 38 else None)
            for index, (pitch, word) in enumerate(words)
        ]
    )
    assert targets(result) == ["snare_cross", "snare_rim", "ride_bell", "hihat_edge", "tom1_center"]
    assert result.notes[-1].reason == '"bell" does not apply to tom1'


def test_a_pitched_note_is_unmapped():
    fate = plan([note(0, 38, map="pitched")]).notes[0]
    assert (fate.status, "pitched" in fate.reason) == ("unmapped", True)


def test_each_player_takes_their_part_and_the_first_takes_the_rest():
    text = """
        version = 1
        players = { ann = {}, bob = { part = "Second", position_m = [2, 0, 0] } }
        pieces.a = { kind = "snare", position_m = [0, 0.48, 0.72] }
        pieces.b = { kind = "snare", position_m = [0, 0.48, 0.72], player = "bob" }
    """
    notes = [note(0, 38, part="second"), note(0, 38, part="other")]
    result = plan_score(score_of(notes), lay_out(parse_scene(text, "duo.toml")))
    assert [(fate.player, fate.target) for fate in result.notes] == [("bob", "b_center"), ("ann", "a_center")]
