"""Where a new piece goes: clear of the others, and within the drummer's reach."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, islice, product

import numpy as np
from msgspec import structs

from busk.core.errors import BuskError, suggest
from busk.core.kinds import kind_of
from busk.core.units import LIMBS, Array
from busk.instruments import KINDS
from busk.instruments.piece import Piece
from busk.playing.sticking.reach import Reach
from busk.playing.sticking.routing import CYMBALS
from busk.scene.layout import lay_out
from busk.scene.load import load_scene
from busk.scene.scene import Scene
from busk.scene.station import Placed, Station

ADDABLE = ("snare", "tom", "kick", "hihat", "ride", "crash", "splash", "china", "cowbell", "stand")
# Places round the throne, from straight ahead, and how much room is enough. All are estimates.
_BEARINGS_DEG = sorted(range(-100, 101, 10), key=abs)
_DISTANCES_M = (0.62, 0.74, 0.86, 0.98)  # a cymbal or a kick takes the far two, clear of sticks and knees
_DRUM_HEIGHTS_M, _CYMBAL_HEIGHTS_M = (0.70, 0.84), (1.0, 1.14, 1.28)
_AMPLE_M = 0.04
_MOST_TRIED = 10  # places whose reach is worked out, at a tenth of a second each


def with_new_piece(scene: Scene, kind: str) -> tuple[Scene, str]:
    """And its name."""
    if kind not in ADDABLE:
        raise BuskError(f'A kit has no kind of piece "{kind[:40]}". {suggest(kind, ADDABLE)}')
    name = _free_name(scene, kind)

    def holding(piece: Piece) -> Scene:
        return replace(scene, pieces=scene.pieces | {name: piece})

    def room_m(piece: Piece) -> float:
        alone = lay_out(replace(scene, pieces={name: piece}))[0].pieces[name]
        return min(_AMPLE_M, *(_gap_m(_surface_m(alone), other) for other in others))

    others = [_surface_m(placed) for placed in lay_out(scene)[0].pieces.values() if placed.piece.face()]
    roomiest = sorted(_candidates(kind), key=lambda piece: -room_m(piece))  # ties keep their order
    wanted = _reached(lay_out(scene)[0]) | ({name} if kind != "stand" else set())
    trials = (holding(piece) for piece in islice(roomiest, _MOST_TRIED))
    return next((each for each in trials if _reached(lay_out(each)[0]) >= wanted), holding(roomiest[0])), name


def _free_name(scene: Scene, kind: str) -> str:
    """As the bundled kit names them, so that the library's patterns find them."""
    is_numbered = kind in ("tom", "crash")
    names = (f"{kind}{number}" if is_numbered or number > 1 else kind for number in count(1))
    return next(name for name in names if name not in scene.pieces and name not in scene.players)


def _candidates(kind: str) -> Iterator[Piece]:
    """Where the bundled kit has such a piece, and then all round."""
    for placed in lay_out(load_scene("kit"))[0].pieces.values():
        if kind_of(placed.piece) == kind != "stand":
            yield structs.replace(placed.piece, on="", position_m=_rounded(placed.pose.position_m))
    is_cymbal = kind in CYMBALS - {"hihat"}
    heights_m = {"kick": (0.3,), "hihat": (0.94,)}.get(
        kind, _CYMBAL_HEIGHTS_M if is_cymbal else _DRUM_HEIGHTS_M
    )
    tilt = {} if kind in ("kick", "hihat", "stand") else {"tilt_deg": 16.0 if is_cymbal else 6.0}
    distances_m = _DISTANCES_M[2:] if is_cymbal or kind == "kick" else _DISTANCES_M
    for distance_m, bearing_deg, height_m in product(distances_m, _BEARINGS_DEG, heights_m):
        x_m, y_m = (distance_m * way(math.radians(bearing_deg)) for way in (math.sin, math.cos))
        yield structs.replace(KINDS[kind](), position_m=_rounded(np.array([x_m, y_m, height_m])), **tilt)


def _rounded(position_m: Array) -> tuple[float, ...]:
    return tuple(position_m.round(3).tolist())


def _surface_m(placed: Placed) -> Array:
    """(n, 3) points through its solid, and through the air over it that a stick needs."""
    face = placed.piece.face()
    radius_m, depth_m = (face.radius_m, face.depth_m) if face else (0.05, 0.0)
    turns = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    rings = [(share * radius_m, z_m) for share in (0.5, 1) for z_m in (0.1, 0.0, -depth_m / 2, -depth_m)]
    local_m = [
        np.c_[r_m * np.cos(turns), r_m * np.sin(turns), np.full(len(turns), z_m)] for r_m, z_m in rings
    ]
    return placed.pose.point(np.concatenate(local_m))


def _gap_m(one_m: Array, other_m: Array) -> float:
    """Less the spacing of the points, between which two solids could otherwise pass."""
    squares = (one_m**2).sum(axis=1)[:, None] + (other_m**2).sum(axis=1) - 2 * one_m @ other_m.T
    return math.sqrt(max(float(squares.min()), 0.0)) - _AMPLE_M


def _reached(station: Station) -> set[str]:
    """The pieces whose first hit point some limb reaches."""
    reach, firsts = Reach(station), {target.piece: name for name, target in reversed(station.targets.items())}
    return {piece for piece, name in firsts.items() if any(reach.reaches(limb, name) for limb in LIMBS)}
