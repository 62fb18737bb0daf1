"""A driver's process: `python -m busk.live.devices.driver MODULE:CLASS ADDRESS PANEL`."""

import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name

import msgspec

from busk.core.errors import BuskError
from busk.live.devices.device import Device, Ratings
from busk.live.devices.panel import Panel
from busk.live.devices.safety import Force, Guard
from busk.live.devices.workspace import Lens

PRIORITY = 41  # just over the loop's: a cycle is short, and the loop waits for what it brings
RETRY_S = 1.0
LOST_S = 1.0  # a device that says nothing for this long is opened again
N_UNHEARD = 8  # cycles, which are two ticks or more: long enough for the loop to see that the hand has left
LEAST_REST_S = 5e-5  # at real-time priority, a cycle that never slept would starve its processor


class Link:
    """One open device, joined to the loop."""

    def __init__(self, device: Device, panel: Panel, now_s: float) -> None:
        self._device, self._panel, self._read_s = device, panel, now_s
        self._guard, self._lens = Guard(device.ratings), Lens(panel.space, device.ratings.radius_m)
        self._guard.n_drops = int(panel.switches["n_drops"])
        period_s = device.ratings.period_s
        self._smoothing_s = 2 * period_s if period_s > 0.0015 else 0.0
        self._n_poses = self._n_unheard = 0

    def cycle(self, now_s: float) -> None:
        """Force first, so that a service which answers each command with a position can answer at once."""
        if self._lens.refresh():
            self._guard.begin_again()
            self._panel.mailbox.leave()  # or the hand would sweep through all that lies before its new place
            self._n_unheard = N_UNHEARD
        self._send_force(now_s)
        self._fetch_pose(now_s)

    def _send_force(self, now_s: float) -> None:
        switches, (n_forces, force_n, torque_n_m) = self._panel.switches, self._panel.mailbox.force()
        wrench = self._guard.admit(
            now_s,
            (self._lens.to_device(force_n.tolist()), torque_n_m.tolist()),
            is_wanted=bool(switches["is_force_wanted"]),
            n_poses=self._n_poses,
            n_forces=n_forces,
        )
        self._device.push(*wrench) if wrench else self._device.relax()
        switches["force_state"], switches["n_drops"] = self._guard.state, self._guard.n_drops

    def _fetch_pose(self, now_s: float) -> None:
        reading, mailbox = self._device.read(), self._panel.mailbox
        if self._n_unheard:
            self._n_unheard -= 1
        elif reading is not None:
            position_m = self._lens.to_scene(reading.position_m)
            if mailbox.move(position_m, reading.rotation, reading.buttons, self._smoothing_s):
                self._n_poses, self._read_s = self._n_poses + 1, now_s
            else:
                self._guard.distrust_poses()
        if now_s - self._read_s > LOST_S:
            raise BuskError("it has stopped giving its position. Check its cables and its power.")


def drive(
    make: Callable[[], Device],
    panel: Panel,
    tell: Callable[[Ratings | str], None],
    must_stop: threading.Event,
) -> None:
    """Until told to stop. If the device cannot be opened the first time, it is not tried again."""
    has_opened = False
    while not must_stop.is_set():
        try:
            device = make()
            try:
                has_opened = True
                tell(device.ratings)
                _keep_cycling(device, panel, must_stop)
            finally:
                _let_go(device, panel)
        except (BuskError, OSError) as error:
            tell(str(error))
            if not has_opened:
                return
            must_stop.wait(RETRY_S)


def _keep_cycling(device: Device, panel: Panel, must_stop: threading.Event) -> None:
    while not (panel.space["n_changes"][0] or must_stop.wait(0.001)):  # the session sets up the workspace
        device.relax()
    link = Link(device, panel, time.perf_counter())
    while not must_stop.is_set():
        began_s = time.perf_counter()
        link.cycle(began_s)
        time.sleep(max(began_s + device.ratings.period_s - time.perf_counter(), LEAST_REST_S))


def _let_go(device: Device, panel: Panel) -> None:
    panel.switches["force_state"] = Force.WAITING if panel.switches["is_force_wanted"] else Force.OFF
    panel.mailbox.leave()
    for step in device.relax, device.close:
        with suppress(BuskError, OSError):
            step()


def main(driver: str, address: str, panel_path: str) -> None:
    must_stop, news = threading.Event(), os.dup(1)
    os.dup2(2, 1)  # vendors' libraries print

    def tell(item: Ratings | str) -> None:
        with suppress(OSError):
            os.write(news, msgspec.json.encode(item) + b"\n")

    def watch_parent() -> None:
        os.read(0, 1)  # returns when the session closes the pipe, or dies in any way
        must_stop.set()

    for name in "SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT":
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda *_: threading.Thread(target=must_stop.set).start())
    if hasattr(signal, "SIGTSTP"):  # Ctrl-Z would leave the last force on; this way the stalled loop drops it
        signal.signal(signal.SIGTSTP, signal.SIG_IGN)
    threading.Thread(target=watch_parent, daemon=True).start()
    with Path(panel_path).open("r+b") as file:
        panel = Panel(file.fileno())
    try:
        kind = resolve_name(driver)
    except (ImportError, AttributeError) as error:
        return tell(f"its driver, {driver}, cannot be loaded: {error}. Install its package again.")
    with suppress(AttributeError, OSError):  # only Linux has this, and only for those with an rtprio limit
        os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(PRIORITY))
        panel.switches["is_real_time"] = True
    gc.freeze()  # or a collection would search every import, for longer than a tick
    return drive(lambda: kind(address), panel, tell, must_stop)


if __name__ == "__main__":
    main(*sys.argv[1:])
