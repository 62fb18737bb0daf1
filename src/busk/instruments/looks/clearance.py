"""The room that is already taken, so that hardware can be routed through what is left."""

import numpy as np
from numpy.typing import ArrayLike

from busk.core.pose import Pose
from busk.core.units import Array

MARGIN_M = 0.03  # hardware keeps this far from everything, measured from its centre line
SAMPLES = np.linspace(0.04, 0.96, 12)[:, None]  # along each straight length


class Space:
    """Capped cylinders, each with a price for entering it."""

    def __init__(self) -> None:
        self._cylinders: list[tuple[float, ...]] = []

    def take(self, start_m: ArrayLike, end_m: ArrayLike, radius_m: float, price: float = 1.0) -> None:
        span_m = np.subtract(end_m, start_m)
        length_m = float(np.linalg.norm(span_m))
        if length_m > 1e-6:
            centre_m = np.add(start_m, end_m) / 2
            self._cylinders.append((*centre_m, *(span_m / length_m), length_m / 2, radius_m, price))

    def take_along(self, pose: Pose, from_m: float, to_m: float, radius_m: float, price: float = 1.0) -> None:
        """A cylinder on the z axis of a pose."""
        start_m, end_m = pose.point([(0, 0, from_m), (0, 0, to_m)])
        self.take(start_m, end_m, radius_m, price)

    def intrusion(self, paths_m: Array) -> Array:
        """For paths of shape (..., n_points, 3), how deep each goes into what is taken, times how far.

        Their very ends are free, since hardware must touch what it holds.
        """
        steps_m = np.diff(paths_m, axis=-2)
        points_m = paths_m[..., :-1, None, :] + SAMPLES * steps_m[..., None, :]
        depth_m = self.depth_m(points_m.reshape(-1, 3)).reshape(points_m.shape[:-1])
        for end_m in (paths_m[..., :1, None, :], paths_m[..., -1:, None, :]):
            depth_m *= ((points_m - end_m) ** 2).sum(axis=-1) > MARGIN_M**2
        return np.asarray((depth_m.mean(axis=-1) * np.linalg.norm(steps_m, axis=-1)).sum(axis=-1))

    def depth_m(self, points_m: Array) -> Array:
        """How far each point is inside the margin of what is taken, weighed by its price.

        It grows as a square, so that grazing a margin is cheap and crossing it is not.
        """
        table, points_m = np.array(self._cylinders, np.float32), points_m.astype(np.float32)
        middle_m = points_m.mean(axis=0)
        points_m -= middle_m  # single precision is enough near the origin
        table[:, :3] -= middle_m
        reach_m = np.hypot(table[:, 6], table[:, 7]) + 2 * MARGIN_M
        table = table[(abs(table[:, :3]) - reach_m[:, None] < abs(points_m).max(axis=0)).all(axis=1)]
        centres_m, axes, (half_m, radii_m, prices) = table[:, :3], table[:, 3:6], table[:, 6:].T
        along_m = points_m @ axes.T - (centres_m * axes).sum(axis=1)
        apart_m2 = (
            (points_m**2).sum(axis=1)[:, None] - 2 * points_m @ centres_m.T + (centres_m**2).sum(axis=1)
        )
        across_m = np.sqrt(np.maximum(apart_m2 - along_m**2, 0))
        outside_m = np.maximum(abs(along_m) - half_m, across_m - radii_m)
        return np.asarray(np.maximum(MARGIN_M - outside_m, 0) ** 2 @ prices / MARGIN_M)
