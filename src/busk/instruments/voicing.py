"""The physical constants of each kind of piece that a scene does not set."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from busk.physics.hardware import Body
from busk.physics.membrane import Film
from busk.physics.modes import Decay
from busk.physics.parts import Cascade, Hertz
from busk.physics.plate import Finish

Damping = Annotated[float, Meta(ge=0, le=200)]
Trim = Annotated[float, Meta(ge=-60, le=20)]


@dataclass(frozen=True, kw_only=True)
class DrumVoice:
    film: Film
    stretch_n_per_m: float  # the film's in-plane stiffness, as far as it raises the tension of the whole head
    contact: Hertz
    shell: Body  # with its hoops, for a drum 14 inches across
    shell_drive: float  # how much a blow on the head moves the shell, against one on the hoop
    gain_db: float


@dataclass(frozen=True, kw_only=True)
class CymbalVoice:
    finish: Finish
    cascade: Cascade  # its onset is for a plate of 1 kg, 1 mm thick
    bead: Hertz
    shoulder: Hertz
    gain_db: float


@dataclass(frozen=True, kw_only=True)
class Chatter:
    """The fields of a `Rattle` that do not depend on the piece's size."""

    drain_per_s: float
    returned: float
    settle_s: float
    grain: float
    slope: float


HOOP = Hertz(stiffness=1.5e8, loss_s_per_m=0.12)
SHELL = Body(
    count=64,
    low_hz=420,
    high_hz=11_000,
    crowding=0.3,
    loudness=40,
    slope=0.3,
    unevenness_db=5,
    decay=Decay(floor_per_s=14, at_1khz_per_s=12, exponent=1, scatter=0.4),
)

TOM = DrumVoice(
    film=Film(
        batter_kg_m2=0.45,
        resonant_kg_m2=0.35,
        vent=0.9,
        patch_m=0.008,
        far_head=0.4,
        off_axis=0.5,
        presence_hz=600,
        presence_slope=1.0,
        unevenness_db=4,
        decay=Decay(floor_per_s=2.5, at_1khz_per_s=18, exponent=0.7, scatter=0.2),
    ),
    stretch_n_per_m=1e6,
    contact=Hertz(stiffness=1e7, loss_s_per_m=0.1),
    shell=SHELL,
    shell_drive=0.1,
    gain_db=0,
)
SNARE = DrumVoice(
    film=Film(
        batter_kg_m2=0.33,
        resonant_kg_m2=0.105,
        vent=0.9,
        patch_m=0.008,
        far_head=0.4,
        off_axis=0.7,
        presence_hz=600,
        presence_slope=1.0,
        unevenness_db=4,
        decay=Decay(floor_per_s=5, at_1khz_per_s=10, exponent=0.9, scatter=0.3),
    ),
    stretch_n_per_m=3e5,
    contact=Hertz(stiffness=1e7, loss_s_per_m=0.1),
    shell=SHELL,
    shell_drive=0.1,
    gain_db=0,
)
KICK = DrumVoice(
    film=Film(
        batter_kg_m2=0.5,
        resonant_kg_m2=0.35,
        vent=0.3,
        patch_m=0.02,
        far_head=0.4,
        off_axis=0.4,
        presence_hz=500,
        presence_slope=1.3,
        unevenness_db=3,
        decay=Decay(floor_per_s=10, at_1khz_per_s=40, exponent=0.5, scatter=0.2),
    ),
    stretch_n_per_m=1e6,
    contact=Hertz(stiffness=5e6, loss_s_per_m=0.3),
    shell=SHELL,
    shell_drive=0.05,
    gain_db=0,
)
WIRES = Body(
    count=256,
    low_hz=700,
    high_hz=16_000,
    crowding=0.7,
    loudness=40,
    slope=-0.2,
    unevenness_db=1.5,
    decay=Decay(floor_per_s=90, at_1khz_per_s=25, exponent=1, scatter=0.1),
)
WIRE_CHATTER = Chatter(drain_per_s=10, returned=0.5, settle_s=0.03, grain=0.6, slope=0)

RIDE = CymbalVoice(
    finish=Finish(
        dome=0.08,
        mount_per_s=0.5,
        loudness=10,
        slope=0.7,
        dome_lift=1.5,
        unevenness_db=7,
        ripple_db=4,
        decay=Decay(floor_per_s=0.6, at_1khz_per_s=0.2, exponent=1.4, scatter=0.4),
    ),
    cascade=Cascade(onset_j=0.5, at_1khz_per_s=2, exponent=0, hop_octaves=1),
    bead=Hertz(stiffness=1e9, loss_s_per_m=0.03),
    shoulder=Hertz(stiffness=5e7, loss_s_per_m=0.05),
    gain_db=0,
)
CRASH = CymbalVoice(
    finish=Finish(
        dome=0.07,
        mount_per_s=0.8,
        loudness=10,
        slope=0.5,
        dome_lift=1.5,
        unevenness_db=6,
        ripple_db=4,
        decay=Decay(floor_per_s=0.8, at_1khz_per_s=0.2, exponent=1.1, scatter=0.3),
    ),
    cascade=Cascade(onset_j=0.08, at_1khz_per_s=6, exponent=-0.7, hop_octaves=1.5),
    bead=Hertz(stiffness=1e9, loss_s_per_m=0.03),
    shoulder=Hertz(stiffness=5e7, loss_s_per_m=0.05),
    gain_db=0,
)
HIHAT = CymbalVoice(
    finish=Finish(
        dome=0.07,
        mount_per_s=2,
        loudness=10,
        slope=0.7,
        dome_lift=1.5,
        unevenness_db=5,
        ripple_db=4,
        decay=Decay(floor_per_s=2, at_1khz_per_s=0.3, exponent=1, scatter=0.3),
    ),
    cascade=Cascade(onset_j=0.1, at_1khz_per_s=3, exponent=-0.5, hop_octaves=1.5),
    bead=Hertz(stiffness=1e9, loss_s_per_m=0.03),
    shoulder=Hertz(stiffness=2e8, loss_s_per_m=0.05),
    gain_db=0,
)
PLATE_CHATTER = Chatter(drain_per_s=15, returned=0.4, settle_s=0.004, grain=0.6, slope=-0.5)
CLAMP_PER_S = 14.0
