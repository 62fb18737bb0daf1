"""The memory that the session shares with a driver's process. Each field has one writer."""

import mmap

import numpy as np

from busk.engine.live import mailbox
from busk.live.devices.workspace import SPACE

SWITCHES = np.dtype(
    [
        ("is_force_wanted", "i8"),  # by the session
        ("force_state", "i8"),  # the rest by the driver
        ("n_drops", "i8"),
        ("is_real_time", "i8"),
    ]
)
N_BYTES = mailbox.N_BYTES + SPACE.itemsize + SWITCHES.itemsize


class Panel:
    def __init__(self, descriptor: int) -> None:
        """`descriptor` is of a file of N_BYTES, which may then be closed."""
        memory = memoryview(mmap.mmap(descriptor, N_BYTES))
        self.mailbox = mailbox.Mailbox(memory[: mailbox.N_BYTES])
        self.space = np.frombuffer(memory, SPACE, 1, mailbox.N_BYTES)
        self.switches = np.frombuffer(memory, SWITCHES, 1, mailbox.N_BYTES + SPACE.itemsize)[0]
