"""The feet on the pedals: heels on the floor, the right foot on the sustain, the left on the other two."""

from collections.abc import Sequence

import numpy as np

from busk.body.hands import BareRig
from busk.body.posing.poser import FAR_M, Poser
from busk.core.keyboard import PEDAL_HEIGHT_M, PEDAL_TRAVEL_M, PEDAL_X_M, PEDAL_Y_M, PIANO_PEDALS
from busk.core.pianism import POSE_S
from busk.core.pose import Pose
from busk.core.units import Array, Limb
from busk.playing.plan import Stroke
from busk.playing.smoothing import smooth, widen

_ANKLE_S = 0.016  # the blur of each change, which makes one take about 70 ms
_CLEAR_M = 0.002  # between the sole and a pedal that is up
_HEEL_M = 0.055  # behind the ankle


def pose_leg(
    body: BareRig, foot: Limb, root: Pose, floor_m: float, strokes: Sequence[Stroke], angle_rad: Array
) -> None:
    """Fill in one leg's columns. `floor_m` is the floor's height in the piano's frame."""
    n_poses, side = len(angle_rad), 1 if foot == "RF" else -1
    soft, sostenuto, sustain = (_depths(strokes, pedal, n_poses) for pedal in PIANO_PEDALS)
    x_m, y_m, z_m = (
        _on_pedal(np.full(n_poses, PEDAL_X_M[2]), sustain) if foot == "RF" else _left_foot_m(soft, sostenuto)
    )
    heel_m = (0, -_HEEL_M, -body.rig.skeleton.joint_m(f"foot_{foot[0]}")[2])
    points = {
        "ball": body.sole(foot),
        "heel": body.point("foot", foot, heel_m),
        "knee": body.point("shin", foot),
    }
    poser = Poser(body, foot, root, points, n_poses)
    for axis, at_m in enumerate((x_m, y_m, z_m + floor_m)):
        poser.put("ball", axis, at_m, 1.0)
    poser.keep("heel", 2, floor_m, floor_m + 0.002, 0.2)
    poser.put("heel", 0, x_m, 0.02)
    poser.keep("knee", 0, min(side * 0.11, side * FAR_M), max(side * 0.11, side * FAR_M), 0.05)
    poser.solve(angle_rad, n_steps=1)


def _depths(strokes: Sequence[Stroke], pedal: str, n_poses: int) -> Array:
    own = [stroke for stroke in strokes if stroke.kind == "pedal" and stroke.target == pedal]
    changes = np.searchsorted([stroke.time_s for stroke in own], np.arange(n_poses) * POSE_S)
    return np.asarray(np.array([0.0, *(stroke.depth for stroke in own)])[changes])


def _on_pedal(x_m: Array, depth: Array) -> tuple[Array, Array, Array]:
    sunk_m = np.where(depth > 0, depth * PEDAL_TRAVEL_M, -_CLEAR_M)
    return x_m, np.full(len(x_m), PEDAL_Y_M), PEDAL_HEIGHT_M - smooth(sunk_m, _ANKLE_S / POSE_S)


def _left_foot_m(soft: Array, sostenuto: Array) -> tuple[Array, Array, Array]:
    """It waits over the pedal that it will need next, and takes both at once across the gap between them."""
    depth, each = np.maximum(soft, sostenuto), np.arange(len(soft))
    if not depth.any():
        return np.full(len(each), -0.2), np.full(len(each), 0.04), np.zeros(len(each))
    busy = np.flatnonzero(depth)
    places_m = (PEDAL_X_M[0] * (soft > 0) + PEDAL_X_M[1] * (sostenuto > 0))[busy] / (
        1 + (soft * sostenuto > 0)
    )[busy]
    nearest = np.round(np.interp(each, busy, np.arange(len(busy)))).astype(int)
    x_m, y_m, z_m = _on_pedal(smooth(places_m[nearest], 0.05 / POSE_S), depth)
    is_moving = (abs(np.gradient(x_m)) > 1e-4) & (widen(depth, round(0.05 / POSE_S)) == 0)
    return x_m, y_m, z_m + 0.008 * smooth(is_moving, 0.03 / POSE_S)
