"""What players know, notice and decide."""

import json

import numpy as np
import pytest
from patching import Patch

import busk
from busk.api.live.session import Options, place_scene
from busk.api.opening.request import Request
from busk.api.performing.minds import Minded
from busk.playing.minds import skills
from busk.playing.minds.memory import Volatile
from busk.scene.load import parse_scene
from busk.scene.save import scene_toml

SNARE = """version = 1
[players.ann]
[pieces.snare]
kind = "snare"
position_m = [0, 0.55, 0.7]
"""
PIANO = 'version = 1\n[players.ann]\n[players.bob]\nwants = "piano"\n[pieces.piano]\nkind = "piano"\n'
SPARE = "[players.spare]\nabsent = true\nposition_m = [5, 0, 0]\n"
SPARE += '[pieces.other]\nkind = "snare"\nplayer = "spare"\nposition_m = [0, 0.55, 0.7]\n'


@pytest.fixture
def files(tmp_path):
    def write(scene, pitch=38, n_notes=12):
        rows = "".join(f"{0.25 * n},{pitch},80\n" for n in range(n_notes))
        (tmp_path / "notes.csv").write_text("time_s,pitch,velocity\n" + rows)
        (tmp_path / "scene.toml").write_text(scene)
        return tmp_path / "notes.csv", tmp_path / "scene.toml"

    return write


@pytest.fixture
def registry(monkeypatch):
    monkeypatch.setattr(skills, "_KNOWN", dict(skills._KNOWN))


def minded(source, on, entrance=True, **overrides):
    changes = {key.replace("__", "."): value for key, value in overrides.items()}
    request = Request(source=source, on=on, from_s=0, to_s=None, speed=1, drum_map=None, overrides=changes)
    return Minded(request, request.open(), entrance=entrance)


def told(mind):
    return [what for _, what in mind.log]


def looseness(take):
    played = [row for row in take.notes if row.status == "played"]
    assert len(played) == len(take.notes)
    speeds_m_s = [row.contact_speed_m_s for row in played]
    return np.std([row.contact_time_s - row.time_s for row in played]), np.std(speeds_m_s) / np.mean(
        speeds_m_s
    )


class TestClaims:
    def test_of_two_who_want_one_piano_the_first_plays_and_the_other_says_why_not(self, files):
        show = minded(*files(PIANO, 60, 2), ann__arrives_s=4, ann__patience_s=3)
        assert show.minds["ann"].gave_up == "found no free piano: piano is taken by bob"
        assert list(show.prepared.scene.players) == ["bob"]
        assert {(fate.player, fate.status) for fate in show.prepared.plan.notes} == {("bob", "played")}
        assert told(show.minds["ann"])[-1] == "has left"
        assert parse_scene(scene_toml(show.prepared.scene), "x").visitors.keys() == {"ann"}

    def test_in_place_the_owner_keeps_it_and_the_other_s_notes_get_the_reason(self, files):
        source, on = files(PIANO)
        source.write_text("time_s,pitch,part\n0,60,tune\n0,40,bass\n")
        plan = busk.plan(source, on, overrides={"bob.part": "bass"})
        reasons = {row.part: row.reason for row in plan.notes if row.status != "played"}
        assert reasons == {"bass": "bob found no free piano: piano is taken by ann"}

    def test_one_who_finds_theirs_taken_tries_another_of_the_kind(self, files):
        scene = SNARE + SPARE + '[players.bob]\nwants = "snare"\n'
        show = minded(*files(scene), ann__arrives_s=2)
        assert told(show.minds["ann"])[:2] == ["finds snare taken by bob", "claims other"]
        assert {each.name: list(each.pieces) for each in show.prepared.stations} == {
            "bob": ["snare"],
            "ann": ["other"],
        }

    def test_a_piece_that_is_not_claimable_waits_for_its_owner(self, files):
        plan = busk.plan(*files(PIANO, 60, 1), overrides={"piano.claimable": False, "ann.absent": True})
        assert "no piano that may be claimed" in plan.report["minds"]["bob"]["gave_up"]

    def test_the_avatar_s_claim_keeps_a_player_away(self, files):
        plan = busk.plan(*files(SNARE + '[avatar]\nclaims = "snare"\n'))
        assert {row.reason for row in plan.notes} == {"ann found no free snare: snare is taken by the avatar"}

    def test_the_avatar_is_the_live_cursor_and_claims_the_instrument(self, files):
        _, on = files(SNARE + '[avatar]\nclaims = "snare"\nradius_m = 0.03\ncolor = "#ff0000"\n')
        patch = Patch()
        place_scene(patch.session, Options(scene=str(on)))
        assert patch.get("/world/cursor/radius") == pytest.approx(0.03)
        assert list(patch.get("/world/cursor/color")) == [1, 0, 0]
        assert "taken by the avatar" in patch.refusal("/world/scene/note 38 90")
        assert patch.get("/world/scene/claimed") == 1
        assert not patch.send("/world/scene/release; /world/scene/note 38 90").heard("/error")
        assert patch.get("/world/scene/claimed") == 0
        assert patch.send("/world/scene/claim").session.stage.instruments.held == "scene"


