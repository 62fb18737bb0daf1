"""What is sent unasked: collisions, contacts and textures."""

import math

from busk.core.errors import BuskError
from busk.core.kernels.bus import BLOW, GRAIN, TOUCH
from busk.core.units import Array
from busk.live.dimple.body import Body
from busk.live.dimple.space import Space

_CONTACT = "/world/contact", "ssffffff"


def report_collisions(space: Space) -> None:
    """After a step. As in DIMPLE, the objects' reports come before the world's."""
    world, settings = space.world, space.settings
    for slots in world.contacts.new:
        a, b = space.slots[slots[0]], space.slots[slots[1]]
        if settings.collide or a.collide or b.collide:
            speed_m_s = math.dist(world.before[a.slot, 0].tolist(), world.before[b.slot, 0].tolist())
            for body, other in ((a, b), (b, a)):
                if body.collide:
                    space.send(f"{body.address}/collide", "sf", (other.name, speed_m_s))
            if settings.collide:
                space.send("/world/collide", "ssf", (a.name, b.name, speed_m_s))
        if (settings.contacts or a.contacts or b.contacts) and (
            c := world.contacts.measure(slots, world.before)
        ):
            speed_m_s, angle_rad = (
                math.hypot(c.closing_m_s, c.sliding_m_s),
                math.atan2(c.closing_m_s, c.sliding_m_s),
            )
            space.send(
                *_CONTACT, (a.name, b.name, *c.place_m, speed_m_s, angle_rad, c.impulse_n_s / world.step_s)
            )


def report_crowding(space: Space) -> None:
    """Once, as it begins."""
    was_crowded, space.is_crowded = space.is_crowded, bool(space.world.ghosts)
    if space.is_crowded and not was_crowded:
        why = f"{len(space.world.ghosts):,} objects lie inside too many others, and touch nothing for now."
        space.complaints.reject("/world", BuskError(f"{why} Give each a place of its own."), "crowds")


def report_event(space: Space, event: Array) -> None:
    """One of the loop's. Its object may have gone since."""
    if event["kind"] == BLOW:
        name, part = space.stage.instruments.describe(event)
        if space.settings.contacts or (name in space.instruments and space.instruments[name].contacts):
            space.send(*_CONTACT, (name, part, *_measures(event)))
    elif body := space.slots.get(int(event["thing"])):
        speed_m_s, force_n = event["speed_m_s"], event["force_n"]
        if event["kind"] == TOUCH:
            _report_touch(space, body, event)
        elif event["kind"] == GRAIN:
            space.send(f"{body.address}/texture/impulse", "fffff", (force_n, speed_m_s, *event["place_m"]))
        else:
            space.send(f"{body.address}/texture/statistics", "fff", (event["rate_hz"], force_n, speed_m_s))


def _report_touch(space: Space, body: Body, event: Array) -> None:
    if space.grab.slot >= 0:  # it was the held object that landed, and the rigid bodies report that
        return
    if body.collide:
        space.send(f"{body.address}/collide", "sf", ("cursor", event["speed_m_s"]))
    if space.settings.cursor_collide:
        space.send("/world/cursor/collide", "sf", (body.name, event["speed_m_s"]))
    if space.settings.contacts or body.contacts:
        space.send(*_CONTACT, (body.name, "cursor", *_measures(event)))


def _measures(event: Array) -> tuple[float, ...]:
    return *event["place_m"].tolist(), *(float(event[name]) for name in ("speed_m_s", "angle_rad", "force_n"))
