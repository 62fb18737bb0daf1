"""Compile one who strikes, and their pieces, into the tables that `striker.py` advances."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import mujoco
import numpy as np

from busk.body.compile import Body, compile_body, new_state, set_goals
from busk.body.impedance import Impedance
from busk.body.kernels.records import BodyState, Goals, Plant
from busk.body.rig import Rig
from busk.core.gesture import Gesture
from busk.core.units import LIMBS, Array
from busk.engine.blows import Blows
from busk.engine.kernels.records import BOARD, CONTACT, MOUNT, PEDAL, PIECE, PROBE, TUNER, KitModel, KitState
from busk.instruments.percussion.hand_drums import FLESH
from busk.instruments.piece import SHAFT_RADIUS_M
from busk.instruments.timpani import Timpano
from busk.physics.compile import compile_sound, copy_state, surface_indices
from busk.physics.kernels.ports import HOLD, TIP
from busk.physics.kernels.tables import SoundModel, SoundState
from busk.physics.parts import Parts
from busk.scene.mapping import BlowMapping, Mapper
from busk.scene.scene import Timpanist
from busk.scene.station import Placed, Station

TIP_TOOLS = (0, 0, 1, 1, 2, 3)  # each stick's bead and shaft, then the feet
FRAME_TICKS = 10
STUDY_FRAME_TICKS = 4  # a timpanist is kept at the rate of the captures that they are held against


@dataclass(frozen=True, kw_only=True, eq=False)
class IslandModel:
    station: Station
    pieces: list[Placed]  # those that sound, in the order of their pickups
    parts: list[Parts]  # of each
    body: Body
    kit: KitModel
    sound: SoundModel
    silence: SoundState  # to be copied
    blows: Blows | None  # if they are mapped

    @property
    def pickups_m(self) -> Array:
        return np.reshape([placed.pose.position_m for placed in self.pieces], (-1, 3))


@dataclass(kw_only=True, eq=False)
class IslandState:
    tick: int
    own_body: Body
    body: BodyState
    plant: Plant
    mujoco_data: Any  # owns the memory behind `body` and `plant`
    goals: Goals
    kit: KitState
    sound: SoundState


def compile_island(
    station: Station,
    rig: Rig,
    *,
    is_physical: bool = True,
    mapping: BlowMapping | None = None,
    zero_s: float = 0.0,
    parts_of: Callable[[Placed], Parts] | None = None,
) -> IslandModel:
    """`mapping` is told the time from `zero_s`. `parts_of` may give parts that are already built."""
    pieces = [placed for placed in station.pieces.values() if placed.piece.face() is not None]
    parts = [parts_of(placed) if parts_of else piece_parts(station, placed) for placed in pieces]
    sound, silence = compile_sound(parts, len(TIP_TOOLS), [placed.pose.position_m for placed in pieces])
    surfaces, player = surface_indices(parts), station.player
    blows = None
    if isinstance(player, Timpanist) and (mapping or player.mapping or player.mallet().is_one_way):
        mapper = Mapper(player.mapping, f"{station.name}.mapping", player.mallet().is_one_way, mapping)
        blows = Blows(mapper=mapper, mallet=player.mallet(), pieces=pieces, sound=sound, zero_s=zero_s)
    kit = KitModel(
        pieces=_pieces(station, pieces, surfaces),
        pedals=_pedals(station, pieces, surfaces),
        tuners=_tuners(station, pieces),
        frame_ticks=STUDY_FRAME_TICKS if isinstance(player, Timpanist) else FRAME_TICKS,
        is_mapped=blows is not None,
    )
    return IslandModel(
        station=station,
        pieces=pieces,
        parts=parts,
        body=player_s_body(station, rig, is_physical=is_physical),
        kit=kit,
        sound=sound,
        silence=silence,
        blows=blows,
    )


def player_s_body(station: Station, rig: Rig, *, is_physical: bool) -> Body:
    player = station.player
    return compile_body(
        rig,
        stiffness_per_s2=player.joint_stiffness_per_s2,
        damping_per_s=player.joint_damping_per_s,
        strength=player.strength,
        is_physical=is_physical,
        physique=station.physique,
        impedance=Impedance(
            stiffness_n_m_per_rad=player.stiffness_n_m_per_rad,
            damping_n_m_s_per_rad=player.damping_n_m_s_per_rad,
        ),
        tremor=player.tremor,
    )


def start_island(model: IslandModel, gesture: Gesture) -> IslandState:
    """Silence, with the player about to make `gesture`."""
    own_body = model.body.copy()
    data = mujoco.MjData(own_body.mujoco_model)
    body, plant = new_state(own_body, data)
    kit = kit_at_rest(model.kit, len(body.angle_rad))
    kit.holds["tuning"] = [gesture.tunings.get(placed.name, 0.0) for placed in model.pieces]
    return IslandState(
        tick=0,
        own_body=own_body,
        body=body,
        plant=plant,
        mujoco_data=data,
        goals=set_goals(model.body, body, gesture, [placed.name for placed in model.pieces]),
        kit=kit,
        sound=copy_state(model.silence),
    )


@lru_cache(maxsize=64)  # the app plays one station many times a second
def piece_parts(station: Station, placed: Placed) -> Parts:
    parts = Parts()
    if isinstance(placed.piece, Timpano) and isinstance(station.player, Timpanist):
        placed.piece.build(parts, station.player.mallet())
    else:
        placed.piece.build(parts)
    if station.is_bare_handed:
        parts.surfaces = [replace(each, contact=FLESH) for each in parts.surfaces if each.role == "face"]
    return parts


def _pieces(station: Station, pieces: list[Placed], surfaces: dict[tuple[int, str], int]) -> Array:
    rows = np.zeros(len(pieces), PIECE)
    for p, (placed, row) in enumerate(zip(pieces, rows, strict=True)):
        face, swing = placed.piece.face(), placed.piece.swing()
        assert face is not None
        row["position_m"], row["rotation"] = placed.pose.position_m, placed.pose.rotation
        row["radius_m"], row["rim_height_m"] = face.radius_m, face.rim_height_m + SHAFT_RADIUS_M
        row["radii_m"][: len(face.radii_m)] = face.radii_m
        row["heights_m"][: len(face.radii_m)] = face.heights_m + face.tool_radius_m
        row["face"], row["rim"] = (surfaces.get((p, role), -1) for role in ("face", "rim"))
        row["opened_by"], row["half_m"], row["ridge_m"] = -1, face.half_m, face.ridge_m
        row["is_deadened"] = any(point.touch == "dead" for point in placed.piece.all_hit_points().values())
        if swing is not None:
            row["inverse_inertia"], row["swing_rad_s"] = (
                1 / swing.inertia_kg_m2,
                2 * np.pi * swing.frequency_hz,
            )
            row["swing_damping_ratio"] = swing.damping_ratio
        for n, pedal in enumerate(station.pedals.values()):
            if pedal.piece == placed.name and pedal.pedal.lifts_piece:
                row["opened_by"] = n
    return rows


def _pedals(station: Station, pieces: list[Placed], surfaces: dict[tuple[int, str], int]) -> Array:
    rows, names = [], [placed.name for placed in pieces]
    for placed in station.pedals.values():
        p, pedal = names.index(placed.piece), placed.pedal
        points_m = [
            t.local_m for t in station.targets.values() if t.piece == placed.piece and t.touch == "pedal"
        ]
        at_m = points_m[0][:2] if points_m else (0, 0)
        linkage = (pedal.ratio, pedal.travel_m, pedal.spring_n_per_m)
        rows.append(
            (LIMBS.index(placed.limb), p, surfaces[p, "pedal"], placed.pose.position_m, at_m, *linkage)
        )
    return np.array(rows, PEDAL)


def _tuners(station: Station, pieces: list[Placed]) -> Array:
    names = [placed.name for placed in pieces]
    rows = [(LIMBS.index(t.limb), names.index(name), t.pose.position_m) for name, t in station.tuners.items()]
    return np.array(rows, TUNER)


def kit_at_rest(kit: KitModel, n_joints: int) -> KitState:
    n_tips = len(TIP_TOOLS)
    state = KitState(
        mounts=np.zeros(len(kit.pieces), MOUNT),
        holds=np.zeros(len(kit.pieces), HOLD),
        boards=np.zeros(len(kit.pedals), BOARD),
        probes=np.zeros(n_tips, PROBE),
        touches=np.zeros(len(LIMBS), CONTACT),
        tips=np.zeros(n_tips, TIP),
        jacobians=np.zeros((n_tips, n_joints)),
        mobilities=np.zeros((n_tips, n_joints)),
        inverse_mass=np.zeros((n_tips, n_tips)),
    )
    state.boards["height_m"] = kit.pedals["travel_m"]
    state.probes["tool"], state.touches["tool"] = TIP_TOOLS, range(len(LIMBS))
    state.probes["piece"] = state.touches["piece"] = state.tips["surface"] = -1
    return state
