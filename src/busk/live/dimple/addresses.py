"""Every address: the root's table, and the list of them all for the terminal, the manual and OSC."""

from collections.abc import Iterator
from typing import Any

from busk.core.errors import BuskError
from busk.core.text import printable
from busk.live.dimple import constraints, hand, instruments, scenery, shapes
from busk.live.dimple.book import Book, Entry
from busk.live.dimple.space import WORLD, Space

Row = tuple[str, str, str, str, str]
HEADINGS: Row = "Address", "Takes", "Gives", "From", "Meaning"
_listing = Book[Space](origin="busk")


@_listing.command("/addresses", ["", "s"], "Lists every address, or those of one name.")
def _list(space: Space, name: str = "") -> None:
    things: list[Any] = space.router.things.get(WORLD + name, [])[-1:]
    if name and not things:
        raise BuskError(f'nothing is named "{printable(name)}". Create it first, or send no name.')
    listed = (
        rows(things[0].address, things[0].table) if name else (r for _, each in sections(space) for r in each)
    )
    for row in listed:
        space.send("/address", "sssss", row)


_listing.report("/address", "sssss", "One row of this list.")
ROOT = scenery.BOOK | _listing | shapes.BOOK | constraints.BOOK | instruments.BOOK | hand.BOOK


def sections(space: Space | None = None) -> list[tuple[str, list[Row]]]:
    """N stands for an object's name, J for a constraint's, and I for an instrument's."""
    own = constraints.OWN
    books: list[tuple[str, str, Book[Any]]] = [
        ("The world", "", scenery.BOOK | _listing),
        ("Making things", "", shapes.BOOK | constraints.BOOK | instruments.BOOK),
        ("Any object", "/world/N", shapes.ANY),
        *((f"A {kind}", "/world/N", book) for kind, book in shapes.OWN.items()),
        ("Any constraint", "/world/J", constraints.plain),
        ("Any constraint but fixed and ball", "/world/J", constraints.SPRING),
        ("A hinge", "/world/J", own["hinge"]),
        ("A hinge2 or a universal", "/world/J", own["universal"]),
        ("A slide or a piston", "/world/J", own["slide"]),
        ("A free constraint", "/world/J", own["free"]),
        ("The hand", "", hand.BOOK),
        ("Any instrument", "/world/I", instruments.ANY),
        *((name, each.address, each.table) for name, each in (space.instruments if space else {}).items()),
    ]
    return [(title, list(rows(start, book))) for title, start, book in books]


def rows(start: str, book: Book[Any]) -> Iterator[Row]:
    for entry in book.entries:
        takes = " or ".join(types or "nothing" for types in entry.takes)
        yield start + entry.path, takes, _gives(entry), entry.origin, entry.meaning


def _gives(entry: Entry) -> str:
    return f"sends {entry.tells}" if entry.tells else entry.gives


def markdown() -> str:
    """The tables that end docs/reference.md."""
    lines = []
    for title, listed in sections():
        lines += [f"### {title}", "", f"| {' | '.join(HEADINGS)} |", "|---" * len(HEADINGS) + "|"]
        lines += [f"| `{address}` | {' | '.join(rest)} |" for address, *rest in listed]
        lines.append("")
    return "\n".join(lines)
