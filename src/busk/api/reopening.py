"""A played take from its file: as it was stored, or played again from its inputs if the settings differ."""

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import msgspec

from busk.api.plan import Ready
from busk.api.stored.take_file import Head, read_head, read_recording
from busk.api.take import Take, renamed
from busk.core.errors import BuskError
from busk.core.kinds import kind_of
from busk.core.text import printable
from busk.export.notation import Notation
from busk.export.table import NoteRow
from busk.instruments.plugin import added_kinds
from busk.instruments.stand_in import StandIn
from busk.live.take_format import TakeFile
from busk.scene.scene import Scene


def reopen(file: TakeFile, changes: dict[str, Any], play: Callable[..., Take]) -> Take:
    """`changes` are the keywords of `play` that were given."""
    head = read_head(file)
    if changes.get("stems") and head.report.get("stems"):
        changes = {key: value for key, value in changes.items() if key != "stems"}
    stored = msgspec.structs.asdict(head.inputs.settings) if head.inputs else {}
    is_same = all(key in stored and stored[key] == value for key, value in changes.items())
    take = _stored(file, head) if is_same else _played_again(file, head, changes, play)
    return replace(take, _inputs=(file.path.absolute(), *take._inputs))


def _stored(file: TakeFile, head: Head) -> Take:
    began_s = time.perf_counter()
    scene = head.scene.played()
    recording = read_recording(file, head, scene)
    rows, duration_s = _rows(file.path, head), recording.duration_s
    report = head.report | {
        "duration_s": duration_s,
        "real_time_factor": round(duration_s / (time.perf_counter() - began_s), 2),
    }
    if len(recording.audio) < head.n_samples:
        cut = f"{file.path} was cut short or damaged. Its first {duration_s:g} s are here, and all its notes."
        report["remarks"] = [*head.report["remarks"], cut]
    return Take(
        notes=rows,
        report=report,
        _recording=recording,
        _notation=Notation(head.score, rows, head.inputs.source if head.inputs else b"")
        if head.score
        else None,
        _midi=None if head.midi is None else Ready(head.midi),
        _scene=scene,
        _parcel=Ready(head.inputs),
    )


def _rows(path: Path, head: Head) -> list[NoteRow]:
    try:
        msgspec.convert(head.report, _Report)
        listed = [
            [row.get(name, NoteRow._field_defaults.get(name)) for name in NoteRow._fields]
            for row in head.notes
        ]
        return msgspec.convert(listed, list[NoteRow])
    except msgspec.ValidationError as error:
        raise BuskError(f"{path}: busk did not write this take ({error}). Play it again.") from None


class _Report(msgspec.Struct):
    """What every reader of a report counts on."""

    source: str
    notes: dict[str, int]
    remarks: list[str]
    lead_in_s: float
    from_s: float
    to_s: float | None
    speed: Annotated[float, msgspec.Meta(gt=0)]


def _played_again(file: TakeFile, head: Head, changes: dict[str, Any], play: Callable[..., Take]) -> Take:
    if head.inputs is None:
        raise BuskError(
            f"{file.path} was made with a mapping in Python or from a very large file, so it cannot be "
            "played again with other settings. Leave them out."
        )
    if "on" not in changes:
        _check_packages(file.path, head.scene.played())
    with head.inputs.unpacked() as unpacked:
        take = play(**{**unpacked.arguments, **changes})
        take = renamed(take, head.inputs.name, unpacked.renamed(take.report))
    take.report["remarks"].append(f"Played {file.path} again from its inputs, with the new settings.")
    return take


def _check_packages(path: Path, scene: Scene) -> None:
    for name, piece in scene.pieces.items():
        if isinstance(piece, StandIn) and kind_of(piece) not in added_kinds():
            raise BuskError(
                f'{path}: its piece "{printable(name, most=40)}" is of the kind '
                f'"{printable(kind_of(piece), most=40)}", and no installed package adds that. Install one '
                "that does to play it again, or leave the new settings out to export it as it is."
            )
