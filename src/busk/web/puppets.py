"""A live instrument for the page: the GLB that an export would have, and each frame's way of moving it.

Nodes are either posed outright, or driven. A driven node's animation runs its key or pedal once through its
travel in one second, so the page needs only that share, and the linkages are worked out in one place.
"""

import time
from dataclasses import replace

import numpy as np

from busk.core.keyboard import (
    HEAD_X_M,
    IS_BLACK,
    N_KEYS,
    PIANO_PEDALS,
    PITCHES,
    WHITE_LENGTH_M,
    WHITE_WIDTH_M,
    key_name,
)
from busk.core.mesh import Mesh
from busk.core.shapes import box
from busk.core.units import HANDS, Array
from busk.engine.places import stick_poses
from busk.engine.recording import Performance, PianoMotion
from busk.export.gltf import encode_glb
from busk.export.stage.kit import kit_nodes, swung
from busk.export.stage.nodes import Node, Track
from busk.export.stage.player import player_nodes
from busk.instruments.handheld.base import Look, Moving
from busk.instruments.looks import piano_action
from busk.live.instruments.instrument import Instrument, Shot
from busk.network.figures import is_joined

SWEEP = np.linspace(0, 1, 9)
FOLLOWERS_S = 0.25  # fingers, wrung skin and eyes cost more than all the rest, and so are moved less often
_AWAY = np.zeros(7)  # a pose with no rotation hides its node


class Puppet:
    """Making one is slow. Its nodes are found by the numbers in their `posed` and `driven` extras."""

    def __init__(self, instrument: Instrument) -> None:
        self.instrument, self.revision, self._look = instrument, instrument.looks_revision, instrument.look
        self._followers: dict[str, Array] = {}
        self._followed_s = -np.inf
        shot = instrument.shot()
        roots = _handheld_nodes(self._look) if self._look else _seated_nodes(shot, instrument)
        nodes = {node.name: node for root in roots for node in root.walk()}
        self._rests_m = {name: node.pose.position_m for name, node in nodes.items()}
        self._posed = list(self._poses(shot))
        for number, name in enumerate(self._posed):
            nodes[name].extras["posed"] = number
        for number, names in enumerate(_drives(shot.performance)[0] if shot.performance else []):
            for name in set(names) & nodes.keys():
                nodes[name].extras["driven"] = number
        self.drawing = {
            "glb": np.frombuffer(encode_glb([Node("origin"), *roots], 1.0), np.uint8),
            "figures": [_figure(moving) for moving in (self._look.moving if self._look else [])],
            "position_m": instrument.edit.position_m,
            "reach": instrument.reach._asdict(),
        }

    @property
    def is_current(self) -> bool:
        return self.revision == self.instrument.looks_revision and self._look is self.instrument.look

    def frame(self) -> list[Array] | None:
        """The poses, the driven nodes' shares, and each figure's dots. None if the instrument has changed."""
        shot = self.instrument.shot()
        if not self.is_current:
            return None
        poses = self._poses(shot)
        shares = _drives(shot.performance)[1] if shot.performance else np.zeros(0)
        arrays = np.array([poses.get(name, _AWAY) for name in self._posed]), shares, *shot.dots_m
        return [np.nan_to_num(array).clip(-1e4, 1e4).astype(np.float32) for array in arrays]

    def _poses(self, shot: Shot) -> dict[str, Array]:
        """Each is a position and then a rotation."""
        poses = {}
        for tool in self._look.tools if self._look else []:
            pose = tool.pose(shot.columns)
            poses[f"tool_{tool.name}"] = np.append(
                shot.tools_m.get(tool.name, pose.position_m), pose.rotation
            )
        if performance := shot.performance:
            poses["tool"] = np.append(shot.tool.position_m, shot.tool.rotation) if shot.tool else _AWAY
            rotations = {f"body_{name}": swung(rad) for name, rad in performance.swing_rad.items()}
            rotations |= self._musician(performance) if performance.bone_rotation else {}
            places_m = self._rests_m | {"pelvis": performance.root_position_m[0]}
            poses |= {
                name: np.concatenate((places_m[name], turn[0]))
                for name, turn in rotations.items()
                if name in self._rests_m
            }
        return poses

    def _musician(self, performance: Performance) -> dict[str, Array]:
        if (now_s := time.monotonic()) > self._followed_s + FOLLOWERS_S:
            tracks = {node.name: node.tracks for node in player_nodes(performance)[0].walk()}
            self._followers = {
                name: own["rotation"].values for name, own in tracks.items() if "rotation" in own
            }
            self._followed_s = now_s
        hands = () if performance.piano else HANDS
        sticks = {f"stick_{hand}": stick_poses(performance, hand).rotation for hand in hands}
        return self._followers | performance.bone_rotation | sticks


