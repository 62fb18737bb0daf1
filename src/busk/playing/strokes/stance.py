"""How a hand holds its stick at the moment that it meets a target."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from busk.body.grips import STICK_REACH_M
from busk.core.gesture import N_CHANNELS, OPENING, PINCH, PITCH, YAW, Z, aim, azimuth_rad
from busk.core.pose import unit, wrapped
from busk.core.units import Array, Limb
from busk.instruments.percussion.hand_drums import HandDrum
from busk.instruments.piece import SHAFT_RADIUS_M, Face
from busk.playing.seat import Seat, outward, twisted
from busk.playing.strokes.solids import gaps_m, solids_of, within_reach
from busk.scene.station import Station, Target

# A stick points away from a spot near the elbow. Held from below, it lies more across the body.
MATCHED_PIVOT_M = np.array([0.41, 0.03, 0.0])
TRADITIONAL_PIVOT_M = np.array([0.50, 0.12, 0.0])
MATCHED_DROP_M, TRADITIONAL_DROP_M = 0.012, 0.085  # from the fulcrum to a tip at the elbow's height
TWIST_SHARE = 0.4  # of a target's azimuth, by which the trunk turns towards it
READY_M, READY_SPLAY_RAD = 0.07, 0.12  # of a stick that is waiting
BEAD_OFFSET_M = 0.008  # each hand keeps to its own side of a hit point, so that a flam's beads do not meet
HOOP_CLEARANCE_M, EDGE_CLEARANCE_M = 0.014, 0.01  # of the shaft in an ordinary stroke; a head gives way
RIM_MARGIN_M = 0.025  # and a hoop's height more; at 12 mm from its edge, loud strokes missed a disc
RIMSHOT_LEAD_M = 0.0008  # the bead lands this much before the shaft, or the hoop would take the whole blow
CROSS_ASKEW_RAD = 0.23  # from a diameter: it lies beyond the middle, which the other stick can then strike
CHOKE_OUT_M, CHOKE_UP_M = 0.007, 0.016  # the fulcrum from the edge, which dips under the fingers as it swings
ROOM_M = 0.02  # that a stance likes from the other pieces
# What a metre of lift at the tip asks of the hand: mostly a turn of the wrist, and some rise of the forearm.
LIFT = np.zeros(N_CHANNELS)
LIFT[Z], LIFT[PITCH] = 0.38, 0.62 / STICK_REACH_M
_PITCHES_RAD = np.radians(np.arange(-70, 80, 0.1))
# Ways to give another piece room, as a turn and a steepening: the least awkward first.
_DODGES_RAD = np.radians(sorted(product(range(-30, 31, 10), (0, 8, 16, 26)), key=lambda d: abs(d[0]) + d[1]))


@dataclass(frozen=True, kw_only=True, eq=False)
class Stance:
    pose: Array  # (N_CHANNELS,) as in a gesture's path
    target: Target | None = None
    normal: Array | None = None  # of the surface at the target, in the world
    room_m: float = ROOM_M  # from the other pieces, up to ROOM_M; negative if one is in the way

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


def suited(station: Station, hand: Limb, target: Target) -> Target:
    """The target that a hand uses for this one: a cross-stick points away from the hand that holds it,
    and each hand has its own side of a hand drum.
    """
    if isinstance(station.pieces[target.piece].piece, HandDrum) and (hand == "LH") != station.is_mirrored:
        return station.targets.get(f"{target.name}_other", target)
    if target.touch != "cross":
        return target
    twins = [t for t in station.targets.values() if t.piece == target.piece and t.touch == "cross"]
    return min(twins, key=lambda twin: outward(hand) * twin.local_m[0])


class Stances:
    """One hand's stances at one station. Each is found once, so equal stances are the same object."""

    def __init__(self, station: Station, seat: Seat, hand: Limb) -> None:
        self._station, self._seat, self._hand = station, seat, hand
        self._solids = {solid.name: solid for solid in solids_of(station)}
        self._found: dict[tuple[str, bool], Stance] = {}

    def at(self, target: str, *, is_choke: bool = False) -> Stance:
        if (target, is_choke) not in self._found:
            goal = suited(self._station, self._hand, self._station.targets[target])
            self._found[target, is_choke] = self._choking(goal) if is_choke else self._striking(goal)
        return self._found[target, is_choke]

    @cached_property
    def home(self) -> Stance:
        """Waiting over the nearest thing to a snare, so that the stick never waits inside a piece."""
        tip_m = self._station.pose.point([0.0, 0.54, self._seat.elbow_height_m - 0.13])
        targets = [target for target in self._station.targets.values() if target.touch == "tip"]
        near = {d_m: t.name for t in targets if (d_m := math.dist(t.position_m, tip_m)) < 0.3}
        over = self.at(near[min(near)]).pose if near else _pose(tip_m, self._yaw(tip_m), self._pitch(tip_m))
        pose = over + READY_M * LIFT
        pose[YAW] -= outward(self._hand) * READY_SPLAY_RAD
        return Stance(pose=pose)

    def _striking(self, target: Target) -> Stance:
        own, yaw_rad = self._solids[target.piece], self._yaw(target.position_m)
        if target.touch == "cross":
            off_rad = wrapped(azimuth_rad(target.position_m - own.origin_m) - yaw_rad)
            yaw_rad += float(off_rad) + outward(self._hand) * CROSS_ASKEW_RAD
        others = within_reach([s for s in self._solids.values() if s is not own], target.position_m)
        options = []
        for turn_rad, steeper_rad in _DODGES_RAD:
            pose = self._meeting(target, yaw_rad + turn_rad, steeper_rad)
            options.append((gaps_m(others, pose + np.array([[0], [0.04]]) * LIFT).min(initial=ROOM_M), pose))
            if options[-1][0] == ROOM_M:
                break
        room_m, pose = max(options, key=lambda option: option[0])
        pose[OPENING] = target.touch == "cross"
        return Stance(pose=pose, target=target, normal=own.axes @ _normal(own.face, target), room_m=room_m)

    def _meeting(self, target: Target, yaw_rad: float, steeper_rad: float) -> Array:
        """The bead on the target, with the shaft clear of the rim, or on it if the stroke wants that."""
        own = self._solids[target.piece]
        away_rad = azimuth_rad(target.position_m - self._station.pose.position_m)
        aside = aim(away_rad - outward(self._hand) * np.pi / 2, 0.0) @ own.axes * [1, 1, 0]
        local_m = target.local_m + BEAD_OFFSET_M * aside
        if target.touch in ("tip", "dead") and not any(own.face.half_m):  # a bar may be struck at its end
            local_m = _well_inside(own.face, local_m)
        tip_m = own.origin_m + own.axes @ local_m
        over_rim_m = _over_rim_m(own.face, local_m, aim(yaw_rad, _PITCHES_RAD) @ own.axes)
        pitch_rad = self._pitch(tip_m)
        if target.touch in ("tip", "dead", "scrape"):
            clearance_m = HOOP_CLEARANCE_M if own.face.rim_height_m else EDGE_CLEARANCE_M
            flattest_rad = _PITCHES_RAD[over_rim_m >= clearance_m].max(initial=np.radians(-45))
            pitch_rad = min(pitch_rad, flattest_rad) - steeper_rad
        elif np.isfinite(over_rim_m).any():
            wanted_m = RIMSHOT_LEAD_M if target.touch == "rimshot" else 0.0
            pitch_rad = _PITCHES_RAD[np.argmin(abs(over_rim_m - wanted_m))]
        return _pose(tip_m, yaw_rad, pitch_rad)

    def _choking(self, target: Target) -> Stance:
        """The fingers at a cymbal's near edge, with the stick cocked up out of the way."""
        own, pose = self._solids[target.piece], np.zeros(N_CHANNELS)
        pose[YAW], pose[PINCH] = self._yaw(own.origin_m), 1.0
        inward = unit(aim(pose[YAW], 0.0) @ own.axes * [1, 1, 0])
        pose[:3] = own.origin_m + own.axes @ (
            -inward * (own.face.radius_m + CHOKE_OUT_M) + [0, 0, CHOKE_UP_M]
        )
        pose[PITCH] = np.arcsin((own.axes @ inward)[2]) + np.radians(28)
        return Stance(pose=pose, target=target)

    def _yaw(self, tip_m: Array) -> float:
        station, hand = self._station, self._hand
        tip_m = station.pose.inverse().point(tip_m)
        pivot_m = TRADITIONAL_PIVOT_M if hand == station.traditional_hand else MATCHED_PIVOT_M
        twist_rad = TWIST_SHARE * azimuth_rad(tip_m - self._seat.pelvis_m)
        yaw_rad = azimuth_rad(tip_m - twisted(pivot_m * [outward(hand), 1, 1], twist_rad))
        return float(yaw_rad + np.radians(station.player.turn_deg))

    def _pitch(self, tip_m: Array) -> float:
        """The hand follows a high or low target part of the way, and the stick's slope does the rest."""
        over_elbow_m = tip_m[2] - self._station.pose.position_m[2] - self._seat.elbow_height_m
        drop_m = TRADITIONAL_DROP_M if self._hand == self._station.traditional_hand else MATCHED_DROP_M
        return float(np.arcsin(np.clip((0.32 * over_elbow_m - drop_m) / STICK_REACH_M, -0.7, 0.7)))


