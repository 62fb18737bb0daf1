"""One arm and its fingers, posed for the whole piece.

The first pass lets the fingers pull the hand off its carriage wherever they cannot reach. The arm's
motion is then smoothed, and later passes fit the fingers to that.
"""

from itertools import pairwise

import numpy as np

from busk.body.fingers import FINGERS
from busk.body.hands import PAD_RADIUS_M, BareRig
from busk.body.posing.poser import FAR_M, Poser
from busk.core.keyboard import BLACK_FRONT_M, BLACK_HEIGHT_M, HEAD_X_M, IS_BLACK, TAIL_X_M
from busk.core.pianism import POSE_S
from busk.core.pose import Pose
from busk.core.units import Array, Limb
from busk.playing.piano.motion.carriage import EASY_AHEAD_M, EASY_OUT_M
from busk.playing.piano.motion.fingertips import HOVER_M, THUMB_HOVER_M, Moments
from busk.playing.smoothing import smooth

_X, _Y, _Z = range(3)
# Where along a key a tip may be: in front of the black keys, between them, or on one.
_FRONT_M, _BETWEEN_M = (0.006, BLACK_FRONT_M - 0.008), (0.006, 0.125)
_ON_BLACK_M = (BLACK_FRONT_M + 0.005, 0.125)
_DEEP_M = 0.058  # a tip that would be further in than this does not curl back in front of the black keys
_IDLE, _CARRIED = 0.035, 0.1  # weights: of an idle tip's place, and of the knuckles'
_STRAIN_M = 0.012  # how much further than on its key a finger reaches, as the hand brings it there
_ARM_SMOOTHING_S = (0.022, 0.012)
_ARM_TIES = (0.04, 0.15)


