"""What one page has yet to be told about the solids."""

from collections import Counter
from itertools import count, islice

import numpy as np

from busk.core.text import printable
from busk.engine.live.edits import PutSolid
from busk.engine.live.solids import Solids
from busk.export.stage.solids import hex_color, mesh_arrays
from busk.rigid.solids import MOST_SOLIDS, Box, HeightMap, Noise, Part, Sheet, Sphere, TriangleMesh

MOST_PUTS = 250  # in a frame, so that a burst is spread over several
UNSEEN = 2e-5  # in metres, and in a quaternion's parts: a body at rest still trembles

Asset = TriangleMesh | HeightMap  # large, often shared, and so sent once
Json = dict[str, object]


class SolidsNews:
    def __init__(self, solids: Solids) -> None:
        self._solids = solids
        self._told: dict[int, PutSolid] = {}
        self._slots = np.zeros(0, int)
        self._poses = np.zeros((MOST_SOLIDS, 7), np.float32)
        self._dents: dict[int, bytes] = {}
        self._assets: dict[Asset, int] = {}
        self._uses, self._numbers = Counter[Asset](), count()

    def gather(self) -> Json:
        news = self._changes(put) if (put := self._solids.put.copy()) != self._told else {}
        motions = self._solids.motions[self._slots]
        poses = np.nan_to_num(np.hstack([motions["position_m"], motions["rotation"]]))
        if (has_moved := (abs(poses - self._poses[self._slots]) > UNSEEN).any(axis=1)).any():
            self._poses[self._slots[has_moved]] = poses[has_moved]
            news["moved"] = {"slots": self._slots[has_moved], "poses": poses[has_moved]}
        dents_m = {
            slot: heights_m for slot, heights_m in self._solids.dents_m().items() if slot in self._told
        }
        was, self._dents = self._dents, {slot: heights_m.tobytes() for slot, heights_m in dents_m.items()}
        if changed := [(slot, dents_m[slot]) for slot, now in self._dents.items() if now != was.get(slot)]:
            news["dents"] = changed
        return news

    def _changes(self, put: dict[int, PutSolid]) -> Json:
        gone = list(self._told.keys() - put.keys())
        changed = list(islice((e for slot, e in put.items() if self._told.get(slot) is not e), MOST_PUTS))
        for slot in [*gone, *(edit.slot for edit in changed)]:
            if old := self._told.pop(slot, None):
                self._uses.subtract(_assets_of(old))
            self._poses[slot] = 0  # the page starts it afresh, nowhere
            self._dents.pop(slot, None)
        for edit in changed:
            self._told[edit.slot] = edit
            self._uses.update(_assets_of(edit))
        self._slots, self._uses = np.fromiter(self._told, int), +self._uses
        unused = [self._assets.pop(asset) for asset in list(self._assets) if asset not in self._uses]
        fresh = {asset: next(self._numbers) for asset in self._uses if asset not in self._assets}
        self._assets |= fresh
        return {
            "gone": gone,
            "unused": unused,
            "assets": [(number, _asset(asset)) for asset, number in fresh.items()],
            "put": [self._solid(edit) for edit in changed],
        }

    def _solid(self, edit: PutSolid) -> Json:
        solid, texture = edit.solid, edit.solid.texture
        return {
            "slot": edit.slot,
            "name": printable(edit.name, most=60),
            "is_fixed": solid.is_fixed,
            "picture": self._assets[texture] if isinstance(texture, HeightMap) else None,
            "grain_m": texture.grain_m if isinstance(texture, Noise) and solid.texture_level else 0,
            "parts": [self._part(part) for part in solid.parts * solid.is_visible],
        }

    def _part(self, part: Part) -> Json:
        """Spheres, boxes and sheets are stretched from ones that are 1 across."""
        form: Json
        match part.shape:
            case Sphere(radius_m=radius_m):
                form = {"shape": "sphere", "size_m": (2 * radius_m,) * 3}
            case Box(size_m=size_m):
                form = {"shape": "box", "size_m": size_m}
            case Sheet(size_m=size_m, n_across=n_across):
                form = {"shape": "sheet", "size_m": (*size_m, 1), "n_across": n_across}
            case mesh:
                form = {"shape": self._assets[mesh], "size_m": (1, 1, 1)}
        return form | {"pose": (*part.position_m, *part.rotation), "color": hex_color(part.color)}


def _assets_of(edit: PutSolid) -> list[Asset]:
    things = [edit.solid.texture, *(part.shape for part in edit.solid.parts)]
    return [thing for thing in things if isinstance(thing, Asset)]


def _asset(asset: Asset) -> Json:
    if isinstance(asset, TriangleMesh):
        return dict(zip(("vertices_m", "triangles"), mesh_arrays(asset), strict=True))
    picture, heights = (np.frombuffer(data, np.uint8) for data in (asset.picture, asset.heights))
    return {"picture": picture, "heights": heights, "n_columns": asset.n_columns}
