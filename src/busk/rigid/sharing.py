"""Things that are slow to make, shared for as long as anything uses them."""

import threading
from collections import deque
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar
from weakref import WeakValueDictionary

Key = TypeVar("Key", bound=Hashable)
Thing = TypeVar("Thing")


class Shared(Generic[Key, Thing]):
    """Any thread may call it. The last few are kept even if unused, since they may have been made ahead."""

    def __init__(self, make: Callable[[Key], Thing], n_kept: int = 4) -> None:
        self._make, self._lock = make, threading.Lock()
        self._made: WeakValueDictionary[Key, Thing] = WeakValueDictionary()
        self._kept: deque[Thing] = deque(maxlen=n_kept)

    def __call__(self, key: Key) -> Thing:
        with self._lock:
            thing = self._made.get(key)
        if thing is None:
            thing = self._make(key)  # not under the lock, which would hold up those who want something else
            with self._lock:
                thing = self._made.setdefault(key, thing)  # another thread may have been quicker
                self._kept.append(thing)
        return thing
