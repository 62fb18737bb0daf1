"""Stands, arms and legs for any layout. Each is the shortest of many candidates that keeps clear."""

from collections.abc import Mapping
from typing import Protocol

import numpy as np

from busk.core.mesh import Mesh
from busk.core.pose import Pose, Z
from busk.core.shapes import ball, circle, pipe, rod
from busk.core.units import Array
from busk.instruments.cowbell import Cowbell
from busk.instruments.cymbals import Cymbal, HiHat
from busk.instruments.drums import Drum, Kick, Snare
from busk.instruments.looks import hardware
from busk.instruments.looks.clearance import Space
from busk.instruments.looks.cowbell import clamp_m
from busk.instruments.looks.cymbals import TILTER_M
from busk.instruments.looks.drums import HARDWARE_M, KICK_HOOP_M
from busk.instruments.looks.materials import CHROME, RUBBER
from busk.instruments.looks.pedals import AXLE_M
from busk.instruments.percussion.small import Small
from busk.instruments.piece import Piece

CLASH_PRICE_PER_M = 2000.0  # metres of detour that are worth a square metre less of intrusion
ELBOW_PRICE_M = 0.3
STICK_ROOM_M, STICK_ROOM_PRICE = 0.2, 0.05  # hardware would rather not be over a playing surface either
FLOOR_TOM_CLEARANCE_M = 0.45  # a drum with less room than this beneath it stands on legs
BASKET_M = 0.09  # from a snare's bottom head down to the joint of its basket
CLOCK = circle(np.arange(12) * np.pi / 6)
THIRDS_RAD = np.arange(3) * 2 * np.pi / 3


class Placed(Protocol):
    @property
    def piece(self) -> Piece: ...

    @property
    def pose(self) -> Pose: ...


def supports(pieces: Mapping[str, Placed], space: Space, seat: Pose) -> list[Mesh]:
    """All the hardware of one kit. `space` already holds the player and the pedals."""
    rigger = _Rigger(pieces, space, seat)
    # Those with the least choice go first.
    for name in sorted(pieces, key=lambda name: not isinstance(pieces[name].piece, Drum | HiHat)):
        rigger.support(name)
    return rigger.meshes


