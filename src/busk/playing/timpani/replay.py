"""A timpanist who follows recorded mallets, at a drum that stands where their blows show it."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np
from msgspec import structs

from busk.capture.mallet import MalletPath
from busk.core.easing import least_jerk
from busk.core.gesture import aim
from busk.core.pose import Pose, Z, turn
from busk.core.spline import Spline
from busk.core.units import Array, Limb
from busk.instruments.piece import HitPoint
from busk.instruments.timpani import MALLET_RADIUS_M, Timpano
from busk.playing.seat import outward
from busk.playing.smoothing import smooth
from busk.playing.timpani.mallet import THUMBS_RAD
from busk.playing.timpani.recorded import Blow, blows, facing_rad
from busk.playing.timpani.shapes import CONTACT_S
from busk.playing.timpani.tracing import SIDES, Trace, strike_at
from busk.scene.scene import Scene, Timpanist
from busk.scene.station import Station

LEAST_SPEED_M_S = 0.4  # a tip that only grazed the head in the recording must still sound
_BEHIND_M, _ASIDE_M = 0.72, 0.05  # the player from the blows; and a lone mallet's from their middle
_HEAD_HEIGHTS_M = (0.76, 1.05)  # outside these, the capture's zero is not the floor
_KNOT_S, _JITTER_S = 0.008, 0.004  # the second is the width over which the markers' noise is smoothed
_BEND_S = 0.05  # over which a way is bent, so that each blow meets the one level head; less for a far one
_LESS_DENT_M = 0.005
_EASING_S = 0.4  # before the first frame and after the last


def stage(scene: Scene, mallets: Mapping[Limb, MalletPath]) -> Scene:
    """The scene's first timpanist and one of their drums, moved to suit the capture, which stays as it is."""
    name, player = next((n, p) for n, p in scene.players.items() if isinstance(p, Timpanist))
    drums = [(key, piece) for key, piece in scene.pieces.items() if isinstance(piece, Timpano)]
    key, drum = drums[(len(drums) - 1) // 2]
    spots_m = {hand: np.median([blow.position_m for blow in blows(m)], axis=0) for hand, m in mallets.items()}
    # A simulated head dents less than these recordings do, and the odd blow is recorded far too high or low.
    heights_m = [blow.position_m[2] for mallet in mallets.values() for blow in blows(mallet)]
    for spot_m in spots_m.values():
        spot_m[2] = np.mean(np.percentile(heights_m, (10, 90))) - _LESS_DENT_M
    yaw_rad, middle_m = facing_rad(list(mallets.values())), np.mean(list(spots_m.values()), axis=0)
    if len(mallets) == 1:
        middle_m -= _ASIDE_M * (1 if "RH" in mallets else -1) * aim(yaw_rad - np.pi / 2, 0.0)
    head_m = float(middle_m[2]) - MALLET_RADIUS_M
    height_m = head_m if _HEAD_HEIGHTS_M[0] <= head_m <= _HEAD_HEIGHTS_M[1] else 0.86
    floor_m = (middle_m - _BEHIND_M * aim(yaw_rad, 0.0)) * [1, 1, 0] + (head_m - height_m) * Z
    radius_m, floor = drum.diameter_m / 2, Pose(floor_m, turn(Z, yaw_rad))
    centre_m = (0.0, _BEHIND_M - radius_m * drum.usual_hit_points()[f"{player.spot}_right"].at[1], height_m)
    points = {
        f"recorded_{SIDES[hand]}": HitPoint(
            at=tuple(((floor.inverse().point(m) - centre_m)[:2] / radius_m).tolist())
        )
        for hand, m in spots_m.items()
    }
    drum = structs.replace(
        drum, position_m=centre_m, on="", player="", tilt_deg=0, turn_deg=0, hit_points=points
    )
    player = structs.replace(
        player, position_m=tuple(floor_m.tolist()), turn_deg=float(np.degrees(yaw_rad)), setup="right"
    )
    ears_m = floor.point(np.subtract(scene.listener.position_m, scene.players[name].position_m))
    listener = structs.replace(scene.listener, position_m=tuple(ears_m.tolist()), turn_deg=player.turn_deg)
    return replace(scene, players={name: player}, pieces={key: drum}, listener=listener)


def follow(station: Station, hand: Limb, mallet: MalletPath, speed: float, start_s: float) -> Trace:
    """On a clock that reads 0 at the time `start_s` of the capture, once that is played at this speed."""
    assert isinstance(station.player, Timpanist)
    (piece,) = station.pieces
    target, touches = station.targets[f"{piece}_recorded_{SIDES[hand]}"], blows(mallet)
    level_m = float(target.position_m[2])
    ends: list[Blow | None] = [None, *touches, None]
    legs = [_leg(mallet, start, end, level_m, speed) for start, end in pairwise(ends)]
    time_s, position_m, velocity_m_s = map(np.concatenate, zip(*legs, strict=True))
    words = (station.player.stroke,)
    strikes = [
        strike_at(station, target, float(times_s[-1]) - start_s, -float(velocities_m_s[-1, 2]), words)
        for times_s, _, velocities_m_s in legs[:-1]
    ]
    hold = Spline.constant([THUMBS_RAD[station.player.grip], 0.0, level_m])
    return Trace(
        tip=Spline.through(time_s - start_s, position_m, velocity_m_s, velocity_m_s),
        hold=hold,
        strikes=strikes,
    )


def idle(station: Station, hand: Limb) -> Trace:
    """A hand that was not recorded waits over the drum, out of the other's way."""
    assert isinstance(station.player, Timpanist)
    level_m = float(next(iter(station.targets.values())).position_m[2])
    tip_m = (
        station.pose.point((outward(hand) * 0.2, _BEHIND_M - 0.06, 0.0)) * [1, 1, 0] + (level_m + 0.16) * Z
    )
    hold = Spline.constant([THUMBS_RAD[station.player.grip], 0.0, level_m])
    return Trace(tip=Spline.constant(tip_m), hold=hold, strikes=[])


def _leg(
    mallet: MalletPath, start: Blow | None, end: Blow | None, level_m: float, speed: float
) -> tuple[Array, Array, Array]:
    """The times, positions and velocities of the tip between two blows, or to an end of the capture."""
    last_s = mallet.last_s
    from_s = start.touch_s + CONTACT_S * speed if start else -_EASING_S
    to_s = end.touch_s if end else last_s + _EASING_S
    time_s = np.linspace(
        from_s, max(to_s, from_s + CONTACT_S), max(int((to_s - from_s) / _KNOT_S), 4) * 4 + 1
    )
    position_m = _with_easing(mallet, time_s)
    width, count = _JITTER_S / (time_s[1] - time_s[0]), min(16, len(time_s) - 1)
    # Mirrored through its ends, so that smoothing keeps both the place and the speed of each blow.
    mirrored_m = np.pad(position_m, [(count, count), (0, 0)], mode="reflect", reflect_type="odd")
    position_m = np.column_stack([smooth(along, width) for along in mirrored_m.T])[count:-count]
    heights_m, length_s = position_m[:, 2], time_s[-1] - time_s[0]
    for blow, index in (start, 0), (end, -1):
        if blow:
            away_s, short_m = abs(time_s - time_s[index]), level_m - heights_m[index]
            bend_s = float(np.interp(abs(short_m), (0.012, 0.024), (_BEND_S, _BEND_S / 2)))
            heights_m += short_m * (1 - least_jerk(away_s / min(bend_s, length_s)))
    time_s = time_s / speed
    # Between its blows a tip stays clear of the head, though a marker's noise may not.
    clear_s = np.minimum(time_s - time_s[0] if start else np.inf, time_s[-1] - time_s if end else np.inf)
    heights_m[:] = np.maximum(heights_m, level_m + np.minimum(LEAST_SPEED_M_S * clear_s, 0.008))
    return time_s[::4], position_m[::4], np.gradient(position_m, time_s, axis=0)[::4]


def _with_easing(mallet: MalletPath, time_s: Array) -> Array:
    """A capture starts and stops in mid-air, so the tip has a moment to gather and lose that speed."""
    last_s, position_m = mallet.last_s, mallet.at(time_s)
    for edge_s, inward in (0.0, 1), (last_s, -1):
        edge_m, within_m = mallet.at(np.array([edge_s, edge_s + 0.016 * inward]))
        beyond_s = np.maximum((edge_s - time_s) * inward, 0.0)
        position_m += np.outer(0.04 * np.expm1(-beyond_s / 0.04), (within_m - edge_m) / 0.016)
    return position_m
