"""Force Dimension's omega, delta and sigma, and Novint's Falcon, through the `dhd` functions of libdrd.

The library's x points at the user and its y to their right. Signatures and numbers are those of dhdc.h 3.7.
"""

import os
from ctypes import POINTER, c_bool, c_byte, c_char_p, c_double, c_int, c_ubyte, c_uint
from dataclasses import replace
from pathlib import Path
from typing import Any

from busk.core.errors import BuskError
from busk.core.units import Vector
from busk.live.devices.device import UPRIGHT, ZERO, Ratings, Reading
from busk.live.devices.vendor import Signatures, load_library, quaternion

_DOUBLES = POINTER(c_double)
_SIGNATURES: Signatures = {
    "dhdOpen": (c_int,),
    "dhdClose": (c_int, c_byte),
    "dhdErrorGetLastStr": (c_char_p,),
    "dhdGetSystemType": (c_int, c_byte),
    "dhdHasWrist": (c_bool, c_byte),
    "dhdHasActiveWrist": (c_bool, c_byte),
    "dhdEnableForce": (c_int, c_ubyte, c_byte),
    "dhdEnableExpertMode": (c_int,),
    "dhdDisableExpertMode": (c_int,),
    "dhdSetWatchdog": (c_int, c_ubyte, c_byte),
    "dhdGetButtonMask": (c_uint, c_byte),
    "dhdGetPosition": (c_int, _DOUBLES, _DOUBLES, _DOUBLES, c_byte),
    "dhdGetOrientationFrame": (c_int, _DOUBLES, c_byte),
    "dhdSetForce": (c_int, *[c_double] * 3, c_byte),
    "dhdSetForceAndTorque": (c_int, *[c_double] * 6, c_byte),
}
FALCON_TYPE = 60
WATCHDOG = 200  # in 125 us: the firmware drops the force by itself if this process dies

# From CHAI3D 3.2's table of devices. The larger ones can do at least what an omega.3 can.
FALCON = Ratings(most_n=8.0, most_n_per_m=3000.0, most_n_s_per_m=20.0, radius_m=0.04)
OMEGA = Ratings(most_n=12.0, most_n_per_m=5000.0, most_n_s_per_m=30.0, radius_m=0.075)
WRIST_N_M = 0.15  # from memory: the weakest of the motorised wrists


def load_drd(path: str = "") -> Any:
    kit = os.environ.get("FDSDK")
    patterns = "lib/**/libdrd*.so*", "lib/**/libdrd*.dylib", "bin/drd64.dll"
    in_kit = [str(found) for pattern in patterns for found in Path(kit).glob(pattern)] if kit else []
    cure = "Install Force Dimension's SDK and set FDSDK to its folder"
    return load_library(path, [*in_kit, "libdrd.so.3", "drd64", "drd"], _SIGNATURES, cure)


class ForceDimension:
    """The address is the library's path. Without one, it is sought under $FDSDK and then by name."""

    def __init__(self, address: str) -> None:
        self._dhd = load_drd(address)
        self._id = self._check(self._dhd.dhdOpen())
        self._dhd.dhdEnableForce(False, self._id)
        self._dhd.dhdEnableExpertMode()
        self._dhd.dhdSetWatchdog(WATCHDOG, self._id)  # not every device has one
        self._dhd.dhdDisableExpertMode()
        self.ratings = FALCON if self._dhd.dhdGetSystemType(self._id) == FALCON_TYPE else OMEGA
        if self._dhd.dhdHasActiveWrist(self._id):
            self.ratings = replace(self.ratings, most_n_m=WRIST_N_M)
        self._has_wrist, self._is_pushing = self._dhd.dhdHasWrist(self._id), False
        self._position, self._frame = (c_double(), c_double(), c_double()), (c_double * 9)()

    def push(self, force_n: Vector, torque_n_m: Vector) -> None:
        if not self._is_pushing:  # each time, since the watchdog may have turned it off
            self._is_pushing = self._check(self._dhd.dhdEnableForce(True, self._id)) >= 0
        self._set(force_n, torque_n_m)

    def relax(self) -> None:
        """Once on, the motors go on carrying the arm's own weight, so that it does not fall."""
        self._is_pushing = False
        self._set(ZERO, ZERO)

    def read(self) -> Reading:
        self._check(self._dhd.dhdGetPosition(*self._position, self._id))
        rotation, (near, right, up) = UPRIGHT, self._position
        if self._has_wrist:
            self._check(self._dhd.dhdGetOrientationFrame(self._frame, self._id))
            x, y, z, w = quaternion([self._frame[row : row + 3] for row in (0, 3, 6)])
            rotation = y, -x, z, w
        return Reading((right.value, -near.value, up.value), rotation, self._dhd.dhdGetButtonMask(self._id))

    def close(self) -> None:
        self._dhd.dhdEnableForce(False, self._id)
        self._dhd.dhdClose(self._id)

    def _set(self, force_n: Vector, torque_n_m: Vector) -> None:
        force, torque = ((-y, x, z) for x, y, z in (force_n, torque_n_m))
        if self.ratings.most_n_m:
            self._check(self._dhd.dhdSetForceAndTorque(*force, *torque, self._id))
        else:
            self._check(self._dhd.dhdSetForce(*force, self._id))

    def _check(self, result: int) -> int:
        """Results over 0 are remarks, such as that a motor is saturated."""
        if result < 0:
            why = (self._dhd.dhdErrorGetLastStr() or b"").decode(errors="replace")
            raise BuskError(
                f'libdrd says "{why}". Check that the device is plugged in, powered and calibrated.'
            )
        return result
