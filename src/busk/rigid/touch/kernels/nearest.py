"""The nearest surface to the cursor or the held tool, as a plane that the proxy must stay outside."""

import math

from busk.body.kernels.records import Record
from busk.body.kernels.vectors import along, dot, minus, put, quat, rotate, unrotate, vec
from busk.core.jit import kernel
from busk.core.kernels.addresses import array_at
from busk.core.native import call
from busk.core.units import Vector
from busk.rigid.touch.kernels.records import BOX, SPHERE
from busk.rigid.touch.kernels.space import UP, direction, into, length, out_of

SKIN_M = 0.0005  # round a held tool, so that it is stopped here just before the rigid bodies would stop it
CLOSE_M = 0.002  # a tool's probes that are this close to a surface share its load
FAR_M = 1e9


@kernel
def sound_out(world: Record, at_m: Vector, within_m: float, plane: Record) -> float:
    """The least gap, if the proxy were `at_m`. If that is under `within_m`, `plane` becomes its plane."""
    settings, proxy, least_m = world.settings, world.proxy, within_m
    rotation, grip_m = quat(proxy.rotation), vec(proxy.grip_m)
    for probe in range(settings.n_probes):
        world.feelers[probe].gap_m, world.feelers[probe].slot = CLOSE_M, -1
    for n in range(proxy.n_near):
        slot, own_m = world.near[n], FAR_M
        body, roves = world.bodies[slot], settings.roves and not world.solids[slot].has_sheet
        for probe in range(-1 if roves else 0, settings.n_probes):
            if probe < 0:
                on_tool_m, radius_m = _rove(world, slot, at_m), SKIN_M
            else:
                on_tool_m, radius_m = vec(world.probes[probe].at_m), world.probes[probe].radius_m
            arm_m = rotate(rotation, minus(on_tool_m, grip_m))
            point_m = into(body.now, along(at_m, 1.0, arm_m))
            gap_m, normal, part, radius_m = nearest(
                world, slot, point_m, max(least_m, CLOSE_M), radius_m, probe
            )
            own_m = min(own_m, gap_m)
            if body.is_ghost or part < 0:
                continue
            normal = rotate(quat(body.now.rotation), normal)
            arm_m = along(arm_m, -radius_m, normal)
            if probe >= 0 and gap_m < world.feelers[probe].gap_m:
                world.feelers[probe].gap_m, world.feelers[probe].slot = gap_m, slot
                put(world.feelers[probe].arm_m, arm_m)
            if gap_m < least_m:
                least_m, plane.offset_m, plane.slot, plane.part = gap_m, dot(normal, at_m) - gap_m, slot, part
                put(plane.normal, normal)
                put(plane.arm_m, arm_m)
        body.is_ghost &= own_m < 0 or length(minus(at_m, vec(proxy.position_m))) > 0
    return least_m


@kernel
def bearing(feeler: Record, slot: int) -> float:
    """How much a tool's probe has of the load on a solid, against the others, from 0 to 1."""
    return float(max(1 - feeler.gap_m / CLOSE_M, 0.0)) if feeler.slot == slot else 0.0


@kernel
def _rove(world: Record, slot: int, at_m: Vector) -> Vector:
    """The tool's nearest point to a solid, by projecting to and fro from where it was last.

    Probes at its corners would miss a stick that lies across an edge.
    """
    body, proxy = world.bodies[slot], world.proxy
    rotation, grip_m, rover_m = quat(proxy.rotation), vec(proxy.grip_m), vec(body.rover_m)
    for _ in range(2):
        point_m = into(body.now, along(at_m, 1.0, rotate(rotation, minus(rover_m, grip_m))))
        gap_m, normal, _, _ = nearest(world, slot, point_m, FAR_M, 0.0, -1)
        rover_m = along(
            grip_m, 1.0, unrotate(rotation, minus(out_of(body.now, along(point_m, -gap_m, normal)), at_m))
        )
        gap_m, normal, _, _ = nearest(world, world.settings.held, rover_m, FAR_M, 0.0, -1)
        rover_m = along(rover_m, -gap_m, normal)
    put(body.rover_m, rover_m)
    return rover_m


@kernel
def nearest(
    world: Record, slot: int, point_m: Vector, within_m: float, radius_m: float, probe: int
) -> tuple[float, Vector, int, float]:
    """For a ball in a solid's frame: the gap, the normal, the part or -1, and the radius that it meets."""
    solid, settings, query = world.solids[slot], world.settings, world.query
    parts, found = array_at(solid.parts, solid.n_parts, world.like_part), (within_m, UP, -1, radius_m)
    query.work += 1 + solid.n_parts
    for index in range(solid.n_parts):
        part, met_m = parts[index], radius_m
        local_m = minus(point_m, vec(part.position_m))
        if length(local_m) - part.reach_m - radius_m >= found[0]:
            continue
        local_m = unrotate(quat(part.rotation), local_m)
        if part.kind == SPHERE:
            distance_m, normal = length(local_m) - part.reach_m, direction(local_m)
            met_m = 0.0 if settings.is_point_on_spheres else radius_m
        elif part.kind == BOX:
            distance_m, normal = _box(local_m, vec(part.half_m))
        else:  # by address, so that these are compiled only for a scene that has them
            query.data, query.probe, query.distance_m = part.data, probe, found[0] + radius_m
            query.is_alone = settings.n_probes == 1
            put(query.point_m, local_m)
            call(settings.routines[part.kind, 0], (settings.routines[part.kind, 1], 0))
            distance_m, normal = query.distance_m, vec(query.normal)
        if distance_m - met_m < found[0]:
            found = (distance_m - met_m, rotate(quat(part.rotation), normal), index, met_m)
    return found


@kernel
def _box(point_m: Vector, half_m: Vector) -> tuple[float, Vector]:
    """The distance, which is negative inside, and the way out."""
    x, y, z = minus((abs(point_m[0]), abs(point_m[1]), abs(point_m[2])), half_m)
    distance_m = max(x, y, z)
    if distance_m > 0:
        way = (max(x, 0.0), max(y, 0.0), max(z, 0.0))
        distance_m, way = length(way), direction(way)
    else:
        way = UP if z == distance_m else (1.0, 0.0, 0.0) if x == distance_m else (0.0, 1.0, 0.0)
    x, y, z = point_m
    return distance_m, (math.copysign(way[0], x), math.copysign(way[1], y), math.copysign(way[2], z))
