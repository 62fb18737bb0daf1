"""From an opened source to a plan or a take: plan it, perform it, and measure what came of it."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from busk.api.arguments import check_mapping
from busk.api.measuring.midi_clock import on_the_take_s_clock
from busk.api.measuring.midi_tracks import heard_tracks, planned_tracks
from busk.api.measuring.notes import match, measure
from busk.api.opening.request import Request
from busk.api.opening.source import Source, input_paths
from busk.api.performing.hand_path import follow_path
from busk.api.performing.minds import Minded
from busk.api.plan import Plan
from busk.api.planning.prepare import Prepared
from busk.api.stored.parcel import MOST_FILE_MEGABYTES, PackedScene, Parcel, Settings
from busk.api.take import Take
from busk.core.errors import BuskError
from busk.core.text import read_bytes
from busk.core.units import SAMPLE_RATE_HZ
from busk.export.midi import Midi
from busk.export.notation import Notation
from busk.export.table import NoteRow, planned_rows
from busk.scene.named_files import files_of
from busk.scene.scene import Scene

if TYPE_CHECKING:
    from busk.engine.recording import Recording
    from busk.scene.mapping import BlowMapping


Motion = Literal["physical", "kinematic"]
Progress = Callable[[float], None] | None

_FADE_S = 1.0  # after the last note has rung out, before players who are to leave get up
_NOBODY_COMES = "This instrument follows a hand's path, so nobody walks in. A score gives it a musician."


def plan_opened(request: Request, opened: Source) -> Plan:
    for name in opened.scene.handheld:
        raise BuskError(f"{name} follows a hand's path, so there are no notes to plan. Use play.")
    minded = Minded(request, opened)
    prepared = minded.prepared
    rows = planned_rows(prepared.plan)
    notation = Notation(prepared.plan.score, rows, opened.data)
    return Plan(
        _scene=prepared.scene,
        _midi=partial(_planned, prepared),
        _notation=notation,
        notes=rows,
        report=prepared.report(rows) | minded.report(),
        _inputs=_inputs(request, opened.scene),
    )


def play_opened(
    request: Request,
    opened: Source,
    lead_in_s: float,
    *,
    motion: Motion = "physical",
    mapping: "BlowMapping | None" = None,
    stems: bool = False,
    entrance: bool = False,
    progress: Progress = None,
) -> Take:
    check_mapping(mapping, opened.scene)
    lead_in_s, stems, entrance = float(lead_in_s), bool(stems), bool(entrance)
    settings = {"lead_in_s": lead_in_s, "motion": motion, "stems": stems, "entrance": entrance}
    if opened.scene.handheld:
        take = _followed(request, opened, lead_in_s, entrance, progress)
    else:
        minded = Minded(request, opened, entrance=entrance)
        take = _played(minded, opened, lead_in_s, motion, mapping, stems, progress)
    return replace(
        take,
        _inputs=_inputs(request, opened.scene),
        _parcel=None if mapping else partial(_parcel, request, opened, settings),
    )


def _followed(request: Request, opened: Source, lead_in_s: float, entrance: bool, progress: Progress) -> Take:
    recording, report, elapsed_s = follow_path(request, opened, lead_in_s, progress)
    report["remarks"] += [_NOBODY_COMES] if entrance else []
    report = timed(report | {"stems": [*opened.scene.handheld]}, recording, lead_in_s, elapsed_s)
    return Take(notes=[], report=report, _recording=recording, _scene=opened.scene)


def _played(
    minded: Minded,
    opened: Source,
    lead_in_s: float,
    motion: Motion,
    mapping: "BlowMapping | None",
    stems: bool,
    progress: Progress,
) -> Take:
    prepared, entrance_s = minded.prepared, minded.entrance_s
    from_s = prepared.request.from_s / prepared.request.speed  # on the strokes' clock, as is `start_s`
    start_s, lead_in_s = from_s - lead_in_s, lead_in_s + entrance_s
    playing_s = prepared.length_s(start_s) + (_FADE_S if minded.has_entrance else 0.0)
    show = minded.show(lead_in_s, entrance_s + playing_s)

    began_s = time.perf_counter()
    # This takes a second to import, so it waits until the input is known to be good.
    from busk.api.performing.perform import start_performance

    recording = start_performance(
        prepared.heard_scene,
        prepared.stations,
        prepared.plan.strokes,
        start_s=start_s,
        duration_s=playing_s,
        motion=motion,
        progress=progress,
        replay=prepared.replay,
        mapping=mapping,
        has_stems=stems,
        show=show,
        entrance_s=entrance_s,
    ).finish()
    elapsed_s = time.perf_counter() - began_s

    rows, report = measure(prepared, recording, from_s - lead_in_s)
    report |= minded.report() | minded.timing(lead_in_s)
    if minded.has_entrance:
        report["remarks"].append(f"The music starts at {report['music_starts_s']:.1f} s.")
    report |= {"motion": motion} | ({"stems": list(recording.stems)} if stems else {})
    return Take(
        notes=rows,
        report=timed(report, recording, lead_in_s, elapsed_s),
        _notation=Notation(prepared.plan.score, rows, opened.data),
        _midi=partial(_heard, prepared, recording, rows, lead_in_s),
        _recording=recording,
        _scene=prepared.scene,
        _prepared=None if minded.has_entrance else prepared,
        _memories=minded.memories,
    )


def _parcel(request: Request, opened: Source, settings: dict[str, Any]) -> Parcel | None:
    choice = request.choice
    try:
        source = (
            read_bytes(Path(opened.name), limit_mb=MOST_FILE_MEGABYTES) if opened.is_capture else opened.data
        )
        impacts = read_bytes(choice.impacts, limit_mb=MOST_FILE_MEGABYTES) if choice.impacts else None
    except BuskError:  # too large, or gone since it was played
        return None
    kept = {name: getattr(request, name) for name in ("from_s", "to_s", "speed", "drum_map")}
    kept |= {name: value for name, value in vars(choice).items() if name != "impacts"}
    scene = PackedScene.of(opened.scene)
    return Parcel(
        name=opened.name, source=source, scene=scene, impacts=impacts, settings=Settings(**kept, **settings)
    )


def _planned(prepared: Prepared) -> Midi:
    from_s, speed = prepared.request.from_s, prepared.request.speed
    tracks = planned_tracks(prepared.plan, prepared.stations, speed, from_s)
    return Midi(tracks, on_the_take_s_clock(prepared.plan.score, from_s, speed, 0.0))


def _heard(prepared: Prepared, recording: "Recording", rows: list[NoteRow], lead_in_s: float) -> Midi:
    from_s, speed = prepared.request.from_s, prepared.request.speed
    matches = match(prepared, recording, from_s / speed - lead_in_s)
    moved = [
        row._replace(pitch=row.pitch + 12 * fate.octaves)
        for row, fate in zip(rows, prepared.plan.notes, strict=True)
    ]
    tracks = heard_tracks(recording.performances, matches, moved, speed)
    return Midi(tracks, on_the_take_s_clock(prepared.plan.score, from_s, speed, lead_in_s))


def timed(
    report: dict[str, Any], recording: "Recording", lead_in_s: float, elapsed_s: float
) -> dict[str, Any]:
    duration_s = recording.duration_s
    return report | {
        "duration_s": duration_s,
        "lead_in_s": float(lead_in_s),
        "sample_rate_hz": SAMPLE_RATE_HZ,
        "real_time_factor": round(duration_s / elapsed_s, 2),
    }


def _inputs(request: Request, scene: Scene) -> tuple[Path, ...]:
    paths = (
        *input_paths(request.source, request.on),
        request.choice.impacts,
        request.bone_map,
        *files_of(scene),
    )
    return tuple(Path(path).absolute() for path in paths if path)
