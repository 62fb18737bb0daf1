"""The paths of two tools over a level instrument, where nothing is in their way but each other."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from busk.core import gesture
from busk.core.easing import ease
from busk.core.gesture import FLICK, N_CHANNELS, PITCH, YAW, Strike, aim, azimuth_rad
from busk.core.spline import Spline, total
from busk.core.units import HANDS, Array, Limb
from busk.playing.seat import outward
from busk.playing.smoothing import even_spline, smooth, widen
from busk.playing.strokes.arcs import LEAST_GAP_S, Manner, Stop, arcs, by_the_arm
from busk.scene.station import Station

_GRID_S = 0.01
_BUSY_S, _IDLE_S = 0.22, 0.7  # from its nearest stroke, a hand starts for home and has got there
_GIVING_S = 0.14  # a hand this far from its own stroke gives way fully to the other
_YIELDING_S = 0.25  # and not at all, if the other's stroke is twice this much further off
_HOVER_M = 0.06
_CLIMB_S = 0.07


@dataclass(frozen=True, kw_only=True)
class Style:
    """How a tool is held and swung. The values are estimates."""

    reach_m: float
    pitch_rad: float  # at contact
    pivot_m: tuple[float, float]  # the right tool points away from here, from the hips
    home_m: tuple[float, float, float]  # where the right one's tip waits: from the hips, and over the floor
    room_m: float  # between the two tips
    arm_shares: tuple[
        float, float
    ]  # of a soft lift and a loud, that the forearm makes; the wrist makes the rest
    ceiling_m: float
    climbs: bool = False  # it is too flat to go straight from a low piece to a high one


def tapping_paths(
    station: Station,
    style: Style,
    strikes: Mapping[Limb, list[Strike]],
    places_m: Mapping[Limb, Array],
    travel: Spline,
) -> dict[Limb, Spline]:
    """`places_m` are the strikes' (n, 3) in the station's frame."""
    time_s = np.arange(travel.start_s[0], travel.start_s[-1] + 1.0, _GRID_S)
    hips_m = travel(time_s)
    away_s = {hand: _away_s(strikes[hand], time_s) for hand in HANDS}
    tips_m = {}
    for hand in HANDS:
        home_m = hips_m + np.multiply(style.home_m, (outward(hand), 1, 1))
        busy_m = _visiting(strikes[hand], places_m[hand])(time_s) if strikes[hand] else home_m
        idle = smooth(ease((away_s[hand] - _BUSY_S) / (_IDLE_S - _BUSY_S)), 0.05 / _GRID_S)
        tips_m[hand] = busy_m + idle[:, None] * (home_m - busy_m)
    overlap_m = np.maximum(tips_m["LH"][:, 0] + style.room_m - tips_m["RH"][:, 0], 0)
    overlap_m = smooth(widen(overlap_m, round(0.06 / _GRID_S)), 0.04 / _GRID_S)
    paths = {}
    for hand, other in zip(HANDS, reversed(HANDS), strict=True):
        giving = ease(away_s[hand] / _GIVING_S - 0.2)
        giving *= 1 - ease((away_s[other] - away_s[hand]) / _YIELDING_S - 1)  # or it would dart in late
        tips_m[hand][:, 0] += outward(hand) * np.minimum(overlap_m, 0.2) * smooth(giving, 0.015 / _GRID_S)
        if style.climbs:
            tips_m[hand][:, 2] += ease(away_s[hand] / _CLIMB_S) * _steps_up_m(tips_m[hand][:, 2])
        carry = even_spline(time_s, _poses(station, style, hand, tips_m[hand], hips_m))
        paths[hand] = carry + _lifts(style, strikes[hand], time_s[0], time_s[-1])
    return paths


def _steps_up_m(level_m: Array) -> Array:
    """To the highest level that is near in time."""
    over_m = level_m - level_m.min()
    highest_m = smooth(widen(over_m, round(0.16 / _GRID_S)), 0.04 / _GRID_S)
    return np.asarray(np.maximum(highest_m - over_m, 0))


def _away_s(strikes: list[Strike], time_s: Array) -> Array:
    """How long it is to the nearest stroke, or since its end."""
    starts_s = np.array([-np.inf, *(each.time_s for each in strikes), np.inf])
    ends_s = starts_s + np.array([0.0, *(each.press_s for each in strikes), 0.0])
    after = np.searchsorted(starts_s, time_s)
    return np.asarray(np.minimum(starts_s[after] - time_s, time_s - ends_s[after - 1]).clip(0, 10))


def _visiting(strikes: list[Strike], places_m: Array) -> Spline:
    """Through each place. Along a run the hand flows on sideways, and does not stop for each note."""
    knots = [
        (each.time_s + held_s, place_m)
        for each, place_m in zip(strikes, places_m, strict=True)
        for held_s in sorted({0.0, each.press_s})
    ]
    time_s, at_m = map(np.array, zip(*knots, strict=True))
    paces = np.pad(np.diff(at_m[:, 0]) / np.maximum(np.diff(time_s), LEAST_GAP_S), 1)
    slopes = np.zeros_like(at_m)
    slopes[:, 0] = np.clip(paces[:-1], np.minimum(paces[1:], 0), np.maximum(paces[1:], 0))
    return Spline.through(time_s, at_m, slopes, slopes)


def _poses(station: Station, style: Style, hand: Limb, tips_m: Array, hips_m: Array) -> Array:
    calm_m = np.column_stack([smooth(along, 0.1 / _GRID_S) for along in (tips_m - hips_m).T[:2]])
    pivot_m = np.multiply(style.pivot_m, (outward(hand), 1)) + 0.35 * calm_m * (1, 0)  # the trunk goes along
    poses = np.zeros((len(tips_m), N_CHANNELS))
    poses[:, YAW] = azimuth_rad(calm_m - pivot_m) + np.radians(station.player.turn_deg)
    poses[:, PITCH] = style.pitch_rad
    poses[:, :3] = station.pose.point(tips_m) - style.reach_m * aim(poses[:, YAW], style.pitch_rad)
    return poses


def _lifts(style: Style, strikes: list[Strike], first_s: float, last_s: float) -> Spline:
    stops = [Stop(arrive_s=first_s, leave_s=first_s, level_m=_HOVER_M)]
    stops += [Stop(arrive_s=s.time_s, leave_s=s.time_s + s.press_s, speed_m_s=s.speed_m_s) for s in strikes]
    stops += [Stop(arrive_s=last_s, leave_s=last_s, level_m=_HOVER_M)]
    manners = [
        Manner(
            hover_m=_HOVER_M,
            settle_s=0.13,
            prepare_s=0.2,
            fall_s=0.08 + 0.011 * end.speed_m_s,
            ceiling_m=style.ceiling_m,
            carried=min(max((end.arrive_s - start.leave_s - 0.05) / 0.2, 0.25), 0.82),
        )
        for start, end in pairwise(stops)
    ]
    height, carried = arcs(stops, manners)
    rise, tilt, flick = np.eye(N_CHANNELS)[[gesture.Z, PITCH, FLICK]]
    tilt, flick, arm = (
        tilt / style.reach_m,
        flick / style.reach_m,
        by_the_arm(carried, stops, style.arm_shares),
    )
    return total(carried @ (tilt - flick), arm @ (rise - tilt), height @ flick)
