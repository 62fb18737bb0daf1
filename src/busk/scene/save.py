"""A scene as a TOML file to edit: every parameter is there, with the values that it takes."""

from msgspec import Struct
from msgspec.structs import asdict

from busk.core.errors import BuskError
from busk.instruments.stand_in import StandIn
from busk.scene.objects import Avatar
from busk.scene.parameters import allowed_values, show
from busk.scene.scene import FORMAT_VERSION, Role, Scene

_OPENING = "# A busk scene. Lengths are in metres: +x is the player's right, +y ahead, +z up."
_COMMENT_COLUMN = 36
_ITS_OWN = "whatever its package takes"


def scene_bytes(scene: Scene) -> bytes:
    try:
        return scene_toml(scene).encode()
    except UnicodeEncodeError as error:
        line = error.object.split("\n")[error.object.count("\n", 0, error.start)]
        raise BuskError(
            f"{scene.name}: a scene is UTF-8, and the name in {line!r} is not. Rename that file or folder."
        ) from None


def scene_toml(scene: Scene) -> str:
    tables = [f"{_OPENING}\nversion = {FORMAT_VERSION}"]
    if scene.casting is not None:
        tables.append("\n".join(["[casting]", *(_role(*each) for each in scene.casting.items())]))
    tables += [_table(("players", name), player) for name, player in (scene.players | scene.visitors).items()]
    for name, piece in scene.pieces.items():
        tables.append(_table(("pieces", name), piece))
        tables += [
            _table(("pieces", name, "hit_points", key), point) for key, point in piece.hit_points.items()
        ]
    tables += [_table(("pieces", name), instrument) for name, instrument in scene.handheld.items()]
    tables += [_table(("objects", name), thing) for name, thing in scene.objects.items()]
    if scene.avatar != Avatar():
        tables.append(_table(("avatar",), scene.avatar))
    tables.append(_table(("listener",), scene.listener))
    return "\n\n".join(tables) + "\n"


def _role(part: str, role: Role) -> str:
    octaves = "" if role.octaves is None else f", octaves = {role.octaves}"
    return f"{show(part)} = {{ players = {show(role.players)}{octaves} }}".replace("\x7f", "\\u007f")


def _table(path: tuple[str, ...], table: Struct) -> str:
    lines = [f"[{'.'.join(name if name.isascii() else show(name) for name in path)}]"]
    if kind := table.__struct_config__.tag:
        lines.append(f"kind = {show(kind)}")
    allowed, values = allowed_values(type(table)), asdict(table)
    if isinstance(table, StandIn):
        values |= values.pop("others")
    for key, value in values.items():
        if value is not None and not isinstance(value, dict):
            # TOML, unlike JSON, wants the delete character escaped.
            setting = f"{key} = {show(value)}".replace("\x7f", "\\u007f")
            lines.append(f"{setting:<{_COMMENT_COLUMN}} # {allowed.get(key, _ITS_OWN)}")
    for name, own in values.items():
        if isinstance(own, dict) and name != "hit_points":  # those have tables of their own
            lines += [f"{name}.{show(key)} = {show(value)}" for key, value in own.items()]
    return "\n".join(lines)
