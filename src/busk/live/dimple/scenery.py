"""The addresses of the world as a whole, and of its camera."""

from collections.abc import Callable

from msgspec import structs

from busk.core.units import Vector
from busk.live.dimple import holding
from busk.live.dimple.book import Book, ignore, within
from busk.live.dimple.space import Space, place_m
from busk.live.dimple.subscriptions import Pace

_MOST_GRAVITY_M_S2 = 1e4
dimple, older, added = Book[Space](), Book[Space](origin="older"), Book[Space](origin="busk")


@dimple.command(
    "/world/clear", "", "Removes all but the instrument named on the command line, and keeps the settings."
)
def _clear(space: Space) -> None:
    holding.let_go(space)
    for body in list(space.bodies.values()):
        body.remove()
    for placed in list(space.instruments.values()):
        if not placed.is_the_user_s:
            placed.remove()


@dimple.command("/world/drop", "", "Lets go of an object, or puts a tool down.")
def _drop(space: Space) -> None:
    holding.let_go(space)
    holding.put_down(space)


def _pull(space: Space, gravity_m_s2: Vector) -> None:
    for part in gravity_m_s2:
        within(part, -_MOST_GRAVITY_M_S2, _MOST_GRAVITY_M_S2)
    space.settings.gravity_m_s2 = gravity_m_s2
    space.world.engine.set_gravity(gravity_m_s2)


def _setting(
    book: Book[Space], path: str, field: str, meaning: str, then: Callable[[Space], None] = ignore
) -> None:
    def write(space: Space, value: float) -> None:
        setattr(space.settings, field, value)
        then(space)

    book.value(path, "f", meaning, lambda space: getattr(space.settings, field), write, Pace.IDLE)


def _camera(path: str, field: str, meaning: str) -> None:
    def write(space: Space, value: Vector) -> None:
        space.look = structs.replace(space.look, **{field: place_m(value)})
        space.edit(space.look)

    dimple.value(
        f"/world/camera{path}", "fff", meaning, lambda space: getattr(space.look, field), write, Pace.VIEW
    )


dimple.value(
    "/world/gravity", "fff", "It starts at 0 0 0.", lambda s: s.settings.gravity_m_s2, _pull, Pace.IDLE
)
_setting(dimple, "/world/collide", "collide", "Not 0 reports every collision between objects.")
dimple.report("/world/collide", "ssf", "Two names, and the speed between their centres.")
_setting(added, "/world/contacts", "contacts", "Not 0 reports every contact in full.")
added.report(
    "/world/contact",
    "ssffffff",
    "A name; then the other's, \"cursor\" or an instrument's part; "
    "then the place, the speed, the angle from the surface and the force.",
)
_setting(
    dimple,
    "/world/stiffness",
    "stiffness_n_per_m",
    "The most that objects are given from now on. It starts at 10000.",
)
_setting(
    dimple,
    "/world/grab/stiffness",
    "grab_stiffness",
    "Of the spring on a grabbed object (0.01).",
    holding.retune,
)
_setting(dimple, "/world/grab/damping", "grab_damping", "Likewise (0.001).", holding.retune)
_setting(
    dimple,
    "/world/grab/feedback",
    "grab_feedback",
    "How many times as stiff it is to the hand (1000).",
    holding.retune,
)
_camera("/position", "position_m", "It starts at 0 -1 0, and is also the listener's.")
_camera("/lookat", "at_m", "It starts at 0 0 0.")
_camera("/up", "up", "It starts at 0 0 1.")
older.command("/graphics/enable", "i", "Has no effect: the view is a page in the browser.")(ignore)


def _count(kind: str, meaning: str) -> None:
    added.value(f"/status/{kind}", "i", meaning, lambda space: space.complaints.counts[kind] % 2**31)


_count("messages", "How many have been handled.")
_count("rejected", "How many of those were refused.")
_count("malformed", "Packets that were not OSC.")
_count("dropped", "Packets for which there was no room.")
_count("skipped", "Steps left out, since the objects could not keep up with the clock.")
added.value("/status/steps", "i", "Steps taken.", lambda space: space.subscriptions.steps.count % 2**31)
added.value("/status/objects", "i", "How many there are.", lambda space: len(space.bodies))
added.report("/error", "ss", "The address of a message that was refused, and the reason with its cure.")

BOOK = dimple | added | older
