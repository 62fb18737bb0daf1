"""Slow work, such as reading a mesh or compiling an instrument, done on other threads."""

import queue
import threading
from collections import Counter
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from typing import Any, TypeVar

R = TypeVar("R")
Errand = tuple[Callable[..., Any], tuple[Hashable, ...]]  # a function, and its arguments
_N_WORKERS = 3  # for each function, so that a picture never waits behind the compiler


class Errands:
    def __init__(self) -> None:
        self.on_done: Callable[[], object] = lambda: None
        self._futures: dict[Errand, Future[Any]] = {}
        self._n_users: Counter[Errand] = Counter()
        self._queues: dict[object, queue.SimpleQueue[tuple[Errand, Future[Any]] | None]] = {}

    def start(self, errand: Errand) -> Future[Any]:
        """Its result is shared by all who ask, and is kept until each has called `finish`."""
        self._n_users[errand] += 1
        if (future := self._futures.get(errand)) is None:
            self._futures[errand] = future = Future()
            if errand[0] not in self._queues:
                self._queues[errand[0]] = queue.SimpleQueue()
                for _ in range(_N_WORKERS):  # as daemons, so that Ctrl-C need not wait for a compiler
                    threading.Thread(
                        target=self._work, args=(errand[0],), name="busk errand", daemon=True
                    ).start()
            self._queues[errand[0]].put((errand, future))
        return future

    def finish(self, errand: Errand) -> None:
        self._n_users[errand] -= 1
        if not self._n_users[errand]:
            del self._n_users[errand], self._futures[errand]

    def result(self, work: Callable[..., R], *arguments: Hashable) -> R:
        """What was prepared. If it was not foreseen, the work is done now."""
        future: Future[R] | None = self._futures.get((work, arguments))
        return work(*arguments) if future is None else future.result()

    def close(self) -> None:
        for future in list(self._futures.values()):
            future.cancel()
        for waiting in self._queues.values():
            for _ in range(_N_WORKERS):
                waiting.put(None)

    def _work(self, work: object) -> None:
        while self._run(self._queues[work].get()):
            self.on_done()

    @staticmethod
    def _run(job: tuple[Errand, Future[Any]] | None) -> bool:
        if job and job[1].set_running_or_notify_cancel():
            (work, arguments), future = job
            try:
                future.set_result(work(*arguments))
            except Exception as error:
                future.set_exception(error.with_traceback(None))  # which holds all that was read
        return job is not None
