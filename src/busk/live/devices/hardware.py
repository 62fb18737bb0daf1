"""A real device, whose driver runs in a process of its own so that this one's GIL never delays it."""

import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from busk.core.errors import BuskError
from busk.live.devices.device import UPRIGHT, ZERO, Ratings
from busk.live.devices.panel import N_BYTES, Panel
from busk.live.devices.rig import Rig
from busk.live.devices.safety import Force, Wrench
from busk.live.devices.workspace import Workspace

OPENING_S, CLOSING_S = 30.0, 3.0


class Hardware(Rig):
    """The driver writes a line when the device comes (its ratings) or goes (why), and ends with its input."""

    is_hardware = True

    def __init__(self, name: str, driver: str, address: str, *, has_force: bool) -> None:
        """`driver` is as `module:Class`."""
        self.name, self._trouble = name, f"its driver did not answer within {OPENING_S:g} s."
        self._ratings: Ratings | None = None
        self._has_answered = threading.Event()
        with tempfile.TemporaryDirectory(prefix="busk-", ignore_cleanup_errors=True) as folder:
            (path := Path(folder, "panel")).write_bytes(bytes(N_BYTES))
            with path.open("r+b") as file:
                self._panel = Panel(file.fileno())
            self.mailbox = self._panel.mailbox
            # -P: a file in the user's folder must not be imported in place of a library.
            command = [sys.executable, "-P", "-m", f"{__package__}.driver", driver, address, str(path)]
            self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            self._listener = threading.Thread(target=self._listen, name="busk device", daemon=True)
            self._listener.start()
            self._has_answered.wait(OPENING_S)
        if self._ratings is None:
            trouble = self._trouble
            self.close()
            raise BuskError(f"--device {name}: {trouble}")
        self.workspace = Workspace(self._panel.space, self._ratings, is_measured=True)
        self.enable_force(has_force)

    @property
    def force_state(self) -> Force:
        return Force(self._panel.switches["force_state"])

    @property
    def trouble(self) -> str:
        return self._trouble

    @property
    def is_real_time(self) -> bool:
        return bool(self._panel.switches["is_real_time"])

    @property
    def n_drops(self) -> int:
        return int(self._panel.switches["n_drops"])

    def enable_force(self, is_on: bool) -> None:
        self.has_force = self._panel.switches["is_force_wanted"] = is_on

    def move(
        self, position_m: Sequence[float], rotation: Sequence[float] = UPRIGHT, buttons: int = 0
    ) -> bool:
        return False

    def point(self, position_m: Sequence[float], buttons: int = 0) -> bool:
        return False

    def leave(self) -> None:
        pass

    def force(self, now_s: float) -> Wrench:
        return ZERO, ZERO

    def close(self) -> None:
        self.enable_force(False)
        assert self._process.stdin
        self._process.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(CLOSING_S)
        self._process.kill()  # if a vendor's library hangs
        self._listener.join(CLOSING_S)

    def _listen(self) -> None:
        assert self._process.stdout
        with self._process.stdout as lines:
            for line in lines:
                news = msgspec.json.decode(line, type=Ratings | str)
                self._ratings, self._trouble = (self._ratings, news) if isinstance(news, str) else (news, "")
                self._has_answered.set()
        status = self._process.wait()
        if status or not self._trouble:
            self._trouble = f"its driver ended{f' with status {status}' if status else ''}."
        self._panel.switches["force_state"] = Force.OFF
        self.mailbox.leave()
        self._has_answered.set()
