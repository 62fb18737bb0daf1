"""The god-object of Zilles and Salisbury 1995: a proxy that gets as close to the hand as the surfaces let it.

It moves in strides that are shorter than its gap plus its radius, and so do the surfaces. Its centre can
therefore never cross one, however thin: a hand that is too quick for it only leaves it behind.
"""

from busk.body.kernels.records import Record
from busk.body.kernels.vectors import along, dot, minus, put, vec
from busk.core.jit import kernel
from busk.core.units import Vector
from busk.rigid.touch.kernels.nearest import sound_out
from busk.rigid.touch.kernels.records import MOST_PLANES
from busk.rigid.touch.kernels.space import across, length, times
from busk.rigid.touch.kernels.watch import pose_between

MOST_STRIDES = 64
MOST_WORK = 12_000  # tests of parts, boxes and triangles, after which the proxy goes on in the next tick
OVERLAP_M = 1e-7  # less than this is none
NUDGE_M = 5e-5  # a first try that is this short finds the surfaces that are touching already
SETTLED = 1e-3  # of the depth
PARALLEL = 1e-8  # the square of the sine between two planes


@kernel
def glide(world: Record, goal_m: Vector) -> None:
    proxy, world.query.work = world.proxy, 0
    share, room_m = 0.0 if proxy.travel_m > 0 else 1.0, proxy.stride_m
    for _ in range(MOST_STRIDES):
        if share < 1:
            share = min(share + max(room_m / 2 / proxy.travel_m, 1 / (MOST_STRIDES - 4)), 1.0)
            share = 1.0 if world.query.work > 2 * MOST_WORK else share  # better than to miss the tick
            pose_between(world, share)
        start_m = vec(proxy.position_m)
        room_m = _stride(world, goal_m, (1 - share) * 2 * proxy.travel_m)
        left_m = length(minus(goal_m, vec(proxy.position_m)))
        is_settled = length(minus(vec(proxy.position_m), start_m)) < OVERLAP_M + SETTLED * left_m
        if share == 1 and (is_settled or left_m < OVERLAP_M or world.query.work > MOST_WORK):
            break
    _share_depth(world, goal_m)


@kernel
def _stride(world: Record, goal_m: Vector, ahead_m: float) -> float:
    """Try a move, add the plane of whatever it overlaps, and try again. Returns the room at its end."""
    proxy, planes = world.proxy, world.planes
    at_m = vec(proxy.position_m)
    within_m = length(minus(goal_m, at_m)) + NUDGE_M
    gap_m = sound_out(world, at_m, within_m, planes[0])
    proxy.n_planes = 1 if gap_m < within_m else 0
    room_m = max(gap_m, 0.0) + proxy.stride_m
    most_m = min(NUDGE_M, room_m) if gap_m < NUDGE_M else room_m
    while proxy.n_planes <= MOST_PLANES:
        to_m = _closest(world, goal_m)
        way_m = length(minus(to_m, at_m))
        if way_m > most_m:
            to_m = _closest(world, along(at_m, most_m / way_m, minus(to_m, at_m)))
        if length(minus(to_m, at_m)) > 1.1 * room_m + 4 * max(-gap_m, 0.0):
            break  # two planes that nearly face each other meet far away
        end_gap_m = sound_out(world, to_m, ahead_m + NUDGE_M, planes[proxy.n_planes])
        is_last = proxy.n_planes == MOST_PLANES or world.query.work > MOST_WORK
        if end_gap_m < (-proxy.stride_m / 4 if is_last else -OVERLAP_M):
            proxy.n_planes += 1
        elif most_m < min(room_m, way_m) and not is_last:
            most_m = room_m
        else:
            put(proxy.position_m, to_m)
            return float(max(end_gap_m, 0.0) + proxy.stride_m)
    proxy.n_planes = min(proxy.n_planes, MOST_PLANES)
    if gap_m < -proxy.stride_m / 4:
        _give_way(world)
    return float(proxy.stride_m)


@kernel
def _give_way(world: Record) -> None:
    """The proxy is being crushed. One solid passes through it: a free one if there is any."""
    slot = world.planes[0].slot
    for n in range(world.proxy.n_planes):
        if world.solids[slot].is_fixed and not world.solids[world.planes[n].slot].is_fixed:
            slot = world.planes[n].slot
    world.bodies[slot].is_ghost, world.proxy.n_planes = True, 0


@kernel
def _closest(world: Record, goal_m: Vector) -> Vector:
    """The closest point outside all the planes, by Seidel's method: on a plane, a line or a corner."""
    planes, at_m = world.planes, goal_m
    for i in range(world.proxy.n_planes):
        first = vec(planes[i].normal)
        if _depth_m(planes[i], at_m) <= 0:
            continue
        at_m = on_plane_m = along(goal_m, _depth_m(planes[i], goal_m), first)
        for j in range(i):
            second = across(vec(planes[j].normal), first)
            if _depth_m(planes[j], at_m) <= 0 or dot(second, second) < PARALLEL:
                continue
            at_m = along(on_plane_m, _depth_m(planes[j], on_plane_m) / dot(second, second), second)
            for k in range(j):
                third = across(across(vec(planes[k].normal), first), times(1 / length(second), second))
                if _depth_m(planes[k], at_m) > 0 and dot(third, third) >= PARALLEL:
                    at_m = along(at_m, _depth_m(planes[k], at_m) / dot(third, third), third)
    return at_m


@kernel
def _depth_m(plane: Record, point_m: Vector) -> float:
    return float(plane.offset_m - dot(vec(plane.normal), point_m))


@kernel
def _share_depth(world: Record, goal_m: Vector) -> None:
    """Write the way from the goal to the proxy as a sum of the normals that it rests on, none pulling."""
    planes, at_m = world.planes, vec(world.proxy.position_m)
    left_m = minus(at_m, goal_m)
    for n in range(world.proxy.n_planes):
        planes[n].depth_m = 0.0
    for _ in range(1 if world.proxy.n_planes < 2 else 40):
        for n in range(world.proxy.n_planes):
            if _depth_m(planes[n], at_m) > -NUDGE_M:
                more_m = max(dot(left_m, vec(planes[n].normal)), -planes[n].depth_m)
                planes[n].depth_m += more_m
                left_m = along(left_m, -more_m, vec(planes[n].normal))
