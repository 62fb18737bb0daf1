"""Drives a session by the real clock, on a thread of its own."""

import sys
import threading
import time

from busk.core.units import TICK_S
from busk.live.osc.codec import UNIX_EPOCH_S
from busk.live.session import Session

_MOST_BEHIND_S = 0.5  # further than this, steps are left out and not made up
_MOST_STEPS = 10  # in one turn
_SWITCH_S = 0.0005  # how long another thread may keep the GIL from this one; Python's own is 5 ms


class Pacer:
    def __init__(self, session: Session) -> None:
        self._session, self._is_closing = session, False
        self._fault: BaseException | None = None
        self._ended = threading.Event()
        self._thread = threading.Thread(target=self._run, name="busk session", daemon=True)
        self._switch_s = sys.getswitchinterval()
        sys.setswitchinterval(_SWITCH_S)
        session.skip_to(time.monotonic())
        self._thread.start()

    def wait(self, seconds: float | None) -> None:
        end_s = time.monotonic() + (float("inf") if seconds is None else seconds)
        while (left_s := end_s - time.monotonic()) > 0:
            if self._ended.wait(min(left_s, 0.2)) and self._fault:  # in slices, for Ctrl-C on Windows
                raise self._fault

    def close(self) -> None:
        self._is_closing = True
        self._thread.join()
        sys.setswitchinterval(self._switch_s)

    def _run(self) -> None:
        try:
            while not self._is_closing:
                self._turn()
        except BaseException as fault:  # a panic in Rust is not an Exception
            self._fault = fault
            self._session.rig.enable_force(False)
        finally:
            self._ended.set()

    def _turn(self) -> None:
        session, now_s = self._session, time.monotonic()
        session.epoch_s = time.time() + UNIX_EPOCH_S - now_s
        if now_s - session.now_s > _MOST_BEHIND_S:
            n_skipped = session.skip_to(now_s)
            if session.space.bodies:
                session.complaints.counts["skipped"] += n_skipped
                session.complaints.remark(
                    "The objects have fallen behind the clock. Use fewer, or a lower --rate."
                )
        session.inbox.bell.clear()
        session.pump(min(now_s, session.now_s + _MOST_STEPS * session.step_s))
        if not session.inbox.waiting:
            session.inbox.bell.wait(min(session.next_step_s, session.now_s + TICK_S) - time.monotonic())
