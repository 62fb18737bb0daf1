"""Whether the parts of a stored take fit together, as its writers count on. Each check raises ValueError.

A checksum shows only that a chunk is as it was written, and not that busk wrote it.
"""

from collections.abc import Iterator
from dataclasses import fields, is_dataclass

import numpy as np
from msgspec import Struct, structs

from busk.core.keyboard import LOWEST_PITCH, N_KEYS
from busk.core.units import HANDS, Array
from busk.engine.recording import Contact, Handling, Performance
from busk.network.network import Figure

_LARGEST = 1e9  # far past any time, place or force, and safe to square in single precision
_Row = tuple[int, ...]  # the shape of one frame's values


def check_numbers(tree: object) -> None:
    if isinstance(tree, float | int | np.ndarray):
        size = np.abs(tree).max(initial=0) if isinstance(tree, np.ndarray) else abs(tree)
        if not float(size) < _LARGEST:
            raise ValueError("it has numbers that are huge or not finite")
    elif not isinstance(tree, str | None):
        for branch in _branches(tree):
            check_numbers(branch)


def _branches(tree: object) -> list[object] | tuple[object, ...]:
    if isinstance(tree, Struct):
        return structs.astuple(tree)
    if is_dataclass(tree):
        return [getattr(tree, each.name) for each in fields(tree)]
    return list(tree.values()) if isinstance(tree, dict) else tree if isinstance(tree, list | tuple) else ()


def check_performance(performance: Performance) -> None:
    station, n_frames = performance.station, len(performance.time_s)
    for name, array, row in _tracks(performance):
        _check_shape(name, array, (n_frames, *row))
    bones = performance.bone_rotation.keys()
    if not {"pelvis", "head"} <= bones <= set(performance.skeleton.names):
        raise ValueError("its bones are not those of busk's figure")
    hands = performance.stick_angle_rad, performance.hand_opening, performance.hand_pinch
    has_sticks = all(each.keys() == set(HANDS) for each in hands)
    needed = performance.piano if station.piano else performance.strings if station.strung else has_sticks
    if (
        not needed
        or (performance.piano and not station.piano)
        or (performance.strings and not station.strung)
    ):
        raise ValueError(f"the motion of {station.name} is not for their instrument")
    for contact in performance.contacts:
        _check_contact(contact, performance)


def _tracks(performance: Performance) -> Iterator[tuple[str, Array, _Row]]:
    yield "time_s", performance.time_s, ()
    yield "root_position_m", performance.root_position_m, (3,)
    plain = "stick_angle_rad", "hand_opening", "hand_pinch", "pedal_height_m", "thumb_up_rad", "tuning"
    rows: dict[str, _Row] = {"bone_rotation": (4,), "swing_rad": (2,), **dict.fromkeys(plain, ())}
    for name, row in rows.items():
        yield from ((name, array, row) for array in getattr(performance, name).values())
    if n_joints := len(performance.joint_names):
        yield "angle_rad", performance.angle_rad, (n_joints,)
        yield "torque_n_m", performance.torque_n_m, (n_joints,)
    if piano := performance.piano:
        yield from ((name, getattr(piano, name), (N_KEYS,)) for name in ("keys", "hammers", "dampers"))
        yield "pedals", piano.pedals, (3,)
    if (strings := performance.strings) and performance.station.strung:
        n_courses = len(performance.station.strung_piece()[1].stringing().pitches)
        yield "held", strings.held.position_m, (3,)
        yield "held", strings.held.rotation, (4,)
        rows = {"frog_m": (3,), "bow_rad": (), "tuck": (), "lengths": (n_courses,), "waves_m_s": (n_courses,)}
        rows |= {} if strings.lowered is None else {"lowered": ()}
        yield from ((name, getattr(strings, name), row) for name, row in rows.items())


def _check_contact(contact: Contact, performance: Performance) -> None:
    station = performance.station
    _check_shape("local_m", contact.local_m, (3,))
    pitches = range(LOWEST_PITCH, LOWEST_PITCH + N_KEYS) if station.piano else range(128)
    n_courses = len(station.strung_piece()[1].stringing().pitches) if station.strung else 0
    is_on_a_string = contact.string is None or 0 <= contact.string.course < n_courses
    is_known = contact.piece in station.pieces and contact.pitch in pitches and 0 <= contact.finger <= 5
    if not (is_known and is_on_a_string):
        raise ValueError(f"{station.name} touches what is not in its scene")


def check_handling(handling: Handling) -> None:
    check_numbers([handling.time_s, handling.force_n, handling.tools_m, handling.shots_m])
    n_frames, figures = len(handling.time_s), [each.figure for each in handling.look.moving]
    _check_shape("time_s", handling.time_s, (max(n_frames, 1),))
    _check_shape("force_n", handling.force_n, (max(len(handling.force_n), 1), 3))
    for tool_m in handling.tools_m.values():
        _check_shape("tools_m", tool_m, (n_frames, 3))
    for figure, shots_m in zip(figures, handling.shots_m, strict=True):
        _check_shape("shots_m", shots_m, (n_frames, len(figure.home_m), 3))
        _check_figure(figure)


def _check_figure(figure: Figure) -> None:
    n_dots = len(figure.home_m)
    _check_shape("home_m", figure.home_m, (n_dots, 3))
    for dots, n_corners in (figure.lines, 2), (figure.triangles, 3):
        _check_shape(figure.name, dots, (len(dots), n_corners))
        if dots.size and not (dots.dtype.kind in "iu" and dots.min() >= 0 and dots.max() < n_dots):
            raise ValueError(f"{figure.name} joins dots that it does not have")


def _check_shape(name: str, array: Array, shape: _Row) -> None:
    if array.shape != shape:
        raise ValueError(f"its {name} has the shape {array.shape}, and not {shape}")
