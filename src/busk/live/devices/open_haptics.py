"""3D Systems' Touch and the Phantoms, through OpenHaptics' HD library.

The library's lengths are millimetres, with y up and z towards the user. It lets only a callback on its own
servo thread speak to the device. Numbers are those of hdDefines.h 3.0.
"""

import math
import time
from ctypes import (
    CFUNCTYPE,
    POINTER,
    Structure,
    c_char_p,
    c_double,
    c_int,
    c_uint,
    c_ulong,
    c_ushort,
    c_void_p,
)
from typing import Any

from busk.core.errors import BuskError
from busk.core.units import Vector
from busk.live.devices.device import ZERO, Ratings, Reading
from busk.live.devices.safety import LOOP_STALE_S
from busk.live.devices.vendor import Signatures, load_library, quaternion

BUTTONS, TRANSFORM, FORCE, TORQUE = 0x2000, 0x2052, 0x2700, 0x2701
USABLE_WORKSPACE, OUTPUT_DOF = 0x2551, 0x2554
MOST_STIFFNESS, MOST_FORCE, MOST_DAMPING, MOST_TORQUE = 0x2602, 0x2603, 0x2609, 0x2622
FORCE_OUTPUT, FORCE_CLAMPING = 0x4000, 0x4001
CONTINUE, PRIORITY = 1, 0x7FFF
MILLI = 1e-3  # its stiffness is in N/mm, its damping in N s/mm and its torque in mN m (from memory)


class _Error(Structure):
    _fields_ = (("code", c_uint), ("internal_code", c_int), ("device", c_uint))


_Callback = CFUNCTYPE(c_uint, c_void_p)
_SIGNATURES: Signatures = {
    "hdInitDevice": (c_uint, c_char_p),
    "hdGetError": (_Error,),
    "hdGetErrorString": (c_char_p, c_uint),
    "hdGetDoublev": (None, c_uint, POINTER(c_double)),
    "hdSetDoublev": (None, c_uint, POINTER(c_double)),
    "hdGetIntegerv": (None, c_uint, POINTER(c_int)),
    "hdScheduleAsynchronous": (c_ulong, _Callback, c_void_p, c_ushort),
    "hdUnschedule": (None, c_ulong),
    **dict.fromkeys(("hdStartScheduler", "hdStopScheduler"), (None,)),
    **dict.fromkeys(
        ("hdEnable", "hdDisable", "hdBeginFrame", "hdEndFrame", "hdDisableDevice"), (None, c_uint)
    ),
}


def load_hd(path: str = "") -> Any:
    return load_library(path, ["hd", "HD"], _SIGNATURES, "Install OpenHaptics and the Touch device driver")


class Touch:
    """The address is the library's path, the device's name in Touch Setup, or both with a comma between."""

    def __init__(self, address: str) -> None:
        paths = [part for part in address.split(",") if "/" in part or "\\" in part]
        names = [part for part in address.split(",") if part and part not in paths]
        self._hd = load_hd(*paths[:1])
        self._device = self._hd.hdInitDevice(names[0].encode() if names else None)
        if trouble := self._trouble():
            raise BuskError(trouble)
        self._hd.hdDisable(FORCE_OUTPUT)
        self._hd.hdEnable(FORCE_CLAMPING)
        self._middle_m, self.ratings = self._measure()
        self._trouble()  # an old library does not know every rating
        # Each of these is replaced whole, by one thread.
        self._wanted: tuple[Vector, Vector, float] = ZERO, ZERO, -math.inf  # a force, a torque, and when
        self._reading: Reading | None = None
        self._fault, self._is_on = "", False
        self._last_read: Reading | None = None
        self._callback = _Callback(self._serve)
        self._job = self._hd.hdScheduleAsynchronous(self._callback, None, PRIORITY)
        self._hd.hdStartScheduler()

    def push(self, force_n: Vector, torque_n_m: Vector) -> None:
        self._wanted = force_n, torque_n_m, time.monotonic()

    def relax(self) -> None:
        self._wanted = ZERO, ZERO, -math.inf

    def read(self) -> Reading | None:
        if self._fault:
            raise BuskError(self._fault)
        last, self._last_read = self._last_read, self._reading
        return None if self._last_read is last else self._last_read

    def close(self) -> None:
        time.sleep(0.005)  # a few of the servo's frames, in which it sends no force
        self._hd.hdStopScheduler()
        self._hd.hdUnschedule(self._job)
        self._hd.hdDisableDevice(self._device)

    def _serve(self, _: object) -> int:
        """On the servo thread, which would go on pushing if the driver's own stalled."""
        hd, (force_n, torque_n_m, wanted_s) = self._hd, self._wanted
        is_on = time.monotonic() - wanted_s < LOOP_STALE_S and not self._fault
        hd.hdBeginFrame(self._device)
        matrix, buttons = self._get(TRANSFORM, 16), self._integer(BUTTONS)  # column by column
        if is_on != self._is_on:
            (hd.hdEnable if is_on else hd.hdDisable)(FORCE_OUTPUT)
            self._is_on = is_on
        self._set(FORCE, force_n, is_on)
        if self.ratings.most_n_m:
            self._set(TORQUE, torque_n_m, is_on / MILLI)
        hd.hdEndFrame(self._device)
        self._fault = self._fault or self._trouble()
        x, y, z, w = quaternion([matrix[row:12:4] for row in range(3)])
        right, up, near = (
            at * MILLI - middle for at, middle in zip(matrix[12:15], self._middle_m, strict=True)
        )
        self._reading = Reading((right, -near, up), (x, -z, y, w), buttons)
        return CONTINUE

    def _measure(self) -> tuple[list[float], Ratings]:
        box = self._get(USABLE_WORKSPACE, 6)
        sides = list(zip(box[:3], box[3:], strict=True))
        # Where the library gives none, a Touch's from CHAI3D 3.2's table of devices.
        return [(low + high) / 2 * MILLI for low, high in sides], Ratings(
            most_n=self._get(MOST_FORCE)[0] or 3.3,
            most_n_per_m=self._get(MOST_STIFFNESS)[0] / MILLI or 400.0,
            most_n_s_per_m=self._get(MOST_DAMPING)[0] / MILLI or 4.0,
            radius_m=max(high - low for low, high in sides) / 2 * MILLI or 0.075,
            most_n_m=self._get(MOST_TORQUE)[0] * MILLI if self._integer(OUTPUT_DOF) >= 6 else 0.0,
        )

    def _get(self, what: int, length: int = 1) -> list[float]:
        values = (c_double * 16)()  # room for the longest answer
        self._hd.hdGetDoublev(what, values)
        return values[:length]

    def _integer(self, what: int) -> int:
        self._hd.hdGetIntegerv(what, value := c_int())
        return value.value

    def _set(self, what: int, vector: Vector, gain: float) -> None:
        self._hd.hdSetDoublev(what, (c_double * 3)(gain * vector[0], gain * vector[2], -gain * vector[1]))

    def _trouble(self) -> str:
        if not (code := self._hd.hdGetError().code):
            return ""
        why = (self._hd.hdGetErrorString(code) or b"").decode(errors="replace")
        return f'OpenHaptics says "{why}" ({code:#06x}). Check the device in Touch Setup.'
