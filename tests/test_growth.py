"""Work that once grew with the square of the input. Each is counted, and none is timed."""

from collections import Counter

import numpy as np
import pytest
from made_up_captures import mallet, sheet

import busk
from busk.analysis import labels
from busk.capture import markers
from busk.capture.choice import MalletChoice, find_mallets
from busk.capture.mallet import MalletPath
from busk.playing import resting
from busk.playing.percussion.damper import pedalling
from busk.playing.plan import Stroke
from busk.playing.timpani import recorded, tracing
from busk.scene.layout import lay_out
from busk.scene.load import load_scene
from busk.score.score import Controller, Note, Score


@pytest.fixture
def growth(monkeypatch):
    """How many times as much a function is given when the input is ten times as large."""

    def measure(owner, name, amount, run, size):
        real, totals = getattr(owner, name), Counter()

        def counted(*arguments, **options):
            totals[now] += amount(*arguments, **options)
            return real(*arguments, **options)

        monkeypatch.setattr(owner, name, counted)
        for now in (size, 10 * size):
            run(now)
        return totals[10 * size] / totals[size]

    return measure


def test_a_mallet_is_the_same_between_frames_whichever_span_is_asked_for():
    position_m = np.random.default_rng(0).random((50, 3))
    path = MalletPath(name="", hand=None, rate_hz=29.97, position_m=position_m, impacts_s=np.empty(0))
    for time_s in ([], [-1.0], [9.0], [0.5, -1.0, 9.0], [0.61, 0.7], *path.time_s[:, None]):
        whole_m = np.column_stack([np.interp(time_s, path.time_s, along) for along in position_m.T])
        assert np.array_equal(path.at(np.array(time_s)), whole_m)


@pytest.mark.parametrize("function", ["interp", "percentile"])
def test_a_stroke_is_cut_from_its_own_frames(growth, tmp_path, function):
    def run(n_beats):
        tip_m, _ = mallet(n_beats)
        tip_m[450:550] = np.nan  # so that the strokes are kept one by one
        (tmp_path / "a.csv").write_text(sheet({"tip": tip_m}))
        busk.analyze(tmp_path / "a.csv").save(tmp_path / "a.strokes")

    def n_frames(*arguments, **_):
        return len(arguments[function == "interp"])

    assert growth(recorded.np, function, n_frames, run, 12) < 15


def test_a_file_is_not_compared_with_every_row_of_the_labels(growth, tmp_path):
    def run(n_files):
        paths = [tmp_path / f"{n}.c3d" for n in range(n_files)]
        (tmp_path / "x.csv").write_text("file,stroke\n" + "".join(f"{path.name},a\n" for path in paths))
        assert labels.check_listed(paths, [], labels.read_labels([tmp_path / "x.csv"]), []) == paths

    assert growth(labels, "best_entries", lambda _, entries, __: len(entries), run, 5) == 10


def test_a_marker_is_not_compared_with_every_other(growth):
    def run(n_markers):
        position_m = np.zeros((625, n_markers, 3))
        position_m[:, 0] = mallet(3, first_s=0.0)[0]
        names = [f"m{n}" for n in range(n_markers)]
        capture = markers.Capture(name="a", labels=names, rate_hz=250.0, position_m=position_m)
        find_mallets(capture, MalletChoice())
        markers.find_marker(capture, "M1")

    assert growth(markers, "shown_label", lambda *_: 1, run, 4) < 15


def test_each_rest_costs_only_its_own_span(growth):
    def run(n_rests):
        time_s, rests = np.arange(0, 10 * n_rests, 0.1), [(10.0 * n, 10.0 * n + 5) for n in range(n_rests)]
        share = resting.progress_of_all(rests, time_s).reshape(n_rests, -1)
        assert (share[:, 25] == 1).all() and not share[:, 51:].any()

    assert growth(resting, "progress", lambda _, time_s: len(time_s), run, 3) < 15


def test_an_idle_mallet_follows_the_other_a_move_at_a_time(growth):
    (station,) = lay_out(load_scene("timpani"))
    targets = [f"{drum}_third_right" for drum in station.tuners]

    def run(n_strokes):
        strokes = [Stroke(time_s=n, limb="RH", target=targets[n % 2], velocity=80) for n in range(n_strokes)]
        tracing.trace(station, "LH", strokes, {})

    assert growth(tracing, "least_jerk", len, run, 20) < 15


def test_a_note_finds_the_pedal_s_lift_without_passing_every_move():
    class Counted(list):
        def __getitem__(self, index):
            looks.append(index)
            return super().__getitem__(index)

    looks, times_s = [], list(range(200))
    pedal = Controller(time_s=times_s, value=Counted([*(100 + n % 2 for n in times_s[1:]), 0]))
    notes = [Note(time_s=n, duration_s=0.5, pitch=60) for n in times_s[:-1]]
    hits = [Stroke(time_s=n, limb="RH", target="", note=n) for n in times_s[:-1]]
    down, up = pedalling(Score(name="", notes=notes, pedals={"": {"sustain": pedal}}), hits, 1.0)
    assert (down.time_s, up.time_s) == pytest.approx((0, 199), abs=0.1) and len(looks) < 5 * len(notes)
