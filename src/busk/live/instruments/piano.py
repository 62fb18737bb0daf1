"""A piano, live: under one fingertip of the hand, or played from notes by its pianist."""

from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from busk.body.hands import PAD_RADIUS_M, build_bare_rig
from busk.core.cog import Batch, Cog
from busk.core.easing import ease
from busk.core.kernels.bus import Bus
from busk.core.keyboard import DIP_M, PIANO_PEDALS, PITCHES, key_name
from busk.core.mesh import Material
from busk.core.pianism import POSE_TICKS, PianoGesture
from busk.core.reach import Reach
from busk.core.shapes import lathe
from busk.core.units import TICK_RATE_HZ, TICK_S, Array
from busk.engine.live.edits import PlayNotes, PutInstrument
from busk.engine.pianist.island import PianistModel, PianistState, compile_pianist, idle_hands, new_log
from busk.engine.pianist.kernels.records import Intention
from busk.engine.recording import Performance, PianoMotion
from busk.live.instruments.instrument import Commit, Shot
from busk.live.instruments.kernels.finger import bind_finger, bind_pianist
from busk.live.instruments.part import HELD_S, Part
from busk.live.instruments.seated import Seated
from busk.live.instruments.sources import Source
from busk.physics.piano.kernels.tables import PianoState
from busk.playing.life import Occasion
from busk.playing.piano.motion.gesture import piano_gesture
from busk.playing.piano.motion.touch import Touch
from busk.scene.layout import lay_out
from busk.scene.station import Station

FINGER_KG = 0.03
# Of a gesture: before the change, into it, and after the last note.
PAST_TICKS, FADE_TICKS, REST_TICKS = (600, 120, 700)
_SKIN = Material("skin", "#d9a383", roughness=0.6)


@dataclass(frozen=True, kw_only=True, eq=False)
class _Pianist:
    part: Part
    intention: Intention
    player: PianistState  # of which the piano is not used


class _Voiced:
    """The piano with one set of its scene's values."""

    def __init__(self, station: Station) -> None:
        self.body = build_bare_rig(station.physique)
        self.model: PianistModel = compile_pianist(station, self.body)
        self.state: PianoState = deepcopy(self.model.silence)

    @cached_property
    def touch(self) -> Touch:
        return Touch.learn(self.model.rehearse)


