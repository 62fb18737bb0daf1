"""Two heads on a shell, and the air that loads and joins them."""

from dataclasses import dataclass, replace

import numpy as np

from busk.core.nature import AIR_KG_M3, SOUND_M_S
from busk.core.units import Array
from busk.physics.bessel import LARGEST, N_ORDERS, bessel, bessel_zeros
from busk.physics.kernels.tables import LANES
from busk.physics.modes import RADII, Decay, Modes, jittered, random_waves, unevenness

LOWER_HEAD_ZERO = 9.0  # the air hardly drives the lower head's modes above this zero
N_MODES = 10 * LANES
TOP_HZ = 15_000.0
# Estimates.
SPLIT = 0.006  # between the two modes of a pair, since no head is tuned evenly
HOOP_PULL = 0.04  # a blow on the hoop moves the head this much, against one on the head itself


@dataclass(frozen=True, kw_only=True)
class Film:
    """How a pair of heads is made, and how it loses and radiates its energy."""

    batter_kg_m2: float
    resonant_kg_m2: float
    decay: Decay
    vent: float  # the share of the enclosed air's stiffness that is left by the vent or port
    patch_m: float  # the radius of the dent under the tool; shorter waves are driven less
    far_head: float  # the lower head's loudness at the listener, against the batter's
    off_axis: float  # the loudness of a mode with nodal diameters, against one with none
    presence_hz: float  # above this the waves near the speed of sound, and radiate better
    presence_slope: float
    unevenness_db: float


@dataclass(frozen=True, kw_only=True)
class Heads:
    radius_m: float
    depth_m: float
    batter_n_per_m: float
    resonant_n_per_m: float
    film: Film

    @property
    def area_m2(self) -> float:
        return np.pi * self.radius_m**2


def head_modes(heads: Heads, random: np.random.Generator) -> tuple[Modes, Array]:
    """The modes from low to high, as felt on the batter head; and each one's shape at the lower's centre."""
    modes, lower = _exact_modes(heads, 0, random)
    for order in range(1, N_ORDERS):
        pair, _ = _exact_modes(heads, order, random)
        split = SPLIT * random.uniform(0.3, 1, len(pair))
        modes += pair + replace(
            pair,
            frequency_hz=pair.frequency_hz * (1 + split),
            phase=pair.phase + np.pi / 2,
            radiation=pair.radiation * random.uniform(-1, 1, len(pair)),
        )
    modes += _dense_modes(heads, N_MODES - len(modes), random)
    lower = np.pad(lower, (0, len(modes) - len(lower)))[np.argsort(modes.frequency_hz, kind="stable")]
    modes = modes.audible()
    return modes, lower[: len(modes)]


def exposure(modes: Modes) -> Array:
    """The force on each mode for a pascal round the drum. By reciprocity it is the volume that it sweeps."""
    is_pumping = (modes.order == 0) & (modes.wavenumber == 0)
    return np.asarray(is_pumping * 2 * modes.radiation / (AIR_KG_M3 * modes.frequency_hz))


