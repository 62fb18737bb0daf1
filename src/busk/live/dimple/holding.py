"""What the hand has hold of: one object, or one instrument's tool."""

from busk.engine.live.edits import Grab, Hold
from busk.live.dimple.body import Body
from busk.live.dimple.space import Space


def take(body: Body, *, is_firm: bool) -> None:
    space = body.space
    put_down(space)
    body.unpark()
    space.place()  # the loop must know the object before it can hold it
    _set(space, Grab(slot=body.slot, dimple=None if is_firm else _law(space)))


def retune(space: Space) -> None:
    if space.grab.dimple:
        _set(space, Grab(slot=space.grab.slot, dimple=_law(space)))


def let_go(space: Space) -> None:
    if space.grab.slot >= 0:
        _set(space, Grab(slot=-1))


def put_down(space: Space) -> None:
    if space.stage.instruments.held:
        space.insist(Hold(name=""))


def _law(space: Space) -> tuple[float, float, float]:
    settings = space.settings
    return abs(settings.grab_stiffness), abs(settings.grab_damping), abs(settings.grab_feedback)


def _set(space: Space, grab: Grab) -> None:
    old, space.grab = space.grab, grab
    for body in filter(None, map(space.slots.get, (old.slot, grab.slot))):
        body.set_surface(body.friction, body.restitution)
    space.edit(grab)
