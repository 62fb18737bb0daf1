"""How loud a player will be, foretold from their notes and from their instrument's measured levels."""

import math
from typing import NamedTuple

import numpy as np

from busk.core.units import Array
from busk.instruments.strings.bowed import Bowed
from busk.playing.band.dealing import nearest_octaves
from busk.playing.band.roster import Instrument
from busk.playing.sticking.drum_maps import DRUM_MAPS
from busk.playing.strings.tones import PLUCKED_PROGRAMS
from busk.scene.station import Station
from busk.score.score import Note

WINDOW_S = 0.4  # that of ITU-R BS.1770
USUAL_VELOCITY, USUAL_LENGTH_S, USUAL_GAP_S = 80, 0.24, 0.25  # of the notes that `LEVELS` is measured on
_LONGEST_S = 8.0
_DAMPING_S = 0.02  # an estimate of how long a string outlasts its note

# Measured by `benchmarks/band.py levels`, in dB from full scale at 1 m: what the loudness gains as the
# velocity doubles, and the loudness itself in each fifth of the range, from the bass.
LEVELS: dict[str, tuple[float, tuple[float, ...]]] = {
    "kit kick": (9, (-23,)),
    "kit snare": (9, (-28,)),
    "kit tom": (9, (-25,)),
    "kit hihat": (9, (-33,)),
    "kit open hihat": (8, (-24,)),
    "kit ride": (9, (-26,)),
    "kit crash": (9, (-24,)),
    "piano": (14, (-31, -29, -31, -29, -33)),
    "glockenspiel": (8, (-26, -25, -24, -24, -25)),
    "vibraphone": (8, (-31, -30, -29, -29, -29)),
    "marimba": (8, (-28, -25, -26, -27, -27)),
    "percussion": (8, (-25,)),
    "congas": (11, (-31,)),
    "timpani": (12, (-30, -33, -31, -31, -31)),
    "violin": (10, (-32, -33, -33, -35, -36)),
    "violin pizzicato": (11, (-40, -36, -33, -31, -29)),
    "viola": (10, (-31, -31, -31, -33, -34)),
    "viola pizzicato": (11, (-45, -37, -30, -31, -29)),
    "mandolin": (8, (-33, -33, -36, -37, -35)),
    "guitar": (8, (-25, -27, -30, -33, -30)),
    "guitar electric": (9, (-30, -27, -23, -21, -17)),
    "guitar overdriven": (2, (-29, -28, -28, -27, -26)),
    "guitar distorted": (0, (-27, -27, -27, -27, -26)),
    "shaker": (6, (-31,)),
    "cello": (10, (-28, -31, -29, -33, -33)),
    "cello pizzicato": (11, (-33, -35, -28, -30, -28)),
    "double_bass": (12, (-29, -33, -31, -34, -34)),
    "double_bass pizzicato": (10, (-32, -35, -29, -30, -28)),
    "bass_guitar": (11, (-26, -25, -23, -22, -20)),
}


_OPEN_HIHATS = 26, 46
_KIT_KIN = {kind: kind for kind in ("kick", "tom", "hihat", "ride", "crash")} | {"splash": "crash"}


class _Ring(NamedTuple):
    """How a note's power lasts. These are estimates, from long notes and short ones."""

    fading_s: float  # by a factor of e
    is_damped: bool = True  # at the note's end
    crowding: float = 1.0  # the power of many notes goes as their number to this


_BOWED, _STRUCK = _Ring(30.0), _Ring(0.1, is_damped=False, crowding=0.7)
_RINGS = {
    **dict.fromkeys(("violin", "viola", "cello", "double_bass"), _BOWED),
    "piano": _Ring(0.25),
    **dict.fromkeys(("guitar", "guitar electric", "bass_guitar", "vibraphone"), _Ring(0.45)),
    **dict.fromkeys(("violin pizzicato", "viola pizzicato"), _Ring(0.06)),
    **dict.fromkeys(("cello pizzicato", "double_bass pizzicato"), _Ring(0.15)),
    **dict.fromkeys(("kit open hihat", "kit ride", "kit crash"), _Ring(0.4, is_damped=False)),
    "mandolin": _Ring(2.0),  # its long notes are tremolo
    "guitar overdriven": _Ring(1.5, crowding=0.3),
    "guitar distorted": _Ring(3.0, crowding=0.1),
}


