"""What every player does besides their notes: breathe, feel the beat, lean into loud music and shift weight.

Each signal depends only on the notes within a few seconds, on the piece's clock and on the player's name.
So a repeated bar moves alike, and stretches of a piece that were simulated apart still join.
The amounts were set by eye.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from busk.core.easing import ease
from busk.core.units import TICK_S, Array
from busk.playing.plan import Stroke
from busk.playing.seat import outward
from busk.playing.smoothing import smooth, tallied
from busk.scene.station import Station

STEP_S = 0.04
BREATH_RAD = 0.0065  # by which the upper back straightens in a quiet breath
_BREATH_S = 3.6, 4.6  # the range of players' periods: 13 to 17 a minute
_ENTRY_AFTER_S, _UPBEAT_S, _ENTRY_DEPTH = 1.5, 0.3, 2.6  # after such a rest, so early, in quiet breaths
_BEATS_HZ = np.arange(0.9, 2.8, 0.15)
_EASY_HZ, _EASY_OCTAVES = 1.8, 0.8  # the rates at which a head likes to nod
_LISTENING_S = 0.75
_SOUNDING = ("hit", "buzz", "splash", "press", "bow", "pluck")


@dataclass(frozen=True, kw_only=True)
class Occasion:
    """When a gesture is made. The first two are on its own clock."""

    from_s: float = -1.0
    until_s: float
    clock_s: float = 0.0  # the piece's time at the gesture's 0
    lap_s: float = 0.0  # of a loop, whose end must join its start; 0 with none
    may_rest: bool = True  # the player knows how long each rest will be

    @property
    def n_ticks(self) -> int:
        return round(self.until_s / TICK_S)


@dataclass(frozen=True, kw_only=True, eq=False)
class Life:
    """Each signal has a value for each of `time_s`."""

    amount: float  # of all the motion
    time_s: Array
    breath: Array  # -1 out to 1 in, and more before an entry
    pulse: Array  # up to 1 on a loud beat, and -1 between two
    vigour: Array  # 0 in silence to 1 at ff
    weight: Array  # -1 on the left foot to 1 on the right
    rocking: Array  # -1 to 1: to the right, with the hands' accents or with a down-bow
    roaming: Array  # -1 to 1, slowly
    absence: Array  # 1 in a long rest

    def trunk_rad(self, joints: Sequence[str], *, is_standing: bool, is_pinned: bool = False) -> Array:
        """(n_times, n_joints) to add to a posture. Feet on pedals pin a player, who then does not roam."""
        breath_rad, freedom = BREATH_RAD * self.breath, (0.3 + 0.7 * self.vigour) * (not is_pinned)
        # Or it would look like clockwork.
        pulse = self.pulse * (1 if is_pinned else 0.75 + 0.25 * self.roaming)
        angles = {
            "lean": 0.045 * (self.vigour - 0.4) + 0.016 * pulse + 0.65 * breath_rad,
            # One who stands keeps the head over the feet, so the trunk tips back from the hip that goes out.
            "sway": 0.03 * self.rocking + self.weight * (-0.035 if is_standing else 0.03 * freedom),
            "twist": 0.045 * freedom * self.roaming,
            "stoop": -breath_rad,
            "look": (0.3 * self.absence - 0.03 * freedom) * self.roaming,
            "bow": 0.03 * pulse - 0.07 * self.absence,
            "nod": 0.05 * pulse - 0.13 * self.absence - 0.03 * np.maximum(self.breath - 1, 0),
        }
        return np.asarray(self.amount * np.column_stack([angles[joint] for joint in joints]))

    def hips_m(self) -> Array:
        """(n_times, 3) of one who stands: over the foot that bears them, and down into each beat."""
        aside_m = 0.03 * self.weight + 0.008 * self.rocking
        dip_m = 0.003 * self.weight**2 + 0.005 * (self.pulse + self.vigour)
        return self.amount * np.column_stack([aside_m, 0.008 * self.roaming, -dip_m])


def life_of(station: Station, strokes: Sequence[Stroke], occasion: Occasion) -> Life:
    """The strokes are on the gesture's clock."""
    time_s = np.arange(occasion.from_s, occasion.until_s + 2 * STEP_S, STEP_S)
    notes = sorted((s for s in strokes if s.kind in _SOUNDING), key=lambda stroke: stroke.time_s)
    columns = [(s.time_s, s.duration_s, s.velocity / 127, _side(s)) for s in notes]
    start_s, length_s, level, side = np.reshape(columns, (-1, 4)).T
    silent_s = np.append(-np.inf, np.maximum.accumulate(start_s + length_s))  # before each note, and at last
    coming = np.searchsorted(start_s, time_s)
    away_s = np.minimum(np.append(start_s, np.inf)[coming] - time_s, time_s - silent_s[coming])
    absence = _blur(ease((away_s - 0.9) / 1.0), 0.2)
    held = np.append(0.0, level)[coming]  # through a long note, which has no blows to go by
    loudness = (_blur(tallied(time_s, start_s, level**3), 0.4) + 1e-3 * held) / (
        _blur(tallied(time_s, start_s, level**2), 0.4) + 1e-3
    )
    vigour = _blur(ease((loudness - 0.2) / 0.75) * (away_s < 0.6), 0.25)
    blows, leanings = (tallied(time_s, start_s + 0.03, level**3 * each) for each in (1, side))
    accents = np.tanh(7 * (_blur(blows, 0.08) - _blur(blows, 0.25)))
    own = np.random.default_rng(zlib.crc32(station.name.encode())).uniform(size=6)
    breath, weight, drift, roaming = (
        _wave(time_s, occasion, period_s, phase)
        for period_s, phase in zip(
            (np.interp(own[4], (0, 1), _BREATH_S), 7 + 3 * own[5], 4.3, 11.7), own, strict=False
        )
    )
    return Life(
        amount=_liveliness(station),
        time_s=time_s,
        breath=_with_entries(breath, time_s, start_s[start_s - silent_s[:-1] > _ENTRY_AFTER_S]),
        pulse=(0.2 + 0.6 * vigour) * _beat(blows) + 0.35 * accents,
        vigour=vigour,
        weight=(0.5 + 0.5 * vigour) * np.tanh(1.6 * weight + 0.7 * drift),  # it dwells on each foot
        rocking=np.tanh(14 * (_blur(leanings, 0.2) - _blur(leanings, 0.45))),
        roaming=roaming,
        absence=absence,
    )


