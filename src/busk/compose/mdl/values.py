"""Parameters, channels, and what the words of a file come to."""

import math
import re
from collections.abc import Mapping
from typing import NamedTuple

from busk.compose.mdl.dialects import Fields
from busk.compose.mdl.laws import FILE_RATE_HZ, QUANTITIES
from busk.compose.mdl.statements import Statement
from busk.compose.settings import LARGEST, plain_number
from busk.core.errors import BuskError
from busk.core.text import printable
from busk.network.expression import Expression, Value, evaluate, named, names_in
from busk.network.network import Network
from busk.network.parsing import likeliest, parse_expression

MOST_CHANNELS = 1024
# A value is pasted into gen~ code, which knows these.
_CONSTANTS = {"PI": math.pi, "TWOPI": math.tau, "SAMPLERATE": FILE_RATE_HZ, "samplerate": FILE_RATE_HZ}
_CONSTANT = re.compile("|".join(_CONSTANTS))
_OPERATORS = tuple("+-*/(")


class Arguments(NamedTuple):
    si: tuple[Value, ...]
    written: dict[str, tuple[str, Value]]  # for an `Origin`


class Scope:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._names: dict[str, Value] = {}
        # A model written mass by mass says the same few things thousands of times.
        self._values: dict[str, Value] = {}
        self._arguments: dict[tuple[str, ...], Arguments] = {}

    def define(self, statement: Statement, overrides: Mapping[str, float | str]) -> None:
        name, word = statement.label[1:], statement.words[0]
        if statement.kind == "audioParam":
            self._names[name] = self.input(statement, word)
            return
        value = self.number(statement, word)
        if name in overrides:
            value = plain_number(overrides[name], f"--set {name}")
        self._network.parameters[name] = value
        self._names[name] = named(name)

    def check_overrides(self, overrides: Mapping[str, float | str]) -> None:
        parameters = self._network.parameters
        for name in overrides:
            if name not in parameters:
                cure = likeliest(name, parameters) if parameters else 'Give it one, as in "@K param 0.1".'
                raise BuskError(f"--set {printable(name)}: the model has no such parameter. {cure}")

    def input(self, statement: Statement, label: str) -> Expression:
        """Any lower channel exists too, even if nothing reads it."""
        number, inputs = channel(statement, label, "in"), self._network.inputs
        inputs.update({f"in{each + 1}": 0.0 for each in range(len(inputs), number)})
        return named(f"in{number}")

    def value(self, statement: Statement, word: str) -> Value:
        if word not in self._values:
            text = word[1:-1].strip() if word[0] in "['" else word
            if text.startswith("@") and text[1:] in self._names:
                raise statement.fault(f'has "{text}" for a value. Write a parameter with no @: {text[1:]}')
            known = _CONSTANTS | self._names if _CONSTANT.search(text) else self._names
            self._values[word] = parse_expression(text, statement.place, known)
        return self._values[word]

    def arguments(self, statement: Statement, fields: Fields, names: list[str]) -> Arguments:
        """Any that is left out is 0."""
        key = (*names, *[fields.get(name, "0") for name in names])
        if key not in self._arguments:
            given = {name: self.value(statement, fields.get(name, "0")) for name in names}
            self._arguments[key] = Arguments(
                tuple(value * QUANTITIES[name].scale for name, value in given.items()),
                {QUANTITIES[name].name: (name, value) for name, value in given.items()},
            )
        return self._arguments[key]

    def number(self, statement: Statement, word: str) -> float:
        """A count or a start, which cannot follow a parameter once the model runs."""
        value = self.value(statement, word)
        number = self._at_start(statement, word, value) if isinstance(value, Expression) else value
        if not abs(number) <= LARGEST:
            cure = "Check its units" if math.isfinite(number) else "Give a finite number"
            raise statement.fault(f'has "{printable(word)}", which comes to {number:g}. {cure}.')
        return number

    def _at_start(self, statement: Statement, word: str, value: Expression) -> float:
        names = names_in(value)
        if not all(name in self._network.parameters for name in names):
            raise statement.fault(
                f'needs "{printable(word)}" before any input is heard. Use a number or a param.'
            )
        self._network.built_in.update(names)
        return float(evaluate([value], self._network.parameters)[0])

    def vector(self, statement: Statement, word: str) -> tuple[float, float, float]:
        """[x y z], or z alone."""
        parts = split_values(word[1:-1]) if word[0] in "['" else [word]
        if len(parts) == 1:
            return 0.0, 0.0, self.number(statement, parts[0])
        if len(parts) != 3:
            raise statement.fault(f'has "{printable(word)}", but needs one number or three, as in [1 2 0].')
        x, y, z = (self.number(statement, part) for part in parts)
        return x, y, z


def split_values(text: str) -> list[str]:
    """At white space or commas, unless an operator or a parenthesis joins the two sides."""
    values: list[list[str]] = []
    depth = 0
    for word in (text if "(" in text else text.replace(",", " ")).split():
        if values and (depth > 0 or word in "+-" or word[0] in "*/" or values[-1][-1].endswith(_OPERATORS)):
            values[-1].append(word)
        else:
            values.append([word])
        depth += word.count("(") - word.count(")")
    return [" ".join(words) for words in values]


def channel(statement: Statement, label: str, prefix: str) -> int:
    match = re.fullmatch(rf"@{prefix}([1-9][0-9]{{0,5}})", label)
    if not match or int(match[1]) > MOST_CHANNELS:
        raise BuskError(
            f'{statement.place}: "{printable(label)}" names no {prefix}put channel. '
            f"They are @{prefix}1, @{prefix}2 and so on, up to @{prefix}{MOST_CHANNELS}."
        )
    return int(match[1])
