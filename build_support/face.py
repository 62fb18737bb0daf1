"""Eyes, brows and lashes, and the colouring of the skin."""

import numpy as np

from build_support.hair import HAIR
from build_support.makehuman import Array, MakeHuman
from build_support.rig import Rig
from build_support.surface import Surface, join, ramp, rgb, tubes, unit

SKIN, LIPS, FLUSH = rgb(0xC0957C), rgb(0xAC7168), rgb(0xC08873)
# Rings of an eyeball: the angle from the line of sight, in degrees, and the colour there.
EYE_RINGS = [(110, 0x9A7068), (70, 0xC9ABA2), (45, 0xDDD5CE), (26, 0xE2DDD8), (23.5, 0x241812)]
EYE_RINGS += [(20, 0x5A3C22), (11, 0x74502B), (9.5, 0x050505), (0.01, 0x050505)]


def coloured_skin(body: Surface, human: MakeHuman) -> Surface:
    """`body` has all of MakeHuman's vertices, so that a morph can say where a feature is."""
    lips = human.reach("mouth/mouth-upperlip-volume-incr") + human.reach("mouth/mouth-lowerlip-volume-incr")
    cheeks = human.reach("cheek/l-cheek-volume-incr") + human.reach("cheek/r-cheek-volume-incr")
    skin = body.painted(SKIN).painted(
        FLUSH, 0.5 * ramp(cheeks + human.reach("ears/r-ear-trans-up"), 0.1, 1.0)
    )
    return skin.painted(LIPS, 0.85 * ramp(lips, 0.2, 0.55))


def with_creases(skin: Surface) -> Surface:
    """Hollows get less light. Painting that in keeps a face from looking like wax under any lighting."""
    hollow_m = ((skin.averaged(skin.points_m, 6) - skin.points_m) * skin.normals()).sum(axis=1)
    return skin.painted(0.35 * LIPS, 0.55 * ramp(hollow_m, 0.0002, 0.003))


def eye(socket_m: Array, rig: Rig, side: str) -> Surface:
    """`socket_m` holds the points of MakeHuman's stand-in for the eyeball, which gives its size."""
    centre_m = rig.joint_m(f"eye_{side}")
    radius_m = 0.97 * np.linalg.norm(socket_m - centre_m, axis=1).mean()
    off_rad = np.radians([angle for angle, _ in EYE_RINGS])[:, None]
    round_rad = np.arange(20) * np.pi / 10
    rings = np.broadcast_arrays(
        np.sin(off_rad) * np.sin(round_rad), np.cos(off_rad), np.sin(off_rad) * np.cos(round_rad)
    )
    colours = np.array([rgb(colour) for _, colour in EYE_RINGS])[:, None]
    return tubes(centre_m + radius_m * np.stack(rings, axis=-1)[None], rig.share(f"eye_{side}"), colours)


def lashes(card: Surface, rig: Rig, side: str) -> Surface:
    """MakeHuman's card for the upper lashes, cut short so that it reads as a dark line, with both faces."""
    out_m = np.linalg.norm(card.points_m - rig.joint_m(f"eye_{side}"), axis=1)
    line = card.cut(out_m.min() + 0.0042 - out_m).painted(HAIR)
    return join([line, line.with_triangles(line.triangles[:, ::-1])])


def brow(skin: Surface, rig: Rig, side: str) -> Surface:
    """Short hairs along an arch, laid on the forehead."""
    random, count, outwards = np.random.default_rng(1), 150, 1 if side == "R" else -1
    along, across = random.uniform(0, 1, count), random.uniform(-1, 1, count)
    x_m = -0.02 + 0.042 * along
    z_m = 0.0165 + 0.0055 * np.sin(2.7 * along) + across * (0.0032 - 0.0022 * along**2)
    lie_rad = 0.8 - 1.3 * along**0.6 - 0.25 * across
    roots_m, lie = np.column_stack([x_m, z_m]), np.column_stack([np.cos(lie_rad), np.sin(lie_rad)])
    half_width_m = 0.0005 * lie[:, ::-1] * [-1, 1]
    corners_m = np.stack([roots_m - half_width_m, roots_m + half_width_m, roots_m + 0.007 * lie], axis=1)
    flat_m = corners_m[:, ::outwards].reshape(-1, 2) * [outwards, 1] + rig.joint_m(f"eye_{side}")[[0, 2]]
    points_m = np.insert(flat_m, 1, _front_m(skin, flat_m) + 0.0006, axis=1)
    weights, colours = np.tile(rig.share("head"), (3 * count, 1)), np.tile(HAIR, (3 * count, 1))
    return Surface(points_m, weights, colours, np.arange(3 * count).reshape(-1, 3))


def _front_m(surface: Surface, flat_m: Array) -> Array:
    """The greatest y of a surface at each (x, z)."""
    corners_m = surface.points_m[surface.triangles]
    near = (abs(corners_m[:, 0, [0, 2]] - flat_m.mean(axis=0)) < 0.06).all(axis=1)
    a, b, c = corners_m[near].transpose(1, 0, 2)
    corners_m = corners_m[near][unit(np.cross(b - a, c - a))[:, 1] > 0.05]
    to_shares = np.linalg.inv(np.insert(corners_m[..., [0, 2]], 2, 1, axis=2))
    shares = np.einsum("pi,tij->ptj", np.insert(flat_m, 2, 1, axis=1), to_shares)
    y_m = (shares * corners_m[..., 1]).sum(axis=2)
    return np.asarray(np.where((shares > -1e-9).all(axis=2), y_m, -np.inf).max(axis=1))
