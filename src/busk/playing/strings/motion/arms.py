"""Both arms, posed for the whole piece by inverse kinematics. `root` is the pelvis, from the instrument."""

from itertools import pairwise

import numpy as np

from busk.body.fingers import FINGERS
from busk.body.hands import PAD_RADIUS_M, BareRig
from busk.body.posing.poser import FAR_M, Poser
from busk.body.string_arms import tool_axes, tool_point
from busk.core.easing import ease
from busk.core.pianism import POSE_S
from busk.core.pose import Pose, X, rotate, turn
from busk.core.stringing import SUNK_M, Stringing
from busk.core.units import Array
from busk.instruments.strings import Strung
from busk.instruments.strings.holds import Hold
from busk.playing.smoothing import smooth
from busk.playing.strings.motion.bowing import BowPath
from busk.playing.strings.motion.clearing import keep_clear, left_flesh
from busk.playing.strings.motion.stopping import Fingers

_X, _Y, _Z = range(3)
_TOOL, _BOW_GRIP, _PICK_GRIP = 2.0, 0.09, 0.05  # weights: of the tool's place, and of the hand's attitude
_DOWN, _IDLE, _KNUCKLES, _WRIST, _THUMB = 1.0, 0.03, 0.07, 0.025, 0.08
_ACROSS, _ALONG = 0.55, 0.35  # a fingertip that is crowded gives way, and most along its string
_ARM_SHARES = 0.25, 0.7  # of a plectrum's stroke that the forearm makes, at pp and ff
_ARM_SMOOTHING_S, _ARM_TIE = 0.012, 0.04
_SIDE_M = 0.08
_SPEEDS_RAD_S = {  # estimates, of a trained hand in a hurry
    **{"shrug": 6.0, "raise": 12.0, "abduction": 12.0, "rotation": 14.0, "elbow": 17.0},
    **{"pronation": 24.0, "flexion": 20.0, "deviation": 14.0, "drop": 13.0, "roll": 13.0},
    **{"spread": 12.0, "knuckle": 20.0, "middle": 20.0, "end": 20.0},
}


def pose_right_arm(
    body: BareRig,
    root: Pose,
    piece: Strung,
    bow: BowPath | None,
    tip_m: Array,
    tuck: Array,
    vigour: Array,
    angle_rad: Array,
) -> None:
    """`tip_m` is the plucking tool's path, which takes over from the bow's as `tuck` rises."""
    hold, blade, share = piece.hold(), piece.tools()[1], tuck[:, None]
    tip, frog, axes = tool_point(body, blade), tool_point(body, "bow"), tool_axes(body, blade)
    slope_rad = (1 - tuck) * bow.slope_rad if bow else 0 * tuck
    cos, sin, side = np.cos(slope_rad), np.sin(slope_rad), hold.frog_side

    roll = turn(X, (1 - tuck) * hold.bow_roll_rad)

    def from_tip_m(offset_m: Array) -> Array:
        across, along, up = rotate(roll, axes @ (offset_m - tip.offset_m)).T
        return np.column_stack([side * (across * cos - up * sin), side * along, across * sin + up * cos])

    slow_m = np.column_stack([smooth(column, 0.05 / POSE_S) for column in tip_m.T])
    carried_m = slow_m + np.interp(vigour, (0, 1), _ARM_SHARES)[:, None] * (tip_m - slow_m)
    if bow:
        bowing_m = bow.frog_m - from_tip_m(frog.offset_m)
        tip_m, carried_m = (bowing_m + share * (path_m - bowing_m) for path_m in (tip_m, carried_m))
    wrist, edge = body.point("hand", "RH"), body.point("hand", "RH", tip.offset_m - _SIDE_M * axes[0])
    forearm_m = body.rig.skeleton.joint_m("hand_R") - body.rig.skeleton.joint_m("forearm_R")
    points = {
        "tip": tip,
        "frog": frog,
        "wrist": wrist,
        "edge": edge,
        "forearm": body.point("forearm", "RH", 0.4 * forearm_m),
    }
    poser, grip = Poser(body, "RH", root, points, len(tuck)), _BOW_GRIP + tuck * (_PICK_GRIP - _BOW_GRIP)
    aims = [("tip", tip_m, _TOOL * tuck**2), ("wrist", carried_m, grip), ("edge", tip_m, grip)]
    for name, path_m, weight in aims + [("frog", tip_m, _TOOL * (1 - tuck) ** 2)] * bool(bow):
        for axis, at_m in enumerate((path_m + from_tip_m(points[name].offset_m)).T):
            poser.put(name, axis, at_m, weight)
    if hold.forearm_m is not None:
        poser.keep("forearm", _Z, hold.forearm_m, FAR_M, 0.2)
    poser.pace(_SPEEDS_RAD_S, POSE_S)
    poser.solve(angle_rad, n_steps=3)


