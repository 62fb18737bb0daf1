"""Textures: relief that is too fine for the proxy to climb, and acts on the force alone.

Its height adds to the depth, its slope pushes the hand sideways, and some of each climb is lost to friction.
Each crest that is passed is a micro-collision.
"""

import math

import numpy as np

from busk.body.kernels.records import Record
from busk.body.kernels.vectors import along, clip, minus, quat, rotate, unrotate, vec
from busk.core.jit import entry_kernel, kernel
from busk.core.kernels.addresses import array_at, bind
from busk.core.kernels.bus import GRAIN, ROUGHNESS, Bus, post
from busk.core.units import TICK_S, Array, Vector
from busk.rigid.touch.kernels.forces import feel
from busk.rigid.touch.kernels.pushes import push
from busk.rigid.touch.kernels.records import (
    BOX,
    HEIGHTS,
    IMPULSES,
    NOISE_3D,
    PACKAGES,
    SHEET,
    SMOOTH,
    STATISTICS,
    record,
)
from busk.rigid.touch.kernels.space import TINY, ZERO, across, into, length, scatter, times

PLOUGHING = 0.5  # of the slope, the friction that it adds; an estimate
STEEPEST = 1.0
CRAWL_M_S = 1e-4
WINDOW_TICKS = 20  # of statistics

# The stroke over the solid that is pressed hardest.
STROKE = record(
    ("slot", "i8"),
    ("tick", "i8"),
    ("height_m", "f8"),
    ("climb_n", "f8"),  # the greatest sideways force since the last trough,
    ("climb_slope", "f8"),  # and the slope there
    ("n_ticks", "i8"),  # and sums over them:
    ("n_grains", "i8"),
    ("square_n2", "f8"),
    ("travel_m", "f8"),
)


@entry_kernel(*PACKAGES)
def bind_textures(parcel: int, arguments: tuple[Bus, Array, Array]) -> int:
    return bind(_stroke, parcel, arguments)  # type: ignore[no-any-return]


@kernel
def _stroke(tick: int, bus: Bus, worlds: Array, strokes: Array) -> None:
    world, hand, is_first = worlds[0], bus.hand[0], True
    proxy = world.proxy
    proxy.ploughing, at_m = 0.0, vec(proxy.position_m)
    for n in range(proxy.n_touching):
        touch = world.touching[n]
        texture, place_m = world.textures[touch.slot], vec(touch.place_m)
        if texture.kind == SMOOTH:
            continue
        height_m, slope = _relief(world, touch)
        # Under a heavy load the bumps would be a stiffer spring than the device can render.
        bend_per_m = 4 * math.pi**2 * texture.relief_m / (texture.grain_m * texture.grain_m)
        slope = times(min(hand.most_n_per_m / (touch.load_n * bend_per_m + TINY), 1.0), slope)
        force_n = times(-touch.load_n, slope)
        force_n = along(
            force_n, touch.load_n * height_m / max(touch.depth_m, texture.relief_m), vec(touch.normal)
        )
        feel(hand, force_n, place_m if proxy.tool else at_m, at_m)
        push(world, touch.slot, times(-touch.passed, force_n), place_m)
        if is_first:
            proxy.ploughing, is_first = PLOUGHING * length(slope), False
            _count_grains(bus, tick, strokes[0], touch, texture.reports, height_m, length(slope))


@kernel
def _count_grains(
    bus: Bus, tick: int, stroke: Record, touch: Record, reports: int, height_m: float, slope: float
) -> None:
    place_m, force_n = vec(touch.place_m), touch.load_n * slope
    if stroke.slot != touch.slot or stroke.tick != tick - 1:
        stroke.slot, stroke.height_m, stroke.climb_n = touch.slot, height_m, 0.0
        _clear(stroke)
    if touch.slip_m_s > CRAWL_M_S:
        if height_m > stroke.height_m and force_n > stroke.climb_n:
            stroke.climb_n, stroke.climb_slope = force_n, slope
        elif height_m < stroke.height_m and stroke.climb_n > 0:
            touch.blow_m_s = max(touch.blow_m_s, touch.slip_m_s * stroke.climb_slope)
            if reports == IMPULSES:
                measures = (touch.slip_m_s, math.atan(stroke.climb_slope), stroke.climb_n, 0.0)
                post(bus, tick, GRAIN, touch.slot, 0, place_m, measures)
            stroke.climb_n = 0.0
            stroke.n_grains += 1
        stroke.square_n2 += force_n * force_n
        stroke.travel_m += touch.slip_m_s * TICK_S
    stroke.tick, stroke.height_m = tick, height_m
    stroke.n_ticks += 1
    if stroke.n_ticks == WINDOW_TICKS:
        window_s, force_n = WINDOW_TICKS * TICK_S, math.sqrt(stroke.square_n2 / WINDOW_TICKS)
        if reports == STATISTICS:
            measures = (stroke.travel_m / window_s, 0.0, force_n, stroke.n_grains / window_s)
            post(bus, tick, ROUGHNESS, touch.slot, 0, place_m, measures)
        _clear(stroke)


