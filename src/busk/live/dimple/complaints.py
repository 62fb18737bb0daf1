"""What went wrong: all of it counted, most of it answered, and little of it logged."""

from collections import Counter
from collections.abc import Callable

from busk.core.text import printable
from busk.live.dimple.subscriptions import Send


class _Allowance:
    def __init__(self, most: float, per_s: float) -> None:
        self._most, self._per_s, self._left, self._at_s = most, per_s, most, 0.0

    def spend(self, now_s: float) -> bool:
        self._left, self._at_s = min(self._most, self._left + max(now_s - self._at_s, 0) * self._per_s), now_s
        is_allowed = self._left >= 1
        self._left -= is_allowed
        return is_allowed


class Complaints:
    def __init__(self, send: Send, log: Callable[[str], object], clock: Callable[[], float]) -> None:
        self.counts: Counter[str] = Counter()
        self._send, self._log, self._clock = send, log, clock
        self._replies, self._lines, self._n_unlogged = _Allowance(200, 100), _Allowance(10, 0.2), 0

    def reject(self, address: str, error: Exception, kind: str = "rejected") -> None:
        self.counts[kind] += 1
        if self._replies.spend(self._clock()):
            address, text = printable(address), printable(str(error), most=900)
            self._send("/error", "ss", (address, text))
            self.remark(f"{address}: {text}" if address else text)
        else:
            self._n_unlogged += 1

    def remark(self, line: str) -> None:
        if not self._lines.spend(self._clock()):
            self._n_unlogged += 1
            return
        self._log(line + (f" ({self._n_unlogged:,} more were not shown.)" if self._n_unlogged else ""))
        self._n_unlogged = 0
