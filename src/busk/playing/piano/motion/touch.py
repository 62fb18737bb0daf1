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
SPEEDS_M_S = np.geomspace(0.06, 1.9, 24)  # of the tip, in the strokes that are tried
TRIAL_TICKS = 260

# From the depths of a tip in each tick, (n_trials, n_ticks), to when and how fast each key's hammer strikes.
Rehearsal = Callable[[Array], tuple[Array, Array]]


def hammer_speed_m_s(velocity: Array) -> Array:
    """Hammer speed doubles with every 25 steps of MIDI velocity (after Goebl and Bresin 2003, from memory)."""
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
    """For each of SPEEDS_M_S and each key, what the stroke does."""

    lead_s: Array  # (n_speeds, 88) from its start to the hammer's blow: the action's travel time
    hammer_m_s: Array  # (n_speeds, 88) 0 where the hammer falls short

    @classmethod
    def learn(cls, rehearse: Rehearsal) -> "Touch":
        lead_s, hammer_m_s = rehearse(depth_m(SPEEDS_M_S[:, None], np.arange(TRIAL_TICKS) * TICK_S))
        return cls(lead_s=lead_s, hammer_m_s=np.maximum.accumulate(hammer_m_s, axis=0))

    def speed_m_s(self, keys: Array, velocity: Array) -> Array:
        """The tip's speed for each note. The softest is one step clear of not sounding at all."""
        speeds_m_s, wanted_m_s = np.empty(len(keys)), hammer_speed_m_s(velocity)
        for key in np.unique(keys):
            sure = slice(min(int(np.argmax(self.hammer_m_s[:, key] > 0)) + 1, len(SPEEDS_M_S) - 1), None)
            speeds_m_s[keys == key] = np.interp(
                wanted_m_s[keys == key], self.hammer_m_s[sure, key], SPEEDS_M_S[sure]
            )
        return speeds_m_s

    def travel_s(self, keys: Array, speed_m_s: Array) -> Array:
        # What is left after the tip's own run changes slowly, and so it is that which is interpolated.
        flight_s = np.where(self.hammer_m_s > 0, self.lead_s - reaching_s(SPEEDS_M_S, THROWN_M)[:, None], 0)
        step, share = np.divmod(np.interp(speed_m_s, SPEEDS_M_S, np.arange(len(SPEEDS_M_S))), 1)
        slower, faster = (
            flight_s[np.minimum(step.astype(int) + k, len(SPEEDS_M_S) - 1), keys] for k in (0, 1)
        )
        return np.asarray(reaching_s(speed_m_s, THROWN_M) + slower + share * (faster - slower))
