"""Each driver against a stand-in for its vendor's library or service."""

import ctypes
import math
import socket

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.spatial.transform import Rotation
from stand_ins import build, until
from stand_ins.haply import InverseService

from busk import BuskError
from busk.live.devices.device import ZERO
from busk.live.devices.force_dimension import ForceDimension
from busk.live.devices.gamepad import DEAD_ZONE, GAME_CONTROLLER, Gamepad, load_sdl
from busk.live.devices.haply import Inverse3
from busk.live.devices.open_haptics import Touch
from busk.live.devices.vendor import quaternion

TURN = Rotation.from_rotvec([0.3, -0.5, 0.8])
# The rows are the vendor's axes, in the user's frame.
DHD_AXES, HD_AXES = np.array([[0, -1, 0], [1, 0, 0], [0, 0, 1]]), np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])


def next_reading(device):
    readings = [None]
    until(lambda: readings[-1], lambda: (device.relax(), readings.append(device.read())))
    return readings[-1]


@given(st.lists(st.floats(-3.2, 3.2), min_size=3, max_size=3))
def test_a_matrix_gives_scipys_quaternion(vector):
    turn = Rotation.from_rotvec(vector)
    assert abs(np.dot(quaternion(turn.as_matrix().tolist()), turn.as_quat())) == approx(1)


def test_force_dimension_has_orientation_and_torque_in_the_users_axes(tmp_path):
    library, bench = build("drd", tmp_path)
    bench["kind"], bench["buttons"], bench["position"] = 104, 5, DHD_AXES @ [0.01, 0.02, 0.03]
    bench["matrix"] = DHD_AXES @ TURN.as_matrix() @ DHD_AXES.T
    device = ForceDimension(str(library))
    reading = next_reading(device)
    assert (*reading.position_m, *reading.rotation, reading.buttons) == approx(
        (0.01, 0.02, 0.03, *TURN.as_quat(), 5)
    )
    assert not bench["is_enabled"] and bench["watchdog"] > 0
    device.push((1, 2, 3), (0.01, 0.02, 0.03))
    assert (*bench["force"] @ DHD_AXES, *bench["torque"] @ DHD_AXES) == approx((1, 2, 3, 0.01, 0.02, 0.03))
    device.relax()
    device.close()
    assert not (bench["force"].any() or bench["is_enabled"] or bench["is_open"])

    bench["kind"] = 60
    assert ForceDimension(str(library)).ratings.most_n == 8
    bench["is_broken"] = 1
    with pytest.raises(BuskError, match="no device found"):
        ForceDimension(str(library))


def test_a_touch_is_served_on_its_own_thread_in_the_users_axes_and_units(tmp_path):
    library, bench = build("hd", tmp_path)
    bench["kind"], bench["buttons"], bench["position"] = 6, 2, HD_AXES @ [10, 20, 30] + [0, 0, 5]
    bench["matrix"] = HD_AXES @ TURN.as_matrix() @ HD_AXES.T
    with pytest.raises(BuskError, match="0x0303"):
        Touch(f"{library},Right")
    device = Touch(f"{library},Left")
    try:
        reading, ratings = next_reading(device), device.ratings
        assert (*reading.position_m, *reading.rotation) == approx((0.01, 0.02, 0.03, *TURN.as_quat()))
        assert (ratings.most_n_per_m, ratings.most_n_s_per_m, ratings.radius_m) == approx((500, 3, 0.08))
        assert reading.buttons == 2 and not bench["is_enabled"]
        until(
            lambda: [*bench["force"] @ HD_AXES, *bench["torque"] @ HD_AXES] == approx([1, 2, 3, 10, 20, 30]),
            lambda: device.push((1, 2, 3), (0.01, 0.02, 0.03)),
        )
        until(lambda: not bench["force"].any())  # by itself, once nobody renews it
        bench["is_broken"] = 1
        with pytest.raises(BuskError, match="Communication Error"):
            until(lambda: False, device.read)
    finally:
        device.close()
    assert not (bench["is_enabled"] or bench["is_open"])


@pytest.mark.parametrize("driver", [ForceDimension, Touch, Gamepad])
def test_a_missing_library_is_named(driver, tmp_path):
    with pytest.raises(BuskError, match=r"nothing\.so.*Install"):
        driver(str(tmp_path / "nothing.so"))


