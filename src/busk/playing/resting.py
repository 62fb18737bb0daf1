"""When a hand has long enough to leave its instrument, and its way to a resting place and back."""

from collections.abc import Sequence

import numpy as np

from busk.core.easing import ease
from busk.core.units import Array
from busk.playing.life import Occasion
from busk.playing.plan import Stroke

# Estimates.
LONG_REST_S = 6.0
_LATE_ENTRY_S = 3.5  # a hand whose first note is later than this starts at rest
_LINGER_S, _READY_S = 0.8, 0.9  # at the instrument, after a note and before one
_MOVE_S = 1.2

Rest = tuple[float, float]  # from setting off to being back; either may be infinite


def rests_of(strokes: Sequence[Stroke], occasion: Occasion) -> list[Rest]:
    """`strokes` are one hand's, in order."""
    if not occasion.may_rest:
        return []
    starts_s = np.array([*(stroke.time_s for stroke in strokes), np.inf])
    ends_s = np.maximum.accumulate([-np.inf, *(stroke.time_s + stroke.duration_s for stroke in strokes)])
    is_long = (starts_s - ends_s >= LONG_REST_S) & (starts_s > _LATE_ENTRY_S)
    rests = zip(ends_s[is_long] + _LINGER_S, starts_s[is_long] - _READY_S, strict=True)
    return [(from_s, to_s) for from_s, to_s in rests if from_s < occasion.until_s]


def progress(rest: Rest, time_s: Array) -> Array:
    """0 at the instrument, to 1 at rest."""
    return ease(np.minimum(time_s - rest[0], rest[1] - time_s) / _MOVE_S)


def progress_of_all(rests: Sequence[Rest], time_s: Array) -> Array:
    """The same through any number of rests, at rising times."""
    share = np.zeros(len(time_s))
    for rest in rests:
        during = slice(*np.searchsorted(time_s, rest))
        share[during] = progress(rest, time_s[during])
    return share


def by_way_of(playing: Array, clear: Array, resting: Array, share: Array) -> Array:
    """Rows of any pose. The curve bends round `clear`, so a hand first draws back and only then sinks."""
    leaving, sinking = ease(share / 0.65)[:, None], ease((share - 0.35) / 0.65)[:, None]
    return np.asarray(playing + leaving * (clear - playing) + sinking * (resting - clear))
