import contextlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import busk
from busk.capture.read import is_capture
from busk.capture.table import read_table
from busk.capture.trc import read_trc
from busk.core.pose import X, Y, Z, rotate

# Each holds a marker at 100 Hz that is at (100, 200, 800) mm, is lost, and is then 2 mm higher.
FILES = {
    "nexus": "Devices\n1000\n,,Plate - Force,,\nFrame,Sub Frame,Fx,Fy,Fz\n,,N,N,N\n1,0,5,5,5\n\n"
    "Model Outputs\n100\n,,Ann:LKneeAngles,,\nFrame,Sub Frame,X,Y,Z\n,,deg,deg,deg\n1,0,5,5,5\n\n"
    "Trajectories\n100\n,,Ann:tip,,,Ann:RWRA,,\nFrame,Sub Frame,X,Y,Z,X,Y,Z\n,,mm,mm,mm,mm,mm,mm\n"
    "1,0,100,200,800,1,2,3\n2,0,,,,1,2,3\n3,0,100,200,802\n\nJoints\n100\n,,Hip\nFrame,Sub Frame,RX\n1,0,4\n",
    "tracker": "Objects\n100\n,,Global Angle tip:tip,,,,,\nFrame,Sub Frame,RX,RY,RZ,TX,TY,TZ\n"
    ",,rad,rad,rad,mm,mm,mm\n1,0,0,0,0,100,200,800\n3,0,0,0,0,100,200,802\n4,0,0,0,0,100,200,802\n",
    "workstation": "TRAJECTORIES\n100.000000,Hz\n,Ann:tip,,\n"
    "Field #,X,Y,Z\n1,100,200,800\n2,,,\n3,100,200,802\n",
    "sheet": "Session 3\n\nTime (s);Tip X (cm);Tip Y (cm);Tip Z (cm)\n"
    "0;10;20;80\n0,01;#N/A;;\n0,02;10;20;80,2\n",
    "quoted": '"t_ms","x_tip","y_tip","z_tip"\n0,"0,1","0,2","0,8"\n10,NaN,NaN,NaN\n20,"0,1","0,2","0,802"\n',
    "qualisys": "NO_OF_FRAMES\t3\nFREQUENCY\t100\nMARKER_NAMES\ttip\nFrame\tTime\ttip X\ttip Y\ttip Z\n"
    "1\t0\t100\t200\t800\n2\t0.01\t0.000\t0.000\t0.000\n3\t0.02\t100\t200\t802\n",
    "mixed units": "time,tip_x_mm,tip_y_cm,tip_z_m\n0,100,20,0.8\n0.01,,,\n0.02,100,20,0.802\n",
    "velocities": "t,tip_x,tip_y,tip_z,tip_vx,tip_vy,tip_vz\n"
    "0,.1,.2,.8,50,60,700\n.01\n.02,.1,.2,.802,50,60,700\n",
    "epoch": "timestamp,tip_x,tip_y,tip_z\n"
    "1700000000000,100,200,800\n1700000000010\n1700000000020,100,200,802\n",
    "microseconds": "time,tip_x,tip_y,tip_z\nus,,,\n0,100,200,800\n10000\n20000,100,200,802\n",
    "camel": "# 100 fps\nframe tipX tipY tipZ\n1 100 200 800\n2 nan nan nan\n3 100 200 802\n",
    "trc": "PathFileType\t4\t(X/Y/Z)\ta.trc\nDataRate\tCameraRate\tNumFrames\tNumMarkers\tUnits\n"
    "100\t100\t3\t1\tm\nFrame#\tTime\ttip\t\t\t\n\t\tX1\tY1\tZ1\n\n"
    "1\t0\t0.1\t0.2\t0.8\n2\t0.01\t\t\t\n3\t0.02\t0.1\t0.2\t0.802\n",
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("form", FILES)
def test_each_form_gives_the_same_marker(tmp_path, form, encoding):
    (path := tmp_path / "a.csv").write_text(FILES[form], encoding=encoding, newline="\r\n")
    capture = busk.load_capture(path)
    assert is_capture(path.read_bytes())
    assert capture.labels[0].lower().endswith("tip") and capture.rate_hz == pytest.approx(100)
    np.testing.assert_allclose(capture.position_m[:3, 0], [[0.1, 0.2, 0.8], [np.nan] * 3, [0.1, 0.2, 0.802]])


def test_a_guessed_clock_and_a_velocity_are_remarked_on():
    capture = read_table("time,x,y,z,vx,vy,vz\n0,0,0,1,0,0,700\n4,0,0,1,0,0,700\n", "x")
    assert (capture.labels, capture.rate_hz) == (["tip"], 250)
    assert '"v" is taken for a velocity' in capture.remarks[0]
    assert "milliseconds, and so 250 Hz" in capture.remarks[1]
    assert read_table("t,ax,ay,az,bx,by,bz\n0,0,0,1,0,0,1\n", "x").labels == ["a", "b"]


def test_old_vicon_objects_are_joined_and_their_guesses_are_stated():
    heads = "Frame,Root<a-X>,Root<a-Y>,Root<a-Z>,Root<t-X>,Root<t-Y>,Root<t-Z>,\n"
    text = f"Left\n{heads}5,90,90,0,1,2,800,\n6,0,0,0,1,2,801,\n\nRight\n{heads}6,0,0,0,4,5,900,\n"
    capture = read_table(text, "x")
    assert capture.labels == ["Left:Root", "Right:Root"] and capture.rate_hz == 250
    assert "millimetres" in capture.remarks[0] and "--rate" in capture.remarks[1]
    np.testing.assert_allclose(capture.position_m[..., 2], [[0.8, np.nan], [0.801, 0.9]])
    assert rotate(capture.rotation[0][0], Z) == pytest.approx(X)  # about x, and then about the new y
    assert read_table(text, "x", 120).rate_hz == 120


@pytest.mark.parametrize("title", ["Take 3", "Take 3,,,,,,,", ",,Take 3"])
def test_a_title_between_the_names_and_the_headings_changes_nothing(title):
    capture = read_table(FILES["nexus"].replace("\nFrame", f"\n{title}\nFrame"), "x")
    assert capture.labels == ["Ann:tip", "Ann:RWRA"] and capture.rate_hz == 100


def test_a_marker_that_lacks_an_axis_is_named():
    capture = read_table("time_s,a_x_m,a_y_m,a_z_m,b_x_m,b_z_m,velocity\n0,1,1,1,2,2,3\n1,1,1,1,2,2,3\n", "x")
    assert (capture.labels, capture.remarks) == (["a"], ['"b" has no column for y, and is left out.'])


def test_a_rotation_vector_turns_about_itself():
    capture = read_table(FILES["tracker"].replace("1,0,0,0,0", f"1,0,0,0,{np.pi / 2}"), "x")
    assert rotate(capture.rotation[0][0], X) == pytest.approx(Y)


def test_rounded_times_are_even_and_uneven_ones_are_resampled():
    def table(time_s):
        return read_table("time,x,y,z\n" + "".join(f"{t:.3f},1,1,{t:.5f}\n" for t in time_s), "x")

    assert table(np.arange(600) / 120).rate_hz == 120
    uneven = table(np.cumsum(np.random.default_rng(0).uniform(0.006, 0.014, 300)))
    assert np.diff(uneven.position_m[:, 0, 2]) == pytest.approx(1 / uneven.rate_hz, abs=1e-3)
    assert "resampled" in uneven.remarks[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("time,x,y,z\n0,1,1,1\n0.1,1,oops,1\n", 'line 3: "oops" is not a number'),
        ("time,x,y,z\n0,1,1,1\n0.2,1,1,1\n0.1,1,1,1\n", "line 4: the time goes from 0.2 to 0.1"),
        ("time,x,y,z\n0,1,5,1,5,1,5\n", "separate the cells with semicolons"),
        ("frame,x,y,z\n1,1,1,1\n2,1,1,1\n999999999,1,1,1\n", "mistyped"),
        ("time,x,y,z\n", "no frames"),
        pytest.param("x,y,z," * 3000 + "\n1" * 9000, "far fewer cells", id="sparse"),
        ("time_s,pitch\n0,38\n", "not a capture"),
    ],
)
def test_a_fault_is_named(text, cause):
    with pytest.raises(busk.BuskError, match=cause):
        read_table(text, "x")


def test_scores_and_hand_paths_are_not_captures():
    assert not is_capture(b"time_s,pitch\n0,38\n", or_path=True)
    assert not is_capture(b"MThd\0\0\0\6" + bytes(100))
    assert not is_capture(b"time_s,x_m,y_m,z_m\n0,0,0,0\n")
    assert is_capture(b"time_s,x_m,y_m,z_m\n0,0,0,0\n", or_path=True)


@given(
    st.sampled_from(list(FILES)),
    st.integers(0, 400),
    st.integers(0, 12),
    st.text(',;\t\n" x0.-e', max_size=4),
)
def test_a_damaged_table_is_read_or_refused(form, at, n_cut, extra):
    at %= len(text := FILES[form])
    with contextlib.suppress(busk.BuskError):
        capture = (read_trc if form == "trc" else read_table)(text[:at] + extra + text[at + n_cut :], "x")
        assert capture.position_m.shape[1:] == (len(capture.labels), 3) and capture.rate_hz > 0
