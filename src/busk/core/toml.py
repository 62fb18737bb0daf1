"""TOML as people type and paste it."""

import re
import tomllib
from contextlib import suppress
from typing import Any

from busk.core.nesting import TOO_DEEP, is_too_deep
from busk.core.text import printable

_PLAIN = str.maketrans(
    "\xa0\u201c\u201d\u201e\u2018\u2019\u2212", ' """\'\'-'
)  # from a web page or a word processor
_PLACE = re.compile(r"\(at line (\d+), column \d+\)")
_CAUSES = (  # by what the faulty line has before any comment
    (r'"[^"]*\\', "Write a path with / between its folders"),
    (r"=\s*[+-]?\d+,\d", "Decimals take a point, as in 0.5"),
    (r"[=,[]\s*[+-]?\.\d", "A number needs a digit before its point, as in 0.5"),
    (r"=\s*[+-]?[\d.]+\s*[a-zA-Z%°]+\s*$", "Leave out the unit: the key's name gives it"),
    (r"=\s*(True|False|TRUE|FALSE)\s*$", "Write true and false in small letters"),
    (r"=\s*(?!true|false)[^\W\d][^\"']*$", "Put text in quotes"),
    (r"^[\w .]+:[^=]*$", "Put = between a key and its value"),
)


class TomlError(ValueError):
    """What is wrong, where, and the cure if it is a common slip. It has no full stop."""


def parse_toml(text: str) -> dict[str, Any]:
    if is_too_deep(tables := _loaded(text)):
        raise TomlError(TOO_DEEP)
    return tables


def _loaded(text: str) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):  # as it stands first, since its strings may mean those signs
        return tomllib.loads(text)
    try:
        return tomllib.loads(text := text.translate(_PLAIN))
    except RecursionError:
        raise TomlError(TOO_DEEP) from None
    except ValueError as error:
        raise TomlError(_explained(str(error), text)) from None


def _explained(fault: str, text: str) -> str:
    if not (place := _PLACE.search(fault)):
        return printable(fault)
    line = text.split("\n")[int(place[1]) - 1][:200].partition("#")[0]
    causes = [cause for pattern, cause in _CAUSES if re.search(pattern, line)]
    return ". ".join([f"{printable(fault)}, in `{printable(line, most=60)}`", *causes[:1]])
