"""Nobody repeats a stroke exactly, and a roll of exact repeats sounds like a machine."""

import math
import zlib
from collections.abc import Sequence
from dataclasses import replace

from busk.core.kinds import kind_of
from busk.playing.plan import Stroke
from busk.scene.station import Station

# Estimates for a very even player: the most by which a repeat's velocity and its time stray.
VELOCITY_SHARE, LATE_S = 0.04, 0.0012
REPEAT_S = 0.3  # since a limb's last blow, or a key's or a string's last note


def uneven(station: Station, strokes: Sequence[Stroke]) -> list[Stroke]:
    """Each draw depends only on its stroke's time. Sticks on a kit are left alone: wires, cymbals and gliding
    heads never answer twice alike.
    """
    has_sticks = any(kind_of(placed.piece) == "snare" for placed in station.pieces.values())
    is_timed = not (station.piano or station.strung)  # a chord's notes must keep their one time
    last_s: dict[tuple[str, int], float] = {}
    played = []
    for stroke in strokes:
        if stroke.velocity > 0 and stroke.kind in ("hit", "press", "pluck"):
            what = (stroke.limb, 0) if is_timed else ("", stroke.pitch)
            is_repeat, last_s[what] = stroke.time_s - last_s.get(what, -math.inf) < REPEAT_S, stroke.time_s
            if is_repeat and not (has_sticks and stroke.limb in ("RH", "LH")):
                velocity = min(stroke.velocity * (1 + VELOCITY_SHARE * _draw(stroke, "velocity")), 127.0)
                late_s = is_timed * LATE_S * _draw(stroke, "time")
                played.append(replace(stroke, velocity=velocity, time_s=stroke.time_s + late_s))
                continue
        played.append(stroke)
    return sorted(played, key=lambda stroke: stroke.time_s) if is_timed else played


def _draw(stroke: Stroke, what: str) -> float:
    """From -1 to 1."""
    return zlib.crc32(f"{what} {stroke.time_s:.4f}".encode()) ** 2 % 10_007 / 5003 - 1
