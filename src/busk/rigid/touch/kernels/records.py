"""All the memory of touch, as one record. Each table has one writer: Python, by batches, or the loop.

One record is passed as one pointer, which compiles far more quickly than a tuple of arrays.
"""

import numpy as np

from busk.rigid.solids import CONTACT, MOST_SOLIDS

PACKAGES = "core", "body", "rigid/touch"  # whose kernels these call
MOST_PROBES, MOST_PLANES, N_CONTACTS = 32, 8, 8192
SPHERE, BOX, MESH, SHEET = range(4)
COULOMB, VISCOUS, STRIBECK, BOW = range(4)
SMOOTH, HEIGHTS, NOISE_2D, NOISE_3D = range(4)
NO_REPORTS, IMPULSES, STATISTICS = range(3)
FREE, DIMPLE, FIRM = range(3)  # how the hand holds a solid


def record(*fields: tuple[object, ...]) -> np.dtype[np.void]:
    return np.dtype(list(fields), align=True)


PART = record(
    ("kind", "i8"),
    ("position_m", "f8", 3),
    ("rotation", "f8", 4),
    ("half_m", "f8", 3),  # of its box
    ("reach_m", "f8"),  # from its position
    ("data", "i8"),  # the address of a mesh's TREE, or of a sheet's WEB
)

SOLID = record(
    ("reach_m", "f8"),
    ("parts", "i8"),  # an address
    ("n_parts", "i8"),
    ("birth", "i8"),  # tells it from earlier solids in its slot
    ("is_fixed", "?"),
    ("has_sheet", "?"),
    ("mass_kg", "f8"),
    ("center_m", "f8", 3),
    ("inertia_kg_m2", "f8", 9),
    ("stiffness_n_per_m", "f8"),
    ("static_friction", "f8"),
    ("dynamic_friction", "f8"),
    ("law", "i8"),
)

TEXTURE = record(
    ("kind", "i8"),
    ("reports", "i8"),
    ("relief_m", "f8"),  # from its mean to its highest
    ("grain_m", "f8"),  # from one crest to the next, about
    ("seed", "i8"),
    ("n_octaves", "i8"),
    ("heights", "i8"),  # the address of a map of bytes
    ("n_columns", "i8"),
    ("n_rows", "i8"),
)

# A MOTION. It is all floats, so that Python fills it in one assignment.
TOLD = record(
    ("serial", "f8"),  # of the edit that told it; 0 for a solid that is nowhere
    ("position_m", "f8", 3),
    ("rotation", "f8", 4),
    ("velocity_m_s", "f8", 3),
    ("spin_rad_s", "f8", 3),
    ("step", "f8"),  # how many steps there had been
)

POSE = record(("position_m", "f8", 3), ("rotation", "f8", 4))

# A solid that is close to the hand, as the loop has it.
BODY = record(
    ("birth", "i8"),
    ("serial", "f8"),
    ("seen_tick", "i8"),
    ("before", POSE),  # at the last tick
    ("now", POSE),  # at the moment in between that the proxy has reached
    ("after", POSE),  # at this tick
    ("velocity_m_s", "f8", 3),
    ("spin_rad_s", "f8", 3),
    ("error_m", "f8", 3),  # how wrong the last step showed its pose to be,
    ("error_rad", "f8", 3),
    ("fade", "f8"),  # and the share of that which is left
    ("is_ghost", "?"),  # it overlaps the proxy, and is not felt until they part
    ("rover_m", "f8", 3),  # the held tool's nearest point to it, in the tool's frame
    ("touched_tick", "i8"),
    ("landed_tick", "i8"),
    ("depth_m", "f8"),
    ("depth_m_s", "f8"),
    ("wound_n", "f8"),  # see `pushes.py`
    ("backing", "f8"),
)

PROBE = record(("at_m", "f8", 3), ("radius_m", "f8"))  # a ball that stands for the cursor or part of a tool
FEELER = record(("slot", "i8"), ("gap_m", "f8"), ("arm_m", "f8", 3))  # what a probe was last nearest to

# The proxy's position p must keep normal . p >= offset.
PLANE = record(
    ("normal", "f8", 3),
    ("offset_m", "f8"),
    ("slot", "i8"),
    ("part", "i8"),
    ("arm_m", "f8", 3),  # from the proxy to the place of contact
    ("depth_m", "f8"),  # its share of the way from the hand to the proxy
)

