"""The left hand: where each finger is in each pose, and what that means for each string.

The times and heights are estimates.
"""

from typing import NamedTuple

import numpy as np

from busk.core.easing import ease
from busk.core.stringing import PUSH_M, Stringing
from busk.core.units import Array
from busk.playing.strings.motion.beats import Beat, keyed, poses
from busk.playing.strings.motion.presses import (
    EARLY_S,
    HOP_S,
    LIFT_S,
    Press,
    carry_hand,
    presses_of,
    sounding_stop,
)
from busk.playing.strings.shapes import LeftHand

MUTED_PER_S = 260.0  # spare flesh lies on every string that is not wanted
RELEASED_PER_S, RELEASE_S = {False: 60.0, True: 22.0}, 0.1  # as a note ends, by whether it was bowed
HOVER_M = 0.014
VIBRATO_HZ, VIBRATO_DELAY_S, VIBRATO_GROWTH_S = 5.7, 0.09, 0.2


class Fingers(NamedTuple):
    """In each pose."""

    hand_m: Array  # (n_poses,) where the index would lie
    spacing_m: Array
    across_m: Array  # (n_poses,) the middle of the strings that are in use
    tips_m: Array  # (4, n_poses, 3) on the strings at rest, or over them
    firmness: Array  # (4, n_poses) 1 while it is down or nearly so, and 0 while it idles
    barre: Array  # (n_poses,) 1 while the index lies flat


def stop_strings(
    beats: list[Beat], hand: LeftHand, vibrato_cents: float, time_s: Array, stops: Array
) -> Fingers:
    """It fills in each string's finger, place, stretch and damping."""
    stringing, presses = hand.stringing, presses_of(beats)
    hand_m, course = keyed(time_s, carry_hand(beats, presses, stringing)).T
    flat = [press for own in presses for press in own]
    stops["damping_per_s"] = MUTED_PER_S
    for press in flat:
        for stroke, stopping in press.strokes:
            up_s = min(press.up_s, stroke.time_s + stroke.duration_s)
            stops["damping_per_s"][poses(up_s, up_s + RELEASE_S), stopping.course] = RELEASED_PER_S[
                stroke.kind == "bow"
            ]
    pinned_m, push_m = np.full((4, len(time_s)), np.nan), np.zeros((4, len(time_s)))
    for press in flat:
        _hold(press, stringing, vibrato_cents, time_s, stops, (pinned_m, push_m, hand_m))
    places_m = np.linspace(0.1, 1.1, 32) * stringing.length_m
    spacing_m = np.interp(hand_m, places_m, [hand.spacing_m(y_m) for y_m in places_m])
    tips_m, firmness, barre = np.empty((4, len(time_s), 3)), np.empty((4, len(time_s))), np.zeros(len(time_s))
    for f in range(4):
        easy_m = hand_m - f * spacing_m
        keys = _finger_keys([press for press in flat if press.finger == f + 1], stringing, time_s, easy_m)
        own_course, ahead_m, height_m, firmness[f], flatness = keyed(time_s, keys).T
        y_m = np.where(np.isnan(pinned_m[f]), easy_m + ahead_m, pinned_m[f])
        tips_m[f] = _across(stringing, course + firmness[f] * (own_course - course), y_m)
        tips_m[f] += np.column_stack([push_m[f], 0 * y_m, height_m])
        barre += flatness
    return Fingers(hand_m, spacing_m, _across(stringing, course, hand_m)[:, 0], tips_m, firmness, barre)


def _across(stringing: Stringing, course: Array, y_m: Array) -> Array:
    lower = np.clip(course.astype(int), 0, len(stringing.pitches) - 2)
    one_m = stringing.place_m(lower, y_m)
    return np.asarray(one_m + (course - lower)[:, None] * (stringing.place_m(lower + 1, y_m) - one_m))