class _Rigger:
    def __init__(self, pieces: Mapping[str, Placed], space: Space, seat: Pose) -> None:
        self.meshes: list[Mesh] = []
        self._pieces, self._space, self._seat = pieces, space, seat
        self._floor_m = float(seat.position_m[2])
        self._hubs_m: dict[str, Array] = {}  # by piece: the points from which it can carry others
        for placed in pieces.values():
            _take_room(space, placed)

    def support(self, name: str) -> Array:
        """Hold a piece up, after its carrier, and say where others can hang from it."""
        if name not in self._hubs_m:
            self._hubs_m[name] = self._hold(self._pieces[name])
        return self._hubs_m[name]

    def _hold(self, placed: Placed) -> Array:
        piece, pose = placed.piece, placed.pose
        if isinstance(piece, Kick):
            return self._spurs(piece, pose)
        grips_m = pose.point(_grips_m(piece)) if piece.face() else self._clear_spot_m(pose.position_m)
        if isinstance(piece, HiHat):  # its rod runs down to its pedal
            return self._stand(grips_m, reaches_m=(0.0,), over_m=float(AXLE_M[2]))[1][None]
        if piece.on in self._pieces:
            grip_m = hub_m = self._arm(self.support(piece.on), grips_m, is_heavy=not _is_light(piece))
        elif isinstance(piece, Drum) and self._stands_on_legs(piece, pose):
            return self._legs(piece, pose)
        else:
            grip_m, hub_m = self._stand(grips_m, reaches_m=(0.0, 0.12, 0.25, 0.4, 0.6))
        self.meshes += _cradle(piece, pose, grip_m)
        return hub_m[None]

    def _clear_spot_m(self, near_m: Array) -> Array:
        """(1, 3): a stand's position only says where its pieces are measured from, and may be inside one."""
        offsets_m = np.concatenate([out_m * CLOCK for out_m in np.arange(0, 0.4, 0.03)])
        # With room for a post beneath it.
        depths_m = sum(self._space.depth_m(near_m + offsets_m - down_m * Z) for down_m in (0.0, 0.05, 0.1))
        prices_m = np.linalg.norm(offsets_m, axis=1) + 400 * depths_m
        return np.asarray(near_m + offsets_m[prices_m.argmin(), None])

    def _stands_on_legs(self, drum: Drum, pose: Pose) -> bool:
        clearance_m = pose.position_m[2] - drum.depth_m - self._floor_m
        return not isinstance(drum, Snare) and bool(clearance_m < FLOOR_TOM_CLEARANCE_M)

    def _stand(
        self, grips_m: Array, reaches_m: tuple[float, ...], over_m: float = 0.0
    ) -> tuple[Array, Array]:
        """A tripod, a column and a boom to one of the grips. Returns that grip and the column's top.

        The column ends `over_m` above the floor, where a pedal's yoke is under it.
        """
        offsets_m = np.unique(np.concatenate([reach_m * (CLOCK - 0.55 * Z) for reach_m in reaches_m]), axis=0)
        ends_m = np.repeat(grips_m, len(offsets_m), axis=0)
        tops_m = ends_m + np.tile(offsets_m, (len(grips_m), 1))
        tops_m[:, 2] = np.maximum(tops_m[:, 2], self._floor_m + 0.1)
        bases_m = tops_m * [1, 1, 0] + self._floor_m * Z
        paths_m = np.stack([bases_m, tops_m, ends_m], axis=1)
        prices_m = self._price_m(paths_m) - 0.3 * np.linalg.norm(bases_m - self._seat.position_m, axis=1)
        # Legs are dear to try, so only the likeliest places get them.
        options = [(i, *self._tripod_at(bases_m[i], tops_m[i], over_m)) for i in np.argsort(prices_m)[:8]]
        best, _, legs_m = min(options, key=lambda option: prices_m[option[0]] + option[1])
        self._raise(paths_m[best], legs_m, over_m)
        return ends_m[best], tops_m[best]

    def _tripod_at(self, base_m: Array, top_m: Array, over_m: float) -> tuple[float, Array]:
        """The price and the three legs of the best tripod here. A wide one is steadier, so it is cheaper."""
        spreads_m = np.repeat([0.27, 0.21, 0.15], 6)
        turns_rad = np.tile(np.arange(6) * np.pi / 9, 3)
        feet_m = base_m + spreads_m[:, None, None] * circle(turns_rad[:, None] + THIRDS_RAD)
        heights_m = np.minimum(1.1 * spreads_m + 0.7 * over_m, 0.55 * (top_m[2] - base_m[2]))
        collars_m = base_m + heights_m[:, None, None] * Z
        legs_m = np.stack(np.broadcast_arrays(collars_m, feet_m), axis=2)
        prices_m = CLASH_PRICE_PER_M * self._space.intrusion(legs_m).sum(axis=1) - 2 * spreads_m
        return float(prices_m.min()), legs_m[prices_m.argmin()]

    def _raise(self, path_m: Array, legs_m: Array, over_m: float) -> None:
        base_m, top_m, _ = path_m
        collar_m, (x_m, y_m, _) = legs_m[0, 0, 2] - base_m[2], legs_m[0, 1] - base_m
        bottom_m = max(0.25 * collar_m, over_m)
        self.meshes += hardware.tripod(base_m, np.hypot(x_m, y_m), np.arctan2(y_m, x_m), bottom_m, collar_m)
        self.meshes += hardware.column(base_m + bottom_m * Z, top_m) + hardware.arm(path_m[1:])
        for start_m, end_m in [path_m[:2], path_m[1:], *legs_m]:
            self._space.take(start_m, end_m, 0.0, price=0.5)

    def _arm(self, hubs_m: Array, grips_m: Array, is_heavy: bool) -> Array:
        """An arm with one elbow from one of the hubs to one of the grips, which is returned."""
        starts_m = np.repeat(hubs_m, len(grips_m), axis=0)
        ends_m = np.tile(grips_m, (len(hubs_m), 1))
        nearest = np.argsort(np.linalg.norm(ends_m - starts_m, axis=1))[:8]
        paths_m = np.concatenate([_elbowed_m(starts_m[i], ends_m[i]) for i in nearest])
        has_elbow = (paths_m[:, 1] != paths_m[:, 0]).any(axis=1)
        path_m = paths_m[(self._price_m(paths_m) + ELBOW_PRICE_M * has_elbow).argmin()]
        self.meshes += hardware.arm(path_m, 0.0105 if is_heavy else hardware.ARM_RADIUS_M)
        return np.asarray(path_m[-1])

    def _legs(self, drum: Drum, pose: Pose) -> Array:
        """Three legs from brackets on the shell, kicked out at the bottom."""
        spokes = circle(np.arange(8)[:, None] * np.pi / 12 + THIRDS_RAD)
        rails_m = (drum.diameter_m / 2 + HARDWARE_M + 0.008) * spokes
        tops_m, knees_m = (pose.point(rails_m - share * drum.depth_m * Z) for share in (0.35, 1.1))
        feet_m = knees_m + 0.06 * pose.direction(spokes)
        feet_m[..., 2] = self._floor_m + hardware.FOOT_HEIGHT_M
        shins_m = feet_m + 0.6 * (knees_m - feet_m) * Z
        legs_m = np.stack([tops_m, knees_m, shins_m, feet_m], axis=2)
        best_m = legs_m[self._space.intrusion(legs_m).sum(axis=1).argmin()]
        for top_m, knee_m, shin_m, foot_m in best_m:
            bracket_m = top_m + 0.3 * (knee_m - top_m)
            self.meshes += pipe([top_m, knee_m, shin_m, foot_m], 0.0055, CHROME)
            self.meshes += _bracket(drum, pose, bracket_m) + hardware.rubber_foot(foot_m, shin_m)
            self._space.take(shin_m, foot_m, 0.01)
        return np.asarray(best_m[:, 0])

    def _spurs(self, kick: Kick, pose: Pose) -> Array:
        """Two spurs near the front. What a kick carries rises from the top of its shell."""
        radius_m, depth_m = kick.diameter_m / 2, kick.depth_m
        for side in (-1, 1):
            root_m = pose.point((side * (0.94 * radius_m + 0.014), -0.34 * radius_m, -0.72 * depth_m))
            foot_m = pose.point((side * (radius_m + 0.09), -radius_m, -0.72 * depth_m - 0.1))
            foot_m[2] = self._floor_m + hardware.FOOT_HEIGHT_M
            self.meshes += [ball(root_m, 0.022, CHROME), rod(root_m, foot_m, 0.008, CHROME)]
            self.meshes += hardware.rubber_foot(foot_m, root_m)
            self._space.take(root_m, foot_m, 0.01)
        arc_m = (radius_m + 0.014) * circle(np.radians(np.arange(40, 141, 12.5)))
        return pose.point(np.concatenate([arc_m - share * depth_m * Z for share in (0.0, 0.3, 0.5, 0.7)]))

    def _price_m(self, paths_m: Array) -> Array:
        lengths_m = np.linalg.norm(np.diff(paths_m, axis=-2), axis=-1).sum(axis=-1)
        return np.asarray(lengths_m + CLASH_PRICE_PER_M * self._space.intrusion(paths_m))


