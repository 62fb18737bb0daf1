"""What a stored take has in place of another package's instrument, so that it opens without that package."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Annotated, Any, cast

import numpy as np
from msgspec import Meta, defstruct, field
from msgspec.structs import asdict

from busk.core.kinds import kind_of
from busk.instruments.piece import Face, Piece

_Size = Annotated[float, Meta(ge=0.001, le=10)]


class StandIn(Piece, frozen=True, kw_only=True):
    """The disc and the hit points that were played on. It has no modes, so it is never simulated."""

    diameter_m: _Size = 0.3
    depth_m: _Size = 0.02
    # The keys that only its package knows, kept for when the scene is written.
    others: dict[str, Any] = field(default_factory=dict)

    def face(self) -> Face:
        radii_m = np.array([0.0, self.diameter_m / 2])
        return Face(radii_m=radii_m, heights_m=np.zeros(2), rim_height_m=0.0, depth_m=self.depth_m)

    def __reduce__(self) -> tuple[Callable[..., "StandIn"], tuple[object, ...]]:
        return _remade, (kind_of(self), asdict(self))


@lru_cache(maxsize=256)
def stand_in_for(kind: str) -> type[StandIn]:
    """A piece's kind is its class's tag, so each has a class."""
    return cast(
        type[StandIn], defstruct("StandIn", [], bases=(StandIn,), tag=kind, frozen=True, kw_only=True)
    )


def split_keys(table: Mapping[str, object]) -> tuple[dict[str, object], dict[str, object]]:
    """Those that a stand-in has, and the others."""
    own = {key: table[key] for key in StandIn.__struct_fields__ if key in table and key != "others"}
    return own, {key: value for key, value in table.items() if key not in own}


def _remade(kind: str, values: dict[str, Any]) -> StandIn:
    return stand_in_for(kind)(**values)
