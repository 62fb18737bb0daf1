"""Arithmetic from text and back. The text is data: it is read here, and never given to Python."""

import math
import re
from collections.abc import Callable, Mapping
from functools import partial, reduce
from itertools import islice
from typing import NamedTuple

from busk.core.errors import BuskError, suggest
from busk.core.text import printable
from busk.core.words import plural
from busk.network.expression import OPERATORS, Expression, Value, apply, in_order

MOST_NESTING = 100
MOST_SUGGESTED = 40
MOST_CHARACTERS = 1_000_000  # of an expression as text, in which a shared part is written out each time
CONSTANTS = {"pi": math.pi}


class Function(NamedTuple):
    arity: int
    build: Callable[..., Value]
    takes_more: bool = False


def _folded(operator: str) -> Callable[..., Value]:
    return lambda *operands: reduce(partial(apply, operator), operands)


def _hypot(*sides: Value) -> Value:
    return apply("sqrt", _folded("+")(*(side * side for side in sides)))


FUNCTIONS = {
    **{
        name: Function(operator.arity, partial(apply, name))
        for name, operator in OPERATORS.items()
        if name[0].isalpha() and name not in ("and", "or")
    },
    "min": Function(2, _folded("min"), takes_more=True),
    "max": Function(2, _folded("max"), takes_more=True),
    "hypot": Function(2, _hypot, takes_more=True),
    "clip": Function(3, lambda x, low, high: apply("min", apply("max", x, low), high)),
    "mod": Function(2, lambda x, y: x - y * apply("floor", apply("/", x, y))),
    "ceil": Function(1, lambda x: -apply("floor", -x)),
    "round": Function(1, lambda x: apply("floor", x + 0.5)),
    "atan": Function(1, lambda x: apply("atan2", x, 1)),
    "log10": Function(1, lambda x: apply("log", x) / math.log(10)),
}
RESERVED = frozenset((*CONSTANTS, "and", "or", "not"))

# How tightly each operator binds.
_OR, _AND, _NOT, _COMPARE, _SUM, _PRODUCT, _SIGN, _POWER, _ATOM = range(1, 10)
_BINDING = {
    "or": _OR,
    "and": _AND,
    **dict.fromkeys(("<", "<=", ">", ">=", "==", "!="), _COMPARE),
    **dict.fromkeys("+-", _SUM),
    **dict.fromkeys("*/", _PRODUCT),
    **dict.fromkeys(("^", "**", "pow"), _POWER),
}
_SIGNS = _BINDING.keys() - {"pow"}
NUMBER = r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
NAME = r"[^\W\d]\w*"
_PLAIN_NUMBER = re.compile(rf"[+-]?{NUMBER}")
_NAMED = re.compile(NAME)
_TOKEN = re.compile(rf"{NUMBER}|{NAME}(?:\.\w+)*(?:\[[^\[\]]*\])?|\*\*|[<>=!]=|\S")


def parse_expression(
    text: str, place: str, known: Mapping[str, Value], functions: Mapping[str, Function] = FUNCTIONS
) -> Value:
    """What the text means, where `known` gives each name that it may use.

    A name may have dots in it, and square brackets after it; `x[ -1 ]` is looked up as "x[-1]".
    """
    if text in known:
        return known[text]
    value = float(text) if _PLAIN_NUMBER.fullmatch(text) else _Parser(text, place, known, functions).whole()
    if not isinstance(value, Expression) and not math.isfinite(value):
        raise BuskError(
            f'{place}: "{printable(text)}" does not come to a finite number. '
            "Look for a division by zero, the root or logarithm of a negative number, or a huge power."
        )
    return value