@pytest.mark.parametrize(("key", "query"), [("vector", ""), ("values", ""), ("values", "?key=values&id=B")])
def test_an_inverse3_speaks_to_either_service(key, query):
    service = InverseService(key, ids=("A", "B"))
    service.position, service.buttons["b"] = {"x": 0.01, "y": -0.12, "z": 0.23}, True
    service.orientation = dict(zip("xyzw", TURN.as_quat(), strict=True))
    device = Inverse3(service.url + query)
    reading = next_reading(device)
    assert (*reading.position_m, *reading.rotation, reading.buttons) == approx(
        (0.01, 0.02, 0.03, *TURN.as_quat(), 2)
    )
    assert set(service.forces) == {ZERO}
    service.is_mute = True
    device.push((1, 2, 3), ZERO)
    device.relax()  # which does not wait for the answer
    until(lambda: service.forces[-2:] == [(1, 2, 3), ZERO])
    service.is_mute, service.position["x"] = False, math.nan
    with pytest.raises(BuskError, match="not a state"):
        until(lambda: False, lambda: next_reading(device))
    device.close()
    service.close()


def test_an_inverse3_that_is_not_there_is_explained():
    service = InverseService(ids=())
    with pytest.raises(BuskError, match="no Inverse3"):
        Inverse3(service.url)
    with pytest.raises(BuskError, match="key=vector"):
        Inverse3(f"{service.url}?key=forces")
    service.close()
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(BuskError, match="does not answer"):
            Inverse3(f"127.0.0.1:{deaf.getsockname()[1]}")


Rumble = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_uint16, ctypes.c_uint16)


class VirtualPad(ctypes.Structure):  # SDL_VirtualJoystickDesc
    _fields_ = (
        ("version_type_axes_buttons", ctypes.c_uint16 * 8),
        ("masks", ctypes.c_uint32 * 2),
        ("name_data_update_player", ctypes.c_void_p * 4),
        ("rumble", Rumble),
        ("others", ctypes.c_void_p * 3),
    )


def test_a_gamepads_sticks_move_the_hand_and_its_motors_tell_pressure_from_vibration():
    pytest.importorskip("sdl2dll")
    sdl, rumbles = load_sdl(), []
    sdl.SDL_SetHint(b"SDL_NO_SIGNAL_HANDLERS", b"1")
    assert sdl.SDL_InitSubSystem(GAME_CONTROLLER) == 0
    if sdl.SDL_NumJoysticks():
        pytest.skip("a real pad is plugged in")
    pad = VirtualPad((1, 1, 6, 15), rumble=Rumble(lambda _, *strengths: rumbles.append(strengths) or 0))
    index = sdl.SDL_JoystickAttachVirtualEx(ctypes.byref(pad))
    device = Gamepad("")
    sdl.SDL_JoystickOpen.restype = ctypes.c_void_p
    stick = ctypes.c_void_p(sdl.SDL_JoystickOpen(index))
    for axis, value in (0, (2**15 + DEAD_ZONE) // 2), (1, -(2**15)), (3, DEAD_ZONE - 1):
        sdl.SDL_JoystickSetVirtualAxis(stick, axis, value)
    sdl.SDL_JoystickSetVirtualButton(stick, 1, 1)
    reading = device.read()
    assert (*reading.position_m, reading.buttons) == approx((0.5, 1, 0, 2), abs=1e-3)
    for _ in range(100):
        device.push((0, 0, 2), ZERO)
    assert np.divide(rumbles[-1], 0xFFFF) == approx((0.5, 0), abs=0.01)
    for n in range(100):
        device.push((0, 0, 0.5 * (-1) ** n), ZERO)
    assert rumbles[-1][1] > 10 * rumbles[-1][0]
    device.relax()
    assert rumbles[-1] == (0, 0)
    sdl.SDL_JoystickDetachVirtual(index)
    with pytest.raises(BuskError, match="gone"):
        device.read()
    device.close()
    with pytest.raises(BuskError, match="no gamepad"):
        Gamepad("")
    sdl.SDL_QuitSubSystem(GAME_CONTROLLER)