def pose_left_arm(body: BareRig, root: Pose, piece: Strung, fingers: Fingers, angle_rad: Array) -> None:
    """The first pass lets the fingers pull the hand about. The second fits them to a smoothed arm."""
    hold, stringing = piece.hold(), piece.stringing()
    poser = Poser(body, "LH", root, left_flesh(body), len(angle_rad))
    keep_clear(poser, piece)
    poser.pace(_SPEEDS_RAD_S, POSE_S)
    _carry(poser, hold, stringing, fingers, body.hand_scale)
    pressed_m = PAD_RADIUS_M * body.hand_scale - SUNK_M
    for f, name in enumerate(FINGERS[1:]):
        firm, (x_m, y_m, z_m) = _IDLE * (_DOWN / _IDLE) ** (fingers.firmness[f] ** 2), fingers.tips_m[f].T
        poser.put(name, _X, x_m, np.minimum(firm, _ACROSS))
        poser.put(name, _Y, y_m, np.minimum(firm, _ALONG))
        poser.keep(
            name,
            _Z,
            z_m + pressed_m,
            z_m + pressed_m + 0.012 * (1 - fingers.firmness[f]),
            np.maximum(firm, 0.3),
        )
        arch_m = 0.013 - 0.008 * fingers.barre * (f == 0)
        poser.keep(f"{name}3", _Z, z_m + arch_m, FAR_M, 0.15)
        poser.link(f"{name}_end", f"{name}_middle", (0, 0), 0.002, ratio=0.6)
    poser.put("index2", _Z, fingers.tips_m[0, :, _Z] + pressed_m + 0.005, 0.4 * fingers.barre)
    poser.put("index2", _Y, fingers.tips_m[0, :, _Y] + 0.004, 0.3 * fingers.barre)
    for inner, outer in pairwise(FINGERS[1:]):
        poser.link(f"{outer}_spread", f"{inner}_spread", (-8, 60), 0.02)
    poser.solve(angle_rad)
    ties = np.zeros(angle_rad.shape[1])
    for j in range(body.limbs["LH"].start, body.joint("thumb_spread", "LH")):
        angle_rad[:, j], ties[j] = smooth(angle_rad[:, j], _ARM_SMOOTHING_S / POSE_S), _ARM_TIE
    poser.solve(angle_rad, ties)


def _carry(poser: Poser, hold: Hold, stringing: Stringing, fingers: Fingers, scale: float) -> None:
    """The knuckles stay beside the neck, and the hand comes round the body as it nears it."""
    y_m, heel_m = fingers.hand_m - 1.5 * fingers.spacing_m, hold.heel * stringing.length_m
    over = ease((heel_m + 0.035 - y_m) / 0.06)[:, None]
    centre_m = np.column_stack([0.7 * fingers.across_m, y_m, 0 * y_m])
    edge_m = stringing.place_m(len(stringing.pitches) - 1, y_m)[:, _X] + 0.004
    for name, low_m, high_m, weight in zip(
        ("index1", "little1", "wrist", "thumb"),
        hold.low,
        hold.high,
        (_KNUCKLES, _KNUCKLES, _WRIST, _THUMB),
        strict=True,
    ):
        at_m = centre_m * [name != "thumb", 1, 1] + scale * (low_m + over * np.subtract(high_m, low_m))
        if name.endswith("1"):
            at_m[:, _X] = np.maximum(at_m[:, _X], edge_m + 0.016)
        elif max(low_m[_Z], high_m[_Z]) < -0.03:  # it stays behind the neck, and so stops at the body
            at_m[:, _Y] = np.maximum(at_m[:, _Y], heel_m + (0.06 if name == "thumb" else 0.025))
        if name == "thumb":
            at_m += 4 * over * (1 - over) * hold.thumb_round_m
        for axis in range(3):
            poser.put(name, axis, at_m[:, axis], weight)
