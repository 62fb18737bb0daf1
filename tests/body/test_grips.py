"""The hands on the sticks, measured on the skin of an exported GLB."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from glb_reader import Glb
from made_up import made_up_recording

from busk.body.figure import load_figure
from busk.body.fingers import FINGERS
from busk.body.grips import STICK_LENGTH_M, STICK_RADIUS_M, STICK_REACH_M, grip, hand_axes
from busk.core.units import HANDS
from busk.export.glb import glb_bytes
from busk.scene.load import load_scene
from busk.scene.scene import Player

GIVE_M = 0.002  # flesh yields this much; the skin's facets are that coarse too
HEAD_DROP_M = 0.011  # from the fulcrum to the snare's head in a cross-stick
SETUPS = {("RH", "traditional"): "left"}
EVERY_GRIP = [(hand, style) for hand in HANDS for style in ("matched", "traditional")]
# (time, stick's angle in degrees, opening, pinch), held through the recording's first second and a half
POSES = np.array(
    [(0.0, -15, 0, 0), (0.9, 30, 0, 0), (1.0, 0, 0, 0), (1.2, 0, 1, 0), (1.4, 0, 0, 0), (1.6, 0, 0, 1)]
)


@cache
def exported(hand: str, style: str) -> Glb:
    player = Player(grip=style, setup=SETUPS.get((hand, style), "right"))
    recording = made_up_recording(replace(load_scene("kit"), players={"drummer": player}, pieces={}))
    (performance,) = recording.performances
    angle_deg, opening, pinch = (np.interp(performance.time_s, POSES[:, 0], column) for column in POSES.T[1:])
    performance.stick_angle_rad[hand] = np.radians(angle_deg)
    performance.hand_opening[hand], performance.hand_pinch[hand] = opening, pinch
    return Glb(glb_bytes(recording))


def gaps_m(hand: str, style: str, time_s: float) -> dict[str, float]:
    """From the stick's surface to the nearest skin of each finger and of the palm; negative inside."""
    glb, figure = exported(hand, style), load_figure()
    skin, corners_m = figure.meshes["skin"], glb.triangles_m("figure", time_s, "skin")
    # The middles of edges too, or a stick could slip between the vertices.
    points_m = np.concatenate([corners_m, (corners_m + np.roll(corners_m, 1, axis=1)) / 2], axis=1)
    fulcrum_m, tip_m = glb.position_m(f"stick_{hand}", time_s), glb.position_m(f"tip_{hand}", time_s)
    direction = (tip_m - fulcrum_m) / STICK_REACH_M
    along_m = np.clip((points_m - fulcrum_m) @ direction, STICK_REACH_M - STICK_LENGTH_M, STICK_REACH_M)
    gaps_m = np.linalg.norm(points_m - fulcrum_m - along_m[..., None] * direction, axis=2).min(axis=1)
    owners = np.array(figure.skeleton.names)[skin.bones[skin.triangles[:, 0], 0]]
    parts = {finger: [f"{finger}{k}_{hand[0]}" for k in (1, 2, 3)] for finger in FINGERS}
    parts["palm"] = [f"hand_{hand[0]}", parts["thumb"].pop(0)]
    return {part: gaps_m[np.isin(owners, bones)].min() - STICK_RADIUS_M for part, bones in parts.items()}


@pytest.mark.parametrize(("hand", "style"), EVERY_GRIP)
def test_a_stick_enters_no_finger_at_any_angle_or_between_poses(hand, style):
    for time_s in np.arange(0, 1.65, 0.1):
        gaps = gaps_m(hand, style, time_s)
        assert min(gaps[finger] for finger in FINGERS) > -GIVE_M, (time_s, gaps)


@pytest.mark.parametrize(("hand", "style"), EVERY_GRIP)
def test_thumb_and_index_never_leave_the_stick(hand, style):
    for time_s in np.arange(0.1, 1.05, 0.1):
        gaps = gaps_m(hand, style, time_s)
        assert max(gaps["thumb"], gaps["index"]) < GIVE_M, (time_s, gaps)


@pytest.mark.parametrize("hand", HANDS)
def test_a_matched_grip_at_rest_has_every_finger_on_the_stick_and_the_palm_clear(hand):
    gaps = gaps_m(hand, "matched", 1.0)
    assert max(gaps[finger] for finger in FINGERS) < GIVE_M
    assert gaps["palm"] > 0


@pytest.mark.parametrize("hand", HANDS)
def test_a_cross_stick_is_held_by_thumb_and_index_with_the_other_fingertips_on_the_head(hand):
    glb, figure, gaps = exported(hand, "matched"), load_figure(), gaps_m(hand, "matched", 1.2)
    assert max(gaps["thumb"], gaps["index"]) < GIVE_M
    hold, skin = grip(figure.skeleton, hand, "matched"), figure.meshes["skin"]
    x, y, z = np.cross(hold.hinge, hold.direction)
    up = glb.matrix(f"hand_{hand[0]}", 1.2)[:3, :3] @ [x, z, -y]
    offsets_m = glb.triangles_m("figure", 1.2, "skin") - glb.position_m(f"stick_{hand}", 1.2)
    heights_m = (offsets_m @ up).min(axis=1) + HEAD_DROP_M
    owners = np.array(figure.skeleton.names)[skin.bones[skin.triangles[:, 0], 0]]
    lowest_m = [heights_m[owners == f"{finger}3_{hand[0]}"].min() for finger in FINGERS]
    assert min(lowest_m) > -GIVE_M
    assert max(lowest_m[2:]) < GIVE_M


@pytest.mark.parametrize("hand", HANDS)
def test_the_back_fingers_keep_the_stick_in_a_choke(hand):
    gaps = gaps_m(hand, "matched", 1.6)
    assert max(gaps["ring"], gaps["little"]) < GIVE_M


@pytest.mark.parametrize(("hand", "style"), EVERY_GRIP)
def test_a_grip_is_a_square_frame_and_the_other_hand_is_its_mirror(hand, style):
    skeleton = load_figure().skeleton
    own, other = grip(skeleton, hand, style), grip(skeleton, "LH" if hand == "RH" else "RH", style)
    assert np.linalg.norm([own.direction, own.hinge, own.palm_normal], axis=1) == pytest.approx(1)
    assert own.direction @ own.hinge == pytest.approx(0)
    assert other.fulcrum_m * [-1, 1, 1] == pytest.approx(own.fulcrum_m, abs=0.001)
    assert other.hinge * [1, -1, -1] == pytest.approx(own.hinge, abs=0.01)


@pytest.mark.parametrize("hand", HANDS)
def test_a_matched_stick_points_to_the_thumb_s_side_and_lifts_towards_the_knuckles(hand):
    skeleton = load_figure().skeleton
    hold, (along, thumbward, _) = grip(skeleton, hand, "matched"), hand_axes(skeleton, hand)
    assert 35 < np.degrees(np.arctan2(hold.direction @ thumbward, hold.direction @ along)) < 46
    assert np.cross(hold.hinge, hold.direction) @ hold.palm_normal < -0.8
    assert hold.palm_normal[2] < -0.5  # at rest the palms face the floor and the body
