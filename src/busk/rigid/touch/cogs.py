"""The cogs of touch. Each is compiled when it is first wanted, so plain touch does not wait for the rest."""

import threading
from typing import Any

import numpy as np

from busk.core.cog import Cog
from busk.core.kernels.bus import Bus
from busk.core.units import Array
from busk.rigid.touch.kernels import cursor, grip, meshes, sheets, textures, touch

_TURNED = "cursor", "touch", "textures", "grip", "sheets"  # in this order; the queries are called by "touch"


class Cogs:
    def __init__(self, bus: Bus, world: Array) -> None:
        self.used = {"cursor"}  # by an edit; what has only been warmed changes nothing
        like_web, loads = np.zeros(1, sheets.WEB), np.zeros(sheets.MOST_LOADS, sheets.LOAD)
        self._recipes: dict[str, tuple[Any, ...]] = {
            "cursor": (cursor.bind_cursor, bus.hand, world["settings"], np.zeros(1, cursor.CURSOR)),
            "touch": (touch.bind_touch, bus, world),
            "textures": (textures.bind_textures, bus, world, np.zeros(1, textures.STROKE)),
            "grip": (grip.bind_grip, bus.hand, world, np.zeros(1, grip.GRIP)),
            "sheets": (sheets.bind_sheets, world, like_web, loads),
            "mesh query": (meshes.bind_mesh_query, world["query"], np.zeros(meshes.MOST_DEPTH, np.int64)),
            "sheet query": (sheets.bind_sheet_query, world["query"], like_web),
        }
        self._made: dict[str, Cog] = {}
        self._lock = threading.Lock()

    def turned(self) -> list[Cog]:
        return [self.get(name) for name in _TURNED if name in self.used]

    def get(self, name: str) -> Cog:
        """Any thread may call this."""
        if name not in self._made:
            with self._lock:
                if name not in self._made:
                    self._made[name] = Cog(*self._recipes[name])
        return self._made[name]
