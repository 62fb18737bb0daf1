"""Every number of a model that can change, and how the code follows it without being written again."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from busk.core.units import Array
from busk.network.compiler.arithmetic import compute
from busk.network.compiler.code import TRUTH, Code, Operand, Register, Variable
from busk.network.compiler.memory import Memory, Table
from busk.network.expression import Expression, Value, evaluate, in_order, named
from busk.network.network import Network

GLIDE_S = 0.02  # long enough not to click, and short enough to feel immediate
_MOST_WATCHED = 32  # past this many, comparing values costs about as much as using them


Put = Callable[[Array, Any], None]  # writes into memory, or sees that it will be written


class Glide:
    """A table that Python gives new numbers, and that the code takes there in a straight line."""

    def __init__(self, memory: Memory, data: ArrayLike, dtype: DTypeLike, rate_hz: float) -> None:
        self.table, self._goal, self._step = (memory.variable(data, dtype) for _ in range(3))
        self._left = memory.variable([0], np.int64)
        self._aimed = self._goal.data.copy()
        self._n_samples = max(round(GLIDE_S * rate_hz), 1)

    def head_for(self, data: ArrayLike, put: Put | None = None) -> None:
        """With `put`, another thread is running the code, and the line starts from the last goal."""
        goal = np.ravel(data).astype(self._aimed.dtype)
        if not np.array_equal(goal, self._aimed, equal_nan=True):
            with np.errstate(invalid="ignore"):
                step = (goal - (self._aimed if put else self.table.data)) / self._n_samples
            self._aimed = goal
            for table, values in (
                (self._goal, goal),
                (self._step, np.nan_to_num(step, posinf=0, neginf=0)),
                (self._left, self._n_samples),
            ):
                (put or np.copyto)(table.data, values)

    def write(self, code: Code) -> Register:
        """One sample's step. The result says whether there was one."""
        left = self._left[0]
        is_gliding = code.compare("<", 0, left)
        with code.when(is_gliding):
            self._left[0] = left - 1
            for index in code.each(len(self.table), unroll=0):
                self.table[index] = self._goal[index] - self._step[index] * (left - 1)
        return is_gliding


class Values:
    """Each distinct value has one number. Python works out those that follow only parameters.

    Those that follow an input are *live*, and the code works them out in every sample.
    """

    def __init__(self, network: Network, code: Code, memory: Memory, used: Iterable[Value]) -> None:
        self._network, self._code, self._memory = network, code, memory
        self._all = list(dict.fromkeys([1.0, *map(named, network.parameters), *used]))
        self._numbers = {value: number for number, value in enumerate(self._all)}
        live = live_values(network, self._all)
        self.is_live = np.array([value in live for value in self._all])
        self.is_constant = np.array([not isinstance(value, Expression) for value in self._all])
        self.at_start = self._work_out(network.parameters)
        self._glide = Glide(memory, self.at_start, np.float64, network.rate_hz)
        self.table = self._glide.table
        self._is_gliding: Operand = False

    def numbers(self, values: Iterable[Value]) -> Array:
        return np.array([self._numbers[value] for value in values], np.int64)

    def retune(self, parameters: Mapping[str, float], put: Put | None) -> None:
        self._glide.head_for(self._work_out(parameters), put)

    def _work_out(self, parameters: Mapping[str, float]) -> Array:
        return np.array(evaluate(self._all, {**parameters, **self._network.inputs}), np.float64)

    def write(self, inputs: Table, first: Operand) -> None:
        """Bring the table up to this sample, whose inputs start at `first`."""
        channels = {name: channel for channel, name in enumerate(self._network.inputs)}

        def read(name: str) -> Operand:
            return inputs[first + channels[name]] if name in channels else self.read(named(name))

        if self._network.parameters:
            self._is_gliding = self._glide.write(self._code)
        live = np.flatnonzero(self.is_live).tolist()
        for number, result in zip(live, compute(self._code, [self._all[n] for n in live], read), strict=True):
            self.table[number] = result

    def read(self, value: Value) -> Operand:
        return self.table[self._numbers[value]] if isinstance(value, Expression) else float(value)

    def have_changed(self, numbers: Array) -> Operand:
        """Whether any of these may differ from when this same code last asked. True the first time."""
        code, live = self._code, np.unique(numbers[self.is_live[numbers]]).tolist()
        if len(live) > _MOST_WATCHED:
            return True
        seen = self._memory.variable(np.full(len(live) + 1, np.nan))
        changed = Variable(code, TRUTH, self._is_gliding)
        for index, now in enumerate([1.0, *(self.table[number] for number in live)]):
            changed.value |= code.compare("!=", seen[index], now)
            seen[index] = now
        return changed.value


class Column:
    """A value for each turn of a loop."""

    def __init__(self, values: Values, memory: Memory, column: Sequence[Value]) -> None:
        self._values, self._column = values, column
        numbers = values.numbers(column)
        self._is_uniform = bool((numbers == numbers[0]).all())
        self._is_constant = bool(values.is_constant[numbers].all())
        if not self._is_uniform:
            self._table = (
                memory.constant(np.array(column), float) if self._is_constant else memory.constant(numbers)
            )

    def __getitem__(self, index: Operand) -> Operand:
        if self._is_uniform or not isinstance(index, Register):
            return self._values.read(self._column[0 if self._is_uniform else index])
        return self._table[index] if self._is_constant else self._values.table[self._table[index]]


def live_values(network: Network, values: Iterable[Value]) -> set[Value]:
    """Those that follow an input, with their parts that do."""
    live: set[Value] = set()
    for node in in_order(values):
        if (
            any(operand in live for operand in node.operands)
            if node.operands
            else node.head in network.inputs
        ):
            live.add(node)
    return live
