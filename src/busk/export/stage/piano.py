"""A piano with its bench and rug. Its keys, hammers and dampers are bones, to save draw calls."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, lru_cache

import numpy as np
from numpy.typing import ArrayLike

from busk.core import keyboard
from busk.core.keyboard import LOWEST_PITCH, N_KEYS, PIANO_PEDALS, PITCHES, key_name
from busk.core.mesh import Mesh, merge
from busk.core.pose import Pose, X, Z, turn
from busk.core.units import Array
from busk.engine.recording import Performance, PianoMotion
from busk.export.stage.nodes import Node, Skin, Track, thinned
from busk.instruments.looks import piano_action as action
from busk.instruments.looks import piano_case
from busk.instruments.looks.piano_harp import harp
from busk.instruments.piano import Piano
from busk.physics.piano.kernels.action import BLOW_M
from busk.physics.piano.scale import HAS_DAMPER
from busk.scene.scene import Pianist
from busk.scene.station import Placed

TARGET_IN_M = 0.012  # from a key's own front
# As shares of each one's travel.
KEY_TOLERANCE, HAMMER_TOLERANCE, DAMPER_TOLERANCE, PEDAL_TOLERANCE = 0.04, 0.15, 0.15, 0.03
GRAIN = 0.005  # a smaller change is no motion
PRESSES_VERSION = 1


def piano_nodes(performance: Performance, placed: Placed, sunk_m: float) -> list[Node]:
    station, piano = performance.station, placed.piece
    assert isinstance(piano, Piano)
    assert isinstance(station.player, Pianist)
    time_s, motion = performance.time_s, performance.piano or _at_rest(len(performance.time_s))
    _, ahead_m, height_m = station.pose.inverse().point(placed.pose.position_m)
    keys, hammers, tray = _keys(performance, motion), _hammers(time_s, motion), _dampers(time_s, motion)
    body = Node(f"piece_{placed.name}", placed.pose, list(case_meshes(round(float(height_m), 9), piano.lid)))
    body.children = [keys, hammers, tray, *_pedals(time_s, motion, height_m)]
    bench = Node("bench", station.pose, piano_case.bench(station.player.seat_height_m))
    skins = [
        _skinned("keys", keys, action.key),
        _skinned("hammers", hammers, action.hammer),
        _skinned("dampers", tray, action.damper),
    ]
    skins[0].extras = {"version": PRESSES_VERSION, "presses": _presses(performance, motion)}
    rug = Node("rug", placed.heading @ Pose(-(height_m + sunk_m) * Z), piano_case.rug(ahead_m))
    return [Node("kit", children=[body, bench]), *skins, rug]


@lru_cache(maxsize=4)  # the app stages one piano again for every span
def case_meshes(height_m: float, lid: float | None) -> list[Mesh]:
    return piano_case.case(height_m, lid) + harp()


def _at_rest(n_frames: int) -> PianoMotion:
    still = np.zeros((n_frames, N_KEYS), np.float32)
    return PianoMotion(keys=still, hammers=still, dampers=still, pedals=still[:, : len(PIANO_PEDALS)])


def _keys(performance: Performance, motion: PianoMotion) -> Node:
    strikes_s: list[list[float]] = [[] for _ in PITCHES]
    for contact in performance.contacts:
        if contact.pitch >= LOWEST_PITCH:
            strikes_s[contact.pitch - LOWEST_PITCH].append(contact.time_s)
    tops_m = np.column_stack([keyboard.HEAD_X_M, keyboard.FRONT_Y_M + TARGET_IN_M, keyboard.TOP_Z_M])
    frame = Node("key_frame")
    for index, (pitch, pin_m) in enumerate(zip(PITCHES.tolist(), action.KEY_PINS_M, strict=True)):
        time_s, depth = _sparse(performance.time_s, motion.keys[:, index], KEY_TOLERANCE, strikes_s[index])
        target = Node(f"target_{key_name(pitch)}", Pose(tops_m[index] - pin_m))
        rocking = Track(time_s, turn(X, depth * keyboard.DIP_M / keyboard.LEVER_M))
        frame.children.append(Node(key_name(pitch), Pose(pin_m), [], [target], {"rotation": rocking}))
    return frame


def _hammers(time_s: Array, motion: PianoMotion) -> Node:
    rail = Node("hammer_rail")
    for index, pitch in enumerate(PITCHES):
        keys_s, height = _sparse(time_s, motion.hammers[:, index], HAMMER_TOLERANCE)
        swing = Track(keys_s, turn(X, height * BLOW_M / action.SHANK_M))
        rail.children.append(
            Node(f"hammer_{pitch}", Pose(action.HAMMER_PINS_M[index]), tracks={"rotation": swing})
        )
    return rail


def _dampers(time_s: Array, motion: PianoMotion) -> Node:
    """The tray has the motion that all share, so the sustain pedal costs one track."""

    def lifted(name: str, rest_m: Array, lift: Array) -> Node:
        keys_s, lift = _sparse(time_s, lift, DAMPER_TOLERANCE)
        rising = Track(keys_s, rest_m + np.outer(lift, action.DAMPER_LIFT_M * Z))
        return Node(name, Pose(rest_m), tracks={"translation": rising})

    shared = motion.dampers[:, : HAS_DAMPER.sum()].min(axis=1)
    tray = lifted("damper_tray", np.zeros(3), shared)
    tray.children = [
        lifted(f"damper_{PITCHES[index]}", action.DAMPERS_M[index], motion.dampers[:, index] - shared)
        for index in np.flatnonzero(HAS_DAMPER)
    ]
    return tray


def _pedals(time_s: Array, motion: PianoMotion, height_m: float) -> list[Node]:
    nodes, meshes = [], piano_case.pedal()
    travel_rad = keyboard.PEDAL_TRAVEL_M / (piano_case.PEDAL_PIVOT_Y_M - keyboard.PEDAL_Y_M)
    for index, name in enumerate(PIANO_PEDALS):
        keys_s, depth = _sparse(time_s, motion.pedals[:, index], PEDAL_TOLERANCE)
        pivot, rocking = (
            Pose(piano_case.pedal_pivot_m(index, height_m)),
            Track(keys_s, turn(X, depth * travel_rad)),
        )
        nodes.append(Node(f"pedal_{name}", pivot, meshes, tracks={"rotation": rocking}))
    return nodes


def _skinned(name: str, root: Node, part: Callable[[int], list[Mesh]]) -> Node:
    """Part n follows bone n + 1 alone. glTF wants the bones' common root first."""
    meshes = list(_bound(part, len(root.children)))
    bones = [root, *root.children]
    return Node(name, meshes=meshes, skin=Skin(bones, np.array([bone.pose.position_m for bone in bones])))


