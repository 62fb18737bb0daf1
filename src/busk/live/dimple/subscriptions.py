"""Values that are sent again and again. They count steps or ticks, so a late one is never skipped."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any

Send = Callable[[str, str, Sequence[Any]], None]  # an address, types and arguments


class Pace(Enum):
    """An interval is rounded up to whole beats of the part of DIMPLE that owns the value. These are in ms."""

    STEP = 0  # of the rigid bodies, whatever their rate
    TICK = 1
    VIEW = 33
    IDLE = 1000


@dataclass(eq=False)
class _Subscription:
    address: str
    types: str
    values: Callable[[], Sequence[Any]]
    clock: "_Clock"
    period: int
    due: int = 0


class _Clock:
    def __init__(self, send: Send) -> None:
        self.count, self._send = 0, send
        self.due: dict[int, dict[_Subscription, None]] = {}

    def book(self, subscription: _Subscription) -> None:
        subscription.due = self.count + subscription.period
        self.due.setdefault(subscription.due, {})[subscription] = None

    def cancel(self, subscription: _Subscription) -> None:
        del self.due[subscription.due][subscription]
        if not self.due[subscription.due]:
            del self.due[subscription.due]

    def beat(self) -> None:
        self.count += 1
        for subscription in self.due.pop(self.count, ()):
            self.book(subscription)
            self._send(subscription.address, subscription.types, subscription.values())


class Subscriptions:
    def __init__(self, send: Send, step_s: float) -> None:
        self.steps, self.ticks = _Clock(send), _Clock(send)
        self._send, self._step_ms = send, 1000 * step_s
        self._by_owner: dict[object, dict[str, _Subscription]] = defaultdict(dict)

    def ask(
        self,
        owner: object,
        address: str,
        types: str,
        values: Callable[[], Sequence[Any]],
        pace: Pace,
        interval_ms: int,
    ) -> None:
        """A negative interval asks once, and 0 stops."""
        if interval_ms < 0:
            self._send(address, types, values())
            return
        if earlier := self._by_owner[owner].pop(address, None):
            earlier.clock.cancel(earlier)
        if interval_ms:
            interval_ms += -interval_ms % (pace.value or 1)
            n_steps = math.ceil(interval_ms / self._step_ms - 1e-9)
            clock, period = (self.ticks, interval_ms) if pace is Pace.TICK else (self.steps, n_steps)
            self._by_owner[owner][address] = subscription = _Subscription(
                address, types, values, clock, period
            )
            clock.book(subscription)

    def has(self, owner: object, address: str) -> bool:
        return address in self._by_owner.get(owner, ())

    def end(self, owner: object) -> None:
        for subscription in self._by_owner.pop(owner, {}).values():
            subscription.clock.cancel(subscription)
