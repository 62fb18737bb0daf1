"""A progress bar on a terminal, and a word of warning anywhere when kernels are being compiled."""

import sys
from typing import TYPE_CHECKING, Self

from busk.core import cache

if TYPE_CHECKING:
    from rich.progress import Progress


class Meter:
    def __init__(self, first_stage: str = "Planning") -> None:
        self._first_stage = first_stage
        self._bar = _new_bar() if sys.stderr.isatty() else None
        self._stage = ""
        self._has_warned = False

    def __enter__(self) -> Self:
        cache.on_miss.append(self._compiling)
        if self._bar:
            self._bar.start()
        self.show(self._first_stage)
        return self

    def __exit__(self, *_: object) -> None:
        cache.on_miss.remove(self._compiling)
        if self._bar:
            self._bar.stop()

    def show(self, stage: str, share: float | None = None) -> None:
        """With no `share` of the work done, the bar only pulses."""
        if self._bar is None:
            return
        if stage != self._stage:  # a new task, so that the time left is judged from this stage alone
            for task in self._bar.task_ids:
                self._bar.remove_task(task)
            self._bar.add_task(stage, total=None if share is None else 1.0)
            self._stage = stage
        self._bar.update(self._bar.task_ids[0], completed=share)

    def playing(self, share: float) -> None:
        self.show("Playing", share)

    def _compiling(self) -> None:
        if not self._has_warned:
            self._has_warned = True
            print("Compiling for this machine. Later runs skip this.", file=sys.stderr)
        self.show("Compiling")


def _new_bar() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    columns = TextColumn("{task.description}"), BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    return Progress(*columns, console=Console(stderr=True, highlight=False), transient=True)
