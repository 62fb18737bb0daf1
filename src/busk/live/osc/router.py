"""From an address to the code that it names."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import lru_cache
from typing import Any, Protocol

from busk.core.errors import BuskError
from busk.core.text import printable
from busk.live.osc.patterns import Pattern, Places, compiled, is_pattern

Act = Callable[..., None]  # takes the thing that was addressed, then the arguments
LARGEST = 1e9  # of any number: beyond every real use, and far within what single precision can square
_LONGEST_TEXT = 1024


@dataclass(frozen=True)
class Route:
    types: str  # of `f`, `i` and `s`; a last `+` repeats the one before
    act: Act
    # What DIMPLE lacks answers a pattern only if that ends in its name, so a patch's `*` means what it did.
    is_shy: bool


@dataclass(eq=False)
class Table:
    routes: dict[str, list[Route]] = field(default_factory=dict)  # by path, which starts with /

    def add(self, path: str, types: str, act: Act, *, is_shy: bool) -> None:
        self.routes.setdefault(path, []).append(Route(types, act, is_shy))


class Thing(Protocol):
    @property
    def address(self) -> str: ...

    @property
    def table(self) -> Table: ...


class Unknown(BuskError):
    """Finding the cure is slow, so it waits until the message is wanted. In a flood, most never are."""

    def __init__(self, cure: Callable[[], str]) -> None:
        self._cure = cure

    def __str__(self) -> str:
        return self._cure()


class Router:
    def __init__(self, root: Thing) -> None:
        """The root's paths are whole addresses."""
        self._root = root
        self.things: dict[str, list[Thing]] = {}  # by address, the newest last

    def add(self, thing: Thing) -> None:
        self.things.setdefault(thing.address, []).append(thing)

    def remove(self, thing: Thing) -> None:
        self.things[thing.address].remove(thing)
        if not self.things[thing.address]:
            del self.things[thing.address]

    def dispatch(self, address: str, arguments: Sequence[Any]) -> int:
        """Returns how many things took it. One that refuses does not stop the others, but is raised."""
        if len(address) > _LONGEST_TEXT:
            raise BuskError(f"the address has {len(address)} characters. Use at most {_LONGEST_TEXT}.")
        found = list(self._named(address))
        if not found and is_pattern(address):
            found = list(self._matched(compiled(address)))
        if not found:
            raise Unknown(lambda: self._cure(address))
        n_taken, refusal = 0, None
        for thing, routes in found:
            # It may have just gone.
            is_there = thing is self._root or thing in self.things.get(thing.address, ())
            try:
                n_taken += is_there and _offer(thing, routes, arguments)
            except BuskError as error:
                refusal = refusal or error
        if refusal or not n_taken:
            raise refusal or BuskError(_wrong_types(found[0][1], arguments))
        return n_taken

    def _named(self, address: str) -> Iterator[tuple[Thing, list[Route]]]:
        if routes := self._root.table.routes.get(address):
            yield self._root, routes
        cut = len(address)
        while (cut := address.rfind("/", 0, cut)) > 0:  # a name may hold a / itself
            for thing in reversed(self.things.get(address[:cut], ())):
                if routes := thing.table.routes.get(address[cut:]):
                    yield thing, routes
                    break

    def _matched(self, pattern: Pattern) -> Iterator[tuple[Thing, list[Route]]]:
        for thing in [self._root, *(thing for things in self.things.values() for thing in things)]:
            if places := pattern.after(pattern.start, thing.address):
                yield from ((thing, routes) for routes in _matching(pattern, places, thing.table))

    def _cure(self, address: str) -> str:
        if is_pattern(address):
            return "the pattern matches no address. Send /addresses for the list."
        owner = max((known for known in self.things if address.startswith(f"{known}/")), key=len, default="")
        tables = [thing.table for thing in self.things.get(owner, [self._root])]
        paths = [path for table in tables for path in table.routes]
        if close := get_close_matches(address[len(owner) :], paths, n=1, cutoff=0.6 if owner else 0.85):
            return f"there is no such address. Did you mean {printable(owner)}{close[0]}?"
        if not owner and address.startswith("/world/") and address.count("/") > 2:
            name = printable(address.split("/")[2])
            return f'nothing named "{name}" has this address. Create it first, or send /addresses.'
        return "there is no such address. Send /addresses for the list."


@lru_cache(64)  # since most things share a table, and leave a pattern in the same places
def _matching(pattern: Pattern, places: Places, table: Table) -> list[list[Route]]:
    return [
        routes
        for path, routes in table.routes.items()
        if (not routes[0].is_shy or pattern.text.endswith(path)) and pattern.matches(path, places)
    ]


def _offer(thing: Thing, routes: list[Route], arguments: Sequence[Any]) -> bool:
    for route in routes:
        if (converted := convert(route.types, arguments)) is not None:
            route.act(thing, *converted)
            return True
    return False


def convert(types: str, arguments: Sequence[Any]) -> list[Any] | None:
    """The arguments as those types, or None. Any number will do for any other, since Pd sends only floats."""
    if types.endswith("+"):
        types = types[:-1] + types[-2] * (len(arguments) - len(types) + 1)
    if len(types) != len(arguments):
        return None
    converted: list[Any] = []
    for tag, value in zip(types, arguments, strict=True):
        if not isinstance(value, str | int | float) or isinstance(value, str) != (tag == "s"):
            return None
        if isinstance(value, str):
            if len(value) > _LONGEST_TEXT:
                raise BuskError(f"a string has {len(value)} characters. Use at most {_LONGEST_TEXT}.")
        elif not -LARGEST <= value <= LARGEST:
            raise BuskError(f"{value:g} is out of range. Send numbers within ±{LARGEST:g}.")
        converted.append(value if tag == "s" else float(value) if tag == "f" else int(value))
    return converted


def _wrong_types(routes: list[Route], arguments: Sequence[Any]) -> str:
    given = "".join(
        "s" if isinstance(a, str) else "f" if isinstance(a, int | float) else "?" for a in arguments
    )
    wanted = " or ".join(route.types or "nothing" for route in routes)
    return f"it was sent {printable(given, most=20) or 'nothing'}. Send {wanted} (s is a string)."
