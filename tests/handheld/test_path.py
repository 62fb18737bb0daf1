"""A hand's path: the curves through its keys, and its table as people save it."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import busk
from busk import BuskError
from busk.core.path import Column, HandPath, Keys, excerpt
from busk.core.text import decode
from busk.instruments.handheld.base import hand_columns
from busk.score.path_table import read_path

SMOOTH, HELD = Column("tilt_deg", "", 5, -90, 90), Column("fret", "", 0, 0, 20, glide_s=0.01)
COLUMNS = (*hand_columns(), SMOOTH, HELD)
KEYS = st.lists(st.tuples(st.floats(0.001, 1), st.floats(-90, 90)), min_size=2, max_size=8).map(
    lambda rows: Keys(np.cumsum([span for span, _ in rows]), np.array([value for _, value in rows]))
)


def curve(column, keys):
    path = HandPath.through((column,), {column.name: keys})
    return lambda time_s: path(np.atleast_1d(time_s))[column.name]


def read(text, speed=1.0):
    return read_path(text, COLUMNS, "my.csv", speed)


@given(KEYS)
def test_a_curve_meets_its_keys_with_no_corner_and_no_overshoot(keys):
    at, step_s = curve(SMOOTH, keys), 1e-8
    np.testing.assert_allclose(at(keys.time_s), keys.value, atol=1e-9)
    arriving, leaving = (at(keys.time_s + side * step_s) - keys.value for side in (-1, 1))
    steepest = abs(np.diff(keys.value) / np.diff(keys.time_s)).max()
    assert abs(arriving + leaving).max() / step_s < 1e-3 * (1 + steepest)
    between = at(np.linspace(keys.time_s[:-1], keys.time_s[1:], 20).ravel()).reshape(20, -1)
    assert (between >= np.minimum(keys.value[:-1], keys.value[1:]) - 1e-9).all()
    assert (between <= np.maximum(keys.value[:-1], keys.value[1:]) + 1e-9).all()


def test_a_path_logged_at_100_hz_has_no_zipper_noise_in_its_speed():
    time_s, fine_s = np.arange(301) / 100, 1 + np.arange(48_001) / 48_000
    speed = np.diff(curve(SMOOTH, Keys(time_s, np.sin(2 * np.pi * 3 * time_s)))(fine_s))
    spectrum = abs(np.fft.rfft(speed * np.hanning(len(speed))))
    assert spectrum[50:].max() < spectrum.max() / 300  # straight lines would give a thirtieth


def test_a_held_column_waits_for_its_key_and_then_glides():
    at = curve(HELD, Keys(np.array([0.0, 1, 2, 2.004]), np.array([3.0, 7, 5, 1])))
    np.testing.assert_allclose(at([0.5, 1, 1.005, 1.01, 2, 2.004, 3]), [3, 3, 5, 7, 7, 5, 1], atol=1e-9)


def test_an_excerpt_starts_and_stops_where_the_whole_was():
    keys = Keys(np.array([0.0, 1, 2, 3]), np.array([0.0, 10, 4, 8]))
    at = curve(SMOOTH, excerpt(SMOOTH, keys, 0.5, 2.5))
    np.testing.assert_allclose(at([0, 1, 9]), curve(SMOOTH, keys)([0.5, 1, 2.5]))
    assert curve(HELD, excerpt(HELD, keys, 1.5, 3))([0, 2.5, 9]).tolist() == [10, 4, 4]


@pytest.mark.parametrize(
    "data",
    [
        b"time_s,x_m,tilt_deg\n0,0.1,45\n0.5,0.25,0\n",
        "Time (ms);X [mm];Tilt (deg)\r\n0;100;45\r\n500;250,0;0\r\n".encode("utf-16"),
        b"\xef\xbb\xbfMy shake\n\nt\tx_cm\ttilt_rad\n0\t10\t0.785398163\n# halfway\n0.5\t25\t0\n\n",
        b"time,x,tilt_deg\nms,cm,deg\n0,10,45\n500,25,0\n",
        b"tilt x time\n45 0.1 0\n45 0.1 0\n0 0.25 0.5",
    ],
)
def test_a_table_is_read_however_it_was_saved(data):
    table = read(decode(data))
    assert (sorted(table.keys), table.remarks) == (["tilt_deg", "x_m"], [])
    np.testing.assert_allclose(table.keys["x_m"], [[0, 0.5], [0.1, 0.25]])
    np.testing.assert_allclose(table.keys["tilt_deg"], [[0, 0.5], [45, 0]], atol=1e-6)


def test_an_empty_cell_is_no_key_and_a_missing_column_rests():
    hand = HandPath.through(COLUMNS, read("time_s,x_m,y_m\n0,0,\n1,,0.3\n2,1,\n").keys)(np.ones(1))
    assert [hand[name].item() for name in ("x_m", "y_m", "tilt_deg")] == [0.5, 0.3, 5]


def test_an_unknown_column_gets_a_suggestion():
    (remark,) = read("time_s,x_m,tlit_deg\n0,0,0\n").remarks
    assert '"tlit_deg" is ignored. Did you mean "tilt_deg"' in remark


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("hello", "line 1: .*not a hand's path"),
        ("x_m,y_m\n0,0", 'line 1: no column is called "time_s"'),
        ("time_s,q\n0,0", "line 1: no column moves the hand"),
        ("time_s,x_m,x_mm\n0,0,0", 'two columns mean "x_m"'),
        ("time_s,x\ns,px\n0,0", 'line 2: x_m is in "px".*mm or cm'),
        ("time_s,x_m\n", "no values"),
        ("time_s,x_m\n0,0\n2,0\n1,0", "line 4: the time goes back from 2 s to 1 s"),
        ("time_s,x_m\n0,0\n,1", "line 3: the time is empty"),
        ("time_s,x_m\n1.7e9,0", "line 2: .*counting from the start"),
        ("time_s,x_m\n0,0\n1,NaN", 'line 3: x_m is "NaN"'),
        ("time_s,x_m\n0,150", "line 2: .*from -2 to 2; if it is in millimetres, head the column x_mm"),
        ("time_s,x_mm\n0,5000", "from -2000 to 2000"),
        ("time_s,x_m\n1,0\n1,1", "line 3: x_m is both 0 and 1"),
        ("time_s,x_m\n0,0\n0.01,1", "line 3: .*at least 0.05 s"),
        ("time_s,x_m,version\n0,0,2", "line 2: .*newer busk"),
    ],
)
def test_a_fault_is_named_with_its_line(text, message):
    with pytest.raises(BuskError, match=rf"^my\.csv.*{message}"):
        read(text)


def test_playing_faster_counts_against_the_hand_s_limit():
    with pytest.raises(BuskError, match="at --speed 50"):
        read("time_s,x_m\n0,0\n1,1", speed=50)


CELLS = st.sampled_from(["", "0", "1", "0.5", "-1", "1e400", "1e-320", "nan", "x", '"', "1,5"])


@given(st.lists(st.lists(CELLS, max_size=4), max_size=5))
def test_any_table_gives_a_finite_path_or_a_busk_error(rows):
    with suppress(BuskError):
        table = read("\n".join(["time_s,tilt_deg,fret", *map(",".join, rows)]))
        assert np.isfinite(list(HandPath.through(COLUMNS, table.keys)(np.linspace(0, 2, 9)).values())).all()


@pytest.mark.parametrize(
    ("text", "on", "message"),
    [
        ("time_s,x_m\n0,0\n", None, "several instruments. Play it with --on balls or .*--on maracas"),
        (
            "time_s,x_m,tilt_deg,roll_deg\n0,0,0,0\n",
            "kit",
            "is a hand's path, and kit needs a score.*--on balls",
        ),
        ("time_s,pitch,velocity\n0,38,90\n", "balls", "is a score, and balls follows a hand's path"),
        ("MThd\0\0\0\6", "balls", "is a score"),
    ],
)
def test_a_source_that_does_not_suit_its_scene_is_told_which_would(tmp_path, text, on, message):
    (tmp_path / "my.csv").write_text(text)
    with pytest.raises(BuskError, match=message):
        busk.play(tmp_path / "my.csv", on)


def test_a_note_table_with_a_column_called_x_is_still_a_score(tmp_path):
    (tmp_path / "my.csv").write_text("time_s,pitch,x\n0,38,1\n")
    assert busk.plan(tmp_path / "my.csv").report["notes"]["played"] == 1


def test_there_is_nothing_to_plan():
    with pytest.raises(BuskError, match="no notes to plan"):
        busk.plan(on="maracas")
