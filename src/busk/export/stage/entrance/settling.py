"""From standing at a station to a playing pose. Rising is the same, backwards, from the last pose."""

from dataclasses import dataclass

import numpy as np

from busk.body.walking.gait import standing
from busk.body.walking.posture import Posture, blend, mixed
from busk.body.walking.reaching import Grasp, held, reaching, sitting_down
from busk.core.easing import ease
from busk.core.pose import Pose, Z
from busk.core.units import HANDS, Array, Limb
from busk.export.stage.entrance.holdings import Holdings, pose_at
from busk.export.stage.entrance.survey import SETTING_FEET_S, SITTING_S
from busk.export.stage.nodes import Node

_TOOLS_IN_HAND = 0.5  # of the way through the taking up


@dataclass(frozen=True, eq=False)
class Settling:
    posture: Posture
    moved: dict[Node, Pose]  # the instrument and the bow, each in its parent
    in_hand_s: float  # from its start, when the tools are picked up


def settling(holdings: Holdings, mark: Array, pose_s: float, length_s: float, n_frames: int) -> Settling:
    """`pose_s` is when the playing pose is to be taken from."""
    body, playing = holdings.body, holdings.posture(pose_s)
    is_seated = holdings.is_seated(playing)
    first_s, time_s = SITTING_S if is_seated else SETTING_FEET_S, np.linspace(0, length_s, n_frames)
    stance, n_first = standing(body, mark), int(np.searchsorted(time_s, first_s))
    first = sitting_down(body, stance, playing, np.linspace(0, 1, n_first), is_seated=is_seated)
    share = np.linspace(0, 1, n_frames - n_first + 1)[1:]
    moved, grasps = _taking_up(holdings, playing, pose_s, share)
    ready = held(first, len(share))
    arms = {key for hand in HANDS for key in (*body.keys(hand), *body.fingers(hand, 0))}
    second = ready | blend(ready, playing, ease(share, 0.4, 1), ready.keys() - arms)
    second = reaching(body, second, grasps, playing, is_seated=is_seated)
    rows = np.arange(-n_first, len(share)).clip(0)
    return Settling(
        {key: np.concatenate([first[key], second[key]]) for key in first},
        {node: Pose(pose.position_m[rows], pose.rotation[rows]) for node, pose in moved.items()},
        float(np.interp(_TOOLS_IN_HAND, share, time_s[n_first:])),
    )


def _taking_up(
    holdings: Holdings, playing: Posture, pose_s: float, share: Array
) -> tuple[dict[Node, Pose], list[Grasp]]:
    def palm_m(hand: Limb) -> Array:
        return Pose(playing[f"{hand} at"][0], playing[f"{hand} turn"][0]).point(holdings.body.palm_m[hand])

    moved: dict[Node, Pose] = {}
    free = ease(share, 0.6 if holdings.instrument else 0, 1)  # a hand with nothing to fetch
    grasps = {
        hand: Grasp(
            hand=hand, palm_m=np.tile(palm_m(hand), (len(share), 1)), hold=free, arrival=np.ones(len(share))
        )
        for hand in HANDS
    }
    if node := holdings.instrument:
        end, (has, placed) = pose_at(node, pose_s), (0.24, 0.58) if holdings.bow else (0.35, 0.9)
        arrival, grip_m = ease(share, has, placed), end.inverse().point(palm_m("LH"))
        rest = holdings.instrument_rest()
        arc_m = holdings.station.pose.direction((0, 0.1, 0.03)) * rest.is_lifted  # clear of the body
        moved[node] = _carried(rest.pose, end, grip_m, arrival, arc_m)
        grasps["LH"] = Grasp(
            hand="LH", palm_m=moved[node].point(grip_m), hold=ease(share, 0, has), arrival=arrival
        )
        if bow := holdings.bow:
            arrival, grip_m = ease(share, 0.73, 1), (end @ pose_at(bow, pose_s)).inverse().point(palm_m("RH"))
            moved[bow] = _carried(holdings.bow_rest(), pose_at(bow, pose_s), grip_m, arrival, 0.08 * Z)
            frog_m = (moved[node] @ moved[bow]).point(grip_m)
            grasps["RH"] = Grasp(
                hand="RH", palm_m=frog_m, hold=ease(share, 0.5, 0.73), pronation=0.6, arrival=arrival
            )
    for hand, tool in holdings.tools:
        wrist = holdings.tool_rest(hand, tool, pose_s).pose @ pose_at(tool, pose_s).inverse()
        arrival = ease(share, _TOOLS_IN_HAND + 0.03, 1)
        way_m = mixed(wrist.point(holdings.body.palm_m[hand])[None], palm_m(hand)[None], arrival)
        way_m += np.outer(np.sin(np.pi * arrival), 0.06 * Z)
        hold = ease(share, 0, _TOOLS_IN_HAND - 0.03)
        grasps[hand] = Grasp(hand=hand, palm_m=way_m, hold=hold, turn=wrist.rotation, arrival=arrival)
    return moved, list(grasps.values())


def _carried(start: Pose, end: Pose, grip_m: Array, share: Array, arc_m: Array) -> Pose:
    """It turns about where it is held."""
    rotation = mixed(start.rotation[None], end.rotation[None], share)
    held_m = mixed(start.point(grip_m)[None], end.point(grip_m)[None], share) + np.outer(
        np.sin(np.pi * share), arc_m
    )
    return Pose(held_m, rotation) @ Pose(-grip_m)
