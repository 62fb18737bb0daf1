"""Two arms on a grid of times, and what a bend of their paths must do to keep each out of the pieces."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from busk.core.pose import unit
from busk.core.units import Array
from busk.playing.strokes.solids import Solid, gaps_and_ways
from busk.playing.untangling.balls import HAND_UP, N_PARTS, Balls

_ROOM_M, _KEPT = 0.06, 0.4  # a ball nearer than this to a piece keeps this share of its gap
_PLATE_M, _PLATE_ROOM_M = 0.05, 0.2  # a cymbal overhead must be seen past the drum that is nearer
_MOST_SINKING_M = 0.035  # of a hand, which has a thigh under it
_BARE_M, _SPARE_M = 0.007, 0.008  # the radius of a butt or a finger, and the room that it likes
_TRUNK_M = 0.18  # as a column over the hips
_FIRMNESS = 2.0  # beside a wish to part


class Wishes(NamedTuple):
    """At each of these steps, the row times the two hands' bends should be at least so much."""

    steps: Array
    rows: Array  # (n, 2 * N_PARTS)
    least_m: Array


@dataclass(frozen=True, kw_only=True, eq=False)
class Arm:
    balls: Balls
    centres_m: Array  # (n_steps, n_balls, 3) before any bend
    axes: Array  # (n_steps, N_PARTS, 3) of each part of a bend
    freedom_m: Array  # (n_steps, N_PARTS) how far it could bend, with its strokes to make
    is_touching: Array  # (n_steps,) the fingers mean to be on a piece

    def during(self, steps: Array) -> "Arm":
        return Arm(
            balls=self.balls, **{name: own[steps] for name, own in vars(self).items() if name != "balls"}
        )

    def bent_m(self, bends_m: Array) -> Array:
        return np.asarray(self.centres_m + self.balls.shares @ (bends_m[..., None] * self.axes))

    def rows(self, steps: Array, balls: Array, ways: Array) -> Array:
        """How far each part of a bend takes a ball along a way."""
        return np.asarray(np.einsum("npk,nk->np", self.axes[steps], ways) * self.balls.shares[balls])


def leaving(arms: Sequence[Arm], solids: list[Solid], hips_m: Array) -> Wishes:
    """A butt or a finger that is in a piece, or in the trunk, comes out. The tip's way was cleared before."""
    wishes = []
    for n, arm in enumerate(arms):
        balls = np.r_[0, arm.balls.outer_fingers]
        gaps_m, ways = gaps_and_ways(solids, arm.centres_m[:, balls], _BARE_M + _SPARE_M)
        gaps_m[arm.is_touching, 1:] = np.inf
        out_m = (arm.centres_m[:, balls] - hips_m[:, None]) * (1, 1, 0)
        trunk_m = np.sqrt(np.einsum("nbk,nbk->nb", out_m, out_m)) - _TRUNK_M
        ways[trunk_m < gaps_m] = unit(out_m[trunk_m < gaps_m])
        depths_m = _SPARE_M + _BARE_M - np.minimum(gaps_m, trunk_m)
        at, ball = np.nonzero(depths_m > _SPARE_M / 2)
        rows = np.zeros((len(at), 2, N_PARTS))
        rows[:, n] = arm.rows(at, balls[ball], ways[at, ball])
        most_m = np.linalg.norm(rows[:, n] * arm.freedom_m[at], axis=1)
        wishes.append(Wishes(at, rows.reshape(len(at), 2 * N_PARTS), np.minimum(depths_m[at, ball], most_m)))
    return Wishes(*map(np.concatenate, zip(*wishes, strict=True)))


def keeping_off(arms: Sequence[Arm], solids: list[Solid]) -> list[Wishes]:
    """No ball comes much nearer to a piece than it was, and no hand sinks far."""
    wishes, every = [], np.arange(len(arms[0].axes))
    plates = [solid for solid in solids if solid.face.depth_m < _PLATE_M]
    for n, arm in enumerate(arms):
        shaft = np.linspace(0, len(arm.balls.shaft) - 1, 7).round().astype(int)
        for at, own, least_m in (
            _kept_gaps(arm, np.r_[shaft, arm.balls.outer_fingers], solids, _ROOM_M),
            _kept_gaps(arm, shaft[3:], plates, _PLATE_ROOM_M),
            (every, np.eye(N_PARTS)[HAND_UP], np.full(len(every), -_MOST_SINKING_M)),
        ):
            rows = np.zeros((len(at), 2, N_PARTS))
            rows[:, n] = _FIRMNESS * own
            wishes.append(Wishes(at, rows.reshape(len(at), 2 * N_PARTS), _FIRMNESS * least_m))
    return wishes


def _kept_gaps(arm: Arm, balls: Array, solids: list[Solid], room_m: float) -> tuple[Array, Array, Array]:
    gaps_m, ways = gaps_and_ways(solids, arm.centres_m[:, balls], room_m + 0.02)
    at, ball = np.nonzero(ways.any(axis=2))
    gaps_m = np.maximum(gaps_m[at, ball] + 0.004 - arm.balls.radii_m[balls[ball]], 0)
    return at, arm.rows(at, balls[ball], ways[at, ball]), (_KEPT - 1) * gaps_m
