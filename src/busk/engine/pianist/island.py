"""Compile a pianist and their piano, and advance them."""

from copy import deepcopy
from dataclasses import dataclass

import mujoco
import numpy as np

from busk.body.compile import Body, new_state
from busk.body.fingers import FINGERS
from busk.body.hands import PAD_RADIUS_M, BareRig
from busk.body.posing.poser import point_table
from busk.core import keyboard as keys
from busk.core.pianism import POSE_TICKS, PianoGesture
from busk.core.pose import Pose
from busk.core.units import FEET, HANDS, TICK_SAMPLES, Array
from busk.engine.island import player_s_body
from busk.engine.pianist.kernels.records import (
    BLOW,
    KEY_TOP,
    PAD,
    WATCH,
    Hands,
    Intention,
    Keyboard,
    PianistLog,
)
from busk.engine.pianist.kernels.tick import run_ticks, try_strokes
from busk.instruments.piano import Piano
from busk.physics.piano.kernels.tables import PianoModel, PianoState
from busk.scene.station import Placed, Station

_CRACK_M = 0.0005  # on each side of a key
_MOST_BLOWS_A_TICK = 4  # over a block; an action cannot repeat within 25 ms


@dataclass(frozen=True, kw_only=True, eq=False)
class PianistChunk:
    """What the island did in one block."""

    pickups: Array  # (n_samples, n_pickups) float32
    blows: Array  # BLOW
    time_s: Array  # (n_frames,)
    frames: Array  # as in PianistLog


@dataclass(frozen=True, kw_only=True, eq=False)
class PianistModel:
    station: Station
    placed: Placed  # the piano, in whose frame the island is simulated
    pickups_m: Array  # (n_pickups, 3) in the world
    root: Pose  # the pelvis
    body: Body
    keyboard: Keyboard
    piano: PianoModel
    silence: PianoState  # to be copied

    def rehearse(self, levers: Array, depth_m: Array) -> tuple[Array, Array]:
        """For each path of a fingertip and each key: when its hammer strikes, and how fast."""
        lead_s, hammer_m_s = np.zeros((2, len(depth_m), keys.N_KEYS))
        try_strokes(self.piano, deepcopy(self.silence), levers, depth_m, lead_s, hammer_m_s)
        return lead_s, hammer_m_s


class PianistState:
    """It starts in silence, in the gesture's first pose."""

    def __init__(self, model: PianistModel, gesture: PianoGesture) -> None:
        self._model, self._tick, n_joints = model, 0, gesture.angle_rad.shape[1]
        self._data = mujoco.MjData(model.body.mujoco_model)  # owns the memory behind the next two
        self.body, self.plant = new_state(model.body, self._data)
        self.body.angle_rad[:] = self.body.reference_rad[:] = gesture.angle_rad[0]
        root = self.body.frames[-1]
        root["position_m"], root["rotation"] = model.root.position_m, model.root.rotation
        self._intention = Intention(gesture.angle_rad, gesture.height_m, gesture.resolve, POSE_TICKS, 0)
        self.hands = idle_hands(n_joints)
        self._piano = deepcopy(model.silence)

    def advance(self, n_ticks: int) -> PianistChunk:
        model, log = self._model, new_log(self._model, n_ticks)
        player = model.body.model, self.body, self.plant, self._intention
        run_ticks(*player, model.keyboard, self.hands, model.piano, self._piano, self._tick, log)
        self._tick += n_ticks
        n_frames, n_blows = log.counts
        return PianistChunk(
            pickups=log.pickups.reshape(n_ticks * TICK_SAMPLES, -1),
            blows=log.blows[:n_blows].copy(),
            time_s=log.time_s[:n_frames].copy(),
            frames=log.frames[:n_frames].copy(),
        )


def idle_hands(n_joints: int) -> Hands:
    """They are far above the keys until a body places them."""
    hands = Hands(np.zeros(12, PAD), np.zeros(keys.N_KEYS, WATCH), np.zeros(n_joints), np.zeros(n_joints))
    hands.pads["place_m"][:, 2] = 1.0
    return hands


def new_log(model: PianistModel, n_ticks: int) -> PianistLog:
    n_columns = 2 * len(model.body.rig.hinges) + 3 * keys.N_KEYS + len(keys.PIANO_PEDALS)
    return PianistLog(
        pickups=np.empty((n_ticks, TICK_SAMPLES, len(model.pickups_m)), np.float32),
        time_s=np.empty(n_ticks),
        frames=np.empty((n_ticks, n_columns), np.float32),
        blows=np.empty(keys.N_KEYS + _MOST_BLOWS_A_TICK * n_ticks, BLOW),
        counts=np.zeros(2, np.int64),
    )


def compile_pianist(station: Station, body: BareRig, *, is_physical: bool = True) -> PianistModel:
    placed = station.piano
    assert placed and isinstance(placed.piece, Piano)
    piano, silence = placed.piece.compile()
    fingers = [(hand, finger) for hand in HANDS for finger in FINGERS]
    pedal_z_m = keys.PEDAL_HEIGHT_M - placed.piece.position_m[2]
    return PianistModel(
        station=station,
        placed=placed,
        pickups_m=placed.pose.point(placed.piece.pickups_m()),
        root=placed.pose.inverse() @ station.pelvis,
        body=player_s_body(station, body.rig, is_physical=is_physical),
        keyboard=Keyboard(
            tops=_key_tops(),
            points=point_table([*(body.pad(*each) for each in fingers), *map(body.sole, FEET)]),
            knuckles=np.array([body.joint(f"{finger}_spread", hand) for hand, finger in fingers]),
            radius_m=PAD_RADIUS_M * body.hand_scale,
            pedals_m=np.array([(x_m, keys.PEDAL_Y_M, pedal_z_m) for x_m in keys.PEDAL_X_M]),
            pedal_travel_m=keys.PEDAL_TRAVEL_M,
        ),
        piano=piano,
        silence=silence,
    )


def _key_tops() -> Array:
    """A white key's tail ends at each black neighbour."""
    half_m = np.where(keys.IS_BLACK, keys.BLACK_WIDTH_M / 2, keys.WHITE_WIDTH_M / 2 - _CRACK_M)
    tops = np.zeros(keys.N_KEYS, KEY_TOP)
    tops["head_m"] = tops["tail_m"] = keys.HEAD_X_M[:, None] + half_m[:, None] * [-1, 1]
    blacks = np.flatnonzero(keys.IS_BLACK)
    tops["tail_m"][blacks - 1, 1], tops["tail_m"][blacks + 1, 0] = (
        tops["head_m"][blacks] + [-_CRACK_M, _CRACK_M]
    ).T
    tops["along_m"] = [0.0, keys.BLACK_FRONT_M, keys.WHITE_LENGTH_M]
    tops["along_m"][:, 0], tops["height_m"], tops["lever_m"] = keys.FRONT_Y_M, keys.TOP_Z_M, keys.LEVER_M
    return tops
