"""Where the joints are, and how a point on the body moves with them."""

from busk.body.kernels.records import Record
from busk.body.kernels.vectors import along, cross, dot, minus, put, quat, rotate, turned, vec
from busk.core.jit import kernel, vector_kernel
from busk.core.units import Array, Vector


@kernel
def place_joints(joints: Array, angle_rad: Array, frames: Array, first: int, stop: int) -> None:
    for j in range(first, stop):
        joint, frame = joints[j], frames[j]
        parent = frames[joint.parent]
        rotation = quat(parent.rotation)
        axis = rotate(rotation, vec(joint.axis))
        put(frame.position_m, along(vec(parent.position_m), 1.0, rotate(rotation, vec(joint.offset_m))))
        put(frame.axis, axis)
        put(frame.rotation, turned(rotation, axis, angle_rad[j] - joint.rest_rad))


@kernel
def move_joints(joints: Array, speed_rad_s: Array, frames: Array) -> None:
    for j in range(len(joints)):
        frame, parent = frames[j], frames[joints[j].parent]
        put(frame.velocity_m_s, velocity_at(parent, vec(frame.position_m)))
        put(frame.spin_rad_s, along(vec(parent.spin_rad_s), speed_rad_s[j], vec(frame.axis)))


@kernel
def tip_of(tool: Record, frames: Array) -> Vector:
    frame = frames[tool.fulcrum]
    return along(vec(frame.position_m), tool.reach_m, rotate(quat(frame.rotation), vec(tool.direction)))


@kernel
def velocity_at(frame: Record, point_m: Vector) -> Vector:
    arm_m = minus(point_m, vec(frame.position_m))
    return along(vec(frame.velocity_m_s), 1.0, cross(vec(frame.spin_rad_s), arm_m))


@kernel
def jacobian_along(
    joints: Array,
    frames: Array,
    speed_rad_s: Array,
    last: int,
    point_m: Vector,
    direction: Vector,
    row: Array,
) -> float:
    """Fill `row` with J, and return J' q', so that a point accelerates along `direction` by J q'' + J' q'.

    The point is carried by joint `last`.
    """
    for j in range(len(row)):
        row[j] = 0.0
    velocity_m_s = velocity_at(frames[last], point_m)
    drift_m_s2, j = 0.0, last
    while j >= 0:
        frame = frames[j]
        axis, arm_m = vec(frame.axis), minus(point_m, vec(frame.position_m))
        row[j] = dot(direction, cross(axis, arm_m))
        swept = cross(cross(vec(frame.spin_rad_s), axis), arm_m)
        stretched = cross(axis, minus(velocity_m_s, vec(frame.velocity_m_s)))
        drift_m_s2 += speed_rad_s[j] * dot(direction, along(swept, 1.0, stretched))
        j = joints[j].parent
    return drift_m_s2


@vector_kernel
def row_dot(a: Array, b: Array) -> float:
    total = 0.0
    for j in range(len(a)):
        total += a[j] * b[j]
    return total
