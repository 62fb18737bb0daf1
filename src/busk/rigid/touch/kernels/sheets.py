"""Sheets: a square grid of masses, each linked to its four neighbours and moving along z, with its edge held.

A place on one is read and pushed with the same quadratic B-spline weights. With bilinear ones a dent would
have a sharp tip, and the hand would feel the grid go by.
"""

import math

import numpy as np

from busk.body.kernels.records import Record
from busk.body.kernels.vectors import along, clip, dot, minus, put, quat, unrotate, vec
from busk.core.jit import entry_kernel, kernel, vector_kernel
from busk.core.kernels.addresses import array_at, bind
from busk.core.units import TICK_S, Array, Vector
from busk.rigid.touch.kernels.nearest import bearing
from busk.rigid.touch.kernels.records import MOST_PROBES, N_CONTACTS, PACKAGES, record
from busk.rigid.touch.kernels.space import direction, doubled, into, length, times

SUBSTEPS = 4
STEP_S = TICK_S / SUBSTEPS
STILL_M_S = 1e-7
MOST_LOADS = 64

LOAD = record(
    ("x_m", "f8"),
    ("y_m", "f8"),
    ("force_n", "f8"),  # along z
    ("stiffness_n_per_m", "f8"),  # of a spring that adds to that, which only pushes
    ("side", "f8"),  # 1 if the spring is above
    ("end_m", "f8"),  # the height at which it is slack
)

WEB = record(
    ("slot", "i8"),
    ("part", "i8"),
    ("position_m", "f8", 3),  # in its solid
    ("rotation", "f8", 4),
    ("half_m", "f8", 2),
    ("n_across", "i8"),
    ("link_n_per_m", "f8", 2),  # along x and y
    ("mass_kg", "f8"),  # of each point
    ("kept", "f8"),  # of its speed, in each substep
    ("creep_s", "f8"),  # a link's damping over its stiffness
    ("plasticity", "f8"),
    ("grid", "i8"),  # the address of four squares: heights, speeds, heights at rest, and scratch
    ("is_moving", "?"),
    ("sides", "f8", MOST_PROBES),  # 1 for a probe that is above it, and -1 below,
    ("side_epochs", "i8", MOST_PROBES),  # and the last epoch for which that holds
)


@entry_kernel(*PACKAGES)
def bind_sheet_query(parcel: int, arguments: tuple[Array, Array]) -> int:
    return bind(_answer, parcel, arguments)  # type: ignore[no-any-return]


@entry_kernel(*PACKAGES)
def bind_sheets(parcel: int, arguments: tuple[Array, Array, Array]) -> int:
    return bind(_dent, parcel, arguments)  # type: ignore[no-any-return]


@kernel
def _answer(_: int, queries: Array, like_web: Array) -> None:
    """A sheet can spring past a probe in one tick, so each probe's side is remembered and not worked out."""
    query = queries[0]
    web, (x_m, y_m, z_m) = array_at(query.data, 1, like_web)[0], vec(query.point_m)
    rim_m = (clip(x_m, -web.half_m[0], web.half_m[0]), clip(y_m, -web.half_m[1], web.half_m[1]), 0.0)
    height_m, slope_x, slope_y = _surface(web, rim_m[0], rim_m[1])
    is_beside = rim_m[0] != x_m or rim_m[1] != y_m
    side = math.copysign(1.0, z_m - height_m)
    if query.probe >= 0:
        if is_beside or web.side_epochs[query.probe] < query.epoch:
            web.sides[query.probe] = side
        side, web.side_epochs[query.probe] = web.sides[query.probe], query.epoch + 1
    if is_beside:
        away_m = minus((x_m, y_m, z_m - height_m), rim_m)
        query.distance_m = length(away_m)
        put(query.normal, direction(away_m))
    else:
        tilt = -1.0 * query.is_alone  # a tool would rattle between the slopes of its corners' own dents
        put(query.normal, times(side, direction((tilt * slope_x, tilt * slope_y, 1.0))))
        query.distance_m = (z_m - height_m) * query.normal[2]


@kernel
def _spline(web: Record, at_m: float, axis: int) -> tuple[int, Vector, Vector]:
    """The first of three points along an axis, their weights, and the weights of the slope."""
    per_m = (web.n_across - 1) / (2 * web.half_m[axis])
    at = clip((at_m + web.half_m[axis]) * per_m, 0.5, web.n_across - 1.500001)
    middle = int(at + 0.5)
    t = at - middle
    weights = ((0.5 - t) * (0.5 - t) / 2, 0.75 - t * t, (0.5 + t) * (0.5 + t) / 2)
    return middle - 1, weights, times(per_m, (t - 0.5, -2 * t, t + 0.5))


@kernel
def _surface(web: Record, x_m: float, y_m: float) -> Vector:
    """Its height, and its slopes along x and y."""
    n = web.n_across
    heights_m, found = array_at(web.grid, n * n, np.float64), (0.0, 0.0, 0.0)
    (column, wx, dx), (row, wy, dy) = _spline(web, x_m, 0), _spline(web, y_m, 1)
    for j in range(3):
        for i in range(3):
            found = along(
                found, heights_m[(row + j) * n + column + i], (wx[i] * wy[j], dx[i] * wy[j], wx[i] * dy[j])
            )
    return found


@kernel
def _dent(tick: int, worlds: Array, like_web: Array, loads: Array) -> None:
    world, settings = worlds[0], worlds[0].settings
    for address in array_at(settings.sheets, settings.n_sheets, np.int64):
        web = array_at(address, 1, like_web)[0]
        n_loads = _weights(world, web, loads, _presses(world, web, loads))
        if web.is_moving or n_loads:
            for _ in range(SUBSTEPS):
                web.is_moving = _move(web) > STILL_M_S or n_loads > 0
                for n in range(n_loads):
                    _load(web, loads[n])


