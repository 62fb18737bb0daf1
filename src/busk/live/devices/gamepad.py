"""A gamepad, through SDL 2. Its sticks place the hand, and its two motors give the force's envelope."""

import math
from ctypes import c_char_p, c_int, c_int16, c_uint8, c_uint16, c_uint32, c_void_p
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from busk.core.errors import BuskError
from busk.core.units import Vector
from busk.live.devices.device import Ratings, Reading
from busk.live.devices.vendor import Signatures, load_library

_SIGNATURES: Signatures = {
    "SDL_SetHint": (c_int, c_char_p, c_char_p),
    "SDL_InitSubSystem": (c_int, c_uint32),
    "SDL_QuitSubSystem": (None, c_uint32),
    "SDL_GetError": (c_char_p,),
    "SDL_NumJoysticks": (c_int,),
    "SDL_IsGameController": (c_int, c_int),
    "SDL_GameControllerOpen": (c_void_p, c_int),
    "SDL_GameControllerClose": (None, c_void_p),
    "SDL_GameControllerUpdate": (None,),
    "SDL_GameControllerGetAttached": (c_int, c_void_p),
    "SDL_GameControllerGetAxis": (c_int16, c_void_p, c_int),
    "SDL_GameControllerGetButton": (c_uint8, c_void_p, c_int),
    "SDL_GameControllerRumble": (c_int, c_void_p, c_uint16, c_uint16, c_uint32),
    "SDL_FlushEvents": (None, c_uint32, c_uint32),
}
GAME_CONTROLLER = 0x2000
LEFT_X, LEFT_Y, RIGHT_Y = 0, 1, 3  # y grows as a stick is pulled back
N_BUTTONS = 4  # A, B, X and Y
DEAD_ZONE = 8000  # SDL_gamecontroller.h: a stick that is let go rests within about this much of 0
LASTS_MS = 100

# Estimates. A rumble cannot push, so its stiffness is only DIMPLE's for a virtual device.
RATINGS = Ratings(
    most_n=4.0, most_n_per_m=1000.0, most_n_s_per_m=5.0, radius_m=1.0, period_s=0.004, stale_s=0.1
)
SLOW_SHARE, FLUTTER_SHARE = 0.2, 0.15  # of each cycle, in the steady force and in the tremor about it
FULL_FLUTTER_N = 1.0
CYCLES_A_RUMBLE = 4  # a pad takes new strengths about 60 times a second


def load_sdl(address: str = "") -> Any:
    wheel = find_spec("sdl2dll")
    folder = Path(wheel.origin).with_name("dll") if wheel and wheel.origin else None
    names = "libSDL2-2.0.so", "SDL2.dll", "SDL2.framework/Versions/A/SDL2"
    bundled = [str(folder / name) for name in names] if folder else []
    return load_library(address, [*bundled, "libSDL2-2.0.so.0", "SDL2"], _SIGNATURES, "Install busk[gamepad]")


def _tilt(axis: int) -> float:
    """From -1 to 1."""
    return math.copysign(max(abs(axis) - DEAD_ZONE, 0) / (2**15 - DEAD_ZONE), axis)


class Gamepad:
    """The address is the library's path. The first pad is taken."""

    ratings = RATINGS

    def __init__(self, address: str) -> None:
        sdl = self._sdl = load_sdl(address)
        for hint in b"SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", b"SDL_NO_SIGNAL_HANDLERS":
            sdl.SDL_SetHint(hint, b"1")
        if sdl.SDL_InitSubSystem(GAME_CONTROLLER):
            raise BuskError(f'SDL says "{sdl.SDL_GetError().decode(errors="replace")}".')
        pads = filter(sdl.SDL_IsGameController, range(sdl.SDL_NumJoysticks()))
        self._pad = next(filter(None, map(sdl.SDL_GameControllerOpen, pads)), None)
        if not self._pad:
            sdl.SDL_QuitSubSystem(GAME_CONTROLLER)
            raise BuskError("SDL finds no gamepad. Plug one in, or pair it.")
        self._slow_n, self._flutter_n, self._n_pushes = [0.0, 0.0, 0.0], 0.0, 0

    def push(self, force_n: Vector, torque_n_m: Vector) -> None:
        """The heavy motor has the steady force, and the light one whatever changes quickly."""
        self._slow_n = [
            old + SLOW_SHARE * (new - old) for old, new in zip(self._slow_n, force_n, strict=True)
        ]
        self._flutter_n += FLUTTER_SHARE * (math.dist(force_n, self._slow_n) - self._flutter_n)
        if self._n_pushes % CYCLES_A_RUMBLE == 0:
            self._rumble(math.hypot(*self._slow_n) / RATINGS.most_n, self._flutter_n / FULL_FLUTTER_N)
        self._n_pushes += 1

    def relax(self) -> None:
        if self._n_pushes:
            self._slow_n, self._flutter_n, self._n_pushes = [0.0, 0.0, 0.0], 0.0, 0
            self._rumble(0.0, 0.0)

    def read(self) -> Reading:
        sdl = self._sdl
        sdl.SDL_GameControllerUpdate()
        sdl.SDL_FlushEvents(0, 0xFFFF)  # nobody reads them
        if not sdl.SDL_GameControllerGetAttached(self._pad):
            raise BuskError("the gamepad has gone. Plug it in again.")
        x, y, z = (_tilt(sdl.SDL_GameControllerGetAxis(self._pad, n)) for n in (LEFT_X, LEFT_Y, RIGHT_Y))
        buttons = sum(sdl.SDL_GameControllerGetButton(self._pad, n) << n for n in range(N_BUTTONS))
        return Reading((x, -y, -z), buttons=buttons)

    def close(self) -> None:
        self._sdl.SDL_GameControllerClose(self._pad)
        self._sdl.SDL_QuitSubSystem(GAME_CONTROLLER)

    def _rumble(self, heavy: float, light: float) -> None:
        strengths = (round(0xFFFF * min(share, 1.0)) for share in (heavy, light))
        self._sdl.SDL_GameControllerRumble(self._pad, *strengths, LASTS_MS)
