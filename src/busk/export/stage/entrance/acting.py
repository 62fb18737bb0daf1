"""One player's acts as poses, with the motion of each object that they handle."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from busk.body.walking.footsteps import shuffle
from busk.body.walking.gait import standing, walking
from busk.body.walking.posture import Body, Posture, blend, mixed, turning
from busk.body.walking.reaching import Grasp, carrying, held, looking, reaching, watching
from busk.core.easing import ease
from busk.core.pose import Pose, X, Z
from busk.core.units import Array
from busk.scene import placing
from busk.scene.objects import Lid, Things
from busk.scene.show import Act

FRAME_RATE_HZ = 30
_IDLE_RATE_HZ = 5
_GLANCE_S = 7.0


@dataclass
class Handled:
    """Stretches of keys, by object."""

    # In the world.
    poses: dict[str, list[tuple[Array, Pose]]] = field(default_factory=lambda: defaultdict(list))
    # 1 is open.
    hinges: dict[str, list[tuple[Array, Array]]] = field(default_factory=lambda: defaultdict(list))


def frames_s(act: Act) -> Array:
    rate_hz = _IDLE_RATE_HZ if act.verb == "wait" else FRAME_RATE_HZ
    return np.linspace(act.start_s, act.end_s, int(np.ceil((act.end_s - act.start_s) * rate_hz)) + 1)


def backwards(posture: Posture) -> Posture:
    return {key: rows[::-1] for key, rows in posture.items()}


class Actor:
    """Acts must be given in order."""

    def __init__(self, body: Body, things: Things, handled: Handled) -> None:
        self._body, self._things, self._handled = body, things, handled
        self._carried = ""

    def bones(self, act: Act, stance: Array | None = None) -> Posture:
        """As from `Body.solve`. `stance` is where a step in really ends, or a step out starts."""
        time_s = frames_s(act)
        share, marks = np.linspace(0, 1, len(time_s)), np.array(act.marks)
        if act.verb in ("take", "take_back", "put", "put_back"):
            return self._moving_a_thing(act, time_s, share)
        if act.verb in ("walk", "step_in", "step_out"):
            marks, side = marks[::-1] if act.verb == "step_out" else marks, act.side
            if stance is not None:
                marks, side = shuffle(marks[0], stance)
            posture = walking(self._body, marks, side, len(time_s))
            posture = backwards(posture) if act.verb == "step_out" else posture
        else:
            posture = held(standing(self._body, marks[0]), len(time_s))
        posture = carrying(self._body, posture) if self._carried else posture
        if act.verb in ("open", "shut"):
            posture = self._guiding(act, posture, time_s, share)
        elif act.verb == "look":
            posture = looking(posture, min(0.45 * np.ptp(time_s), 1) * np.sin(2 * np.pi * ease(share)))
        elif act.verb == "wait":
            is_idle = ease(time_s - act.start_s, 0, 1.5) * ease(act.end_s - time_s, 0, 1.5)
            posture = looking(posture, 0.3 * is_idle * np.sin(2 * np.pi * time_s / _GLANCE_S + marks[0, 0]))
        bones = self._body.solve(posture)
        if self._carried:
            self._handled.poses[self._carried].append((time_s, self._in_hand(bones, self._carried)))
        return bones

    def _in_hand(self, bones: Posture, name: str) -> Pose:
        """It hangs from the fingers, flat to the palm."""
        along, thumbward, _ = self._body.axes["RH"]
        hanging = Pose(self._body.palm_m["RH"], turning(-Z, X, along, -thumbward))
        return self._body.pose(bones, "hand_R") @ hanging @ Pose(-placing.grip_m(self._things[name]))

    def _moving_a_thing(self, act: Act, time_s: Array, share: Array) -> Posture:
        """Putting is taking, backwards."""
        body, name, is_taking = self._body, act.thing, act.verb.startswith("take")
        share, grip_m = share if is_taking else share[::-1], placing.grip_m(self._things[name])
        rest = (
            placing.world_pose(self._things, name)
            if act.verb in ("take", "put_back")
            else placing.on_the_ledge(self._things, act.at, name, act.slot)
        )
        empty = held(standing(body, np.array(act.marks[0])), len(share))
        posture = blend(empty, carrying(body, empty), ease(share, 0.5, 1))
        hold, palm_m = (
            ease(share, 0, 0.45) - ease(share, 0.55, 1),
            np.tile(rest.point(grip_m), (len(share), 1)),
        )
        posture = reaching(body, posture, [Grasp(hand="RH", palm_m=palm_m, hold=hold, pronation=0.9)])
        bones = body.solve(watching(body, posture, palm_m, hold))
        carried = self._in_hand(bones, name)
        rotation = mixed(rest.rotation[None], carried.rotation, ease(share, 0.6, 0.95))
        held_m = mixed(palm_m, carried.point(grip_m), ease(share, 0.5, 0.6))
        self._handled.poses[name].append((time_s, Pose(held_m, rotation) @ Pose(-grip_m)))
        self._carried = name if is_taking else ""
        return bones

    def _guiding(self, act: Act, posture: Posture, time_s: Array, share: Array) -> Posture:
        """A hand keeps to the edge of a lid, or of a book's cover until that is past upright."""
        thing, share = self._things[act.thing], share if act.verb == "open" else share[::-1]
        if isinstance(thing, Lid):
            frame, edge_m = placing.world_pose(self._things, act.thing), placing.grip_m(thing)
        else:
            frame = placing.on_the_ledge(self._things, act.at, act.thing, act.slot)
            edge_m = np.multiply(thing.size_m, (1, 0, 0.7))
        opening, hold = ease(share, 0.3, 0.72), ease(share, 0, 0.3) - ease(share, 0.72, 1)
        self._handled.hinges[act.thing].append((time_s, opening))
        is_lid = isinstance(thing, Lid)  # for which the right hand may be full
        palm_m = (frame @ placing.hinge(thing, opening if is_lid else 0.62 * np.tanh(opening / 0.62))).point(
            edge_m
        )
        grasp = Grasp(hand="LH" if is_lid else "RH", palm_m=palm_m, hold=hold, pronation=0.3)
        posture = reaching(self._body, posture, [grasp])
        return watching(self._body, posture, palm_m, hold)
