"""Made-up recordings, so that the writers can be tested with no simulation."""

import numpy as np

from busk.body.figure import load_figure
from busk.core.pose import X, Y, Z, compose, turn, unit
from busk.core.units import HANDS, SAMPLE_RATE_HZ
from busk.engine.recording import Contact, Performance, Recording
from busk.scene.layout import lay_out
from busk.scene.scene import Scene
from busk.scene.station import Station

CONTACT_S = 0.5037  # between two of the regular frames


def made_up_recording(scene: Scene, duration_s: float = 2.0) -> Recording:
    time_s = np.arange(round(duration_s * SAMPLE_RATE_HZ)) / SAMPLE_RATE_HZ
    pips = 0.5 * np.exp(-20 * (time_s % 0.5)) * np.cos(2 * np.pi * 220 * time_s)
    return Recording(
        audio=np.column_stack([pips, -0.5 * pips]).astype(np.float32),
        performances=[_performance(station, duration_s) for station in lay_out(scene)],
    )


def _performance(station: Station, duration_s: float) -> Performance:
    """Seated, with every limb, cymbal and pedal waving."""
    time_s = np.union1d(np.arange(round(duration_s * 100) + 1) / 100, [CONTACT_S])
    skeleton, wave, still = load_figure().skeleton, np.sin(4 * np.pi * time_s), np.zeros(len(time_s))
    rotations = {"pelvis": np.tile(station.pose.rotation, (len(time_s), 1)), "spine2": turn(Z, 0.05 * wave)}
    for side, out in (("R", 1), ("L", -1)):
        shoulder_m, elbow_m, wrist_m = (
            skeleton.joint_m(f"{b}_{side}") for b in ("upperarm", "forearm", "hand")
        )
        fore = unit(wrist_m - elbow_m)
        rotations |= {
            f"upperarm_{side}": turn(Y, still + out * 0.42),
            f"forearm_{side}": turn(unit(np.cross(elbow_m - shoulder_m, fore)), 0.85 + 0.15 * out * wave),
            f"hand_{side}": compose(turn(-out * fore, still + 0.6), turn(Z, 0.1 * wave)),
            f"thigh_{side}": compose(turn(Z, -out * 0.3), turn(X, 1.35 + 0.02 * wave)),
            f"shin_{side}": turn(X, still - 1.4),
        }
    return Performance(
        station=station,
        skeleton=skeleton,
        contacts=[
            Contact(time_s=CONTACT_S, limb="RH", piece=name, speed_m_s=1.0, local_m=np.zeros(3))
            for name in list(station.pieces)[:1]
        ],
        time_s=time_s,
        root_position_m=np.tile(
            station.pose.point((0, 0, station.player.seat_height_m + 0.1)), (len(time_s), 1)
        ),
        bone_rotation=rotations,
        stick_angle_rad=dict.fromkeys(HANDS, 0.4 * wave**3 * np.where(wave > 0, 1.3, 0.6)),
        hand_opening=dict.fromkeys(HANDS, np.interp(time_s, [1.1, 1.25, 1.4], [0, 1, 0])),
        hand_pinch=dict.fromkeys(HANDS, np.interp(time_s, [1.6, 1.75, 1.9], [0, 1, 0])),
        swing_rad={
            name: np.outer(wave, [0.1, -0.04])
            for name, placed in station.pieces.items()
            if placed.piece.swing()
        },
        pedal_height_m={name: placed.pedal.travel_m * wave**2 for name, placed in station.pedals.items()},
    )
