"""A model of masses and links as a solid's voice. The solid's contacts push on it, where they touch."""

import numpy as np

from busk.core.errors import BuskError
from busk.core.units import SAMPLE_RATE_HZ, TICK_SAMPLES, Array
from busk.network.expression import apply, named
from busk.network.law import PUSH
from busk.network.network import Element, Mass, Modal, Network, Origin, Pickup, Place
from busk.network.simulation import Simulation
from busk.physics.compile import aligned_zeros
from busk.rigid.sound.kernels.records import GUEST, N_SEATS

# A model's pickups may read anything in any unit. So a trial tap, off the centre, is made to peak at this.
_TRIAL_N, _TRIAL_SAMPLES, _TRIAL_AT, _TRIAL_S, _TRIAL_PEAK_PA = 60.0, 12, (0.37, 0.57), 0.1, 2.0
_MOST_TRIAL_M_S = 0.2  # as it is felt; a model of tiny masses would otherwise only rattle the hand
_SEAT_INPUTS = "force_n", "along", "across"


class Guest:
    """Machine code that solids with one model share. The network's rate is a multiple of the loop's."""

    def __init__(self, network: Network) -> None:
        _add_seats(network)
        simulation = Simulation(network)
        self._program, self._start = simulation.program, simulation.program.state.copy()
        self._oversampling = round(network.rate_hz / SAMPLE_RATE_HZ)
        n_rows = TICK_SAMPLES * self._oversampling
        self._inputs = np.tile(np.array(list(network.inputs.values()), float), (n_rows + 1, 1))
        self._outputs = np.zeros((2, n_rows, 2))
        tapped, left_alone = self._trial(simulation, _TRIAL_N), self._trial(simulation, 0.0)
        peak, peak_m_s = (np.ptp(tapped - left_alone, axis=0) / 2).tolist()
        if not peak:
            raise BuskError(
                f"{network.name}: no pickup hears the part that is touched, so it would be silent. "
                "Add a pickup on that part, or on something joined to it."
            )
        self._gain, self._plays_itself = _TRIAL_PEAK_PA / peak, bool(left_alone.any())
        self._felt_gain = _MOST_TRIAL_M_S / max(peak_m_s, _MOST_TRIAL_M_S)

    def _trial(self, simulation: Simulation, force_n: float) -> Array:
        inputs = np.tile(self._inputs[0], (round(_TRIAL_S * simulation.network.rate_hz), 1))
        inputs[: _TRIAL_SAMPLES * self._oversampling, 0], inputs[:, 1:3] = force_n, _TRIAL_AT
        self._program.state[:] = self._start
        return simulation.advance(inputs)

    def new_voice(self) -> tuple[Array, object]:
        """A GUEST at rest, and the memory that it names."""
        states = [aligned_zeros(len(self._start), np.dtype("u1")) for _ in range(1 + self._plays_itself)]
        for state in states:
            state[:] = self._start
        header = np.zeros(1, GUEST)
        header["routine"], header["gain"] = self._program.routine.address, self._gain
        header["felt_gain"] = self._felt_gain
        header["n_inputs"], header["n_bytes"] = self._inputs.shape[1], len(self._start)
        header["oversampling"], header["twin"] = (
            self._oversampling,
            self._plays_itself * states[-1].ctypes.data,
        )
        arrays = self._program.constants, self._start, states[0], self._inputs, self._outputs
        for name, array in zip(("constants", "start", "state", "inputs", "outputs"), arrays, strict=True):
            header[name] = array.ctypes.data
        return header, states


def _add_seats(network: Network) -> None:
    """The first inputs become each seat's force and place; the outputs, the sound and the hand's speed."""
    origin, inputs, seats = Origin("the solid's contact", network.name), dict[str, float](), []
    grid = network.grids.get(network.struck or next(iter(network.grids), ""))
    for seat in range(N_SEATS):
        inputs |= {f"seat {seat} {name}": 0.0 for name in _SEAT_INPUTS}
        force_n, along, across = (named(f"seat {seat} {name}") for name in _SEAT_INPUTS)
        seats.append(
            network.add(Place(origin, grid.points, (along, across))) if grid else _touched_point(network)
        )
        network.elements.append(Element(origin, PUSH, (seats[-1],), (apply("*", -1.0, force_n),)))
    heard = [pickup for pickups in network.outputs.values() for pickup in pickups]
    network.inputs, network.outputs = (
        inputs | network.inputs,
        {"sound": heard, "felt": [Pickup("velocity", seats[0])]},
    )


def _touched_point(network: Network) -> int:
    """With no surface: the first mass that a force pushes, or else that a pickup hears, or else any."""
    pushed = [element.points[0] for element in network.elements if element.law is PUSH]
    heard = [
        each.point for pickups in network.outputs.values() for each in pickups if isinstance(each, Pickup)
    ]
    for point in (*pushed, *heard, *range(len(network.points))):
        if isinstance(network.points[point], Mass | Modal):
            return point
    raise BuskError(f"{network.name}: it has no mass for a contact to push. Add one.")
