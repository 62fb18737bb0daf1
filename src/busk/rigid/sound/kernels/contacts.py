"""From the rigid bodies' contacts and the hand's, to the drives that ring solids."""

import math

from busk.body.kernels.records import Record
from busk.body.kernels.vectors import clip, dot, minus, put, quat, unrotate, vec
from busk.core.jit import kernel
from busk.core.kernels.addresses import array_at
from busk.core.units import SAMPLE_RATE_HZ, TICK_S, Vector
from busk.physics.kernels.tables import LANES
from busk.rigid.sound.kernels.records import BLOW, HAND_RUB, MOST_DRIVES, N_POINTS, RUB
from busk.rigid.touch.kernels.records import N_CONTACTS, SMOOTH
from busk.rigid.touch.kernels.space import doubled, into, scatter, times

TIP_KG, TIP_RADIUS_M, RESTITUTION = 0.01, 0.003, 0.5  # the cursor is heard as a stylus's tip; estimates
HERTZ_TIME = 3.218  # a blow lasts this times (m² / (K² v))^(1/5)
MOST_BLOW_S = 0.02
MOST_SPREAD_S = 0.004  # the blows of one step are spread over it, or many would buzz at the steps' rate
SLIDING_POINT_M, ROLLING_POINT_M = 8e-6, 6e-5  # of the profile; a ball bridges the finer bumps. Estimates
CRAWL_M_S = 1e-3


@kernel
def read_steps(world: Record, sound: Record) -> None:
    settings = world.settings
    for n in range(max(sound.n_read, settings.n_contacts - N_CONTACTS), settings.n_contacts):
        contact = world.contacts[n % N_CONTACTS]
        a, b = 0 + contact.slots[0], 0 + contact.slots[1]
        place_m, normal, impulse_n_s = (
            doubled(contact.place_m),
            doubled(contact.normal),
            1.0 * contact.impulse_n_s,
        )
        if impulse_n_s <= 0 or not (sound.timbres[a].birth or sound.timbres[b].birth):
            continue
        if contact.closing_m_s > 0:
            delay_s = (1 + scatter(n)) / 2 * min(settings.step_s, MOST_SPREAD_S)
            drive = _meet(world, sound, _new(sound, BLOW), a, b, place_m, normal, False)
            _strike(drive, impulse_n_s, 1.0 * contact.closing_m_s, delay_s)
        elif contact.sliding_m_s + contact.rolling_m_s > CRAWL_M_S:
            drive = _meet(world, sound, _rub(sound, RUB, a, b), a, b, place_m, normal, False)
            drive.told, drive.load_n = (
                settings.n_steps - (n < settings.first_contact),
                impulse_n_s / settings.step_s,
            )
            _pass_by(drive, 1.0 * contact.sliding_m_s, 1.0 * contact.rolling_m_s)
    sound.n_read = settings.n_contacts


@kernel
def read_hand(world: Record, sound: Record, tick: int) -> None:
    tool = world.proxy.tool - 1
    for n in range(world.proxy.n_touching):
        touch = world.touching[n]
        slot, place_m, normal = touch.slot, vec(touch.place_m), vec(touch.normal)
        if not (sound.timbres[slot].birth or (tool >= 0 and sound.timbres[tool].birth)):
            continue
        drive = _meet(world, sound, _rub(sound, HAND_RUB, slot, tool), slot, tool, place_m, normal, True)
        drive.told, drive.load_n = tick, touch.load_n
        _pass_by(drive, touch.slip_m_s, 0.0)
        if touch.blow_m_s > CRAWL_M_S:
            drive = _meet(world, sound, _new(sound, BLOW), slot, tool, place_m, normal, True)
            impulse_n_s = (1 + RESTITUTION) * drive.mass_kg * touch.blow_m_s
            _strike(drive, impulse_n_s, touch.blow_m_s, (1 + scatter(tick)) / 2 * TICK_S)


@kernel
def bump_on_grains(world: Record, sound: Record, rub: Record, key: int) -> None:
    """A texture passes under a solid as a blow for each grain. The load bounds what each can take."""
    texture = world.textures[rub.ends[0].slot]
    if texture.kind == SMOOTH:
        texture = world.textures[rub.ends[1].slot]
    rub.to_grain_m -= rub.speed_m_s * TICK_S
    if texture.kind == SMOOTH or rub.to_grain_m > 0:
        return
    delay_s = max(TICK_S + rub.to_grain_m / rub.speed_m_s, 0.0)
    rub.to_grain_m = texture.grain_m * (1 + 0.6 * scatter(key))
    closing_m_s = (
        rub.speed_m_s * min(math.pi * texture.relief_m / texture.grain_m, 1.0) * (1.01 + scatter(~key))
    )
    drive = _new(sound, BLOW)
    drive.mass_kg, drive.stiffness, drive.is_hands = rub.mass_kg, rub.stiffness, False
    drive.ends[0], drive.ends[1] = rub.ends[0], rub.ends[1]
    impulse_n_s = min(rub.mass_kg * closing_m_s, rub.load_n * texture.grain_m / rub.speed_m_s)
    _strike(drive, impulse_n_s, closing_m_s, delay_s)


