"""Gives a model a seat for each point of a stick, so that it can be a guest among a drummer's pieces."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cache

import numpy as np

from busk.compose.elements import Form
from busk.compose.kinds.laws import HERTZ
from busk.compose.load import load_network
from busk.core.decibels import gain_of
from busk.core.errors import BuskError, suggest
from busk.core.units import SAMPLE_RATE_HZ, TICK_SAMPLES, Array
from busk.network.blame import watch
from busk.network.expression import Value, apply, named, substitute
from busk.network.law import Law, State
from busk.network.network import Element, Gauge, Grid, Network, Origin, Place
from busk.network.simulation import Simulation
from busk.physics.kernels.tables import SEAT_INPUTS, SEATS
from busk.physics.parts import Guest, Hertz

# A model's pickups may read anything in any unit. So its gain is set by one trial blow, firm and off the
# centre, which is made to peak where a crash cymbal's does.
_TRIAL_KG, _TRIAL_M_S, _TRIAL_AT, _TRIAL_S, _TRIAL_PEAK_PA = 0.017, 3.0, (0.13, -0.37), 0.1, 4.0
_FAR_M = 1.0  # the height of a tip that is not there


def as_guest(
    file: str, part: str, parameters: Mapping[str, float], radius_m: float, contact: Hertz, gain_db: float
) -> Guest:
    network = load_network(file, overrides=parameters)
    oversampling = math.ceil(network.rate_hz / SAMPLE_RATE_HZ)
    if network.rate_hz != oversampling * SAMPLE_RATE_HZ:
        network = load_network(file, rate_hz=oversampling * SAMPLE_RATE_HZ, overrides=parameters)
    _add_seats(network, _struck_grid(network, part), radius_m, contact)
    simulation = Simulation(network)
    program, start = simulation.program, simulation.program.state.copy()
    gain = gain_of(gain_db) * _TRIAL_PEAK_PA / _trial_peak(simulation, radius_m)

    def explain(state: Array, inputs: Array) -> str:
        program.state[:] = state
        return watch(program, inputs, TICK_SAMPLES * oversampling)

    return Guest(
        routine=program.routine.address,
        constants=program.constants,
        state=start,
        inputs=np.array(list(network.inputs.values())),
        oversampling=oversampling,
        gain=gain,
        explain=explain,
    )


def _struck_grid(network: Network, part: str) -> Grid:
    name = part or network.struck or next(iter(network.grids), "") * (len(network.grids) == 1)
    if not network.grids:
        raise BuskError(
            f"{network.name}: it has no string, bar, membrane, plate or mesh for a stick to strike. Add one."
        )
    if name not in network.grids:
        fault = f'it has no part "{name}"' if name else "it does not say which part is struck"
        raise BuskError(f'{network.name}: {fault}. Give the piece a "part". {suggest(name, network.grids)}')
    return network.grids[name]


def _add_seats(network: Network, grid: Grid, radius_m: float, contact: Hertz) -> None:
    """The inputs and outputs become those that `physics/kernels/tables.py` gives a guest."""
    inputs, outputs = {"seat tick": -1.0}, {"sound": [p for sum_ in network.outputs.values() for p in sum_]}
    for seat in range(SEATS):
        given: dict[str, Value] = {name: named(f"seat {seat} {name}") for name in SEAT_INPUTS}
        inputs |= {f"seat {seat} {name}": 0.0 for name in SEAT_INPUTS}
        origin = Origin("the stick's contact", network.name)
        along, across = (0.5 + given[name] / (2 * radius_m) for name in ("x_m", "y_m"))
        place = network.add(Place(origin, grid.points, (along, across)))
        given |= {
            "tick": named("seat tick"),
            "stiffness": contact.stiffness,
            "loss_s_per_m": contact.loss_s_per_m,
        }
        outputs[f"seat {seat}"] = [Gauge(len(network.elements), "force_n")]
        arguments = tuple(given[name] for name in _tip_law().arguments)
        network.elements.append(Element(origin, _tip_law(), (place,), arguments))
    network.inputs, network.outputs = inputs | network.inputs, outputs


@cache
def _tip_law() -> Law:
    """Hertz's contact, with its upper end carried in its own states and told where it is in each tick."""
    dt, is_fresh = named("dt"), apply("!=", named("tick"), named("last_tick"))
    # While it presses, a jump of microns would be a jump in energy; and it never starts under the surface.
    landing_m = apply("max", named("height_m"), named("a.position") - named("a.velocity") * dt)
    is_placed = apply("and", is_fresh, apply("==", named("force_n"), 0))
    free_m_s = (
        apply("if", is_fresh, named("velocity_m_s"), named("tip_m_s")) + named("acceleration_m_s2") * dt
    )
    free_m = apply("if", is_placed, landing_m, named("tip_m")) + free_m_s * dt
    meanings = {
        "b.position": apply("if", named("is_taken"), free_m, _FAR_M),
        "b.velocity": free_m_s,
        "b.mobility": named("inverse_mass"),
        "exponent": 1.5,
        "gap_m": 0.0,
    }
    hertz = HERTZ.law(Form((1, 1)))
    on_surface, on_tip = substitute(hertz.results, meanings)
    gained_m_s = on_tip * named("inverse_mass") * dt
    states = {
        name: State(state.initial, *substitute([state.next], meanings))
        for name, state in hertz.states.items()
    }
    return replace(
        hertz,
        ports=("a",),
        arguments=("tick", "is_taken", *SEAT_INPUTS[3:], "stiffness", "loss_s_per_m"),
        results=(on_surface,),
        states=states
        | {
            "last_tick": State(-1.0, named("tick")),
            "force_n": State(0.0, on_tip),
            "tip_m_s": State(0.0, free_m_s + gained_m_s),
            "tip_m": State(0.0, free_m + gained_m_s * dt),
        },
    )


def _trial_peak(simulation: Simulation, radius_m: float) -> float:
    network = simulation.network
    blow = (1.0, *(radius_m * share for share in _TRIAL_AT), 0.001, -_TRIAL_M_S, 0.0, 1 / _TRIAL_KG)
    inputs: Array = np.tile(list(network.inputs.values()), (round(_TRIAL_S * network.rate_hz), 1))
    inputs[:, : 1 + len(blow)] = 0, *blow
    sound = simulation.advance(inputs)[:, 0]
    if not (peak := float(np.ptp(sound)) / 2):
        raise BuskError(
            f"{network.name}: no pickup hears its struck part, so it would be silent. "
            "Add a pickup on that part, or on something joined to it."
        )
    return peak
