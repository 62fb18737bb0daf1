"""A `.model` file, read a statement at a time."""

import re
from collections import ChainMap
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from busk.compose import library
from busk.compose.draft import Draft, check_name, checked_rate_hz
from busk.compose.table import MdlFile, Script, usage
from busk.core.errors import BuskError
from busk.core.file_kinds import read_as
from busk.core.text import decode, printable
from busk.network.equations import Line
from busk.network.law import Timing
from busk.network.parsing import MOST_NESTING, NAME

VERSION = 1
HEADER = f"busk model {VERSION}"
LIMIT_MB = 256  # room for a million masses, written one by one
NO_DEFAULT = "?"

_CODE = re.compile(r'(?:[^#"]+|"[^"]*"?)*')
_KEY = re.compile(rf'"[^"]*"|(?<![^\s,])({NAME})\s*=(?!=)')
_PIECE = re.compile(r'"[^"]*"|[][()]|[\s,]+|[^][()\s,]+')
_MDL_STATEMENT = re.compile(r"^[ \t]*@", re.MULTILINE)
_HEADER_LINE = re.compile(r"^[ \t]*+busk model \d", re.MULTILINE | re.IGNORECASE)
_TIMINGS: dict[str, Timing] = {"explicit": "explicit", "implicit": "implicit", "driver": "driver"}


class _Parsed(NamedTuple):
    word: str
    words: list[str]
    given: dict[str, str]
    place: str


class Reader:
    """It reads each file once, however many parts use it."""

    def __init__(self, check: Callable[[Path], None] = lambda _: None) -> None:
        """`check` is shown each file before it is read."""
        self._check = check
        self._read: dict[Path, Script | MdlFile] = {}
        self._open: list[Path] = []
        self._depth = 0

    def file(self, path: Path) -> Script | MdlFile:
        """Whichever its content shows it to be."""
        self._check(path)
        text, real = decode(read_as("a model", path, limit_mb=LIMIT_MB)), path.resolve()
        lines = _lines(text, str(path))
        first = next(lines, Line("", str(path)))
        if first.text.lower().split()[:2] != HEADER.split()[:2]:
            if _HEADER_LINE.search(text):
                raise BuskError(
                    f'{first.place}: "{printable(first.text, most=40)}" stands above "{HEADER}", which must '
                    "come first. Move it down, or start it with # to make it a comment."
                )
            if _MDL_STATEMENT.search(text) or path.suffix.lower() == ".mdl":
                return MdlFile(path, text)
            raise BuskError(f'{first.place}: this is not a model. The first statement of one is "{HEADER}".')
        if first.text.lower().split() != HEADER.split():
            raise BuskError(
                f'{first.place}: this busk reads "{HEADER}", not "{printable(first.text, most=40)}". '
                "If a later busk wrote the file, upgrade."
            )
        self._open.append(real)
        try:
            return self._block(Draft(path.stem, path), lines, ChainMap(), path, None)
        finally:
            self._open.pop()

    def named(self, name: str, beside: Path, place: str) -> Script | MdlFile:
        path = library.find(name, beside, place, but=self._open[-1] if self._open else None)
        if (real := path.resolve()) in self._open:
            cycle = " uses ".join(each.name for each in (*self._open[self._open.index(real) :], real))
            raise BuskError(f"{place}: a model cannot be a part of itself, and {cycle}. Take one out.")
        if real not in self._read:
            self._check_depth(place)
            self._read[real] = self.file(path)
        return self._read[real]

    def use(self, draft: Draft, name: str, beside: Path, place: str) -> None:
        source = self.named(name, beside, place)
        if isinstance(source, MdlFile) or not source.elements:
            raise BuskError(f'{place}: "{name}" defines no element. To use the model itself, write "part".')
        for element in source.elements.values():
            draft.adopt(element, place)

    def _check_depth(self, place: str) -> None:
        if self._depth > MOST_NESTING:
            raise BuskError(
                f"{place}: parts lie more than {MOST_NESTING} deep within parts. Use fewer levels."
            )

    def _block(
        self,
        draft: Draft,
        lines: Iterator[Line],
        models: ChainMap[str, Script],
        path: Path,
        opened: str | None,
    ) -> Script:
        """The statements up to "end" if the block was opened, or else up to the end of the file."""
        self._depth += 1
        try:
            for line in lines:
                if line.text == "end" and opened:
                    return draft.script()
                self._statement(draft, _parse(line), lines, models, path)
        finally:
            self._depth -= 1
        if opened:
            raise BuskError(
                f'{opened}: the model "{draft.name}" is never closed. Add a line that says "end".'
            )
        return draft.script()

    def _statement(
        self, draft: Draft, parsed: _Parsed, lines: Iterator[Line], models: ChainMap[str, Script], path: Path
    ) -> None:
        word, words, given, place = parsed
        match word, words, len(given):
            case "rate_hz", [rate], 0:
                draft.rate_hz = checked_rate_hz(rate, place)
            case "part", [name, model], _:
                source = models.get(model) or self.named(model.strip('"'), path.parent, place)
                draft.add_part(name, source, given, place)
            case "use", [model], 0:
                self.use(draft, model.strip('"'), path.parent, place)
            case "model", [name], 0:
                if check_name(name, place) in models:
                    raise BuskError(f'{place}: there is already a model "{name}". Choose another name.')
                self._check_depth(place)
                models[name] = self._block(Draft(name), lines, models.new_child(), path, place)
            case "element", [name, *ports], _:
                timing = _TIMINGS[ports.pop(0)] if ports and ports[0] in _TIMINGS else "explicit"
                defaults = {key: None if text == NO_DEFAULT else text for key, text in given.items()}
                draft.define(name, timing, ports, defaults, _until_end(lines, name, place), place)
            case _ if word in _FORMS:
                raise BuskError(f"{place}: {_FORMS[word]}")
            case _:
                _add(draft, parsed)