@cache
def _bound(part: Callable[[int], list[Mesh]], count: int) -> list[Mesh]:
    return [
        replace(
            mesh,
            bones=np.full((len(mesh.normals), 4), index + 1),
            weights=np.tile([1.0, 0, 0, 0], (len(mesh.normals), 1)),
        )
        for index in range(count)
        for mesh in merge(part(index))
    ]


def _sparse(time_s: Array, share: Array, tolerance: float, exact_s: ArrayLike = ()) -> tuple[Array, Array]:
    """Few keys, among which are the frames where it leaves or reaches its rest, and those at `exact_s`."""
    share = np.rint(np.clip(share, 0, 1) / GRAIN) * GRAIN
    steps = np.flatnonzero(np.diff(share))
    moving = np.unique(np.concatenate([[0, len(share) - 1], steps, steps + 1]))
    kept_s, _ = thinned(time_s[moving], share[moving], tolerance)
    wanted = np.searchsorted(time_s, np.append(kept_s, exact_s)).clip(max=len(share) - 1)
    kept = np.union1d(wanted, moving[share[moving] == 0])
    return time_s[kept], share[kept].astype(float)


def _presses(performance: Performance, motion: PianoMotion) -> list[list[float | str]]:
    """For each strike: when, when its key next rose or struck again, the pitch, and the finger."""
    time_s, presses = performance.time_s, []
    rises_s = [
        np.append(time_s[1:][np.diff((depth > 0.5).astype(int)) < 0], time_s[-1]) for depth in motion.keys.T
    ]
    next_s = np.full(N_KEYS, time_s[-1])
    for contact in sorted(performance.contacts, key=lambda contact: -contact.time_s):
        if contact.finger:
            index, start_s = contact.pitch - LOWEST_PITCH, float(contact.time_s)
            stop_s = min(next_s[index], rises_s[index][np.searchsorted(rises_s[index][:-1], start_s)])
            next_s[index] = start_s
            row: list[float | str] = [round(start_s, 3), round(float(stop_s), 3), int(contact.pitch)]
            presses.append([*row, f"{contact.limb}{contact.finger}"])
    return presses[::-1]
