"""One source, played and written. A job is plain bytes, so a worker needs no disk in common with us."""

import time
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

import busk
from busk.api.opening.sniffing import is_take_file
from busk.api.opening.source import open_source
from busk.api.stored.parcel import Parcel, put
from busk.api.take import renamed
from busk.batch.sweep import Draw
from busk.core.drafts import working_folder
from busk.core.errors import BuskError
from busk.export.files import is_disk_full
from busk.export.stems import STEMS_ENDING
from busk.scene.overrides import EVERY_PLAYER

STEM = "take"  # of a job's files, until they are given their source's name
_MOST_ATTEMPTS = 20
_FIGURE = f"{EVERY_PLAYER}.figure"


class Job(Struct, frozen=True, kw_only=True):
    busk_version: str = busk.__version__
    parcel: Parcel
    figure: dict[str, bytes] = {}  # its file, and then those that it links to
    overrides: dict[str, str] = {}
    draw: Draw | None = None
    formats: tuple[str, ...]  # each with its dot
    delivery: dict[str, Any] = {}  # the options of `Take.save`


class Outcome(Struct, frozen=True, kw_only=True):
    error: str = ""  # if it failed
    is_disk_full: bool = False  # then the next would fail in the same way
    scene: str = ""
    drawn: dict[str, Any] = {}  # the sweep's values, as for `--set`
    notes: dict[str, int] = {}
    extra_contacts: int = 0
    duration_s: float = 0.0
    elapsed_s: float = 0.0


def work(packed: bytes, folder: str) -> bytes:
    """Write a job's files into a new folder, and return its outcome. No fault stops the batch."""
    began_s = time.perf_counter()
    try:
        outcome = _play(msgspec.msgpack.decode(packed, type=Job), Path(folder))
    except BuskError as error:
        outcome = Outcome(error=str(error), is_disk_full=is_disk_full(error))
    except Exception as error:
        outcome = Outcome(
            error=f"busk itself failed, with {type(error).__name__}: {error}. Please report it."
        )
    return msgspec.json.encode(
        msgspec.structs.replace(outcome, elapsed_s=round(time.perf_counter() - began_s, 3))
    )


def work_afar(packed: bytes) -> tuple[bytes, dict[str, bytes]]:
    """The outcome, and the files by their paths."""
    with working_folder() as folder:
        outcome = work(packed, folder)
        paths = (path for path in Path(folder).rglob("*") if path.is_file())
        return outcome, {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _play(job: Job, folder: Path) -> Outcome:
    if job.busk_version != busk.__version__:
        raise BuskError(f"a worker has busk {busk.__version__}. Install {job.busk_version} on every machine.")
    with job.parcel.unpacked() as unpacked:
        arguments, overrides = unpacked.arguments, dict(job.overrides)
        if job.figure:
            paths = [put(arguments["source"].parents[1] / "figure", *each) for each in job.figure.items()]
            unpacked.names[str(paths[0])] = overrides[_FIGURE]
            overrides[_FIGURE] = str(paths[0])
        drawn = _draw(job.draw, arguments, overrides) if job.draw else {}
        take = busk.play(**arguments, overrides=overrides | drawn)
        take = renamed(take, job.parcel.name, unpacked.renamed(take.report))
        stems = folder / (STEM + STEMS_ENDING) if job.parcel.settings.stems else None
        take.save(*(folder / f"{STEM}{suffix}" for suffix in job.formats), stems=stems, **job.delivery)
    kept = {
        key: take.report[key]
        for key in ("scene", "notes", "extra_contacts", "duration_s")
        if key in take.report
    }
    return Outcome(drawn=drawn, **kept)


def _draw(draw: Draw, arguments: dict[str, Any], overrides: dict[str, str]) -> dict[str, object]:
    """The first of its attempts that is a sound scene. What `--set` names is not varied."""
    if is_take_file(arguments["source"]):
        raise BuskError(
            f"{arguments['source']} is a take, and --sweep varies the scene of a score. Give the score."
        )
    on, is_drums = arguments.get("on"), arguments["drum_map"] is not None

    def scene(changes: dict[str, Any]) -> Any:
        """By way of the source, since a band's players come with its song."""
        return open_source(arguments["source"], on, changes, is_drums=is_drums).scene

    usual = scene(overrides)
    for attempt in range(_MOST_ATTEMPTS):
        drawn = {key: value for key, value in draw.overrides(usual, attempt).items() if key not in overrides}
        try:
            scene(overrides | drawn)
            return drawn
        except BuskError as error:
            fault = str(error).replace("with --set", "with --vary")
    raise BuskError(fault)
