"""How a hand holds its stick at the moment that it meets a target."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from busk.body.grips import STICK_REACH_M
from busk.core.gesture import N_CHANNELS, OPENING, PINCH, PITCH, YAW, Z, aim, azimuth_rad
from busk.core.pose import unit
from busk.core.units import Array, Limb
from busk.instruments.piece import SHAFT_RADIUS_M, Face
from busk.playing.seat import Seat, outward, twisted
from busk.scene.layout import Placed, Station, Target

# A stick points away from a spot near the elbow. Held from below, it lies more across the body.
MATCHED_PIVOT_M = np.array([0.37, 0.03, 0.0])
TRADITIONAL_PIVOT_M = np.array([0.46, 0.12, 0.0])
TWIST_SHARE = 0.4  # of a target's azimuth, by which the trunk turns towards it
READY_M, READY_SPLAY_RAD = 0.07, 0.12  # of a stick that is waiting
BEAD_OFFSET_M = 0.0075  # each hand keeps to its own side of a hit point, so that a flam's beads do not meet
RIM_CLEARANCE_M = 0.014  # of the shaft in an ordinary stroke, enough for the head to give
RIMSHOT_LEAD_M = 0.002  # the bead lands this much before the shaft, or the hoop would take the whole blow
# What a metre of lift at the tip asks of the hand: mostly a turn of the wrist, and some rise of the forearm.
LIFT = np.zeros(N_CHANNELS)
LIFT[Z], LIFT[PITCH] = 0.38, 0.62 / STICK_REACH_M
_PITCHES_RAD = np.radians(np.arange(-70, 80, 0.1))


@dataclass(frozen=True, kw_only=True, eq=False)
class Stance:
    pose: Array  # (N_CHANNELS,) as in a gesture's path
    target: Target | None = None
    normal: Array | None = None  # of the surface at the target, in the world

    @cached_property
    def tip_m(self) -> Array:
        return tips_m(self.pose)

    @cached_property
    def leverage(self) -> float:
        """The share of the tip's speed, as the stick pitches, that is square to the surface."""
        if self.normal is None:
            return 1.0
        return max(float(aim(self.pose[YAW], self.pose[PITCH] + np.pi / 2) @ self.normal), 0.5)

    def distance_m(self, other: "Stance") -> float:
        return math.dist(self.tip_m, other.tip_m)


def tips_m(poses: Array) -> Array:
    return np.asarray(poses[..., :3] + STICK_REACH_M * aim(poses[..., YAW], poses[..., PITCH]))


def striking(station: Station, seat: Seat, hand: Limb, target: Target) -> Stance:
    target, placed = suited(station, hand, target), station.pieces[target.piece]
    face = _face(placed)
    yaw_rad = _easy_yaw(station, seat, hand, target.position_m)
    if target.touch == "cross":  # the stick must lie on the head, so nearly across its middle
        across_rad = _yaw_near(yaw_rad, target.position_m - placed.pose.position_m)
        yaw_rad = across_rad + 0.3 * (yaw_rad - across_rad)
    aside_m = placed.pose.inverse().direction(aim(yaw_rad - outward(hand) * np.pi / 2, 0.0)) * [1, 1, 0]
    local_m = target.local_m + BEAD_OFFSET_M * aside_m
    tip_m = placed.pose.point(local_m)
    gaps_m = _rim_gaps_m(face, local_m, placed.pose.inverse().direction(aim(yaw_rad, _PITCHES_RAD)))
    pitch_rad = _easy_pitch(station, seat, tip_m)
    if target.touch == "tip":
        clear = _PITCHES_RAD[gaps_m >= RIM_CLEARANCE_M]
        pitch_rad = min(pitch_rad, clear.max(initial=np.radians(-45)))
    elif np.isfinite(gaps_m).any():
        wanted_m = RIMSHOT_LEAD_M if target.touch == "rimshot" else 0.0
        pitch_rad = _PITCHES_RAD[np.argmin(abs(gaps_m - wanted_m))]
    pose = _pose(tip_m - STICK_REACH_M * aim(yaw_rad, pitch_rad), yaw_rad, pitch_rad)
    pose[OPENING] = target.touch == "cross"
    return Stance(pose=pose, target=target, normal=placed.pose.direction(_normal(face, target)))


