"""The island of one who holds shakers."""

import math

import mujoco
import numpy as np

from busk.body.compile import new_state, set_goals
from busk.body.grips import thumb_up_hinge
from busk.body.rig import Rig
from busk.core.gesture import THUMB_UP, Gesture
from busk.core.units import LIMBS, SAMPLE_RATE_HZ, TICK_SAMPLES, Array
from busk.engine.island import player_s_body
from busk.engine.percussion.kernels.beads import BEAD, SHELL
from busk.engine.percussion.kernels.shaking import FRAME_TICKS, LEADING, run_shakers
from busk.engine.recording import Contact, Performance, kept_frames
from busk.engine.striker import body_performance
from busk.instruments.percussion.shaker import FRICTION, HELD_PITCH_RAD, VOLLEY_SHARE, Shaker
from busk.scene.station import Station


class ShakerIsland:
    def __init__(self, station: Station, rig: Rig, gesture: Gesture, *, is_physical: bool) -> None:
        self.station, self._rig, self._gesture = station, rig, gesture
        self.pickup_pieces, self._shakers = list(station.shakers), list(station.shakers.values())
        self.pickups_m = np.array([station.pieces[name].pose.position_m for name in self.pickup_pieces])
        self._body = player_s_body(station, rig, is_physical=is_physical)
        self._data = mujoco.MjData(self._body.mujoco_model)
        state, plant = new_state(self._body, self._data)
        self._tables = (
            self._body.model,
            state,
            plant,
            set_goals(self._body, state, gesture, []),
            _shells(self._shakers, rig, gesture),
            np.concatenate([_beads(shaker) for shaker in self._shakers], dtype=BEAD),
            np.array([_modes(shaker) for shaker in self._shakers]),
            np.zeros((2, len(self._shakers), len(rig.hinges))),
        )
        self._tick, self._logs = 0, list[Array]()

    def advance(self, n_ticks: int) -> Array:
        n_shells = len(self._shakers)
        pickups = np.zeros((n_shells, n_ticks, TICK_SAMPLES), np.float32)
        log = np.empty((n_shells * n_ticks + n_ticks // FRAME_TICKS + 1, LEADING + 2 * len(self._rig.hinges)))
        self._logs.append(log[: run_shakers(*self._tables, self._tick, pickups, log)].copy())
        self._tick += n_ticks
        return np.ascontiguousarray(pickups.reshape(n_shells, -1).T)

    def harvest(self, start_s: float) -> Performance:
        log, self._logs = np.concatenate(self._logs), []
        contacts = [
            Contact(
                time_s=time_s - start_s,
                limb=self._shakers[int(shell)].limb,
                piece=self.pickup_pieces[int(shell)],
                speed_m_s=speed_m_s,
                local_m=np.zeros(3),
                peak_force_n=abs(force_n),
            )
            for time_s, shell, speed_m_s, force_n in sorted(log[log[:, 1] >= 0, :LEADING].tolist())
        ]
        frames = log[kept_frames(log[:, 0] - start_s)]
        angle_rad, torque_n_m = np.hsplit(frames[:, LEADING:].astype(np.float32), 2)
        motion = frames[:, 0] - start_s, angle_rad, torque_n_m
        return body_performance(self.station, self._rig, self._gesture, contacts, motion, start_s)


def _shells(shakers: list[Shaker], rig: Rig, gesture: Gesture) -> Array:
    shells = np.zeros(len(shakers), SHELL)
    shells["stop_bead"] = np.cumsum([shaker.beads for shaker in shakers])
    shells["friction"], shells["end"] = FRICTION, -1
    for shaker, shell in zip(shakers, shells, strict=True):
        tool, roll_rad = rig.tools[shaker.limb], gesture.paths[shaker.limb](0.0)[0, THUMB_UP]
        flat = rig.hinges[tool.joints[-1]].axis
        hinge = math.cos(roll_rad) * flat + math.sin(roll_rad) * thumb_up_hinge(
            shaker.limb, tool.direction, flat
        )
        down = np.cross(tool.direction, hinge)
        shell["axis"] = math.cos(HELD_PITCH_RAD) * tool.direction + math.sin(HELD_PITCH_RAD) * down
        shell["tool"], shell["first_bead"] = LIMBS.index(shaker.limb), shell["stop_bead"] - shaker.beads
        shell["bead_kg"], shell["volley"] = shaker.bead_kg, math.ceil(VOLLEY_SHARE * shaker.beads)
    return shells


def _beads(shaker: Shaker) -> Array:
    """They start at the near end."""
    beads, (lengths_m, restitutions) = np.zeros(shaker.beads, BEAD), shaker.lanes()
    beads["room_m"], beads["restitution"] = lengths_m / 2, restitutions
    beads["place_m"], beads["end"] = -lengths_m / 2, -1
    beads["draw"] = np.random.default_rng([shaker.seed, 2]).integers(1, 2**31 - 1, shaker.beads)
    return beads


def _modes(shaker: Shaker) -> Array:
    """The rows that `kernels/beads.py` names."""
    frequency_hz, decay_per_s, gains = shaker.modes()
    turn_rad, kept = 2 * np.pi * frequency_hz / SAMPLE_RATE_HZ, np.exp(-decay_per_s / SAMPLE_RATE_HZ)
    return np.array([2 * kept * np.cos(turn_rad), kept**2, gains / 2, 0 * kept, 0 * kept])
