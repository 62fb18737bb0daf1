"""`busk.plan` and `busk.play`: their arguments checked, and their source opened."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from inspect import signature
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from busk.api.arguments import (
    FilePath,
    Markers,
    TipOffset,
    check_number,
    check_progress,
    check_word,
    figure_overrides,
    mallet_choice,
)
from busk.api.making import Motion, plan_opened, play_opened, timed
from busk.api.opening.request import Request
from busk.api.opening.sniffing import is_take_file
from busk.api.plan import Plan
from busk.api.take import Take
from busk.core.disk import at_home
from busk.core.errors import BuskError
from busk.live.take_format import TakeFile
from busk.score.score import DrumMap

if TYPE_CHECKING:
    from busk.scene.mapping import BlowMapping


LONGEST_LEAD_IN_S = 600.0


def plan(
    source: FilePath | None = None,
    on: FilePath | None = None,
    *,
    from_s: float = 0.0,
    to_s: float | None = None,
    speed: float = 1.0,
    drum_map: DrumMap | None = None,
    overrides: Mapping[str, object] | None = None,
    markers: Markers = (),
    tip_offset_m: TipOffset = None,
    up: str | None = None,
    impacts: FilePath | None = None,
    rate_hz: float | None = None,
    alternatives: int = 0,
) -> Plan:
    """Choose a limb and a target for each note, without simulating. The arguments are those of `play`.

    With `alternatives`, the report ranks that many fingerings for each of a pianist's hands.
    """
    source, on = at_home(source), at_home(on)
    request = Request(
        source=source,
        on=on,
        from_s=from_s,
        to_s=to_s,
        speed=speed,
        drum_map=drum_map,
        overrides=overrides,
        choice=mallet_choice(markers, tip_offset_m, up, impacts, rate_hz),
        alternatives=alternatives,
    )
    if is_take_file(source):
        raise BuskError(f"{source} is a take, so there are no notes to plan. Use play.")
    return plan_opened(request, request.open())


def play(
    source: FilePath | None = None,
    on: FilePath | None = None,
    *,
    from_s: float = 0.0,
    to_s: float | None = None,
    speed: float = 1.0,
    lead_in_s: float = 1.0,
    motion: Motion = "physical",
    drum_map: DrumMap | None = None,
    overrides: Mapping[str, object] | None = None,
    markers: Markers = (),
    tip_offset_m: TipOffset = None,
    up: str | None = None,
    impacts: FilePath | None = None,
    rate_hz: float | None = None,
    mapping: "BlowMapping | None" = None,
    figure: FilePath | None = None,
    bone_map: FilePath | None = None,
    stems: bool = False,
    entrance: bool = False,
    progress: Callable[[float], None] | None = None,
) -> Take:
    """Have a simulated musician play a score, or an instrument follow a hand's path.

    Args:
        source: A score (MIDI, MusicXML, a table, a drum tab, a Hydrogen file, a GrooveScribe link), a
            capture or a hand's path; with none, the scene's example.
        on: A bundled scene's name, or a scene file.
        from_s: Where to start, in the source's time.
        to_s: Where to stop; a note at this very time is not played.
        speed: 0.5 is half the tempo, at the same pitch.
        lead_in_s: The time in the take at which `from_s` falls.
        motion: "kinematic" skips the body's dynamics; the sound still comes from contact.
        drum_map: "gm" or "roland"; with none, the notes decide.
        overrides: Values of the scene, as for `--set`: `{"snare.tension_n_per_m": 3000}`.
        markers: With `tip_offset_m`, `up`, `impacts` and `rate_hz`, how to read a capture, as for `analyze`.
        mapping: Called with each blow on a kettledrum as it lands; returns sound parameters for it.
        figure: H-Anim or a rigged GLB for every player, with a `bone_map` if its names are unusual.
        stems: Also keep each piece's share of the sound.
        entrance: The players walk in, fetch their books, play and leave. The lead-in follows their coming.
        progress: Called now and then with the share of the simulation that is done, from 0 to 1.
    """
    source, on, figure, bone_map = at_home(source), at_home(on), at_home(figure), at_home(bone_map)
    given = {key: value for key, value in locals().items() if key not in ("source", "progress")}
    check_number("--lead-in", lead_in_s, 0, LONGEST_LEAD_IN_S)
    check_word("--motion", motion, get_args(Motion))
    check_progress(progress)
    request = Request(
        source=source,
        on=on,
        from_s=from_s,
        to_s=to_s,
        speed=speed,
        drum_map=drum_map,
        overrides=overrides,
        choice=mallet_choice(markers, tip_offset_m, up, impacts, rate_hz),
    )
    if figure is not None or bone_map is not None:
        overrides = {**figure_overrides(figure, bone_map), **(overrides or {})}
        request = replace(request, overrides=overrides, bone_map=bone_map)
    if is_take_file(source):
        return _from_take(request, given, progress)
    return play_opened(
        request,
        request.open(),
        lead_in_s,
        motion=motion,
        mapping=mapping,
        stems=stems,
        entrance=entrance,
        progress=progress,
    )


def _from_take(request: Request, given: dict[str, Any], progress: Callable[[float], None] | None) -> Take:
    file = TakeFile(Path(request.source or ""))
    if file.opening.kind == "played":
        from busk.api.reopening import reopen

        usual = {name: each.default for name, each in signature(play).parameters.items()}
        changes = {key: value for key, value in given.items() if not _is_usual(value, usual[key])}
        return reopen(file, changes, partial(play, progress=progress))
    from busk.api.retaking import retake

    recording, report, elapsed_s = retake(request, progress)
    report = timed(report, recording, 0.0, elapsed_s)
    return Take(notes=[], report=report, _inputs=(file.path.absolute(),), _recording=recording)


def _is_usual(value: Any, usual: Any) -> bool:
    is_empty = isinstance(value, Mapping | list | tuple) and not value
    return is_empty or value is usual or (isinstance(value, str | int | float) and value == usual)
