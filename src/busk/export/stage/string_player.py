"""What a string player's figure has besides its simulated joints: its legs, its grasp, and a plectrum."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from busk.body.hands import build_bare_rig
from busk.body.string_arms import string_rig, tool_axes, tool_point
from busk.core.pose import Pose, Y, compose, turn, unit
from busk.core.units import Array
from busk.engine.places import bone_poses
from busk.engine.recording import Performance
from busk.export.stage.keys import unflipped
from busk.export.stage.nodes import Node, Track, thinned
from busk.scene.station import Station

_KNEES_X_M = 0.3, -0.2  # of a cellist, beside the lower bouts
_EVERY, _LEG_TOLERANCE = 4, 0.0006  # of the frames; and of a quaternion's parts, about a millimetre at a foot


def still_tracks(performance: Performance) -> dict[str, Track]:
    assert performance.strings
    legs, bowing, plucking = _poses(performance.station)
    time_s, tuck = thinned(performance.time_s, performance.strings.tuck, 0.02)
    tracks = {bone: Track(time_s[:1], rotation[None]) for bone, rotation in legs.items()}
    tracks = tracks or _standing_tracks(performance)
    return tracks | {
        bone: Track(time_s, unit(rotation + tuck[:, None] * (plucking[bone] - rotation)))
        for bone, rotation in bowing.items()
    }


def _standing_tracks(performance: Performance) -> dict[str, Track]:
    from busk.body.still_poses import standing

    frames = np.union1d(np.arange(0, len(performance.time_s), _EVERY), len(performance.time_s) - 1)
    pelvis = performance.station.pose.inverse() @ bone_poses(performance, "pelvis", frames)
    return {
        bone: Track(*thinned(performance.time_s[frames], unflipped(rotation), _LEG_TOLERANCE))
        for bone, rotation in standing(performance.skeleton, pelvis).items()
    }


def with_head_tilted(performance: Performance) -> Performance:
    tilt = turn(Y, -performance.station.strung_piece()[1].hold().head_tilt_rad)
    head = compose(tilt, performance.bone_rotation["head"]).astype(np.float32)
    return replace(performance, bone_rotation=performance.bone_rotation | {"head": head})


def tool_nodes(performance: Performance) -> list[Node]:
    """Of the right hand. A bow goes with its instrument."""
    bow, blade = performance.station.strung_piece()[1].tools()
    if bow:
        return []
    body = string_rig(performance.station.physique, {})
    tip = Node("tip_RH", Pose(tool_point(body, blade).offset_m))
    if blade == "plectrum":
        from busk.instruments.handheld.mandolin_look import plectrum

        across, along, up = tool_axes(body, blade)
        tip.meshes = [plectrum().placed(np.array([-along, across, up]))]
    return [tip]


@lru_cache(maxsize=16)
def _poses(station: Station) -> tuple[dict[str, Array], dict[str, Array], dict[str, Array]]:
    from busk.body.still_poses import grasping, sitting

    body, piece = build_bare_rig(station.physique), station.strung_piece()[1]
    (bow, blade), pelvis = piece.tools(), station.pose.inverse() @ station.pelvis
    legs = sitting(body, pelvis, _KNEES_X_M) if piece.hold().is_seated else {}
    return legs, grasping(body, bow or blade), grasping(body, blade)
