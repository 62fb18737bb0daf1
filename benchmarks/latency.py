"""The live loop's timing, in real time and with Python kept busy. It needs a C compiler.

    python -m benchmarks.latency [--seconds 20] [--audio NAME]

A stand-in for Force Dimension's library, behind the real driver in its own process, drops 1 cm onto a wooden
block at random moments. The stand-in notes when the force comes back. The sound is timed to the end of the
audio callback that delivers its first sample: on the card given by --audio, or else on a stand-in that asks
for 128 frames at an exact pace. (miniaudio's "null" card asks in bursts, 10 ms apart.)
"""

import argparse
import ctypes
import os
import random
import tempfile
import threading
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from busk.core.units import TICK_SAMPLES
from busk.live.audio.cards import candidates
from busk.live.audio.speakers import Drain
from busk.live.audio.stream import PERIOD_FRAMES, Stream
from busk.live.devices import open_device
from busk.live.pacing import Pacer
from busk.live.session import Session
from tests.stand_ins import build

BLOCK = (
    ("/world/workspace/standard",),
    ("/world/prism/create", "block", 0, 0, -0.025),
    ("/world/block/size", 0.2, 0.05, 0.02),
    ("/world/fixed/create", "glue", "block", "world"),
    ("/world/block/material", "wood"),
)
APART_S, PRESSED_S = 0.2, 0.06
CARD_PRIORITY = 80  # as a sound server's


def keep_python_busy(is_done: threading.Event) -> None:
    while not is_done.is_set():
        sum(n * n for n in range(10_000))


def open_card(name: str, drain: Drain, card: ctypes.CDLL, stack: ExitStack) -> None:
    ctypes.c_int64.in_dll(card, "turn").value = drain.cog.code
    ctypes.c_int64.in_dll(card, "position").value = drain.pipe.flow["position"].ctypes.data
    if name:
        noted = SimpleNamespace(
            code=ctypes.cast(card.noted_turn, ctypes.c_void_p).value, parcel=drain.cog.parcel
        )
        stack.enter_context(
            closing(Stream(candidates(name, "playback")[0], "playback", 2, noted, drain.pipe.buffers))
        )
        return

    def keep_time() -> None:
        with suppress(AttributeError, OSError):
            os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(CARD_PRIORITY))
        out = np.zeros((PERIOD_FRAMES, 2), np.float32)
        drain.pipe.buffers[0] = out.ctypes.data
        card.keep_time(ctypes.c_int64(drain.cog.parcel), ctypes.c_int64(PERIOD_FRAMES))

    (thread := threading.Thread(target=keep_time)).start()
    stack.callback(thread.join)
    stack.callback(setattr, ctypes.c_int64.in_dll(card, "must_stop"), "value", 1)


def strike(loop, bench) -> tuple[float, float, float]:
    """When the device moved, when its force came, and the sample at which its sound began."""
    time.sleep(APART_S)
    first, moved_s = loop.tick, time.monotonic() + 0.03 + 0.01 * random.random()
    bench["pushed_at_s"], bench["moves_at_s"] = 0, moved_s
    time.sleep(max(moved_s + PRESSED_S - time.monotonic(), 0))
    pushed_s, bench["moves_at_s"] = float(bench["pushed_at_s"]), 0
    level = abs(loop.since(loop.works.channels, first).sum(axis=2)).ravel()
    is_new = level > 3 * level[: 10 * TICK_SAMPLES].max() + 1e-6  # over what is left of the last stroke
    return moved_s, pushed_s or np.inf, first * TICK_SAMPLES + is_new.argmax() if is_new.any() else np.inf


def report(name: str, values_ms: np.ndarray, target_ms: float) -> None:
    median, high, most = np.percentile(values_ms, [50, 99, 100], method="higher")
    print(f"{name:<18} {median:>7.3f} {high:>7.3f} {most:>7.3f} {target_ms:>7g} {len(values_ms):>7}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--audio", default="")
    flags = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (library, bench), card = build("drd", folder), ctypes.CDLL(str(build("card", folder)[0]))
        rig = stack.enter_context(closing(open_device(f"forcedimension:{library}", has_force=True)))
        session = stack.enter_context(closing(Session(rig, log=print)))
        for message in BLOCK:
            session.submit(*message)
        session.simulate(0.02)
        session.warm()
        loop, drain, is_done = session.stage.loop, Drain(session.stage.loop), threading.Event()
        loop.start()
        stack.callback(loop.stop)
        stack.enter_context(closing(Pacer(session)))
        open_card(flags.audio, drain, card, stack)
        threading.Thread(target=keep_python_busy, args=(is_done,)).start()
        stack.callback(is_done.set)
        time.sleep(1)
        end_s, strikes, woke_ns, read = time.monotonic() + flags.seconds, [], [], loop.tick
        while time.monotonic() < end_s:
            strikes.append(strike(loop, bench))
            first, read = read, loop.tick
            woke_ns.append(loop.since(loop.works.journal, first, read)["woke_ns"])
        n_calls = ctypes.c_int64.in_dll(card, "n_calls").value
        called_s, positions = np.reshape((ctypes.c_double * (2 * n_calls)).in_dll(card, "calls"), (-1, 2)).T
        flow, n_drops = drain.pipe.flow[0].copy(), rig.n_drops

    moved_s, pushed_s, onsets = np.transpose(strikes)
    heard_s = np.append(called_s, np.inf)[np.searchsorted(positions, onsets, side="right")]
    print(f"Real time: loop {loop.is_real_time}, driver {rig.is_real_time}. Drops of force: {n_drops}.")
    print(f"Audio: {flow['n_underruns']} underruns, and a margin of {flow['margin'] / TICK_SAMPLES:.1f} ms.")
    print(f"{'ms':<18} {'median':>7} {'99%':>7} {'most':>7} {'target':>7} {'count':>7}")
    report("haptic period", np.diff(np.concatenate(woke_ns)) / 1e6, 1.2)
    report("movement to force", 1e3 * (pushed_s - moved_s), 2)
    report("movement to sound", 1e3 * (heard_s - moved_s), 10)


if __name__ == "__main__":
    main()