class TestSeeking:
    def test_a_player_searches_beyond_sight(self, files):
        far = SNARE + '[objects.door]\nkind = "door"\nposition_m = [0, -7, 0]\nturn_deg = 180\n'
        ann = minded(*files(far), ann__sight_m=2).minds["ann"]
        assert not ann.gave_up
        assert told(ann).index("searches for snare") < told(ann).index("claims snare")
        assert "goes back to where ann_book was" in told(ann)
        forgetful = minded(*files(far), ann__sight_m=2, ann__memory_s=1, ann__patience_s=90).minds["ann"]
        assert told(forgetful).index("forgets where ann_book is") < told(forgetful).index(
            "searches for scorebook"
        )
        assert "in time" in minded(*files(far), ann__sight_m=2, ann__patience_s=1).minds["ann"].gave_up

    def test_a_memory_expires_unless_it_is_refreshed(self):
        memory = Volatile(lasts_s=10)
        memory.note("book", "on the shelf", 0)
        memory.note("piano", "at the back", 0)
        memory.note("piano", "at the back", 8)
        assert (memory.expire(10), memory.expire(11)) == ([], ["book"])
        assert (memory.get("book"), memory.get("piano")) == (None, "at the back")

    def test_with_a_missing_scorebook_nothing_is_played_and_each_note_says_why(self, files, tmp_path):
        take = busk.play(*files(SNARE), entrance=True, overrides={"ann.book": "sonata", "ann.patience_s": 2})
        assert {(row.status, row.reason) for row in take.notes} == {
            ("unplayable", 'ann found no scorebook "sonata": it is not in the scene')
        }
        assert abs(take.audio).max() < 1e-6
        take.save(tmp_path / "x.glb")

    def test_a_book_that_is_walled_in_is_given_up(self, files):
        scene = SNARE + '[objects.crate]\nkind = "box"\nposition_m = [4, 0, 0]\nsize_m = [2, 2, 1]\n'
        scene += '[objects.book]\nkind = "scorebook"\non = "crate"\nposition_m = [0, 0, 1]\n'
        assert "found no way to book" in minded(*files(scene)).minds["ann"].gave_up

    def test_change_the_book_and_the_music_changes(self, files, tmp_path):
        _, on = files(SNARE + '[objects.book]\nkind = "scorebook"\nfile = "notes.csv"\n')
        (tmp_path / "other.csv").write_text("time_s,pitch\n0,37\n")
        assert len(busk.plan(on=on).notes) == 12
        other = busk.plan(on=on, overrides={"book.file": str(tmp_path / "other.csv")})
        assert [row.pitch for row in other.notes] == [37]


