"""Keeping a stick out of the pieces that it is not playing."""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from busk.body.grips import STICK_REACH_M
from busk.core.gesture import N_CHANNELS, PITCH, YAW, aim
from busk.core.units import Array
from busk.instruments.piece import Face
from busk.playing.stance import LIFT, Stance, tips_m
from busk.scene.layout import Station

MARGIN_M = 0.024  # more than the spacing of the points that stand for a stick, so no plate slips between
HAND_RADIUS_M = 0.03
SOFTEST_LIFT_M = 0.012  # a route must be clear even for a quick, soft stroke that barely rises
_SHARES = np.r_[-0.3, 0.0, np.linspace(0.2, 1, 9)]  # along the stick; the first two are the hand
_RADII_M = np.where(_SHARES <= 0, HAND_RADIUS_M, 0.0)
_TIMES = np.linspace(0, 1, 19)[1:-1, None]  # through a move
_LIFTS_M = np.arange(0.05, 0.451, 0.025)
# Extra lift, and how far to draw the hand back and up: the cheapest first.
_DETOURS_M = sorted(
    product((0, 0.02, 0.045, 0.08, 0.12, 0.17, 0.23, 0.3), (0, 0.04, 0.09, 0.15), (0, 0.05)),
    key=lambda detour: detour[0] + 2.5 * detour[1] + 2.5 * detour[2],
)


class Solid(NamedTuple):
    origin_m: Array
    axes: Array
    face: Face
    headroom_m: float  # by which it may rise


@dataclass(frozen=True, kw_only=True, eq=False)
class Route:
    """What to add, half way, to the straight move from one stance to another."""

    lift_m: float  # at the least
    swerve: Array  # (N_CHANNELS,)
    ceiling_m: float  # the highest lift that is clear all the way


class Clearance:
    def __init__(self, station: Station) -> None:
        self._solids = [
            Solid(placed.pose.position_m, placed.pose.matrix(), face, _headroom_m(station, name))
            for name, placed in station.pieces.items()
            if (face := placed.piece.face()) is not None
        ]
        self._routes: dict[tuple[Stance, Stance], Route] = {}

    def route(self, start: Stance, end: Stance) -> Route:
        if (start, end) not in self._routes:
            self._routes[start, end] = self._find_route(start, end)
        return self._routes[start, end]

    def _find_route(self, start: Stance, end: Stance) -> Route:
        straight = start.pose + _ease(_TIMES) * (end.pose - start.pose)
        bump, arc = _ease(1 - abs(2 * _TIMES - 1)), 4 * _TIMES * (1 - _TIMES)
        near = self._solids_near(straight)
        ends_m = np.minimum(_gaps_m(near, np.array([start.pose, end.pose])), MARGIN_M / 0.8) * 0.8

        def trespass_m(poses: Array) -> Array:
            """Close to either end, a stick may be as near to things as it is there."""
            limits_m = [
                own_m + 0.25 * np.linalg.norm(tips_m(poses) - stance.tip_m, axis=-1)[..., None, None]
                for own_m, stance in zip(ends_m, (start, end), strict=True)
            ]
            wanted_m = np.minimum(np.minimum(*limits_m), MARGIN_M)
            return np.asarray(np.maximum(wanted_m - _gaps_m(near, poses), 0).sum((-3, -2, -1)))

        back, up = np.zeros((2, N_CHANNELS))
        back[:3], up[2] = -aim((start.pose[YAW] + end.pose[YAW]) / 2, 0.0), 1.0
        best = (np.inf, 0.0, 0 * up)
        for lift_m, back_m, up_m in _DETOURS_M if start is not end else _DETOURS_M[:1]:
            swerve = back_m * back + up_m * up
            depth_m = float(
                trespass_m(straight + bump * (swerve + lift_m * LIFT) + arc * SOFTEST_LIFT_M * LIFT)
            )
            best = min(best, (depth_m + 0.01 * lift_m, lift_m, swerve), key=lambda option: option[0])
            if depth_m == 0:
                break
        depth_m, lift_m, swerve = best
        lifts_m = np.maximum(arc * _LIFTS_M[:, None, None], bump * lift_m)
        ceiling_m = _highest_m(trespass_m(straight + bump * swerve + lifts_m * LIFT) > depth_m + 0.005)
        return Route(lift_m=lift_m, swerve=swerve, ceiling_m=max(ceiling_m, lift_m))

    def _solids_near(self, poses: Array) -> list[Solid]:
        reach_m = STICK_REACH_M + 0.15  # whatever the lift and the swerve
        return [
            solid
            for solid in self._solids
            if np.linalg.norm(poses[:, :3] - solid.origin_m, axis=1).min() < solid.face.radius_m + reach_m
        ]


def _headroom_m(station: Station, name: str) -> float:
    pedals = [placed.pedal for placed in station.pedals.values() if placed.piece == name]
    return max((pedal.ratio * pedal.travel_m for pedal in pedals if pedal.lifts_piece), default=0.0)


def _points_m(poses: Array) -> Array:
    directions = aim(poses[..., YAW], poses[..., PITCH])[..., None, :]
    return np.asarray(poses[..., None, :3] + STICK_REACH_M * _SHARES[:, None] * directions)


def _gaps_m(solids: list[Solid], poses: Array) -> Array:
    """From each point of the stick to each solid, (..., n_points, n_solids); negative inside."""
    points_m = _points_m(poses)
    gaps_m = np.empty((*points_m.shape[:-1], len(solids)))
    for n, (origin_m, axes, face, headroom_m) in enumerate(solids):
        local_m = (points_m - origin_m) @ axes
        radius_m = np.hypot(local_m[..., 0], local_m[..., 1])
        over_m = local_m[..., 2] - np.interp(radius_m, face.radii_m, face.heights_m)
        hoop_m = np.where(radius_m > face.radius_m - MARGIN_M, face.rim_height_m, 0.0)
        upright_m = np.maximum(over_m - hoop_m - headroom_m, -face.depth_m - over_m)
        gaps_m[..., n] = np.maximum(radius_m - face.radius_m, upright_m) - _RADII_M
    return gaps_m


def _highest_m(is_blocked: Array) -> float:
    return float(_LIFTS_M[max(np.argmax(is_blocked) - 1, 0)]) if is_blocked.any() else np.inf


def _ease(share: Array) -> Array:
    return np.asarray(share**2 * (3 - 2 * share))
