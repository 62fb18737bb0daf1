"""From one of the loop's rings to a sound card, whose clock is not the loop's.

The ring is read at a fractional position, slightly faster or slower than it is written, so that the least
that is left over after a callback stays at a margin. The margin widens with each underrun, and narrows again.
"""

from typing import NamedTuple

import numpy as np

from busk.body.kernels.records import Record
from busk.core.jit import entry_kernel, kernel
from busk.core.kernels.addresses import array_at, bind, fence
from busk.core.units import SAMPLE_RATE_HZ, TICK_SAMPLES, Array
from busk.live.audio.kernels.callback import OUTPUT

N_TAPS, N_PHASES = 24, 128
# All estimates, in samples.
LEAST_MARGIN, MOST_MARGIN = TICK_SAMPLES, 50 * TICK_SAMPLES
NARROWING = 0.99  # each window: a margin halves in 17 s
WINDOW = SAMPLE_RATE_HZ // 4
SETTLING = 2 * SAMPLE_RATE_HZ  # so clocks that differ by 100 in a million leave it 0.2 ms off
MOST_BEND = 0.002  # of the speed: 3.5 cents
MOST_EXCESS = 10 * TICK_SAMPLES  # more than this is skipped, since bending would take over 5 s
FADE = 1 / 96  # each sample, into and out of a gap
CEILING = 0.98  # just over the mixer's, so that its own limiting is left as it is
RELEASE = 1 - 1 / 3840

FLOW = np.dtype(
    [
        ("position", "f8"),  # in samples since the loop began
        ("speed", "f8"),
        ("margin", "f8"),
        ("least_spare", "f8"),  # in this window
        ("n_in_window", "i8"),
        ("fade", "f8"),
        ("peak", "f8"),
        ("is_flowing", "i8"),
        ("n_underruns", "i8"),
        ("n_frames", "i8"),
    ]
)
OUTLET = np.dtype([("sum", "f8"), ("last", "f8"), ("tail", "f8")])


class Pipe(NamedTuple):
    buffers: Array  # (2,) addresses
    status: Array  # the loop's
    ring: Array  # (n_samples, n_sources) float32
    routes: Array  # (n_sources,) each one's outlet, or -1
    gain: float
    taps: Array  # (N_PHASES + 1, N_TAPS)
    flow: Array  # (1,) FLOW
    outlets: Array  # OUTLET


@entry_kernel("core", "live/audio")
def bind_drain(parcel: int, arguments: tuple[Pipe]) -> int:
    return int(bind(_drain, parcel, arguments))


@kernel
def _drain(n_frames: int, pipe: Pipe) -> None:
    flow, n_outlets = pipe.flow[0], len(pipe.outlets)
    out = array_at(pipe.buffers[OUTPUT], n_frames * n_outlets, np.float32)
    newest = pipe.status[0].tick * TICK_SAMPLES - N_TAPS // 2 - 1  # that can be interpolated
    fence()
    _steer(pipe, newest - n_frames * (1 + MOST_BEND), n_frames)
    for frame in range(n_frames):
        if flow.is_flowing:
            _gather(pipe)
            flow.position += flow.speed
            flow.fade += FADE * (1 - flow.fade)
        flow.peak = max(flow.peak * RELEASE, CEILING)
        for n in range(n_outlets):
            outlet = pipe.outlets[n]
            outlet.tail = outlet.tail * (1 - FADE) if abs(outlet.tail) > 1e-9 else 0.0
            outlet.last, outlet.sum = flow.fade * outlet.sum + outlet.tail, 0.0
            flow.peak = max(flow.peak, abs(outlet.last))
        for n in range(n_outlets):
            out[frame * n_outlets + n] = pipe.outlets[n].last * CEILING / flow.peak
    flow.n_frames += n_frames


@kernel
def _steer(pipe: Pipe, latest: float, n_frames: int) -> None:
    """`latest` is the last position from which this callback could be filled."""
    flow = pipe.flow[0]
    spare = latest - flow.position
    if flow.is_flowing and spare < 0:
        flow.n_underruns += 1
        flow.margin = min(1.5 * flow.margin + TICK_SAMPLES, MOST_MARGIN)
        _break_off(pipe)
    elif not flow.is_flowing and spare >= flow.margin:
        _begin(flow, latest - flow.margin)
    elif flow.is_flowing:
        flow.least_spare, flow.n_in_window = min(flow.least_spare, spare), flow.n_in_window + n_frames
        if spare > SAMPLE_RATE_HZ:  # the card has slept
            flow.least_spare, flow.n_in_window = spare, WINDOW
        if flow.n_in_window >= WINDOW:
            excess, speed = flow.least_spare - flow.margin, flow.speed
            if excess > MOST_EXCESS:
                _break_off(pipe)
                _begin(flow, flow.position + excess)
            else:
                speed = 1 + min(max(excess / SETTLING, -MOST_BEND), MOST_BEND)
            flow.speed, flow.margin = speed, max(flow.margin * NARROWING, LEAST_MARGIN)
            flow.least_spare, flow.n_in_window = np.inf, 0


@kernel
def _begin(flow: Record, position: float) -> None:
    flow.position, flow.is_flowing, flow.least_spare, flow.n_in_window = position, 1, np.inf, 0


@kernel
def _break_off(pipe: Pipe) -> None:
    """Each outlet sinks from where it is, since a step to zero would click."""
    pipe.flow[0].is_flowing, pipe.flow[0].fade = 0, 0.0
    for n in range(len(pipe.outlets)):
        pipe.outlets[n].tail = pipe.outlets[n].last


@kernel
def _gather(pipe: Pipe) -> None:
    """Add each source, at the present position, to its outlet."""
    position, n_samples = pipe.flow[0].position, len(pipe.ring)
    whole = int(position)
    phase = int((position - whole) * N_PHASES)
    between, first = (position - whole) * N_PHASES - phase, (whole - N_TAPS // 2 + 1) % n_samples
    for source in range(len(pipe.routes)):
        outlet, total = pipe.routes[source], 0.0
        if outlet >= 0:
            for tap in range(N_TAPS):
                weight = pipe.taps[phase, tap] + between * (pipe.taps[phase + 1, tap] - pipe.taps[phase, tap])
                total += weight * pipe.ring[first + tap - n_samples * (first + tap >= n_samples), source]
            pipe.outlets[outlet].sum += pipe.gain * total
