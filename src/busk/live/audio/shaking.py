"""Another program's sound, as a force on the hand."""

import ctypes

import numpy as np
from numpy.typing import ArrayLike

from busk.core.cog import Cog
from busk.core.errors import BuskError
from busk.core.units import SAMPLE_RATE_HZ, TICK_RATE_HZ, Array
from busk.engine.live.loop import Loop
from busk.live.audio.cards import candidates
from busk.live.audio.kernels.callback import INPUT
from busk.live.audio.kernels.funnel import PACE, SECTION, Funnel, bind_funnel
from busk.live.audio.stream import Stream

LEAST_RATE_HZ, MOST_RATE_HZ = 10, 384_000
# A recursive filter delays the skin's best band, near 250 Hz, by 2.5 ms. A linear-phase one would take 20.
CUTOFF_HZ, N_SECTIONS = 400.0, 4


class Shaker:
    """For sound that comes in blocks, as over OSC. The loop has one queue, so use one source at a time."""

    def __init__(self, loop: Loop) -> None:
        self._loop, self._rate_hz, self.buffers = loop, 0.0, np.zeros(2, np.int64)
        self.tune(SAMPLE_RATE_HZ)

    def tune(self, rate_hz: float) -> None:
        if not LEAST_RATE_HZ <= rate_hz <= MOST_RATE_HZ:
            raise BuskError(f"The sound's rate is {rate_hz:g} Hz. Give {LEAST_RATE_HZ} to {MOST_RATE_HZ}.")
        if rate_hz != self._rate_hz:
            pace = np.zeros(1, PACE)
            pace["stride"], pace["due"] = rate_hz / TICK_RATE_HZ, 1.0
            funnel = Funnel(self._loop.works.status, self._loop.works.shakes, _butterworth(rate_hz), pace)
            self._rate_hz, self.cog = rate_hz, Cog(bind_funnel, self.buffers, funnel)
            self._turn = ctypes.PYFUNCTYPE(None, ctypes.c_int64, ctypes.c_int64)(self.cog.code)

    def feed(self, samples: ArrayLike, rate_hz: float) -> None:
        """One channel, from -1 to 1. What is beyond that is clipped, and a NaN is silence."""
        self.tune(rate_hz)
        block = np.clip(np.asarray(samples, float), -1, 1).astype(np.float32).ravel()
        self.buffers[INPUT] = block.ctypes.data
        self._turn(self.cog.parcel, len(block))

    def close(self) -> None:
        """It holds nothing open."""


class Capture:
    """For a sound card's input. `name` is part of its name, or "" for the default."""

    def __init__(self, loop: Loop, name: str = "") -> None:
        shaker, failure = Shaker(loop), "there is no sound card to capture from."
        for card in candidates(name, "capture"):
            try:
                self._stream = Stream(card, "capture", 1, shaker.cog, shaker.buffers)
                return
            except OSError as error:
                failure = f'"{card.name}" cannot be opened ({error}).'
        raise BuskError(f"--audio-in: {failure} Choose one from `busk list`, or send the sound over OSC.")

    def close(self) -> None:
        self._stream.close()


def _butterworth(rate_hz: float) -> Array:
    """By the bilinear transform. A sound that is no faster than the ticks needs none."""
    sections = np.zeros(N_SECTIONS * (rate_hz > TICK_RATE_HZ), SECTION)
    warp = np.tan(np.pi * CUTOFF_HZ / rate_hz)
    for n, section in enumerate(sections):
        damping = 2 * np.sin(np.pi * (2 * n + 1) / (4 * N_SECTIONS)) * warp
        section["b"] = np.array([1, 2, 1]) * warp**2 / (1 + damping + warp**2)
        section["a"] = np.array([2 * (warp**2 - 1), 1 - damping + warp**2]) / (1 + damping + warp**2)
    return sections
