"""Compile a string player and their instrument, and advance them."""

import mujoco
import numpy as np

from busk.body.compile import new_state
from busk.body.fingers import FINGERS
from busk.body.hands import PAD_RADIUS_M, BareRig
from busk.body.posing.poser import point_table
from busk.body.string_arms import CHEST, chest_pose, tool_axes, tool_point
from busk.core.pianism import POSE_S, POSE_TICKS
from busk.core.pose import Pose, unit
from busk.core.stringing import PUSH_M, SUNK_M, StringGesture
from busk.core.units import TICK_SAMPLES, Array
from busk.engine.island import player_s_body
from busk.engine.pianist.kernels.records import Intention
from busk.engine.recording import Contact, Performance, StringMotion, StringSound, kept_frames
from busk.engine.strings.kernels.records import (
    COURSE,
    HAND,
    SOUNDING,
    WATCH,
    Instrument,
    Player,
    StringLog,
    Wishes,
)
from busk.engine.strings.kernels.tick import run_ticks
from busk.instruments.strings import Strung
from busk.instruments.strings.bowed import SHARP_CENTS, Bowed
from busk.instruments.strings.holds import AMPLIFIER_M
from busk.physics.strings.compile import silent_state
from busk.scene.station import Station

_OWN_COLUMNS = 3, 4, 3, 1, 1  # of a frame: the instrument's position and rotation; the frog, slope and tuck
_ALONG_BOW_M = 0.1


class StringIsland:
    """It is simulated in the player's frame, and starts in silence, in the gesture's first pose."""

    def __init__(self, station: Station, body: BareRig, gesture: StringGesture, *, is_physical: bool) -> None:
        placed, piece = station.strung_piece()
        self.station, self.pickup_pieces = station, [placed.name]
        self.pickups_m = (station.pose.point(AMPLIFIER_M) if piece.pickup() else placed.pose.position_m)[None]
        self._body, self._tick = player_s_body(station, body.rig, is_physical=is_physical), 0
        self._data = mujoco.MjData(self._body.mujoco_model)  # owns the memory behind the next two
        state, plant = new_state(self._body, self._data)
        state.angle_rad[:] = state.reference_rad[:] = gesture.angle_rad[0]
        pelvis = station.pose.inverse() @ station.pelvis
        state.frames[-1]["position_m"], state.frames[-1]["rotation"] = pelvis.position_m, pelvis.rotation
        instrument, strings = (
            _instrument(piece, body, station.pelvis.inverse() @ placed.pose),
            piece.compile(),
        )
        places_m, watches = np.zeros((2, len(instrument.points), 3)), np.zeros(len(piece.tuning), WATCH)
        unused = np.zeros((1, 1), np.float32)
        self._tables = (
            self._body.model,
            state,
            plant,
            Intention(gesture.angle_rad, unused, unused, POSE_TICKS, 0),
            instrument,
            Player(places_m, np.zeros(1, HAND), watches, np.zeros(len(body.rig.hinges))),
            Wishes(gesture.stops, gesture.lift_m, gesture.tuck, POSE_TICKS),
            strings,
            silent_state(strings, piece.seed),
        )
        self._stance, self._lowered = gesture.stance, gesture.lowered
        self._n_courses, self._logs = len(watches), list[tuple[Array, Array, Array]]()

    def advance(self, n_ticks: int) -> Array:
        n_columns = 2 * len(self._body.rig.hinges) + sum(_OWN_COLUMNS) + 2 * self._n_courses
        log = StringLog(
            sound=np.empty((n_ticks, TICK_SAMPLES), np.float32),
            time_s=np.empty(n_ticks),
            frames=np.empty((n_ticks, n_columns), np.float32),
            soundings=np.empty(2 * self._n_courses * n_ticks, SOUNDING),
            counts=np.zeros(2, np.int64),
        )
        run_ticks(*self._tables, self._tick, log)
        self._tick += n_ticks
        n_frames, n_soundings = log.counts
        self._logs.append(
            (log.time_s[:n_frames].copy(), log.frames[:n_frames].copy(), log.soundings[:n_soundings].copy())
        )
        return log.sound.reshape(-1, 1)

    def harvest(self, start_s: float) -> Performance:
        (time_s, frames, soundings), self._logs = map(np.concatenate, zip(*self._logs, strict=True)), []
        rig, floor, kept = self._body.rig, self.station.pose, kept_frames(time_s - start_s)
        shift_m, tip_rad = np.hsplit(self._stance(time_s[kept]), 2)
        stance = Pose(shift_m, unit(np.insert(tip_rad / 2, 3, 1, axis=1)))
        pelvis = floor @ stance @ floor.inverse() @ self.station.pelvis
        poses_s = np.arange(len(self._lowered)) * POSE_S
        widths = np.cumsum([len(rig.hinges)] * 2 + [*_OWN_COLUMNS, self._n_courses])
        angle_rad, torque_n_m, position_m, rotation, frog_m, bow_rad, tuck, lengths, waves_m_s = np.split(
            frames[kept], widths, axis=1
        )
        return Performance(
            station=self.station,
            skeleton=rig.skeleton,
            contacts=[
                self._contact(row, start_s)
                for row in soundings[np.argsort(soundings["time_s"], kind="stable")]
            ],
            time_s=time_s[kept] - start_s,
            joint_names=tuple(hinge.name for hinge in rig.hinges),
            angle_rad=angle_rad,
            torque_n_m=torque_n_m,
            root_position_m=pelvis.position_m,
            bone_rotation={"pelvis": pelvis.rotation} | rig.bone_rotations(angle_rad),
            strings=StringMotion(
                held=stance @ Pose(position_m, rotation),
                frog_m=frog_m,
                bow_rad=bow_rad[:, 0],
                tuck=tuck[:, 0],
                lengths=lengths,
                waves_m_s=waves_m_s,
                lowered=np.interp(time_s[kept], poses_s, self._lowered).astype(np.float32),
            ),
        )

    def _contact(self, row: np.void, start_s: float) -> Contact:
        time_s, is_bowed = float(row["time_s"]), row["end_s"] >= 0
        return Contact(
            time_s=time_s - start_s,
            limb="RH",
            piece=self.pickup_pieces[0],
            speed_m_s=float(row["speed_m_s"]),
            local_m=row["off_m"].copy(),
            peak_force_n=float(row["force_n"]),
            string=StringSound(
                course=int(row["course"]),
                stop=float(row["stop"]),
                is_muted=bool(row["is_muted"]),
                bowed_s=float(row["end_s"]) - time_s if is_bowed else 0.0,
                settling_s=float(row["steady_s"]) - time_s if is_bowed and row["steady_s"] >= 0 else None,
            ),
        )


