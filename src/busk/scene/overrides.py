"""`--set`: values put into a scene's tables, before the scene is built from them."""

from busk.core.errors import BuskError, suggest
from busk.scene.parameters import Typed
from busk.scene.tables import Tables, as_table

EVERY_PLAYER = "*"  # in an override, in place of a name


def override(tables: Tables, key: str, value: object, place: str) -> None:
    owners = tables["pieces"] | tables["players"] | {"listener": tables["listener"]}
    owners = tables["objects"] | {"avatar": tables["avatar"]} | owners
    owner, *path = key.strip().split(".")
    if not path:
        raise BuskError(
            f'{place}: "{key}" names no parameter. Write NAME.PARAMETER=VALUE; `busk list` shows them.'
        )
    if owner == EVERY_PLAYER:
        if not tables["players"]:
            raise BuskError(f"{place}: this scene follows a hand, and has no player. Leave out {path[0]}.")
        for player in tables["players"]:
            override(tables, ".".join([player, *path]), value, place)
        return
    if owner not in owners:
        raise BuskError(f'{place}: nothing in the scene is called "{owner}". {suggest(owner, owners)}')
    table = owners[owner]
    for step in path[:-1]:
        table = as_table(table.setdefault(step, {}), f"{place}: {owner}.{step}")
    to_list = getattr(value, "tolist", None)  # NumPy's numbers and arrays
    table[path[-1]] = Typed(value) if isinstance(value, str) else to_list() if to_list else value
