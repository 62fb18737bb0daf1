"""A progress bar on a terminal, and a word of warning anywhere when kernels are being compiled."""

from typing import Any, Self

from numba.core import event
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

_COMPILING = "numba:compile"  # sent only when there is no machine code in the cache


class Meter(event.Listener):  # type: ignore[misc]
    def __init__(self) -> None:
        console = Console(stderr=True, highlight=False)
        columns = TextColumn("{task.description}"), BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
        self._bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
        self._task = self._bar.add_task("Planning", total=None)
        self._has_warned = False

    def __enter__(self) -> Self:
        event.register(_COMPILING, self)
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._bar.disable:
            self._bar.stop()
        event.unregister(_COMPILING, self)

    def playing(self, share: float) -> None:
        self._bar.update(self._task, description="Playing", total=1.0, completed=share)

    def writing(self) -> None:
        self._bar.remove_task(self._task)
        self._task = self._bar.add_task("Writing", total=None)

    def on_start(self, _event: Any) -> None:
        if not self._has_warned:
            self._has_warned = True
            self._bar.console.print(
                "Compiling the simulation for this machine. Later runs skip this.", soft_wrap=True
            )
        self._bar.update(self._task, description="Compiling")

    def on_end(self, _event: Any) -> None:
        pass
