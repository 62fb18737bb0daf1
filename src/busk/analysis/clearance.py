"""How far a pianist's fingers ever go into each other, or into the keys. It reads only the take."""

from itertools import combinations

import numpy as np

from busk.body.fingers import FINGERS
from busk.body.hands import build_bare_rig
from busk.core import keyboard as keys
from busk.core.units import HANDS, Array
from busk.engine.places import bone_poses
from busk.engine.recording import Performance

_ALONG = np.linspace(0, 1, 4)[:, None]  # the balls that stand for one bone of a finger


def finger_balls(performance: Performance) -> list[tuple[Array, Array]]:
    """For each finger, the balls along its last two bones: centres in the piano's frame, and radii."""
    body, piano, fingers = build_bare_rig(performance.station.physique), performance.station.piano, []
    assert piano
    for hand in HANDS:
        flesh = body.flesh(hand)
        for finger in FINGERS:
            points = [flesh[finger + joint] for joint in ("2", "3", "")]
            poses = [
                piano.pose.inverse() @ bone_poses(performance, body.rig.hinges[p.joint].bone) for p in points
            ]
            ends_m = np.stack(
                [pose.point(point.offset_m) for pose, point in zip(poses, points, strict=True)], axis=1
            )
            shares = np.vstack(
                [np.hstack([1 - _ALONG, _ALONG, 0 * _ALONG]), np.hstack([0 * _ALONG, 1 - _ALONG, _ALONG])[1:]]
            )
            fingers.append((shares @ ends_m, shares @ [point.radius_m for point in points]))
    return fingers


def finger_overlaps_m(performance: Performance) -> Array:
    """(n_frames, 10, 10) the deepest that each finger is inside each later one."""
    fingers = finger_balls(performance)
    overlaps_m = np.zeros((len(performance.time_s), len(fingers), len(fingers)), np.float32)
    for (a, (one_m, one_radii_m)), (b, (other_m, other_radii_m)) in combinations(enumerate(fingers), 2):
        near = np.flatnonzero(np.linalg.norm(one_m[:, 3] - other_m[:, 3], axis=1) < 0.08)
        apart_m = np.linalg.norm(one_m[near, :, None] - other_m[near, None], axis=-1)
        overlaps_m[near, a, b] = np.maximum(one_radii_m[:, None] + other_radii_m - apart_m, 0).max(
            axis=(1, 2)
        )
    return overlaps_m


def key_overlaps_m(performance: Performance) -> Array:
    """(n_frames, 10) the deepest that each finger is inside any key."""
    assert performance.piano
    sunk_m, frames = performance.piano.keys * keys.DIP_M, np.arange(len(performance.time_s))[:, None]
    half_m = np.where(keys.IS_BLACK, keys.BLACK_WIDTH_M, keys.WHITE_WIDTH_M) / 2
    overlaps_m = np.zeros((len(frames), 10))
    for finger, (centres_m, radii_m) in enumerate(finger_balls(performance)):
        x_m, y_m, z_m = np.moveaxis(centres_m, -1, 0)
        for offset in range(-2, 2):
            key = np.clip(np.searchsorted(keys.TAIL_X_M, x_m) + offset, 0, keys.N_KEYS - 1)
            in_m = y_m - keys.FRONT_Y_M[key]
            top_m = keys.TOP_Z_M[key] - sunk_m[frames, key] * (1 - in_m / keys.LEVER_M)
            outside_m = np.array([abs(x_m - keys.HEAD_X_M[key]) - half_m[key], -in_m, z_m - top_m])
            gap_m = np.linalg.norm(np.maximum(outside_m, 0), axis=0) + np.minimum(outside_m.max(axis=0), 0)
            # Beside a black key, a white one is cut away.
            is_cut = (
                ~keys.IS_BLACK[key] & (y_m > keys.BLACK_FRONT_M) & (abs(x_m - keys.TAIL_X_M[key]) > 0.008)
            )
            overlaps_m[:, finger] = np.maximum(
                overlaps_m[:, finger], np.where(is_cut, 0, radii_m - gap_m).max(axis=1)
            )
    return overlaps_m