# The cursor, or the held tool, on one solid.
TOUCHING = record(
    ("slot", "i8"),
    ("part", "i8"),
    ("place_m", "f8", 3),
    ("normal", "f8", 3),
    ("depth_m", "f8"),
    ("stiffness_n_per_m", "f8"),
    ("load_n", "f8"),  # as the hand feels it
    ("passed", "f8"),  # the share of that which the solid gets
    ("slip_m_s", "f8"),
    ("blow_m_s", "f8"),  # of a landing, or of a bump on a grain, in this tick
)

LANDING = record(
    ("slot", "i8"),
    ("ticks_left", "i8"),
    ("place_m", "f8", 3),
    ("speed_m_s", "f8"),
    ("angle_rad", "f8"),
    ("force_n", "f8"),
)

SETTINGS = record(
    ("n_slots", "i8"),  # none beyond is in use
    ("n_steps", "i8"),
    ("step_s", "f8"),
    ("first_contact", "i8"),  # of the last step, counted from the first ever
    ("n_contacts", "i8"),
    ("n_probes", "i8"),
    ("is_point_on_spheres", "?"),
    ("trailing_kg", "f8"),
    ("shake_n", "f8"),
    ("vibration", "f8"),
    ("push_n", "f8", 3),
    ("n_pushes", "i8"),
    ("grip", "i8"),
    ("held", "i8"),  # a slot, or -1
    ("n_grabs", "i8"),
    ("roves", "?"),  # the tool has edges and faces between its probes
    ("dimple", "f8", 3),
    ("sheets", "i8"),  # the address of their WEBs' addresses
    ("n_sheets", "i8"),
    ("routines", "i8", (4, 2)),  # by kind of part, the code and parcel of the cog that answers a QUERY
)

PROXY = record(
    ("position_m", "f8", 3),
    ("rotation", "f8", 4),  # of the tool, now, and
    ("rotation_before", "f8", 4),
    ("rotation_after", "f8", 4),
    ("grip_m", "f8", 3),  # where the tool is held, in its frame
    ("grip_rotation", "f8", 4),  # of the tool, in the hand's frame
    ("is_present", "?"),
    ("tool", "i8"),  # its slot, plus one
    ("n_grabs", "i8"),
    ("n_steps", "i8"),
    ("stepped_tick", "i8"),
    ("n_near", "i8"),
    ("travel_m", "f8"),  # the furthest that any near surface moves in this tick
    ("stride_m", "f8"),  # how far the proxy may go into a surface and still know which side it came from
    ("n_planes", "i8"),
    ("n_touching", "i8"),
    ("is_sliding", "?"),
    ("ploughing", "f8"),  # the friction that a texture adds
    ("drag_m", "f8", 3),  # the stretch of the hand's spring along the surface
    ("drag_m_s", "f8", 3),
    ("n_pushed", "i8"),  # counts the changes to `pushes`
)

QUERY = record(
    ("data", "i8"),
    ("probe", "i8"),  # or -1
    ("is_alone", "?"),  # there are no other probes
    ("point_m", "f8", 3),
    ("distance_m", "f8"),  # going in, the greatest that is of interest
    ("normal", "f8", 3),
    ("epoch", "i8"),  # goes up by one in each tick, and by more when the probes have jumped
    ("work", "i8"),  # parts, boxes and triangles tested in this tick
)

WORLD = record(
    # Python's.
    ("settings", SETTINGS),
    ("solids", SOLID, MOST_SOLIDS),
    ("textures", TEXTURE, MOST_SOLIDS),
    ("told", TOLD, MOST_SOLIDS),
    ("contacts", CONTACT, N_CONTACTS),  # a ring
    ("probes", PROBE, MOST_PROBES),
    # The loop's.
    ("proxy", PROXY),
    ("query", QUERY),
    ("bodies", BODY, MOST_SOLIDS),
    ("near", "i8", MOST_SOLIDS),
    ("feelers", FEELER, MOST_PROBES),
    ("planes", PLANE, MOST_PLANES + 1),
    ("touching", TOUCHING, MOST_PLANES),
    ("landings", LANDING, MOST_PLANES),
    (
        "pushes",
        "f8",
        (MOST_SOLIDS, 6),
    ),  # all the impulse that each slot has ever had, and that about its origin
    ("like_part", PART, 1),  # names a type for `array_at`, and lies unturned at the origin
)
