"""The one way in which time passes."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, Protocol

from busk.core.machine import n_cores
from busk.core.units import Array
from busk.engine.recording import Performance
from busk.scene.station import Station

BLOCK_TICKS = 250


class Island(Protocol):
    """A player and their pieces, under way. It shares no state with another, and frees the GIL."""

    station: Station
    pickups_m: Array  # (n_pickups, 3) in the world
    pickup_pieces: list[str]  # the piece that each belongs to

    def advance(self, n_ticks: int) -> Array:
        """(n_samples, n_pickups) float32, in pascals at 1 m."""

    def harvest(self, start_s: float) -> Performance:
        """The frames and contacts since the last harvest, on a clock that reads 0 at the island's `start_s`.

        Frames before that are left out. It is called only after an `advance`, and may find no frame.
        """


class Sounder(Protocol):
    """An object that sounds by itself."""

    name: str
    pickups_m: Array  # (1, 3) in the world

    def advance(self, n_ticks: int) -> Array:
        """As an island's."""


def advance(
    islands: Sequence[Island | Sounder], n_ticks: int, block_ticks: int = BLOCK_TICKS
) -> Iterator[list[Array]]:
    """Yield each island's pickups for each block. Blocks only slice the result; they never change it."""
    with side_by_side(len(islands)) as each:
        for done in range(0, n_ticks, block_ticks):
            lengths = [min(block_ticks, n_ticks - done)] * len(islands)
            yield list(each(lambda island, length: island.advance(length), islands, lengths))


@contextmanager
def side_by_side(n_jobs: int) -> Iterator[Callable[..., Iterator[Any]]]:
    """A `map` that uses the processor's cores."""
    if (n_threads := min(n_jobs, n_cores())) < 2:
        yield map
        return
    with ThreadPoolExecutor(n_threads) as pool:
        yield pool.map
