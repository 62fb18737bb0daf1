"""Short hair: a cap that thickens from the hairline, covered in combed locks."""

import numpy as np

from build_support.makehuman import Array
from build_support.rig import Rig
from build_support.surface import Surface, join, ramp, rgb, tubes, unit

HAIR = rgb(0x33241B)
# Degrees round the head from the nose, and the hairline's height over the eyes there, in metres.
HAIRLINE = np.array(
    [
        (0, 32, 46, 56, 68, 72, 80, 85, 104, 118, 132, 155, 180),
        (0.064, 0.066, 0.055, 0.03, 0.012, -0.012, -0.012, 0.02, 0.022, -0.005, -0.045, -0.066, -0.07),
    ]
)
LOCKS, LOCK_STEPS = 800, 4


def above_hairline_m(points_m: Array, rig: Rig) -> Array:
    x_m, y_m, z_m = (points_m - _centre_m(rig)).T
    return np.asarray(z_m - np.interp(np.degrees(np.arctan2(abs(x_m), y_m)), *HAIRLINE))


def hair(skin: Surface, rig: Rig) -> Surface:
    scalp = skin.cut(above_hairline_m(skin.points_m, rig) + 0.02).subdivided().subdivided()
    scalp = scalp.cut(above_hairline_m(scalp.points_m, rig)).painted(0.7 * HAIR)
    depth = ramp(above_hairline_m(scalp.points_m, rig), 0.0, 0.025)
    cap = scalp.inflated(0.0008 + depth * (0.003 + 0.008 * _on_top(scalp.points_m, rig)))
    coarse = skin.cut(above_hairline_m(skin.points_m, rig)).painted(0.7 * HAIR)
    return join([coarse.moved_to(cap.points_m[cap.nearest(coarse.points_m)]), _locks(cap, rig)])


def _centre_m(rig: Rig) -> Array:
    return np.asarray(rig.joint_m("eye_R") * [0, 1, 1] - [0, 0.075, 0])


def _on_top(points_m: Array, rig: Rig) -> Array:
    return ramp(points_m[:, 2] - _centre_m(rig)[2], 0.035, 0.085)


def _locks(cap: Surface, rig: Rig) -> Surface:
    """Each is a flattened spike that follows the comb over the cap, long on top and short at the sides."""
    random, cap_normals = np.random.default_rng(2), cap.normals()
    points_m = cap.points_m[_spread_out(cap.points_m, LOCKS)]
    top = _on_top(points_m, rig)[:, None]
    step_m = (0.02 + 0.032 * top) * random.uniform(0.8, 1.2, top.shape) / LOCK_STEPS
    lift_m = (0.002 + 0.009 * top) * random.uniform(0.4, 1.3, top.shape)
    comb = top * [0.55, -0.8, 0.35] + (1 - top) * [0, -0.7, -0.7] + random.normal(0, 0.13, points_m.shape)
    rings_m = []
    for share in np.linspace(0, 1, LOCK_STEPS):
        nearest = cap.nearest(points_m)
        up = cap_normals[nearest]
        points_m = points_m - up * ((points_m - cap.points_m[nearest]) * up).sum(axis=1, keepdims=True)
        aside = unit(np.cross(up, comb))
        width_m = (0.0045 + 0.002 * top) * (0.6 + 2 * share - 2.55 * share**2)
        spine_m = points_m + up * lift_m * np.sin(2.0 * share)
        rings_m.append(np.stack([spine_m + width_m * way for way in (aside, 0.5 * up, -aside)], axis=1))
        points_m = points_m + step_m * np.cross(aside, up)
    shades = random.uniform(0.75, 1.5, (LOCKS, 1, 1, 1)) * np.linspace(0.8, 1.3, LOCK_STEPS)[:, None, None]
    return tubes(np.stack(rings_m, axis=1), rig.share("head"), shades * HAIR)


def _spread_out(points_m: Array, count: int) -> list[int]:
    """Points chosen one by one, each as far as can be from those before."""
    chosen, apart_m2 = [], np.full(len(points_m), np.inf)
    for _ in range(count):
        chosen.append(int(apart_m2.argmax()))
        apart_m2 = np.minimum(apart_m2, ((points_m - points_m[chosen[-1]]) ** 2).sum(axis=1))
    return chosen
