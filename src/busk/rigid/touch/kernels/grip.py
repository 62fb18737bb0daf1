"""A firm grip: the held solid is drawn to where the proxy has the tool, and the hand feels what that takes.

That is its inertia, its weight, and whatever hits it. The spring is as stiff as the device and the solid's
mass allow (see `pushes.py`); where that is soft, a part that winds up takes away the sag.
"""

import math

from busk.body.kernels.records import Record
from busk.body.kernels.vectors import along, dot, minus, put, quat, rotate, unrotate, vec
from busk.core.jit import entry_kernel, kernel
from busk.core.kernels.addresses import bind
from busk.core.units import TICK_S, Array, Vector
from busk.rigid.touch.kernels.forces import LEAD_S, RATE_SHARE, feel
from busk.rigid.touch.kernels.pushes import MOST_KICK_M_S, answer_s, push
from busk.rigid.touch.kernels.records import PACKAGES, record
from busk.rigid.touch.kernels.space import ZERO, length, out_of, times, turn_between, velocity_at

# In each step, these shares of the error and of the error in speed are made good. Chosen for a quick rise
# with little overshoot, from 30 to 1000 steps a second.
STIFFNESS, DAMPING, WINDING = 0.16, 0.6, 0.012
DEVICE_SHARE = 0.5  # of its stiffness, since the tool's contacts and the damping add theirs
LEVER_M = 0.1  # turns the device's stiffness into one of rotation; about a stylus's length
MOST_SPEED_M_S, MOST_SPIN_RAD_S = 8.0, 60.0  # at which a solid comes after a hand that has jumped

# For moving or for turning. All are for unit mass or inertia.
SERVO = record(("goal_rate", "f8", 3), ("wound", "f8", 3), ("felt_damping", "f8", 3))
GRIP = record(("moving", SERVO), ("turning", SERVO), ("goal_m", "f8", 3), ("tick", "i8"), ("n_grabs", "i8"))


@entry_kernel(*PACKAGES)
def bind_grip(parcel: int, arguments: tuple[Array, Array, Array]) -> int:
    return bind(_grip, parcel, arguments)  # type: ignore[no-any-return]


@kernel
def _grip(tick: int, hands: Array, worlds: Array, grips: Array) -> None:
    hand, world, grip = hands[0], worlds[0], grips[0]
    proxy, slot = world.proxy, world.proxy.tool - 1
    if not proxy.tool:
        return
    solid, body, wanted = world.solids[slot], world.bodies[slot], quat(proxy.rotation)
    center_m, rotation = out_of(body.after, vec(solid.center_m)), quat(body.after.rotation)
    goal_m = along(vec(proxy.position_m), 1.0, rotate(wanted, minus(vec(solid.center_m), vec(proxy.grip_m))))
    if grip.tick != tick - 1 or grip.n_grabs != proxy.n_grabs:
        _reset(grip.moving)
        _reset(grip.turning)
        put(grip.goal_m, goal_m)
    steady = 0.0 if hand.has_jumped else 1 / TICK_S
    _note_rate(grip.moving, times(steady, minus(goal_m, vec(grip.goal_m))))
    _note_rate(grip.turning, times(steady, turn_between(quat(proxy.rotation_before), wanted)))
    put(grip.goal_m, goal_m)
    grip.tick, grip.n_grabs = tick, proxy.n_grabs

    stiffness, inertia = DEVICE_SHARE * hand.most_n_per_m, solid.inertia_kg_m2
    wait_s = 1e-9 if solid.is_fixed else answer_s(world, tick)
    error_m, error_rad = minus(goal_m, center_m), turn_between(rotation, wanted)
    pull, felt_pull = _serve(
        grip.moving, error_m, velocity_at(body, center_m), stiffness / solid.mass_kg, wait_s, MOST_SPEED_M_S
    )
    most_per_s2 = stiffness * LEVER_M * LEVER_M / max(inertia[0], inertia[4], inertia[8])
    twist, felt_twist = _serve(
        grip.turning, error_rad, vec(body.spin_rad_s), most_per_s2, wait_s, MOST_SPIN_RAD_S
    )

    push(world, slot, times(solid.mass_kg, pull), center_m)
    feel(hand, times(-solid.mass_kg, felt_pull), center_m, vec(proxy.position_m))
    put(hand.torque_n_m, minus(vec(hand.torque_n_m), _torque_n_m(solid, body, felt_twist)))
    _twist(world, slot, _torque_n_m(solid, body, twist))


@kernel
def _reset(servo: Record) -> None:
    put(servo.goal_rate, ZERO)
    put(servo.wound, ZERO)
    put(servo.felt_damping, ZERO)


@kernel
def _note_rate(servo: Record, rate: Vector) -> None:
    put(servo.goal_rate, along(vec(servo.goal_rate), RATE_SHARE, minus(rate, vec(servo.goal_rate))))


@kernel
def _serve(
    servo: Record, error: Vector, rate: Vector, most_per_s2: float, wait_s: float, fastest: float
) -> tuple[Vector, Vector]:
    """The acceleration that the solid is given, and the one that the hand feels it to be given."""
    stiffness = min(STIFFNESS / (wait_s * wait_s), most_per_s2)
    is_soft, pace = 1 - stiffness / most_per_s2, math.sqrt(stiffness / STIFFNESS)
    damping, slip = DAMPING * pace, minus(vec(servo.goal_rate), rate)
    error = _capped(error, fastest * damping / stiffness)
    # A large error is a journey and not a load, and winding on it would only overshoot.
    creep = _capped(error, 0.1 * fastest / pace)
    wound = along(vec(servo.wound), is_soft * WINDING * pace * pace * pace * TICK_S, creep)
    put(servo.wound, _capped(wound, MOST_KICK_M_S * fastest / MOST_SPEED_M_S * pace))
    spring = along(vec(servo.wound), stiffness, error)
    # The hand feels most of the damping smoothed, until it is no stiffer than the spring may be.
    direct = min(stiffness * LEAD_S, damping)
    share = TICK_S / max(damping / most_per_s2, wait_s / 2, TICK_S)
    felt = along(times(1 - share, vec(servo.felt_damping)), share * (damping - direct), slip)
    put(servo.felt_damping, felt)
    return along(spring, damping, slip), along(along(spring, direct, slip), 1.0, felt)


@kernel
def _capped(a: Vector, most: float) -> Vector:
    return times(most / length(a), a) if length(a) > most else a


@kernel
def _torque_n_m(solid: Record, body: Record, acceleration_rad_s2: Vector) -> Vector:
    rotation, i = quat(body.after.rotation), solid.inertia_kg_m2
    own = unrotate(rotation, acceleration_rad_s2)
    return rotate(
        rotation, (dot((i[0], i[1], i[2]), own), dot((i[3], i[4], i[5]), own), dot((i[6], i[7], i[8]), own))
    )


@kernel
def _twist(world: Record, slot: int, torque_n_m: Vector) -> None:
    if not world.solids[slot].is_fixed and dot(torque_n_m, torque_n_m) < 1e30:
        for axis in range(3):
            world.pushes[slot, 3 + axis] += TICK_S * torque_n_m[axis]
        world.proxy.n_pushed += 1
