import re
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import fields

from busk import BuskError
from busk.instruments import KINDS
from busk.instruments.percussion import KEYBOARDS
from busk.instruments.strings import STRUNG
from busk.scene.layout import lay_out
from busk.scene.load import load_scene, parse_scene
from busk.scene.save import scene_toml

SNARE = 'version = 1\n[pieces.snare]\nkind = "snare"\nposition_m = [0, 0.5, 0.7]\n'
UNPLACED = SNARE.partition("position_m")[0]


def parse(text):
    return parse_scene(text, "my.toml")


def test_one_drum_is_a_scene_with_a_drummer():
    assert list(parse(SNARE).players) == ["drummer"]


def test_a_scene_survives_saving():
    overrides = {
        "drummer.part": 'Jo\'s "kit"\\\x7f\n🥁',
        "snare.hit_points.côté.at": (0.1, 1 / 3),
        "ride.hit_points.bell.notes": "80,81",
        "listener.room": 0,
    }
    scene = load_scene("kit", overrides)
    assert replace(parse(scene_toml(scene)), name="kit") == scene


@pytest.mark.parametrize("kind", KINDS)
def test_every_parameter_of_every_kind_is_saved(kind):
    first = f'kind = "{"timpano" if kind == "timpano" else "snare"}"\nposition_m = [0, 0.8, 0.8]'
    if kind == "piano":  # a pianist plays nothing else
        first += '\nplayer = "two"\n[players.one]\n[players.two]\nposition_m = [3, 0, 0]'
    is_alone = kind in (*STRUNG, *KEYBOARDS, "shaker")
    rest = "[players.one]" if is_alone else f'on = "first"\n[pieces.first]\n{first}'
    scene = parse(f'version = 1\n[pieces.other]\nkind = "{kind}"\n{rest}')
    table = scene_toml(scene).partition("[pieces.other]")[2].partition("\n\n")[0]
    optional = {field.name for field in fields(KINDS[kind]) if field.default is None} | {
        "hit_points",
        "parameters",
    }
    assert (
        set(re.findall(r"(?m)^(\w+) =", table)) - {"kind"} == {f.name for f in fields(KINDS[kind])} - optional
    )
    assert parse(scene_toml(scene)) == scene


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_loads(tmp_path, encoding):
    (tmp_path / "my.toml").write_bytes(SNARE.replace("\n", "\r\n").encode(encoding))
    assert load_scene(tmp_path / "my.toml").pieces == parse(SNARE).pieces


def test_overrides_are_read_as_typed_or_as_values():
    typed = {"snare.position_m": "0.1, 0.3,7e-1", "kick.double_pedal": "False", "drummer.setup": "Left"}
    values = {
        "snare.position_m": np.array([0.1, 0.3, 0.7]),
        "kick.double_pedal": False,
        "drummer.setup": "left",
    }
    scene = load_scene("kit", typed)
    assert scene == load_scene("kit", values)
    assert (scene.pieces["snare"].position_m, scene.players["drummer"].setup) == ((0.1, 0.3, 0.7), "left")


def test_changing_a_usual_hit_point_keeps_its_other_keys():
    point = parse(f"{SNARE}hit_points.rim.notes = [40]").pieces["snare"].all_hit_points()["rim"]
    assert (point.notes, point.touch) == ((40,), "rimshot")


def test_moving_a_carrier_moves_what_it_carries():
    def place_m(x_m):
        scene = parse(f'{SNARE}on = "rack"\n[pieces.rack]\nkind = "stand"\nposition_m = [{x_m}, 0.5, 0.7]')
        return lay_out(scene)[0].pieces["snare"].pose.position_m

    np.testing.assert_allclose(place_m(0.3) - place_m(0.1), [0.2, 0, 0], atol=1e-12)