class LivePiano(Seated):
    look_ahead_s = 0.8

    def __init__(self, edit: PutInstrument, source: Source, bus: Bus) -> None:
        super().__init__(edit, source, bus, FINGER_KG)
        self._voiced, self._pianist = _Voiced(self._station), None
        self._pedals, self._settings = np.zeros(len(PIANO_PEDALS)), dict.fromkeys(PIANO_PEDALS, 0.0)
        self.cogs, self.parts = (
            [self._bind(self._voiced, None)],
            [key_name(pitch) for pitch in PITCHES.tolist()],
        )
        radius_m = PAD_RADIUS_M
        self.tool = [
            lathe(
                [
                    (0, -0.07),
                    (1.2 * radius_m, -0.07),
                    (radius_m, 0),
                    (0.7 * radius_m, 0.7 * radius_m),
                    (0, radius_m),
                ],
                _SKIN,
                16,
            )
        ]
        x_m, y_m, z_m = self._voiced.model.placed.pose.point((0, 0.06, 0))
        self.reach = Reach((x_m, y_m, z_m), 0.65, "surface", 0.016, -0.008, "Click a key to play it.")

    _pianist: _Pianist | None

    def _bind(self, voiced: _Voiced, pianist: _Pianist | None) -> Cog:
        model, n_joints = voiced.model, len(voiced.body.rig.hinges)
        frame = np.concatenate([model.placed.pose.position_m, model.placed.pose.rotation])
        hands = pianist.player.hands if pianist else idle_hands(n_joints)
        shared = (
            self._bus,
            self._mounting,
            frame,
            model.keyboard,
            hands,
            model.piano,
            voiced.state,
            new_log(model, 1),
        )
        if not pianist:
            return Cog(bind_finger, *shared, self._beads, self._pedals)
        body = model.body.model, pianist.player.body, pianist.player.plant
        return Cog(bind_pianist, *shared, *body, pianist.intention, owners=pianist)

    def parameters(self) -> dict[str, float]:
        return {str(pedal): depth for pedal, depth in self._settings.items()} | self._field_values()

    def ranges(self) -> dict[str, tuple[float, float]]:
        return {str(pedal): (0.0, 1.0) for pedal in PIANO_PEDALS} | self._fields()

    def prepare_setting(self, parameter: str, value: float) -> Commit:
        if parameter in PIANO_PEDALS:

            def press(batch: Batch) -> None:
                batch.put_rows(self._pedals, [PIANO_PEDALS.index(parameter)], value)
                self._settings[parameter] = value

            return press
        overrides = self._override(parameter, value)
        scene = self._source.changed(overrides)
        voiced = _Voiced(lay_out(scene)[0])
        cog = self._bind(voiced, self._pianist)

        def commit(batch: Batch) -> None:
            self._source.keep(overrides, scene)
            self._voiced = voiced
            self.looks_revision += parameter == "lid"
            self._seat(self._pianist, cog)

        return commit

    def prepare_notes(self, edit: PlayNotes) -> Commit:
        voiced, before = self._voiced, self._pianist
        part, strokes = (before.part if before else Part()).plan(edit, voiced.model.station)
        first = (edit.from_tick - PAST_TICKS) // POSE_TICKS * POSE_TICKS
        ends_s = [stroke.time_s + stroke.duration_s * (stroke.duration_s < HELD_S / 2) for stroke in strokes]
        n_ticks = max(round(max(ends_s, default=0) * TICK_RATE_HZ), edit.from_tick) + REST_TICKS - first
        floor_m = -voiced.model.placed.piece.position_m[2]
        occasion = Occasion(until_s=n_ticks * TICK_S, clock_s=first * TICK_S, may_rest=False)
        gesture = piano_gesture(
            voiced.model.station,
            voiced.body,
            voiced.model.root,
            floor_m,
            strokes,
            voiced.touch,
            first * TICK_S,
            occasion,
        )
        gesture.angle_rad[-5:] = gesture.angle_rad[-5]  # where it stays
        intention = _continued(before.intention if before else None, gesture, first, edit.from_tick)
        pianist = _Pianist(
            part=part,
            intention=intention,
            player=before.player if before else PianistState(voiced.model, gesture),
        )
        cog = self._bind(voiced, pianist)

        def commit(_: Batch) -> None:
            self._seat(pianist, cog)
            self.refusals = part.refusals

        return commit

    def _seat(self, pianist: _Pianist | None, cog: Cog) -> None:
        self.looks_revision += bool(pianist) != bool(self._pianist)
        self._pianist, self.cogs = pianist, [cog]
        self.revision += 1

    def _dismiss(self, batch: Batch) -> None:
        if self._pianist:
            self._seat(None, self._bind(self._voiced, None))

    def shot(self) -> Shot:
        voiced, pianist = self._voiced, self._pianist
        keys, station = voiced.state.keys.copy()[None], voiced.model.station
        motion = PianoMotion(
            keys=keys["depth_m"] / DIP_M,
            hammers=keys["hammer"],
            dampers=keys["damper"],
            pedals=voiced.state.pedals.copy()[None],
        )
        performance = replace(Performance.empty(station), piano=motion)
        if pianist:
            rotations = voiced.body.rig.bone_rotations(pianist.player.body.angle_rad.copy()[None])
            performance = replace(
                performance,
                root_position_m=station.pelvis.position_m[None],
                bone_rotation={"pelvis": station.pelvis.rotation[None]} | rotations,
            )
        return Shot(performance=performance, tool=self._tool_pose())

    def _pickups_m(self) -> Array:
        return self._voiced.model.pickups_m


def _continued(old: Intention | None, new: PianoGesture, first: int, at: int) -> Intention:
    """The old gesture until tick `at`, and then over to the new. A newcomer waits until then."""

    def blend(before: Array, after: Array, step_ticks: int) -> Array:
        ticks = first + step_ticks * np.arange(len(after))
        rows = np.clip((ticks - old.first_tick) // step_ticks, 0, len(before) - 1) if old else 0 * ticks
        share = ease((ticks - at) / (FADE_TICKS if old else 2 * FADE_TICKS))[:, None]
        return np.asarray(before[rows] + share * (after - before[rows]), np.float32)

    was = old or new
    return Intention(
        angle_rad=blend(was.angle_rad, new.angle_rad, POSE_TICKS),
        height_m=blend(was.height_m, new.height_m, 1),
        resolve=blend(was.resolve, new.resolve, POSE_TICKS),
        pose_ticks=POSE_TICKS,
        first_tick=first,
    )
