"""From each piece's pickup to what the listener hears."""

import numpy as np

from busk.core.pose import Pose, Z, turn
from busk.core.units import SAMPLE_RATE_HZ, Array
from busk.physics.kernels.room import LINE, mix_block
from busk.scene.scene import Listener

FULL_SCALE_PA = 20.0  # at 1 m; set so that only loud strokes reach the limiter
WIDTH = 0.75  # a piece straight to one side is panned this far, since the other ear hears it too
NEAREST_M = 1.0  # nothing gets louder inside this distance, as with a pair of overhead microphones

# A small studio. The delays are primes from 7 to 37 ms, and the decay times are typical of a drum booth.
DELAYS = np.array([347, 499, 643, 827, 1021, 1249, 1487, 1777])
DIFFUSER_DELAYS = np.array([67, 181])
LOW_T60_S = 0.45
HIGH_T60_S = 0.16  # at half the sample rate
ROOM_SEND = 0.09
FADE_SAMPLES = SAMPLE_RATE_HZ // 20  # a cymbal outlasts the take, and cutting it dead would click


class Mixer:
    """Streams pickups into stereo. It adds no delay, and the sizes of the blocks change nothing."""

    def __init__(self, listener: Listener, positions_m: Array) -> None:
        self._pans = pans(listener, positions_m)
        self._lines = room_lines()
        self._n_samples = 0
        self._peak = 0.0

    def mix(self, pickups: Array) -> Array:
        """From (n, n_pickups) in pascals at 1 m to (n, 2) float32, within -1 to 1."""
        pickups = np.ascontiguousarray(pickups, np.float32)
        if pickups.shape[1:] != (len(self._pans),):
            raise ValueError(f"expected (n, {len(self._pans)}) pickups, not {pickups.shape}")
        out = np.empty((len(pickups), 2), np.float32)
        self._peak = mix_block(pickups, self._pans, self._lines, self._n_samples, self._peak, out)
        self._n_samples += len(pickups)
        return out


def fade_out(audio: Array) -> None:
    ending = audio[-FADE_SAMPLES:]
    ending *= np.linspace(1, 0, len(ending), dtype=np.float32)[:, None]


def pans(listener: Listener, positions_m: Array) -> Array:
    """Each pickup's gain to the left, to the right and into the room."""
    head = Pose(np.array(listener.position_m), turn(Z, np.radians(listener.turn_deg)))
    offsets_m = head.inverse().point(np.reshape(positions_m, (-1, 3)))
    distances_m = np.linalg.norm(offsets_m, axis=1)
    angles = np.pi / 4 * (1 + WIDTH * offsets_m[:, 0] / np.maximum(distances_m, 1e-6))
    direct = np.sqrt(2) / np.maximum(distances_m, NEAREST_M)
    sends = np.full(len(angles), ROOM_SEND * listener.room)
    gains = np.column_stack([direct * np.cos(angles), direct * np.sin(angles), sends])
    return np.asarray(gains * 10 ** (listener.gain_db / 20) / FULL_SCALE_PA)


def room_lines() -> Array:
    low, high = (10 ** (-3 * DELAYS / (t60_s * SAMPLE_RATE_HZ)) for t60_s in (LOW_T60_S, HIGH_T60_S))
    lines = np.zeros(len(DELAYS) + len(DIFFUSER_DELAYS), LINE)
    lines["delay"] = np.concatenate([DELAYS, DIFFUSER_DELAYS])
    walls = lines[: len(DELAYS)]
    walls["dull"] = (low - high) / (low + high)
    walls["keep"] = low * (1 - walls["dull"])
    return lines
