"""From another program's sound, at its own rate and on its own clock, to the loop's queue at 1 kHz."""

from typing import NamedTuple

import numpy as np

from busk.core.jit import entry_kernel, kernel
from busk.core.kernels.addresses import array_at, bind, fence
from busk.core.units import Array
from busk.live.audio.kernels.callback import INPUT

WINDOW_TICKS = 500
MOST_IDLE = 3  # samples that never leave the queue, and so only add delay
BEND = 0.002

SECTION = np.dtype([("b", "f8", 3), ("a", "f8", 2), ("memory", "f8", 2)])
PACE = np.dtype(
    [
        ("stride", "f8"),  # input samples to a tick
        ("bend", "f8"),
        ("due", "f8"),  # input samples from the last one until the next output
        ("last", "f8"),
        ("least_waiting", "i8"),  # in this window
        ("n_in_window", "i8"),
    ]
)


class Funnel(NamedTuple):
    status: Array  # the loop's, and
    shakes: Array  # its queue
    sections: Array  # SECTION, of the low-pass filter
    pace: Array  # (1,) PACE


@entry_kernel("core", "live/audio")
def bind_funnel(parcel: int, arguments: tuple[Array, Funnel]) -> int:
    return int(bind(_capture, parcel, arguments))


@kernel
def _capture(n_frames: int, buffers: Array, funnel: Funnel) -> None:
    samples, status, pace = array_at(buffers[INPUT], n_frames, np.float32), funnel.status[0], funnel.pace[0]
    pace.least_waiting = min(pace.least_waiting, status.n_shakes - status.n_shakes_taken)
    if pace.n_in_window >= WINDOW_TICKS:
        pace.bend = BEND if pace.least_waiting > MOST_IDLE else -BEND if pace.least_waiting < 1 else 0.0
        pace.least_waiting, pace.n_in_window = len(funnel.shakes), 0
    for n in range(n_frames):
        sample = _low_pass(
            funnel.sections, min(max(samples[n], -1.0), 1.0) if samples[n] == samples[n] else 0.0
        )
        while pace.due <= 1:
            between = pace.last + pace.due * (sample - pace.last)
            funnel.shakes[status.n_shakes % len(funnel.shakes)] = min(max(between, -1.0), 1.0)
            fence()
            status.n_shakes += 1
            pace.due, pace.n_in_window = pace.due + pace.stride * (1 + pace.bend), pace.n_in_window + 1
        pace.due, pace.last = pace.due - 1, sample


@kernel
def _low_pass(sections: Array, sample: float) -> float:
    for n in range(len(sections)):
        b, a, memory = sections[n].b, sections[n].a, sections[n].memory
        out = b[0] * sample + memory[0]
        out = out if abs(out) > 1e-30 else 0.0  # or silence would end in denormals
        memory[0], memory[1] = b[1] * sample - a[0] * out + memory[1], b[2] * sample - a[1] * out
        sample = out
    return sample
