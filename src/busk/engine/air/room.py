"""The room: a box whose first reflections are its mirror images, and whose later ones are a diffuse tail."""

from itertools import product

import numpy as np

from busk.core.nature import SOUND_M_S
from busk.core.units import SAMPLE_RATE_HZ, Array
from busk.engine.air.ways import WIDTH
from busk.physics.compile import aligned_zeros
from busk.physics.kernels.room import GUARD, MIXER, N_WALLS
from busk.physics.kernels.tables import LANES

# Estimates for a small studio. A room that rings longer is larger, by the root of its decay time.
STUDIO_S = 0.45
STUDIO_M = np.array([7.0, 5.3, 3.2])
PLAYER, LISTENER = np.array([0.42, 0.58]), np.array([0.45, 0.4])  # on its floor, as shares of that
PLAYER_HEIGHT_M, LISTENER_HEIGHT_M = 1.0, 1.4
REFLECTION = 0.8  # of the pressure, at each wall
EARLY_SHARE = 0.25  # of the room's energy, in its first two orders of reflection
AIR_DB_PER_S = 240.0  # lost at half the sample rate, over what low notes lose
# The studio's lines, in samples: from 9 to 46 ms, about its free paths. Then the diffusers'.
WALL_DELAYS = np.geomspace(430, 2200, N_WALLS)
DIFFUSER_DELAYS = np.array([67, 109, 181, 293])


def silent_mixer(reverb_s: float = STUDIO_S) -> Array:
    """(1,) MIXER. Whatever its decay time, each ear gets back the energy of a low note that is sent in."""
    mixer, scale = aligned_zeros(1, MIXER), float(np.sqrt(reverb_s / STUDIO_S))
    room, delays = mixer[0], np.array([_prime_from(round(delay * scale)) for delay in WALL_DELAYS])
    low = 10 ** (-3 * delays / (reverb_s * SAMPLE_RATE_HZ))
    blur = (1 - 10 ** (-AIR_DB_PER_S * delays / (20 * SAMPLE_RATE_HZ))) / 4
    room["keep"], room["blur"] = np.array([1 - 2 * blur, blur]) * low / np.sqrt(N_WALLS)
    kept = np.mean(low**2)  # of the energy, in one pass
    room["late_gain"] = np.sqrt((1 - EARLY_SHARE) * (1 - kept) / kept)
    room["early_delay"], room["early_gain"] = _reflections(STUDIO_M * scale)
    room["delay"] = np.concatenate([delays, DIFFUSER_DELAYS])
    room["size"] = (np.append(room["delay"], room["early_delay"].max()) // LANES + 2) * LANES
    room["start"] = np.cumsum(room["size"] + GUARD) - (room["size"] + GUARD)
    return mixer


def _reflections(size_m: Array) -> tuple[Array, Array]:
    """Each image's delay after the direct sound, and its gain at each ear (Allen and Berkley 1979)."""
    rooms = np.array([each for each in product(range(-2, 3), repeat=3) if 0 < np.abs(each).sum() <= 2])
    player_m, listener_m = (
        np.append(shares * size_m[:2], height_m)
        for shares, height_m in ((PLAYER, PLAYER_HEIGHT_M), (LISTENER, LISTENER_HEIGHT_M))
    )
    offsets_m = rooms * size_m + np.where(rooms % 2, size_m - player_m, player_m) - listener_m
    distances_m = np.linalg.norm(offsets_m, axis=1)
    late_s = (distances_m - np.linalg.norm(player_m - listener_m)) / SOUND_M_S
    pressures = REFLECTION ** np.abs(rooms).sum(axis=1) / distances_m
    angles = np.pi / 4 * (1 + WIDTH * offsets_m[:, 0] / distances_m)
    pressures *= np.sqrt(2 * EARLY_SHARE) / np.linalg.norm(pressures)
    delays = np.maximum(np.round(late_s * SAMPLE_RATE_HZ), GUARD)
    return delays, pressures[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])


def _prime_from(number: int) -> int:
    """Lines of prime lengths seldom echo together."""
    while any(number % factor == 0 for factor in range(2, int(number**0.5) + 1)):
        number += 1
    return number
