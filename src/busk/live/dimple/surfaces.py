"""The addresses by which any object looks, feels and sounds."""

from pathlib import Path
from typing import Any, get_args

from msgspec import structs

from busk.core.errors import BuskError
from busk.core.text import decode, read_bytes
from busk.core.units import Vector
from busk.live.dimple.body import Body
from busk.live.dimple.book import Book, one_of, within
from busk.live.dimple.files import read_height_map
from busk.live.dimple.space import Space
from busk.live.dimple.subscriptions import Pace
from busk.rigid.solids import FrictionLaw, HeightMap, ModelFile, Noise
from busk.rigid.sound.materials import MATERIALS

_WHITE = (1.0, 1.0, 1.0)
_MOST_FRICTION, _MOST_LEVEL = 100.0, 100.0
dimple, added = Book[Body](), Book[Body](origin="busk")


def shade(color: Vector) -> Vector:
    red, green, blue = (min(max(part, 0.0), 1.0) for part in color)
    return red, green, blue


def _paint(body: Body, color: Vector) -> None:
    body.change(parts=tuple(structs.replace(part, color=shade(color)) for part in body.solid.parts))


def _stiffen(body: Body, stiffness_n_per_m: float) -> None:
    body.change(stiffness_n_per_m=max(min(stiffness_n_per_m, body.space.settings.stiffness_n_per_m), 0.0))


def _friction(path: str, field: str, meaning: str) -> None:
    def write(body: Body, friction: float) -> None:
        body.cursor_frictions[field] = min(max(friction, 0.0), _MOST_FRICTION)
        body.change(**{field: body.cursor_frictions[field]})

    dimple.value(path, "f", meaning, lambda body: body.cursor_frictions[field], write, Pace.TICK)


def load_picture(space: Space, file: str) -> HeightMap:
    space.rehearse(texture=(heights := read_height_map(space.folders.allow(file))))
    return heights


def _picture(body: Body, file: str) -> None:
    body.change(texture=body.space.errands.result(load_picture, body.space, file) if file else None)
    body.image = file
    if file:
        _paint(body, _WHITE)


dimple.value(
    "/color", "fff", "Red, green and blue, from 0 to 1.", lambda b: b.solid.parts[0].color, _paint, Pace.VIEW
)
dimple.value(
    "/visible",
    "i",
    "0 hides it. It still collides, and can be touched.",
    lambda body: int(body.solid.is_visible),
    lambda body, switch: body.change(is_visible=bool(switch)),
    Pace.VIEW,
)
dimple.value(
    "/stiffness",
    "f",
    "To the cursor: the least of this, `/world/stiffness` and the device's limit.",
    lambda body: min(body.solid.stiffness_n_per_m, body.space.stage.limits.most_n_per_m),
    _stiffen,
    Pace.TICK,
)
_friction(
    "/friction/static", "static_friction", "To the cursor. It reads 1, but there is none until it is set."
)
_friction("/friction/dynamic", "dynamic_friction", "Likewise, and reads 0.5.")
dimple.value(
    "/texture/image",
    "s",
    'A picture whose brightness is felt as height. "" removes it.',
    lambda b: b.image,
    _picture,
    Pace.TICK,
)
dimple.value(
    "/texture/level",
    "f",
    "How strongly its texture is felt. 0 is smooth.",
    lambda body: body.solid.texture_level,
    lambda body, level: body.change(texture_level=min(abs(level), _MOST_LEVEL)),
    Pace.TICK,
)
dimple.value(
    "/collide",
    "f",
    "Not 0 reports its collisions.",
    lambda body: body.collide,
    lambda body, switch: setattr(body, "collide", switch),
    Pace.IDLE,
)
dimple.report("/collide", "sf", 'The other\'s name, or "cursor", and the speed between their centres.')
_ask_collide = dimple.routes["/collide/get"].pop().act


