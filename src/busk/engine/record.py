"""Run some islands from start to end, and mix them into a recording, span by span."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from busk.core.decibels import gain_of
from busk.core.pose import X
from busk.core.units import TICK_S, TICK_SAMPLES, Array
from busk.engine.advance import BLOCK_TICKS, Island, Sounder, advance
from busk.engine.air.ways import FULL_SCALE_PA
from busk.engine.joining import join
from busk.engine.mix import Desk, Radiator, fade_out
from busk.engine.recording import DrySound, Recording
from busk.scene.scene import Listener
from busk.scene.show import Show

SPAN_TICKS = 10_000
_WIDE_M = 0.5  # an instrument whose pickups lie further apart than this is heard from both of its ends


class Recorder:
    """The recording's clock starts after `warm_up_ticks`, so that a stroke at its very start is in flight."""

    def __init__(
        self,
        islands: Sequence[Island],
        listener: Listener,
        n_ticks: int,
        *,
        warm_up_ticks: int = 0,
        block_ticks: int = BLOCK_TICKS,
        has_stems: bool = False,
        sounders: Sequence[Sounder] = (),
        show: Show | None = None,
        progress: Callable[[float], None] | None = None,
    ) -> None:
        self._islands, self._block_ticks, self._progress = islands, block_ticks, progress
        self._warm_up_ticks, self.n_ticks, self._tick = warm_up_ticks, n_ticks, -warm_up_ticks
        path = np.reshape(listener.path, (-1, 5)) + np.array([warm_up_ticks * TICK_S, 0, 0, 0, 0])
        moved = replace(listener, path=tuple(path.flat))  # on the islands' clock
        radiators = [_radiator(island) for island in islands]
        radiators += [Radiator(positions_m=each.pickups_m, stems=[each.name]) for each in sounders]
        self._desk, self._show = Desk(moved, radiators, has_stems=has_stems), show
        self._sources: list[Island | Sounder] = [*islands, *sounders]
        self._names = [island.station.name for island in islands] + [each.name for each in sounders]
        gain = np.full((1, 1), gain_of(listener.gain_db) / FULL_SCALE_PA, np.float32)
        folds = [_fold(island, listener) for island in islands] + [
            (each.pickups_m, gain) for each in sounders
        ]
        self._folds = folds if len(islands) > 1 else []

    @property
    def n_ticks_left(self) -> int:
        return self.n_ticks - max(self._tick, 0)

    def advance(self, n_ticks: int) -> Recording:
        """The next span, of so many ticks or as many as are left. Its times are on the whole take's clock."""
        n_kept = min(n_ticks, self.n_ticks_left)
        mixes: list[Array] = []
        dry: list[list[Array]] = [[] for _ in self._folds]
        for pickups in advance(self._sources, n_kept - min(self._tick, 0), self._block_ticks):
            mixes.append(self._desk.mix(pickups))
            for parts, (_, shares), own in zip(dry, self._folds, pickups, strict=False):
                parts.append(np.einsum("sp,pc->sc", own, shares))
            self._tick += len(pickups[0]) // TICK_SAMPLES
            if self._progress:
                self._progress(max(self._tick, 0) / self.n_ticks)

        def finished(parts: list[Array]) -> Array:
            sound = np.concatenate(parts)[-n_kept * TICK_SAMPLES :]
            fade_out(sound, self.n_ticks_left * TICK_SAMPLES)
            return sound

        audio, *stems = np.hsplit(finished(mixes), 1 + len(self._desk.stems))
        return Recording(
            audio=np.ascontiguousarray(audio),
            voices={
                name: DrySound(places_m=places_m, audio=finished(parts))
                for name, (places_m, _), parts in zip(self._names, self._folds, dry, strict=False)
            },
            stems=dict(zip(self._desk.stems, stems, strict=True)),
            performances=[island.harvest(self._warm_up_ticks * TICK_S) for island in self._islands],
            show=self._show,
        )

    def spans(self, n_ticks: int = SPAN_TICKS) -> Iterator[Recording]:
        while self.n_ticks_left:
            yield self.advance(n_ticks)

    def finish(self) -> Recording:
        """All that is left, as one."""
        return join(self.spans())


def _radiator(island: Island) -> Radiator:
    gain = gain_of(island.station.player.gain_db)
    return Radiator(positions_m=island.pickups_m, stems=island.pickup_pieces, gain=gain)


def _fold(island: Island, listener: Listener) -> tuple[Array, Array]:
    """The one or two places that a player is heard from, and each pickup's (n_pickups, n_places) gains."""
    pose, centre_m = island.station.pose, island.pickups_m.mean(axis=0)
    right = pose.point(X) - pose.position_m
    across_m = (island.pickups_m - centre_m) @ right
    gain = _radiator(island).gain * gain_of(listener.gain_db) / FULL_SCALE_PA
    if np.ptp(across_m) < _WIDE_M:
        return centre_m[None], np.full((len(across_m), 1), gain, np.float32)
    share = (across_m - across_m.min()) / np.ptp(across_m)
    ends_m = centre_m + np.outer([across_m.min(), across_m.max()], right)
    return ends_m, (gain * np.column_stack([1 - share, share])).astype(np.float32)
