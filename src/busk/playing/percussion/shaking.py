"""A shaker's notes are throws, forward and back in turn. Each stops early, and the beads fly on."""

import math
from collections.abc import Sequence

import numpy as np

from busk.core.gesture import N_CHANNELS, PITCH, THUMB_UP, YAW, aim
from busk.core.nature import GRAVITY_M_S2
from busk.core.pose import Y
from busk.core.spline import Spline
from busk.core.units import Array, Limb
from busk.instruments.percussion.shaker import FRICTION, HELD_PITCH_RAD, REACH_M, Shaker
from busk.playing.merging import Repeats
from busk.playing.plan import Fate, Stroke
from busk.playing.seat import outward
from busk.playing.sticking import reasons
from busk.scene.station import Station
from busk.score.score import Score

# Estimates.
LEAST_GAP_S = 0.079
SPEEDS_M_S = (0.5, 1.9)  # of the softest throw and the loudest
_LONGEST_S, _BRAKING_S = 0.13, 0.03
_FLYING_SHARE = 0.26  # of the time between notes, at the most
_WRIST_SHARES = 0.38, 0.18  # of the shell's way that is had by tilting the handle, in those two
_THUMB_UP_RAD, _INWARD_RAD = 1.25, 0.1
_EMPTY_M = (0.26, 0.16, 0.86)  # where a hand with no shaker hangs
_STAND_INS = {54: "tambourine", 69: "cabasa", 70: "maraca", 82: "shaker", 83: "jingle bell"}


def play_shakers(
    station: Station, score: Score, fates: list[Fate], own: list[int], speed: float
) -> list[Stroke]:
    """A note goes to the shaker that claims it, or to the other if that one is still in flight."""
    notes, names = score.notes, list(station.shakers)
    claims = {pitch: target.piece for target in station.targets.values() for pitch in target.notes}
    wanted: dict[str, list[int]] = {name: [] for name in names}
    for index in own:
        note, fate = notes[index], fates[index]
        if note.map == "pitched" or note.pitch not in claims | _STAND_INS:
            known = ", ".join(map(str, sorted(claims | _STAND_INS)))
            fate.give_up("unmapped", f"a shaker plays only the drum notes {known}")
            continue
        written = (name for name in names if station.shakers[name].limb == note.limb)
        name = next(written, claims.get(note.pitch, names[0]))
        fate.player, fate.target = station.name, f"{name}_beads"
        wanted[name].append(index)
    repeats = [Repeats(notes, indices, is_kick=False) for indices in wanted.values()]
    strokes, thrown_s = [], dict.fromkeys(names, -math.inf)
    for index in sorted(index for each in repeats for index in each.thin()[0]):
        note, fate, time_s = notes[index], fates[index], notes[index].time_s / speed
        able = [name for name in names if note.limb in (None, station.shakers[name].limb)]
        free = [name for name in able if time_s - thrown_s[name] >= LEAST_GAP_S]
        if not free:
            why = "the beads are still in flight" if able else "the written limb holds no shaker"
            fate.give_up("unplayable", why)
            continue
        name = min(free, key=lambda name: f"{name}_beads" != fate.target)
        fate.limb, fate.target, thrown_s[name] = station.shakers[name].limb, f"{name}_beads", time_s
        if claims.get(note.pitch) != name:
            fate.explain(f"{name} stands in for the {_STAND_INS.get(note.pitch, 'other shaker')}")
        strokes.append(
            Stroke(time_s=time_s, limb=fate.limb, target=fate.target, velocity=note.velocity, note=index)
        )
    played = {stroke.note for stroke in strokes if stroke.note is not None}
    for index, cover in (pair for each in repeats for pair in each.covers(played)):
        if cover is not None:
            fates[index].give_up("merged", reasons.merge(notes[index], notes[cover]))
            fates[index].merged_into, fates[index].target = cover, fates[cover].target
        elif fates[index].status == "played":
            fates[index].give_up("unplayable", "it doubles a note that cannot be played")
    return strokes


