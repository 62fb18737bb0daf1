"""A model drawn moving, read back by the validator and by a reader that shares nothing with the writer."""

import base64
import io
import re

import numpy as np
import pytest
import soundfile
from drawn_models import PLUCK_M, membrane, string, thrown
from glb_reader import Glb, faults

from busk.engine import sketch
from busk.export.models.view import model_writers
from busk.export.stage import figures
from busk.export.stage.low_rank import low_rank
from busk.network.expression import named
from busk.network.simulation import Simulation


def writers(network, seconds=0.2):
    return model_writers(network, np.empty((0, 0)), round(seconds * network.rate_hz))


def drawn(network, seconds=0.2):
    glb = Glb(writers(network, seconds)[".glb"]())
    return glb, glb.json["nodes"][0]["extras"]["caption"]


@pytest.mark.parametrize("network", [string(), membrane(12), thrown(10)], ids=lambda network: network.name)
def test_the_validator_finds_no_error_and_no_warning(network, tmp_path):
    assert faults(writers(network)[".glb"](), tmp_path) == []


def test_a_string_is_drawn_where_it_was_at_the_scale_and_pace_that_the_caption_gives():
    network = string()
    glb, caption = drawn(network)
    slowdown, gain = (float(number.replace(",", "")) for number in re.findall(r"([\d,]+) times", caption))
    assert (
        0.05 < gain * PLUCK_M < 0.2 and 1 <= slowdown / 100 <= 4
    )  # its swing in metres; its period in seconds
    simulation, time_s = Simulation(network, keep_all=True), 0.7
    simulation.advance(round(time_s / slowdown * network.rate_hz))
    expected_m = gain * simulation.positions(network.figures[0].points[:, 2])
    masses_m = np.array([glb.position_m(f"wire_masses_{index}", time_s) for index in range(102)])
    np.testing.assert_allclose(masses_m[:, 2], expected_m, atol=0.002)
    gaps_m = np.linalg.norm(glb.points_m("wire", time_s)[::7, None] - masses_m, axis=2).min(axis=1)
    assert gaps_m.max() < 0.004


def test_slow_motion_starts_when_the_model_does():
    late = string(20)
    late.points = [point._replace(position_m=0.0) for point in late.points]
    late.points[5] = late.points[5]._replace(force_n=named("push"))
    late.inputs["push"] = 0.0
    inputs = (np.arange(9_600) == 4_800)[:, None] * 1.0
    caption = Glb(model_writers(late, inputs, 9_600)[".glb"]()).json["nodes"][0]["extras"]["caption"]
    assert 0.095 < float(re.search(r"from ([\d.]+) s", caption)[1]) <= 0.1


def test_thrown_balls_are_drawn_true_to_size_and_time():
    glb, caption = drawn(thrown(10), seconds=1)
    assert caption == ""
    for time_s in (0.1, 0.5, 0.93):
        assert glb.position_m("ball_9", time_s)[2] == pytest.approx(4 * time_s - 4 * time_s**2, abs=0.006)
    assert len(glb.json["meshes"]) == 1


def test_a_huge_model_is_thinned_and_says_so(monkeypatch):
    monkeypatch.setattr(sketch, "MOST_JOINED", 300)
    monkeypatch.setattr(sketch, "MOST_LONE", 50)
    monkeypatch.setattr(figures, "_MOST_KEYS", 300)
    glb, caption = drawn(membrane(38))
    assert re.search(r"All 1,600 points are simulated, and [12]\d\d are drawn", caption)
    corners_m = glb.triangles_m("skin", 0)
    assert np.cross(*np.diff(corners_m, axis=1).swapaxes(0, 1))[:, 2].sum() / 2 > 0.9  # with no holes
    assert re.search(r"and 50 are drawn.*up to [\d.]+ radii off", drawn(thrown(200), seconds=1)[1])


@pytest.mark.parametrize("n_dots", [20, 700])
def test_a_motion_of_three_shapes_takes_three_morph_targets(n_dots):
    random = np.random.default_rng(0)
    shot = 5 + (random.standard_normal((50, 3)) @ random.standard_normal((3, 3 * n_dots))).reshape(50, -1, 3)
    motion = low_rank(shot)
    assert (len(motion.shapes), abs(motion.weights).max()) == (3, 1)
    np.testing.assert_allclose(motion.mean + np.tensordot(motion.weights, motion.shapes, 1), shot, atol=1e-9)


def test_the_page_s_sound_is_at_its_true_pitch_and_lasts_as_long_as_the_slow_motion():
    page = b"".join(writers(string(), seconds=1)[".html"]())
    sound, rate_hz = soundfile.read(
        io.BytesIO(base64.b64decode(re.search(rb'"sound"[^>]*>([^<]*)', page)[1]))
    )
    assert (len(sound) / rate_hz, abs(np.fft.rfft(sound[:rate_hz])).argmax()) == (10, 100)
    assert abs(sound).max() == pytest.approx(0.5, abs=0.01)


def test_a_model_that_never_moves_is_still_drawn(tmp_path):
    still = string(5)
    still.points = [point._replace(position_m=0.0) for point in still.points]
    assert faults(writers(still)[".glb"](), tmp_path) == []
    assert drawn(still)[1].startswith("Nothing moves.")