def stands(count):
    return "".join(
        f'[pieces.s{n}]\nkind = "stand"\non = "{f"s{n - 1}" if n else ""}"\n' for n in range(count)
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version = 1\n[pieces.snare", "not a TOML scene"),
        ("version = 1\nx = " + "[" * 5000, "nests too deeply"),
        (SNARE.replace("version = 1", ""), "version is missing"),
        (SNARE.replace("= 1", "= 2"), "version is 2.*upgrade"),
        ("version = 1", "nothing to play"),
        ("version = 1\npieces = 3", "pieces is 3. Make it a table"),
        (SNARE + "[piece.tom]", 'no key "piece". Did you mean "pieces"'),
        (SNARE + "[pieces.tom]", "tom.kind is missing"),
        (SNARE + '[pieces.a]\nkind = "tomm"', 'a.kind is "tomm". Did you mean "tom"'),
        (
            SNARE + "tension_n_per_mm = 1",
            'snare has no parameter "tension_n_per_mm". Did you mean "tension_n_per_m"',
        ),
        (SNARE + "tension_n_per_m = 1", r"snare.tension_n_per_m is 1\. Give a number from \d+ to \d+"),
        (SNARE + "tension_n_per_m = nan", "snare.tension_n_per_m is NaN"),
        (UNPLACED + "position_m = [0, inf, 0]", r"position_m is \[0, Infinity, 0\]"),
        (UNPLACED + "position_m = [0, 1]", "Give 3 numbers"),
        (SNARE + 'on = "rack"', 'snare.on is "rack", which is not here'),
        (SNARE + 'on = "a"\n[pieces.a]\nkind = "stand"\non = "snare"', "circle: snare on a on snare"),
        (SNARE + stands(103), "over 100 carriers"),
        (SNARE + 'player = "bob"', 'snare.player is "bob"'),
        (SNARE + "hit_points.far.at = [0.8, 0.8]", "far.at is .* off the piece"),
        (SNARE + 'hit_points.x.touch = "pedal"', "a pedal strikes its own point"),
        (SNARE + "hit_points.a.notes = [1]\nhit_points.b.notes = [1]", "snare_a and snare_b both have 1"),
        (SNARE + '[pieces.a]\nkind = "stand"\nhit_points.x = {}', "no surface"),
        (SNARE + '[pieces."a/b"]\nkind = "tom"', '"a/b" will not do as a name'),
        (SNARE + '[pieces.tip_RH]\nkind = "tom"', '"tip_RH" is kept'),
        (UNPLACED, r"snare has no position.*\[pieces.snare\].*position_m = "),
        (UNPLACED + 'on = "s0"\n' + stands(1), "snare has no position"),
        (SNARE + "[players.al]\n[players.bo]", r"al and bo sit on the same spot.*position_m = \[2.5, 0, 0"),
        (SNARE + "[players.snare]", "both a player and a piece"),
        (SNARE + 'hit_points.a_rim = {}\n[pieces.snare_a]\nkind = "tom"', 'both have a "snare_a_rim"'),
    ],
    ids=lambda value: value[-24:],
)
def test_a_fault_is_named_with_its_file_key_and_value(text, message):
    with pytest.raises(BuskError, match=rf"^my\.toml: .*{message}"):
        parse(text)


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("snair.tilt_deg", "3", 'Did you mean "snare"'),
        ("snare", "3", "NAME.PARAMETER=VALUE"),
        ("snare.tension", "3", 'Did you mean "tension_n_per_m"'),
        ("snare.tilt", "3", 'Did you mean "tilt_deg"'),
        ("snare.tension_n_per_m", "nan", 'is "nan"'),
        ("snare.tension_n_per_m", "3,000", 'is "3,000"'),
        ("drummer.setup", "sideways", 'Give "left" or'),
        ("kick.on", "tom1", "circle"),
    ],
)
def test_a_bad_override_is_blamed_on_the_flag(key, value, message):
    with pytest.raises(BuskError, match=f"^kit, with --set: .*{message}"):
        load_scene("kit", {key: value})


def test_an_unknown_scene_lists_the_known():
    with pytest.raises(BuskError, match=r'no scene "kitt"\. Did you mean "kit"'):
        load_scene("kitt")


WORDS = st.sampled_from(
    ["kind", "on", "position_m", "hit_points", "center", "at", "touch", "notes", "player"]
)
VALUES = st.recursive(
    st.floats()
    | st.integers()
    | st.booleans()
    | st.text(max_size=4)
    | st.sampled_from(["tom", "cross", "0,0"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=4,
)


@given(st.lists(WORDS, min_size=1, max_size=3), VALUES)
def test_any_value_gives_a_scene_or_a_busk_error(path, value):
    with suppress(BuskError):
        station = lay_out(parse_scene(SNARE, "my.toml", {".".join(["snare", *path]): value}))[0]
        assert all(np.isfinite(target.position_m).all() for target in station.targets.values())
