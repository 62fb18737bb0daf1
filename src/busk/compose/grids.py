"""A ready part as masses and springs: how many, and of what values."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from busk.compose import lattice
from busk.compose.flat import Flat
from busk.compose.laying import Laying, lay
from busk.compose.settings import LARGEST
from busk.compose.table import NotNegative, Positive, Sizes, Vector
from busk.compose.things import Body, Thing, coordinate_of, sites_of
from busk.core.decibels import NEPERS_IN_60_DB
from busk.core.errors import BuskError
from busk.network.expression import Value, apply
from busk.network.network import MOST_POINTS, Limit, Origin

# How near the stiffest mode comes to the limit of stability. The nearer, the truer a string's partials; the
# rest is room for what the user attaches.
FULLNESS = 0.9
Written = Mapping[str, tuple[str, Value]]


class Material(NamedTuple):
    """For each metre of a line, or each square metre of a sheet."""

    density: Value
    tension: Value
    rigidity: Value  # in bending, before Poisson's ratio stiffens a plate
    written: Written
    young_modulus_pa: Value = 0.0
    poisson_ratio: Value = 0.0


class Outline(NamedTuple):
    size_m: Sequence[Value]  # one value for a line
    held: tuple[str | Thing, str | Thing]  # at the start and at the end, or both the edge
    is_round: bool = False


@dataclass(frozen=True, kw_only=True)
class Common:
    """The keys of every ready part."""

    decay_s: Positive = 2.0
    decay_hz: NotNegative = 0.0
    high_decay_s: Positive | None = None
    high_decay_hz: Positive = 4000.0
    masses: Sizes | None = None
    modes_below_hz: Positive | None = None
    drawn_at_m: Vector | None = None


class _Waves(NamedTuple):
    """A wave of wavenumber k has omega^2 = tension k^2 + bending k^4, and decays at loss + spread k^2."""

    tension: Value
    bending: Value
    loss: Value
    spread: Value


def build(flat: Flat, origin: Origin, material: Material, outline: Outline, common: Common) -> Body:
    stated = {"count": ("masses", common.masses[0])} if common.masses else {}
    origin = origin._replace(written={**material.written, **stated})
    poisson = flat.fixed(material.poisson_ratio)
    if not -1 < poisson <= 0.5:
        raise BuskError(f"{origin} has a poisson_ratio of {poisson:g}. Give one above -1 and at most 0.5.")
    if not flat.now(material.density) > 0:
        raise BuskError(f"{origin} is so thin or so light that it weighs nothing. Give its sizes in metres.")
    rigidity = material.rigidity / (1 - poisson**2)
    waves = _waves(flat, origin, material.tension / material.density, rigidity / material.density, common)
    is_sheet = len(outline.size_m) == 2
    sizes_m = [
        (flat.fixed if is_sheet and not outline.is_round else flat.now)(size) for size in outline.size_m
    ]
    if min(sizes_m) < 1 / LARGEST:
        raise BuskError(f"{origin} is {min(sizes_m):g} m across, too small to work with. Check its units.")
    held = [each if isinstance(each, str) else "supported" for each in outline.held]
    cells = (
        _stated_cells(flat, origin, common.masses, len(sizes_m), held, is_round=outline.is_round)
        if common.masses
        else _finest_cells(flat, origin, waves, outline.size_m[0], sizes_m)
    )
    aspect = sizes_m[0] / cells[0] / (sizes_m[1] / cells[1]) if is_sheet else 1.0
    if outline.is_round:
        grid, aspect = lattice.disc(cells[0], held[0], poisson), 1.0
    else:
        grid = (
            lattice.rectangle((cells[0], cells[1]), aspect, held[0], poisson)
            if is_sheet
            else lattice.line(cells[0], *held)
        )
    step_m = outline.size_m[0] / cells[0]
    if outline.is_round and held[0] == "free":  # its edge is a staircase, which is given the circle's area
        step_m = outline.size_m[0] * math.sqrt(math.pi / 4 / grid.share.sum())
    mass_kg = material.density * (step_m * step_m / aspect if is_sheet else step_m)
    per_m2 = apply("/", 1, step_m * step_m)
    springs = [
        (origin, grid.stretching, mass_kg * waves.tension * per_m2, mass_kg * 2 * waves.spread * per_m2)
    ]
    if rigidity != 0:
        written = {**origin.written, "stiffness": ("young_modulus_pa", material.young_modulus_pa)}
        springs.append(
            (origin._replace(written=written), grid.bending, mass_kg * waves.bending * per_m2 * per_m2, 0.0)
        )
    joined = [None if isinstance(end, str) else _joint(origin, end) for end in outline.held]
    laying = Laying(grid, sizes_m, mass_kg, mass_kg * 2 * waves.loss, springs, joined, outline.is_round)
    return lay(flat, origin, laying, common.modes_below_hz, common.drawn_at_m)


def build_mesh(
    flat: Flat, origin: Origin, values: Sequence[Value], edge: str, step_m: float, common: Common
) -> Body:
    mass_kg, stiffness, damping, drag = values
    keys = {"mass": "mass_kg", "stiffness": "stiffness_n_per_m", "damping": "damping_n_s_per_m"}
    origin = origin._replace(
        written={role: (key, value) for (role, key), value in zip(keys.items(), values, strict=False)}
    )
    counts = common.masses or ()
    held = ["free" if edge == "corners" and len(counts) > 1 else edge] * 2
    cells = _stated_cells(flat, origin, counts, min(len(counts), 2), held)
    grid = lattice.mesh(cells, edge)
    laying = Laying(
        grid,
        [count * step_m for count in cells],
        mass_kg,
        drag,
        [(origin, grid.stretching, stiffness, damping)],
    )
    return lay(flat, origin, laying, common.modes_below_hz, common.drawn_at_m)


def _joint(origin: Origin, end: Thing) -> int:
    site, *others = sites_of(end, origin)
    if others:
        raise BuskError(f'{origin} cannot end on the whole of "{end.name}". Choose one, as in {end.name}[0].')
    return coordinate_of(site, origin)


def _waves(flat: Flat, origin: Origin, tension: Value, bending: Value, common: Common) -> _Waves:
    """Two decay times give the two terms of the loss (Bilbao 2009)."""

    def wavenumber_squared(frequency_hz: Value) -> Value:
        omega = 2 * math.pi * frequency_hz
        root = apply("sqrt", tension * tension + 4 * bending * omega * omega)
        return (
            0.0 if frequency_hz == 0 else apply("/", 2 * omega * omega, apply("max", tension + root, 1e-30))
        )

    high_decay_s = common.decay_s / 4 if common.high_decay_s is None else common.high_decay_s
    low, high = wavenumber_squared(common.decay_hz), wavenumber_squared(common.high_decay_hz)
    spread = apply("/", NEPERS_IN_60_DB / high_decay_s - NEPERS_IN_60_DB / common.decay_s, high - low)
    waves = _Waves(tension, bending, NEPERS_IN_60_DB / common.decay_s - spread * low, spread)
    if flat.now(common.high_decay_hz) <= flat.now(common.decay_hz):
        raise BuskError(f"{origin} has a high_decay_hz that is not above its decay_hz. Raise it.")
    flat.check_finite(origin, waves)
    if min(flat.now(waves.spread), flat.now(waves.loss)) < 0:
        least = f"from {flat.now(common.decay_s * low / high):.3g} " * (flat.now(low) > 0)
        raise BuskError(
            f"{origin} has a high_decay_s of {flat.now(high_decay_s):g}, which would make some modes grow. "
            f"Give one {least}up to its decay_s, {flat.now(common.decay_s):g}."
        )
    limit = Limit(origin, "high_decay_s", high_decay_s, "one with which no mode grows, and at most decay_s")
    flat.keep_true(apply("<=", 0.0, apply("min", waves.spread, waves.loss)), limit)
    return waves


def _stated_cells(
    flat: Flat,
    origin: Origin,
    masses: Sequence[Value],
    n_sides: int,
    held: list[str],
    *,
    is_round: bool = False,
) -> list[int]:
    dimensions = n_sides - is_round  # a disc has one count, for both of its sides
    counts, n_fixed = [flat.fixed(count) for count in masses], sum(end != "free" for end in held)
    if len(counts) > dimensions or any(count != int(count) or count + n_fixed < 3 for count in counts):
        raise BuskError(
            f"{origin} has masses={', '.join(f'{count:g}' for count in counts)}. Give a whole number of at "
            f"least {3 - n_fixed}{', or one for each of the two sides' * (dimensions > 1)}."
        )
    cells = [int(count) + n_fixed - 1 for count in counts * (n_sides // len(counts))]
    flat.network.check_room(origin, math.prod(float(count + 1) for count in cells))
    return cells


def _finest_cells(
    flat: Flat, origin: Origin, waves: _Waves, length_m: Value, sizes_m: list[float]
) -> list[int]:
    """As many as are stable, at the greatest values that parameters and inputs are expected to reach."""
    dt, per_m2 = 1 / flat.network.rate_hz, apply("/", 1, length_m * length_m)
    terms = waves.bending * per_m2 * per_m2 * dt**2, (waves.tension * dt**2 + 4 * dt * waves.spread) * per_m2
    flat.check_finite(origin, terms)
    a, b = map(flat.greatest, terms)
    c = max(4 * FULLNESS - 4 * dt * flat.now(waves.loss), 0.0)
    # a q^2 + b q = c, where q is the greatest squared wavenumber: 4 for each dimension, over a cell squared.
    q = 2 * c / max(b + math.sqrt(b * b + 4 * a * c), 1e-30)
    cells = [math.floor(math.sqrt(q / 4 / len(sizes_m)) * min(size / sizes_m[0], 1e30)) for size in sizes_m]
    if min(cells) < 2 * len(cells):
        raise BuskError(
            f"{origin} is too small, too stiff or too damped to hold any masses at {1 / dt:g} Hz. Check its "
            "units, raise rate_hz, or give it both masses and modes_below_hz."
        )
    if math.prod(count + 1.0 for count in cells) > MOST_POINTS:
        raise BuskError(
            f"{origin} is so large or so slack that it would take {math.prod(map(float, cells)):,.0f} masses "
            f"at {1 / dt:g} Hz, and the limit is {MOST_POINTS:,}. Check its units, or give it fewer, as in "
            "masses=100."
        )
    return cells
