"""A drummer or a timpanist who is given notes a moment before they are due."""

from dataclasses import dataclass, field, replace

import numpy as np

from busk.body.compile import set_goals
from busk.body.kernels.records import Goals
from busk.body.rig import Rig, build_rig
from busk.core.cog import Cog
from busk.core.gesture import OPENING, PINCH, THUMB_UP, YAW, Gesture
from busk.core.kernels.bus import Bus
from busk.core.pose import Z, turn
from busk.core.units import HANDS, LIMBS, TICK_S, TICK_SAMPLES, Array
from busk.engine.island import IslandModel, IslandState, start_island
from busk.engine.kernels.records import CONTACT, KitState, Log
from busk.engine.live.edits import PlayNotes
from busk.engine.recording import Performance
from busk.live.instruments.kernels.drummer import bind_drummer
from busk.live.instruments.kernels.records import PROGRESS
from busk.live.instruments.part import REMEMBERED_S, Part
from busk.physics.kernels.tables import SoundState
from busk.playing.life import Occasion
from busk.playing.liveliness import enliven
from busk.playing.plan import Stroke
from busk.playing.strokes.shape import shape_gesture
from busk.scene.station import Station

ALIVE_S = 10.0  # for so long after the last note they still breathe and sway
FADE_S = 0.2  # over which the old gesture gives way to the new


def striker_s_rig(station: Station) -> Rig:
    return build_rig(station.physique.skeleton, station.traditional_hand, is_standing=station.is_standing)


@dataclass(frozen=True, kw_only=True, eq=False)
class LiveDrummer:
    """Each change makes another, so that one can be prepared while the last plays on."""

    cog: Cog | None = None
    part: Part = field(default_factory=Part)
    gesture: Gesture | None = None  # on the loop's clock
    player: IslandState | None = None  # of which only the body is used
    progress: Array = field(default_factory=lambda: np.zeros(1, PROGRESS))
    # Where each kettledrum's pedal was last meant to be.
    tunings: dict[str, float] = field(default_factory=dict)

    def playing(
        self,
        edit: PlayNotes,
        bus: Bus,
        mounting: Array,
        island: IslandModel,
        kit: KitState,
        sound: SoundState,
    ) -> tuple["LiveDrummer", dict[str, float]]:
        """With these notes too; and the kettledrums' pedals that are to be set at once."""
        now_s, (part, strokes) = edit.from_tick * TICK_S, self.part.plan(edit, island.station)
        gesture = shape_gesture(island.station, island.body.rig, strokes)
        until_s = max([now_s, *(stroke.time_s for stroke in strokes[-1:])]) + ALIVE_S
        occasion = Occasion(from_s=now_s - REMEMBERED_S, until_s=until_s, may_rest=False)
        gesture = enliven(gesture, island.station, island.body.rig, strokes, occasion)
        if self.gesture:
            gesture = _spliced(self.gesture, gesture, now_s)
        tunings = _tunings(island.station, strokes, now_s)
        playing = replace(
            self,
            part=part,
            gesture=gesture,
            player=self.player or start_island(island, gesture),
            tunings=self.tunings | tunings,
        )
        presets = {name: tuning for name, tuning in tunings.items() if self.tunings.get(name) != tuning}
        return playing.moved(bus, mounting, island, kit, sound), presets

    def moved(
        self, bus: Bus, mounting: Array, island: IslandModel, kit: KitState, sound: SoundState
    ) -> "LiveDrummer":
        """At these pieces."""
        if not (self.gesture and self.player):
            return self
        player, n_joints, n_pieces = self.player, len(self.player.body.angle_rad), len(island.pieces)
        goals, starts = _goals(island, player, self.gesture)
        log = Log(
            pickups=np.zeros((1, TICK_SAMPLES, n_pieces), np.float32),
            frames=np.zeros((len(LIMBS) + 1, 1 + 2 * n_joints + 3 * n_pieces + len(island.kit.pedals))),
            contacts=np.zeros(2 * len(LIMBS), CONTACT),
            counts=np.zeros(2, np.int64),
        )
        body = player.own_body.model, player.body, player.plant, goals
        arguments = bus, mounting, self.progress, starts, *body, island.kit, kit, island.sound, sound, log
        return replace(self, cog=Cog(bind_drummer, *arguments, owners=(island, player)))

    def posed(self, seat: Performance) -> Performance:
        if not (self.gesture and self.player):
            return seat
        rig, angle_rad, now_s = (
            self.player.own_body.rig,
            self.player.body.angle_rad[None].copy(),
            self.progress["now_s"].copy(),
        )
        root, fingers = self.gesture.root(now_s), {hand: self.gesture.paths[hand](now_s) for hand in HANDS}
        return replace(
            seat,
            root_position_m=root[:, :3],
            bone_rotation={"pelvis": turn(Z, root[:, YAW])} | rig.bone_rotations(angle_rad),
            stick_angle_rad={hand: angle_rad[:, rig.tools[hand].joints[-1]] for hand in HANDS},
            hand_opening={hand: fingers[hand][:, OPENING] for hand in HANDS},
            hand_pinch={hand: fingers[hand][:, PINCH] for hand in HANDS},
            thumb_up_rad={hand: fingers[hand][:, THUMB_UP] for hand in HANDS},
        )


def _spliced(old: Gesture, new: Gesture, at_s: float) -> Gesture:
    since_s = at_s - REMEMBERED_S
    return replace(
        new,
        root=old.root.then(new.root, since_s, at_s, 2 * FADE_S),
        trunk=old.trunk.then(new.trunk, since_s, at_s, 2 * FADE_S),
        paths={limb: old.paths[limb].then(path, since_s, at_s, FADE_S) for limb, path in new.paths.items()},
        strikes={
            limb: [s for s in old.strikes[limb] if since_s < s.time_s < at_s]
            + [s for s in strikes if s.time_s >= at_s]
            for limb, strikes in new.strikes.items()
        },
    )


def _goals(island: IslandModel, player: IslandState, gesture: Gesture) -> tuple[Goals, Array]:
    """The running body is left alone, and finds its own place in them."""
    spare = player.body._replace(
        cursors=np.zeros_like(player.body.cursors), intents=np.zeros_like(player.body.intents)
    )
    goals = set_goals(island.body, spare, gesture, [placed.name for placed in island.pieces])
    return goals, np.concatenate([spare.cursors, spare.intents["strike"], [1]])


def _tunings(station: Station, strokes: list[Stroke], now_s: float) -> dict[str, float]:
    """Where the plan has the pedal of each drum that is still to be struck."""
    coming = {station.targets[s.target].piece for s in strokes if s.kind == "hit" and s.time_s >= now_s}
    return {
        piece: stroke.tuning
        for stroke in strokes
        if (stroke.kind == "preset" or (stroke.kind == "tune" and stroke.time_s < now_s))
        and (piece := station.targets[stroke.target].piece) in coming
    }
