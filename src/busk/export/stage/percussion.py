"""Keyboards of bars, and what the hands of those who stand at percussion hold, if anything."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from busk.body.fingers import FINGERS, finger_rotations
from busk.body.implements import bare_tool
from busk.core.gesture import TUNER_RAD
from busk.core.mesh import Mesh, merge
from busk.core.pose import Pose, X, Y, Z, compose, turn
from busk.core.shapes import axes_along, rod
from busk.core.units import Limb
from busk.engine.places import hold_of, stick_poses
from busk.engine.recording import Performance
from busk.export.stage.nodes import Node, Track, thinned
from busk.instruments.looks import bars, percussion
from busk.instruments.looks.materials import CHROME
from busk.instruments.percussion import Keyboard
from busk.instruments.percussion.shaker import REACH_M
from busk.scene.station import Placed, Station

_FELT_DROP_M = 0.02  # at the far end of a tuner's travel
# Fingers straight and together, and the thumb beside them: spread, roll and three bends, in degrees.
# Fitted so that the pads lie on a head when the hand's tip meets it, with the thumb 15 mm clear.
_FLAT_DEG = [
    (-55, 15, -12, 19, 6),
    (-16, 0, -30, 1, 4),
    (7, 0, -24, 0, 2),
    (19, 0, -20, 0, 0),
    (30, 0, -29, 3, 6),
]


def keyboard_nodes(performance: Performance, placed: Placed) -> list[Node]:
    station = performance.station
    targets = [Node(f"target_{target.name}", Pose(target.local_m)) for target in station.targets.values()]
    node = Node(f"piece_{placed.name}", placed.pose, keyboard_meshes(station), targets)
    if station.damper and isinstance(placed.piece, Keyboard):
        pedal = performance.tuning.get(placed.name, np.zeros(len(performance.time_s)))
        time_s, pedal = thinned(performance.time_s, pedal, tolerance=0.01)
        ankle_m, sole_m = placed.pose.inverse().point(station.damper.pose.position_m), _sole_m(station)
        slope_rad = np.interp(pedal, (0, 1), TUNER_RAD)
        rest_m, balls_m = (Pose(ankle_m, turn(X, each)).point(sole_m) for each in (TUNER_RAD[0], slope_rad))
        hinge_m = (0.13 - _height_m(station, placed)) * Z
        pressed = Track(time_s, turn(X, (balls_m[:, 2] - rest_m[2]) / rest_m[1]))
        lowered = Track(time_s, -_FELT_DROP_M * np.outer(pedal, Z))
        felt = [*bars.damper(placed.piece), rod(hinge_m - 0.02 * Y, -0.02 * (Y + Z), 0.004, CHROME, 6)]
        node.children += [
            Node(
                f"pedal_{placed.name}", Pose(hinge_m), bars.pedal(rest_m, hinge_m), [], {"rotation": pressed}
            ),
            Node(f"damper_{placed.name}", meshes=felt, tracks={"translation": lowered}),
        ]
    return [node]


@lru_cache(maxsize=16)  # the app stages one station again for every span
def keyboard_meshes(station: Station) -> list[Mesh]:
    placed = station.keyboard
    assert placed and isinstance(placed.piece, Keyboard)
    return merge(bars.keyboard(placed.piece, _height_m(station, placed)))


def _height_m(station: Station, placed: Placed) -> float:
    return float(placed.pose.position_m[2] - station.pose.position_m[2])


def _sole_m(station: Station) -> np.ndarray:
    """Under the ball of the foot, from its ankle."""
    skeleton = station.physique.skeleton
    return np.asarray(skeleton.joint_m("toes_R") * (1, 1, 0) - skeleton.joint_m("foot_R"))


def shaker_nodes(performance: Performance, hand: Limb) -> list[Node]:
    """A shaker's target is its shell's centre, and so is the hand's tip."""
    direction, in_hand = hold_of(performance, hand).direction, stick_poses(performance, hand)
    return [
        Node(
            f"stick_{hand}",
            Pose(in_hand.position_m),
            [mesh.placed(axes_along(direction)) for mesh in percussion.shaker(shaker)],
            [Node(mark, Pose(REACH_M * direction)) for mark in (f"tip_{hand}", f"target_{name}_beads")],
            {"rotation": Track(performance.time_s, in_hand.rotation)},
        )
        for name, shaker in performance.station.shakers.items()
        if shaker.limb == hand
    ]


def with_wrists_flung(performance: Performance) -> Performance:
    """A bare hand's quick joint is its wrist, so the hand's bone has both turns."""
    rotations = dict(performance.bone_rotation)
    for hand, angle_rad in performance.stick_angle_rad.items():
        bone, (_, axis) = f"hand_{hand[0]}", bare_tool(performance.skeleton, hand)
        rotations[bone] = compose(rotations[bone], turn(axis, angle_rad)).astype(np.float32)
    return replace(performance, bone_rotation=rotations)


def bare_hand(performance: Performance, hand: Limb) -> tuple[Node, dict[str, Track]]:
    """Its tip, in the hand's bone; and its fingers' poses."""
    skeleton, first_s = performance.skeleton, performance.time_s[:1]
    tracks = {
        bone: Track(first_s, rotation.astype(np.float32))
        for finger, angles_rad in zip(FINGERS, np.radians(_FLAT_DEG), strict=True)
        for bone, rotation in finger_rotations(skeleton, hand, finger, angles_rad[None]).items()
    }
    return Node(f"tip_{hand}", Pose(bare_tool(skeleton, hand)[0])), tracks
