"""The physical constants of each kind of piece that a scene does not set.

Unless a comment says otherwise, the values were fitted within physical bounds, by least squares on the
descriptors that `benchmarks/timbre.py` scores: soft and loud strokes against the average of recordings of
several real instruments (docs/credits.md). The crash's cascade was then set to swell more than the fit's, and
the timpano's treble to grow less. The descriptors ignore level, so each cymbal's `loudness` was scaled to
balance it against the drums, whose level follows from their physics.
"""

from dataclasses import dataclass, replace
from typing import Annotated

from msgspec import Meta

from busk.physics.hardware import Body
from busk.physics.kettle import KettleVoice
from busk.physics.membrane import Film
from busk.physics.modes import Decay
from busk.physics.parts import Cascade, Chatter, Hertz
from busk.physics.plate import Finish

Damping = Annotated[float, Meta(ge=0, le=200)]
Trim = Annotated[float, Meta(ge=-60, le=20)]


@dataclass(frozen=True, kw_only=True)
class DrumVoice:
    film: Film
    stretch_n_per_m: float  # the film's in-plane stiffness, as far as it raises the tension of the whole head
    contact: Hertz  # the tool, in series with the part of the dent that the modes leave out
    shell_drive: float  # how much a blow on the head moves the shell, against one on the hoop


@dataclass(frozen=True, kw_only=True)
class CymbalVoice:
    finish: Finish
    cascade: Cascade  # its onset is for a plate 40 cm across and 1 mm thick
    bead: Hertz
    shoulder: Hertz
    stick: Body


# Estimates, for a drum 14 inches across: no recording of a rim was measured.
HOOP = Hertz(stiffness=1.5e8, loss_s_per_m=0.12)
SHELL = Body(
    count=64,
    low_hz=420,
    high_hz=11_000,
    crowding=0.3,
    decay=Decay(floor_per_s=14, at_1khz_per_s=12, exponent=1, scatter=0.4),
    loudness=7,
    slope=0.3,
    unevenness_db=5,
)

# Each resonant head has the weight of the usual film: 0.25 mm, or 0.075 mm under a snare.
TOM = DrumVoice(
    film=Film(
        batter_kg_m2=0.45,
        resonant_kg_m2=0.35,
        decay=Decay(floor_per_s=1.2, at_1khz_per_s=28.5, exponent=1.01, scatter=0.185),
        vent=0.86,
        patch_m=0.011,
        far_head=0.388,
        off_axis=0.678,
        presence_hz=369,
        presence_slope=0.49,
        unevenness_db=2,
    ),
    stretch_n_per_m=2.63e6,
    contact=Hertz(stiffness=3e6, loss_s_per_m=0.48),
    shell_drive=0.245,
)
SNARE = DrumVoice(
    film=Film(
        batter_kg_m2=0.323,
        resonant_kg_m2=0.105,
        decay=Decay(floor_per_s=11.2, at_1khz_per_s=10.8, exponent=1.17, scatter=0.325),
        vent=1,
        patch_m=0.0085,
        far_head=0.569,
        off_axis=0.722,
        presence_hz=2760,
        presence_slope=0.35,
        unevenness_db=2,
    ),
    stretch_n_per_m=3.6e5,
    contact=Hertz(stiffness=8.8e5, loss_s_per_m=0.49),
    shell_drive=0.211,
)
KICK = DrumVoice(
    film=Film(
        batter_kg_m2=0.51,
        resonant_kg_m2=0.35,
        decay=Decay(floor_per_s=2.55, at_1khz_per_s=26.3, exponent=0.331, scatter=0.117),
        vent=0.19,
        patch_m=0.0227,
        far_head=1.06,
        off_axis=0.22,
        presence_hz=1260,
        presence_slope=1.85,
        unevenness_db=2,
    ),
    stretch_n_per_m=9e5,
    contact=Hertz(stiffness=7e5, loss_s_per_m=0.5),
    shell_drive=0.0295,
)

# The pumping is an estimate. The split leaves it in tune, and the loudness leaves room for a roll at ff.
TIMPANO = KettleVoice(
    decay=Decay(floor_per_s=0.942, at_1khz_per_s=9.07, exponent=1.51, scatter=0.0841),
    baffle=0.311,
    singing_per_s=4.8,
    pumping_per_s=16,
    near_per_s=4.01,
    thump=0.79,
    presence_hz=1420,
    presence_slope=1.68,
    loudness=24,
    split=0.0065,
    unevenness_db=1.21,
)
# An estimate for a copper bowl 74 cm across with its counterhoop, which a mallet's shaft can strike.
BOWL = replace(SHELL, count=32, low_hz=260, high_hz=7000, loudness=4)

