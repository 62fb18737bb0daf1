"""Modes that are given, as from a measurement, and not worked out from masses."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from busk.compose.drawing import grid_figure
from busk.compose.flat import Flat
from busk.compose.table import Positive, Positives, Table, Vector, statement
from busk.compose.things import Body
from busk.core.decibels import NEPERS_IN_60_DB
from busk.core.errors import BuskError
from busk.network.expression import Value, apply, evaluate, named, names_in
from busk.network.network import Bank, Grid, Limit, Modal, Origin, Tuning


def _exact(rate_hz: float, frequency_hz: Value, decay_s: Value) -> tuple[Value, Value]:
    """The stiffness and damping of a unit mass that put its poles at exactly r exp(+-i theta)."""
    r = apply("exp", apply("/", -NEPERS_IN_60_DB / rate_hz, decay_s))
    sine = apply("sin", math.pi / rate_hz * frequency_hz)
    return ((1 - r) * (1 - r) + 4 * r * sine * sine) * rate_hz**2, (1 - r * r) * rate_hz


def tuning(flat: Flat, origin: Origin, frequency_hz: Value, decay_s: Value) -> tuple[Value, Value]:
    _check_below_nyquist(origin, flat.now(frequency_hz), flat.network.rate_hz)
    most_hz = flat.network.rate_hz / 2
    limit = Limit(origin, "frequency_hz", frequency_hz, f"below {most_hz:g}")
    flat.keep_true(apply("<", frequency_hz, most_hz), limit)
    return _exact(flat.network.rate_hz, frequency_hz, decay_s)


def _check_below_nyquist(origin: Origin, frequency_hz: float, rate_hz: float) -> None:
    if not frequency_hz < rate_hz / 2:
        raise BuskError(
            f"{origin} rings at {frequency_hz:g} Hz, and a model at {rate_hz:g} Hz holds only what is below "
            f"{rate_hz / 2:g} Hz. Lower the frequency, or raise rate_hz."
        )


@statement()
def bank(
    flat: Flat,
    origin: Origin,
    *,
    frequencies_hz: Positives,
    decays_s: Positives,
    masses_kg: Positives = (1.0,),
    shapes: Table | None = None,
    length_m: Positive = 0.3,
    drawn_at_m: Vector | None = None,
) -> Body:
    """Modes of exactly these frequencies. `shapes` has a row for each point, and a column for each mode."""
    count, rate_hz = len(frequencies_hz), flat.network.rate_hz
    shapes = shapes or ((1.0,) * count,)
    for key, given in (("decays_s", decays_s), ("masses_kg", masses_kg), ("each row of shapes", shapes[0])):
        if len(given) not in (1, count):
            raise BuskError(
                f"{origin} has {count} frequencies, but {len(given)} values in {key}. Give {count}."
            )
    if inputs := [name for name in names_in(*frequencies_hz, *decays_s) if name in flat.network.inputs]:
        raise BuskError(f'{origin} cannot be tuned by the input "{inputs[0]}". Make that a parameter.')
    formulas = _exact(rate_hz, named("frequency_hz"), named("decay_s"))

    def tune(parameters: Mapping[str, Any]) -> Tuning:
        frequency_hz, decay_s = (np.array(evaluate(each, parameters)) for each in (frequencies_hz, decays_s))
        _check_below_nyquist(origin, frequency_hz.max(), rate_hz)
        if not decay_s.min() > 0:
            raise BuskError(f"{origin} has a decay of {decay_s.min():g} s. Keep each above 0.")
        stiffness, damping = evaluate(formulas, {"frequency_hz": frequency_hz, "decay_s": decay_s})
        return Tuning(stiffness, damping + np.zeros(count), np.zeros(count))

    tune(flat.network.parameters)
    flat.network.check_room(origin, count)
    rows = np.array([[flat.fixed(value) for value in row] for row in shapes]) + np.zeros(count)
    index, roots = len(flat.network.banks), np.sqrt([flat.fixed(mass_kg) for mass_kg in masses_kg])
    flat.network.banks.append(Bank(origin=origin, shapes=rows / roots, tune=tune))
    points = np.array([[flat.network.add(Modal(origin, index, row))] for row in range(len(rows))])
    return _drawn(flat, origin.name, Grid(points, (flat.now(length_m), 0.0)), drawn_at_m)


def _drawn(flat: Flat, name: str, grid: Grid, drawn_at_m: tuple[Value, ...] | None) -> Body:
    count = len(grid.points)
    home_m = np.tile(flat.drawing.home(flat.shown(drawn_at_m)), (count, 1, 1))
    home_m[:, 0, 0] += np.linspace(-0.5, 0.5, count) * grid.size_m[0] * (count > 1)
    flat.network.figures.append(grid_figure(name, grid.points, home_m, np.ones((count, 1), bool)))
    flat.network.grids[name] = grid
    first, last = grid.points[[0, -1], 0].tolist()
    return Body(name, grid, home_m, range(first, last + 1), (first, last))
