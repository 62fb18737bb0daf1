"""How far a stick, and the hand on it, are from the pieces of a kit."""

from typing import NamedTuple

import numpy as np

from busk.body.grips import STICK_REACH_M
from busk.core.gesture import PITCH, YAW, aim
from busk.core.units import Array
from busk.instruments.piece import Face
from busk.scene.layout import Station

MARGIN_M = 0.024  # more than the spacing of the points that stand for a stick, so no plate slips between
HAND_RADIUS_M = 0.03
_SHARES = np.r_[-0.3, 0.0, np.linspace(0.2, 1, 9)]  # along the stick; the first two are the hand
_RADII_M = np.where(_SHARES <= 0, HAND_RADIUS_M, 0.0)


class Solid(NamedTuple):
    name: str
    origin_m: Array
    axes: Array
    face: Face
    headroom_m: float  # by which it may rise


def solids_of(station: Station) -> list[Solid]:
    rises_m = {
        p.piece: p.pedal.ratio * p.pedal.travel_m for p in station.pedals.values() if p.pedal.lifts_piece
    }
    return [
        Solid(name, placed.pose.position_m, placed.pose.matrix(), face, rises_m.get(name, 0.0))
        for name, placed in station.pieces.items()
        if (face := placed.piece.face()) is not None
    ]


def within_reach(solids: list[Solid], poses: Array) -> list[Solid]:
    """Those that a stick could meet from any of the poses, whatever its lift and swerve."""
    fulcrums_m, reach_m = poses[..., :3].reshape(-1, 3), STICK_REACH_M + 0.15
    return [
        s for s in solids if ((fulcrums_m - s.origin_m) ** 2).sum(1).min() < (s.face.radius_m + reach_m) ** 2
    ]


def gaps_m(solids: list[Solid], poses: Array) -> Array:
    """From each point of the stick to each solid, (..., n_points, n_solids); negative inside."""
    directions = aim(poses[..., YAW], poses[..., PITCH])[..., None, :]
    points_m = poses[..., None, :3] + STICK_REACH_M * _SHARES[:, None] * directions
    gaps = np.empty((*points_m.shape[:-1], len(solids)))
    for n, (_, origin_m, axes, face, headroom_m) in enumerate(solids):
        local_m = (points_m - origin_m) @ axes
        radius_m = np.hypot(local_m[..., 0], local_m[..., 1])
        over_m = local_m[..., 2] - np.interp(radius_m, face.radii_m, face.heights_m)
        hoop_m = np.where(radius_m > face.radius_m - MARGIN_M, face.rim_height_m, 0.0)
        upright_m = np.maximum(over_m - hoop_m - headroom_m, -face.depth_m - over_m)
        gaps[..., n] = np.maximum(radius_m - face.radius_m, upright_m) - _RADII_M
    return gaps
