"""A mallet's tip as it was recorded, and the moments at which it struck."""

from dataclasses import dataclass

import numpy as np

from busk.core.units import Array, Limb


@dataclass(frozen=True, kw_only=True, eq=False)
class MalletPath:
    name: str  # the marker's
    hand: Limb | None  # where a name or the other mallet shows it
    rate_hz: float
    position_m: Array  # (n_frames, 3) with no gaps, in the capture's own frame but turned so that z is up
    impacts_s: Array  # (n_impacts,) rising, from the first frame: when the tip is lowest in each blow
    lost_s: tuple[tuple[float, float], ...] = ()  # gaps too long to fill, which straight lines only bridge

    @property
    def time_s(self) -> Array:
        return np.arange(len(self.position_m)) / self.rate_hz

    @property
    def last_s(self) -> float:
        return (len(self.position_m) - 1) / self.rate_hz

    def frames(self, from_s: float, to_s: float) -> tuple[int, Array]:
        """The first of those round a span, and their times. A stroke must not cost the whole recording."""
        ends = np.floor(np.clip(sorted([from_s, to_s]), 0, self.last_s) * self.rate_hz)
        first, stop = max(int(ends[0]) - 1, 0), min(int(ends[1]) + 3, len(self.position_m))
        return first, np.arange(first, stop) / self.rate_hz

    def at(self, time_s: Array) -> Array:
        """(n, 3), along straight lines between the frames."""
        first, own_s = self.frames(time_s.min(initial=np.inf), time_s.max(initial=0.0))
        own_m = self.position_m[first : first + len(own_s)]
        return np.column_stack([np.interp(time_s, own_s, along) for along in own_m.T])
