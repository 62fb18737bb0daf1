"""The addresses of the cursor, the device and its workspace."""

from collections.abc import Callable
from typing import Any

from msgspec import structs

from busk.core.errors import BuskError
from busk.core.units import TICK_RATE_HZ, Vector
from busk.engine.live.edits import Push
from busk.engine.live.kernels.records import JOURNAL_TICKS
from busk.live.devices.workspace import Workspace
from busk.live.dimple.book import Book, ignore, within
from busk.live.dimple.space import Space, place_m
from busk.live.dimple.subscriptions import Pace
from busk.live.dimple.surfaces import shade
from busk.rigid.tuples import ZERO, minus, times

WRENCH = "/world/device/force", "/world/device/torque"
_MOST_PUSH_N = 1000.0
dimple, older, added = Book[Space](), Book[Space](origin="older"), Book[Space](origin="busk")


def _journal(space: Space, field: str, n_ticks_ago: int = 0) -> Vector:
    """At the tick that is being reported, which may be a little behind the loop."""
    tick = max(space.tick - 1 - n_ticks_ago, 0)
    return tuple(space.stage.loop.works.journal[field][tick % JOURNAL_TICKS].tolist())


def _velocity_m_s(space: Space, n_ticks_ago: int = 0) -> Vector:
    now_m, before_m = (_journal(space, "position_m", n_ticks_ago + n) for n in (0, 1))
    return times(minus(now_m, before_m), TICK_RATE_HZ)


def _acceleration_m_s2(space: Space) -> Vector:
    return times(minus(_velocity_m_s(space), _velocity_m_s(space, 1)), TICK_RATE_HZ)


def _push(space: Space, force_n: Vector) -> None:
    for part_n in force_n:
        within(part_n, -_MOST_PUSH_N, _MOST_PUSH_N)
    space.edit(Push(force_n=force_n))


def _cursor(
    book: Book[Space], path: str, types: str, field: str, meaning: str, check: Callable[[Any], Any]
) -> None:
    def write(space: Space, value: Any) -> None:
        space.cursor = structs.replace(space.cursor, **{field: check(value)})
        space.edit(space.cursor)

    book.value(
        f"/world/cursor{path}", types, meaning, lambda space: getattr(space.cursor, field), write, Pace.TICK
    )


dimple.value(
    "/world/cursor/position",
    "fff",
    "Of the hand. Setting it does nothing.",
    lambda s: _journal(s, "position_m"),
    ignore,
    Pace.TICK,
)
dimple.value("/world/cursor/velocity", "fff", "Likewise.", _velocity_m_s, ignore, Pace.TICK)
dimple.value("/world/cursor/acceleration", "fff", "Likewise.", _acceleration_m_s2, ignore, Pace.TICK)
dimple.value(
    "/world/cursor/force",
    "fff",
    "Reads the whole force on the hand. Setting it adds one that lasts 20 ms.",
    lambda space: _journal(space, "force_n"),
    _push,
    Pace.TICK,
)
_cursor(
    dimple,
    "/radius",
    "f",
    "radius_m",
    "It starts at 0.01.",
    lambda radius_m: within(max(radius_m, 1e-4), 1e-4, 10),
)
_cursor(
    dimple,
    "/mass",
    "f",
    "mass_kg",
    "Above 0, a mass trails it on a spring.",
    lambda kg: within(max(kg, 0.0), 0, 1e4),
)
_cursor(dimple, "/color", "fff", "color", "As an object's.", shade)
_cursor(dimple, "/visible", "i", "is_visible", "As an object's.", bool)
dimple.value(
    "/world/cursor/collide",
    "f",
    "Not 0 reports what it touches.",
    lambda space: space.settings.cursor_collide,
    lambda space, switch: setattr(space.settings, "cursor_collide", switch),
    Pace.IDLE,
)
dimple.report("/world/cursor/collide", "sf", "The object's name, and the speed.")
added.value(
    "/world/cursor/torque",
    "fff",
    "On the hand.",
    lambda space: _journal(space, "torque_n_m"),
    None,
    Pace.TICK,
)
_cursor(
    added,
    "/vibration",
    "f",
    "vibration",
    "Scales how a touched object's ringing is felt.",
    lambda x: within(x, 0, 100),
)


_cursor(
    added,
    "/point",
    "i",
    "is_point_on_spheres",
    "0 lets its radius count against spheres too, unlike DIMPLE's.",
    bool,
)