@kernel
def _clear(stroke: Record) -> None:
    stroke.n_ticks, stroke.n_grains, stroke.square_n2, stroke.travel_m = 0, 0, 0.0, 0.0


@kernel
def _relief(world: Record, touch: Record) -> tuple[float, Vector]:
    """The height, and the slope along the surface in the world."""
    solid, texture, pose = (
        world.solids[touch.slot],
        world.textures[touch.slot],
        world.bodies[touch.slot].after,
    )
    part = array_at(solid.parts, solid.n_parts, world.like_part)[touch.part]
    frame = world.like_part[0] if texture.kind == NOISE_3D else part  # that runs on from part to part
    at_m = into(frame, into(pose, vec(touch.place_m)))
    x, y, z = unrotate(quat(part.rotation), unrotate(quat(pose.rotation), vec(touch.normal)))
    face = 2 if abs(z) >= max(abs(x), abs(y)) else 0 if abs(x) >= abs(y) else 1
    step_m, slope = texture.grain_m / 32, ZERO
    for way in ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)):
        rise_m = _height_m(texture, part, face, along(at_m, step_m, way))
        rise_m -= _height_m(texture, part, face, along(at_m, -step_m, way))
        slope = along(slope, rise_m / (2 * step_m), way)
    slope = across(rotate(quat(pose.rotation), rotate(quat(frame.rotation), slope)), vec(touch.normal))
    return _height_m(texture, part, face, at_m), times(STEEPEST / max(length(slope), STEEPEST), slope)


@kernel
def _height_m(texture: Record, part: Record, face: int, at_m: Vector) -> float:
    first, second = 1 if face == 0 else 0, 1 if face == 2 else 2  # the axes of that face
    if texture.kind != HEIGHTS:
        flat_m = at_m if texture.kind == NOISE_3D else (at_m[first], at_m[second], 0.0)
        return float(texture.relief_m * _noise(texture, times(2 / texture.grain_m, flat_m)))
    if part.kind == BOX or part.kind == SHEET:
        right, up = at_m[first] / part.half_m[first], at_m[second] / part.half_m[second]
    else:
        right = math.atan2(at_m[1], at_m[0]) / math.pi
        up = 2 / math.pi * math.atan2(at_m[2], math.hypot(at_m[0], at_m[1]))
    return float(texture.relief_m * _pixel(texture, (1 + right) / 2, (1 - up) / 2))


@kernel
def _pixel(texture: Record, right: float, down: float) -> float:
    """From -1 to 1, between the four nearest."""
    n_columns, n_rows, total = texture.n_columns, texture.n_rows, 0.0
    pixels = array_at(texture.heights, n_columns * n_rows, np.uint8)
    x, y = clip(right * n_columns - 0.5, 0.0, n_columns - 1.0), clip(down * n_rows - 0.5, 0.0, n_rows - 1.0)
    for row in range(int(y), min(int(y) + 2, n_rows)):
        for column in range(int(x), min(int(x) + 2, n_columns)):
            total += (1 - abs(x - column)) * (1 - abs(y - row)) * pixels[row * n_columns + column]
    return total / 127.5 - 1


@kernel
def _noise(texture: Record, at: Vector) -> float:
    """Value noise: a seeded height at each whole number, eased between. Each octave is half the size."""
    total, weight = 0.0, 1.0
    for octave in range(texture.n_octaves):
        x, y, z = math.floor(at[0]), math.floor(at[1]), math.floor(at[2])
        u, v, w = minus(at, (1.0 * x, 1.0 * y, 1.0 * z))
        for corner in range(8):
            i, j, k = corner & 1, corner >> 1 & 1, corner >> 2
            key = (
                (x + i) * 73_856_093
                + (y + j) * 19_349_663
                + (z + k) * 83_492_791
                + (texture.seed << 36)
                + (octave << 32)
            )
            total += weight * _eased(u, i) * _eased(v, j) * _eased(w, k) * scatter(key)
        at, weight = times(2.0, at), weight / 2
    return total / (2 - 2 * weight)


@kernel
def _eased(t: float, end: int) -> float:
    rise = t * t * (3 - 2 * t)
    return rise if end else 1 - rise
