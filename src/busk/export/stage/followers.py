"""Motion that the simulation does not need but an onlooker would miss: twisting skin, ribs, toes and eyes."""

import zlib

import numpy as np

from busk.core.easing import ease
from busk.core.keyboard import HEAD_X_M, LOWEST_PITCH
from busk.core.pose import Pose, X, Y, Z, compose, turn, unit, wrapped
from busk.core.units import FEET, HANDS, Array, Limb
from busk.engine.places import bone_poses
from busk.engine.recording import Contact, Performance
from busk.export.stage.nodes import Track, thinned
from busk.export.stage.pedals import board_pitch_rad
from busk.playing.gaze import EYES, watched_m
from busk.playing.life import BREATH_RAD
from busk.playing.seat import UPRIGHT_STOOP_RAD

TOLERANCE_RAD = 0.015
SHOULDER_LAG = 0.6  # the share of the upper arm's roll that the skin at the shoulder does not follow
FACE_RATE_HZ = 25
EYES_M = np.array([0.0, 0.085, 0.03])  # from the head's joint
EYE_RANGE_RAD = (-0.5, -0.42), (0.5, 0.2)  # to the left and up: as far as is comfortable, by eye
LID_SHARE = 0.6  # of the eye's pitch
BREATH_M = np.array([0.0, 0.003, 0.0015])  # of the breastbone in a quiet breath, either way; an estimate
BLINK_S, BLINK_RAD = 0.08, 0.62  # to close, and again to open; how far the lid turns


def follower_tracks(performance: Performance) -> dict[str, Track]:
    tracks = _eyes(performance)
    for hand, foot in zip(HANDS, FEET, strict=True):
        tracks |= twist_tracks(performance, hand[0]) | _toes(performance, foot)
    return {name: track for name, track in tracks.items() if name in performance.skeleton.names}


def twist_tracks(performance: Performance, side: str) -> dict[str, Track]:
    """A bone rolls as one, but its skin is wrung a little at a time from one joint to the next."""
    shoulder_m, elbow_m, wrist_m = (
        performance.skeleton.joint_m(f"{bone}_{side}") for bone in ("upperarm", "forearm", "hand")
    )
    tracks: dict[str, Track] = {}
    for bone, axis, shares in (
        ("upperarm", unit(elbow_m - shoulder_m), {"upperarm_twist": -SHOULDER_LAG}),
        ("hand", unit(wrist_m - elbow_m), {"forearm_twist": 0.5, "wrist_twist": 0.95}),
    ):
        if (rotation := performance.bone_rotation.get(f"{bone}_{side}")) is not None:
            roll_rad = wrapped(2 * np.arctan2(rotation[:, :3] @ axis, rotation[:, 3]))
            time_s, roll_rad = thinned(performance.time_s, np.unwrap(roll_rad), TOLERANCE_RAD)
            tracks |= {
                f"{name}_{side}": Track(time_s, turn(axis, k * roll_rad)) for name, k in shares.items()
            }
    return tracks


def _toes(performance: Performance, foot: Limb) -> dict[str, Track]:
    """The toes lie on the footboard when it is steeper than the foot."""
    side = foot[0]
    ankle = bone_poses(performance, f"foot_{side}")
    ball_m = ankle.point(
        performance.skeleton.joint_m(f"toes_{side}") - performance.skeleton.joint_m(f"foot_{side}")
    )
    pitch_rad, bend_rad = np.arcsin(ankle.direction(Y)[:, 2].clip(-1, 1)), np.zeros(len(ball_m))
    for pedal in performance.station.pedals.values():
        if pedal.limb == foot:
            nearness = np.interp(np.hypot(*(ball_m - pedal.pose.position_m)[:, :2].T), [0.03, 0.08], [1, 0])
            bend_rad = np.maximum(bend_rad, nearness * (board_pitch_rad(pedal, performance) - pitch_rad))
    time_s, bend_rad = thinned(performance.time_s, np.minimum(bend_rad, 0.8), TOLERANCE_RAD)
    return {f"toes_{side}": Track(time_s, turn(X, bend_rad))}