def choking(station: Station, seat: Seat, hand: Limb, target: Target) -> Stance:
    """The fingers at a cymbal's near edge, with the stick cocked up out of the way."""
    placed = station.pieces[target.piece]
    yaw_rad = _easy_yaw(station, seat, hand, placed.pose.position_m)
    inward = unit(placed.pose.inverse().direction(aim(yaw_rad, 0.0)) * [1, 1, 0])
    fulcrum_m = placed.pose.point(-inward * (_face(placed).radius_m + 0.02) + [0, 0, 0.022])
    pose = _pose(fulcrum_m, yaw_rad, float(np.arcsin(placed.pose.direction(inward)[2])) + np.radians(28))
    pose[PINCH] = 1.0
    return Stance(pose=pose, target=target)


def ready(station: Station, seat: Seat, hand: Limb) -> Stance:
    """Waiting over the nearest thing to a snare, so that the stick never waits inside a piece."""
    tip_m = station.pose.point([0.0, 0.54, seat.elbow_height_m - 0.13])
    near = [t for t in station.targets.values() if t.touch == "tip" and math.dist(t.position_m, tip_m) < 0.3]
    if near:
        pose = striking(station, seat, hand, min(near, key=lambda t: math.dist(t.position_m, tip_m))).pose
    else:
        yaw_rad, pitch_rad = _easy_yaw(station, seat, hand, tip_m), _easy_pitch(station, seat, tip_m)
        pose = _pose(tip_m - STICK_REACH_M * aim(yaw_rad, pitch_rad), yaw_rad, pitch_rad)
    pose[YAW] -= outward(hand) * READY_SPLAY_RAD
    return Stance(pose=pose + READY_M * LIFT)


def suited(station: Station, hand: Limb, target: Target) -> Target:
    """The target that a hand uses for this one. A cross-stick points away from the hand that lays it down."""
    if target.touch != "cross":
        return target
    twins = [t for t in station.targets.values() if t.piece == target.piece and t.touch == "cross"]
    return min(twins, key=lambda twin: outward(hand) * twin.local_m[0])


def _face(placed: Placed) -> Face:
    face = placed.piece.face()
    assert face is not None, "only a piece with a face has targets"
    return face


def _pose(fulcrum_m: Array, yaw_rad: float, pitch_rad: float) -> Array:
    pose = np.zeros(N_CHANNELS)
    pose[:3], pose[YAW], pose[PITCH] = fulcrum_m, yaw_rad, pitch_rad
    return pose


def _easy_yaw(station: Station, seat: Seat, hand: Limb, tip_m: Array) -> float:
    tip_m = station.pose.inverse().point(tip_m)
    pivot_m = TRADITIONAL_PIVOT_M if hand == station.traditional_hand else MATCHED_PIVOT_M
    pivot_m = twisted(pivot_m * [outward(hand), 1, 1], TWIST_SHARE * azimuth_rad(tip_m - seat.pelvis_m))
    return float(azimuth_rad(tip_m - pivot_m) + np.radians(station.player.turn_deg))


def _yaw_near(yaw_rad: float, direction: Array) -> float:
    return float(yaw_rad + (azimuth_rad(direction) - yaw_rad + np.pi) % (2 * np.pi) - np.pi)


def _easy_pitch(station: Station, seat: Seat, tip_m: Array) -> float:
    """The hand follows a high or a low target only part of the way, and the stick's slope does the rest."""
    over_elbow_m = tip_m[2] - station.pose.position_m[2] - seat.elbow_height_m
    return float(np.arcsin(np.clip((0.32 * over_elbow_m - 0.012) / STICK_REACH_M, -0.7, 0.7)))


def _rim_gaps_m(face: Face, tip_m: Array, directions: Array) -> Array:
    """For each direction of a stick with its tip here, the shaft's height where it last crosses the rim."""
    a, b = (directions[:, :2] ** 2).sum(1), directions[:, :2] @ tip_m[:2]
    outside = tip_m[:2] @ tip_m[:2] - face.radius_m**2
    with np.errstate(invalid="ignore", divide="ignore"):
        back_m = (b - np.sign(outside) * np.sqrt(b * b - a * outside)) / a
    gaps_m = tip_m[2] - back_m * directions[:, 2] - face.rim_height_m - SHAFT_RADIUS_M
    return np.where(np.isfinite(gaps_m), gaps_m, np.inf)


def _normal(face: Face, target: Target) -> Array:
    radius_m = max(float(np.hypot(*target.local_m[:2])), 1e-6)
    slope = (face.height_m(radius_m + 1e-3) - face.height_m(radius_m - 1e-3)) / 2e-3
    return unit([*(-slope * target.local_m[:2] / radius_m), 1.0])
