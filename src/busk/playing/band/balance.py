"""Each player's fader, set from the score before a note is played: the mixer never looks ahead."""

import math
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from msgspec import structs

from busk.core.units import Array
from busk.playing.band.arranging import full_swell, velocities
from busk.playing.band.levels import USUAL_VELOCITY, loudness_db, powers
from busk.playing.band.roster import Instrument
from busk.scene.station import Station
from busk.score.score import Note, Score

_MIX_DB = -21.0  # the whole band's level while it plays; drums' peaks then just reach the limiter
_RANGE_SHARE = 0.5  # of the differences between parts that a General MIDI player would make
_FAINTEST_DB = -6.0  # a player's level under the loudest's, so that each can be heard


@dataclass(frozen=True, kw_only=True)
class Load:
    """What a player has been given."""

    instrument: Instrument
    station: Station
    notes: list[Note]
    distance_m: float  # from the listener


def faders_db(score: Score, loads: dict[str, Load]) -> dict[str, float]:
    levels = {name: _levels(score, load) for name, load in loads.items() if load.notes}
    if not levels:
        return {}
    loudest_db = max(asked_db for asked_db, _ in levels.values())
    gains_db = {
        name: max(_RANGE_SHARE * (asked_db - loudest_db), _FAINTEST_DB) - loudness_db(heard)
        for name, (asked_db, heard) in levels.items()
    }
    mix = np.zeros(max(len(heard) for _, heard in levels.values()))
    for name, (_, heard) in levels.items():
        mix[: len(heard)] += heard * 10 ** (gains_db[name] / 10)
    lift_db = _MIX_DB - 10 * math.log10(np.percentile(mix[mix > mix.max() / 1e3], 75))
    return {name: round(float(np.clip(gain_db + lift_db, -60, 40)), 1) for name, gain_db in gains_db.items()}


def _levels(score: Score, load: Load) -> tuple[float, Array]:
    """The level that the file asks for, and the power that the listener would hear in each window."""
    parts: dict[str, list[Note]] = defaultdict(list)
    for note in load.notes:
        parts[note.part].append(note)
    played = [
        structs.replace(note, velocity=velocity)
        for notes in parts.values()
        for note, velocity in zip(notes, velocities(score, notes), strict=True)
    ]
    fulls = {part: full_swell(score.swells[part]) if part in score.swells else 0.8 for part in parts}
    asked = np.array([note.velocity * fulls[note.part] / USUAL_VELOCITY for note in played])
    heard = powers(load.instrument, load.station, played, score.programs) / max(load.distance_m, 1.0) ** 2
    return 10 * math.log10(np.mean(asked**4) + 1e-12), heard
