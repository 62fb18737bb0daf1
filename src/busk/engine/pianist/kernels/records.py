"""The flat arrays of a pianist's island. Everything is in the piano's frame."""

from typing import NamedTuple

import numpy as np

from busk.core.units import Array

# A key from above: a wide head, which a black key lacks, and a narrow tail.
KEY_TOP = np.dtype(
    [
        ("head_m", "f8", 2),  # from left to right
        ("tail_m", "f8", 2),
        ("along_m", "f8", 3),  # its front, where the tail begins, and its end
        ("height_m", "f8"),
        ("lever_m", "f8"),
    ]
)

# A fingertip or a sole, as it is now.
PAD = np.dtype([("place_m", "f8", 3), ("sinking_m_s", "f8"), ("force_n", "f8"), ("resolve", "f8")])

# What has been seen of each key.
WATCH = np.dtype([("finger", "i8"), ("force_n", "f8"), ("peak_force_n", "f8")])

BLOW = np.dtype(
    [
        ("time_s", "f8"),
        ("key", "i8"),
        ("finger", "i8"),  # the one that last pressed the key, from 0 to 9
        ("speed_m_s", "f8"),
        ("place_m", "f8", 3),  # of that finger's pad, from the middle of the key's top beside it
        ("peak_force_n", "f8"),
    ]
)


class Keyboard(NamedTuple):
    tops: Array  # (88,) KEY_TOP
    points: Array  # (12,) POINT: the centres of the fingertips, and then the soles
    knuckles: Array  # (10,) each finger's first joint
    radius_m: float  # of a fingertip
    pedals_m: Array  # (3, 3) where each is pressed, at rest
    pedal_travel_m: float


class Hands(NamedTuple):
    pads: Array  # (12,) PAD
    watches: Array  # (88,) WATCH
    row: Array  # (n_joints,) a Jacobian
    unfelt_n_m: Array  # (n_joints,) from contacts that the player did not mean


class Intention(NamedTuple):
    """A `PianoGesture`."""

    angle_rad: Array
    height_m: Array
    resolve: Array
    pose_ticks: int
    first_tick: int


class PianistLog(NamedTuple):
    pickups: Array  # (n_ticks, TICK_SAMPLES, n_pickups) float32
    time_s: Array  # (most frames,)
    frames: Array  # (most frames, columns) float32: angles, torques, keys, hammers, dampers and pedals
    blows: Array  # BLOW
    counts: Array  # (2,) of frames and of blows