# What the wires' collisions ring: the wires themselves and the lower head's short waves, which overlap.
WIRES = Body(
    count=256,
    low_hz=624,
    high_hz=16_000,
    crowding=0.7,
    decay=Decay(floor_per_s=60, at_1khz_per_s=24, exponent=1, scatter=0.1),
    loudness=32.7,
    slope=-0.462,
    unevenness_db=1.5,
)
WIRE_CHATTER = Chatter(drain_per_s=31, returned=0.48, settle_s=0.0223, grain=0.966, slope=0)

# An estimate for hickory held in a hand. Its loudness and slope were fitted with the ride.
STICK = Body(
    count=32,
    low_hz=450,
    high_hz=13_000,
    crowding=0.7,
    decay=Decay(floor_per_s=120, at_1khz_per_s=30, exponent=1, scatter=0.2),
    loudness=14,
    slope=0.98,
    unevenness_db=2,
)

# Of each cymbal's two contacts, the stiffness of the one that is usually played was fitted.
RIDE = CymbalVoice(
    finish=Finish(
        dome=0.0818,
        decay=Decay(floor_per_s=0.32, at_1khz_per_s=0.3, exponent=1.37, scatter=0.33),
        mount_per_s=0.6,
        loudness=1.25,
        slope=0.73,
        dome_lift=4,
        near=0.15,
        unevenness_db=5.2,
        ripple_db=4.8,
    ),
    cascade=Cascade(onset_j=0.01, at_1khz_per_s=1.44, exponent=-0.78, hop_octaves=0.35, stirring=1),
    bead=Hertz(stiffness=5e9, loss_s_per_m=0.03),
    shoulder=Hertz(stiffness=1e8, loss_s_per_m=0.05),
    stick=STICK,
)
CRASH = CymbalVoice(
    finish=Finish(
        dome=0.073,
        decay=Decay(floor_per_s=0.982, at_1khz_per_s=0.0998, exponent=1.92, scatter=0.598),
        mount_per_s=0.603,
        loudness=3.8,
        slope=0.72,
        dome_lift=4,
        near=0.132,
        unevenness_db=3,
        ripple_db=6.64,
    ),
    cascade=Cascade(onset_j=0.0208, at_1khz_per_s=8, exponent=-0.4, hop_octaves=0.72, stirring=1.25),
    bead=Hertz(stiffness=5e7, loss_s_per_m=0.03),
    shoulder=Hertz(stiffness=5e7, loss_s_per_m=0.05),
    stick=replace(STICK, loudness=24, slope=0.6),
)
HIHAT = CymbalVoice(
    finish=Finish(
        dome=0.0808,
        decay=Decay(floor_per_s=0.991, at_1khz_per_s=1.17, exponent=0.596, scatter=0.406),
        mount_per_s=0.854,
        loudness=2.5,
        slope=0.775,
        dome_lift=6,
        near=0.156,
        unevenness_db=3,
        ripple_db=6.65,
    ),
    cascade=Cascade(onset_j=0.00497, at_1khz_per_s=9.95, exponent=0.276, hop_octaves=0.26, stirring=1.34),
    bead=Hertz(stiffness=5e9, loss_s_per_m=0.03),
    shoulder=Hertz(stiffness=1e9, loss_s_per_m=0.05),
    stick=replace(STICK, loudness=13, slope=0.6),
)
PLATE_CHATTER = Chatter(drain_per_s=54, returned=0.95, settle_s=0.016, grain=0.367, slope=-0.723)
CLAMP_PER_S = 39.3

# Estimates from the crash, with no recordings: a splash is brief, and a china breaks up at once.
SPLASH = replace(
    CRASH, finish=replace(CRASH.finish, decay=replace(CRASH.finish.decay, floor_per_s=2.8), loudness=3)
)
CHINA = replace(
    CRASH,
    finish=replace(
        CRASH.finish,
        dome=0.06,
        decay=replace(CRASH.finish.decay, floor_per_s=2.4, at_1khz_per_s=0.2),
        loudness=4,
    ),
    cascade=Cascade(onset_j=0.005, at_1khz_per_s=14, exponent=-0.3, hop_octaves=0.6, stirring=1),
    shoulder=Hertz(stiffness=1e8, loss_s_per_m=0.05),
)
