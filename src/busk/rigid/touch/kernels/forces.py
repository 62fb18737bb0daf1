"""From where the proxy has come to rest, to the force on the hand, the pushes on solids, and reports."""

import math

from busk.body.kernels.records import Record
from busk.body.kernels.vectors import along, clip, cross, dot, minus, put, vec
from busk.core.jit import kernel
from busk.core.kernels.bus import TOUCH, Bus, post
from busk.core.units import TICK_S, Vector
from busk.rigid.touch.kernels.nearest import bearing
from busk.rigid.touch.kernels.pushes import push, shares
from busk.rigid.touch.kernels.records import MOST_PLANES
from busk.rigid.touch.kernels.space import TINY, ZERO, across, direction, length, times, velocity_at

# A force that is held for a tick comes late, and so feeds a bounce (Colgate and Brown 1994, from memory).
# Damping of k LEAD_S takes back more than that, also when the device's own link adds another tick.
LEAD_S = 0.003
RATE_SHARE = 0.6  # of each new difference, since a device's positions are steps of its encoders
APART_TICKS = 4  # a shorter parting is not followed by a new landing
PEAK_TICKS = 6  # for which a landing's report waits for its force


@kernel
def feel(hand: Record, force_n: Vector, place_m: Vector, at_m: Vector) -> None:
    """Add a force at `place_m` on something that the hand holds `at_m`."""
    put(hand.force_n, along(vec(hand.force_n), 1.0, force_n))
    put(hand.torque_n_m, along(vec(hand.torque_n_m), 1.0, cross(minus(place_m, at_m), force_n)))


@kernel
def gather(world: Record) -> None:
    """Merge the planes that bear a load into one touch for each solid, the deepest first."""
    proxy, planes = world.proxy, world.planes
    proxy.n_touching = 0
    while True:
        deepest = 0
        for n in range(proxy.n_planes):
            deepest = n if planes[n].depth_m > planes[deepest].depth_m else deepest
        if not proxy.n_planes or planes[deepest].depth_m <= 0:
            return
        touch, pressed_m, arm_m, weight = world.touching[proxy.n_touching], ZERO, ZERO, 0.0
        touch.slot, touch.part = planes[deepest].slot, planes[deepest].part
        for n in range(proxy.n_planes):
            if planes[n].slot == touch.slot:
                pressed_m = along(pressed_m, planes[n].depth_m, vec(planes[n].normal))
                arm_m, weight = (
                    along(arm_m, planes[n].depth_m, vec(planes[n].arm_m)),
                    weight + planes[n].depth_m,
                )
                planes[n].depth_m = 0.0
        touch.depth_m = length(pressed_m)
        put(touch.normal, direction(pressed_m))
        put(
            touch.place_m,
            along(vec(proxy.position_m), 1.0, _spread(world, touch.slot, times(1 / weight, arm_m))),
        )
        proxy.n_touching += 1


@kernel
def _spread(world: Record, slot: int, arm_m: Vector) -> Vector:
    """A tool that lies flat bears on its middle, and not on whichever corner is lowest by a hair."""
    total_m, weight = times(0.01, arm_m), 0.01
    for probe in range(world.settings.n_probes if world.proxy.tool else 0):
        feeler = world.feelers[probe]
        share = bearing(feeler, slot)
        total_m, weight = along(total_m, share, vec(feeler.arm_m)), weight + share
    return times(1 / weight, total_m)


