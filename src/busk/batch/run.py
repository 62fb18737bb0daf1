"""A batch from start to end."""

import hashlib
import os
import platform
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from busk.api.stored.parcel import MOST_FILE_MEGABYTES, Parcel
from busk.batch.finding import Finds, Found, Names
from busk.batch.job import STEM, Job, Outcome
from busk.batch.ledger import MANIFEST, Entry, Ledger
from busk.batch.sweep import Draw
from busk.batch.workers import Crew
from busk.core.disk import identity, is_file
from busk.core.errors import BuskError
from busk.core.text import read_bytes
from busk.core.version import __version__

_LIBRARIES = ("numpy", "scipy", "numba", "mujoco-core")  # those that a take's last bits depend on


@dataclass(frozen=True, kw_only=True)
class Order:
    model: Job  # every job is this, with its own source and draw
    n_variants: int  # 0 without a sweep
    folder: Path
    settings: dict[str, Any]  # as the user gave them, for the manifest
    inputs: Sequence[Path]  # besides the sources


class Task(NamedTuple):
    source: Found
    family: str
    name: str


# Told of each task as it ends, and whether it had been done before.
Listener = Callable[[Entry, bool], None]


def run_batch(order: Order, finds: Finds, crew: Crew, tell: Listener) -> None:
    with crew, Ledger(order.folder) as ledger:
        tasks = _tasks(order, finds.sources, ledger)
        try:
            _work_through(order, tasks, ledger, crew, tell)
        finally:
            head = {
                "versions": _versions(),
                "settings": order.settings,
                "skipped": list(map(_text, finds.skipped)),
            }
            ledger.write_manifest(head, sorted(task.name for task in tasks))


def _tasks(order: Order, sources: Sequence[Found], ledger: Ledger) -> list[Task]:
    """The largest first, so that no long one is left to run alone at the end."""
    ours = {
        os.path.realpath(ledger.folder / file) for entry in ledger.entries.values() for file in entry.files
    }
    sources = [source for source in sources if os.path.realpath(source.path) not in ours]
    names = Names({entry.real_path: entry.family for entry in ledger.entries.values()})
    numbers = [f"-{number:03}" for number in range(1, order.n_variants + 1)] or [""]
    tasks = [
        Task(each, name := _text(names.of(each)), name + number) for each in sources for number in numbers
    ]
    inputs = {identity(path) for path in (*order.inputs, *(source.path for source in sources))} - {None}
    for name in (MANIFEST, *(task.name + suffix for task in tasks for suffix in order.model.formats)):
        if identity(path := order.folder / name) in inputs:
            raise BuskError(
                f"{path}: this output is also an input, and would be lost. Give -o another folder."
            )
    return sorted(
        tasks, key=lambda task: -task.source.path.stat().st_size if is_file(task.source.path) else 0
    )


def _work_through(order: Order, tasks: list[Task], ledger: Ledger, crew: Crew, tell: Listener) -> None:
    waiting, given = _unfinished(order, tasks, ledger, tell), dict[Path, Entry]()
    while True:
        while crew.has_room and (next_up := next(waiting, None)):
            given[folder := ledger.scratch()] = next_up[0]
            crew.give(next_up[1], folder)
        if not given:
            return
        for folder, packed in crew.finished():
            entry, outcome = given.pop(folder), msgspec.json.decode(packed, type=Outcome)
            error = outcome.error.replace(str(folder / STEM), str(order.folder / entry.name))
            if outcome.is_disk_full:
                raise BuskError(error)
            outcome = msgspec.structs.replace(outcome, error=error)
            tell(ledger.enter(msgspec.structs.replace(entry, outcome=outcome), folder), False)


def _unfinished(
    order: Order, tasks: list[Task], ledger: Ledger, tell: Listener
) -> Iterator[tuple[Entry, bytes]]:
    for source, family, name in tasks:
        known: dict[str, Any] = {"name": name, "family": family, "source": _text(source.path)}
        known["real_path"] = _text(os.path.realpath(source.path))
        try:
            data = read_bytes(source.path, limit_mb=MOST_FILE_MEGABYTES)
        except BuskError as error:
            tell(ledger.enter(Entry(**known, outcome=Outcome(error=_text(error))), None), False)
            continue
        # Where the source is does not change what is made of it.
        key = hashlib.sha256(_job(order, name, name, data)).hexdigest()
        if ledger.is_done(name, key):
            tell(ledger.entries[name], True)
        else:
            entry = Entry(**known, sha256=hashlib.sha256(data).hexdigest(), key=key, outcome=Outcome())
            yield entry, _job(order, name, known["source"], data)


def _job(order: Order, name: str, source: str, data: bytes) -> bytes:
    parcel: Parcel = msgspec.structs.replace(order.model.parcel, name=source, source=data)
    draw: Draw | None = order.model.draw and msgspec.structs.replace(order.model.draw, name=name)
    return msgspec.msgpack.encode(msgspec.structs.replace(order.model, parcel=parcel, draw=draw))


def _versions() -> dict[str, str]:
    own = {"busk": __version__, "python": platform.python_version(), "system": platform.platform()}
    return own | {name: metadata.version(name) for name in _LIBRARIES}


def _text(value: object) -> str:
    """A file's name may be in no encoding at all, and JSON wants UTF-8."""
    return str(value).encode(errors="replace").decode()
