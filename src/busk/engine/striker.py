"""The island of one who plays with sticks or mallets."""

from dataclasses import dataclass, replace

import numpy as np

from busk.body.rig import Rig
from busk.core.gesture import OPENING, PINCH, THUMB_UP, YAW, Gesture
from busk.core.pose import Z, turn
from busk.core.units import HANDS, LIMBS, TICK_SAMPLES, Array
from busk.engine.island import IslandModel, IslandState, start_island
from busk.engine.kernels.records import CONTACT, Log
from busk.engine.kernels.tick import run_ticks
from busk.engine.recording import Contact, Performance, kept_frames
from busk.physics.compile import check_guests
from busk.scene.station import Station


@dataclass(frozen=True, kw_only=True, eq=False)
class _Chunk:
    """How things moved in one block."""

    contacts: Array  # CONTACT
    time_s: Array  # (n_frames,)
    angle_rad: Array  # (n_frames, n_joints)
    torque_n_m: Array  # (n_frames, n_joints)
    swing_rad: Array  # (n_frames, n_pieces, 2)
    pedal_height_m: Array  # (n_frames, n_pedals)
    tuning: Array  # (n_frames, n_pieces)


class StrikerIsland:
    def __init__(self, model: IslandModel, gesture: Gesture) -> None:
        self._model, self._gesture, self._state = model, gesture, start_island(model, gesture)
        self._chunks: list[_Chunk] = []
        self.station, self.pickups_m = model.station, model.pickups_m
        self.pickup_pieces = [placed.name for placed in model.pieces]

    def advance(self, n_ticks: int) -> Array:
        pickups, chunk = _advance(self._model, self._state, n_ticks)
        self._chunks.append(chunk)
        return pickups

    def harvest(self, start_s: float) -> Performance:
        chunks, self._chunks = self._chunks, []
        return _performance(self._model, self._gesture, chunks, start_s)


def _advance(model: IslandModel, state: IslandState, n_ticks: int) -> tuple[Array, _Chunk]:
    n_joints, n_pieces = len(state.body.angle_rad), len(model.pieces)
    columns = np.cumsum([1, n_joints, n_joints, 2 * n_pieces, len(model.kit.pedals), n_pieces])
    most_contacts = len(LIMBS) * n_ticks
    log = Log(
        pickups=np.empty((n_ticks, TICK_SAMPLES, n_pieces), np.float32),
        frames=np.empty((most_contacts + n_ticks // model.kit.frame_ticks + 1, columns[-1])),
        contacts=np.empty(most_contacts, CONTACT),
        counts=np.zeros(2, np.int64),
    )
    body, kit, sound = state.own_body.model, model.kit, model.sound
    tables = body, state.body, state.plant, state.goals, kit, state.kit, sound, state.sound
    paused_at = run_ticks(*tables, state.tick, log, -1)
    while model.blows and paused_at >= 0:
        model.blows.answer(state.kit, state.sound, state.tick + paused_at)
        paused_at = run_ticks(*tables, state.tick, log, paused_at)
    check_guests(model.parts, sound, state.sound)
    state.tick += n_ticks
    n_frames, n_contacts = log.counts
    time_s, angles, torques, swings, pedals, tunings = np.split(log.frames[:n_frames], columns[:-1], axis=1)
    return log.pickups.reshape(n_ticks * TICK_SAMPLES, n_pieces), _Chunk(
        contacts=log.contacts[:n_contacts].copy(),
        time_s=time_s[:, 0].copy(),
        angle_rad=angles.astype(np.float32),
        torque_n_m=torques.astype(np.float32),
        swing_rad=swings.reshape(n_frames, n_pieces, 2).astype(np.float32),
        pedal_height_m=pedals.astype(np.float32),
        tuning=tunings.astype(np.float32),
    )


def _performance(model: IslandModel, gesture: Gesture, chunks: list[_Chunk], start_s: float) -> Performance:
    every_time_s = np.concatenate([chunk.time_s for chunk in chunks]) - start_s
    kept = kept_frames(every_time_s)

    def gather(field: str) -> Array:
        return np.asarray(np.concatenate([getattr(chunk, field) for chunk in chunks])[kept])

    contacts = _contacts(model, np.concatenate([chunk.contacts for chunk in chunks]), start_s)
    motion = every_time_s[kept], gather("angle_rad"), gather("torque_n_m")
    tuning, swing_rad = gather("tuning"), gather("swing_rad")
    return replace(
        body_performance(model.station, model.body.rig, gesture, contacts, motion, start_s),
        tuning={p.name: tuning[:, i] for i, p in enumerate(model.pieces) if p.name in model.station.tuners},
        swing_rad={p.name: swing_rad[:, i] for i, p in enumerate(model.pieces) if p.piece.swing()},
        pedal_height_m=dict(zip(model.station.pedals, gather("pedal_height_m").T, strict=True)),
    )


def body_performance(
    station: Station,
    rig: Rig,
    gesture: Gesture,
    contacts: list[Contact],
    motion: tuple[Array, Array, Array],
    start_s: float,
) -> Performance:
    """Of the player alone. `motion` has the frames' times, angles and torques."""
    time_s, angle_rad, torque_n_m = motion
    root = gesture.root(start_s + time_s)
    fingers = {
        hand: gesture.paths[hand].channels(OPENING, PINCH, THUMB_UP)(start_s + time_s) for hand in HANDS
    }
    return Performance(
        station=station,
        skeleton=rig.skeleton,
        contacts=contacts,
        time_s=time_s,
        joint_names=tuple(hinge.name for hinge in rig.hinges),
        angle_rad=angle_rad,
        torque_n_m=torque_n_m,
        root_position_m=root[:, :3],
        bone_rotation={"pelvis": turn(Z, root[:, YAW])} | rig.bone_rotations(angle_rad),
        stick_angle_rad={hand: angle_rad[:, rig.tools[hand].joints[-1]] for hand in HANDS},
        hand_opening={hand: fingers[hand][:, 0] for hand in HANDS},
        hand_pinch={hand: fingers[hand][:, 1] for hand in HANDS},
        thumb_up_rad={hand: fingers[hand][:, 2] for hand in HANDS},
    )


def _contacts(model: IslandModel, rows: Array, start_s: float) -> list[Contact]:
    return [
        Contact(
            time_s=float(row["time_s"]) - start_s,
            limb=LIMBS[row["tool"]],
            piece=model.pieces[row["piece"]].name,
            speed_m_s=float(row["speed_m_s"]),
            local_m=row["local_m"],
            rebound_m_s=float(row["rebound_m_s"]),
            angle_deg=float(np.degrees(np.arcsin(np.clip(row["slope"], -1, 1)))),
            peak_force_n=float(row["peak_force_n"]),
        )
        for row in rows[np.argsort(rows["time_s"], kind="stable")]
    ]