@added.command("/world/cursor/audio", "f+", "A block of sound, from -1 to 1, to be felt.")
def _shake(space: Space, *samples: float) -> None:
    space.shaker.feed(samples, space.settings.audio_rate_hz)


added.value(
    "/world/cursor/audio/rate",
    "f",
    "Its samples a second. It starts at 48000.",
    lambda space: space.settings.audio_rate_hz,
    lambda space, rate_hz: setattr(space.settings, "audio_rate_hz", within(rate_hz, 10, 384_000)),
)
_cursor(
    added,
    "/audio/gain",
    "f",
    "shake_n",
    "The force of that sound at full scale. It starts at 1.",
    lambda n: within(n, 0, 100),
)


def _check_moved(space: Space, has_moved: bool) -> None:
    if space.rig.is_hardware:
        raise BuskError(f"the hand belongs to the device {space.rig.name}. Start busk with --device osc.")
    if not has_moved:
        raise BuskError("this is no pose. Send a place within 10,000 of the origin, and a unit quaternion.")


@added.command(
    "/world/device/position",
    ["fff", "fffi"],
    "Moves the hand, through the workspace. Then buttons, a bit each.",
)
def _move(space: Space, x: float, y: float, z: float, buttons: int = 0) -> None:
    _check_moved(space, space.rig.move(place_m((x, y, z)), buttons=buttons))


@added.command(
    "/world/device/pose", ["fffffff", "fffffffi"], "A position, a quaternion (x, y, z, w), and buttons."
)
def _pose(space: Space, *numbers: float) -> None:
    _check_moved(space, space.rig.move(place_m(numbers[:3]), numbers[3:7], int(sum(numbers[7:]))))


@added.command("/world/device/pointer", "fffi", "A place in the scene and buttons, smoothed as for a mouse.")
def _point(space: Space, x: float, y: float, z: float, buttons: int) -> None:
    if not space.rig.is_hardware:  # the view sends these whatever the device
        _check_moved(space, space.rig.point((x, y, z), buttons))


@added.command("/world/device/leave", "", "Takes the hand out of the scene until it next moves.")
def _leave(space: Space) -> None:
    space.rig.leave()


def _enable(space: Space, switch: int) -> None:
    if switch and not space.settings.may_force:
        raise BuskError("busk was started with --noforce. Start it without, to drive the motors.")
    space.rig.enable_force(bool(switch))


added.value(
    "/world/device/enable",
    "i",
    "Not 0 switches the force on. It starts off.",
    lambda s: int(s.rig.has_force),
    _enable,
)
older.command("/haptics/enable", "i", "As `/world/device/enable`.")(_enable)
added.value(
    WRENCH[0],
    "fff",
    "For a device over OSC: ramped, clamped, and zero if its poses stop.",
    lambda s: s.rig.force(s.now_s)[0],
    None,
    Pace.TICK,
)
added.value(WRENCH[1], "fff", "Likewise.", lambda space: space.rig.force(space.now_s)[1], None, Pace.TICK)


def release_device(space: Space) -> None:
    """A device over OSC must not be left pushing."""
    for address in WRENCH:
        if space.subscriptions.has(space, address):
            space.send(address, "fff", ZERO)


def _workspace(change: Callable[..., None]) -> Callable[..., None]:
    def act(space: Space, *arguments: object) -> None:
        change(space.rig.workspace, *arguments)
        space.edit(space.rig.limits)

    return act


for _book, _at in ((dimple, "/world/workspace"), (older, "/workspace")):
    _book.command(f"{_at}/learn", "", "Stretches the device's travel, as it is seen, to -1 ... 1.")(
        _workspace(Workspace.learn)
    )
    _book.command(f"{_at}/freeze", "", "Stops learning.")(_workspace(Workspace.freeze))
    _book.command(f"{_at}/standard", "", "A metre at the hand is a metre in the scene.")(
        _workspace(Workspace.standard)
    )
    _book.value(
        f"{_at}/size",
        "fff",
        "Of that travel.",
        lambda s: s.rig.workspace.size_m,
        _workspace(Workspace.resize),
        Pace.TICK,
    )
    _book.value(
        f"{_at}/center",
        "fff",
        "Its middle.",
        lambda s: s.rig.workspace.center_m,
        _workspace(Workspace.recenter),
        Pace.TICK,
    )
older.command("/world/reset_workspace", "", "As `/world/workspace/learn`.")(_workspace(Workspace.learn))

BOOK = dimple | added | older
