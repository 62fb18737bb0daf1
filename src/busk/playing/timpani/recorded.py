"""What a recorded mallet shows: where its player stood, and its strokes from one blow to the next."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from busk.capture.mallet import MalletPath
from busk.core.gesture import aim, azimuth_rad
from busk.core.units import Array, Limb
from busk.playing.seat import outward
from busk.playing.timpani.shapes import CONTACT_S, Shape, cut_shape

_DENT_M = 0.008  # of felt and head together, at the bottom of a blow
_RAISED_M = 0.12
_LONGEST_STROKE_S = 3.0  # past this the player was resting


class Blow(NamedTuple):
    touch_s: float
    position_m: Array  # (3,) of the tip then
    speed_m_s: float


def blows(mallet: MalletPath) -> list[Blow]:
    """A tip meets the head a dent above its lowest point, and a few milliseconds before it."""
    found = []
    for lowest_s in mallet.impacts_s.tolist():
        time_s = lowest_s - np.linspace(0.003, 0.014, 12)
        dents_m = np.maximum.accumulate(mallet.at(time_s)[:, 2] - mallet.at(np.array([lowest_s]))[0, 2])
        touch_s = float(np.interp(_DENT_M, dents_m, time_s))
        before_m, position_m = mallet.at(np.array([touch_s - 0.008, touch_s]))
        found.append(Blow(touch_s, position_m, float(before_m[2] - position_m[2]) / 0.008))
    return found


def excerpt(mallet: MalletPath, from_s: float, to_s: float) -> MalletPath:
    """With only the blows between these times. Before and after them the tip waits at the top of its way."""
    touches_s = [blow.touch_s for blow in blows(mallet)]
    first, stop = np.searchsorted(touches_s, [from_s, to_s])
    frames, heights_m = np.rint(mallet.impacts_s * mallet.rate_hz).astype(int), mallet.position_m[:, 2]

    def top(after: int) -> int:
        return int(frames[after] + heights_m[frames[after] : frames[after + 1] + 1].argmax())

    start = top(first - 1) if 0 < first < len(frames) else 0
    end = top(stop - 1) if 0 < stop < len(frames) else len(heights_m) - 1
    position_m = mallet.position_m[np.arange(end + 1).clip(min=start)]
    return replace(mallet, position_m=position_m, impacts_s=mallet.impacts_s[first:stop])


def facing_rad(mallets: Sequence[MalletPath]) -> float:
    """The yaw of the player. A mallet turns about the hand, so its tip draws back as it rises."""
    ahead_m = np.zeros(3)
    for mallet in mallets:
        struck_m = np.median(mallet.at(mallet.impacts_s), axis=0)
        heights_m = mallet.position_m[:, 2] - struck_m[2]
        is_high = heights_m >= min(max(np.percentile(heights_m, 85), _RAISED_M), heights_m.max())
        ahead_m += struck_m - np.median(mallet.position_m[is_high], axis=0)
    # A lone mallet points inward, and laboratories are set out along their axes: so a near one is taken.
    yaw_rad = float(azimuth_rad(ahead_m))
    axis_rad = np.pi / 2 * round(yaw_rad / (np.pi / 2))
    return float(axis_rad if abs(yaw_rad - axis_rad) < 0.6 else yaw_rad)


def hands_of(mallets: Sequence[MalletPath]) -> dict[Limb, MalletPath]:
    """Of two, the one that strikes further to the right is the right hand's, whatever it is called."""
    if len(mallets) == 1:
        return {mallets[0].hand or "RH": mallets[0]}
    right = aim(facing_rad(mallets) - np.pi / 2, 0.0)
    left_one, right_one = sorted(mallets, key=lambda m: float(np.median(m.at(m.impacts_s) @ right)))
    return {"RH": right_one, "LH": left_one}


def cut_shapes(mallets: Sequence[MalletPath]) -> list[Shape]:
    """Every whole stroke of one capture, as either hand can make it at any spot."""
    return [shape for mallet, axes in axes_of(mallets).items() for shape in shapes_of(mallet, axes)]


def axes_of(mallets: Sequence[MalletPath]) -> dict[MalletPath, Array]:
    """(3, 3) for each mallet of one capture: outward for its hand, ahead and up."""
    yaw_rad = facing_rad(mallets)
    return {
        mallet: np.array([outward(hand) * aim(yaw_rad - np.pi / 2, 0.0), aim(yaw_rad, 0.0), (0, 0, 1)])
        for hand, mallet in hands_of(mallets).items()
    }


def shapes_of(mallet: MalletPath, axes: Array) -> Iterator[Shape]:
    for start, end in pairwise(blows(mallet)):
        if 10 * CONTACT_S < end.touch_s - start.touch_s < _LONGEST_STROKE_S:
            time_s = np.linspace(start.touch_s + CONTACT_S, end.touch_s, 500)
            yield cut_shape(time_s, mallet.at(time_s) @ axes.T)
