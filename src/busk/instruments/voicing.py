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
    stick: Body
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
    high_hz=11000,
    crowding=0.3,
    decay=Decay(floor_per_s=14, at_1khz_per_s=12, exponent=1, scatter=0.4),
    loudness=15,
    slope=0.3,
    unevenness_db=5,
)
TOM = DrumVoice(
    film=Film(
        batter_kg_m2=0.45,
        resonant_kg_m2=0.35,
        decay=Decay(floor_per_s=1.6, at_1khz_per_s=19, exponent=0.829, scatter=0.15),
        vent=1,
        patch_m=0.00736,
        far_head=0.562,
        off_axis=0.945,
        presence_hz=174,
        presence_slope=0.0194,
        unevenness_db=2,
    ),
    stretch_n_per_m=2.14e6,
    contact=Hertz(stiffness=6.48e6, loss_s_per_m=0.0406),
    shell=Body(
        count=64,
        low_hz=420,
        high_hz=11000,
        crowding=0.3,
        decay=Decay(floor_per_s=14, at_1khz_per_s=12, exponent=1, scatter=0.4),
        loudness=15,
        slope=0.3,
        unevenness_db=5,
    ),
    shell_drive=0.112,
    gain_db=2,
)
SNARE = DrumVoice(
    film=Film(
        batter_kg_m2=0.323,
        resonant_kg_m2=0.105,
        decay=Decay(floor_per_s=10.1, at_1khz_per_s=4.39, exponent=1.31, scatter=0.488),
        vent=1,
        patch_m=0.00959,
        far_head=0.455,
        off_axis=0.712,
        presence_hz=2350,
        presence_slope=0.297,
        unevenness_db=2,
    ),
    stretch_n_per_m=6.11e5,
    contact=Hertz(stiffness=1.59e6, loss_s_per_m=0.545),
    shell=Body(
        count=64,
        low_hz=420,
        high_hz=11000,
        crowding=0.3,
        decay=Decay(floor_per_s=14, at_1khz_per_s=12, exponent=1, scatter=0.4),
        loudness=15,
        slope=0.3,
        unevenness_db=5,
    ),
    shell_drive=0.0991,
    gain_db=0,
)
KICK = DrumVoice(
    film=Film(
        batter_kg_m2=0.488,
        resonant_kg_m2=0.35,
        decay=Decay(floor_per_s=4.25, at_1khz_per_s=40.1, exponent=0.608, scatter=0.247),
        vent=0.224,
        patch_m=0.0268,
        far_head=0.964,
        off_axis=0.273,
        presence_hz=777,
        presence_slope=1.89,
        unevenness_db=2,
    ),
    stretch_n_per_m=8.68e5,
    contact=Hertz(stiffness=8.26e5, loss_s_per_m=0.437),
    shell=Body(
        count=64,
        low_hz=420,
        high_hz=11000,
        crowding=0.3,
        decay=Decay(floor_per_s=14, at_1khz_per_s=12, exponent=1, scatter=0.4),
        loudness=15,
        slope=0.3,
        unevenness_db=5,
    ),
    shell_drive=0.0419,
    gain_db=0,
)
WIRES = Body(
    count=256,
    low_hz=604,
    high_hz=16000,
    crowding=0.7,
    decay=Decay(floor_per_s=65.8, at_1khz_per_s=25, exponent=1, scatter=0.1),
    loudness=46.8,
    slope=-0.603,
    unevenness_db=1.5,
)
WIRE_CHATTER = Chatter(drain_per_s=24, returned=0.38, settle_s=0.0291, grain=0.83, slope=0)
RIDE = CymbalVoice(
    finish=Finish(
        dome=0.0819,
        decay=Decay(floor_per_s=0.31, at_1khz_per_s=0.279, exponent=1.36, scatter=0.328),
        mount_per_s=0.557,
        loudness=10,
        slope=0.719,
        dome_lift=4,
        unevenness_db=5.12,
        ripple_db=4.78,
    ),
    cascade=Cascade(onset_j=0.01, at_1khz_per_s=1.46, exponent=-0.723, hop_octaves=0.267),
    bead=Hertz(stiffness=4.22e9, loss_s_per_m=0.03),
    shoulder=Hertz(stiffness=5e7, loss_s_per_m=0.05),
    stick=Body(
        count=32,
        low_hz=450,
        high_hz=15000,
        crowding=0.7,
        decay=Decay(floor_per_s=120, at_1khz_per_s=30, exponent=1, scatter=0.2),
        loudness=115,
        slope=0.982,
        unevenness_db=2,
    ),
    gain_db=-17,
)
CRASH = CymbalVoice(
    finish=Finish(
        dome=0.0728,
        decay=Decay(floor_per_s=1.22, at_1khz_per_s=0.133, exponent=1.75, scatter=0.5),
        mount_per_s=0.2,
        loudness=10,
        slope=0.791,
        dome_lift=4,
        unevenness_db=3,
        ripple_db=4.8,
    ),
    cascade=Cascade(onset_j=0.0611, at_1khz_per_s=5.21, exponent=0.0954, hop_octaves=0.836),
    bead=Hertz(stiffness=1e9, loss_s_per_m=0.03),
    shoulder=Hertz(stiffness=6.75e6, loss_s_per_m=0.05),
    stick=Body(
        count=32,
        low_hz=450,
        high_hz=15000,
        crowding=0.7,
        decay=Decay(floor_per_s=120, at_1khz_per_s=30, exponent=1, scatter=0.2),
        loudness=60,
        slope=0.6,
        unevenness_db=2,
    ),
    gain_db=-11,
)
HIHAT = CymbalVoice(
    finish=Finish(
        dome=0.0808,
        decay=Decay(floor_per_s=1.43, at_1khz_per_s=0.812, exponent=0.917, scatter=0.496),
        mount_per_s=0.396,
        loudness=10,
        slope=0.709,
        dome_lift=4,
        unevenness_db=3,
        ripple_db=4.8,
    ),
    cascade=Cascade(onset_j=0.01, at_1khz_per_s=8.83, exponent=0.172, hop_octaves=0.2),
    bead=Hertz(stiffness=3.77e9, loss_s_per_m=0.03),
    shoulder=Hertz(stiffness=2e8, loss_s_per_m=0.05),
    stick=Body(
        count=32,
        low_hz=450,
        high_hz=15000,
        crowding=0.7,
        decay=Decay(floor_per_s=120, at_1khz_per_s=30, exponent=1, scatter=0.2),
        loudness=43.7,
        slope=0.361,
        unevenness_db=2,
    ),
    gain_db=-13,
)
PLATE_CHATTER = Chatter(drain_per_s=18.8, returned=0.873, settle_s=0.0189, grain=0.799, slope=-1.04)
CLAMP_PER_S = 30.9
