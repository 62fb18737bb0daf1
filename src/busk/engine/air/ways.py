"""How loud and how late each pickup is at each ear."""

import numpy as np

from busk.core.decibels import gain_of
from busk.core.nature import SOUND_M_S
from busk.core.pose import Pose, Z, turn
from busk.core.units import SAMPLE_RATE_HZ, Array
from busk.engine.air.kernels.carry import KNOT_SAMPLES, RING_SIZE, carry_block
from busk.scene.scene import Listener

FULL_SCALE_PA = 20.0  # at 1 m; set so that only loud strokes reach the limiter
WIDTH = 0.75  # a piece straight to one side is panned this far, since the other ear hears it too
NEAREST_M = 1.0  # nothing gets louder inside this distance, as with a pair of overhead microphones
ROOM_SEND = 0.2  # the room is 14 dB under the direct sound at 1 m


def pans(listener: Listener, positions_m: Array) -> Array:
    """Each pickup's gain to the left, to the right and into the room, for a listener who keeps still."""
    return np.asarray(_pans(listener, _heads(listener, np.zeros(1)), np.reshape(positions_m, (-1, 3)))[0])


def least_distance_m(listener: Listener, centres_m: Array) -> float:
    """The nearest that the listener ever comes to any of these places."""
    stops_m = np.reshape(listener.path, (-1, 5))[:, 1:4] if listener.path else np.array([listener.position_m])
    starts_m, legs_m = stops_m[:, None], np.diff(stops_m, axis=0, append=stops_m[-1:])[:, None]
    along = ((centres_m - starts_m) * legs_m).sum(-1) / np.maximum((legs_m**2).sum(-1), 1e-12)
    return float(np.linalg.norm(starts_m + along.clip(0, 1)[..., None] * legs_m - centres_m, axis=-1).min())


class Air:
    """Carries some of one player's pickups. Sound from `on_time_m` away arrives with no delay.

    They all take the delay of the player's `centre_m`: an instrument's pickups already have their phases.
    """

    def __init__(
        self, listener: Listener, positions_m: Array, centre_m: Array, on_time_m: float, gain: float
    ) -> None:
        self._listener, self._positions_m, self._gain = listener, positions_m, gain
        self._centre_m, self._on_time_m = centre_m, on_time_m
        self._rings = np.zeros((RING_SIZE, len(positions_m)), np.float32)
        self._still = None if listener.path else self._ways(np.zeros(1))

    def carry(self, pickups: Array, first: int, bus: Array) -> None:
        if not len(self._positions_m):
            return
        ways = self._still
        if ways is None:
            knots = np.arange(first // KNOT_SAMPLES, (first + len(pickups)) // KNOT_SAMPLES + 2)
            ways = self._ways(knots * KNOT_SAMPLES / SAMPLE_RATE_HZ)
        carry_block(np.ascontiguousarray(pickups, np.float32), ways, self._rings, first, bus)

    def _ways(self, time_s: Array) -> Array:
        heads = _heads(self._listener, time_s)
        gains = self._gain * _pans(self._listener, heads, self._positions_m)
        late_s = (np.linalg.norm(heads.position_m - self._centre_m, axis=-1) - self._on_time_m) / SOUND_M_S
        delays = np.broadcast_to((late_s * SAMPLE_RATE_HZ).clip(0, RING_SIZE - 4), gains.shape[:2])
        return np.dstack([gains, delays])


def _heads(listener: Listener, time_s: Array) -> Pose:
    """(n_times, 1) poses."""
    keys = np.reshape(listener.path or (0.0, *listener.position_m, listener.turn_deg), (-1, 5))
    now = np.column_stack([np.interp(time_s, keys[:, 0], column) for column in keys.T[1:]])[:, None]
    return Pose(now[..., :3], turn(Z, np.radians(now[..., 3])))


def _pans(listener: Listener, heads: Pose, positions_m: Array) -> Array:
    offsets_m = heads.inverse().point(positions_m)
    distances_m = np.linalg.norm(offsets_m, axis=-1)
    angles = np.pi / 4 * (1 + WIDTH * offsets_m[..., 0] / np.maximum(distances_m, 1e-6))
    direct = np.sqrt(2) / np.maximum(distances_m, NEAREST_M)
    sends = np.full_like(angles, ROOM_SEND * listener.room)
    gains = np.stack([direct * np.cos(angles), direct * np.sin(angles), sends], axis=-1)
    return np.asarray(gains * gain_of(listener.gain_db) / FULL_SCALE_PA)
