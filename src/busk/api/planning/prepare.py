"""From an opened source to a plan, with all that performing it needs."""

import math
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from busk.api.opening.request import Request
from busk.api.opening.source import Source
from busk.api.planning.captured import Replay, replay
from busk.api.planning.hints import accompanist_hints, reach_hints, table_hints
from busk.api.planning.learning import learned_plan
from busk.api.planning.remarks import choice_remarks, figure_remarks, trouble_remarks
from busk.capture.choice import MalletChoice, read_mallets
from busk.core.errors import BuskError
from busk.export.table import NoteRow
from busk.playing.band.solo import solo_fader_db
from busk.playing.interpreting.interpret import interpret
from busk.playing.plan import Plan
from busk.playing.planner import plan_score, usual_map
from busk.playing.spelling_out import plan_spelled_out
from busk.playing.sticking.drum_maps import detect_drum_map
from busk.scene.layout import lay_out
from busk.scene.scene import Pianist, Scene
from busk.scene.station import Station
from busk.score.read import parse_score
from busk.score.score import Score

RING_S = 2.5  # how long a take goes on after its last note
_LONGEST_PASSAGE = 2000  # in notes, for alternative fingerings


@dataclass(frozen=True, kw_only=True)
class Prepared:
    request: Request
    scene: Scene
    stations: list[Station]
    plan: Plan
    remarks: list[str]
    replay: Replay | None = None
    fader_db: float = 0.0  # a soloist's; a band's are in its scene

    @property
    def heard_scene(self) -> Scene:
        listener = msgspec.structs.replace(
            self.scene.listener, gain_db=self.scene.listener.gain_db + self.fader_db
        )
        return replace(self.scene, listener=listener)

    def length_s(self, start_s: float) -> float:
        """Of the take whose clock reads 0 at the strokes' time `start_s`."""
        score, speed = self.plan.score, self.request.speed
        ends_s = [stroke.time_s + stroke.duration_s for own in self.plan.strokes.values() for stroke in own]
        end_s = max([score.notes[-1].time_s / speed, *ends_s])
        if self.replay:  # a capture may go on long after its last blow
            end_s = max(end_s, self.replay.end_s - RING_S)
        self.request.check_length(score.name, end_s - self.request.from_s / speed)
        return end_s + RING_S - start_s

    def report(self, rows: list[NoteRow]) -> dict[str, Any]:
        others = (
            {"alternatives": list(map(asdict, self.plan.alternatives))} if self.request.alternatives else {}
        )
        return self.request.report(self.plan.score.name, self.scene, rows) | {
            **others,
            **({} if self.scene.casting is None else {"casting": msgspec.to_builtins(self.scene.casting)}),
            "drum_map": self.plan.drum_map,
            "fader_db": self.fader_db,
            "remarks": [
                *self.remarks,
                *figure_remarks(self.stations),
                *trouble_remarks(self.plan.score, rows),
                *reach_hints(self.plan, self.stations, self.scene.name),
                *accompanist_hints(self.plan, self.stations),
                *table_hints(self.plan, self.stations),
            ],
        }


def _check_passage(request: Request, score: Score) -> None:
    if request.alternatives and len(score.notes) > _LONGEST_PASSAGE:
        raise BuskError(
            f"{score.name}: --alternatives is for a passage of up to {_LONGEST_PASSAGE} notes, and this has "
            f"{len(score.notes)}. Choose one with --from and --to."
        )


def prepare(request: Request, source: Source) -> Prepared:
    if request.alternatives and not any(isinstance(each, Pianist) for each in source.scene.players.values()):
        raise BuskError(
            f"--alternatives ranks a pianist's fingerings, and {source.scene.name} has no piano. "
            "Add --on piano, or leave it out."
        )
    if source.is_capture:
        mallets, remarks = read_mallets(Path(source.name), request.choice)
        span_s = request.from_s, math.inf if request.to_s is None else request.to_s
        staged = replay(source.name, mallets, source.scene, span_s, request.speed)
        return Prepared(
            request=request,
            scene=staged.scene,
            stations=[staged.station],
            plan=staged.plan,
            remarks=[*source.remarks, *remarks],
            replay=staged,
        )
    if request.choice != MalletChoice():
        raise BuskError(
            f"{source.name} is a score, so the flags for reading a capture do not apply. Leave them out."
        )
    scene, stations = source.scene, lay_out(source.scene)
    whole = source.score or parse_score(source.data, source.name, usual_map(stations))
    if request.drum_map:
        whole = _overrule_map(whole)
    if pianist := next((each for each in scene.players.values() if isinstance(each, Pianist)), None):
        whole = interpret(whole, expression=pianist.expression, rubato=pianist.rubato)
    elif scene.casting is not None:
        whole = interpret(whole, expression=1.0, rubato=0.0)
    score = whole.between(request.from_s, math.inf if request.to_s is None else request.to_s)
    if not score.notes:
        raise BuskError(
            f"{whole.name}: no note lies between --from and --to. Its notes run from "
            f"{whole.notes[0].time_s:g} s to {whole.notes[-1].time_s:g} s; choose times that take some in."
        )
    _check_passage(request, score)
    drum_map, speed, from_s = request.drum_map or detect_drum_map(whole), request.speed, request.from_s
    plan_plain = partial(plan_score, stations=stations, speed=speed, drum_map=drum_map, from_s=from_s)
    make = partial(plan_spelled_out, score, partial(plan_plain, alternatives=request.alternatives))
    # Alternatives are not kept with a plan.
    plan = make() if request.alternatives else learned_plan(score, stations, (drum_map, speed, from_s), make)
    remarks = [*whole.remarks, *source.remarks, *choice_remarks(request, scene, whole, plan)]
    is_faded = scene.listener.auto_gain and scene.casting is None and len(stations) == 1
    fader_db = solo_fader_db(whole, stations[0]) if is_faded else 0.0
    return Prepared(
        request=request, scene=scene, stations=stations, plan=plan, remarks=remarks, fader_db=fader_db
    )


def _overrule_map(score: Score) -> Score:
    """Naming a drum map for a file with no drums says that all of it is drums."""
    has_drums = any(note.map != "pitched" for note in score.notes)
    return replace(
        score,
        notes=[
            note if has_drums and note.map == "pitched" else msgspec.structs.replace(note, map="auto")
            for note in score.notes
        ],
    )
