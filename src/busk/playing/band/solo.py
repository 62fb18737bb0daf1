"""A soloist's fader, set from the whole score as a band's are, so that an excerpt matches the whole."""

import math

import numpy as np
from msgspec import structs

from busk.core.units import Array
from busk.playing.band.levels import USUAL_VELOCITY, powers
from busk.playing.band.roster import Instrument, instrument_at
from busk.scene.layout import lay_out
from busk.scene.station import Station
from busk.score.score import Note, Score

# A piece that would fall outside these is brought most of the way to them. Drums have higher peaks.
_PITCHED_LUFS, _DRUMS_LUFS = (-18.0, -15.5), (-20.0, -17.5)
_SHARE = 0.85
_LOUDEST_LUFS = -9.0  # of any window: no climax is lifted further into the limiter than this
_MOST_DB = 24.0
# A few notes are a trial and not a piece, and their loudness is left alone. The fader comes in between these.
_LENGTHS_S, _COUNTS = (6.0, 14.0), (12, 36)
_STEREO_DB = 2.3  # from one channel's level to LUFS: two channels, less the standard's 0.691
_ROOM_POWER = 0.04  # that the usual room adds, over the direct sound's at 1 m


def solo_fader_db(score: Score, station: Station) -> float:
    """It depends only on the notes and the kind of instrument, so a scene's own changes are all heard."""
    if not _weight(score.notes) or (instrument := instrument_at(station)) is None:
        return 0.0
    is_pitched = instrument.compass.is_pitched
    notes = [note for note in score.notes if (note.map == "pitched") == is_pitched]
    if not (weight := _weight(notes)):
        return 0.0
    if len({note.velocity for note in notes}) == 1:  # as in an exercise: if it is soft, it is meant to be
        notes = [structs.replace(note, velocity=max(note.velocity, USUAL_VELOCITY)) for note in notes]
    heard = powers(instrument, station, notes, score.programs) * _carried(instrument)
    lufs = _gated_db(heard)
    lift_db = _SHARE * (float(np.clip(lufs, *(_PITCHED_LUFS if is_pitched else _DRUMS_LUFS))) - lufs)
    spare_db = max(_LOUDEST_LUFS - 10 * math.log10(heard.max()), 0.0)
    return round(weight * float(np.clip(lift_db, -_MOST_DB, min(spare_db, _MOST_DB))), 1)


def _weight(notes: list[Note]) -> float:
    length_s = notes[-1].time_s - notes[0].time_s if notes else 0.0
    return float(np.interp(length_s, _LENGTHS_S, (0, 1)) * np.interp(len(notes), _COUNTS, (0, 1)))


def _carried(instrument: Instrument) -> float:
    """From power at 1 m to loudness at the listener of the instrument's bundled scene."""
    listener, pieces = instrument.scene.listener, lay_out(instrument.scene)[0].pieces.values()
    distance_m = math.dist(np.mean([each.pose.position_m for each in pieces], axis=0), listener.position_m)
    gain = 10 ** ((_STEREO_DB + listener.gain_db) / 10)
    return float(gain * (max(distance_m, 1.0) ** -2 + _ROOM_POWER * listener.room**2))


def _gated_db(heard: Array) -> float:
    """As in ITU-R BS.1770, windows more than 10 dB under the mean do not count."""
    sounding = heard[heard > heard.max() / 1e6]
    return 10 * math.log10(sounding[sounding > sounding.mean() / 10].mean())