def _handheld_nodes(look: Look) -> list[Node]:
    return [Node("still", meshes=look.still), *(Node(f"tool_{t.name}", meshes=t.meshes) for t in look.tools)]


def _seated_nodes(shot: Shot, instrument: Instrument) -> list[Node]:
    """Those marked `surface` are what a pointer can strike, along their z."""
    now = shot.performance
    assert now
    roots = [*kit_nodes(_swept(now), 0), Node("tool", meshes=instrument.tool)]
    nodes = {node.name: node for root in roots for node in root.walk()}
    for name, node in nodes.items():
        node.extras = {"surface": True} if name.startswith("body_") else {}
    if piano := now.station.piano:
        roots.append(Node("key_tops", piano.pose, _key_tops(), extras={"surface": True, "is_hidden": True}))
        lift = nodes["damper_tray"].tracks.pop("translation")  # all rise together in the sweep, but not live
        for damper in nodes["damper_tray"].children:
            damper.tracks["translation"] = Track(lift.time_s, damper.pose.position_m + lift.values)
    return roots + (player_nodes(now) if now.bone_rotation else [])


def _key_tops() -> list[Mesh]:
    """The white keys are one board, or a pointer would fall into the cracks between them."""
    black = [mesh for index in np.flatnonzero(IS_BLACK).tolist() for mesh in piano_action.key(index)]
    size_m = np.ptp(HEAD_X_M) + WHITE_WIDTH_M, WHITE_LENGTH_M, 0.002
    return [box((0, WHITE_LENGTH_M / 2, -0.001), size_m, black[0].material), *black]


def _swept(now: Performance) -> Performance:
    station, keys = now.station, np.tile(SWEEP[:, None], N_KEYS)
    return replace(
        now,
        time_s=SWEEP,
        contacts=[],
        swing_rad={},
        pedal_height_m={name: (1 - SWEEP) * each.pedal.travel_m for name, each in station.pedals.items()},
        tuning=dict.fromkeys(station.tuners, SWEEP),
        piano=now.piano and PianoMotion(keys=keys, hammers=keys, dampers=keys, pedals=keys[:, :3]),
    )


_PIANO_NODES = [
    *((key_name(pitch),) for pitch in PITCHES.tolist()),
    *((f"{part}_{pitch}",) for part in ("hammer", "damper") for pitch in PITCHES),
    *((f"pedal_{name}",) for name in PIANO_PEDALS),
]


def _drives(now: Performance) -> tuple[list[tuple[str, ...]], Array]:
    """The nodes that each share drives, and the shares."""
    if piano := now.piano:
        return list(_PIANO_NODES), np.hstack([piano.keys, piano.hammers, piano.dampers, piano.pedals])[0]
    drives: dict[tuple[str, ...], float] = {
        (f"board_{name}",): share[0] for name, share in now.tuning.items()
    }
    for name, placed in now.station.pedals.items():
        lifted = [f"body_{placed.piece}"] * placed.pedal.lifts_piece
        names = f"board_{name}", f"strap_{name}", f"beater_{name}", *lifted
        drives[names] = 1 - now.pedal_height_m[name][0] / placed.pedal.travel_m
    return list(drives), np.array(list(drives.values()))


def _figure(moving: Moving) -> dict[str, object]:
    figure = moving.figure
    lines, triangles = np.reshape(figure.lines, (-1, 2)).astype(int), np.ravel(figure.triangles).astype(int)
    return {
        "material": moving.material,
        "radius_m": moving.radius_m,
        "lines": lines[~np.isin(lines, triangles).all(axis=1)],
        "triangles": triangles,
        "balls": np.flatnonzero(~is_joined(figure)),
    }
