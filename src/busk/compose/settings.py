"""A statement's values and points, from text or from Python, and back to text."""

import re
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from busk.compose.table import Key, Reference
from busk.core.errors import BuskError, suggest
from busk.core.text import printable
from busk.network.expression import Expression, Value, names_in
from busk.network.parsing import NAME, as_text, likeliest, parse_expression

LARGEST = 1e30  # beyond every real use, and products of a few such do not overflow
_REFERENCE = re.compile(rf"({NAME}(?:\.\w+|\[[-0-9, ]*\])*)(?:\((.*)\))?", re.DOTALL)
_PUNCTUATION = re.compile(r"[][(),]")
_EXAMPLES = {
    "vector": "one to three numbers, as in [0, 0, 1]",
    "table": "rows of one length, as in [[0, 1], [2, 3]]",
}


def setting(given: Any, key: Key, place: str, known: Mapping[str, Value]) -> Any:
    """What the key is set to. `place` ends with the key's name."""
    if key.words and isinstance(given, str) and given in key.words:
        return given
    if key.form == "word":
        raise BuskError(f'{place} cannot be "{printable(str(given))}". {suggest(str(given), key.words)}')
    if key.form == "end":
        return reference(given, place, known)
    if key.form == "number":
        return number(given, place, known)
    items = _items(given)
    if key.form == "table":
        rows = tuple(tuple(number(each, place, known) for each in _items(row)) for row in items)
        if len({len(row) for row in rows}) == 1 and rows[0]:
            return rows
    elif items and (key.form == "list" or len(items) <= 3):
        return tuple(number(each, place, known) for each in items)
    raise BuskError(f"{place} must be {_EXAMPLES.get(key.form, 'a list of numbers, as in [1, 2]')}.")


def number(given: Any, place: str, known: Mapping[str, Value]) -> Value:
    if isinstance(given, str):
        if given.lstrip().startswith("["):
            raise BuskError(f"{place} must be one number, not a list.")
        return parse_expression(given.strip(), place, known)
    if isinstance(given, Expression):
        for name in names_in(given):
            if name not in known:
                raise BuskError(f'{place} names "{name}", which this model lacks. {likeliest(name, known)}')
        return given
    given = given.item() if isinstance(given, np.generic) else given
    if isinstance(given, float | int) and abs(given) <= sys.float_info.max:
        return float(given)
    raise BuskError(
        f"{place} must be a finite number or an expression, not {printable(repr(given), most=60)}."
    )


def plain_number(given: Any, place: str) -> float:
    """For what overrides a parameter, and so can name nothing."""
    try:
        return float(number(given, place, {}))
    except BuskError:
        raise BuskError(
            f'{place} is given "{printable(str(given), most=60)}". Give a finite number, such as 0.5 or 2e-3.'
        ) from None


def reference(given: Any, place: str, known: Mapping[str, Value]) -> Reference:
    if isinstance(given, Reference):
        return Reference(given.path, tuple(number(each, place, known) for each in given.at))
    if not isinstance(given, str) or not (match := _REFERENCE.fullmatch(given)):
        raise BuskError(
            f'{place}: "{printable(str(given), most=60)}" is not a point. Write a name such as ball, ball.x, '
            "beads[3] or string(0.3), and write each value as key=value."
        )
    at = () if match[2] is None else tuple(number(each, place, known) for each in _split(match[2]))
    return Reference(match[1].replace(" ", ""), at)


def _items(given: Any) -> list[Any]:
    """The members of a list, or the one thing that stands for a list of one."""
    if isinstance(given, np.ndarray):
        given = given.tolist()
    if isinstance(given, str) and (text := given.strip())[:1] + text[-1:] in ("[]", "()"):
        items = _split(text[1:-1])
        return items if text[0] == "[" or len(items) > 1 else [text]
    return list(given) if isinstance(given, list | tuple | range) else [given]


def _split(text: str) -> list[str]:
    """At the commas that are outside all brackets. A last comma is allowed."""
    items, depth, start = [], 0, 0
    for mark in _PUNCTUATION.finditer(text):
        depth += (mark[0] in "[(") - (mark[0] in "])")
        if depth < 0:
            return [text]
        if mark[0] == "," and not depth:
            items.append(text[start : mark.start()])
            start = mark.end()
    return [*items, text[start:]] if text[start:].strip() else items


def written(value: Any) -> str:
    if isinstance(value, Reference):
        return value.path + (f"({', '.join(map(as_text, value.at))})" if value.at else "")
    if isinstance(value, tuple):
        is_bare = len(value) == 1 and not (isinstance(value[0], tuple) and len(value[0]) > 1)
        return written(value[0]) if is_bare else f"[{', '.join(map(written, value))}]"
    return value if isinstance(value, str) else as_text(value)
