"""Everything that a program may rely on is listed in `public.txt`. Lines may be added, and none removed."""

import argparse
import inspect
from pathlib import Path
from typing import get_args

from msgspec import Struct

import busk
from busk.api import arrays
from busk.api.outputs import TAKE_FORMATS
from busk.cli.flags import parser
from busk.export.table import NoteRow
from busk.instruments import KINDS
from busk.instruments.handheld import HANDHELD, handheld_kind
from busk.instruments.piece import HitPoint, Piece
from busk.live.dimple.addresses import sections
from busk.network.modes import Modes
from busk.network.simulation import Simulation
from busk.scene.load import bundled_scenes
from busk.scene.mapping import Blow
from busk.scene.objects import THINGS, Avatar, Thing
from busk.scene.scene import AnyPlayer, Listener, Musician, Role


def call_lines(name, function):
    """One for each argument: where it may stand, and its default."""
    yield f"{name}()"
    arguments = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    for index, each in enumerate(arguments):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            yield f"{name}({'*' if each.kind == each.VAR_POSITIONAL else '**'}{each.name})"
            continue
        place = "" if each.kind == each.KEYWORD_ONLY else f"{index}: "
        is_plain = isinstance(each.default, str | int | float | tuple | None)
        default = "" if each.default is each.empty else f"={each.default!r}" if is_plain else "=..."
        yield f"{name}({place}{each.name}{default})"


def member_lines(name, kind):
    yield name
    fields = {field for base in kind.__mro__ for field in getattr(base, "__annotations__", {})}
    inherited = {*dir(Exception), *(key for key in dir(Piece) if callable(getattr(Piece, key)))}
    for member in sorted({*dir(kind), *fields} - inherited):
        if not member.startswith("_") and not member.isupper():
            value = getattr(kind, member, None)
            yield from (
                call_lines(f"{name}.{member}", value) if inspect.isfunction(value) else [f"{name}.{member}"]
            )


def python_lines():
    for name in dir(busk):
        value = getattr(busk, name)
        yield from (member_lines if inspect.isclass(value) else call_lines)(f"busk.{name}", value)


def command_lines():
    (commands,) = (each for each in parser()._actions if isinstance(each, argparse._SubParsersAction))
    for name, command in commands.choices.items():
        yield f"busk {name}"
        for action in command._actions:
            for flag in [] if action.dest == "help" else action.option_strings or [action.dest.upper()]:
                yield f"busk {name} {flag}"
                yield from (f"busk {name} {flag} {choice}" for choice in action.choices or ())


def result_lines():
    """Of the types that are given back, and that have no name of their own in `busk`."""
    yield from (f"note {name}" for name in NoteRow._fields)
    yield from (f"contact {name}" for name in arrays.contacts_of([]).dtype.names)
    yield from (f"motion {name}" for name in arrays.Motion.__annotations__)
    yield from (f"array {name}" for name in vars(arrays.Labelled) if not name.startswith("_"))
    yield from (f"blow {name}" for name in Blow.__annotations__)
    yield from call_lines("running model advance", Simulation.advance)
    yield from call_lines("running model set", Simulation.set)
    yield from (
        f"modes {name}" for name in ("frequency_hz", "t60_s") if name in {*dir(Modes), *Modes.__annotations__}
    )
    yield from (f"output {ending}" for ending in TAKE_FORMATS)


def scene_lines():
    yield from (f"scene {name}" for name in bundled_scenes())
    tables = {*KINDS.values(), *map(handheld_kind, HANDHELD), *THINGS.values(), *get_args(AnyPlayer)}
    for table in {*tables, Avatar, Listener, Role, HitPoint}:
        name = table.__struct_config__.tag or table.__name__.lower()
        common = next((base for base in (Piece, Thing, Musician) if issubclass(table, base)), Struct)
        for key in table.__struct_fields__:
            yield f"scene key {common.__name__.lower() if key in common.__struct_fields__ else name}.{key}"
        yield f"scene table {name}"


def osc_lines():
    for _, rows in sections():
        for address, takes, *_ in rows:
            yield from (f"osc {address} {types}".strip() for types in takes.split(" or "))


def test_the_public_names_are_those_that_are_listed():
    listed = set((Path(__file__).parent / "public.txt").read_text(encoding="utf-8").splitlines())
    found = {*python_lines(), *command_lines(), *result_lines(), *scene_lines(), *osc_lines()}
    assert not sorted(listed - found), "these were promised, and are gone or have changed"
    assert not sorted(found - listed), "these are new: make them private, or list and document them"
