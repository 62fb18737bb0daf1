"""What a pianist means to do. As any gesture, it is a goal: the fingers correct it from what they meet."""

from dataclasses import dataclass

from busk.core.units import TICK_S, Array

POSE_TICKS = 5  # from one planned pose to the next
POSE_S = POSE_TICKS * TICK_S


@dataclass(frozen=True, kw_only=True, eq=False)
class PianoGesture:
    """On the take's clock, in the piano's frame. The fingers are the right hand's and then the left's."""

    angle_rad: Array  # (n_poses, n_joints) float32
    height_m: Array  # (n_ticks, 10) float32, of each fingertip's centre
    resolve: Array  # (n_poses, 10) float32: 1 while a finger works a key, falling to 0 as it idles
