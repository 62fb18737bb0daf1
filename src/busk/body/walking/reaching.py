"""What a body does where it is: look about, reach for a thing, sit down, and take up an instrument."""

from dataclasses import dataclass

import numpy as np

from busk.body.walking.gait import hanging, outward, upright
from busk.body.walking.posture import Body, Posture, blend, mixed
from busk.core.easing import ease
from busk.core.pose import X, Y, Z, compose, invert, rotate, turn, unit
from busk.core.units import FEET, HANDS, Array, Limb

_EFFORTS = np.linspace(0, 1, 21)
_MOST_LEAN_RAD, _DEEPEST = 1.35, 0.55  # the latter of a squat, as a share of the leg
_COMFORT = 0.95  # of the arm's length


@dataclass(frozen=True, kw_only=True, eq=False)
class Grasp:
    """One hand's part in a move. Each array has a row for each frame."""

    hand: Limb
    palm_m: Array  # where the palm is, while it has hold
    hold: Array  # from 0, hanging, to 1, having hold
    pronation: float = 0.0  # 0 with the thumb up, to 1 with the palm down
    turn: Array | None = None  # (4,) the hand's rotation, if the thing decides it
    arrival: Array | None = None  # from 0 to 1, as the arm comes into its playing pose


def held(posture: Posture, n_frames: int) -> Posture:
    return {key: np.repeat(rows[-1:], n_frames, axis=0) for key, rows in posture.items()}


def looking(posture: Posture, yaw_rad: Array, down_rad: Array | float = 0.0) -> Posture:
    half = compose(turn(Z, yaw_rad / 2), turn(X, -np.asarray(down_rad) / 2))
    return posture | {bone: compose(posture[bone], half) for bone in ("neck", "head")}


def carrying(body: Body, posture: Posture) -> Posture:
    """The right hand holds a thing at their side, and hardly swings."""
    still = hanging(body, posture, "RH") | body.fingers("RH", 0.7)
    still["RH at"] = still["RH at"] + rotate(upright(posture), (0.035, 0.02, 0.015))
    return posture | blend(posture, still, np.full(len(posture["root"]), 0.7), still)


def stooping(body: Body, posture: Posture, effort: Array, *, is_seated: bool = False) -> Posture:
    """From 0, as it is, to 1, bent double and squatting. The hands keep their places from the shoulders."""
    lean_rad, new = _MOST_LEAN_RAD * effort, dict(posture)
    for bone, share in ("pelvis", 0.55), ("spine1", 0.15), ("spine2", 0.15), ("spine3", 0.15), ("neck", -0.3):
        new[bone] = compose(posture[bone], turn(X, -share * lean_rad))
    if not is_seated:
        squat = _DEEPEST * ease(effort, 0.35, 1) + 0.02 * effort
        shift = np.outer(-0.13 * lean_rad, Y) - np.outer(squat, Z)
        new["root"] = posture["root"] + body.lengths_m["RF"].sum() * rotate(upright(posture), shift)
        new["root"][:, 2] -= body.lower(new)
        for hand in HANDS:
            new[f"{hand} at"] = posture[f"{hand} at"] + body.base_m(new, hand) - body.base_m(posture, hand)
    return new


def reaching(
    body: Body,
    posture: Posture,
    grasps: list[Grasp],
    playing: Posture | None = None,
    *,
    is_seated: bool = False,
) -> Posture:
    """They lean no further than they must. `playing` is the pose that a grasp's `arrival` leads to."""
    efforts = [_effort(body, posture, each, is_seated) for each in grasps]
    posture = stooping(body, posture, np.max(efforts, axis=0), is_seated=is_seated)
    for grasp in grasps:
        arm = _holding(body, posture, grasp)
        if playing and grasp.arrival is not None:
            arm = blend(arm, playing, grasp.arrival, arm)
        arm[f"{grasp.hand} at"] = grasp.palm_m - rotate(arm[f"{grasp.hand} turn"], body.palm_m[grasp.hand])
        arm = blend(posture, arm, grasp.hold, arm)
        # The hand comes up before it goes out, and so clears an edge.
        arc_m = np.outer(np.sin(np.pi * grasp.hold), (0, -0.05, 0.07))
        arm[f"{grasp.hand} at"] += rotate(upright(posture), arc_m)
        posture = posture | arm
    return posture