@kernel
def _strike(drive: Record, impulse_n_s: float, closing_m_s: float, delay_s: float) -> None:
    length_s = HERTZ_TIME * ((drive.mass_kg / drive.stiffness) ** 2 / closing_m_s) ** 0.2
    drive.impulse_n_s, drive.start = impulse_n_s, delay_s * SAMPLE_RATE_HZ
    drive.length = clip(length_s, 1e-6, MOST_BLOW_S) * SAMPLE_RATE_HZ


@kernel
def _pass_by(drive: Record, sliding_m_s: float, rolling_m_s: float) -> None:
    drive.speed_m_s = abs(sliding_m_s) + abs(rolling_m_s)
    drive.points_per_s = abs(sliding_m_s) / SLIDING_POINT_M + abs(rolling_m_s) / ROLLING_POINT_M


@kernel
def _new(sound: Record, kind: int) -> Record:
    """When all are in use, it takes the place of the latest."""
    sound.n_drives = min(sound.n_drives + 1, MOST_DRIVES)
    drive = sound.drives[sound.order[sound.n_drives - 1]]
    drive.kind, drive.eased_n, drive.load_n, drive.to_grain_m, drive.point = kind, 0.0, 0.0, 0.0, -1.0
    return drive


@kernel
def _rub(sound: Record, kind: int, a: int, b: int) -> Record:
    for n in range(sound.n_drives):
        drive = sound.drives[sound.order[n]]
        if drive.kind == kind and drive.ends[0].slot == a and drive.ends[1].slot == b:
            return drive
    return _new(sound, kind)


@kernel
def _meet(
    world: Record,
    sound: Record,
    drive: Record,
    a: int,
    b: int,
    place_m: Vector,
    normal: Vector,
    is_hands: bool,
) -> Record:
    """Work out the contact of two solids, or of `a` and the cursor. The normal is out of `a`."""
    per_kg = per_m = per_pa = rough_m2 = 0.0
    for side in range(2):
        slot, end = b if side else a, drive.ends[side]
        end.slot, end.birth = slot, sound.timbres[slot].birth if slot >= 0 else 0
        skin = sound.timbres[slot].skin if end.birth else sound.plain
        per_pa, rough_m2 = per_pa + skin.compliance_per_pa, rough_m2 + skin.roughness_m * skin.roughness_m
        if slot < 0:
            per_kg, per_m = per_kg + 1 / TIP_KG, per_m + 1 / TIP_RADIUS_M
            continue
        solid = world.solids[slot]
        per_kg, per_m = per_kg + (not solid.is_fixed) / solid.mass_kg, per_m + 1 / solid.reach_m
        if end.birth:
            own_m, outward = (
                into(world.told[slot], place_m),
                unrotate(quat(world.told[slot].rotation), normal),
            )
            if is_hands:
                pose = world.bodies[slot].after
                own_m, outward = into(pose, place_m), unrotate(quat(pose.rotation), normal)
            outward = times(1.0 - 2 * side, outward)
            find_shapes(sound, end, own_m, outward)
            if slot == world.proxy.tool - 1:
                put(sound.tool_normal, outward)
    drive.mass_kg, drive.stiffness = 1 / max(per_kg, 1e-3), 4 / 3 / (per_pa * math.sqrt(per_m))
    drive.roughness_m, drive.is_hands = math.sqrt(rough_m2), is_hands
    put(drive.normal, normal)
    return drive


@kernel
def find_shapes(sound: Record, end: Record, own_m: Vector, outward: Vector) -> None:
    """How far each mode moves the surface inwards, at a place in the solid's frame."""
    timbre = sound.timbres[end.slot]
    axes, own_m = timbre.axes, minus(own_m, vec(timbre.center_m))
    x, y, z = (
        (axes[0, 0], axes[0, 1], axes[0, 2]),
        (axes[1, 0], axes[1, 1], axes[1, 2]),
        (axes[2, 0], axes[2, 1], axes[2, 2]),
    )
    at = (
        _share(dot(x, own_m), timbre.span_m[0]),
        _share(dot(y, own_m), timbre.span_m[1]),
        _share(dot(z, own_m), timbre.span_m[2]),
    )
    end.at[0], end.at[1], facing = at[0], at[1], (dot(x, outward), dot(y, outward), dot(z, outward), 1.0)
    groups = array_at(timbre.groups, timbre.n_groups, sound.like_group)
    for index in range(timbre.n_groups):
        group = groups[index]
        for lane in range(LANES):
            shape = group.weight[lane] * facing[group.axis[lane]]
            for axis in range(3):
                row, point = group.rows[lane, axis], int(at[axis] * (N_POINTS - 1))
                low = sound.shapes[row, point]
                shape *= low + (at[axis] * (N_POINTS - 1) - point) * (sound.shapes[row, point + 1] - low)
            end.shapes[index, lane] = shape


@kernel
def _share(along_m: float, span_m: float) -> float:
    share = 0.5 + along_m / span_m
    return min(share, 0.99999) if share > 0 else 0.0  # also if it is not a number
