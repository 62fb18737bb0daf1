"""Where one fingertip should be: down its key, up again, and over to the next by way of its place of ease."""

from dataclasses import dataclass

import numpy as np

from busk.core.easing import ease
from busk.core.keyboard import TOP_Z_M
from busk.core.units import Array
from busk.playing.piano.motion.presses import PRESS, levers, travel_s
from busk.playing.piano.motion.touch import BEDDED_M, depth_m, height_at_start_m

HOVER_M = 0.017  # of an idle pad over the white keys, which clears the black ones
THUMB_HOVER_M = 0.007  # the thumb lies lower, where it is in front of them
_WINDING_S = 0.12  # to raise a finger for a loud note
_EASING_S = 0.16  # to go from a key to the place of ease, or back, given the time
_LONG_S = 1e4


@dataclass(frozen=True, eq=False)
class Moments:
    """One finger's presses, and for each of some times the press that it last let go and the one to come."""

    presses: Array  # PRESS, with one long ago and one far ahead
    time_s: Array
    last: Array  # indices

    @classmethod
    def of(cls, presses: Array, time_s: Array) -> "Moments":
        padded = np.zeros(len(presses) + 2, PRESS)
        padded[1:-1] = presses
        for name in ("speed_m_s", "lowering_s", "rise_s"):
            padded[name][[0, -1]] = 0.1
        for name in ("start_s", "touch_s", "aimed_s", "release_s", "free_s"):
            padded[name][[0, -1]] = time_s[0] - _LONG_S, time_s[-1] + _LONG_S
        released_s = np.maximum.accumulate(padded["release_s"])
        return cls(padded, time_s, np.clip(np.searchsorted(released_s, time_s, "right") - 1, 0, len(presses)))

    def before(self, values: Array) -> Array:
        return np.asarray(values[self.last])

    def coming(self, values: Array) -> Array:
        return np.asarray(values[self.last + 1])

    def height_m(self, hover_m: Array | float) -> Array:
        """Of the pad's underside: the lower of its rise from the last key and its way down the next."""
        presses, time_s = self.presses, self.time_s
        top_m, lever = TOP_Z_M[presses["key"]], levers(presses)
        since_s, start_m = (
            time_s - self.coming(presses["start_s"]),
            top_m + lever * height_at_start_m(presses["speed_m_s"]),
        )
        high_m = hover_m + np.maximum(self.coming(start_m) - hover_m, 0) * ease(1 + since_s / _WINDING_S)
        bed_m = self.before(top_m - lever * BEDDED_M)
        risen = ease((time_s - self.before(presses["release_s"])) / self.before(presses["rise_s"]))
        stroke_m = self.coming(top_m) - self.coming(lever) * depth_m(
            self.coming(presses["speed_m_s"]), since_s
        )
        lowered = ease(1 + (time_s - self.coming(presses["touch_s"])) / self.coming(presses["lowering_s"]))
        falling_m = stroke_m + (high_m - self.coming(start_m)) * (1 - lowered)
        return np.asarray(np.minimum(bed_m + (high_m - bed_m) * risen, falling_m))

    def shares(self) -> tuple[Array, Array]:
        """How much it still belongs to the last key, and already to the next. The rest is its own ease's."""
        presses = self.presses
        room_s = presses["aimed_s"][1:] - presses["free_s"][:-1]
        least_s = np.maximum(0.6 * travel_s(abs(np.diff(presses["x_m"]))), 0.01)
        early_s = np.maximum(least_s - room_s, 0) / 2  # with no room, it skims the keys at both ends
        easing_s = self.before(np.clip(room_s, least_s, np.maximum(_EASING_S, least_s)))
        left = ease((self.time_s - self.before(presses["free_s"][:-1] - early_s)) / easing_s)
        return 1 - left, 1 - ease((self.before(presses["aimed_s"][1:] + early_s) - self.time_s) / easing_s)

    def striking(self) -> Array:
        """1 from a stroke's start until its hammer has struck."""
        to_go_s = self.coming(self.presses["start_s"]) - self.time_s
        gone_s = self.time_s - self.coming(self.presses["strike_s"])
        return ease(1 - np.maximum(to_go_s, gone_s) / 0.06)

    def resolve(self) -> Array:
        """1 from just before a stroke until the finger is free again."""
        to_go_s = self.coming(self.presses["start_s"]) - self.time_s
        gone_s = self.time_s - self.before(self.presses["free_s"])
        return ease(1.2 - np.minimum(to_go_s, gone_s) / 0.05)
