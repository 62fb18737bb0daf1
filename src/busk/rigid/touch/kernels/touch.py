"""One tick of touch. The cursor is a tool of one ball, so a held tool meets solids by the very same steps."""

from busk.body.kernels.records import Record
from busk.body.kernels.vectors import along, minus, put, quat, vec
from busk.core.jit import entry_kernel, kernel
from busk.core.kernels.addresses import bind
from busk.core.kernels.bus import Bus
from busk.core.units import Array
from busk.rigid.touch.kernels.forces import gather, press, report_landings
from busk.rigid.touch.kernels.friction import drag_m, stuck_m
from busk.rigid.touch.kernels.glide import glide
from busk.rigid.touch.kernels.pushes import answer_s, push
from busk.rigid.touch.kernels.records import DIMPLE, FIRM, PACKAGES
from busk.rigid.touch.kernels.space import ZERO, into, length, out_of, product, times, turn_between
from busk.rigid.touch.kernels.watch import watch


@entry_kernel(*PACKAGES)
def bind_touch(parcel: int, arguments: tuple[Bus, Array]) -> int:
    return bind(_touch, parcel, arguments)  # type: ignore[no-any-return]


@kernel
def _touch(tick: int, bus: Bus, worlds: Array) -> None:
    world, hand = worlds[0], bus.hand[0]
    settings, proxy, hand_m = world.settings, world.proxy, vec(hand.position_m)
    # Only a hand that was absent can appear behind a wall. One that jumps is merely very quick.
    has_arrived, proxy.is_present = not proxy.is_present, hand.is_present
    world.query.epoch += 2 if has_arrived or proxy.n_grabs != settings.n_grabs else 1
    if not hand.is_present or not settings.n_probes or has_arrived:
        put(proxy.position_m, hand_m)
        proxy.n_touching = 0
    size_m = world.solids[proxy.tool - 1].reach_m + length(vec(proxy.grip_m)) if proxy.tool else 0.0
    watch(
        world,
        tick,
        hand_m,
        length(minus(vec(proxy.position_m), hand_m)) + size_m + 2 * world.probes[0].radius_m,
    )
    _hold(world, hand)
    proxy.travel_m += size_m * length(turn_between(quat(proxy.rotation_before), quat(proxy.rotation_after)))
    is_awake = hand.is_present and settings.n_probes and (proxy.tool or settings.grip != FIRM)
    anchor_m, proxy.n_planes = stuck_m(world), 0
    if is_awake and proxy.n_near:
        proxy.travel_m *= not has_arrived
        glide(world, along(hand_m, 1.0, drag_m(world, hand, anchor_m)))
    else:
        put(proxy.position_m, hand_m)
    gather(world)
    press(world, hand, tick, anchor_m)
    report_landings(world, bus, tick)
    if settings.grip == DIMPLE and world.told[settings.held].serial:
        _pull_as_dimple(world, hand, tick)


@kernel
def _hold(world: Record, hand: Record) -> None:
    """Take up a tool, put one down, or turn it with the hand."""
    settings, proxy, turned = world.settings, world.proxy, quat(hand.rotation)
    if proxy.n_grabs != settings.n_grabs or (proxy.tool and not hand.is_present):
        proxy.n_grabs, proxy.tool, proxy.n_touching = settings.n_grabs, 0, 0
        put(proxy.position_m, vec(hand.position_m))
        put(proxy.grip_m, ZERO)
    if settings.held >= 0:
        world.bodies[settings.held].is_ghost = True  # or the cursor would burst out of it when it is dropped
    put(proxy.rotation_before, quat(proxy.rotation_after) if proxy.tool else (0.0, 0.0, 0.0, 1.0))
    if settings.grip == FIRM and not proxy.tool and hand.is_present and world.told[settings.held].serial:
        pose, proxy.tool = world.bodies[settings.held].after, settings.held + 1
        put(proxy.grip_m, into(pose, vec(hand.position_m)))
        put(
            proxy.grip_rotation, product((-turned[0], -turned[1], -turned[2], turned[3]), quat(pose.rotation))
        )
        put(proxy.rotation_before, quat(pose.rotation))
    rotation = product(turned, quat(proxy.grip_rotation)) if proxy.tool else (0.0, 0.0, 0.0, 1.0)
    put(proxy.rotation_after, rotation)
    put(proxy.rotation, rotation)


@kernel
def _pull_as_dimple(world: Record, hand: Record, tick: int) -> None:
    """DIMPLE's two springs, which are not equal and opposite. One that would diverge is weakened."""
    slot, (stiffness, damping, feedback) = world.settings.held, vec(world.settings.dimple)
    solid, told, pose = world.solids[slot], world.told[slot], world.bodies[slot].after
    hand_m, wait_s = vec(hand.position_m), answer_s(world, tick)
    pull_n = times(min(stiffness, solid.mass_kg / (wait_s * wait_s)), minus(hand_m, vec(told.position_m)))
    pull_n = along(pull_n, -min(damping, solid.mass_kg / wait_s), vec(world.bodies[slot].velocity_m_s))
    push(world, slot, pull_n, out_of(pose, vec(solid.center_m)))
    felt_n = times(min(stiffness * feedback, hand.most_n_per_m), minus(vec(pose.position_m), hand_m))
    felt_n = along(felt_n, -min(damping, hand.most_n_s_per_m), vec(hand.velocity_m_s))
    put(hand.force_n, along(vec(hand.force_n), 1.0, felt_n))
