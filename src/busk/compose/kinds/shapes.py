"""Elements that have a shape: a wall, and a drawn curve."""

import math
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

from busk.compose.elements import PLANE, Definition, Form
from busk.compose.flat import Flat
from busk.compose.kinds.laws import HERTZ
from busk.compose.kinds.links import GAP, definition_of, join, timed
from busk.compose.table import Exponent, NotNegative, Number, Numbers, Vector, statement
from busk.compose.things import Acting, Member, Thing, sites_of
from busk.core.errors import BuskError
from busk.network.expression import Value, apply
from busk.network.network import Origin

_CURVE_KEYS = {"distance": ("distances_m", "forces_n"), "speed": ("speeds_m_s", "drags_n")}
MOST_CURVE_POINTS = 200


@statement(reads_time=True)
def wall(
    flat: Flat,
    origin: Origin,
    point: Thing,
    *,
    stiffness: NotNegative,
    position_m: Vector = (0.0,),
    normal: Vector = (1.0,),
    exponent: Exponent = 1.5,
    loss_s_per_m: NotNegative = 0.0,
) -> Acting:
    """A Hertz contact with a plane, on the side of its normal. By default it is a floor."""
    sites = sites_of(point, origin)
    count = len(sites[0].points)
    if max(len(position_m), len(normal)) > count or not any(abs(flat.now(each)) > 1e-30 for each in normal):
        raise BuskError(
            f"{origin} needs a position and a normal of {count} values each, the normal not all 0."
        )
    position_m, normal = ((0.0, 0.0, *vector)[-count:] for vector in (position_m, normal))
    unit = [each / apply("sqrt", sum(each * each for each in normal)) for each in normal]
    plane = [sum(a * b for a, b in zip(unit, position_m, strict=True)), *unit]
    arguments = {"stiffness": stiffness, "exponent": exponent, "loss_s_per_m": loss_s_per_m}
    arguments |= {GAP: sites[0].radius_m, **dict(zip(PLANE, plane, strict=False))}
    form = Form((count,), timed=timed(arguments))
    members = [Member(origin, HERTZ, form, site.points, arguments) for site in sites]
    flat.add_members(members)
    return Acting(origin.name, members)


@statement()
def curve(
    flat: Flat,
    origin: Origin,
    a: Thing,
    *b: Thing,
    distances_m: Numbers = (),
    forces_n: Numbers = (),
    speeds_m_s: Numbers = (),
    drags_n: Numbers = (),
    reach_m: Number | None = None,
) -> Acting:
    """A drawn law: straight lines through tensions at some distances, and drags at some speeds."""
    written: dict[str, tuple[str, Value]] = {}  # each argument of the law, as the user knows it
    for given, across, up in (("distance", distances_m, forces_n), ("speed", speeds_m_s, drags_n)):
        _check_curve(origin, given, [flat.now(each) for each in across], len(up))
        for name, key, values in zip((given, f"at_{given}"), _CURVE_KEYS[given], (across, up), strict=True):
            written |= {f"{name}_{index}": (f"{key}[{index}]", value) for index, value in enumerate(values)}
    if not distances_m and not speeds_m_s:
        raise BuskError(f"{origin} is empty. Give distances_m with forces_n, or speeds_m_s with drags_n.")
    law, arguments = (
        _curve(len(distances_m), len(speeds_m_s)),
        {name: each[1] for name, each in written.items()},
    )
    return join(law, flat, origin._replace(written=written), a, *b, reach_m=reach_m, **arguments)


def _check_curve(origin: Origin, given: str, across: Sequence[float], n_forces: int) -> None:
    if len(across) != n_forces or len(across) > MOST_CURVE_POINTS:
        raise BuskError(
            f"{origin} has {len(across)} {given}s and {n_forces} forces at them. "
            f"Give as many of each, and at most {MOST_CURVE_POINTS}."
        )
    for low, high in pairwise((-math.inf, *across)):
        if high <= low:
            raise BuskError(f"{origin} has the {given} {high:g} after {low:g}. Put them in rising order.")


@cache
def _curve(n_distances: int, n_speeds: int) -> Definition:
    """Each segment adds its slope times as much of it as has been passed, so the ends are level."""
    terms, lines, arguments = [], [], []
    for x, count, closed in (("distance", n_distances, "stiffness"), ("speed", n_speeds, "damping")):
        arguments += [f"{prefix}{x}_{index}" for prefix in ("", "at_") for index in range(count)]
        terms += [f"at_{x}_0"][:count]
        slopes = [f"(at_{x}_{j} - at_{x}_{i}) / ({x}_{j} - {x}_{i})" for i, j in pairwise(range(count))]
        terms += [f"{slope} * (clip({x}, {x}_{i}, {x}_{i + 1}) - {x}_{i})" for i, slope in enumerate(slopes)]
        lines.append(f"closed.{closed} = max({', '.join(['0', '0', *slopes])})")
    return definition_of("curve", "\n".join([f"force = {' + '.join(terms)}", *lines]), arguments)
