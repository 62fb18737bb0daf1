"""From a scene's tables to its players, pieces and objects."""

from msgspec.structs import asdict, replace

from busk.core.errors import BuskError, suggest
from busk.core.foreign import blamed
from busk.core.text import printable
from busk.instruments import KINDS
from busk.instruments.handheld import HANDHELD, Handheld, handheld_kind
from busk.instruments.percussion import HAND_PERCUSSION, KEYBOARDS
from busk.instruments.piece import HitPoint, Piece
from busk.instruments.plugin import added_kind, added_kinds
from busk.instruments.stand_in import split_keys, stand_in_for
from busk.instruments.strings import STRUNG
from busk.scene.check import check_scene
from busk.scene.objects import THINGS, AnyThing, Avatar
from busk.scene.parameters import build, show
from busk.scene.scene import (
    AnyPlayer,
    BarPlayer,
    Listener,
    Percussionist,
    Pianist,
    Player,
    Role,
    Scene,
    ShakerPlayer,
    StringPlayer,
    Timpanist,
)
from busk.scene.tables import Tables, as_tables

_ROLES: dict[str, type[AnyPlayer]] = {  # each under the name that such a player has if the scene gives none
    "drummer": Player,
    "timpanist": Timpanist,
    "pianist": Pianist,
    "musician": StringPlayer,
    "percussionist": Percussionist,
    "mallet_player": BarPlayer,
    "shaker_player": ShakerPlayer,
}
_SEATED = {"kick", "snare", "tom", "hihat", "piano", "timpano"}  # whoever has one is no percussionist


def assemble(tables: Tables, name: str, place: str, *, is_stored: bool = False) -> Scene:
    """One that `is_stored` with its results has stand-ins for other packages' kinds, and loads no package."""
    pieces = [(key, table, f"{place}: {printable(key)}") for key, table in tables["pieces"].items()]

    def is_handheld(table: Tables) -> bool:
        """A violin or a mandolin is a musician's if the scene has one, and else follows a hand."""
        return _is_handheld(table) and not (tables["players"] and table["kind"] in STRUNG)

    first = next(iter(tables["players"]), "")
    roles = {
        key: _role([table for _, table, _ in pieces if (table.get("player") or first) == key])
        for key in tables["players"]
    }
    owners = {
        table.get("player") or first for _, table, _ in pieces if isinstance(table.get("player", ""), str)
    }
    visitors = {key: own for key, own in tables["players"].items() if own.get("wants") and key not in owners}
    scene = Scene(
        name=name,
        players={
            key: build(_ROLES[roles[key]], table, f"{place}: {printable(key)}")
            for key, table in tables["players"].items()
            if key not in visitors
        },
        visitors={
            key: _visitor(own, tables, f"{place}: {printable(key)}", is_stored)
            for key, own in visitors.items()
        },
        objects={key: _object(own, f"{place}: {printable(key)}") for key, own in tables["objects"].items()},
        avatar=build(Avatar, tables["avatar"], f"{place}: avatar"),
        pieces={key: _piece(table, at, is_stored) for key, table, at in pieces if not is_handheld(table)},
        handheld={key: _handheld(table, at) for key, table, at in pieces if is_handheld(table)},
        listener=build(Listener, tables["listener"], f"{place}: listener"),
        casting=_casting(tables["casting"], place) if "casting" in tables else None,
    )
    check_scene(scene, place)
    return scene


def usual_players(pieces: list[Tables]) -> dict[str, Tables]:
    """For a scene that names none. An instrument that can follow a hand then does."""
    return {} if any(map(_is_handheld, pieces)) else {_role(pieces): {}}


def _visitor(table: Tables, tables: Tables, place: str, is_stored: bool) -> AnyPlayer:
    """Their keys are those of whoever plays what they want."""
    wants, pieces = str(table["wants"]), tables["pieces"]
    if not (is_stored or wants in pieces or wants in KINDS or wants in added_kinds()):
        cure = suggest(wants, pieces | KINDS)
        raise BuskError(f'{place}.wants is "{printable(wants, most=40)}", which is no piece or kind. {cure}')
    return build(_ROLES[_role([pieces.get(wants, {"kind": wants})])], table, place)


def _object(table: Tables, place: str) -> AnyThing:
    values = dict(table)
    if not isinstance(kind := values.pop("kind", None), str) or kind not in THINGS:
        found = "missing" if kind is None else printable(show(kind), most=40)
        raise BuskError(f"{place}.kind is {found}. {suggest(str(kind), THINGS)}")
    return build(THINGS[kind], values, place)


def _casting(table: Tables, place: str) -> dict[str, Role]:
    """A role may be just a name, or a list of them."""
    roles = {}
    for part, value in table.items():
        own = dict(value) if isinstance(value, dict) else {"players": value}
        names = own.get("players", [])
        names = [names] if isinstance(names, str) else names
        own["players"] = [name for name in names if name != ""] if isinstance(names, list | tuple) else names
        roles[part] = build(Role, own, f'{place}: casting."{printable(part, most=40)}"')
    return roles


def _is_handheld(table: Tables) -> bool:
    return str(table.get("kind")) in HANDHELD


def _role(pieces: list[Tables]) -> str:
    """What the player of these pieces is."""
    kinds = [table.get("kind") for table in pieces]
    if "piano" not in kinds and any(str(kind) in STRUNG for kind in kinds):
        return "musician"
    if _SEATED.isdisjoint(map(str, kinds)):
        roles = {"mallet_player": KEYBOARDS, "shaker_player": ["shaker"], "percussionist": HAND_PERCUSSION}
        for role in (role for role, own in roles.items() if any(str(kind) in own for kind in kinds)):
            return role
    return "pianist" if "piano" in kinds else "timpanist" if "timpano" in kinds else "drummer"


def _handheld(table: Tables, place: str) -> Handheld:
    values = dict(table)
    return build(handheld_kind(values.pop("kind")), values, place)


def _piece(table: Tables, place: str, is_stored: bool) -> Piece:
    values = dict(table)
    kind, points = values.pop("kind", None), as_tables(values.pop("hit_points", {}), f"{place}.hit_points")
    if isinstance(kind, str) and kind in KINDS:
        piece = build(KINDS[kind], values, place)
    elif is_stored and isinstance(kind, str) and kind.isidentifier():
        own, others = split_keys(values)
        piece = replace(build(stand_in_for(kind), own, place), others=others)
    elif kind in (added := added_kinds()):
        with blamed("instrument", kind):
            piece = build(added_kind(kind), values, place)
    else:
        found = "missing" if kind is None else printable(show(kind), most=40)
        cure = suggest(str(kind), KINDS | HANDHELD | dict.fromkeys(added))
        raise BuskError(f"{place}.kind is {found}. {cure} Any other needs its package to be installed.")
    # A table for one of the kind's own points changes only the keys that it gives.
    usual = {name: asdict(point) for name, point in piece.usual_hit_points().items()}
    hit_points = {
        name: build(HitPoint, usual.get(name, {}) | point, f"{place}.hit_points.{printable(name)}")
        for name, point in points.items()
    }
    return replace(piece, hit_points=hit_points)