def watching(body: Body, posture: Posture, point_m: Array, share: Array) -> Posture:
    head = body.pose(posture, "head")
    x, y, z = rotate(invert(head.rotation), point_m - head.position_m).T
    yaw_rad, down_rad = np.arctan2(-x, abs(y)), np.arctan2(-z, np.hypot(x, y))
    return looking(posture, 0.6 * share * yaw_rad.clip(-1, 1), 0.55 * share * down_rad.clip(-0.6, 0.9))


def _holding(body: Body, posture: Posture, grasp: Grasp) -> Posture:
    hand, heading, out = grasp.hand, upright(posture), outward(grasp.hand)
    elbow_m = body.base_m(posture, hand) + rotate(heading, (0.06 * out, -0.1, -0.12))
    thumb = rotate(heading, (-out * (0.25 + grasp.pronation), 0, 1.15 - grasp.pronation))
    along = unit(grasp.palm_m - elbow_m) - 0.45 * grasp.pronation * Z
    return body.fingers(hand, 0.8) | {
        f"{hand} turn": body.pointing(hand, along, thumb) if grasp.turn is None else grasp.turn[None],
        f"{hand} bend": rotate(heading, (0.6 * out, -0.45, -0.7)),
        f"{hand} roll": np.zeros((1, 2)),
    }


def _effort(body: Body, posture: Posture, grasp: Grasp, is_seated: bool) -> Array:
    tried = stooping(
        body, held({k: v[:1] for k, v in posture.items()}, len(_EFFORTS)), _EFFORTS, is_seated=is_seated
    )
    reach_m = _COMFORT * body.lengths_m[grasp.hand].sum() + 0.8 * np.linalg.norm(body.palm_m[grasp.hand])
    short_m = np.linalg.norm(grasp.palm_m[:, None] - body.base_m(tried, grasp.hand), axis=2) - reach_m
    cost = short_m.clip(0) + 0.15 * _EFFORTS
    weights = np.exp((cost.min(axis=1, keepdims=True) - cost) / 0.006)  # a soft least, so that it never jumps
    effort = weights @ _EFFORTS / weights.sum(axis=1)
    return np.asarray(effort * ease(grasp.hold, 0, 0.9) * (1 if grasp.arrival is None else 1 - grasp.arrival))


def sitting_down(body: Body, stance: Posture, playing: Posture, share: Array, *, is_seated: bool) -> Posture:
    """To the pelvis and the feet of the playing pose, with idle hands. Standing, only the feet move."""
    down = ease(share, 0, 0.62 if is_seated else 1)
    posture = held(stance, len(share)) | blend(stance, playing, down, ("root", "pelvis"))
    for foot, span in zip(FEET, ((0.56, 0.8), (0.76, 1)) if is_seated else ((0, 0.5), (0.5, 1)), strict=True):
        swing = np.clip((share - span[0]) / (span[1] - span[0]), 0, 1)
        posture |= blend(stance, playing, ease(swing), (f"{foot} at", f"{foot} turn", f"toes_{foot[0]}"))
        posture |= blend(stance, playing, down, (f"{foot} bend", f"{foot} roll"))
        far_m = np.linalg.norm(playing[f"{foot} at"] - stance[f"{foot} at"])
        posture[f"{foot} at"][:, 2] += (
            min(0.015 + 0.15 * far_m, 0.06) * np.sin(np.pi * swing).round(12) ** 0.6
        )
    if is_seated:  # the trunk goes forward, to keep its weight over the feet
        posture = stooping(body, posture, 0.3 * np.sin(np.pi * ease(share, 0, 0.8)), is_seated=True)
    posture["root"][:, 2] -= body.lower(posture)
    for hand in HANDS:
        posture |= hanging(body, posture, hand)
        if is_seated:
            lap = _on_the_thigh(body, posture, hand)
            posture |= {key: mixed(posture[key], rows, ease(share, 0.05, 0.55)) for key, rows in lap.items()}
    return posture


def _on_the_thigh(body: Body, posture: Posture, hand: Limb) -> Posture:
    bones, side, heading = body.solve(posture), hand[0], upright(posture)
    hip_m, knee_m = (body.pose(bones, f"{bone}_{side}").position_m for bone in ("thigh", "shin"))
    along, right = unit(knee_m - hip_m), rotate(heading, X)
    return {
        f"{hand} at": hip_m
        + 0.38 * (knee_m - hip_m)
        + 0.115 * np.cross(right, along)
        + 0.02 * outward(hand) * right,
        f"{hand} turn": body.pointing(hand, along, -outward(hand) * right),
        f"{hand} bend": rotate(heading, (0.7 * outward(hand), -1, -0.2)),
    }