class _Parser:
    """Precedence climbing, over a stack of tokens that ends with an empty one."""

    def __init__(
        self, text: str, place: str, known: Mapping[str, Value], functions: Mapping[str, Function]
    ) -> None:
        self.text, self.place, self.known, self.functions = text, place, known, functions
        self.tokens = ["", *reversed(_TOKEN.findall(text))]

    def whole(self) -> Value:
        value = self.expression(0, 0)
        self.expect("", "an operator such as + or *")
        return value

    def expression(self, looser: int, depth: int) -> Value:
        """As much as binds more tightly than `looser`."""
        if depth > MOST_NESTING:
            raise self.fault(f"it is nested more than {MOST_NESTING} deep. Write it in smaller steps.")
        left, compared = self.operand(depth), False
        while self.tokens[-1] in _SIGNS and (binding := _BINDING[self.tokens[-1]]) > looser:
            sign = self.tokens.pop()
            if binding == _POWER:
                left = apply("pow", left, self.expression(_SIGN, depth + 1))
                continue
            if binding == _COMPARE and compared:
                raise self.fault('comparisons cannot be chained. Write "a < b and b < c".')
            right, compared = self.expression(binding, depth), binding == _COMPARE
            left = apply(sign.replace(">", "<"), *((right, left) if ">" in sign else (left, right)))
        return left

    def operand(self, depth: int) -> Value:
        token = self.tokens[-1]
        if token not in ("(", "-", "+") and not _PLAIN_NUMBER.match(token) and not _NAMED.match(token):
            raise self.unexpected("a number or a name")
        self.tokens.pop()
        if token == "(":
            inside = self.expression(0, depth + 1)
            self.expect(")", 'an operator or ")"')
            return inside
        if token in ("-", "+"):
            return apply("*", float(f"{token}1"), self.expression(_SIGN, depth + 1))
        if token == "not":
            return apply("==", self.expression(_NOT, depth + 1), 0)
        if _PLAIN_NUMBER.match(token):
            return float(token)
        return self.call(token, depth) if self.tokens[-1] == "(" else self.name("".join(token.split()))

    def name(self, name: str) -> Value:
        if name in self.known:
            return self.known[name]
        if name in CONSTANTS:
            return CONSTANTS[name]
        raise BuskError(f'{self.place}: "{printable(name)}" is not defined. {likeliest(name, self.known)}')

    def call(self, name: str, depth: int) -> Value:
        if name not in self.functions:
            raise self.fault(f'there is no function "{printable(name)}". {suggest(name, self.functions)}')
        operands: list[Value] = []
        while not operands or self.tokens[-1] == ",":
            self.tokens.pop()
            operands.append(self.expression(0, depth + 1))
        self.expect(")", 'an operator, "," or ")"')
        arity, build, takes_more = self.functions[name]
        if len(operands) < arity or (len(operands) > arity and not takes_more):
            wanted = f"{arity} or more values" if takes_more else f"{arity} {plural('value', arity)}"
            raise self.fault(f"{name} takes {wanted}, not {len(operands)}.")
        return build(*operands)

    def expect(self, token: str, wanted: str) -> None:
        if self.tokens[-1] != token:
            raise self.unexpected(wanted)
        self.tokens.pop()

    def unexpected(self, wanted: str) -> BuskError:
        found = self.tokens[-1]
        hint = {",": " Decimals take a point, as in 0.5.", "=": ' To compare, write "==".'}.get(found, "")
        where = f'before "{printable(found)}"' if found else "at the end"
        return self.fault(f"{wanted} is needed {where}.{hint}")

    def fault(self, what: str) -> BuskError:
        return BuskError(f'{self.place}: in "{printable(self.text, most=80)}", {what}')


def likeliest(word: str, names: Mapping[str, object]) -> str:
    """As `suggest`, for names that a user chose, of which there may be none or a million."""
    if len(names) <= MOST_SUGGESTED:
        return suggest(word[:100], names) if names else "Define it first."
    guess = suggest(word[:100], islice(names, 100 * MOST_SUGGESTED)).partition("Choose from")[0]
    return guess.strip() or "Define it, or check its spelling."


def as_text(value: Value) -> str:
    """Text that `parse_expression` reads as this very value."""
    if not isinstance(value, Expression):
        return _number(value)[0]
    written: dict[Value, tuple[str, int]] = {}
    for node in in_order([value]):
        operands = [
            written[each] if isinstance(each, Expression) else _number(each) for each in node.operands
        ]
        written[node] = _written(node, operands)
        if len(written[node][0]) > MOST_CHARACTERS:
            raise BuskError(f"An expression is over {MOST_CHARACTERS:,} characters long. Name its parts.")
    return written[value][0]


def _number(number: float) -> tuple[str, int]:
    if not math.isfinite(number):
        return ("0 / 0" if math.isnan(number) else f"{math.copysign(1, number):.0f} / 0"), _PRODUCT
    short = f"{number:.6g}"
    text = (short if float(short) == number else repr(float(number))).removesuffix(".0")
    return re.sub(r"e\+?(-?)0*", r"e\1", text), _SIGN if number < 0 else _ATOM


def _written(node: Expression, operands: list[tuple[str, int]]) -> tuple[str, int]:
    def operand(index: int, at_least: int) -> str:
        text, binding = operands[index]
        return text if binding >= at_least else f"({text})"

    if not operands:
        return node.head, _ATOM
    if node.head not in _BINDING:
        return f"{node.head}({', '.join(text for text, _ in operands)})", _ATOM
    if node.head == "*" and node.operands[0] == -1:
        return f"-{operand(1, _POWER)}", _SIGN
    if node.head == "pow":
        return f"{operand(0, _ATOM)}^{operand(1, _SIGN)}", _POWER
    binding = _BINDING[node.head]
    return f"{operand(0, binding + (binding == _COMPARE))} {node.head} {operand(1, binding + 1)}", binding