def rib_tracks(performance: Performance) -> dict[str, Track]:
    """Only breathing moves the upper back, and the chest fills as that straightens."""
    if (
        rotation := performance.bone_rotation.get("spine3")
    ) is None or "ribs" not in performance.skeleton.names:
        return {}
    station, stoop_rad = performance.station, -2 * np.arctan2(rotation[:, 0], rotation[:, 3])
    easy_deg = station.strung_piece()[1].hold().easy_deg.get("stoop", 0) if station.strung else None
    breath = ((UPRIGHT_STOOP_RAD if easy_deg is None else np.radians(easy_deg)) - stoop_rad) / BREATH_RAD
    time_s, breath = thinned(performance.time_s, breath.clip(-1.2, 2.6), 0.12)
    rest_m = performance.skeleton.joint_m("ribs") - performance.skeleton.joint_m("spine3")
    return {"ribs": Track(time_s, rest_m + np.outer(breath, BREATH_M))}


def _eyes(performance: Performance) -> dict[str, Track]:
    """The eyes jump to where the hands are about to play, and the lids follow them and blink."""
    first_s, last_s = performance.time_s[[0, -1]]
    time_s = np.linspace(first_s, last_s, max(round((last_s - first_s) * FACE_RATE_HZ), 1) + 1)
    if last_s <= first_s:
        return {}
    gaze_rad = _gaze_rad(performance, time_s)
    lid_rad = LID_SHARE * gaze_rad[:, 1]
    blinks = _blinks(time_s + zlib.crc32(performance.station.name.encode()) % 97)
    lid_s, lid_rad = thinned(time_s, lid_rad - blinks * (BLINK_RAD + lid_rad), 2 * TOLERANCE_RAD)
    gaze_s, gaze_rad = thinned(time_s, gaze_rad, 2 * TOLERANCE_RAD)
    gaze = Track(gaze_s, compose(turn(Z, gaze_rad[:, 0]), turn(X, gaze_rad[:, 1])))
    lid = Track(lid_s, turn(X, lid_rad))
    return {"eye_R": gaze, "eye_L": gaze, "eyelid_R": lid, "eyelid_L": lid}


def _gaze_rad(performance: Performance, time_s: Array) -> Array:
    """(n_times, 2) to the left and up, in the head. With nothing to aim at, they look where it points."""
    hits = [contact for contact in performance.contacts if contact.limb in HANDS]
    if not hits or performance.station.shakers:
        return np.zeros((len(time_s), 2))
    struck_s = np.array([hit.time_s for hit in hits])
    places_m = _places_m(performance, hits, _frames(performance, struck_s))
    seen_m = watched_m(time_s, struck_s, places_m, [hit.limb for hit in hits], EYES)
    head = bone_poses(performance, "head", _frames(performance, time_s))
    x, y, z = (head.inverse().point(seen_m) - EYES_M).T
    gaze_rad = np.clip(np.column_stack([np.arctan2(-x, y), np.arctan2(z, np.hypot(x, y))]), *EYE_RANGE_RAD)
    coming = np.searchsorted(struck_s, time_s)
    away_s = np.minimum(
        np.append(struck_s, np.inf)[coming] - time_s, time_s - np.append(-np.inf, struck_s)[coming]
    )
    return np.asarray(gaze_rad * ease((1.3 - away_s) / 0.15)[:, None])


def _frames(performance: Performance, time_s: Array) -> Array:
    return np.asarray(
        np.searchsorted(performance.time_s, time_s - 1e-6).clip(max=len(performance.time_s) - 1)
    )


def _places_m(performance: Performance, hits: list[Contact], frames: Array) -> Array:
    """A string player watches the hand that stops the strings."""
    if performance.strings:
        return bone_poses(performance, "middle2_L", frames).position_m
    poses = [performance.station.pieces[hit.piece].pose for hit in hits]
    pieces = Pose(np.array([pose.position_m for pose in poses]), np.array([pose.rotation for pose in poses]))
    if performance.piano:
        return pieces.point(np.outer(HEAD_X_M[[hit.pitch - LOWEST_PITCH for hit in hits]], X))
    return pieces.point([hit.local_m for hit in hits])


def _blinks(time_s: Array) -> Array:
    """1 when shut. Every 3.7 s or so, and never evenly."""
    count = np.round(time_s / 3.7 - 0.7)
    shut_s = np.round(FACE_RATE_HZ * 3.7 * (count + 0.7 + 0.3 * np.sin(2.4 * count))) / FACE_RATE_HZ
    return np.asarray(np.clip(1.25 - abs(time_s - shut_s) / BLINK_S, 0, 1))