class TestSkills:
    def test_a_skill_improves_with_practice_is_remembered_and_fades(self, files, tmp_path):
        source, on = files(SNARE, n_notes=24)
        exact, novice, again = (
            busk.play(source, on, overrides={"ann.skills.playing": level}) for level in (1, 0.1, 0.1)
        )
        assert np.array_equal(novice.audio, again.audio) and "minds" not in exact.report
        assert looseness(exact)[0] < 0.003 < 0.015 < looseness(novice)[0]
        assert looseness(novice)[1] > 3 * looseness(exact)[1]
        busk.play(source, on, overrides={"ann.skills.playing": 0.1, "ann.practice_h": 30}).save(
            kept := tmp_path / "ann.mind"
        )
        saved = json.loads(kept.read_text())
        assert saved["version"] == 1
        assert 1 - 0.9 * np.exp(-1.5) < saved["players"]["ann"]["skills"]["playing"] < 0.8
        later = busk.play(source, on, overrides={"ann.memory": str(kept)})
        assert looseness(later)[0] < 0.4 * looseness(novice)[0]
        rusty = minded(source, on, ann__memory=str(kept), ann__days_away=365).minds["ann"]
        assert rusty.levels["playing"] == pytest.approx(0.4, abs=0.001)
        assert rusty.is_by_heart and not any("book" in what for what in told(rusty))

    def test_playing_is_no_better_than_reading(self, files):
        assert minded(*files(SNARE), False, ann__skills__reading=0.3).minds["ann"].level("playing") == 0.3
        assert "requires reading" in minded(*files(SNARE), False, ann__skills__reading=0).minds["ann"].gave_up

    def test_a_user_s_skill_shapes_the_notes_if_its_object_is_fetched(self, files, registry):
        class Swing(busk.Skill):
            name, needs, requires = "swing", ("hat",), ("playing",)

            def shape(self, time_s, velocity, pitch, level, random):
                return time_s + level * 0.08 * (time_s % 0.5 > 0.2), velocity

        hat = '[objects.bowler]\nkind = "ball"\nis_a = "hat"\nportable = true\nposition_m = [2, -1, 0]\n'
        show = minded(*files(SNARE + hat), ann__skills__swing=0.5)
        assert [stroke.time_s for stroke in show.prepared.plan.strokes["ann"][:3]] == pytest.approx(
            [0, 0.29, 0.5]
        )
        assert told(show.minds["ann"]).index("takes bowler") < told(show.minds["ann"]).index("takes ann_book")
        bare = minded(*files(SNARE), False, ann__skills__swing=0.5).prepared
        assert bare.plan.strokes["ann"][1].time_s == 0.25
        assert "ann plays without swing: ann found no hat: the scene has none." in bare.remarks

    def test_a_skill_that_drops_notes_is_told_what_to_return(self, files, registry):
        class Lazy(busk.Skill):
            name = "lazy"

            def shape(self, time_s, velocity, *_):
                return time_s, velocity[:1]

        with pytest.raises(busk.BuskError, match=r"given 12 notes.*two arrays of that length"):
            busk.plan(*files(SNARE), overrides={"ann.skills.lazy": 1})

    def test_a_skill_comes_from_an_entry_point_and_its_faults_are_named(
        self, files, tmp_path, monkeypatch, registry
    ):
        (tmp_path / "tricks.py").write_text(
            "import busk\nclass Trick(busk.Skill):\n name = 'trick'\n def shape(self, *_): return 1 / 0\n"
        )
        (info := tmp_path / "tricks-1.dist-info").mkdir()
        (info / "METADATA").write_text("Name: tricks\nVersion: 1\n")
        (info / "entry_points.txt").write_text("[busk.skills]\ntrick = tricks:Trick\n")
        monkeypatch.syspath_prepend(tmp_path)
        with pytest.raises(busk.BuskError, match='"trick" raised ZeroDivisionError'):
            busk.plan(*files(SNARE), overrides={"ann.skills.trick": 1})
        with pytest.raises(
            busk.BuskError, match=r'ann\.skills: there is no skill "plaing"\. Did you mean "playing"'
        ):
            busk.plan(*files(SNARE), overrides={"ann.skills.plaing": 1})

    @pytest.mark.parametrize(
        ("text", "fault"),
        [
            ("{", "not a player's memory"),
            ('{"version": 2}', "version is 2"),
            ('{"version": 1, "players": {"ann": {"skills": {"playing": 7}}}}', "<= 1"),
            ('{"version": 1, "players": {"a": {}, "b": {}}}', 'no memory of "ann"'),
        ],
    )
    def test_a_faulty_memory_is_refused(self, files, tmp_path, text, fault):
        (tmp_path / "x.mind").write_text(text, encoding="utf-16")
        with pytest.raises(busk.BuskError, match=fault):
            busk.plan(*files(SNARE.replace("ann]", 'ann]\nmemory = "x.mind"')))
