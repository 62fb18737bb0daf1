"""A contact's force in each sample of a tick."""

import math

from busk.body.kernels.records import Record
from busk.body.kernels.vectors import clip
from busk.core.jit import kernel
from busk.core.units import SAMPLE_RATE_HZ, TICK_SAMPLES
from busk.rigid.sound.kernels.records import N_PROFILE
from busk.rigid.touch.kernels.space import scatter

SINE_SHARE = 0.45  # sin^1.5, which is near to Hertz's pulse, is near to this much sin and the rest sin²
CONTACT_DAMPING = 0.2  # of critical; an estimate
EASING = 0.3  # of the way to a new load, in each tick
LEAST_LOAD_N = 1e-7


@kernel
def blow(drive: Record) -> bool:
    """Each sample has the impulse that falls within it, however short the blow. False once it is over."""
    before = _delivered(-drive.start / drive.length)
    for sample in range(TICK_SAMPLES):
        after = _delivered((sample + 1 - drive.start) / drive.length)
        drive.force_n[sample], before = (after - before) * drive.impulse_n_s * SAMPLE_RATE_HZ, after
    drive.start -= TICK_SAMPLES
    return bool(drive.start + drive.length > -TICK_SAMPLES)


@kernel
def _delivered(share: float) -> float:
    if not 0 < share < 1:
        return clip(share, 0.0, 1.0)
    cosine = math.cos(math.pi * share)
    return SINE_SHARE * (1 - cosine) / 2 + (1 - SINE_SHARE) * (
        share - cosine * math.sin(math.pi * share) / math.pi
    )


@kernel
def rub(sound: Record, drive: Record, key: int) -> bool:
    """The mass rides on the contact's spring while the rough surface passes under it.

    Only the change in the force is kept. It is bounded by the load, where the surfaces would part.
    """
    load_n = drive.eased_n = drive.eased_n + EASING * (drive.load_n - drive.eased_n)
    if load_n < LEAST_LOAD_N:
        return False
    if drive.point < 0:
        drive.point = math.floor((1 + scatter(key)) * (N_PROFILE // 2 - 1))
        drive.lift_m, drive.rise_m = drive.roughness_m * sound.profile[int(drive.point)], 0.0
    spring_n_per_m = 1.5 * (drive.stiffness * drive.stiffness * load_n) ** (1 / 3)
    turn = min(math.sqrt(spring_n_per_m / drive.mass_kg) / SAMPLE_RATE_HZ, 1.0)  # radians in a sample
    point, lift_m, rise_m, stride = (
        drive.point,
        drive.lift_m,
        drive.rise_m,
        drive.points_per_s / SAMPLE_RATE_HZ,
    )
    for sample in range(TICK_SAMPLES):
        point += stride
        index = int(point)
        low, high = sound.profile[index & (N_PROFILE - 1)], sound.profile[(index & (N_PROFILE - 1)) + 1]
        squeeze_m = drive.roughness_m * (low + (point - index) * (high - low)) - lift_m
        rise_m = (1 - 2 * CONTACT_DAMPING * turn) * rise_m + turn * turn * squeeze_m
        lift_m += rise_m
        force_n = spring_n_per_m * squeeze_m
        drive.force_n[sample] = force_n * load_n / (load_n + abs(force_n))
    drive.point, drive.lift_m, drive.rise_m = (
        point % N_PROFILE,
        lift_m,
        rise_m if abs(rise_m) > 1e-20 else 0.0,
    )
    return True
