"""Which solids are near the hand, and where they are between the rigid bodies' steps.

A solid goes on at its last velocity. When a step shows that to have been wrong, the error fades over one
step, so that neither the pose nor the force ever jumps.
"""

from busk.body.kernels.records import Record
from busk.body.kernels.vectors import along, dot, minus, put, quat, vec
from busk.core.jit import kernel
from busk.core.units import TICK_S, Vector
from busk.rigid.touch.kernels.space import ZERO, into, length, set_pose, spun, times, turn_between

JUMP_M = 0.1  # a solid that is put further than this from where it was heading has not passed between
MOST_LATE_S = 0.02  # when a step is later than this, the solids wait for it
STRIDE = 0.8  # of a probe's radius


@kernel
def watch(world: Record, tick: int, hand_m: Vector, reach_m: float) -> None:
    """List the solids that may come within `reach_m` of the hand in this tick."""
    settings, proxy = world.settings, world.proxy
    if proxy.n_steps != settings.n_steps:
        proxy.n_steps, proxy.stepped_tick = settings.n_steps, tick
    horizon_s = settings.step_s + MOST_LATE_S
    proxy.n_near, proxy.travel_m, proxy.stride_m = 0, 0.0, STRIDE * world.probes[0].radius_m
    for slot in range(settings.n_slots):
        told, size_m = world.told[slot], world.solids[slot].reach_m
        away_m, velocity_m_s = minus(vec(told.position_m), hand_m), vec(told.velocity_m_s)
        range_m = reach_m + size_m + JUMP_M + horizon_s * length(velocity_m_s)
        if told.serial == 0 or (dot(away_m, away_m) > range_m * range_m and slot != settings.held):
            continue
        body = world.bodies[slot]
        travel_m = _follow(world, slot, tick, horizon_s)
        if body.seen_tick != tick - 1:
            put(body.rover_m, ZERO)
        body.seen_tick = tick
        is_near = length(into(body.after, hand_m)) < reach_m + size_m + 2 * travel_m
        body.is_ghost &= is_near
        if is_near and slot != settings.held:
            world.near[proxy.n_near] = slot
            proxy.n_near += 1
            proxy.travel_m, proxy.stride_m = max(proxy.travel_m, travel_m), min(proxy.stride_m, size_m)


@kernel
def _follow(world: Record, slot: int, tick: int, horizon_s: float) -> float:
    """Move a solid on by a tick. Returns how far its surface goes, at most."""
    told, body, solid, step_s = (
        world.told[slot],
        world.bodies[slot],
        world.solids[slot],
        world.settings.step_s,
    )
    moves = 1.0 if told.step == world.settings.n_steps and step_s > 0 else 0.0
    velocity_m_s, spin_rad_s = times(moves, vec(told.velocity_m_s)), times(moves, vec(told.spin_rad_s))
    age_s = min((tick - world.proxy.stepped_tick) * TICK_S, horizon_s)
    position_m = along(vec(told.position_m), age_s, velocity_m_s)
    rotation = spun(quat(told.rotation), times(age_s, spin_rad_s))
    last_m, last = vec(body.after.position_m), quat(body.after.rotation)
    if body.birth != solid.birth:
        body.birth, body.seen_tick, body.touched_tick, body.is_ghost = solid.birth, -2, -(2**40), False
    if body.seen_tick != tick - 1:  # it may have come from afar in one step, and through the proxy
        last_m, last, body.fade = along(position_m, -step_s, velocity_m_s), rotation, 0.0
    elif body.serial != told.serial * (1 - 2 * moves):
        error_m = minus(along(last_m, TICK_S, vec(body.velocity_m_s)), position_m)
        put(body.error_m, error_m)
        put(body.error_rad, turn_between(rotation, spun(last, times(TICK_S, vec(body.spin_rad_s)))))
        body.fade = 1.0
        if length(error_m) > JUMP_M + horizon_s * (length(velocity_m_s) + length(vec(body.velocity_m_s))):
            last_m, last, body.fade = position_m, rotation, 0.0
    body.serial = told.serial * (1 - 2 * moves)  # coming to rest is news too
    body.fade = max(body.fade - TICK_S / max(step_s, TICK_S), 0.0)
    position_m = along(position_m, body.fade, vec(body.error_m))
    rotation = spun(rotation, times(body.fade, vec(body.error_rad)))
    set_pose(body.before, last_m, last)
    set_pose(body.now, position_m, rotation)
    set_pose(body.after, position_m, rotation)
    put(body.velocity_m_s, velocity_m_s)
    put(body.spin_rad_s, spin_rad_s)
    return float(length(minus(position_m, last_m)) + solid.reach_m * length(turn_between(last, rotation)))


@kernel
def pose_between(world: Record, share: float) -> None:
    """Put the near solids and the tool where they are at this share of the tick."""
    proxy = world.proxy
    for n in range(proxy.n_near):
        body = world.bodies[world.near[n]]
        start_m, start = vec(body.before.position_m), quat(body.before.rotation)
        set_pose(
            body.now,
            along(start_m, share, minus(vec(body.after.position_m), start_m)),
            spun(start, times(share, turn_between(start, quat(body.after.rotation)))),
        )
    start = quat(proxy.rotation_before)
    put(proxy.rotation, spun(start, times(share, turn_between(start, quat(proxy.rotation_after)))))