@kernel
def press(world: Record, hand: Record, tick: int, anchor_m: Vector) -> None:
    proxy, total_m = world.proxy, TINY
    at_m = vec(proxy.position_m)
    drag_m = minus(at_m, vec(hand.position_m)) if proxy.n_touching else ZERO
    for n in range(proxy.n_touching):
        total_m += world.touching[n].depth_m
        drag_m = along(drag_m, -world.touching[n].depth_m, vec(world.touching[n].normal))
    rate_m_s = times(1 / TICK_S, minus(drag_m, vec(proxy.drag_m)))
    put(proxy.drag_m_s, along(vec(proxy.drag_m_s), RATE_SHARE, minus(rate_m_s, vec(proxy.drag_m_s))))
    put(proxy.drag_m, drag_m)
    for n in range(proxy.n_touching):
        touch = world.touching[n]
        body, normal, place_m = world.bodies[touch.slot], vec(touch.normal), vec(touch.place_m)
        stiffness = touch.stiffness_n_per_m = min(
            world.solids[touch.slot].stiffness_n_per_m, hand.most_n_per_m
        )
        _sink(world, hand, tick, touch)
        lead_s = min(LEAD_S, hand.most_n_s_per_m / (stiffness + TINY))
        depth_m = clip(touch.depth_m + lead_s * body.depth_m_s, 0.0, 4 * touch.depth_m)
        stretch_m = times(touch.depth_m / total_m, along(drag_m, lead_s, vec(proxy.drag_m_s)))
        force_n = times(stiffness, along(stretch_m, depth_m, normal))
        felt, given = shares(world, tick, touch)
        touch.load_n, touch.passed = felt * stiffness * touch.depth_m, given / (felt + TINY)
        is_landing = body.landed_tick == tick
        touch.slip_m_s = 0.0 if is_landing else length(across(minus(at_m, anchor_m), normal)) / TICK_S
        feel(hand, times(felt, force_n), place_m if proxy.tool else at_m, at_m)
        push(world, touch.slot, times(-given, force_n), place_m)


@kernel
def _sink(world: Record, hand: Record, tick: int, touch: Record) -> None:
    """Follow how fast the depth changes, and notice a landing."""
    body, place_m = world.bodies[touch.slot], vec(touch.place_m)
    surface_m_s, touch.blow_m_s = velocity_at(body, place_m), 0.0
    tip_m_s = vec(hand.velocity_m_s)
    if world.proxy.tool:
        tip_m_s = along(
            tip_m_s, 1.0, cross(vec(hand.spin_rad_s), minus(place_m, vec(world.proxy.position_m)))
        )
    closing_m_s = max(dot(minus(surface_m_s, tip_m_s), vec(touch.normal)), 0.0)
    if body.touched_tick < tick - 1:
        body.depth_m, body.depth_m_s = touch.depth_m - closing_m_s * TICK_S, closing_m_s
    if body.touched_tick < tick - APART_TICKS:
        if length(surface_m_s) > 1e-3 or body.touched_tick < tick - 500:
            body.backing = 0.0
        body.landed_tick, body.wound_n, touch.blow_m_s = tick, 0.0, closing_m_s
        for landing in world.landings:
            if not landing.ticks_left:
                landing.slot, landing.ticks_left, landing.force_n = touch.slot, PEAK_TICKS, 0.0
                landing.speed_m_s = length(minus(tip_m_s, surface_m_s))
                landing.angle_rad = math.asin(min(closing_m_s / (landing.speed_m_s + TINY), 1.0))
                put(landing.place_m, place_m)
                break
    body.depth_m_s += RATE_SHARE * ((touch.depth_m - body.depth_m) / TICK_S - body.depth_m_s)
    body.depth_m, body.touched_tick = touch.depth_m, tick


@kernel
def report_landings(world: Record, bus: Bus, tick: int) -> None:
    for index in range(MOST_PLANES):
        landing = world.landings[index]
        if not landing.ticks_left:
            continue
        for n in range(world.proxy.n_touching):
            if world.touching[n].slot == landing.slot:
                landing.force_n = max(landing.force_n, world.touching[n].load_n)
        landing.ticks_left -= 1
        if not landing.ticks_left:
            measures = (landing.speed_m_s, landing.angle_rad, landing.force_n, 0.0)
            post(bus, tick + 1 - PEAK_TICKS, TOUCH, landing.slot, 0, vec(landing.place_m), measures)
