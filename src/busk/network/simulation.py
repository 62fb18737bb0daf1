"""A network that is running."""

import math
from numbers import Real
from typing import get_args

import numpy as np
from numpy.typing import ArrayLike

from busk.core.errors import BuskError, suggest
from busk.core.units import Array
from busk.network.blame import blame, is_sound
from busk.network.compiler.layout import corners, modal_point
from busk.network.compiler.program import Precision, Program
from busk.network.compiler.simplify import MODAL, PLACE
from busk.network.compiler.values import Put
from busk.network.cures import Change
from busk.network.expression import evaluate
from busk.network.network import Network, Place
from busk.network.stability import check_stability

MOST_VALUES = 2**30  # in one array of inputs or of outputs
_CHECK_SAMPLES = 16_384  # between looks for a blow-up


class Simulation:
    """How the samples are split between calls to `advance` never changes one bit of them."""

    def __init__(self, network: Network, *, precision: Precision = "double", keep_all: bool = False) -> None:
        """Unless `keep_all`, whatever no output can hear is left out, and has no position."""
        if precision not in get_args(Precision):
            raise BuskError(f'precision is "{precision}". {suggest(str(precision), get_args(Precision))}')
        self.network = network
        self.remarks = check_stability(network)
        self.program = Program(network, precision, keep_all=keep_all)
        self._parameters = dict(network.parameters)
        self._held = np.array(list(network.inputs.values()), np.float64)
        self._checkpoint = np.empty_like(self.program.state)

    @property
    def sample(self) -> int:
        return int(self.program.clock.data[0])

    def advance(self, inputs: ArrayLike | int) -> Array:
        """The outputs for (n_samples, n_inputs) inputs; or for a number of samples, with the inputs held."""
        count, given = self._checked(inputs)
        outputs = np.empty((count, len(self.network.outputs)))
        for start in range(0, count, _CHECK_SAMPLES):
            rows = slice(start, start + _CHECK_SAMPLES)
            chunk = self._held if given is None else given[rows]
            self._checkpoint[:] = self.program.state
            self.program.run(chunk, outputs[rows])
            if not is_sound(self.program, outputs[rows]):
                self.program.state[:] = self._checkpoint
                raise BuskError(blame(self.program, chunk, len(outputs[rows])))
        if given is not None and count:
            self._held[:] = given[-1]
        return outputs

    def _checked(self, inputs: ArrayLike | int) -> tuple[int, Array | None]:
        if isinstance(inputs, Real):  # such as 0.5 * rate_hz
            most = MOST_VALUES // max(len(self.network.outputs), 1)
            if not 0 <= (count := float(inputs)) <= most or abs(count - round(count)) > 1e-6:
                raise BuskError(
                    f"{self.network.name}: it cannot advance by {count:g} samples. "
                    f"Give a whole count from 0 to {most:,}."
                )
            return round(count), None
        names = list(self.network.inputs)
        cure = f"Give a count of samples, or a column for each input: {', '.join(names) or 'it has none'}."
        try:
            given = np.ascontiguousarray(inputs, np.float64)
        except (TypeError, ValueError):
            raise BuskError(f"{self.network.name}: the inputs are not numbers. {cure}") from None
        if np.ndim(inputs) == 1 and len(names) == 1:
            given = given[:, None]
        if given.ndim != 2 or given.shape[1] != len(names):
            raise BuskError(f"{self.network.name}: the inputs have the shape {np.shape(inputs)}. {cure}")
        if not np.isfinite(given).all():
            row, column = np.argwhere(~np.isfinite(given))[0]
            raise BuskError(
                f'{self.network.name}: the input "{names[column]}" is {given[row, column]} in row {row}. '
                "Give a finite number."
            )
        return len(given), given

    def set(self, name: str, value: float) -> None:
        """Glide a parameter to a new value over 20 ms. One that would be unstable is refused."""
        self.check(name, value)
        self.retune(name, value)

    @property
    def parameters(self) -> dict[str, float]:
        return dict(self._parameters)

    def check(self, name: str, value: float) -> None:
        place = f'{self.network.name}: the parameter "{name}"'
        if name not in self._parameters:
            cure = suggest(str(name), self._parameters) if self._parameters else "It has none."
            raise BuskError(f"{place} does not exist. {cure}")
        if name in self.network.built_in:
            raise BuskError(f"{place} decides how the model is built. Set it before the model starts.")
        if not (isinstance(value, Real) and math.isfinite(value)):
            raise BuskError(f"{place} is given {value!r}. Give a finite number.")
        parameters = self._parameters | {name: float(value)}
        remarks = check_stability(self.network, parameters, Change(name, self._parameters[name]))
        self.remarks += [remark for remark in remarks if remark not in self.remarks]

    def retune(self, name: str, value: float, put: Put | None = None) -> None:
        """To a value that has been checked. `put` makes the writes for a program that another thread runs."""
        self._parameters = self._parameters | {name: float(value)}
        self.program.retune(self._parameters, put)

    def positions(self, points: ArrayLike) -> Array:
        """In metres, with the shape of `points`."""
        points = np.asarray(points, np.int64)
        program, network = self.program, self.network
        flat = points.ravel()
        result = program.slots.position.data[program.slots.layout.slots[flat]].astype(np.float64)
        kinds = program.model.kinds[flat]
        if (modal := np.flatnonzero(kinds == MODAL)).size:
            banks, rows = np.array([modal_point(network, point)[1:] for point in flat[modal].tolist()]).T
            for index in np.unique(banks).tolist():
                shapes, modes = network.banks[index].shapes, program.access.banks[index].position.data
                result[modal[banks == index]] = (shapes @ modes[: shapes.shape[1]])[rows[banks == index]]
        for index in np.flatnonzero(kinds == PLACE).tolist():
            place = network.points[flat[index]]
            assert isinstance(place, Place)
            known = self._parameters | dict(zip(network.inputs, self._held, strict=True))
            along, across = np.nan_to_num(evaluate(place.at, known))
            under, weights = corners(place, (along, across))
            result[index] = weights @ self.positions(under)
        return np.asarray(result.reshape(points.shape))