def powers(instrument: Instrument, station: Station, notes: list[Note], programs: dict[str, int]) -> Array:
    """In each window from the score's start, at 1 m. The notes have the velocities that are played."""
    pitches = instrument.compass.pitches
    low, high = min(pitches), max(pitches)
    n_windows = int((max(note.time_s for note in notes) + _LONGEST_S) / WINDOW_S) + 2
    voices = np.array([_voice(instrument, station, note, programs.get(note.part, -1)) for note in notes])
    total = np.zeros(n_windows)
    for voice in np.unique(voices):
        own = [notes[index] for index in np.flatnonzero(voices == voice)]
        moved = [note.pitch + 12 * (station.parts or {}).get(note.part, 0) for note in own]
        folded = np.array([pitch + 12 * nearest_octaves(pitch, pitches) for pitch in moved])
        doubling_db, registers_db = LEVELS[voice]
        middles = low + (high - low) * (np.arange(len(registers_db)) + 0.5) / len(registers_db)
        level_db = np.interp(folded, middles, registers_db)
        level_db += doubling_db * np.log2([max(note.velocity, 1) / USUAL_VELOCITY for note in own])
        total += _spread(own, 10 ** (level_db / 10), _RINGS.get(voice, _STRUCK), n_windows)
    return total


def loudness_db(powers: Array) -> float:
    """Of the windows that are within 15 dB of the loud ones, so that rests do not count."""
    loud = np.percentile(powers[powers >= powers.max() / 1e3], 80)
    return 10 * math.log10(powers[powers >= loud / 30].mean())


def _voice(instrument: Instrument, station: Station, note: Note, program: int) -> str:
    """Its name in `LEVELS`."""
    piece, words = station.strung and station.strung.piece, note.articulations
    if isinstance(piece, Bowed):
        is_bowed = "arco" in words or not (piece.pizzicato or program in PLUCKED_PROGRAMS or "pizz" in words)
        return instrument.name + ("" if is_bowed else " pizzicato")
    if instrument.name == "guitar" and getattr(piece, "electric", False):
        drive = getattr(piece, "drive", 0.0)
        return "guitar " + ("electric" if drive < 0.3 else "overdriven" if drive < 0.75 else "distorted")
    if instrument.name == "kit":
        kind = sound.kind if (sound := DRUM_MAPS["roland"].get(note.pitch)) else ""
        return "kit " + ("open hihat" if note.pitch in _OPEN_HIHATS else _KIT_KIN.get(kind or "", "snare"))
    return instrument.name


def _spread(notes: list[Note], levels: Array, ring: _Ring, n_windows: int) -> Array:
    """`levels` are the powers that each note would give as one of a run of usual ones."""

    def spent(time_s: Array, length_s: Array | float) -> Array:
        """The share of its energy that a note has given by then."""
        end_s = np.minimum(length_s + _DAMPING_S, _LONGEST_S) if ring.is_damped else _LONGEST_S
        return np.asarray(-np.expm1(-np.clip(time_s, 0, end_s) / ring.fading_s))

    start_s, length_s = np.array([(max(note.time_s, 0.0), note.duration_s) for note in notes]).T
    usual = spent(np.array(_LONGEST_S), USUAL_LENGTH_S) * WINDOW_S / USUAL_GAP_S
    power, crowd, first = np.zeros(n_windows), np.zeros(n_windows), (start_s / WINDOW_S).astype(int)
    for later in range(round(_LONGEST_S / WINDOW_S) + 1):
        since_s = (first + later) * WINDOW_S - start_s
        shares = (spent(since_s + WINDOW_S, length_s) - spent(since_s, length_s)) / usual
        power += np.bincount(first + later, shares * levels, n_windows)
        crowd += np.bincount(first + later, shares, n_windows)
    return np.asarray(power * np.maximum(crowd, 1) ** (ring.crowding - 1))