@dimple.command(
    "/collide/get", "i", "1 also switches the reports on, as in early releases, and 0 undoes that."
)
def _switch_by_get(body: Body, interval_ms: int) -> None:
    if interval_ms == 1 or (interval_ms == 0 and body.is_switched_by_get):
        body.collide = body.is_switched_by_get = interval_ms == 1
    _ask_collide(body, interval_ms)


added.value(
    "/contacts",
    "f",
    "Not 0 reports its contacts in full, as `/world/contact`.",
    lambda body: body.contacts,
    lambda body, switch: setattr(body, "contacts", switch),
)


def _choose_law(body: Body, law: str) -> None:
    body.change(friction_law=one_of(law, get_args(FrictionLaw)), **body.cursor_frictions)


added.value(
    "/friction/law",
    "s",
    f"One of {', '.join(get_args(FrictionLaw))}. Setting it makes both frictions felt.",
    lambda body: body.solid.friction_law,
    _choose_law,
)


@added.command(
    "/texture/noise",
    ["ii", "iif", "iifi"],
    "A generated texture: 2 or 3 dimensions, a seed, the size of a grain (0.01), and octaves (2).",
)
def _noise(body: Body, n_dimensions: int, seed: int, grain_m: float = 0.01, n_octaves: int = 2) -> None:
    within(n_dimensions, 2, 3), within(seed, 0, 1e9), within(n_octaves, 1, 6)
    noise = Noise(
        n_dimensions=2 if n_dimensions == 2 else 3,
        seed=seed,
        grain_m=within(grain_m, 1e-5, 10),
        n_octaves=n_octaves,
    )
    body.change(texture=noise)
    body.image = ""


added.value(
    "/texture/report",
    "s",
    "What is sent of the cursor's micro-collisions with its texture: none, impulses or statistics.",
    lambda body: body.solid.reports,
    lambda body, reports: body.change(reports=one_of(reports, ("none", "impulses", "statistics"))),
)
added.report(
    "/texture/impulse", "fffff", "One grain: its force over a millisecond, the speed, and the place."
)
added.report(
    "/texture/statistics",
    "fff",
    "Over each 20 ms: grains a second, the root mean square of the texture's force, and the speed.",
)


def warm_material(space: Space, material: str) -> None:
    space.rehearse(material=material)


def load_model(space: Space, file: str, dialect: str = "") -> tuple[ModelFile, Path]:
    from busk.compose import library

    path = library.look_up(file, Path()) if file.isidentifier() else None
    path = path if path and path.parent == library.BUNDLED else space.folders.allow(path or file)
    model = ModelFile(name=path.name, text=decode(read_bytes(path, limit_mb=64)))
    if dialect:
        model = structs.replace(model, dialect=one_of(dialect, ("migen", "mims")))
    space.rehearse(model=model)
    return model, path


def _voice(body: Body, **fields: Any) -> None:
    """If the stage refuses the new sound, the old one stays."""
    body.space.place()
    earlier = body.solid
    body.change(**fields)
    try:
        body.space.insist(body.settled())
    except BuskError:
        body.solid = earlier
        raise


def _set_material(body: Body, material: str) -> None:
    _voice(body, material=material, model=None)
    body.model = ""
    body.space.watcher.forget(body)


@added.command("/model", "ss", "An `.mdl` file that does not show its dialect, then migen or mims.")
def _set_model(body: Body, file: str, *dialect: str) -> None:
    if not file:
        _set_material(body, "")
        return
    model, path = body.space.errands.result(load_model, body.space, file, *dialect)
    _voice(body, material="", model=model)
    body.model = file
    body.space.watcher.watch(body, [path], (f"{body.address}/model", (file, *dialect)))


added.value(
    "/material",
    "s",
    f'It rings, scrapes and rolls as one of {", ".join(MATERIALS)}. "" silences it.',
    lambda body: body.solid.material,
    _set_material,
)
added.value(
    "/model",
    "s",
    "It sounds by a `.model` or `.mdl` file, which is reloaded on saving.",
    lambda b: b.model,
    _set_model,
)

BOOK = dimple | added
