"""Reading a gesture's curves."""

from busk.body.kernels.records import Record
from busk.body.kernels.vectors import aim_axes, along, put
from busk.core.gesture import FLICK, PITCH, YAW, X, Y, Z
from busk.core.jit import kernel
from busk.core.units import Array, Vector


@kernel
def seek(paths: Array, cursor: int, time_s: float) -> int:
    while paths[cursor + 1].start_s <= time_s:
        cursor += 1
    return cursor


@kernel
def value(piece: Record, channel: int, time_s: float) -> float:
    t, c = time_s - piece.start_s, piece.coefficients
    return float(c[0, channel] + t * (c[1, channel] + t * (c[2, channel] + t * c[3, channel])))


@kernel
def slope(piece: Record, channel: int, time_s: float) -> float:
    t, c = time_s - piece.start_s, piece.coefficients
    return float(c[1, channel] + t * (2 * c[2, channel] + 3 * t * c[3, channel]))


@kernel
def position(piece: Record, time_s: float) -> Vector:
    return (value(piece, X, time_s), value(piece, Y, time_s), value(piece, Z, time_s))


@kernel
def tip_goal(piece: Record, reach_m: float, time_s: float) -> Vector:
    pitch_rad = value(piece, PITCH, time_s) + value(piece, FLICK, time_s)
    return along(position(piece, time_s), reach_m, aim_axes(value(piece, YAW, time_s), pitch_rad)[0])


@kernel
def place_root(piece: Record, time_s: float, root: Record) -> None:
    half_turn = aim_axes(value(piece, YAW, time_s) / 2, 0.0)[1]
    put(root.rotation, (0.0, 0.0, half_turn[1], half_turn[0]))
    put(root.position_m, position(piece, time_s))
    put(root.velocity_m_s, (slope(piece, X, time_s), slope(piece, Y, time_s), slope(piece, Z, time_s)))
    root.spin_rad_s[2] = slope(piece, YAW, time_s)
