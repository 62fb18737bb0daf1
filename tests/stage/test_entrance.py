"""Objects on the stage, and players who walk among them."""

import numpy as np
import pytest
from glb_reader import Glb, faults
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation
from walking import on_foot_s, paths_m, slides_m

import busk
from busk.body.physique import Physique
from busk.body.walking import footsteps
from busk.body.walking.gait import walking
from busk.body.walking.posture import Body, turning
from busk.export.glb import glb_bytes
from busk.scene.load import parse_scene
from busk.scene.save import scene_toml

SNARE = 'version = 1\n[pieces.snare]\nkind = "snare"\nposition_m = [0, 0.55, 0.7]\n'
PROPS = """
[objects.cart]
kind = "box"
position_m = [2, 0, 0]
path = [0, 0, 0, 0, 0,  2, 1, 0, 0, 90]
[objects.globe]
kind = "ball"
on = "cart"
position_m = [0.1, 0, 0.3]
spin_deg_per_s = 30
[objects.tick]
kind = "metronome"
on = "snare"
bpm = 150
wound_s = 2
"""


def glb_of(take):
    return Glb(glb_bytes(take._recording))


@pytest.fixture(scope="module")
def trio(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trio")
    (folder / "song.csv").write_text(
        "time_s,duration_s,pitch,part\n0,0.1,38,Drums\n0.5,0.1,36,Drums\n0,0.5,60,Piano\n0.5,0.5,50,Cello\n"
    )
    take = busk.play(folder / "song.csv", "band", entrance=True)
    data = glb_bytes(take._recording)
    return take, Glb(data), data, folder


class TestEntrance:
    def test_sound_animation_and_notes_share_one_clock(self, trio):
        take, glb, *_ = trio
        start_s = take.report["music_starts_s"]
        assert start_s == pytest.approx(take.report["lead_in_s"]) and start_s > 15
        assert all(abs(row.contact_time_s - row.time_s) < 0.03 for row in take.notes)
        assert np.argmax(abs(take.audio).max(axis=1) > 0.01) / 48000 == pytest.approx(start_s, abs=0.03)
        (hit,) = (row for row in take.notes if row.pitch == 38)
        tip_m, target_m = (
            glb.position_m(f"drummer_{name}", start_s + hit.contact_time_s)
            for name in (f"tip_{hit.limb}", f"target_{hit.target}")
        )
        assert np.linalg.norm(tip_m - target_m) < 0.02

    def test_planted_feet_do_not_slide(self, trio):
        take, glb, *_ = trio
        for player in take.report["players"]:
            for span_s in on_foot_s(take, player):
                for bone in "toes", "foot":
                    slides = slides_m(glb, f"{player}_", *span_s, bone)
                    assert len(slides) > 20 and max(slides) < 0.02

    def test_nobody_jumps_or_walks_through_another_or_through_a_drum(self, trio):
        take, glb, *_ = trio
        time_s = np.arange(0, take.report["duration_s"], 0.02)
        drawn = [node["name"] for node in glb.json["nodes"] if "mesh" in node]
        solid = [name for name in drawn if "_body_" in name or name.endswith("piece_piano")]
        tree = KDTree(np.concatenate([glb.points_m(name, 0)[:, :2] for name in solid]))
        ways_m = [paths_m(glb, f"{player}_pelvis", time_s)[:, :2] for player in take.report["players"]]
        for n, player in enumerate(take.report["players"]):
            assert tree.query(ways_m[n])[0].min() > 0.18
            assert np.hypot(*(ways_m[n] - ways_m[n - 1]).T).min() > 0.42
            assert np.hypot(*(ways_m[n][0] - ways_m[n][-1])) < 0.05  # they are back in the wings
            for bone in "head", "hand_R", "forearm_L", "shin_L":
                steps_m = np.diff(paths_m(glb, f"{player}_{bone}", time_s), axis=0)
                assert np.linalg.norm(steps_m, axis=1).max() < 0.02 * 4.5

    def test_a_book_goes_by_hand_from_the_shelf_to_the_stand_and_back(self, trio):
        take, glb, *_ = trio
        time_s = np.arange(0, take.report["duration_s"], 0.1)
        book_m, hand_m = (paths_m(glb, name, time_s) for name in ("object_cellist_book", "cellist_hand_R"))
        is_moving = np.linalg.norm(np.diff(book_m, axis=0, append=book_m[-1:]), axis=1) > 0.005
        assert np.linalg.norm(book_m - hand_m, axis=1)[is_moving].max() < 0.5
        playing_m = glb.position_m("object_cellist_book", take.report["music_starts_s"])
        assert np.hypot(*(playing_m - glb.position_m("object_cellist_stand", 0))[:2]) < 0.15
        assert np.allclose(book_m[0], book_m[-1], atol=1e-3)

    def test_the_pianist_lifts_the_lid_by_hand_and_shuts_it_again(self, trio):
        take, glb, *_ = trio
        (lift_s,) = (
            e["time_s"] for e in take.report["minds"]["pianist"]["log"] if e["what"] == "opens piano_lid"
        )

        def edge_m(time_s):
            return (glb.matrix("leaf_piano_lid", time_s) @ [1.47, 0, -0.66, 1])[:3]

        shut_m, open_m = edge_m(0)[2], edge_m(take.report["music_starts_s"])[2]
        assert open_m - shut_m > 0.8 and edge_m(take.report["duration_s"])[2] == pytest.approx(
            shut_m, abs=0.01
        )
        for time_s in lift_s + np.linspace(1, 2, 5):
            assert np.linalg.norm(edge_m(time_s) - glb.position_m("pianist_middle1_L", time_s)) < 0.1

    def test_the_glb_is_valid_and_a_take_keeps_the_show(self, trio):
        take, glb, data, folder = trio
        assert {"object_stage", "object_door", "object_curtain"} <= set(glb.names)
        assert faults(data, folder) == []
        take.save(folder / "x.take")
        assert busk.play(folder / "x.take")._recording.show.script == take._recording.show.script

    @pytest.mark.filterwarnings("error::RuntimeWarning")
    @settings(max_examples=25)
    @example([(1e-310, 1.0)], 1e-310, 1.7)
    @given(
        st.lists(st.tuples(st.floats(-2, 2), st.floats(-2, 2)), min_size=1, max_size=3),
        st.floats(-4, 4),
        st.floats(1.5, 2.05),
    )
    def test_any_body_on_any_route_keeps_its_feet_within_reach(self, corners_m, heading_rad, height_m):
        body = Body(Physique(height_m=height_m, lengths_m={}, masses_kg={}).skeleton)
        route_m = np.array([(0, 0), *corners_m])
        marks, side = footsteps.along(route_m, 0.0, heading_rad, footsteps.leg_m(body.skeleton))
        assert np.allclose(marks[-1, :2], route_m[-1], atol=1e-5) and len(marks) < 120
        assert footsteps.wrapped(marks[-1, 3] - heading_rad) == pytest.approx(0, abs=1e-5)
        posture = walking(body, marks, side, 16 * len(marks))
        bones = body.solve(posture)
        for foot in "RL":
            assert abs(body.pose(bones, f"foot_{foot}").position_m - posture[f"{foot}F at"]).max() < 0.002
        again = body.solve(body.posture_of(bones))
        assert abs(body.pose(again, "shin_R").position_m - body.pose(bones, "shin_R").position_m).max() < 0.01

    def test_a_turning_is_scipy_s_alignment(self):
        pairs = np.random.default_rng(0).normal(size=(4, 30, 3))
        pairs[0, 0], pairs[2, 1] = (0, 0, 1), (0, 0, -1)
        for found, (a, b, c, d) in zip(turning(*pairs), pairs.swapaxes(0, 1), strict=True):
            wanted, _ = Rotation.align_vectors([c, d], [a, b], weights=[np.inf, 1])
            assert (wanted.inv() * Rotation.from_quat(found)).magnitude() < 1e-6


class TestObjects:
    def test_a_metronome_runs_by_itself_until_its_spring_is_spent_and_parts_follow_their_whole(
        self, tmp_path
    ):
        (tmp_path / "scene.toml").write_text(SNARE + PROPS + "[listener]\nroom = 0\n")
        (tmp_path / "x.csv").write_text("time_s,pitch\n0,38\n")
        take = busk.play(tmp_path / "x.csv", tmp_path / "scene.toml", stems=True)
        level = abs(np.asarray(take.stems["tick"])).max(axis=1)
        loud = np.flatnonzero(level > 0.25 * level.max())
        ticks_s = loud[np.diff(loud, prepend=-(10**6)) > 4800] / 48000
        assert ticks_s == pytest.approx([0.2, 0.6, 1.0, 1.4, 1.8], abs=0.006)
        assert 0.02 < level.max() < 0.5
        glb = glb_of(take)
        leans = [glb.matrix("pendulum_tick", time_s)[2, 0] for time_s in (1.0, 1.2, 1.6, 3.2)]
        assert abs(leans[0]) < 0.01 and leans[1] == pytest.approx(-leans[2], abs=0.01)
        assert 0.1 < abs(leans[3]) < 0.7 * abs(leans[1])
        assert glb.position_m("object_globe", 2.5) == pytest.approx([3, 0.1, 0.3], abs=0.002)

    def test_with_no_contact_there_is_no_tick(self, monkeypatch):
        from busk.engine import clockwork
        from busk.scene.objects import Metronome
        from busk.scene.show import Script

        script = Script(objects={"tick": Metronome()}, beats_s={"tick": (0.1, 0.3)}, duration_s=1)
        whole, sliced = (clockwork.Clockwork("tick", script, 0) for _ in range(2))
        sound = whole.advance(700)
        assert np.array_equal(sound, np.concatenate([sliced.advance(7) for _ in range(100)])) and sound.any()
        monkeypatch.setattr(clockwork, "DROP_M", 1e4)
        far = clockwork.Clockwork("tick", script, 0)
        far._ticks = whole._ticks
        assert not far.advance(700).any()

    def test_a_player_lifts_a_chest_s_lid_to_get_the_book(self, tmp_path):
        chest = '[objects.chest]\nkind = "box"\nposition_m = [2, -1, 0]\nsize_m = [0.5, 0.35, 0.7]\n'
        chest += '[objects.lid]\nkind = "lid"\non = "chest"\nposition_m = [0, 0.175, 0.7]\n'
        chest += '[objects.book]\nkind = "scorebook"\non = "chest"\nposition_m = [0, -0.05, 0.38]\n'
        (tmp_path / "scene.toml").write_text(SNARE + chest)
        take = busk.play(on=tmp_path / "scene.toml", to_s=0.5, entrance=True, motion="kinematic")
        log = [each["what"] for each in take.report["minds"]["drummer"]["log"]]
        assert log[2:4] == ["opens lid", "takes book"] and log[-3:] == [
            "puts back book",
            "shuts lid",
            "has left",
        ]
        glb = glb_of(take)
        heights_m = [glb.points_m("leaf_lid", time_s)[:, 2].max() for time_s in (0, take.report["lead_in_s"])]
        assert heights_m == pytest.approx([0.72, 1.05], abs=0.01)

    def test_in_place_a_band_has_a_stage_and_a_soloist_has_nothing_new(self, trio):
        band = busk.play(trio[3] / "song.csv", "band", motion="kinematic")
        assert [name for name in glb_of(band).names if name.startswith("object_")] == [
            "object_stage",
            "object_curtain",
        ]
        assert busk.play(to_s=0.1, motion="kinematic")._recording.show is None

    def test_objects_are_saved_set_and_made_by_set(self):
        changes = {"cart.color": "#112233", "book.kind": "scorebook", "avatar.claims": "snare"}
        scene = parse_scene(SNARE + PROPS, "x", changes)
        assert scene.objects["cart"].color == "#112233" and scene.objects["book"].portable
        assert parse_scene(scene_toml(scene), "x") == scene

    @pytest.mark.parametrize(
        ("key", "value", "fault"),
        [
            ("cart.on", "globe", "makes a circle"),
            ("cart.on", "snar", 'Did you mean "snare"'),
            ("cart.color", "red", "a colour such as"),
            ("cart.path", "0,1,2", "five for each key"),
            ("globe.portable", "true", "moves by itself"),
            ("new.kind", "chair", "Choose from: group"),
            ("avatar.claims", "piano", "which is not here"),
        ],
    )
    def test_a_faulty_object_is_refused(self, key, value, fault):
        with pytest.raises(busk.BuskError, match=fault):
            parse_scene(SNARE + PROPS, "x", {key: value})