def _exact_modes(heads: Heads, order: int, random: np.random.Generator) -> tuple[Modes, Array]:
    """The coupled modes with `order` nodal diameters, in a basis of both heads' modes in a vacuum."""
    film, upper = heads.film, bessel_zeros(order)
    zeros = np.concatenate([upper, upper[upper < LOWER_HEAD_ZERO]])
    is_batter = np.arange(len(zeros)) < len(upper)
    edge = bessel(order + 1, zeros)  # dividing by it gives each basis shape a mean square of 1
    basis = bessel(order, np.outer(zeros, RADII)) / edge[:, None] * (np.sqrt(2) if order else 1)
    swept = np.where(is_batter, 2, -2) / zeros * (order == 0)  # the mean of each, into or out of the shell

    tension = np.where(is_batter, heads.batter_n_per_m, heads.resonant_n_per_m)
    air_spring = film.vent * AIR_KG_M3 * SOUND_M_S**2 / heads.depth_m
    stiffness = np.diag(tension * (zeros / heads.radius_m) ** 2) + air_spring * np.outer(swept, swept)
    unmix = np.linalg.inv(np.linalg.cholesky(_mass_kg_m2(heads, zeros, is_batter, np.abs(swept))))
    squares, vectors = np.linalg.eigh(unmix @ stiffness @ unmix.T)
    mix = vectors.T @ unmix / np.sqrt(heads.area_m2)  # (mode, basis)
    mix *= np.sign(mix[:, :1])  # LAPACK's choice of sign must not reach the sound
    omega = np.sqrt(squares)
    frequency_hz = omega / (2 * np.pi)

    profile = (mix * is_batter * _patch(heads, zeros)) @ basis
    profile[:, -1] = HOOP_PULL * np.abs(profile).max(axis=1)
    heard = mix @ (np.where(is_batter, 2, -2 * film.far_head) / zeros)
    if order:
        heard *= film.off_axis * unevenness(film.unevenness_db, len(zeros), random)
    # The net volume that both heads sweep radiates as a monopole, which soon kills those modes.
    monopole = AIR_KG_M3 * (omega * heads.area_m2 * (mix @ swept)) ** 2 / (8 * np.pi * SOUND_M_S)
    modes = Modes(
        frequency_hz=frequency_hz,
        decay_per_s=film.decay.per_s(frequency_hz, random)
        + monopole / (1 + (omega * heads.radius_m / SOUND_M_S) ** 2),
        radiation=_radiation(heads, frequency_hz, heard),
        profile=profile,
        order=np.full(len(zeros), order),
        wavenumber=np.zeros(len(zeros)),
        phase=random.uniform(0, np.pi, len(zeros)) * (order > 0),
    )
    return modes, (mix * ~is_batter) @ basis[:, 0]


def _mass_kg_m2(heads: Heads, zeros: Array, is_batter: Array, means: Array) -> Array:
    """The heads and the air that moves with them.

    A wave of wavenumber k drags a layer of air 1/k thick on each side, and the inner layer reaches the
    other head weakened by sinh(k depth). The mean motion moves the whole column, as a rod's mass matrix says.
    """
    k = zeros / heads.radius_m
    across = np.minimum(k * heads.depth_m, 30)
    own = np.where(is_batter, heads.film.batter_kg_m2, heads.film.resonant_kg_m2)
    own = own + AIR_KG_M3 / k * (1 + 1 / np.tanh(across))
    same_head = is_batter[:, None] == is_batter
    mutual = AIR_KG_M3 / (k * np.sinh(across)) * ((zeros[:, None] == zeros) & ~same_head)
    column = AIR_KG_M3 * heads.depth_m * np.outer(means, means) * np.where(same_head, 1 / 3, 1 / 6)
    return np.asarray(np.diag(own) + mutual + column)


def _dense_modes(heads: Heads, count: int, random: np.random.Generator) -> Modes:
    """The batter head's thousands of higher modes overlap, so some two hundred stand for them all.

    Each is made lighter by the number that it stands for, which keeps the head's mobility.
    """
    film = heads.film
    loaded_kg_m2 = film.batter_kg_m2 + 2 * AIR_KG_M3 * heads.radius_m / LARGEST
    hz_per_zero = np.sqrt(heads.batter_n_per_m / loaded_kg_m2) / (2 * np.pi * heads.radius_m)
    span = np.log(max(TOP_HZ / hz_per_zero / LARGEST, 1.5))
    zeros = LARGEST * np.exp(span * jittered(count, random))
    stands_for = zeros**2 / 2 * span / count  # a disc has z^2 / 4 modes under the zero z
    size = 1 / np.sqrt(loaded_kg_m2 * heads.area_m2)
    frequency_hz = zeros * hz_per_zero
    heard = size * 2 / zeros * film.off_axis * unevenness(film.unevenness_db, count, random)
    envelope = np.outer(size * np.sqrt(stands_for) * _patch(heads, zeros), np.where(RADII < 1, 1, HOOP_PULL))
    decay_per_s = film.decay.per_s(frequency_hz, random)
    return random_waves(frequency_hz, decay_per_s, _radiation(heads, frequency_hz, heard), envelope, random)


def _patch(heads: Heads, zeros: Array) -> Array:
    return np.asarray(1 / np.hypot(1, zeros * heads.film.patch_m / heads.radius_m))


def _radiation(heads: Heads, frequency_hz: Array, mean_shape: Array) -> Array:
    """A small source's pressure at 1 m is density times volume acceleration, over 4 pi."""
    presence = np.hypot(1, frequency_hz / heads.film.presence_hz) ** heads.film.presence_slope
    return np.asarray(AIR_KG_M3 * frequency_hz / 2 * heads.area_m2 * mean_shape * presence)
