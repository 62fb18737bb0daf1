"""The figure: its skin, its bones with their motion, and the sticks in its hands."""

import numpy as np

from busk.body.fingers import FINGERS, finger_angles_rad, finger_axes, finger_rotations
from busk.body.grips import STICK_REACH_M, GripStyle, style_of
from busk.body.hands import PAD_RADIUS_M, pad_m
from busk.core.pose import Pose, unit
from busk.core.shapes import axes_along
from busk.core.units import HANDS, Limb
from busk.engine.places import hold_of, stick_poses
from busk.engine.recording import Performance
from busk.export.stage.followers import follower_tracks, rib_tracks
from busk.export.stage.nodes import Node, Skin, Track, thinned
from busk.export.stage.percussion import bare_hand, shaker_nodes, with_wrists_flung
from busk.export.stage.string_player import still_tracks, tool_nodes, with_head_tilted
from busk.instruments.looks import bars, furniture
from busk.instruments.percussion import Keyboard

FINGER_TOLERANCE_RAD = 0.02  # about a millimetre at a fingertip
_KEYS_TOLERANCE = 0.003  # of a quaternion's parts, for fingers that play: about half of that


def player_nodes(performance: Performance) -> list[Node]:
    """The skeleton's root, then the skin, which glTF wants outside every tree."""
    if performance.station.is_bare_handed:
        performance = with_wrists_flung(performance)
    if performance.strings:
        performance = with_head_tilted(performance)
    bones, time_s = _bones(performance), performance.time_s
    tracks = {
        name: Track(
            *thinned(time_s, rotation, _KEYS_TOLERANCE) if name.startswith(FINGERS) else (time_s, rotation)
        )
        for name, rotation in performance.bone_rotation.items()
    }
    tracks |= follower_tracks(performance)
    for hand in HANDS:
        if performance.piano or performance.strings:
            _add_fingertips(performance, hand, bones)
            continue
        if performance.station.is_bare_handed:
            tip, fingers = bare_hand(performance, hand)
            bones[f"hand_{hand[0]}"].children.append(tip)
            tracks |= fingers
            continue
        style = style_of(hand, performance.station.traditional_hand)
        tracks |= _finger_tracks(performance, hand, style)
        held = (
            shaker_nodes(performance, hand)
            if performance.station.shakers
            else [_stick_node(performance, hand)]
        )
        bones[f"hand_{hand[0]}"].children += held
    if performance.strings:
        tracks |= still_tracks(performance)
        bones["hand_R"].children += tool_nodes(performance)
    for name, track in tracks.items():
        bones[name].tracks["rotation"] = track
    for name, track in rib_tracks(performance).items():
        bones[name].tracks["translation"] = track
    bones["pelvis"].tracks["translation"] = Track(time_s, performance.root_position_m)
    return _clothed(performance, bones)


def bare_nodes(performance: Performance) -> list[Node]:
    """The same, at rest and with empty hands."""
    return _clothed(performance, _bones(performance))


def _clothed(performance: Performance, bones: dict[str, Node]) -> list[Node]:
    skin = Skin(list(bones.values()), performance.skeleton.joints_m)
    meshes = list(performance.station.physique.figure().meshes.values())
    return [bones["pelvis"], Node("figure", meshes=meshes, skin=skin)]


def _bones(performance: Performance) -> dict[str, Node]:
    skeleton = performance.skeleton
    bones: list[Node] = []
    for name, parent, joint_m in zip(skeleton.names, skeleton.parents, skeleton.joints_m, strict=True):
        bones.append(Node(name, Pose(joint_m - skeleton.joints_m[parent] * (parent >= 0))))
        if parent >= 0:
            bones[parent].children.append(bones[-1])
    return {bone.name: bone for bone in bones}


def _add_fingertips(performance: Performance, hand: Limb, bones: dict[str, Node]) -> None:
    """Each is on the skin, where an arched finger meets its key."""
    skeleton, scale = performance.skeleton, performance.station.physique.hand_scale
    for number, finger in enumerate(FINGERS, 1):
        along, bend, pad = finger_axes(skeleton, hand, finger)
        side = bend if hand == "RH" else -bend
        outward = unit(0.5 * along + 0.4 * pad + side if finger == "thumb" else along + 0.6 * pad)
        tip_m = pad_m(skeleton, hand, finger, scale) + scale * PAD_RADIUS_M * outward
        bones[f"{finger}3_{hand[0]}"].children.append(Node(f"tip_{hand}{number}", Pose(tip_m)))


def _stick_node(performance: Performance, hand: Limb) -> Node:
    direction, in_hand = hold_of(performance, hand).direction, stick_poses(performance, hand)
    tool = furniture.mallet() if performance.station.tuners else [furniture.stick()]
    if (placed := performance.station.keyboard) and isinstance(placed.piece, Keyboard):
        tool = bars.mallet(placed.piece)
    return Node(
        f"stick_{hand}",
        Pose(in_hand.position_m),
        [mesh.placed(axes_along(direction)) for mesh in tool],
        [Node(f"tip_{hand}", Pose(STICK_REACH_M * direction))],
        {"rotation": Track(performance.time_s, in_hand.rotation)},
    )


def _finger_tracks(performance: Performance, hand: Limb, style: GripStyle) -> dict[str, Track]:
    # With the thumb up, only a part of the stick's turn is towards the palm, where the fingers follow it.
    palmward_rad = performance.stick_angle_rad[hand] * np.cos(performance.thumb_up_rad.get(hand, 0.0))
    signals = palmward_rad, performance.hand_opening[hand], performance.hand_pinch[hand]
    tracks: dict[str, Track] = {}
    for finger in FINGERS:
        angles_rad = finger_angles_rad(style, finger, *signals)
        time_s, angles_rad = thinned(performance.time_s, angles_rad, FINGER_TOLERANCE_RAD)
        rotations = finger_rotations(performance.skeleton, hand, finger, angles_rad)
        tracks |= {name: Track(time_s, rotation.astype(np.float32)) for name, rotation in rotations.items()}
    return tracks
