"""A take with minds in it: who plays what and how well, and what happens on the stage round the music."""

import filecmp
import hashlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from busk.api.opening.request import Request
from busk.api.opening.source import Source
from busk.api.planning.prepare import Prepared, prepare
from busk.core.errors import BuskError
from busk.playing.minds import seating
from busk.playing.minds.claims import Claims, start_in_place
from busk.playing.minds.loosening import shaped
from busk.playing.minds.memory import mind_bytes
from busk.playing.minds.mind import Mind
from busk.scene import placing
from busk.scene.layout import lay_out, lay_out_visitors
from busk.scene.objects import Metronome, Scorebook, Things
from busk.scene.scene import Scene
from busk.scene.scenery import wants_scenery
from busk.scene.show import Script, Show

_USUAL_BPM = 120.0


class Minded:
    """With an entrance, making one has the players come in."""

    def __init__(self, request: Request, source: Source, *, entrance: bool = False) -> None:
        self._request, self._source = request, source
        self._piece = hashlib.sha256(source.data).hexdigest()
        captured = prepare(request, source) if source.is_capture else None
        scene = captured.scene if captured else source.scene
        players, stations = scene.players | scene.visitors, lay_out(scene)
        self.minds = {name: Mind.of(name, each, scene.name, self._piece) for name, each in players.items()}
        self._things = placing.tidied(placing.anchored(scene, stations))
        claims = Claims(scene, {station.name: station for station in stations}, self._things)
        self._entrance = None
        if entrance:
            from busk.api.performing.entrance import Entrance

            self._entrance = Entrance(claims, list(self.minds.values()), _others_books(scene))
            self._things = self._entrance.things
        else:
            start_in_place(list(self.minds.values()), claims)
        self.prepared = self._captured(captured) if captured else self._planned(claims)

    @property
    def has_entrance(self) -> bool:
        return self._entrance is not None

    @property
    def entrance_s(self) -> float:
        return self._entrance.ready_s if self._entrance else 0.0

    def _captured(self, prepared: Prepared) -> Prepared:
        for name, mind in self.minds.items():
            if mind.gave_up and name in prepared.scene.players:
                raise BuskError(
                    f"{prepared.scene.name}: nobody can follow the capture, since {name} {mind.gave_up}."
                )
        return prepared

    def _planned(self, claims: Claims) -> Prepared:
        scene = seating.seated(self._source.scene, self.minds)
        holders = {mind.place: name for name, mind in self.minds.items() if not mind.gave_up}
        choices = {name: claims.instrument(self.minds[name]).choices for name in scene.visitors}
        wanted = {name: holders.get(own[0], own[0]) for name, own in choices.items() if own}
        wanted = {name: place for name, place in wanted.items() if place in scene.players}
        prepared = prepare(self._request, replace(self._source, scene=seating.for_planning(scene, wanted)))
        plan, earliest_s = (
            seating.without_those_who_gave_up(prepared.plan, self.minds),
            self._request.from_s / self._request.speed,
        )
        strokes = {
            name: shaped(plan.strokes[name], plan.score, self.minds[name], earliest_s)
            for name in scene.players
        }
        return replace(
            prepared,
            scene=scene,
            stations=prepared.stations[: len(scene.players)],
            plan=replace(plan, strokes=strokes),
            remarks=[*prepared.remarks, *self._remarks()],
        )

    def _remarks(self) -> list[str]:
        remarks, book = [], self._source.scene.open_book
        if book and self._request.source is not None:
            remarks.append(
                f"{book} holds {self._source.name} this time. Name no source to play its own file."
            )
        for name, mind in self.minds.items():
            if mind.gave_up and not mind.player.absent:
                remarks.append(f"{name} gave up, and {mind.gave_up}.")
            elif not mind.gave_up:
                remarks += [
                    f"{name} plays without {key}: {why}." for key in mind.skills if (why := mind.lacks(key))
                ]
        return remarks

    def show(self, lead_in_s: float, music_end_s: float) -> Show | None:
        """The players leave at that time. Both are on the take's clock."""
        scene = self.prepared.scene
        things = placing.placed_only(self._things)
        acts, end_s = self._entrance.leave(music_end_s) if self._entrance else ({}, music_end_s)
        script = Script(
            objects=things,
            acts=acts,
            idle=[name for name in scene.players if self.minds[name].gave_up],
            beats_s=self._beats_s(things, lead_in_s),
            duration_s=end_s,
            wants_scenery=wants_scenery(scene, things),
        )
        return (
            Show(script=script, visitors=lay_out_visitors(scene))
            if script != Script(duration_s=end_s)
            else None
        )

    def _beats_s(self, things: Things, lead_in_s: float) -> dict[str, tuple[float, float]]:
        """Each is set going so that it ticks on the score's first beat."""
        tempo_map, from_s, speed = (
            self.prepared.plan.score.tempo_map,
            self._request.from_s,
            self._request.speed,
        )
        quarter_s, first_s = 60 / _USUAL_BPM, 0.0
        if tempo_map:
            quarter_s = next(each for each in reversed(tempo_map.tempos) if each.time_s <= from_s).quarter_s
            first_s = (-tempo_map.quarter_at(from_s) + 1e-9) % 1 * quarter_s
        beats_s = {
            name: 60 / each.bpm if each.bpm else min(max(quarter_s / speed, 0.1), 6.0)
            for name, each in things.items()
            if isinstance(each, Metronome)
        }
        return {name: ((lead_in_s + first_s / speed) % beat_s, beat_s) for name, beat_s in beats_s.items()}

    def report(self) -> dict[str, Any]:
        """Empty for players who simply start in place and play exactly."""
        if not self._entrance and not any(
            mind.gave_up
            or mind.place != name
            or mind.own_skills
            or mind.unusable
            or min(mind.levels.values()) < 1
            for name, mind in self.minds.items()
            if not self._source.is_capture
        ):
            return {}
        pieces = {station.name: list(station.pieces) for station in self.prepared.stations}
        return {
            "minds": {
                name: {
                    "pieces": [] if mind.gave_up else pieces[name],
                    "skills": mind.levels,
                    "by_heart": mind.is_by_heart,
                    "gave_up": mind.gave_up or None,
                    "log": [{"time_s": time_s, "what": what} for time_s, what in mind.log],
                }
                for name, mind in self.minds.items()
            }
        }

    def timing(self, lead_in_s: float) -> dict[str, float]:
        """For the report, on the take's clock."""
        request, notes = self._request, self.prepared.plan.score.notes
        first_s = lead_in_s + (notes[0].time_s - request.from_s) / request.speed
        return {"entrance_s": self.entrance_s, "music_starts_s": round(first_s, 6)} if self._entrance else {}

    def memories(self) -> bytes:
        """As a `.mind` file, with this take's practice. A piece is learned by playing all of it."""
        request, remembered = self._request, {}
        is_whole = not request.from_s and request.to_s is None and not self._source.is_capture
        for name, mind in self.minds.items():
            strokes = self.prepared.plan.strokes.get(name, [])
            hours = (strokes[-1].time_s - strokes[0].time_s) / 3600 if strokes else 0.0
            learned = {self._piece: Path(self._source.name).name} if is_whole and strokes else {}
            remembered[name] = mind.afterwards(hours, learned)
        return mind_bytes(remembered)


def _others_books(scene: Scene) -> set[str]:
    """Those that hold some other piece than the one that is played."""
    books = {
        name: thing.file
        for name, thing in scene.objects.items()
        if isinstance(thing, Scorebook) and thing.file
    }
    played = books.get(scene.open_book, "")
    return {name for name, file in books.items() if not _is_same(file, played)}


def _is_same(file: str, other: str) -> bool:
    with suppress(OSError, ValueError):
        return filecmp.cmp(file, other, shallow=False)
    return file == other
