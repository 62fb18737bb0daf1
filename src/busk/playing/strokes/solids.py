"""How far a stick, and the hand on it, are from the pieces of a kit."""

from typing import NamedTuple

import numpy as np

from busk.body.grips import STICK_REACH_M
from busk.core.gesture import PITCH, YAW, aim
from busk.core.pose import unit
from busk.core.units import Array
from busk.instruments.percussion import Keyboard
from busk.instruments.piece import Face
from busk.scene.station import Placed, Station

MARGIN_M = 0.024  # more than the spacing of the points that stand for a stick, so no plate slips between
HAND_RADIUS_M = 0.03
SHARES = np.r_[-0.3, 0.0, np.linspace(0.2, 1, 9)]  # along the stick; the first two are the hand
_SLAB_RADIUS_M = 100.0  # so large that its near edge is straight
_RADII_M = np.where(SHARES <= 0, HAND_RADIUS_M, 0.0)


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


def level_of(placed: Placed) -> Solid:
    """A keyboard, as one slab as high as its lower row. A resting hand hangs in front of it."""
    assert isinstance(placed.piece, Keyboard)
    face = Face(
        radii_m=np.array([0.0, _SLAB_RADIUS_M]),
        heights_m=np.zeros(2),
        rim_height_m=0.0,
        depth_m=1.0,
        tool_radius_m=placed.piece.MAKE.head_radius_m,
    )
    middle_m = placed.pose.point([0.0, front_m(placed.piece) + _SLAB_RADIUS_M, 0.0])
    return Solid(placed.name, middle_m, placed.pose.matrix(), face, 0.0)


def front_m(keyboard: Keyboard) -> float:
    """The y of the end of the bar that comes nearest to the player, in its own frame."""
    return float(min(bar.position_m[1] - bar.length_m / 2 for bar in keyboard.bars().values()))


def within_reach(solids: list[Solid], poses: Array) -> list[Solid]:
    """Those that a stick could meet from any of the poses, whatever its lift and swerve."""
    fulcrums_m, reach_m = poses[..., :3].reshape(-1, 3), STICK_REACH_M + 0.15
    return [
        s for s in solids if ((fulcrums_m - s.origin_m) ** 2).sum(1).min() < (s.face.radius_m + reach_m) ** 2
    ]


def gaps_m(solids: list[Solid], poses: Array) -> Array:
    """From each point of the stick to each solid, (..., n_points, n_solids); negative inside."""
    directions = aim(poses[..., YAW], poses[..., PITCH])[..., None, :]
    points_m = poses[..., None, :3] + STICK_REACH_M * SHARES[:, None] * directions
    gaps = np.empty((*points_m.shape[:-1], len(solids)))
    for n, solid in enumerate(solids):
        gaps[..., n] = np.maximum(*_outside_m(solid, (points_m - solid.origin_m) @ solid.axes)) - _RADII_M
    return gaps


def gaps_and_ways(solids: list[Solid], points_m: Array, far_m: float) -> tuple[Array, Array]:
    """From each point to the nearest solid, up to `far_m`; and the way out from that."""
    flat_m = points_m.reshape(-1, 3)
    gaps, ways, squares_m2 = np.full(len(flat_m), far_m), np.zeros(flat_m.shape), (flat_m**2).sum(axis=1)
    for solid in solids:
        origin_m, reach_m = solid.origin_m, np.hypot(solid.face.radius_m, solid.face.depth_m) + far_m
        near = np.flatnonzero(squares_m2 - 2 * flat_m @ origin_m < reach_m**2 - origin_m @ origin_m)
        local_m = (flat_m[near] - origin_m) @ solid.axes
        aside_m, upright_m = _outside_m(solid, local_m)
        own = np.flatnonzero(np.maximum(aside_m, upright_m) < gaps[near])
        over = np.sign(local_m[own, 2:] + solid.face.depth_m / 2)
        local = np.where((aside_m > upright_m)[own, None], local_m[own] * (1, 1, 0), over * (0, 0, 1))
        gaps[near[own]], ways[near[own]] = (
            np.maximum(aside_m, upright_m)[own],
            unit(local + 1e-12) @ solid.axes.T,
        )
    return gaps.reshape(points_m.shape[:-1]), ways.reshape(points_m.shape)


def _outside_m(solid: Solid, local_m: Array) -> tuple[Array, Array]:
    """How far points are beside it, and how far over or under it."""
    face, radius_m = solid.face, np.hypot(local_m[..., 0], local_m[..., 1])
    over_m = local_m[..., 2] - np.interp(radius_m, face.radii_m, face.heights_m)
    hoop_m = np.where(radius_m > face.radius_m - MARGIN_M, face.rim_height_m, 0.0)
    return radius_m - face.radius_m, np.maximum(over_m - hoop_m - solid.headroom_m, -face.depth_m - over_m)