def _hold(
    press: Press,
    stringing: Stringing,
    vibrato_cents: float,
    time_s: Array,
    stops: Array,
    moved: tuple[Array, Array, Array],
) -> None:
    """`moved` has each finger's place along its string and its push across, and the hand's place."""
    pinned_m, push_m, hand_m = moved
    for n, (stroke, stopping) in enumerate(press.strokes):
        span = poses(press.down_s, min(press.up_s, stroke.time_s + stroke.duration_s))
        after_s, own = time_s[span] - stroke.time_s, stops[span, stopping.course]
        own["finger"], own["is_barred"], own["damping_per_s"] = press.finger, stopping.is_barred, 0.0
        if not press.finger:
            own["place_m"], own["stretch"] = stringing.length_m, 0.0
            continue
        stop, waver = sounding_stop(stringing, stopping, after_s), 0.0 * after_s
        if stopping.has_vibrato:
            depth = ease((after_s - VIBRATO_DELAY_S) / VIBRATO_GROWTH_S) * ease(
                (press.pinned_s - time_s[span]) / 0.06
            )
            phase = 2 * np.pi * VIBRATO_HZ * (1 + 0.05 * np.sin(stroke.time_s * 7)) * after_s
            waver = vibrato_cents / 100 * depth * (np.sin(phase) + stringing.is_fretted)
        fret = (
            (np.floor(stop + 0.3) if stopping.is_slid else stopping.stop)
            if stringing.is_fretted
            else stop + waver
        )
        own["place_m"], own["stretch"] = stringing.finger_m(fret), stop + waver - fret
        if n == 0:
            n_pinned = len(time_s[poses(press.down_s, press.pinned_s)])
            along_m = stringing.finger_m(
                stop + waver if stopping.is_slid or not stringing.is_fretted else stopping.stop + 0 * stop
            )
            pinned_m[press.finger - 1, span][:n_pinned] = along_m[:n_pinned]
            inward = 1 if 2 * stopping.course < len(stringing.pitches) - 1 else -1
            easing = ease((press.up_s - time_s[span]) / 0.03) * (not stopping.is_slid)
            push_m[press.finger - 1, span] = inward * PUSH_M * np.sqrt(np.maximum(own["stretch"], 0)) * easing
            if stopping.has_vibrato and not stringing.is_fretted and len(press.strokes) == 1:
                hand_m[span] += 0.7 * (along_m - stringing.finger_m(stop))


def _finger_keys(
    presses: list[Press], stringing: Stringing, time_s: Array, easy_m: Array
) -> list[tuple[float, ...]]:
    """Each is a time, a course, the tip's offset from its easy place, its height, firmness and flatness."""

    def ahead_m(press: Press, at_s: float) -> float:
        stroke, stopping = press.strokes[0]
        stop = sounding_stop(stringing, stopping, at_s - stroke.time_s) if stopping.is_slid else stopping.stop
        return float(stringing.finger_m(stop) - easy_m[min(poses(at_s, at_s).start, len(time_s) - 1)])

    keys: list[tuple[float, ...]] = [(-2.0, 0.0, 0.0, HOVER_M, 0.0, 0.0)]
    for press in presses:
        course, flat = press.strokes[0][1].course, float(len(press.strokes) > 1)
        (then_s, *before), down_s = keys[-1], press.down_s - EARLY_S
        key, gap_s = (course, ahead_m(press, press.down_s), 0.0, 1.0, flat), down_s - then_s
        if gap_s > 2 * LIFT_S:
            keys += [
                (then_s + LIFT_S, before[0], 0.0, HOVER_M, 0.0, 0.0),
                (down_s - LIFT_S, course, 0.0, HOVER_M, 0.0, 0.0),
            ]
        elif gap_s > HOP_S:
            halfway = [(one + other) / 2 for one, other in zip(before, key, strict=True)]
            keys.append(
                (
                    then_s + gap_s / 2,
                    *halfway[:2],
                    min(0.07 * gap_s, HOVER_M),
                    1 - 0.4 * gap_s / LIFT_S,
                    halfway[4],
                )
            )
        elif gap_s < 0.03 and len(keys) > 2:  # it stays down, and needs the time to slide
            keys[-1] = (max(keys[-2][0], down_s - 0.03), *before)
        last = (course, ahead_m(press, press.pinned_s), 0.0, 1.0, flat)
        keys += [(down_s, *key), (press.pinned_s, *last), (press.up_s + EARLY_S / 2, *last)]
    return [*keys, (keys[-1][0] + LIFT_S, keys[-1][1], 0.0, HOVER_M, 0.0, 0.0)]
