"""The builder: each statement of a `.model` file, as a method."""

import inspect
import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, get_args

from busk.compose.draft import Draft, check_name, checked_rate_hz
from busk.compose.flattening import flatten
from busk.compose.reading import Reader
from busk.compose.table import KINDS, Kind, MdlFile, Reference, Script
from busk.compose.writing import as_file
from busk.core.errors import BuskError, suggest
from busk.core.text import printable
from busk.core.units import SAMPLE_RATE_HZ
from busk.network.equations import Line
from busk.network.expression import named
from busk.network.law import Timing
from busk.network.network import Network


class Handle:
    """What a statement made. `string.at(0.3)`, `string.end`, `beads[3]` and `ball.z` are points too."""

    __iter__ = None  # or Python would count through the members for ever

    def __init__(self, path: str) -> None:
        self._path = path

    def at(self, *fractions: Any) -> Reference:
        return Reference(self._path, fractions)

    def __getattr__(self, name: str) -> "Handle":
        if name.startswith("_"):
            raise AttributeError(name)
        return Handle(f"{self._path}.{name}")

    def __getitem__(self, index: int | tuple[int, int]) -> "Handle":
        return Handle(f"{self._path}[{','.join(map(str, index if isinstance(index, tuple) else [index]))}]")

    def __repr__(self) -> str:
        return self._path


class Model:
    """What busk's own instruments are built with. `busk.Model` adds saving and running."""

    def __init__(self, name: str = "model", *, rate_hz: float = SAMPLE_RATE_HZ) -> None:
        self._draft, self._reader = Draft(printable(str(name))), Reader()
        self._draft.rate_hz = checked_rate_hz(rate_hz, self.name)

    @property
    def name(self) -> str:
        return self._draft.name

    @property
    def rate_hz(self) -> float:
        return self._draft.rate_hz

    def add(self, word: str, /, *words: Any, **keys: Any) -> Any:
        """Any statement, by its first word. It gives an expression for a number, and else a handle."""
        kind = self._draft.kind(word, self.name)
        name, *points = words if words and kind.is_named else ("", *words)
        if kind.is_value and points:
            keys = {"value": points.pop(0), **keys}
        given = {
            key: _plain(value) if kind.keys.get(key, ("",))[0] == "end" else value
            for key, value in keys.items()
        }
        self._draft.add(kind, name, [_plain(point) for point in points], given, self.name)
        return named(name) if kind.is_value else Handle(name) if kind.is_named else None

    def part(self, name: str, model: "Model | str | os.PathLike[str]", /, **keys: Any) -> Handle:
        """Another model as it now stands, a file, or a model of the library. The keys set its parameters."""
        if isinstance(model, Model):
            source: Script | MdlFile = model._draft.script()
        else:
            source = self._reader.named(str(model), Path(), self.name)
        self._draft.add_part(name, source, keys, self.name)
        return Handle(name)

    def element(
        self,
        name: str,
        equations: str,
        /,
        *,
        ports: Sequence[str] = (),
        timing: Timing = "explicit",
        **defaults: Any,
    ) -> None:
        """Define a new statement, which becomes a method. An argument whose default is None must be given."""
        place = f'{self.name}: element "{check_name(name, self.name)}"'
        if timing not in get_args(Timing):
            raise BuskError(f'{place} has the timing "{timing}". {suggest(str(timing), get_args(Timing))}')
        texts = (line.partition("#")[0].strip() for line in str(equations).strip().splitlines())
        lines = [Line(text, f"{place}, line {number}") for number, text in enumerate(texts, 1) if text]
        self._draft.define(
            name, timing, ports.split() if isinstance(ports, str) else ports, defaults, lines, self.name
        )

    def use(self, model: str | os.PathLike[str]) -> None:
        """Bring in the elements that a file, or a model of the library, defines."""
        self._reader.use(self._draft, str(model), Path(), self.name)

    def __getattr__(self, word: str) -> Callable[..., Any]:
        if word.startswith("_"):
            raise AttributeError(word)
        if word not in self._draft.elements:
            choices = [*(name for name in dir(self) if name[0] != "_"), *self._draft.elements]
            raise _NoSuchStatementError(
                f'{self.name}: there is no statement "{word}". {suggest(word, choices)}'
            )
        return partial(self.add, word)

    def __str__(self) -> str:
        return as_file(self._draft.script(), Path("-"))


def network_of(model: Model, overrides: Mapping[str, Any] | None = None) -> Network:
    """With these values for some parameters. It is no method, since a network is no public type."""
    return flatten(model._draft.script(), overrides=overrides)


class _NoSuchStatementError(BuskError, AttributeError):
    pass


def _plain(point: Any) -> Any:
    return repr(point) if isinstance(point, Handle) else point


def _method(kind: Kind) -> Callable[..., Any]:
    def method(self: Model, /, *words: Any, **keys: Any) -> Any:
        return self.add(kind.word, *words, **keys)

    each = inspect.Parameter
    places = ["self", *["name"] * kind.is_named, *kind.points]
    parameters = [
        *(
            each(place.lstrip("*"), each.VAR_POSITIONAL if "*" in place else each.POSITIONAL_ONLY)
            for place in places
        ),
        *(each(name, each.KEYWORD_ONLY, default=key.default) for name, key in kind.keys.items()),
    ]
    method.__name__, method.__doc__ = kind.word, kind.summary
    method.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return method


for _kind in KINDS.values():
    setattr(Model, _kind.word, _method(_kind))
