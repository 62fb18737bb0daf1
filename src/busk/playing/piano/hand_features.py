"""What the model of hands sees of a note in a merged track. Intervals are in semitones."""

import numpy as np

from busk.core.units import Array
from busk.playing.piano.context import columns, knots, log_time, shifted
from busk.playing.piano.field import Features
from busk.playing.piano.line import IS_BLACK, Ints, Line

ORDER = 5
_AROUND = np.r_[-24:0, 1:25]
_NEAREST = abs(_AROUND) <= 3
# Where each band of intervals begins.
_BANDS = np.array([-24, -16, -12, -11, -7, -2, 0, 1, 3, 8, 12, 13, 17, 25])
_BAND_OF = np.eye(len(_BANDS) + 1, dtype=np.float32)[np.searchsorted(_BANDS, np.arange(-127, 128), "right")]


def hand_features(line: Line) -> Features:
    others = shifted(len(line), _AROUND)
    is_real = others == np.arange(len(line))[:, None] + _AROUND
    steps = line.pitch[others] - line.pitch[:, None]
    later_s = (line.time_s[others] - line.time_s[:, None]).astype(np.float32)
    is_chord = (line.chord[others] == line.chord[:, None]) & is_real
    is_before, is_after = (is_real & ~is_chord & (side * _AROUND > 0) for side in (-1, 1))
    is_held = is_before & (line.end_s[others] > line.time_s[:, None] + 0.03)
    is_during = is_after & (line.time_s[others] < line.end_s[:, None] - 0.03)
    fading = [np.exp(-abs(later_s) / scale_s) for scale_s in (0.15, 0.8)]
    groups = [
        is_chord,
        is_held | is_during,
        *(side * fade for side in (is_before, is_after) for fade in fading),
    ]
    windows = [is_real & (abs(later_s) < reach_s) for reach_s in (0.12, 0.3, 0.8, 3.0)]
    windows += [is_chord, is_held, is_during, is_before & windows[2], is_after & windows[2]]
    length = log_time(line.end_s - line.time_s)
    note = columns(
        [
            knots(line.pitch, (21, 40, 48, 55, 60, 65, 72, 80, 108)),
            length,
            np.log1p(np.stack(groups, axis=1, dtype=np.float32) @ _BAND_OF[steps + 127]),
            *(_standing(steps.astype(np.float32), window) for window in windows),
            np.tanh(steps[:, _NEAREST] / 12),
            log_time(abs(later_s[:, _NEAREST])),
            length[others[:, _NEAREST]] - length[:, None],
        ]
    )
    return Features(note, _pairs(line, length), np.empty((ORDER, len(line), 0, 4), np.float32))


def _standing(steps: Array, window: np.ndarray) -> Array:
    """How far the window's notes go above and below this one, and where it ranks among them."""
    within, count = steps * window, window.sum(axis=1) + 1
    extremes = within.max(axis=1) / 24, within.min(axis=1) / 24
    return np.stack([*extremes, within.sum(axis=1) / count / 12, np.sign(within).sum(axis=1) / count], axis=1)


def _pairs(line: Line, length: Array) -> Array:
    early: Ints = shifted(len(line), -np.arange(1, ORDER + 1)).T
    step = line.pitch - line.pitch[early]
    gap_s = line.time_s - line.time_s[early]
    # Whether a note between the two in time is nearer to either in pitch, and so more likely its partner.
    nearest = np.minimum.accumulate(abs(step), axis=0)
    onward = abs(line.pitch[shifted(len(line), np.arange(1, ORDER + 1)).T] - line.pitch)
    nearest_on = np.take_along_axis(np.minimum.accumulate(onward, axis=0), early, axis=1)
    return columns(
        [
            knots(step, (-30, -17, -13, -12, -8, -3, 0, 3, 8, 12, 13, 17, 30)),
            knots(abs(gap_s), (0, 0.015, 0.04, 0.08, 0.15, 0.3, 0.6, 2)),
            knots(line.end_s[early] - line.time_s, (-0.5, -0.1, 0, 0.06, 0.3)),
            knots(abs(line.end_s - line.end_s[early]), (0, 0.03, 0.1, 0.4)),
            np.tanh((abs(step) - nearest) / 4),
            np.tanh((abs(step) - nearest_on) / 4),
            length - length[early],
            length + length[early],
            (line.pitch + line.pitch[early] - 124) / 40,
            abs(step) % 12 == 0,
            line.chord == line.chord[early],
            IS_BLACK[line.pitch] == IS_BLACK[line.pitch[early]],
            np.broadcast_to(np.eye(ORDER)[:, None], (ORDER, len(line), ORDER)),
        ],
        leading=2,
    )
