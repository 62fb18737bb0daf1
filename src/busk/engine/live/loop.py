"""The live loop, from outside: it runs on a thread of its own without the GIL, or on a simulated clock."""

import ctypes
import os
import sys
import threading
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import ArrayLike

from busk.core.cog import Batch, Cog
from busk.core.kernels.bus import EVENT, HAND, N_CHANNELS, N_EVENTS, Bus
from busk.core.units import TICK_S, TICK_SAMPLES, Array
from busk.engine.air.room import silent_mixer
from busk.engine.live.kernels import records
from busk.engine.live.kernels.loop import Timer, run_in_time, run_script
from busk.engine.live.kernels.records import INPUT, JOURNAL_TICKS, N_QUEUED, N_SHAKES, N_SLOTS, Clockwork
from busk.engine.live.mailbox import UPRIGHT, Mailbox

PRIORITY = 40  # under a sound server's, which is usually 80 or more
_FOR_EVER = 2**62


class Loop:
    """Any thread may read it. One at a time may commit to it."""

    def __init__(self, mailbox: Mailbox | None = None) -> None:
        self.mailbox = mailbox or Mailbox()
        self.bus = Bus(
            hand=np.zeros(1, HAND),
            sound=np.zeros((TICK_SAMPLES, N_CHANNELS), np.float32),
            events=np.zeros(N_EVENTS, EVENT),
            n_events=np.zeros(1, np.int64),
        )
        self.bus.hand["rotation"] = UPRIGHT
        self.works = Clockwork(
            status=np.zeros(1, records.STATUS),
            queue=np.zeros((N_QUEUED, 2), np.int64),
            cogs=np.zeros((records.MOST_COGS, 2), np.int64),
            mailbox=self.mailbox.counts,
            poses=self.mailbox.poses,
            forces=self.mailbox.forces,
            shakes=np.zeros(N_SHAKES),
            given=np.zeros(1, INPUT),
            pans=np.zeros((N_CHANNELS, 3)),
            room=silent_mixer(),
            inputs=np.zeros(JOURNAL_TICKS, INPUT),
            journal=np.zeros(JOURNAL_TICKS, records.JOURNAL),
            channels=np.zeros((JOURNAL_TICKS, TICK_SAMPLES, N_CHANNELS), np.float32),
            mix=np.zeros((JOURNAL_TICKS, TICK_SAMPLES, 2), np.float32),
        )
        self.is_real_time = False  # the system gave its thread real-time priority
        self._status = self.works.status[0]
        self._waiting: deque[tuple[int, Batch]] = deque()
        self._cogs: Sequence[Cog] = ()
        self._thread: threading.Thread | None = None

    @property
    def tick(self) -> int:
        """How many are done."""
        return int(self._status["tick"])

    @property
    def n_batches(self) -> int:
        return int(self._status["n_queued"])

    @property
    def n_faults(self) -> int:
        return int(self._status["n_faults"])

    def commit(self, batch: Batch, cogs: Sequence[Cog] | None = None) -> None:
        """Have a batch made before the next tick, and from then on turn `cogs`."""
        if cogs is not None and list(cogs) != list(self._cogs):
            batch.put(
                self.works.cogs[: len(cogs)], np.reshape([(cog.code, cog.parcel) for cog in cogs], (-1, 2))
            )
            batch.put(self.works.status["n_cogs"], len(cogs))
            batch.retire(self._cogs)
            self._cogs = list(cogs)
        number, copies = self.n_batches + 1, batch.seal()
        while number - self._status["n_made"] > N_QUEUED:
            assert self._thread, "the loop must run a tick before it can take another batch"
            time.sleep(TICK_S)
        while self._waiting and self._waiting[0][0] <= self._status["n_made"]:
            self._waiting.popleft()
        self._waiting.append((number, batch))
        self.works.queue[(number - 1) % N_QUEUED] = copies.ctypes.data, len(copies)
        self._status["n_queued"] = number

    def shake(self, samples: ArrayLike) -> None:
        """Queue another program's sound, at the ticks' rate, for the hand to feel."""
        samples = np.clip(np.nan_to_num(np.asarray(samples, float)), -1, 1)[-N_SHAKES:]
        self.works.shakes[(self._status["n_shakes"] + np.arange(len(samples))) % N_SHAKES] = samples
        self._status["n_shakes"] += len(samples)

    def run(self, n_ticks: int) -> None:
        """On a simulated clock: as fast as it can, with whatever is in the mailbox."""
        run_in_time(self.bus, self.works, Timer(0, 0, 0, np.zeros(2, np.int64)), n_ticks)

    def follow(self, script: Array) -> None:
        """On a simulated clock, with an INPUT for each tick in place of the mailbox."""
        run_script(self.bus, self.works, script)

    def start(self) -> None:
        self.run(0)  # compiles it
        began = threading.Event()
        self._thread = threading.Thread(target=self._keep_time, args=(began,), name="busk loop", daemon=True)
        self._thread.start()
        began.wait()

    def stop(self) -> None:
        if self._thread:
            self._status["must_stop"] = 1
            self._thread.join()
            self._thread, self._status["must_stop"] = None, 0

    def since(self, ring: Array, first: int, stop: int | None = None) -> Array:
        """A copy of one of the rings in `works`, from tick `first` on. It holds the last JOURNAL_TICKS."""
        return np.asarray(ring[np.arange(first, self.tick if stop is None else stop) % JOURNAL_TICKS])

    def events(self, n_read: int) -> tuple[Array, int]:
        """The EVENTs after the first `n_read`, and how many have then been read."""
        n_posted = int(self.bus.n_events[0])
        return self.bus.events[np.arange(max(n_read, n_posted - N_EVENTS), n_posted) % N_EVENTS], n_posted

    def _keep_time(self, began: threading.Event) -> None:
        with suppress(
            AttributeError, OSError
        ):  # only Linux has this, and only for those with an rtprio limit
            os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(PRIORITY))
            self.is_real_time = True
        began.set()
        if sys.platform != "win32":
            library = ctypes.CDLL(None)
            now, sleep = (
                ctypes.cast(f, ctypes.c_void_p).value or 0 for f in (library.clock_gettime, library.nanosleep)
            )
            run_in_time(
                self.bus,
                self.works,
                Timer(now, sleep, time.CLOCK_MONOTONIC, np.zeros(2, np.int64)),
                _FOR_EVER,
            )
            return
        start_s, first = time.perf_counter(), self.tick  # here the loop needs the GIL between its ticks
        while not self._status["must_stop"]:
            self.run(min(int((time.perf_counter() - start_s) / TICK_S) + first - self.tick, N_SLOTS))
            time.sleep(TICK_S / 2)
