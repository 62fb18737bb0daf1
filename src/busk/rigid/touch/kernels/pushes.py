"""What a touched solid is given, so that it stays stable however light and however seldom stepped.

A solid answers a push only at its next step, T later. One with a mass under k T² would be shot away. So it
gets the share of the force that it can take, and a part that winds up for as long as it does not make way.
The hand feels that same force, until the solid proves to be backed by something: then it feels all of k d.
"""

from busk.body.kernels.records import Record
from busk.body.kernels.vectors import cross, dot, minus, quat, unrotate, vec
from busk.core.jit import kernel
from busk.core.units import TICK_S, Vector
from busk.rigid.touch.kernels.space import TINY, into, velocity_at

MOST_STIFFNESS = 0.5  # k T² / m; the loop through the rigid bodies is unstable from about 2
WINDING = 0.1  # of the depth, what each step adds to the next one's move
MOST_KICK_M_S = 1.0  # that the wound part gives in one step, if the solid slips free
MOST_WAIT_S = 0.05


@kernel
def push(world: Record, slot: int, force_n: Vector, place_m: Vector) -> None:
    """For one tick."""
    moment_n_m = cross(minus(place_m, vec(world.bodies[slot].after.position_m)), force_n)
    if not world.solids[slot].is_fixed and dot(force_n, force_n) + dot(moment_n_m, moment_n_m) < 1e30:
        for axis in range(3):
            world.pushes[slot, axis] += TICK_S * force_n[axis]
            world.pushes[slot, 3 + axis] += TICK_S * moment_n_m[axis]
        world.proxy.n_pushed += 1


@kernel
def answer_s(world: Record, tick: int) -> float:
    """How long a push takes to show: a step, or more while one is late, and a tick each way."""
    waited_s = min((tick - world.proxy.stepped_tick) * TICK_S, MOST_WAIT_S)
    return float(max(world.settings.step_s, waited_s) + 2 * TICK_S)


@kernel
def shares(world: Record, tick: int, touch: Record) -> tuple[float, float]:
    """Of a contact's whole force, what the hand feels and what the solid gets."""
    solid, body = world.solids[touch.slot], world.bodies[touch.slot]
    if solid.is_fixed or world.settings.step_s == 0:
        return 1.0, 1.0
    wait_s, mass_kg = answer_s(world, tick), mass_at_kg(world, touch)
    most_n_per_m, whole_n = mass_kg / (wait_s * wait_s), touch.stiffness_n_per_m * touch.depth_m + TINY
    body.wound_n += WINDING * most_n_per_m * touch.depth_m * TICK_S / wait_s
    body.wound_n = min(body.wound_n, whole_n, mass_kg * MOST_KICK_M_S / wait_s)
    given = min((MOST_STIFFNESS * most_n_per_m * touch.depth_m + body.wound_n) / whole_n, 1.0)
    yielding_m_s = -dot(velocity_at(body, vec(touch.place_m)), vec(touch.normal))
    if abs(yielding_m_s) > given * whole_n * wait_s / mass_kg / 4:
        body.backing = max(body.backing - TICK_S / wait_s, 0.0)
    elif (tick - body.landed_tick) * TICK_S > 2.5 * wait_s:
        body.backing = min(body.backing + TICK_S / (2 * wait_s), 1.0)
    return given + body.backing * (1 - given), given


@kernel
def mass_at_kg(world: Record, touch: Record) -> float:
    """The mass that a push along the normal meets, which is less where it turns the solid too."""
    solid, pose = world.solids[touch.slot], world.bodies[touch.slot].after
    arm_m = minus(into(pose, vec(touch.place_m)), vec(solid.center_m))
    lever_m, i = cross(arm_m, unrotate(quat(pose.rotation), vec(touch.normal))), solid.inertia_kg_m2
    x, y, z = (i[0], i[1], i[2]), (i[3], i[4], i[5]), (i[6], i[7], i[8])
    turned = (dot(cross(y, z), lever_m), dot(cross(z, x), lever_m), dot(cross(x, y), lever_m))  # by Cramer
    return float(1 / (1 / solid.mass_kg + abs(dot(turned, lever_m) / (dot(x, cross(y, z)) + 1e-300))))
