"""Where a live hand works on an instrument."""

from typing import Literal, NamedTuple

from busk.core.units import Vector


class Reach(NamedTuple):
    """In the instrument's frame. A device's workspace is laid over this ball, and the camera takes it in."""

    center_m: Vector
    radius_m: float
    # How a mouse, which has two axes and a button, moves the hand. "surface": it floats `lifted_m` over
    # whatever it points at, and the button takes it to `pressed_m`, which is negative. "level": the same over
    # the plane z = 0. "upright": it moves in the plane that faces the camera.
    pointer: Literal["surface", "level", "upright"]
    lifted_m: float = 0.0
    pressed_m: float = 0.0
    hint: str = ""  # what to do, for one who has a mouse
    stroke_s: float = 0.0  # if not 0, a press lasts only this long, so that what is struck can ring
    # A control that the button turns to this value, or to minus it while the pointer goes towards -x.
    tipping: tuple[str, float] | None = None
