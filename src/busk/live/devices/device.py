"""What a driver has to do. Axes are the user's: x right, y away, z up, from the middle of the travel."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

from busk.core.units import Vector

ZERO = (0.0, 0.0, 0.0)
UPRIGHT = (0.0, 0.0, 0.0, 1.0)


@dataclass(frozen=True, kw_only=True)
class Ratings:
    """The most that a device may be asked for, at the hand."""

    most_n: float
    most_n_per_m: float  # a stiffer wall would gain energy
    most_n_s_per_m: float
    radius_m: float  # half of its travel
    most_n_m: float = 0.0  # of torque
    period_s: float = 0.00025  # how often it is read; well under a tick, since both ways add to the delay
    stale_s: float = 0.02  # with no reading for this long, its force is dropped


class Reading(NamedTuple):
    position_m: Vector
    rotation: tuple[float, float, float, float] = UPRIGHT  # x, y, z, w
    buttons: int = 0  # one bit each


class Device(Protocol):
    """It is made in a process of its own, from what follows the colon in `--device NAME:ADDRESS`.

    Each cycle calls either `push` or `relax`, and then `read`. Any of them may raise BuskError or OSError,
    after which the device is closed and, until that works, made again every second.
    """

    ratings: Ratings

    def __init__(self, address: str) -> None:
        """Connect, with the motors off."""

    def read(self) -> Reading | None:
        """None if there is nothing new. It must not wait for more than a few milliseconds."""

    def push(self, force_n: Vector, torque_n_m: Vector) -> None:
        """Both are finite, and within the ratings."""

    def relax(self) -> None:
        """No force at all."""

    def close(self) -> None: ...
