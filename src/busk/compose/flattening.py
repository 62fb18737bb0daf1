"""A model and its parts, made into one network."""

from collections.abc import Mapping
from math import isfinite
from typing import Any

import numpy as np

from busk.compose.adopting import adopt_mdl
from busk.compose.draft import PART_KEYS, checked_rate_hz
from busk.compose.flat import Flat
from busk.compose.pointing import point_to
from busk.compose.settings import LARGEST, plain_number
from busk.compose.table import Key, MdlFile, Reference, Script, Statement
from busk.compose.things import Assembly, Thing
from busk.core.errors import BuskError
from busk.network.expression import Expression, Value, apply, named, names_in, substitute
from busk.network.network import Limit, Network, Origin
from busk.network.parsing import likeliest


def flatten(
    script: Script, rate_hz: float | None = None, overrides: Mapping[str, Any] | None = None
) -> Network:
    place = str(script.path or script.name)
    flat = Flat(
        Network(
            name=script.name, rate_hz=checked_rate_hz(script.rate_hz if rate_hz is None else rate_hz, place)
        )
    )
    parameters = {each.name: each for each in script.statements if each.kind.word in ("parameter", "input")}
    for name, value in (overrides or {}).items():
        if name not in parameters:
            cure = likeliest(name, parameters) if parameters else "It has none."
            raise BuskError(f'{place}: there is no parameter "{name}". {cure}')
        settings = {**parameters[name].settings, "value": plain_number(value, f"{place}: {name}")}
        parameters[name] = parameters[name]._replace(settings=settings)
    scope = _Scope(flat, "", {})
    scope.run([parameters.get(statement.name, statement) for statement in script.statements])
    return flat.finish()


class _Scope:
    """One use of one model."""

    def __init__(self, flat: Flat, prefix: str, given: Mapping[str, Value]) -> None:
        self.flat, self.prefix = flat, prefix
        self.values: dict[str, Value] = {"time": named("time"), **given}
        self.things: dict[str, Thing] = {}
        self._meanings: dict[Value, tuple[Value, bool]] = {}  # with whether each names `time`

    def run(self, statements: "list[Statement] | tuple[Statement, ...]") -> range:
        """The points that they add."""
        flat, first = self.flat, len(self.flat.network.points)
        outer, flat.at_end_of_part = flat.at_end_of_part, []
        for statement in statements:
            if statement.name not in self.values:  # as a parameter is, if the part's statement set it
                self._run(statement)
        points = range(first, len(flat.network.points))
        for job in flat.at_end_of_part:
            job(points)
        flat.at_end_of_part = outer
        return points

    def _run(self, statement: Statement) -> None:
        kind, name = statement.kind, statement.name
        origin = Origin(self.prefix + (name or kind.word), statement.place)
        keys = {key: rule.default for key, rule in kind.keys.items()}
        for key, value in statement.settings.items():
            keys[key] = self._meaning(
                value, origin, key, kind.keys[key], kind.reads_time and key not in PART_KEYS
            )
        if statement.source:
            try:
                self.things[name] = self._part(origin, statement.source, keys)
            except BuskError as error:
                # The fault shows in the part's own file, but its cause may well be a value given here.
                if self.prefix or str(error).startswith(f"{origin.place}:"):
                    raise
                raise BuskError(f'{error} It is in the part "{name}" ({origin.place}).') from None
            return
        things = [self._meaning(point, origin, "place", Key(), False) for point in statement.points]
        made = kind.build(self.flat, origin, *things, **keys)
        if kind.is_value:
            self.values[name] = made
        elif kind.is_named:
            self.things[name] = made

    def _meaning(self, written: Any, origin: Origin, key: str, rule: Key, reads_time: bool) -> Any:
        if isinstance(written, Reference):
            at = self._meaning(written.at, origin, "place", Key(), False)
            return point_to(self.flat, origin, self.things, written.path, at)
        if isinstance(written, tuple):
            return tuple(self._meaning(each, origin, key, rule, reads_time) for each in written)
        if isinstance(written, str):
            return written
        value, is_timed = self._value(written) if isinstance(written, Expression) else (written, False)
        if is_timed and not reads_time:
            raise BuskError(f"{origin} cannot have `time` in its {key}. Use an input for that.")
        now = self.flat.now(value)
        if not rule.allows(now):
            raise BuskError(
                f"{origin} has {key}={now:g}. It must be {rule.bound if isfinite(now) else 'finite'}."
            )
        if abs(now) > LARGEST:
            raise BuskError(f"{origin} has {key}={now:g}, which is too large to work with. Check its units.")
        if isinstance(value, Expression) and rule.bound != "any":
            self.flat.keep_true(apply("<=", rule.least, value), Limit(origin, key, value, rule.bound))
        return value

    def _value(self, written: Expression) -> tuple[Value, bool]:
        if written not in self._meanings:
            [value] = substitute([written], self.values)
            self._meanings[written] = value, "time" in names_in(value)
        return self._meanings[written]

    def _part(self, origin: Origin, source: Script | MdlFile, keys: dict[str, Any]) -> Assembly:
        flat, shift_m = self.flat, self.flat.drawing.shift_m
        cutoff_hz, drawn_at_m = map(keys.pop, PART_KEYS)
        if drawn_at_m:
            flat.drawing.shift_m = shift_m + np.pad(
                [flat.now(each) for each in drawn_at_m], (0, 3 - len(drawn_at_m))
            )
        given = {key: value for key, value in keys.items() if value is not None}
        if isinstance(source, MdlFile):
            part = adopt_mdl(flat, origin, source, given)
        else:
            scope, struck = _Scope(flat, f"{origin.name}.", given), flat.network.struck
            part = Assembly(origin.name, scope.run(source.statements), scope.things)
            flat.network.struck = struck or flat.network.struck
        flat.drawing.shift_m = shift_m
        if cutoff_hz is not None:
            flat.reduce(origin, part.owns, cutoff_hz)
        return part
