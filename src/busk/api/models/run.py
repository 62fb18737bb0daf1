"""One run of a model, whose outputs several files may want."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

import numpy as np

from busk.api.models.signals import check_finite
from busk.core.errors import BuskError
from busk.core.units import Array
from busk.network.compiler.program import Precision
from busk.network.network import Network
from busk.network.simulation import Simulation
from busk.network.stability import PlayedMasses

_CHUNK_NUMBERS = 2**17  # few enough to stay in the cache, and enough that Python's share is nothing
_FEWEST_SAMPLES = 4096
_MOST_SPANS = 64  # each at least doubles the motion, so by then any has passed for a blow-up
_LARGE = 5000  # points, from which a chunk is kept short so that the progress still moves


class Run:
    """It is simulated when first asked for. Given a `spool` to keep it in, it can be asked for again."""

    def __init__(
        self,
        network: Network,
        signal: Array,
        n_samples: int,
        *,
        source: Path | None,
        precision: Precision,
        spool: IO[bytes] | None,
        progress: Callable[[float], None],
    ) -> None:
        self.network, self.signal, self.n_samples = network, signal[:n_samples], n_samples
        self.has_moved: bool | None = None  # whether any output changed; None until it has run
        self._source, self._precision, self._spool, self._progress = source, precision, spool, progress
        self._simulation: Simulation | None = None
        width = max(len(network.inputs), len(network.outputs), 1)
        self._step = _FEWEST_SAMPLES if len(network.points) > _LARGE else max(_CHUNK_NUMBERS // width, 256)

    def chunks(self) -> Iterator[Array]:
        """(n, n_outputs) each."""
        if self.has_moved is None or self._spool is None:
            yield from self._simulated()
            return
        self._spool.seek(0)
        width = len(self.network.outputs)
        while data := self._spool.read(8 * width * self._step):
            yield np.frombuffer(data).reshape(-1, width)

    def inputs_at(self, sample: int) -> dict[str, float]:
        if sample >= len(self.signal):
            return self.network.inputs
        return dict(zip(self.network.inputs, map(float, self.signal[sample]), strict=True))

    def check_inputs(self) -> None:
        """For what reads the signal by itself."""
        for _ in self._inputs():
            pass

    def check_future(self, swing: float) -> None:
        """Runs on while the outputs outgrow this swing. A blow-up cut short would be scaled to a blast."""
        assert self._simulation is not None
        span, before = max(self.n_samples // 2, 1), swing
        counts = [min(self._step, span - start) for start in range(0, span, self._step)]
        for _ in range(_MOST_SPANS):
            try:
                swing = max(np.ptp(self._simulation.advance(count), axis=0).max() for count in counts)
            except BuskError as error:
                raise BuskError(
                    f"{error} The {self.n_samples / self.network.rate_hz:g} s that were asked for already "
                    "hold the start of that, so no sound is written; an .npy alone would show it."
                ) from None
            if swing <= 2 * before:
                return
            before = swing

    def _simulated(self) -> Iterator[Array]:
        simulation = self._simulation = Simulation(self.network, precision=self._precision)
        self.network.remarks += simulation.remarks
        first, has_moved = None, False
        for inputs in self._inputs():
            outputs = simulation.advance(inputs)
            first = outputs[0].copy() if first is None else first
            has_moved = has_moved or bool((outputs != first).any())
            if self._spool:
                self._spool.write(outputs.data)
            self._progress(simulation.sample / self.n_samples)
            yield outputs
        self.has_moved = has_moved

    def _inputs(self) -> Iterator[Array | int]:
        """The signal, and then the inputs at rest: one sample to put them there, and counts to hold them."""
        masses, end = PlayedMasses(self.network), len(self.signal)
        for start in range(0, end, self._step):
            rows = np.ascontiguousarray(self.signal[start : start + self._step], float)
            check_finite(rows, start, self._source)
            masses.check(rows, start)
            yield rows
        if end < self.n_samples:
            masses.check(rest := np.array([list(self.network.inputs.values())], float), end)
            yield rest
        for start in range(end + 1, self.n_samples, self._step):
            yield min(self._step, self.n_samples - start)
