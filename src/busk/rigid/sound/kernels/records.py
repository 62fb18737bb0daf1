"""All the memory of the solids' sound, as one record. Python writes what never changes, and the timbres."""

from busk.core.units import TICK_SAMPLES
from busk.physics.kernels.lanes import FOLDED
from busk.physics.kernels.tables import LANES
from busk.rigid.solids import MOST_SOLIDS
from busk.rigid.touch.kernels.records import record

PACKAGES = "core", "body", "physics", "rigid/touch", "rigid/sound"
MOST_GROUPS, MOST_DRIVES, N_SEATS = 3, 1024, 2
N_ORDERS, N_POINTS, N_PROFILE = 40, 257, 2**16
ANY_WAY = 3  # in place of an axis: a mode that moves along the normal, wherever it is touched
BLOW, RUB, HAND_RUB = range(3)
SIDE_M = 0.7
PLACES_M = (
    (-SIDE_M, 0.0, 0.0),
    (SIDE_M, 0.0, 0.0),
    (0.0, -SIDE_M / 2, 0.0),
    (0.0, SIDE_M / 2, 0.0),
)  # of the channels

# 32 modes of unit mass. Each is a complex speed, which is turned and shrunk in each sample.
GROUP = record(
    ("turn_real", "f4", LANES),
    ("turn_imaginary", "f4", LANES),
    ("heard", "f4", LANES),  # pascals at 1 m
    ("weight", "f4", LANES),  # of its shape, in 1 / sqrt(kg)
    ("axis", "i4", LANES),
    ("rows", "i4", (LANES, 3)),
)
RING = record(
    ("real", "f4", LANES), ("imaginary", "f4", LANES), ("mean", "f4", LANES)
)  # the last over a tick

GUEST = record(
    ("routine", "i8"),  # these seven are addresses
    ("constants", "i8"),
    ("start", "i8"),
    ("state", "i8"),
    ("twin", "i8"),  # the state of a copy that nothing touches, or 0 if that would be silent
    ("inputs", "i8"),  # a row for each sample, and one for the twin
    ("outputs", "i8"),  # its own, and then the twin's
    ("n_bytes", "i8"),
    ("n_inputs", "i8"),
    ("oversampling", "i8"),
    ("gain", "f8"),
    ("felt_gain", "f8"),
    ("seats", "f8", (N_SEATS, 2)),  # where the hand and the other solids last touched it
    ("heard_pa", "f8"),
    ("sound_pa", "f8"),
    ("felt_m_s", "f8"),
)

SKIN = record(("compliance_per_pa", "f8"), ("roughness_m", "f8"))

TIMBRE = record(
    ("birth", "i8"),  # 0 for a silent solid
    ("groups", "i8"),  # an address
    ("n_groups", "i8"),
    ("state", "i8"),  # the address of its RINGs or its GUEST
    ("is_guest", "?"),
    ("center_m", "f8", 3),  # of its block
    ("axes", "f8", (3, 3)),
    ("span_m", "f8", 3),
    ("skin", SKIN),
    ("click_pa_s_per_n", "f8"),  # from the rate of change of the force on it
    ("click_share", "f8"),  # of two low-pass filters, which end that where it is no longer compact
)

VOICE = record(
    ("is_awake", "?"),
    ("first_end", "i8"),  # of those that drive it in this tick, plus one
    ("quiet_ticks", "i8"),
    ("click_n", "f8", 2),
)

# One side of a contact.
END = record(
    ("slot", "i8"),  # -1 for the cursor
    ("birth", "i8"),
    ("next_end", "i8"),
    ("at", "f8", 2),  # along and across its block, from 0 to 1
    ("shapes", "f4", (MOST_GROUPS, LANES)),
)

# A contact's force: a single blow, or the rubbing of two surfaces.
DRIVE = record(
    ("kind", "i8"),
    ("is_hands", "?"),
    ("mass_kg", "f8"),  # reduced
    ("stiffness", "f8"),  # Hertz's, in N / m^1.5
    ("impulse_n_s", "f8"),
    ("start", "f8"),  # in samples, from this tick's first
    ("length", "f8"),
    ("told", "i8"),  # the step, or the hand's tick, that last told of it
    ("load_n", "f8"),
    ("eased_n", "f8"),
    ("speed_m_s", "f8"),
    ("points_per_s", "f8"),  # of the profile
    ("point", "f8"),
    ("roughness_m", "f8"),
    ("lift_m", "f8"),  # of the mass, which rides on the contact's spring
    ("rise_m", "f8"),  # in a sample
    ("to_grain_m", "f8"),
    ("normal", "f8", 3),
    ("force_n", "f4", TICK_SAMPLES),
    ("ends", END, 2),
)

SOUND = record(
    ("shapes", "f4", (3 * N_ORDERS, N_POINTS)),
    ("profile", "f4", N_PROFILE + 1),
    ("plain", SKIN),
    ("channels", "i8", len(PLACES_M)),
    ("timbres", TIMBRE, MOST_SOLIDS),
    # The loop's.
    ("n_read", "i8"),  # contacts
    ("n_drives", "i8"),
    ("n_awake", "i8"),
    ("tool_normal", "f8", 3),  # in its frame, where the held tool was last hit
    ("grip", END),
    ("voices", VOICE, MOST_SOLIDS),
    ("awake", "i8", MOST_SOLIDS),
    ("order", "i8", MOST_DRIVES),  # the drives in use, and then those that are free
    ("drives", DRIVE, MOST_DRIVES),
    ("kicks", "f4", (TICK_SAMPLES, LANES)),  # this and the rest are scratch
    ("sums", "f4", (TICK_SAMPLES, FOLDED)),
    ("forces_n", "f4", TICK_SAMPLES),
    ("voice_pa", "f4", TICK_SAMPLES),
    ("mix_pa", "f4", (len(PLACES_M), TICK_SAMPLES)),
    ("like_group", GROUP, 1),
    ("like_ring", RING, 1),
    ("like_guest", GUEST, 1),
)
