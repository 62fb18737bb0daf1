"""Friction as a cone round the proxy (Zilles 1995): it stays where it is until the hand has left the cone."""

import math

from busk.body.kernels.records import Record
from busk.body.kernels.vectors import along, dot, minus, quat, rotate, unrotate, vec
from busk.core.jit import kernel
from busk.core.units import TICK_S, Vector
from busk.rigid.touch.kernels.records import BOW, STRIBECK, VISCOUS
from busk.rigid.touch.kernels.space import ZERO, across, direction, into, length, out_of, times, velocity_at

VISCOUS_M_S = 0.1  # at which the viscous law has its dynamic coefficient; a choice
STRIBECK_M_S, STRIBECK_RISE_S_PER_M = 0.02, 0.5  # estimates, for a greased surface
BOW_M_S = 0.1  # rosin has lost half of its extra grip; an estimate, in the usual hyperbola


@kernel
def stuck_m(world: Record) -> Vector:
    """Where the proxy would now be if nothing had slipped since the last tick."""
    proxy, touch = world.proxy, world.touching[0]
    if (
        not proxy.n_touching
        or world.bodies[touch.slot].seen_tick != world.bodies[touch.slot].touched_tick + 1
    ):
        return vec(proxy.position_m)
    body, arm_m = world.bodies[touch.slot], minus(vec(touch.place_m), vec(proxy.position_m))
    arm_m = rotate(quat(proxy.rotation_after), unrotate(quat(proxy.rotation_before), arm_m))
    return minus(out_of(body.after, into(body.before, vec(touch.place_m))), arm_m)


@kernel
def drag_m(world: Record, hand: Record, anchor_m: Vector) -> Vector:
    """How far friction holds the proxy back, along the surface."""
    proxy, touch, pressed_m = world.proxy, world.touching[0], ZERO
    if not proxy.n_touching:
        proxy.is_sliding = False
        return ZERO
    for n in range(proxy.n_touching):
        pressed_m = along(pressed_m, world.touching[n].depth_m, vec(world.touching[n].normal))
    normal, stretch_m = direction(pressed_m), minus(anchor_m, vec(hand.position_m))
    depth_m, stretch_m = max(dot(stretch_m, normal), 0.0), across(stretch_m, normal)
    passing_m_s = minus(vec(hand.velocity_m_s), velocity_at(world.bodies[touch.slot], vec(touch.place_m)))
    solid = world.solids[touch.slot]
    if proxy.tool and world.solids[proxy.tool - 1].static_friction > solid.static_friction:
        solid = world.solids[proxy.tool - 1]
    most_m = depth_m * (
        _coefficient(solid, proxy.is_sliding, length(across(passing_m_s, normal))) + proxy.ploughing
    )
    if solid.law == VISCOUS:  # implicit in the slip, which is the stretch that is given up
        thickness = solid.dynamic_friction * depth_m / (VISCOUS_M_S * TICK_S)
        most_m += max(length(stretch_m) - most_m, 0.0) * thickness / (1 + thickness)
    proxy.is_sliding = length(stretch_m) > most_m
    return times(most_m / length(stretch_m), stretch_m) if proxy.is_sliding else stretch_m


@kernel
def _coefficient(solid: Record, is_sliding: bool, speed_m_s: float) -> float:
    dynamic: float = solid.dynamic_friction
    extra: float = max(solid.static_friction - dynamic, 0.0)
    if solid.law == VISCOUS:
        return 0.0
    if solid.law == STRIBECK:
        return dynamic * (1 + STRIBECK_RISE_S_PER_M * speed_m_s) + extra * math.exp(-speed_m_s / STRIBECK_M_S)
    if solid.law == BOW:
        return dynamic + extra * BOW_M_S / (BOW_M_S + speed_m_s)
    return dynamic if is_sliding else dynamic + extra
