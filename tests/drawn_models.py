"""Small networks with figures, made up so that their motion is known."""

import numpy as np

from busk.network.network import ZERO, Figure, Mass, Network, Origin, Pickup, Springs

ORIGIN = Origin("part", "test")
NO_LINES, NO_TRIANGLES = np.empty((0, 2), int), np.empty((0, 3), int)
PLUCK_M = 1e-4


def upright(points: np.ndarray) -> np.ndarray:
    return np.column_stack([np.full((len(points), 2), ZERO), points])


def string(count: int = 100, pitch_hz: float = 100.0) -> Network:
    """A metre long, let go from a triangle whose corner is a fifth of the way along."""
    network, along = Network(name="string", rate_hz=48_000), np.linspace(0, 1, count + 2)
    shape_m = np.interp(along[1:-1], [0, 0.2, 1], [0, PLUCK_M, 0])
    points = np.array([ZERO, *(network.add(Mass(ORIGIN, 1e-5, z_m)) for z_m in shape_m), ZERO])
    stiffness = 1e-5 * (2 * pitch_hz * (count + 1)) ** 2
    network.springs.append(Springs(ORIGIN, points[:-1], points[1:], stiffness, 0.0))
    network.outputs["out"] = [Pickup("position", int(points[count // 3]))]
    lines = np.arange(count + 1)[:, None] + [0, 1]
    network.figures.append(Figure("wire", upright(points), np.outer(along, [1, 0, 0]), lines, NO_TRIANGLES))
    return network


def membrane(side: int) -> Network:
    """A metre square, struck off its centre."""
    network = Network(name="membrane", rate_hz=48_000)
    home_m = np.stack([*np.meshgrid(*[np.linspace(0, 1, side + 2)] * 2), np.zeros((side + 2,) * 2)], axis=-1)
    blow_m_s = 0.01 * np.exp(-((home_m[1:-1, 1:-1] - (0.3, 0.4, 0)) ** 2).sum(axis=2) / 0.06**2)
    points = [network.add(Mass(ORIGIN, 1e-5, 0.0, speed)) for speed in blow_m_s.ravel()]
    grid = np.pad(np.reshape(points, (side, side)), 1, constant_values=ZERO)
    for rows in (grid[1:-1], grid.T[1:-1]):
        network.springs.append(Springs(ORIGIN, rows[:, :-1].ravel(), rows[:, 1:].ravel(), 0.2 * side**2, 0.0))
    network.outputs["out"] = [Pickup("velocity", points[len(points) // 3])]
    corners = np.arange(grid.size).reshape(grid.shape)[:-1, :-1].reshape(-1, 1)
    triangles = (corners + np.array([0, 1, side + 3, 0, side + 3, side + 2])).reshape(-1, 3)
    network.figures.append(Figure("skin", upright(grid.ravel()), home_m.reshape(-1, 3), NO_LINES, triangles))
    return network


def thrown(count: int) -> Network:
    """Balls that leave a line at 4 m/s upwards, under a gravity of 8 m/s^2."""
    network = Network(name="thrown", rate_hz=1_000)
    points = [
        [
            network.add(Mass(ORIGIN, 1.0, x_m)),
            network.add(Mass(ORIGIN, 1.0, 0.0, np.sin(40 * x_m))),
            network.add(Mass(ORIGIN, 1.0, 0.0, 4.0, -8.0)),
        ]
        for x_m in np.linspace(0, 1, count)
    ]
    network.figures.append(
        Figure("ball", np.array(points), np.zeros((count, 3)), NO_LINES, NO_TRIANGLES, 0.02)
    )
    return network
