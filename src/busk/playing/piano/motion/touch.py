"""The one stroke with which a finger takes a key down, and what a player has learned of its effect.

The tip gathers speed evenly, keeps it until the hammer has left, and stops on the bed. Gathering takes
about one period of the key on the finger's pad, so that the key does not chatter. For a soft note the tip
starts on the key; for a loud one there is no room, and it starts above.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from busk.core.keyboard import DIP_M
from busk.core.units import TICK_S, Array

GATHER_S = 0.036
THROWN_M = 0.0088  # by this depth the hammer has left
BEDDED_M = DIP_M + 0.0005  # the pad is squeezed by the 4 N that hold a key down
SPEEDS_M_S = np.geomspace(0.06, 1.9, 16)  # of the tip, in the strokes that are tried
# The pad feels softer to a key that is pressed further in, so each is tried at its front and deep.
LEVERS = np.array([1.0, 0.65])
TRIAL_TICKS = 220

# From each trial's lever and its tip's depth in each tick, to when and how fast each key's hammer strikes.
Rehearsal = Callable[[Array, Array], tuple[Array, Array]]


def hammer_speed_m_s(velocity: Array) -> Array:
    """It doubles with every 25 steps of MIDI velocity (after Goebl and Bresin 2003, from memory)."""
    return np.asarray(2 ** ((velocity - 52) / 25))


def height_at_start_m(speed_m_s: Array) -> Array:
    return np.asarray(np.maximum(speed_m_s * GATHER_S / 2 - THROWN_M, 0.0))


def depth_m(speed_m_s: Array, since_s: Array) -> Array:
    """Of the tip under the top of a key at rest, as at the key's front."""
    gathering_s, thrown_s = np.clip(since_s, 0, GATHER_S), reaching_s(speed_m_s, THROWN_M)
    run_s = gathering_s**2 / (2 * GATHER_S) + np.maximum(np.minimum(since_s, thrown_s) - GATHER_S, 0)
    braked = np.clip((since_s - thrown_s) / _braking_s(speed_m_s), 0, 1)
    return np.asarray(
        speed_m_s * run_s - height_at_start_m(speed_m_s) + (BEDDED_M - THROWN_M) * braked * (2 - braked)
    )


def reaching_s(speed_m_s: Array, to_depth_m: float) -> Array:
    """From the stroke's start to a depth at which the hammer has not yet left."""
    run_s = np.maximum(to_depth_m + height_at_start_m(speed_m_s), 0) / speed_m_s
    return np.where(run_s < GATHER_S / 2, np.sqrt(2 * GATHER_S * run_s), run_s + GATHER_S / 2)


def bedding_s(speed_m_s: Array) -> Array:
    return np.asarray(reaching_s(speed_m_s, THROWN_M) + _braking_s(speed_m_s))


def _braking_s(speed_m_s: Array) -> Array:
    return np.asarray(2 * (BEDDED_M - THROWN_M) / speed_m_s)


@dataclass(frozen=True, kw_only=True, eq=False)
class Touch:
    """What the stroke does, for each of LEVERS, each of SPEEDS_M_S and each key."""

    flight_s: Array  # from the tip's reaching THROWN_M to the hammer's blow
    hammer_m_s: Array  # 0 where the hammer falls short

    @classmethod
    def learn(cls, rehearse: Rehearsal) -> "Touch":
        depths_m = depth_m(SPEEDS_M_S[:, None], np.arange(TRIAL_TICKS) * TICK_S)
        trials = rehearse(np.repeat(LEVERS, len(SPEEDS_M_S)), np.tile(depths_m, (len(LEVERS), 1)))
        lead_s, hammer_m_s = (each.reshape(len(LEVERS), len(SPEEDS_M_S), -1) for each in trials)
        return cls(
            flight_s=np.where(hammer_m_s > 0, lead_s - reaching_s(SPEEDS_M_S, THROWN_M)[:, None], 0),
            hammer_m_s=np.maximum.accumulate(hammer_m_s, axis=1),
        )

    def speed_m_s(self, keys: Array, levers: Array, velocity: Array) -> Array:
        """The tip's speed for each note. The softest is one step clear of not sounding at all."""
        hammers_m_s, wanted_m_s, each = (
            _at(self.hammer_m_s, keys, levers),
            hammer_speed_m_s(velocity),
            np.arange(len(keys)),
        )
        softest = (self.hammer_m_s[:, :, keys] == 0).any(axis=0).sum(axis=0) + 1
        step = np.clip((hammers_m_s <= wanted_m_s[:, None]).sum(axis=1) - 1, softest, len(SPEEDS_M_S) - 2)
        slower_m_s, faster_m_s = hammers_m_s[each, step], hammers_m_s[each, step + 1]
        share = np.clip((wanted_m_s - slower_m_s) / np.maximum(faster_m_s - slower_m_s, 1e-9), 0, 1)
        return np.asarray(np.interp(step + share, np.arange(len(SPEEDS_M_S)), SPEEDS_M_S))

    def travel_s(self, keys: Array, levers: Array, speed_m_s: Array) -> Array:
        """From the start of each stroke to its hammer's blow."""
        flights_s, each = _at(self.flight_s, keys, levers), np.arange(len(keys))
        place = np.interp(speed_m_s, SPEEDS_M_S, np.arange(len(SPEEDS_M_S)))
        step = np.minimum(place.astype(int), len(SPEEDS_M_S) - 2)
        flight_s = flights_s[each, step] + (place - step) * (
            flights_s[each, step + 1] - flights_s[each, step]
        )
        return np.asarray(reaching_s(speed_m_s, THROWN_M) + flight_s)


def _at(table: Array, keys: Array, levers: Array) -> Array:
    """(n_notes, n_speeds)"""
    front, deep = table[:, :, keys]
    return np.asarray((front + (deep - front) * (levers - LEVERS[0]) / (LEVERS[1] - LEVERS[0])).T)