def _pose(tip_m: Array, yaw_rad: float, pitch_rad: float) -> Array:
    pose = np.zeros(N_CHANNELS)
    pose[:3], pose[YAW], pose[PITCH] = tip_m - STICK_REACH_M * aim(yaw_rad, pitch_rad), yaw_rad, pitch_rad
    return pose


def _well_inside(face: Face, tip_m: Array) -> Array:
    """Nearer the rim a bead would slip off, or its shaft clear the rim only at a slope that no wrist has."""
    most_m = max(face.radius_m - RIM_MARGIN_M - face.rim_height_m, BEAD_OFFSET_M)
    if (radius_m := float(np.hypot(*tip_m[:2]))) <= most_m:
        return tip_m
    rise_m = face.height_m(most_m) - face.height_m(radius_m)
    return np.array([*tip_m[:2] * most_m / radius_m, tip_m[2] + rise_m])


def _over_rim_m(face: Face, tip_m: Array, directions: Array) -> Array:
    """For each direction of a stick with its tip here, the shaft's height where it last crosses the rim."""
    a, b = (directions[:, :2] ** 2).sum(1), directions[:, :2] @ tip_m[:2]
    outside = tip_m[:2] @ tip_m[:2] - face.radius_m**2
    with np.errstate(invalid="ignore", divide="ignore"):
        back_m = (b - np.copysign(np.sqrt(b * b - a * outside), outside)) / a
    heights_m = tip_m[2] - back_m * directions[:, 2] - face.rim_height_m - SHAFT_RADIUS_M
    return np.where(np.isfinite(heights_m), heights_m, np.inf)


def _normal(face: Face, target: Target) -> Array:
    radius_m = max(float(np.hypot(*target.local_m[:2])), 1e-6)
    slope = (face.height_m(radius_m + 1e-3) - face.height_m(radius_m - 1e-3)) / 2e-3
    return unit([*(-slope * target.local_m[:2] / radius_m), 1.0])
