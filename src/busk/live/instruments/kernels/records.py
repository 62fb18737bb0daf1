"""The flat arrays of instruments that are played live."""

from typing import NamedTuple

import numpy as np

from busk.core.units import Array

MOST_PICKUPS = 200  # as a scene has pieces

# Where an instrument is in the live scene.
MOUNTING = np.dtype(
    [
        ("origin_m", "f8", 3),
        ("number", "i8"),  # in events
        ("channels", "i8", MOST_PICKUPS),
        ("is_held", "?"),
        ("has_failed", "?"),
    ],
    align=True,
)

# A value that goes to its goal in a straight line.
CONTROL = np.dtype([("goal", "f8"), ("value", "f8"), ("last_goal", "f8"), ("step", "f8"), ("n_ticks", "f8")])

# What a live hand gives an instrument that follows it, before the controls.
FROM_HAND = ("x_m", "y_m", "z_m", "up_x", "up_y", "up_z", "speed_x_m_s", "time_s")

FOLLOWER = np.dtype(
    [
        ("low_m", "f8", 3),
        ("high_m", "f8", 3),
        ("parked_m", "f8", 3),
        ("fastest_m_s", "f8"),
        ("trails_s", "f8"),
        ("trail_m", "f8"),  # the x that trails the hand's,
        ("trail_m_s", "f8"),  # and its speed
        ("stiffness_n_per_m", "f8"),  # of the grip, which the device may not be able to render
        ("rate_hz", "i8"),
        ("gain", "f8"),
        ("force_columns", "i8", 3),  # of the model's outputs, or -1
        ("felt_n_per_pa", "f8", 3),
        ("low_pass", "f8", (2, 2)),  # the sound as the skin can feel it: two stages' outputs and their slopes
        ("n_ticks", "i8"),
        ("is_caught", "?"),  # the tool has come to the hand
        ("is_touching", "?"),
        ("heard", "f8"),  # the last input and output of the filter that takes away a steady offset
        ("sound_pa", "f8"),
    ],
    align=True,
)


class Routine(NamedTuple):
    """A compiled network, and a tick's worth of its inputs and outputs."""

    code: int
    constants: int
    state: int
    inputs: Array  # (most samples, n_inputs)
    outputs: Array  # (most samples, n_outputs)


class Following(NamedTuple):
    follower: Array  # (1,) FOLLOWER
    controls: Array  # CONTROL
    given: Array  # FROM_HAND and then the controls, as this tick left them
    wiring: Routine  # from those to the model's inputs, and then to an added force and the columns
    model: Routine
    heard: Array  # (n_outputs,) 1 for each of the model's outputs that is sound
    voice: Routine  # with a `code` of 0 if there is none
    knocks: Array  # (n_voice_inputs,) the model's output for each
    past: Array  # a ring of the model's sound, whose length is a power of two
    window: Array  # one side of the resampling filter, with WINDOW_STEPS to each of the model's samples


# A stick's bead or a fingertip, which hangs on the live hand by a spring.
BEAD = np.dtype(
    [
        ("position_m", "f8", 3),
        ("velocity_m_s", "f8", 3),
        ("mass_kg", "f8"),
        ("is_out", "?"),  # it is in the hand
        ("piece", "i8"),  # that it is near, or -1
        ("free_ticks", "i8"),  # since it last pressed on anything
        ("blow_ticks", "i8"),  # left until the blow that it is making is reported; 0 if there is none
        ("blow_part", "i8"),
        ("blow_m", "f8", 3),
        ("blow", "f8", 3),  # its speed, its angle and its peak force
    ],
    align=True,
)

# What a live player does to a piece without the stick.
TREADLE = np.dtype([("depth", "f8"), ("muffle", "f8")])

# A musician's progress through a gesture that is replaced as notes arrive.
PROGRESS = np.dtype([("is_seated", "?"), ("now_s", "f8"), ("heading_s", "f8", 4)], align=True)
