"""Points, and what moves them without joining them to anything."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from busk.compose.drawing import NO_LINES, NO_TRIANGLES, in_space
from busk.compose.elements import Definition, Form
from busk.compose.flat import Flat
from busk.compose.kinds.banks import tuning
from busk.compose.kinds.links import check_solvable, definition_of, timed
from busk.compose.table import NotNegative, Positive, Table, Vector, statement
from busk.compose.things import Acting, Assembly, Body, Group, Member, Site, Thing, sites_of
from busk.core.errors import BuskError
from busk.core.nature import GRAVITY_M_S2
from busk.network.expression import Value, substitute
from busk.network.law import FOLLOW, PUSH
from busk.network.network import Driven, Figure, Fixed, Mass, Origin, Point

_FOLLOW = definition_of("hand", "position = goal\nposition[-1] = start", ("goal", "start"), timing="driver")
_PUSH = definition_of("force", "a.force = force_n", ("force_n",), ports=("a",))


def _site(flat: Flat, points: Sequence[Point], radius_m: Value, drawn_at_m: Sequence[Value] | None) -> Site:
    site = Site(points[0].origin.name, tuple(map(flat.network.add, points)), radius_m)
    if len(points) > 1:
        flat.axes |= {point: (axis, len(points)) for axis, point in enumerate(site.points)}
    flat.drawing.add(site, flat.now(radius_m), flat.shown(drawn_at_m))
    return site


def _alike(origin: Origin, **vectors: Sequence[Value]) -> list[tuple[Value, ...]]:
    """For each axis, each vector's coordinate. A plain 0 stands for any number of them."""
    count = max(map(len, vectors.values()))
    for key, vector in vectors.items():
        if len(vector) != count and tuple(vector) != (0.0,):
            raise BuskError(
                f"{origin} has {count} dimensions, but its {key} has {len(vector)}. Give {count}."
            )
    return list(zip(*(tuple(vector) * (count // len(vector)) for vector in vectors.values()), strict=True))


@statement()
def mass(
    flat: Flat,
    origin: Origin,
    *,
    mass_kg: Positive,
    position_m: Vector = (0.0,),
    velocity_m_s: Vector = (0.0,),
    damping_n_s_per_m: NotNegative = 0.0,
    radius_m: NotNegative = 0.0,
    drawn_at_m: Vector | None = None,
) -> Site:
    """A free mass, with as many dimensions as its position has. Its damping is the drag of the air."""
    written = {"mass": ("mass_kg", mass_kg), "damping": ("damping_n_s_per_m", damping_n_s_per_m)}
    origin = origin._replace(written=written)
    starts = _alike(origin, position_m=position_m, velocity_m_s=velocity_m_s)
    points = [
        Mass(origin, mass_kg, flat.fixed(x), flat.fixed(v), 0.0, 0.0, damping_n_s_per_m) for x, v in starts
    ]
    return _site(flat, points, radius_m, drawn_at_m)


@statement()
def ground(
    flat: Flat,
    origin: Origin,
    *,
    position_m: Vector = (0.0,),
    radius_m: NotNegative = 0.0,
    drawn_at_m: Vector | None = None,
) -> Site:
    """A point that never moves."""
    return _site(flat, [Fixed(origin, flat.fixed(x)) for x in position_m], radius_m, drawn_at_m)


@statement()
def oscillator(
    flat: Flat,
    origin: Origin,
    *,
    mass_kg: Positive,
    frequency_hz: Positive,
    decay_s: Positive | None = None,
    position_m: Vector = (0.0,),
    velocity_m_s: Vector = (0.0,),
    rest_m: Vector = (0.0,),
    radius_m: NotNegative = 0.0,
    drawn_at_m: Vector | None = None,
) -> Site:
    """A mass on a spring of its own, which rings at exactly this frequency and falls 60 dB in `decay_s`."""
    stiffness, damping = (mass_kg * each for each in tuning(flat, origin, frequency_hz, decay_s or np.inf))
    starts = _alike(origin, position_m=position_m, velocity_m_s=velocity_m_s, rest_m=rest_m)
    points = [
        Mass(origin, mass_kg, flat.fixed(x), flat.fixed(v), stiffness * rest, stiffness, damping)
        for x, v, rest in starts
    ]
    return _site(flat, points, radius_m, drawn_at_m)


@statement()
def group(
    flat: Flat,
    origin: Origin,
    *,
    mass_kg: Positive,
    positions_m: Table,
    velocities_m_s: Table | None = None,
    damping_n_s_per_m: NotNegative = 0.0,
    radius_m: NotNegative = 0.0,
) -> Group:
    """Many like masses, one for each position."""
    shape = len(positions_m), len(positions_m[0])
    velocities_m_s = velocities_m_s or ((0.0,) * shape[1],) * shape[0]
    if shape[1] > 3 or (len(velocities_m_s), len(velocities_m_s[0])) != shape:
        raise BuskError(f"{origin} needs one to three coordinates in each position, and as many velocities.")
    flat.network.check_room(origin, shape[0] * shape[1])
    origin, first = origin._replace(written={"mass": ("mass_kg", mass_kg)}), len(flat.network.points)
    flat.network.points += [
        Mass(origin, mass_kg, flat.fixed(x), flat.fixed(v), 0.0, 0.0, damping_n_s_per_m)
        for position, velocity in zip(positions_m, velocities_m_s, strict=True)
        for x, v in zip(position, velocity, strict=True)
    ]
    points = np.arange(first, len(flat.network.points)).reshape(shape)
    flat.axes |= {first + index: (index % shape[1], shape[1]) for index in range(points.size)}
    home_m = np.tile(flat.drawing.shift_m, (shape[0], 1))
    flat.network.figures.append(
        Figure(origin.name, in_space(points), home_m, NO_LINES, NO_TRIANGLES, flat.now(radius_m))
    )
    return Group(origin.name, points, radius_m)


@statement(reads_time=True)
def hand(
    flat: Flat,
    origin: Origin,
    *,
    position_m: Vector,
    radius_m: NotNegative = 0.0,
    drawn_at_m: Vector | None = None,
) -> Site:
    """A point that follows its position, whatever pushes it. Give it inputs, or a function of `time`."""
    site = _site(flat, [Driven(origin, flat.now(x)) for x in position_m], radius_m, drawn_at_m)
    for point, goal in zip(site.points, position_m, strict=True):
        arguments = {"goal": goal, "start": flat.now(goal)}
        flat.add_members(
            [Member(origin, _FOLLOW, Form((1,), timed=timed(arguments)), (point,), arguments, FOLLOW)]
        )
    return site


def drive(definition: Definition, flat: Flat, origin: Origin, /, **arguments: Value) -> Acting:
    """The statement of a user's driver."""
    site = _site(flat, [Driven(origin, flat.now(substitute([definition.start], arguments)[0]))], 0.0, None)
    members = [Member(origin, definition, Form((1,), timed=timed(arguments)), site.points, arguments)]
    check_solvable(definition, flat, origin, arguments)
    flat.add_members(members)
    return Acting(origin.name, members, site)


@statement(reads_time=True)
def force(flat: Flat, origin: Origin, point: Thing, *, force_n: Vector) -> Acting:
    """A force on a point. Give it inputs, or a function of `time`."""
    members = []
    for site in sites_of(point, origin):
        if len(site.points) != len(force_n):
            raise BuskError(
                f'{origin} has {len(force_n)} values in force_n, and "{site.name}" needs {len(site.points)}, '
                "one for each of its dimensions."
            )
        for coordinate, push in zip(site.points, force_n, strict=True):
            arguments = {"force_n": push}
            members.append(
                Member(origin, _PUSH, Form((1,), timed=timed(arguments)), (coordinate,), arguments, PUSH)
            )
    flat.add_members(members)
    return Acting(origin.name, members)


@statement(is_named=False)
def gravity(flat: Flat, origin: Origin, *things: Thing, acceleration_m_s2: Vector = (-GRAVITY_M_S2,)) -> None:
    """Weight for these things, or else for every mass in the model. One number acts along the last axis."""
    for thing in things:
        points = (
            thing.owns
            if isinstance(thing, Body | Assembly)
            else [point for site in sites_of(thing, origin) for point in site.points]
        )
        _weigh(flat, acceleration_m_s2, points)
    if not things:
        flat.at_end_of_part.append(partial(_weigh, flat, acceleration_m_s2))


def _weigh(flat: Flat, acceleration_m_s2: Sequence[Value], points: Sequence[int]) -> None:
    for index in points:
        if isinstance(point := flat.network.points[index], Mass):
            axis, dimensions = flat.axes.get(index, (0, 1))
            upright = [0.0, 0.0, *acceleration_m_s2][-dimensions:]
            flat.network.points[index] = point._replace(force_n=point.force_n + point.mass_kg * upright[axis])