_FORMS = {
    "rate_hz": "the rate is one number. Write: rate_hz 48000",
    "part": "a part needs a name and a model. Write: part NAME MODEL key=...",
    "use": "this names one model, whose elements it brings in. Write: use MODEL",
    "model": "a model within a file has one name. Write: model NAME",
    "element": "an element needs a name. Write: element NAME PORTS... key=default",
    "end": 'this "end" closes nothing. Remove it.',
}


def _add(draft: Draft, parsed: _Parsed) -> None:
    word, words, given, place = parsed
    kind = draft.kind(word, place)
    if kind.is_value and not words and given:  # parameter tension_n = 60
        words = [next(iter(given))]
        given = {"value": given.pop(words[0]), **given}
    if kind.is_named and not words:
        raise BuskError(f"{place}: this {word} has no name. Write: {usage(kind)}")
    draft.add(kind, words[0] if kind.is_named else "", words[kind.is_named :], given, place)


def _until_end(lines: Iterator[Line], name: str, place: str) -> list[Line]:
    body: list[Line] = []
    for line in lines:
        if line.text == "end":
            return body
        body.append(line)
    raise BuskError(f'{place}: the element "{name}" is never closed. Add a line that says "end".')


def _lines(text: str, file: str) -> Iterator[Line]:
    """Without comments. A statement goes on to the next line while a square bracket is open."""
    pieces: list[str] = []
    depth = first = 0
    for number, line in enumerate(text.split("\n"), 1):
        if code := (_CODE.findall(line)[0] if "#" in line else line).strip():
            first = first if pieces else number
            pieces.append(code)
            if (depth := depth + code.count("[") - code.count("]")) <= 0 or number == first == 1:
                yield Line(" ".join(pieces), f"{file}, line {first}")
                pieces, depth = [], 0
    if pieces and pieces[0][0] != "@":
        raise BuskError(f'{file}, line {first}: a "[" is never closed. Add its "]".')


def _parse(line: Line) -> _Parsed:
    """WORD WORDS... key=value..., where a value may have spaces in it."""
    text, place = line
    keys = [match for match in _KEY.finditer(text) if match[1]]
    ends = [*(match.start() for match in keys), len(text)]
    given = {key[1]: text[key.end() : end].strip(" \t\xa0,") for key, end in zip(keys, ends[1:], strict=True)}
    if len(given) < len(keys):
        names = sorted(key[1] for key in keys)
        twice = next(name for name, other in pairwise(names) if name == other)
        raise BuskError(f'{place}: "{twice}" is given twice. Keep one.')
    words = _words(text[: ends[0]])
    if not words and "rate_hz" in given:
        return _Parsed("rate_hz", [given.pop("rate_hz")], given, place)
    if not words:
        raise BuskError(
            f'{place}: "{printable(text, most=60)}" does not start with a statement. Put each on '
            'one line, and "let" or "parameter" before a name for a number.'
        )
    return _Parsed(words[0], words[1:], given, place)


def _words(text: str) -> list[str]:
    words, depth = [""], 0
    for piece in _PIECE.findall(text):
        depth += (piece in "[(") - (piece in "])")
        if depth <= 0 and not piece.replace(",", " ").strip():
            words.append("")
        else:
            words[-1] += piece
    return [word for word in words if word]