def _take_room(space: Space, placed: Placed) -> None:
    piece, pose, face = placed.piece, placed.pose, placed.piece.face()
    if face is None:
        return
    top_m, bottom_m = float(face.heights_m.max()), float(face.heights_m.min()) - face.depth_m
    if isinstance(piece, Kick):
        space.take_along(pose, bottom_m - KICK_HOOP_M, KICK_HOOP_M, face.radius_m + 0.01)
        # Its front is on show.
        space.take_along(pose, bottom_m - 0.6, bottom_m, face.radius_m, STICK_ROOM_PRICE)
        return
    if isinstance(piece, Cymbal):  # it swings, or has a second plate
        bottom_m -= 0.015
    space.take_along(pose, bottom_m, top_m + face.rim_height_m, face.radius_m + 0.005)
    space.take_along(pose, top_m, top_m + STICK_ROOM_M, 0.8 * face.radius_m, STICK_ROOM_PRICE)


def _grips_m(piece: Piece) -> Array:
    """The points in a piece's frame at which hardware may hold it."""
    face = piece.face()
    assert face is not None
    match piece:
        case Snare():
            return np.array([[0, 0, -piece.depth_m - BASKET_M]])
        case Drum():  # anywhere but on the player's side
            return np.asarray((face.radius_m + 0.045) * CLOCK[:7] - 0.5 * piece.depth_m * Z)
        case HiHat():
            return np.array([[0, 0, -face.height_m(0.0) - 0.03]])
        case Cymbal():
            return np.array([[0, 0, face.height_m(0.0) - TILTER_M]])
        case Cowbell():
            return clamp_m(piece)[None]
    return np.array([[0, 0, face.heights_m.min() - face.depth_m - 0.01]])


def _cradle(piece: Piece, pose: Pose, grip_m: Array) -> list[Mesh]:
    """What joins a drum to the point at which it is held."""
    if isinstance(piece, Snare):
        rims_m = (piece.diameter_m / 2 + 0.014) * circle(THIRDS_RAD + np.pi / 2) - piece.depth_m * Z
        claws_m = pose.point(np.stack([rims_m - 0.02 * Z, rims_m + 0.016 * Z], axis=1))
        return [
            mesh
            for low_m, high_m in claws_m
            for mesh in (rod(grip_m, low_m, 0.005, CHROME), rod(low_m - 0.004 * Z, high_m, 0.008, RUBBER))
        ]
    return _bracket(piece, pose, grip_m) if isinstance(piece, Drum) else []


def _bracket(drum: Drum, pose: Pose, grip_m: Array) -> list[Mesh]:
    x_m, y_m, z_m = pose.inverse().point(grip_m)
    inward = (drum.diameter_m / 2) / np.hypot(x_m, y_m)
    shell_m = pose.point((inward * x_m, inward * y_m, z_m))
    return [rod(shell_m, grip_m, 0.013, CHROME), ball(grip_m, 0.015, CHROME)]


def _elbowed_m(start_m: Array, end_m: Array) -> Array:
    """(n_paths, 3, 3): ways from start to end with no elbow, a square one, or one that is well aside."""
    middle_m = (start_m + end_m) / 2
    rise_m = (end_m[2] - start_m[2]) * Z
    square_m = [start_m, start_m + 0.5 * rise_m, start_m + rise_m, end_m - rise_m, end_m - 0.1 * Z]
    aside_m = [middle_m + r_m * CLOCK[::2] + z_m * Z for r_m in (0.15, 0.35) for z_m in (-0.15, 0.0, 0.15)]
    return np.stack(np.broadcast_arrays(start_m, np.concatenate([square_m, *aside_m]), end_m), axis=1)


def _is_light(piece: Piece) -> bool:
    return isinstance(piece, Cymbal | Cowbell | Small)