def _liveliness(station: Station) -> float:
    """Springs cannot make up for a trunk that moves, and whoever sets them wants every stroke alike."""
    player = station.player
    has_springs = player.stiffness_n_m_per_rad or player.damping_n_m_s_per_rad
    return float(not has_springs) if player.liveliness is None else player.liveliness


def _side(stroke: Stroke) -> float:
    return float(stroke.string.way * (stroke.kind == "bow")) if stroke.string else outward(stroke.limb)


def _wave(time_s: Array, occasion: Occasion, period_s: float, phase: float) -> Array:
    """A loop gets a whole number of cycles, which may be none."""
    hz = round(occasion.lap_s / period_s) / occasion.lap_s if occasion.lap_s else 1 / period_s
    return np.asarray(np.sin(2 * np.pi * (hz * (time_s + occasion.clock_s) + phase)))


def _with_entries(breath: Array, time_s: Array, entries_s: Array) -> Array:
    """A deep breath in on the upbeat, let out with the first note."""
    ends_s = np.concatenate([[-np.inf], entries_s - _UPBEAT_S, [np.inf]])
    coming = np.searchsorted(ends_s, time_s)
    drawn = np.maximum(
        ease(1 - (ends_s[coming] - time_s) / 1.0), ease(1 - (time_s - ends_s[coming - 1]) / 1.1)
    )
    return np.asarray(breath + drawn * (_ENTRY_DEPTH - breath))


def _beat(blows: Array) -> Array:
    """The sinusoid that best fits the accents round each moment (Grosche and Müller 2011, from memory).

    It is from the notes and not from a tempo map, which a live or a freely played piece does not have.
    """
    reach = round(3 * _LISTENING_S / STEP_S)
    lag_s = np.arange(-reach, reach + 1) * STEP_S
    window = np.exp(-0.5 * (lag_s / _LISTENING_S) ** 2)
    padded = np.pad(blows, reach)
    fits = np.array(
        [np.convolve(padded, window * np.exp(2j * np.pi * hz * lag_s), "valid") for hz in _BEATS_HZ]
    )
    fits /= np.convolve(padded, window, "valid") + 0.01
    liking = np.exp(-0.5 * (np.log2(_BEATS_HZ / _EASY_HZ) / _EASY_OCTAVES) ** 2)
    votes = (liking[:, None] * abs(fits)) ** 4 + 1e-12
    best = (votes * fits).sum(axis=0) / votes.sum(axis=0)
    return np.asarray(best.real / np.hypot(abs(best), 0.1))  # even faint accents are felt in full


def _blur(values: Array, width_s: float) -> Array:
    return smooth(values, width_s / STEP_S)