@kernel
def _presses(world: Record, web: Record, loads: Array) -> int:
    """The hand's spring goes on acting between ticks, as the sheet gives way under it."""
    for n in range(world.proxy.n_touching):
        touch = world.touching[n]
        if touch.slot == web.slot and touch.part == web.part:
            n_loads = _press_with_corners(world, web, loads, touch) if world.proxy.tool else 0
            if not n_loads:
                _press(world, web, loads[0], touch, vec(touch.place_m), 0.0, 1.0)
            return max(n_loads, 1)
    return 0


@kernel
def _press_with_corners(world: Record, web: Record, loads: Array, touch: Record) -> int:
    n_loads, total = 0, 0.0
    for probe in range(world.settings.n_probes):
        total += bearing(world.feelers[probe], web.slot)
    for probe in range(world.settings.n_probes):
        feeler = world.feelers[probe]
        share, place_m = bearing(feeler, web.slot), along(vec(world.proxy.position_m), 1.0, vec(feeler.arm_m))
        if share > 0:
            _press(world, web, loads[n_loads], touch, place_m, feeler.gap_m, share / total)
            n_loads += 1
    return n_loads


@kernel
def _press(
    world: Record, web: Record, load: Record, touch: Record, place_m: Vector, gap_m: float, share: float
) -> None:
    pose = world.bodies[web.slot].after
    load.x_m, load.y_m, _ = into(web, into(pose, place_m))
    _, _, upward = unrotate(quat(web.rotation), unrotate(quat(pose.rotation), vec(touch.normal)))
    load.force_n, load.side = 0.0, math.copysign(1.0, upward)
    load.stiffness_n_per_m = share * touch.load_n / touch.depth_m
    load.end_m = _surface(web, load.x_m, load.y_m)[0] - (touch.depth_m - gap_m) * upward


@kernel
def _weights(world: Record, web: Record, loads: Array, n_loads: int) -> int:
    """Add those of the solids that pressed on it in the last step."""
    settings, told = world.settings, world.told[web.slot]
    for n in range(settings.first_contact, settings.n_contacts):
        contact, load = world.contacts[n % N_CONTACTS], loads[n_loads]
        sign = (contact.slots[1] == web.slot) * 1.0 - (contact.slots[0] == web.slot)
        if sign and n_loads < MOST_LOADS - 1:
            load.x_m, load.y_m, _ = into(web, into(told, doubled(contact.place_m)))
            _, _, upward = unrotate(
                quat(web.rotation), unrotate(quat(told.rotation), doubled(contact.normal))
            )
            load.force_n, load.stiffness_n_per_m = sign * upward * contact.impulse_n_s / settings.step_s, 0.0
            n_loads += abs(load.x_m) <= web.half_m[0] and abs(load.y_m) <= web.half_m[1]
    return n_loads


@vector_kernel
def _move(web: Record) -> float:
    """One substep. Returns a measure of how much moves."""
    n, moving_m_s = web.n_across, 0.0
    grid = array_at(web.grid, 4 * n * n, np.float64)
    heights, speeds, rests, strains = grid[: n * n], grid[n * n :], grid[2 * n * n :], grid[3 * n * n :]
    gain_x, gain_y = web.link_n_per_m[0] * STEP_S / web.mass_kg, web.link_n_per_m[1] * STEP_S / web.mass_kg
    creep_s, plasticity, kept = web.creep_s, web.plasticity, web.kept
    for i in range(n * n):
        rests[i] = plasticity * heights[i] if abs(plasticity * heights[i]) > abs(rests[i]) else rests[i]
        strains[i] = heights[i] - rests[i] + creep_s * speeds[i]
    for row in range(n, n * n - n, n):
        below, line, above = strains[row - n + 1 :], strains[row:], strains[row + n + 1 :]
        height, speed = heights[row + 1 :], speeds[row + 1 :]
        for i in range(n - 2):
            twice = 2 * line[i + 1]
            pull = gain_x * (line[i] + line[i + 2] - twice) + gain_y * (below[i] + above[i] - twice)
            speed[i] = kept * speed[i] + pull
            height[i] += STEP_S * speed[i]
            moving_m_s += abs(speed[i]) + abs(pull)
    return moving_m_s


@kernel
def _load(web: Record, load: Record) -> None:
    """As if it had been part of the last move. The spring is implicit, so it may be of any stiffness."""
    n, give_m_per_n, force_n = web.n_across, STEP_S * STEP_S / web.mass_kg, load.force_n
    grid = array_at(web.grid, 2 * n * n, np.float64)
    (column, wx, _), (row, wy, _) = _spline(web, load.x_m, 0), _spline(web, load.y_m, 1)
    if load.stiffness_n_per_m:
        squeeze_m = max(load.side * (_surface(web, load.x_m, load.y_m)[0] - load.end_m), 0.0)
        force_n -= (
            load.side * squeeze_m / (1 / load.stiffness_n_per_m + give_m_per_n * dot(wx, wx) * dot(wy, wy))
        )
    for j in range(max(row, 1), min(row + 3, n - 1)):
        for i in range(max(column, 1), min(column + 3, n - 1)):
            moved_m = force_n * give_m_per_n * wx[i - column] * wy[j - row]
            grid[j * n + i] += moved_m
            grid[(n + j) * n + i] += moved_m / STEP_S
