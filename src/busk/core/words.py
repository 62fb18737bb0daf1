"""Counts and lists, as messages give them."""

from collections.abc import Sequence


def plural(noun: str, count: int) -> str:
    return noun if count == 1 else f"{noun}s"


def first_few(items: Sequence[object], most: int) -> str:
    """Such as "a, b and 3 more"."""
    more = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(map(str, items[:most])) + more
