"""How addresses are declared. One declaration routes a message, answers its /get, and lists it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, Protocol, TypeVar

from busk.core.errors import BuskError, suggest
from busk.core.text import printable
from busk.core.units import Vector
from busk.live.dimple.subscriptions import Pace, Subscriptions
from busk.live.osc.router import Act, Table
from busk.rigid.tuples import stretched

Origin = Literal[
    "DIMPLE", "older", "busk"
]  # "older" is in DIMPLE's manual or examples, but not in its program


class Holder(Protocol):
    """Whatever has values."""

    address: str
    subscriptions: Subscriptions
    sent: dict[str, Vector]  # the vectors that the client last sent, by path


T = TypeVar("T", bound=Holder)


@dataclass(frozen=True)
class Entry:
    path: str
    takes: tuple[str, ...]  # the types of each form that may be sent
    gives: str  # the types of its reply to /get, if any
    origin: Origin
    meaning: str
    tells: str = ""  # the types of what is sent unasked


@dataclass(eq=False)
class Book(Table, Generic[T]):
    origin: Origin = "DIMPLE"
    entries: list[Entry] = field(default_factory=list)

    def __or__(self, other: "Book[T]") -> "Book[T]":
        routes = {
            path: self.routes.get(path, []) + other.routes.get(path, [])
            for path in self.routes | other.routes
        }
        return Book(routes, entries=self.entries + other.entries)

    def command(self, path: str, takes: str | Sequence[str], meaning: str) -> Callable[[Act], Act]:
        """A decorator for the function that does it."""

        def declare(act: Act) -> Act:
            forms = (takes,) if isinstance(takes, str) else tuple(takes)
            for types in forms:
                self._route(path, types, act)
            self.entries.append(Entry(path, forms, "", self.origin, meaning))
            return act

        return declare

    def value(
        self,
        path: str,
        types: str,
        meaning: str,
        read: Callable[[T], Any],
        write: Act | None = None,
        pace: Pace = Pace.STEP,
    ) -> None:
        """`read` gives one number or string, or a sequence, and `write` takes the thing and the same."""
        if types == "fff":
            self._vector(path, read, write, pace)
        else:
            self._readable(path, types, read, pace)
            if write:
                self._route(
                    path, types, write if len(types) == 1 else lambda thing, *all_: write(thing, all_)
                )
        self.entries.append(Entry(path, (types,) if write else (), types, self.origin, meaning))

    def report(self, path: str, types: str, meaning: str) -> None:
        self.entries.append(Entry(path, (), "", self.origin, meaning, types))

    def _vector(self, path: str, read: Callable[[T], Any], write: Act | None, pace: Pace) -> None:
        self._readable(path, "fff", read, pace)
        self._readable(f"{path}/magnitude", "f", lambda thing: math.hypot(*read(thing)), pace)
        if write is None:
            return

        def assign(thing: T, x: float, y: float, z: float) -> None:
            write(thing, (x, y, z))
            thing.sent[path] = x, y, z

        def rescale(thing: T, length: float) -> None:
            assign(thing, *stretched(thing.sent.get(path) or read(thing), length))

        self._route(path, "fff", assign)
        self._route(f"{path}/magnitude", "f", rescale)

    def _readable(self, path: str, types: str, read: Callable[[T], Any], pace: Pace) -> None:
        def get(thing: T, interval_ms: int = -1) -> None:
            values = (lambda: (read(thing),)) if len(types) == 1 else lambda: read(thing)
            thing.subscriptions.ask(thing, thing.address + path, types, values, pace, interval_ms)

        self._route(f"{path}/get", "", get)
        self._route(f"{path}/get", "i", get)

    def _route(self, path: str, types: str, act: Act) -> None:
        self.add(path, types, act, is_shy=self.origin != "DIMPLE")


def within(value: float, low: float, high: float) -> float:
    # A bound that was sent as a float32 may have been rounded outward.
    if not low - 1e-6 * abs(low) <= value <= high + 1e-6 * abs(high):
        raise BuskError(f"{value:g} is out of range. Send a number from {low:g} to {high:g}.")
    return min(max(value, low), high)


def one_of(word: str, choices: Sequence[str]) -> Any:
    if word not in choices:
        raise BuskError(f'"{printable(word, most=40)}" is unknown. {suggest(word[:40], choices)}')
    return word


def ignore(*_: object) -> None:
    """For what DIMPLE accepts, and does nothing with."""