def shaking_path(station: Station, hand: Limb, strokes: Sequence[Stroke], reach_m: float) -> Spline:
    pose = np.zeros(N_CHANNELS)
    pose[YAW], pose[THUMB_UP] = (
        np.radians(station.player.turn_deg) + outward(hand) * _INWARD_RAD,
        _THUMB_UP_RAD,
    )
    name = next((name for name, shaker in station.shakers.items() if shaker.limb == hand), None)
    if name is None:
        pose[:3], pose[PITCH] = station.pose.point(np.multiply(_EMPTY_M, (outward(hand), 1, 1))), -0.35
        return Spline.constant(pose)
    pose[PITCH], ahead = HELD_PITCH_RAD, np.zeros((2, N_CHANNELS))
    pose[:3] = station.pieces[name].pose.position_m - reach_m * aim(pose[YAW], HELD_PITCH_RAD)
    ahead[0, :3] = station.pose.direction(Y)
    ahead[1, PITCH] = -1 / (REACH_M * math.sin(HELD_PITCH_RAD))
    own = [stroke for stroke in strokes if stroke.limb == hand]
    return Spline.constant(pose) + _throws(station.shakers[name], own) @ ahead


def _throws(shaker: Shaker, strokes: Sequence[Stroke]) -> Spline:
    """How far the arm and the wrist take the shell. A throw speeds up evenly, with the beads behind."""
    if not strokes:
        return Spline.constant([0.0, 0.0])
    time_s = np.array([stroke.time_s for stroke in strokes])
    speeds_m_s = np.interp([(stroke.velocity / 127) ** 1.3 for stroke in strokes], (0, 1), SPEEDS_M_S)
    gaps_s = np.diff(time_s, prepend=-np.inf, append=np.inf)
    # Quick notes cannot be soft, as the beads must be across in good time for the next throw.
    speeds_m_s = np.maximum(
        speeds_m_s, shaker.flight_m / (_FLYING_SHARE * np.minimum(gaps_s[:-1], gaps_s[1:]))
    )
    spare_s = np.minimum(0.8 * gaps_s[:-1], _LONGEST_S)
    # Each turning place is one throw's end and the next one's start, and must suit the shorter of them.
    ways_m = speeds_m_s * spare_s / 2
    ends_m = np.minimum(np.append(ways_m[:1], ways_m), np.append(ways_m, ways_m[-1:])) / 2
    knots = [(min(time_s[0], 0.0) - 2.0, -ends_m[0], 0.0)]
    for n, (at_s, speed_m_s) in enumerate(zip(time_s, speeds_m_s, strict=True)):
        way, way_m = (-1) ** n, ends_m[n] + ends_m[n + 1]
        braking_s = min(_BRAKING_S, way_m / speed_m_s)
        peak_s = max(at_s - _flight_s(shaker.flight_m, speed_m_s, braking_s), knots[-1][0] + 0.01)
        start_s = max(peak_s - (2 * way_m / speed_m_s - braking_s), knots[-1][0] + 1e-3)
        knots += [
            (start_s, -way * ends_m[n], 0.0),
            (peak_s, way * (ends_m[n + 1] - speed_m_s * braking_s / 2), way * speed_m_s),
            (peak_s + braking_s, way * ends_m[n + 1], 0.0),
        ]
    columns: Array = np.transpose(knots)
    wrist = np.interp(columns[0], time_s, np.interp(speeds_m_s, SPEEDS_M_S, _WRIST_SHARES))
    ahead_m, slopes = (column[:, None] * np.column_stack([1 - wrist, wrist]) for column in columns[1:])
    return Spline.through(columns[0], ahead_m, slopes, slopes)


def _flight_s(flight_m: float, speed_m_s: float, braking_s: float) -> float:
    """From when the shell begins to brake until a bead, which friction slows, has slid so far in it."""
    drag_m_s2 = GRAVITY_M_S2 * FRICTION
    gaining_m_s2 = speed_m_s / braking_s - drag_m_s2
    left_m, sliding_m_s = flight_m - gaining_m_s2 * braking_s**2 / 2, gaining_m_s2 * braking_s
    if left_m <= 0:
        return math.sqrt(2 * flight_m / gaining_m_s2)
    return braking_s + 2 * left_m / (sliding_m_s + math.sqrt(max(sliding_m_s**2 - 2 * drag_m_s2 * left_m, 0)))