def _instrument(piece: Strung, body: BareRig, held: Pose) -> Instrument:
    """`held` is from the pelvis, in the easy posture."""
    stringing, hold, (_, blade) = piece.stringing(), piece.hold(), piece.tools()
    easy_rad = np.radians([hinge.easy_deg for hinge in body.rig.hinges])
    mount = chest_pose(body.rig, easy_rad).inverse() @ held if hold.is_carried else held
    frog = tool_point(body, "bow")
    points = [
        frog,
        body.point("hand", "RH", frog.offset_m - _ALONG_BOW_M * tool_axes(body, "bow")[0]),
        tool_point(body, blade),
        *(body.pad("LH", finger) for finger in FINGERS[1:]),
        body.flesh("LH")["index2"],
    ]
    return Instrument(
        courses=np.array(list(zip(stringing.bridge_m, stringing.nut_m, strict=True)), COURSE),
        pair_m=np.array(piece.pair_m()),
        length_m=float(stringing.length_m),
        tool_m=(stringing.pluck_m, stringing.tool_m),
        is_fretted=stringing.is_fretted,
        sharp=2 ** (SHARP_CENTS / 1200) if isinstance(piece, Bowed) else 1.0,
        carrier=CHEST if hold.is_carried else -1,
        mount=np.concatenate([mount.position_m, mount.rotation]),
        points=point_table(points),
        pressed_m=PAD_RADIUS_M * body.hand_scale - SUNK_M,
        push_m=PUSH_M,
        frog_side=float(hold.frog_side),
        hair_m=piece.HAIR_M if isinstance(piece, Bowed) else 0.0,
    )