class Arm:
    def __init__(self, body: BareRig, hand: Limb, root: Pose, presses: Array, carriage_m: Array) -> None:
        self._body, self._hand, self._side = body, hand, 1 if hand == "RH" else -1
        self._carriage_m, self._time_s = carriage_m, np.arange(len(carriage_m)) * POSE_S
        self._radius_m = PAD_RADIUS_M * body.hand_scale
        points = {"wrist": body.point("hand", hand), "elbow": body.point("forearm", hand)}
        for finger in FINGERS:
            points |= {f"{finger}{k}": body.point(f"{finger}{k}", hand) for k in (1, 2, 3)}
            points[finger] = body.pad(hand, finger)
        self._poser = Poser(body, hand, root, points, len(carriage_m))
        self._shoulder_x_m = float(root.position_m[0]) + self._side * 0.19
        self.presses = [presses[presses["finger"] == finger] for finger in range(5)]
        self._ranges_m = [self._place(finger) for finger in range(5)]
        self.places_m: dict[str, Array] = {}

    def pose(self, angle_rad: Array) -> None:
        """Fill in this arm's columns, given the trunk's."""
        self._carry()
        self._keep_apart()
        arm, ties = self._body.limbs[self._hand][:8], np.zeros(angle_rad.shape[1])
        self._aim_fingers()
        self.places_m = self._poser.solve(angle_rad, n_steps=2)
        for width_s, tie in zip(_ARM_SMOOTHING_S, _ARM_TIES, strict=True):
            self._settle()
            self._aim_fingers()
            for j in arm:
                angle_rad[:, j], ties[j] = smooth(angle_rad[:, j], width_s / POSE_S), tie
            self.places_m = self._poser.solve(angle_rad, ties, n_steps=2)

    def height_m(self, finger: int, time_s: Array) -> Array:
        """Of a fingertip's centre."""
        hover_m: Array | float = HOVER_M
        if finger == 0:
            y_m = np.interp(time_s, self._time_s, self._carriage_m[:, _Y]) + EASY_AHEAD_M[0]
            hover_m = np.interp(y_m, [0.028, 0.04], [THUMB_HOVER_M, HOVER_M])
        return np.asarray(Moments.of(self.presses[finger], time_s).height_m(hover_m) + self._radius_m)

    def _carriage_at(self, time_s: Array, axis: int) -> Array:
        return np.asarray(np.interp(time_s, self._time_s, self._carriage_m[:, axis]))

    def _place(self, finger: int) -> Array:
        """Choose each press's place on its key. Returns (n + 2, 3): the slack across, and the range along."""
        presses = self.presses[finger]
        is_black, is_pair = IS_BLACK[presses["key"]], presses["x_m"] != HEAD_X_M[presses["key"]]
        y_m = self._carriage_at(presses["strike_s"], _Y) + self._body.hand_scale * EASY_AHEAD_M[finger]
        is_deep = ~is_black & ~is_pair & (y_m > (_DEEP_M if finger else 0.05))
        presses["x_m"][is_deep] = TAIL_X_M[presses["key"]][is_deep]
        range_m = np.select([is_black[:, None], is_deep[:, None]], [_ON_BLACK_M, _BETWEEN_M], _FRONT_M)
        presses["y_m"] = np.clip(y_m, *range_m.T)
        slack_m = np.select([is_pair, is_black, is_deep], [0.0, 0.002, 0.0005], 0.0035)
        return np.pad(np.column_stack([slack_m, range_m]), ((1, 1), (0, 0)), constant_values=0.02)

    def _settle(self) -> None:
        """A finger stays about where the last pass had it strike."""
        for name, presses, ranges_m in zip(FINGERS, self.presses, self._ranges_m, strict=True):
            y_m = np.interp(presses["strike_s"], self._time_s, self.places_m[name][:, _Y])
            presses["y_m"] = np.clip(y_m, *ranges_m[1:-1, 1:].T)

    def _carry(self) -> None:
        """The hand points about half way from straight ahead to along the forearm, and is nearly level."""
        poser, (x_m, y_m, z_m), scale = self._poser, self._carriage_m.T, self._body.hand_scale
        for axis, at_m in enumerate((x_m, y_m, z_m)):
            poser.put("middle1", axis, at_m, _CARRIED)
        poser.put("wrist", _X, x_m - 0.11 * scale * (x_m - self._shoulder_x_m) / (1 + abs(x_m)), _CARRIED / 2)
        poser.put("wrist", _Z, z_m - 0.004, 0.7 * _CARRIED)
        poser.put("index1", _Z, z_m - 0.001, 0.7 * _CARRIED)
        poser.put("little1", _Z, z_m - 0.014 * scale, _CARRIED)
        # The elbow passes in front of the chest, and not through it.
        poser.keep("elbow", _Z, -0.02, FAR_M, _CARRIED)

    def _keep_apart(self) -> None:
        poser, width_m = self._poser, 2.2 * self._radius_m
        for inner, outer in pairwise(FINGERS[1:]):
            poser.link(f"{outer}_spread", f"{inner}_spread", (-2, 60), 0.03)
            poser.link(f"{outer}_spread", f"{inner}_spread", (7, 7), 0.002)
            poser.link(f"{outer}_knuckle", f"{inner}_knuckle", (-30, 30), 0.01)
            for joint in ("", "3"):
                poser.part(inner + joint, outer + joint, width_m, 0.3)
        for finger in FINGERS[1:]:
            poser.link(f"{finger}_end", f"{finger}_middle", (0, 0), 0.004, ratio=0.55)
            poser.keep(f"{finger}3", _Z, self._radius_m + BLACK_HEIGHT_M / 2, FAR_M, 0.1)
            for thumb in ("thumb", "thumb3"):
                poser.part(thumb, finger, 1.15 * width_m, 0.3)
                poser.part(thumb, f"{finger}3", 1.15 * width_m, 0.3)
        poser.keep("thumb3", _Z, 0.011, FAR_M, 0.2)

    def _aim_fingers(self) -> None:
        for finger, name in enumerate(FINGERS):
            moments, ranges_m = Moments.of(self.presses[finger], self._time_s), self._ranges_m[finger]
            last, coming = moments.shares()
            idle, resolve = np.maximum(1 - last - coming, 0), moments.resolve()
            firm = _IDLE ** (1 - np.maximum(last, coming) ** 3)
            x_m, y_m = (self._blend(moments, finger, axis, last, coming) for axis in (_X, _Y))
            slack_m, near_m, far_m = (
                np.where(last > coming, moments.before(c), moments.coming(c)) for c in ranges_m.T
            )
            self._poser.keep(name, _X, x_m - slack_m, x_m + slack_m, firm)
            self._poser.keep(
                name, _Y, np.clip(near_m, y_m - 0.03, y_m), np.clip(far_m, y_m, y_m + 0.03), firm * (1 - idle)
            )
            z_m = self.height_m(finger, self._time_s)
            self._poser.keep(name, _Z, z_m, z_m + 0.05 * (1 - resolve), 0.4 + 0.6 * resolve)

    def _blend(self, moments: Moments, finger: int, axis: int, last: Array, coming: Array) -> Array:
        """A finger travels with its hand, and is not stretched out towards a key that is still far off."""
        presses, hand_m = moments.presses, self._carriage_m[:, axis]
        easy_m = self._body.hand_scale * (self._side * EASY_OUT_M if axis == _X else EASY_AHEAD_M)[finger]
        key_m = presses["x_m" if axis == _X else "y_m"]
        out_m = np.maximum(1 - last - coming, 0) * easy_m
        for share, pick, when in ((last, moments.before, "free_s"), (coming, moments.coming, "aimed_s")):
            then_m = pick(key_m - self._carriage_at(presses[when], axis))
            is_on = (
                self._time_s <= pick(presses[when])
                if when == "free_s"
                else self._time_s >= pick(presses[when])
            )
            strain_m = np.where(is_on, FAR_M, _STRAIN_M)
            out_m += share * np.clip(pick(key_m) - hand_m, then_m - strain_m, then_m + strain_m)
        return np.asarray(hand_m + out_m / np.maximum(last + coming, 1))
