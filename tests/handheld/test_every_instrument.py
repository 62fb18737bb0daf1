"""What every instrument that follows a hand must obey. A new one inherits these with its bundled scene."""

import pickle
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from glb_reader import Glb, faults
from handling import DRY, dots_m, played, rms

import busk
from busk.core.path import POSITION, HandPath, excerpt
from busk.engine.follow import follow
from busk.export.glb import glb_bytes
from busk.instruments.handheld import HANDHELD, handheld_kind
from busk.scene.load import bundled_scenes, load_scene, parse_scene
from busk.scene.save import scene_toml
from busk.score.path_table import read_path
from busk.score.read import EXAMPLES

pytestmark = pytest.mark.parametrize("kind", sorted(HANDHELD.keys() & bundled_scenes()))
OPENING_S = {"balls": 3.0}  # of the example: long enough to have sounded


@cache
def opening(kind, block_frames=10, tail_s=2.0):
    instrument, end_s = handheld_kind(kind)(), OPENING_S.get(kind, 1.0)
    columns = instrument.columns()
    keys = read_path((EXAMPLES / f"{kind}.csv").read_text(), columns, kind).keys
    path = HandPath.through(
        columns, {c.name: excerpt(c, keys[c.name], 0, end_s) for c in columns if c.name in keys}
    )
    return follow(kind, instrument, path, DRY, round(1000 * (end_s + tail_s)), block_frames=block_frames)


def test_its_columns_start_with_the_hand_and_rest_within_their_ranges(kind):
    columns = handheld_kind(kind)().columns()
    assert tuple(column.name for column in columns[:3]) == POSITION
    assert all(column.low <= column.rest <= column.high for column in columns)


def test_it_is_silent_at_rest(kind):
    assert abs(played(handheld_kind(kind)(), 0.3).audio).max() < 1e-3


def test_its_recording_can_be_pickled(kind):
    again = pickle.loads(pickle.dumps(opening(kind)))
    assert np.array_equal(again.audio, opening(kind).audio)
    assert [tool.name for tool in again.handling.look.tools] == [
        t.name for t in opening(kind).handling.look.tools
    ]


def test_its_example_is_heard_and_felt_and_does_not_clip(kind):
    recording = opening(kind)
    assert 0.02 < abs(recording.audio).max() < 0.97
    assert 0.01 < np.ptp(recording.handling.force_n, axis=0).max() < 200


def test_it_dies_away_once_the_hand_is_still(kind):
    levels = [rms(part) for part in np.array_split(opening(kind).audio, 10)]
    assert levels[-1] < max(levels) / 5


def test_the_size_of_a_block_changes_nothing(kind):
    usual, other = opening(kind), opening(kind, block_frames=3, tail_s=0.1)
    n_ticks = len(other.handling.force_n) - 50  # before the fade
    np.testing.assert_array_equal(other.audio[: 48 * n_ticks], usual.audio[: 48 * n_ticks])
    np.testing.assert_array_equal(other.handling.force_n[:n_ticks], usual.handling.force_n[:n_ticks])
    np.testing.assert_array_equal(dots_m(other)[:-1], dots_m(usual)[: len(dots_m(other)) - 1])


def test_it_is_drawn_moving_as_valid_gltf(kind, tmp_path):
    data = glb_bytes(opening(kind))
    assert faults(data, tmp_path) == []
    assert np.ptp(dots_m(opening(kind)), axis=0).max() > 0.001
    assert len(set(Glb(data).names)) == len(Glb(data).names)


def test_its_scene_survives_saving(kind):
    scene = load_scene(kind, {f"{kind}.gain_db": -3})
    assert replace(parse_scene(scene_toml(scene), "my.toml"), name=kind) == scene


def test_it_cannot_share_a_scene_with_a_drum(kind):
    with pytest.raises(busk.BuskError, match="cannot share a scene with snare"):
        parse_scene(scene_toml(load_scene(kind)) + '[pieces.snare]\nkind = "snare"', "my.toml")
