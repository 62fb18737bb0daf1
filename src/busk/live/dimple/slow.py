"""Which messages need slow work, told from their addresses, since their objects may not exist yet."""

from collections.abc import Callable

from busk.core.errors import BuskError
from busk.engine.live.edits import Grab, SetParameter
from busk.live.dimple import instruments, shapes, surfaces
from busk.live.dimple.errands import Errand
from busk.live.dimple.space import WORLD, Space
from busk.live.osc.codec import Message
from busk.live.osc.router import convert
from busk.rigid.solids import Noise, Sheet

_OF_STRINGS: dict[tuple[str, int], Callable[..., object]] = {  # by the address's end, and how many
    ("image", 1): surfaces.load_picture,
    ("material", 1): surfaces.warm_material,
    ("model", 1): surfaces.load_model,
    ("model", 2): surfaces.load_model,
}
_MESH_WORK: dict[str, tuple[str, Callable[..., object]]] = {
    "size": ("fff", shapes.stretch_mesh),
    "scale": ("f", shapes.scale_mesh),
}


def errand_of(space: Space, message: Message) -> Errand | None:
    address, arguments = message
    start, _, end = address.rpartition("/")
    # These are the messages that may be the first to need a part of the loop.
    part = "sheet" if address == "/world/sheet/create" else end if end in ("noise", "hold") else ""
    try:
        if part:
            is_needless = part in space.warmed or start[len(WORLD) :] in space.instruments
            return None if is_needless else (warm, (space, part))
        if arguments and isinstance(arguments[0], str):
            return _of_a_file(space, address, arguments)
        if end in _MESH_WORK and (body := space.bodies.get(start[len(WORLD) :])) and body.source:
            types, work = _MESH_WORK[end]
            given = convert(types, arguments)
            return (
                (work, (space, body.source, given[0] if end == "scale" else tuple(given))) if given else None
            )
    except BuskError:  # the message will be refused in its turn
        return None
    return _of_an_instrument(space, address, arguments) if space.instruments else None


def warm(space: Space, part: str) -> None:
    if part == "hold":
        space.stage.solids.warm(Grab(slot=0))
    elif part == "sheet":
        space.rehearse(Sheet(size_m=(1.0, 1.0)))
    else:
        space.rehearse(texture=Noise(n_dimensions=2) if part == "noise" else None)
    space.warmed.add(part)


def setting_of(space: Space, address: str) -> tuple[str, str] | None:
    """The instrument and the parameter that an address names, if it does."""
    for name, placed in space.instruments.items():
        if parameter := placed.parameters.get(address.removeprefix(placed.address)):
            return name, parameter
    return None


def _of_a_file(space: Space, address: str, arguments: tuple[object, ...]) -> Errand | None:
    if work := _OF_STRINGS.get((address.rpartition("/")[2], len(arguments))):
        return (work, (space, *given)) if arguments[0] and (given := convert("s+", arguments)) else None
    if address not in ("/world/mesh/create", "/world/instrument/create"):
        return None
    if not (given := convert("ssfff", arguments) or convert("ss", arguments)):
        return None
    if address == "/world/mesh/create":
        return shapes.load_mesh, (space, given[1])
    return instruments.load_instrument, (space, instruments.order_of(*given))


def _of_an_instrument(space: Space, address: str, arguments: tuple[object, ...]) -> Errand | None:
    if address.endswith("/reload") and (
        placed := space.instruments.get(address[len(WORLD) : -len("/reload")])
    ):
        return instruments.load_instrument, (space, placed.order)
    if (
        (setting := setting_of(space, address))
        and len(arguments) == 1
        and isinstance(arguments[0], int | float)
    ):
        edit = SetParameter(name=setting[0], parameter=setting[1], value=float(arguments[0]))
        return instruments.warm_setting, (space, edit, object())
    return None
